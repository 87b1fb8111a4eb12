"""A root that a given names, as S > 0 and S^2 == 3 do, is put in the name's place."""

from collections.abc import Iterator
from functools import partial

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.search.shapes import affine_in, parts
from lemmacheck.verify.search.subgoal import MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.algebra.smt import by_z3
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.rules.logic import Cut, Forget
from lemmacheck.verify.trusted.kernel.rules.rewriting import Solve
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.functions import is_natural_power, sqrt
from lemmacheck.verify.trusted.terms.logic import equal, is_integer
from lemmacheck.verify.trusted.terms.tree import ONE, Expr

_SIDES = ((1, interval.NONNEGATIVE), (-1, interval.NONPOSITIVE))


def _roots(goal: Subgoal) -> Iterator[tuple[Expr, Expr, Expr]]:
    """Each equation that fixes a power of a variable by at most one other, with the variable and its value."""
    case = goal.case
    for fact in case.facts:
        for power in parts(fact) if fact.op == "eq0" and fact is not goal.target and len(fact.free) <= 2 else ():
            if not is_natural_power(power) or (x := power.args[0]).op != "var" or is_integer(x) in case.facts:
                continue
            line, order = affine_in(fact.args[0], power), power.args[1]
            if not line or line[0].free or x in line[1].free or order is ONE or 0 in case.signs(line[0]):
                continue
            for sign in [sign for sign, side in _SIDES if case.signs(x) <= side][:1]:
                size = simplify(-(sign ** int(order.value.p)) * line[1] / line[0], case.without(fact))
                yield fact, x, sign * (sqrt(size) if order.value == 2 else size ** (ONE / order))


def _in_its_place(goal: Subgoal, fact: Expr, x: Expr, root: Expr) -> Proof | None:
    def aside(side: Subgoal) -> Proof | None:
        others = tuple(other for other in goal.case.facts if not other.free <= fact.free or other is goal.target)
        return side.by(Forget(others), MAIN, then=lambda small: by_z3(small) or small.solve())

    def solved(named: Subgoal) -> Proof | None:
        return named.by(Solve(equal(x, root), x), MAIN, [{x: simplify(root, named.case)}], then=further)

    def further(rest: Subgoal) -> Proof | None:
        return (with_named_roots(rest) or Subgoal.solve)(rest)

    main: Tactic = partial(Subgoal.by, step=Forget((fact,)), keep=MAIN, then=solved)
    return goal.by(Cut(equal(x, root)), MAIN, then={-3: aside, -2: aside, -1: main})


def with_named_roots(goal: Subgoal) -> Tactic | None:
    def cost(found: tuple[Expr, Expr, Expr]) -> tuple[int, ...]:
        """A name has no bounds of its own but its sign."""
        fact, x, root = found
        return len(fact.free), sum(other.free == x.free for other in goal.case.facts), root.size

    found = min(_roots(goal), key=cost, default=None)
    return found and partial(_in_its_place, fact=found[0], x=found[1], root=found[2])
