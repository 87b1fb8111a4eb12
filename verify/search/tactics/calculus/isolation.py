"""A bound on a function that is an integral by birth: once that stands alone, its derivative removes it."""

from functools import partial

from lemmacheck.verify.search.shapes import affine_in, atoms, parts
from lemmacheck.verify.search.subgoal import MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.calculus.monotonicity import by_slopes
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.search.tactics.normalise.restatements import by_factors, is_product, with_sign
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.rules.logic import Forget
from lemmacheck.verify.trusted.kernel.rules.rewriting import Combine, Replace
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.tree import Expr, by_name, linear_parts, total

_INTEGRALS = {name for name, entry in FUNCTIONS.items() if entry.is_an_integral}
_MOST_SLOPES = 3


def _integrals(term: Expr) -> list[Expr]:
    return [part for part in parts(term) if part.op in _INTEGRALS and part.args[-1].free]


def _along_its_variable(goal: Subgoal, atom: Expr) -> Proof | None:
    names = by_name(atom.args[-1].free.difference(*(parameter.free for parameter in atom.args[:-1])))
    found = sorted((each for x in names for each in by_slopes(goal, only=x)), key=lambda each: each.difficulty)
    return next(filter(None, (approach.tactic(goal) for approach in found[:_MOST_SLOPES])), None)


def _divided(goal: Subgoal, atom: Expr, factor: Expr, rest: Expr) -> Proof | None:
    """Term by term, since the limit of each is easier to find than that of their common fraction."""
    if (signs := goal.case.signs(factor)) not in ({1}, {-1}) or atom not in parts(goal.term):
        return goal.solve()
    (sign,), context = signs, goal.study.region.case
    shares = (simplify(sign * weight * part / factor, context) for part, weight in linear_parts(rest).items())
    alone = total([sign * atom, *shares])

    def spread(quotient: Subgoal) -> Proof | None:
        change = {quotient.term: alone}
        return quotient.by(Replace(quotient.term, alone), MAIN, [change], partial(_along_its_variable, atom=atom))

    forgetting = partial(Subgoal.by, step=Forget((goal.target,)), keep=MAIN, then=spread)
    return goal.by(Combine(((sign / factor, goal.target),)), then=forgetting)


def _isolated(goal: Subgoal) -> Proof | None:
    if is_product(goal):
        return by_factors(goal)
    found = _integrals(goal.term) if goal.is_inequality else []
    if len(found) != 1 or found[0] not in atoms(goal.term) or not (line := affine_in(goal.term, found[0])):
        return None
    factor = simplify(line[0], goal.study.region.case)
    return with_sign(goal, factor, partial(_divided, atom=found[0], factor=factor, rest=line[1]))


def special_function_alone(goal: Subgoal) -> Tactic | None:
    return partial(simplified, then=_isolated) if len(_integrals(goal.term)) == 1 else None
