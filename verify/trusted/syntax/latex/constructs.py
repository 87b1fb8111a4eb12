"""What starts a factor, and the terms that a command starts: fractions, roots, functions, derivatives and cases."""

from collections.abc import Callable

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.linear import LinearReader
from lemmacheck.verify.trusted.syntax.latex.names import is_d, is_letter
from lemmacheck.verify.trusted.syntax.latex.pieces import Phrase
from lemmacheck.verify.trusted.syntax.latex.terms import Nesting, is_derivative
from lemmacheck.verify.trusted.syntax.latex.vocabulary import (
    BOLD,
    BRACKETS,
    ENDS_PRODUCT,
    FENCES,
    HINTS,
    OPERATORS,
    PROSE,
    UPRIGHT,
)
from lemmacheck.verify.trusted.syntax.names import canonical


class ConstructReader(LinearReader):
    def atom(self) -> Phrase:
        symbol = self.next
        if symbol.text == "{":
            return self.braced()
        if symbol.text in BRACKETS:
            return self.bracketed()
        if symbol.text in FENCES:
            return self.fenced()
        if self.accept(r"\infty"):
            return Phrase("oo")
        with self.inside(self.levels[-1]):
            if constructed := self.chance() or self.of_a_matrix() or self._construct():
                return constructed
        if (symbol.text, self.ahead(1).text) == (BOLD, "0"):
            self.take()
        if self.at_number:
            return Phrase(self.number(), "number")
        if self.at_name and symbol.word not in PROSE:
            return self.named()
        if symbol.text in HINTS or (symbol.text[1:].isalpha() and symbol.text not in ENDS_PRODUCT):
            advice = HINTS.get(symbol.text, "define it, or write it out")
            raise FormulaError(f"{self.text[symbol.start : symbol.end]} is not read", symbol.start, advice)
        raise self.unexpected("a number, a name or a bracket should come here")

    def _construct(self) -> Phrase | None:
        symbol = self.next
        name = symbol.word if symbol.text in UPRIGHT else symbol.text.removeprefix("\\")
        if name in OPERATORS and name not in self.scope:
            return self._operator(name)
        if name in ("max", "min", "sup", "inf", "lim") and symbol.text in UPRIGHT and self.ahead(1).text == "_":
            self.symbols[self.index] = symbol = symbol._replace(text="\\" + name, word="")
        if name in ("max", "min") and not self.at_binder:
            self.take()
            if self.next.text not in BRACKETS:
                raise self.unexpected(rf"list the values, as in \{name}\{{a, b\}}")
            return self.call(name)
        if not symbol.text.startswith("\\"):
            return None
        readers: dict[str, Callable[[], Phrase]] = {
            r"\frac": self._fraction,
            r"\sqrt": self._root,
            r"\binom": lambda: Phrase(f"binomial({self.argument().text}, {self.script().text})"),
            **dict.fromkeys((r"\sum", r"\prod"), self.series),
            **dict.fromkeys((r"\max", r"\min", r"\sup", r"\inf"), self.extreme),
            **dict.fromkeys((r"\nabla", r"\partial"), self.gradient),
            r"\lim": self.limit,
            r"\int": self.integral,
            r"\langle": self.inner_product,
            r"\begin{cases}": self._cases,
            r"\left.": self._slope_at,
        }
        if symbol.text not in readers:
            return None
        self.take()
        return readers[symbol.text]()

    def _operator(self, name: str) -> Phrase:
        first = self.index
        self.take()
        scripts = self.scripts()
        base, power = scripts.get("_"), scripts.get("^")
        head = self.source(first)
        if base and name != "log":
            raise FormulaError(f"{name} takes no subscript", self.symbols[first].start)
        if power and power.bare.lstrip()[0] in "-(":
            raise self.two_readings(first, rf"(\{name} x)^{{...}}", "the inverse or the iterate by its name")
        inner, kind = self._operand(head, is_exp=name == "exp")
        if inner.shape.is_array:
            raise FormulaError(f"{name} takes a number", self.symbols[first].start)
        text = OPERATORS[name].replace("#", inner.text)
        if base:
            text = f"log{base.bare}({inner.text})" if base.bare in ("2", "10") else f"({text}/log({base.text}))"
        return Phrase(f"(({text})^({power.text}))" if power else text, kind)

    def _operand(self, head: str, *, is_exp: bool) -> tuple[Phrase, str]:
        """A function's argument. Without brackets it is a number and letters, as in \\sin 2\\pi x."""
        first = self.index
        if self.next.text in BRACKETS:
            inner = self.enclosed(BRACKETS[self.take().text], self.sum)
            if self.next.text in ("^", "!") and not is_exp and inner.kind not in ("letter", "number"):
                typed, mark = self.source(first), "^2" if self.next.text == "^" else "!"
                if self.choose("power", self.index, f"({head}{typed}){mark}", f"{head}({typed}{mark})", about=mark):
                    self.reread(first, self.index + max(self.script_length("^"), 1), "(", ")")
            return inner, "function"
        is_nested, is_simple = self.at_operator, self.at_number or self.at_name
        is_closed = self.next.text in ("|", r"\lvert", r"\lfloor", r"\lceil")
        if self.next.text == "{" and self.ahead(self.argument_length()).text == "^" and not is_exp:
            if not self.choose("power", first, f"({head} x)^2", f"{head}(x^2)", about="^2"):
                self.reread(first, first + self.argument_length(), "(", ")", replacing=True)
        self.last_operand = first
        factors = [self.factor()]
        is_simple = is_simple and factors[0].kind != "function"
        while not is_nested and self.at_factor and not self.at_operator:
            middle, symbol, uses = self.index, self.next, len(self.uses)
            joins = is_simple and is_letter(symbol) and symbol.text != "e" and not symbol.space
            factor = self.factor()
            if not joins or factor.kind == "function":
                a, b = self.source(first, middle), self.source(middle)
                if not self.choose("argument", middle, f"{head}({a}) {b}", f"{head}({a} {b})"):
                    self.index, self.uses[uses:] = middle, []
                    break
            factors.append(factor)
        self.last_operand = first
        shape = next((factor.shape for factor in factors if factor.shape.is_array), factors[0].shape)
        kind = factors[0].kind if is_nested else "function" if is_closed else "open"
        return Phrase("*".join(factor.text for factor in factors), shape=shape), kind

    def _fraction(self) -> Phrase:
        level = self.levels[-1]
        if slope := self._slope():
            return slope
        if level.integral and self.accept("{"):
            with self.inside(Nesting(integral=True)):
                above = Phrase("1") if self.at_differential else self.group()
                if self.at_differential and above.kind != "sum":
                    level.differential = self.differential()
            self.expect("}")
        else:
            above = self.argument()
        start, below = self.next.start, self.script()
        if below.shape.is_array:
            raise FormulaError(
                f"nothing can be divided by a {below.shape.kind}", start, "a matrix has an inverse, A^{-1}"
            )
        return above.within("((", f")/({below.text}))", "fraction")

    def _slope(self) -> Phrase | None:
        """A fraction that is a derivative."""
        if not any(is_d(symbol) or symbol.text == r"\partial" for symbol in self.unbraced(0, 4)[:1]):
            return None
        top = self.argument_length()
        bottom = self.argument_length(top)
        above, below = self.unbraced(0, top), self.unbraced(top, bottom)
        if not is_derivative(above, below):
            return None
        if len(above) > 1 or len(below) > 2 or not is_letter(below[1]):
            raise self.two_readings(self.index - 1, r"\frac{d}{dx} before what is derived", r"d \cdot x for a product")
        x = self.variable(canonical(below[1].text), below[1].start)
        start = self.index = self.index + top + bottom
        outer, self.bound = self.bound, {**self.bound, x.bare: x.shape} if self.guide else self.bound
        body = self.factor()
        self.bound = outer
        if self.at_factor or self.next.text in ("*", "/"):
            typed = self.source(start)
            raise self.two_readings(self.index, rf"(\frac{{d}}{{dx}} {typed}) ...", rf"\frac{{d}}{{dx}} ({typed} ...)")
        return body.within("diff(", f", {x.text})", "compound")

    def _slope_at(self) -> Phrase:
        """A derivative between an invisible bracket and a bar, under which stands the place where it is taken."""
        start = self.ahead(-1).start
        if not (self.accept(r"\frac") and (slope := self._slope()) and self.accept(r"\rvert")):
            raise FormulaError("an invisible bracket is not read", start, "write both brackets")
        for mark in "_{":
            self.expect(mark)
        if not slope.bare.endswith(f", {self.plain_name()})"):
            raise FormulaError("this is not the variable of the derivative", self.ahead(-1).start)
        self.expect("=")
        return slope._replace(text=f"{slope.text[:-1]} = {self.enclosed('}', self.sum).text})")

    def _root(self) -> Phrase:
        start = self.ahead(-1).start
        index = self.enclosed("]", self.sum) if self.accept("[") else None
        inner = self.script()
        if inner.bare == "-1" and not index:
            raise FormulaError("the imaginary unit is not read", start, HINTS[r"\imath"])
        return Phrase(f"root({inner.text}, {index.text})" if index else f"sqrt({inner.text})")

    def _cases(self) -> Phrase:
        parts: list[Phrase] = []
        with self.inside(Nesting()):
            while self.next.text != r"\end{cases}":
                if len(parts) % 2:
                    raise self.unexpected("`otherwise` is the last case")
                parts.append(self.sum())
                self.accept(",")
                self.expect("&")
                word = self.next.word.strip(",. ").lower()
                is_last = word in ("otherwise", "else", "o.w", "elsewhere")
                if is_last or word in ("if", "for", "when"):
                    self.take()
                if not is_last:
                    parts.append(self.condition())
                    if parts[-1].kind != "condition":
                        raise self.unexpected("a condition should come here")
                self.accept(",", ".", ";")
                if self.next.text != r"\end{cases}":
                    self.expect("\\\\")
        self.take()
        # Where no case applies there is no value.
        texts = [part.text for part in parts] + ["0/0"] * (1 - len(parts) % 2)
        return Phrase(f"piecewise({', '.join(texts)})", shape=self.alike(parts[::2])[0])
