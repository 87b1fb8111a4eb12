"""Terms that are piecewise polynomials in one quantity, with rational coefficients and exact breakpoints."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from lemmacheck.numerics.certified.interval import Interval, to_rational
from lemmacheck.verify.trusted.terms.functions import branches
from lemmacheck.verify.trusted.terms.logic import CONNECTIVES, SIGNS
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, integer_value, number

KINKS = frozenset({"relu", "abs", "min", "max", "sign", "piecewise"})
MOST_PIECES = 20_000
_HIGHEST_DEGREE = 32
_NOUGHT = fmpq_poly()


class NotPiecewise(Exception):
    """The term is not a polynomial on pieces whose ends solve linear equations."""


class PolynomialPiece(NamedTuple):
    """An open interval, where None is an infinite end, or the single point start == stop."""

    start: fmpq | None
    stop: fmpq | None
    polynomials: tuple[fmpq_poly, ...]

    @property
    def is_point(self) -> bool:
        return self.start is not None and self.start == self.stop


class _Walk:
    """Terms as polynomials from just after `start` up to `stop`, which moves closer with each branch that is taken.

    A term that gets a polynomial is defined there.
    """

    def __init__(self, z: Expr, value: fmpq_poly, start: fmpq | None, stop: fmpq | None) -> None:
        self.start, self.stop, self._found = start, stop, {z: value}

    def _sign(self, line: fmpq_poly) -> int:
        if line.degree() > 1:
            raise NotPiecewise
        if line.degree() < 1:
            return int(line[0] > 0) - int(line[0] < 0)
        root, rising = -line[0] / line[1], 1 if line[1] > 0 else -1
        if self.start is not None and root <= self.start:
            return rising
        self.stop = root if self.stop is None else min(self.stop, root)
        return -rising

    def _holds(self, formula: Expr) -> bool:
        if formula.op in CONNECTIVES:
            return (all if formula.op == "and" else any)(map(self._holds, formula.args))
        if formula.op not in SIGNS:
            raise NotPiecewise
        return self._sign(self.polynomial(formula.args[0])) in SIGNS[formula.op]

    def polynomial(self, term: Expr) -> fmpq_poly:
        found = self._found.get(term)
        if found is None:
            found = self._found[term] = self._compute(term)
        return found

    def _compute(self, term: Expr) -> fmpq_poly:
        if term.op == "num":
            return fmpq_poly([term.value])
        if term.op in KINKS and term.op != "relu":
            return self.polynomial(next(value for test, value in branches(term) or () if self._holds(test)))
        if term.op not in ("add", "mul", "neg", "div", "pow", "relu"):
            raise NotPiecewise
        first, *others = map(self.polynomial, term.args)
        if term.op == "add":
            return sum(others, first)
        if term.op in ("neg", "relu"):
            return -first if term.op == "neg" else first if self._sign(first) > 0 else _NOUGHT
        if term.op == "div" and others[0].degree() == 0:
            return first / others[0][0]
        if term.op == "pow" and 0 < (exponent := integer_value(term.args[1]) or 0) <= _HIGHEST_DEGREE:
            others = [first] * (exponent - 1)
        elif term.op != "mul":
            raise NotPiecewise
        for other in others:
            first *= other
            if first.degree() > _HIGHEST_DEGREE:
                raise NotPiecewise
        return first


def rational_ends(span: Interval) -> tuple[fmpq | None, fmpq | None]:
    """None for an end that is infinite, or as good as."""
    lo, hi = (to_rational(end) if end.is_finite() else None for end in (span.lo, span.hi))
    return lo, hi


def pieces(terms: Sequence[Expr], z: Expr, start: fmpq | None, stop: fmpq | None) -> Iterator[PolynomialPiece]:
    """Covers start <= z <= stop from left to right. z may be any subterm."""
    for _ in range(MOST_PIECES):
        if start is not None:
            yield PolynomialPiece(
                start, start, tuple(map(_Walk(z, fmpq_poly([start]), start, start).polynomial, terms))
            )
            if stop is not None and start >= stop:
                return
        walk = _Walk(z, fmpq_poly([0, 1]), start, stop)
        polynomials = tuple(map(walk.polynomial, terms))
        yield PolynomialPiece(start, walk.stop, polynomials)
        if walk.stop is None:
            return
        start = walk.stop
    raise NotPiecewise


def without_points(found: Sequence[PolynomialPiece]) -> list[PolynomialPiece] | None:
    """If the terms are continuous: the longest intervals, on whose closures their polynomials hold."""
    intervals = [piece for piece in found if not piece.is_point]
    values = {piece.start: piece.polynomials for piece in found if piece.is_point}
    merged: list[PolynomialPiece] = []
    for start, stop, polynomials in intervals:
        for end in (end for end in (start, stop) if end is not None):
            if any(p(end) != value[0] for p, value in zip(polynomials, values[end], strict=True)):
                return None
        if merged and merged[-1].polynomials == polynomials:
            start = merged.pop().start
        merged.append(PolynomialPiece(start, stop, polynomials))
    return merged or None


def as_term(polynomial: fmpq_poly, z: Expr) -> Expr:
    return sum((number(coefficient) * z**k for k, coefficient in enumerate(polynomial.coeffs())), ZERO)
