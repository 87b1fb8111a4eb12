"""Claims about definiteness, operator norms and extreme eigenvalues, as claims about finitely many vectors.

What is to be bounded is attained at some unit vector. What is known holds at every vector, and is used at those that
the goal has.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

from lemmacheck.verify.search.theories.functionals.lifting import at_a_point
from lemmacheck.verify.search.theories.general import gathered, specialise_all
from lemmacheck.verify.search.theories.matrices.facts import add_semidefinite_total
from lemmacheck.verify.search.theories.matrices.inverses import near_inverses
from lemmacheck.verify.search.theories.matrices.norms import add_defined_bounds, add_product_bounds, sized_values
from lemmacheck.verify.search.theories.matrices.rewriting import Shortener, add_relations, shorten_all
from lemmacheck.verify.search.theories.matrices.traces import below_their_traces
from lemmacheck.verify.search.theories.matrices.words import (
    closed,
    has_matrices,
    identity_like,
    is_matrix,
    is_square,
    length,
    letters_of,
    parts_of,
    vectors_in,
)
from lemmacheck.verify.search.theories.prover import ROUTINE, Proved, Prover, new_name
from lemmacheck.verify.search.theories.relevance import atoms_of, relevant_facts, summands
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors.classics import (
    add_cauchy_schwarz,
    add_length,
    add_square,
    squared_length,
)
from lemmacheck.verify.trusted.theories.logic import Either, Generic, Without
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, for_all
from lemmacheck.verify.trusted.written.operations import TRUE, compare, make, minus, times, zero_of
from lemmacheck.verify.trusted.written.tree import TWO, Symbol, Term, subterms, variable

EXTREMES = ("opnorm", "lambda_min", "lambda_max")
_MOST_VECTORS, _MOST_USES, _MOST_PAIRS = 14, 8, 4


def by_quadratic_forms(prover: Prover, sequent: Sequent) -> Proved | None:
    """For `psd` and `pd`."""
    script, (matrix,) = Script(prover, sequent), sequent.goal.args
    if sequent.goal.op == "psd" and sequent.has(make("pd", matrix)):
        is_shown = script.apply("definite", A=matrix)
    elif sequent.goal.op == "psd" and add_semidefinite_total(script, sequent.normal(matrix)):
        is_shown = True
    elif sequent.goal.op == "pd" and (sequent.has(make("psd", matrix)) or sequent.normal(matrix).op == "inverse"):
        is_semidefinite = script.apply("definite-by-determinant", prover.fully, A=matrix)
        script.follow(gathered(prover, script.sequent, make("det", matrix)).progress)
        return script.finish(prover.scalar) if is_semidefinite else None
    else:
        row = "semidefinite-by-forms" if sequent.goal.op == "psd" else "definite-by-forms"
        is_square_form = matrix.op == "outer" and matrix.args[0] is matrix.args[1] and sequent.goal.op == "psd"
        way = at_a_point(prover, partial(prover.scalar, facts=()))
        is_shown = script.apply(row, way if is_square_form else partial(_without_inverses, prover), A=matrix)
    return script.finish(prover.known) if is_shown else None


def _has_inverses(term: Term) -> bool:
    return any(part.op in ("det", "inverse") for part in subterms(term))


def _without_inverses(prover: Prover, sequent: Sequent) -> Proved | None:
    """Facts about determinants and inverses only distract from a form that has neither."""
    idle = tuple(x for x in sequent.facts if x.op in ("<", "<=", "!=") and _has_inverses(x))
    if not idle or any(map(_has_inverses, (sequent.goal, *(x for x in sequent.facts if x.op in ("psd", "pd"))))):
        return prover.fully(sequent)
    return prover.by(sequent, Without(idle), prover.fully)


def by_definiteness(prover: Prover, sequent: Sequent) -> Proved | None:
    """That a determinant is positive or not zero."""
    script, atoms = Script(prover, sequent), atoms_of(sequent.normal(sequent.goal))
    (matrix,) = atoms[0].args
    if sequent.has(make("symmetric", matrix)) and script.apply("definite", prover.fully, A=matrix):
        return script.finish(prover.scalar)
    return None


def by_no_null_vector(prover: Prover, sequent: Sequent) -> Proved | None:
    """A singular matrix would send a unit vector to zero, and then neither of two forms would be positive there."""
    (determinant,) = atoms_of(sequent.normal(sequent.goal))
    (matrix,) = determinant.args

    def if_singular(singular: Sequent) -> Proved | None:
        script = Script(prover, singular)
        if not script.apply("null-vector", A=matrix):
            return None
        u = variable(*script.witnesses)
        image, zero = times(matrix, u), zero_of(u.sort)
        is_null = compare(image, "==", zero)

        def for_any_unit_vector(rest: Sequent) -> Proved | None:
            return prover.by(rest, Without((is_null,)), prover.fully)

        pulled = [times(make("transpose", x), u) for x, _ in near_inverses(sequent, matrix) if x.op != "identity"]
        for claim in (compare(0, "<", make("dot", other, image)) for other in (*pulled, u, image)):
            if script.have(claim, for_any_unit_vector) and script.rewrite({image: zero}, claim):
                return script.finish(prover.known)
        return None

    return prover.by(sequent, Either(compare(determinant, "==", 0)), if_singular, prover.scalar)


def _must_be_bounded(goal: Term, atom: Term) -> bool:
    """Unless the goal gains from the atom's being extreme, as the signs of its terms suggest."""
    if goal.op not in ("<", "<="):
        return True
    parts = [part for part in summands(goal.args[0]) if atom in atoms_of(part)]
    factors = [part.args if part.op == "mul" else (part,) for part in parts]
    is_factor = all(any(atom in (x, *x.args[: x.op == "pow"]) for x in each) for each in factors)
    are_negative = {first.op == "num" and first.value < 0 for first, *_ in factors}
    return not is_factor or are_negative != {atom.op != "lambda_min"}


