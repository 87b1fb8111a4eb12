"""Each condition that an inference or an example checks, broken alone. The refusal must be that condition's own."""

import pytest
from deductions import counterexample
from flint import fmpq
from inferences import as_written, at_goal, c, claim, function, knowing, t, using, with_lemma
from instances import COINS, stated

from lemmacheck.verify.trusted.derivation.sorted_conclusion import (
    SortedDerivation,
    conclude_any,
    conclude_sorted,
    sorted_goals_of,
)
from lemmacheck.verify.trusted.kernel.core import Counterexample
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.calculus import Regular
from lemmacheck.verify.trusted.theories.chance.dependence import Grouping, PullOut, Tower, Unaffected
from lemmacheck.verify.trusted.theories.chance.integrability import Integrable
from lemmacheck.verify.trusted.theories.chance.laws import Support, UnderLaws
from lemmacheck.verify.trusted.theories.deduction import Deduction, premises_of
from lemmacheck.verify.trusted.theories.instances.data import Coin, Concrete, Interpolant, Peak
from lemmacheck.verify.trusted.theories.instances.example import Example
from lemmacheck.verify.trusted.theories.limits import Converges, Expanded
from lemmacheck.verify.trusted.theories.logic import (
    AlreadyKnown,
    Either,
    Generic,
    Have,
    Inductive,
    Rewrite,
    Specialise,
    Unless,
)
from lemmacheck.verify.trusted.theories.problem import SortedReduction, SortedUnknown
from lemmacheck.verify.trusted.theories.reductions import GivensClash, GivensMet, Pick, givens_alone
from lemmacheck.verify.trusted.theories.scalars import Scalar
from lemmacheck.verify.trusted.theories.theorems import Apply, Assignment
from lemmacheck.verify.trusted.theories.weighted_sums import WeightedSum
from lemmacheck.verify.trusted.written.binding import as_lambda, bind
from lemmacheck.verify.trusted.written.operations import TRUE, make
from lemmacheck.verify.trusted.written.tree import ONE, OPENED, REAL, ZERO, Symbol, intern, number, variable

LOOSE, POSITIVE, APART = intern("bound", (), 0, REAL), c("p > 0"), c("independent(X, Y)")
LIMIT = t("limit(1/t, t, oo)")
INVERSE = make("pow", t("X"), number(-1))
SIGN = make("law", t("X"), value="rademacher")
VECTOR = Symbol("v", t("x").sort)


def regular(body, *facts, is_smooth=False):
    return knowing(*facts), Regular(function(body), t("p"), t("q"), is_smooth)


def integrable(body, *conditions):
    return at_goal(make("finite", t(f"E[{body}]"))), Integrable(t(body), tuple(map(c, conditions)))


def with_power(exponent):
    sequent, step = integrable("X")
    return sequent, Integrable(step.body, (make("==", make("pow", t("X"), number(exponent)), ONE),))


def law(subject, rate="1"):
    return make("law", t(subject), t(rate), value="poisson")


def of_a_law(*data):
    return knowing(law(*data)), Support(law(*data))


def converges(limit, reach="1"):
    return at_goal(make("real", t(limit))), Converges(t(reach))


def with_parameter(parameter):
    sequent, step = with_lemma("g(1) <= 1"), Assignment("g", ONE, (t(parameter),))
    return sequent, Apply("lemma", (step,), is_lemma=True)


