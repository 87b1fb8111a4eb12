"""A polynomial target is made homogeneous by an equation such as a + b + c == 3, which cones then need not know."""

from collections import defaultdict
from functools import partial

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.search.shapes import degrees
from lemmacheck.verify.search.subgoal import Subgoal, Tactic
from lemmacheck.verify.search.tactics.algebra.cones import by_cones, lone_coupling
from lemmacheck.verify.trusted.kernel.rules.rewriting import Combine
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, total


def _by_degree(polynomial: Expr) -> dict[int, Expr]:
    """The homogeneous parts of a sum of monomials. Nothing for any other term."""
    summands = defaultdict(list)
    for summand in polynomial.args if polynomial.op == "add" else ():
        if len(found := degrees(summand) or set()) != 1:
            return {}
        summands[min(found)].append(summand)
    return {degree: total(summands[degree]) for degree in sorted(summands)}


def by_homogenising(goal: Subgoal) -> Tactic | None:
    """Where the given says that high == low, each part of the target is multiplied by as many of the one in place of
    the other as it lacks in degree. Both facts must be in normal form."""
    given = lone_coupling(goal)
    if given is None or given.op != "eq0" or len(sides := _by_degree(given.args[0])) != 2:
        return None
    parts, gap = _by_degree(goal.term), max(sides) - min(sides)
    if len(parts) < 2 or any((degree - min(parts)) % gap for degree in parts):
        return None
    sign = 1 if goal.case.signs(sides[min(sides)]) == interval.NEGATIVE else -1
    high, low = sign * sides[max(sides)], -sign * sides[min(sides)]
    if goal.case.signs(low) != interval.POSITIVE:
        return None
    # By Horner's scheme, since multiplied out the multiplier would be longer than the target.
    homogeneous, multiplier, steps = parts[min(parts)], ZERO, (max(parts) - min(parts)) // gap
    for step in range(1, steps + 1):
        multiplier = homogeneous + low * multiplier
        homogeneous = high * homogeneous + low**step * parts.get(min(parts) + step * gap, ZERO)
    return partial(Subgoal.by, step=Combine(((low**steps, goal.target), (sign * multiplier, given))), then=by_cones)
