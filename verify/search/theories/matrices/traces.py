"""A semidefinite matrix lies below its trace times the identity, which bounds products of traces."""

from collections.abc import Iterator
from functools import partial

from lemmacheck.verify.search.theories.functionals.lifting import at_a_point
from lemmacheck.verify.search.theories.matrices.words import identity_like
from lemmacheck.verify.search.theories.prover import ROUTINE, Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors.classics import add_cauchy_schwarz, cauchy_schwarz
from lemmacheck.verify.search.theories.vectors.lengths import from_lengths
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import make, minus, times
from lemmacheck.verify.trusted.written.tree import Term


def _at_one_vector(prover: Prover, matrix: Term, sequent: Sequent) -> Proved | None:
    """The room at u is the trace of its product with the projection across u, which is semidefinite."""
    script, u = Script(prover, sequent), sequent.goal.args[1].args[0]
    across = minus(times(make("dot", u, u), identity_like(matrix)), make("outer", u, u))

    def by_cauchy_schwarz(rest: Sequent) -> Proved | None:
        inner, v = Script(prover, rest), rest.goal.args[1].args[0]
        facts = [cauchy_schwarz(u, x) for x in (v, make("neg", v)) if add_cauchy_schwarz(inner, u, x)]
        return inner.finish(partial(from_lengths, prover, facts=facts))

    is_known = script.apply("semidefinite-by-forms", at_a_point(prover, by_cauchy_schwarz), A=across)
    return script.finish(prover.scalar) if is_known and script.apply("semidefinite-pair", A=matrix, B=across) else None


def below_their_traces(script: Script, semidefinite: list[Term]) -> Iterator[Term]:
    """Adds that trace(A)*identity(d) - A is semidefinite, where the goal multiplies that trace by a form or a trace."""
    prover, sequent = script.prover, script.sequent
    if sequent.goal.op not in ("<", "<=") or prover.effort == ROUTINE:
        return
    gap = sequent.normaliser.form(minus(*sequent.goal.args))
    products = ([x for x, k in monomial for _ in range(k)] for monomial, _ in gap)
    factors = {x for each in products if each[1:] and all(x.op in ("trace", "dot") for x in each) for x in each}
    for matrix in (x for x in semidefinite if sequent.normal(make("trace", x)) in factors):
        room = minus(times(make("trace", matrix), identity_like(matrix)), matrix)
        if script.apply("semidefinite-by-forms", at_a_point(prover, partial(_at_one_vector, prover, matrix)), A=room):
            yield room
