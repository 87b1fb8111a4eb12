"""Sums, products, powers and components, of numbers, vectors and matrices."""

from lark import Token

from lemmacheck.verify.trusted.syntax import ambiguities
from lemmacheck.verify.trusted.syntax.building.core import Core, NumberIndexed, numeral, refuse_deep
from lemmacheck.verify.trusted.syntax.grammar import (
    FormulaError,
    Parsed,
    first_token,
    is_name,
    kind_of,
    lowered,
    start_of,
    unsigned,
)
from lemmacheck.verify.trusted.syntax.names import canonical, is_built_in
from lemmacheck.verify.trusted.written.operations import OO, make, zero_of
from lemmacheck.verify.trusted.written.tree import INFINITY, TWO, ZERO, Sort, SortError, Term, number

TRANSPOSE_MARKS = ("T", "top")


def _product(factors: list[Term]) -> Term:
    return make("mul", *factors) if len(factors) > 1 else factors[0]


def _need_like(first: Term, other: Term, parsed: Parsed, op: str) -> None:
    """So that a mismatch is named at the operand that does not fit."""
    try:
        make(op, first, other)
    except SortError as error:
        raise FormulaError(error.message, start_of(parsed), error.suggestion) from None


def norm_of(vector: Term, order: Term = TWO) -> Term:
    if vector.sort.kind == "matrix":
        raise SortError("a matrix has several norms", "write opnorm(A) or frobenius(A)")
    need_vectors(vector)
    if (order.sort == INFINITY and order is not OO) or ((p := numeral(order)) and p.value <= 0):
        raise SortError("the order of a norm is a positive number or oo")
    return make("norm", vector, order)


def as_sort(term: Term, sort: Sort) -> Term:
    """The numeral 0 serves for the zero of any sort."""
    return zero_of(sort) if term is ZERO else term


def with_zeros(terms: list[Term]) -> list[Term]:
    sized = next((term.sort for term in terms if term.sort.sizes), None)
    return [as_sort(term, sized) for term in terms] if sized else terms


def need_vectors(*terms: Term) -> None:
    if not all(term.sort.sizes for term in terms):
        raise SortError("a number stands where a vector should", "declare vectors in a given, as in x in R^d")


class Arithmetic(Core):
    def _tight(self, parsed: Parsed, *, any_value: bool = False) -> Term:
        """Where only one factor can stand, which tX, with X random, is not."""
        result, bare = self.value(parsed) if any_value else self.term(parsed), unsigned(parsed)
        if result.random and is_name(bare) and canonical(first_token(bare)) not in self.locals:
            if self.value(bare).op == "mul":
                raise FormulaError(f"{bare} can be read in two ways here", start_of(bare), "write the product with *")
        return result

    def _sum(self, *items: Parsed) -> Term:
        terms = list(map(self.value, items[::2]))
        for term, item in zip(terms, items[::2], strict=True):
            if term.sort != terms[0].sort:
                _need_like(terms[0], term, item, "add")
        signed = zip(["+", *items[1::2]], terms, strict=True)
        return make("add", *(term if sign == "+" else make("neg", term) for sign, term in signed))

    def _term(self, first: Parsed, *items: Parsed) -> Term:
        factors, previous, operator = [self.value(first)], first, ""
        divided = False
        for item in items:
            if isinstance(item, Token) and item.type in ("TIMES", "OVER"):
                operator = item.type
                continue
            if not operator:
                self._check_juxtaposition(previous, item, divided, is_sized=bool(factors[-1].sort.sizes))
            divided = operator == "OVER"
            factor = self._tight(item, any_value=True) if divided else self.value(item)
            if factor.sort.sizes:
                _need_like(_product(factors), factor, item, "div" if divided else "mul")
            if divided:
                factors = [make("div", _product(factors), factor)]
                refuse_deep(factors[0].depth)
            else:
                factors.append(factor)
            previous, operator = item, ""
        return _product(factors)

    def _check_juxtaposition(self, left: Parsed, right: Parsed, divided: bool, *, is_sized: bool) -> None:
        head, head_is = first_token(unsigned(left)), "vector" * is_sized
        if head.type == "NAME" and is_built_in(name := canonical(head)) and name.lower() not in ("gamma", "zeta"):
            head_is = "function"
        ambiguities.refuse_juxtaposition(self.text, left, right, divided=divided, head_is=head_is)

    def _sign(self, sign: Token, item: Parsed) -> Term:
        value = self.value(item, infinite=True)
        return value if sign == "+" else OO if value.sort == INFINITY and value is not OO else make("neg", value)

    def _power(self, base: Term, exponent: Term, mark: str) -> Term:
        """`mark` is the exponent as typed, if that is a bare name."""
        if base.sort.sizes and mark in TRANSPOSE_MARKS and mark not in self.locals:
            advice = "write dot(x, y) or outer(x, y)"
            if base.sort.kind == "matrix":
                advice = f"write transpose(A), or A^({mark}) for a power"
            raise SortError(f"^{mark} is not read as a transpose", advice)
        if base.sort.kind == "vector":
            raise SortError("a vector has no powers", "write norm(x)^2, or x[i]^2")
        if base.sort.sizes and (power := numeral(exponent)):
            if power.value.q != 1:
                raise SortError("a matrix has only whole powers")
            if power.value < 0:
                inverse = make("inverse", base)
                return inverse if power.value == -1 else make("pow", inverse, number(-power.value))
        return make("pow", base, exponent)

    def _raised(self, base: Parsed, _: Token, exponent: Parsed) -> Term:
        bare = unsigned(exponent)
        mark = canonical(first_token(bare)) if is_name(bare) else ""
        return self._power(self._tight(base, any_value=True), self._tight(exponent), mark)

    def _superscript(self, base: Parsed, raised: Token) -> Term:
        text = lowered(raised)
        try:
            exponent = self.inner_term(text)
        except FormulaError as error:
            raise FormulaError(error.message, start_of(raised), error.suggestion) from None
        return self._power(self._tight(base, any_value=True), exponent, text)

    def _root(self, _: Token, item: Parsed) -> Term:
        return make("sqrt", self._tight(item))

    def _factorial(self, item: Parsed, mark: Token) -> Term:
        if kind_of(item) == "factorial":
            raise FormulaError("!! can be read in two ways", start_of(mark), "write (n!)!, or a product")
        return make("factorial", self._tight(item))

    def _fenced(self, fence: Token, item: Parsed, *_: Token) -> Term:
        inner = self.value(item) if fence.type == "BAR" else self.term(item)
        if inner.sort.sizes:
            return norm_of(inner)
        return make({"BAR": "abs", "FLOOR": "floor", "CEIL": "ceil"}[fence.type], inner)

    def _subscript(self, base: Parsed, _: Token, *items: Parsed) -> Term:
        whole = self.value(base)
        if not whole.sort.sizes and len(items) == 2:
            raise NumberIndexed
        return self.component(whole, items[:-1])

    def component(self, whole: Term, items: tuple[Parsed, ...]) -> Term:
        if len(items) != len(whole.sort.sizes):
            kind = whole.sort.kind if whole.sort.sizes else "number"
            raise SortError(f"a {kind} takes {('no index', 'one index', 'two indices')[len(whole.sort.sizes)]}")
        indices = list(map(self.term, items))
        for position, size in zip(map(numeral, indices), whole.sort.sizes, strict=True):
            last = size.value if size.op == "num" else None
            if position and (position.value.q != 1 or position.value < 1 or (last and position.value > last)):
                advice = f"they are numbered 1 to {last or size.value.name}"
                raise SortError(f"there is no component {position.value}", advice)
        return make("index", whole, *indices)
