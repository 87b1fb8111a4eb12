"""What the peers share: answers, time slices, bounding boxes and the counterexample check."""

from __future__ import annotations

import os
import pickle
import select
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol

from claims import ARITHMETIC, Goal, Node, Unsupported, call, holds, num
from flint import arb, ctx, fmpq

Point = Mapping[str, Fraction]
Range = tuple[Node | None, Node | None]  # closed; None is infinite
_ARB_METHODS = {"loggamma": "lgamma"}


@dataclass(frozen=True)
class Answer:
    status: str  # proved, refuted, unknown, unsupported or error
    note: str = ""

    @property
    def decided(self) -> bool:
        return self.status in ("proved", "refuted")


class Peer(Protocol):
    """Constructing a peer is its start-up; the time-out covers `decide` alone."""

    version: str

    def decide(self, goal: Goal, seconds: float) -> Answer: ...


def _forked(attempt: Callable[[], Answer], seconds: float) -> Answer:
    read, write = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.setpgid(0, 0)
            try:
                answer = attempt()
            except Unsupported as error:
                answer = Answer("unsupported", str(error))
            except Exception as error:
                answer = Answer("error", repr(error)[:300])
            os.write(write, pickle.dumps(answer))
        finally:
            os._exit(0)
    os.setpgid(child, child)
    os.close(write)
    try:
        if not select.select([read], [], [], max(seconds, 0))[0]:
            return Answer("unknown", "time-out")
        data = os.read(read, 1 << 16)
        return pickle.loads(data) if data else Answer("unknown", "crashed")
    finally:
        os.killpg(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(read)


def portfolio(attempts: Sequence[Callable[[], Answer]], seconds: float) -> Answer:
    """Try in turn, each in a child process with an equal share of the time that is left."""
    deadline = time.monotonic() + seconds
    answers = []
    for i, attempt in enumerate(attempts):
        answer = _forked(attempt, (deadline - time.monotonic()) / (len(attempts) - i))
        if answer.decided:
            return answer
        answers.append(answer)
    status = min((a.status for a in answers), key=["error", "unknown", "unsupported"].index)
    return Answer(status, "; ".join(dict.fromkeys(a.note for a in answers if a.note)))


def _value(node: Node, point: Point) -> Any:
    """An exact rational where that is easy, otherwise a ball."""
    if node.op in ("num", "var"):
        q = node.value if node.op == "num" else point[node.name]
        return fmpq(q.numerator, q.denominator)
    if node.op in ("pi", "e"):
        return arb.pi() if node.op == "pi" else arb.const_e()
    if not node.args or len(node.args) > 2:
        raise Unsupported(node.op)
    a, *rest = (_value(arg, point) for arg in node.args)
    if node.op in ARITHMETIC:
        return ARITHMETIC[node.op](a, *rest)
    if node.op in ("neg", "abs"):
        return -a if node.op == "neg" else abs(a)
    if node.op in ("min", "max") and isinstance(a, fmpq) and isinstance(rest[0], fmpq):
        return min(a, *rest) if node.op == "min" else max(a, *rest)
    if node.op in ("floor", "ceil"):
        return getattr(a, node.op)() + fmpq(0)
    if node.op == "^":
        exact = isinstance(rest[0], fmpq) and rest[0].q == 1 and abs(rest[0]) < 5000
        return a ** int(rest[0].p) if exact else arb(a) ** arb(rest[0])
    if node.op in ("log2", "log10"):
        return arb(a).log() / arb(node.op[3:]).log()
    method = getattr(arb(a), _ARB_METHODS.get(node.op, node.op), None)
    if method is None:
        raise Unsupported(node.op)
    return method(*map(arb, rest))


def negate(op: str) -> str:
    """`0 op gap` is false exactly when `0 negate(op) -gap` is true."""
    return {"<": "<=", "<=": "<", "==": "!=", "!=": "=="}[op]


def violates(goal: Goal, point: Point) -> bool:
    """Whether ball arithmetic confirms that `point` satisfies the givens and breaks the goal."""
    if any(value.denominator != 1 for name, value in point.items() if name in goal.integers):
        return False
    try:
        with ctx.workprec(2000):
            gap = _value(goal.show.gap, point)
            finite = isinstance(gap, fmpq) or gap.is_finite()
            given = all(holds(r.op, _value(r.gap, point)) for r in goal.given)
            return finite and given and holds(negate(goal.show.op), -gap)
    except (Unsupported, ZeroDivisionError, ValueError):
        return False


def candidate(goal: Goal, point: Point) -> Answer:
    """The answer for a point that a peer offers without vouching for it."""
    point = {x: point.get(x, Fraction(0)) for x in goal.variables}
    point = {x: Fraction(round(v)) if x in goal.integers else v for x, v in point.items()}
    if violates(goal, point):
        return Answer("refuted", ", ".join(f"{x} = {float(v):.17g}" for x, v in point.items()))
    return Answer("unknown", "the point offered is no counterexample")


def enclose(constant: Node) -> tuple[Fraction, Fraction]:
    """Rationals at most about 1e-38 (relative) apart on either side of a constant."""
    if (exact := constant.rational()) is not None:
        return exact, exact
    with ctx.workprec(128):
        ball = arb(_value(constant, {}))
        if not ball.is_finite():
            raise Unsupported("an undefined bound")
        (a, i), (b, j) = ball.lower().man_exp(), ball.upper().man_exp()
    return int(a) * Fraction(2) ** int(i), int(b) * Fraction(2) ** int(j)


def box(goal: Goal) -> dict[str, Range]:
    """Constant bounds read off `c <= x`, `x <= c`, `abs(x) <= c` and `x <= y`."""
    lows: dict[str, list[Node]] = {x: [] for x in goal.variables}
    highs: dict[str, list[Node]] = {x: [] for x in goal.variables}
    pairs = [(r.left, r.right) for r in goal.given if r.op != "!="]
    pairs += [(r.right, r.left) for r in goal.given if r.op == "=="]
    for a, b in list(pairs):
        if a.op == "abs":
            pairs += [(a.args[0], b), (call("neg", b), a.args[0])]
    for _ in goal.variables:
        for a, b in pairs:
            if a.op == "var":
                highs[a.name] += highs[b.name][:9] if b.op == "var" else [] if b.variables() else [b]
            if b.op == "var":
                lows[b.name] += lows[a.name][:9] if a.op == "var" else [] if a.variables() else [a]
    return {
        x: (max(lows[x], key=enclose, default=None), min(highs[x], key=enclose, default=None)) for x in goal.variables
    }


def pieces(span: Range, cuts: Sequence[int] = (0, 1)) -> list[Range]:
    """Cut a range at 0 and 1, where bounds tend to be tight and monotonicity can settle them."""
    lo, hi = span
    inside = [num(c) for c in cuts if (not lo or enclose(lo)[1] < c) and (not hi or c < enclose(hi)[0])]
    return list(zip([lo, *inside], [*inside, hi], strict=True))


def outer(span: Range, limit: int) -> tuple[Fraction, Fraction]:
    """Rational ends around a range; an infinite end is cut off `limit` beyond 0 and the other."""
    lo = enclose(span[0])[0] if span[0] else None
    hi = enclose(span[1])[1] if span[1] else None
    return (
        lo if lo is not None else min(hi or Fraction(0), Fraction(0)) - limit,
        hi if hi is not None else max(lo or Fraction(0), Fraction(0)) + limit,
    )
