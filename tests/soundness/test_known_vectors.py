"""Claims about vectors and convex functions with a sharp constant: true at it, and false a little inside it."""

from fractions import Fraction

from deductions import Stated, is_deduced_only_if
from trials import on_seeds

VECTORS, FUNCTION = "x, y, z in R^d", ("f: R^d -> R", "x, y, z in R^d")


def _families(a, b):
    """Each is (term, its least upper bound, givens), for whole numbers a and b of at least 1."""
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


def the_sharp_bound_is_proved_and_no_smaller_one(rng):
    term, bound, givens = rng.choice(_families(rng.randint(1, 3), rng.randint(1, 5)))
    for factor, holds in ((1, True), (Fraction(999, 1000), False)):
        assert is_deduced_only_if(holds, Stated(f"{term} <= {bound * factor}", *givens).problem), (term, factor, givens)
    return 1


test_on_known_claims = on_seeds({the_sharp_bound_is_proved_and_no_smaller_one: 12})
