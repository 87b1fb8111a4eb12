"""How likely a fit is when the labels are random: exactly for small samples, and a bound for any."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import comb, factorial, prod

import numpy as np

from lemmacheck.numerics.templates.fields import Field, Monomial, evaluate, subsets_up_to
from lemmacheck.numerics.templates.minimal import minimal_template
from lemmacheck.numerics.templates.polynomial import PolynomialTemplate
from lemmacheck.numerics.templates.sample import LabelledSample, Point, SampleError, SampleTooLarge

MOST_POINTS = {Field.GF2: 20, Field.RATIONAL: 10}  # where every labelling is counted


def _require_countable(field: Field, inputs: Sequence[Point]) -> None:
    if len(inputs) > MOST_POINTS[field]:
        raise SampleTooLarge(f"labellings are counted on at most {MOST_POINTS[field]} inputs")
    if len(set(inputs)) < len(inputs):
        raise SampleError("the inputs must be distinct")


def _labellings(inputs: Sequence[Point]) -> Iterator[LabelledSample]:
    _require_countable(Field.RATIONAL, inputs)
    return (LabelledSample.of(inputs, labels) for labels in product((0, 1), repeat=len(inputs)))


def _share_reached(inputs: Sequence[Point], monomials: Sequence[Monomial], terms: int, errors: int) -> Fraction:
    """Of the labellings, those within `errors` of a sum of at most `terms` monomials over GF(2)."""
    _require_countable(Field.GF2, inputs)
    bits = 1 << np.arange(len(inputs))
    reached = np.zeros(1 << len(inputs), np.bool_)
    reached[0] = True
    for moves, count in ((np.unique(evaluate(monomials, Field.GF2.array(inputs)) @ bits), terms), (bits, errors)):
        newest = np.flatnonzero(reached)
        for _ in range(min(count, len(inputs))):
            before = reached.copy()
            for move in moves:
                reached[newest ^ move] = True
            newest = np.flatnonzero(reached & ~before)
    return Fraction(int(reached.sum()), len(reached))


def fixed_template_probability(template: PolynomialTemplate, inputs: Sequence[Point], errors: int = 0) -> Fraction:
    """That the template fits all but `errors` of the inputs, each labelled 0 or 1 by a fair coin."""
    if template.field is Field.RATIONAL:
        if errors:
            raise SampleError("errors are counted over GF(2) only")
        return Fraction(sum(map(template.satisfies, _labellings(inputs))), 2 ** len(inputs))
    if errors:
        return _share_reached(inputs, template.monomials, len(template.monomials), errors)
    _, pivots = Field.GF2.echelon(evaluate(template.monomials, Field.GF2.array(inputs)))
    return Fraction(2 ** len(pivots), 2 ** len(inputs))


def any_template_probability(field: Field, inputs: Sequence[Point], terms: int, rank: int) -> Fraction:
    """That some template of this many terms and this rank fits the inputs, each labelled 0 or 1 by a fair coin."""
    if field is Field.GF2:
        return _share_reached(inputs, list(field.monomials(len(inputs[0]), rank)), terms, 0)
    least = (minimal_template(field, sample, rank).best for sample in _labellings(inputs))
    return Fraction(sum(fit is not None and len(fit.terms) <= terms for fit in least), 2 ** len(inputs))


def chance_bound(field: Field, sample: LabelledSample, properties: int, terms: int) -> Fraction:
    """At least the probability that some `terms` of the properties fit random labels on the sample's inputs.

    It counts every template, so it holds for one that is chosen after seeing the labels. Over GF(2) the labels are
    fair coins. The rationals have no uniform law, so there the sample's own labels are shuffled: k independent
    properties fit at most one labelling for each choice of the labels on k rows.
    """
    if field is Field.GF2:
        fitting, labellings = subsets_up_to(properties, terms), 1 << len(sample)
    else:
        counts = Counter(sample.labels).values()
        fitting = comb(properties, min(terms, properties)) * len(counts) ** terms
        labellings = factorial(len(sample)) // prod(map(factorial, counts))
    return Fraction(min(fitting, labellings), labellings)
