"""Conditions, and the transcription of a whole formula."""

from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.constructs import ConstructReader
from lemmacheck.verify.trusted.syntax.latex.terms import MARK, Level, Term, Use, marked
from lemmacheck.verify.trusted.syntax.latex.tokens import END
from lemmacheck.verify.trusted.syntax.latex.vocabulary import HINTS, RELATIONS, USUALLY_FUNCTIONS
from lemmacheck.verify.trusted.syntax.scope import Entries, Scope

_LAWS = {"N": "normal", "U": "uniform"}
_HALF_LINES = {">": "(#, oo)", ">=": "[#, oo)", "<": "(-oo, #)", "<=": "(-oo, #]"}


class Transcription(NamedTuple):
    text: str
    marks: list[tuple[int, int]]  # offsets in the text, and where in the source they come from
    uses: list[Use]
    members: dict[str, int]  # labels such as a0 that were read as a function's values
    special: dict[str, int]  # Greek letters that were read as special functions
    relations: list[int]  # where the outermost ones stand

    def origin(self, offset: int) -> int:
        return self.marks[max(bisect_right(self.marks, offset, key=lambda mark: mark[0]) - 1, 0)][1]


class _Reader(ConstructReader):
    def __init__(self, text: str, scope: Scope) -> None:
        super().__init__(text, scope)
        self.relations: list[int] = []

    def formula(self) -> str:
        items = [self.condition()]
        while self.next.text == "," and self.ahead(1).text != END:
            self.take()
            items.append(self.condition())
        self.accept(".", ",", ";")
        if self.next.text != END:
            raise self.unexpected(HINTS.get(self.next.text, "check the brackets and operators before it"))
        # A term that stands alone, as a definition does, has no claim round it to say what f is.
        numbers = {use.name for use in self.uses if not use.may_apply or items[-1].kind == "condition"}
        for name, position, _ in self.uses:
            if name in USUALLY_FUNCTIONS and name not in numbers:
                advice = rf"define the function {name}, or write a product with \cdot"
                raise FormulaError(f"{name}(...) can be read in two ways", position, advice)
            if binder := self.indices.get(name):
                advice = f"write {binder} (... {name} ...) if it belongs inside, or else rename the index"
                raise FormulaError(f"{name} is an index, but stands outside its {binder} here", position, advice)
        return ", ".join(item.text for item in items)

    def condition(self) -> Term:
        parts = [self._comparison()]
        while True:
            if self.next.text == "," and self.ahead(1).text in ("and", "or"):
                self.take()
            if not (word := self.accept("and", "or", "implies")):
                break
            parts += [Term(marked(word.start, word.text)), self._comparison()]
        return Term(" ".join(part.text for part in parts), "condition") if len(parts) > 1 else parts[0]

    def _comparison(self) -> Term:
        denials = ""
        while self.accept("not"):
            denials += "not "
        left = self.sum()
        if sign := self.accept("in", r"\notin"):
            member = self._member(left.text)
            return Term(denials + (member if sign.text == "in" else f"not ({member})"), "condition")
        if self.accept(r"\sim"):
            return Term(f"{denials}{left.text} ~ {self._law()}", "condition")
        text = denials + left.text
        # A definition may be checked against the one in force.
        is_defined = self.next.text == ":=" and MARK.sub("", left.text).partition("(")[0] in self.scope
        while sign := self.accept(*RELATIONS, *[":="] * is_defined):
            self.relations += [sign.start] * (len(self.levels) == 1)
            self.loose_bar = None
            text += f" {marked(sign.start, sign.text.lstrip(':'))} {self.sum().text}"
        return left if text == left.text else Term(text, "condition")

    def _member(self, x: str) -> str:
        if opener := self.accept("(", "["):
            with self.inside(Level()):
                lower, upper = self.enclosed(",", self.sum), self.sum()
            return f"{x} in {opener.text}{lower.text}, {upper.text}{self.expect(')', ']').text}"
        if self.accept(r"\{"):
            return self._listed(x)
        first, symbol = self.index, self.take()
        name = {"ℤ": "Z", "ℝ": "R", "ℕ": "N"}.get(symbol.text, symbol.word or symbol.text)
        if name == "N" or (name in ("Z", "R") and "+" in (self.ahead(1).text, self.ahead(2).text)):
            numbers = rf"\mathbb{{{name.replace('N', 'Z')}}}"
            raise self.two_readings(first, numbers + r"_{\ge 0}", numbers + "_{> 0}")
        if name not in ("Z", "R"):
            raise FormulaError("this set is not read", symbol.start, r"write \mathbb{Z}, \mathbb{R} or an interval")
        if self.accept("^"):
            return f"{x} in {name}^{self.argument().text}"
        if not self.accept("_"):
            return f"{x} in {name}"
        self.expect("{")
        relation, end = self.expect(*_HALF_LINES).text, self.enclosed("}", self.sum).text
        if name == "R":
            return f"{x} in {_HALF_LINES[relation].replace('#', end)}"
        return f"({x} in Z and {x} {relation} {end})"

    def _listed(self, x: str) -> str:
        start, items = self.next.start, list[str]()
        with self.inside(Level()):
            while not items or self.accept(","):
                items.append("..." if self.accept(r"\dots") else self.sum().text)
        self.expect(r"\}")
        if "..." not in items:
            self.refuse_growth(len(x) * len(items))
            return f"({' or '.join(f'{x} == {item}' for item in items)})"
        first = [MARK.sub("", item) for item in items[:-2]]
        counts = (
            first
            and first[0].isdigit()
            and len(first[0]) < 20
            and first == [str(int(first[0]) + k) for k in range(len(first))]
        )
        if not counts or items[-2] != "...":
            raise FormulaError("this set is not read", start, r"write \{1, \dots, n\}")
        return f"({x} in Z and {first[0]} <= {x} <= {items[-1]})"

    def _law(self) -> str:
        symbol = self.take()
        name = symbol.word or symbol.text
        if self.next.text != "(" and len(name) == 1:
            raise FormulaError(r"\sim is read only before a law", symbol.start, HINTS[r"\approx"])
        name = _LAWS.get(name, name.lower())
        return marked(symbol.start, self.call(name).text if self.next.text == "(" else name)

    def heading(self) -> str:
        """The left side of a definition, where brackets always hold parameters."""
        names: list[str] = []
        while not names or self.accept("(" if len(names) == 1 else ","):
            if not self.at_name:
                raise self.unexpected("a name should come here")
            name = self.stem()
            name = self.subscripted(name) if self.next.text == "_" else name
            while self.accept("'"):
                name += "'"
            names.append(name)
        if len(names) > 1:
            self.expect(")")
        if self.next.text != END:
            raise self.unexpected(r"write a name of several letters as \operatorname{name}")
        return names[0] + f"({', '.join(names[1:])})" * (len(names) > 1)


def transcribe(source: str, scope: Scope, *, heading: bool = False) -> Transcription:
    return _transcribe(source, tuple(scope.items()), heading)


@lru_cache(maxsize=16)
def _transcribe(source: str, entries: Entries, heading: bool) -> Transcription:
    reader = _Reader(source, dict(entries))
    first, *rest = MARK.split(reader.heading() if heading else reader.formula())
    parts, length, marks = [first], len(first), [(0, reader.symbols[0].start)]
    for position, part in zip(rest[::2], rest[1::2], strict=True):
        marks.append((length, int(position)))
        parts.append(part)
        length += len(part)
    return Transcription("".join(parts), marks, reader.uses, reader.members, reader.special, reader.relations)
