"""All that each inference and reduction leaves to be shown, on examples in which every side condition matters.

premises.toml states it. A change there changes what the kernel accepts: check it against the mathematics.
"""

import tomllib
from pathlib import Path

import pytest
from flint import fmpq
from inferences import at_goal, c, claim, function, knowing, t, using, with_lemma
from instances import stated

from lemmacheck.verify.trusted.derivation.best import beyond
from lemmacheck.verify.trusted.derivation.sorted_conclusion import sorted_goals_of
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.tree import ONE
from lemmacheck.verify.trusted.theories import logic, theorems
from lemmacheck.verify.trusted.theories.calculus import Regular
from lemmacheck.verify.trusted.theories.chance.dependence import ConditionalSign, Grouping, PullOut, Tower, Unaffected
from lemmacheck.verify.trusted.theories.chance.integrability import Integrable
from lemmacheck.verify.trusted.theories.chance.laws import Support, UnderLaws
from lemmacheck.verify.trusted.theories.deduction import Deduction, premises_of
from lemmacheck.verify.trusted.theories.limits import Converges, Expanded
from lemmacheck.verify.trusted.theories.problem import SortedLemma, SortedProblem, SortedUnknown
from lemmacheck.verify.trusted.theories.reductions import GivensClash, GivensMet, Pick
from lemmacheck.verify.trusted.theories.scalars import Scalar
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.theories.theorems import Apply, Assignment, rows
from lemmacheck.verify.trusted.theories.weighted_sums import WeightedSum
from lemmacheck.verify.trusted.written.binding import bind
from lemmacheck.verify.trusted.written.operations import make
from lemmacheck.verify.trusted.written.printing import to_text
from lemmacheck.verify.trusted.written.tree import Symbol, number

EXPECTED = tomllib.loads(Path(__file__).with_name("premises.toml").read_text(encoding="utf-8"))
ROOTS, PAIR, SEQUENCE = c("sqrt(u) <= p and g(u) > 0 for u in [0, 1]"), c("independent(X, Y)"), c("independent(W)")
INTEGRAL, SERIES = t("integral(t^p, t, 0, 1)"), t("sum(a(i), i, 1, oo)")


def scalar(goal, *facts, **options):
    sequent = at_goal(goal, *facts)
    return sequent, Scalar(sequent.facts, **options)


def weighted(goal, facts, squares=()):
    facts, squares = [(t(weight), c(fact)) for weight, fact in facts], [tuple(map(t, pair)) for pair in squares]
    return at_goal(goal, *(fact for _, fact in facts)), WeightedSum(tuple(facts), tuple(squares))


def regular(body, *facts, is_smooth=False, end="q"):
    return knowing(*facts), Regular(function(body), t("p"), t(end), is_smooth)


def power_of_t(exponent):
    """The exponent is one numeral, which typed text never makes it."""
    return bind(Symbol("t"), make("pow", t("t"), number(exponent)))


def expanded(limit, *facts):
    return knowing(*facts), Expanded(t(limit), tuple(map(c, facts)))


def converges(limit):
    return at_goal(make("real", t(limit))), Converges(t("r"))


def integrable(body, *conditions):
    return at_goal(make("finite", t(f"E[{body}]"))), Integrable(t(body), tuple(map(c, conditions)))


def law(name, *parameters, subject="X"):
    return make("law", *map(t, (subject, *parameters)), value=name)


def under(body, *laws):
    return knowing(*laws), UnderLaws(t(body), laws)


def support(*data):
    return knowing(law(*data)), Support(law(*data))


def supremum():
    bodies = Assignment("f", t("g(v)"), (t("v"),)), Assignment("p", c("v != 0"), (t("v"),))
    return knowing(), Apply("below-supremum/number", (*bodies, Assignment("y", t("r"))))


def spectrum():
    (name,) = (name for name, row in rows().items() if row.exists == ("v", "lambda"))
    return knowing(), Apply(name, (Assignment("A", t("A")), Assignment("d", t("d"))), ("w", "l"))


def naming(value):
    return knowing(), Apply("name/vector", (Assignment("x", t(value)), Assignment("d", t("d"))), ("u",))


