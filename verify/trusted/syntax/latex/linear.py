"""Inner products, gradients, and the numbers that belong to a matrix."""

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.chance import ChanceReader
from lemmacheck.verify.trusted.syntax.latex.pieces import NUMBER, Phrase, marked, shape_with
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BRACKETS, UPRIGHT

_OF_A_MATRIX = {"tr": "trace", "trace": "trace", "det": "det"}
_EIGENVALUES = {"min": "lambda_min", "max": "lambda_max"}


class LinearReader(ChanceReader):
    def of_a_matrix(self) -> Phrase | None:
        symbol, first = self.next, self.index
        word = symbol.word.lower() if symbol.text in UPRIGHT else "det" * (symbol.text == r"\det")
        if word in _OF_A_MATRIX and not self.is_known(symbol.word):
            name, length = _OF_A_MATRIX[word], 1
        elif symbol.text == r"\lambda" and self.ahead(1 + self.script_length("_", 1)).text == "(":
            length = 1 + self.script_length("_", 1)
            end = "".join(part.word or part.text for part in self.unbraced(2, length - 2)).removeprefix("\\")
            # Where there is no matrix, it is a variable's name.
            if end not in _EIGENVALUES or f"lambda_{end}" in self.scope or not any(self.only_arrays()):
                return None
            name = _EIGENVALUES[end]
        else:
            return None
        self.index += length
        uses, is_bracketed = len(self.uses), self.next.text in BRACKETS
        matrix = self.enclosed(BRACKETS[self.take().text], self.sum) if is_bracketed else self.factor()
        if matrix.shape == NUMBER and not matrix.units:
            if name.startswith("lambda") and not self.guide:
                self.index, self.uses[uses:] = first, []
                return None
            raise FormulaError(f"{name} needs a matrix", symbol.start, "declare it in a given, as in A in R^(d x d)")
        if not is_bracketed and self.at_factor and not self.at_operator:
            typed = self.source(first + length)
            raise self.two_readings(self.index, f"{self.source(first, first + length)}({typed}) ...", f"({typed} ...)")
        return Phrase(f"{name}({matrix.text})", "function")

    def only_arrays(self) -> list[str]:
        return [shape.kind for shape in self.declared_shapes() if shape.is_array]

    def inner_product(self) -> Phrase:
        start = self.ahead(-1).start
        x, y = (self.enclosed(end, self.sum) for end in (",", r"\rangle"))
        if self.guide and NUMBER in (x.shape, y.shape):
            raise FormulaError("this is not a vector", start)
        if "matrix" in (x.shape.kind, y.shape.kind):
            self.alike([x, y])
            self.index += self.script_length("_") * (self.script_spelling("_") == "F")
            return Phrase(f"trace(transpose({x.text})*({y.text}))")
        self.put_subscript_first()
        if not self.accept("_"):
            return Phrase(f"dot({x.text}, {y.text})")
        weight = self.script()
        if weight.shape.kind != "matrix":
            raise FormulaError(
                "this inner product is not read", start, "its subscript is a matrix that a given declares"
            )
        return Phrase(f"dot({x.text}, ({weight.text})*({y.text}))")

    def gradient(self) -> Phrase:
        """\\nabla f(x), or \\partial_i f(x) for its component. It is taken in the last argument."""
        head = self.ahead(-1)
        is_partial, below = head.text == r"\partial", self.script_spelling("_").removeprefix("\\")
        is_partial = is_partial or (self.guide is not None and below in ("i", "j"))
        places = self.index_list("_", self.only_size()) if is_partial else []
        self.index += self.script_length("_")
        start, first, indices = self.next.start, self.index, list[Phrase]()
        if self.next.text == "(" and not is_partial:
            name = function = self.bracketed().text
        else:
            name = function = self.decorated_stem() if self.at_name else ""
            if self.next.text == "_" and self.is_known(self.as_label(name)):
                name = function = self.subscripted(name)
            if self.guide and name and not self.is_function(name):
                return self.component(self.guessed(self.guide, name, first, "" if is_partial else below), places)
            if not self.is_function(name):
                raise FormulaError("a function should come here", start, "declare it, as in f: R^d -> R")
            indices, _ = self.leading_indices(name)
        *others, place = *indices, *self.arguments()
        if len(others) > len(indices) and below != place.bare:
            raise FormulaError(
                "this gradient is not read", head.start, r"name its last argument, as in \nabla_y f(x, y)"
            )
        # Among several arguments, or under the chain rule, a subscript may mean another gradient.
        if (
            below
            and not is_partial
            and (below != place.bare and ((self.is_known(below) and below in place.bare) or others[len(indices) :]))
        ):
            raise self.two_readings(self.index - 1, r"\nabla f(...) for the gradient of f", "the chain rule out")
        shape = next(filter(None, reversed(self.inputs(name))), place.shape)
        self.passed_as[place.bare] = shape
        x = self.fresh_name()
        body = f"{name}({', '.join([*(each.text for each in others), x])})"
        if shape == NUMBER and self.is_function(name) and not is_partial:
            return Phrase(f"diff({body}, {x} = {place.text})" if others else f"{name}'({place.text})", "function")
        function = f"({body} for {x} in {shape.space})" if others else marked(start, function)
        return self.component(
            Phrase(f"grad({function}, {place.text})", "function", shape_with(*shape.sizes or ("",))), places
        )
