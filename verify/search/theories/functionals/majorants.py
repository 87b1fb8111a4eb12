"""A total bounded by that of a simpler body, in which terms give way to the bounds that the givens have for them."""

from collections.abc import Iterator

from lemmacheck.verify.search.theories.functionals.functional import POINT, Functional, body_of, outermost
from lemmacheck.verify.search.theories.functionals.lifting import lift, open_totals
from lemmacheck.verify.search.theories.functionals.samples import Samples, holds_in_examples
from lemmacheck.verify.search.theories.functionals.tangents import tangent
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, rewritten
from lemmacheck.verify.trusted.written.operations import conjuncts, make, minus
from lemmacheck.verify.trusted.written.tree import ONE, REAL, ZERO, Term


def _general(sequent: Sequent) -> list[Term]:
    return [fact for fact in sequent.facts if fact.op == "forall" and fact.args[0].value.sort == REAL]


def _arbitrary(term: Term) -> set[Term]:
    return {part for part in outermost(term) if part.op in ("apply", "index") and POINT in part.args}


def bounds_at_a_point(sequent: Sequent) -> Iterator[tuple[Term, Term]]:
    """A term in POINT, and a bound on it, above or below, that has fewer arbitrary parts."""
    for part in (part for fact in _general(sequent) for part in conjuncts(at(fact.args[1], POINT))):
        if part.op in ("<", "<=", "==") and part.args[0].sort == REAL:
            for old, new in (part.args, part.args[::-1]):
                is_defined = part.op == "==" and old.op == "apply" and old not in _arbitrary(new)
                if new is not ZERO and (is_defined or len(_arbitrary(new)) < len(_arbitrary(old))):
                    yield old, new
                    yield from ((old.args[0], each) for each in (new, make("neg", new)) if old.op == "abs")


def specialise_at_the_start(script: Script, functional: Functional) -> None:
    """One instance of a bound on an absolute value or a norm may be all that shows the sign of that bound."""
    for fact in _general(script.sequent) if functional.ends and functional.ends[0].sort == REAL else ():
        if any(part.op in ("abs", "norm") for part in outermost(at(fact.args[1], POINT))):
            script.specialise(fact, functional.ends[0])


def has_bounds(sequent: Sequent) -> bool:
    return (
        sequent.goal.op in ("<", "<=")
        and any(x.op in ("sum", "integral") for x in outermost(sequent.goal))
        and any(bounds_at_a_point(sequent))
    )


def _majorant(samples: Samples, sequent: Sequent, functional: Functional, term: Term) -> tuple[Term, str]:
    """Another body, and how it is related to the term's own."""
    slope = tangent(minus(*sequent.goal.args), {term: ONE})
    body, relation = body_of(term), samples.sign(slope)[:1] if slope else ""
    for old, new in bounds_at_a_point(sequent) if relation in ("<", ">") else ():
        changed = rewritten(body, {old: new})
        if samples.sign(minus(changed, body))[:1] in (relation, "="):
            body = changed
    return body, relation + "="


def by_majorants(prover: Prover, sequent: Sequent) -> Proved | None:
    for functional, totals in open_totals(prover, sequent.goal).items():
        samples = Samples(prover, sequent, functional)
        for term in (term for term in totals if term.sort == REAL and functional.ends):
            body, relation = _majorant(samples, sequent, functional, term)
            stronger, script = rewritten(sequent.goal, {term: functional.of(body)}), Script(prover, sequent)
            if body is body_of(term) or not holds_in_examples(prover, sequent, stronger):
                continue
            specialise_at_the_start(script, functional)
            if lift(script, functional, minus(body, body_of(term)), relation) and script.have(stronger, prover.fully):
                return script.finish(prover.scalar)
    return None
