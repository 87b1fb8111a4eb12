"""Reads a given as a statement about one symbol: that it equals some term, or lies on one side of it."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from lemmacheck.verify.search.theories.refute.evaluation import ends_of
from lemmacheck.verify.search.theories.refute.plan import applied
from lemmacheck.verify.search.theories.relevance import signed_parts
from lemmacheck.verify.trusted.theories.normal_form import normaliser
from lemmacheck.verify.trusted.written.binding import at, bind, rewritten, substitute
from lemmacheck.verify.trusted.written.operations import TRUE, all_of, compare, conjuncts, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import INTEGER, REAL, TWO, Symbol, Term, number, subterms, variable

_LINEAR_IN_BODY = (
    "sum",
    "integral",
    "E",
    "conditional",
    "neg",
    "transpose",
    "trace",
    "index",
    "lambda",
    "diff",
    "grad",
)
_OF_DEGREE_ONE = ("abs", "norm", "opnorm", "frobenius", "maximum", "minimum", "relu", "lambda_max", "lambda_min")


class GivenClause(NamedTuple):
    """The condition holds for all values of the variables that meet the guard."""

    variables: tuple[Symbol, ...]
    guard: Term
    condition: Term

    @property
    def is_endless(self) -> bool:
        return any(not ends_of(bind(x, self.guard).args[0]).upper for x in self.variables)

    def closed(self) -> Term:
        found = self.condition
        for k, x in reversed(list(enumerate(self.variables))):
            later = set(self.variables[k + 1 :])
            own = all_of(*(part for part in conjuncts(self.guard) if x in part.free and later.isdisjoint(part.free)))
            found = make("forall", bind(x, own), bind(x, found))
        return found


def clauses_of(condition: Term, variables: tuple[Symbol, ...] = (), guard: Term = TRUE) -> Iterator[GivenClause]:
    if condition.op == "and":
        for part in condition.args:
            yield from clauses_of(part, variables, guard)
    elif condition.op == "forall":
        x = Symbol(f"~v{len(variables)}", condition.args[0].value.sort)
        test, body = (at(part, variable(x)) for part in condition.args)
        yield from clauses_of(body, (*variables, x), all_of(guard, test))
    else:
        yield GivenClause(variables, guard, condition)


def parameters_of(symbol: Symbol, *, by_entries: bool = False) -> tuple[Symbol, ...]:
    sorts = (
        [REAL] * len(symbol.sort.sizes) if by_entries else [REAL if sort == INTEGER else sort for sort in symbol.inputs]
    )
    return tuple(Symbol(f"~p{k}", sort) for k, sort in enumerate(sorts))


def shift_of(index: Term) -> tuple[Term, int] | None:
    """k and c, if the index is k + c."""
    parts = signed_parts(index)
    moving = [(sign, part) for sign, part in parts if part.op != "num"]
    offset = sum((sign * part.value for sign, part in parts if part.op == "num"), fmpq(0))
    return (moving[0][1], int(offset.p)) if len(moving) == 1 and moving[0][0] > 0 and offset.q == 1 else None


def _shifted(index: Term, offset: int) -> Term:
    return minus(index, -offset) if offset < 0 else total([index, offset])


class SymbolSlot(NamedTuple):
    """A symbol at its parameters, or an entry of it, for those parameters that meet the guard."""

    symbol: Symbol
    by_entries: bool
    guard: Term
    renaming: dict[Symbol, Term]  # the clause's variables, in the parameters
    offset: int  # of the first index from its variable

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        return parameters_of(self.symbol, by_entries=self.by_entries)

    def of(self, symbol: Symbol) -> Term:
        """The same place in another symbol of the same sort."""
        if self.by_entries:
            return make("index", variable(symbol), *map(variable, self.parameters))
        return applied(symbol, self.parameters)

    def renamed(self, term: Term) -> Term:
        if not self.renaming:
            return term
        term = substitute(term, self.renaming)
        shifts = ((part, shift_of(part)) for part in subterms(term) if part.op == "add" and not part.loose)
        return rewritten(term, {part: _shifted(*shift) for part, shift in shifts if shift and shift[0].op == "var"})


def slot_of(term: Term, clause: GivenClause, *, any_place: bool = False) -> SymbolSlot | None:
    """None unless each index is one of the clause's variables plus a constant, or is free of them. With `any_place`
    an index of the second kind stands for all its values."""
    by_entries = term.op == "index" and term.args[0].op == "var"
    if not by_entries and term.op not in ("var", "apply"):
        return None
    symbol, places = (term.args[0].value, term.args[1:]) if by_entries else (term.value, term.args)
    if symbol in clause.variables:
        return None
    renaming: dict[Symbol, Term] = {}
    tests, offsets = [], []
    for place, parameter in zip(places, map(variable, parameters_of(symbol, by_entries=by_entries)), strict=True):
        x, offset = shift_of(place) or (place, 0)
        offsets.append(offset)
        if x.op == "var" and x.value in clause.variables and x.value not in renaming:
            renaming[x.value] = _shifted(parameter, -offset)
        elif not place.free.isdisjoint(clause.variables) or (place.loose and not any_place):
            return None
        elif not any_place:
            tests.append(compare(parameter, "==", place))
    own = (part for part in conjuncts(clause.guard) if part.free.intersection(clause.variables) <= renaming.keys())
    guard = all_of(*(substitute(part, renaming) for part in own if part.op != "real"), *tests)
    return SymbolSlot(symbol, by_entries, guard, renaming, offsets[0] if offsets else 0)


def isolations(difference: list[tuple[int, Term]]) -> Iterator[tuple[Term, int, Term]]:
    """Each way to write "the sum is at most 0" as "leaf <= term" (side 1) or "leaf >= term" (side -1), taking the
    leaf's factors to be positive. Those with no factors come first."""
    found = []
    for k, (sign, part) in enumerate(difference):
        others = (other if s != sign else make("neg", other) for s, other in difference[:k] + difference[k + 1 :])
        rest = total((other for other in others if other.op != "neg" or other.args[0] is not number(0)), part.sort)
        found.append((part, sign, rest))
    yield from found
    for part, sign, rest in found:
        if part.op == "div":
            part, rest = part.args[0], times(part.args[1], rest)
            yield part, sign, rest
        for k, leaf in enumerate(part.args if part.op == "mul" else ()):
            factors = part.args[:k] + part.args[k + 1 :]
            if all(factor.sort == REAL for factor in factors):
                yield leaf, sign, make("div", rest, times(*factors))


