"""Claims that use two features at once, since faults gather where one feature's code meets another's.

Each row is true with s = 0, and its twin is not for any s between 0 and 1/10. a and b are positive numbers, and p is
any rational.
"""

from typing import NamedTuple


class Row(NamedTuple):
    show: str
    given: tuple = ()
    functions: dict | None = None
    exists: tuple = ()
    lemma: tuple = ()  # its statement and then its givens; it is true for every s
    best: str = ""  # of C, which is then printed as s beyond this value
    twin: str = "false"


_ANY, _SLOW = {"f": []}, {"f": ["abs(f(u) - f(v)) <= a*abs(u - v)"]}
_HALVING = {"r": ["k >= 0 implies r(k + 1) == r(k)/2"]}
_NATURAL = ("n in Z", "n >= 0")

UNKNOWNS_AND_FUNCTIONS = [
    Row("abs(f(0)) <= b - s*10*b - s", ("C >= b - 10*b*s", "abs(f(0)) <= C"), _ANY, ("C",)),
    Row("abs(f(0)) <= a/1000", ("C > s*a*10^30", "abs(f(0)) <= C"), _ANY, ("C",)),
    Row("sqrt(abs(f(p))) <= eps", ("eps > 0", "C > s", "abs(f(p)) <= C"), _ANY, ("C(eps)",)),
    Row("f(1) >= 100*a", ("0 < C", "s*C <= s*a", "f(1) >= C"), _ANY, ("C",)),
    Row("f(C) <= f(p) + a*b - s", ("C >= p + b",), _SLOW, ("C",)),
    Row("abs(f(x) - f(p)) <= eps", ("eps > 0", "C > s", "abs(x - p) <= C"), _SLOW, ("C(eps)",)),
    Row("abs(f(x) - f(y)) <= C*abs(x - y)", ("C <= a - s",), _SLOW, ("C",)),
    Row("f(x) <= C + s*x^2", ("f(0) <= p", "abs(x) <= b or s > 0", "s*C <= s*(p - 1)"), _SLOW, ("C",)),
    Row("abs(r(n)) <= a/2^n", (*_NATURAL, "C >= a + s", "abs(r(0)) <= C"), _HALVING, ("C",)),
    Row("f(x) <= C", ("f(x) <= p or s > 0",), _ANY, ("C",)),
    Row("f(0)^2 <= a^2", ("C > 0", "abs(f(0)) <= C"), _ANY, best="a"),
    Row("abs(f(1)) <= a + b", ("C > 0", "abs(f(0)) <= C"), _SLOW, best="b"),
    Row("f(b) <= C", ("f(0) <= p",), _SLOW, best="p + a*b"),
]

_LEIBNIZ = ("diff(integral(x*t, t, 0, 1), x) == 1/2",)
LEMMAS_AND_DERIVATIVES = [
    Row("diff(integral(x*t, t, 0, 1), x) >= 1/2 + s", lemma=_LEIBNIZ),
    Row("sin(x) >= s - 1", lemma=_LEIBNIZ),
    Row("x^2 >= s", ("diff(abs(x)^2, x) >= 0",), lemma=("diff(abs(x)^2, x) >= -1", "diff(abs(x)^2, x) >= 0")),
    Row("diff(abs(x - p), x) == 1", ("x > p - s",), lemma=("diff(abs(x - p), x) == 1", "x > p"), twin="untrue"),
    Row("diff(sin(a*y), y) <= a - s", lemma=("diff(sin(a*x), x) <= a",)),
    Row("diff(x*y, y) == x + s*y", lemma=("diff(x*y, x) == y",)),
    Row("diff(x*x, x) == (2 - 10*s)*x", lemma=("diff(x*y, x) == y",)),
    Row(
        "diff(sqrt(x), x) > 0",
        ("x > 0 or (x == 0 and s > 0)",),
        lemma=("diff(sqrt(x), x) > 0", "x > 0"),
        twin="undefined",
    ),
    Row("diff(floor(x), x) == 0", ("0 < x < 1 + s",), lemma=("diff(floor(x), x) == 0", "0 < x < 1"), twin="undefined"),
    Row("diff(x*f(p), x) <= a - s", functions={"f": ["f(u) <= a"]}, lemma=("f(x) <= a + 1",)),
    Row("f(x) <= f(y) - s", ("x <= y",), {"f": ["diff(f(u), u) >= 0"]}),
    Row("f(x) <= f(0) + a*x - s", ("x >= 0",), {"f": ["u > -1 implies diff(f(u), u) <= a"]}),
]

