"""The sets that stand after \\in: intervals, integers, lists, and spaces of vectors and matrices."""

from dataclasses import dataclass

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.named import NamedReader
from lemmacheck.verify.trusted.syntax.latex.pieces import MARK, NUMBER, ValueShape, shape_with
from lemmacheck.verify.trusted.syntax.latex.terms import Nesting

_LETTERS = {"ℤ": "Z", "ℝ": "R", "ℕ": "N"}
_CONES = {"+": "psd", "+ +": "pd"}
_LONGEST_NUMERAL = 20


@dataclass
class WrittenSet:
    shape: ValueShape = NUMBER
    is_whole: bool | None = None  # None if the notation does not say whether it holds only integers
    lower: str = ""  # each end is empty if there is none
    upper: str = ""
    is_open: tuple[bool, bool] = (False, False)
    items: tuple[str, ...] = ()  # if they are listed
    property: str = ""  # that its matrices have

    def interval(self) -> str:
        opens, closes = self.is_open[0] or not self.lower, self.is_open[1] or not self.upper
        return f"{'[('[opens]}{self.lower or '-oo'}, {self.upper or 'oo'}{'])'[closes]}"

    def holds(self, x: str) -> str:
        """The condition that x is in it."""
        if self.items:
            return f"({' or '.join(f'{x} == {item}' for item in self.items)})"
        if not self.is_whole:
            member = f"{x} in {self.interval() if self.lower or self.upper else self.shape.space}"
            return f"{member} and {self.property}({x})" if self.property else member
        below, above = ("<" if is_open else "<=" for is_open in self.is_open)
        if self.lower and self.upper:
            return f"({x} in Z and {self.lower} {below} {x} {above} {self.upper})"
        if self.lower or self.upper:
            bound = f"{below.replace('<', '>')} {self.lower}" if self.lower else f"{above} {self.upper}"
            return f"({x} in Z and {x} {bound})"
        return f"{x} in Z"

    def bounded(self, relation: str, end: str) -> "WrittenSet":
        """The same domain, whose members now stand in this relation to the end."""
        if relation[0] == ">":
            self.lower, self.is_open = end, (relation == ">", self.is_open[1])
        else:
            self.upper, self.is_open = end, (self.is_open[0], relation == "<")
        return self


class SetReader(NamedReader):
    def domain(self) -> WrittenSet:
        if opener := self.accept("(", "["):
            with self.inside(Nesting()):
                lower = self.sum()
                if opener.text == "[" and self.accept("]"):
                    return WrittenSet(is_whole=True, lower="1", upper=lower.text)
                self.expect(",")
                upper = self.sum()
            return WrittenSet(
                NUMBER, False, lower.text, upper.text, (opener.text == "(", self.expect(")", "]").text == ")")
            )
        if self.accept(r"\{"):
            listed = self.listed()
            self.expect(r"\}")
            return listed
        return self._lettered()

    def _letter(self) -> str:
        self.unbrace_name()
        self.accept(r"\mathbf")
        symbol = self.take()
        return _LETTERS.get(symbol.text, symbol.word or symbol.text)

    def _sizes(self) -> ValueShape:
        """What the superscript of R says."""
        if not (self.ahead(1).text == "{" and r" * " in self.script_spelling("^")):
            self.expect("^")
            return shape_with(self.argument().text)
        self.index += 2
        with self.inside(Nesting()):
            rows = self.factor().text
            self.expect("*")
            columns = self.factor().text
        self.expect("}")
        return shape_with(rows, columns)

    def _lettered(self) -> WrittenSet:
        first, name = self.index, self._letter()
        self.put_subscript_first()
        sign = self.script_spelling("_") or self.script_spelling("^")
        if name == "S" and sign in _CONES and self.script_length("^", self.script_length("_")):
            self.index += self.script_length("_") + 1
            size = self.argument().bare
            return WrittenSet(shape_with(size, size), property=_CONES[sign])
        if name not in ("Z", "R", "N"):
            advice = r"write \mathbb{Z}, \mathbb{R}, \mathbb{R}^d, [n] or an interval"
            raise FormulaError("this set is not read", self.symbols[first].start, advice)
        domain, numbers = WrittenSet(is_whole=name != "R"), rf"\mathbb{{{name.replace('N', 'Z')}}}"
        if sign == "+ +" or (name == "N" and sign in ("+", "*", "0")):
            domain.bounded(">=" if sign == "0" else ">", "0")
        elif sign == "+" or (name == "N" and not sign):
            domain.bounded((">=", ">")[self.choose("half-line", first, numbers + r"_{\ge 0}", numbers + "_{> 0}")], "0")
        elif self.accept("_"):
            self.expect("{")
            relation = self.expect("<", "<=", ">", ">=").text
            if name == "N" and relation[0] == "<":
                raise self.two_readings(first, r"\{0, \dots, n\}", r"\{1, \dots, n\}")
            return self._unraised(domain.bounded(relation, self.enclosed("}", self.sum).text))
        else:
            if sign and name != "R":
                raise self.unexpected("the components of a vector are real")
            shape = self._sizes() if sign else NUMBER
            domain.shape = shape._replace(sizes=tuple(MARK.sub("", size) for size in shape.sizes))
            return domain
        self.index += self.script_length("_") or self.script_length("^")
        return self._unraised(domain)

    def _unraised(self, domain: WrittenSet) -> WrittenSet:
        if self.next.text == "^":
            raise self.unexpected(r"declare the vector in \mathbb{R}^d, and bound its components in another given")
        return domain

    def listed(self) -> WrittenSet:
        """Values between commas, or integers that dots stand among."""
        start, items = self.next.start, list[str]()
        with self.inside(Nesting()):
            while not items or (("..." not in items[:-1] or self.ahead(1).text == r"\dots") and self.accept(",")):
                items.append("..." if self.accept(r"\dots") else self.sum().text)
                if items[-1] == "..." and self.at_factor:
                    items.append(self.sum().text)
        if "..." not in items:
            return WrittenSet(items=tuple(items))
        dots = items.index("...")
        first = [MARK.sub("", item) for item in items[:dots]]
        is_numeral = bool(first) and first[0].isdecimal() and len(first[0]) < _LONGEST_NUMERAL
        counted = [str(int(first[0]) + k) if is_numeral else f"{first[0]} + {k}" for k in range(1, len(first))]
        if first[1:] != counted or len(items) > dots + 2 or len(items) == 1:
            raise FormulaError("this set is not read", start, r"write \{1, \dots, n\}")
        return WrittenSet(is_whole=True, lower=items[0] if dots else "", upper="".join(items[dots + 1 :]))

    def member(self, x: str) -> str:
        domain = self.domain()
        self.refuse_growth(len(x) * len(domain.items))
        return domain.holds(x)

    def at_counting(self, place: int) -> bool:
        """Whether 1, ..., n or the like starts at the place."""
        commas = 0
        for each in self.outermost(place):
            text = self.symbols[each].text
            commas += text == ","
            if text == r"\dots":
                return self.symbols[each - 1].text == ","
            if commas > 3 or text in ("=", "<", "<=", ">", ">=", "in"):
                break
        return False
