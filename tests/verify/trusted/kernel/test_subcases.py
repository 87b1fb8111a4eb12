"""All that each rule and reduction leaves to be shown, on examples in which every side condition matters.

subcases.toml states it. A change there changes what the kernel accepts: check it against the mathematics.
"""

import tomllib
from pathlib import Path

import pytest
from problems import problem, term, values
from samples import case, formula, no_value

from lemmacheck.verify.trusted.derivation.conclusion import goals_of
from lemmacheck.verify.trusted.kernel.core import apply
from lemmacheck.verify.trusted.kernel.reductions import arbitrary
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import Exhibit, Induction, Inhabited, Instances
from lemmacheck.verify.trusted.kernel.reductions.existence import Choose, Regardless
from lemmacheck.verify.trusted.kernel.reductions.family import Family
from lemmacheck.verify.trusted.kernel.rules import (
    bessel,
    bowl,
    breakpoints,
    classical,
    logic,
    neighbourhood,
    rewriting,
    series_tails,
    slopes,
    steepness,
    termwise,
    unfolding,
)
from lemmacheck.verify.trusted.terms.calculus import undefined
from lemmacheck.verify.trusted.terms.logic import FALSE, TRUE
from lemmacheck.verify.trusted.terms.tree import MINUS_OO, ONE, OO, ZERO, node, variable
from lemmacheck.verify.trusted.written.printing import to_text

EXPECTED = tomllib.loads(Path(__file__).with_name("subcases.toml").read_text(encoding="utf-8"))
N, T, U, X, Y = map(variable, "ntuxy")
A, B = term("1/a"), term("1/b")  # terms that may be undefined


def on_fact(rule, fact, *data, beside=(), **more):
    """A step whose first datum is a fact, and the facts of its case."""
    fact = formula(fact) if isinstance(fact, str) else fact
    return rule(fact, *data, **more), fact, *beside


def on_term(rule, text, *data):
    return rule(term(text), *data), node("le0", term(text))


def on_gap(rule, text, *data):
    return rule(term(text), *data), no_value(text)


def lipschitz(function):
    fact = f"abs(({function}) - ({function.replace('x', 'y')})) > 3*abs(x - y)"
    data = term(function), ((X, Y),), term("abs(x - y)"), term("3")
    return on_fact(steepness.Steepness, fact, *data, beside=["0 <= x <= 1", "y >= 2"])


