"""SymPy expressions as the plain text that the parser reads.

SymPy simplifies as it builds, so that x/x arrives here as 1: the claim checked is the one that the record shows.
"""

from collections.abc import Callable, Mapping
from functools import partial

import sympy

from lemmacheck.verify.trusted.syntax.grammar import CONSTANTS
from lemmacheck.verify.trusted.syntax.names import canonical

_RENAMED = {
    "Abs": "abs",
    "Max": "max",
    "Min": "min",
    "ceiling": "ceil",
    "LambertW": "lambertw",
    "uppergamma": "gammainc_upper",
    "lowergamma": "gammainc_lower",
    "elliptic_k": "ellipk",
    "elliptic_e": "ellipe",
}
_CONSTANTS = {
    sympy.pi: "pi",
    sympy.E: "e",
    sympy.oo: "oo",
    -sympy.oo: "(-oo)",
    sympy.true: "(0 == 0)",
    sympy.false: "(0 == 1)",
}
_INFIX = {sympy.Add: " + ", sympy.Mul: "*", sympy.Pow: "^", sympy.And: " and ", sympy.Or: " or "}
_BINDERS = {sympy.Integral: "integral", sympy.Sum: "sum", sympy.Product: "product"}
# The strongest come first, since one that follows from those before it is left out.
_ASSUMPTIONS = {
    "zero": "{} == 0",
    "even": "{}/2 in Z",
    "odd": "({} + 1)/2 in Z",
    "integer": "{} in Z",
    "noninteger": "not {} in Z",
    "positive": "{} > 0",
    "negative": "{} < 0",
    "nonnegative": "{} >= 0",
    "nonpositive": "{} <= 0",
    "nonzero": "{} != 0",
}
Names = Mapping[sympy.Symbol, str]
_NOT_REAL = ("commutative=False", "imaginary=True")


def _name(symbol: sympy.Symbol) -> str:
    name = str(symbol.name)
    if not name.lstrip("\\").replace("{", "").replace("}", "").isidentifier() or canonical(name) in CONSTANTS:
        raise ValueError(f"a variable cannot be called {name!r}")
    return name


def _decimal(value: sympy.Float) -> str:
    """The one that was typed."""
    text = str(sympy.sstr(value, full_prec=False))
    if sympy.Float(text, precision=value._prec) != value:
        raise ValueError(f"the float {text} has been rounded; write it with sympy.Rational, so that it is exact")
    return text


def _stated(symbol: sympy.Symbol) -> tuple[list[str], str]:
    """The symbol's assumptions that givens can say, and one that does not follow from them, if there is any."""
    stated: dict[str, bool] = {}
    model = sympy.Dummy(real=True)
    for name in _ASSUMPTIONS:
        if getattr(symbol, f"is_{name}") and not getattr(model, f"is_{name}"):
            model = sympy.Dummy(real=True, **(stated := {**stated, name: True}))
    lost = [f"{name}={holds}" for name, holds in symbol.assumptions0.items() if getattr(model, f"is_{name}") != holds]
    return list(stated), min(lost, key=lambda text: (text not in _NOT_REAL, "False" in text, len(text)), default="")


def _clash(symbol: sympy.Symbol, other: sympy.Symbol) -> bool:
    return other != symbol and canonical(other.name) == canonical(symbol.name)


def refuse_namesakes(*exprs: sympy.Basic) -> None:
    """Free symbols that differ only in their assumptions are taken to be one variable. No others are."""
    seen: dict[str, sympy.Symbol] = {}
    for symbol in sorted({symbol for expr in exprs for symbol in expr.free_symbols if symbol.is_Symbol}, key=str):
        other = seen.setdefault(canonical(symbol.name), symbol)
        if other != symbol and (other.is_Dummy or symbol.is_Dummy or other.name != symbol.name):
            raise ValueError(f"two symbols would both be called {canonical(symbol.name)}")


