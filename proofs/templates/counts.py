"""The exact numbers that the small cases are about."""

from fractions import Fraction
from itertools import chain, combinations, product

from lemmacheck.numerics.templates.chance import any_template_probability, fixed_template_probability
from lemmacheck.numerics.templates.fields import Field
from lemmacheck.numerics.templates.minimal import minimal_template
from lemmacheck.numerics.templates.polynomial import PolynomialTemplate, interpolating_template
from lemmacheck.numerics.templates.sample import LabelledSample, cube


def rational_monomials(variables: int, rank: int) -> int:
    return len(set(Field.RATIONAL.monomials(variables, rank)))


def fixed_fit_probability(variables: int, terms: int, errors: int = 0) -> Fraction:
    """Of the template of the lowest monomials, on the whole cube."""
    template = PolynomialTemplate(Field.GF2, list(Field.GF2.monomials(variables, variables))[:terms])
    return fixed_template_probability(template, cube(variables), errors)


def chosen_fit_probability(variables: int, terms: int) -> Fraction:
    return any_template_probability(Field.GF2, cube(variables), terms, variables)


def samples_interpolated(field: str, coordinates: tuple[tuple[int, ...], ...], labels: tuple[int, ...]) -> int:
    """How many of the samples on a grid the construction fits exactly with k <= l."""
    grid, count = list(product(*coordinates)), 0
    for points in chain.from_iterable(combinations(grid, length + 1) for length in range(len(grid))):
        samples = [LabelledSample.of(points, labelling) for labelling in product(labels, repeat=len(points))]
        template = interpolating_template(Field(field), samples[0])
        if len(template.monomials) <= len(points):
            count += sum((model := template.model(sample)) is not None and model.fits(sample) for sample in samples)
    return count


def least_terms_of_nor(variables: int) -> int:
    points = cube(variables)
    sample = LabelledSample.of(points, [int(not any(point)) for point in points])
    return minimal_template(Field.GF2, sample, variables).lower_bound