STEPS = {
    "lemma": (logic.Lemma(formula("log(u) > 0"), formula("sqrt(u) > 1"), ((U, A),)),),
    "simplify <": on_fact(rewriting.Simplify, "x^2*y*exp(z)*sqrt(u)/(v*w^2) < 0"),
    "simplify <=": on_fact(rewriting.Simplify, "x^2*y*exp(z)*sqrt(u)/(v*w^2) <= 0"),
    "simplify ==": on_fact(rewriting.Simplify, "x^2*y/v == 0"),
    "simplify !=": on_fact(rewriting.Simplify, "x^2*y*sqrt(u) != 0"),
    "simplify a sum": on_fact(rewriting.Simplify, "2*x + 2*y < 0"),
    "simplify a negative sum": on_fact(rewriting.Simplify, "-2*x - 2*y < 0"),
    "simplify negative sums": on_fact(rewriting.Simplify, "-(x + 1)*(y + 1) < 0"),
    "simplify a negative term": on_fact(rewriting.Simplify, "-2*sin(x) < 0"),
    "simplify an integer": on_fact(rewriting.Simplify, "x + x in Z"),
    "replace": (rewriting.Replace(term("log(x)"), A), "x < 1 or log(x) < y"),
    "solve an inequality": on_fact(rewriting.Solve, "x - y <= 0", X, beside=["x - y >= 0", "x^2 < 3"]),
    "change variable": (rewriting.ChangeVariable(X, term("1/u"), U, term("1/x"), formula("u > a")), "x < y"),
    "change variable through a gap": (rewriting.ChangeVariable(X, term("u + a/a - 1"), U, X), "x < y"),
    "change variable from a gap": (rewriting.ChangeVariable(X, X, U, A), "x < y"),
    "increasing power": on_fact(rewriting.Increasing, "x <= y", term("x + 1/a"), term("y + 1/a"), "pow", term("2")),
    "increasing function": on_fact(rewriting.Increasing, "x < y", X, Y, "log"),
    "combine": (rewriting.Combine(((term("sqrt(a)"), formula("x < 0")), (B, formula("y == 0")))), "x < 0", "y == 0"),
    "combine weakly": (rewriting.Combine(((ONE, formula("x <= 0")), (ONE, formula("y == 0")))), "x <= 0", "y == 0"),
    "combine with a square": (rewriting.Combine(((term("exp(y)"), TRUE), (ONE, formula("x <= 0")))), "x <= 0"),
    "differentiate": on_term(unfolding.Differentiate, "diff(x^y, x)"),
    "singular integral": on_fact(unfolding.Singularity, no_value("integral(1/t, t, 1/a, 1/b)"), U),
    "singular sum": on_fact(unfolding.Singularity, no_value("sum(1/k, k, 1/a, 1/b)"), U),
    "singular series": on_fact(unfolding.Singularity, no_value("sum(1/k^2, k, a, oo)"), U),
    "last term": on_term(unfolding.LastTerm, "sum(k^2, k, a, b)"),
    "last factor": on_term(unfolding.LastTerm, "product(k^2, k, a, b)"),
    "split an integral": on_term(unfolding.SplitRange, "integral(1/t, t, a, b)", Y),
    "split a singular integral": on_gap(unfolding.SplitRange, "integral(1/t, t, a, b)", Y),
    "split a sum": on_term(unfolding.SplitRange, "sum(1/k^2, k, a, b)", OO),
    "wider range": on_fact(unfolding.WiderRange, no_value("integral(1/t, t, 1/a, x)"), Y, B),
    "antiderivative": on_gap(unfolding.Antiderivative, "integral(1/t, t, 1/a, oo)", term("log(c)*exp(-u)"), U),
    "antiderivative with limits": on_gap(unfolding.Antiderivative, "integral(t, t, a, b)", term("sqrt(u^2 + 1)"), U),
    "antiderivative whose gap is lost in the limits": on_gap(
        unfolding.Antiderivative, "integral(t, t, -oo, oo)", term("atan(1/c)*exp(-u^2)"), U
    ),
    "antiderivative with a kink": on_gap(unfolding.Antiderivative, "integral(t, t, -1, 1)", term("abs(u)"), U),
    "least": (unfolding.Least(N), "n in Z", "n >= 0", "log(n) < y", "y < 9"),
    "telescoping": on_gap(termwise.Telescoping, "sum(1/k, k, 1/a, 1/b)", term("log(c)*sqrt(u)"), U),
    "telescoping series": on_gap(termwise.Telescoping, "sum(1/k, k, a, oo)", term("1/u + log(c)"), U),
    "termwise sum": on_term(termwise.Termwise, "sum(1/k, k, a, b)", term("sqrt(u)"), U, 1, False),
    "termwise sum, strictly": on_term(termwise.Termwise, "sum(k, k, a, b)", Y, U, -1, True),
    "termwise integral": on_term(termwise.Termwise, "integral(t, t, a, b)", Y, U, 1, False),
    "termwise integral, strictly": on_term(termwise.Termwise, "integral(t, t, a, b)", Y, U, 1, True),
    "termwise series, strictly": on_term(termwise.Termwise, "sum(k, k, a, oo)", Y, U, 1, True),
    "dominated": on_fact(termwise.Dominated, no_value("integral(1/t, t, a, b)"), term("sqrt(u)"), U),
    "dominated series": on_fact(termwise.Dominated, no_value("sum(floor(k), k, a, oo)"), U, U),
    "first term": on_term(series_tails.FirstTerm, "sum(1/k^2, k, a, oo)"),
    "earlier start": on_fact(series_tails.EarlierStart, no_value("sum(1/k^2, k, 1/a, oo)"), Y),
    "eventually": on_fact(series_tails.Eventually, "a + 1/(n - 5) <= 0", N, 2, beside=["n in Z", "n > y"]),
    "eventually, to a gap": on_fact(series_tails.Eventually, "1/(a + 1/n) < 0", N, 2, beside=["n in Z", "n > 0"]),
    "eventually, by real steps": on_fact(series_tails.Eventually, "1/x < 0", X, 2, beside=["x > y", "x >= a", "x < b"]),
    "ratio test": on_term(series_tails.RatioTest, "sum(1/k, k, a, b)", term("log(u)"), term("1/c"), term("sqrt(d)"), U),
    "ratio test of a series": on_term(series_tails.RatioTest, "sum(x^k, k, a, oo)", X, term("c"), Y, U),
    "mean value of a whole power": on_fact(slopes.MeanValue, "x^n < y", X, ONE, 1, whole_powers=True),
    "mean value": on_fact(slopes.MeanValue, "log(x) <= y", X, A, 1, beside=["x <= b"]),
    "mean value, strictly": on_fact(slopes.MeanValue, "x^3 <= y", X, Y, -1, strict=True, beside=["x <= y"]),
    "mean value from a bound": on_fact(slopes.MeanValue, "x^3 < 2", X, Y, 1, beside=["x >= y", "x > b"]),
    "mean value from a limit": on_fact(slopes.MeanValue, "y + 1/x < 0", X, ZERO, 1, limit_order=2),
    "mean value from infinity": on_fact(slopes.MeanValue, "y + exp(x) < 0", X, MINUS_OO, 1, limit_order=2),
    "mean value with a kink": on_fact(slopes.MeanValue, "abs(x) < y", X, -ONE, 1),
    "mean value with no slope": on_fact(slopes.MeanValue, "x^n < y", X, ONE, 1),
    "minimum": on_fact(slopes.Minimum, "log(x) <= y", X, (A, B), (0, 0)),
    "minimum with curvature": on_fact(slopes.Minimum, "x^3 < y", X, (MINUS_OO, Y), (2, 0), True),
    "minimum with no curvature": on_fact(slopes.Minimum, "x^n < y", X, (-ONE, ONE), (0, 0), True),
    "neighbourhood": on_fact(neighbourhood.Neighbourhood, "x < 0", X, A, 1, 3, 4, beside=["1 < a < 2"]),
    "neighbourhood of infinity": on_fact(neighbourhood.Neighbourhood, "x^2 < x", X, OO, -1, 3, 4),
    "neighbourhood of minus infinity": on_fact(neighbourhood.Neighbourhood, "x^2 < x", X, MINUS_OO, 1, 3, 4),
    "bowl": on_fact(bowl.Bowl, "x^2 + x*y + y^2 < 0", values(x="0", y="0"), 3),
    "breakpoints": (breakpoints.Breakpoints((term("abs(x)"),), X), "abs(x) < y"),
    "breakpoints with a jump": (breakpoints.Breakpoints((term("sign(x)"),), X), "sign(x) < y"),
    "chord": (breakpoints.Chord(term("abs(x)"), X, Y, U), "abs(x) - abs(y) > a"),
    "steepness": lipschitz("-relu(2*x)^2/4 + relu(x - 1)^1 + x*tanh(x) + sin(x)^3"),
    "bessel": on_gap(bessel.WeberSchafheitlin, "integral(besselj(y, a*t)^2*t^x, t, 0, oo)"),
    "classical equation": on_term(classical.Classical, "sin(1/x)", 0, (A,)),
    "classical bound": on_term(classical.Classical, "binomial(n, y)", 0),
    "classical strict bound": on_term(classical.Classical, "besseli(n, x)", 0, (Y,)),
    "classical, for a term with a gap": (classical.Classical(term("binomial(n, 1/y)"), 0),),
    "classical, to a term with a gap": on_term(classical.Classical, "tan(x)", 0, (A,)),
    "known series": on_gap(classical.KnownSeries, "sum(x^k, k, 1/a, oo)", "geometric", (B,), U),
    "known series, from later on": on_gap(classical.KnownSeries, "sum(y, k, 1/a, oo)", "exponential", (X,), U, 1),
    "known series less a term": on_term(classical.KnownSeries, "sum(k, k, 2, oo)", "exponential", (X,), U, 1),
    "known series with a parameter": on_gap(classical.KnownSeries, "sum(y, k, 0, oo)", "binomial", (X, B), U),
    "binomial theorem": on_term(classical.BinomialTheorem, "sum(k, k, l, n)", A, X, Y, U),
    "binomial tail": on_term(classical.BinomialTail, "sum(k, k, l, m)", A, N, X, Y, T, 1, U),
    "binomial head": on_term(classical.BinomialTail, "sum(k, k, l, m)", ONE, N, X, ONE, T, -1, U),
    **{
        f"linearity of {text}": on_gap(termwise.Linearity, text, ((A, term("sqrt(u)")),), U)
        for text in ("integral(1/t, t, x, y)", "integral(t, t, x, oo)", "integral(t, t, -oo, y)", "sum(1/k, k, x, y)")
    },
}


