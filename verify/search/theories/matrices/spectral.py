"""Diagonalises one symmetric matrix, so that traces, forms, norms and determinants become sums over its eigenvalues."""

from collections.abc import Callable, Iterator
from functools import partial

from lemmacheck.verify.search.theories.general import by_facts, gathered
from lemmacheck.verify.search.theories.matrices.equations import by_algebra
from lemmacheck.verify.search.theories.matrices.facts import add_semidefinite_total
from lemmacheck.verify.search.theories.matrices.rewriting import Shortener
from lemmacheck.verify.search.theories.matrices.words import closed, is_matrix, is_square, letters_of, parts_of
from lemmacheck.verify.search.theories.prover import Proved, Prover, new_name
from lemmacheck.verify.search.theories.relevance import atoms_of
from lemmacheck.verify.search.theories.script import Script, application
from lemmacheck.verify.search.theories.sums.products import by_logarithms
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.theories.logic import Generic, Without
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, bind, for_all, opened, rewritten
from lemmacheck.verify.trusted.written.operations import all_of, compare, conjuncts, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, Term, variable

_BY_EIGENVALUES = ("det", "opnorm", "lambda_min", "lambda_max")
Family = Callable[[Term], Term]  # of the index


def candidates(sequent: Sequent) -> Iterator[Term]:
    """Symmetric matrices of which the goal's others may be functions, the semidefinite ones first."""
    goal = sequent.normal(sequent.goal)
    words = [part for part in closed(goal) if is_square(part) and part.op not in ("add", "identity", "inverse", "pow")]
    words = [word for word in words if word.op != "mul" or (len(word.args) == 2 and all(map(is_matrix, word.args)))]
    symmetric = [word for word in words if word.op != "outer" and sequent.has(make("symmetric", word))]
    yield from sorted(symmetric, key=lambda word: not sequent.has(make("psd", word)))


def has_one_matrix(sequent: Sequent) -> bool:
    names = [
        part
        for part in closed(sequent.normal(sequent.goal))
        if is_matrix(part) and part.op in ("var", "apply", "sum", "E")
    ]
    # Traces of two factors are mere inner products, and only symmetry would make eigenvalues say more of them.
    atoms = atoms_of(sequent.normal(sequent.goal))
    is_quadratic = all(x.op == "var" or (x.op == "trace" and len(letters_of(*x.args)) <= 2) for x in atoms)
    return len(names) == 1 and (not is_quadratic or (is_square(names[0]) and sequent.has(make("symmetric", names[0]))))


