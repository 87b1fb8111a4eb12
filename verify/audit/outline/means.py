"""Writes means and probabilities in the forms that are read."""

import re

from lemmacheck.verify.audit.outline.rewriter import Rewriter
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BOLD, BRACKETS

_EVENT = r"(?:\\bar )?[ABCEF](?: _ \w)?(?: \^ [cC])?"
_EVENTS = re.compile(rf"{_EVENT}(?: (?:\\cap|\\cup|\\mid|\|) {_EVENT})*")
_TIME = re.compile(r"[tk](?: [-+] 1)?")


class MeanRewriter(Rewriter):
    def _operator(self, place: int) -> str:
        """E or P, if the symbol is surely one of them."""
        if self.text(place) == r"\Pr" or self.word(place) == "Pr":
            return "P"
        return self.word(place) if self.text(place) == r"\mathbb" and self.word(place) in ("E", "P") else ""

    def _in_another_font(self, place: int) -> str | None:
        """An italic E before a norm or a random capital is a mean, and an italic P before events is a probability."""
        letter, following = self.text(place), self.text(place + 1)
        if self.text(place - 1) in ("_", "^", BOLD, "in"):
            return None
        if letter == "P":
            inner = self.spelt(place + 2, self.after_group(place + 1) - 1)
            compares = re.search("[<>=]", inner) and re.search(r"\\mid|\|", inner)
            is_operator = following == "(" and bool(_EVENTS.fullmatch(inner) or compares)
        else:
            is_first = [self.text(k) for k in range(place)].count(following) % 2 == 0
            opens = following in (r"\lvert", r"\lVert") or (following in ("|", r"\|") and is_first)
            is_used = re.search(r"E (?:\[|\( [XYZ])", self.spelt(0, self._length))
            is_operator = (opens and self.after_group(place + 1) > place + 2) or (following in "XYZ" and bool(is_used))
        return self._replaced(place - 1, place + 1, rf"\mathbb{{{letter}}}") if is_operator else None

    def _given_the_past(self, place: int, body: int) -> str | None:
        """The t of E_t is the past that it is conditioned on."""
        is_bracketed = self.text(body) in BRACKETS and self.text(self.after_group(body)) != "^"
        end = self.after_group(body) if is_bracketed else self.after_product(body)
        inner = self._between(body - 1 + is_bracketed, end - is_bracketed)
        if r"\mid" in inner or (not is_bracketed and (self.text(body) == "[" or "mathbb" in inner)):
            return None
        return self._replaced(place, end, rf"[{inner} \mid \mathcal{{F}}{self._between(place, body)}]")

    def _joined(self, place: int, body: int) -> str | None:
        """A mean over one thing of a mean over another is one over both."""
        is_bracketed = self.text(body) in BRACKETS
        inner = body + is_bracketed
        if self._operator(inner) != "E" or self.text(inner + 1) != "_":
            return None
        rest = self.after_script(inner + 1)
        end = self.after_group(rest) if self.text(rest) in BRACKETS else self.after_product(rest)
        is_conditional = _TIME.fullmatch(self.spelt(inner + 2, rest)) or r"\mid" in self.spelt(rest, end)
        if is_conditional or (is_bracketed and end != self.after_group(body) - 1):
            return None
        both = ", ".join(self._script(each + 1) for each in (place, inner))
        return self._replaced(place, end + is_bracketed, f"_{{{both}}} {self._between(rest - 1, end)}")

    def _given_a_value(self, place: int, body: int) -> str | None:
        """On an event such as Y = y, which is then taken to have a positive probability."""
        end = self.after_group(body) - 1
        bars = [k for k in self._outermost(body + 1, end) if self.text(k) in ("|", r"\mid")]
        cut = next((k for k in bars if self.after_group(k) == k + 1), end)
        if not any(self.text(k) == "=" for k in self._outermost(cut + 1, end)):
            return None
        head, inner, event = self._between(place - 1, body), self._between(body, cut), self._between(cut, end)
        joint = f"{inner}, {event}" if self._operator(place) == "P" else rf"({inner}) \cdot \mathbb{{1}}[{event}]"
        return self._replaced(place - 1, end + 1, rf"(\frac{{{head}[{joint}]}}{{\mathbb{{P}}[{event}]}})")

    def at(self, place: int) -> str | None:
        if self.text(place) in ("E", "P"):
            return self._in_another_font(place)
        if not self._operator(place):
            return None
        body = self.after_scripts(place + 1, keeps_power=True)
        if self.text(place + 1) == "^" and self.text(body) in BRACKETS and self.after_script(place + 1) == body:
            end, script = self.after_group(body), self._script(place + 1)
            if re.fullmatch(r"[\d/]+|\\(?:alpha|beta|gamma)", script):
                whole = f"{self._between(place - 1, place + 1)}{self._between(body - 1, end)}"
                return self._replaced(place - 1, end, f"({whole})^{{{script}}}")
            return self._replaced(place, body, f"_{{{script}}}")
        if self._operator(place) == "E" and self.text(place + 1) == "_":
            if _TIME.fullmatch(self.spelt(place + 2, body)):
                return self._given_the_past(place, body)
            if joined := self._joined(place, body):
                return joined
        return self._given_a_value(place, body) if self.text(body) in BRACKETS else None
