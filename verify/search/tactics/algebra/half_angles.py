"""A rational function of the sines and cosines of a few bounded angles, made algebraic by the tangents of their halves.

A linear given, such as the sum of a triangle's angles, is kept through the sign of its sine.
"""

from functools import partial, reduce

from flint import fmpq

from lemmacheck.verify.search.shapes import transcendentals
from lemmacheck.verify.search.subgoal import MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.general_lemmas import with_lemma
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.trusted.kernel.rules.logic import Cut, Forget
from lemmacheck.verify.trusted.kernel.rules.rewriting import ChangeVariable
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.functions import atan, sin
from lemmacheck.verify.trusted.terms.logic import all_of, at_most, less
from lemmacheck.verify.trusted.terms.tree import PI, Expr, by_name, fresh, linear_parts, node, substitute, variable

_U = variable("u")
_MOST_ANGLES, _LARGEST_MULTIPLE = 3, 6
_JUST_OVER_A_RIGHT_ANGLE = 1.571


def _is_an_angle(term: Expr) -> bool:
    return all(part.op == "var" or part is PI for part in linear_parts(term))


def _units(goal: Subgoal) -> dict[Expr, fmpq] | None:
    """For each variable, the share of it whose tangent makes every wave rational."""
    waves = transcendentals(goal.term)
    if not waves or any(wave.op not in ("sin", "cos", "tan") or not _is_an_angle(wave.args[0]) for wave in waves):
        return None
    if substitute(goal.term, dict.fromkeys(waves, _U)).free != {_U} or len(goal.case.variables) > _MOST_ANGLES:
        return None
    units = {}
    for x in by_name(goal.case.variables):
        shares = [linear_parts(wave.args[0]).get(x, fmpq(0)) / (1 if wave.op == "tan" else 2) for wave in waves]
        unit, reach = abs(reduce(fmpq.gcd, shares)), goal.case.enclose(x).magnitude
        unit = unit if reach * unit < _JUST_OVER_A_RIGHT_ANGLE else unit / 2
        if not (unit and reach * unit < _JUST_OVER_A_RIGHT_ANGLE and max(map(abs, shares)) <= _LARGEST_MULTIPLE * unit):
            return None
        units[x] = unit
    return units


def _with_sines(goal: Subgoal, units: dict[Expr, fmpq], facts: list[Expr]) -> Proof | None:
    if not facts:
        return _changed(goal, units, list(units))
    fact, *rest = facts
    multiple = reduce(fmpq.gcd, (weight / units[x] for x, weight in linear_parts(fact.args[0]).items() if x in units))
    angle, before = -fact.args[0] / abs(multiple), less if fact.op == "lt0" else at_most
    go_on = partial(_with_sines, units=units, facts=rest)
    if any(value > _JUST_OVER_A_RIGHT_ANGLE * 2 for value in goal.study.samples.values(angle)):
        return go_on(goal)
    return with_lemma(goal, [before(0, _U), before(_U, PI)], before(0, sin(_U)), {_U: angle}, Subgoal.solve, go_on)


def _changed(goal: Subgoal, units: dict[Expr, fmpq], left: list[Expr]) -> Proof | None:
    if not left:
        linear = tuple(
            fact for fact in goal.case.facts if any(part.op == "atan" for part in linear_parts(fact.args[0]))
        )
        return goal.by(Forget(linear), MAIN, then=lambda rest: simplified(rest, Subgoal.solve, rest.case.facts))
    x, *others = left
    t, half = fresh("t", goal.case.variables), units[x] * x
    change = {x: atan(t) / units[x]}
    go_on = partial(_changed, units=units, left=others)
    step = ChangeVariable(x, change[x], t, node("tan", half))
    principal = Cut(all_of(less(-PI / 2, half), less(half, PI / 2)))
    return goal.by(principal, MAIN, then=partial(Subgoal.by, step=step, keep=MAIN, changes=[change], then=go_on))


def by_half_angles(goal: Subgoal) -> Tactic | None:
    givens = [fact for fact in goal.case.facts if fact is not goal.target]
    if not all(fact.op in ("lt0", "le0") and _is_an_angle(fact.args[0]) for fact in givens):
        return None
    units = _units(goal)
    return partial(_with_sines, units=units, facts=givens) if units else None