def instances(show, *listed, given=(), f=()):
    return Instances(tuple((kind, tuple(map(term, texts))) for kind, *texts in listed)), problem(show, given, f=f)


def along(path, show, given=()):
    return Family(values(x=path), T), problem(show, given, "C")


WHOLE = ["n in Z"]
REDUCTIONS = {
    "choose": (Choose(values(C="1/y")), problem("x <= C", ["y < 9", "C > 0", "x >= C"], "C(y)")),
    "choose with no duties": (Choose(values(C="1")), problem("x <= C", [], "C")),
    "choose, with a given about a function": (Choose(values(C="1")), problem("x <= C", ["f(C) > 0"], "C")),
    "regardless, if empty": (Regardless(), problem("x <= C", ["x > C"], "C")),
    "regardless of a gap": (Regardless(term("log(x)")), problem("log(x) <= C", ["C > 0"], "C")),
    "family": along("t", "x <= C*x + 1/C", ["C > 0", "x in Z", "x > 0"]),
    "family, falling": along("-t", "C*x/(C + 1) == 1 - x"),
    "family, rising": along("t", "C*x >= 1"),
    "family with like terms": along("t", "C*x^2 + C*x <= x^2"),
    "family of quotients": along("t", "x/(C*x^2) > C/x or -(C*x) > 0"),
    "instance": instances("f(x) > 0", (0, "log(x)"), f="f(u) > 1/u"),
    "instance at a gap": instances("f(x) > 0", (0, "log(x)"), f="u > 0 or f(0) > 1"),
    "instance that cancels": instances("f(x) > 0", (0, "x", "x"), f="u < v or u != v or u <= v or f(u) > f(v)"),
    "instance, strictly": instances("f(x) > 0", (0, "x", "x"), f="u < v or u != v or f(u) > 1"),
    "congruence": instances("f(x) > f(y)", (arbitrary.CONGRUENCE, "f(x)", "f(y)")),
    "equal arguments": instances("f(x + 1 - 1) + g(x) + f(x) > f(1/y)"),
    "different sums": instances("sum(f(k), k, 1, n) + sum(g(k), k, 1, n) > sum(k*f(0), k, 1, n)", given=WHOLE),
    **{
        f"{name} of a {op}": instances("f(0) > 0", (kind, f"{op}(f(k), k, 1, n)"), given=WHOLE)
        for name, kind in (("last term", arbitrary.LAST_TERM), ("no terms", arbitrary.NO_TERMS))
        for op in ("sum", "product")
    },
    "induction": (Induction(N, A, 2), problem("f(n) > 0", ["log(n) > 0", "f(0) > a", "a > 0"])),
    "exhibit": (
        Exhibit((("f", (U,), term("1/(1 + u^2)")),), values(L="2")),
        problem("f(x) > 1", "L > 0", f=["f(u) <= L/u", "1/f(u) > 0", "f(u) > 1/L"]),
    ),
    "exhibit with an unknown": (Exhibit((("f", (U,), U),), ()), problem("f(x) <= C", [], "C")),
    "inhabited": (Inhabited(), problem("f(x) > 0", "x > 0")),
}


