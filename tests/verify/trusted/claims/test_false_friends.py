"""A likely transpose or imaginary unit is read as such or refused, and honest powers and indices still read."""

import pytest

from lemmacheck.verify import Claim, InputError, Paper, prove
from lemmacheck.verify.trusted.claims.parse import read_paper

TRANSPOSES = [
    *("x^T y = y^T x", "x^{T}y = y^{T}x", "(AB)^T = B^T A^T", "A^T = A", r"x^T A x \ge 0", "x^t y = y^t x", "A^t = A"),
    *("x'y = y'x", r"x'x \ge 0", r"A'A \ge 0", r"xx' \ge 0", r"(x-y)'(x-y) \ge 0", r"x^\top y = y^\top x"),
    *(r"x^{\mathsf T} x \ge 0", r"x^\intercal x \ge 0", r"x^{\rm T} x \ge 0", r"z z^* \ge 0", r"z \bar z \ge 0"),
    *(r"(x + y)^T (x + y) \ge 0", r"x^\dagger x \ge 0"),
]
UNITS = [
    *("|e^{it}| = 1", r"e^{2\pi i k} = 1", r"e^{i\pi} + 1 = 0", r"|\exp(-j\omega t)| = 1", r"|e^{\iota x}| \le 1"),
    *(
        r"|e^{\mathrm{i} t}| = 1",
        r"|e^{\mathrm{j} t}| = 1",
        r"|e^{\imath t}| = 1",
        r"|e^{\sqrt{-1} t}| = 1",
        "i^2 = -1",
    ),
    *("j^2 + 1 = 0", "(a + ib)(a - ib) = a^2 + b^2", "(1 + i)^2 = 2i", r"|a + bi| \le |a| + |b|", r"\frac1i = -i"),
    *(r"|\cos t + i \sin t| = 1", r"(\cos t + i \sin t)^2 = \cos 2t + i \sin 2t"),
]


def read(show, *given):
    return read_paper(Paper([Claim("c", show=show, given=given)]))


@pytest.mark.parametrize("latex", [*TRANSPOSES, *UNITS])
def test_it_is_refused(latex):
    with pytest.raises(InputError, match=r"transpose|imaginary|are real|not read"):
        read(f"${latex}$")


@pytest.mark.parametrize(
    ("show", "given"),
    [
        ("x^T*y == y^T*x", []),
        ("abs(exp(j*t)) == 1", []),
        ("$x^T y = y^T x$", ["T in Z", "T >= 1"]),
        ("$x^T A x > 0$", ["$A > 0$", r"$x \ne 0$"]),
        (r"$e^{2\pi i k} = 1$", ["k in Z"]),
        ("$(a + ib)^2 = a^2 - b^2 + 2abi$", ["$i^2 = -1$"]),
    ],
)
def test_givens_about_other_things_do_not_excuse_it(show, given):
    with pytest.raises(InputError, match="looks like"):
        read(show, *given)


@pytest.mark.parametrize(
    ("show", "given"),
    [
        (r"$(1-\eta)^T \le e^{-\eta T}$", [r"$0 < \eta < 1$", r"$T \ge 1$"]),
        (r"$(1-\eta)^T > 0$", [r"$0 < \eta < 1$"]),
        (r"$\gamma^T r > 0$", [r"$0 < \gamma < 1$", "r > 0"]),
        (r"$q^t > 0$", ["q > 0"]),
        (r"$a^t b^{1-t} > 0$", ["a, b > 0"]),
        (r"$e^{-i/n} \le 1$", ["i in Z", "i >= 1", "n >= 1"]),
        (r"$\sum_{i=1}^3 e^{it} > 0$", []),
        (r"$2ij \le i^2 + j^2$", []),
        ("$(1 + i)(1 - i) = 1 - i^2$", []),
        (r"$x'y \ge 0$", ["x' > 0", "y > 0"]),
        *((rf"$x{mark} y = y{mark} x$", [r"$x, y \in \mathbb{R}^2$"]) for mark in ("^T", "^t", "'", r"^\top")),
    ],
)
def test_honest_claims_are_proved(show, given):
    assert prove(show, given).verdict == "proved"
