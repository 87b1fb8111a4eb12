"""Families of points that run to the edges of a region, and the search for one that defeats every constant."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice

from flint import arb, ctx, fmpq

from lemmacheck.verify.search.quantified.screening import computed, sampled, value_of
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.sampling.balls import MAYBE, YES, Columns
from lemmacheck.verify.search.sampling.region import Region, Slot
from lemmacheck.verify.search.shapes import is_slow
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.kernel.case import Case, case_of
from lemmacheck.verify.trusted.kernel.core import Values
from lemmacheck.verify.trusted.kernel.reductions.family import Family
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.terms.functions import exp
from lemmacheck.verify.trusted.terms.logic import all_of, literals, negate
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, fresh, number, substitute

Path = dict[Expr, Expr]  # each variable's value in t
FAR_BITS = 512  # enough to keep 1/t^2 beside 1 at the largest t that is tried
EXPANSIONS = ((40, 4), (2000, 8))  # reach and order


def parameter(problem: Problem) -> Expr:
    return fresh("t", set(problem.statement.variables))


def _options(slot: Slot, chosen: Path, t: Expr) -> list[Expr]:
    """The likeliest first."""
    lower, upper = ([substitute(bound.value, chosen) for bound in bounds[:2]] for bounds in (slot.lower, slot.upper))
    ends = [(end, side) for ends, side in ((lower, 1), (upper, -1)) for end in ends]
    far = [t] * (not upper) + [-t] * (not lower)
    earlier = [] if slot.whole else [value + 1 / t for value in chosen.values()]
    near = [end + side for end, side in ends] if slot.whole else [end + side / t for end, side in ends]
    options = [
        *(substitute(bound.value, chosen) for bound in (*slot.lower[:2], *slot.upper[:2]) if not bound.strict),
        *far,
        ONE,
        *near,
        ZERO,
        *([] if slot.whole else [1 / t]),
        *chosen.values(),
        *earlier,
        *(end + side * t for end, side in ends if end.free),
        *((a + b) / 2 for a in lower for b in upper),
        *(number(2), -ONE, t**2, number(2) ** t),
        *([] if slot.whole else [-1 / t, 1 + 1 / t, 1 - 1 / t, 1 / t**2, exp(-t), number(fmpq(1, 2))]),
    ]
    return list(dict.fromkeys(options))


def paths(case: Case, variables: Iterable[Expr], t: Expr) -> Iterator[Path]:
    """In order of the sum of their choices' ranks. Not all of them stay in the case."""
    slots = Region(case, frozenset(variables)).slots

    def extended(chosen: Path, rank: int) -> Iterator[Path]:
        if len(chosen) == len(slots):
            yield from [chosen] * (rank == 0)
            return
        slot = slots[len(chosen)]
        for spent, option in enumerate(_options(slot, chosen, t)[: rank + 1]):
            if len(chosen) < len(slots) - 1 or spent == rank:
                yield from extended(chosen | {slot.x: option}, rank - spent)

    for rank in count():
        batch = extended({}, rank)
        if (first := next(batch, None)) is None:
            return
        yield first
        yield from batch


def around(point: Mapping[Expr, Expr], t: Expr) -> list[Path]:
    """The point itself, and the ways to approach it along one variable."""
    return [dict(point), *({**point, x: value + side / t} for x, value in point.items() for side in (1, -1))]


def far_out(candidates: list[Path], t: Expr, bits: int) -> Columns:
    return Columns.at(*(computed(path, {t: arb((1, bits))}) for path in candidates))


def _promising(problem: Problem, candidates: list[Path], seed: int) -> list[Path]:
    """Those along which the statement seems to fail for a few values of the unknowns."""
    givens, t = problem.sorted_givens(), parameter(problem)
    wrong = negate(all_of(*problem.statement.links))
    failure = all_of(*givens.plain, *givens.hypotheses, wrong)
    # A tie may meet a given, but it breaks only a strict statement.
    least = YES if all(test.op in ("lt0", "ne0") for test in literals(wrong)) else MAYBE
    allowed = case_of(givens.requirements)
    region, samples = sampled(allowed, problem.unknown_names, seed, 3)
    ends = [
        samples[0] | {x: (value_of(bound.value) - side * 2.0**-10).mid()}
        for x in problem.unknown_names
        for side in (1, -1)
        for bound in allowed.bounds(x, side)
        if samples and not bound.value.free
    ]
    inside = region.feasible(region.completed(ends))
    trials = [*map(inside.point, range(inside.count)), *samples[:2]]
    kept = set[int]()
    with ctx.workprec(FAR_BITS):
        for bits in (6,) if is_slow(failure) else (14, 100):
            columns, rows = far_out(candidates, t, bits), set(range(len(candidates)))
            for trial in trials:
                fixed = {x: [trial[x]] * len(candidates) for x in problem.unknown_names}
                trial_columns = Columns(columns.variables | fixed, len(candidates))
                truths, wrongs = trial_columns.truth(failure), trial_columns.truth(wrong)
                rows = {row for row in rows if truths[row] >= MAYBE and wrongs[row] >= least}
            kept |= rows
    return [candidates[row] for row in sorted(kept)]


def along(solver: Solver, problem: Problem, path: Path, effort: int) -> Conclusion | None:
    point: Values = tuple((x, path[x]) for x in problem.variables)
    for reach, order in EXPANSIONS[: 1 + any(value.free for value in path.values())]:
        solver.check_time()
        if found := solver.by(problem, Family(point, parameter(problem), reach, order), effort):
            return found
    return None


def _at_edges(problem: Problem, t: Expr) -> Iterator[Path]:
    """Corners of the region that the hypotheses leave when an unknown is at an end of its range."""
    givens = problem.sorted_givens()
    allowed = case_of(givens.requirements)
    for x in problem.unknown_names if givens.hypotheses and len(problem.unknowns) == 1 else ():
        for bound in (*allowed.bounds(x, 1), *allowed.bounds(x, -1)):
            case = case_of([*givens.plain, *givens.hypotheses]).replacing({x: bound.value})
            yield from () if case.is_evidently_empty else islice(paths(case, problem.variables, t), 8)


def defeat(solver: Solver, problem: Problem, effort: int) -> Conclusion | None:
    """That no values of the unknowns serve."""
    t, names, givens = parameter(problem), problem.variables, problem.sorted_givens()
    held = {x for unknown in problem.unknowns for x in unknown.depends}
    recent = [point for point in map(dict, solver.counterexamples[::-1]) if point.keys() >= set(names)][:3]
    known = [path for point in recent for path in around({x: point[x] for x in names}, t)]
    case = case_of(givens.plain)
    fresh_paths = [] if case.is_evidently_empty else list(islice(paths(case, names, t), 150 * 4**effort))
    known += [near for path in _at_edges(problem, t) for near in around(path, t)]
    candidates = [
        path
        for path in (*fresh_paths[:30], *known, *fresh_paths[30:])
        if not any(path[x].free for x in held if x in path)
    ]
    for path in _promising(problem, candidates, solver.seed)[: 12 * 3**effort] if candidates else ():
        if found := along(solver, problem, path, effort):
            return found
    return None
