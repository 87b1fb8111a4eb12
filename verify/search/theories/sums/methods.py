"""The rows that this subject adds to the schedule."""

from lemmacheck.verify.search.theories.functionals.lifting import not_nested
from lemmacheck.verify.search.theories.prover import ROUTINE, Enricher, Method
from lemmacheck.verify.search.theories.sums import components, doubles, extremes, induction, products, ranges

METHODS = [
    Method(components.by_components, components.has_components, ROUTINE),
]
LATE = [
    Method(ranges.by_ranges, ranges.has_ranges, ROUTINE),
    Method(extremes.by_single_terms, extremes.has_single_terms, ROUTINE),
    Method(extremes.by_monotony, extremes.has_monotone_terms, ROUTINE),
]
LAST = [
    Method(not_nested(doubles.by_exchange), doubles.has_double_sums, 0),
    Method(doubles.by_symmetry, lambda sequent: sequent.goal.op == "<=", 0),
    Method(not_nested(extremes.by_averages), extremes.has_averages, 0),
    Method(not_nested(induction.by_induction), lambda sequent: bool(induction.counters(sequent)), 0),
    Method(products.by_logarithms, products.has_products, 0),
]
ENRICHERS: dict[str, list[Enricher]] = {
    "maximum": [extremes.extreme_value],
    "minimum": [extremes.extreme_value],
    "product": [products.sign_of_product],
}
