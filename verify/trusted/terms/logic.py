"""Formulas in the one shape that the kernel reads: `and` and `or` over literals.

A formula is true, false or undefined at a point. A literal is undefined where its term is; a true side settles `or`
and a false side settles `and`. `negate` swaps true with false and leaves undefined alone.
"""

from collections.abc import Iterable

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.trusted.terms.tree import (
    MINUS_OO,
    OO,
    ZERO,
    Expr,
    Operand,
    is_infinite,
    lift,
    node,
    subterms,
)

TRUE, FALSE = node("and"), node("or")

# The literals that compare a term with 0. The others are `integer`, `fractional`, and `singular`, which says that an
# integral, sum, product or root has no value, and which is never negated.
SIGNS = {"lt0": interval.NEGATIVE, "le0": interval.NONPOSITIVE, "eq0": interval.ZERO, "ne0": interval.NONZERO}
CONNECTIVES = ("and", "or")
_OPPOSITE = {"eq0": "ne0", "ne0": "eq0", "integer": "fractional", "fractional": "integer"}


def literal(op: str, term: Expr) -> Expr:
    if term.op != "num":
        return node(op, term)
    if op in SIGNS:
        return TRUE if (term.value > 0) - (term.value < 0) in SIGNS[op] else FALSE
    return TRUE if (term.value.q == 1) == (op == "integer") else FALSE


def _joined(op: str, absorbing: Expr, formulas: Iterable[Expr]) -> Expr:
    parts = dict.fromkeys(part for formula in formulas for part in (formula.args if formula.op == op else (formula,)))
    if absorbing in parts:
        return absorbing
    return next(iter(parts)) if len(parts) == 1 else node(op, *parts)


def all_of(*formulas: Expr) -> Expr:
    return _joined("and", FALSE, formulas)


def any_of(*formulas: Expr) -> Expr:
    return _joined("or", TRUE, formulas)


def less(left: Operand, right: Operand) -> Expr:
    return literal("lt0", lift(left) - right)


def at_most(left: Operand, right: Operand) -> Expr:
    return literal("le0", lift(left) - right)


def equal(left: Operand, right: Operand) -> Expr:
    return literal("eq0", lift(left) - right)


def unequal(left: Operand, right: Operand) -> Expr:
    return literal("ne0", lift(left) - right)


def is_integer(term: Expr) -> Expr:
    return literal("integer", term)


def negate(formula: Expr) -> Expr:
    if formula.op in CONNECTIVES:
        return (any_of if formula.op == "and" else all_of)(*map(negate, formula.args))
    if formula.op in _OPPOSITE:
        return node(_OPPOSITE[formula.op], formula.args[0])
    return node({"lt0": "le0", "le0": "lt0"}[formula.op], -formula.args[0])


def literals(formula: Expr) -> list[Expr]:
    parts = subterms(formula, into=lambda part: part.args if part.op in CONNECTIVES else ())
    return [part for part in parts if part.op not in CONNECTIVES]


def where_defined(term: Expr) -> Expr:
    return TRUE if term.op in ("var", "num") else node("eq0", node("mul", ZERO, term))


def comparison(left: Expr, relation: str, right: Expr) -> Expr:
    """Either side may be infinite."""
    if relation in (">", ">="):
        return comparison(right, relation.replace(">", "<"), left)
    if is_infinite(left) or is_infinite(right):
        holds = relation == "!=" or (relation != "==" and (right is OO or left is MINUS_OO))
        defined = where_defined(right if is_infinite(left) else left)
        return defined if holds else negate(defined)
    return {"<": less, "<=": at_most, "==": equal, "!=": unequal}[relation](left, right)
