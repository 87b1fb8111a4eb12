"""Chernoff's method: a tail, the mean of a maximum or a generating function, through a bound on E[exp(s*W)]."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from lemmacheck.verify.search.theories.chance.events import (
    SmallChance,
    half_lines,
    needs_upper_bound,
    open_means,
    tails_in,
)
from lemmacheck.verify.search.theories.chance.existence import Sizes
from lemmacheck.verify.search.theories.chance.exponentials import above_its_tangent
from lemmacheck.verify.search.theories.chance.generating import STYLES, Exponents, Style
from lemmacheck.verify.search.theories.chance.parts import combination, exp, mean
from lemmacheck.verify.search.theories.chance.stepping import (
    MEAN,
    by_algebra,
    from_facts,
    instance_of,
    is_promising,
    through,
    trial,
)
from lemmacheck.verify.search.theories.functionals.functional import outermost
from lemmacheck.verify.search.theories.functionals.lifting import lift
from lemmacheck.verify.search.theories.functionals.tangents import over, solved_for, tangent
from lemmacheck.verify.search.theories.prover import Proved, Prover, new_name
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors.parameters import Parameters
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import rewritten
from lemmacheck.verify.trusted.written.operations import all_of, compare, conjuncts, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, ZERO, Term, subterms, variable

_MOST_ATTEMPTS = 2
# Good values for the variable s, from the bound on log(E[exp(s*w)]) and the conditions under which that holds.
Best = Callable[[Sequent, Term, Term, list[Term]], Iterator[Term]]


class _Choice(NamedTuple):
    style: Style
    s: Term
    exponent: Term
    conditions: Term


def _cancelled(sequent: Sequent, value: Term) -> Term:
    """In lowest terms, since the normal form cancels nothing."""
    parameters = Parameters(sequent.normaliser, ())
    with suppress(Rejected):
        return parameters.term(parameters.coefficient(value), is_oriented=False)
    return value


def _by_powers(sequent: Sequent, s: Term, term: Term) -> tuple[Term, dict[Term, Term]]:
    return combination(sequent, term, lambda part: s.value in part.free)


def _minimisers(sequent: Sequent, s: Term, exponent: Term, guards: list[Term]) -> Iterator[Term]:
    """Where the exponent is least, or nearly so, as in Bernstein's bound or at the edge of what is allowed."""
    fixed, slopes = _by_powers(sequent, s, tangent(sequent.normal(exponent), {s: ONE}) or ZERO)
    if len(slopes) == 1:
        ((part, c),) = slopes.items()
        best = solved_for(s, part, over(make("neg", fixed), c))
        edges = [edge for guard in guards for test in conjuncts(guard) if (edge := _edge(s, test))]
        # Where the exponent's parabola at 0 is least. It is simpler, and serves for a Gaussian bound.
        bend = part.op == "exp" and tangent(times(c, part), {s: ONE})
        gaussian = bend and rewritten(over(make("neg", total([fixed, times(c, part)])), bend), {s: ZERO})
        yield from filter(None, [gaussian or None, best, *edges, *(best and make("min", best, edge) for edge in edges)])
    _, parts = _by_powers(sequent, s, exponent)
    poles = [x for part in parts for x in subterms(part) if x.op == "div" and s.value in x.args[1].free]
    if s in parts and len(parts) == 2 and poles:
        (part, c), rise = next(item for item in parts.items() if item[0] is not s), make("neg", parts[s])
        start, line = _by_powers(sequent, s, poles[0].args[1])
        if [*line] == [s] and part is sequent.normal(times(s, s, poles[0])):
            yield over(times(rise, start), minus(times(2, c), times(line[s], rise)))


def _edge(s: Term, test: Term) -> Term | None:
    sides = [rewritten(side, {x: x.args[0] for x in subterms(side) if x.op == "abs"}) for side in test.args]
    is_upper = test.op == "<=" and s.value in sides[0].free
    return solved_for(s, *sides) if is_upper else None


def _stated_values(sequent: Sequent) -> list[Term]:
    """The numbers at which the facts bound a generating function."""
    exponents = (
        part.args[0].args[0] for part in subterms(*sequent.facts) if part.op == "E" and part.args[0].op == "exp"
    )
    factors = (each for exponent in exponents for each in subterms(exponent) if not (each.random or each.loose))
    return [*dict.fromkeys(x for x in factors if x.op == "var" and x.sort == REAL), ONE]


def _choices(script: Script, w: Term, best: Best) -> Iterator[_Choice]:
    """The styles, and the multiples s of w, for which a bound on E[exp(s*w)] can be found."""
    sequent, symbol = script.sequent, variable(new_name(script.sequent, "s", w))

    def estimate(style: Style, s: Term) -> tuple[Term | None, Exponents]:
        exponents = Exponents(Script(script.prover, sequent.adding(compare(0, "<", symbol))), style, is_estimate=True)
        return exponents.bound(times(s, w)), exponents

    for style in STYLES:
        exponent, found = estimate(style, symbol)
        for s in (
            dict.fromkeys(_cancelled(sequent, x) for x in best(sequent, symbol, exponent, found.guards))
            if exponent
            else ()
        ):
            value, *guards = (rewritten(each, {symbol: s}) for each in (exponent or ZERO, *found.guards))
            yield _Choice(style, s, value, all_of(compare(0, "<=", s), *guards))
        for s in _stated_values(sequent) if style == STYLES[0] else ():
            value_at, own = estimate(style, s)
            yield from [_Choice(style, s, value_at, all_of(compare(0, "<=", s), *own.guards))] if value_at else ()
        if not found.is_styled:
            return


