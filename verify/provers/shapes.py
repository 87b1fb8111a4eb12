"""Cheap looks at a term's shape."""

from lemmacheck.verify.kernel.case import affine
from lemmacheck.verify.language.functions import is_natural_power
from lemmacheck.verify.language.tree import Expr, needed_arguments, substitute, subterms, variable

_ALGEBRAIC = frozenset({"var", "num", "add", "mul", "neg", "div", "sqrt", "abs", "min", "max"})
_HOLE = variable("#hole")


def is_transcendental(term: Expr) -> bool:
    """Whether the term's own operation is beyond algebra, on an argument that varies."""
    return bool(term.free) and term.op not in _ALGEBRAIC and not (term.op == "pow" and term.args[1].op == "num")


def parts(*terms: Expr) -> list[Expr]:
    return list(subterms(*terms, into=needed_arguments))


def transcendentals(term: Expr, x: Expr | None = None) -> list[Expr]:
    return [part for part in parts(term) if is_transcendental(part) and (x is None or x in part.free)]


def atoms(term: Expr) -> list[Expr]:
    """What the term is a polynomial in, constants aside."""

    def is_polynomial(part: Expr) -> bool:
        return part.op in ("add", "mul", "neg") or is_natural_power(part)

    found = subterms(term, into=lambda part: part.args if is_polynomial(part) else ())
    return [part for part in found if part.free and not is_polynomial(part)]


def affine_in(term: Expr, atom: Expr) -> tuple[Expr, Expr] | None:
    """The atom's coefficient and the rest."""
    return affine(substitute(term, {atom: _HOLE}), _HOLE)
