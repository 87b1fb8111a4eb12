"""Claims about chance with a sharp constant: true at that constant, and false a little inside it."""

from fractions import Fraction

from deductions import Stated, is_deduced_only_if
from trials import on_seeds

SEQUENCE = ("n in Z", "n >= 1", "X: Z -> R", "random(X)")


def _families(a, b):
    """Each is (term, its least upper bound, givens), for whole numbers a and b of at least 1."""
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


def the_sharp_bound_is_proved_and_no_smaller_one(rng):
    term, bound, givens = rng.choice(_families(rng.randint(1, 6), rng.randint(1, 6)))
    for factor, holds in ((1, True), (Fraction(99, 100), False)):
        assert is_deduced_only_if(holds, Stated(f"{term} <= {bound * factor}", *givens).problem), (term, factor, givens)
    return 1


test_on_known_claims = on_seeds({the_sharp_bound_is_proved_and_no_smaller_one: 8})
