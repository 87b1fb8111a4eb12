"""A fact of the document as a term, and what it says of the names in it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lemmacheck.verify.audit.context.model import Fact, LatexRelation
from lemmacheck.verify.audit.judging.forms import OPPOSITE, OVER_INTEGERS, StepAssertion, leaves, summands
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.theories.problem import sizes_in
from lemmacheck.verify.trusted.written.binding import bind, for_all
from lemmacheck.verify.trusted.written.notation import chain
from lemmacheck.verify.trusted.written.operations import (
    FUNCTION_PROPERTIES,
    MATRIX_PROPERTIES,
    TRUE,
    conjuncts,
    make,
)
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.spelling import GREEK
from lemmacheck.verify.trusted.written.tree import (
    INTEGER,
    REAL,
    ZERO,
    Symbol,
    Term,
    subterms,
    variable,
)

UNSTATED = -1
_LARGEST_RANGE = 16  # parts
_KIND_OR_COUNT = re.compile(r"\\mathbb|dots|^\s*(?:\\left)?\[[^,]*$")


class Premise(NamedTuple):
    fact: int  # its number among the situation's facts, or UNSTATED
    condition: Term
    assertion: StepAssertion | None = None
    generic: frozenset[Symbol] = frozenset()  # it holds for all their values
    provided: tuple[Term, ...] = ()  # the conditions of the case in which it was derived
    is_doubtful: bool = False  # whether the text was not found to state it for this step, so that it is a condition

    @property
    def is_equation(self) -> bool:
        return self.assertion is not None and self.assertion.is_equation

    @property
    def is_range(self) -> bool:
        """Whether it is a short condition on plain numbers."""
        if self.assertion is None:
            return self.condition.op in ("integer", "!=", "or") and not any(x.inputs for x in self.condition.free)
        is_plain = all(x.op == "var" and x.sort == REAL for x in leaves(self.assertion.left, self.assertion.right))
        return is_plain and not (self.is_equation or self.provided) and self.condition.size <= _LARGEST_RANGE


def as_assertion(term: Term) -> StepAssertion | None:
    sign = term.value[0] if term.op == "chain" and len(term.args) == 2 else term.op
    is_finite = all(arg.sort.kind != "infinity" for arg in term.args)
    return StepAssertion(term.args[0], sign, term.args[1]) if sign in OPPOSITE and is_finite else None


def is_letter(symbol: Symbol) -> bool:
    """Whether it is one small letter, such as a statement about all values would use."""
    return symbol.name.islower() and (len(symbol.name.rstrip("'")) == 1 or symbol.name in GREEK)


def generic_in(fact: Fact, condition: Term, at_hand: frozenset[Symbol]) -> frozenset[Symbol]:
    """The plain letters that stand as indices or arguments, and all those of a result that is cited.

    Of a fact from the same proof it is only indices that are not `at_hand`, for it may be an induction's hypothesis."""
    is_general = fact.is_general or fact.role == "definition" or bool(fact.relation.ranges)
    is_value = fact.relation.sign == "=" and any(not side.free for side in condition.args)
    found = set()
    if fact.is_cited and fact.is_general and fact.role == "result":
        found = {symbol for symbol in condition.free - sizes_in(condition) if not symbol.inputs}
    for part in (part for part in subterms(condition) if part.op in ("apply", "grad", "diff")):
        sorts = part.value.inputs if part.op == "apply" else (None, part.args[1].sort)
        for arg, sort in zip(part.args, sorts, strict=True):
            moving = [each for _, each in summands(arg) if each.op != "num"]
            if len(moving) == 1 and moving[0].op == "var" and (sort == INTEGER or not is_value):
                if is_general or (sort == INTEGER and moving[0].value not in at_hand):
                    found.add(moving[0].value)
    return frozenset(filter(is_letter, found)) - _tied_arguments(condition)


def _tied_arguments(condition: Term) -> frozenset[Symbol]:
    """In F(d) = K(x, z) and in a(u, v) = f(v), a letter that one side lacks does not stand for every value."""
    if not (assertion := as_assertion(condition)) or not assertion.is_equation:
        return frozenset()
    left, right = (
        frozenset(x.value for part in subterms(side) if part.op == "apply" for x in part.args if x.op == "var")
        - other.free
        for side, other in (assertion[::2], assertion[::-2])
    )
    has_functions = (
        any(x.op == "apply" and {*x.value.inputs} != {INTEGER} for x in subterms(side)) for side in assertion[::2]
    )
    return left | right if (left and right) or all(has_functions) else frozenset()


def case_conditions(fact: Fact, read: Callable[[LatexRelation], Term]) -> tuple[Term, ...]:
    """Without those that only say what kind of thing a name is, or over what an index runs.

    It raises FormulaError if another cannot be read, and the fact is then of no use."""
    if any(each.sign == "is" for each in fact.provided):
        raise FormulaError("it holds only in a case that is stated in words")
    kept = [each for each in fact.provided if not (each.sign == "in" and _KIND_OR_COUNT.search(each.right))]
    indices = set(whole_names([read(fact.relation)])) if kept else set()
    parts = (part for each in kept for part in conjuncts(plain(read(each))) if part.op != "real")
    return tuple(x for x in parts if x.op == "==" or not any(y.op == "var" and y.value.name in indices for y in x.args))


def whole_names(terms: list[Term]) -> Iterator[str]:
    for part in subterms(*terms):
        places: list[Term] = []
        if part.op in OVER_INTEGERS:
            yield part.args[0].value.name
        if part.op in (*OVER_INTEGERS, "index"):
            places = list(part.args[1:])
        elif part.op in ("integer", "factorial", "binomial"):
            places = list(part.args)
        elif part.op == "apply":
            places = [arg for arg, sort in zip(part.args, part.value.inputs, strict=True) if sort == INTEGER]
        elif part.op == "pow" and (part.sort != REAL or part.args[0].op == "neg"):
            places = [part.args[1]]
        yield from (x.value.name for place in places for _, x in summands(place) if x.op == "var")


def trait_of(symbol: Symbol, trait: str, parameter: Term | None) -> Term | None:
    """As a given, for all values of the symbol's indices."""
    places = [Symbol(f"u{k + 1}", REAL if sort == INTEGER else sort) for k, sort in enumerate(symbol.inputs)]
    value = make("apply", *map(variable, places), value=symbol) if places else variable(symbol)
    is_function = bool(places) and symbol.inputs[-1] != INTEGER
    if trait in ("positive", "nonnegative"):
        found = chain(value, ">" if trait == "positive" else ">=", ZERO)
    elif trait in (*MATRIX_PROPERTIES, "integer"):
        found = make(trait, value)
    elif trait == "rademacher" and symbol.random and not is_function:
        found = make("law", value, value="rademacher")
    elif trait == "independent" and symbol.random and symbol.inputs == (INTEGER,):
        return make(trait, bind(places[0], value))
    elif is_function and trait in (*FUNCTION_PROPERTIES, "concave", "decreasing"):
        opposite = {"concave": "convex", "decreasing": "increasing"}.get(trait)
        function = bind(places.pop(), make("neg", value) if opposite else value, "point")
        found = make(opposite or trait, function, *filter(None, [parameter]))
    else:
        return None
    for place, sort in reversed(list(zip(places, symbol.inputs, strict=False))):
        found = for_all(place, make("integer", variable(place)) if sort == INTEGER else TRUE, found, place.name)
    return found
