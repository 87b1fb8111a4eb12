"""New variables in which the givens are plainer: the gaps in a triangle's inequalities, or the terms of a given sum."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from flint import fmpq_mat

from lemmacheck.verify.search.shapes import degree_in, is_bound
from lemmacheck.verify.search.subgoal import Subgoal, Tactic
from lemmacheck.verify.search.tactics.general_lemmas import with_lemma
from lemmacheck.verify.search.tactics.normalise.opaque_subterms import range_of
from lemmacheck.verify.search.tactics.normalise.restatements import sampled_signs
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.case import affine, case_of
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.logic import at_most, less, literal, negate
from lemmacheck.verify.trusted.terms.tree import ONE, Expr, by_name, linear_parts, substitute, total, variable

Values = Mapping[Expr, Expr]
_POWER = variable("#power")


def _restated(goal: Subgoal, givens: list[Expr], old: Values, new: Values) -> Tactic:
    """The new variables keep the old names, and count as a statement of their own."""

    def afresh(general: Subgoal) -> Proof | None:
        return replace(general, depth=0).solve()

    conclusion = negate(substitute(goal.target, old))
    return partial(with_lemma, givens=givens, conclusion=conclusion, values=new, proof=afresh)


def in_gaps(goal: Subgoal) -> Tactic | None:
    """As many linear inequalities as variables, such as a triangle's, say only that their gaps are positive."""
    names, facts = by_name(goal.case.variables), goal.study.region.case.facts
    ties = [fact for fact in facts if not is_bound(fact)]
    walls = [fact for fact in ties if fact.op in ("lt0", "le0") and linear_parts(fact.args[0]).keys() <= set(names)]
    if len(walls) != len(names):
        return None
    gaps = fmpq_mat([[-linear_parts(wall.args[0]).get(x, 0) for x in names] for wall in walls])
    if gaps.det() == 0:
        return None
    old = {
        x: total([k * y for k, y in zip(row, names, strict=True)])
        for x, row in zip(names, gaps.inv().tolist(), strict=True)
    }
    signs = [(less if wall.op == "lt0" else at_most)(0, x) for x, wall in zip(names, walls, strict=True)]
    context = case_of(signs)
    others = (literal(fact.op, simplify(substitute(fact.args[0], old), context)) for fact in facts if fact not in walls)
    givens = [*signs, *(fact for fact in others if context.may_hold(negate(fact)))]
    return _restated(goal, givens, old, {x: -wall.args[0] for x, wall in zip(names, walls, strict=True)})


def _inverse(fraction: Expr, x: Expr) -> Expr | None:
    """Of a quotient of two lines in one power of x, as a term in x."""
    if fraction.op != "div" or not (degree := degree_in(fraction.args[1], x)):
        return None
    above, below = (affine(substitute(side, {x**degree: _POWER}), _POWER) for side in fraction.args)
    if not above or not below or any(part.free for part in (*above, *below)):
        return None
    return ((above[1] - x * below[1]) / (x * below[0] - above[0])) ** (ONE / degree)


def in_shares(goal: Subgoal) -> Tactic | None:
    """A given such as 1/(1 + a^2) + 1/(1 + b^2) + ... == 1 is linear in those fractions."""
    ties = [fact for fact in goal.study.region.case.facts if not is_bound(fact)]
    if len(ties) != 1 or ties[0].op != "eq0":
        return None
    shares = [part for part in linear_parts(ties[0].args[0]) if part.free]
    new = {x: part for part in shares for x in part.free if len(part.free) == 1 and sampled_signs(goal, part) == {1}}
    old = {x: inverse for x, part in new.items() if (inverse := _inverse(part, x))}
    if len(old) != len(shares) or old.keys() != goal.case.variables:
        return None
    ranges = [fact for x, part in new.items() for fact in range_of(goal, part, x)]
    return _restated(goal, [*ranges, substitute(ties[0], {part: x for x, part in new.items()})], old, new)
