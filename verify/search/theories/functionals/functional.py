"""A finite sum, a series, an integral or a mean, apart from its body."""

from __future__ import annotations

from typing import NamedTuple

from lemmacheck.verify.trusted.written.binding import at, bind, substitute
from lemmacheck.verify.trusted.written.operations import OO, TRUE, all_of, compare, make, minus, total
from lemmacheck.verify.trusted.written.tree import MEANS, ONE, REAL, Symbol, Term, subterms, variable

PLACE = Symbol("x:place")  # no claim can spell this name
POINT = variable(PLACE)  # the generic point in a body. That of a mean is the outcome, which has no name

# By operation and by which ends are finite. These are the last parts of the names of the theorems.
_KINDS = {
    ("E",): "mean",
    ("sum", True, True): "sum",
    ("sum", True, False): "series",
    ("integral", True, True): "integral",
    ("integral", True, False): "rightwards",
    ("integral", False, True): "leftwards",
    ("integral", False, False): "line",
}


class Functional(NamedTuple):
    kind: str
    op: str
    ends: tuple[Term, ...]

    def of(self, body: Term) -> Term:
        return make("E", body) if self.op == "E" else make(self.op, bind(PLACE, body), *self.ends)

    def varies(self, term: Term) -> bool:
        return term.random if self.op == "E" else PLACE in term.free

    @property
    def mass(self) -> Term | None:
        """Its value on 1, if that is finite and the range is not reversed."""
        if self.kind in ("sum", "integral"):
            length = minus(self.ends[1], self.ends[0])
            return total([length, 1]) if self.kind == "sum" else length
        return ONE if self.op == "E" else None

    def contains(self, x: Term) -> Term:
        if self.op == "E":
            return TRUE
        below, (lower, upper) = "<=" if self.op == "sum" else "<", self.ends
        sides = [compare(a, below, b) for a, b in ((lower, x), (x, upper)) if a.sort == b.sort]
        return all_of(*[make("integer", x)] * (self.op == "sum"), *sides)

    def values(self, **bodies: Term) -> dict[str, Term]:
        """For the names of a theorem about this functional."""
        functions = {name: body if self.op == "E" else bind(PLACE, body) for name, body in bodies.items()}
        return functions | {name: end for name, end in zip("ab", self.ends, strict=False) if end.sort == REAL}


def functional_of(term: Term) -> Functional | None:
    if term.op not in ("E", "sum", "integral") or term.loose:
        return None
    ends = term.args[1:]
    is_reversed = bool(ends) and (ends[0] is OO or (ends[1].sort != REAL and ends[1] is not OO))
    kind = _KINDS.get((term.op, *(end.sort == REAL for end in ends)))
    return Functional(kind, term.op, ends) if kind and not is_reversed else None


def body_of(term: Term) -> Term:
    return term.args[0] if term.op == "E" else at(term.args[0], POINT)


def moved(body: Term, place: Term) -> Term:
    """The body at another point."""
    return substitute(body, {PLACE: place})


def outermost(*terms: Term) -> list[Term]:
    """The parts that are under no binder and no mean."""
    closed = (*MEANS, "lambda", "finite", "real")
    return list(subterms(*terms, into=lambda part: () if part.op in closed else part.args))


def totals_in(*terms: Term) -> dict[Functional, list[Term]]:
    """The outermost values of each functional."""
    found: dict[Functional, list[Term]] = {}
    for part in outermost(*terms):
        if functional := functional_of(part):
            found.setdefault(functional, []).append(part)
    return found
