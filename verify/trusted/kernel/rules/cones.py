"""Difference substitution: cones on each of which a polynomial in nonnegative quantities has no negative term."""

from math import prod
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.trusted.kernel import memo
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.step import Step, require
from lemmacheck.verify.trusted.terms.functions import is_natural_power
from lemmacheck.verify.trusted.terms.tree import Expr, subterms

_HIGHEST_DEGREE = 120
# (i, j) cuts the last cone where those coordinates are equal. Any other move closes it: each five numbers k, i, j, p, q
# in it cover the negative term k by the terms i and j, through 2ab <= (p/q)a^2 + (q/p)b^2.
Move = tuple[int, ...]


class Cone(NamedTuple):
    polynomial: fmpq_mpoly
    positive: frozenset[int]  # the coordinates that are not zero


def _is_polynomial(term: Expr) -> bool:
    return term.op in ("num", "add", "mul", "neg") or is_natural_power(term)


class Cutter:
    """Holds the cones that are still open. The last coordinate stands for 1, and makes the polynomial homogeneous."""

    __slots__ = ("_atoms", "_case", "_fact", "_moves", "_open", "_ring")

    def __init__(self, case: Case, fact: Expr) -> None:
        require(fact in case.facts and fact.op in ("lt0", "le0"), "not an inequality among the facts")
        self._case, self._fact = case, fact
        self._moves: list[Move] = []
        parts = list(subterms(fact.args[0], into=lambda term: term.args if _is_polynomial(term) else ()))
        self._atoms = [part for part in parts if not _is_polynomial(part)]
        require(all(case.signs(atom) <= interval.NONNEGATIVE for atom in self._atoms), "a quantity may be negative")
        self._ring = fmpq_mpoly_ctx.get(("x", len(self._atoms) + 1), "lex")
        values = dict(zip(self._atoms, self._ring.gens(), strict=False))
        for part in filter(_is_polynomial, parts):
            values[part] = self._combine(part, [values[arg] for arg in part.args])
        polynomial = values[fact.args[0]]
        degree = polynomial.total_degree()
        whole = {(*powers[:-1], degree - sum(powers)): coefficient for powers, coefficient in polynomial.terms()}
        positive = [k for k, atom in enumerate(self._atoms) if 0 not in case.signs(atom)]
        self._open = [Cone(self._ring.from_dict(whole), frozenset([*positive, len(self._atoms)]))]

    @property
    def dimension(self) -> int:
        return len(self._atoms) + 1

    @property
    def is_finished(self) -> bool:
        return not self._open

    def polynomial(self) -> fmpq_mpoly:
        """On the cone that is next. It is a copy, since FLINT's polynomials can be changed in place."""
        return self._open[-1].polynomial + 0

    def _combine(self, term: Expr, args: list[fmpq_mpoly]) -> fmpq_mpoly:
        if term.op == "num":
            return self._ring.constant(term.value)
        if term.op == "pow":
            require(max(args[0].total_degree(), 1) * term.args[1].value <= _HIGHEST_DEGREE, "the degree is too high")
            return args[0] ** int(term.args[1].value.p)
        if term.op == "neg":
            return -args[0]
        return sum(args[1:], args[0]) if term.op == "add" else prod(args[1:], start=args[0])

    def attempt(self, move: Move) -> bool:
        """Makes the move if it is valid."""
        polynomial, positive = self._open[-1]
        if len(move) != 2:
            coefficients = polynomial.coeffs()
            monomials = polynomial.monoms() if move or self._fact.op == "le0" else []
            for k, i, j, p, q in zip(*[iter(move)] * 5, strict=True):
                midway = all(a + b == 2 * c for a, b, c in zip(monomials[i], monomials[j], monomials[k], strict=True))
                require(midway and p > 0 and q > 0 and coefficients[k] < 0, "not an inequality of means")
                deficit = coefficients[k]
                coefficients[k] -= deficit
                coefficients[i] += deficit * fmpq(p, 2 * q)
                coefficients[j] += deficit * fmpq(q, 2 * p)
            if any(coefficient < 0 for coefficient in coefficients):
                return False
            left = (powers for powers, coefficient in zip(monomials, coefficients, strict=False) if coefficient > 0)
            if self._fact.op == "le0" and not any(
                {k for k, n in enumerate(powers) if n} <= positive for powers in left
            ):
                return False
            self._open.pop()
        else:
            i, j = move
            require(i != j and min(move) >= 0, "not two coordinates")
            # First x_i >= x_j, where x_i becomes the excess; then x_j > x_i, where x_j does.
            self._open[-1:] = [
                Cone(self._sheared(polynomial, i, j), positive - {i}),
                Cone(self._sheared(polynomial, j, i), positive | {j}),
            ]
        self._moves.append(move)
        return True

    def _sheared(self, polynomial: fmpq_mpoly, larger: int, smaller: int) -> fmpq_mpoly:
        coordinates = list(self._ring.gens())
        coordinates[larger] += coordinates[smaller]
        return polynomial.compose(*coordinates)

    def step(self) -> "Cones":
        """The finished subdivision, which the kernel will not check again."""
        require(not self._open, "cones are left")
        step = Cones(self._fact, tuple(self._moves))
        memo.vouch(self._case, step)
        return step


class Cones(Step, frozen=True):
    fact: Expr
    moves: tuple[Move, ...]

    def subcases(self, case: Case) -> list[Case]:
        cutter = Cutter(case, self.fact)
        require(all(map(cutter.attempt, self.moves)) and cutter.is_finished, "the cones do not close")
        return []