INFERENCES = {
    "have": (knowing(), logic.Have(c("r > 0"))),
    "either": (knowing(), logic.Either(c("r > 0"))),
    "in turn": (at_goal("p > 0 and q > 0"), logic.InTurn()),
    "unless": (at_goal("p > 0 or X > 0 or q > 0"), logic.Unless(2)),
    "without": (knowing("p > 0", "q > 0"), logic.Without((c("p > 0"),))),
    "named": (knowing("p > 0"), logic.Named("Markov's inequality")),
    "generic": (at_goal("a(i) > 0 for i in 1..n if X > i"), logic.Generic("k")),
    "generic, of a vector": (at_goal("U != v for v in R^d"), logic.Generic("w")),
    "specialise": (knowing(ROOTS), logic.Specialise(ROOTS, t("r"))),
    "specialise, conditionally": (knowing(ROOTS), logic.Specialise(ROOTS, t("r"), True)),
    "induction": (knowing(), logic.Inductive(bind(Symbol("m"), c("a(m) > 0")), t("r"), "k")),
    "rewrite the goal": (knowing("p == r"), logic.Rewrite(((t("p"), t("r")),), c("0 <= q - p"), True)),
    "rewrite a fact": (knowing("p == r", "p > 1"), logic.Rewrite(((t("p"), t("r")),), c("p > 1"), False)),
    "scalar": scalar("dot(x, y) < g(p) and (x != y or p > 1)", "x == y or log(p) > 0", "sqrt(q) <= 1", "q > 0"),
    "scalar, with a hidden term": scalar("exp(p) <= q", hidden=(t("exp(p)"),)),
    "scalar, past a binder": scalar("integral(t^p, t, 0, 1) <= sum(a(i), i, 1, oo)"),
    "scalar, into a binder": scalar("integral(t^p, t, 0, 1) <= sum(a(i), i, 1, oo)", is_thorough=True),
    **{
        f"{op} {name}{', thoroughly' * is_thorough}": scalar(make(op, term), is_thorough=is_thorough)
        for op, is_thorough in (("real", False), ("finite", False), ("finite", True))
        for name, term in (("integral", INTEGRAL), ("series", SERIES))
    },
    "scalar, with a choice of goals": scalar(make("or", make("real", INTEGRAL), c("p > 0"))),
    "real, of no binder": scalar(make("real", t("1/p"))),
    "weighted sum": weighted("p < q", [("r", "p <= 1"), ("s", "q == 2"), ("y", "x == 0")], [("u", "x - y")]),
    "weighted matrices": weighted("p <= q", [], [("1", "A")]),
    "weighted fractions": weighted("norm(x)^2 <= 0", [("1/(r + 1)", "(r + 1)*norm(x)^2 <= 0")]),
    "weighted fractions that stay": weighted("p <= 0", [("1/r", "q <= 0")]),
    "bounded": regular("floor(g(t))/r + piecewise(t^2, t > 0, indicator(t < 1)) + norm(t*x)", "increasing(g)"),
    "bounded, with a gap": regular("t^(-1) + t^r + t^(1/2) + g(t)/r", "increasing(g)"),
    "bounded, with no jump": regular("log(2 + floor(t))"),
    "bounded, with a kink": regular("log(2 + abs(t))"),
    "bounded powers": regular("t^0 + 1/floor(t)"),
    **{f"bounded power {x}": (knowing(), Regular(power_of_t(x), t("p"), t("q"))) for x in (fmpq(3, 2), -1)},
    "bounded primitive": regular("integral(1/s, s, 1, t)"),
    "smooth": regular("abs(t) - g'(2*t)*t", "differentiable(g, 2)", is_smooth=True),
    "smooth at a point": regular("log(t) + integral(g(s), s, t^2, 3*t)", "continuous(g)", is_smooth=True, end="p"),
    "smooth vectors": regular("f(t*x) + norm(t*x/r)^2 + (t*x)[1]", "smooth(f, 1)", is_smooth=True, end="p"),
    "limit at a point": expanded("limit(sin(r*t)/t + 1/s, t, 0)"),
    "limit with two values": expanded("limit(abs(t)/t, t, 0)"),
    "limit at infinity": expanded("limit(atan(t), t, oo)"),
    "limit at minus infinity": expanded("limit(atan(t), t, -oo)"),
    "limit by a power series": expanded("limit((r^t - 1)/t, t, 0)"),
    "limit far out by a power series": expanded("limit((r*t + 1)/(s*t + 1), t, -oo)", "s > 0"),
    "limit with a root": expanded("limit(sqrt(r^2*t^2 + 1)/t, t, oo)"),
    "converges at a point": converges("limit(log(g(t)), t, p)"),
    "converges at infinity": converges("limit(log(g(t)), t, oo)"),
    "converges at minus infinity": converges("limit(log(g(t)), t, -oo)"),
    "converges along the integers": converges("limit(log(a(k)), k in Z, oo)"),
    "grouping": (at_goal("independent(sum(W(i), i, 1, n), W(m))", SEQUENCE), Grouping(SEQUENCE)),
    "grouping over a random range": (at_goal("independent(sum(X, i, 1, floor(X)), Y)", PAIR), Grouping(PAIR)),
    "grouping a series": (at_goal("independent(integral(t*W(floor(t)), t, 0, 1), W(m))", SEQUENCE), Grouping(SEQUENCE)),
    "grouping a function": (at_goal("independent(g(X) + E[Z], Y)", PAIR), Grouping(PAIR)),
    "grouping up to a random end": (
        at_goal("independent(sum(W(i), i, 1, floor(W(0))), W(m))", SEQUENCE),
        Grouping(SEQUENCE),
    ),
    "unaffected": (knowing(SEQUENCE), Unaffected(t("E[W(n) given W(m)]"), SEQUENCE)),
    "pull out": (knowing(), PullOut(t("E[X*Y given Y]"), 0)),
    "tower": (knowing(), Tower(t("E[Z given X]"))),
    "tower to less": (knowing(), Tower(t("E[Z given X, Y]"), (t("X"),))),
    "conditional sign": (knowing(), ConditionalSign(((t("X"), t("Y")), (t("X*x"), t("U"))), (t("X"),))),
    "integrable": integrable("X*Y*norm(U, oo)/p", "abs(X) <= 1", "p <= Y <= q", "norm(U) == 1"),
    "integrable roots": integrable("sqrt(X)*exp(Y)*U[1]", "X^2 == 1", "abs(Y) <= 1", "dot(U, U) == 1"),
    "under a bernoulli law": under("log(X + r)", law("bernoulli", "p")),
    "under a normal law": under("X^2", law("normal", "p", "q^2")),
    "a normal tail": under("indicator(X > r)", law("normal", "p", "q^2")),
    "a standard normal tail": under("indicator(X > r)", law("normal", "0", "1")),
    "an exponential tail": under("indicator(X > r)", law("exponential", "p")),
    "a generating function": under("X*exp(r*X)", law("exponential", "p")),
    "a normal law of any variance": under("X^2", law("normal", "p", "q^3")),
    "a uniform tail": under("indicator(X > r)", law("uniform", "0", "1")),
    "a uniform mean": under("X", law("uniform", "0", "1")),
    "a poisson tail": under("indicator(X > 1)", law("poisson", "1")),
    **{
        f"{body} under {first[0]} and uniform": under(body, law(*first), law("uniform", "0", "1", subject="Y"))
        for first, body in [(("normal", "0", "q^2"), "X^2*Y"), (("poisson", "1"), "X*Y")]
        + [((name, *data), "indicator(X < Y)") for name, *data in (("exponential", "1"), ("normal", "0", "1"))]
    },
    "under two laws": under("X*Y", law("normal", "p", "1"), law("uniform", "0", "q", subject="Y")),
    "binomial support": support("binomial", "n", "p"),
    "rademacher support": support("rademacher"),
    "uniform support": support("uniform", "p", "q"),
    "lemma": (with_lemma("log(p) < q and q < 9", "p > 1", "1/q > p"), using(p="u", q="X")),
    "lemma, with a premise kept": (with_lemma("p < q", "p > 1", "q > 2"), using(p="u", q="X", kept=(1,))),
    "integrable by cases": integrable("piecewise(X, Y > 0, 1) + max(X, 0)", "abs(X) <= 1"),
    "supremum": supremum(),
    "witnesses that are sequences": spectrum(),
    "witness": naming("x"),
    "random witness": naming("U"),
}


