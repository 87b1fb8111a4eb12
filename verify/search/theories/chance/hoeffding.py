"""Hoeffding's lemma. With the term moved onto [0, 1], the exponential lies under its chord, and the rest is a claim
about two numbers."""

from flint import fmpq

from lemmacheck.verify.search.theories.chance.parts import exp, mean
from lemmacheck.verify.search.theories.chance.stepping import MEAN, by_algebra, equate_bodies, from_facts, instance_of
from lemmacheck.verify.search.theories.functionals.lifting import lift
from lemmacheck.verify.search.theories.prover import Proved
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.logic import Without
from lemmacheck.verify.trusted.written.operations import all_of, any_of, compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, ZERO, Term, variable


def hoeffding_exponent(c: Term, x: Term, width: Term) -> Term:
    return total([times(c, mean(x)), times(fmpq(1, 8), c, c, width, width)])


def _in_unit_interval(x: Term) -> tuple[Term, Term]:
    return compare(ZERO, "<=", x), compare(x, "<=", ONE)


def _named(script: Script, value: Term) -> tuple[Term, Term]:
    """The name, and the fact that defines it."""
    script.apply("name/number", x=value)
    return (name := variable(script.witnesses[0])), compare(name, "==", value)


def _exp_undoes_log(x: Term, u: Term) -> tuple[Term, Term]:
    return compare(0, "<", x), any_of(compare(u, "<", make("log", x)), compare(x, "<=", exp(u)))


def for_two_values(p: Term, h: Term) -> tuple[Term, Term]:
    """The lemma for a term that is 1 with chance p and else 0, after the condition on p."""
    mixture, bound = total([minus(1, p), times(p, exp(h))]), total([times(p, h), times(fmpq(1, 8), h, h)])
    return all_of(*_in_unit_interval(p)), compare(make("log", mixture), "<=", bound)


def _on_the_unit_interval(script: Script, h: Term, y: Term) -> Term | None:
    """The lemma for y in [0, 1], which becomes a fact."""
    prover, p, tilted = script.prover, mean(y), exp(times(h, y))
    chord, mixture = (total([minus(1, each), times(each, exp(h))]) for each in (y, p))
    bound = hoeffding_exponent(h, y, ONE)
    lemmas = compare(0, "<", mixture), for_two_values(p, h)[1]
    result = compare(mean(tilted), "<=", exp(bound))
    is_shown = (
        script.have(compare(tilted, "<=", chord), from_facts(prover, *_in_unit_interval(y)))
        and all(lift(script, MEAN, body, way=prover.routinely) for body in (minus(chord, tilted), y, minus(1, y)))
        and all(script.have(lemma, from_facts(prover, *_in_unit_interval(p))) for lemma in lemmas)
    )
    if not (is_shown and (undone := instance_of(script, _exp_undoes_log, mixture, bound))):
        return None
    facts = lemmas[1], undone, compare(mean(tilted), "<=", mixture)
    return result if script.have(result, from_facts(prover, *facts, hidden=[lemmas[1].args[0], exp(bound)])) else None


def by_chord(script: Script, c: Term, x: Term, a: Term, b: Term) -> Proved | None:
    """The goal is that E[exp(c*x)] is at most exp of `hoeffding_exponent`, where a <= x <= b."""
    prover, width, limits = script.prover, minus(b, a), (compare(a, "<=", x), compare(x, "<=", b))
    if not all(map(script.have, limits)):
        return None
    h, h_is = _named(script, times(c, width))
    y, y_is = _named(script, make("piecewise", make("div", minus(x, a), width), compare(a, "<", b), ZERO))
    shift, old = minus(times(c, minus(x, a)), times(h, y)), mean(exp(times(c, x)))
    no_shift, square = compare(shift, "==", 0), compare(times(h, h), "==", times(c, c, width, width))
    undone = compare(times(width, y), "==", minus(x, a))
    if not all(script.have(claim, from_facts(prover, *limits, y_is)) for claim in (*_in_unit_interval(y), undone)):
        return None
    if not all(script.have(claim, by_algebra(prover, h_is, undone)) for claim in (no_shift, square)):
        return None
    script.add(Without((h_is, y_is)))
    new = equate_bodies(script, old, times(exp(times(c, a)), exp(times(h, y))), by_algebra(prover, no_shift))
    if not (new and equate_bodies(script, mean(shift), ZERO) and (result := _on_the_unit_interval(script, h, y))):
        return None
    exponents = compare(total([times(c, a), *result.args[1].args]), "==", hoeffding_exponent(c, x, width))
    if not script.have(exponents, by_algebra(prover, square, compare(mean(shift), "==", 0))):
        return None
    script.rewrite({exponents.args[1]: exponents.args[0]})
    found = script.finish(by_algebra(prover, result, compare(old, "==", new)))
    return found and found.called("Hoeffding's lemma")
