"""One true claim of each kind that papers use, which needs a method of its own, and a false one beside it."""

import math
from random import Random
from time import perf_counter

import pytest
from samples import case, decision

from lemmacheck.verify.search.sampling.region import Region
from lemmacheck.verify.search.settle import settle
from lemmacheck.verify.search.tactics.standard_bounds import standards
from lemmacheck.verify.trusted.kernel.core import Statement

KINDS = {
    "one combination of two variables": ("abs(tanh(a*x)/a - x) <= {}*a^2*abs(x)^3", "1/3", "0.33", "a > 0"),
    "a product of powers": ("A*x^a + B/x^b >= {}*A^(b/(a + b))*B^(a/(a + b))", "1", "1.1", "A, B, a, b, x > 0"),
    "a bound on a size": ("exp(a)/(1 + exp(a)) <= exp({}*r)*exp(c)/(1 + exp(c))", "1", "0.9", "abs(a - c) <= r"),
    "a bound on a logarithm": ("log(c) + c^2/2 >= log({}/d)", "1", "2", "d > 0", "c >= 1", "c^2 >= 2*log(1/d)"),
    "a standard bound": ("binomial(n + d, d) <= ({}*(n + d)/d)^d", "e", "1.9", "n, d in Z", "n, d >= 1"),
    "the integral test": ("sum(1/(1 + a*k^2), k, 1, oo) <= {}/sqrt(a)", "pi/2", "1.2", "a > 0"),
    "a factor in a sum": ("sum(sqrt(log(n)/k), k, 1, n) <= {}*sqrt(n*log(n))", "2", "1.7", "n in Z", "n >= 2"),
    "a convolution": ("sum(1/(k*(n - k)), k, 1, n - 1) <= {}*(1 + log(n))/n", "2", "1.5", "n in Z", "n >= 2"),
    "a kink in an integral": ("integral(abs(1/2 - abs(x)), x, -1, 1) == {}", "1/2", "0.50001"),
    "a tail integral": ("integral(min(1, a*exp(-t)), t, 0, oo) <= {} + log(a)", "1", "0.99", "a >= 1"),
}  # fmt: skip


@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_of_claim(kind):
    show, true, false, *givens = KINDS[kind]
    assert decision(show.format(true), *givens, effort=6).verdict == "proved"
    assert decision(show.format(false), *givens, effort=6).verdict == "refuted"


def test_each_standard_bound_can_be_proved():
    for standard in standards():
        statement = Statement((standard.givens,), (standard.conclusion,))
        found = settle(statement, 0, perf_counter() + 300, most_effort=6)[0]
        assert found and found.verdict == "proved", standard


def test_samples_avoid_the_jumps_of_a_ceiling():
    facts = case("x > 0", "k == ceil(log(2*x)/log(2))")
    region = Region(facts, facts.variables)
    samples = region.feasible(region.sample(64, Random(0), 2))
    (k,) = (column for name, column in samples.variables.items() if name.value == "k")
    assert len(k) > 20
    assert all(float(value) == math.floor(float(value)) for value in k)


def test_a_sum_that_may_be_empty_at_the_start_of_an_induction():
    givens = "c > 0", "s, T in Z", "1 <= s <= T"
    assert decision("sum(c/t, t, s + 1, T) <= c*log(T/s)", *givens).verdict == "proved"


def test_a_wave_under_a_bound_on_a_size():
    assert decision("cos(t)^n <= exp(-n*t^2/2)", "n >= 1", "abs(t) <= pi/2", effort=5).verdict == "proved"
