"""Bounds on E[exp(W)], from the givens, the laws, the ranges and the independence of the parts of W."""

from collections.abc import Iterator
from typing import Literal

from flint import fmpq

from lemmacheck.verify.search.theories.chance import laws
from lemmacheck.verify.search.theories.chance.evaluation import Evaluation
from lemmacheck.verify.search.theories.chance.exponentials import (
    above_its_tangent,
    as_exponential,
    bernstein,
    logarithm,
    merged_with_exponent,
    parabola,
    stated_bounds,
)
from lemmacheck.verify.search.theories.chance.hoeffding import by_chord, for_two_values, hoeffding_exponent
from lemmacheck.verify.search.theories.chance.independence import independences
from lemmacheck.verify.search.theories.chance.parts import closed_means, combination, exp, has_mean, limits, mean
from lemmacheck.verify.search.theories.chance.stepping import (
    MEAN,
    add_dominated,
    by_algebra,
    equate_bodies,
    for_each,
    from_facts,
    instance_of,
    specialise_for,
)
from lemmacheck.verify.search.theories.functionals.lifting import lift
from lemmacheck.verify.search.theories.functionals.tangents import over
from lemmacheck.verify.search.theories.prover import Proved, Way, new_name
from lemmacheck.verify.search.theories.script import Given, Script
from lemmacheck.verify.trusted.theories.definedness import range_of
from lemmacheck.verify.trusted.theories.logic import Specialise
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, bind, opened, rewritten
from lemmacheck.verify.trusted.written.operations import (
    TRUE,
    all_of,
    compare,
    make,
    minus,
    times,
    total,
)
from lemmacheck.verify.trusted.written.tree import ONE, REAL, TWO, ZERO, Term, subterms, variable

# How a bounded term is treated: by its range, by its mean as a count, or by its variance.
Style = Literal["range", "count", "variance"]
STYLES: tuple[Style, ...] = ("range", "count", "variance")


