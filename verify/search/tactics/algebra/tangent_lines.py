"""The tangent line method: with a multiple of the one given that ties them, the variables part company."""

from collections.abc import Iterator
from functools import partial

from lemmacheck.verify.search.subgoal import MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.boxes.sieve import exact_contact
from lemmacheck.verify.search.tactics.general_lemmas import adding_up
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.rules.logic import Cut, Forget
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative
from lemmacheck.verify.trusted.terms.logic import at_most
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, by_name, linear_parts, substitute, total


def _share(term: Expr, x: Expr) -> Expr:
    return total([weight * part for part, weight in linear_parts(term).items() if x in part.free])


def _is_separable(fact: Expr) -> bool:
    return fact.op in ("lt0", "le0", "eq0") and all(len(part.free) <= 1 for part in linear_parts(fact.args[0]))


def _multipliers(goal: Subgoal, tie: Expr, contact: dict[Expr, Expr]) -> Iterator[Expr]:
    """Lagrange's, by each variable at which the given has a slope."""
    for x in contact:
        try:
            mine, theirs = (substitute(derivative(term, x), contact) for term in (goal.term, tie.args[0]))
        except NoDerivative:
            return
        if 0 not in Evaluator({}).signs(theirs):
            yield simplify(-mine / theirs, Evaluator({}))


def _one_by_one(goal: Subgoal, lines: list[Expr], used: list[tuple[Expr, Expr]]) -> Proof | None:
    if not lines:
        return adding_up(goal, used)
    line, *rest = lines
    alone = Forget((goal.target,), tuple(by_name(goal.case.variables - line.free)))
    aside: Tactic = partial(Subgoal.by, step=alone, keep=MAIN)
    return goal.by(Cut(line), MAIN, then={-2: aside, -1: partial(_one_by_one, lines=rest, used=[*used, (ONE, line)])})


def _at_the_contact(goal: Subgoal, tie: Expr) -> Proof | None:
    contact = dict(exact_contact(goal) or ())
    for multiplier in dict.fromkeys(_multipliers(goal, tie, contact)):
        shares = [_share(goal.term, x) + multiplier * _share(tie.args[0], x) for x in contact]
        floors = [simplify(substitute(share, contact), Evaluator({})) for share in shares]
        gaps = (
            gap for pair in zip(shares, floors, strict=True) for gap in goal.study.samples.values(pair[0] - pair[1])
        )
        if ZERO not in shares and not any(gap < 0 for gap in gaps):
            return _one_by_one(goal, list(map(at_most, floors, shares)), [(ONE, goal.target), (multiplier, tie)])
    return None


def by_tangent_lines(goal: Subgoal) -> Tactic | None:
    ties = [fact for fact in goal.case.facts if fact is not goal.target and len(fact.free) > 1]
    if len(ties) != 1 or ties[0].free != goal.target.free or not all(map(_is_separable, (goal.target, *ties))):
        return None
    return partial(_at_the_contact, tie=ties[0])
