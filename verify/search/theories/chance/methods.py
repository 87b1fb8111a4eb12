"""The rows that this subject adds to the schedule."""

from lemmacheck.verify.search.theories.chance import (
    chernoff,
    conditioning,
    descent,
    evaluation,
    events,
    existence,
    laws,
    moments,
)
from lemmacheck.verify.search.theories.chance.independence import by_grouping
from lemmacheck.verify.search.theories.chance.recurrences import add_recurrences
from lemmacheck.verify.search.theories.prover import ROUTINE, Enricher, Method, Proved, Prover
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.tree import subterms


def _bounds_a_mean(sequent: Sequent) -> bool:
    normal = sequent.normal(sequent.goal)
    return normal.op in ("<", "<=") and not normal.random and any(part.op == "E" for part in subterms(normal))


def _may_have_exponents(sequent: Sequent) -> bool:
    """Whether anything could bound a generating function: a law, a range, or a fact about one."""
    return _bounds_a_mean(sequent) and any(
        part.op in ("law", "exp") or (part.random and part.op in ("<", "<=", "==")) for part in subterms(*sequent.facts)
    )


def _has_laws(sequent: Sequent) -> bool:
    return evaluation.may_be_simpler(sequent) and any(part.op == "law" for part in subterms(*sequent.facts))


def _exists(prover: Prover, sequent: Sequent) -> Proved | None:
    return existence.by_sizes(
        prover, sequent, (*existence.STAGES, chernoff.add_exponentials, add_recurrences, *existence.GUESSES)
    )


FIRST = [
    Method(descent.by_unfolding, descent.averages_a_defined_term, ROUTINE),
    Method(_exists, existence.asks_for_a_mean, ROUTINE),
    Method(by_grouping, lambda sequent: sequent.goal.op == "independent", ROUTINE),
    Method(evaluation.by_simpler_means, evaluation.may_be_simpler, ROUTINE),
    Method(conditioning.by_conditional_tangent, conditioning.compares_conditionals, ROUTINE),
    Method(descent.by_descent, _bounds_a_mean, 0),
]
METHODS = [
    Method(conditioning.by_towers, conditioning.may_need_towers, 0),
    Method(evaluation.by_independent_parts, evaluation.has_squared_sums, 0),
    Method(events.by_union, _bounds_a_mean, 0),
    Method(chernoff.by_generating_function, _may_have_exponents, 0),
    Method(chernoff.by_tails, _may_have_exponents, 0),
    Method(chernoff.by_soft_maximum, _may_have_exponents, 0),
    Method(moments.by_simple_bounds, _bounds_a_mean, 0),
    Method(moments.by_second_moments, _bounds_a_mean, 0),
    Method(moments.by_layers, moments.speaks_of_all_levels, 0),
]
LATE = [Method(evaluation.by_integrals, _has_laws, 0)]
ENRICHERS: dict[str, list[Enricher]] = {"var": [laws.support_of], "apply": [laws.support_of]}
