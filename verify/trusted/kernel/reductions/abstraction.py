"""Formulas about arbitrary functions as ordinary ones, with a fresh variable for each value of a function.

Take any functions, and any point that meets the givens. Give each fresh variable the value of the term that it stands
for. Then each formula is true, false or undefined just as its ordinary form is.
"""

from collections.abc import Hashable, Sequence

from lemmacheck.verify.trusted.kernel.case import case_of
from lemmacheck.verify.trusted.kernel.reductions.problem import conjuncts
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.applications import applications, needing
from lemmacheck.verify.trusted.terms.arranging import with_plain_places
from lemmacheck.verify.trusted.terms.calculus import undefined
from lemmacheck.verify.trusted.terms.logic import all_of, at_most, is_integer
from lemmacheck.verify.trusted.terms.tree import (
    BINDERS,
    Expr,
    folded,
    fresh,
    is_infinite,
    linear_parts,
    substitute,
    subterms,
)
from lemmacheck.verify.trusted.written.printing import brief


def is_opaque(term: Expr) -> bool:
    """Whether the term gets a variable: an application, or a binder under which an opaque term varies."""
    if term.op not in BINDERS:
        return term.op == "apply"
    return any(term.args[1] in part.free and is_opaque(part) for part in subterms(term.args[0]))


def identity(term: Expr) -> Hashable:
    """Opaque terms that share it are equal wherever both are defined, as a(n + 1 - 1) and a(n) are."""
    head, places = ((), term.args) if term.op == "apply" else (term.args[:2], term.args[2:])
    return term.op, term.value, head, tuple(frozenset(linear_parts(place).items()) for place in places)


class Abstraction:
    def __init__(self, givens: Sequence[Expr], others: Sequence[Expr]) -> None:
        """For these formulas alone, since the variables must be fresh in all of them."""
        self._region = case_of(given for given in conjuncts(*givens) if not applications(given))
        self._taken = {part for part in subterms(*givens, *others) if part.op == "var"}
        self._variables: dict[Hashable, Expr] = {}
        self._done: dict[Expr, Expr] = {}

    def ordinary(self, expr: Expr) -> Expr:
        if expr not in self._done:
            self._done[expr] = self._converted(expr) if expr.args else expr
        return self._done[expr]

    def _converted(self, expr: Expr) -> Expr:
        if not is_opaque(expr):
            return folded(expr.op, *map(self.ordinary, expr.args), value=expr.value)
        if expr.op != "apply":
            self._require_value(expr)
        key = identity(expr)
        if key not in self._variables:
            self._variables[key] = fresh(brief(with_plain_places(expr)), self._taken)
            self._taken.add(self._variables[key])
        arguments = map(self.ordinary, expr.args) if expr.op == "apply" else ()
        return needing(self._variables[key], (arg for arg in arguments if self._region.may_hold(undefined(arg))))

    def _require_value(self, term: Expr) -> None:
        """Wherever the givens hold, whatever the functions are."""
        body, bound, *limits = term.args
        is_finite = term.op in ("sum", "product") and not any(map(is_infinite, limits))
        require(is_finite, "only finite sums and products may range over an arbitrary function")
        k = fresh(bound.value, self._taken)
        gaps, no_limit = undefined(substitute(body, {bound: k})), undefined(folded("add", *limits))
        require(not applications(gaps.cover, *limits), "whether a sum has a value depends on the function")
        inside = all_of(is_integer(k), at_most(limits[0], k), at_most(k, limits[1]))
        whole = all(map(self._region.is_whole, limits)) and not self._region.may_hold(no_limit)
        require(whole and self._region.adding(inside, gaps).is_evidently_empty, "a sum may be undefined")
