"""Sums arranged as a reader would write them."""

from lemmacheck.verify.trusted.terms.tree import ONE, Expr, linear_parts, node, total


def sides(term: Expr) -> tuple[Expr, Expr]:
    """The term as a difference of sums with positive weights."""
    parts = linear_parts(term).items()
    ordered = sorted(parts, key=lambda item: item[0] is ONE)
    left, right = (total([abs(w) * part for part, w in ordered if w * sign > 0]) for sign in (1, -1))
    return left, right


def collected(term: Expr) -> Expr:
    """With like terms gathered, and the constant last."""
    parts = sorted(linear_parts(term).items(), key=lambda item: item[0] is ONE)
    return total([-part if weight == -1 else weight * part for part, weight in parts])


def with_plain_places(expr: Expr) -> Expr:
    """For the eye alone: a(n) for a(n + 1 - 1), and likewise in the limits of a sum."""
    args = list(map(with_plain_places, expr.args))
    first = {"apply": 0, "sum": 2, "product": 2}.get(expr.op, len(args))
    return node(expr.op, *args[:first], *map(collected, args[first:]), value=expr.value) if args else expr
