"""Young's inequality with a free exponent: one product of powers is at most the sum of two others."""

from contextlib import suppress
from functools import partial

from lemmacheck.verify.search.shapes import in_exponents, summands
from lemmacheck.verify.search.subgoal import Subgoal, Tactic
from lemmacheck.verify.search.tactics.general_lemmas import adding_up, with_lemma
from lemmacheck.verify.search.tactics.normalise.restatements import sampled_signs
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative
from lemmacheck.verify.trusted.terms.functions import log
from lemmacheck.verify.trusted.terms.logic import at_most, less, negate
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, by_name, substitute, variable

_U, _V, _Z, _W, _X = map(variable, "uvzwx")
_LOGARITHMS = at_most(log(_Z), _W * log(_U) + (1 - _W) * log(_V))
_GIVENS = [*(less(0, x) for x in (_U, _V, _Z, _W)), less(_W, 1), _LOGARITHMS]
_MEANS = at_most(_Z, _W * _U + (1 - _W) * _V)
_TANGENT = at_most(log(_X), _X - 1)


def _from_tangents(goal: Subgoal) -> Proof | None:
    """The lemma, by adding up the logarithm's tangent at u/z and at v/z."""
    first, second = {_X: _U / _Z}, {_X: _V / _Z}
    tangents = (_W, substitute(_TANGENT, first)), (1 - _W, substitute(_TANGENT, second))
    add_up = partial(adding_up, parts=[*tangents, (ONE, _LOGARITHMS), (1 / _Z, negate(_MEANS))])
    tangent = partial(with_lemma, givens=[less(0, _X)], conclusion=_TANGENT, proof=Subgoal.solve)
    return tangent(goal, values=first, then=partial(tangent, values=second, then=add_up))


def by_young(goal: Subgoal) -> Tactic | None:
    pieces, context = summands(goal.term, in_exponents), goal.study.region.case
    signs = [sampled_signs(goal, summand) for summand in pieces] if len(pieces) == 3 else []
    if signs.count({1}) != 2 or {-1} not in signs:
        return None
    z = -pieces.pop(signs.index({-1}))
    for x in by_name(goal.target.free - in_exponents(goal.term)):
        with suppress(NoDerivative):
            # The weight is the one with which the powers of any variable agree.
            first, second, mean = (simplify(derivative(term, x) / term, context) for term in (*pieces, z))
            if simplify(first - second, context) is ZERO:
                continue
            w = simplify((mean - second) / (first - second), context)
            values = {_U: pieces[0] / w, _V: pieces[1] / (1 - w), _Z: z, _W: w}
            room = -substitute(_LOGARITHMS.args[0], values)
            if sampled_signs(goal, w * (1 - w)) == {1} and -1 not in sampled_signs(goal, room):
                return partial(with_lemma, givens=_GIVENS, conclusion=_MEANS, values=values, proof=_from_tangents)
    return None
