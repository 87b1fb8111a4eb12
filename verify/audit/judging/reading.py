"""Reads a step and its facts as terms, under one guess at what each name and each doubtful notation is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from lemmacheck.verify.audit.context.letters import head_of, is_name, letters_in, stems_in
from lemmacheck.verify.audit.context.model import Fact, LatexRelation, Situation
from lemmacheck.verify.audit.judging.forms import OVER_INTEGERS, StepAssertion, bare, canonical
from lemmacheck.verify.audit.judging.premises import (
    Premise,
    as_assertion,
    case_conditions,
    generic_in,
    trait_of,
    whole_names,
)
from lemmacheck.verify.audit.judging.trials import Nature
from lemmacheck.verify.audit.outline.atoms import OpaqueAtom
from lemmacheck.verify.audit.outline.guessing import Guesser
from lemmacheck.verify.audit.outline.model import Link
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.guide import Ambiguity
from lemmacheck.verify.trusted.theories.problem import sizes_in
from lemmacheck.verify.trusted.written.binding import rebuilt, substitute
from lemmacheck.verify.trusted.written.operations import conjuncts, is_size, make
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import ONE, REAL, TWO, ZERO, SortError, Symbol, Term, subterms, symbols_of

_HARMLESS_RANGE = re.compile(r"\\in\b|dots|^[^<>=]*(?:(?:>|\\geq?(?:slant)?)\s*[01]\s*)?$")
_DUAL = re.compile(r"norm_(?:dual|star)")
_MATRIX_ORDERS = {r"\preceq": "<=", r"\succeq": ">="}
_MEANS = ("E", "P", "Var", "conditional")
Turn = tuple[str, str, str]  # an ambiguity's kind, name and subject


class _Turning(Guesser):
    """It takes the less likely reading of one ambiguity, wherever that recurs."""

    turn: Turn | None = None

    def likeliest(self, ambiguity: Ambiguity) -> int | None:
        usual = super().likeliest(ambiguity)
        return 1 - usual if usual is not None and _turn(ambiguity) == self.turn else usual


def _turn(ambiguity: Ambiguity) -> Turn:
    return ambiguity.kind, ambiguity.name, ambiguity.about


def _with_euclidean_norms(term: Term) -> Term:
    args = list(map(_with_euclidean_norms, term.args))
    if term.op == "abs" and term.args[0].op == "apply" and _is_norm(term.args[0].value.name) and not args[0].args[1:]:
        inner = args[0].args[0]
        kind = inner.sort.kind
        return make("norm", inner, TWO) if kind == "vector" else make("opnorm" if kind == "matrix" else "abs", inner)
    return rebuilt(term, args)


def _summed_sizes(term: Term) -> dict[Symbol, Term]:
    """The vectors' size, if their components are summed from 1 to one number that has another name."""
    sums = (
        part for part in subterms(term) if part.op in OVER_INTEGERS and part.args[1] is ONE and is_size(part.args[2])
    )
    found = {
        (entry.args[0].sort.sizes[0], each.args[2])
        for each in sums
        for entry in subterms(each.args[0])
        if entry.op == "index" and entry.args[1].op == "bound" and entry.args[0].sort.kind == "vector"
    }
    return {
        size.value: end for size, end in found if len(found) == 1 and size.op == end.op == "var" and size is not end
    }


def _probed(relation: LatexRelation) -> LatexRelation:
    """An order between matrices, as that between their quadratic forms at an arbitrary vector."""
    if relation.sign not in _MATRIX_ORDERS:
        return relation
    left, right = (
        "0"
        if re.fullmatch(r"(?:\\[a-z]+|[\s{}])*0[\s}]*", side)
        else rf"\mathit{{probe}}^\top ({side}) \mathit{{probe}}"
        for side in (relation.left, relation.right)
    )
    return relation._replace(left=left, sign=_MATRIX_ORDERS[relation.sign], right=right)


def _with_fixed_starts(term: Term) -> Term:
    """A random sequence mostly starts at a fixed point. What depends on that alone is its own mean, and is read so."""
    averaged = {each for mean in subterms(term) if mean.op in _MEANS for each in subterms(mean)}

    def fixed(part: Term) -> Term:
        if part.op in _MEANS or not any(symbol.random for symbol in part.free):
            return part
        if part.op in ("chain", "add", "neg", "mul", "div") or part.sort.kind == "condition":
            return rebuilt(part, list(map(fixed, part.args)))
        random = [x for x in subterms(part) if x.op in ("apply", "var") and x.value.random]
        is_start = all(x.args in ((ZERO,), (ONE,)) and x not in averaged for x in random)
        return make("E", part) if is_start and part.sort == REAL else part

    return fixed(term) if averaged else term


def _is_norm(name: str) -> bool:
    return name.startswith("norm_")