def example(text, exists=(), **values):
    posed = stated(text, exists=exists)
    return posed.problem, posed.example(**values)


def recurrence():
    posed = stated("a: Z -> R |- a(1) <= 0")
    sequence = posed.concrete("a", "1/(u - p)")._replace(start=1)
    return posed.problem, posed.example(a=sequence, horizon=2)


BOUND = claim("norm(x) <= C").problem
UNKNOWN = BOUND._replace(unknowns=(SortedUnknown(Symbol("C"), (Symbol("d"),)),), requirements=(c("C > 0"),))
REDUCTIONS = {
    "deduction": (BOUND, Deduction((Scalar(()),))),
    "givens met": (BOUND, GivensMet()),
    "givens clash": (BOUND, GivensClash()),
    "pick": (UNKNOWN.assuming(c("norm(x) >= C")), Pick((t("1/d"),))),
    "example": example("g: R -> R; p > 0; g(t) >= p for t in R |- g(1) <= 1", g="1 + 1/u"),
    "example on coins": example("random(X) |- E[X] <= 0", X="c1", c1=["p", "q"]),
    "example under a law": example("random(X) |- E[X] <= 0", X="c1", c1=("uniform", "p", "q")),
    "example of a sequence": example("a: Z -> R |- a(1) <= 0", a="1/u"),
    "example with an unknown": example("x in R^d; p^2 == q^2; q > 1; p == C |- norm(x) <= C*p", "C(q)", d=1, x="t"),
    "example against an unknown of a function": example("g: R -> R |- g(p) <= C", "C(g)", g="q"),
    "example against an unknown of a random name": example("random(X) |- E[X] <= C*p", "C(X)", X="q"),
    "example on a recurrence": recurrence(),
}


