"""Which trees are terms and which are formulas. The kernel's reasoning holds for these alone."""

from typing import Literal
from weakref import WeakKeyDictionary

from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.logic import CONNECTIVES, SIGNS, literals
from lemmacheck.verify.trusted.terms.tree import BINDERS, Expr, is_infinite
from lemmacheck.verify.trusted.terms.wiring import Wiring

Sort = Literal["term", "formula", "infinity", "label", "malformed"]
_sorts: WeakKeyDictionary[Expr, Sort] = WeakKeyDictionary()


def sort_of(expr: Expr) -> Sort:
    found = _sorts.get(expr)
    if found is None:
        found = _sorts[expr] = "infinity" if is_infinite(expr) else _sort(expr, [sort_of(arg) for arg in expr.args])
    return found


def _sort(expr: Expr, inner: list[Sort]) -> Sort:
    op, args = expr.op, expr.args
    terms = inner.count("term") == len(inner)
    if op in ("num", "var"):
        return "term" if not args and (op == "num" or isinstance(expr.value, str)) else "malformed"
    if op == "label":
        return "label" if not args and isinstance(expr.value, Wiring) else "malformed"
    if expr.value is not None:
        return "malformed"
    if op in CONNECTIVES:
        return "formula" if inner.count("formula") == len(inner) else "malformed"
    if op in SIGNS or op in ("integer", "fractional", "singular"):
        fits = inner == ["term"] and (op != "singular" or args[0].op in BINDERS - {"diff"})
        return "formula" if fits else "malformed"
    if op in BINDERS:
        places = ("term",) if op in ("diff", "rootof") else ("term", "infinity")
        fits = len(args) == (3 if op == "diff" else 4) and inner[0] == "term" and args[1].op == "var"
        fits = (
            fits and all(sort in places for sort in inner[1:]) and not (is_infinite(args[-1]) and args[-1] is args[-2])
        )
    elif op == "piecewise":
        fits = len(args) > 1 and inner == [*["term", "formula"] * (len(args) // 2), "term"]
        fits = fits and all(test.op != "singular" for condition in args[1::2] for test in literals(condition))
    elif op == "network":
        fits = inner[:1] == ["label"] and inner[1:] == ["term"] * args[0].value.inputs
    elif op in ("add", "mul"):
        fits = terms and len(args) > 1
    else:
        fits = terms and len(args) == (FUNCTIONS[op].arity if op in FUNCTIONS else {"neg": 1, "pi": 0, "e": 0}.get(op))
    return "term" if fits else "malformed"
