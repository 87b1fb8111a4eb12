"""Polynomial targets: changes of variable to nonnegative coordinates, and the search for cones."""

from functools import partial
from itertools import combinations
from math import lcm, lgamma, log

from flint import arb, fmpq

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.search import effort
from lemmacheck.verify.search.sampling.simple_numbers import convergents
from lemmacheck.verify.search.shapes import atoms, degrees, is_bound, parts
from lemmacheck.verify.search.subgoal import BOTH, MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified, substitute_equation
from lemmacheck.verify.trusted.kernel.rules.cones import Cutter, Move
from lemmacheck.verify.trusted.kernel.rules.logic import Cut
from lemmacheck.verify.trusted.kernel.rules.rewriting import ChangeVariable
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.logic import at_most, less
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, by_name, fresh, linear_parts, substitute, variable

Corners = list[list[int]]  # of a cone, in the first coordinates
_MOST_COORDINATES = 8
_NEW = variable("#new")


def _edge_to_cut(cutter: Cutter, corners: Corners) -> tuple[int, int] | None:
    """A long edge that the most negative terms straddle. None if a corner itself is negative."""
    polynomial = cutter.polynomial()
    places = [(k, c) for k, c in enumerate(polynomial.coeffs()) if c < 0]
    negative = [(tuple(map(int, polynomial.monomial(k))), c) for k, c in places[:: 1 + len(places) // 60]]
    if not negative or any(sum(map(bool, powers)) <= 1 for powers, _ in negative):
        return None
    weights = [log(sum(corner)) for corner in corners]

    def depth(entry: tuple[tuple[int, ...], fmpq]) -> float:
        powers, coefficient = entry
        scaled = sum(lgamma(power + 1) - power * weight for power, weight in zip(powers, weights, strict=True))
        return log(-int(coefficient.p)) - log(int(coefficient.q)) + scaled

    worst = [powers for powers, _ in sorted(negative, key=depth)[-4:]]
    points = [[value / sum(corner) for value in corner] for corner in corners]

    def merit(edge: tuple[int, int]) -> float:
        i, j = edge
        length = sum((a - b) ** 2 for a, b in zip(points[i], points[j], strict=True))
        return length * sum(min(powers[i], powers[j], 2) for powers in worst)

    return max(combinations(range(len(corners)), 2), key=merit)


def _means(cutter: Cutter) -> Move | None:
    """Covers each of a few negative terms by two positive ones, whose exponents have its own as their mean."""
    polynomial = cutter.polynomial()
    spare = polynomial.coeffs()
    negative = [k for k, coefficient in enumerate(spare) if coefficient < 0]
    if not 0 < len(negative) <= 30:
        return None
    monomials = [tuple(map(int, powers)) for powers in polynomial.monoms()]
    position = {powers: k for k, powers in enumerate(monomials)}
    move: list[int] = []
    for k in negative:
        mirrored = (
            (i, position.get(tuple(2 * a - b for a, b in zip(monomials[k], powers, strict=True)), -1))
            for i, powers in enumerate(monomials)
        )
        pairs = [(i, j) for i, j in mirrored if i < j and spare[i] > 0 and spare[j] > 0]
        if not pairs:
            return None
        i, j = max(pairs, key=lambda pair: spare[pair[0]] * spare[pair[1]])
        balance = spare[i] / spare[j]
        near = convergents(arb(balance).sqrt().mid().fmpq())
        ratio = next(r for r in near if abs(r * r - balance) < balance / 10**9)
        if -spare[k] * ratio > 2 * spare[i] or -spare[k] > 2 * ratio * spare[j]:
            return None
        spare[i] += spare[k] * ratio / 2
        spare[j] += spare[k] / ratio / 2
        move += [k, i, j, int(ratio.p), int(ratio.q)]
    return tuple(move)


def by_cones(goal: Subgoal) -> Proof | None:
    work = effort.TERMS_IN_CONES.whole(goal.effort)
    if len(atoms(goal.term)) >= _MOST_COORDINATES or not goal.search.is_new("cones", goal.case, work):
        return None
    try:
        cutter = Cutter(goal.case, goal.target)
    except Rejected:
        return None
    size = cutter.dimension
    stack = [[[int(i == j) for j in range(size)] for i in range(size)]]
    while not cutter.is_finished:
        goal.search.check_time()
        corners = stack.pop()
        work -= 20 + len(cutter.polynomial())
        if cutter.attempt(()):
            continue
        if len(stack) >= size - 1 and (means := _means(cutter)) and cutter.attempt(means):
            continue
        edge = _edge_to_cut(cutter, corners)
        if edge is None or len(stack) > 12 * size or sum(map(sum, corners)) > 10**9:
            goal.search.is_new("cones", goal.case, float("inf"))
            return None
        if work < 0:
            return None
        cutter.attempt(edge)
        middle = [a + b for a, b in zip(corners[edge[0]], corners[edge[1]], strict=True)]
        stack += [[middle if k == moved else corner for k, corner in enumerate(corners)] for moved in edge[::-1]]
    return Proof(cutter.step())


def _change(
    goal: Subgoal, x: Expr, through: Expr, value: Expr, strict: bool, then: Tactic | None = None
) -> Proof | None:
    """`through` gives x in terms of _NEW, which is not negative."""
    new = fresh(x.value + "'", goal.case.variables)
    through = substitute(through, {_NEW: new})
    step = ChangeVariable(x, through, new, value, (less if strict else at_most)(0, new))
    return goal.by(step, MAIN, [{x: through}], then or _afresh)


def without_roots_of_variables(goal: Subgoal) -> Tactic | None:
    """x^(1/3) and x become t and t^3."""
    powers = [term.args for term in parts(goal.term) if term.op == "pow" and term.args[1].op == "num"]
    for x in by_name(goal.target.free):
        order = lcm(*(int(exponent.value.q) for base, exponent in powers if base is x))
        signs = goal.case.signs(x)
        if 1 < order <= 12 and signs <= interval.NONNEGATIVE:
            return partial(
                _change,
                x=x,
                through=_NEW**order,
                value=x ** (ONE / order),
                strict=0 not in signs,
                then=partial(simplified, then=_next_root),
            )
    return None


def _next_root(goal: Subgoal) -> Proof | None:
    tactic = without_roots_of_variables(goal) if goal.target.op in ("lt0", "le0") else None
    return (tactic or _afresh)(goal)


def _afresh(goal: Subgoal) -> Proof | None:
    return simplified(goal, Subgoal.solve, goal.case.facts)


def to_orthant(goal: Subgoal) -> Tactic | None:
    """Writes the last variable that is not yet free to roam over t >= 0 through one that is."""
    for slot in reversed(goal.study.region.slots):
        x = slot.x
        lower = [bound for bound in slot.lower if bound.value.free or len(slot.lower) == 1] or slot.lower[:1]
        upper = [bound for bound in slot.upper if bound.value.free or len(slot.upper) == 1] or slot.upper[:1]
        if x not in goal.target.free or (not upper and lower and all(bound.value is ZERO for bound in lower)):
            continue
        if not lower and not upper:
            return partial(Subgoal.by, step=Cut(at_most(0, x)), keep=BOTH)
        if not lower or not upper:
            (start, strict), sign = (lower or upper)[0], 1 if lower else -1
            return partial(_change, x=x, through=start + sign * _NEW, value=sign * (x - start), strict=strict)
        (a, strict), (b, is_open) = lower[0], upper[0]
        inside = partial(_change, x=x, through=(a + b * _NEW) / (1 + _NEW), value=(x - a) / (b - x), strict=strict)
        return inside if is_open else partial(Subgoal.by, step=Cut(less(x, b)), keep=BOTH, then=inside)
    return None


def lone_coupling(goal: Subgoal) -> Expr | None:
    """The only given that is more than a bound, if it ties all the variables together and none is negative."""
    names = goal.case.variables
    coupled = [fact for fact in goal.case.facts if fact is not goal.target and not is_bound(fact)]
    if len(coupled) != 1 or coupled[0].op not in ("eq0", "le0", "lt0") or coupled[0].free != names:
        return None
    return coupled[0] if all(goal.case.signs(x) <= interval.NONNEGATIVE for x in names) else None


def along_rays(goal: Subgoal) -> Tactic | None:
    """With one given whose terms have two degrees, each ray from the origin meets its boundary once.

    The variables become ratios to the last one, and a power of that one, in which the given is a line.
    """
    given, names = lone_coupling(goal), by_name(goal.case.variables)
    found = degrees(given.args[0]) if given else None
    if given is None or found is None or len(found) != 2:
        return None
    if given.op == "eq0" and len(linear_parts(given.args[0])) == 2 and goal.effort == 0:
        return None  # solving a*b*c = 1 for c keeps the degree lower
    gap, unit = max(found) - min(found), names[-1]

    def ratios(rest: Subgoal, left: list[Expr]) -> Proof | None:
        if left:
            strict = 0 not in rest.case.signs(left[0])
            return _change(rest, left[0], _NEW * unit, left[0] / unit, strict, partial(ratios, left=left[1:]))
        finish = partial(simplified, then=partial(solved, ratios=rest.case.variables - {unit}), facts=None)
        return finish(rest) if gap == 1 else _change(rest, unit, _NEW ** (ONE / gap), unit**gap, True, finish)

    def solved(rest: Subgoal, ratios: frozenset[Expr]) -> Proof | None:
        return (substitute_equation(rest, rest.case.variables - ratios) or Subgoal.solve)(rest)

    start = partial(ratios, left=names[:-1])
    return partial(Subgoal.by, step=Cut(less(0, unit)), keep=BOTH, then=start) if 0 in goal.case.signs(unit) else start
