"""Plain Arb: ball arithmetic and rigorous quadrature for claims without variables."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from importlib.metadata import version
from typing import Any

from claims import ARITHMETIC, Goal, Node, Unsupported, call, holds, num, restrict
from common import Answer, negate, portfolio
from flint import acb, ctx, fmpq

_MEROMORPHIC = {
    *("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "sech"),
    *("erf", "erfc", "gamma", "digamma", "zeta"),
}
_FLAGGED = {  # these return an infinite ball across a branch cut or a kink, when asked to
    **{name: name for name in ("sqrt", "log")},
    **{name: f"real_{name}" for name in ("abs", "min", "max", "floor", "ceil")},
    "^": "pow",
}
_NATIVE = {*_MEROMORPHIC, *_FLAGGED, "pi", "integral", "atan", "factorial", "binomial"}
_NATIVE |= {"loggamma", "lambertw", "besselj", "besseli"}


def _ball(node: Node, values: Mapping[str, Any], analytic: bool) -> Any:
    op = node.op
    if op in ("num", "var", "pi"):
        number = fmpq(*node.value.as_integer_ratio())
        return acb.pi() if op == "pi" else values[node.name] if op == "var" else acb(number)
    if op == "oo" or (op == "integral" and values):
        raise Unsupported("an infinite range or a nested integral")
    if op == "integral":
        body, t, lo, hi = node.args
        a, b = (_ball(end, {}, False) for end in (lo, hi))
        return acb.integral(lambda z, flag: _ball(body, {t.name: z}, flag), a, b, eval_limit=10**6)
    if op == "/":
        top, bottom = node.args
        base, power = bottom.args if bottom.op == "^" else (bottom, num(1))
        if base.op == "cosh":  # Arb's `sech` stays finite where 1/cosh does not
            return _ball(call("*", top, call("^", call("sech", *base.args), power)), values, analytic)
    z, *rest = (_ball(arg, values, analytic) for arg in node.args)
    if op in ARITHMETIC or op == "neg":
        return ARITHMETIC[op](z, *rest) if rest else -z
    if op == "^" and (n := node.args[1].integer()) is not None:
        return z**n
    if op in _FLAGGED:
        return getattr(z, _FLAGGED[op])(*rest, analytic=analytic)
    if op in _MEROMORPHIC:
        return getattr(z, op)()
    if op == "factorial":
        return (z + 1).gamma()
    if op == "binomial":
        return (z + 1).gamma() * (rest[0] + 1).rgamma() * (z - rest[0] + 1).rgamma()
    w = rest[0] if rest else z
    if analytic and not (w.real > 0 or (op == "atan" and abs(w.imag) < 1)):
        return acb("nan")  # the remaining functions have their cuts outside this region
    method = {"loggamma": "lgamma", "besselj": "bessel_j", "besseli": "bessel_i"}.get(op, op)
    return getattr(w, method)(*([z] if rest else []))


class Arb:
    def __init__(self) -> None:
        self.version = f"python-flint {version('python-flint')}"

    def decide(self, goal: Goal, seconds: float) -> Answer:
        if goal.variables:
            raise Unsupported("variables")
        return portfolio([partial(self.evaluate, goal)], seconds)

    def evaluate(self, goal: Goal) -> Answer:
        gap = restrict(goal.show.gap, _NATIVE)
        for ctx.prec in (32, 64, 128, 512, 2048):
            ball = _ball(gap, {}, False)
            if ball.is_finite() and holds(goal.show.op, ball.real):
                return Answer("proved", f"{ctx.prec} bits")
            if ball.is_finite() and holds(negate(goal.show.op), -ball.real):
                return Answer("refuted", f"{ctx.prec} bits")
        return Answer("unknown")
