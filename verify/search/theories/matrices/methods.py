"""The rows that matrices add to the schedule."""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice
from weakref import WeakKeyDictionary

from lemmacheck.verify.search.theories.functionals.lifting import not_nested
from lemmacheck.verify.search.theories.general import by_facts, gathered
from lemmacheck.verify.search.theories.matrices import (
    entries,
    equations,
    factoring,
    flattening,
    forms,
    inverses,
    sequences,
    spectral,
)
from lemmacheck.verify.search.theories.matrices.norms import sized_values
from lemmacheck.verify.search.theories.matrices.words import closed, has_matrices, is_matrix
from lemmacheck.verify.search.theories.prover import ROUTINE, Method, Proved, Prover
from lemmacheck.verify.search.theories.relevance import atoms_of, relevant_facts
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.definedness import is_explicit
from lemmacheck.verify.trusted.theories.logic import Either
from lemmacheck.verify.trusted.theories.scalars import Scalar
from lemmacheck.verify.trusted.theories.sequent import Sequent, asks_the_kernel
from lemmacheck.verify.trusted.written.binding import at, for_all, fresh
from lemmacheck.verify.trusted.written.operations import compare, make
from lemmacheck.verify.trusted.written.tree import REAL, Term, subterms, variable

_MOST_BASES = 2
_handed_on: WeakKeyDictionary[Prover, set[Term]] = WeakKeyDictionary()  # goals that must not come back here
_has_matrices = lru_cache(maxsize=4096)(has_matrices)


def _is_equation(sequent: Sequent) -> bool:
    goal = sequent.goal
    return goal.op == "==" and goal.args[0].sort != REAL and _has_matrices(goal)


def _is_comparison(sequent: Sequent) -> bool:
    goal = sequent.goal
    is_scalar = goal.op in ("<", "<=", "==", "!=") and goal.args[0].sort == REAL
    if not is_scalar or asks_the_kernel(goal):
        return False
    definitions = (x for x in sequent.facts if x.op == "==" and x.args[0].sort.sizes and _has_matrices(x))
    return _has_matrices(goal) or any(x.args[0] in sized_values(goal) for x in definitions)


def _is_about_a_determinant(sequent: Sequent) -> bool:
    atoms = atoms_of(sequent.normal(sequent.goal)) if sequent.goal.op in ("<", "<=", "!=") else ()
    return [atom.op for atom in atoms] == ["det"]


def _elsewhere(script: Script) -> Proved | None:
    """The other subjects' methods, with the facts that have been gathered."""
    goals, goal = _handed_on.setdefault(script.prover, set()), script.sequent.goal
    is_new = goal not in goals
    goals.add(goal)
    try:
        return script.finish(script.prover.each_method)
    finally:
        if is_new:
            goals.remove(goal)


def _by_eigenvalues(prover: Prover, sequent: Sequent) -> Proved | None:
    scripts = (spectral.diagonalised(prover, sequent, x) for x in islice(spectral.candidates(sequent), _MOST_BASES))
    return next(filter(None, map(_elsewhere, filter(None, scripts))), None)


def _definite_or_singular(script: Script, matrix: Term, mean: Term) -> Proved | None:
    """det(M) <= mean^d for a semidefinite M: by its eigenvalues if they are positive, and else because det(M) is 0."""
    prover = script.prover
    is_split = script.apply("definite-by-determinant", prover.fully, A=matrix)
    if not (is_split and script.have(compare(0, "<=", mean), prover.fully)):
        return None
    cases = Either(make("pd", matrix))
    return script.finish(lambda rest: prover.by(rest, cases, partial(_by_eigenvalues, prover), prover.scalar))


def _by_the_mean_eigenvalue(prover: Prover, sequent: Sequent) -> Proved | None:
    """det(M) <= c^d for a semidefinite M, where c is at least the mean of its eigenvalues."""
    script, (determinant, power) = Script(prover, sequent), sequent.goal.args
    (matrix,), (base, size) = determinant.args, power.args
    mean = make("div", make("trace", matrix), size)
    if size is not matrix.sort.sizes[0]:
        return None
    if sequent.normal(mean) is sequent.normal(base):
        return None if sequent.has(make("pd", matrix)) else _definite_or_singular(script, matrix, mean)
    name = variable(fresh("M", sequent.symbols, matrix.sort))
    means = compare(make("det", name), "<=", make("pow", make("div", make("trace", name), size), size))
    for_any_matrix = for_all(name.value, make("psd", name), means)
    claims = compare(mean, "<=", base), compare(0, "<=", mean), for_any_matrix
    if not (all(script.have(claim, prover.fully) for claim in claims) and script.specialise(for_any_matrix, matrix)):
        return None
    below = at(for_any_matrix.args[1], matrix)
    x, y = (variable(fresh(stem, sequent.symbols)) for stem in "xy")
    grows = compare(make("pow", x, size), "<=", make("pow", y, size))
    general = for_all(x.value, compare(0, "<=", x), for_all(y.value, compare(x, "<=", y), grows))
    is_ready = script.have(general, prover.fully) and script.specialise(general, mean)
    if not (is_ready and script.specialise(at(general.args[1], mean), base)):
        return None
    hidden = tuple(map(sequent.normal, (power, below.args[1])))
    return script.finish(lambda rest: prover.by(rest, Scalar((below, rest.facts[-1]), hidden=hidden)))