# By complaint: a sequent and an inference.
INFERENCES = {
    "not data": [(knowing(), Generic(None))],
    "not a condition": [(knowing(), kind(t("p"))) for kind in (Have, Either)],
    "has no alternatives": [(at_goal("p > 0 and q > 0"), Unless(0))],
    "not about all values": [(knowing(), Generic("k"))],
    "not a fact about all values": [(knowing(POSITIVE), Specialise(POSITIVE, ONE))],
    "not a statement about a number": [
        (knowing(), Inductive(statement, ZERO, "k")) for statement in (POSITIVE, bind(VECTOR, POSITIVE))
    ],
    "not an induction": [
        (knowing(), Inductive(function("t"), ZERO, "k")),
        (knowing(), Inductive(bind(Symbol("t"), POSITIVE), t("X"), "k")),
    ],
    "a name is not new": [(with_lemma("p > 0"), using(p="1", witnesses=("u", "u")))],
    "^not a fact$": [
        (knowing(), Rewrite((), POSITIVE, False)),
        (knowing(c("p != 0")), WeightedSum(((ONE, c("p != 0")),), ())),
    ],
    "not the goal": [
        (knowing(), Rewrite((), POSITIVE, True)),
        (at_goal(make("and", make("real", t("1/p")), POSITIVE)), Rewrite((), POSITIVE, True)),
        (at_goal(make("or", make("real", t("1/p")), TRUE)), Rewrite((), TRUE, True)),
    ],
    "mixes sorts": [(knowing(POSITIVE), WeightedSum(((t("x"), POSITIVE),), ()))],
    "not an inequality": [(at_goal("p == q"), WeightedSum((), ()))],
    "not a function of a number": [
        (knowing(), Regular(*data))
        for data in ((ONE, ONE, ONE), (bind(VECTOR, ONE), t("x"), t("x")), (function("t"), ONE, t("x")))
    ],
    "is constant": [regular("p", is_smooth=True)],
    "written with the variable": [regular("log(2 + t - t)")],
    "not known to be regular enough": [
        regular("a(floor(t))"),
        regular("b(floor(t), 1)"),
        regular("g(t)", "differentiable(h)"),
        regular("a(t)", make("continuous", as_lambda(t("a(1)").value))),
        regular("diff(g(2*s), s = t)", "differentiable(g, 3)"),
        regular("g'(t)", "increasing(g)"),
        regular("sin(g(t))", "increasing(g)"),
        regular("piecewise(g(t), t > 0, 0)"),
        regular("integral(1, s, 0, g(t))"),
        *(regular(body, is_smooth=True) for body in ("norm(t*x, 1)^2", "norm(t*x)^3", "trace((t*A)^3)")),
    ],
    "not a primitive": [regular("integral(exp(s), s, -oo, t)"), regular("integral(s*t, s, 0, 1)")],
    "may not be measurable": [regular("indicator(g(s) > t for s in R)")],
    "may not be regular": [
        regular("norm(t*x, p)"),
        regular("sup(g(s*t) for s in R)", "continuous(g)"),
        regular("sum(t, i, 1, n)"),
        regular("x[floor(t)]"),
        regular("norm(x/t)"),
        regular("trace((t*A)^(-1))"),
        regular("log(2 + indicator(t > 0))"),
    ],
    "not an explicit limit": [
        (knowing(), Expanded(t("integral(t, t, 0, 1)"), ())),
        (knowing(), Expanded(t("limit(g(t), t, oo)"), ())),
        (knowing(), Expanded(LIMIT, (POSITIVE,))),
        (knowing(), Expanded(make("sequence_limit", function("1/t"), ONE), ())),
    ],
    "has a binder": [(knowing(), Expanded(t("limit(integral(exp(-s), s, 0, t), t, oo)"), ()))],
    "is infinite": [(knowing(), Expanded(t("limit(t, t, oo)"), ()))],
    "not about a limit": [(at_goal(make("finite", LIMIT)), Converges(ONE)), converges("1/p")],
    "not a reach": [converges("limit(X/t, t, oo)"), *(converges("limit(1/t, t, oo)", reach) for reach in "xX")],
    "not a fact about independence": [(knowing(POSITIVE), Unaffected(t("E[X given Y]"), POSITIVE))],
    "not about independence": [(knowing(APART).showing(c("X <= Y")), Grouping(APART))],
    "not a conditional mean": [(knowing(), Tower(t("E[X]")))],
    "not a product": [(knowing(), PullOut(t("E[X*Y given X]"), -1))],
    "depends on something else": [(knowing(APART), Unaffected(t("E[W(1) given Y]"), APART))],
    "malformed term": [(knowing(), Have(make("<", as_written("Var[X]"), ONE)))],
    "nothing of a size": [
        (at_goal(make("finite", t("E[X]"))), Integrable(t("X"), (condition,)))
        for condition in (
            make("!=", t("E[X]"), ONE),
            make("finite", t("sum(X, i, 1, oo)")),
            make("<=", make("norm", t("U"), number(fmpq(1, 2))), ONE),
        )
    ],
    "says nothing of a size": [
        integrable("X", condition)
        for condition in (
            "0 <= X and Y <= 1",
            "0 <= X or X <= 1",
            "0 <= X and X != 1",
            "abs(X) != 1",
            "norm(U, p) <= 1",
        )
    ],
    "not about a mean": [
        (at_goal(goal), Integrable(t("sin(X)"), ()))
        for goal in (make("real", t("E[sin(X)]")), make("finite", t("sum(1, i, 1, oo)")))
    ],
    "need not exist": [
        integrable("X", "X^p == 1"),
        integrable("max(1, X)"),
        *(with_power(exponent) for exponent in (fmpq(3, 2), 0)),
        (at_goal(make("finite", make("E", INVERSE))), Integrable(INVERSE, ())),
        integrable("X*A", "(X*A)^2 == A"),
        integrable("norm(U)", "dot(U, x) == 1"),
        integrable("sin(X)/Y", "abs(Y) <= 1"),
        integrable("piecewise(1, Y > 0, X)"),
    ],
    "not a fact about a law": [(knowing(APART), Support(APART))],
    "not a law of a random name": [of_a_law("X + Y"), of_a_law("p"), of_a_law("X", "Y")],
    "has no law": [(knowing(law("X")), UnderLaws(t("X*x"), (law("X"),)))],
    "not a law of a coin": [(knowing(SIGN, law("Y")), UnderLaws(t("X*Y"), (SIGN, law("Y"))))],
    "not its names": [(with_lemma("p > q"), using(p="1"))],
    "not a parameter": [with_parameter("p + 1"), with_parameter("d")],
    "two meanings": [(with_lemma(make("<", t("X"), variable("X"))), using(X="1"))],
    "not a size": [(with_lemma("norm(x) >= 0"), using(x="x", d="p"))],
}


