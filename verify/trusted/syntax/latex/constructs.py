"""Terms that a command starts: fractions, roots, functions, sums, integrals and cases."""

import re

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.named import NamedReader
from lemmacheck.verify.trusted.syntax.latex.names import is_d, is_letter
from lemmacheck.verify.trusted.syntax.latex.terms import MARK, Level, Term, is_derivative
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BRACKETS, OPERATORS
from lemmacheck.verify.trusted.syntax.names import canonical


class ConstructReader(NamedReader):
    _operand_start = -1  # of the latest argument that has no brackets

    def construct(self) -> Term | None:
        symbol = self.next
        name = symbol.word if symbol.text in (r"\text", r"\operatorname") else symbol.text.removeprefix("\\")
        if name in OPERATORS and name not in self.scope:
            return self._operator(name)
        if name in ("max", "min"):
            self.take()
            if self.next.text not in BRACKETS:
                raise self.unexpected(rf"list the values, as in \{name}\{{a, b\}}")
            return self.call(name)
        if symbol.text == r"\Pr" or (symbol.text == r"\mathbb" and symbol.word in ("E", "P")):
            return self._average()
        if not symbol.text.startswith("\\"):
            return None
        read = {
            r"\frac": self._fraction,
            r"\sqrt": self._root,
            r"\binom": lambda: Term(f"binomial({self.argument().text}, {self.script().text})"),
            r"\sum": self._series,
            r"\prod": self._series,
            r"\int": self._integral,
            r"\langle": self._inner_product,
            r"\begin{cases}": self._cases,
        }.get(symbol.text)
        if read is None:
            return None
        self.take()
        return read()

    def _average(self) -> Term:
        """In many books E(X - m)^2 is the variance."""
        kind, first, inner = self.take().word or "P", self.index, self.arguments()
        is_round = self.symbols[first].text == "("
        if (
            kind == "E"
            and self.next.text in ("^", "!")
            and (inner[0].kind == "sum" or (is_round and inner[0].kind != "letter"))
        ):
            raise self.two_readings(self.index, r"\mathbb{E}[(...)^2]", r"(\mathbb{E}[...])^2")
        return Term(f"{kind}[{', '.join(term.text for term in inner)}]", "function")

    def _operator(self, name: str) -> Term:
        first = self.index
        self.take()
        scripts = self._scripts()
        base, power = scripts.get("_"), scripts.get("^")
        head = self.source(first)
        if base and name != "log":
            raise FormulaError(f"{name} takes no subscript", self.symbols[first].start)
        if power and MARK.sub("", power.text).lstrip()[0] in "-(":
            raise self.two_readings(first, rf"(\{name} x)^{{...}}", "the inverse or the iterate by its name")
        inner, kind = self._operand(head, is_exp=name == "exp")
        text = OPERATORS[name].replace("#", inner.text)
        if base:
            plain = MARK.sub("", base.text)
            text = f"log{plain}({inner.text})" if plain in ("2", "10") else f"({text}/log({base.text}))"
        return Term(f"(({text})^({power.text}))" if power else text, kind)

    def _operand(self, head: str, *, is_exp: bool) -> tuple[Term, str]:
        """A function's argument. Without brackets it is a number and letters, as in \\sin 2\\pi x."""
        first = self.index
        if self.next.text in BRACKETS:
            inner = self.enclosed(BRACKETS[self.take().text], self.sum)
            if self.next.text in ("^", "!") and not is_exp and inner.kind not in ("letter", "number"):
                typed, mark = self.source(first), "^2" if self.next.text == "^" else "!"
                raise self.two_readings(self.index, f"({head}{typed}){mark}", f"{head}({typed}{mark})")
            return inner, "function"
        is_nested, is_simple = self.at_operator, self.at_number or self.at_name
        is_closed = self.next.text in ("|", r"\lvert", r"\lfloor", r"\lceil")
        is_braced, self._operand_start = self.next.text == "{", first
        factors = [self.factor()]
        if is_braced and factors[0].kind == "power" and self.ahead(-1).text != "}" and not is_exp:
            raise self.two_readings(first, f"({head} x)^2", f"{head}(x^2)")
        is_simple = is_simple and factors[0].kind != "function"
        while not is_nested and self.at_factor and not self.at_operator:
            middle, symbol = self.index, self.next
            joins = is_simple and is_letter(symbol) and symbol.text != "e" and not symbol.space
            factors.append(self.factor())
            if not joins or factors[-1].kind == "function":
                a, b = self.source(first, middle), self.source(middle)
                raise self.two_readings(middle, f"{head}({a}) {b}", f"{head}({a} {b})")
        kind = "function" if is_closed else "open"
        return Term("*".join(factor.text for factor in factors)), factors[0].kind if is_nested else kind

    def _scripts(self) -> dict[str, Term]:
        found: dict[str, Term] = {}
        while mark := self.accept(*({"_", "^"} - found.keys())):
            found[mark.text] = self.script()
        return found

    def _fraction(self) -> Term:
        level = self.levels[-1]
        if slope := self._slope():
            return slope
        if level.integral and self.accept("{"):
            with self.inside(Level(integral=True)):
                above = Term("1") if self.at_differential else self._group()
                if self.at_differential and above.kind != "sum":
                    level.differential = self._differential()
            self.expect("}")
        else:
            above = self.argument()
        return Term(f"(({above.text})/({self.script().text}))", "fraction")

    def _slope(self) -> Term | None:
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
        x = self._variable(canonical(below[1].text), below[1].start)
        body = self.index = self.index + top + bottom
        text = self.factor().text
        if self.at_factor or self.next.text in ("*", "/"):
            typed = self.source(body)
            raise self.two_readings(self.index, rf"(\frac{{d}}{{dx}} {typed}) ...", rf"\frac{{d}}{{dx}} ({typed} ...)")
        return Term(f"diff({text}, {x.text})")

    def _root(self) -> Term:
        if not self.accept("["):
            return Term(f"sqrt({self.script().text})")
        index = self.enclosed("]", self.sum)
        return Term(f"root({self.script().text}, {index.text})")

    def _inner_product(self) -> Term:
        return Term("dot({}, {})".format(*(self.enclosed(end, self.sum).text for end in (",", r"\rangle"))))

    def _series(self) -> Term:
        head = self.ahead(-1)
        is_linear = head.text == r"\sum" and self.ahead(-2).text != "/" and self.index - 1 != self._operand_start
        upper = self.script().text if self.accept("^") else ""
        if not (self.accept("_") and self.accept("{") and self.at_name):
            raise self.unexpected(f"write {head.text}_{{k=1}}^{{n}}")
        index, relation = self.stem(alone=True), self.expect("=", ">=").text
        lower = self.enclosed("}", self.sum)
        if relation == ">=" and not upper and MARK.sub("", lower.text).isdigit():
            upper = "oo"
        elif relation == ">=":
            raise FormulaError("this range is not read", head.start, f"write {head.text}_{{k=1}}^{{n}}")
        elif not upper:
            self.expect("^")
            upper = self.script().text
        outer, uses = self.levels[-1], len(self.uses)
        self.bound.append(index)
        with self.inside(Level(outer.bar, outer.integral, binder=head.text, is_linear=is_linear)) as level:
            body = self._signed(self.product)
        outer.differential = level.differential
        self._bind(self.bound.pop(), uses, head.text)
        name = "sum" if head.text == r"\sum" else "product"
        return Term(f"{name}({body.text}, {index}, {lower.text}, {upper})")

    def _bind(self, name: str, uses: int, binder: str) -> None:
        if name in ("e", "pi") or name in self.scope:
            raise FormulaError(f"{name} has a meaning already", self.ahead(-1).start, "choose another index")
        self.uses[uses:] = [use for use in self.uses[uses:] if use.name != name]
        self.indices[name] = binder

    def _differential(self) -> str:
        self.take()
        name = self.stem(alone=True)
        return self.subscripted(name) if self.next.text == "_" else name

    def _integral(self) -> Term:
        head, limits = self.ahead(-1), self._scripts()
        if len(limits) < 2:
            raise FormulaError("an integral needs both limits", head.start, r"write \int_a^b")
        uses = len(self.uses)
        with self.inside(Level(integral=True)) as level:
            body = Term("1") if self.at_differential else self.sum()
            if not level.differential and not self.at_differential:
                raise self.unexpected("the integral's differential, such as dx, should come here")
            is_open = bool(level.differential) or body.text == "1"
            x = level.differential or self._differential()
        if any(re.fullmatch(rf"\w+_{re.escape(x)}", name) and name not in self.scope for name, *_ in self.uses[uses:]):
            raise FormulaError(f"a name has the index {x}, but is not a function", head.start, "define it as one")
        runs_on = is_open or "d" in (self.next.text, self.next.word) or self.next.text == "("
        if self.at_factor and self.next.text != r"\int" and runs_on:
            raise self.two_readings(self.index, "the differential last", "brackets round the integral")
        self._bind(x, uses, head.text * is_open)
        self.integrated.add(x)
        return Term(f"integral({body.text}, {x}, {limits['_'].text}, {limits['^'].text})")

    def _cases(self) -> Term:
        parts: list[str] = []
        with self.inside(Level()):
            while self.next.text != r"\end{cases}":
                if len(parts) % 2:
                    raise self.unexpected("`otherwise` is the last case")
                parts.append(self.sum().text)
                self.accept(",")
                self.expect("&")
                word = self.next.word.rstrip(",.")
                if word in ("if", "for", "when", "otherwise", "else"):
                    self.take()
                if word not in ("otherwise", "else"):
                    parts.append(self.condition().text)
                self.accept(",", ".", ";")
                if self.next.text != r"\end{cases}":
                    self.expect("\\\\")
        self.take()
        # Where no case applies there is no value.
        return Term(f"piecewise({', '.join(parts if len(parts) % 2 else [*parts, '0/0'])})")
