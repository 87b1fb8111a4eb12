"""A formula's rough structure, which needs no declarations. It is the evidence for what kind of thing each name is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from lemmacheck.verify.audit.outline.habits import Habits, glyphs, in_dollars, is_word, run_at, stem_of
from lemmacheck.verify.audit.outline.skimming import Skimmer
from lemmacheck.verify.trusted.syntax.latex.names import is_digit
from lemmacheck.verify.trusted.syntax.latex.vocabulary import (
    ACCENTS,
    ALPHABETS,
    BINDERS,
    BOLD,
    BRACKETS,
    ENDS_PRODUCT,
    OPERATORS,
    PROSE,
)

INDEX = re.compile(r"(?!(?!i j k)[a-z] [a-z] [a-z])(?:(?:[i-nq-tKMNT\d]|\\ell|\\tau|[-+,'_])(?: |$))+")
_RATES, _RATES_OR_VECTORS = ("gamma", "rho", "e", "kappa"), ("alpha", "beta", "lambda", "delta", "c", "q", "r")
_COMPONENT_AT_A_TIME = re.compile(r"[ijlr](?: ,? ?[ijlr])?: (?:[stk]'?\s*(?:[-+]\s*1)?|0)")
_DEEPEST = 40
_LONGEST_BRACED_NAME = 6  # symbols, as in {\hat{x}}
_NORMS, _BARS = (r"\|", r"\lVert"), ("|", r"\lvert", r"\lfloor", r"\lceil")
_EXTREMES = ("max", "min", "sup", "inf")
_INSIDE_A_PRODUCT = ("*", "/", "^", "_", "!", ".")

Role = Literal["name", "group", "mean", "norm", "inner", "gradient", "number", "of a matrix", "other"]
Sum = list[list["Operand"]]  # of products


class Key(NamedTuple):
    """Names with one key are of one kind, as x, \\hat x and x^* are."""

    stem: str
    form: str = ""  # "member" with one index, "entry" with several, "value" with arguments, or else its subscript


@dataclass(eq=False)
class Operand:
    role: Role
    start: int  # in the formula between dollars
    end: int = 0
    key: Key = field(default_factory=lambda: Key(""))
    head: str = ""  # a name with its accents, or the word of an operator
    spelling: str = ""  # of all of it but its power
    below: str = ""  # its subscript, with a blank between symbols
    above: str = ""
    parts: list[Sum] = field(default_factory=list)  # what it holds or takes
    numbers: list[Sum] = field(default_factory=list)  # its exponent, its denominator and the like
    others: list[Sum] = field(default_factory=list)  # its range, or what its mean is conditioned on
    binds: tuple[str, ...] = ()
    is_bold: bool = False
    is_rate: bool = False  # whether it is raised to a power T, as in (1 - eta)^T
    sign: str = ""  # "*" or "/" if one stands before it

    @property
    def is_transposed(self) -> bool:
        is_number = self.role in ("number", "norm") or self.is_rate
        return self.above in (r"\top", "T", r"- \top", "- T") and not is_number

    def within(self) -> Iterator["Operand"]:
        """Itself, and all the factors that it holds."""
        yield self
        for each in (*self.parts, *self.numbers, *self.others):
            yield from factors_of(each)


def factors_of(whole: Sum) -> Iterator[Operand]:
    return (inner for product in whole for factor in product for inner in factor.within())


class Sketch(NamedTuple):
    sides: list[Sum]
    relations: list[tuple[Sum, str, Sum]]  # at any depth, commas and colons included
    factors: dict[int, Operand]  # by where they start
    bound: frozenset[str]  # the letters that an operator or a quantifier binds


class _Sketcher(Skimmer):
    def __init__(self, latex: str, habits: Habits) -> None:
        super().__init__(glyphs(latex))
        self._source, self._habits, self._depth = in_dollars(latex), habits, 0
        self.relations: list[tuple[Sum, str, Sum]] = []

    def sums(self, place: int, end: int) -> list[Sum]:
        """Those that relations, commas and the like part."""
        found, signs = list[Sum]([[]]), list[str]()
        self._depth += 1
        while place < end and self._depth < _DEEPEST:
            if self.text(place) in ("+", "-", r"\pm", r"\dots"):
                place += 1
            elif self._parts(place):
                found.append([])
                signs.append(self.text(place))
                place += 1
            else:
                product, place = self._product(place, end)
                found[-1] += [product] * bool(product)
        self._depth -= 1
        self.relations += zip(found, signs, found[1:], strict=False)
        return found

    def _parts(self, place: int) -> bool:
        text = self.text(place)
        is_lone_bar = text == "|" and self.after_group(place) == place + 1
        return (text in ENDS_PRODUCT and text not in _INSIDE_A_PRODUCT) or is_lone_bar or self.word(place) in PROSE

    def _product(self, place: int, end: int, *, ends_at_mean: bool = False) -> tuple[list[Operand], int]:
        found, sign = list[Operand](), ""
        while place < end and not self._parts(place) and not (ends_at_mean and found and self._mean_at(place)):
            if self.text(place) in _INSIDE_A_PRODUCT:
                sign, place = self.text(place), place + 1
                continue
            first, (factor, place) = place, self._factor(place, end)
            place = max(place, first + 1)
            factor.sign, factor.end, sign = sign, self.glyph(place - 1).end, ""
            found.append(factor)
        for k, factor in enumerate(found):
            factor.is_rate = factor.above in ("T", "- T") and _is_rate(factor, found[k + 1 :])
        return found, place

    def _inside(self, place: int) -> tuple[list[Sum], int]:
        """What a group or a lone symbol holds, and the place after it."""
        end = self.after_group(place)
        return self.sums(place + (end > place + 1), end - (end > place + 1)), end

    def _scripts(self, factor: Operand, place: int) -> int:
        while (mark := self.text(place)) in ("_", "^", "'"):
            end = place + 1 if mark == "'" else self.after_script(place)
            if mark == "_":
                factor.below = self.spelt(place + 1, end)
                factor.others += self._inside(place + 1)[0] if factor.role in ("norm", "inner") else []
            elif mark == "'" or self.spelt(place + 1, end) in ("*", r"\star", "+", "-"):
                factor.head += self.spelt(place, end)
            else:
                factor.above = self.spelt(place + 1, end)
                is_group = self.text(place + 1) == "{"
                factor.numbers += [] if factor.is_transposed else self.sums(place + 1 + is_group, end - is_group)
            place = end
        return place

    def _mean_at(self, place: int) -> int:
        """The number of symbols of the E, P or Var that starts there, or 0."""
        length = 1 + (self.text(place) == BOLD)
        word = self.word(place) or self.text(place + length - 1).removeprefix("\\")
        if word in ("Pr", "Prob", "Var", "var", "Cov") or (self.text(place) == r"\mathbb" and word in ("E", "P", "V")):
            return length
        if word not in ("E", "P") or self.text(place) in ALPHABETS:
            return 0
        bracket = self.after_scripts(place + length, keeps_power=False)
        compares = self.text(bracket) in BRACKETS and re.search(
            "[<>=]| in ", self.spelt(bracket, self.after_group(bracket))
        )
        is_lone = self.text(place + 1) == "(" and self.enclosing(self.after_group(place + 1) - 1, (",",)) == place + 1
        is_mean = word == "E" and (self.text(place) != word or is_lone)
        return length * bool(is_mean or self.text(bracket) == "[" or (word == "P" and compares))

    def _indicated(self, place: int) -> int:
        """Where the condition starts if an indicator starts here, or else 0."""
        head = place + (self.text(place) == BOLD)
        if (self.word(head) or self.text(head)) not in ("1", "I", r"\chi"):
            return 0
        event = head + 1 + (self.text(head + 1) == "_")
        is_enclosed = self.text(event) in (*BRACKETS, "{")
        return event * bool(is_enclosed and re.search("[<>=]| in ", self.spelt(event, self.after_group(event))))

    def _factor(self, place: int, end: int) -> tuple[Operand, int]:
        text, word = self.text(place), self.word(place) or self.text(place).removeprefix("\\")
        factor, first = Operand("number", self.glyph(place).start, head=word), place
        if length := self._mean_at(place):
            factor.role, factor.head = "mean", word if length == 1 else self.text(place + 1)
            place = self._scripts(factor, place + length)
            if self.text(place) not in BRACKETS:
                body, place = self._product(place, end, ends_at_mean=True)
                factor.parts = [[body]]
                return factor, place
            factor.parts, place = self._inside(place)
        elif event := self._indicated(place):
            factor.others, place = self._inside(event)
        elif text in BINDERS or (word in _EXTREMES and self.text(place + 1) in ("_", "^")):
            return self._binder(factor, place, end)
        elif text == r"\frac":
            factor.role, (factor.parts, place) = "group", self._inside(place + 1)
            factor.numbers, place = self._inside(place)
        elif word in (*OPERATORS, *_EXTREMES, "sqrt", "binom") or is_digit(self.glyph(place)):
            place = self._scripts(factor, place + 1)
            if self.text(place) in (*BRACKETS, "{") and not word.isdecimal():
                factor.numbers, place = self._inside(place)
        elif text in (r"\nabla", r"\partial") and self.starts_name(self.after_scripts(place + 1, keeps_power=True)):
            function, place = self._name(self._scripts(factor, place + 1), is_function=True)
            factor.role, factor.parts = "gradient", [[[function]]]
            if function.is_transposed:
                factor.above, function.above = function.above, ""
        elif (text, self.text(place + 1)) == (BOLD, "0"):
            factor.head, place = "0", place + 2
        elif text == "{" and (inner := self._braced_name(place)):
            return inner
        elif text in (*BRACKETS, "{", *_NORMS, *_BARS, r"\langle") and self.after_group(place) > place + 1:
            factor.parts, place = self._inside(place)
            roles: dict[str, Role] = {
                r"\langle": "inner",
                **dict.fromkeys(_NORMS, "norm"),
                **dict.fromkeys(_BARS, "number"),
            }
            factor.role = roles.get(text, "other" if factor.parts[1:] else "group")
        elif word.lower() in ("tr", "trace", "det") and len(word) > 1:
            factor.role, (factor.parts, place) = "of a matrix", self._inside(place + 1)
        elif (stem_of(self.glyph(place)) and text != r"\mathbb") or text in (*ACCENTS, BOLD):
            return self._name(place)
        else:
            factor.role, place = "other", self.after_factor(place) or place + 1
        factor.spelling = self.spelt(first, place)
        factor.key = Key(factor.spelling, "other") if factor.role == "other" else factor.key
        return factor, self._scripts(factor, place)

    def _braced_name(self, place: int) -> tuple[Operand, int] | None:
        is_short = self.after_group(place) - place < _LONGEST_BRACED_NAME + 1
        is_name = stem_of(self.glyph(place + 1)) or self.text(place + 1) in (*ACCENTS, BOLD)
        stems = sum(bool(stem_of(self.glyph(k))) for k in range(place, self.after_group(place)))
        return self._name(place) if is_short and is_name and stems == 1 and not self._mean_at(place + 1) else None

    def _binder(self, factor: Operand, place: int, end: int) -> tuple[Operand, int]:
        place += 1
        while (mark := self.text(place)) in ("_", "^"):
            after, is_group = self.after_script(place), self.text(place + 1) == "{"
            inner = self.sums(place + 1 + is_group, after - is_group)
            if mark == "_":
                factor.others, factor.below = inner, self.spelt(place + 1, after)
                factor.binds = self.variables(place + 1, after) if factor.head != "int" else ()
            else:
                factor.numbers, factor.above = inner, self.spelt(place + 1, after)
            place = after
        self._depth += 1
        body, place = self._product(place, end) if self._depth < _DEEPEST else ([], end)
        self._depth -= 1
        if factor.head == "int":
            cut = next((k for k, each in enumerate(body) if each.key.stem == "d"), len(body))
            factor.binds, body = tuple(each.key.stem for each in body[cut + 1 : cut + 2]), body[:cut]
        factor.role, factor.parts, factor.above = "group", [[body]], ""
        return factor, place

    def _name(self, place: int, *, is_function: bool = False) -> tuple[Operand, int]:
        first, opened = place, 0
        while self.text(place) in (*ACCENTS, BOLD, "{"):
            opened, place = opened + (self.text(place) == "{"), place + 1
        start = next(self.glyph(k).start for k in range(first, place + 1) if self.text(k) != "{")
        run = run_at(self._source, self.glyph(place).start)
        stem = run if is_word(run) else stem_of(self.glyph(place))
        factor = Operand("name" if stem else "other", start, head=self.spelt(first, place + 1))
        factor.is_bold = BOLD in factor.head
        place = self._scripts(factor, place + (len(run) if is_word(run) else 1))
        while opened and self.text(place) == "}":
            opened, place = opened - 1, self._scripts(factor, place + 1)
        if opened:
            return Operand("other", start, key=Key(self.spelt(first, place), "other")), self.after_factor(
                first
            ) or place
        is_upper_index = factor.above.startswith("(") and INDEX.fullmatch(factor.above[2:-2])
        count = bool(is_upper_index) + (bool(INDEX.fullmatch(factor.below)) and 1 + _has_several(factor.below))
        form = "entry" if count > 1 else "member" if count else re.sub(r"\*|\\star", "", factor.below)
        end = self.after_group(place)
        bracket = self._source[self.glyph(place).end : self.glyph(end - 1).start]
        has_power = bool(factor.above) and not is_upper_index
        if self.text(place) == "(" and not factor.is_transposed:
            is_function = is_function or factor.head.endswith(("^ +", "^ -"))
            if is_function or self._habits.is_applied(
                stem, bracket, has_power=has_power, has_subscript=bool(factor.below)
            ):
                form, (factor.parts, place) = "value", self._inside(place)
                factor.spelling = self.spelt(first, place)
                place = self._scripts(factor, place)
        if stem == "lambda" and re.fullmatch(r"\\?m ?(?:i ?n|a ?x)", factor.below) and self.text(end - 1) == ")":
            factor.role, (factor.parts, place) = (
                "of a matrix",
                (factor.parts, place) if factor.parts else self._inside(place),
            )
        is_power = factor.above.isdecimal() or factor.is_transposed
        # Of a vector x(t) that changes with time, x_i(t) may be a component.
        is_component = form == "value" and _COMPONENT_AT_A_TIME.fullmatch(f"{factor.below}: {bracket.strip()}")
        factor.key = Key(stem + "_member" * bool(is_component), form)
        factor.spelling = factor.spelling or f"{factor.head}_{factor.below}^{'' if is_power else factor.above}"
        return factor, place


def _is_rate(factor: Operand, following: list[Operand]) -> bool:
    if factor.role == "group":
        numerals = (product[0].head.isdecimal() and not product[1:] for product in factor.parts[0])
        return factor.head == "frac" or any(numerals)
    is_last = all(each.role in ("number", "norm", "mean") for each in following)
    stems = (*_RATES, *_RATES_OR_VECTORS * is_last)
    return factor.key.stem in stems and not factor.is_bold and not factor.below


def _has_several(indices: str) -> bool:
    return bool(re.search(r",|[a-z] [a-z]", indices.replace(r"\ell", "l").replace(r"\tau", "t")))


@lru_cache(maxsize=8192)
def _sketch(latex: str, habits: Habits) -> Sketch:
    sketcher = _Sketcher(latex, habits)
    sides = sketcher.sums(0, len(glyphs(latex)) - 1)
    factors = {factor.start: factor for side in sides for factor in factors_of(side)}
    quantified = (stem_of(b) for a, b in pairwise(glyphs(latex)) if a.text == r"\forall")
    bound = frozenset(quantified).union(*(factor.binds for factor in factors.values()))
    return Sketch(sides, sketcher.relations, factors, bound)


def sketch_of(latex: str, habits: Habits) -> Sketch:
    """It is shared between callers, and must not be changed."""
    return _sketch(latex, habits.of(latex))