def _bound_names(expr: sympy.Basic) -> Names:
    """A name of its own for each bound symbol that would otherwise be taken for another."""
    symbols = sorted(expr.atoms(sympy.Symbol), key=sympy.default_sort_key)
    bound = {limit[0] for binder in expr.atoms(*_BINDERS) for limit in binder.limits}
    names: dict[sympy.Symbol, str] = {}
    for symbol in filter(bound.__contains__, symbols):
        namesakes = [other for other in symbols if _clash(symbol, other)]
        if namesakes and symbol not in expr.free_symbols:
            names[symbol] = _name(symbol) + "'" * (1 + sum(other in names for other in namesakes))
        elif expr.free_symbols.intersection(namesakes):
            raise ValueError(f"two symbols would both be called {canonical(symbol.name)}")
    for x in (x for derivative in expr.atoms(sympy.Derivative) for x, _ in derivative.variable_count if x.is_Symbol):
        if any(_clash(x, other) for other in expr.free_symbols):
            raise ValueError(f"two symbols would both be called {canonical(x.name)}")
    return names


def formula(expr: sympy.Basic) -> str:
    """Raises ValueError if the text would say something else."""
    for symbol in sorted(expr.free_symbols, key=str):
        if not symbol.is_Symbol:
            raise ValueError(f"{symbol} has no counterpart among real formulas")
        if lost := _stated(symbol)[1]:
            raise ValueError(f"{symbol.name} is declared with {lost}, which no given can say")
    if expr.has(sympy.I):
        raise ValueError("the imaginary unit I has no counterpart among real formulas")
    refuse_namesakes(expr)
    text = _text(expr, _bound_names(expr))
    return text[1:-1] if text[0] == "(" else text


def _text(expr: sympy.Basic, names: Names) -> str:
    to_text = partial(_text, names=names)
    if expr.is_Symbol:
        return names.get(expr) or _name(expr)
    if expr.is_Rational or expr.is_Float:
        text = _decimal(expr) if expr.is_Float else str(expr)
        return text if text[0] != "-" and "/" not in text else f"({text})"
    if expr in _CONSTANTS:
        return _CONSTANTS[expr]
    if expr.is_Mul or expr.is_Pow:
        above, below = sympy.fraction(expr, exact=True)
        if below != 1 and all(not f.is_Pow or f.exp.is_Rational for f in sympy.Mul.make_args(below)):
            return f"({to_text(above)}/{to_text(below)})"
    if expr.func in _INFIX:
        return f"({_INFIX[expr.func].join(map(to_text, expr.args))})"
    if expr.is_Relational:
        return f"({to_text(expr.lhs)} {expr.rel_op} {to_text(expr.rhs)})"
    return _applied(expr, to_text)


def _applied(expr: sympy.Basic, to_text: Callable[[sympy.Basic], str]) -> str:
    if expr.func is sympy.Not:
        return f"(not {to_text(expr.args[0])})"
    if expr.func in _BINDERS or expr.is_Derivative:
        text = to_text(expr.args[0])
        for x, *limits in expr.args[1:]:
            if expr.is_Derivative and not limits[0].is_Integer:
                raise ValueError(f"the order of {expr} is not a numeral")
            for _ in range(int(limits[0]) if expr.is_Derivative else 1):
                arguments = map(to_text, [x] if expr.is_Derivative else [x, *limits])
                text = f"{_BINDERS.get(expr.func, 'diff')}({text}, {', '.join(arguments)})"
        return text
    if expr.func is sympy.Piecewise:
        parts = [to_text(part) for pair in expr.args for part in pair]
        return f"piecewise({', '.join(parts[:-1] if expr.args[-1].cond == sympy.true else [*parts, '0/0'])})"
    if expr.func is sympy.polygamma and expr.args[0] == 0:
        return f"digamma({to_text(expr.args[1])})"
    name = expr.func.__name__
    if (not expr.is_Function and expr.func not in (sympy.Max, sympy.Min)) or canonical(name) in CONSTANTS:
        raise ValueError(f"{expr} has no counterpart among real formulas")
    return f"{_RENAMED.get(name, name)}({', '.join(map(to_text, expr.args))})"


def assumptions(expr: sympy.Basic) -> list[str]:
    """What the expression's symbols were declared to be, as givens."""
    symbols = sorted((symbol for symbol in expr.free_symbols if symbol.is_Symbol), key=str)
    return [_ASSUMPTIONS[name].format(symbol.name) for symbol in symbols for name in _stated(symbol)[0]]
