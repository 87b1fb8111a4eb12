"""Random terms with sorts whose greatest value, or whose mean, is known. A claim is (show, *givens)."""

import re
from fractions import Fraction
from math import comb, prod

_COUNT = ("n in Z", "n >= 1")
_BOUNDED = ("g: R -> R", "continuous(g)", "abs(g(t)) <= 3 for t in R")
_RANDOM = ("random(X, Y)", "abs(X) <= 2", "E[Y^2] <= 9")
_SEQUENCES = (*_COUNT, "a: Z -> R", "abs(a(i)) <= 2 for i in 1..n", "z: Z -> R^d", "norm(z(i)) <= 1/2 for i in 1..n")
# By sort, the leaves and then the operations: (term, bound on its size, *givens). In one dimension, with every name
# constant and as large as it may be and every function linear, each term equals its bound. So the bound is sharp.
_BOUNDS = {
    "r": (
        [
            ("sum(a(i), i, 1, n)", "2*n", *_SEQUENCES),
            ("sum(i*a(i)^2, i, 1, n)", "2*n*(n + 1)", *_SEQUENCES),
            ("max(a(i) for i in 1..n)", "2", *_SEQUENCES),
            ("E[X*Y]", "6", *_RANDOM),
            ("E[E[Y given X]^2]", "9", *_RANDOM),
            ("P[Y >= 3]", "1", *_RANDOM),
            ("integral(t*g(t), t, 0, 2)", "6", *_BOUNDED),
            ("sup(g(t) for t in [0, 1])", "3", *_BOUNDED),
        ],
        [
            ("(<r> + <r>)", "{} + {}"),
            ("<r>*<r>", "{}*{}"),
            ("abs(<r>)", "{}"),
            ("norm(<v>)", "{}"),
            ("norm(<v>)^2", "{}^2"),
            ("dot(<v>, <v>)", "{}*{}"),
            ("opnorm(<m>)", "{}"),
            ("f(<v>)", "2*{}", "f: R^d -> R", "lipschitz(f, 2)", "f(0) == 0"),
        ],
    ),
    "v": (
        [
            ("x", "2", "x in R^d", "norm(x) <= 2"),
            ("y", "c", "y in R^d", "c > 0", "norm(y) <= c"),
            ("sum(a(i)*z(i), i, 1, n)", "n", *_SEQUENCES),
            ("E[U]", "4", "U in R^d", "random(U)", "E[norm(U)^2] <= 16"),
        ],
        [
            ("(<v> + <v>)", "{} + {}"),
            ("(<v>/3)", "{}/3"),
            ("(<m>*<v>)", "{}*{}"),
            ("grad(h, <v>)", "5*{}", "h: R^d -> R", "smooth(h, 5)", "grad(h, 0) == 0"),
        ],
    ),
    "m": (
        [("A", "3", "A in R^(d x d)", "opnorm(A) <= 3"), ("B", "1/2", "B in R^(d x d)", "frobenius(B) <= 1/2")],
        [("(<m> + <m>)", "{} + {}"), ("(<m>*<m>)", "{}*{}"), ("transpose(<m>)", "{}"), ("outer(<v>, <v>)", "{}*{}")],
    ),
}
# The mean of each power, from the zeroth to the fourth.
_MOMENTS = {
    "normal(0, 1)": (1, 0, 1, 0, 3),
    "normal(1, 2^2)": (1, 1, 5, 13, 73),
    "uniform(0, 2)": (1, 1, Fraction(4, 3), 2, Fraction(16, 5)),
    "bernoulli(1/3)": (1, *[Fraction(1, 3)] * 4),
    "rademacher": (1, 0, 1, 0, 1),
    "binomial(2, 1/2)": (1, 1, Fraction(3, 2), Fraction(5, 2), Fraction(9, 2)),
    "poisson(1)": (1, 1, 2, 5, 15),
    "exponential(2)": (1, Fraction(1, 2), Fraction(1, 2), Fraction(3, 4), Fraction(3, 2)),
    "laplace(0, 1)": (1, 0, 2, 0, 24),
    "chi2(2)": (1, 2, 8, 48, 384),
}


def small(rng):
    return Fraction(1, 10 ** rng.choice([1, 2, 3, 6, 12]))


def _bounded(rng, sort, depth, givens):
    leaves, operations = _BOUNDS[sort]
    term, bound, *needs = rng.choice(operations if depth else leaves)
    givens += needs
    parts = [_bounded(rng, inner, rng.randrange(depth), givens) for inner in re.findall("<(.)>", term)]
    return re.sub("<.>", "{}", term).format(*(text for text, _ in parts)), bound.format(*(f"({b})" for _, b in parts))


def composed_bound(rng):
    term, bound = _bounded(rng, "r", rng.randint(1, 3), givens := [])
    twin = rng.choice([f"{term} < {bound}", *[f"{term} <= ({bound})*{1 - small(rng)}"] * 3])
    return [(show, *dict.fromkeys(givens)) for show in (f"{term} <= {bound}", twin)]


def _moments_of(rng, name, givens):
    law, factor = rng.choice(list(_MOMENTS)), rng.choice([1, 2, -1, -3])
    givens.append(f"{name} ~ {law}")
    return f"({factor})*{name}", [factor**k * moment for k, moment in enumerate(_MOMENTS[law])]


def composed_moment(rng):
    """Of sums and products of independent names."""
    term, moments = _moments_of(rng, "X", givens := [])
    for name in "YW"[: rng.randint(1, 2)]:
        other, theirs = _moments_of(rng, name, givens)
        if rng.random() < 0.3:
            term, moments = f"({term})*{other}", list(map(prod, zip(moments, theirs, strict=True)))
        else:
            term = f"{term} + {other}"
            moments = [sum(comb(k, j) * moments[j] * theirs[k - j] for j in range(k + 1)) for k in range(5)]
    powers = [(f"E[({term})^{k}]", moments[k]) for k in range(1, 5)]
    mean, value = rng.choice([*powers, (f"Var[{term}]", moments[2] - moments[1] ** 2)])
    return [(f"{mean} == {value + error}", *givens) for error in (0, small(rng))]
