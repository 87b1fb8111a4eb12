"""Where a constant that enters a statement linearly is needed most: at a point, or in the limit along a family."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from flint import arb, ctx

from lemmacheck.verify.search.quantified import families
from lemmacheck.verify.search.quantified.families import Path
from lemmacheck.verify.search.quantified.screening import computed, sampled, value_of
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.sampling.balls import NO, YES, Columns, SamplePoint
from lemmacheck.verify.search.sampling.minimise import descend, lowest
from lemmacheck.verify.search.sampling.region import Region
from lemmacheck.verify.search.sampling.simple_numbers import closed_forms
from lemmacheck.verify.search.shapes import is_slow
from lemmacheck.verify.trusted.kernel.case import affine, case_of
from lemmacheck.verify.trusted.kernel.enclose.expansion import NoExpansion, limit
from lemmacheck.verify.trusted.kernel.reductions.family import FarOut
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem, conjuncts
from lemmacheck.verify.trusted.terms.logic import all_of, equal, less
from lemmacheck.verify.trusted.terms.tree import Expr, is_infinite, node, substitute

_TINY, _CLOSE = 1e-9, 1e-2


class Demand(NamedTuple):
    """In the region, side*C must be at least the ratio."""

    region: Region
    ratio: Expr
    samples: tuple[SamplePoint, ...]


class RatioPeak(NamedTuple):
    height: arb  # of a demand's ratio
    demand: Demand
    point: SamplePoint | None = None  # found by descent; or else
    path: Path | None = None
    exact: Expr | None = None  # the height at the end of the path


def demands(problem: Problem, seed: int) -> tuple[int, list[Demand]] | None:
    """The side on which the values that serve lie, and each inequality's demand. None unless all are linear."""
    (constant,), givens = problem.unknown_names, problem.sorted_givens()
    links = [link for link in conjuncts(*problem.statement.links) if constant in link.free]
    lines = [affine(link.args[0], constant) if link.op in ("lt0", "le0") else None for link in links]
    if problem.has_functions or givens.hypotheses or not lines or None in lines:
        return None
    case, names = problem.stating(givens.plain, []).statement.region(), frozenset(problem.variables)
    if case.is_evidently_empty:
        return None
    count = 4 if is_slow(*links) else 24
    samples = Columns.at(*sampled(case, names, seed, count)[1])
    slopes = [value for slope, _ in filter(None, lines) for value in samples.values(slope)]
    side = 1 if sum(value < 0 for value in slopes) >= sum(value > 0 for value in slopes) else -1
    found = []
    for slope, offset in filter(None, lines):
        binding = case_of([*case.facts, less(side * slope, 0)])
        if not binding.is_evidently_empty:
            region, points = sampled(binding, names, seed, count)
            found.append(Demand(region, node("div", offset, -slope if side > 0 else slope), points))
    return side, found


def climb(solver: Solver, demand: Demand, starts: list[SamplePoint], count: int) -> list[RatioPeak]:
    region, depth = demand.region, -demand.ratio
    points = [{slot.x: start.get(slot.x, arb(1)) for slot in region.slots} for start in starts]
    rounds = 12 if is_slow(depth) else 30
    ends = [
        descend(region, depth, start, rounds, solver.check_time, floor=None)
        for start in lowest(region, depth, region.completed(points), count)
    ]
    return [RatioPeak(-height, demand, point) for height, point in ends]


def _on_a_face(solver: Solver, demand: Demand, climbed: list[RatioPeak]) -> list[RatioPeak]:
    """A descent only creeps towards a bound on a variable that is solved for. On the bound, another one is."""
    top, region = max(climbed, key=lambda peak: peak.height.mid(), default=None), demand.region
    if not (top and top.point):
        return []
    edges = [
        (slot.x, bound.value)
        for slot in region.slots
        for bound in (*slot.lower, *slot.upper)
        if slot.equation and not bound.strict and abs(value_of(slot.x - bound.value, top.point)) < _CLOSE
    ]
    face = region.case.replacing(dict(edges[:1])).adding(*(equal(*edge) for edge in edges[:1]))
    if not edges or face.is_evidently_empty:
        return []
    return climb(solver, demand._replace(region=Region(face, frozenset(top.point))), [top.point], 1)


def _exact_points(point: SamplePoint) -> Iterator[dict[Expr, Expr]]:
    """Where scaling or shifting all variables changes nothing, only their ratios or differences are simple."""
    unit = min((value for value in point.values() if abs(value) > _TINY), key=lambda v: abs(v).mid(), default=arb(1))
    scaled = {x: value / abs(unit) for x, value in point.items()}
    shifted = {x: value - unit for x, value in point.items()}
    for near, bits in ((point, 48), (point, 24), *(((scaled, 32), (shifted, 32)) if len(point) > 1 else ())):
        guesses = {x: next(closed_forms(value, bits), None) for x, value in near.items()}
        if None not in guesses.values():
            yield {x: guess for x, guess in guesses.items() if guess}


def _ends(solver: Solver, demand: Demand, candidates: list[Path], t: Expr) -> Iterator[RatioPeak]:
    """The exact limits along the paths that look highest."""
    if is_slow(demand.ratio):
        candidates = [path for path in candidates if not any(value.free for value in path.values())]
    with ctx.workprec(max(families.FAR_BITS, ctx.prec)):
        columns = families.far_out(candidates, t, 80)
        # The region takes its equations for solved, which a path has not done.
        equations = columns.truth(all_of(*(fact for fact in demand.region.case.facts if fact.op == "eq0")))
        truths = (
            truth if tie != NO else NO for truth, tie in zip(demand.region.truth(columns), equations, strict=True)
        )
        rows = zip(columns.values(demand.ratio), truths, candidates, strict=True)
        heights = [(float(value.lower()), path) for value, truth, path in rows if truth == YES and value.is_finite()]
    for _, path in sorted(heights, key=lambda entry: -entry[0])[:4]:
        for reach, order in families.EXPANSIONS:
            solver.check_time()
            with suppress(NoExpansion):
                tail, ratio = FarOut(t, reach, order), substitute(demand.ratio, path)
                tail.signs(ratio)
                end = limit(ratio, tail.expander)
                if is_infinite(end):
                    yield RatioPeak(arb.pos_inf() if end.op == "oo" else arb.neg_inf(), demand, path=path)
                else:
                    yield RatioPeak(value_of(end), demand, path=path, exact=end)
                break


def peaks(solver: Solver, problem: Problem, demand: Demand, starts: int) -> list[RatioPeak]:
    t = families.parameter(problem)
    known = list(map(computed, solver.counterexamples))
    climbed = climb(solver, demand, [*demand.samples, *known], starts)
    climbed += _on_a_face(solver, demand, climbed)
    top = max(climbed, key=lambda peak: peak.height.mid(), default=None)
    guessed = (
        [path for point in _exact_points(top.point) for path in families.around(point, t)] if top and top.point else []
    )
    candidates = [*guessed, *islice(families.paths(demand.region.case, problem.variables, t), 60)]
    return [*_ends(solver, demand, candidates, t), *climbed]
