"""Upper bounds on the norm of a product, a power or a sum, by its parts as they were written."""

from functools import partial

from lemmacheck.verify.search.theories.functionals.functional import body_of, functional_of
from lemmacheck.verify.search.theories.functionals.lifting import lift
from lemmacheck.verify.search.theories.general import by_facts, gathered
from lemmacheck.verify.search.theories.matrices.words import (
    closed,
    has_matrices,
    is_matrix,
    length,
    letters_of,
    parts_of,
)
from lemmacheck.verify.search.theories.prover import Proved, Prover, new_name
from lemmacheck.verify.search.theories.relevance import atoms_of, relevant_facts
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors.classics import (
    add_cauchy_schwarz,
    add_equal_values,
    add_length,
    add_triangle,
)
from lemmacheck.verify.search.theories.vectors.gram import is_length
from lemmacheck.verify.search.theories.vectors.lengths import from_lengths
from lemmacheck.verify.search.theories.vectors.powers import by_scalars
from lemmacheck.verify.trusted.theories.definedness import size_of
from lemmacheck.verify.trusted.theories.logic import Generic, Inductive, InTurn, Without
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import bind
from lemmacheck.verify.trusted.written.operations import compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, ZERO, Symbol, Term, variable

_DEEPEST = 5  # levels of a term


def _bounds_on(sequent: Sequent, size: Term) -> list[Term]:
    stated = (fact.args[1] for fact in sequent.facts if fact.op in ("<", "<=", "==") and fact.args[0] is size)
    return [*(bound for bound in stated if not has_matrices(bound)), size]


def by_sizes(prover: Prover, sequent: Sequent) -> Proved | None:
    """For a chain of bounds on norms. What ties those to their squares is left out at first, since it is seldom needed
    and makes the leaf much harder."""

    def has_squares(fact: Term) -> bool:
        return any(x.op == "trace" or (x.op == "dot" and x.args[0] is x.args[1]) for x in atoms_of(fact))

    script = gathered(prover, sequent)
    plain = [fact for fact in relevant_facts(script.sequent) if not has_squares(fact)]
    return script.finish(partial(prover.scalar, facts=plain)) or script.finish(prover.scalar)


def _add_power(script: Script, base: Term, exponent: Term) -> None:
    """By induction, the norm of a power is at most that power of the norm, or of a known bound on it."""
    prover, size = script.prover, make("opnorm", base)
    rates = (x.args[0] for x in closed(script.sequent.goal) if x.op == "pow" and x.args[1] is exponent)
    for rate in [rate for rate in rates if not has_matrices(rate)][:1]:
        script.have(compare(size, "<=", rate), prover.fully)
    before, known = script.sequent, _bounds_on(script.sequent, size)[0]
    if before.has(compare(make("opnorm", make("pow", base, exponent)), "<=", make("pow", known, exponent))):
        return
    # The step is much easier with one name for a rate such as 1 - mu/L.
    is_named = known.op not in ("var", "num", "opnorm") and script.apply("name/number", x=known)
    bound, k = variable(*script.witnesses) if is_named else known, variable(new_name(script.sequent, "i"))

    def claim(power: Term) -> Term:
        return compare(make("opnorm", make("pow", base, power)), "<=", make("pow", bound, power))

    def each_case(sequent: Sequent) -> Proved | None:
        inner = Script(prover, sequent)
        if k.value not in sequent.goal.free:
            return prover.fully(sequent)
        after = make("pow", base, make("add", k, ONE))
        last = make("pow", base, k)
        is_split = inner.apply("next-power", A=base, k=k) and inner.rewrite({after: times(base, last)})
        if not (is_split and inner.apply("norms-of-a-product", A=base, B=last)):
            return None
        product = compare(make("opnorm", times(base, last)), "<=", times(size, make("opnorm", last)))
        facts = [product, claim(k), compare(0, "<=", size), compare(size, "<=", bound), compare(0, "<=", k)]
        if inner.apply("operator-norm-range", A=last):
            facts += [compare(0, "<=", make("opnorm", last)), make("integer", k)]
        facts = [fact for fact in facts if inner.have(fact, prover.scalar)]
        return inner.finish(partial(by_scalars, prover, facts=facts)) or inner.finish(partial(by_facts, prover))

    script.apply("operator-norm-range", A=base)
    if script.add(Inductive(bind(Symbol(k.value.name), claim(k)), ZERO, k.value.name), each_case):
        script.specialise(for_all_powers := script.sequent.facts[-1], exponent)
        script.add(Without((for_all_powers,)))
    if is_named:
        script.rewrite({bound: known}, claim(exponent))
        script.add(Without(tuple(fact for fact in script.sequent.facts if bound.value in fact.free)))


def _common_factor(sequent: Sequent, value: Term) -> Term | None:
    """A*x - A*y as A*(x - y)."""
    parts = [(weight, letters_of(word)) for weight, word in parts_of(sequent, value)]
    if len(parts) < 2 or not all(letters[1:] and letters[0] is parts[0][1][0] for _, letters in parts):
        return None
    return times(parts[0][1][0], total(times(weight, *letters[1:]) for weight, letters in parts))


def sized_values(*terms: Term) -> list[Term]:
    return list(dict.fromkeys(part.args[0] for part in closed(*terms) if part.op == "opnorm" or is_length(part)))


def _added_parts(value: Term) -> list[Term]:
    """A difference in brackets stays whole, since its norm may be known."""
    return [part for arg in value.args for part in _added_parts(arg)] if value.op == "add" else [value]