class Eigenbasis:
    def __init__(self, script: Script, matrix: Term) -> None:
        self.script, self.matrix, self.size = script, matrix, matrix.sort.sizes[0]
        self.vector: Family = lambda i: i
        self.value: Family = lambda i: i
        self._settled: dict[Term, bool] = {}

    def choose(self) -> bool:
        script, matrix = self.script, self.matrix
        if script.sequent.has(make("diagonal", matrix)):
            self.value = lambda i: make("index", matrix, i, i)
            is_chosen = script.apply("coordinates", A=matrix)
        elif is_chosen := script.apply("spectral", A=matrix):
            self.value = partial(make, "apply", value=script.witnesses[1])
        self.vector = partial(make, "apply", value=script.witnesses[0]) if is_chosen else self.vector
        return is_chosen

    def eigenvalue(self, value: Term, i: Term) -> Term | None:
        """Of a matrix that is a function of the chosen one."""
        parts, own = [], letters_of(self.matrix)
        for weight, word in parts_of(self.script.sequent, value):
            factors, letters = [weight], letters_of(word)
            while letters:
                first, count = letters[0], len(own) if letters[: len(own)] == own else 1
                inner = self.eigenvalue(first.args[0], i) if first.op in ("inverse", "pow") else None
                if letters[: len(own)] == own:
                    factors.append(self.value(i))
                elif inner is None:
                    return None
                else:
                    factors.append(
                        make("div", ONE, inner) if first.op == "inverse" else make("pow", inner, first.args[1])
                    )
                letters = letters[count:]
            parts.append(times(*factors))
        return total(parts)

    def _known_eigenvalue(self, value: Term, i: Term) -> Term:
        found = self.eigenvalue(value, i)
        require(found, "not a function of the matrix")
        return found or ONE

    def for_each(self, claim: Family, way: Callable[[Script, Term], Proved | None]) -> bool:
        """Proves something of every index. The way gets a script that knows the eigenvector at one."""
        script = self.script
        i = variable(new_name(script.sequent, "i"))
        guard = all_of(make("integer", i), compare(1, "<=", i), compare(i, "<=", self.size))

        def at_one(sequent: Sequent) -> Proved | None:
            inner = Script(script.prover, sequent)
            for fact in sequent.facts:
                if fact.op == "forall" and fact.args[0] is bind(i.value, guard):
                    inner.specialise(fact, i)
            return way(inner, i)

        def by_index(sequent: Sequent) -> Proved | None:
            return script.prover.by(sequent, Generic(i.value.name), at_one)

        return script.have(for_all(i.value, guard, claim(i)), by_index)

    def _shortened(self, inner: Script, i: Term, *facts: Term) -> Proved | None:
        shortener = Shortener(inner.sequent)
        for fact in facts:
            shortener.shorten(inner, fact)
        shortener.shorten(inner)
        is_vector = inner.sequent.goal.op == "==" and inner.sequent.goal.args[0].sort.sizes
        return inner.finish(partial(by_algebra if is_vector else by_facts, inner.prover))

    def settle(self, value: Term) -> bool:
        """Adds that the basis is one of eigenvectors of this matrix, and first of the inverses and powers in it."""
        value = self.script.sequent.normal(value)
        if value not in self._settled:
            letters = (letter for _, word in parts_of(self.script.sequent, value) for letter in letters_of(word))
            inside = [letter for letter in letters if letter.op in ("inverse", "pow") and letter is not value]
            inside += [value.args[0]] if value.op in ("inverse", "pow") else []
            is_function = self.eigenvalue(value, ONE) is not None
            self._settled[value] = is_function and all(map(self.settle, inside)) and self._add_eigenvalue(value)
        return self._settled[value]

    def _equation(self, value: Term, i: Term) -> Term:
        return compare(times(value, self.vector(i)), "==", times(self._known_eigenvalue(value, i), self.vector(i)))

    def _add_eigenvalue(self, value: Term) -> bool:
        def way(inner: Script, i: Term) -> Proved | None:
            if value.op in ("inverse", "pow"):
                base, exponent = value.args[0], value.args[1] if value.op == "pow" else make("neg", ONE)
                c = self._known_eigenvalue(base, i)
                inner.apply("eigenvector-of-a-power", inner.prover.fully, A=base, x=self.vector(i), c=c, k=exponent)
                return inner.finish(inner.prover.known)
            return self._shortened(inner, i)

        if value.op == "inverse" and not self._is_nonzero(value.args[0]):
            return False
        return self.for_each(partial(self._equation, value), way)

    def _is_nonzero(self, value: Term) -> bool:
        return self.for_each(
            lambda i: compare(self._known_eigenvalue(value, i), "!=", 0),
            lambda inner, i: inner.finish(partial(by_facts, inner.prover)),
        )

    def learn(self, fact: Term) -> None:
        """What a fact about a function of the matrix says of each eigenvalue."""
        if fact.op in ("psd", "pd") and self.settle(matrix := fact.args[0]):

            def way(inner: Script, i: Term) -> Proved | None:
                inner.apply("semidefinite" if fact.op == "psd" else "definite-form", A=matrix, x=self.vector(i))
                return self._shortened(inner, i, inner.sequent.facts[-1])

            self.for_each(
                lambda i: compare(0, "<" if fact.op == "pd" else "<=", self._known_eigenvalue(matrix, i)), way
            )

    def describe(self, atom: Term) -> Term | None:
        """Adds the value of an atom in terms of the eigenvalues, and returns it."""
        script = self.script
        if atom.op in _BY_EIGENVALUES and atom.args[0].sort == self.matrix.sort and self.settle(matrix := atom.args[0]):
            step = application(
                script.sequent, "eigenvalues", A=matrix, v=self.vector, m=partial(self._known_eigenvalue, matrix)
            )
            described = conjuncts(step.instance(script.sequent)[1])
            if script.add(step):
                script.add(Without(tuple(fact for fact in described if fact.op == "==" and fact.args[0] is not atom)))
                value = next(fact.args[1] for fact in described if fact.op == "==" and fact.args[0] is atom)
                if atom.op != "det":
                    relation = "<=" if value.op == "maximum" else ">="
                    self.for_each(
                        lambda i: compare(at(value.args[0], i), relation, value), lambda rest, _: rest.finish()
                    )
                return value
        if atom.op == "trace":
            return self._as_a_sum(atom, atom.args[0])
        if atom.op == "dot" and atom.args[0].sort.sizes == (self.size,):
            return self._as_a_sum(atom, make("outer", atom.args[1], atom.args[0]))
        return None

    def _as_a_sum(self, atom: Term, matrix: Term) -> Term | None:
        script = self.script
        letters = letters_of(atom.args[-1])
        if atom.op == "trace":
            # With the chosen matrix last, it meets the eigenvector.
            turns = (letters[k:] + letters[:k] for k in range(len(letters)))
            fitting = [turn for turn in turns if turn[0].sort.sizes[0] is self.size]
            if not fitting:
                return None
            matrix = times(*max(fitting, key=lambda turn: self.eigenvalue(turn[-1], ONE) is not None))
        for letter in letters:
            if letter.op in ("inverse", "pow") and letter.sort == self.matrix.sort:
                self.settle(letter)
        if not script.apply("trace-in-a-basis", A=matrix, v=self.vector):
            return None

        def form(i: Term) -> Term:
            return make("dot", self.vector(i), times(matrix, self.vector(i)))

        i = variable(new_name(script.sequent, "i"))
        known = [
            at(fact.args[1], i)
            for fact in script.sequent.facts
            if fact.op == "forall" and self.vector(i).value in fact.free and fact.args[0].value.sort == i.sort
        ]
        unit = script.sequent.normal(make("dot", self.vector(i), self.vector(i)))
        shorter = rewritten(Shortener(script.sequent.adding(*known)).shortened(form(i)), {unit: ONE})
        body = bind(i.value, script.sequent.normal(shorter))
        if not self.for_each(lambda j: compare(minus(form(j), at(body, j)), "==", 0), self._shortened):
            return None
        value = make("sum", body, ONE, self.size)
        if script.apply("zero/sum/number", f=lambda j: minus(form(j), at(body, j)), a=ONE, b=self.size):
            return value if script.have(compare(atom, "==", value), script.prover.scalar) else None
        return None


