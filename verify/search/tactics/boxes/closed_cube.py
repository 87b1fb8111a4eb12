"""A smooth function on the closed unit cube that may come down to zero at corners, or along whole faces."""

from functools import partial
from itertools import product

from flint import arb, fmpq

from lemmacheck.verify.search import effort
from lemmacheck.verify.search.sampling.balls import Columns
from lemmacheck.verify.search.subgoal import BOTH, MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.boxes.paving import pave
from lemmacheck.verify.search.tactics.boxes.sieve import bowl_at, by_sieve, exact_contact
from lemmacheck.verify.search.tactics.general_lemmas import with_lemma
from lemmacheck.verify.trusted.kernel.rules.bowl import Bowl
from lemmacheck.verify.trusted.kernel.rules.logic import Cut
from lemmacheck.verify.trusted.kernel.rules.slopes import MeanValue
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.calculus import derivative
from lemmacheck.verify.trusted.terms.logic import at_most, less
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, by_name, number, substitute

_WIDTHS = tuple(fmpq(1, 2**k) for k in range(1, 7))  # of a strip along a face
_STEPS = 8  # of a grid on it
_FLATTEST = 4  # derivatives that may vanish on a face
_MOST_CONTACTS = 3  # besides those at corners


def in_the_cube(names: tuple[Expr, ...], is_closed: bool = False) -> list[Expr]:
    return [fact for x in names for fact in ((at_most if is_closed else less)(0, x), at_most(x, 1))]


def _is_zero(goal: Subgoal, place: dict[Expr, Expr]) -> bool:
    values = goal.study.samples.values(substitute(goal.term, place))
    return bool(values) and all(value.is_finite() and value.contains(0) for value in values)


def _rises_within(goal: Subgoal, x: Expr, end: Expr, width: fmpq) -> bool:
    names, side = by_name(goal.target.free), 1 if end is ZERO else -1
    spans = {y: goal.study.region.case.enclose(y) for y in names}
    ends = {y: (span.lo, span.hi) for y, span in spans.items()} | {x: (end.value, end.value + side * width)}
    axes = [[arb(low) + (arb(high) - low) * k / _STEPS for k in range(_STEPS + 1)] for low, high in ends.values()]
    grid = Columns.at(*(dict(zip(names, point, strict=True)) for point in product(*axes)))
    return not any(side * slope < 0 for slope in grid.values(derivative(goal.term, x)))


def _along_a_face(goal: Subgoal, x: Expr, end: Expr, left: int) -> Proof | None:
    """Next to it, the function rises from zero if its slope is not negative."""
    side = 1 if end is ZERO else -1
    width = next((width for width in _WIDTHS if _rises_within(goal, x, end, width * 3 / 2)), None)
    if width is None or not left:
        return None
    slope = partial(on_the_closed_cube, left=left - 1, may_turn=False)
    near = partial(Subgoal.by, step=MeanValue(goal.target, x, end, side), keep=(), then=slope)
    further = partial(on_the_closed_cube, left=left, may_turn=False)
    return goal.by(Cut(at_most(side * (x - end), number(width))), BOTH, then={-1: near, -2: further})


def _by_boxes(goal: Subgoal, contacts: int = _MOST_CONTACTS) -> Proof | None:
    """If the sieve does not finish at once, the two sides may touch somewhere else."""
    if proof := pave(goal, effort.FEW_BOXES.whole(goal.effort)) or by_sieve(goal, effort.SIEVE_GLANCE.first * 5):
        return proof
    centre = exact_contact(goal) if contacts and goal.target.op == "lt0" else None
    if centre and (step := bowl_at(goal, centre)):
        return goal.by(step, MAIN, then=partial(_by_boxes, contacts=contacts - 1))
    return by_sieve(goal, effort.SIEVE_LARGE.at(goal.effort))


def _round_corners(goal: Subgoal, bowls: list[Bowl]) -> Proof | None:
    return goal.by(bowls[0], MAIN, then=partial(_round_corners, bowls=bowls[1:])) if bowls else _by_boxes(goal)


def _along_rays(goal: Subgoal, corner: dict[Expr, Expr], left: int) -> Proof | None:
    """From a corner of the square that is too flat for a bowl. In the coordinates of those rays it is a whole face."""
    distances = {x: x if end is ZERO else 1 - x for x, end in corner.items()}

    def nearer(x: Expr, y: Expr) -> Tactic:
        spans = {x: x * y, y: y}
        function = substitute(goal.term, {z: spans[z] if end is ZERO else 1 - spans[z] for z, end in corner.items()})
        charted = partial(
            with_lemma,
            givens=in_the_cube((x, y), is_closed=True),
            conclusion=at_most(0, function),
            values={x: distances[x] / distances[y], y: distances[y]},
            proof=partial(on_the_closed_cube, left=left, may_turn=False),
        )
        return partial(Subgoal.by, step=Cut(less(0, distances[y])), keep=BOTH, then=charted)

    x, y = corner
    return goal.by(Cut(at_most(distances[x], distances[y])), BOTH, then={-1: nearer(x, y), -2: nearer(y, x)})


def on_the_closed_cube(goal: Subgoal, left: int = _FLATTEST, may_turn: bool = True) -> Proof | None:
    if goal.target.op != "lt0" or len(goal.target.free) < 2:
        return _by_boxes(goal) if len(goal.target.free) > 1 else goal.solve()
    region, names = goal.study.region.case, by_name(goal.target.free)
    spans = {x: region.enclose(x) for x in names}
    ends = {x: [ZERO] * (spans[x].lo == 0) + [ONE] * (spans[x].hi == 1) for x in names}
    for x in names:
        for end in ends[x]:
            if _is_zero(goal, {x: end}):
                return _along_a_face(goal, x, end, left)
    bowls = []
    for place in product(*ends.values()):
        if _is_zero(goal, corner := dict(zip(names, place, strict=True))):
            if (bowl := bowl_at(goal, tuple(corner.items()))) is None:
                return _along_rays(goal, corner, left) if may_turn and len(names) == 2 else None
            bowls.append(bowl)
    return _round_corners(goal, bowls)
