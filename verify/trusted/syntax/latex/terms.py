"""Terms by recursive descent, since a name's meaning decides how the brackets after it are read."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.names import NameReader, is_d, is_digit, is_letter
from lemmacheck.verify.trusted.syntax.latex.tokens import END, WIDE, Symbol
from lemmacheck.verify.trusted.syntax.latex.vocabulary import (
    BINDERS,
    BRACKETS,
    ENDS_PRODUCT,
    FENCES,
    HINTS,
    OPERATORS,
    ORDERS,
    PROSE,
)
from lemmacheck.verify.trusted.syntax.limits import DEEPEST_NESTING
from lemmacheck.verify.trusted.syntax.names import stem_and_subscript
from lemmacheck.verify.trusted.syntax.scope import Scope

MARK = re.compile(r"\0(\d+);")  # in a transcription: where in the source the text after it comes from
_NUMERIC_FRACTION = re.compile(r"\(+\(\d+\)/\(\d+\)\)+")


class Term(NamedTuple):
    text: str
    # Or number, letter, lone (one of those in brackets), power, fraction, quotient, sum, function, open or condition.
    kind: str = "compound"


class Use(NamedTuple):
    """Of a free name."""

    name: str
    position: int
    may_apply: bool  # to what follows, as f in f(x + 1) and Delta in \Delta t may


@dataclass
class Level:
    """What the innermost bracket is waiting for."""

    bar: str = ""  # the bar that would close it
    integral: bool = False
    differential: str = ""  # once it has been met
    binder: str = ""
    is_linear: bool = True  # whether a constant factor means the same inside the binder as after it


def is_derivative(above: list[Symbol], below: list[Symbol]) -> bool:
    """Whether a fraction whose parts start so looks like dy/dx."""
    if not above or len(below) < 2 or not all(is_d(part[0]) or part[0].text == r"\partial" for part in (above, below)):
        return False
    is_sum = len(above) > 1 and above[1].text in ("+", "-")
    return not is_sum and (is_letter(below[1]) or below[1].text[1:].isalpha())


def marked(position: int, text: str) -> str:
    return f"\0{position};{text}"


class TermReader(NameReader):
    def __init__(self, text: str, scope: Scope) -> None:
        super().__init__(text, scope)
        self.levels = [Level()]
        self.uses: list[Use] = []
        self.members: dict[str, int] = {}  # labels such as a0 that were read as a function's values, and where
        self.indices: dict[str, str] = {}  # each name that was bound, with its operator if the end of that is unmarked
        self.special: dict[str, int] = {}  # Greek letters that were read as special functions
        self.integrated: set[str] = set()
        self.loose_bar: int | None = None  # a closing bar that might have been meant to open

    def condition(self) -> Term:
        raise NotImplementedError

    def named(self) -> Term:
        """What a name starts."""
        raise NotImplementedError

    def construct(self) -> Term | None:
        """What a command that is not a name starts."""
        raise NotImplementedError

    @contextmanager
    def inside(self, level: Level) -> Iterator[Level]:
        if len(self.levels) > DEEPEST_NESTING:
            raise FormulaError("the formula nests too deeply", self.next.start)
        self.levels.append(level)
        yield level
        self.levels.pop()

    def enclosed(self, closer: str, read: Callable[[], Term]) -> Term:
        with self.inside(Level(bar=closer)):
            inner = read()
        self.expect(closer)
        return inner

    @property
    def at_differential(self) -> bool:
        return self.levels[-1].integral and is_d(self.next) and is_letter(self.ahead(1)) and self.ahead(2).text != "^"

    @property
    def at_factor(self) -> bool:
        symbol, level = self.next, self.levels[-1]
        if symbol.text in (END, level.bar) or symbol.word in PROSE or self.at_differential or level.differential:
            return False
        return symbol.text not in ENDS_PRODUCT or self.at_number

    @property
    def at_operator(self) -> bool:
        """A function or a big operator, which ends an argument that has no brackets."""
        name = self.next.word or self.next.text.removeprefix("\\")
        return name in (*OPERATORS, "max", "min") or self.next.text in (*BINDERS, r"\operatorname")

    def sum(self) -> Term:
        sign = self.accept("+", "-")
        first = self.product()
        parts = [sign.text + first.text if sign else first.text]
        while not self.levels[-1].differential and (operator := self.accept("+", "-")):
            if operator.space == WIDE and self.next.space != WIDE:
                raise self.two_readings(self.index - 1, "the sum without the gap", "the two formulas apart")
            parts += [operator.text, self._signed(self.product).text]
        return Term(" ".join(parts), "sum") if sign or len(parts) > 1 else first

    def _signed(self, read: Callable[[], Term]) -> Term:
        return Term(f"(-{read().text})") if self.accept("-") else read()

    def product(self) -> Term:
        first = start = self.index
        last, operator = self.factor(), ""
        parts, kind = [last.text], last.kind
        while not self.levels[-1].differential:
            middle, sign = self.index, self.accept("*", "/")
            if not sign and not self.at_factor:
                break
            following, uses = self.index, len(self.uses)
            is_bar = self.next.text == "|"
            if not sign and self.next.space == WIDE:
                raise self.unexpected("a wide space ends a formula; join the parts with an operator")
            if not sign and is_bar and self.loose_bar is not None:
                raise self.two_readings(self.loose_bar, "nested bars", r"separate ones with \lvert and \rvert")
            is_binder, is_spaced = self.next.text in BINDERS, self.next.space
            factor = self._signed(self.factor) if sign else self.factor()
            if (not sign and operator == "/") or (sign and sign.text == "/" and last.kind == "open"):
                whole, a, b = self.source(first, middle), self.source(start, middle), self.source(following)
                if sign:
                    raise self.two_readings(middle, f"({a})/{b}", f"brackets round an argument that ends in /{b}")
                raise self.two_readings(middle, f"({whole}) {b}", f"{self.source(first, start)}({a} {b})")
            if not sign:
                self._check_neighbours(last, factor, start, middle)
            if binder := self.levels[-1].binder:
                is_constant = all(use.name != self.bound[-1] for use in self.uses[uses:])
                divides = sign is not None and sign.text == "/"
                may_be_outside = not self.levels[-1].is_linear and is_constant and (sign or is_binder or is_spaced)
                if (is_binder and divides) or may_be_outside:
                    raise self.two_readings(middle, f"{binder} (... {self.source(middle)})", f"({binder} ...) ...")
            operator, last, start = sign.text if sign else "", factor, following
            parts += [operator or "*", factor.text]
            kind = "quotient" if operator == "/" else "compound"
        self.refuse_growth(sum(map(len, parts)))
        return Term("".join(parts), kind)

    def refuse_growth(self, length: int) -> None:
        """Marks lengthen a transcription by a factor, but cot and its kin double their argument at each level."""
        if length > 30 * len(self.text) + 100_000:
            raise FormulaError("written out, the formula is too long", self.next.start)

    def _check_neighbours(self, left: Term, right: Term, start: int, at: int) -> None:
        if left.kind == "number" and right.kind == "fraction" and _NUMERIC_FRACTION.fullmatch(MARK.sub("", right.text)):
            other = "{} + {}"
        elif left.kind in ("letter", "power") and right.kind == "lone":
            other = "a definition of the function"
        elif left.kind in ("number", "letter") and right.kind == "number":
            other = "{}_{{{}}}" if left.kind == "letter" else "{}{}"
        else:
            return
        a, b = self.source(start, at), self.source(at)
        raise self.two_readings(at, rf"{a} \cdot {b}", other.format(a, b))

    def factor(self) -> Term:
        start, first = self.next.start, self.index
        term = self._atom()
        if term.kind == "sum":
            if self.next.text in ("^", "!"):
                raise self.two_readings(first, f"({self.source(first)})", "it without the braces, which do not show")
            term = Term(f"({term.text})")
        return self.raised(Term(marked(start, term.text), term.kind))

    def raised(self, term: Term) -> Term:
        """With the powers and factorials that follow."""
        while mark := self.accept("^", "!"):
            if mark.text == "!":
                if self.text.startswith("=", mark.end) and self.ahead(1).text == "0":
                    raise self.two_readings(self.index - 1, r"\ne", "a blank after the factorial")
                term = Term(f"{term.text}{marked(mark.start, '!')} ", "power")
                continue
            first, exponent = self.index, self.script(may_run_on=term.kind != "number" or self.ahead(2).text == "^")
            if exponent.kind == "lone":
                raise self.two_readings(first, "the power without its brackets", "a name for the derivative or member")
            term = Term(f"(({term.text})^({exponent.text}))", "power")
            if self.next.text in ("^", "_"):
                raise self.unexpected("put braces round a power of a power")
        return term

    def script(self, *, may_run_on: bool = False) -> Term:
        """x^23 is x squared times 3, as TeX sets it; but nobody means the like by x^12, 2^32, a_10 or a root."""
        first, term = self.index, self.argument()
        runs_on = self.index == first + 1 and is_digit(self.ahead(-1)) and self.next.start == self.ahead(-1).end
        if runs_on and is_digit(self.next) and (not may_run_on or self.next.text == "0" or self.ahead(-1).text in "01"):
            digits = self.ahead(-1).text, self.next.text
            raise self.two_readings(first, "{{{}{}}}".format(*digits), "{{{}}} {}, as TeX sets it".format(*digits))
        return term

    def argument(self) -> Term:
        """As TeX takes one: a group, or a single symbol."""
        if self.accept("{"):
            return self.enclosed("}", self._group)
        if is_digit(self.next):
            return Term(self.take().text, "number")
        if self.at_name and not self.at_operator:
            start = self.next.start
            return self._variable(self.stem(alone=True), start)
        if self.next.text in (r"\infty", r"\frac"):
            return self._atom()
        raise self.unexpected("TeX takes one symbol here; put braces round what is meant")

    def _group(self) -> Term:
        first, above = self.index, self.sum()
        if self.accept(r"\over"):
            if is_derivative(self.unbraced(first - self.index, 4), self.unbraced(0, 5)):
                raise self.two_readings(first, r"\frac{d}{dx} for a derivative", r"d \cdot x for a product")
            return Term(f"(({above.text})/({self.sum().text}))", "fraction")
        return Term(f"binomial({above.text}, {self.sum().text})") if self.accept(r"\choose") else above

    def _atom(self) -> Term:
        if self.next.text == "{" and is_letter(self.ahead(1)) and [self.ahead(k).text for k in (2, 3)] == ["}", "_"]:
            # {x}_k is x_k.
            self.symbols[self.index + 2] = self.ahead(1)
            self.index += 2
        first, symbol = self.index, self.next
        if self.at_number:
            return Term(self.number(), "number")
        if self.accept(r"\infty"):
            return Term("oo")
        if self.accept("{"):
            return self._braced(first)
        if symbol.text in BRACKETS:
            return self._bracketed()
        if symbol.text in FENCES:
            return self._fenced()
        with self.inside(self.levels[-1]):
            if constructed := self.construct():
                return constructed
        if self.at_name and symbol.word not in PROSE:
            return self.named()
        if symbol.text in HINTS or (symbol.text[1:].isalpha() and symbol.text not in ENDS_PRODUCT):
            advice = HINTS.get(symbol.text, "define it, or write it out")
            raise FormulaError(f"{self.text[symbol.start : symbol.end]} is not read", symbol.start, advice)
        raise self.unexpected("a number, a name or a bracket should come here")

    def _braced(self, first: int) -> Term:
        """Braces do not show, so they may not change the reading."""
        inner = self.enclosed("}", self._group)
        before = self.symbols[first - 1].text if first else "+"
        is_free = before in ("+", "(", "{", "<", "<=", ">", ">=", "=", "!=", ",") and not self.at_factor
        is_free = is_free and self.next.text not in ("*", "/", "^", "!")
        binds = self.next.text in ("^", "!") or before == "/"
        is_split = binds and ((inner.kind == "open" and before != "/") or "*" in _outermost(inner.text))
        if (inner.kind in ("sum", "quotient") and not is_free) or is_split:
            typed = self.source(first)[1:-1]
            raise self.two_readings(first, f"({typed})", f"{typed} without the braces, which do not show")
        if inner.kind == "letter" and self.next.text == "(" and self.ahead(2).text == ")":
            raise self.two_readings(first, "the function without braces", rf"{self.source(first)} \cdot (...)")
        return Term(f"({inner.text})", "compound" if inner.kind == "sum" else inner.kind)

    def _bracketed(self) -> Term:
        first, opener = self.index, self.take().text
        inner = self.enclosed(BRACKETS[opener], self.condition)
        is_simple = inner.kind in ("number", "letter", "fraction", "quotient", "power")
        if opener != "(" and is_simple and (opener != "[" or self.next.text != "^"):
            typed = self.source(first + 1, self.index - 1)
            part = rf"\lfloor {typed} \rfloor"
            raise self.two_readings(first, f"({typed})", part if opener == "[" else f"{typed} - {part}")
        return Term(f"({inner.text})", "lone" if inner.kind in ("letter", "number") else "compound")

    def _fenced(self) -> Term:
        closer, pattern = FENCES[self.take().text]
        text = self.enclosed(closer, self.sum).text
        if closer == "|" and self.at_factor and self.next.text != "|":
            self.loose_bar = self.index - 1
        if pattern.startswith("norm") and self.accept("_"):
            uses = len(self.uses)
            text += f", {self.script().text}"
            for name, position, _ in self.uses[uses:]:
                if stem_and_subscript(name)[0] not in ORDERS and name not in self.scope:
                    raise FormulaError("this norm is not read", position, r"its order is a number, p or \infty")
        return Term(f"({pattern.replace('#', f'({text})' if '|' in pattern else text)})")

    def arguments(self) -> list[Term]:
        opener = self.expect(*BRACKETS).text
        with self.inside(Level()):
            found = [self.condition()]
            while self.accept(","):
                found.append(self.condition())
        self.expect(BRACKETS[opener])
        return found

    def call(self, name: str, *before: Term) -> Term:
        return Term(f"{name}({', '.join(term.text for term in (*before, *self.arguments()))})", "function")

    def _variable(self, name: str, start: int, *, may_apply: bool = False) -> Term:
        self.uses.append(Use(name, start, may_apply))
        return Term(f"({marked(start, name)})" if name in ("in", "or") else marked(start, name), "letter")


def _outermost(text: str) -> str:
    """What no bracket encloses."""
    depth, kept = 0, []
    for character in text:
        depth += (character == "(") - (character == ")")
        kept += [character] * (depth == 0)
    return "".join(kept)
