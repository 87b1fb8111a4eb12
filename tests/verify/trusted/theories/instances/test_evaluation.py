"""The exact value of a random term in an example agrees with one that is worked out with NumPy."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from flint import ctx
from instances import stated
from numpy import linalg

from lemmacheck.verify.search.quantified.screening import value_of
from lemmacheck.verify.trusted.kernel.enclose.point import Point, Undefined
from lemmacheck.verify.trusted.kernel.step import Rejected

GIVENS = "x, y in R^d; A, B in R^(d x d); a: Z -> R; v: Z -> R^d; n in Z; f: R^d -> R; g: R -> R; random(X, Y)"
NAMES = "norm(x + y + v(1)) + trace(A + B) + a(n) + f(x) + g(1) + E[X + Y] >= 0"
CHANCES = np.array([[1 / 6, 1 / 3], [1 / 6, 1 / 3]]).ravel()  # of (c1, c2) = (0, 0), (0, 1), (1, 0) and (1, 1)


def quotient(top, bottom):
    if abs(bottom) < 1e-9:
        raise ZeroDivisionError
    return top / bottom


def inverse(matrix):
    return quotient(linalg.det(matrix), linalg.det(matrix)) * linalg.inv(matrix)


def given(values, seen):
    agree = np.isclose(seen[:, None], seen) * CHANCES
    return agree @ values / agree.sum(axis=1)


def operations(w):
    """By sort (number, vector, matrix, random number): the text, the sorts of its holes, and its value."""
    terms, span = range(1, w["n"] + 1), np.arange(1, w["d"] + 1)
    return {
        "s": [
            ("{} + {}", "ss", np.add),
            ("{}*{}", "ss", np.multiply),
            ("{}/{}", "ss", quotient),
            ("max({}, {})", "ss", max),
            ("dot({}, {})", "vv", np.dot),
            ("norm({})", "v", linalg.norm),
            ("norm({}, 1)", "v", lambda x: linalg.norm(x, 1)),
            ("norm({}, 3)", "v", lambda x: linalg.norm(x, 3)),
            ("norm({}, oo)", "v", lambda x: linalg.norm(x, np.inf)),
            ("{}[d]", "v", lambda x: x[-1]),
            ("{}[1, d]", "m", lambda m: m[0, -1]),
            ("trace({})", "m", np.trace),
            ("det({})", "m", linalg.det),
            ("frobenius({})", "m", linalg.norm),
            ("opnorm(A*B)*{}", "s", lambda s: linalg.norm(w["A"] @ w["B"], 2) * s),
            ("lambda_min(A + transpose(A))*{}", "s", lambda s: linalg.eigvalsh(w["A"] + w["A"].T)[0] * s),
            ("sum(sum(a(j), j, i + 1, n)*{}, i, 1, n)", "s", lambda s: sum(sum(w["a"][i:]) for i in terms) * s),
            ("min(a(i)*{} for i in 1..n)", "s", lambda s: min(w["a"] * s)),
            ("product(a(i) + {}, i, 1, n)", "s", lambda s: np.prod(w["a"] + s)),
            ("sum(i*{}[i], i, 1, d)", "v", lambda x: span @ x),
            ("f({})", "v", lambda u: u[0] ** 3 + u @ w["y"]),
            ("g'({})", "s", lambda t: 2 * t - 1),
            ("integral(g(t), t, 1, {})", "s", lambda b: b**3 / 3 - b**2 / 2 + 1 / 6),
            ("E[{}]", "r", lambda r: CHANCES @ r),
            ("Var[{}]", "r", lambda r: CHANCES @ (r - CHANCES @ r) ** 2),
            ("P[X > Y]*{}", "s", lambda s: CHANCES @ (w["X"] > w["Y"]) * s),
        ],
        "v": [
            ("{} - {}", "vv", np.subtract),
            ("{}*{}", "sv", np.multiply),
            ("{}*{}", "mv", np.matmul),
            ("sum(a(i)*v(i), i, 1, n) + {}", "v", lambda x: w["a"] @ w["v"] + x),
            ("grad(f, {})", "v", lambda u: w["y"] + 3 * u[0] ** 2 * (span == 1)),
            ("E[{}*{}]", "rv", lambda r, x: CHANCES @ r * x),
        ],
        "m": [
            ("{} + {}", "mm", np.add),
            ("{}*{}", "mm", np.matmul),
            ("transpose({})", "m", np.transpose),
            ("inverse({})", "m", inverse),
            ("{}^2", "m", lambda m: m @ m),
            ("outer({}, {})", "vv", np.outer),
            ("product({} + i*B, i, 1, 2)", "m", lambda m: (m + 2 * w["B"]) @ (m + w["B"])),
        ],
        "r": [
            ("{}*{}", "rr", np.multiply),
            ("{} - {}", "rs", np.subtract),
            ("abs({})", "r", np.abs),
            ("E[{} given X]", "r", lambda r: given(r, w["X"])),
        ],
    }


def drawn(random, sort, depth, world):
    """A term's text, and a function that gives its value."""
    if not depth or random.random() < 0.15:
        name = random.choice({"s": ["n", "d"], "v": "xy", "m": "AB", "r": "XY"}[sort])
        return name, lambda: world[name] * 1.0
    text, holes, value = random.choice(operations(world)[sort])
    parts = [drawn(random, hole, depth - 1, world) for hole in holes]
    return f"({text.format(*(part for part, _ in parts))})", lambda: value(*(part() for _, part in parts))


def world_and_scope(claim, random):
    d, n = random.randint(1, 3), random.randint(1, 3)
    shapes = {"x": (d,), "y": (d,), "A": (d, d), "B": (d, d), "a": (n,), "v": (n, d)}
    world = {
        name: np.array(random.choices(range(-2, 3), k=np.prod(shape))).reshape(shape) for name, shape in shapes.items()
    }
    values = {name: tuple(world[name].flat) for name in "xyAB"}
    values |= {"a": list(world["a"]), "v": list(map(tuple, world["v"])), "f": "u[1]^3 + dot(u, y)", "g": "u^2 - u"}
    example = claim.example(d=d, n=n, c1=["1/2", "1/2"], c2=["1/3", "2/3"], X="c1 + c2", Y="2*c1 - c2", **values)
    world |= {"d": d, "n": n, "X": np.array([0, 1, 1, 2]), "Y": np.array([0, -1, 2, 1])}
    return world, example.scope(claim.problem)


def test_values_and_gaps_agree():
    claim, random, seen = stated(f"{GIVENS} |- {NAMES}"), Random(0), Counter()
    for _ in range(40):
        world, scope = world_and_scope(claim, random)
        for _ in range(15):
            text, value = drawn(random, "s", 3, world)
            try:
                exact = scope.number(*claim.terms(text))
            except Rejected:
                seen["out of reach"] += 1
                continue
            with ctx.workprec(128):
                try:
                    expected = value()
                except ZeroDivisionError:
                    seen["undefined"] += 1
                    with pytest.raises(Undefined):
                        Point().value(exact)
                else:
                    seen["defined"] += 1
                    assert float(value_of(Point().value(exact))) == pytest.approx(expected, rel=1e-7, abs=1e-7), text
    assert seen["defined"] > 500 and seen["undefined"] > 5, seen
