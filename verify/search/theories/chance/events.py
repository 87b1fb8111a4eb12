"""Chances by the shape of their events: union bounds over a range, and single values of a count."""

from collections.abc import Iterator
from typing import NamedTuple

from lemmacheck.verify.search.theories.chance import laws
from lemmacheck.verify.search.theories.chance.parts import combination, mean
from lemmacheck.verify.search.theories.chance.stepping import MEAN, equate_bodies, through
from lemmacheck.verify.search.theories.functionals.functional import outermost
from lemmacheck.verify.search.theories.functionals.lifting import lift, open_totals
from lemmacheck.verify.search.theories.functionals.samples import Samples
from lemmacheck.verify.search.theories.functionals.tangents import tangent
from lemmacheck.verify.search.theories.prover import Proved, Prover, new_name
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, bind, rewritten
from lemmacheck.verify.trusted.written.operations import compare, make, minus, negate, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, ZERO, Term, number, variable

_MOST_VALUES = 6  # of a count, that are added up one by one


def open_means(prover: Prover, sequent: Sequent) -> list[Term]:
    """The real means in the goal that a method may look into."""
    return [part for part in open_totals(prover, sequent.normal(sequent.goal)).get(MEAN, []) if part.sort == REAL]


def needs_upper_bound(prover: Prover, sequent: Sequent, part: Term) -> bool:
    """Whether the goal, an inequality, gets harder as this part of its normal form grows."""
    slope = sequent.normal(tangent(sequent.normal(sequent.goal).args[0], {part: ONE}) or ZERO)
    return bool(slope.value > 0) if slope.op == "num" else "<" not in Samples(prover, sequent).sign(slope)


class SmallChance(NamedTuple):
    """A chance in the goal, and the event whose chance must be small: its own, or the opposite."""

    chance: Term
    event: Term
    is_opposite: bool

    @property
    def indicator(self) -> Term:
        return self.in_place(self.chance.args[0])

    def in_place(self, bound: Term) -> Term:
        """What stands for the chance, if that of the event is at most this."""
        return minus(1, bound) if self.is_opposite else bound


def tails_in(prover: Prover, sequent: Sequent) -> Iterator[SmallChance]:
    for part in open_means(prover, sequent):
        if part.args[0].op == "indicator":
            event, is_opposite = part.args[0].args[0], not needs_upper_bound(prover, sequent, part)
            yield SmallChance(part, sequent.normal(negate(event)) if is_opposite else event, is_opposite)


def half_lines(sequent: Sequent, event: Term) -> list[Term]:
    """Terms of which one is not negative in the event. The list is empty if the event has another shape."""
    if event.op == "or":
        found = [half_lines(sequent, each) for each in event.args]
        return [w for each in found for w in each] if all(found) else []
    if event.op not in ("<", "<="):
        return []
    w = minus(*event.args[::-1])
    size = next((part for part in outermost(w)[::-1] if part.op == "abs" and part.random), None)
    lines = [rewritten(w, {size: times(sign, *size.args)}) for sign in (1, -1)] if size else [w]
    return list(map(sequent.normal, lines))


def _through_terms(script: Script, body: Term, value: Term) -> Term | None:
    """A body that is never negative is, at the largest or the least of some terms, at most its sum over all of them.
    `value` is another spelling of it. Returns the mean of that sum, which has become a bound."""
    extreme = next((part for part in outermost(body) if part.op in ("maximum", "minimum") and part.random), None)
    if extreme is None:
        return None
    (terms, a, b), prover, i = extreme.args, script.prover, variable(new_name(script.sequent, "i"))
    whole = make("sum", bind(i.value, rewritten(body, {extreme: at(terms, i)})), a, b)
    is_shown = (
        script.apply("extreme-term", f=terms, g=lambda u: rewritten(body, {extreme: u}), a=a, b=b)
        and script.have(compare(value, "<=", whole), prover.scalar)
        and lift(script, MEAN, minus(whole, value), way=prover.routinely)
    )
    return mean(whole) if is_shown else None


def by_union(prover: Prover, sequent: Sequent) -> Proved | None:
    """An event about the largest or the least of some terms is one about some term, and so is a power."""
    for tail in tails_in(prover, sequent):
        bound = _through_terms(script := Script(prover, sequent), make("indicator", tail.event), tail.indicator)
        if bound and (found := through(script, tail.chance, tail.in_place(bound))):
            return found.called("the union bound")
    for old in open_means(prover, sequent):
        if old.args[0].op == "pow" and needs_upper_bound(prover, sequent, old):
            bound = _through_terms(script := Script(prover, sequent), old.args[0], old.args[0])
            if bound and (found := through(script, old, bound)):
                return found
    return None


def counted(script: Script, old: Term) -> Term | None:
    """The chance of an event about a count, where it or its opposite holds few values. The equation becomes a fact."""
    sequent, (body,) = script.sequent, old.args
    x = next(laws.named_terms(body), None)
    law = laws.laws_in(sequent).get(x) if x else None
    if x is None or law is None or law.value not in ("poisson", "binomial") or body.op != "indicator":
        return None
    event, names = body.args[0], dict(zip(("mu",) if law.value == "poisson" else ("n", "p"), law.args[1:], strict=True))
    if event.op == "==" and (gap := combination(sequent, event.args[0])).coefficients.keys() == {x}:
        k = sequent.normal(make("div", make("neg", gap.fixed), gap.coefficients[x]))
        before = len(sequent.facts)
        if not script.apply(f"{law.value}-mass", X=x, k=k, **names):
            return None
        return next((fact.args[1] for fact in script.sequent.facts[before:] if fact.op == "=="), None)
    values = [sequent.normal(rewritten(body, {x: number(k)})) for k in range(_MOST_VALUES + 1)]
    if any(value.op != "num" for value in values):
        return None
    steps = (times(minus(v, values[-1]), make("indicator", compare(x, "==", k))) for k, v in enumerate(values))
    laws.add_supports(script, x)
    return equate_bodies(script, old, sequent.normal(total([values[-1], *steps])), script.prover.scalar)
