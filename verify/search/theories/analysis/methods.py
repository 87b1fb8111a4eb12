"""The rows that this subject adds to the schedule."""

from lemmacheck.verify.search.theories.analysis import derivatives, envelopes, integrals, limits, suprema
from lemmacheck.verify.search.theories.functionals.lifting import not_nested, when_open
from lemmacheck.verify.search.theories.prover import ROUTINE, Enricher, Method

FIRST = [
    Method(integrals.by_integrability, integrals.is_existence, ROUTINE),
    Method(derivatives.by_differentiability, derivatives.is_existence, ROUTINE),
    Method(limits.by_convergence, limits.is_existence, ROUTINE),
    Method(suprema.by_boundedness, suprema.is_existence, 0),
    Method(derivatives.by_the_rules, derivatives.has_compound_derivatives, ROUTINE),
    Method(when_open(integrals.by_splitting), integrals.has_overlaps, 0),
]
LATE = [
    Method(suprema.by_extrema, suprema.has_extrema, 0),
    Method(suprema.by_dual_norms, suprema.has_averaged_dual_norms, 0),
    Method(when_open(integrals.by_primitives), integrals.has_integrals, 0),
    Method(envelopes.by_envelopes, integrals.has_integrals, 0),
    Method(derivatives.by_taylor, derivatives.has_expansions, 0),
    Method(not_nested(derivatives.by_growth), derivatives.has_differential_givens, 0),
]
ENRICHERS: dict[str, list[Enricher]] = {
    "sup": [suprema.values_at_hand],
    "inf": [suprema.values_at_hand],
    "apply": [derivatives.order_of_values],
    **{op: [limits.value_of_limit] for op in limits.LIMITS},
}
