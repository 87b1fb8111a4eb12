"""What says which kind of thing a name is: a space, a signature, a law or a property."""

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.constructs import ConstructReader
from lemmacheck.verify.trusted.syntax.latex.pieces import Phrase, marked
from lemmacheck.verify.trusted.syntax.latex.sets import WrittenSet
from lemmacheck.verify.trusted.syntax.latex.terms import Nesting, Use
from lemmacheck.verify.trusted.syntax.latex.vocabulary import PROPERTIES, RELATIONS, UPRIGHT

_IN_WORDS = {
    **{name: name for name in PROPERTIES},
    "positive semidefinite": "psd",
    "positive definite": "pd",
    "PSD": "psd",
    "nondecreasing": "increasing",
}


class DeclarationReader(ConstructReader):
    def declaration(self) -> Phrase | None:
        """Takes nothing unless one comes next."""
        if self.next.text in UPRIGHT and self.ahead(1).text == "(":
            name = self.next.word.lower().replace("-", "_").replace(" ", "_")
            if name in PROPERTIES and not self.is_known(self.next.word):
                return self._property(name)
        if not self.at_name:
            return None
        start, uses = self.index, len(self.uses)
        if declared := self._of_members() or self._of_names():
            return declared
        self.index, self.uses[uses:] = start, []
        return None

    def _property(self, name: str) -> Phrase:
        """Its arguments may be functions and sequences, which stand without arguments of their own."""
        start, parts = self.take().start, list[str]()
        self.take()
        with self.inside(Nesting()):
            while not parts or self.accept(","):
                position, mark = self.next.start, self.index
                names = self.names_before(",", ")")
                if not (names and (name == "random" or self.is_function(names[0].rstrip("'")))):
                    self.index, names = mark, []
                parts.append(marked(position, names[0]) if names else self.statement().text)
        self.expect(")")
        return Phrase(marked(start, f"{name}({', '.join(parts)})"), "condition")

    def _word(self) -> str:
        """The property that the words at the cursor name, as in \\text{ is convex}."""
        return _IN_WORDS.get(self.next.word.removeprefix("is ").removeprefix("are "), "")

    def _of_names(self) -> Phrase | None:
        position = self.next.start
        names = self.names_before("in", ":", r"\sim", r"\perp", *_IN_WORDS)
        if not names:
            return None
        listed = marked(position, ", ".join(names))
        if word := self._word():
            self.take()
            joint = word in ("independent", "random")
            return Phrase(f"{word}({listed})" if joint else " and ".join(f"{word}({x})" for x in names), "condition")
        if self.accept(r"\perp"):
            self.accept(r"\perp")
            return Phrase(f"independent({listed}, {self.plain_name()})", "condition") if len(names) == 1 else None
        if self.accept(":"):
            text = f"{listed}: {self._signature()}"
        elif self.accept(r"\sim"):
            text = f"{listed} ~ {self.law()}"
        else:
            self.take()
            domain = self.domain()
            if not domain.shape.is_array:
                return None
            text = " and ".join(map(domain.holds, names)) if domain.property else domain.holds(listed)
        self.uses += [Use(name, position) for name in names]
        return Phrase(text, "condition")

    def _space(self) -> str:
        """A whole space: what a function takes or gives. A sequence takes the integers, from wherever it starts."""
        start = self.next.start
        if (self.next.word or self.next.text) in ("N", "ℕ") and self.ahead(1).text not in ("_", "^"):
            self.take()
            return "Z"
        return self._whole_space(self.domain(), start)

    def _whole_space(self, domain: WrittenSet, start: int) -> str:
        if not domain.is_whole and (domain.lower or domain.upper or domain.items or domain.property):
            advice = r"write \mathbb{Z}, \mathbb{R} or \mathbb{R}^d, and put a bound on the values in another given"
            raise FormulaError("a function is declared on a whole space", start, advice)
        return "Z" if domain.is_whole else domain.shape.space

    def _signature(self) -> str:
        inputs = [self._space()]
        while self.accept("*"):
            inputs.append(self._space())
        self.expect(r"\to")
        start, output = self.next.start, self._space()
        if output == "Z":
            raise FormulaError("the values of a function are real", start, "say in another given that they are whole")
        return f"({', '.join(inputs)}) -> {output}" if inputs[1:] else f"{inputs[0]} -> {output}"

    def _of_members(self) -> Phrase | None:
        """What is said of a_1, \\dots, a_n, or the space of an a_i whose index is bound."""
        start, position = self.index, self.next.start
        has_dots = any(symbol.text == r"\dots" for symbol in self.symbols[start : start + 30])
        if not (has_dots or self.bound):
            return None
        name = self.decorated_stem(declaring=True)
        below = self.script_length("_")
        if self.script_spelling("_") in self.bound and self.ahead(below).text == "in":
            self.index += below + 1
            if self.next.word == "R" and not (domain := self.domain()).lower and not domain.upper:
                return Phrase(f"{marked(position, name)}: Z -> {domain.shape.space}", "declaration")
        elif below and self.ahead(below).text == "," and self.at_counting(self.index):
            return self._of_all_members(name, position)
        self.index = start
        return None

    def _of_all_members(self, name: str, position: int) -> Phrase:
        ends = [self.index_list("_", "")[0]]
        while self.accept(","):
            if not self.accept(r"\dots"):
                if not self.at_name or self.decorated_stem(declaring=True) != name:
                    raise self.unexpected(rf"write {name}_1, \dots, {name}_n")
                ends.append(self.index_list("_", "")[0])
        is_endless = self.ahead(-1).text == r"\dots"
        middle = [end.bare for end in (ends if is_endless else ends[:-1])]
        if middle[1:] and middle not in (["0", "1"], ["1", "2"], ["0", "1", "2"], ["1", "2", "3"]):
            raise FormulaError("this list is not read", position, rf"write {name}_1, \dots, {name}_n")
        k, head = self.fresh_name(), marked(position, name)
        over = f" for {k} in {ends[0].text}..{'oo' if is_endless else ends[-1].text}"
        if (word := self._word()) in ("independent", "random"):
            self.take()
            return Phrase(f"{word}({head})", "condition")
        if not self.accept("in"):
            relation = self.expect(*RELATIONS).text
            return Phrase(f"({head}({k}) {relation} {self.sum().text}{over})", "condition")
        domain = self.domain()
        if domain == WrittenSet(domain.shape, False):
            return Phrase(f"{head}: Z -> {domain.shape.space}", "declaration")
        return Phrase(f"({domain.holds(f'{head}({k})')}{over})", "condition")
