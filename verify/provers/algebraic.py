"""Goals that are polynomial, or that follow when their other subterms are taken for unknowns."""

from contextlib import suppress
from functools import partial

from flint import arb, fmpq

from lemmacheck.verify.kernel.rules.polynomial import Answer, ask_z3
from lemmacheck.verify.kernel.rules.step import Proof, Rejected
from lemmacheck.verify.language.logic import literals
from lemmacheck.verify.provers.clock import finishes_within
from lemmacheck.verify.provers.columns import Point
from lemmacheck.verify.provers.goal import Goal
from lemmacheck.verify.provers.shapes import parts

_SAFE_BULK = 400  # of facts times variables, up to which Z3 keeps to a short time-out
_SAFE_SECONDS = 0.1


def _model(goal: Goal, answer: Answer) -> Point:
    import z3

    solver, names = answer.model
    values = {str(symbol): solver.model()[symbol] for symbol in solver.model()}
    point = {}
    for x in goal.case.variables:
        value = values.get(names.get(x, "").removeprefix("(to_real ").rstrip(")"))
        if value is not None:
            value = value.approx(100) if z3.is_algebraic_value(value) else value
            point[x] = arb(fmpq(value.as_string()))
    return point


def by_z3(goal: Goal, share: float = 1) -> Proof | None:
    case, search, seconds = goal.case, goal.search, share * 0.03 * 2.5**goal.effort
    bulk = sum(fact.size for fact in case.facts) * len(case.variables)
    if bulk > 20 * _SAFE_BULK * (1 + goal.effort):
        return None
    tests = [test for fact in case.facts for test in literals(fact)]
    whole = any(test.op in ("integer", "fractional") for test in tests)
    whole |= any(term.op in ("floor", "ceil") for term in parts(*tests))
    for integers in (False, True) if whole else (False,):
        method = f"z3 {integers}"
        if not search.is_new(method, case, seconds):
            continue
        search.check_time()
        ask = partial(ask_z3, case, integers=integers)
        allowed = min(seconds, search.time_left())
        if bulk > _SAFE_BULK or allowed > _SAFE_SECONDS:
            if not finishes_within(partial(ask, seconds=None), allowed, needs="z3"):
                continue
            allowed = 2 * seconds
        with suppress(Rejected):
            answer = ask(seconds=allowed)
            if answer.step:
                return Proof(answer.step)
            if answer.satisfiable:
                search.is_new(method, case, float("inf"))
                goal.offer(_model(goal, answer))
    return None