class Reading:
    """It raises FormulaError or SortError if the step cannot be read."""

    def __init__(self, situation: Situation, turn: Turn | None = None, *, is_euclidean: bool = False) -> None:
        self.situation, self.is_euclidean = situation, is_euclidean
        stated = (fact.relation for fact in situation.facts if fact.relation.sign != "is")
        near = [each.latex for each in (situation.link, situation.before, situation.after, *stated) if each]
        self._guesser = _Turning({}, [*near, *situation.surroundings])
        self._guesser.turn = turn
        self._atoms: dict[str, OpaqueAtom] = {}
        self._traits: dict[tuple[str, str], Term | None] = {}
        self._sizes: dict[Symbol, Term] = {}
        self.step = self.assertion(situation.link)
        choices = self._guesser.choices.items()
        self.turns = list(
            dict.fromkeys(_turn(each) for each, taken in choices if taken is not None and each.readings[1:])
        )

    def _term(self, relation: LatexRelation, *, is_probed: bool = False) -> Term:
        is_step = relation is self.situation.link
        relation = _probed(relation) if is_probed else relation
        guess = self._guesser.link(Link(relation.left, relation.sign.replace(r"\gets", "="), relation.right, 0))
        if guess.is_opaque and is_step:
            raise FormulaError("neither side was understood")
        self._atoms |= {atom.name: atom for atom in guess.atoms}
        term = _with_fixed_starts(bare(self._guesser.term(guess)))
        if is_step:
            self._sizes = _summed_sizes(term)
        term = substitute(term, self._sizes) if self._sizes else term
        return _with_euclidean_norms(term) if self.is_euclidean else term

    def assertion(self, relation: LatexRelation) -> StepAssertion:
        if found := as_assertion(self._term(relation, is_probed=True)):
            return found
        raise FormulaError("only equations and inequalities between finite terms are checked")

    @cached_property
    def premises(self) -> list[Premise]:
        found: list[Premise] = []
        for is_trait in (False, True):
            for k, fact in enumerate(self.situation.facts):
                if (fact.relation.sign == "is") == is_trait:
                    with suppress(FormulaError, SortError):
                        found += list(
                            self._of_trait(k, fact.relation, found) if is_trait else self._of_relation(k, fact)
                        )
        return found

    def _of_relation(self, k: int, fact: Fact) -> Iterator[Premise]:
        if all(map(_HARMLESS_RANGE.search, fact.relation.ranges)):
            term, provided = self._term(fact.relation), case_conditions(fact, self._term)
            parts = [term] if as_assertion(term) else list(conjuncts(plain(term)))
            if fact.relation.sign in _MATRIX_ORDERS and self.situation.link.sign in _MATRIX_ORDERS:
                parts.append(self._term(fact.relation, is_probed=True))
            for part in parts:
                if fact.role in ("result", "remark") and not fact.is_cited and self._is_the_step(part):
                    continue
                if part.op != "real" and part.free and self.orders.isdisjoint(symbol.name for symbol in part.free):
                    generic = generic_in(fact, part, self.step.free)
                    yield Premise(k, part, as_assertion(part), generic - self._hidden_in(part), provided)

    @property
    def repeats_an_assumption(self) -> bool:
        assumed = (x for x in self.premises if self.situation.facts[x.fact].role == "assumption")
        return any(self._is_the_step(x.condition) for x in assumed)

    def _is_the_step(self, term: Term) -> bool:
        """That a formula has been written before is no proof of it."""
        other = as_assertion(term)
        if other is None or other.sign != self.step.sign or other.free != self.step.free:
            return False
        return all(canonical(x) is canonical(y) for x, y in zip(other[::2], self.step[::2], strict=True))

    def _hidden_in(self, term: Term) -> set[Symbol]:
        """Its letters that also stand inside an opaque constant, or name a sequence. Neither would move with them."""
        constants = (self._atoms[x.name] for x in term.free if x.name in self._atoms and not x.inputs)
        letters = {letter for atom in constants for letter in letters_in(atom.latex)}
        letters |= {self.originals[x.name] for x in term.free if x.name in self.originals}
        return {x for x in term.free if x.name in letters}

    def _of_trait(self, k: int, relation: LatexRelation, others: list[Premise]) -> Iterator[Premise]:
        stems = stems_in(head_of(relation.left))
        if not is_name(relation.left) or len(stems) != 1 or re.search(r"hat|tilde|bar|overline|\^|'", relation.left):
            return
        parameter = bare(self._guesser.term(self._guesser.read(relation.ranges[0]))) if relation.ranges else None
        for symbol in sorted(symbols_of(self.step.term, *(each.condition for each in others)), key=str):
            if (
                self.originals.get(symbol.name, symbol.name) in stems
                and (symbol.name, relation.right) not in self._traits
            ):
                with suppress(SortError):
                    if condition := trait_of(symbol, relation.right, parameter):
                        self._traits[symbol.name, relation.right] = parameter
                        yield Premise(k, condition, as_assertion(condition))

    @property
    def originals(self) -> dict[str, str]:
        """The author's name for each sequence or function that was given another."""
        return {name: original for name, original in self._guesser.originals.items() if name != original}

    @property
    def nature(self) -> Nature:
        terms = [self.step.term, *(premise.condition for premise in self.premises)]
        nonnegative = frozenset(x.name for x in self._atoms.values() if x.kind in ("norm", "probability"))
        ends = (name for name in self._atoms if name.startswith(("first_", "last_")))
        return Nature(frozenset([*whole_names(terms), *ends]), sizes_in(*terms), nonnegative, self._traits)

    @property
    def spellings(self) -> dict[str, str]:
        """The LaTeX of each name that stands for what was not understood."""
        return {atom.name: atom.latex for atom in self._atoms.values()}

    @property
    def orders(self) -> frozenset[str]:
        """The names of terms such as O(n), of which two need not be equal."""
        return frozenset(atom.name for atom in self._atoms.values() if atom.kind == "order")

    @property
    def has_one_norm(self) -> bool:
        """Whether the step has one unknown norm, perhaps with its dual, of which the Euclidean norm is an example."""
        names = {symbol.name for symbol in self.step.free if _is_norm(symbol.name)}
        return bool(names) and len([name for name in names if not _DUAL.match(name)]) <= 1
