"""Maxima and minima over a range, single terms of a sum, and sequences that are monotone."""

from itertools import permutations, product

from lemmacheck.verify.search.theories.functionals.functional import (
    PLACE,
    POINT,
    Functional,
    body_of,
    functional_of,
    outermost,
)
from lemmacheck.verify.search.theories.functionals.lifting import as_constants, is_open, is_pointwise
from lemmacheck.verify.search.theories.functionals.samples import Samples, holds_in_examples
from lemmacheck.verify.search.theories.functionals.tangents import over, tangent
from lemmacheck.verify.search.theories.general import by_facts, gathered, specialise_all
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.sums.indices import distance, ranged_in
from lemmacheck.verify.trusted.theories.logic import Without
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, bind, rebuilt, rewritten
from lemmacheck.verify.trusted.written.operations import RELATIONS, compare, conjuncts, make, minus, times
from lemmacheck.verify.trusted.written.tree import INTEGER, ONE, REAL, Term, variable

_MOST_SUMS, _MOST_PAIRS = 4, 6


def extreme_value(prover: Prover, sequent: Sequent, term: Term) -> tuple[Proved, Sequent] | None:
    """That a maximum is attained, and is above the values that the goal speaks of."""
    script, (function, lower, upper) = Script(prover, sequent), term.args
    is_known = any(fact.op == "==" and fact.args[0] is term and fact.args[1].free - term.free for fact in sequent.facts)
    if is_pointwise(prover) and term not in outermost(sequent.normal(sequent.goal)):
        return None
    if not (is_known or script.apply(term.op, f=function, a=lower, b=upper)):
        return None
    if not (is_known or is_open(prover, term)):
        script.add(Without(tuple(x for x in script.sequent.facts if x.free - sequent.symbols)))
    specialise_all(script, [sequent.normal(sequent.goal)])
    attained = [x for x in script.sequent.facts if x.op == "==" and x.args[0].op in ("maximum", "minimum")]
    bounds = [
        x
        for x in script.sequent.facts
        if x.op == "forall" and any(y.args[0] in x.args[1].args[0].args for y in attained)
    ]
    for fact, equation in product(bounds, attained):
        for index in equation.args[1].free - equation.args[0].free:
            script.specialise(fact, variable(index))
    return script.progress


def _sums_near(sequent: Sequent) -> list[Term]:
    facts = [fact for fact in sequent.facts if fact.op in RELATIONS and not fact.free.isdisjoint(sequent.goal.free)]
    return [x for x in ranged_in(sequent.goal, *facts) if x.op == "sum" and x.sort == REAL and x.args[0].args[0].loose]


def has_single_terms(sequent: Sequent) -> bool:
    """Whether the goal has, besides sums, some term of a sequence or a maximum."""
    if sequent.goal.op not in RELATIONS or not _sums_near(sequent):
        return False
    return any(part.op in ("apply", "index", "maximum", "minimum") for part in outermost(sequent.goal))


def by_single_terms(prover: Prover, sequent: Sequent) -> Proved | None:
    """A sum of terms that are not negative is at least each of them."""
    script, sums = Script(prover, sequent), _sums_near(sequent)[:_MOST_SUMS]
    with as_constants(prover, sequent, *sums):
        for term in sums:
            if (functional := functional_of(term)) and Samples(prover, sequent, functional).sign(body_of(term)) in (
                ">",
                ">=",
            ):
                script.apply("term-below-sum", **functional.values(f=body_of(term)))
        if script.sequent is sequent:
            return None
    script.follow(gathered(prover, script.sequent).progress)
    with as_constants(prover, sequent, *sums):
        specialise_all(
            script, [script.sequent.normal(x) for x in script.sequent.facts[len(sequent.facts) :] if x.op == "=="]
        )
        return script.finish(lambda rest: by_facts(prover, rest))


def _averages(sequent: Sequent) -> dict[Term, Term]:
    """An average that may stand for each minimum or maximum, and for each function of an average."""
    found = {}
    for part in outermost(sequent.goal):
        if part.op in ("maximum", "minimum") and (mass := Functional("sum", "sum", part.args[1:]).mass):
            found[part] = over(make("sum", *part.args), sequent.normal(mass))
        elif part.op == "apply" and len(part.args) == 1 and (sums := ranged_in(*part.args)):
            if (functional := functional_of(sums[0])) and len(sums) == 1 and functional.mass:
                value = rebuilt(part, [body_of(sums[0])])
                found[part] = over(functional.of(value), sequent.normal(functional.mass))
    return found


def has_averages(sequent: Sequent) -> bool:
    return sequent.goal.op in ("<", "<=") and bool(_averages(sequent))


def by_averages(prover: Prover, sequent: Sequent) -> Proved | None:
    """For the best iterate or the mean iterate, through the mean of the values."""
    for old, new in _averages(sequent).items():
        script, stronger = Script(prover, sequent), rewritten(sequent.goal, {old: new})
        bound = compare(old, ">=" if old.op == "maximum" else "<=", new)
        is_useful = sequent.normal(bound) is not sequent.normal(sequent.goal) and sequent.normal(stronger).args
        slope = tangent(minus(*sequent.goal.args), {old: ONE})
        is_safe = slope and ("<" if old.op == "maximum" else ">") in Samples(prover, sequent).sign(slope)
        if is_useful and is_safe and holds_in_examples(prover, sequent, make("and", bound, stronger)):
            if script.have(stronger, prover.fully) and script.have(bound, prover.fully):
                return script.finish(prover.scalar)
    return None


def _monotone(sequent: Sequent) -> list[tuple[Term, int]]:
    """For each fact that compares the neighbours in a sequence: one of its terms, and 1 if it rises or else -1."""
    found = []
    for fact in sequent.facts:
        is_general = fact.op == "forall" and fact.args[0].value.sort == REAL
        for part in conjuncts(at(fact.args[1], POINT)) if is_general else ():
            if part.op in ("<", "<=") and all(x.op == "apply" and x.value.inputs == (INTEGER,) for x in part.args):
                small, large = part.args
                if small.value == large.value and (step := distance(sequent, *small.args, *large.args)) in (1, -1):
                    found.append((small, step))
    return found


def _far_pairs(sequent: Sequent) -> list[tuple[Term, Term, Term]]:
    found = []
    for term, sign in _monotone(sequent):
        places = [x.args[0] for x in outermost(sequent.normal(sequent.goal)) if x.value == term.value]
        function = bind(PLACE, times(sign, rebuilt(term, [POINT])))
        found += [(function, a, b) for a, b in permutations(places, 2) if distance(sequent, a, b) not in (0, 1, -1)]
    return found


def has_monotone_terms(sequent: Sequent) -> bool:
    return sequent.goal.op in RELATIONS and bool(_far_pairs(sequent))


def by_monotony(prover: Prover, sequent: Sequent) -> Proved | None:
    script = Script(prover, sequent)
    for function, a, b in _far_pairs(sequent)[:_MOST_PAIRS]:
        script.apply("rising-steps", None, [2], f=function, a=a, b=b)
    return script.finish(lambda rest: by_facts(prover, rest)) if script.sequent is not sequent else None
