"""Claims with sorts that are true by construction, each with a twin that is not. A claim is (show, *givens)."""

from fractions import Fraction
from functools import partial

from .compositions import small

RANGE = ("n in Z", "n >= 1", "a, b: Z -> R")
SQUARE = ("A, B, C in R^(d x d)", "x, y in R^d")
SEQUENCE = ("n in Z", "n >= 1", "X: Z -> R", "random(X)")
VECTORS, FUNCTION = "x, y, z in R^d", ("f: R^d -> R", "x, y, z in R^d")


def shifted_range(rng):
    shift, first = rng.randint(1, 3), rng.randint(-1, 1)
    show = f"sum(a(i + {shift}), i, {first}, n) == sum(a(i), i, {first + shift}, n + {{}})"
    return (show.format(shift), *RANGE), (show.format(shift + rng.choice([-1, 1])), *RANGE)


def range_that_may_be_reversed(rng):
    first = rng.randint(0, 3)
    show = f"sum(a(i + 1) - a(i), i, {first}, n) == a(n + 1) - a({first})"
    return tuple((show, "n in Z", f"n >= {first - back}", "a: Z -> R") for back in (1, 2))


def given_on_too_short_a_range(rng):
    body = rng.choice(["a(i)", "a(i)^3", "exp(a(i))"])
    show = f"sum({body}, i, 1, n) <= sum({body.replace('a(i)', 'b(i)')}, i, 1, n)"
    return tuple(
        (show, *RANGE, f"a(i) <= b(i) for i in {where}") for where in ("1..n", rng.choice(["2..n", "1..n - 1"]))
    )


def weights_that_are_not_a_distribution(rng):
    show = rng.choice(["{0}^2 <= sum(b(i)*a(i)^2, i, 1, n)", "exp({0}) <= sum(b(i)*exp(a(i)), i, 1, n)"])
    stated = (show.format("sum(b(i)*a(i), i, 1, n)"), *RANGE, "sum(b(i), i, 1, n) == 1")
    return (*stated, "b(i) >= 0 for i in 1..n"), stated


def recurrence(rng):
    gain = rng.randint(1, 4)
    given = (*RANGE, f"a(k + 1) <= a(k)/2 + {gain} for k in 0..oo")
    return tuple((f"a(n) <= a(0)/2^n + {2 * gain} - {less}", *given) for less in (0, f"1/{rng.randint(10, 999)}"))


def supremum_that_is_not_attained(rng):
    weight = rng.randint(1, 5)
    term = f"sup({weight}*t - t^2 for t in (0, oo))"
    return (f"{term} == {weight}^2/4",), (f"{term} >= {weight}^2/4 + 1/{rng.randint(10, 999)}",)


def integral_that_may_be_reversed(rng):
    given = ("g: R -> R", "continuous(g)", f"g(t) >= {rng.randint(0, 2)} for t in R")
    return ("integral(g(t), t, p, q) >= 0", *given, "p <= q"), ("integral(g(t), t, p, q) >= 0", *given)


def substitution(rng):
    rate = rng.randint(2, 5)
    show = f"integral(g({rate}*t), t, 0, 1)*{{}} == integral(g(t), t, 0, {rate})"
    return tuple((show.format(factor), "g: R -> R", "continuous(g)") for factor in (rate, 1))


def power_series(rng):
    rate = rng.randint(2, 5)
    show = f"limit((exp({rate}*c*t) - 1 - {rate}*c*t)/t^2, t, 0) == ({rate}*c)^2/{{}}"
    return (show.format(2),), (show.format(rng.choice([1, 3])),)


SUMS = [
    shifted_range,
    range_that_may_be_reversed,
    given_on_too_short_a_range,
    weights_that_are_not_a_distribution,
    recurrence,
    supremum_that_is_not_attained,
    integral_that_may_be_reversed,
    substitution,
    power_series,
]


def _needing(show, *given, without):
    """The claim, and the same without one of its givens."""
    return (show, *SQUARE, *given, without), (show, *SQUARE, *given)


def cancelling_needs_an_inverse(rng):
    word = "*".join(rng.choices("BC", k=rng.randint(1, 3)))
    return _needing(f"inverse(A)*A*{word} == {word}", without="det(A) != 0")


def factors_do_not_commute(rng):
    k = rng.randint(2, 3)
    return _needing(f"(A*B)^{k} == A^{k}*B^{k}", without="B*A == A*B")


def an_order_needs_symmetry(rng):
    return _needing(f"psd({rng.randint(1, 4)}*A)", "dot(u, A*u) >= 0 for u in R^d", without="symmetric(A)")


def a_trace_needs_both_signs(rng):
    return _needing(f"trace(A*B) + {rng.randint(0, 3)} >= 0", "psd(A)", "symmetric(B)", without="psd(B)")


def a_resolvent_is_bounded_by_its_shift(rng):
    shift, show = rng.randint(1, 5), "opnorm(inverse(A + {}*identity(d))) <= 1/{}"
    return tuple((show.format(shift, shift + more), *SQUARE, "psd(A)") for more in (0, 1))


def a_stretch_is_the_product_of_the_norms(rng):
    a, b = rng.randint(2, 5), rng.randint(2, 5)
    given = (*SQUARE, f"opnorm(A) <= {a}", f"opnorm(B) <= {b}")
    return tuple((f"norm(A*B*x) <= ({a * b} - {less})*norm(x)", *given) for less in (0, f"1/{rng.randint(10, 999)}"))


