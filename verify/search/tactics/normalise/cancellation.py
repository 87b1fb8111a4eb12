"""Adding a multiple of a fact to the target, so that something that they share drops out."""

from collections.abc import Iterator
from functools import partial

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.search.shapes import affine_in, atoms, hardness, is_bound
from lemmacheck.verify.search.subgoal import MAIN, Approach, Subgoal, Tactic
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.search.tactics.normalise.restatements import sampled_signs, with_sign
from lemmacheck.verify.trusted.kernel.rules.logic import Forget
from lemmacheck.verify.trusted.kernel.rules.rewriting import Combine, Replace
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.tree import Expr


def cancelling(goal: Subgoal, fact: Expr, atom: Expr) -> Tactic | None:
    """Adds a multiple of a fact to the target, so that an atom in which both are lines drops out."""
    mine, theirs = affine_in(goal.term, atom), affine_in(fact.args[0], atom)
    if not mine or not theirs or atom not in atoms(fact.args[0]):
        return None

    def combine(signed: Subgoal) -> Proof | None:
        a, b = (signed.case.signs(line[0]) for line in (mine, theirs))
        if len(a) > 1 or len(b) > 1 or interval.ZERO in (a, b):
            return None
        if fact.op == "eq0":
            value = -theirs[1] / theirs[0]
            return signed.by(Replace(atom, value), MAIN, [{atom: value}])
        if a == b or signed.target.op == "ne0":
            return None
        sign = 1 if 1 in a else -1
        step = Combine(((-sign * theirs[0], signed.target), (sign * mine[0], fact)))
        return signed.by(
            step,
            then=lambda rest: rest.by(
                Forget((signed.target, fact)), MAIN, then=partial(simplified, then=Subgoal.solve)
            ),
        )

    return partial(with_sign, term=theirs[0], then=partial(with_sign, term=mine[0], then=combine))


def cancellations(goal: Subgoal) -> Iterator[Approach]:
    """For a given that bounds a logarithm or a power, and so is no bound on a variable."""
    for fact in goal.case.facts:
        if fact is goal.target or fact.op not in ("lt0", "le0") or len(fact.free) < 2 or is_bound(fact):
            continue
        for atom in atoms(fact.args[0]):
            mine, theirs = affine_in(goal.term, atom), affine_in(fact.args[0], atom)
            if atom.op == "var" or not mine or not theirs or sampled_signs(goal, mine[0] * theirs[0]) != {-1}:
                continue
            rest = mine[1] - mine[0] * theirs[1] / theirs[0]
            has_room = not any(value < 0 for rows in goal.study.all_samples() for value in rows.values(rest))
            if has_room and (tactic := cancelling(goal, fact, atom)):
                yield Approach((15 if atom.free - rest.free else 45) + hardness(rest) / 10, tactic)