def _line(givens, links):
    return f"{'; '.join(map(to_text, givens))} |- {'; '.join(map(to_text, links))}".strip()


def premises(start, inference):
    """A sequent shows only what has changed. A name that has become random is marked."""
    lines = []
    for part in premises_of(start, inference):
        if not isinstance(part, Sequent):
            lines.append(f"kernel: {_line(part.givens, part.links)}")
            continue
        changes = [to_text(fact) for fact in part.facts if fact not in start.facts]
        changes += [f"without {to_text(fact)}" for fact in start.facts if fact not in part.facts]
        changes += sorted(f"random({x.name})" for x in part.symbols - start.symbols if x.random and x.name.islower())
        lines.append("; ".join(changes + [f"show {to_text(part.goal)}"] * (part.goal is not start.goal)))
    return lines


def goals(problem, reduction):
    """Each as the statuses that serve, the givens, and what to show; then what the last one's status becomes."""
    found, lines = sorted_goals_of(problem, reduction), []
    for goal, accepted in found:
        stated = goal if isinstance(goal, SortedProblem) else goal.statement
        unknowns = "".join(f", for {to_text(x)}({', '.join(map(to_text, on))})" for x, on in goal.unknowns)
        lines.append(f"{'/'.join(sorted(accepted))}: {_line(stated.givens, stated.links)}{unknowns}")
    return [*lines, "so " + "/".join(map(reduction.status, sorted(found[-1].accepted)))]


@pytest.mark.parametrize("name", INFERENCES)
def test_the_premises_of_an_inference(name):
    assert premises(*INFERENCES[name]) == EXPECTED["inferences"][name]


@pytest.mark.parametrize("name", REDUCTIONS)
def test_the_goals_of_a_reduction(name):
    assert goals(*REDUCTIONS[name]) == EXPECTED["reductions"][name]


def test_a_record_names_a_lemma_and_a_classical_theorem_but_no_basic_fact():
    assert using().trusted() == ["the lemma lemma"]
    assert naming("x")[1].trusted() == []
    name, row = next((name, row) for name, row in rows().items() if row.classical)
    assert Apply(name, ()).trusted() == [row.says]


def test_a_better_constant_is_strictly_better():
    problem = BOUND._replace(unknowns=(SortedUnknown(Symbol("C")),))
    assert [to_text(beyond(problem, side, ONE).requirements[-1]) for side in (1, -1)] == ["C - 1 < 0", "1 - C < 0"]


def test_an_example_takes_only_a_free_fixed_name_to_be_whole():
    problem, found = example("m, n in Z; random(N); N in Z; a: Z -> R; a(1) in Z |- m + n + N <= 0", m=1)
    assert [to_text(x) for x in found.scope(problem).world.integers] == ["n"]
    assert found.trusted(problem) == []


def test_a_row_is_read_for_each_of_its_spaces():
    fresh = rows.__wrapped__()
    assert fresh == rows() and "dot(" in fresh["strong-subgradient/vector"].show
    assert "dot(" not in fresh["strong-subgradient/real"].show


def test_a_rows_terms_must_exist_unless_it_shows_that_they_do():
    givens = [theorems.stated(f"{name}/number").givens for name in ("least-bound", "supremum-exists")]
    assert [any(x.op == "real" and x.args[0].op == "sup" for x in each) for each in givens] == [True, False]


def test_a_predicate_and_its_negation():
    def premises_with(given):
        return theorems.as_theorem.__wrapped__(SortedLemma("l", (c(given),), c("p > 0")), (), ("g",)).premises

    assert [to_text(*premises_with(text)) for text in ("g(p) > 0", "g(p) <= 0")] == ["g(p)", "not g(p)"]
    with pytest.raises(Rejected, match="compared with 0"):
        premises_with("g(p) >= 0")
    with pytest.raises(Rejected, match="about a witness"):
        theorems.as_theorem(SortedLemma("l", (c("p > 0"),), c("p > 1")), ("p",))
