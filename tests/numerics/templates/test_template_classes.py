"""Templates, their capacity and their chance of fitting, against direct enumeration."""

from fractions import Fraction
from itertools import combinations, permutations, product
from random import Random

import pytest
import sympy
from sympy.abc import a, b, x, y

from lemmacheck.numerics.templates.capacity import capacity_bound, coefficient_bits, vc_dimension
from lemmacheck.numerics.templates.chance import any_template_probability, chance_bound, fixed_template_probability
from lemmacheck.numerics.templates.fields import Field
from lemmacheck.numerics.templates.minimal import minimal_template
from lemmacheck.numerics.templates.polynomial import FieldPolynomial, PolynomialTemplate, interpolating_template
from lemmacheck.numerics.templates.sample import LabelledSample, SampleError, SampleTooLarge, cube
from lemmacheck.numerics.templates.structured import StructuredTemplate

XOR = LabelledSample.of(cube(2), [0, 1, 1, 0])


def on_line(pairs):
    return LabelledSample.of([(point,) for point in pairs], pairs.values())


def test_the_field_decides_whether_a_template_satisfies():
    assert PolynomialTemplate(Field.GF2, [(0,), (1,)]).satisfies(XOR)
    assert not PolynomialTemplate(Field.RATIONAL, [(0,), (1,)]).satisfies(XOR)
    assert not PolynomialTemplate(Field.RATIONAL, []).satisfies(XOR)
    model = PolynomialTemplate(Field.RATIONAL, [(), (0,), (1,), (0, 1)]).model(XOR)
    assert model.text("uv") == "u + v - 2*u*v"
    assert model.fits(XOR)


def test_a_near_fit_is_no_fit():
    assert not FieldPolynomial(Field.RATIONAL, {(0,): 1 + Fraction(1, 10**40)}).fits(on_line({0: 0, 1: 1}))


def test_a_polynomial_template_is_universal_only_where_all_vanishes():
    axes = LabelledSample.of([(0, 1), (1, 0)], [0, 0])
    assert PolynomialTemplate(Field.GF2, [(0, 1)]).is_universal(axes)
    assert not PolynomialTemplate(Field.GF2, [(0, 1), (0,)]).is_universal(axes)
    assert not PolynomialTemplate(Field.GF2, [(0, 1)]).is_universal(LabelledSample.of([(0, 1)], [1]))


def test_floats_are_refused():
    with pytest.raises(SampleError, match="not an int or a Fraction"):
        LabelledSample.of([(0.1,)], [1])


@pytest.mark.parametrize("field", Field)
@pytest.mark.parametrize("seed", range(5))
def test_interpolation_needs_no_more_terms_than_pairs(field, seed):
    random = Random(seed)
    values, variables = ((0, 1), 6) if field is Field.GF2 else ((0, -2, Fraction(1, 3), 5), 3)
    points = random.sample(list(product(values, repeat=variables)), 25)
    sample = LabelledSample.of(points, random.choices(values, k=25))
    template = interpolating_template(field, sample)
    assert len(template.monomials) == 25
    assert template.model(sample).fits(sample)


@pytest.mark.parametrize(
    ("variables", "terms", "rank", "exact", "bound"),
    [(2, 1, 1, 2, 2), (3, 1, 2, 3, 5), (3, 2, 2, 4, 7), (3, 3, 2, 6, 7), (4, 2, 2, 5, 11), (4, 2, 4, 6, 16)],
)
def test_capacity(variables, terms, rank, exact, bound):
    assert vc_dimension(variables, terms, rank) == exact
    assert capacity_bound(Field.GF2, variables, terms, rank) == bound


def test_the_capacity_of_a_whole_linear_space_is_its_dimension():
    assert [vc_dimension(3, 8, rank) for rank in range(4)] == [1, 4, 7, 8]
    assert vc_dimension(3, 0, 3) == 0
    with pytest.raises(SampleTooLarge):
        vc_dimension(5, 1, 1)


def test_rational_capacity_counts_the_coefficients_bits():
    assert coefficient_bits(FieldPolynomial(Field.RATIONAL, {(): -5, (0,): Fraction(1, 4)})) == 1 + 3 + 2
    assert capacity_bound(Field.RATIONAL, 3, 2, 2, bits=6) == 2 * (2 * 2 + 6)


