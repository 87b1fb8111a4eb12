"""The Cauchy-Schwarz and triangle inequalities, derived from the fact that no square is negative."""

from collections.abc import Sequence

from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.definedness import size_of
from lemmacheck.verify.trusted.theories.logic import Generic
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.theories.weighted_sums import WeightedSum, inner_product
from lemmacheck.verify.trusted.written.binding import at, for_all, fresh
from lemmacheck.verify.trusted.written.operations import TRUE, compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, TWO, Sort, Symbol, Term, variable


def squared_length(x: Term) -> Term:
    return make("pow", size_of(x) if x.sort.sizes else x, TWO)


def by_a_square(prover: Prover, sequent: Sequent, x: Term) -> Proved | None:
    return prover.by(sequent, WeightedSum((), ((ONE, x),)), prover.routinely)


def add_square(script: Script, x: Term) -> Term:
    """Returns the fact."""
    fact = compare(0, "<=", squared_length(x))
    script.have(fact, lambda rest: by_a_square(script.prover, rest, x))
    return fact


def sign_and_link(x: Term) -> tuple[Term, Term]:
    """What ties a norm to an inner product. It is spelt as a product, since its square would be that inner product."""
    length = size_of(x)
    return compare(0, "<=", length), compare(times(length, length), "==", squared_length(x))


def add_length(script: Script, x: Term) -> bool:
    names = (f"size-is-nonnegative/{x.sort.kind}", f"length/{x.sort.kind}")
    return all(
        fact in script.sequent.facts or script.apply(name, x=x)
        for fact, name in zip(sign_and_link(x), names, strict=True)
    )


def cauchy_schwarz(x: Term, y: Term) -> Term:
    return compare(inner_product(x, y), "<=", times(size_of(x), size_of(y)))


def triangle(x: Term, y: Term) -> Term:
    return compare(size_of(total([x, y])), "<=", total([size_of(x), size_of(y)]))


def _cauchy_schwarz_proof(prover: Prover, sequent: Sequent, x: Term, y: Term) -> Proved | None:
    script, product = Script(prover, sequent), inner_product(x, y)
    # The first square settles it unless a norm is 0, and the other two show that the inner product is 0 then.
    differences = [minus(times(size_of(y), x), times(size_of(x), y))]
    differences += [minus(times(total([squared_length(b), 1]), a), times(product, b)) for a, b in ((x, y), (y, x))]
    facts = [*(add_square(script, each) for each in differences), *sign_and_link(x), *sign_and_link(y)]
    return (
        script.finish(lambda rest: prover.scalar(rest, facts))
        if add_length(script, x) and add_length(script, y)
        else None
    )


def _triangle_proof(prover: Prover, sequent: Sequent, x: Term, y: Term) -> Proved | None:
    script, vectors = Script(prover, sequent), (x, y, total([x, y]))
    facts = [cauchy_schwarz(x, y), *(fact for each in vectors for fact in sign_and_link(each))]
    is_ready = add_cauchy_schwarz(script, x, y) and all(add_length(script, each) for each in vectors)
    return script.finish(lambda rest: prover.scalar(rest, facts)) if is_ready else None


def for_all_pairs(sort: Sort, *, is_triangle: bool) -> Term:
    u, v = Symbol("u", sort), Symbol("v", sort)
    body = (triangle if is_triangle else cauchy_schwarz)(variable(u), variable(v))
    return for_all(u, TRUE, for_all(v, TRUE, body))


def _add_instance(script: Script, x: Term, y: Term, *, is_triangle: bool) -> bool:
    """It is proved once for two names, so the scalar prover always meets the same small statement."""
    prover, general = script.prover, for_all_pairs(x.sort, is_triangle=is_triangle)
    u, v = (fresh(stem, script.sequent.symbols, x.sort) for stem in "uv")

    def proof(sequent: Sequent) -> Proved | None:
        named = Script(prover, sequent)
        last = _triangle_proof if is_triangle else _cauchy_schwarz_proof
        is_named = named.add(Generic(u.name)) and named.add(Generic(v.name))
        return named.finish(lambda rest: last(prover, rest, variable(u), variable(v))) if is_named else None

    return (
        script.have(general, proof) and script.specialise(general, x) and script.specialise(at(general.args[1], x), y)
    )


def add_cauchy_schwarz(script: Script, x: Term, y: Term) -> bool:
    return _add_instance(script, x, y, is_triangle=False)


def add_triangle(script: Script, whole: Term, parts: Sequence[Term]) -> bool:
    """That the norm of the whole is at most the sum of those of the parts, which must add up to it."""
    prover, claim = script.prover, compare(size_of(whole), "<=", total(map(size_of, parts)))

    def proof(sequent: Sequent) -> Proved | None:
        inner, so_far, facts = Script(prover, sequent), parts[0], []
        for part in parts[1:]:
            if not _add_instance(inner, so_far, part, is_triangle=True):
                return None
            facts.append(triangle(so_far, part))
            so_far = total([so_far, part])
        if sequent.normal(whole) is not sequent.normal(so_far):
            facts.append(same := compare(size_of(whole), "==", size_of(so_far)))
            if not add_equal_values(inner, same, whole, so_far):
                return None
        return inner.finish(lambda rest: prover.scalar(rest, facts))

    return script.have(claim, proof)


def add_equal_values(script: Script, claim: Term, old: Term, new: Term) -> bool:
    """An equation that is trivial with one vector put for another, which must be shown to equal it."""

    def proof(sequent: Sequent) -> Proved | None:
        inner = Script(script.prover, sequent)
        return inner.finish(script.prover.routinely) if inner.rewrite({old: new}) else None

    return script.have(compare(old, "==", new), script.prover.fully) and script.have(claim, proof)
