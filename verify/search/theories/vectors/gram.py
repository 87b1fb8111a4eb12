"""Conditions as linear forms in inner products, in other values such as f(x), and in 1."""

from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement

from flint import fmpq

from lemmacheck.verify.search.theories.vectors.parameters import Parameters
from lemmacheck.verify.search.theories.vectors.ratios import Coefficient, accumulate, complexity
from lemmacheck.verify.trusted.theories.normal_form import Normaliser
from lemmacheck.verify.trusted.theories.weighted_sums import inner_product
from lemmacheck.verify.trusted.written.operations import make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, TWO, Term, subterms

Pair = tuple[int, int]  # the positions of two words, the lesser first
Slot = Pair | Term | int | None  # an inner product, a value, the weight of the fact at that position, or the number 1
Linear = dict[Slot, Coefficient]
Combination = dict[int, Coefficient]  # of words, by position
_UNIT = fmpq(1)


def is_length(term: Term) -> bool:
    return term.op == "frobenius" or (term.op == "norm" and term.args[1] is TWO)


def is_product(atom: Term) -> bool:
    """Whether an atom of the normal form is an inner product of vectors or of matrices."""
    return atom.op == "dot" or (atom.op == "trace" and atom.args[0].op == "mul")


def words_of(normaliser: Normaliser, vector: Term) -> list[Term]:
    return [normaliser.term({((), word): _UNIT}, vector.sort) for _, word in normaliser.form(vector)]


def _halves(atom: Term) -> tuple[Term, Term]:
    """Two words whose inner product it is, of about the same length."""
    last = atom.args[-1]
    letters = last.args if last.op == "mul" else (last,)
    middle = len(letters) // 2 if atom.op == "trace" else (len(letters) - 1) // 2
    turned = [make("transpose", letter) for letter in reversed(letters[:middle])]
    return times(*turned, *atom.args[:-1]), times(*letters[middle:])


class Words:
    """The vectors and matrices of which all others are combinations: names, gradients, and products such as A*x."""

    def __init__(
        self, normaliser: Normaliser, written: Iterable[Term], products: Sequence[Term], equations: Sequence[Term]
    ):
        self.normaliser = normaliser
        self.terms: list[Term] = []
        self.pairs: dict[Term, Pair] = {}
        self.aliases: list[tuple[Pair, Pair]] = []  # the same number, as <A*x, y> and <x, A^T*y> are
        self._positions: dict[Term, int] = {}
        compound = [atom for atom in products if atom.args[-1].op == "mul"]
        if compound:
            sizes = (part for part in subterms(*written) if is_length(part) and not part.loose)
            halves = (_halves(atom)[1] for atom in compound if normaliser.normal(_halves(atom)[0]) is _halves(atom)[1])
            self._tabulate([*(word for size in sizes for word in words_of(normaliser, size.args[0])), *halves])
            # An equation between products serves through its inner products with plain vectors.
            if equated := [
                word for x in equations for word in words_of(normaliser, minus(*x.args)) if word.op == "mul"
            ]:
                letters = (x for x in subterms(*products) if x.sort.kind == "vector" and x.op != "mul" and not x.loose)
                self._tabulate([*equated, *letters])
        for atom in products:
            if atom not in self.pairs and compound:
                self._tabulate([word for half in _halves(atom) for word in words_of(normaliser, half)])
            elif not compound:
                self.pairs[atom] = ordered(*map(self.position, atom.args))

    def position(self, word: Term) -> int:
        if word not in self._positions:
            self._positions[word] = len(self.terms)
            self.terms.append(word)
        return self._positions[word]

    def _tabulate(self, words: Sequence[Term]) -> None:
        known = len(self.terms)
        for word in words:
            self.position(word)
        for (i, x), (j, y) in combinations_with_replacement(enumerate(self.terms), 2):
            if j >= known and x.sort == y.sort:
                if (first := self.pairs.setdefault(self.normaliser.normal(inner_product(x, y)), (i, j))) != (i, j):
                    self.aliases.append((first, (i, j)))


def ordered(i: int, j: int) -> Pair:
    return (i, j) if i <= j else (j, i)