def add_extreme_vectors(script: Script) -> dict[Term, list[Term]]:
    """Returns, for each norm or eigenvalue that is to be bounded, the terms in a unit vector that attain it."""
    goal, found = script.sequent.normal(script.sequent.goal), {}
    for atom in atoms_of(goal):
        if atom.op in EXTREMES and _must_be_bounded(goal, atom):
            (matrix,) = atom.args
            if script.apply("operator-norm-attained" if atom.op == "opnorm" else "extreme-eigenvectors", A=matrix):
                u = variable(script.witnesses[atom.op == "lambda_max"])
                form = make("dot", times(matrix, u), times(matrix, u) if atom.op == "opnorm" else u)
                value = make("pow", atom, TWO) if atom.op == "opnorm" else atom
                found[atom] = [form, *[length(times(matrix, u))] * (atom.op == "opnorm")]
                _add_form(script, matrix, u, form, value)
    return found


def add_coordinates(script: Script) -> None:
    """Writes the goal's entries of a square matrix as forms, if something is known of the matrix as a whole."""
    entries = [
        atom for atom in atoms_of(script.sequent.normal(script.sequent.goal)) if atom.op == "index" and atom.args[2:]
    ]
    described = {
        part for part in closed(script.sequent.goal, *script.sequent.facts) if part.op in ("psd", "pd", *EXTREMES)
    }
    for matrix in dict.fromkeys(entry.args[0] for entry in entries):
        if (
            any(matrix in closed(part) for part in described)
            and is_square(matrix)
            and script.apply("coordinates", A=matrix)
        ):
            v = partial(make, "apply", value=script.witnesses[0])
            forms = {
                entry: make("dot", v(entry.args[1]), times(matrix, v(entry.args[2])))
                for entry in entries
                if entry.args[0] is matrix
            }
            specialise_all(script, [*forms, *forms.values()])
            script.rewrite(forms, is_normal=True)


