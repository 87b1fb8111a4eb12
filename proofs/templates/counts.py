"""The exact numbers that the small cases are about."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from lemmacheck.numerics.templates.chance import any_template_probability, fixed_template_probability
from lemmacheck.numerics.templates.fields import Field
from lemmacheck.numerics.templates.minimal import minimal_template
from lemmacheck.numerics.templates.polynomial import PolynomialTemplate, interpolating_template
from lemmacheck.numerics.templates.sample import Point, Sample, cube


def rational_monomials(variables: int, rank: int) -> int:
    return len(set(Field.RATIONAL.monomials(variables, rank)))


def fixed_fit_probability(variables: int, terms: int, errors: int = 0) -> Fraction:
    """Of the template of the lowest monomials, on the whole cube."""
    template = PolynomialTemplate(Field.GF2, list(Field.GF2.monomials(variables, variables))[:terms])
    return fixed_template_probability(template, cube(variables), errors)


def chosen_fit_probability(variables: int, terms: int) -> Fraction:
    return any_template_probability(Field.GF2, cube(variables), terms, variables)


def _every_sample(points: list[Point], labels: tuple[int, ...]) -> Iterator[Sample]:
    for choice in product((None, *labels), repeat=len(points)):
        pairs = {point: label for point, label in zip(points, choice, strict=True) if label is not None}
        if pairs:
            yield Sample.of(pairs, pairs.values())


def samples_interpolated(field: str, coordinates: tuple[tuple[int, ...], ...], labels: tuple[int, ...]) -> int:
    """How many of the samples on a grid the construction fits exactly with k <= l."""
    count = 0
    for sample in _every_sample(list(product(*coordinates)), labels):
        template = interpolating_template(Field(field), sample)
        model = template.model(sample)
        count += len(template.monomials) <= len(sample) and model is not None and model.fits(sample)
    return count


def least_terms_of_nor(variables: int) -> int:
    points = cube(variables)
    sample = Sample.of(points, [int(not any(point)) for point in points])
    return minimal_template(Field.GF2, sample, variables).lower_bound
