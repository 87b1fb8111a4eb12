"""Reads a paper's formulas as their author most likely meant them. What is not understood becomes an opaque atom."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from lemmacheck.verify.audit.outline.atoms import ORDERS_OF_GROWTH
from lemmacheck.verify.audit.outline.atoms import OpaqueAtom as OpaqueAtom
from lemmacheck.verify.audit.outline.editing import Conventions
from lemmacheck.verify.audit.outline.habits import glyphs, habits_of, in_dollars, is_word
from lemmacheck.verify.audit.outline.kinds import KindInference, Kinds, usual_kinds
from lemmacheck.verify.audit.outline.model import Link
from lemmacheck.verify.audit.outline.naming import Naming
from lemmacheck.verify.audit.outline.pitfalls import hidden_variables, pitfalls, unusual_in
from lemmacheck.verify.audit.outline.randomness import chances_in, hidden_in_laws, measure_of, subject_of
from lemmacheck.verify.audit.outline.respelling import euclidean_subscript, respelt
from lemmacheck.verify.audit.outline.shorthand import written_out
from lemmacheck.verify.audit.outline.sketch import INDEX, Key, Operand, sketch_of
from lemmacheck.verify.audit.outline.typography import plainly_set
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.guide import Ambiguity
from lemmacheck.verify.trusted.syntax.latex.pieces import ValueShape
from lemmacheck.verify.trusted.syntax.latex.reader import Transcription, transcribe_guided
from lemmacheck.verify.trusted.syntax.reading import parse_condition, parse_term
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.written.tree import Term, allow_deep_trees

_LIKELIEST = {"order": None}
_SIGNS = {":=": "=", "=:": "=", r"\equiv": "=", "!=": r"\ne", "in": r"\in"}
_READ_AS_THEY_ARE = ("=", "<", "<=", ">", ">=", r"\preceq", r"\succeq", r"\prec", r"\succ", r"\notin")
_UP_TO_A_CONSTANT = {r"\lesssim": "<=", r"\gtrsim": ">="}
_LABEL = re.compile(r"(?:(?:\\?[A-Za-z]+|\d|\*) ?)+")
# Where x^{k+1} stands in a norm or under a function, the paper numbers its iterates with superscripts.
_ITERATE = re.compile(
    r"(?:(?:[fF]\s*\(|\\\||\\lVert|\\langle)\s*(?:\\mathbf\{[u-z]\}|[gu-z]|\\theta)|(?<![A-Za-z])f"
    r"|(?<![A-Za-z])[uvU]_(?:[ij]|\{[ij, ]+\}))"
    r"\^\{\s*([knrt])\s*\+\s*1\s*\}(?!\()"
)
_OF_A_QUOTIENT = re.compile(r"(?:log|ln) ?1\)/|(?:log|ln)[^/]*\)/ ?\\(?:delta|(?:var)?epsilon)$")  # as in \log 1/\delta
_PLAIN_FACTOR = re.compile(r" [\w^{} ]+\)")  # that an argument without brackets goes on over
_NO_DIVISOR = re.compile(r"\\(?:\||lVert|sum|int|langle|mathbb)")  # as in 1/2 \|x\|^2
_RATES = ("rho", "q", "beta")
_MOST_RETREATS = 4


class Guess(NamedTuple):
    text: str  # plain text, for the parser under the guesser's `scope`
    shape: ValueShape
    atoms: tuple[OpaqueAtom, ...]
    choices: tuple[tuple[Ambiguity, int | None], ...]  # each ambiguity that was met, with the reading taken
    is_condition: bool = False

    @property
    def is_opaque(self) -> bool:
        """Whether nothing of it was understood."""
        return bool(self.atoms) and not re.sub(r"atom\d+|[\s()<>=!]", "", self.text)


class Guesser(Naming):
    """A `Guide` with the usual conventions. One serves many formulas, whose atoms and functions then agree.

    The first formula that holds a name fixes its sort. Override `choose` to try another reading.
    """

    def __init__(self, scope: Scope, context: Iterable[str] = ()) -> None:
        """The context is the LaTeX of the formulas round about, which shows what kind of thing each name is."""
        self._context = tuple(map(plainly_set, context))
        super().__init__(scope, self._context)
        self.choices: dict[Ambiguity, int | None] = {}
        self._hints = {**usual_kinds(self._context, self.habits), **self.declared_hints}
        self._ahead = frozenset[tuple[str, str]]()
        self._counters = {counter for latex in self._context if "^{" in latex for counter in _ITERATE.findall(latex)}
        self._euclidean: list[str | None] = []  # once a formula has fixed it

    def _is_index(self, factor: Operand | None, about: str) -> bool:
        if factor and self.whole_of(factor):
            return True
        if factor and re.fullmatch(r"[dDHJ](?: [-+] \d)?", about):
            member = Key(factor.key.stem, "member")
            if member in self._hints or any(each.key == member for each in self.sketch.factors.values()):
                return True
        if INDEX.fullmatch(about):
            return not about.replace(" ", "").isdecimal() or bool(factor and factor.key.stem in self.habits.indexed)
        is_label = _LABEL.fullmatch(about) and not re.search(r"\\(?:hat|bar|tilde|frac|mathbf)", about)
        return not is_label or any(word.removeprefix("\\") in self.sketch.bound for word in about.split())

    def _is_upper_index(self, factor: Operand | None, about: str) -> bool:
        if about[0] == "(" and about[-1] == ")" and INDEX.fullmatch(about[2:-2]) and not re.search("[-+] [a-z]", about):
            return True
        if not factor or factor.is_transposed:
            return False
        if about in ("0", "1") and factor.key.stem != "e":  # nobody writes these powers
            return True
        if re.fullmatch(r"(\w)(?: [-+] 1)?", about) and about[0] in self._counters and factor.key.stem not in _RATES:
            return True
        if factor.key.form == "value":
            return not about.isdecimal() and self.habits.is_applied(factor.key.stem, "", has_power=True)
        is_label = (
            about in (r"\pi", r"\theta")
            or re.fullmatch(r"\w\w+", about) is not None
            or (about in ("i", "j") and bool(factor.below))
        )
        return "," in about or is_label or (self.inference.of(factor) == "vector" and about != "2")

    def likeliest(self, ambiguity: Ambiguity) -> int | None:
        kind, position, _, name, about = ambiguity
        factor = self.sketch.factors.get(position)
        match kind:
            case "application" if name in ORDERS_OF_GROWTH and (name[0] == "O" or name not in self.habits.bare):
                return None
            case "application" if factor:
                return int(factor.key.form == "value")
            case "application":
                return int(self.habits.is_applied(name, about[1:-1], has_power=False))
            case "subscript":
                return int(self._is_index(factor, about))
            case "component":
                return int(bool(factor) and not (factor and self.whole_of(factor)))
            case "superscript" if about == "T" and factor and factor.is_transposed and not self.is_array(factor):
                return None
            case "superscript":
                return int(self._is_upper_index(factor, about))
            case "mean" if name == "given":
                # Only a sigma-field that every mean has can be left out.
                means = [x for x in self.sketch.factors.values() if x.role == "mean" and x.start < position < x.end]
                return 0 if means and measure_of(means[-1]).field else None
            case "range":
                inner = {x.start for x in factor.within()} if factor else set()
                others = (x for x in self.sketch.factors.values() if x.start not in inner)
                return int(name in self.sketch.bound or not any(name in (x.head, *x.below.split()) for x in others))
            case "word":
                return int(is_word(name))
            case "command":
                return int(name != about and not about.endswith(name))
            case "extent":
                return int(name == "+")
            case "neighbours":
                return None if about.startswith(("(", "[", r"\frac", r"\tfrac")) else 0
            case "power":
                return int(name == "E" or about == "!")
            case "argument":
                shorter, longer = ambiguity.readings
                if longer.startswith("brackets"):
                    return int(bool(_OF_A_QUOTIENT.search(shorter)))
                return int(bool(_PLAIN_FACTOR.fullmatch(longer[len(shorter.partition(") ")[0]) :])))
            case "quotient":
                return int(bool(_NO_DIVISOR.match(about)) or (name.endswith(")") and about.startswith("[")))
        return _LIKELIEST.get(kind, 0)

    def choose(self, ambiguity: Ambiguity) -> int | None:
        self.choices[ambiguity] = self.likeliest(ambiguity)
        return self.choices[ambiguity]

    def _prepare(self, latex: str, hints: Kinds) -> None:
        """Guesses what the formula's names are, and respells what the reader lacks."""
        self.habits = habits_of([latex], self.habits)
        self._counters.update(_ITERATE.findall(latex))
        if re.search(r"\\\||\\[lr]Vert|\\rangle", latex) and not self._euclidean:
            self._euclidean = [euclidean_subscript(latex, self._context)]
        sketch = sketch_of(latex, self.habits)
        inference = KindInference(sketch, self.kinds, hints)
        kinds, euclidean = {**hints, **inference.kinds}, next(iter(self._euclidean), "")
        matrices = {key.stem for key, kind in kinds.items() if kind == "matrix" and key.form != "value"}
        vectors = {key for key, kind in inference.kinds.items() if kind == "vector"}
        self.respelt = respelt(
            latex,
            Conventions(self.habits, matrices, self._ahead, euclidean, unusual_in(sketch, inference, hints), vectors),
        )
        self.made_up |= self.respelt.atoms
        self.habits = habits_of([self.respelt.latex], self.habits)
        self.habits = self.habits._replace(applied=self.habits.applied.union(self.respelt.atoms))
        self.sketch = sketch_of(self.respelt.latex, self.habits)
        self.inference = KindInference(self.sketch, self.kinds, hints)
        self.fix_dimension(self.respelt.latex)
        self.chances, self.is_blunt = chances_in(self.sketch, self.randomness, self.chances.measure), False
        self.hidden = hidden_in_laws(self.sketch, self.chances.random) | hidden_variables(self.sketch)
        if self.chances.ahead - self._ahead and not self.symbols:
            self._ahead |= self.chances.ahead
            self._prepare(latex, hints)
        self.refused = {
            **dict.fromkeys(self.chances.unread, "it is not clear what is random in it"),
            **pitfalls(self.sketch, self.inference),
        }

    def _attempt(self) -> Transcription:
        """One that fails leaves no names behind. An error that only the parser finds gets its place in the LaTeX."""
        before, self.choices, plain = self.saved(), {}, None
        try:
            plain = transcribe_guided(in_dollars(self.respelt.latex), self.declared, self)
            (parse_condition if plain.is_condition else parse_term)(plain.text, self.scope)
        except FormulaError as error:
            self.restore(before)
            raise FormulaError(error.message, plain.origin(error.position) if plain else error.position) from None
        return plain

    def _transcribed(self, latex: str) -> Transcription:
        """If the guessed sorts clash, it tries without the context, and then makes atoms of more and more."""
        for hints in (self._hints, self.declared_hints)[: 1 + bool(self._context)]:
            self._prepare(latex, hints)
            with suppress(FormulaError):
                return self._attempt()
        self._prepare(latex, self._hints)
        unread = dict(self.refused)
        for _ in range(_MOST_RETREATS):
            try:
                return self._attempt()
            except FormulaError as error:
                around = [each for each in self.sketch.factors.values() if each.start < error.position < each.end]
                if not (starts := [each.start for each in around if each.start not in self.refused]):
                    break
                self.refused[max(starts)] = error.message
        arrays = (start for start, factor in self.sketch.factors.items() if self.is_array(factor))
        self.refused, self.is_blunt = {**dict.fromkeys(arrays, "its sort is not clear"), **unread}, True
        return self._attempt()

    def read(self, latex: str) -> Guess:
        """A term or a condition without dollars. It raises FormulaError if not even atoms make one of it."""
        if len(glyphs(latex)) == 1:
            raise FormulaError("it is empty, malformed, or too long to be read")
        allow_deep_trees()
        plain = self._transcribed(written_out(plainly_set(latex), " , ".join(self._context)))
        for factor in self.sketch.factors.values():
            if factor.role in ("name", "other"):
                self.kinds.setdefault(factor.key, self.inference.of(factor) or "number")
                self.randomness.setdefault(subject_of(factor), subject_of(factor) in self.chances.random)
        choices = tuple(self.choices.items())
        return Guess(plain.text, plain.shape, self.atoms_in(plain.text), choices, plain.is_condition)

    def link(self, link: Link) -> Guess:
        """The condition that a step states. In a \\lesssim, the constant is an atom of the kind "order"."""
        left, relation, right = link[:3]
        if any(re.fullmatch(r"(?:\\[a-z]?dots[a-z]?|[.\s])*", side) for side in (left, right)):
            raise FormulaError("one of its sides is missing")
        if relation in _UP_TO_A_CONSTANT:
            name = f"constant{len(self.made_up) + 1}"
            self.made_up[name] = OpaqueAtom(name, "O(1)", "order", frozenset(), "its constant is not stated")
            relation, right = _UP_TO_A_CONSTANT[relation], rf"\mathit{{{name}}} \cdot ({right})"
        elif relation not in (*_SIGNS, *_READ_AS_THEY_ARE):
            raise FormulaError(f"the relation {relation} is not read")
        guess = self.read(f"{left} {_SIGNS.get(relation, relation)} {right}")
        if not guess.is_condition:
            raise FormulaError("its brackets do not match")
        return guess

    def term(self, guess: Guess) -> Term:
        return (parse_condition if guess.is_condition else parse_term)(guess.text, self.scope)