def changes(step, *facts):
    """For each subcase, the facts that it adds, and those that it lacks."""
    start = case(*facts)
    return [
        "; ".join(
            [to_text(fact) for fact in part.facts if fact not in start.facts]
            + [f"without {to_text(fact)}" for fact in start.facts if fact not in part.facts]
        )
        for part in apply(start, step)
    ]


def _shown(link):
    """The printer leaves out a term that is only there to be defined."""
    gaps = undefined(link).cover
    return to_text(link) if gaps is FALSE else f"{to_text(link)}, undefined if {to_text(gaps)}"


def goals(reduction, posed):
    """Each as the statuses that serve, the givens, and what to show; then what the last one's status becomes."""
    found, lines = goals_of(posed, reduction), []
    for goal, accepted in found:
        givens, links = "; ".join(map(to_text, goal.statement.givens)), "; ".join(map(_shown, goal.statement.links))
        lines.append(f"{'/'.join(sorted(accepted))}: {givens} |- {links}")
    return [*lines, "so " + "/".join(map(reduction.status, sorted(found[-1].accepted)))]


@pytest.mark.parametrize("name", STEPS)
def test_the_subcases_of_a_step(name):
    assert changes(*STEPS[name]) == EXPECTED["steps"][name]


@pytest.mark.parametrize("name", REDUCTIONS)
def test_the_goals_of_a_reduction(name):
    assert goals(*REDUCTIONS[name]) == EXPECTED["reductions"][name]
