"""Bounds on the inverse of a matrix that is near the identity, or near one whose inverse is known."""

from collections.abc import Iterator
from functools import partial

from lemmacheck.verify.search.theories.matrices.equations import by_algebra
from lemmacheck.verify.search.theories.matrices.norms import add_product_bounds, by_sizes, sized_values
from lemmacheck.verify.search.theories.matrices.words import closed, identity_like
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.relevance import atoms_of
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors.classics import add_equal_values
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import Term


def near_inverses(sequent: Sequent, matrix: Term) -> Iterator[tuple[Term, Term]]:
    """The inverse of each matrix from which this one differs by something whose norm is spoken of, and that change."""
    spoken = list(closed(*map(sequent.normal, (sequent.goal, *sequent.facts))))
    known = {x.args[0]: x for x in spoken if x.op == "inverse" and x.sort == matrix.sort}
    for near, inverse in {identity_like(matrix): identity_like(matrix), **known}.items():
        change = sequent.normal(minus(matrix, near))
        norms = (atoms_of(sequent.normal(make("opnorm", x))) for x in (change, times(inverse, change)))
        if change.op != "zero" and any({*atoms} <= {*spoken} for atoms in norms):
            yield inverse, change


def _perturbed(sequent: Sequent) -> Iterator[tuple[Term, Term, Term]]:
    if sequent.goal.op in ("<", "<="):
        for inverse in (x for x in closed(*sized_values(sequent.goal.args[0])) if x.op == "inverse"):
            yield from ((inverse, *each) for each in near_inverses(sequent, *inverse.args))


def has_perturbed_inverse(sequent: Sequent) -> bool:
    return any(_perturbed(sequent))


def by_perturbation(prover: Prover, sequent: Sequent) -> Proved | None:
    """If N inverts P + E, and Q inverts P, then N - Q is -Q*E*N. That bounds N in terms of itself."""
    script, (inverse, near, change) = Script(prover, sequent), next(_perturbed(sequent))
    shift = make("neg", times(*[near] * (near.op != "identity"), change, inverse))
    for value, spelling in ((inverse, total([near, shift])), (minus(inverse, near), shift)):
        if not script.have(compare(value, "==", spelling), partial(by_algebra, prover)):
            return None
        add_equal_values(script, compare(make("opnorm", value), "==", make("opnorm", spelling)), spelling, value)
        add_product_bounds(script, spelling)
    if near.op == "identity":
        script.have(compare(make("opnorm", near), "<=", 1), prover.fully)
    else:
        script.apply("norms-of-a-product", A=times(near, change), B=inverse)
    for value in sized_values(sequent.goal):
        add_product_bounds(script, value)
    return script.finish(partial(by_sizes, prover))
