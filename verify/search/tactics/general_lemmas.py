"""Proving a statement about fresh variables on the spot, and using it at the goal's own terms."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lemmacheck.verify.search.stages import give_up
from lemmacheck.verify.search.subgoal import MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.algebra.smt import by_z3
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.trusted.kernel.rules.logic import Cases, Forget, Lemma
from lemmacheck.verify.trusted.kernel.rules.rewriting import Combine
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.logic import all_of, negate
from lemmacheck.verify.trusted.terms.tree import ONE, Expr, substitute


def by_normal_form(goal: Subgoal) -> Proof | None:
    return simplified(goal, give_up, (goal.target,))


def adding_up(goal: Subgoal, parts: Sequence[tuple[Expr, Expr]]) -> Proof | None:
    """Closes a case whose facts, with these multipliers, add up to something that is plainly false."""
    return goal.by(Combine(tuple(parts)), then=by_normal_form)


def plainly(goal: Subgoal) -> Proof | None:
    """For a side condition. Each alternative of the target is most often ruled out by its normal form or by Z3."""
    if goal.target.op == "or":
        return goal.by(Cases(goal.target), then=dict.fromkeys(range(-len(goal.target.args), 0), plainly))
    return by_normal_form(goal) or (goal.target.op in ("lt0", "le0") and by_z3(goal)) or goal.solve()


def with_lemma(
    goal: Subgoal,
    givens: Sequence[Expr],
    conclusion: Expr,
    values: Mapping[Expr, Expr],
    proof: Tactic,
    then: Tactic | None = None,
) -> Proof | None:
    """`proof` shows the lemma, and `then` goes on with its conclusion as a fact. Without `then`, that conclusion must
    be the opposite of the target."""

    def in_general(failure: Subgoal) -> Proof | None:
        return replace(failure, trail=()).where_defined(negate(conclusion), proof)

    def applies(aside: Subgoal) -> Proof | None:
        return aside.by(Forget((goal.target,)), MAIN, then=plainly)

    def opposed(informed: Subgoal) -> Proof | None:
        return adding_up(informed, [(ONE, goal.target), (ONE, substitute(conclusion, values))])

    step = Lemma(all_of(*givens), conclusion, tuple(values.items()))
    return goal.by(step, MAIN, then={-3: in_general, -2: applies, -1: then or opposed})
