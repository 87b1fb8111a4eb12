"""SymPy's suggestions for integrals and sums, which the kernel checks by differentiating back or by induction."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from flint import fmpq

from lemmacheck.numerics import interval
from lemmacheck.verify.kernel.rules.rewriting import Replace
from lemmacheck.verify.kernel.rules.step import Proof, Rejected
from lemmacheck.verify.kernel.rules.unfolding import Antiderivative
from lemmacheck.verify.language.tree import PI, E, Expr, fresh, node, number, product, substitute, subterms, total
from lemmacheck.verify.provers.goal import MAIN, Goal

_SHARED = ("exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "erf", "erfc")
_PLAIN = frozenset({"num", "var", "pi", "e", "neg", "div", "add", "mul", "pow", "sqrt", *_SHARED})
_LARGEST_BODY = 60


def _to_sympy(term: Expr, symbols: dict[Expr, Any]) -> Any:
    import sympy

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
    }
    return (builders.get(term.op) or getattr(sympy, term.op))(*(_to_sympy(arg, symbols) for arg in term.args))


def _from_sympy(expr: Any, variables: dict[Any, Expr]) -> Expr:
    if expr.is_Rational:
        return number(fmpq(int(expr.p), int(expr.q)))
    name = expr.func.__name__
    if name == "Piecewise":
        # The generic branch is the longest; the kernel will ask about the others.
        return _from_sympy(max((piece.expr for piece in expr.args), key=lambda part: part.count_ops()), variables)
    if expr.is_Symbol or name in ("Pi", "Exp1"):
        return variables[expr] if expr.is_Symbol else PI if name == "Pi" else E
    args = [_from_sympy(arg, variables) for arg in expr.args]
    if name in ("Add", "Mul"):
        return (total if name == "Add" else product)(args)
    if name != "Pow" and name not in _SHARED:
        raise ValueError(name)
    return node(name.lower(), *args)


def _primitive(body: Any, x: Any) -> Any:
    import sympy

    found = sympy.integrate(body, x, conds="none", manual=True)
    return sympy.integrate(body, x, conds="none", meijerg=False) if found.has(sympy.Integral) else found


def _finite_sum(body: Any, k: Any, lower: Any, upper: Any) -> Any:
    from sympy.concrete.gosper import gosper_sum

    return gosper_sum(body, (k, lower, upper))


@lru_cache(maxsize=256)
def _suggest(method: Callable[..., Any], terms: tuple[Expr, ...], positive: frozenset[Expr]) -> Expr | None:
    if terms[0].size > _LARGEST_BODY or not all(part.op in _PLAIN for part in subterms(*terms)):
        return None
    import sympy

    names = frozenset[Expr]().union(*(term.free for term in terms))
    symbols = {x: sympy.Symbol(x.value, **{"positive" if x in positive else "real": True}) for x in names}
    try:
        found = method(*(_to_sympy(term, symbols) for term in terms))
        return _from_sympy(found, {symbol: x for x, symbol in symbols.items()})
    except Exception:  # SymPy fails in many ways, and all of them mean that it has no suggestion.
        return None


def in_closed_form(goal: Goal, term: Expr) -> Proof | None:
    case = goal.case
    x = fresh(term.args[1].value, case.variables)
    body = substitute(term.args[0], {term.args[1]: x})
    positive = frozenset(y for y in term.free if case.signs(y) == interval.POSITIVE)
    if term.op == "sum":
        value = _suggest(_finite_sum, (body, x, *term.args[2:]), positive)
        return goal.by(Replace(term, value), MAIN, [{term: value}]) if value else None
    primitive = _suggest(_primitive, (body, x), positive)
    if primitive is None:
        return None
    step = Antiderivative(term, primitive, x)
    try:
        value = step.value(case)[0]
    except Rejected:
        return None
    return goal.by(step, (-3, *MAIN), [{}, {}, {term: value}])
