import numpy as np
import pytest
from numpy import cos, exp, pi, sin
from numpy.polynomial import Polynomial
from scipy.integrate import quad

from lemmacheck.numerics.ridgelet.kernels import SigmoidPair, bump, bump_area, constant, gauss_rule
from lemmacheck.numerics.ridgelet.profiles import Profiles
from lemmacheck.numerics.ridgelet.rejection import Sampler
from lemmacheck.numerics.ridgelet.targets import Target
from lemmacheck.numerics.ridgelet.transform import Transform

EXAMPLES = Target(lambda x: [sin(2 * pi * x), sin(10 * pi * x), cos(2 * pi * x)])
GAUSSIAN = Target(lambda x, y: exp(-(x * x + y * y) / 2), [(-5, 5), (-5, 5)])


def test_the_bump_and_its_derivatives():
    z = np.linspace(-1.2, 1.2, 97)
    for order in range(5):
        slope = (bump(z + 1e-7, order) - bump(z - 1e-7, order)) / 2e-7
        assert slope == pytest.approx(bump(z, order + 1), rel=1e-5, abs=1e-5)
    assert quad(bump, -1, 1)[0] == pytest.approx(0.4439938161681)
    assert [bump_area(1), bump_area(2)] == pytest.approx([2 / np.e, 3.1937190073])


def test_the_constant():
    found = [constant(1, h) for h in (0.1, 0.5, 1, 2, 5)]
    assert found == pytest.approx([-1.384807, -1.357137, -1.2759522109, -1.019852, -0.424649], abs=1e-6)
    assert constant(2) == pytest.approx(2 * pi * -2.706157)


@pytest.mark.parametrize("h", [1e-6, 1, 100])
def test_the_constant_for_two_inputs_is_parsevals(h):
    overlap = quad(lambda z: bump(z) * SigmoidPair(h)(z), -1, 1)[0]
    assert constant(2, h) == pytest.approx(-4 * pi**2 * overlap)


@pytest.mark.parametrize("order", [2, 4])
@pytest.mark.parametrize("a", [0, 1e-6, 0.01, -0.7, 2, -9, 100])
def test_one_input_against_direct_quadrature(a, order):
    def f(x):
        return exp(x / 2) * sin(3 * x) + abs(x)

    def direct(b):
        low, high = np.clip(sorted([(b - 1) / a, (b + 1) / a]), -1, 3) if a else (-1, 3)
        x, weights = gauss_rule(np.union1d(np.linspace(low, high, 81), np.clip(0, low, high)), 20)
        return bump(a * x - b, order) @ (weights * f(x)) / constant(1, 1, order)

    b = np.linspace(min(-a, 3 * a) - 0.7, max(-a, 3 * a) + 0.7, 23)
    expected = np.array(list(map(direct, b)))
    found = Transform(Target(f, (-1, 3)), order=order)(a, b)[:, 0]
    assert found == pytest.approx(expected, abs=2e-4 * np.abs(expected).max())


def test_two_inputs_against_direct_quadrature():
    def f(x, y):
        return [cos(x + 2 * y), x * y]

    (x, across), (y, up) = gauss_rule(np.linspace(1, 2, 41), 8), gauss_rule(np.linspace(-1, 2, 81), 8)
    a, b = np.array([[0, 0], [3, 0], [0, -1], [2, -2], [-0.3, 1.1]]), np.array([0.5, 3.2, 0.4, 1, -0.2])
    values = np.array([np.broadcast_to(part, (len(x), len(y))) for part in f(x[:, None], y)])
    expected = [(values * bump(p * x[:, None] + q * y - c, 2)) @ up @ across for (p, q), c in zip(a, b, strict=True)]
    found = Transform(Target(f, [(1, 2), (-1, 2)]), cutoff=16)(a, b) * constant(2)
    assert found == pytest.approx(np.array(expected), abs=2e-4)


@pytest.mark.parametrize(
    ("cutoff", "values", "masses"),
    [
        (16, [0.80193, 0.22479, 0.01923, 0.39890], [10.15, 22.28, 12.56]),
        (64, [0.98562, 0.06557, 0.70611, 0.49280], [11.36, 40.96, 16.54]),
        (256, [0.99909, 0.01656, 0.97764, 0.49954], [11.66, 46.51, 19.94]),
        (1024, [0.99994, 0.00414, 0.99859, 0.49996], [11.74, 47.92, 23.19]),
    ],
)
def test_the_reference_reconstructions_and_masses(cutoff, values, masses):
    transform = Transform(EXAMPLES, cutoff=cutoff)
    assert transform.reconstruct([0.25, 0])[[0, 1, 0, 1], [0, 0, 1, 2]] == pytest.approx(values, abs=2e-5)
    assert transform.mass == pytest.approx(masses, abs=0.02)


def test_the_whole_mass_is_infinite_with_a_jump():
    assert Transform(EXAMPLES).mass == pytest.approx([11.77, 48.39, np.inf], abs=0.01)


def test_the_whole_mass_counts_what_a_narrow_spike_has_far_out():
    # T da db does not change when the input is stretched.
    wide, narrow = (Transform(Target(lambda x, k=k: np.maximum(1 - abs(k * (x - 0.5)), 0))).mass for k in (2, 2048))
    assert narrow == pytest.approx(wide, rel=2e-3)


def test_outside_the_domain_the_limit_is_zero_and_h_does_not_matter():
    for h in (0.2, 3):
        found = Transform(Target(sin, (2, 5)), cutoff=256, h=h).reconstruct([-1e6, 1, 3, 6])[:, 0]
        assert found == pytest.approx([0, 0, sin(3), 0], abs=2e-3)


