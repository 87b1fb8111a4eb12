"""Writes derivatives in the one form that is read, and divergences as the sums that stand beside them."""

import re
from itertools import pairwise

from lemmacheck.verify.audit.outline.rewriter import Rewriter
from lemmacheck.verify.trusted.syntax.latex.names import is_d, is_letter
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BOLD, BRACKETS, RELATIONS

_DIVERGENCE = re.compile(r"(?:D _ )?K ?L|D")
_LOGARITHM = re.compile(r"\\(?:ln|log)(?![A-Za-z])(?:_\{?2\}?)?")
_MEASURES = (r"\mu", r"\nu", "P", "Q")
_HIGHEST_ORDER = 3


class CalculusRewriter(Rewriter):
    def _derivative(self, place: int) -> str | None:
        """What does not show its variable is put over the bar, where it stays unread as one term."""
        middle = self.after_group(place + 1)
        end = self.after_group(middle)
        first, variable = self.after_scripts(place + 3, keeps_power=True), middle + 2 + (self.text(middle + 2) == BOLD)
        order, rest = self.spelt(place + 4, first) or "1", self.spelt(variable + 1, end - 1)
        is_operator = first == middle - 1
        is_applied = (
            self.text(end) == "(" and self.after_scripts(self.after_name(first), keeps_power=True) == middle - 1
        )
        stop = (
            self.after_product(end, ends_at=(r"\rvert",))
            if is_operator
            else self.after_group(end)
            if is_applied
            else end
        )
        if is_operator and re.fullmatch("_ [ijk]", rest) and self.starts_name(end):
            # A partial derivative is that of the function which follows, and not of the whole product.
            bracket = self.after_scripts(self.after_name(end), keeps_power=True)
            stop = self.after_group(bracket) if self.text(bracket) == "(" else stop
        if is_operator and self.ends_product(end):
            return None
        places = [*range(first, middle - 1), *range(end, stop)]
        operand, x = f"{self._between(first - 1, middle - 1)} {self._between(end - 1, stop)}", self.text(variable)
        is_shown = is_letter(self.glyph(variable)) and x in map(self.text, places)
        is_value = re.fullmatch(rf"\S+ (?:_ \S )?\( (?:\\mathbf )?{re.escape(x)} \)", " ".join(map(self.text, places)))
        if is_shown and is_value and order == "1" and re.fullmatch("_ [ijk]", rest):
            return self._replaced(place - 1, stop, rf"\partial_{rest[-1]} {operand}")
        is_plain = order.isdecimal() and int(order) <= _HIGHEST_ORDER and rest == f"^ {order}" * (order != "1")
        if is_shown and is_plain and self.text(variable - 1) != BOLD:
            if is_operator and order == "1" and self.text(end) in BRACKETS and self.after_group(end) == stop:
                return None
            for _ in range(int(order)):
                operand = rf"(\frac{{d}}{{d {x}}} ({operand}))"
            return self._replaced(place - 1, stop, operand)
        over = rf"\frac{{{self._between(place + 1, first)} ({operand})}}{self._between(middle - 1, end)}"
        return self._replaced(place - 1, stop, over) if is_operator else None

    def _evaluation(self, place: int) -> str | None:
        """[F(x)]_a^b and F(x) |_a^b, if it is clear which letter varies."""
        end = self.after_scripts(place + 1, keeps_power=True)
        marks = {self.text(k): k for k in (place + 1, self.after_script(place + 1))}
        start = self.enclosing(place, () if self.text(place) == "]" else ("+", "-", *RELATIONS))
        if marks.keys() != {"_", "^"} or [self.text(k) for k in range(place)].count("|") % 2:
            return None
        if self.text(place) == r"\rvert" and self.text(self.enclosing(place)) == r"\lvert":
            return None
        inside = range(start + 1, place)
        (named, _, lower), upper = self._script(marks["_"]).rpartition("="), self._script(marks["^"]).rpartition("=")[2]
        integrated = [self.text(k + 1) for k in range(self._length) if is_d(self.glyph(k))]
        options = (x for x in (named.strip(), *integrated, "x", "t") if x in map(self.text, inside))
        if not (x := next(options, "")) or re.fullmatch(r"[i-k]", lower):
            return None

        def value(point: str) -> str:
            if "infty" in point:
                return rf"(\lim_{{{x} \to {point}}} ({self._between(start, place)}))"
            cuts = [start, *(k for k in inside if self.text(k) == x), place]
            return "(" + rf"{{({point})}}".join(self._between(*each) for each in pairwise(cuts)) + ")"

        is_bracketed = self.text(place) == "]"
        return self._replaced(start - is_bracketed, end, f"({value(upper)} - {value(lower)})")

    def _differential(self, place: int) -> str | None:
        """It is put last, that of a vector is read as a number's, and a measure is given a variable."""
        head = self.enclosing(place, (r"\int",))
        if self.text(head) == r"\int" and self.after_scripts(head + 1, keeps_power=True) == place:
            end = self.after_product(place + 2)
            if is_letter(self.glyph(place + 1)) and self.starts_name(place + 2) and not is_d(self.glyph(place + 2)):
                return self._replaced(place - 1, end, rf"{self._between(place + 1, end)} \, d{self.text(place + 1)}")
        if self.text(place + 1) == BOLD and self.text(place + 2).islower() and self.ends_product(place + 3):
            letter = self.text(place + 2).replace("\\", "\\\\")
            bold = rf"\\(?:mathbf|boldsymbol|bm|vec)\s*(?:\{{\s*{letter}\s*\}}|{letter})"
            plain = re.sub(bold, f" {letter} ", self._source[1:-2])
            return plain if plain != self._source[1:-2] else None
        end = self.after_scripts(place + 2, keeps_power=True)
        is_measure = self.text(place + 1) in _MEASURES or self.word(place + 1) in ("P", "Q")
        is_shown = any(self.text(k) == self.text(place + 1) and not is_d(self.glyph(k - 1)) for k in range(place))
        if (
            is_measure
            and self.ends_product(end)
            and r"\omega" not in self._source.replace(r"(\omega )", "")
            and not is_shown
        ):
            return self._replaced(end - 1, end, r"(\omega )")
        return None

    def _summed(self, name: str) -> tuple[str, str] | None:
        """A sum of the formula that runs over the members of a name, and how it picks one."""
        for place in (k for k in range(self._length) if self.text(k) == r"\sum" and self.text(k + 1) == "_"):
            body = self.after_scripts(place + 1, keeps_power=True)
            spelt = self.spelt(body, self.after_product(body))
            for index in self.variables(place + 2, self.after_script(place + 1))[:1]:
                for pattern, picked in (("_ {}", "_{{{}}}"), ("( {} )", "({})")):
                    if len(index) == 1 and f" {name} {pattern.format(index)} " in f" {spelt} ":
                        return self._between(place - 1, body), picked.format(index)
        return None

    def _divergence(self, place: int, logarithm: str) -> str | None:
        """Or an entropy. Beside no logarithm, it serves better as it is."""
        bracket = self.after_scripts(
            place + 1 + ((self.text(place), self.text(place + 1)) == ("K", "L")), keeps_power=True
        )
        head, end = self.spelt(place, bracket), self.after_group(bracket) - 1
        if self.text(bracket) != "(" or self.text(place - 1) in ("_", "^"):
            return None
        bars = (r"\|", *[","] * (head != "D"))
        cut = next((k for k in range(bracket, end) if self.text(k) in bars and self.enclosing(k) == bracket), end)
        p, q = self._between(bracket, cut), self._between(cut, end)
        summed = self._summed(self.spelt(bracket + 1, cut))
        if head == "H" and cut == end and summed:
            return self._replaced(place - 1, end + 1, f"(-{summed[0]} {p}{summed[1]} {logarithm}({p}{summed[1]}))")
        if not _DIVERGENCE.fullmatch(head) or cut == end:
            return None
        if not summed or not re.fullmatch(
            r"(?:\\mathbf )?\\?[A-Za-z]+" + r"(?: _ \w+)?" * (summed[1][0] == "("), self.spelt(cut + 1, end)
        ):
            return None
        p, q = p + summed[1], q + summed[1]
        return self._replaced(place - 1, end + 1, rf"({summed[0]} {p} \cdot {logarithm}(\frac{{{p}}}{{{q}}}))")

    def at(self, place: int) -> str | None:
        if is_d(self.glyph(place)) and r"\int" in self._source and (found := self._differential(place)):
            return found
        if self.is_derivative(place):
            return self._derivative(place)
        if self.text(place) in ("]", "|", r"\rvert") and self.text(place + 1) in ("_", "^"):
            return self._evaluation(place)
        if (self.word(place) or self.text(place)) in ("D", "K", "KL", "H") and (log := _LOGARITHM.search(self._source)):
            return self._divergence(place, log[0])
        return None