def _is_determinant_by_power(sequent: Sequent) -> bool:
    return sequent.goal.op == "<=" and [side.op for side in sequent.goal.args] == ["det", "pow"]


def _has_explicit_sum(sequent: Sequent) -> bool:
    return any(atom.op == "sum" and is_explicit(atom) for fact in relevant_facts(sequent) for atom in atoms_of(fact))


def _attempts(prover: Prover, sequent: Sequent) -> Iterator[Proved | None]:
    """Facts are gathered in stages, and the scalar prover has a turn after each."""
    is_routine = prover.effort == ROUTINE
    is_long = factoring.has_long_image(sequent)
    is_weighted = any(x.op == "sqrt" and _has_matrices(x) for x in closed(sequent.goal, *sequent.facts))
    if is_long and not is_routine:
        yield factoring.by_the_operator_norm(prover, sequent)
    if is_weighted and not is_routine and flattening.can_be_flattened(sequent):
        yield flattening.by_flattening(prover, sequent)
    script = gathered(prover, sequent)
    if not is_routine:
        equations.with_updates_written_out(script)
        forms.add_coordinates(script)
    atoms = atoms_of(sequent.normal(sequent.goal))
    has_vectors = any(atom.op in ("dot", "norm") for atom in atoms)
    is_spectral = not (is_routine or has_vectors) and spectral.has_one_matrix(sequent)
    for stage, _ in enumerate(forms.add_uses(script)):
        yield script.finish(partial(by_facts, prover))
        if stage == 0 and _has_explicit_sum(script.sequent):
            few = [
                x for x in relevant_facts(script.sequent, is_thorough=True) if all(y.op != "dot" for y in atoms_of(x))
            ]
            yield script.finish(partial(prover.scalar, facts=few, is_thorough=True))
        if stage == 0 and not (is_routine or is_long) and factoring.bounds_a_size(sequent):
            yield factoring.by_the_operator_norm(prover, sequent)
        if is_spectral and stage == 0:
            yield _by_eigenvalues(prover, sequent)
    if not (is_routine or is_weighted) and flattening.can_be_flattened(sequent):
        yield flattening.by_flattening(prover, sequent)
    yield _elsewhere(script)
    if not (is_routine or is_spectral):
        yield _by_eigenvalues(prover, sequent)


def _by_comparing(prover: Prover, sequent: Sequent) -> Proved | None:
    is_handed_on = sequent.goal in _handed_on.get(prover, ())
    # A sum over a sequence of matrices is for the methods for sums, which bring its terms back here one at a time.
    # It gets one quick try, which settles the step of an induction.
    sums = (atom for atom in atoms_of(sequent.normal(sequent.goal)) if atom.op == "sum")
    is_for_sums = any(part.op in ("apply", "inverse") and part.loose and is_matrix(part) for part in subterms(*sums))
    attempts = islice(_attempts(prover, sequent), 0 if is_handed_on else 1 if is_for_sums else None)
    return next(filter(None, attempts), None)


def _unranged(sequent: Sequent) -> list[Term]:
    """The matrices both of whose extreme eigenvalues the facts bound, without saying which is the larger."""
    stated = set(closed(*(fact for fact in sequent.facts if fact.op in ("<", "<=", "=="))))
    pairs = ((least, make("lambda_max", *least.args)) for least in stated if least.op == "lambda_min")
    return [low.args[0] for low, high in pairs if high in stated and not sequent.has(compare(low, "<=", high))]


def _with_ranges(prover: Prover, sequent: Sequent) -> Proved | None:
    script = Script(prover, sequent)
    return (
        script.finish()
        if all(script.apply("eigenvalue-range", prover.known, A=x) for x in _unranged(sequent))
        else None
    )


def _has_matrix_symbols(sequent: Sequent) -> bool:
    return any(symbol.sort.kind == "matrix" for symbol in sequent.symbols)


FIRST = [
    Method(equations.by_symmetry, lambda it: _has_matrix_symbols(it) and bool(equations.hidden_symmetry(it)), ROUTINE),
    Method(_with_ranges, lambda it: _has_matrix_symbols(it) and bool(_unranged(it)), ROUTINE),
]
METHODS = [
    Method(not_nested(sequences.with_definite_terms), sequences.has_recurrence, 0),
    Method(sequences.by_definition, sequences.is_about_a_term, ROUTINE),
    Method(equations.by_algebra, _is_equation, ROUTINE),
    Method(equations.by_products, lambda sequent: sequent.goal.op in ("symmetric", "orthogonal"), ROUTINE),
    Method(forms.by_quadratic_forms, lambda sequent: sequent.goal.op in ("psd", "pd"), ROUTINE),
    Method(by_facts, _is_about_a_determinant, ROUTINE),
    Method(forms.by_definiteness, _is_about_a_determinant, ROUTINE),
    Method(forms.by_no_null_vector, _is_about_a_determinant, 0),
    Method(_by_the_mean_eigenvalue, _is_determinant_by_power, 0),
    Method(factoring.by_decomposition, factoring.bounds_a_size, 0),
    Method(factoring.by_terms, factoring.bounds_a_total, 0),
    Method(inverses.by_perturbation, inverses.has_perturbed_inverse, 0),
    Method(entries.by_entries, entries.mixes_entries, 0),
    Method(_by_comparing, _is_comparison, ROUTINE),
]