def _under_exponential(s: Term, u: Term) -> tuple[Term, Term]:
    return compare(0, "<=", s), compare(make("indicator", compare(0, "<=", u)), "<=", exp(times(s, u)))


def _through_tails(script: Script, tail: SmallChance, lines: list[Term], chosen: Sequence[_Choice]) -> Proved | None:
    prover, facts, bounds = script.prover, [], []
    for w, choice in zip(lines, chosen, strict=True):
        if not (fact := instance_of(script, _under_exponential, choice.s, w)):
            return None
        if not (bound := Exponents(script, choice.style).bound(times(choice.s, w))):
            return None
        facts.append(fact)
        bounds.append(compare(mean(fact.args[1]), "<=", exp(bound)))
    above, most = total(fact.args[1] for fact in facts), total(bound.args[1] for bound in bounds)
    hidden = [each.args[1] for each in (*facts, *bounds)]
    bounds.append(compare(mean(tail.indicator), "<=", mean(above)))
    is_shown = (
        script.have(compare(tail.indicator, "<=", above), by_algebra(prover, *facts, hidden=hidden))
        and lift(script, MEAN, minus(above, tail.indicator), way=prover.routinely)
        and script.have(compare(mean(tail.indicator), "<=", most), from_facts(prover, *bounds, hidden=hidden))
    )
    return through(script, tail.chance, tail.in_place(most)) if is_shown else None


def by_tails(prover: Prover, sequent: Sequent) -> Proved | None:
    for tail in tails_in(prover, sequent):
        script, lines = Script(prover, sequent), half_lines(sequent, tail.event)
        promising = (
            chosen
            for chosen in zip(*(_choices(script, w, _minimisers) for w in lines), strict=False)
            if is_promising(
                script,
                tail.chance,
                tail.in_place(total(exp(x.exponent) for x in chosen)),
                *(x.conditions for x in chosen),
            )
        )
        for chosen in islice(promising, _MOST_ATTEMPTS):
            if found := _through_tails(trial(script), tail, lines, chosen):
                return found.called("Chernoff's method")
    return None


def by_generating_function(prover: Prover, sequent: Sequent) -> Proved | None:
    for old in open_means(prover, sequent):
        if old.args[0].op == "exp" and needs_upper_bound(prover, sequent, old):
            for style in STYLES:
                script, estimate = Script(prover, sequent), Exponents(Script(prover, sequent), style, is_estimate=True)
                if (guess := estimate.bound(w := old.args[0].args[0])) and is_promising(script, old, exp(guess)):
                    if (bound := Exponents(script, style).bound(w)) and (found := through(script, old, exp(bound))):
                        return found
                if not estimate.is_styled:
                    break
    return None


def _balancing(sequent: Sequent, s: Term, exponent: Term, guards: list[Term]) -> Iterator[Term]:
    """Where (a + b*s + c*s^2)/s is least."""
    fixed, parts = _by_powers(sequent, s, exponent)
    if (square := sequent.normal(times(s, s))) in parts and fixed is not ZERO:
        yield make("sqrt", over(fixed, parts[square]))
    yield from (x for x in outermost(sequent.goal) if x.op == "var" and x.sort == REAL)


def by_soft_maximum(prover: Prover, sequent: Sequent) -> Proved | None:
    """For the mean of a maximum: s*E[M] <= log(E[exp(s*M)]), by the tangent to the exponential."""
    for old in open_means(prover, sequent):
        if (most := old.args[0]).op == "maximum" and needs_upper_bound(prover, sequent, old):
            start = Script(prover, sequent)
            choices = _choices(start, most, _balancing)
            promising = (x for x in choices if is_promising(start, old, over(x.exponent, x.s), x.conditions))
            for style, s, _, _ in islice(promising, _MOST_ATTEMPTS):
                script, w = trial(start), times(s, most)
                if not (script.have(compare(0, "<", s)) and (bound := Exponents(script, style).bound(w))):
                    continue
                line = minus(exp(w), times(exp(bound), total([1, minus(w, bound)])))
                facts = compare(mean(line), ">=", 0), compare(mean(exp(w)), "<=", exp(bound))
                result = compare(old, "<=", over(bound, s))
                if instance_of(script, above_its_tangent, bound, w) and lift(script, MEAN, line, way=prover.routinely):
                    if script.have(compare(mean(w), "<=", bound), by_algebra(prover, *facts)):
                        if script.have(result, prover.scalar):
                            return through(script, old, result.args[1])
    return None


def add_exponentials(sizes: Sizes) -> None:
    """An exponential that has a bound has a mean."""
    for part in sizes.lacking(sizes.body):
        if part.op == "exp" and Exponents(trial(sizes.script), "range", is_estimate=True).bound(*part.args):
            Exponents(sizes.script, "range").bound(*part.args)
    sizes.read_means()
