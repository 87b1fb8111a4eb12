"""What the named laws say of the terms at hand."""

from collections.abc import Iterator

from lemmacheck.verify.search.theories.chance.parts import random_parts
from lemmacheck.verify.search.theories.prover import Proved, Prover, Way
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.chance.laws import Support, UnderLaws
from lemmacheck.verify.trusted.theories.definedness import may_not_exist
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.tree import REAL, Symbol, Term, subterms


def laws_in(sequent: Sequent) -> dict[Term, Term]:
    """Each term that has a named law, in normal form, with the fact that says so."""
    return {sequent.normal(fact.args[0]): fact for fact in sequent.facts if fact.op == "law"}


def named_terms(term: Term) -> Iterator[Term]:
    return (part for part in random_parts(term) if isinstance(part.value, Symbol) and part.value.random)


def add_supports(script: Script, *terms: Term) -> None:
    laws = laws_in(script.sequent)
    for subject in dict.fromkeys(each for term in terms for each in named_terms(script.sequent.normal(term))):
        if subject in laws and laws[subject].value not in ("normal", "laplace"):
            script.add(Support(laws[subject]))


def averaged(script: Script, body: Term, way: Way | None = None, *, is_closed: bool = True) -> Term | None:
    """The mean of a body whose random terms all have laws. That it exists and has this value become facts.

    If it `is_closed`, a value that is an integral or a series will not do."""
    sequent, laws = script.sequent, laws_in(script.sequent)
    subjects = list(named_terms(sequent.normal(body)))
    if body.sort != REAL or not subjects or not laws.keys() >= {*subjects}:
        return None
    step = UnderLaws(body, tuple(laws[subject] for subject in subjects))
    try:
        value = sequent.normal(step.value(sequent))
    except Rejected:
        return None
    if is_closed and any(part.op != "E" and may_not_exist(part) for part in subterms(value)):
        return None
    return value if script.add(step, way) else None


def support_of(prover: Prover, sequent: Sequent, term: Term) -> tuple[Proved, Sequent] | None:
    if not term.random:
        return None
    add_supports(script := Script(prover, sequent), term)
    return script.progress
