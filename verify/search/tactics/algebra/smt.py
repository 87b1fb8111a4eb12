"""Goals that are polynomial, or that follow when their other subterms are taken for unknowns."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from time import perf_counter

from flint import arb, fmpq

from lemmacheck.verify.runtime.deadline import Deadline, finishes_by, off_the_clock, worked
from lemmacheck.verify.search.sampling.balls import SamplePoint
from lemmacheck.verify.search.shapes import parts
from lemmacheck.verify.search.subgoal import Subgoal
from lemmacheck.verify.trusted.kernel.rules.polynomial import Z3Answer, ask_z3
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.logic import literals

_SAFE_BULK = 400  # of facts times variables, up to which Z3 keeps to a short time-out
_SAFE_SECONDS = 0.1
_LONGEST = 1e6  # seconds; Z3 counts milliseconds in 32 bits


def _model(goal: Subgoal, answer: Z3Answer) -> SamplePoint:
    import z3

    solver, names = answer.model
    values = {str(symbol): solver.model()[symbol] for symbol in solver.model()}
    point = {}
    for x in goal.case.variables:
        value = values.get(names.get(x, "").removeprefix("(to_real ").rstrip(")"))
        if value is not None:
            value = solver.model().eval(value, model_completion=True)  # a power of a root comes as a formula
            value = value.approx(100) if z3.is_algebraic_value(value) else value
            point[x] = arb(fmpq(value.as_string()))
    return point


@cache
def _start_z3() -> None:
    with off_the_clock():
        import z3

        z3.main_ctx()


def _answer(ask: Callable[..., Z3Answer], deadline: Deadline, seconds: float, bulk: int) -> Z3Answer:
    _start_z3()
    allowed = min(seconds, deadline.left)
    if bulk > _SAFE_BULK or allowed > _SAFE_SECONDS:
        finishes = finishes_by(partial(ask, seconds=None), deadline.within(seconds))
        if finishes is not None:
            return ask(seconds=min(deadline.wall - perf_counter() + seconds, _LONGEST)) if finishes else Z3Answer(None)
    started, work = perf_counter(), worked()
    answer = ask(seconds=allowed)
    waited, work = perf_counter() - started, worked() - work
    if not (answer.step or answer.satisfiable) and waited >= allowed > 2 * work:
        # Z3's time-out is on the wall clock, and the machine gave it too little of that time.
        return ask(seconds=min(allowed * waited / max(work, allowed / 20), deadline.wall - perf_counter()))
    return answer


def by_z3(goal: Subgoal, share: float = 1) -> Proof | None:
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
        with suppress(Rejected):
            answer = _answer(partial(ask_z3, case, integers=integers), search.deadline, seconds, bulk)
            if answer.step:
                return Proof(answer.step)
            if answer.satisfiable:
                search.is_new(method, case, float("inf"))
                goal.offer(_model(goal, answer))
    return None
