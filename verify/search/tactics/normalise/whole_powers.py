"""Whole powers of a base of either sign, which stand as unknowns once they are written alike."""

from lemmacheck.verify.search.shapes import parts
from lemmacheck.verify.search.subgoal import MAIN, Subgoal
from lemmacheck.verify.search.tactics.algebra.smt import by_z3
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.search.tactics.normalise.relations import rewritten
from lemmacheck.verify.trusted.kernel.rules.rewriting import Replace
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.tree import node

_Z3_SHARE = 4  # times its usual time


def _algebraically(goal: Subgoal) -> Proof | None:
    return by_z3(goal, share=_Z3_SHARE) or goal.solve()


def with_opaque_powers(goal: Subgoal) -> Proof | None:
    """|x|^n becomes |x^n|, so that the two share an unknown."""
    for term in parts(*goal.case.facts):
        if term.op == "pow" and term.args[0].op == "abs" and term.args[1].free and goal.case.is_whole(term.args[1]):
            size = node("abs", node("pow", *term.args[0].args, term.args[1]))
            return goal.by(Replace(term, size), MAIN, [{term: size}], with_opaque_powers)
    return simplified(goal, lambda tidy: rewritten(tidy, _algebraically) or _algebraically(tidy))