def a_determinant_scales_with_the_size(rng):
    c = rng.randint(2, 5)
    return (f"det({c}*A) == {c}^d*det(A)", *SQUARE), (f"det({c}*A) == {c}*det(A)", *SQUARE)


def an_update_adds_its_form(rng):
    show = "det(A + outer(x, y)) == det(A)*(1 + dot({}, inverse(A)*{}))"
    return tuple((show.format(*order), *SQUARE, "det(A) != 0") for order in ("yx", "xy"))


MATRICES = [
    cancelling_needs_an_inverse,
    factors_do_not_commute,
    an_order_needs_symmetry,
    a_trace_needs_both_signs,
    a_resolvent_is_bounded_by_its_shift,
    a_stretch_is_the_product_of_the_norms,
    a_determinant_scales_with_the_size,
    an_update_adds_its_form,
]


def _chance_bounds(a, b):
    centred = "E[X(i)] == 0 for i in 1..n"
    return [
        (f"P[X >= {a + b}]", Fraction(a, a + b), ["random(X)", "X >= 0", f"E[X] <= {a}"]),
        (f"P[abs(X) >= {a + b}]", Fraction(a, (a + b) ** 2), ["random(X)", f"E[X^2] <= {a}"]),
        (f"P[X >= {b}]", Fraction(a, a + b * b), ["random(X)", "E[X] == 0", f"E[X^2] == {a}"]),
        ("Var[X]", Fraction((a + b) ** 2, 4), ["random(X)", f"-{a} <= X <= {b}"]),
        (f"Var[{a}*X - Y]", a * a + b, ["random(X, Y)", "independent(X, Y)", "Var[X] <= 1", f"Var[Y] <= {b}"]),
        ("E[X*Y]", a * b, ["random(X, Y)", f"E[X^2] <= {a * a}", f"E[Y^2] <= {b * b}"]),
        ("E[sum(X(i), i, 1, n)^2]/n", a, [*SEQUENCE, "independent(X)", centred, f"E[X(i)^2] <= {a} for i in 1..n"]),
        ("E[(X + Y)^2]", a + b, ["random(X, Y)", "E[Y given X] == 0", f"E[X^2] <= {a}", f"E[Y^2 given X] <= {b}"]),
        (f"E[(X + {b})^2]", a + (a + b) ** 2, [f"X ~ poisson({a})"]),
        ("E[X^3]", Fraction(6, a**3), [f"X ~ exponential({a})"]),
        ("E[X^2]", a * a + 2 * b * b, [f"X ~ laplace({a}, {b})"]),
        ("E[X^3]", a * (a + 2) * (a + 4), [f"X ~ chi2({a})"]),
        ("Var[X]", Fraction(a * b, (b + 1) ** 2), [f"X ~ binomial({a}, 1/{b + 1})"]),
    ]


def _vector_bounds(a, b):
    smooth, near = (*FUNCTION, f"smooth(f, {a + b})"), f"norm(x - z) <= {b}"
    steps = ("w: Z -> R^d", "w(0) == x", f"w(k + 1) == w(k) - grad(f, w(k))/{a + b} for k in 0..oo")
    prox = f"f(y) + norm(y - x)^2/{2 * a} <= f(u) + norm(u - x)^2/{2 * a} for u in R^d"
    least = "f(z) <= f(u) for u in R^d"
    return [
        ("dot(x, y)", a * b, [VECTORS, f"norm(x) <= {a}", f"norm(y)^2 <= {b * b}"]),
        (f"norm({a}*x - y + z)", a + b + 1, [VECTORS, "norm(x) <= 1", f"norm(y) <= {b}", "norm(z) <= 1"]),
        ("norm(x + y)^2", a + b, [VECTORS, f"norm(x)^2 <= {a}", f"norm(y)^2 <= {b}", "dot(x, y) <= 0"]),
        (f"dot(x, y) - {a}*norm(x)^2", Fraction(b, 4 * a), [VECTORS, f"norm(y)^2 <= {b}"]),
        ("f(x) - f(z)", Fraction((a + b) * b * b, 2), [*smooth, least, near]),
        ("f(x) - f(z)", Fraction(b, 2 * a), [*FUNCTION, f"strongly_convex(f, {a})", f"norm(grad(f, x))^2 <= {b}"]),
        (
            f"norm(x - grad(f, x)/{a + b} - z)",
            Fraction(b * b, a + b),
            [*smooth, f"strongly_convex(f, {a})", least, near],
        ),
        ("f(y) - f(z)", Fraction(b * b, 4 * a), [*FUNCTION, "convex(f)", prox, near]),
        (f"f(w({a})) - f(z)", Fraction((a + b) * b * b, 4 * a + 2), [*smooth, "convex(f)", least, near, *steps]),
    ]


def _sharp(rows, position, rng):
    """Each row is (term, its least upper bound, givens), for whole numbers a and b of at least 1."""
    term, bound, givens = rows(rng.randint(1, 3), rng.randint(1, 5))[position]
    return (f"{term} <= {bound}", *givens), (f"{term} <= {bound * (1 - small(rng))}", *givens)


CHANCE, CONVEX = (
    [partial(_sharp, rows, k) for k in range(len(rows(1, 1)))] for rows in (_chance_bounds, _vector_bounds)
)
