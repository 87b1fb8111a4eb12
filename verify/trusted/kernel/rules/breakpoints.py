"""Rules for piecewise polynomials of one variable, such as ReLU networks, whose breakpoints are found exactly."""

from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.verify.trusted.kernel.algebra.pieces import (
    NotPiecewise,
    PolynomialPiece,
    as_term,
    pieces,
    rational_ends,
    without_points,
)
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.step import Rejected, Step, require, require_terms
from lemmacheck.verify.trusted.terms.logic import at_most, less
from lemmacheck.verify.trusted.terms.tree import Expr, node, substitute


def _pieces_on(terms: tuple[Expr, ...], x: Expr, span: Interval) -> list[PolynomialPiece]:
    require_terms(*terms)
    require(x.op == "var", "not a variable")
    try:
        return list(pieces(terms, x, *rational_ends(span)))
    except NotPiecewise:
        raise Rejected("not a piecewise polynomial") from None


class Breakpoints(Step, frozen=True):
    """Between two breakpoints each of the terms is a polynomial."""

    terms: tuple[Expr, ...]
    x: Expr

    def subcases(self, case: Case) -> list[Case]:
        found = _pieces_on(self.terms, self.x, case.enclose(self.x))
        closed = without_points(found)
        cases = []
        for piece in closed or found:
            before = at_most if closed or piece.is_point else less
            pairs = (piece.start, self.x), (self.x, piece.stop)
            ends = [before(a, b) for a, b in pairs if a is not None and b is not None]
            values = {term: as_term(p, self.x) for term, p in zip(self.terms, piece.polynomials, strict=True)}
            cases.append(case.replacing(values).adding(*ends))
        return cases


class Chord(Step, frozen=True):
    """For a continuous piecewise-linear f, f(x) - f(y) is x - y times a number between f's least and greatest slope."""

    function: Expr
    x: Expr
    y: Expr
    slope: Expr  # a fresh variable

    @property
    def difference(self) -> Expr:
        return node("add", self.function, -substitute(self.function, {self.x: self.y}))

    def subcases(self, case: Case) -> list[Case]:
        require(self.y.op == self.slope.op == "var", "not a variable")
        require(self.slope not in case.variables | {self.x, self.y}, "the variable is not fresh")
        found = without_points(_pieces_on((self.function,), self.x, case.enclose(self.x) | case.enclose(self.y)))
        lines = [piece.polynomials[0] for piece in found or ()]
        require(lines and all(line.degree() <= 1 for line in lines), "not continuous and piecewise linear")
        slopes = [line[1] for line in lines]
        between = at_most(min(slopes), self.slope), at_most(self.slope, max(slopes))
        return [case.replacing({self.difference: self.slope * (self.x - self.y)}).adding(*between)]
