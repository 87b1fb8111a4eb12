"""Terms by recursive descent, since a name's meaning decides how the brackets after it are read."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from lemmacheck.verify.language.functions import FUNCTIONS
from lemmacheck.verify.language.latex.names import NameReader, is_digit, is_letter
from lemmacheck.verify.language.latex.tokens import END, WIDE
from lemmacheck.verify.language.latex.vocabulary import (
    BINDERS,
    BRACKETS,
    ENDS_PRODUCT,
    FENCES,
    HINTS,
    OPERATORS,
    PROSE,
    USUALLY_FUNCTIONS,
)
from lemmacheck.verify.language.scope import Scope, Vector
from lemmacheck.verify.language.syntax import FormulaError

MARK = re.compile(r"\0(\d+);")  # in a transcription: where in the source the text after it comes from
_DEEPEST = 60
_LONGEST = 200_000  # characters; cot and its kin repeat their argument


class Term(NamedTuple):
    text: str
    kind: str = (
        "compound"  # or number, letter, lone (one of those in brackets), power, fraction, quotient, sum, function, open
    )


@dataclass
class Level:
    """What the innermost bracket is waiting for."""

    bar: str = ""  # the bar that would close it
    integral: bool = False
    differential: str = ""  # once it has been met
    binder: str = ""


def marked(position: int, text: str) -> str:
    return f"\0{position};{text}"


class TermReader(NameReader):
    def __init__(self, text: str, scope: Scope) -> None:
        super().__init__(text, scope)
        self.levels = [Level()]
        self.uses: list[tuple[str, int, bool]] = []  # of free names: where, and whether a bracket follows
        self.indices: dict[str, str] = {}  # each name that was bound, with its operator if the end of that is unmarked
        self.special: dict[str, int] = {}  # Greek letters that were read as special functions
        self.loose_bar: int | None = None  # a closing bar that might have been meant to open

    def condition(self) -> Term:
        raise NotImplementedError

    def construct(self) -> Term | None:
        """What a command that is not a name starts."""
        raise NotImplementedError

    @contextmanager
    def inside(self, level: Level) -> Iterator[Level]:
        if len(self.levels) > _DEEPEST:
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
        is_d = self.next.text == "d" or self.next.word == "d"
        return self.levels[-1].integral and is_d and is_letter(self.ahead(1)) and self.ahead(2).text != "^"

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
            parts += [operator.text, self._signed(self.product).text]
        return Term(" ".join(parts), "sum") if sign or len(parts) > 1 else first

    def _signed(self, read: Callable[[], Term]) -> Term:
        return Term(f"(-{read().text})") if self.accept("-") else read()

    def product(self) -> Term:
        first = start = self.index
        last, operator = self.factor(), ""
        text, kind = last.text, last.kind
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
            a, b = self.source(start, middle), self.source(following)
            if (not sign and operator == "/") or (sign and sign.text == "/" and last.kind == "open"):
                whole = self.source(first, middle)
                if sign:
                    raise self.two_readings(middle, f"({a})/{b}", f"brackets round an argument that ends in /{b}")
                raise self.two_readings(middle, f"({whole}) {b}", f"{self.source(first, start)}({a} {b})")
            if not sign:
                self._check_neighbours(last, factor, a, b, middle)
            if binder := self.levels[-1].binder:
                is_constant = all(name != self.bound[-1] for name, _, _ in self.uses[uses:])
                divides = sign is not None and sign.text == "/"
                if (is_binder and divides) or (binder == r"\prod" and is_constant and (sign or is_binder or is_spaced)):
                    raise self.two_readings(middle, f"{binder} (... {self.source(middle)})", f"({binder} ...) ...")
            operator, last, start = sign.text if sign else "", factor, following
            text, kind = text + (operator or "*") + factor.text, "quotient" if operator == "/" else "compound"
        if len(text) > _LONGEST:
            raise FormulaError("the formula is too long", self.next.start)
        return Term(text, kind)

    def _check_neighbours(self, left: Term, right: Term, a: str, b: str, at: int) -> None:
        if left.kind == "number" and re.fullmatch(r"\(\(\d+\)/\(\d+\)\)", MARK.sub("", right.text)):
            raise self.two_readings(at, f"{a} + {b}", rf"{a} \cdot {b}")
        if left.kind in ("letter", "power") and right.kind == "lone":
            raise self.two_readings(at, rf"{a} \cdot {b}", "a definition of the function")
        if left.kind in ("number", "letter") and right.kind == "number":
            raise self.two_readings(at, f"{a}_{{{b}}}" if left.kind == "letter" else a + b, rf"{a} \cdot {b}")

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
                term = Term(f"{term.text}{marked(mark.start, '!')} ", "power")
                continue
            first, exponent = self.index, self.script()
            if exponent.kind == "lone":
                raise self.two_readings(first, "the power without its brackets", "a name for the derivative or member")
            term = Term(f"(({term.text})^({exponent.text}))", "power")
            if self.next.text in ("^", "_"):
                raise self.unexpected("put braces round a power of a power")
        return term

    def script(self, *, is_limit: bool = False) -> Term:
        """x^23 is x squared times 3, as TeX sets it; but nobody means that by 2^10, or by a limit."""
        first, term = self.index, self.argument()
        runs_on = self.index == first + 1 and is_digit(self.ahead(-1)) and self.next.start == self.ahead(-1).end
        if runs_on and is_digit(self.next) and (is_limit or self.next.text == "0"):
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
            return self._variable(self.stem(alone=True), start, bracketed=False)
        if self.next.text in (r"\infty", r"\frac"):
            return self._atom()
        raise self.unexpected("TeX takes one symbol here; put braces round what is meant")

    def _group(self) -> Term:
        above = self.sum()
        if self.accept(r"\over"):
            return Term(f"(({above.text})/({self.sum().text}))", "fraction")
        return Term(f"binomial({above.text}, {self.sum().text})") if self.accept(r"\choose") else above

    def _atom(self) -> Term:
        if self.next.text == "{" and is_letter(self.ahead(1)) and [self.ahead(k).text for k in (2, 3)] == ["}", "_"]:
            # {x}_k is x_k.
            self.symbols[self.index : self.index + 3] = [self.ahead(1)]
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
            return self._named()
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
        if (inner.kind in ("sum", "quotient") and not is_free) or (binds and "*" in _outermost(inner.text)):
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
            text += f", {self.argument().text}"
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

    def _named(self) -> Term:
        first, symbol = self.index, self.next
        name = self.stem()
        self._put_subscript_first()
        if self.next.text == "_":
            if self.is_function(name) or isinstance(self.scope.get(name), Vector):
                return self._indexed(name)
            name = self.subscripted(name)
        primes = ""
        while self.accept("'"):
            primes += "'"
        if primes and self.is_function(name) and name + primes not in self.scope:
            return self._derivative(name, len(primes))
        name += primes
        if self.is_function(name):
            if self.next.text == "^":
                raise self.two_readings(first, f"{name}(x)^2 for a power", f"{name}({name}(x))")
            return self.call(name)
        power = self._script_length("^")
        if name not in self.scope:
            if name in ("Gamma", "zeta") and self.ahead(power).text == "(":
                return self._special(name, first)
            if symbol.word and (len(symbol.word) > 1 or symbol.text == r"\operatorname") and self.next.text == "(":
                return self.call(name.lower())
            self._refuse_word(first)
        # Nobody brackets one symbol in a product.
        if self.next.text == "(" and self.ahead(2).text in (")", ","):
            product = rf"{self.source(first)} \cdot {self.ahead(1).text}"
            raise self.two_readings(first, product, f"a definition of {name}(x)")
        may_apply = not power or name in USUALLY_FUNCTIONS or self.ahead(2).text == "-"
        return self._variable(name, symbol.start, bracketed=may_apply and self.ahead(power).text in ("(", "["))

    def _put_subscript_first(self) -> None:
        """TeX sets x^2_1 as it does x_1^2."""
        power = self._script_length("^")
        if subscript := power and self._script_length("_", power):
            start, middle, end = self.index, self.index + power, self.index + power + subscript
            self.symbols[start:end] = self.symbols[middle:end] + self.symbols[start:middle]

    def _script_length(self, mark: str, offset: int = 0) -> int:
        """In symbols, of the script that starts so far ahead; 0 if none does."""
        length, depth = int(self.ahead(offset).text == mark), 0
        while length and (length == 1 or depth) and (symbol := self.ahead(offset + length).text) != END:
            depth += (symbol == "{") - (symbol == "}")
            length += 1
        return length

    def _special(self, name: str, first: int) -> Term:
        self.special[name] = self.symbols[first].start
        power = self.script() if self.accept("^") else None
        if power and power.kind != "number":
            raise self.two_readings(first, rf"\{name}(x)^{{...}} for a power", "the inverse or derivative by a name")
        value = self.call(name)
        return Term(f"({value.text}^({power.text}))", "function") if power else value

    def _refuse_word(self, first: int) -> None:
        """One that is an operator, the imaginary unit or prose must not pass for a variable."""
        symbol, before = self.symbols[first], self.symbols[first - 1]
        follows = first > 0 and (is_letter(before) or is_digit(before) or before.text in (")", "}", "|", "]"))
        is_text = symbol.word and self.text.startswith((r"\text", r"\mbox"), symbol.start)
        is_operator = symbol.text == r"\operatorname" or (len(symbol.word) > 1 and symbol.word.lower() in FUNCTIONS)
        if is_operator or symbol.word == "i" or (is_text and (follows or self.at_factor)):
            advice = r"put a function's argument in brackets, and write a variable as \mathit{name}"
            raise FormulaError(f"{symbol.word} is not read here", symbol.start, advice)

    def _variable(self, name: str, start: int, *, bracketed: bool) -> Term:
        self.uses.append((name, start, bracketed))
        return Term(f"({marked(start, name)})" if name in ("in", "or") else marked(start, name), "letter")

    def _indexed(self, name: str) -> Term:
        self.expect("_")
        index = self.argument()
        if not self.is_function(name):
            return Term(f"{name}[{index.text}]", "power")
        entry = self.scope[name]
        takes_more = len(getattr(entry, "parameters", None) or getattr(entry, "own", ())) > 1
        return self.call(name, index) if takes_more else Term(f"{name}({index.text})", "power")

    def _derivative(self, name: str, order: int) -> Term:
        start, (x, *others) = self.next.start, self.arguments()
        if others or x.kind != "letter":
            raise FormulaError("a derivative is taken at a variable", start, f"define {name}' as a function")
        return Term("diff(" * order + f"{name}({x.text})" + f", {x.text})" * order, "function")


def _outermost(text: str) -> str:
    """What no bracket encloses."""
    depth, kept = 0, []
    for character in text:
        depth += (character == "(") - (character == ")")
        kept += [character] * (depth == 0)
    return "".join(kept)
