"""A sequence of matrices that starts definite often stays so, as the design matrices of a regression do."""

from collections.abc import Iterator
from typing import NamedTuple

from lemmacheck.verify.search.theories.functionals.lifting import at_a_point
from lemmacheck.verify.search.theories.matrices.words import closed, is_square
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.sums import induction
from lemmacheck.verify.search.theories.vectors.indices import is_about_indices, specialise_at_indices, stretches_in
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, for_all, fresh, rebuilt
from lemmacheck.verify.trusted.written.operations import all_of, compare, conjuncts, make, minus
from lemmacheck.verify.trusted.written.tree import INTEGER, Term, subterms, variable


class Recurrence(NamedTuple):
    first: Term  # the term with which it starts
    ends: tuple[Term, ...]  # bounds on the indices of the terms that it defines


def _recurrences(sequent: Sequent) -> Iterator[Recurrence]:
    """Of the goal's sequences of square matrices, where nothing says yet whether they are definite."""
    names = {x for x in sequent.goal.free if x.inputs == (INTEGER,) and x.sort.kind == "matrix"}
    general = [fact for fact in sequent.facts if is_about_indices(fact)] if names else []
    names -= {x.args[0].value for x in subterms(*general) if x.op in ("pd", "psd")}
    for fact in general if names else ():
        k = variable(fresh("k", sequent.symbols))
        guard, body = (at(part, k) for part in fact.args)
        new = body.args[0] if body.op == "==" else body
        if new.op == "apply" and new.value in names and new.value in body.args[1].free and is_square(new):
            stated = (x for x in closed(*sequent.facts) if x.value == new.value and x.args[0].op == "num")
            lasts = (x.args[1] for x in conjuncts(guard) if x.op == "<=" and x.args[0] is k)
            ends = tuple(sequent.normal(at(fact.args[1], last).args[0].args[0]) for last in lasts)
            if first := min(stated, key=lambda x: x.args[0].value, default=None):
                yield Recurrence(first, ends)


def has_recurrence(sequent: Sequent) -> bool:
    return any(_recurrences(sequent))


def is_about_a_term(sequent: Sequent) -> bool:
    return sequent.goal.op in ("pd", "psd") and getattr(sequent.goal.args[0].value, "inputs", ()) == (INTEGER,)


def by_definition(prover: Prover, sequent: Sequent) -> Proved | None:
    """That a term of a sequence is definite, with what an equation makes of it put in."""
    script, (matrix,) = Script(prover, sequent), sequent.goal.args
    before = minus(matrix.args[0], 1)
    specialise_at_indices(script, stretches_in(sequent, [matrix, rebuilt(matrix, [before])]))
    equations = (x.args for x in script.sequent.facts if x.op == "==")
    value = next((new for old, new in equations if sequent.normal(old) is sequent.normal(matrix)), None)
    return script.finish() if value and script.rewrite({matrix: value}) else None


def with_definite_terms(prover: Prover, sequent: Sequent) -> Proved | None:
    script, (first, ends) = Script(prover, sequent), next(_recurrences(sequent))
    k, (start,) = variable(fresh("k", sequent.symbols)), first.args
    guard = all_of(make("integer", k), compare(start, "<=", k), *(compare(k, "<=", end) for end in ends))

    def by_induction(rest: Sequent) -> Proved | None:
        (term,) = rest.goal.args
        return induction.induced(prover, rest, term.args[0], make(rest.goal.op, rebuilt(term, [induction.K])), start)

    for kind in ("pd", "psd"):
        claim = for_all(k.value, guard, make(kind, rebuilt(first, [k])))
        if script.have(make(kind, first), prover.fully) and script.have(claim, at_a_point(prover, by_induction)):
            return script.finish()
    return None