@pytest.mark.parametrize("field", Field)
def test_exact_probabilities_agree_with_trying_every_template(field):
    points = cube(3)[1:7]
    samples = [LabelledSample.of(points, labels) for labels in product((0, 1), repeat=6)]
    templates = [PolynomialTemplate(field, pair) for pair in combinations(field.monomials(3, 1), 2)]
    fits = [[template.satisfies(sample) for template in templates] for sample in samples]
    assert any_template_probability(field, points, 2, 1) == Fraction(sum(map(any, fits)), 64)
    assert fixed_template_probability(templates[0], points) == Fraction(sum(row[0] for row in fits), 64)


def test_one_error_is_forgiven():
    constant = PolynomialTemplate(Field.GF2, [()])
    assert fixed_template_probability(constant, cube(3), errors=1) == Fraction(2 * 9, 256)


@pytest.mark.parametrize("terms", range(5))
def test_the_bound_on_chance_covers_a_template_chosen_afterwards(terms):
    sample = LabelledSample.of(cube(4)[3:], [0] * 13)
    properties = minimal_template(Field.GF2, sample, 2).properties
    exact = any_template_probability(Field.GF2, sample.inputs, terms, 2)
    assert exact <= chance_bound(Field.GF2, sample, properties, terms) < 2 * exact


def test_the_bound_on_chance_covers_shuffled_rational_labels():
    sample = on_line({-2: 4, -1: 1, 0: 0, 1: 1, 2: 4})
    shuffles = [
        minimal_template(Field.RATIONAL, LabelledSample.of(sample.inputs, s), 2) for s in permutations(sample.labels)
    ]
    exact = Fraction(sum(each.best is not None and len(each.best.terms) <= 1 for each in shuffles), len(shuffles))
    assert 0 < exact <= chance_bound(Field.RATIONAL, sample, 3, 1) < 1


def test_structured_templates_satisfy_exactly_or_within_a_tolerance():
    hyperbola = StructuredTemplate(a / (x + b), [a, b], [x])
    assert hyperbola.satisfies(on_line({0: 6, 1: 3, 2: 2})) is True
    off = on_line({0: 6, 1: 3, 2: 2 + Fraction(1, 10**20)})
    assert hyperbola.satisfies(off) is False
    assert hyperbola.satisfies(off, tolerance=Fraction(1, 10**20)) is True
    assert StructuredTemplate(a**2 * x, [a], [x]).satisfies(on_line({1: 2})) is True
    assert StructuredTemplate(a**2 * x, [a], [x], values=[1, 2]).satisfies(on_line({1: 2})) is False


def test_an_undefined_function_fits_nothing():
    assert StructuredTemplate(a / x, [a], [x]).satisfies(on_line({0: 7})) is False
    assert StructuredTemplate(x / a, [a], [x]).is_universal(on_line({0: 0})) is False
    assert StructuredTemplate(x / a, [a], [x], values=[1, 2]).is_universal(on_line({0: 0})) is True


def test_structured_universality():
    template = StructuredTemplate(sympy.Max(x, 0) + a * x * (x - 1), [a], [x])
    assert template.is_universal(on_line({0: 0, 1: 1})) is True
    assert template.is_universal(on_line({0: 0, 2: 2})) is False


@pytest.mark.parametrize("expression", [sympy.sin(a * x), sympy.sqrt(a) * x, 0.1 * a * x, sympy.pi * a, x**a])
def test_what_is_not_polynomial_is_left_open(expression):
    assert StructuredTemplate(expression, [a], [x]).satisfies(on_line({2: 1})) is None


def test_properties_and_simplicity():
    simple = StructuredTemplate(a * x * y + b * sympy.sin(x), [a, b], [x, y])
    assert set(simple.properties) == {x * y, sympy.sin(x)}
    assert simple.is_simple
    assert not StructuredTemplate(a * x + a * b * y, [a, b], [x, y]).is_simple
    with pytest.raises(SampleError):
        StructuredTemplate(a * x + b, [a], [x])
