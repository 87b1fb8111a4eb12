"""Writes out unions, differences and sizes of sets, and gives each big operator a range of a form that is read."""

import re

from lemmacheck.verify.audit.outline.editing import WITH_A_RANGE
from lemmacheck.verify.audit.outline.rewriter import Rewriter
from lemmacheck.verify.trusted.syntax.latex.names import is_letter
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BRACKETS, RELATIONS

_MEMBERSHIP = {"in": r"\in", r"\notin": r"\notin"}
_DIFFERENCE = (r"\setminus", r"\backslash", r"\smallsetminus")
_PARTING = (",", ":", ";", r"\mid", "|", "&", "\\\\", "and", "or", "implies", r"\forall", *_MEMBERSHIP, *RELATIONS)
_OF_EVENTS = {r"\bigcup": r"\max", r"\bigcap": r"\min", r"\bigvee": r"\max", r"\bigwedge": r"\min"}
_COMPLEMENT = re.compile(r"(.+?)\s*\^\s*\{?\s*(?:[cC]|\\complement|\\mathsf\{c\})\s*\}?")


class SetRewriter(Rewriter):
    def _is_in_a_range(self, place: int) -> bool:
        opener = self.enclosing(place)
        opener -= 2 * (self.text(opener - 1) == r"\substack")
        return opener > 1 and self.text(opener - 1) == "_" and self.text(opener - 2) in (*WITH_A_RANGE, *_OF_EVENTS)

    def _membership(self, place: int) -> str | None:
        """That of a set which is made of others."""
        start, end = self.enclosing(place, (*_PARTING, r"\exists")), self._until(place + 1, _PARTING)
        member, whole, sign = self._between(start, place), self._between(place, end), self.text(place)
        cuts = [k for k in self._outermost(place + 1, end) if self.text(k) in (*_DIFFERENCE, r"\cap", r"\cup", "*")]
        denied = r"\notin" if sign == "in" else r"\in"
        is_range = self._is_in_a_range(place) or self.text(start) in (r"\forall", r"\exists")
        if not member or (is_range and self.text(start) == "," and self._is_lone(start - 1)):
            return None
        if not cuts:
            complement = _COMPLEMENT.fullmatch(whole)
            is_one = self.text(place + 1) == r"\{" and self._until(place + 2, _PARTING) == end - 1
            if is_one and sign != "in":
                return self._replaced(place - 1, end, rf"\ne {self._between(place + 1, end - 1)}")
            return self._replaced(place - 1, end, f"{denied} {complement[1]}") if complement else None
        left, operator, right = self._between(place, cuts[-1]), self.text(cuts[-1]), self._between(cuts[-1], end)
        if operator == "*":
            pair = re.fullmatch(r"\(([^()]+),([^(),]+)\)", member)
            is_pair = pair and sign == "in" and len(cuts) == 1 and is_range
            return (
                self._replaced(start, end, rf"{pair[1]} \in {left}, {pair[2]} \in {right}")
                if pair and is_pair
                else None
            )
        own = _MEMBERSHIP[sign]
        first, second = f"{member} {own} {left}", f"{member} {denied if operator in _DIFFERENCE else own} {right}"
        is_both = (operator == r"\cup") != (sign == "in")
        if is_range and is_both:
            return self._replaced(start, end, f"{first}, {second}")
        joined = rf"({first} {chr(92)}{'land' if is_both else 'lor'} {second})"
        return self._replaced(start, end, f"{member} : {joined}" if is_range and self.text(start) != ":" else joined)

    def _is_lone(self, place: int) -> bool:
        """Whether a letter is the first of a list, as i is in i, j \\in S."""
        return is_letter(self.glyph(place)) and self.text(place - 1) in ("{", ",", r"\forall")

    def _size(self, place: int) -> str | None:
        """|S| counts the terms of a sum over S."""
        end = self.after_group(place)
        name = self.spelt(place + 1, end - 1)
        for sign in (k for k in range(self._length) if self.text(k) == "in" and end > place + 2):
            is_summed = self.text(sign - 4) == r"\sum" and self.text(stop := self._until(sign + 1, _PARTING)) == "}"
            if is_summed and self.spelt(sign + 1, stop) == name and self.text(end) != "_":
                return self._replaced(place - 1, end, rf"(\sum_{{{self._between(sign - 2, stop)}}} 1)")
        return None

    def _event(self, start: int, end: int) -> str:
        """The condition between these places, without the brackets round it all."""
        is_enclosed = self.text(start) in BRACKETS and self.after_group(start) == end
        return self._event(start + 1, end - 1) if is_enclosed else self._between(start - 1, end)

    def _some_or_all(self, place: int) -> str | None:
        """A union of events, or that something exists, is that the largest of some indicators is positive."""
        end = self._until(place, (r"\mid",))
        if self.text(place) == r"\exists":
            words = (k for k in self._outermost(place, end) if self.text(k) == ":" or self.word(k).startswith("s"))
            commas = [k for k in self._outermost(place, end) if self.text(k) == ","]
            body = next(words, commas[-1] if commas else end) + 1
            operator = rf"\max_{{{self._between(place, body - 1)}}}"
        else:
            body = self.after_scripts(place + 1, keeps_power=True)
            operator = _OF_EVENTS[self.text(place)] + self._between(place, body)
        if self.text(place - 1) not in BRACKETS or not re.search("[<>=]| in ", self.spelt(body, end)):
            return None
        return self._replaced(place - 1, end, rf"{operator} \mathbb{{1}}[{self._event(body, end)}] > 0")

    def at(self, place: int) -> str | None:
        text = self.text(place)
        if text in _MEMBERSHIP:
            return self._membership(place)
        if text in ("|", r"\lvert"):
            return self._size(place)
        return self._some_or_all(place) if text in (*_OF_EVENTS, r"\exists") else None
