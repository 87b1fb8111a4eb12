"""Leaves with a power such as q^(k + 1). The scalar prover is much quicker if that is a mere number."""

from collections.abc import Iterable

from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors.parameters import unshifted
from lemmacheck.verify.trusted.theories.scalars import Scalar
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import compare
from lemmacheck.verify.trusted.written.tree import Term, subterms


def _powers_in(sequent: Sequent, terms: Iterable[Term]) -> tuple[Term, ...]:
    parts = subterms(*map(sequent.normal, terms))
    return tuple(x for x in parts if x.op == "pow" and x.args[1].free and not x.loose and not x.sort.sizes)


def by_scalars(prover: Prover, sequent: Sequent, facts: Iterable[Term]) -> Proved | None:
    """From these facts, and from the sign of each power and its ratio to the one before."""
    chosen = tuple(dict.fromkeys(facts))
    if sequent.has(sequent.goal) or not (powers := _powers_in(sequent, (sequent.goal, *chosen))):
        return prover.scalar(sequent, chosen)
    script = Script(prover, sequent)
    about = [compare(x, "==", lower) for x in powers if (lower := unshifted(sequent.normaliser, x))]
    hidden = _powers_in(sequent, (*powers, *about))
    about += [compare(0, "<=", x) for x in hidden if not unshifted(sequent.normaliser, x)]
    known = tuple(fact for fact in about if script.have(fact, prover.by_parameters))
    found = script.finish(lambda rest: prover.by(rest, Scalar(chosen + known, False, hidden)))
    return found or prover.scalar(sequent, chosen)
