"""Terms that a name starts: a variable, or a function's value, member or derivative."""

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.names import is_digit, is_letter
from lemmacheck.verify.trusted.syntax.latex.terms import MARK, Term, TermReader
from lemmacheck.verify.trusted.syntax.latex.vocabulary import USUALLY_FUNCTIONS
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.syntax.scope import Definition, Vector
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.tree import variable


class NamedReader(TermReader):
    def named(self) -> Term:
        first, symbol = self.index, self.next
        name = self.stem()
        self._put_subscript_first()
        if self.next.text == "_":
            takes_index = self.is_function(name) or isinstance(self.scope.get(name), Vector)
            if takes_index and self.as_label(name) not in self.scope:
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
        power = self.script_length("^")
        if name not in self.scope:
            if name in ("Gamma", "zeta") and self.ahead(power).text == "(":
                return self._special(name, first)
            if symbol.word and (len(symbol.word) > 1 or symbol.text == r"\operatorname") and self.next.text == "(":
                return self.call(name.lower() if len(name) > 2 else name)
            self._refuse_word(first)
        # Nobody brackets one symbol in a product.
        if self.next.text == "(" and self.ahead(2).text in (")", ","):
            product = rf"{self.source(first)} \cdot {self.ahead(1).text}"
            raise self.two_readings(first, product, f"a definition of {name}(x)")
        if name == "d" and canonical(self.next.text) in self.integrated and self.ahead(1).text != "^":
            raise self.two_readings(first, "one differential for each integral", r"d \cdot x for a product")
        is_bracketed = self.ahead(power).text in ("(", "[")
        may_apply = is_bracketed and (not power or name in USUALLY_FUNCTIONS or self.ahead(2).text == "-")
        return self._variable(name, symbol.start, may_apply=may_apply or (name == "Delta" and is_letter(self.next)))

    def _put_subscript_first(self) -> None:
        """TeX sets x^2_1 as it does x_1^2."""
        power = self.script_length("^")
        if subscript := power and self.script_length("_", power):
            start, middle, end = self.index, self.index + power, self.index + power + subscript
            self.symbols[start:end] = self.symbols[middle:end] + self.symbols[start:middle]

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
        if not symbol.word:
            return
        follows = first > 0 and (is_letter(before) or is_digit(before) or before.text in (")", "}", "|", "]"))
        is_text = self.text.startswith((r"\text", r"\mbox"), symbol.start)
        is_upright = len(symbol.word) > 1 and not self.text.startswith(r"\mathit", symbol.start)
        is_operator = symbol.text == r"\operatorname" or (len(symbol.word) > 1 and symbol.word.lower() in FUNCTIONS)
        if (
            is_operator
            or symbol.word in ("i", "d")
            or (is_text and follows)
            or ((is_text or is_upright) and self.at_factor)
        ):
            advice = r"put a function's argument in brackets, and write a variable as \mathit{name}"
            raise FormulaError(f"{symbol.word} is not read here", symbol.start, advice)

    def _indexed(self, name: str) -> Term:
        label, start = self.as_label(name), self.expect("_").start
        index = self.script()
        if not self.is_function(name):
            return Term(f"{name}[{index.text}]", "power")
        self.members[label] = start
        entry = self.scope[name]
        takes_more = len(getattr(entry, "parameters", None) or getattr(entry, "own", ())) > 1
        return self.call(name, index) if takes_more else Term(f"{name}({index.text})", "power")

    def _derivative(self, name: str, order: int) -> Term:
        start, (x, *others) = self.next.start, self.arguments()
        if others or x.kind != "letter":
            raise FormulaError("a derivative is taken at a variable", start, f"define {name}' as a function")
        entry, place = self.scope[name], variable(MARK.sub("", x.text))
        if isinstance(entry, Definition) and place in entry.body.free.difference(entry.parameters or ()):
            advice = f"take it at another variable, or define {name}' as a function"
            raise FormulaError(f"{place.value} is a constant in the definition of {name}", start, advice)
        return Term("diff(" * order + f"{name}({x.text})" + f", {x.text})" * order, "function")
