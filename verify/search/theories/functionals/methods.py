"""The rows that this subject adds to the schedule."""

from collections.abc import Iterator

from lemmacheck.verify.search.theories.functionals.comparing import by_comparison
from lemmacheck.verify.search.theories.functionals.functional import outermost, totals_in
from lemmacheck.verify.search.theories.functionals.lifting import is_open, not_nested, sign_of_total, wholes_in
from lemmacheck.verify.search.theories.functionals.linearising import by_tangent
from lemmacheck.verify.search.theories.functionals.majorants import by_majorants, has_bounds
from lemmacheck.verify.search.theories.functionals.samples import Samples
from lemmacheck.verify.search.theories.prover import ROUTINE, Enricher, Method, Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import rewritten
from lemmacheck.verify.trusted.written.operations import RELATIONS, compare, make, minus
from lemmacheck.verify.trusted.written.tree import REAL, Term


def _compares_totals(sequent: Sequent) -> bool:
    return sequent.goal.op in ("<", "<=", "==") and bool(totals_in(sequent.normal(sequent.goal)))


def _has_totals(sequent: Sequent) -> bool:
    goal = sequent.goal
    return goal.op in ("<", "<=", "==", "!=", "or") and bool(totals_in(goal, *sequent.facts))


def _has_products(term: Term) -> bool:
    """Induction on these needs the bound on both sides at once."""
    return any(part.op == "product" for part in outermost(term))


def _sides(prover: Prover, sequent: Sequent) -> Iterator[list[Term]]:
    """Inequalities from which the goal follows: both halves of an equation or of a bound on an absolute value."""
    goal, (left, right) = sequent.goal, sequent.goal.args
    if goal.op == "!=":
        yield [compare(left, "<" if "<" in Samples(prover, sequent).sign(minus(left, right)) else ">", right)]
    elif goal.op == "==" and prover.effort > ROUTINE:
        yield [compare(left, "<=", right), compare(right, "<=", left)]
    elif sizes := [
        part for part in outermost(left) if part.op == "abs" and wholes_in(part) and not _has_products(part)
    ]:
        (inner,) = sizes[-1].args
        yield [make(goal.op, rewritten(left, {sizes[-1]: each}), right) for each in (inner, make("neg", inner))]


def by_sides(prover: Prover, sequent: Sequent) -> Proved | None:
    for claims in _sides(prover, sequent) if is_open(prover, sequent.goal) else ():
        script = Script(prover, sequent)
        if all(script.have(claim, prover.fully) for claim in claims):
            return script.finish(prover.scalar)
    return None


def _has_sides(sequent: Sequent) -> bool:
    return sequent.goal.op in RELATIONS and sequent.goal.args[0].sort == REAL and bool(wholes_in(sequent.goal))


def _is_two_sided(sequent: Sequent) -> bool:
    return _has_sides(sequent) and sequent.goal.op != "=="


METHODS = [
    Method(by_sides, _is_two_sided, ROUTINE),
    Method(by_tangent, _compares_totals, ROUTINE),
]
LATE = [
    Method(not_nested(by_majorants), has_bounds, 0),
    Method(by_comparison, _has_totals, 0),
    Method(by_sides, lambda sequent: _has_sides(sequent) and sequent.goal.op == "==", 0),
]
ENRICHERS: dict[str, list[Enricher]] = {op: [sign_of_total] for op in ("sum", "integral", "E")}
