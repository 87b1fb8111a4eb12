"""The best constant in a bound on a network over a box: its largest error, or its Lipschitz constant."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from flint import arb

from lemmacheck.verify.runtime.deadline import OutOfTime
from lemmacheck.verify.search.quantified.bracketing import Bracketing
from lemmacheck.verify.search.quantified.screening import computed, value_of
from lemmacheck.verify.search.sampling.balls import SamplePoint
from lemmacheck.verify.search.tactics.networks.bounds import BULKY, box_of, has_network, interior
from lemmacheck.verify.search.tactics.networks.chords import differences, steepest_chord
from lemmacheck.verify.trusted.kernel.case import affine
from lemmacheck.verify.trusted.kernel.rules.steepness import steepness_of
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.tree import Expr, by_name, node, number

_MOST_EFFORT, _MOST_ROUNDS = 6, 12
_MOST_DIGITS = 6  # for a bulky network, which is bounded in floating point


def _with_room(slack: arb, height: arb, term: Expr, point: SamplePoint) -> arb:
    """Bounds in floating point need a margin above their own rounding errors, which may cost digits."""
    from lemmacheck.verify.search.sampling.floats import resolution

    with suppress(Rejected):
        room = 8 * resolution(term, {x: point[x] for x in by_name(term.free)})
        if slack < room < abs(height):
            return arb(room)
    return slack


def _narrow(search: Bracketing, ratio: Expr, bounded: Expr, summit: Callable[[list[SamplePoint]], SamplePoint]) -> bool:
    """`bounded` is the term that a proof will bound, and `summit` guesses where the ratio is greatest."""
    solver, is_bulky, hints = search.solver, ratio.size >= BULKY, list[SamplePoint]()
    digits = min(search.digits, _MOST_DIGITS) if is_bulky else search.digits
    for _ in range(_MOST_ROUNDS):
        point = summit(hints)
        height, known = value_of(ratio, point), len(solver.counterexamples)
        if not height.is_finite():
            return False
        slack = abs(height).max(arb(1e-30)) * 10.0 ** -(digits + 3)
        slack = _with_room(slack, height, bounded, point) if is_bulky or len(bounded.free) > 1 else slack
        path: dict[Expr, Expr] = {x: number(value.mid().fmpq()) for x, value in point.items()}
        search.rule_out(search.decimal(height - slack, digits, -1), path)
        with suppress(OutOfTime), solver.within(share=0.7 if digits > 3 else 1):
            if search.try_value(search.decimal(height + slack, digits, 1), _MOST_EFFORT):
                return search.edge is not None
        # The attempt at a proof may have met a peak that sampling missed.
        missed = [found for found in map(computed, solver.counterexamples[known:]) if found.keys() >= point.keys()]
        if not missed and digits <= 3:
            break
        hints, digits = hints + missed, digits if missed else 3
    return is_bulky


def sharpen_network(search: Bracketing) -> bool:
    """False leaves the problem to the general search."""
    problem = search.problem
    (constant,), links, givens = problem.unknown_names, problem.statement.links, problem.sorted_givens()
    if len(links) != 1 or links[0].op not in ("lt0", "le0") or not has_network(links[0]):
        return False
    region, line = problem.stating(givens.plain, []).statement.region(), affine(links[0].args[0], constant)
    if not line or givens.hypotheses or givens.requirements or problem.has_functions or region.is_evidently_empty:
        return False
    from lemmacheck.verify.search.sampling.floats import highest

    (slope, offset), names = line, frozenset(problem.variables)
    if (difference := next(differences(offset), None)) and names == {x for pair in difference.pairs for x in pair}:
        with suppress(Rejected):
            steepness = steepness_of(difference.function)
            return _narrow(search, node("div", offset, -slope), steepness, partial(steepest_chord, difference, region))
    box = box_of(region, names)
    if slope.free or not box or not offset.free:
        return False
    search.side = 1 if value_of(slope) < 0 else -1
    ratio = node("div", offset, -search.side * slope)
    return _narrow(search, ratio, ratio, lambda hints: highest(ratio, interior(region), box, hints)[1])