def quadratic_roots(difference: list[tuple[int, Term]]) -> Iterator[tuple[Term, int, Term]]:
    """The larger root, for each term of a sequence in which "the sum is 0" is quadratic, with its square alone."""
    for sign, square in difference:
        if (
            square.op == "pow"
            and square.args[1] is TWO
            and (leaf := square.args[0]).op == "apply"
            and leaf.sort == REAL
        ):
            rest = total(part if own == sign else make("neg", part) for own, part in difference if part is not square)
            x = Symbol("~leaf")
            if degree(line := rewritten(rest, {leaf: variable(x)}), x, linearly=True) == 1:
                at_zero, at_one = (normaliser().normal(substitute(line, {x: number(k)})) for k in (0, 1))
                half = normaliser().normal(make("div", minus(at_zero, at_one), TWO))
                yield leaf, sign, total([half, make("sqrt", normaliser().normal(minus(times(half, half), at_zero)))])


def degree(term: Term, symbol: Symbol, *, linearly: bool = False) -> fmpq | None:
    """That to which the term is homogeneous in the symbol. With `linearly`, 1 if it is affine, and 0 if constant."""
    if symbol not in term.free:
        return fmpq(0)
    op = term.op
    if op in ("var", "apply"):
        return fmpq(1) if term.value == symbol and all(symbol not in arg.free for arg in term.args) else None
    first, *others = parts = [
        degree(arg, symbol, linearly=linearly) for arg in term.args[: 1 if op == "conditional" else None]
    ]
    if first is None or None in others:
        return None
    known = [part for part in parts if part is not None]
    if op == "add":
        return max(known) if linearly or len(set(known)) == 1 else None
    if op in ("mul", "dot", "outer"):
        return None if linearly and sum(known) > 1 else sum(known, fmpq(0))
    if any(others):
        return None
    if op in _LINEAR_IN_BODY or op == "div":
        return first
    if op == "sqrt" or (op == "pow" and term.args[1].op == "num"):
        return None if linearly else first * (term.args[1].value if op == "pow" else fmpq(1, 2))
    return first if op in _OF_DEGREE_ONE and not linearly else None
