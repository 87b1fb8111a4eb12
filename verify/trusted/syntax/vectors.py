"""Vectors of a fixed size, as notation for their components.

While a formula is read, a vector is the node vector(how it prints, components...). None is left in the result.
"""

from lemmacheck.verify.trusted.syntax.scope import NotationError, label, notation
from lemmacheck.verify.trusted.terms.logic import meaning
from lemmacheck.verify.trusted.terms.tree import ONE, OO, ZERO, Expr, integer_value, node, number, variable

LARGEST_SIZE = 64
_NO_VALUE = node("div", ZERO, ZERO)


def is_vector(expr: Expr) -> bool:
    return expr.op == "vector"


def _shown(expr: Expr) -> Expr:
    return expr.args[0] if is_vector(expr) else expr


def _joined(op: str, parts: list[Expr]) -> Expr:
    return node(op, *parts) if len(parts) > 1 else parts[0]


def _rows(*vectors: Expr) -> list[tuple[Expr, ...]]:
    if not all(map(is_vector, vectors)):
        raise NotationError("a vector and a number are mixed here", "declare vectors in a given, as in x in R^3")
    if len(sizes := sorted({len(vector.args) - 1 for vector in vectors})) > 1:
        raise NotationError(f"vectors of sizes {sizes[0]} and {sizes[1]} are mixed here")
    return list(zip(*(vector.args[1:] for vector in vectors), strict=True))


def named(name: str, size: int) -> Expr:
    """x[1] is x1, unless that spelling would be ambiguous."""
    pattern = "{}{}" if name.isalpha() else "{}[{}]"
    return node("vector", label(name), *(variable(pattern.format(name, k + 1)) for k in range(size)))


def listed(components: list[Expr]) -> Expr:
    return node("vector", notation("vector", ZERO, *components), *components)


def arithmetic(op: str, *args: Expr) -> Expr:
    """add, neg, mul or div, of numbers or vectors."""
    vectors = list(filter(is_vector, args))
    if not vectors:
        return node(op, *args)
    shown = node(op, *map(_shown, args))
    if op in ("add", "neg"):
        return node("vector", shown, *(node(op, *row) for row in _rows(*args)))
    if len(vectors) > 1 or (op == "div" and is_vector(args[1])):
        raise NotationError("vectors cannot be multiplied or divided by", "write dot(x, y) for the inner product")
    scaled = (node(op, *(part if is_vector(arg) else arg for arg in args)) for part in vectors[0].args[1:])
    return node("vector", shown, *scaled)


def dot(a: Expr, b: Expr) -> Expr:
    return notation("dot", _joined("add", [node("mul", *row) for row in _rows(a, b)]), _shown(a), _shown(b))


def norm(vector: Expr, order: Expr | None = None) -> Expr:
    parts = [row[0] for row in _rows(vector)]
    sizes, p = [node("abs", part) for part in parts], meaning(order or number(2))
    if p is number(2):
        value = node("sqrt", _joined("add", [node("pow", part, p) for part in parts]))
    elif p is OO or p is ONE:
        value = _joined("max" if p is OO else "add", sizes)
    elif p is -OO or (p.op == "num" and p.value <= 0):
        raise NotationError("the order of a norm is a positive number or oo")
    else:
        value = node("pow", _joined("add", [node("pow", size, p) for size in sizes]), node("div", ONE, p))
    return notation("norm", value, _shown(vector), *filter(None, [order]))


def component(vector: Expr, index: Expr) -> Expr:
    """From 1. An index that is not a numeral leaves the term undefined where it is out of range."""
    parts, position = vector.args[1:], meaning(index)
    if position.op != "num":
        tests = [node("chain", index, number(k + 1), value=("==",)) for k in range(len(parts))]
        value = node("piecewise", *(item for pair in zip(parts, tests, strict=True) for item in pair), _NO_VALUE)
    elif 1 <= (whole := integer_value(position) or 0) <= len(parts):
        value = parts[whole - 1]
    else:
        raise NotationError(f"there is no component {position.value}", f"they are numbered 1 to {len(parts)}")
    return notation("index", value, _shown(vector), index)


def compared(sides: list[Expr], relations: tuple[str, ...]) -> Expr:
    if relations not in (("==",), ("!=",)):
        raise NotationError("two vectors can only be equal or not", "compare their norms or their components")
    size = max(len(side.args) - 1 for side in sides if is_vector(side))
    rows = _rows(*(listed([ZERO] * size) if side is ZERO else side for side in sides))
    each = [node("chain", *row, value=relations) for row in rows]
    shown = node("chain", *map(_shown, sides), value=relations)
    return notation("as", node("and" if relations == ("==",) else "or", *each), shown)
