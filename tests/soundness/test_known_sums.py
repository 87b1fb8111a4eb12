"""Claims about sums and analysis that are true by construction, each with a twin that is not.

No counterexample is looked for, so only the deductions stand between a twin and a wrong verdict."""

from random import Random

import pytest
from deductions import Stated, is_deduced, is_deduced_at_last

RANGE = ("n in Z", "n >= 1", "a, b: Z -> R")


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


FAMILIES = [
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


@pytest.mark.parametrize("family", FAMILIES)
def test_only_the_true_twin_is_deduced(family):
    true, false = (Stated(*claim).problem for claim in family(Random(0)))
    assert is_deduced_at_last(true)
    assert not is_deduced(false)