class FormReader:
    """Each equation between vectors removes one word from the forms."""

    def __init__(self, words: Words, parameters: Parameters, values: frozenset[Term], equations: Sequence[Term]):
        """`values` are the atoms that are no parameters. At most one of them may stand in a product."""
        self.words, self.parameters, self._values, self.equations = words, parameters, values, equations
        self._meanings: dict[int, Combination] = {}  # of a removed word, in those that stay
        self._excesses: dict[int, Combination] = {}  # the word less its meaning, as a combination of the equations
        self._products: dict[Pair, Linear] = {}
        for k, equation in enumerate(equations):
            self._remove_one(k, equation)

    def combination(self, vector: Term) -> Combination:
        normaliser, result = self.words.normaliser, Combination()
        for (monomial, word), weight in normaliser.form(vector).items():
            position = self.words.position(normaliser.term({((), word): _UNIT}, vector.sort))
            accumulate(result, {position: weight}, self.parameters.monomial(monomial))
        return result

    def _meaning(self, position: int) -> Combination:
        return self._meanings.get(position, {position: _UNIT})

    def reduced(self, combination: Combination) -> Combination:
        result = Combination()
        for position, weight in combination.items():
            accumulate(result, self._meaning(position), weight)
        return result

    def _remove_one(self, k: int, equation: Term) -> None:
        written = self.combination(minus(equation.args[1], equation.args[0]))
        if not (zero := self.reduced(written)):
            return
        source: Combination = {k: _UNIT}
        for position, weight in written.items():
            accumulate(source, self._excesses.get(position, {}), -weight)
        terms = self.words.terms
        chosen = min(zero, key=lambda j: (complexity(zero[j]), terms[j] not in equation.args, terms[j].op == "grad"))
        scale = 1 / zero[chosen]
        self._meanings[chosen], self._excesses[chosen] = {chosen: _UNIT}, {}
        for position, meaning in self._meanings.items():
            if share := meaning.get(chosen):
                accumulate(meaning, zero, -share * scale)
                accumulate(self._excesses[position], source, share * scale)

    def written(self, term: Term) -> Linear:
        """The form of a number, in all the words."""
        result = Linear()
        for (monomial, _), weight in self.words.normaliser.form(term).items():
            value = next((atom for atom, _ in monomial if atom in self._values), None)
            factor = self.parameters.monomial(tuple(item for item in monomial if item[0] is not value))
            accumulate(result, {value and self.words.pairs.get(value, value): weight}, factor)
        return result

    def form(self, written: Linear) -> Linear:
        """In the words that stay."""
        result: Linear = {slot: weight for slot, weight in written.items() if not isinstance(slot, tuple)}
        rows: dict[int, Combination] = {}
        for slot, weight in written.items():
            if isinstance(slot, tuple):
                i, j = sorted(slot, key=lambda position: len(self._meaning(position)))
                accumulate(rows.setdefault(i, {}), self._meaning(j), weight)
        reduced: dict[int, Combination] = {}
        for position, row in rows.items():
            for i, weight in self._meaning(position).items():
                accumulate(reduced.setdefault(i, {}), row, weight)
        for i, row in reduced.items():
            accumulate(result, {ordered(i, j): weight for j, weight in row.items()}, _UNIT)
        return result

    def weights_of_equations(self, written: Linear) -> list[Combination]:
        """The form is its reduced one, plus the inner product of each of these with the room in its equation."""
        partners: dict[int, Combination] = {}
        for slot, weight in written.items():
            if isinstance(slot, tuple):
                i, j = sorted(slot, key=lambda position: position not in self._meanings)
                accumulate(partners.setdefault(i, {}), {j: weight}, _UNIT)
                if j in self._meanings:
                    accumulate(partners.setdefault(j, {}), self._meaning(i), weight)
        weights: list[Combination] = [{} for _ in self.equations]
        for position, partner in partners.items():
            for k, share in self._excesses.get(position, {}).items():
                accumulate(weights[k], partner, share)
        return weights

    def term(self, combination: Combination) -> Term:
        def part(position: int, weight: Coefficient) -> Term:
            is_negative = self.parameters.values(weight)[0] < 0
            factor, word = self.parameters.term(-weight if is_negative else weight), self.words.terms[position]
            whole = word if factor is ONE else make("mul", factor, word)
            return make("neg", whole) if is_negative else whole

        parts = [part(*item) for item in combination.items()]
        return total(sorted(parts, key=lambda each: each.op == "neg"), parts[0].sort if parts else REAL)
