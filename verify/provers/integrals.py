"""Integrals with parameters: SymPy suggests antiderivatives, which the kernel differentiates back."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from flint import fmpq

from lemmacheck.numerics import interval
from lemmacheck.verify.kernel.rules.step import Proof, Rejected
from lemmacheck.verify.kernel.rules.unfolding import Antiderivative
from lemmacheck.verify.language.tree import PI, E, Expr, fresh, node, number, product, substitute, subterms, total
from lemmacheck.verify.provers.goal import MAIN, Goal, Tactic

_SHARED = ("exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "erf", "erfc")
_LARGEST_INTEGRAND = 60


class _NoCounterpart(Exception):
    pass


def _to_sympy(term: Expr, symbols: dict[Expr, Any]) -> Any:
    import sympy

    args = [_to_sympy(arg, symbols) for arg in term.args]
    builders: dict[str, Callable[..., Any]] = {
        "num": lambda: sympy.Rational(int(term.value.p), int(term.value.q)),
        "var": lambda: symbols[term],
        "pi": lambda: sympy.pi,
        "e": lambda: sympy.E,
        "neg": lambda a: -a,
        "div": lambda a, b: a / b,
        "add": sympy.Add,
        "mul": sympy.Mul,
        "pow": sympy.Pow,
        **{name: getattr(sympy, name) for name in (*_SHARED, "sqrt")},
    }
    return builders[term.op](*args)


def _from_sympy(expr: Any, variables: dict[Any, Expr]) -> Expr:
    if expr.is_Rational:
        return number(fmpq(int(expr.p), int(expr.q)))
    name = expr.func.__name__
    if expr.is_Symbol or name in ("Pi", "Exp1"):
        return variables[expr] if expr.is_Symbol else PI if name == "Pi" else E
    args = [_from_sympy(arg, variables) for arg in expr.args]
    if name in ("Add", "Mul"):
        return (total if name == "Add" else product)(args)
    if name != "Pow" and name not in _SHARED:
        raise _NoCounterpart
    return node(name.lower(), *args)


@lru_cache(maxsize=256)
def _primitive(body: Expr, positive: frozenset[Expr], x: Expr) -> Expr | None:
    plain = {"num", "var", "pi", "e", "neg", "div", "add", "mul", "pow", "sqrt", *_SHARED}
    if body.size > _LARGEST_INTEGRAND or not all(part.op in plain for part in subterms(body)):
        return None
    import sympy

    symbols = {y: sympy.Symbol(y.value, **{"positive" if y in positive else "real": True}) for y in body.free | {x}}
    try:
        found = sympy.integrate(_to_sympy(body, symbols), symbols[x], conds="none", manual=True)
        if found.has(sympy.Integral):
            found = sympy.integrate(_to_sympy(body, symbols), symbols[x], conds="none", meijerg=False, heurisch=False)
        generic = found.replace(lambda part: part.is_Piecewise, lambda part: part.args[0].expr)
        return _from_sympy(generic, {symbol: y for y, symbol in symbols.items()})
    except Exception:  # SymPy fails in many ways, and all of them mean that it has no suggestion.
        return None


def _close(goal: Goal, term: Expr) -> Proof | None:
    case = goal.case
    body, bound = term.args[:2]
    x = fresh(bound.value, case.variables)
    positive = frozenset(y for y in term.free if case.signs(y) == interval.POSITIVE)
    primitive = _primitive(substitute(body, {bound: x}), positive, x)
    if primitive is None:
        return None
    step = Antiderivative(term, primitive, x)
    try:
        value = step.value(case)[0]
    except Rejected:
        return None
    return goal.by(step, (-3, *MAIN), [{}, {}, {term: value}])


def in_closed_form(term: Expr) -> Tactic:
    return partial(_close, term=term)
