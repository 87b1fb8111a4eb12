"""Respells named events, with their unions and complements, as conditions on made-up random numbers."""

import re

from lemmacheck.verify.audit.outline.editing import Editor
from lemmacheck.verify.audit.outline.habits import stem_of
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BOLD, CLOSERS

_EVENT = re.compile(r"[ABCEG]|[ABEG]cal|Omega")
_OF_EVENTS = {r"\bigcup": r"\max", r"\bigcap": r"\min"}
_JOINING_EVENTS = {r"\cap": r"\land ", r"\cup": r"\lor ", ",": r"\land ", "|": r"\mid ", r"\mid": r"\mid "}


class EventEditor(Editor):
    def _event(self, place: int, limit: int) -> int:
        """A named event, perhaps with a bar or a ^c for its complement, is that some random number is positive."""
        is_denied = self.text(place) == r"\bar"
        at = next(k for k in range(place, self._length + 1) if self.text(k) not in (r"\bar", "{"))
        end = min(self.after_scripts(self.after_name(place), keeps_power=True), limit)
        scripts = self._scripts(at + 1) | self._scripts(self.after_name(place))
        scripts = {mark: span for mark, span in scripts.items() if span[1] <= end}
        above = self.spelt(*scripts["^"]) if "^" in scripts else ""
        if not _EVENT.fullmatch(stem_of(self.glyph(at))) or above not in ("", "c", "C", r"\complement"):
            return place
        index = "_" + self._typed(*scripts["_"]) if "_" in scripts else ""
        self._put(place, end, f"{self._name('event', at, at + 1)}{index} {'>' if is_denied == bool(above) else '<='} 0")
        return end

    def _past_big(self, place: int) -> int:
        return self.after_scripts(place + 1, keeps_power=True) if self.text(place) in _OF_EVENTS else place

    def _joined_conditions(self, place: int, end: int) -> None:
        if self.text(place) in _OF_EVENTS:
            self._put(place, place + 1, _OF_EVENTS[self.text(place)])
            self._put(body := self._past_big(place), body, r" \mathbb{1}[")
            self._put(end, end, "] > 0")
        while place < end:
            if self.text(place) in (r"\cap", r"\cup") and self.text(place - 1) in CLOSERS:
                self._put(place, place + 1, _JOINING_EVENTS[self.text(place)])
            place = self.after_group(place)

    def _chance(self, place: int) -> None:
        """The events under a probability, and after the bar of a mean, if nothing else stands there."""
        bracket = self.after_scripts(place + 1, keeps_power=True)
        each, end = bracket + 1, self.after_group(bracket) - 1
        if self.word(place) == "E" or self.text(place) == "E":
            each = max((k + 1 for k in range(each, end) if self.text(k) in ("|", r"\mid")), default=end)
        if self.word(place) != "E" != self.text(place) and re.search(
            "[<>=]| in ", self.spelt(self._past_big(each), end)
        ):
            self._joined_conditions(each, end)
            return
        edits, done, atoms = len(self._edits), set(self._done), dict(self.atoms)
        while each < end:
            if self.text(each) in _OF_EVENTS:
                self._put(each, each + 1, _OF_EVENTS[self.text(each)])
                each = self._past_big(each)
                if self.text(each) == r"\bar" or "^" in self._scripts(each + 1):
                    self._put(each, each, r" \mathbb{1}[")
                    if each == (each := self._event(each, end)):
                        break
                    self._put(each, each, "] > 0")
            elif self.text(each) in _JOINING_EVENTS:
                self._put(each, each + 1, _JOINING_EVENTS[self.text(each)])
                each += 1
            elif each == (each := self._event(each, end)):
                break
        if each != end:
            self._edits[edits:], self._done, self.atoms = [], done, atoms

    def _is_in_a_font(self, place: int) -> bool:
        return self.text(place) == r"\mathbb" or (self.text(place - 1), self.text(place)) == (BOLD, "1")

    def _indicator(self, place: int) -> None:
        is_braced, end = self.text(place + 2) == "{", self.after_script(place + 1)
        first = place + 2 + is_braced
        if self.after_scripts(self.after_name(first), keeps_power=True) >= end - is_braced and self.text(end) != "(":
            if (last := self._event(first, end - is_braced)) > first:
                self._put(place + 1, first, "(")
                self._put(last, end, ")")
