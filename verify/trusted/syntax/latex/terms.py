"""Sums, products and powers by recursive descent, since a name's meaning decides how what follows it is read."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.arrays import ArrayReader, Multiplicand
from lemmacheck.verify.trusted.syntax.latex.guide import Application, Guide, Unread
from lemmacheck.verify.trusted.syntax.latex.names import is_d, is_digit, is_letter
from lemmacheck.verify.trusted.syntax.latex.pieces import Phrase, ValueShape, marked
from lemmacheck.verify.trusted.syntax.latex.tokens import END, WIDE, Glyph
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BINDERS, BRACKETS, ENDS_PRODUCT, HINTS, OPERATORS, PROSE
from lemmacheck.verify.trusted.syntax.limits import DEEPEST_NESTING
from lemmacheck.verify.trusted.syntax.scope import Scope

_NUMERIC_FRACTION = re.compile(r"\(+\(\d+\)/\(\d+\)\)+")


class Use(NamedTuple):
    """Of a free name."""

    name: str
    position: int
    # What to write if it is not a variable here, as f in f(x + 1) and x' in x'y may not be. Empty if it surely is one.
    otherwise: str = ""


@dataclass
class Nesting:
    """What the innermost bracket is waiting for."""

    bar: str = ""  # the bar that would close it
    integral: bool = False
    differential: str = ""  # once it has been met
    binder: str = ""
    variables: tuple[str, ...] = ()  # of the binder
    is_linear: bool = True  # whether a constant factor means the same inside the binder as after it


def is_derivative(above: list[Glyph], below: list[Glyph]) -> bool:
    """Whether a fraction whose parts start so looks like dy/dx."""
    if not above or len(below) < 2 or not all(is_d(part[0]) or part[0].text == r"\partial" for part in (above, below)):
        return False
    is_sum = len(above) > 1 and above[1].text in ("+", "-")
    return not is_sum and (is_letter(below[1]) or below[1].text[1:].isalpha())


class TermReader(ArrayReader):
    def __init__(self, text: str, symbols: list[Glyph], scope: Scope, guide: Guide | None) -> None:
        super().__init__(text, symbols, scope, guide)
        self.levels = [Nesting()]
        self.uses: list[Use] = []
        self.members: dict[str, int] = {}  # labels such as a0 that were read as a function's values, and where
        self.indices: dict[str, str] = {}  # each name that was bound, with its operator if the end of that is unmarked
        self.special: dict[str, int] = {}  # Greek letters that were read as special functions
        self.integrated: set[str] = set()
        self.indexing: dict[str, set[str]] = {}  # the sizes of the vectors that a name indexes, and "" for a sequence
        self.lone_indices: set[str] = set()
        self.passed_as: dict[str, ValueShape] = {}  # what a declared function takes where a name is its argument
        self.loose_bar: int | None = None  # a closing bar that might have been meant to open

    def condition(self) -> Phrase:
        raise NotImplementedError

    def statement(self) -> Phrase:
        """A condition with the ranges over which it holds."""
        raise NotImplementedError

    def atom(self) -> Phrase:
        """A factor without its powers."""
        raise NotImplementedError

    def raised(self, term: Phrase) -> Phrase:
        """With the scripts and factorials that follow."""
        raise NotImplementedError

    @contextmanager
    def inside(self, level: Nesting) -> Iterator[Nesting]:
        if len(self.levels) > DEEPEST_NESTING:
            raise FormulaError("the formula nests too deeply", self.next.start)
        self.levels.append(level)
        yield level
        self.levels.pop()

    def enclosed(self, closer: str, read: Callable[[], Phrase]) -> Phrase:
        with self.inside(Nesting(bar=closer)):
            inner = read()
        self.expect(closer)
        return inner

    def _attempt(self, level: Literal["factor", "product", "sum"], read: Callable[[], Phrase]) -> Phrase:
        """What is read, or else what the guide puts in its place."""
        if self.guide is None:
            return read()
        start, depth, uses, bound = self.index, len(self.levels), len(self.uses), self.bound
        try:
            return read()
        except FormulaError as error:
            del self.levels[depth:], self.uses[uses:]
            self.bound, self.loose_bar, outer = bound, None, self.levels[-1]
            unread = Unread(level, self.text, self.symbols, start, outer.bar, outer.integral, bound, error)
            if not (found := self.guide.opaque(unread)):
                raise
        self.index, phrase = found
        return self.from_guide(phrase._replace(kind="opaque"), self.symbols[start].start)

    def from_guide(self, phrase: Phrase, position: int) -> Phrase:
        self.uses += [Use(name, position) for name in re.findall(r"[^\W\d][\w']*", phrase.bare)]
        return phrase.within(marked(position, ""), "")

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
    def at_binder(self) -> bool:
        return self.next.text in BINDERS or (self.next.text in (r"\max", r"\min") and self.ahead(1).text == "_")

    @property
    def at_operator(self) -> bool:
        """A function or a big operator, which ends an argument that has no brackets."""
        name = self.next.word or self.next.text.removeprefix("\\")
        is_command = self.next.text in (*BINDERS, r"\operatorname", r"\mathbb", r"\Pr", r"\det")
        return is_command or name in (*OPERATORS, "max", "min")

    def sum(self) -> Phrase:
        return self._attempt("sum", self._sum)

    def _sum(self) -> Phrase:
        sign = self.accept("+", "-")
        signs, terms = [sign.text if sign else ""], [self.product()]
        while not self.levels[-1].differential and (operator := self.accept("+", "-")):
            if operator.space == WIDE and self.next.space != WIDE:
                self.choose("gap", self.index - 1, "the sum without the gap", "the two formulas apart")
            signs.append(f" {operator.text} ")
            terms.append(self.signed(self.product))
        return self.added(signs, terms) if sign or len(terms) > 1 else terms[0]

    def signed(self, read: Callable[[], Phrase]) -> Phrase:
        return read().within("(-", ")", "compound") if self.accept("-") else read()

    def product(self) -> Phrase:
        return self._attempt("product", self._product)

    def _product(self) -> Phrase:
        first = start = self.index
        factors = [Multiplicand("*", self.factor())]
        while not self.levels[-1].differential:
            middle, sign = self.index, self.accept("*", "/")
            if not sign and not self.at_factor:
                break
            following, uses, (operator, last) = self.index, len(self.uses), factors[-1]
            if not sign and self.next.space == WIDE:
                self.allow("gap", self.unexpected("a wide space ends a formula; join the parts with an operator"))
            if not sign and self.next.text == "|" and self.loose_bar is not None:
                raise self.two_readings(self.loose_bar, "nested bars", r"separate ones with \lvert and \rvert")
            is_binder, is_spaced = self.at_binder, bool(self.next.space)
            factor = self.signed(self.factor) if sign else self.factor()
            divides = sign is not None and sign.text == "/"
            if divides and last.kind == "open":
                a, b = self.source(start, middle), self.source(following)
                if self.choose("argument", middle, f"({a})/{b}", f"brackets round an argument that ends in /{b}"):
                    self.reread(self.last_operand, self.index, "(", ")")
            elif not sign and operator == "/":
                whole, a, b = self.source(first, middle), self.source(start, middle), self.source(following)
                below = f"{self.source(first, start)}({a} {b})"
                if not self.choose("quotient", middle, below, f"({whole}) {b}", name=a, about=b):
                    self.reread(start, self.index, "(", ")")
            elif not sign:
                self._check_neighbours(last, factor, start, middle)
            if self._leaves_binder(middle, uses, divides=divides, is_binder=is_binder, is_spaced=is_spaced):
                self.index = middle
                break
            is_dot = sign is not None and self.text.startswith((r"\cdot", "·", "⋅"), sign.start)
            factors.append(Multiplicand("/" if divides else "." if is_dot else "*", factor))
            start = following
        if factors[1:] and any(factor.phrase.kind == "condition" for factor in factors):
            advice = r"write \mathbb{P}[...] for its probability, or \mathbb{1}\{...\} for 1 or 0"
            raise FormulaError("a condition stands where a value should", self.symbols[first].start, advice)
        self.refuse_growth(sum(len(factor.phrase.text) for factor in factors))
        return self.multiplied(factors, "quotient" if factors[-1].operator == "/" else "compound")

    last_operand = -1  # where the latest argument that has no brackets starts

    def _leaves_binder(self, middle: int, uses: int, *, divides: bool, is_binder: bool, is_spaced: bool) -> bool:
        """Whether the factor that was just read stands after the big operator that is open, and not under it."""
        level = self.levels[-1]
        if not level.binder:
            return False
        is_constant = all(use.name not in level.variables for use in self.uses[uses:])
        is_apart = self.symbols[middle].text in ("*", "/") or is_binder or (is_spaced and level.binder in BINDERS[:2])
        if not ((is_binder and divides) or (not level.is_linear and is_constant and is_apart)):
            return False
        inside = f"{level.binder} (... {self.source(middle)})"
        return not self.choose("extent", middle, f"({level.binder} ...) ...", inside, name="" if is_constant else "/")

    def refuse_growth(self, length: int) -> None:
        """Marks lengthen a transcription by a factor, but cot and its kin double their argument at each level."""
        if length > 30 * len(self.text) + 100_000:
            raise FormulaError("written out, the formula is too long", self.next.start)

    def _check_neighbours(self, left: Phrase, right: Phrase, start: int, at: int) -> None:
        may_apply = ("letter", "power", "function", "opaque") if self.guide else ("letter", "power")
        if left.kind == "number" and right.kind == "fraction" and _NUMERIC_FRACTION.fullmatch(right.bare):
            other = "{} + {}"
        elif left.kind in may_apply and right.kind == "lone" and not left.shape.is_array:
            other = "a definition of the function"
        elif left.kind in ("number", "letter") and right.kind == "number":
            other = "{}_{{{}}}" if left.kind == "letter" else "{}{}"
        else:
            return
        a, b = self.source(start, at), self.source(at)
        self.choose("neighbours", at, rf"{a} \cdot {b}", other.format(a, b), name=a, about=b)

    def factor(self) -> Phrase:
        self.unbrace_name()
        term = self._attempt("factor", self._factor)
        return self.raised(term) if term.kind == "opaque" else term

    def _factor(self) -> Phrase:
        start = self.next.start
        if self.guide and (reason := self.guide.refusal(start)):
            raise FormulaError(reason, start)
        return self.raised(self.atom().within(marked(start, ""), ""))

    def script(self, *, may_run_on: bool = False) -> Phrase:
        """x^23 is x squared times 3, as TeX sets it; but nobody means the like by x^12, 2^32, a_10 or a root."""
        first, term = self.index, self.argument()
        runs_on = self.index == first + 1 and is_digit(self.ahead(-1)) and self.next.start == self.ahead(-1).end
        if runs_on and is_digit(self.next) and (not may_run_on or self.next.text == "0" or self.ahead(-1).text in "01"):
            digits = self.ahead(-1).text, self.next.text
            raise self.two_readings(first, "{{{}{}}}".format(*digits), "{{{}}} {}, as TeX sets it".format(*digits))
        return term

    def argument(self) -> Phrase:
        """As TeX takes one: a group, or a single symbol."""
        if self.accept("{"):
            return self.enclosed("}", self.group)
        if is_digit(self.next):
            return Phrase(self.take().text, "number")
        if self.at_name and not self.at_operator:
            start = self.next.start
            name = self.stem(alone=True)
            if self.guide and not self.is_known(name):
                return self.from_guide(self.guide.applied(Application(name, start, (), (), None)), start)
            return self.variable(name, start)
        if self.next.text in (r"\infty", r"\frac"):
            return self.atom()
        if advice := HINTS.get(self.next.text):
            raise FormulaError(f"{self.next.text} is not read", self.next.start, advice)
        raise self.unexpected("TeX takes one symbol here; put braces round what is meant")

    def group(self) -> Phrase:
        """What stands between braces."""
        first, above = self.index, self.sum()
        if self.accept(r"\over"):
            if is_derivative(self.unbraced(first - self.index, 4), self.unbraced(0, 5)):
                raise self.two_readings(first, r"\frac{d}{dx} for a derivative", r"d \cdot x for a product")
            return above.within("((", f")/({self.sum().text}))", "fraction")
        return Phrase(f"binomial({above.text}, {self.sum().text})") if self.accept(r"\choose") else above

    def arguments(self) -> list[Phrase]:
        opener = self.expect(*BRACKETS).text
        with self.inside(Nesting()):
            found = [self.condition()]
            while self.accept(",", ";"):
                found.append(self.condition())
        self.expect(BRACKETS[opener])
        return found

    def call(self, name: str) -> Phrase:
        return Phrase(f"{name}({', '.join(term.text for term in self.arguments())})", "function")

    def variable(self, name: str, start: int, otherwise: str = "") -> Phrase:
        self.uses.append(Use(name, start, otherwise))
        text = f"({marked(start, name)})" if name in ("in", "or") else marked(start, name)
        return Phrase(text, "letter", self.shape(name))
