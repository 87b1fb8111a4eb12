"""Splines without the jumps that their recursion is written with.

The Cox-de Boor recursion starts from indicators of intervals. Bounds on those stay wide on any box round a knot,
however small, although the jumps cancel. So a continuous piecewise polynomial of z is rewritten, exactly, in powers of
relu(z - knot).
"""

from contextlib import suppress
from functools import cache
from itertools import pairwise

from flint import fmpq_poly

from lemmacheck.verify.trusted.kernel.algebra.pieces import NotPiecewise, as_term, pieces, without_points
from lemmacheck.verify.trusted.terms.calculus import undefined
from lemmacheck.verify.trusted.terms.logic import literals
from lemmacheck.verify.trusted.terms.tree import Expr, folded, node, number, subterms, total

_POLYNOMIAL = frozenset({"add", "mul", "neg", "div", "pow"})


def _compared(term: Expr) -> Expr | None:
    """The z in a choice between numbers that compares z, and nothing else, with numbers."""
    if term.op != "piecewise" or any(value.free for value in term.args[::2]):
        return None
    found = set()
    for test in literals(term.args[1]):
        side = test.args[0]
        while side.op in ("add", "neg") and len(moving := [arg for arg in side.args if arg.free]) == 1:
            side = moving[0]
        found.add(side)
    return found.pop() if len(found) == 1 else None


def _in_truncated_powers(term: Expr, z: Expr, new_z: Expr) -> Expr | None:
    with suppress(NotPiecewise):
        if found := without_points(list(pieces([term], z, None, None))):
            parts = [as_term(found[0].polynomials[0], new_z)]
            for (_, knot, (before,)), (_, _, (after,)) in pairwise(found):
                if knot is not None:
                    change = (after - before)(fmpq_poly([knot, 1]))
                    parts.append(as_term(change, node("relu", node("add", new_z, number(-knot)))))
            return total(parts)
    return None


def without_jumps(outputs: list[Expr]) -> list[Expr]:
    """Equal terms, defined at the same points."""
    terms = list(subterms(*outputs))
    switches = {term: z for term in terms if (z := _compared(term)) and undefined(z).is_nowhere}
    if not switches:
        return outputs
    sources = set(switches.values())
    # For each term that is a piecewise polynomial in one source: which.
    source_of: dict[Expr, Expr] = {}
    for term in terms:
        inner = {source_of.get(arg) for arg in term.args if arg.free}
        if term in sources or term in switches:
            source_of[term] = term if term in sources else switches[term]
        elif term.op in _POLYNOMIAL and len(inner) == 1 and (z := inner.pop()):
            source_of[term] = z

    @cache
    def rewritten(term: Expr) -> Expr:
        if not term.free or not term.args:
            return term
        if term.op != "add":
            return (term not in sources and as_spline(term)) or folded(term.op, *map(rewritten, term.args))
        # A KAN's node adds the basis functions of all its inputs, and those of each input make one spline.
        groups: dict[Expr, list[Expr]] = {}
        for arg in term.args:
            groups.setdefault(source_of.get(arg, arg), []).append(arg)
        parts: list[Expr] = []
        for key, group in groups.items():
            spline = (
                len(group) > 1 and key in sources and _in_truncated_powers(node("add", *group), key, rewritten(key))
            )
            parts += [spline] if spline else map(rewritten, group)
        return folded("add", *parts) if len(parts) > 1 else parts[0]

    def as_spline(term: Expr) -> Expr | None:
        z = source_of.get(term)
        return z and _in_truncated_powers(term, z, rewritten(z))

    return list(map(rewritten, outputs))
