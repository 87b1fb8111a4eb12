"""Equations that the normal form cannot settle: between integrals, between angles, and for the zeros of a wave."""

from functools import partial

from flint import fmpq

from lemmacheck.verify.search.shapes import parts
from lemmacheck.verify.search.subgoal import Subgoal, Tactic
from lemmacheck.verify.search.tactics.calculus.monotonicity import slide_from_both
from lemmacheck.verify.search.tactics.general_lemmas import with_lemma
from lemmacheck.verify.search.tactics.normalise.forced_steps import split_inequation
from lemmacheck.verify.trusted.terms.calculus import is_continuous
from lemmacheck.verify.trusted.terms.functions import sin
from lemmacheck.verify.trusted.terms.logic import equal, less, unequal
from lemmacheck.verify.trusted.terms.tree import PI, is_infinite, linear_parts, node, variable

_U = variable("u")


def by_differentiating(goal: Subgoal) -> Tactic | None:
    """The two sides agree where an integral's limits meet, and have the same slope in one of those limits."""
    for term in parts(goal.term):
        for x, anchor in (term.args[:1:-1], term.args[2:]) if term.op == "integral" else ():
            if x.op == "var" and x not in anchor.free and not is_infinite(anchor) and is_continuous(goal.term, x):
                slide = partial(slide_from_both, x=x, anchor=anchor, by_value=True, touches=True)
                return partial(split_inequation, then=slide)
    return None


def by_its_sine(goal: Subgoal) -> Tactic | None:
    """A sum of angles is zero if its sine is, and it is less than half a turn."""
    angles = [part for part in linear_parts(goal.term) if part.free]
    if not any(part.op in ("asin", "acos", "atan") for part in angles):
        return None
    givens = [equal(sin(_U), 0), less(-PI, _U), less(_U, PI)]
    return partial(
        with_lemma,
        givens=givens,
        conclusion=equal(_U, 0),
        values={_U: goal.term},
        proof=Subgoal.solve,
        then=Subgoal.solve,
    )


def within_half_a_turn(goal: Subgoal) -> Tactic | None:
    """The sine or cosine of a sum is not zero if linear givens keep the sum between two of its zeros."""
    wave = goal.term
    if goal.target.op != "eq0" or wave.op not in ("sin", "cos") or len(wave.free) < 2:
        return None
    shift = fmpq(int(wave.op == "cos"), 2)
    turns = {turn.floor().unique_fmpz() for turn in goal.study.samples.values(wave.args[0] / PI + shift)}
    if len(turns) != 1 or (k := turns.pop()) is None:
        return None
    givens, conclusion = [less((k - shift) * PI, _U), less(_U, (k + 1 - shift) * PI)], unequal(node(wave.op, _U), 0)
    return partial(
        with_lemma,
        givens=givens,
        conclusion=conclusion,
        values={_U: wave.args[0]},
        proof=Subgoal.solve,
        then=Subgoal.solve,
    )
