"""Where a term ends that cannot be read, judged by its brackets and operators alone."""

import re
from collections.abc import Sequence

from lemmacheck.verify.trusted.syntax.latex.guide import Unread
from lemmacheck.verify.trusted.syntax.latex.names import is_d, is_letter
from lemmacheck.verify.trusted.syntax.latex.terms import is_derivative
from lemmacheck.verify.trusted.syntax.latex.tokens import END, Glyph
from lemmacheck.verify.trusted.syntax.latex.vocabulary import (
    ACCENTS,
    BINDERS,
    BOLD,
    BRACKETS,
    CLOSERS,
    ENDS_PRODUCT,
    LETTERS,
    OPENERS,
    OPERATORS,
    PROSE,
)
from lemmacheck.verify.trusted.syntax.names import canonical

_BARS = ("|", r"\|")
_PREFIXES = (*ACCENTS, BOLD, r"\dot", r"\ddot", r"\breve", r"\underline", r"\nabla", r"\partial", r"\#")
_BIG = (
    *BINDERS,
    r"\bigcup",
    r"\bigcap",
    r"\bigoplus",
    r"\bigotimes",
    r"\iint",
    r"\oint",
    r"\limsup",
    r"\liminf",
    r"\arg",
)
_ARGUMENTS = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1, r"\text": 1, r"\mathrm": 1, r"\overset": 2, r"\underset": 2}
_TAKE_NO_MORE = frozenset((*_ARGUMENTS, *LETTERS, *OPENERS, *(f"\\{name}" for name in OPERATORS)))
_BETWEEN_TERMS = (
    *(r"\pm", r"\mp", r"\dots", r"\otimes", r"\oplus", r"\odot", r"\circ", r"\star", r"\cup", r"\cap", r"\setminus"),
    *(r"\backslash", r"\bullet", r"\bmod", r"\mod", r"\curlywedge", r"\curlyvee"),
)
_INSIDE_PRODUCTS = ("*", "/", "^", "_", "!", ".")


