"""A formula that overlooks what a name depends on is refused, and its honest neighbours still read."""

import pytest

from lemmacheck.verify import Claim, InputError, Paper
from lemmacheck.verify.trusted.claims.parse import read_paper

COINS = "X(i) ~ bernoulli(p) for i in 1..3"


def read(show, given):
    return read_paper(Paper([Claim("c", show=show, given=given)]))[0]


@pytest.mark.parametrize(
    ("show", "given", "complaint"),
    [
        ("diff(E[X(1)], p) == 1", [COINS], "law of X depends"),
        ("integral(P[X(2) == 1], p, 0, 1) == 1/2", [COINS], "law of X depends"),
        ("sup(Var[X(1)] for p in [0, 1]) == 1/4", [COINS], "law of X depends"),
        ("diff(E[W], p) == 4", ["X ~ bernoulli(p)", "random(Y, W)", "Y == 2*X", "W == 2*Y"], "law of W depends"),
        ("diff(E[X], m) == 1", ["random(X)", "E[X] == m"], "law of X depends"),
        ("diff(y, x) == 2*x", ["y == x^2"], "y does not move"),
        ("integral(y, x, 0, 1) == 1/3", ["x^2 == y"], "y does not move"),
        ("limit(n*h, n, oo) == 1", ["n in Z", "h == 1/n"], "h does not move"),
        ("diff(f(2), c) == 2", ["f: R -> R", "f(t) == c*t for t in R"], "f does not move"),
        ("X >= 0 implies E[X] >= 0", ["random(X)"], "random condition is supposed"),
        ("E[X] <= 1", ["random(X)", "X <= 1 implies (X > 0 and E[X] <= 1)"], "random condition is supposed"),
        ("E[X(i)] > 0 for i in 1..3 if X(i) > 0", [COINS], "random condition is supposed"),
    ],
)
def test_it_is_refused(show, given, complaint):
    with pytest.raises(InputError, match=complaint):
        read(show, given)


@pytest.mark.parametrize(
    ("show", "given"),
    [
        ("diff(E[X], p) == 1", ["X ~ bernoulli(p)"]),
        ("diff(E[exp(t*X(1))], t) >= 0", [COINS]),
        ("limit(E[X(n)]/n, n in Z, oo) == p", ["X(n) ~ binomial(n, p) for n in 1..oo"]),
        ("diff(x*y, x) == diff(x*y, y)", ["x == y"]),
        ("limit(f(n), n, oo) == 0", ["f: Z -> R", "n in Z", "f(n) == 1/n"]),
        ("integral(y*x, x, 0, 1) == y/2", ["y == 2*x"]),
        ("diff(c, x) == 0", ["c > x"]),
        ("X > 1 implies X > E[X]", ["random(X)", "E[X] == 1"]),
        ("E[X] > 1 implies P[X > 1] > 0", ["random(X)"]),
        ("E[X(i)] == p for i in 1..N", [COINS, "random(N)"]),
    ],
)
def test_it_is_read(show, given):
    assert read(show, given).show_text == show