def _add_lipschitz_bound(script: Script, value: Term) -> Term | None:
    """For T(x) - T(y). Returns x - y."""
    words = [word for _, word in parts_of(script.sequent, value)]
    if [word.op for word in words] == ["apply"] * 2 and words[0].value == words[1].value and not is_matrix(value):
        for fact in script.sequent.facts:
            if fact.op == "lipschitz" and fact.args[0].args[0].value == words[0].value:
                x, y = (word.args[0] for word in words)
                return minus(x, y) if script.apply("lipschitz-map", f=fact.args[0], L=fact.args[1], x=x, y=y) else None
    return None


def _majorant(sequent: Sequent, value: Term) -> Term:
    """A bound on the norm of a product, with the known bounds on its factors put in."""
    if value.op == "mul":
        return times(*(_majorant(sequent, factor) for factor in value.args))
    if value.op == "pow" and is_matrix(value):
        return make("pow", _majorant(sequent, value.args[0]), value.args[1])
    return _bounds_on(sequent, make("opnorm", value) if is_matrix(value) else size_of(value))[0]


def add_total(script: Script, value: Term) -> bool:
    """A vector that is a sum of products with matrices is no longer than the sum of their majorants."""
    word = script.sequent.normal(value)
    letters = letters_of(word)
    sums = [k for k, letter in enumerate(letters) if letter.op == "sum" and is_matrix(letter)]
    if is_matrix(word) or len(sums) != 1 or not (functional := functional_of(letters[sums[0]])):
        return False
    body = times(*(body_of(letter) if k in sums else letter for k, letter in enumerate(letters)))
    bound, size = _majorant(script.sequent, body), length(word)

    def pointwise(sequent: Sequent) -> Proved | None:
        inner, prover = Script(script.prover, sequent), script.prover
        if sequent.goal.op in ("and", "forall"):
            return prover.by(
                sequent, InTurn() if sequent.goal.op == "and" else Generic(new_name(sequent, "i")), pointwise
            )
        for product in (part for part in closed(sequent.goal) if part.op == "dot" and part.args[0].size == word.size):
            add_product_bounds(inner, product.args[1])
            add_cauchy_schwarz(inner, *product.args)
        return inner.finish(partial(by_sizes, prover))

    def by_its_direction(sequent: Sequent) -> Proved | None:
        inner = Script(script.prover, sequent)
        is_lifted = lift(inner, functional, minus(times(size, bound), make("dot", word, body)), way=pointwise)
        is_ready = is_lifted and lift(inner, functional, bound) and add_length(inner, word)
        return inner.finish(script.prover.scalar) if is_ready else None

    return script.have(compare(size, "<=", functional.of(bound)), by_its_direction)


def add_defined_bounds(script: Script) -> None:
    """For a measured vector that an equation gives, perhaps in terms of itself, as v == r + gamma*P*v does."""
    measured = sized_values(script.sequent.goal)
    for x, value in [fact.args for fact in script.sequent.facts if fact.op == "==" and fact.args[0] in measured]:
        if has_matrices(value) and not is_matrix(x):
            add_equal_values(script, compare(length(x), "==", length(value)), value, x)
            add_product_bounds(script, value)


def add_product_bounds(script: Script, value: Term, depth: int = _DEEPEST) -> None:
    """For the value as it is spelt, and for its parts."""
    factors = [factor for factor in letters_of(value) if factor.sort != REAL]
    parts: list[Term] = []
    if not depth or add_total(script, value):
        return
    if value.op == "pow" and value.args[1].op != "num":
        _add_power(script, *value.args)
    elif value.op == "transpose":
        script.apply("operator-norm-of-a-transpose", A=value.args[0])
        if any(part.op == "frobenius" for part in closed(script.sequent.goal)):
            same = compare(make("frobenius", value), "==", make("frobenius", *value.args))
            script.have(same, partial(from_lengths, script.prover, facts=[]))
    elif value.op in ("neg", "div") or (value.op == "mul" and not factors[1:]):
        parts = factors[:1] if value.op == "mul" else [value.args[0]]
    elif value.op == "pow" or factors[1:]:
        factors = list(letters_of(script.sequent.normal(value))) if value.op == "pow" else factors
        if factors[1:] and all(factor.sort != REAL for factor in factors):
            first, rest = parts = [factors[0], times(*factors[1:])]
            is_matrices = is_matrix(rest)
            script.apply("norms-of-a-product" if is_matrices else "operator-norm", A=first, B=rest, x=rest)
    elif places := _add_lipschitz_bound(script, value):
        parts = [script.sequent.normal(places)]
    elif factored := _common_factor(script.sequent, value):
        parts = [factored]
    elif value.op == "add" and is_matrix(value):
        first, rest = parts = [value.args[0], total(value.args[1:])]
        script.apply("operator-norm-of-a-sum", A=first, B=rest)
        if any(part.op == "frobenius" and part.args[0] is value for part in closed(script.sequent.goal)):
            add_triangle(script, value, _added_parts(value))
    elif value.op == "add" and has_matrices(value) and not is_matrix(value):
        add_triangle(script, value, parts := _added_parts(value))
    if value.op == "mul" and factors[0].op in ("add", "outer") and not is_matrix(value):
        parts.append(script.sequent.normal(value))
    for part in parts:
        add_product_bounds(script, part, depth - 1)
