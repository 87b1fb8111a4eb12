"""Comparisons, the words that join them, and the quantifiers before or after them."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.declarations import DeclarationReader
from lemmacheck.verify.trusted.syntax.latex.names import is_letter
from lemmacheck.verify.trusted.syntax.latex.pieces import Phrase, marked
from lemmacheck.verify.trusted.syntax.latex.tokens import END, WIDE, Glyph
from lemmacheck.verify.trusted.syntax.latex.vocabulary import FOR_ALL, MATRIX_ORDERS, RELATIONS


def _is_quantifier(symbol: Glyph) -> bool:
    return symbol.text == r"\forall" or symbol.word in FOR_ALL


class ConditionReader(DeclarationReader):
    @cached_property
    def relations(self) -> list[int]:
        """Where the outermost ones stand."""
        return []

    @cached_property
    def _may_quantify(self) -> bool:
        return any(_is_quantifier(symbol) or symbol.text == r"\dots" for symbol in self.symbols)

    def statement(self) -> Phrase:
        return self.under_quantifiers(self.condition)

    def _trailing_quantifier(self) -> int | None:
        """Its place. A closing i = 1, ..., n is one too, and gets the sign that it lacks."""
        has_relation = False
        for place in self.outermost(self.index):
            symbol, following = self.symbols[place], self.symbols[place + 1 : place + 3]
            if _is_quantifier(symbol):
                return place
            if symbol.text in ("\\\\", "&", r"\mid"):
                break
            is_counting = is_letter(symbol) and following[0].text == "=" and self.at_counting(place + 2)
            if has_relation and is_counting and (symbol.space == WIDE or self.symbols[place - 1].text == ","):
                self.symbols.insert(place, Glyph(r"\forall", symbol.start, symbol.start))
                return place
            has_relation = has_relation or symbol.text in (*RELATIONS, *MATRIX_ORDERS, "in")
        return None

    def under_quantifiers(self, read: Callable[[], Phrase]) -> Phrase:
        place = self._trailing_quantifier() if self._may_quantify else None
        if place is None:
            return read()
        start, quantifier = self.index, self.symbols[place]
        if place == start:
            gap = next((k for k in self.outermost(place + 2) if self.symbols[k].space == WIDE), None)
            if gap and self.symbols[gap - 1].text not in (",", ":") and not _is_quantifier(self.symbols[gap]):
                self.symbols.insert(gap, Glyph(":", self.symbols[gap].start, self.symbols[gap].start))
        with self.binding() as ranges:
            self.index = place + 1
            self.levels.append(self.levels[-1])  # so that its relations are not taken for the claim's
            self.ranges(ranges, is_leading=place == start)
            self.levels.pop()
            if place == start:
                self.expect(":", ",")
                body = self.under_quantifiers(read)
                return self.quantified(body.within("(", ")") if " for " in body.text else body, ranges)
            # Reading the body may take symbols out, so the end is counted from the back.
            remaining, self.index = len(self.symbols) - self.index, start
            body = read()
            self.accept(",", ";")
            if self.next is not quantifier:
                raise self.unexpected("check the brackets and operators before it")
            self.index = len(self.symbols) - remaining
            return self.quantified(body, ranges)

    def listing(self) -> Phrase:
        items = [self.condition()]
        while self.next.text == "," and self.ahead(1).text != END and not _is_quantifier(self.ahead(1)):
            self.take()
            items.append(self.condition())
        return Phrase(", ".join(item.text for item in items), items[-1].kind) if items[1:] else items[0]

    def condition(self) -> Phrase:
        """In a chain of implications each statement implies the next."""
        parts, words = [self._joined()], list[Glyph]()
        while word := self.accept("implies", "iff"):
            words.append(word)
            parts.append(self._joined())
        steps = [
            f"{a.text} {marked(word.start, 'implies')} {b.text}"
            for word, pair in zip(words, pairwise(parts), strict=True)
            for a, b in (pair, pair[::-1])[: 1 + (word.text == "iff")]
        ]
        self.refuse_growth(sum(map(len, steps)))
        if not steps:
            return parts[0]
        return Phrase(" and ".join(f"({step})" for step in steps) if steps[1:] else steps[0], "condition")

    def _joined(self) -> Phrase:
        parts = [self._comparison()]
        while True:
            if self.next.text == "," and self.ahead(1).text in ("and", "or", "implies", "iff"):
                self.take()
            if not (word := self.accept("and", "or")):
                break
            parts += [Phrase(marked(word.start, word.text)), self._comparison()]
        return Phrase(" ".join(part.text for part in parts), "condition") if len(parts) > 1 else parts[0]

    def _comparison(self) -> Phrase:
        denials = ""
        while self.accept("not"):
            denials += "not "
        found = self.declaration() or self._relation(self.sum())
        return Phrase(denials + found.text, "condition") if denials else found

    def _relation(self, left: Phrase) -> Phrase:
        if sign := self.accept("in", r"\notin"):
            member = self.member(left.text)
            return Phrase(member if sign.text == "in" else f"not ({member})", "condition")
        if self.accept(r"\sim"):
            return Phrase(f"{left.text} ~ {self.law()}", "condition")
        if self.next.text == "=" and left.kind == "letter" and self._may_quantify and self.at_counting(self.index + 1):
            self.take()
            return Phrase(self.listed().holds(left.text), "condition")
        # A definition may be checked against the one in force.
        is_defined = self.next.text == ":=" and left.bare.partition("(")[0] in self.scope
        sides, signs = [left], list[Glyph]()
        while sign := self.accept(*RELATIONS, *MATRIX_ORDERS, *[":="] * is_defined):
            self.relations.extend([sign.start] * (len(self.levels) == 1))
            self.loose_bar = None
            signs.append(sign)
            sides.append(self.sum())
        return self._chained(sides, signs) if signs else left

    def _chained(self, sides: list[Phrase], signs: list[Glyph]) -> Phrase:
        shape, _ = self.alike(sides)
        texts = [side.column if all(each.shape.kind == "row" for each in sides) else side.text for side in sides]
        links = [
            f" {marked(sign.start, sign.text.lstrip(':'))} {text}" for sign, text in zip(signs, texts[1:], strict=True)
        ]
        if not (ordered := [sign for sign in signs if sign.text in MATRIX_ORDERS]):
            return Phrase(texts[0] + "".join(links), "condition")
        if shape.kind not in ("matrix", "any"):
            raise FormulaError("this order is one of matrices", ordered[0].start, "declare them, as in A in R^(d x d)")
        parts = []
        for sign, link, pair in zip(signs, links, pairwise(sides), strict=True):
            if sign.text not in MATRIX_ORDERS:
                parts.append(pair[0].text + link)
                continue
            name, is_left_larger = MATRIX_ORDERS[sign.text]
            large, small = pair if is_left_larger else pair[::-1]
            less = f"({small.text})" if small.kind == "sum" else small.text
            difference = (
                large.text if small.bare == "0" else f"-{less}" if large.bare == "0" else f"{large.text} - {less}"
            )
            parts.append(marked(sign.start, f"{name}({difference})"))
        return Phrase(f"({' and '.join(parts)})" if parts[1:] else parts[0], "condition")