def _add_form(script: Script, matrix: Term, u: Term, form: Term, value: Term) -> None:
    """Keeps of an eigenvector only the value of its form, since as a rule for shortening it would undo the work."""
    word = times(make("transpose", matrix), matrix, u) if value.op == "pow" else times(matrix, u)
    new = [
        fact
        for fact in script.sequent.facts
        if fact.op == "==" and fact.args[0].sort == u.sort and not fact.free.isdisjoint(script.witnesses)
    ]

    def by_the_eigenvector(sequent: Sequent) -> Proved | None:
        inner = Script(script.prover, sequent)
        inner.replace({word: times(value, u)}, compare(make("dot", u, word), "==", value))
        return inner.finish(script.prover.scalar)

    script.have(compare(form, "==", value), by_the_eigenvector)
    script.add(Without(tuple(new)))


class Uses:
    """Applies what is known of matrices at the vectors of a goal."""

    def __init__(self, script: Script, terms: list[Term]) -> None:
        self.script, self.shortener = script, Shortener(script.sequent)
        self._applied: set[tuple[object, ...]] = set()
        self._crossed: set[Term] = set()
        normal = [self.shortener.shortened(term) for term in terms]
        lengths = [part.args[0] for part in closed(*terms, *normal) if part.op == "norm" and part.args[1] is TWO]
        squares = [self.shortener.shortened(make("dot", x, x)) for x in lengths]
        self.wanted = {atom for term in (*normal, *squares) for atom in atoms_of(term)}
        products = [part for part in closed(*normal, *squares) if part.op == "dot"]
        written = [part for part in closed(*terms) if part.sort.kind == "vector"]
        found = (*written, *(x for product in products for x in vectors_in(script.sequent, product)))
        self.vectors = list({script.sequent.normal(x): x for x in reversed(found)}.values())[::-1][:_MOST_VECTORS]

    def _bearing(self, value: Term) -> float:
        """The share of its products with matrices that the goal has too."""
        atoms = [atom for atom in atoms_of(self.shortener.shortened(value)) if atom.op in ("dot", "norm", "trace")]
        return sum(atom in self.wanted for atom in atoms) / max(len(atoms), 1)

    def _best(self, size: Term, value_at: Callable[[Term], Term], least: float = 0.01) -> list[Term]:
        ranked = [(self._bearing(value_at(x)), x) for x in self.vectors if x.sort.sizes == (size,)]
        return [x for share, x in sorted(ranked, key=lambda item: -item[0]) if share >= least][:_MOST_USES]

    def _apply(self, name: str, **values: Term) -> None:
        before, key = len(self.script.sequent.facts), (name, *map(self.script.sequent.normal, values.values()))
        if key not in self._applied and self.script.apply(name, **values):
            for fact in self.script.sequent.facts[before:]:
                self._keep_shortened(fact)
        self._applied.add(key)

    def _keep_shortened(self, fact: Term) -> None:
        self.shortener.shorten(self.script, fact)
        self.wanted.update(atoms_of(self.shortener.shortened(fact)))

    def squares(self) -> None:
        for x in self.vectors:
            if self._bearing(square := make("dot", x, x)) == 1 and not self.script.sequent.has(
                compare(0, "<=", square)
            ):
                add_square(self.script, x)
                self._keep_shortened(self.script.sequent.facts[-1])

    def traces(self, semidefinite: list[Term]) -> None:
        """Of one semidefinite matrix times another, or times the identity, or times the rest of a word in the goal."""
        for matrix in semidefinite:
            own = {word for _, word in parts_of(self.script.sequent, matrix)}
            words = [letters_of(atom.args[0]) for atom in self.wanted if atom.op == "trace"]
            rests = [
                times(*word[k + 1 :], *word[:k])
                for word in words
                for k in range(len(word))
                if word[k] in own and word[1:]
            ]
            for other in dict.fromkeys([identity_like(matrix), *semidefinite, *sorted(rests, key=lambda x: x.order)]):
                if other.sort == matrix.sort and self._bearing(make("trace", times(matrix, other))) > 1 / 3:
                    self._apply("semidefinite-pair", A=matrix, B=other)

    def _only_raises_powers(self, matrix: Term, x: Term) -> bool:
        words = (word for value in (matrix, x) for _, word in parts_of(self.script.sequent, value))
        own = {letter for _, word in parts_of(self.script.sequent, matrix) for letter in letters_of(word)}
        is_in_vector = any(letters_of(word)[0] in own for word in words if not is_matrix(word))
        return is_in_vector and self._bearing(make("dot", x, times(matrix, x))) < 1

    def semidefinite(self, matrix: Term) -> None:
        for x in self._best(matrix.sort.sizes[0], lambda x: make("dot", x, times(matrix, x))):
            if self._only_raises_powers(matrix, x):
                continue
            is_definite = self.script.sequent.has(make("pd", matrix)) and self.script.sequent.goal.op in ("<", "!=")
            for row in ("semidefinite", "definite-form")[: 1 + is_definite]:
                self._apply(row, A=matrix, x=x)

    def _stretch(self, matrix: Term, x: Term) -> None:
        self._apply("operator-norm", A=matrix, x=x)
        for each in (x, times(matrix, x)):
            self.length(each)

    def length(self, x: Term) -> None:
        """Ties a norm to its inner products, if the goal has those or they can be shortened."""
        square, before = self.script.sequent.normal(squared_length(x)), len(self.script.sequent.facts)
        if (self._bearing(square) or self.shortener.shortened(square) is not square) and add_length(self.script, x):
            for fact in self.script.sequent.facts[before:]:
                self.shortener.shorten(self.script, fact)

    def stretching(self, matrix: Term) -> None:
        """At the vectors whose images have their lengths in the goal, or an inner product with another vector."""
        rows, columns = matrix.sort.sizes
        for x in self._best(columns, lambda x: squared_length(times(matrix, x)), least=0.5):
            self._stretch(matrix, x)
        if (flipped := self.script.sequent.normal(make("transpose", matrix))) is not matrix:
            for y in self._best(rows, lambda y: squared_length(times(flipped, y)), least=1):
                self._apply("operator-norm-of-a-transpose", A=matrix)
                self._stretch(flipped, y)
        pairs = (
            (x, y) for x in self.vectors for y in self.vectors if (*y.sort.sizes, *x.sort.sizes) == (rows, columns)
        )
        products = {
            self.shortener.shortened(make("dot", y, times(matrix, x))): (x, y) for x, y in reversed(list(pairs))
        }
        crossed = [pair for product, pair in products.items() if self._bearing(product) == 1]
        for x, y in crossed[:_MOST_PAIRS] if matrix not in self._crossed else ():
            if not any(self._only_raises_powers(matrix, each) for each in (x, y) if is_square(matrix)):
                self._stretch(matrix, x)
                self.length(y)
                for side in (y, make("neg", y)):
                    if add_cauchy_schwarz(self.script, side, times(matrix, x)):
                        self.shortener.shorten(self.script, self.script.sequent.facts[-1])
        self._crossed.add(matrix)

    def pairs(self, matrix: Term) -> Iterator[tuple[Term, Term]]:
        alike = [x for x in self.vectors if x.sort.sizes == matrix.sort.sizes[:1]]
        for x, y in combinations([x for x in alike if not self._only_raises_powers(matrix, x)], 2):
            cross, *own = (self._bearing(make("dot", a, times(matrix, b))) for a, b in ((x, y), (x, x), (y, y)))
            if cross == 1 and max(own) > 0:
                yield x, y

    def cauchy_schwarz(self, matrix: Term, x: Term, y: Term) -> None:
        """For the form of a semidefinite matrix. It is proved once for three names, so that its leaf stays small."""
        script, names = self.script, (Symbol("M", matrix.sort), Symbol("u", x.sort), Symbol("v", x.sort))
        claim = _forms_compared(*map(variable, names))
        for name in reversed(names):
            claim = for_all(name, make("psd", variable(name)) if name is names[0] else TRUE, claim)
        if not script.have(claim, partial(_by_three_vectors, script.prover, ())):
            return
        steps = [claim]
        for value in (matrix, x, y):
            if not script.specialise(steps[-1], value):
                return
            steps.append(at(steps[-1].args[1], value))
        script.add(Without(tuple(steps[:-1])))
        self._keep_shortened(steps[-1])
        self._apply("semidefinite", A=matrix, x=x)
        self._apply("semidefinite", A=matrix, x=y)