class Skimmer:
    def __init__(self, symbols: Sequence[Glyph], closing_bar: str = "", *, in_integral: bool = False) -> None:
        self._symbols, self._closing_bar, self._in_integral = symbols, closing_bar, in_integral

    def glyph(self, place: int) -> Glyph:
        return self._symbols[min(place, len(self._symbols) - 1)]

    def text(self, place: int) -> str:
        return self.glyph(place).text

    def word(self, place: int) -> str:
        return self.glyph(place).word

    def spelt(self, start: int, end: int) -> str:
        """The symbols with blanks between them, without braces, and with each word in place of its font."""
        return " ".join(each.word or each.text for each in self._symbols[start:end] if each.text not in ("{", "}"))

    def starts_name(self, place: int) -> bool:
        return is_letter(self.glyph(place)) or bool(self.word(place)) or self.text(place) in (*ACCENTS, BOLD)

    def is_derivative(self, place: int) -> bool:
        """Whether a fraction such as dy/dx starts here."""
        if (self.text(place), self.text(place + 1)) != (r"\frac", "{"):
            return False
        middle = self.after_group(place + 1)
        above, below = self._symbols[place + 2 : middle - 1], self._symbols[middle + 1 : self.after_group(middle) - 1]
        return is_derivative(list(above), list(below))

    def after_name(self, place: int) -> int:
        while self.text(place) in (*ACCENTS, BOLD):
            place += 1
        return self.after_group(place)

    def after_script(self, mark: int) -> int:
        """As TeX takes one: a group, or a single symbol."""
        if self.text(mark + 1) == r"\frac":
            return self.after_group(self.after_group(mark + 2))
        is_group = self.text(mark + 1) in ("{", *ACCENTS, BOLD)
        return self.after_name(mark + 1) if is_group else min(mark + 2, len(self._symbols) - 1)

    def enclosing(self, place: int, stops: Sequence[str] = ()) -> int:
        """The place of the bracket that is open here, or of one of the stops if that is nearer, or else -1."""
        depth = 0
        for each in reversed(range(place)):
            depth += (self.text(each) in CLOSERS) - (self.text(each) in OPENERS)
            if depth < 0 or (depth == 0 and self.text(each) in stops):
                return each
        return -1

    def variables(self, start: int, end: int) -> tuple[str, ...]:
        """The letters that the subscript of a big operator binds."""
        spelt = re.split(
            r" (?:in|=|:|\\to|\\sim|!=|>=?|\\notin|\\subset\w*)(?: |$)",
            self.spelt(start, end).removeprefix("\\substack "),
        )[0]
        sides = re.split(r" <=? ", spelt)
        inner = sides[1:-1] or (sides[-1:] if sides[0][:1].isdecimal() else sides[:1])
        words = re.sub(r"[_^] \S+", "", " ".join(inner)).split()
        return tuple(canonical(word) for word in words if is_letter(Glyph(word, 0, 0)))

    def after_group(self, place: int) -> int:
        """The place after the brackets, the bars or the lone symbol that start here."""
        if self.text(place) == "{":
            return self._after_braces(place)
        depth, bar = 0, self.text(place) if self.text(place) in _BARS else ""
        for each in range(place, len(self._symbols) - 1):
            text = self.text(each)
            if text == bar:
                follows_sign = self.text(each - 1) in ("+", "-", "*", ",") and self.text(each - 2) not in ("^", "_")
                depth += 1 if each <= place + 1 or follows_sign or self.text(each - 1) in OPENERS else -1
            depth += (text in OPENERS or text.startswith(r"\begin")) - (text in CLOSERS or text.startswith(r"\end"))
            if depth <= 0:
                return each + 1 if text == bar or not bar else place + 1
        return place + 1 if bar else len(self._symbols) - 1

    def _after_braces(self, place: int) -> int:
        """They match even where the brackets in them do not."""
        depth = 0
        for each in range(place, len(self._symbols) - 1):
            if not (depth := depth + (self.text(each) == "{") - (self.text(each) == "}")):
                return each + 1
        return len(self._symbols) - 1

    def after_scripts(self, place: int, *, keeps_power: bool) -> int:
        """A numeral as the last power is left out unless it is kept, since the reader can raise the atom to it."""
        while self.text(place) in ("_", "^", "'"):
            end = place + 1 if self.text(place) == "'" else self.after_group(place + 1)
            is_numeral = all(each.text in "{}0123456789/" for each in self._symbols[place + 1 : end])
            if self.text(place) == "^" and is_numeral and not keeps_power and self.text(end) not in ("_", "("):
                break
            place = end
        return place

    def ends_product(self, place: int) -> bool:
        symbol = self.glyph(place)
        is_differential = self._in_integral and is_d(symbol) and is_letter(self.glyph(place + 1))
        is_operator = symbol.text in ENDS_PRODUCT and symbol.text not in _INSIDE_PRODUCTS
        return is_operator or is_differential or symbol.text in (END, self._closing_bar) or symbol.word in PROSE

    def after_product(self, place: int, *, ends_at: Sequence[str] = ()) -> int:
        start = place
        while self.text(place) != END and (place == start or not self.ends_product(place)):
            if self.text(place) in ends_at:
                break
            if self.text(place) in (r"\int", r"\iint"):
                return self._after_integral(place)
            is_signed = self.text(place) in ("_", "^") or (self.text(place) == "*" and self.text(place + 1) == "-")
            place = self.after_group(place + is_signed)
        return place

    def _after_integral(self, place: int) -> int:
        """It reaches to its last differential, which may be that of a measure, as in d\\mu(x)."""
        inner, has_differential = Skimmer(self._symbols, self._closing_bar), False
        place = self.after_scripts(place + 1, keeps_power=True)
        while not inner.ends_product(place) or (self.text(place) in ("+", "-") and not has_differential):
            has_differential = has_differential or is_d(self._symbols[place])
            place = self.after_group(place + (self.text(place) in ("_", "^")))
        return place

    def after_sum(self, place: int) -> int:
        while self.text(place) in ("+", "-") or not self.ends_product(place):
            place = self.after_product(place)
        return place

    def _after_operator(self, place: int) -> int:
        """A big one reaches over the following terms that hold its variable, until another operator binds it."""
        mark = place + 1 + (self.text(place) == r"\arg")
        names = self.variables(mark + 1, self.after_script(mark)) if self.text(mark) == "_" else ()
        end = following = self.after_product(place)
        while self.text(following) in ("+", "-"):
            start, following = following, self.after_product(following)
            texts = [self.text(each) for each in range(start, following)]
            if any(text in (*_BIG, r"\max", r"\min") for text in texts) and not self.word(place).startswith("arg"):
                break
            end = following if any(canonical(text) in names for text in texts) else end
        return end

    def after_factor(self, place: int) -> int | None:
        """None if no factor starts here."""
        symbol, start = self.glyph(place), place
        if symbol.text in (*_BETWEEN_TERMS, *ENDS_PRODUCT, END):
            return None
        if symbol.text in _BARS and self.after_group(place) == place + 1:
            return None
        name = symbol.word or symbol.text.removeprefix("\\")
        if symbol.text in _BIG or (name.startswith(("arg", "ess", "max", "min")) and self.text(place + 1) == "_"):
            return self._after_operator(place)
        while self.text(place) in _PREFIXES:
            place = self.after_scripts(place + 1, keeps_power=True)
        if symbol.text == r"\nabla" and not self.starts_name(place) and self.text(place) not in BRACKETS:
            return self.after_product(start)
        head, place = self.glyph(place), self.after_group(place)
        for _ in range(_ARGUMENTS.get(head.text, 0) * (not head.word)):
            place = self.after_group(place)
        # The groups after a command that nobody defined are its arguments.
        while head.text[1:].isalpha() and head.text not in _TAKE_NO_MORE and not head.word and self.text(place) == "{":
            place = self.after_group(place)
        name = head.word or head.text.removeprefix("\\")
        is_operator = name in OPERATORS or head.text in (r"\operatorname", r"\Pr", r"\det") or head.word in ("E", "Var")
        if (
            head.text not in (*OPENERS, *_BARS, *_ARGUMENTS)
            or head.word
            or (start < place - 1 and symbol.text in _PREFIXES)
        ):
            applied = self.after_scripts(place, keeps_power=True)
            if self.text(applied) in BRACKETS:
                place = self.after_group(applied)
            elif (is_operator or (symbol.text, head.text) == (BOLD, "E")) and not self.ends_product(applied):
                return self.after_product(applied, ends_at=("/", "*"))
        end = self.after_scripts(place, keeps_power=False)
        # What is transposed does not commute with what follows it.
        if any((each.word or each.text) in (r"\top", "T") for each in self._symbols[start:end][-2:]) and "^" in map(
            self.text, range(max(end - 4, start), end)
        ):
            return self.after_product(start, ends_at=("/", "*"))
        return end


def extent(unread: Unread) -> int | None:
    """The place after the term, or None if nothing that could be a term starts there."""
    skimmer, start = Skimmer(unread.symbols, unread.closing_bar, in_integral=unread.in_integral), unread.start
    if unread.level == "factor":
        return skimmer.after_factor(start)
    if unread.level == "sum":
        return end if (end := skimmer.after_sum(start)) > start else None
    # Dots among the terms of a sum stand for something else in each sum.
    return None if skimmer.ends_product(start) or skimmer.text(start) == r"\dots" else skimmer.after_product(start)
