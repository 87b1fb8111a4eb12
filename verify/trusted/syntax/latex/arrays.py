"""Sums and products in which vectors, their transposes and matrices stand side by side."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.guide import Guide
from lemmacheck.verify.trusted.syntax.latex.names import NameReader
from lemmacheck.verify.trusted.syntax.latex.pieces import ANY, NUMBER, ROW, Phrase, ValueShape, shape_with
from lemmacheck.verify.trusted.syntax.latex.tokens import Glyph
from lemmacheck.verify.trusted.syntax.scope import Scope


class Multiplicand(NamedTuple):
    operator: str  # before it: "*", "/", or "." for a dot that may be an inner product
    phrase: Phrase


def transposed(phrase: Phrase) -> Phrase:
    kind, sizes = phrase.shape
    if kind == "matrix":
        return Phrase(f"transpose({phrase.text})", "power", ValueShape(kind, sizes[::-1]), phrase.units)
    if kind == "row":
        return Phrase(phrase.column, "power", ValueShape("vector", sizes))
    return Phrase(ROW + phrase.text, "power", ValueShape("row", sizes or ("",)))


def _text(factors: Sequence[Multiplicand]) -> str:
    parts = [part for operator, phrase in factors for part in (operator.replace(".", "*"), phrase.column)]
    return "".join(parts[1:] if parts[0] == "*" else ["1", *parts])


def _shape(factors: Sequence[Multiplicand]) -> ValueShape:
    """Of a product that holds no row."""
    shapes = [phrase.shape for _, phrase in factors if phrase.shape != NUMBER]
    arrays = [shape for shape in shapes if shape.is_array]
    if not arrays or (ANY in shapes and arrays[-1].kind == "matrix"):
        return ANY if shapes else NUMBER
    return shape_with(arrays[0].sizes[0], *arrays[-1].sizes[1:])


def _last_array(factors: Sequence[Multiplicand], end: int | None = None) -> int:
    """The place of the last factor before `end` that is not a number, or -1."""
    places = reversed(range(len(factors) if end is None else end))
    return next((k for k in places if factors[k].phrase.shape != NUMBER), -1)


def _with_dots_as_rows(factors: Sequence[Multiplicand]) -> list[Multiplicand]:
    """Ax \\cdot y is (Ax)^T y."""
    done: list[Multiplicand] = []
    last_vector = max((k for k, factor in enumerate(factors) if factor.phrase.shape.kind == "vector"), default=-1)
    has_row = any(factor.phrase.shape.kind == "row" for factor in factors)
    for k, factor in enumerate(factors):
        start = _last_array(done) if factor.operator == "." and k <= last_vector and not has_row else -1
        if start >= 0 and done[start].phrase.shape.kind == "vector":
            while (before := _last_array(done, start)) >= 0 and done[before].phrase.shape.kind == "matrix":
                start = before
            done[start:] = [Multiplicand("*", transposed(Phrase(_text(done[start:]), shape=_shape(done[start:]))))]
        done.append(factor._replace(operator=factor.operator.replace(".", "*")))
    return done


class ArrayReader(NameReader):
    def __init__(self, text: str, symbols: list[Glyph], scope: Scope, guide: Guide | None) -> None:
        super().__init__(text, symbols, scope, guide)
        self.deferred: list[Callable[[], str]] = []
        self._unit_sizes: dict[int, str] = {}

    def defer(self, settle: Callable[[], str]) -> str:
        """A stand-in for the text that `settle` gives once the whole formula has been read."""
        self.deferred.append(settle)
        return f"\1{len(self.deferred) - 1};"

    def only_size(self, kinds: Sequence[str] = ("vector", "matrix")) -> str:
        """The size of every vector and matrix of the claim, if they all have the same."""
        sizes = {size for shape in self.declared_shapes() if shape.kind in kinds for size in shape.sizes}
        return sizes.pop() if len(sizes) == 1 else ""

    def unit(self, position: int, as_variable: Callable[[], str] | None) -> Phrase:
        """An I, whose size is that of what it meets. It may be a variable if the claim declares no matrix."""
        key = len(self.deferred)
        is_matrix = as_variable is None or any(shape.kind == "matrix" for shape in self.declared_shapes())

        def settle() -> str:
            if size := self._unit_sizes.get(key) or (self.only_size() if is_matrix else ""):
                return f"identity({size})"
            if is_matrix or as_variable is None:
                raise FormulaError("the size of this identity is not clear", position, "write I_d")
            return as_variable()

        return Phrase(self.defer(settle), "letter", shape_with("", "") if is_matrix else NUMBER, (key,))

    def alike(self, phrases: Sequence[Phrase]) -> tuple[ValueShape, tuple[int, ...]]:
        """The shape of terms that are added or compared, and the identities among them whose size is still open."""
        shapes = [phrase.shape for phrase in phrases if phrase.shape != NUMBER]
        shape = next((each for each in shapes if each.is_array and all(each.sizes)), shapes[0] if shapes else NUMBER)
        units = tuple(key for phrase in phrases for key in phrase.units)
        if shape.kind == "matrix" and shape.sizes[0]:
            self._unit_sizes |= dict.fromkeys(units, shape.sizes[0])
            return shape, ()
        return shape, units * all(phrase.units for phrase in phrases)

    def added(self, signs: Sequence[str], terms: Sequence[Phrase]) -> Phrase:
        shape, units = self.alike(terms)
        are_rows = all(term.shape.kind == "row" for term in terms)
        text = "".join(sign + (term.column if are_rows else term.text) for sign, term in zip(signs, terms, strict=True))
        return Phrase(ROW * are_rows + text, "sum", shape, units)

    def _sized(self, factors: Sequence[Multiplicand]) -> list[Multiplicand]:
        """With each identity given the size of its neighbour."""
        arrays = [(k, phrase.shape) for k, (_, phrase) in enumerate(factors) if any(phrase.shape.sizes)]
        done = list(factors)
        for k, (operator, phrase) in enumerate(factors):
            if phrase.units and (phrase.shape.is_array or any(shape.kind == "matrix" for _, shape in arrays)):
                before = [shape.sizes[-1] for place, shape in arrays if place < k]
                if size := next((shape.sizes[0] for place, shape in arrays if place > k), "".join(before[-1:])):
                    self._unit_sizes |= dict.fromkeys(phrase.units, size)
                    done[k] = Multiplicand(operator, Phrase(phrase.text, phrase.kind, shape_with(size, size)))
        return done

    def multiplied(self, factors: Sequence[Multiplicand], kind: str) -> Phrase:
        """A row makes an outer product with the vector before it, or else an inner one with the vector after it."""
        if len(factors) == 1:
            return factors[0].phrase
        done, row = list[Multiplicand](), -1
        factors = _with_dots_as_rows(self._sized(factors))
        for k, (operator, phrase) in enumerate(factors):
            before = _last_array(done) if phrase.shape.kind == "row" else -1
            if before >= 0 and row < 0 and done[before].phrase.shape.kind in ("vector", "any"):
                shape = shape_with((done[before].phrase.shape.sizes or ("",))[0], *phrase.shape.sizes)
                done[before:] = [
                    Multiplicand("*", Phrase(f"outer({_text(done[before:])}, {phrase.column})", shape=shape))
                ]
                continue
            if phrase.shape.kind == "row" and (row >= 0 or before >= 0 or operator == "/"):
                raise FormulaError("a transposed vector cannot stand here", self.ahead(-1).start, "check the order")
            done.append(Multiplicand(operator, phrase))
            may_end = row >= 0 and phrase.shape == ANY and all(later.shape.kind != "vector" for _, later in factors[k:])
            if phrase.shape.kind == "row":
                row = len(done) - 1
            elif row >= 0 and (phrase.shape.kind == "vector" or may_end):
                done[row:] = [Multiplicand("*", Phrase(f"dot({done[row].phrase.column}, {_text(done[row + 1 :])})"))]
                row = -1
        if row < 0:
            units = tuple(key for _, phrase in done for key in phrase.units)
            return Phrase(_text(done), kind, _shape(done), units * (_shape(done).kind != "vector"))
        after = _shape(done[row + 1 :])
        if after.kind != "matrix":
            return Phrase(ROW + _text(done), kind, done[row].phrase.shape)
        vector = Multiplicand("*", Phrase(f"transpose({_text(done[row + 1 :])})*{done[row].phrase.column}"))
        return Phrase(ROW + _text([*done[:row], vector]), kind, ValueShape("row", after.sizes[1:]))