def rows(table):
    return [pytest.param(key, row, id=f"{key}-{k}") for key, listed in table.items() for k, row in enumerate(listed)]


@pytest.mark.parametrize(("complaint", "row"), rows(INFERENCES))
def test_an_inference_is_refused(complaint, row):
    with pytest.raises(Rejected, match=complaint):
        premises_of(*row)


PLAIN = claim("norm(x) <= p").problem
WITH_UNKNOWN = PLAIN._replace(unknowns=(SortedUnknown(Symbol("p"), (Symbol("X", random=True),)),))
SEQUENCE = stated("a: Z -> R; g: R -> R; x in R^d |- a(1) + g(1) <= norm(x)")
A, G, X, COIN = (*(SEQUENCE.concrete(name, 1) for name in "agx"), variable(COINS["c1"]))
CAPPED = stated("x in R^d; g: R -> R; g(t) <= C*norm(x) for t in R |- norm(x) <= C", exists="C")
KEPT, ROW = bind(Symbol("t"), TRUE), ((1,), (ONE,))


def example(*objects, horizon=3, **fields):
    return SEQUENCE.problem, Example(objects, horizon=horizon, **fields)


REDUCTIONS = {
    "not a reduction": [(PLAIN, SortedReduction())],
    "has unknowns": [(WITH_UNKNOWN, kind) for kind in (GivensMet(), GivensClash(), Deduction((AlreadyKnown(),)))],
    "not the unknowns": [(PLAIN, Pick(())), (WITH_UNKNOWN, Pick((ONE, ONE)))],
    "^not a value": [
        *((WITH_UNKNOWN, Pick((value,))) for value in (LOOSE, t("X"), as_written("Var[X]*0 + 1"))),
        example(X._replace(body=(POSITIVE,))),
    ],
    "left over": [(PLAIN, Deduction((Scalar(()), Scalar(()))))],
    "not a link": [example(link=-1)],
    "not a real function": [
        example(SEQUENCE.concrete("d", 1), interpolants=(Interpolant(head, ZERO, ONE, ()),))
        for head in (t("T(x)"), make("apply", t("x"), value=t("f(x)").value._replace(random=True)))
    ],
    "not a symbol": [example(Concrete(ONE, (ONE,)))],
    "given twice": [example(X, X)],
    "not a horizon": [example(horizon=-1), example(horizon=10**6)],
    "not a random number": [example(coins=(Coin(t("p"), ((ONE, ONE),)),))],
    "not distinct variables": [example(G._replace(head=t(head))) for head in ("g(1)", "g(X)", "b(n, n)")],
    "not the table of a sequence": [example(G._replace(table=(ROW,)))],
    "^not a table": [example(A._replace(table=table)) for table in ((ROW, ROW), (((1,), ()),))],
    "passes the horizon": [example(A._replace(table=(ROW,)), horizon=1)],
    "not a start": [example(G._replace(start=1)), example(A._replace(start=4))],
    "not an invariant": [
        example(A._replace(start=start, invariant=kept))
        for start, kept in ((None, KEPT), (1, TRUE), (1, bind(VECTOR, TRUE)))
    ],
    "is reserved": [example(X._replace(body=(variable(f"{OPENED}0"),)))],
    "depends on a coin": [example(X._replace(body=(COIN,))), example(peaks=(Peak((COIN,)),))],
    "is not bound": [example(X._replace(body=(LOOSE,)))],
    "property depends on an unknown": [(CAPPED.problem, CAPPED.example(d=1, x=1, g="u"))],
}


@pytest.mark.parametrize(("complaint", "row"), rows(REDUCTIONS))
def test_a_reduction_is_refused(complaint, row):
    with pytest.raises(Rejected, match=complaint):
        sorted_goals_of(*row)


def test_evidence_must_be_of_the_problems_kind_and_cover_its_goals():
    with pytest.raises(Rejected, match="real numbers alone"):
        conclude_sorted(PLAIN, Counterexample(()))
    with pytest.raises(Rejected, match="with sorts"):
        conclude_any(Problem(None), SortedDerivation(GivensMet(), ()))
    with pytest.raises(Rejected, match="no evidence"):
        conclude_sorted(PLAIN, SortedDerivation(GivensMet(), ()))


def test_a_goal_with_the_wrong_status_is_refused():
    posed = stated("x in R^d |- norm(x) <= 1")
    met = counterexample(givens_alone(posed.problem)).evidence
    with pytest.raises(Rejected, match="status is refuted"):
        conclude_sorted(posed.problem, SortedDerivation(GivensClash(), (met,)))
