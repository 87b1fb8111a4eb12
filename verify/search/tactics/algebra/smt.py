"""Goals that are polynomial, or that follow when their other subterms are taken for unknowns."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from time import perf_counter

from flint import arb, fmpq

from lemmacheck.verify.runtime.deadline import Deadline, finishes_by, off_the_clock, worked
from lemmacheck.verify.search import effort
from lemmacheck.verify.search.sampling.balls import SamplePoint
from lemmacheck.verify.search.shapes import is_piecewise_linear, parts
from lemmacheck.verify.search.subgoal import MAIN, Subgoal
from lemmacheck.verify.trusted.kernel.rules.polynomial import Z3Answer, ask_z3
from lemmacheck.verify.trusted.kernel.rules.rewriting import Replace
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.logic import literals
from lemmacheck.verify.trusted.terms.tree import HALF, node

_SAFE_BULK = 400  # of facts times variables, up to which Z3 keeps to a short time-out
_SAFE_SECONDS = 0.1
_SIMPLEX_STEPS = 2_000_000  # in Z3's own measure of work, which unlike its time-out ignores the machine's load
_LONGEST = 1e6  # seconds; Z3 counts milliseconds in 32 bits


def _model(goal: Subgoal, answer: Z3Answer) -> SamplePoint:
    import z3

    solver, names = answer.model
    model = solver.model()
    values = {symbol.name(): model[symbol] for symbol in model.decls()}
    point = {}
    for x in goal.case.variables:
        value = values.get(names.get(x, "").removeprefix("(to_real ").rstrip(")"))
        if value is not None:
            value = model.eval(value, model_completion=True)  # a power of a root comes as a formula
            value = value.approx(100) if z3.is_algebraic_value(value) else value
            point[x] = arb(fmpq(value.as_string()))
    return point


@cache
def _start_z3() -> None:
    with off_the_clock():
        import z3

        z3.main_ctx()


def _after_a_trial(ask: Callable[..., Z3Answer], deadline: Deadline, seconds: float) -> Z3Answer | None:
    """Z3 may run far past its time-out, so it is first tried in a process that can be ended. None if there is none."""
    if (finishes := finishes_by(partial(ask, seconds=None), deadline.within(seconds))) is None:
        return None
    return ask(seconds=min(deadline.wall - perf_counter() + seconds, _LONGEST)) if finishes else Z3Answer(None)


def _answer(ask: Callable[..., Z3Answer], deadline: Deadline, seconds: float, bulk: int) -> Z3Answer:
    _start_z3()
    allowed = min(seconds, deadline.left)
    if (bulk > _SAFE_BULK or allowed > _SAFE_SECONDS) and (answer := _after_a_trial(ask, deadline, seconds)):
        return answer
    started, work = perf_counter(), worked()
    answer = ask(seconds=allowed)
    waited, work = perf_counter() - started, worked() - work
    if not (answer.step or answer.satisfiable) and waited >= allowed > 2 * work:
        # Z3's time-out is on the wall clock, and the machine gave it too little of that time.
        longer = min(allowed * waited / max(work, allowed / 20), deadline.wall - perf_counter())
        return _after_a_trial(ask, deadline, seconds) or ask(seconds=longer)
    return answer


def by_z3(goal: Subgoal, share: float = 1) -> Proof | None:
    case, search, seconds = goal.case, goal.search, share * effort.Z3.at(goal.effort)
    if case in search.proofs:
        return search.proofs[case]
    bulk = sum(fact.size for fact in case.facts) * len(case.variables)
    if all(map(is_piecewise_linear, case.facts)):
        # The simplex method keeps to its time-out, and slows down far less with size.
        bulk //= len(case.variables) ** 2 or 1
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
                search.proofs[case] = Proof(answer.step)
                return search.proofs[case]
            if answer.satisfiable:
                search.is_new(method, case, float("inf"))
                goal.offer(_model(goal, answer))
    return None


def by_z3_as_written(goal: Subgoal, share: float) -> Proof | None:
    """A normal form multiplies through by roots and divisors, which can raise the degree beyond Z3's reach. Only the
    square roots are respelt, as the powers that Z3 is told about."""
    for root in (term for term in parts(*goal.case.facts) if term.op == "sqrt"):
        power = node("pow", root.args[0], HALF)
        return goal.by(Replace(root, power), MAIN, [{root: power}], partial(by_z3_as_written, share=share))
    return by_z3(goal, share)


def nonnegative_solution(
    columns: Sequence[Mapping[Hashable, fmpq]], is_free: Sequence[bool], unit: Hashable, deadline: Deadline
) -> list[fmpq] | None:
    """Weights, not negative unless they are free, under which the columns add up to 1 in one row and 0 in the rest."""
    _start_z3()
    import z3

    rows: dict[Hashable, list[str]] = {unit: []}
    for k, column in enumerate(columns):
        for row, value in column.items():
            size = f"(* (/ {abs(value.p)} {value.q}) w{k})"
            rows.setdefault(row, []).append(size if value > 0 else f"(- {size})")
    lines = [f"(declare-const w{k} Real)" + f"(assert (>= w{k} 0))" * (not free) for k, free in enumerate(is_free)]
    lines += [f"(assert (= (+ 0 {' '.join(parts)}) {int(row == unit)}))" for row, parts in rows.items()]
    solver = z3.SimpleSolver()
    solver.set(timeout=max(1, int(1000 * min(deadline.wall - perf_counter(), _LONGEST))), rlimit=_SIMPLEX_STEPS)
    solver.from_string("\n".join(lines))
    if solver.check() != z3.sat:
        return None
    model = solver.model()
    return [fmpq(model.eval(z3.Real(f"w{k}"), model_completion=True).as_string()) for k in range(len(columns))]