def diagonalised(prover: Prover, sequent: Sequent, matrix: Term) -> Script | None:
    """With the goal and the facts put in terms of the matrix's eigenvalues and eigenvectors."""
    script = gathered(prover, sequent)
    add_semidefinite_total(script, matrix)
    if matrix.op == "mul":
        script.have(make("psd", matrix))
    basis, stated = Eigenbasis(script, matrix), script.sequent.facts
    if not basis.choose():
        return None
    for fact in stated:
        basis.learn(fact)
    related = [fact for fact in sequent.facts if fact.op in ("<", "<=", "==") and not fact.args[0].sort.sizes]
    wanted = atoms_of(script.sequent.normal(script.sequent.goal))
    known = (
        atom for fact in related for atom in atoms_of(script.sequent.normal(fact)) if atom.op in _BY_EIGENVALUES[1:]
    )
    values = {atom: value for atom in dict.fromkeys([*known, *wanted]) if (value := basis.describe(atom))}
    if not values.keys() & set(wanted):
        return None
    for part in closed(script.sequent.normal(script.sequent.goal)):
        if part.op == "log" and (product := values.get(part.args[0], part)).op == "product":
            x, (factor,) = opened(product.args[0])
            logs = make("sum", bind(x, make("log", factor)), *product.args[1:])
            is_sum = script.have(compare(make("log", product), "==", logs), partial(by_logarithms, prover))
            if is_sum and script.have(compare(part, "==", logs), prover.scalar):
                values[part] = logs
    old = [fact for fact in related if values.keys() & set(atoms_of(script.sequent.normal(fact)))]
    for fact in old:
        script.rewrite(values, fact, is_normal=True)
    script.rewrite(values, is_normal=True)
    script.add(Without((*old, *(compare(atom, "==", value) for atom, value in values.items()))))
    return script
