"""One form for terms that are equal by linearity and the laws of a ring, in the total reading.

A value is a rational combination of products. Each product is a monomial in real atoms, times a word in vector and
matrix atoms. Sums, integrals and means are split over it, and give up every factor that they do not range over.
Nothing cancels in x/x, since that depends on x.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from typing import NamedTuple

from flint import fmpq

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.written.binding import bind, opened, rebuilt
from lemmacheck.verify.trusted.written.operations import (
    FALSE,
    RELATIONS,
    TRUE,
    all_of,
    any_of,
    make,
    minus,
    negate,
    times,
    total,
    zero_of,
)
from lemmacheck.verify.trusted.written.tree import CONDITION, INFINITY, ONE, REAL, TWO, Sort, Term, number

Monomial = tuple[tuple[Term, int], ...]
Letter = tuple[Term, bool]  # an atom, and whether it is transposed
Word = tuple[Letter, ...]  # empty for a number, and for the identity matrix
Form = dict[tuple[Monomial, Word], fmpq]  # never changed once it is made

_FUNCTIONALS = ("sum", "integral", "E", "conditional")
_HIGHEST_POWER, _HIGHEST_POWER_OF_A_SUM, _MOST_PRODUCTS = 1000, 8, 400_000
_UNIT: Form = {((), ()): fmpq(1)}


def added(forms: Iterable[Form]) -> Form:
    result: Form = {}
    for form in forms:
        for key, weight in form.items():
            result[key] = result[key] + weight if key in result else weight
    return {key: weight for key, weight in result.items() if weight != 0}


def scaled(form: Form, factor: fmpq | int) -> Form:
    return {key: weight * factor for key, weight in form.items()} if factor != 0 else {}


def _merged(a: Monomial, b: Monomial) -> Monomial:
    if not a or not b:
        return a or b
    powers = dict(a)
    for atom, power in b:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(sorted(powers.items(), key=lambda item: _rank(item[0])))


def _rank(atom: Term) -> tuple[int, str]:
    """Atoms that differ only in which binder their variables belong to have the same `order`."""
    return atom.order, _spelling(atom) if any(symbol.name[0] == "#" for symbol in atom.free) else ""


_spelling = lru_cache(maxsize=4096)(repr)


def _word_rank(word: Word) -> list[tuple[tuple[int, str], bool]]:
    return [(_rank(atom), flipped) for atom, flipped in word]


def _atom(term: Term) -> Form:
    return {(((term, 1),), ()) if term.sort == REAL else ((), ((term, False),)): fmpq(1)}


def _word(word: Word, monomial: Monomial = ()) -> Form:
    return {(monomial, word): fmpq(1)}


def _is_row(letter: Letter) -> bool:
    return letter[1] and letter[0].sort.kind == "vector"


def _is_column(letter: Letter) -> bool:
    return not letter[1] and letter[0].sort.kind == "vector"


def _content(form: Form) -> fmpq:
    """The weight of the first product, by which a form is divided so that its multiples share atoms."""
    return form[min(form, key=_product_rank)]


def _product_rank(key: tuple[Monomial, Word]) -> tuple[object, ...]:
    return not key[0], [(_rank(atom), power) for atom, power in key[0]], _word_rank(key[1])


class Normaliser:
    """Normal forms, for the matrices that are known to be symmetric. `normaliser` makes one."""

    def __init__(self, symmetric: frozenset[Term]) -> None:
        self._symmetric = symmetric
        self._forms: dict[Term, Form] = {}
        self._normal: dict[Term, Term] = {}
        self._inner_products: dict[Word, Term] = {}
        self._words: dict[Term, Word] = {}

    def normal(self, term: Term) -> Term:
        """Equal to the term, or equivalent to the condition."""
        if term not in self._normal:
            if term.op == "lambda":
                x, (body,) = opened(term)
                self._normal[term] = bind(x, self.normal(body))
            elif term.sort == CONDITION:
                self._normal[term] = self._condition(term)
            else:
                self._normal[term] = term if term.sort == INFINITY else self.term(self._form(term), term.sort)
        return self._normal[term]

    def form(self, term: Term) -> Form:
        """A copy, since no caller may change what is remembered here."""
        return dict(self._form(term))

    def term(self, form: Form, sort: Sort) -> Term:
        products = []
        for monomial, word in sorted(form, key=_product_rank):
            powers = [atom if power == 1 else make("pow", atom, number(power)) for atom, power in monomial]
            rest = [self._spelled(word) if word else make("identity", sort.sizes[0])] if sort.sizes else []
            products.append(times(form[monomial, word], *powers, *rest))
        return total(products, sort)

    def _spelled(self, word: Word) -> Term:
        if (row := next((k for k, letter in enumerate(word) if _is_row(letter)), None)) is not None:
            return make("outer", self._spelled(word[:row]), self._spelled(self._reversed(word[row:])))
        return times(*(make("transpose", atom) if flipped else atom for atom, flipped in word))

    def _with_normal_arguments(self, term: Term) -> Term:
        return rebuilt(term, [self.normal(arg) for arg in term.args])

    def _condition(self, term: Term) -> Term:
        op, args = term.op, term.args
        if op in ("and", "or"):
            return (all_of if op == "and" else any_of)(*sorted(map(self.normal, args), key=_rank))
        if op in RELATIONS:
            gap, sort = self._form(minus(*args)), args[0].sort
            if not gap or (sort == REAL and gap.keys() == _UNIT.keys()):
                value = _content(gap) if gap else 0
                return TRUE if {"<": value < 0, "<=": value <= 0, "==": value == 0, "!=": value != 0}[op] else FALSE
            scale = abs(_content(gap)) if "<" in op else _content(gap)
            return make(op, self.term(scaled(gap, 1 / scale), sort), zero_of(sort))
        if op == "finite":
            return make(op, self._with_normal_arguments(args[0]))
        if op == "not":
            return negate(self.normal(args[0]))
        result = term if op == "real" else self._with_normal_arguments(term)
        if op == "integer" and result.args[0].op == "num":
            return TRUE if result.args[0].value.q == 1 else FALSE
        is_trivial = op == "forall" and result.args[1].args[0] is TRUE
        return (
            TRUE
            if is_trivial or (op == "symmetric" and self._transposed(self._form(*args)) == self._form(*args))
            else result
        )

    def _flipped(self, letter: Letter) -> Letter:
        atom, flipped = letter
        if atom.sort.kind == "vector" or flipped:
            return atom, not flipped
        if atom in self._symmetric:
            return letter
        if atom.op in ("inverse", "pow", *_FUNCTIONALS):
            inside = self._form(_inside(atom, lambda body: make("transpose", body)))
            if len(inside) == 1 and (key := next(iter(inside)))[0] == () and len(key[1]) == 1 and inside[key] == 1:
                return key[1][0]
        return atom, True

    def _reversed(self, word: Word) -> Word:
        return tuple(map(self._flipped, reversed(word)))

    def _transposed(self, form: Form) -> Form:
        return added({(monomial, self._reversed(word)): weight} for (monomial, word), weight in form.items())

    def _inner_product(self, word: Word) -> Term:
        """Of a word that runs from a row to a column."""
        if word not in self._inner_products:
            chosen = min(word, self._reversed(word), key=_word_rank)
            atom = self._inner_products[word] = make("dot", chosen[0][0], self._spelled(chosen[1:]))
            self._words[atom] = chosen
        return self._inner_products[word]

    def _joined(self, left: Word, right: Word) -> tuple[Monomial, Word]:
        """A row on the left and a column on the right close, with all between them, to a number."""
        rows = [k for k, letter in enumerate(left) if _is_row(letter)]
        columns = [k for k, letter in enumerate(right) if _is_column(letter)]
        if not rows or not columns:
            return (), left + right
        closed = self._inner_product(left[rows[-1] :] + right[: columns[0] + 1])
        return ((closed, 1),), left[: rows[-1]] + right[columns[0] + 1 :]

    def product(self, a: Form, b: Form) -> Form:
        require(len(a) * len(b) <= _MOST_PRODUCTS, "the expansion is too long")
        result: Form = {}
        for (monomial, left), weight in a.items():
            for (other, right), factor in b.items():
                closed, word = self._joined(left, right) if left and right else ((), left or right)
                key = _merged(_merged(monomial, other), closed), word
                result[key] = result[key] + weight * factor if key in result else weight * factor
        return {key: weight for key, weight in result.items() if weight != 0}

    def _form(self, term: Term) -> Form:
        if term not in self._forms:
            found = self._expanded(term)
            self._forms[term] = _atom(self._with_normal_arguments(term)) if found is None else found
        return self._forms[term]

    def _expanded(self, term: Term) -> Form | None:
        """None for an atom."""
        args, form = term.args, self._form
        match term.op:
            case "num":
                return scaled(_UNIT, term.value)
            case "zero" | "identity":
                return {} if term.op == "zero" else _UNIT
            case "add":
                return added(map(form, args))
            case "neg":
                return scaled(form(*args), -1)
            case "mul":
                return reduce(self.product, map(form, args))
            case "div":
                return self.product(form(args[0]), self._reciprocal(form(args[1])))
            case "pow":
                return self._power(args[0], self.normal(args[1]))
            case "transpose":
                return self._transposed(form(*args))
            case "dot":
                return self.product(self._transposed(form(args[0])), form(args[1]))
            case "outer":
                return self.product(form(args[0]), self._transposed(form(args[1])))
            case "trace" | "index":
                products = form(args[0]).items()
                return added(self.product({(m, ()): c}, self._linear(term, word)) for (m, word), c in products)
            case "abs" | "norm" | "opnorm" | "frobenius":
                return self._size(term)
            case "exp" if not form(*args):
                return _UNIT
            case "indicator" if self.normal(*args) in (TRUE, FALSE):
                return _UNIT if self.normal(*args) is TRUE else {}
            case op if op in _FUNCTIONALS:
                return self._functional(term)
        return None

    def _reciprocal(self, form: Form) -> Form:
        if len(form) > 1:
            return scaled(
                _atom(make("div", ONE, self.term(scaled(form, 1 / _content(form)), REAL))), 1 / _content(form)
            )
        result: Form = {}
        for (monomial, _), weight in form.items():
            result = scaled(_UNIT, 1 / weight)
            for atom, power in monomial:
                inverse = self._form(atom.args[1]) if atom.op == "div" else _atom(make("div", ONE, atom))
                result = reduce(self.product, [inverse] * power, result)
        return result

    def _power(self, base: Term, exponent: Term) -> Form | None:
        if base.op == "e":
            return self._form(make("exp", exponent))
        if exponent.op != "num" or exponent.value.q != 1:
            is_root = exponent is number(fmpq(1, 2)) and base.sort == REAL
            return self._form(make("sqrt", base)) if is_root else None
        power = int(exponent.value.p)
        if power >= 2 and power % 2 == 0 and (square := square_of(base)) is not None:
            return self._form(make("pow", square, number(power // 2)))
        factor = self._form(base)
        if abs(power) > (_HIGHEST_POWER if len(factor) == 1 else _HIGHEST_POWER_OF_A_SUM):
            return None
        if power < 0:
            factor = self._reciprocal(factor) if base.sort == REAL else self._form(make("inverse", base))
        return reduce(self.product, [factor] * abs(power), _UNIT)

    def _linear(self, term: Term, word: Word) -> Form:
        """The trace, or a component, of one word."""
        sizes = term.args[0].sort.sizes
        if len(word) == 1 and word[0][0].op in _FUNCTIONALS and not word[0][1]:
            places = term.args[1:]
            if not (word[0][0].op in ("E", "conditional") and any(place.random for place in places)):
                return self._form(_inside(word[0][0], lambda body: make(term.op, body, *places), term))
        if term.op == "index":
            whole = self._spelled(word) if word else make("identity", sizes[0])
            return _atom(make("index", whole, *map(self.normal, term.args[1:])))
        if not word:
            return self._form(sizes[0])
        if (row := next((k for k, letter in enumerate(word) if _is_row(letter)), None)) is not None:
            return _atom(self._inner_product(word[row:] + word[:row]))
        turns = [each[k:] + each[:k] for each in (word, self._reversed(word)) for k in range(len(word))]
        return _atom(make("trace", self._spelled(min(turns, key=_word_rank))))

    def _size(self, term: Term) -> Form:
        """A norm gives up a factor's absolute value."""
        inner, sort = self._form(term.args[0]), term.args[0].sort
        if not inner or (term.op == "abs" and inner.keys() == _UNIT.keys()):
            return scaled(_UNIT, abs(_content(inner))) if inner else {}
        weight, factor = _content(inner), _UNIT
        inner = scaled(inner, 1 / weight)
        if len(monomials := {monomial for monomial, _ in inner}) == 1 and sort.sizes:
            factor = self._form(make("abs", self.term(_word((), *monomials), REAL)))
            inner = {((), word): each for (_, word), each in inner.items()}
        size = make(term.op, self.term(inner, sort), *map(self.normal, term.args[1:]))
        return scaled(self.product(factor, _atom(size)), abs(weight))

    def _functional(self, term: Term) -> Form:
        rest = [self.normal(arg) for arg in term.args[1:]]
        if term.op in ("sum", "integral"):
            x, (body,) = opened(term.args[0], avoiding=term.free)
            functional = _LinearOperator(lambda part: x in part.free, lambda part: make(term.op, bind(x, part), *rest))
            is_short = term.op == "integral" and all(limit.sort == REAL for limit in rest)
            mass = self._form(minus(rest[1], rest[0])) if is_short else _atom(functional.of(ONE))
        else:
            body, mass = term.args[0], _UNIT
            functional = _LinearOperator(lambda part: part.random, lambda part: make(term.op, part, *rest))
        parts = []
        for (monomial, word), weight in self._form(body).items():
            fixed = tuple(item for item in monomial if not functional.varies(item[0]))
            moving = tuple(item for item in monomial if functional.varies(item[0]))
            exchanged = self._exchanged(moving, word, body.sort) if term.op == "E" else None
            value = self._applied(functional, moving, word, mass) if exchanged is None else exchanged
            parts.append(self.product({(fixed, ()): weight}, value))
        return added(parts)

    def _applied(self, functional: "_LinearOperator", moving: Monomial, word: Word, mass: Form) -> Form:
        """To one product, all of whose real atoms vary."""
        varying = [k for k, (atom, _) in enumerate(word) if functional.varies(atom)]
        if varying:
            before, middle, after = word[: varying[0]], word[varying[0] : varying[-1] + 1], word[varying[-1] + 1 :]
            is_row = _is_row(middle[0])
            body = self._spelled(self._reversed(middle) if is_row else middle)
            value = _atom(functional.of(self.term(self.product(_word((), moving), self._form(body)), body.sort)))
            return self.product(self.product(_word(before), self._transposed(value) if is_row else value), _word(after))
        if not moving:
            return self.product(mass, _word(word))
        ends = {atom: (self._words[atom][0], self._words[atom][-1]) for atom, _ in moving if atom.op == "dot"}
        loose = [item for item in moving if not all(functional.varies(end) for end, _ in ends.get(item[0], ()))]
        if len(loose) == 1 and loose[0][1] == 1:
            others = tuple(item for item in moving if item is not loose[0])
            return self.product(self._applied(functional, others, self._words[loose[0][0]], mass), _word(word))
        return self.product(_atom(functional.of(self.term(_word((), moving), REAL))), _word(word))

    def _exchanged(self, moving: Monomial, word: Word, sort: Sort) -> Form | None:
        """The mean of a product that has a finite sum for a factor, as a sum of means."""

        def is_finite_sum(atom: Term) -> bool:
            return (
                atom.op == "sum" and atom.random and all(end.sort == REAL and not end.random for end in atom.args[1:])
            )

        factors = [atom for atom, power in moving for _ in range(power)]
        factors += [self._spelled(word) if word else make("identity", sort.sizes[0])] if sort.sizes else []
        whole = times(*factors)

        def path(part: Term) -> list[int] | None:
            """To such a sum, through operations that are linear in each argument."""
            if is_finite_sum(part) or part.op not in ("mul", "dot", "outer", "transpose"):
                return [] if is_finite_sum(part) else None
            return next(([k, *found] for k, arg in enumerate(part.args) if (found := path(arg)) is not None), None)

        def replaced(part: Term, steps: list[int], new: Term) -> Term:
            args = [replaced(arg, steps[1:], new) if [k] == steps[:1] else arg for k, arg in enumerate(part.args)]
            return rebuilt(part, args) if steps else new

        if (steps := path(whole)) is None:
            return None
        inner = reduce(lambda part, k: part.args[k], steps, whole)
        return self._form(_inside(inner, lambda body: make("E", replaced(whole, steps, body)), whole))


class _LinearOperator(NamedTuple):
    varies: Callable[[Term], bool]
    of: Callable[[Term], Term]


def _inside(term: Term, change: Callable[[Term], Term], *others: Term) -> Term:
    """The term with its first argument, or the body of that, changed. `others` hold what the change brings in."""
    if term.args[0].op != "lambda":
        return make(term.op, change(term.args[0]), *term.args[1:])
    x, (body,) = opened(term.args[0], avoiding=term.free.union(*(other.free for other in others)))
    return make(term.op, bind(x, change(body)), *term.args[1:])


def square_of(size: Term) -> Term | None:
    """That of a Euclidean or Frobenius norm, without a root."""
    if size.op == "frobenius":
        return make("trace", make("mul", make("transpose", *size.args), *size.args))
    return make("dot", size.args[0], size.args[0]) if size.op == "norm" and size.args[1] is TWO else None


@lru_cache(maxsize=8)
def normaliser(symmetric: frozenset[Term] = frozenset()) -> Normaliser:
    return Normaliser(symmetric)
