"""SymPy expressions as the plain text that the parser reads.

SymPy simplifies as it builds, so that x/x arrives here as 1: the claim checked is the one that the record shows.
"""

import sympy

from lemmacheck.verify.language.names import canonical

_RENAMED = {
    "Abs": "abs",
    "Max": "max",
    "Min": "min",
    "ceiling": "ceil",
    "LambertW": "lambertw",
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
_ASSUMPTIONS = [
    ("positive", "> 0"),
    ("negative", "< 0"),
    ("nonnegative", ">= 0"),
    ("nonpositive", "<= 0"),
    ("nonzero", "!= 0"),
]


def _name(symbol: sympy.Symbol) -> str:
    if not symbol.name.lstrip("\\").replace("{", "").replace("}", "").isidentifier() or canonical(symbol.name) in (
        "pi",
        "e",
        "oo",
    ):
        raise ValueError(f"a variable cannot be called {symbol.name!r}")
    return str(symbol.name)


def to_text(expr: sympy.Basic) -> str:
    if expr.is_Symbol:
        return _name(expr)
    if expr.is_Rational or expr.is_Float:
        # A Float stands for the decimal that was typed.
        text = repr(float(expr)) if expr.is_Float and expr._prec <= 53 else str(expr)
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
    return _applied(expr)


def _applied(expr: sympy.Basic) -> str:
    if expr.func is sympy.Not:
        return f"(not {to_text(expr.args[0])})"
    if expr.func in _BINDERS or expr.is_Derivative:
        text = to_text(expr.args[0])
        for x, *limits in expr.args[1:]:
            for _ in range(int(limits[0]) if expr.is_Derivative else 1):
                arguments = map(to_text, [x] if expr.is_Derivative else [x, *limits])
                text = f"{_BINDERS.get(expr.func, 'diff')}({text}, {', '.join(arguments)})"
        return text
    if expr.func is sympy.Piecewise:
        parts = [to_text(part) for pair in expr.args for part in pair]
        return f"piecewise({', '.join(parts[:-1] if expr.args[-1].cond == sympy.true else [*parts, '0/0'])})"
    if expr.func is sympy.polygamma and expr.args[0] == 0:
        return f"digamma({to_text(expr.args[1])})"
    if not expr.is_Function and expr.func not in (sympy.Max, sympy.Min):
        raise ValueError(f"{expr} has no counterpart among real formulas")
    name = expr.func.__name__
    return f"{_RENAMED.get(name, name)}({', '.join(map(to_text, expr.args))})"


def assumptions(expr: sympy.Basic) -> list[str]:
    """What the expression's symbols were declared to be, as givens."""
    givens = []
    for symbol in sorted(expr.free_symbols, key=str):
        signs = [f"{symbol.name} {relation}" for name, relation in _ASSUMPTIONS if getattr(symbol, f"is_{name}")]
        whole = f"{symbol.name}/2" if symbol.is_even else f"({symbol.name} + 1)/2" if symbol.is_odd else symbol.name
        givens += [f"{whole} in Z"] * bool(symbol.is_integer) + signs[:1]
    return givens
