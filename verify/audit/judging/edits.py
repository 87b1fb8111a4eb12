"""The slips that a hand makes: one sign, factor, exponent, index or name. Each is undone here in turn."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from lemmacheck.verify.audit.judging.forms import OVER_INTEGERS, StepAssertion, opened_under
from lemmacheck.verify.trusted.written.binding import at, bind, rebuilt
from lemmacheck.verify.trusted.written.operations import make, minus
from lemmacheck.verify.trusted.written.tree import (
    INTEGER,
    ONE,
    REAL,
    TWO,
    SortError,
    Symbol,
    Term,
    number,
    variable,
)

EditKind = Literal["sign", "numeral", "multiple", "factor", "exponent", "fraction", "index", "name", "relation"]
ORDER: tuple[EditKind, ...] = ("sign", "numeral", "exponent", "multiple", "fraction", "factor", "index", "name")
_EASILY_FOUND = 3  # parts
_Put = Callable[[Term], Term]


class Edit(NamedTuple):
    kind: EditKind
    edited: StepAssertion
    old: Term
    new: Term
    is_left: bool


class _Spot(NamedTuple):
    term: Term
    parent: Term | None
    position: int
    put: _Put  # the whole side, with another term here
    bound: tuple[Symbol, ...]
    is_in_index: bool = False

    def change(self, new: Term) -> tuple[Term, Term]:
        """The old and the new term, with enough round them to be found."""
        if not self.parent or self.term.size > _EASILY_FOUND or self.parent.size > 6 * _EASILY_FOUND:
            return self.term, new
        args = self.parent.args
        return self.parent, rebuilt(self.parent, [*args[: self.position], new, *args[self.position + 1 :]])

    @property
    def role(self) -> str:
        """What it is to the term round it."""
        op = self.parent.op if self.parent else ""
        if op in OVER_INTEGERS and self.position:
            return "index"
        if self.parent and op == "apply":
            return "index" if self.parent.value.inputs[self.position] == INTEGER else "whole"
        if op == "pow":
            return "exponent" if self.position else "factor"
        return "index" if op == "index" and self.position else "factor" if op in ("mul", "div", "neg") else "whole"


def _spots(spot: _Spot) -> Iterator[_Spot]:
    term = spot.term
    if term.sort.kind in ("real", "vector", "matrix"):
        yield spot
    for k, arg in enumerate(term.args):

        def put(new: Term, k: int = k) -> Term:
            return spot.put(rebuilt(term, [*term.args[:k], new, *term.args[k + 1 :]]))

        if arg.op != "lambda":
            yield from _spots(_Spot(arg, term, k, put, spot.bound, spot.is_in_index or spot.role == "index"))
        elif term.op not in ("grad", "diff"):
            x = opened_under(term, spot.bound).symbol

            def closed(new: Term, x: Symbol = x, put: _Put = put, name: str = arg.value.name) -> Term:
                return put(bind(x, new, name))

            yield from _spots(_Spot(at(arg, variable(x)), None, 0, closed, (*spot.bound, x)))


def _negated(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else make("neg", term)


def _of_signs(spot: _Spot, _: Sequence[Symbol]) -> Iterator[Term]:
    if spot.position and spot.parent and spot.parent.op in ("integral", *OVER_INTEGERS):
        return  # that would only empty the range
    if spot.role != "factor" and not (spot.role == "index" and spot.term.op != "add"):
        yield _negated(spot.term)
    if spot.term.op in ("min", "max"):
        yield make("min" if spot.term.op == "max" else "max", *spot.term.args)


def _of_numerals(spot: _Spot, _: Sequence[Symbol]) -> Iterator[Term]:
    term = spot.term
    if term.op == "num" and term.value and spot.role != "index":
        k = term.value
        options = (k + 1, k - 1, k * 2, k / 2, k * 4, k / 4, 1, k * 3, k / 3, k + 2, k - 2, k**2)
        kept = (value for value in dict.fromkeys(options) if value and value != term.value)
        yield from (number(value) for value in kept if value != 1 or spot.role != "exponent")


def _of_multiples(spot: _Spot, _: Sequence[Symbol]) -> Iterator[Term]:
    term = spot.term
    if spot.role in ("whole", "exponent") and term.op != "num":
        yield from (make("mul", TWO, term), make("div", term, TWO))
        yield from (make("mul", number(4), term), make("div", term, number(4)))


def _of_exponents(spot: _Spot, _: Sequence[Symbol]) -> Iterator[Term]:
    term = spot.term
    if term.op in ("pow", "sqrt"):
        yield term.args[0]
    if spot.role == "exponent" and term.op != "num":
        yield from (make("add", term, ONE), minus(term, ONE))
    elif term.sort == REAL and term.free and term.op not in ("pow", "sqrt", "neg") and spot.role != "index":
        if not (spot.parent and spot.parent.op in ("pow", "sqrt")):
            yield from (make("pow", term, TWO), make("sqrt", term))


def _of_fractions(spot: _Spot, _: Sequence[Symbol]) -> Iterator[Term]:
    if spot.term.op == "div" and spot.term.sort == REAL:
        yield make("div", *reversed(spot.term.args))
    elif spot.term.op == "var" and spot.term.sort == REAL and spot.role == "factor":
        yield make("div", ONE, spot.term)


def _of_factors(spot: _Spot, names: Sequence[Symbol]) -> Iterator[Term]:
    if spot.role == "whole" and (spot.parent is None or spot.parent.op in ("add", "exp")) and not spot.bound:
        for x in (variable(name) for name in names if name.sort == REAL and not name.inputs):
            yield from (make("mul", x, spot.term), make("div", spot.term, x))
            yield from (make("mul", make("sqrt", x), spot.term), make("div", spot.term, make("sqrt", x)))


def _of_indices(spot: _Spot, _: Sequence[Symbol]) -> Iterator[Term]:
    term = spot.term
    is_shifted = term.op == "add" and term.args[-1] in (ONE, make("neg", ONE)) and len(term.args) == 2
    if is_shifted:
        yield term.args[0]
    if spot.role == "index" and term.op == "num":
        yield from (number(term.value + 1), number(term.value - 1))
    elif term.sort == REAL and (spot.role == "index" or (term.op == "var" and spot.role == "factor")):
        yield from (make("add", term, ONE), minus(term, ONE))


def _of_names(spot: _Spot, names: Sequence[Symbol]) -> Iterator[Term]:
    if spot.term.op in ("var", "apply"):
        own: Symbol = spot.term.value
        for other in (*spot.bound, *names):
            if other != own and (other.sort, other.inputs) == (own.sort, own.inputs):
                yield make("apply", *spot.term.args, value=other) if other.inputs else variable(other)


_MAKERS = dict(
    zip(
        ORDER,
        (_of_signs, _of_numerals, _of_exponents, _of_multiples, _of_fractions, _of_factors, _of_indices, _of_names),
        strict=True,
    )
)


def edits_of(assertion: StepAssertion, kinds: Sequence[EditKind] = ORDER) -> Iterator[Edit]:
    """The commonest kinds first, and the right side, which is the newly written one, before the left."""
    left, sign, right = assertion
    names = sorted(assertion.free, key=lambda symbol: symbol.name)
    for is_left in (False, True):
        spots = list(_spots(_Spot(left if is_left else right, None, 0, lambda term: term, ())))
        for kind in kinds:
            for spot in (spot for spot in spots if not spot.is_in_index or kind in ("sign", "index", "name")):
                with suppress(SortError):
                    for new in _MAKERS[kind](spot, names):
                        side = spot.put(new)
                        edited = StepAssertion(side, sign, right) if is_left else StepAssertion(left, sign, side)
                        yield Edit(kind, edited, *spot.change(new), is_left)


def edit_between(kind: EditKind, before: StepAssertion, after: StepAssertion) -> Edit:
    """It names the least part that holds all that differs, with enough round it to be found."""
    is_left = before.left is not after.left
    old, new = (before.left, after.left) if is_left else (before.right, after.right)
    while old.op == new.op and len(old.args) == len(new.args):
        differing = [pair for pair in zip(old.args, new.args, strict=True) if pair[0] is not pair[1]]
        if len(differing) != 1 or (differing[0][0].size <= _EASILY_FOUND and old.size <= 6 * _EASILY_FOUND):
            break
        if differing[0][0].op == differing[0][1].op == "lambda":
            x = variable(opened_under(old, new.free).symbol)
            differing = [(at(differing[0][0], x), at(differing[0][1], x))]
        old, new = differing[0]
    return Edit(kind, after, old, new, is_left)