def _forms_compared(matrix: Term, x: Term, y: Term) -> Term:
    a, b, c = (make("dot", p, times(matrix, q)) for p, q in ((x, x), (y, y), (x, y)))
    return compare(make("pow", c, TWO), "<=", times(a, b))


def _by_three_vectors(prover: Prover, values: tuple[Term, ...], sequent: Sequent) -> Proved | None:
    """The form is not negative at any of them. The first two settle it unless both vectors are null for the form."""
    if sequent.goal.op == "forall":
        name = variable(Symbol(new_name(sequent, "u" if values else "M"), sequent.goal.args[0].value.sort))
        return prover.by(sequent, Generic(name.value.name), partial(_by_three_vectors, prover, (*values, name)))
    script, (matrix, x, y) = Script(prover, sequent), values
    a, b, c = (make("dot", p, times(matrix, q)) for p, q in ((x, x), (y, y), (x, y)))
    places = x, y, minus(times(b, x), times(c, y)), minus(times(c, x), times(a, y)), minus(x, times(c, y))
    facts = [compare(0, "<=", make("dot", place, times(matrix, place))) for place in places]
    is_known = all(script.apply("semidefinite", A=matrix, x=place) for place in places)
    return script.finish(partial(prover.scalar, facts=facts)) if is_known else None


