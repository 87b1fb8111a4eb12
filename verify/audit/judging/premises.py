"""Reads a chain and its facts as terms, under one guess at what each name is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lemmacheck.verify.audit.context.letters import head_of, is_name, stems_in
from lemmacheck.verify.audit.context.model import Fact, Relation, Situation
from lemmacheck.verify.audit.judging.forms import OPPOSITE, OVER_INTEGERS, Assertion, bare, leaves, summands
from lemmacheck.verify.audit.judging.trials import Nature
from lemmacheck.verify.audit.outline.atoms import OpaqueAtom
from lemmacheck.verify.audit.outline.guessing import Guesser
from lemmacheck.verify.audit.outline.model import Link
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
    SortError,
    Symbol,
    Term,
    subterms,
    symbols_of,
    variable,
)

_LARGEST_RANGE = 16  # parts
_EQUALS = (":=", "=:", r"\gets")
_HARMLESS_RANGE = re.compile(r"\\in\b|dots|^[^<>=]*(?:(?:>|\\geq?(?:slant)?)\s*[01]\s*)?$")


class Premise(NamedTuple):
    fact: int  # its number among the situation's facts
    condition: Term
    assertion: Assertion | None = None
    generic: frozenset[Symbol] = frozenset()  # it holds for all their values

    @property
    def is_equation(self) -> bool:
        return self.assertion is not None and self.assertion.is_equation

    @property
    def is_range(self) -> bool:
        """Whether it is a short condition on plain numbers."""
        if self.assertion is None:
            return self.condition.op in ("integer", "!=", "or") and not any(x.inputs for x in self.condition.free)
        is_plain = all(x.op == "var" and x.sort == REAL for x in leaves(self.assertion.left, self.assertion.right))
        return is_plain and not self.is_equation and self.condition.size <= _LARGEST_RANGE


class Unreadable(NamedTuple):
    reason: str


def _assertion(term: Term) -> Assertion | None:
    sign = term.value[0] if term.op == "chain" and len(term.args) == 2 else term.op
    is_finite = all(arg.sort.kind != "infinity" for arg in term.args)
    return Assertion(term.args[0], sign, term.args[1]) if sign in OPPOSITE and is_finite else None


def _generic(fact: Fact, condition: Term) -> frozenset[Symbol]:
    """The plain letters that stand as indices or arguments."""
    if not (fact.is_general or fact.role == "definition" or fact.relation.ranges):
        return frozenset()
    is_value = fact.relation.sign == "=" and any(not side.free for side in condition.args)
    found = set()
    for part in (part for part in subterms(condition) if part.op in ("apply", "grad", "diff")):
        sorts = part.value.inputs if part.op == "apply" else (None, part.args[1].sort)
        for arg, sort in zip(part.args, sorts, strict=True):
            moving = [each for _, each in summands(arg) if each.op != "num"]
            if len(moving) == 1 and moving[0].op == "var" and (sort == INTEGER or not is_value):
                found.add(moving[0].value)
    return frozenset(x for x in found if x.name.islower() and (len(x.name) == 1 or x.name in GREEK))


def _whole_names(terms: list[Term]) -> Iterator[str]:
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


def _trait(symbol: Symbol, trait: str, parameter: Term | None) -> Term | None:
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
        function = bind(places.pop(), make("neg", value) if opposite else value, "u")
        found = make(opposite or trait, function, *filter(None, [parameter]))
    else:
        return None
    for place, sort in reversed(list(zip(places, symbol.inputs, strict=False))):
        found = for_all(place, make("integer", variable(place)) if sort == INTEGER else TRUE, found, place.name)
    return found


class Reading:
    def __init__(self, situation: Situation) -> None:
        self._facts, links = situation.facts, situation.links
        around = (fact.relation.latex for fact in self._facts if fact.relation.sign != "is")
        self._guesser = Guesser({}, [*(link.latex for link in links), *around, *situation.surroundings])
        self._atoms: dict[str, OpaqueAtom] = {}
        self.steps = [self._step(link) for link in links]
        self._traits: dict[tuple[str, str], Term | None] = {}
        self.premises: list[Premise] = []
        self._terms = [step.term for step in self.steps if isinstance(step, Assertion)]
        for is_trait in (False, True) if self._terms else ():
            for k, fact in enumerate(self._facts):
                if (fact.relation.sign == "is") == is_trait:
                    with suppress(FormulaError, SortError):
                        self.premises += self._of_trait(k, fact.relation) if is_trait else self._of_relation(k, fact)

    def _term(self, relation: Relation, *, is_step: bool = False) -> Term:
        sign = "=" if relation.sign in _EQUALS else relation.sign
        guess = self._guesser.link(Link(relation.left, sign, relation.right, 0))
        if guess.is_opaque and is_step:
            raise FormulaError("neither side was understood")
        self._atoms |= {atom.name: atom for atom in guess.atoms}
        return bare(self._guesser.term(guess))

    def _step(self, link: Relation) -> Assertion | Unreadable:
        try:
            term = self._term(link, is_step=True)
        except (FormulaError, SortError) as error:
            return Unreadable(f"{error.message[:1].upper()}{error.message[1:]}.")
        return _assertion(term) or Unreadable("Only equations and inequalities are checked.")

    def _of_relation(self, k: int, fact: Fact) -> list[Premise]:
        if not all(map(_HARMLESS_RANGE.search, fact.relation.ranges)):
            return []
        term = self._term(fact.relation)
        parts = [term] if _assertion(term) else conjuncts(plain(term))
        found = [Premise(k, part, _assertion(part), _generic(fact, part)) for part in parts if part.op != "real"]
        return [premise for premise in found if premise.condition.free]

    def _of_trait(self, k: int, relation: Relation) -> Iterator[Premise]:
        stems = stems_in(head_of(relation.left))
        if not is_name(relation.left) or len(stems) != 1 or re.search(r"hat|tilde|bar|overline|\^|'", relation.left):
            return
        parameter = bare(self._guesser.term(self._guesser.read(relation.ranges[0]))) if relation.ranges else None
        for symbol in sorted(symbols_of(*self._terms, *(each.condition for each in self.premises)), key=str):
            is_named = re.sub(r"_(?:of|at)\d*$", "", symbol.name) in stems
            if is_named and (symbol.name, relation.right) not in self._traits:
                with suppress(SortError):
                    if condition := _trait(symbol, relation.right, parameter):
                        self._traits[symbol.name, relation.right] = parameter
                        yield Premise(k, condition, _assertion(condition))

    @property
    def nature(self) -> Nature:
        terms = [*self._terms, *(premise.condition for premise in self.premises)]
        nonnegative = frozenset(x.name for x in self._atoms.values() if x.kind in ("norm", "probability"))
        ends = (name for name in self._atoms if name.startswith(("first_", "last_")))
        return Nature(frozenset([*_whole_names(terms), *ends]), sizes_in(*terms), nonnegative, self._traits)

    @property
    def spellings(self) -> dict[str, str]:
        """The LaTeX of each name that stands for what was not understood."""
        return {atom.name: atom.latex for atom in self._atoms.values()}

    @property
    def orders(self) -> frozenset[str]:
        """The names of terms such as O(n), of which two need not be equal."""
        return frozenset(atom.name for atom in self._atoms.values() if atom.kind == "order")
