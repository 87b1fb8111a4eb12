"""Terms of either tree as plain text that the parser reads back, and as LaTeX."""

from lemmacheck.verify.trusted.terms.arranging import sides
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, total
from lemmacheck.verify.trusted.written.layout import FOR, Text, decimal_of
from lemmacheck.verify.trusted.written.lifting import RELATION_OF, lifted
from lemmacheck.verify.trusted.written.notation import chain, kind_shown
from lemmacheck.verify.trusted.written.tree import Term, allow_deep_trees
from lemmacheck.verify.trusted.written.typesetting import Latex

_LONGEST_TYPESET = 5000  # parts


def _balanced(literal: Expr) -> tuple[Expr, str, Expr]:
    """A comparison with 0 as one between sums with positive weights, with the variables on the left."""
    (left, right), relation = sides(literal.args[0]), RELATION_OF[literal.op]
    if left is ZERO and right.op == "num":
        return literal.args[0], relation, ZERO
    if right.free and not left.free:
        return right, relation.replace("<", ">"), left
    if right is ZERO and left.op == "add" and left.args[-1].op == "num":
        return total(list(left.args[:-1])), relation, -left.args[-1]
    return left, relation, right


def _as_chain(expr: Expr) -> Term | None:
    if expr.op not in RELATION_OF:
        return None
    left, relation, right = _balanced(expr)
    return chain(for_display(left), relation, for_display(right))


def for_display(term: Term | Expr) -> Term:
    """A term that prints well. It may be defined where the kernel's is not, so nothing is decided about it."""
    allow_deep_trees()
    return term if isinstance(term, Term) else lifted(term, _as_chain)


def as_decimal(value: Expr) -> Term:
    """A number that prints as the decimal that it equals, if that is short and no simple fraction does."""
    return decimal_of(value.value) if value.op == "num" else for_display(value)


def _printed_size(term: Term, sizes: dict[Term, int]) -> int:
    if term not in sizes:
        kind = kind_shown(term)
        parts = term.args[:1] if kind in ("mean", "bare") else term.args[kind is not None :]
        sizes[term] = 1 + sum(_printed_size(part, sizes) for part in parts)
    return sizes[term]


def _size(term: Term | Expr) -> int:
    allow_deep_trees()
    return term.size if isinstance(term, Expr) else _printed_size(term, {})


def to_text(term: Term | Expr) -> str:
    whole = for_display(term)
    return Text(whole).show(whole, FOR)


def to_latex(term: Term | Expr) -> str:
    """Empty if the formula is too long to be worth typesetting."""
    if _size(term) >= _LONGEST_TYPESET:
        return ""
    whole = for_display(term)
    return Latex(whole).show(whole, FOR)


def brief(term: Term | Expr, longest: int = 110) -> str:
    """For a sentence, where a long formula would be in the way."""
    text = to_text(term) if _size(term) < 4 * longest else "a long formula"
    return text if len(text) <= longest else text[: longest - 4] + " ..."
