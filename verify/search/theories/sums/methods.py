"""The rows that this subject adds to the schedule."""

from lemmacheck.verify.search.theories.functionals.lifting import not_nested, when_open
from lemmacheck.verify.search.theories.general import by_facts
from lemmacheck.verify.search.theories.prover import ROUTINE, Enricher, Method
from lemmacheck.verify.search.theories.sums import components, doubles, extremes, induction, products, ranges

_INDUCTION = when_open(not_nested(induction.by_induction))
METHODS = [
    Method(when_open(by_facts), ranges.is_explicit_goal, 0),
    Method(components.by_components, components.has_components, ROUTINE),
    Method(when_open(ranges.by_ranges), ranges.has_unlike_ranges, ROUTINE),
    Method(when_open(products.by_logarithms), products.has_fixed_products, 0),
]
LATE = [
    Method(extremes.by_monotony, extremes.has_monotone_terms, ROUTINE),
    Method(when_open(not_nested(extremes.by_averages)), extremes.has_averages, 0),
    Method(when_open(not_nested(doubles.by_exchange)), doubles.has_double_sums, 0),
    Method(induction.by_sign, induction.is_about_a_sign, 0),
    Method(_INDUCTION, induction.is_recursive, 0),
    Method(when_open(ranges.by_ranges), ranges.has_one_range, 0),
    Method(not_nested(extremes.by_single_terms), extremes.has_single_terms, 0),
]
LAST = [
    Method(doubles.by_symmetry, doubles.has_totals, 0),
    Method(when_open(products.by_logarithms), products.has_products, 0),
    Method(_INDUCTION, induction.is_worth_trying, 0),
]
ENRICHERS: dict[str, list[Enricher]] = {
    "maximum": [extremes.extreme_value],
    "minimum": [extremes.extreme_value],
    "sum": [ranges.short_range],
    "product": [ranges.short_range, products.sign_of_product],
}