class Exponents:
    """`bound(W)` finds b, and adds as facts that E[exp(W)] exists and is at most exp(b).

    One that `is_estimate` finds the same b and proves nothing, so that W may hold a number that is yet to be chosen."""

    def __init__(self, script: Script, style: Style, *, is_estimate: bool = False) -> None:
        self.script, self.style, self.is_estimate = script, style, is_estimate
        self.guards: list[Term] = []  # that an estimate has taken for granted
        self.is_styled = False  # whether another style would give another bound

    def _conclude(self, w: Term, bound: Term, *facts: Term, way: Way | None = None) -> Term | None:
        script, claim = self.script, compare(mean(exp(w)), "<=", exp(bound))
        if self.is_estimate:
            return bound
        way = way or (by_algebra(script.prover, *facts) if facts else script.prover.scalar)
        return bound if script.have(has_mean(exp(w))) and script.have(claim, way) else None

    def _shifted(self, w: Term, known: Term, bound: Term) -> Term | None:
        """From the bound for an exponent that differs from w by a fixed term."""
        script = self.script
        shift = minus(*(combination(script.sequent, each).fixed for each in (w, known)))
        if script.sequent.normal(w) is script.sequent.normal(known):
            return bound
        if self.is_estimate:
            return total([shift, bound])
        if not (new := equate_bodies(script, mean(exp(w)), times(exp(shift), exp(known)))):
            return None
        facts = compare(mean(exp(w)), "==", new), compare(mean(exp(known)), "<=", exp(bound))
        return self._conclude(w, total([shift, bound]), *facts)

    def bound(self, w: Term) -> Term | None:
        specialise_for(self.script, w)
        if (found := self._stated(w)) is not None:
            return found
        parts = combination(self.script.sequent, w)
        if not parts.coefficients:
            return self._conclude(w, w)
        (x, c), *others = parts.coefficients.items()
        if others:
            found = self._apart(times(c, x), total(times(k, y) for y, k in others))
        elif x.op == "sum":
            found = self._of_a_sum(c, x)
        elif x.op in ("maximum", "minimum"):
            found = self._of_an_extreme(c, x)
        else:
            found = self._by_law(times(c, x)) or (x.op == "abs" and self._two_sided(c, x)) or self._bounded(c, x)
        return self._shifted(w, parts.random(), found) if found else None

    def _instances(self, w: Term) -> Iterator[Term]:
        """Of the facts about all real values, at one where they speak of a multiple of the random part of w."""
        script, wanted = self.script, combination(self.script.sequent, w).coefficients
        for fact in [fact for fact in script.sequent.facts if fact.op == "forall" and fact.args[0].value.sort == REAL]:
            s, (body,) = opened(fact.args[1])
            for _, exponent, _ in stated_bounds(body):
                own = combination(script.sequent, exponent).coefficients
                if own.keys() == wanted.keys() and own and s in own[lead := next(iter(own))].free:
                    value = over(wanted[lead], script.sequent.normal(rewritten(own[lead], {variable(s): ONE})))
                    if self.is_estimate:
                        self.guards.append(at(fact.args[0], value))
                    if self.is_estimate or script.add(Specialise(fact, value)):
                        yield at(fact.args[1], value)

    def _stated(self, w: Term) -> Term | None:
        sequent = self.script.sequent
        wanted = combination(sequent, w).coefficients
        for is_instance, facts in enumerate((sequent.facts, self._instances(w))):
            for part, known, bound in (found for fact in facts for found in stated_bounds(fact)):
                if is_instance or combination(sequent, known).coefficients == wanted:
                    is_plain = part.args[0].op == "E" and part.args[1].op == "exp"
                    way = from_facts(self.script.prover, part) if is_plain else self.script.prover.routinely
                    if self._conclude(known, bound, way=way):
                        return self._shifted(w, known, bound)
        return None

    def _by_law(self, w: Term) -> Term | None:
        script = self.script
        (x, c), *others = combination(script.sequent, w).coefficients.items()
        law = laws.laws_in(script.sequent).get(x)
        if law is None or others or law.value in ("uniform", "bernoulli"):
            return None
        if (value := laws.averaged(script, exp(w), (lambda _: Proved()) if self.is_estimate else None)) is None:
            return None
        bound = logarithm(value)
        if law.value == "rademacher":
            bound = times(fmpq(1, 2), c, c)
        elif law.value == "binomial":
            self.is_styled, (n, p) = True, law.args[1:]
            spread = total([times(c, p), times(fmpq(1, 8), c, c)])
            bound = times(n, spread if self.style == "range" else times(p, minus(exp(c), 1)))
            if self.style == "range" and not self.is_estimate:
                return self._of_trials(w, value, bound, instance_of(script, for_two_values, p, c))
        return self._conclude(w, bound, way=script.prover.fully)

    def _of_trials(self, w: Term, value: Term, bound: Term, lemma: Term | None) -> Term | None:
        """The value is a power, and the lemma bounds the logarithm of its base."""
        script = self.script
        if lemma is None or value.op != "pow" or not (power := instance_of(script, as_exponential, *value.args[::-1])):
            return None
        signs = compare(0, "<", value.args[0]), compare(0, "<=", value.args[1])
        way = by_algebra(script.prover, lemma, power, *signs, compare(mean(exp(w)), "==", value), hidden=[value])
        return self._conclude(w, bound, way=way) if all(map(script.have, signs)) else None

    def _apart(self, one: Term, other: Term) -> Term | None:
        script, w = self.script, total([one, other])
        if not independences(script.sequent) or not (first := self.bound(one)) or not (second := self.bound(other)):
            return None
        if self.is_estimate:
            return total([first, second])
        old, product = mean(exp(w)), times(exp(one), exp(other))
        if not (script.apply("independent-factor/number", X=exp(one), Y=exp(other))):
            return None
        facts = [compare(mean(exp(x)), "<=", exp(bound)) for x, bound in ((one, first), (other, second))]
        facts += [compare(mean(exp(x)), ">=", 0) for x in (one, other)]
        facts += [compare(old, "==", mean(product)), compare(mean(product), "==", times(*map(mean, product.args)))]
        is_shown = equate_bodies(script, old, product) and all(lift(script, MEAN, x) for x in product.args)
        return self._conclude(w, total([first, second]), *facts) if is_shown else None

    def _each(self, c: Term, binder: Term) -> Term | None:
        """The bound for c times each term, as a `lambda`."""
        found: list[Term] = []

        def derive(inner: Script, i: Term) -> Term | None:
            exponents, w = Exponents(inner, self.style, is_estimate=self.is_estimate), times(c, at(binder.args[0], i))
            bound = exponents.bound(w)
            self.is_styled |= exponents.is_styled
            if bound is None:
                return None
            self.guards += [guard for guard in exponents.guards if i.value not in guard.free]
            found.append(bind(i.value, inner.sequent.normal(bound)))
            return all_of(has_mean(exp(w)), compare(mean(exp(w)), "<=", exp(bound)))

        if any(end.sort != REAL for end in binder.args[1:]):
            return None
        if self.is_estimate:
            i = variable(new_name(self.script.sequent, "i", binder, c))
            derive(Script(self.script.prover, self.script.sequent.adding(range_of(binder, i))), i)
        elif for_each(self.script, binder, derive) is None:
            return None
        return found[0] if found else None

    def _evaluated(self, w: Term, bound: Term) -> Term | None:
        """The same bound, with its means and counts put in."""
        value = Evaluation(self.script).equate(bound)
        is_same = self.is_estimate or self.script.rewrite({bound: value}, compare(mean(exp(w)), "<=", exp(bound)))
        return value if is_same else None

    def _of_a_sum(self, c: Term, whole: Term) -> Term | None:
        script, (terms, a, b) = self.script, whole.args
        if not independences(script.sequent) or (bounds := self._each(c, whole)) is None:
            return None
        values: dict[str, Given] = {"X": lambda i: times(c, at(terms, i)), "c": bounds, "a": a, "b": b}
        if not (self.is_estimate or script.apply("independent-exponents", **values)):
            return None
        return self._evaluated(times(c, whole), make("sum", bounds, a, b))

    def _of_an_extreme(self, c: Term, extreme: Term) -> Term | None:
        """The exponential of one of the terms is at most the sum of all."""
        script, (terms, a, b), prover = self.script, extreme.args, self.script.prover
        if (bounds := self._each(c, extreme)) is None or bounds.args[0].loose:
            return None
        count, w = total([minus(b, a), 1]), times(c, extreme)
        bound = total([make("log", script.sequent.normal(count)), bounds.args[0]])
        if self.is_estimate:
            return bound
        i = variable(new_name(script.sequent, "i", extreme, c))
        whole = make("sum", bind(i.value, exp(times(c, at(terms, i)))), a, b)
        within = compare(mean(whole), "<=", times(count, exp(bounds.args[0])))
        is_shown = (
            script.apply("extreme-term", f=terms, g=lambda u: exp(times(c, u)), a=a, b=b)
            and script.have(compare(exp(w), "<=", whole), prover.scalar)
            and add_dominated(script, exp(w), whole)
            and lift(script, MEAN, minus(whole, exp(w)), way=prover.routinely)
            and script.have(within, prover.fully)
        )
        merged = is_shown and instance_of(script, merged_with_exponent, script.sequent.normal(count), bounds.args[0])
        facts = within, compare(mean(exp(w)), "<=", mean(whole)), merged or TRUE
        return self._conclude(w, bound, *facts) if merged else None

    def _two_sided(self, c: Term, size: Term) -> Term | None:
        script, w = self.script, times(c, size)
        sides = [times(sign, c, *size.args) for sign in (1, -1)]
        if not (first := self.bound(sides[0])) or not (second := self.bound(sides[1])):
            return None
        if script.sequent.normal(first) is not script.sequent.normal(second):
            return None
        bound, both = total([make("log", TWO), first]), total(map(exp, sides))
        if self.is_estimate:
            return bound
        facts = [compare(mean(exp(w)), "<=", mean(both)), *(compare(mean(exp(x)), "<=", exp(first)) for x in sides)]
        is_shown = script.have(compare(exp(w), "<=", both), by_algebra(script.prover))
        is_shown = is_shown and add_dominated(script, exp(w), both) and lift(script, MEAN, minus(both, exp(w)))
        return self._conclude(w, bound, *facts) if is_shown else None

    def _bounded(self, c: Term, x: Term) -> Term | None:
        script, w = self.script, times(c, x)
        laws.add_supports(script, x)
        if (ends := limits(script.sequent, x).fixed()) is None:
            return None
        self.is_styled, (a, b) = True, ends
        way: Way = lambda sequent: by_chord(Script(script.prover, sequent), c, x, a, b)  # noqa: E731
        if self.style == "range":
            bound = self._conclude(w, hoeffding_exponent(c, x, minus(b, a)), way=way)
        elif self.style == "count" and a is ZERO:
            bound = self._below(w, times(over(x, b), minus(exp(times(c, b)), 1)))
        elif self.style == "variance" and script.sequent.normal(total([a, b])) is ZERO:
            size = times(c, b) if not _is_negated(script.sequent, c) else times(-1, c, b)
            if not (self.is_estimate or self._under_parabola(w, size)):
                return None
            bound = self._below(w, parabola(size, w))
        else:
            return None
        bound = bound and self._evaluated(w, bound)
        return bound and self._loosened(w, bound, c)

    def _under_parabola(self, w: Term, size: Term) -> bool:
        script, limit = self.script, compare(w, "<=", size)
        lemma = script.have(limit) and instance_of(script, bernstein, size, w)
        claim = compare(exp(w), "<=", total([1, parabola(size, w)]))
        return bool(lemma) and script.have(claim, by_algebra(script.prover, lemma or TRUE, limit, hidden=[exp(w)]))

    def _below(self, w: Term, excess: Term) -> Term | None:
        """From exp(w) <= 1 + excess, since 1 + u <= exp(u)."""
        script = self.script
        if self.is_estimate:
            return mean(excess)
        if not lift(script, MEAN, minus(total([1, excess]), exp(w))):
            return None
        line = instance_of(script, above_its_tangent, ZERO, mean(excess))
        facts = compare(mean(exp(w)), "<=", total([1, mean(excess)])), line or TRUE
        return self._conclude(w, mean(excess), way=by_algebra(script.prover, *facts, hidden=[exp(mean(excess))]))

    def _loosened(self, w: Term, bound: Term, c: Term) -> Term | None:
        """With each mean at the bound that the givens set on it, on the side that makes the whole larger."""
        script, loose = self.script, self.script.sequent.normal(bound)
        for part in closed_means(loose):
            is_lower = _is_negated(script.sequent, c) and part.args[0].op != "pow"
            for fact in (fact for fact in script.sequent.facts if fact.op in ("<", "<=") and not fact.random):
                gap = (
                    Evaluation(script).equate(minus(*fact.args))
                    if part in subterms(fact) or closed_means(fact)
                    else ZERO
                )
                rest, found = combination(script.sequent, gap, lambda each: bool(closed_means(each)))
                if [*found] == [part] and found[part].op == "num" and (found[part].value < 0) == is_lower:
                    loose = rewritten(loose, {part: script.sequent.normal(times(-1 / found[part].value, rest))})
        if loose is script.sequent.normal(bound) or self.is_estimate:
            return loose
        facts = compare(bound, "<=", loose), compare(mean(exp(w)), "<=", exp(bound))
        return self._conclude(w, loose, *facts) if script.have(facts[0], script.prover.scalar) else bound


def _is_negated(sequent: Sequent, c: Term) -> bool:
    """Whether it is spelt with a minus sign, as a multiple of a positive number is in a lower tail."""
    normal = sequent.normal(c)
    first = normal.args[0] if normal.op == "mul" else normal
    return first.op == "num" and first.value < 0
