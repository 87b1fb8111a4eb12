"""Sums of roots by Hölder's inequality, which leaves no root to add up.

With any weights w, a sum of n-th roots u has (sum w)^(n + 1) <= (sum u)^n * sum(w^(n + 1)/u^n), and also
(sum u)^n <= (sum w)^(n - 1) * sum(u^n/w^(n - 1)). The inequality is proved on the spot, from that of the means.
"""

from functools import partial
from itertools import islice

from lemmacheck.verify.runtime.deadline import off_the_clock
from lemmacheck.verify.search import effort
from lemmacheck.verify.search.subgoal import MAIN, Subgoal
from lemmacheck.verify.search.tactics.algebra.root_sums import RootSum, root_sums
from lemmacheck.verify.search.tactics.algebra.smt import by_z3
from lemmacheck.verify.search.tactics.general_lemmas import adding_up, with_lemma
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.rules.logic import Cut, Forget, Lemma
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.logic import at_most, equal, less, negate
from lemmacheck.verify.trusted.terms.tree import ONE, Expr, number, substitute, total, variable

_U, _V, _W, _SCALE, _BOUND = map(variable, ("u", "v", "w", "s", "R"))
_Z3_SHARE = 10  # times its usual time, for an inequality that is known to hold
_MOST_WEIGHTS = 3  # choices of them that are followed up


def _means(problem: RootSum) -> tuple[list[Expr], Expr]:
    """The givens and the conclusion of the inequality of the means for one root, with its weight scaled."""
    n = problem.order
    if problem.side > 0:
        givens = [at_most(0, _U), equal(_U**n * _V, _W ** (n + 1))]
        conclusion = at_most((n + 1) * _SCALE * _W, n * _U + _SCALE ** (n + 1) * _V)
    else:
        givens = [at_most(0, _W), equal(_W ** (n - 1) * _V, _U**n)]
        conclusion = at_most(n * _U, (n - 1) * _SCALE * _W + _V / _SCALE ** (n - 1))
    return [*givens, at_most(0, _V)], conclusion


def _root_by_root(
    goal: Subgoal, problem: RootSum, left: list[dict[Expr, Expr]], used: list[tuple[Expr, Expr]]
) -> Proof | None:
    if not left:
        return adding_up(goal, used)
    givens, conclusion = _means(problem)
    rest = partial(_root_by_root, problem=problem, left=left[1:], used=[*used, (ONE, substitute(conclusion, left[0]))])
    return with_lemma(goal, [*givens, less(0, _SCALE)], conclusion, left[0], partial(by_z3, share=_Z3_SHARE), rest)


def _names(count: int) -> list[list[Expr]]:
    """Of the roots, their partners and their weights."""
    return [[variable(f"{stem}{k}") for k in range(count)] for stem in "uvw"]


def weights_in(step: Lemma) -> list[Expr]:
    """Empty unless the step is this module's use of Hölder's inequality."""
    values = dict(step.instance)
    us, vs, ws = _names(len(values) // 3)
    return [values[w] for w in ws] if values.keys() == {*us, *vs, *ws, _BOUND} else []


def _with_weights(goal: Subgoal, problem: RootSum, weights: list[Expr]) -> Proof | None:
    n, side, below = problem.order, problem.side, less if goal.target.op == "le0" else at_most
    us, vs, ws = _names(len(weights))
    each = [{_U: u, _V: v, _W: w, _SCALE: _BOUND / total(ws)} for u, v, w in zip(us, vs, ws, strict=True)]
    key, conclusion = below(*problem.margin(vs, ws, _BOUND)), below(*(_BOUND, total(us))[::side])
    givens = [substitute(given, values) for values in each for given in _means(problem)[0]]
    share = _BOUND / total(ws) ** (n + 1) if side > 0 else 1 / _BOUND ** (n - 1)
    in_general = partial(
        _root_by_root, problem=problem, left=each, used=[(number(n), negate(conclusion)), (share, key)]
    )
    partners = [simplify(partner, goal.study.region.case) for partner in map(problem.partner, problem.roots, weights)]
    values = dict(zip((*us, *vs, *ws, _BOUND), (*problem.roots, *partners, *weights, problem.bound), strict=True))

    def concluded(informed: Subgoal) -> Proof | None:
        return with_lemma(informed, [*givens, less(0, total(ws)), less(0, _BOUND), key], conclusion, values, in_general)

    def rational(rest: Subgoal) -> Proof | None:
        return rest.by(Forget((goal.target,)), MAIN, then=partial(simplified, then=Subgoal.solve))

    # What is left to show comes first, since it is what may fail.
    step = Cut(substitute(key, values))
    left_to_show = dict(goal.subgoals(step, MAIN)).get(-2)
    if left_to_show and not (proof := rational(left_to_show)):
        return None
    return goal.by(step, MAIN, then={-2: lambda _: proof, -1: concluded})


def by_hoelder(goal: Subgoal) -> Proof | None:
    for problem in root_sums(goal):
        with off_the_clock():
            from lemmacheck.verify.search.tactics.algebra.weights import fitting_weights

        for weights in islice(fitting_weights(goal, problem), _MOST_WEIGHTS):
            if proof := goal.in_share(effort.ONE_OF_MANY, partial(_with_weights, problem=problem, weights=weights)):
                return proof
    return None
