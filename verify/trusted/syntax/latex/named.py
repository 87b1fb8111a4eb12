"""Terms that a name starts: a variable, or a function's value, member or derivative."""

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.groups import GroupReader
from lemmacheck.verify.trusted.syntax.latex.guide import Application, Guide
from lemmacheck.verify.trusted.syntax.latex.names import is_digit, is_letter
from lemmacheck.verify.trusted.syntax.latex.pieces import NUMBER, Phrase, marked, shape_with
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BOLD, USUALLY_FUNCTIONS
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.syntax.scope import arity, constants_in
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS

_MOST_INDICES = 3  # that a guide is asked about
_HIGHEST_DERIVATIVE = 9


class NamedReader(GroupReader):
    def named(self) -> Phrase:
        first = self.index
        name = self.decorated_stem()
        is_bold = any(symbol.text == BOLD for symbol in self.symbols[first : self.index])
        if name in ("I", "Id") and not self.is_known(name) and (identity := self._identity(name, first, is_bold)):
            return identity
        label = self.as_label(name) if self.next.text == "_" else name
        if is_bold and not (self.shape(name).is_array or self.shape(label).is_array):
            advice = f"add the given '{name} in R^d'"
            self.allow("name", FormulaError(f"{name} is not a vector", self.symbols[first].start, advice), name)
        if self.next.text == "'" and self.is_known(name + "'"):
            name += self.primes()
            label = self.as_label(name) if self.next.text == "_" else name
        is_label = label != name and (self.is_known(label) or label.endswith("_star"))
        if self.inputs(name) and not is_label:
            return self._declared_value(name, first)
        if self.guide and not (is_label and self.is_known(label)) and self._is_left_to_guide(name, first):
            return self.guessed(self.guide, name, first)
        if self.next.text == "_":
            if (self.is_function(name) or self.shape(name).is_array) and not is_label:
                return self._indexed(name, first)
            name = self.subscripted(name)
            if self.inputs(name):
                return self._declared_value(name, first)
        return self._unindexed(name, first)

    def _unindexed(self, name: str, first: int) -> Phrase:
        symbol = self.symbols[first]
        if self.shape(name).is_array and not (self.next.text == "'" and self.is_known(name + "'")):
            return self.variable(name, symbol.start)
        primes = self.primes()
        if primes and self.is_function(name) and name + primes not in self.scope:
            return self._derivative(name, len(primes))
        name += primes
        if self.is_function(name):
            if self.next.text == "^":
                raise self.two_readings(first, f"{name}(x)^2 for a power", f"{name}({name}(x))")
            return self.call(name)._replace(shape=self.shape(name))
        power = self.script_length("^")
        if not self.is_known(name):
            if built_in := self._built_in(name, first):
                return built_in
            self._refuse_word(first)
        # Nobody brackets one symbol in a product.
        if self.next.text == "(" and self.ahead(2).text in (")", ",") and not self.shape(name).is_array:
            product = rf"{self.source(first)} \cdot {self.ahead(1).text}"
            raise self.two_readings(first, product, f"a definition of {name}(x)")
        if name == "d" and canonical(self.next.text) in self.integrated and self.ahead(1).text != "^":
            raise self.two_readings(first, "one differential for each integral", r"d \cdot x for a product")
        return self.variable(name, symbol.start, self._other_meaning(name, first, power))

    def _built_in(self, name: str, first: int) -> Phrase | None:
        symbol = self.symbols[first]
        if name in ("Gamma", "zeta") and self.ahead(self.script_length("^")).text == "(":
            return self._special(name, first)
        is_word = symbol.word and (len(symbol.word) > 1 or symbol.text == r"\operatorname")
        if is_word and self.next.text == "(" and (not self.guide or name.lower() in FUNCTIONS):
            return self.call(name.lower() if len(name) > 2 and name not in FUNCTIONS else name)
        return None

    def _other_meaning(self, name: str, first: int, power: int) -> str:
        """What to write if the name is not a variable here, or "" if nothing suggests that."""
        if self.ahead(power).text in ("(", "[") and (
            not power or name in USUALLY_FUNCTIONS or self.ahead(2).text == "-"
        ):
            return f"define the function {name}"
        if name == "Delta" and is_letter(self.next):
            return "give the increment one letter"
        before = self.symbols[first - 1] if first else self.symbols[-1]
        neighbours = {canonical(symbol.text) for symbol in (before, self.next) if is_letter(symbol)}
        if name.endswith("'") and (is_letter(self.next) or self.next.text == BOLD or name[:-1] in neighbours):
            return f"for a transpose declare {name[:-1]} as a vector or a matrix"
        for suffix in ("star", "bar"):
            if name.endswith(suffix) and name.removesuffix(suffix) in neighbours:
                return r"all numbers are real here; write a conjugate in its parts, and a transpose as ^\top"
        return ""

    def _identity(self, name: str, first: int, is_bold: bool) -> Phrase | None:
        start = self.symbols[first].start
        if self.next.text in ("(", "'") and not is_bold and self.ahead(2).text in (")", ","):
            return None
        if self.next.text != "_":
            is_sure = is_bold or name == "Id"
            may_be_matrix = any(shape.is_array for shape in self.declared_shapes())
            if is_sure or (may_be_matrix and self.next.text != "'"):
                return self.unit(start, None if is_sure else lambda: self.variable(name, start).text)
            return None
        size, shapes = canonical(self.script_spelling("_").replace(" ", "")), list(self.declared_shapes())
        is_plain_label = size.isdigit() and all(shape.kind != "matrix" for shape in shapes) and not is_bold
        if is_plain_label or self.is_known(self.as_label(name)) or all(size not in shape.sizes for shape in shapes):
            return None
        self.index += self.script_length("_")
        return Phrase(f"identity({size})", "power", shape_with(size, size))

    def _special(self, name: str, first: int) -> Phrase:
        self.special[name] = self.symbols[first].start
        power = self.script() if self.accept("^") else None
        if power and power.kind != "number":
            raise self.two_readings(first, rf"\{name}(x)^{{...}} for a power", "the inverse or derivative by a name")
        value = self.call(name)
        return Phrase(f"({value.text}^({power.text}))", "function") if power else value

    def _refuse_word(self, first: int) -> None:
        """One that is an operator, the imaginary unit or prose must not pass for a variable."""
        symbol, before = self.symbols[first], self.symbols[first - 1]
        if not symbol.word:
            return
        if symbol.word in ("i", "j") and self.index == first + 1:
            advice = "all numbers are real here; write the real and the imaginary part apart, and an index in italics"
            raise FormulaError(f"{symbol.word} is not read here", symbol.start, advice)
        follows = first > 0 and (is_letter(before) or is_digit(before) or before.text in (")", "}", "|", "]"))
        is_text = self.text.startswith((r"\text", r"\mbox"), symbol.start)
        is_upright = len(symbol.word) > 1 and not self.text.startswith(r"\mathit", symbol.start)
        is_operator = symbol.text == r"\operatorname" or (
            len(symbol.word) > 1 and symbol.word.lower() in FUNCTIONS.keys() - {"div", "pow"}
        )
        if is_operator or symbol.word == "d" or (is_text and follows) or ((is_text or is_upright) and self.at_factor):
            advice = r"put a function's argument in brackets, and write a variable as \mathit{name}"
            refusal = FormulaError(f"{symbol.word} is not read here", symbol.start, advice)
            if self.at_factor or symbol.word == "d":
                raise refusal
            self.allow("name", refusal, symbol.word)

    def _indexed(self, name: str, first: int) -> Phrase:
        """A component of a vector or a matrix, or a member of a definition or of an undeclared function."""
        if not self.is_function(name):
            whole = self.variable(name, self.symbols[first].start)
            return self.component(whole, self.index_list("_", *whole.shape.sizes))
        self.members[self.as_label(name)] = self.next.start
        found = self.index_list("_", "")
        takes_more = arity(self.scope[name]) > len(found)
        texts = (each.text for each in (*found, *(self.arguments() if takes_more else ())))
        return Phrase(f"{name}({', '.join(texts)})", "function" if takes_more else "power", self.shape(name))

    def leading_indices(self, name: str) -> tuple[list[Phrase], list[Phrase]]:
        """The indices of a declared sequence, below it and then above it, and those of a component of its member."""
        inputs, sizes = self.inputs(name), self.shape(name).sizes
        count = next((k for k, shape in enumerate(inputs) if shape), len(inputs))
        above = self.unbraced(self.script_length("_") + 1, self.script_length("^", self.script_length("_")) - 1)
        is_above = bool(count and above) and (above[0].text, above[-1].text) == ("(", ")")
        found = list[Phrase]()
        if self.next.text == "_":
            self.members[self.as_label(name)] = self.next.start
            found = self.index_list("_", *[""] * (count - is_above), *sizes)
        if self.next.text == "^" and (is_above or len(found) < count):
            top = self.index_list("^", "")
            found[count - len(top) : count - len(top)] = top
        return (found[:count], found[count:]) if count else (found, [])

    def _declared_value(self, name: str, first: int) -> Phrase:
        inputs, start = self.inputs(name), self.symbols[first].start
        self.variable(name, start)
        primes = self.primes()
        indices, places = self.leading_indices(name)
        if inputs[0] and indices and self.shape(name).is_array:
            indices, places = [], indices
        primes += self._derivative_order() if len(indices) < len(inputs) else ""
        uses = len(self.uses)
        if len(indices) < len(inputs) and self.next.text == "^":
            raise self.two_readings(first, f"{name}(x)^2 for a power", f"{name}({name}(x))")
        arguments = self.arguments() if len(indices) < len(inputs) else []
        if arguments and not any(inputs):
            self.note_indices(arguments, (), uses)
        self.passed_as |= {
            each.bare: shape for each, shape in zip((*indices, *arguments), inputs, strict=False) if shape
        }
        head, texts = marked(start, name), [each.text for each in (*indices, *arguments)]
        text = f"{head}{primes}({', '.join(texts)})"
        if primes and len(texts) > 1:
            x = self.fresh_name()
            text = f"{head}({', '.join([*texts[:-1], x])})"
            text = "diff(" * len(primes) + text + f", {x})" * (len(primes) - 1) + f", {x} = {texts[-1]})"
        return self.component(Phrase(text, "function" if arguments else "power", self.shape(name)), places)

    def _derivative_order(self) -> str:
        """As primes, from g'' or g^{(3)}."""
        order = self.script_spelling("^").removeprefix("( ").removesuffix(" )")
        if self.ahead(2).text == "(" and order.isdecimal() and int(order[:3]) <= _HIGHEST_DERIVATIVE:
            self.index += self.script_length("^")
            return "'" * int(order)
        return self.primes()

    def fresh_name(self) -> str:
        """For a variable that the transcription binds, and that the formula cannot hold."""
        return next(
            name for k in range(len(self.text)) if not self.is_known(name := "u" + "'" * k) and name not in self.text
        )

    def _derivative(self, name: str, order: int) -> Phrase:
        start, (x, *others) = self.next.start, self.arguments()
        if others:
            raise FormulaError("a derivative is taken of a function of one number", start, r"write \frac{d}{dx}")
        if x.kind != "letter":
            return Phrase(name + "'" * order + f"({x.text})", "function")
        if x.bare in constants_in(self.scope[name]):
            advice = f"take it at another variable, or define {name}' as a function"
            raise FormulaError(f"{x.bare} is a constant in the definition of {name}", start, advice)
        return Phrase("diff(" * order + f"{name}({x.text})" + f", {x.text})" * order, "function")

    def _is_left_to_guide(self, name: str, first: int) -> bool:
        if self.next.text == "_" and self.as_label(name).endswith("_star"):
            return True
        if self.is_function(name):
            return False
        if self.shape(name).is_array and self.next.text == "_":
            about = self.script_spelling("_")
            return bool(self.choose("component", first, "a component", "a member", name=name, about=about))
        if self.shape(name).is_array and self.next.text == "(":
            return True
        return self.shape(name) == NUMBER and (
            name != "e"
            or self.next.text != "^"
            or (self.script_length("^") == len("^{(k)}") and self.ahead(2).text == "(")
        )

    def guessed(self, guide: Guide, name: str, first: int, gradient: str | None = None) -> Phrase:
        """A name that the scope does not explain, with the indices and arguments that the guide grants it."""
        indices = list[Phrase]()
        if built_in := not self.is_known(name) and self._built_in(name, first):
            return built_in
        name += self.primes()
        self.put_subscript_first()
        if self.next.text == "_":
            about = self.script_spelling("_")
            if self.choose("subscript", first, "a label", "an index", name=name, about=about):
                indices += self.index_list("_", *[""] * _MOST_INDICES)
            else:
                name = self.subscripted(name.rstrip("'")) + "'" * name.count("'")
        name += self.primes()
        about = self.script_spelling("^")
        if about and self.choose("superscript", first, "a power", "an index", name=name, about=about):
            indices += self.index_list("^", "")
        power, arguments = self.script_length("^"), list[Phrase]()
        if self.ahead(power).text == "(":
            end = max(self.outermost(self.index + power + 1))
            about = self.source(self.index + power, end + 1)
            if self.choose("application", first, "a product", "a function's value", name=name, about=about):
                # f^2(x) is f(x)^2.
                middle = self.index + power
                self.symbols[self.index : end + 1] = self.symbols[middle : end + 1] + self.symbols[self.index : middle]
                arguments = self.arguments()
        if any(each.kind == "condition" or each.shape.kind == "row" for each in arguments):
            raise FormulaError(f"{name} takes an argument that is not a value", self.symbols[first].start)
        start = self.symbols[first].start
        if not indices and not arguments and gradient is None:
            if self.is_known(name):
                return self.variable(name, start)
            if self.next.text != "(":
                self._refuse_word(first)
        # The members and values of a variable that is bound depend on it.
        arguments += [self.variable(name, start)] if name in self.bound else []
        return self.from_guide(
            guide.applied(Application(name, start, tuple(indices), tuple(arguments), gradient)), start
        )