def _semidefinite_matrices(script: Script, terms: list[Term]) -> list[Term]:
    """Those that are known, or follow at once for the matrices of these terms."""
    for fact in script.sequent.facts:
        if fact.op == "pd" and not script.sequent.has(make("psd", *fact.args)):
            script.apply("definite", A=fact.args[0])
    for letter in filter(is_matrix, closed(*terms)):
        add_semidefinite_total(script, letter)
    atoms = closed(*terms, *script.sequent.facts)
    for matrix in dict.fromkeys(atom.args[0] for atom in atoms if atom.op in ("lambda_min", "lambda_max")):
        script.apply("extreme-eigenvalues", A=matrix)
    return list(dict.fromkeys(fact.args[0] for fact in script.sequent.facts if fact.op == "psd"))


def add_uses(script: Script) -> Iterator[None]:
    """Pauses when the plain facts are in, and again after the dearer ones if there are any."""
    stated, goal = script.sequent, script.sequent.goal
    attained = add_extreme_vectors(script)
    attaining = [term for each in attained.values() for term in each]
    for value in sized_values(goal, *attaining) if script.prover.effort > ROUTINE else ():
        add_product_bounds(script, value)
    if script.prover.effort > ROUTINE:
        add_defined_bounds(script)
    relevant = set(relevant_facts(stated))
    comparisons = (x for x in stated.facts if x.op in ("<", "<=", "==", "!=", "or") and has_matrices(x))
    bearing = (x for x in comparisons if stated.normal(x) in relevant or (x.op in ("<", "<=") and x.free <= goal.free))
    terms = [goal, *attaining, *(x for x in bearing if any(atom.op == "dot" for atom in atoms_of(stated.normal(x))))]
    add_relations(script, *terms)
    shorten_all(script)
    normal = list(map(script.sequent.normal, terms))
    semidefinite, uses = _semidefinite_matrices(script, normal), Uses(script, terms)
    known = closed(*normal, *map(script.sequent.normal, script.sequent.facts))
    bounded = [atom.args[0] for atom in known if atom.op == "opnorm" and (atom not in attained or len(attained) > 1)]
    for _ in range(2):
        for matrix in semidefinite:
            uses.semidefinite(matrix)
        for matrix in bounded:
            uses.stretching(matrix)
    for value in sized_values(*terms):
        uses.length(value)
    uses.squares()
    rooms = list(below_their_traces(script, semidefinite))
    for room in rooms:
        uses.semidefinite(room)
    uses.traces([*semidefinite, *rooms])
    yield
    before = script.proof
    for matrix in semidefinite:
        for x, y in list(uses.pairs(matrix))[:_MOST_PAIRS]:
            uses.cauchy_schwarz(matrix, x, y)
    if script.proof is not before:
        yield
