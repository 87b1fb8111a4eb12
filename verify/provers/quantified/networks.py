"""The best constant in a bound on a network over a box: its largest error, or its Lipschitz constant."""

from contextlib import suppress
from typing import TYPE_CHECKING

from flint import arb

from lemmacheck.verify.kernel.case import affine
from lemmacheck.verify.kernel.rules.steepness import slope_of
from lemmacheck.verify.kernel.rules.step import Rejected
from lemmacheck.verify.language.logic import all_of
from lemmacheck.verify.language.tree import Expr, node, number
from lemmacheck.verify.provers.clock import OutOfTime
from lemmacheck.verify.provers.networks import BULKY, beside, box_of, chords, has_network
from lemmacheck.verify.provers.quantified.screening import value_of

if TYPE_CHECKING:
    from lemmacheck.verify.provers.quantified.sharpening import Sharpening

_MOST_EFFORT, _MOST_ROUNDS = 6, 12


def sharpen_network(search: "Sharpening") -> bool:
    """False leaves the problem to the general search."""
    problem, solver = search.problem, search.solver
    (constant,), links, givens = problem.unknown_names, problem.statement.links, problem.sorted_givens()
    if len(links) != 1 or links[0].op not in ("lt0", "le0") or not has_network(links[0]):
        return False
    region = problem.stating(givens.plain, []).statement.region()
    line, box = affine(links[0].args[0], constant), box_of(region, frozenset(problem.variables))
    if not line or not box or givens.hypotheses or givens.requirements or problem.has_functions:
        return False
    from lemmacheck.verify.provers.floats import highest, resolution

    slope, offset = line
    chord = next(chords(offset), None)
    search.side = 1 if chord or value_of(slope) < 0 else -1
    ratio = node("div", offset, -search.side * slope)
    height_of, space, within = ratio, box, all_of(*region.facts)
    if chord:
        with suppress(Rejected):
            height_of, space, within = node("abs", slope_of(*chord[:2])), {chord[1]: box[chord[1]]}, all_of()
    if (slope.free and height_of is ratio) or (chord and len(box) != 2):
        return False
    is_bulky, hints = links[0].size >= BULKY, list[list[float]]()
    digits = search.digits
    for _ in range(_MOST_ROUNDS):
        place = highest(height_of, within, space, hints)[1]
        point = beside(*chord[1:], place[0], box) if chord else dict(zip(box, map(arb, place), strict=True))
        height, known = value_of(ratio, point), len(solver.counterexamples)
        if not height.is_finite():
            break
        slack = abs(height).max(arb(1e-30)) * 10.0 ** -(digits + 3)
        if is_bulky or len(space) > 1:
            # Bounds in floating point need some room, which may cost digits.
            with suppress(Rejected):
                room = 8 * resolution(height_of, dict(zip(space, place, strict=True)))
                slack = arb(room) if slack < room < abs(height) else slack
        path: dict[Expr, Expr] = {x: number(value.mid().fmpq()) for x, value in point.items()}
        search._rule_out(search._decimal(height - slack, digits, -1), path)
        with suppress(OutOfTime), solver.within(solver.time_left * (0.7 if digits > 3 else 1)):
            if search._try(search._decimal(height + slack, digits, 1), _MOST_EFFORT):
                return search.edge is not None
        # The attempt at a proof may have met a peak that sampling missed.
        missed = [dict(values) for values in solver.counterexamples[known:]]
        hints += [[float(value_of(values[x])) for x in space] for values in missed if values.keys() >= space.keys()]
        if not missed and digits <= 3:
            break
        digits = digits if missed else 3
    return is_bulky
