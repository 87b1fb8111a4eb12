"""Small pieces of proof that the methods about chance share."""

from collections.abc import Callable, Sequence

import numpy as np

from lemmacheck.verify.search.theories.chance.parts import has_mean, random_names
from lemmacheck.verify.search.theories.functionals.functional import Functional
from lemmacheck.verify.search.theories.functionals.samples import Samples
from lemmacheck.verify.search.theories.general import by_facts, specialise_all
from lemmacheck.verify.search.theories.prover import Proved, Prover, Way, new_name
from lemmacheck.verify.search.theories.relevance import summands
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.chance.integrability import Integrable
from lemmacheck.verify.trusted.theories.definedness import range_of
from lemmacheck.verify.trusted.theories.logic import AlreadyKnown, Generic, Rewrite, Without
from lemmacheck.verify.trusted.theories.scalars import Scalar
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, for_all, rewritten
from lemmacheck.verify.trusted.written.operations import TRUE, compare, conjuncts, make, total
from lemmacheck.verify.trusted.written.tree import Symbol, Term, subterms, variable

MEAN = Functional("mean", "E", ())


def trial(script: Script) -> Script:
    """A script that goes on from this one, which takes over its steps with `follow` only if they lead somewhere."""
    return Script(script.prover, script.sequent)


def for_each(script: Script, binder: Term, derive: Callable[[Script, Term], Term | None]) -> Term | None:
    """Adds a fact about every index of a sum, a product or a maximum, and returns it. `derive` finds what it says, as
    it proves it for one new index."""
    index = Symbol(new_name(script.sequent, "i", binder))
    guard = range_of(binder, variable(index))
    inner = Script(script.prover, script.sequent.adding(guard))
    if guard.random or (claim := derive(inner, variable(index))) is None:
        return None

    def recorded(sequent: Sequent) -> Proved | None:
        if sequent.has(sequent.goal):
            return script.prover.routinely(sequent)
        rest = script.prover.routinely(inner.sequent.showing(claim))
        return rest and Proved((Generic(index.name),)).then(inner.proof).then(rest)

    fact = for_all(index, guard, claim)
    return fact if script.have(fact, recorded) else None


def specialise_for(script: Script, *terms: Term) -> None:
    """Uses the facts about all values at these terms, and then at the random sequences that this brings in."""
    before = len(script.sequent.facts)
    specialise_all(script, [script.sequent.normal(term) for term in terms])
    added = [fact for fact in script.sequent.facts[before:] if fact.op == "==" and fact.random]
    known = random_names(*terms)
    brought = (part for part in subterms(*added) if part.op == "apply" and part.value.random and not part.loose)
    if new := [script.sequent.normal(part) for part in brought if part.value not in known]:
        specialise_all(script, new)


def equate_through(script: Script, old: Term, middle: Term, new: Term) -> bool:
    """From the facts that the first two are equal, and the last two."""
    return script.sequent.has(compare(old, "==", new)) or script.rewrite({middle: new}, compare(old, "==", middle))


def equate_bodies(script: Script, old: Term, body: Term, way: Way | None = None) -> Term | None:
    """The mean, or conditional mean, of a body that is almost surely the same. The equation becomes a fact."""
    new, prover = make(old.op, body, *old.args[1:]), script.prover

    def by_rewriting(sequent: Sequent) -> Proved | None:
        return prover.by(sequent, Rewrite(((old.args[0], body),), compare(old, "==", new), True), prover.routinely)

    if script.sequent.has(equation := compare(old, "==", new)):
        return new
    ways = [way] if way else [by_algebra(prover), prover.by_parameters]
    is_same = any(script.have(compare(old.args[0], "==", body), each) for each in ways)
    return new if is_same and script.have(equation, by_rewriting) else None


def from_facts(prover: Prover, *facts: Term, hidden: Sequence[Term] = ()) -> Way:
    """The scalar prover, on these facts alone. It takes each hidden term for a variable."""

    def way(sequent: Sequent) -> Proved | None:
        step = Scalar(facts, False, tuple(map(sequent.normal, hidden)))
        return prover.by(sequent, AlreadyKnown() if sequent.has(sequent.goal) else step)

    return way


def by_algebra(prover: Prover, *facts: Term, hidden: Sequence[Term] = ()) -> Way:
    """For a step that holds whatever its fixed quotients, roots and logarithms are, so that none need be defined."""

    def way(sequent: Sequent) -> Proved | None:
        parts = subterms(*map(sequent.normal, (sequent.goal, *facts)))
        fixed = (
            part
            for part in parts
            if part.op in ("div", "log", "sqrt") and part.free and not (part.random or part.loose)
        )
        return from_facts(prover, *facts, hidden=[*hidden, *fixed])(sequent)

    return way


def is_promising(script: Script, old: Term, new: Term, *conditions: Term) -> bool:
    """Whether the samples allow the conditions, and the goal with this bound in it."""
    sequent, samples = script.sequent, Samples(script.prover, script.sequent)
    goal = rewritten(sequent.normal(sequent.goal), {old: new})
    tests = [test for test in conjuncts(*conditions) if test.op in ("<", "<=")]
    larger = [
        make("neg", part) for part in summands(goal.args[0]) if old not in subterms(part) and new not in subterms(part)
    ]
    is_defined = not samples.count or bool(np.isfinite(samples.values(new)).any())
    smaller = total([goal.args[0], *larger])
    return is_defined and samples.allows(smaller, total(larger)) and all(samples.allows(*test.args) for test in tests)


def through(script: Script, old: Term, new: Term) -> Proved | None:
    """The goal with a bound in the place of one of its terms, and then the goal itself."""
    sequent, prover = script.sequent, script.prover
    if not script.have(rewritten(sequent.normal(sequent.goal), {old: new}), prover.fully):
        return None
    return script.finish(prover.scalar) or script.finish(lambda rest: by_facts(prover, rest))


def instance_of(script: Script, lemma: Callable[[Term, Term], tuple[Term, Term]], s: Term, w: Term) -> Term | None:
    """Adds and returns a claim about two numbers, which `lemma` gives after a condition on the first. It is proved for
    all numbers, so that the scalar prover does not meet the shapes of these."""
    r, u = (variable(new_name(script.sequent, stem, s, w)) for stem in "su")
    guard, claim = lemma(r, u)
    general = for_all(r.value, guard, for_all(u.value, TRUE, claim))
    inner, prover = at(general.args[1], s), script.prover

    def for_all_numbers(sequent: Sequent) -> Proved | None:
        fixed = Script(prover, sequent)
        is_fixed = all(fixed.add(Generic(x.value.name)) for x in (r, u))
        return fixed.finish(from_facts(prover, *conjuncts(guard))) if is_fixed else None

    if script.have(general, for_all_numbers) and script.specialise(general, s) and script.specialise(inner, w):
        script.add(Without((general, inner)))
        return at(inner.args[1], w)
    return None


def add_dominated(script: Script, body: Term, upper: Term) -> bool:
    """That a body which is plainly not negative has a mean, from the fact that it is at most one that has."""
    prover, conditions = (
        script.prover,
        (has_mean(upper), make("and", compare(0, "<=", body), compare(body, "<=", upper))),
    )
    is_ready = script.have(conditions[0]) and script.have(compare(0, "<=", body), by_algebra(prover))
    return is_ready and script.have(has_mean(body), lambda sequent: prover.by(sequent, Integrable(body, conditions)))