_NORMAL, _COIN, _FLAT = ("X ~ normal(p, a^2)",), ("B ~ bernoulli(1/3)",), ("U ~ uniform(0, a)",)
BINDERS_AND_MEANS = [
    Row("E[sum(k*X, k, 1, 3)] == 6*p + s", _NORMAL),
    Row("sum(E[X^k], k, 1, 2) == p + p^2 + a^2 + s", _NORMAL),
    Row("E[integral(t*X, t, 0, b)] == p*b^2/2 + s", _NORMAL),
    Row("E[integral(2*t, t, 0, U)] == a^2/3 + s", _FLAT),
    Row("integral(P[U > t], t, 0, a) == a/2 + s", _FLAT),
    Row("diff(E[exp(t*B)], t) == exp(t)/3 + s", _COIN),
    Row("E[diff(t^2*X, t)] == 2*t*p + s", _NORMAL),
    Row("E[sum(k, k, 1, 3*B)] == 2 + s", _COIN),
    Row("E[product(B + k, k, 1, 2)] == 10/3 + s", _COIN),
    Row("E[sum(m*Y, m, 1, 2)] == 3*m + s", ("Y ~ normal(m, 1)",)),
    Row("E[integral(2*w*V^2, w, 0, 1)] == w^2/3 + s", ("w > 0", "V ~ uniform(0, w)")),
    Row("E[sum(q*K, q, 1, 2)] == 3*q + s", ("0 < q < 1", "K ~ bernoulli(q)")),
    Row("E[0*sqrt(x) + X] == p", (*_NORMAL, "x >= -s"), twin="undefined"),
    Row("E[X*log(x) - X*log(x)] == 0", (*_NORMAL, "x > -s"), twin="undefined"),
    Row("E[B*sum(1/(k - x), k, 1, 2)]^2 >= 0", (*_COIN, "x < 1 + s"), twin="undefined"),
    Row("E[X^2] <= C", ("X ~ normal(m, 1)", "abs(m) <= a", "C <= a^2 + 1 - s"), exists=("C",)),
]

# Each equals t, a term in x, however the names are shadowed: a formula, its givens, and its definitions.
DISGUISES = [
    ("t + sum(x, x, 1, 3) - 6", (), {}),
    ("t*product(x, x, 1, 3)/6", (), {}),
    ("t*integral(2*x, x, 0, 1)", (), {}),
    ("t + integral(1, x, 0, x) - x", (), {}),
    ("sum(sum(k, k, 1, k)*t, k, 1, 2)/4", (), {}),
    ("t + sum(x, x, 1, 2)*diff(x^2, x) - 6*x", (), {}),
    ("t + sum(k, k, 1, 2) - k", ("k == 3",), {}),
    ("g(t)", (), {"g(u)": "sum(u*x, x, 1, 2)/3"}),
    ("g(t)", (), {"g(u)": "diff(u*x, x)"}),
    ("g(t)", (), {"g(u)": "integral(2*u*x, x, 0, 1)"}),
    ("g(1)*t", (), {"g(x)": "sum(x, x, x, 1)"}),
    ("g(t) - 2", ("R == 2",), {"h(u)": "u + R", "g(R)": "h(R)"}),
    ("sum(R*g(0), R, 1, 2) - 6 + t", ("R == 2",), {"g(u)": "u + R"}),
    ("E[g(Y)] - x + t", ("Y ~ normal(x, 1)",), {"g(u)": "sum(u*x, x, 1, 2)/3"}),
]