def test_two_inputs_reconstruct_and_only_the_fourth_derivative_has_finite_mass():
    second, fourth = ([Transform(GAUSSIAN, cutoff=cutoff, order=k) for cutoff in (20, 40)] for k in (2, 4))
    # 16.965/|K| for each factor e in the cut-off, in the limit.
    assert (second[1].mass - second[0].mass)[0] == pytest.approx(np.log(2) * 16.965 / 17.003, rel=0.06)
    assert fourth[1].mass == pytest.approx(fourth[0].mass, rel=0.03)
    assert fourth[1].reconstruct([1, 0.5])[0, 0] == pytest.approx(exp(-0.625), abs=0.01)


@pytest.mark.parametrize("inputs", [3, 4])
def test_a_projection_in_space_has_the_moments_of_the_function(inputs):
    direction = np.array([0.6, -0.5, 0.4, 0.3][:inputs])
    s = np.linspace(-0.5, direction.clip(min=0).sum(), 2001)
    density = Target(lambda x, *_: x, [(0, 1)] * inputs).projection(direction, s)[:, 0]
    # The first coordinate has the mean 2/3 under the measure x dx, and the others have 1/2.
    moments = np.trapezoid([density, s * density], s)
    assert moments == pytest.approx([1 / 2, (0.6 * 2 / 3 + direction[1:].sum() / 2) / 2], abs=1e-4)


def test_three_inputs_agree_with_direct_quadrature():
    # rho'''' is too spiky for a grid in space, so this is the transform after four integrations by parts in x.
    a, b, (t, weights) = np.array([2.0, -1.0, 1.5]), 0.8, gauss_rule([0, 0.5, 1], 30)
    x, y, z = np.meshgrid(t, t, t, indexing="ij")
    wave = Polynomial([0, 1, -1]) ** 4 * 256
    direct = (bump(a[0] * x + a[1] * y + a[2] * z - b) * wave.deriv(4)(x) * exp(y) * z) @ weights @ weights @ weights
    transform = Transform(Target(lambda x, y, z: wave(x) * exp(y) * z, [(0, 1)] * 3), cutoff=8)
    assert transform(a[None], b)[0, 0] * transform.constant == pytest.approx(direct / a[0] ** 4, rel=1e-3)


@pytest.mark.parametrize("stack", [list, np.stack, np.column_stack])
def test_outputs_may_come_as_a_list_rows_or_columns(stack):
    target = Target(lambda x: stack([x, 2 * x, 3 * x]))
    assert target.outputs == 3 and target.on_unit_box(np.array([[0.5], [1]])).tolist() == [[0.5, 1, 1.5], [1, 2, 3]]


@pytest.mark.parametrize("order", [2, 4])
def test_the_samplers_bound_holds(order):
    random, s = np.random.default_rng(0), np.linspace(0, 1, 1025)
    profiles = Profiles(np.array([sin(9 * s), abs(s - 0.3), s > 0.6, s**0, random.normal(size=len(s))]), order)
    r = 10 ** random.uniform(-3, 4, 3000)
    b, zeros = random.uniform(-1, r + 1), np.zeros(len(r), dtype=int)
    for k in range(5):
        bound = Sampler(profiles, np.array([k]), 1, 1e4).bound(zeros, r, b)
        assert (np.abs(profiles.at(zeros + k, r, b)) <= bound + 1e-5 * np.abs(profiles.kinks[k]).max() / r**2).all()


@pytest.mark.parametrize(
    ("target", "cutoff"),
    [(Target(lambda x: sin(2 * pi * x)), np.inf), (Target(cos, (2, 7)), 500), (GAUSSIAN, 32)],
)
def test_draws_follow_the_mass(target, cutoff):
    transform = Transform(target, cutoff=cutoff)
    sample = transform.draw(12_000)
    radii = np.linalg.norm(sample.a * target.sides, axis=1)
    for radius in (2, 6, 20):
        share = (Transform(target, cutoff=radius).mass / transform.mass)[0]
        assert np.mean(radii <= radius) == pytest.approx(share, abs=4 * np.sqrt(share * (1 - share) / len(radii)))
    assert radii.max() <= cutoff
    assert transform(sample.a[:20], sample.b[:20]) == pytest.approx(sample.values[:20], rel=1e-2, abs=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Target(sin, (1, 1)), "input 1 must range"),
        (lambda: Target(sin, (0, np.inf)), "domain is not finite"),
        (lambda: Target(sin, [(0, 1)] * 5), "up to 4 inputs"),
        (lambda: Target.of_samples(np.eye(3), [1, 2, 3]), "one or two inputs"),
        (lambda: Target(lambda x: x[:1]), "a real value for each point"),
        (lambda: Target(lambda x: 1j * x), "a real value for each point"),
        (lambda: Transform(Target(lambda x: np.where(x > 0, x, np.inf))).mass, r"not finite at \[0.0\]"),
        (lambda: Target.of_samples([[0, 0], [1, 1], [2, 2]], [1, 2, 3]), "on one line"),
        (lambda: Transform(GAUSSIAN), "cut-off must lie between 1 and 256"),
        (lambda: Transform(EXAMPLES, order=3), "order must be 2 or 4"),
        (lambda: Transform(EXAMPLES, h=0), "h must be a positive"),
        (lambda: Transform(EXAMPLES).draw(5), "output 3 is not 0 at both ends"),
        (lambda: Transform(EXAMPLES, cutoff=9).draw(0), "number of draws"),
        (lambda: Transform(EXAMPLES).reconstruct(0.5), "give a cut-off"),
        (lambda: Transform(EXAMPLES)([1, 2], [1, 2, 3]), "a has 2 rows, but b has 3"),
        (lambda: Transform(Target(lambda x: 0)).draw(5), "the function is 0"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
