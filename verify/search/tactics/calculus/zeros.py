"""Guesses at where a term is zero, as formulas in the other variables."""

from collections.abc import Iterator

from lemmacheck.verify.search.shapes import affine_in, atoms, is_exponential
from lemmacheck.verify.trusted.kernel.algebra.identities import factorise
from lemmacheck.verify.trusted.kernel.algebra.normal_form import Context, TooHard
from lemmacheck.verify.trusted.terms.arranging import sides
from lemmacheck.verify.trusted.terms.functions import exp, log, sqrt
from lemmacheck.verify.trusted.terms.tree import Expr


def open_factors(term: Expr, context: Context) -> list[Expr]:
    """The factors whose sign is not evident."""
    try:
        return [factor for factor, power, signs in factorise(term, context)[1] if power.p % 2 and -1 in signs]
    except TooHard:
        return [term]


def zeros(equation: Expr, x: Expr, context: Context, depth: int = 2) -> Iterator[Expr]:
    moving = [atom for atom in atoms(equation) if x in atom.free]
    if len(moving) == 1:
        yield from _by_inverting(equation, moving[0], x, context)
    elif depth and (all(atom.op == "log" for atom in moving) or any(map(is_exponential, moving))):
        left, right = map(log if any(map(is_exponential, moving)) else exp, sides(equation))
        for factor in open_factors(left - right, context):
            yield from zeros(factor, x, context, depth - 1)


def _by_inverting(equation: Expr, atom: Expr, x: Expr, context: Context) -> Iterator[Expr]:
    line, even = affine_in(equation, atom), affine_in(equation, atom**2)
    if line:
        level = -line[1] / line[0]
        if atom is x:
            yield level
        elif atom.op in ("exp", "log"):
            yield from zeros(atom.args[0] - (log if atom.op == "exp" else exp)(level), x, context, 0)
        elif atom.op == "pow" and atom.args[1].op == "num":
            yield from zeros(atom.args[0] - level ** (1 / atom.args[1].value), x, context, 0)
    elif even and x not in even[0].free | even[1].free:
        for sign in (1, -1):
            yield from zeros(atom - sign * sqrt(-even[1] / even[0]), x, context, 0)
