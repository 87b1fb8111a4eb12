"""Each condition that a rule or a reduction checks, broken alone. The refusal must be that condition's own."""

import pytest
from problems import problem, term, values
from samples import case, formula, no_value, statement

from lemmacheck.verify.trusted.derivation.best import beyond
from lemmacheck.verify.trusted.derivation.conclusion import goals_of
from lemmacheck.verify.trusted.kernel import memo
from lemmacheck.verify.trusted.kernel.core import Argument, Counterexample, apply, decide
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import (
    CONGRUENCE,
    LAST_TERM,
    Exhibit,
    Induction,
    Inhabited,
    Instances,
)
from lemmacheck.verify.trusted.kernel.reductions.existence import Choose, Regardless
from lemmacheck.verify.trusted.kernel.reductions.family import Family
from lemmacheck.verify.trusted.kernel.reductions.problem import Reduction, Unknown
from lemmacheck.verify.trusted.kernel.rules import sieve
from lemmacheck.verify.trusted.kernel.rules.bessel import WeberSchafheitlin
from lemmacheck.verify.trusted.kernel.rules.bowl import Bowl
from lemmacheck.verify.trusted.kernel.rules.breakpoints import Breakpoints, Chord
from lemmacheck.verify.trusted.kernel.rules.classical import BinomialTail, BinomialTheorem, Classical, KnownSeries
from lemmacheck.verify.trusted.kernel.rules.cones import Cones, Cutter
from lemmacheck.verify.trusted.kernel.rules.logic import Branch, Cases, Cut, Evaluate, Evident, Lemma
from lemmacheck.verify.trusted.kernel.rules.neighbourhood import Neighbourhood
from lemmacheck.verify.trusted.kernel.rules.paving import PLAIN, SLOPES, TAYLOR, Paver, Paving
from lemmacheck.verify.trusted.kernel.rules.polynomial import Polynomial
from lemmacheck.verify.trusted.kernel.rules.rewriting import (
    ChangeVariable,
    Combine,
    Increasing,
    Replace,
    Simplify,
    Solve,
)
from lemmacheck.verify.trusted.kernel.rules.series_tails import EarlierStart, Eventually, FirstTerm
from lemmacheck.verify.trusted.kernel.rules.slopes import MeanValue, Minimum
from lemmacheck.verify.trusted.kernel.rules.steepness import Steepness
from lemmacheck.verify.trusted.kernel.rules.termwise import Dominated, Linearity, Telescoping, Termwise
from lemmacheck.verify.trusted.kernel.rules.unfolding import (
    Antiderivative,
    Differentiate,
    LastTerm,
    Least,
    Singularity,
    SplitRange,
    WiderRange,
)
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.logic import TRUE
from lemmacheck.verify.trusted.terms.tree import MINUS_OO, ONE, OO, ZERO, node, variable

C, K, L, N, T, U, X, Y = map(variable, "CkLntuxy")
NOT_A_VARIABLE = term("x + 1")
INTEGRAL, SUM, SERIES = map(term, ("integral(t, t, 0, x)", "sum(k, k, 1, n)", "sum(1/k^2, k, n, oo)"))
PRODUCT, ENDLESS_PRODUCT = term("product(k, k, 1, n)"), term("product(1/k^2, k, n, oo)")
NO_INTEGRAL, NO_SUM, NO_SERIES = (node("singular", binder) for binder in (INTEGRAL, SUM, SERIES))
NEGATIVE, WHOLE, NONZERO = map(formula, ("x < 0", "x in Z", "x != 0"))
SQUARES, DIP = formula("x^2 + y^2 < 0"), formula("x^2 - x < -0.2")
ORIGIN = values(x="0", y="0")
MEANS = formula("x^2 + y^2 + x < 2*x*y"), "x >= 0", "y >= 0"
STEEP = formula("abs(x^2 - y^2) > 3*abs(x - y)")
BINOMIAL_RULES = (BinomialTheorem, (ONE, ONE, ONE)), (BinomialTail, (ONE, N, ONE, ONE, ONE, 1))


def uses(binder):
    return node("le0", binder)


def with_its_fact(step, *facts):
    return step, step.fact, *facts


def with_its_term(step, *facts):
    return step, uses(step.term), *facts


def steepness(fact=STEEP, function="x^2", pairs=((X, Y),), distance="abs(x - y)", bound="3"):
    return with_its_fact(Steepness(fact, term(function), pairs, term(distance), term(bound)))


def lipschitz(function):
    other = function.replace("x", "y")
    return steepness(formula(f"abs(({function}) - ({other})) > 3*abs(x - y)"), function)


# By complaint: a step, and the facts of the case.
STEPS = {
    "malformed formula": [(Cut(node("lt0", node("sin", X, Y))),)],
    "has no negation": [
        (Cut(NO_SUM),),
        (Lemma(NO_SUM, TRUE, ()),),
        (Lemma(TRUE, NO_SUM, ()),),
        (Least(N), "n in Z", "n >= 0", NO_SUM),
    ],
    "not a real term": [
        (Replace(X, OO),),
        (ChangeVariable(X, U, U, OO),),
        (Lemma(TRUE, TRUE, ((X, OO),)),),
        with_its_fact(Bowl(SQUARES, ((X, OO), (Y, ZERO)), 2)),
        (Breakpoints((OO,), X),),
        (Antiderivative(INTEGRAL, OO, U),),
        (Telescoping(SUM, OO, U),),
        with_its_term(Termwise(SUM, OO, U, 1, False)),
        with_its_fact(Dominated(NO_SUM, OO, U)),
        with_its_fact(EarlierStart(NO_SERIES, OO)),
        with_its_term(SplitRange(INTEGRAL, OO)),
        with_its_fact(Steepness(STEEP, OO, (), X, ONE)),
        (Classical(term("sin(x)"), 0, (OO,)),),
        (KnownSeries(SERIES, "geometric", (OO,), U),),
        with_its_term(BinomialTheorem(SUM, OO, ONE, ONE, U)),
        with_its_term(BinomialTail(SUM, OO, N, ONE, ONE, ONE, 1, U)),
        (Linearity(SUM, ((OO, U),), U),),
    ],
    "not a fact without variables": [with_its_fact(Evaluate(NEGATIVE))],
    "not a disjunction": [with_its_fact(Cases(NEGATIVE))],
    "no branches": [(Branch(term("exp(x)")),)],
    "only variables can": [
        (Lemma(TRUE, TRUE, ((NOT_A_VARIABLE, Y),)),),
        (ChangeVariable(NOT_A_VARIABLE, U, U, NOT_A_VARIABLE),),
    ],
    "not a literal": [with_its_fact(Simplify(formula("x < 0 or y < 0")))],
    "does not give the variable's value": [
        with_its_fact(Solve(formula("x + 1 == 0"), NOT_A_VARIABLE)),
        with_its_fact(Solve(formula("sin(x) == 0"), term("sin(x)"))),
        with_its_fact(Solve(formula("x^2 == y"), X)),
        with_its_fact(Solve(WHOLE, X), "x == 0"),
        (Solve(formula("x == 0"), X), "0 <= x <= 0"),
    ],
    "not fresh|not a fresh variable": [
        (ChangeVariable(X, U, U, X), "u > 0"),
        (Chord(term("abs(x)"), X, Y, X),),
        (Antiderivative(INTEGRAL, X, X),),
        (Antiderivative(INTEGRAL, U, U), "u > 0"),
        (Antiderivative(INTEGRAL, U, NOT_A_VARIABLE),),
        with_its_fact(Dominated(NO_SUM, ONE, N)),
        with_its_fact(Singularity(NO_SUM, N)),
        with_its_fact(Singularity(NO_SUM, NOT_A_VARIABLE)),
    ],
    "the fact is not a comparison": [(ChangeVariable(X, U, U, X, formula("u in Z")),)],
    "not a comparison among": [
        with_its_fact(Increasing(WHOLE, X, ZERO, "exp")),
        with_its_fact(Neighbourhood(WHOLE, X, ZERO, 1, 4, 2)),
        with_its_fact(Neighbourhood(NEGATIVE, NOT_A_VARIABLE, ZERO, 1, 4, 2)),
    ],
    "not a positive number": [with_its_fact(Increasing(NEGATIVE, X, ZERO, "pow", power)) for power in (Y, ZERO)],
    "does not increase": [with_its_fact(Increasing(NEGATIVE, X, ZERO, name)) for name in ("cos", "neg")],
    "not a fact to add": [(Combine(((ONE, NONZERO),)), NONZERO), (Combine(((ONE, NEGATIVE),)),)],
    "not a function of the table": [(Classical(SUM, 0),)],
    "no series": [(KnownSeries(term("sum(2^k, k, -oo, oo)"), "geometric", (X,), U),)],
    "too many terms": [(KnownSeries(SERIES, "geometric", (X,), U, skipped),) for skipped in (-1, 999)],
    "not a needed sum|not a sum that the facts": [
        (rule(binder, *data, U), uses(used))
        for rule, data in BINOMIAL_RULES
        for binder, used in ((INTEGRAL, INTEGRAL), (SUM, X))
    ],
    "the range is not finite": [
        with_its_term(rule(term(f"sum(2^k, k, {ends})"), *data, U))
        for rule, data in BINOMIAL_RULES
        for ends in ("0, oo", "-oo, 0")
    ],
    "not a derivative": [(Differentiate(SUM),)],
    "not a singularity among": [
        *(with_its_fact(make(uses(SERIES), U)) for make in (Singularity, EarlierStart)),
        with_its_fact(WiderRange(uses(INTEGRAL), ZERO, ONE)),
        with_its_fact(Dominated(uses(SUM), ONE, U)),
        (WiderRange(NO_INTEGRAL, ZERO, ONE),),
        (Dominated(NO_SUM, ONE, U),),
    ],
    "no finite start": [
        with_its_fact(Singularity(no_value(text), U))
        for text in ("rootof(t - x, t, 0, 1)", "integral(t, t, -oo, x)", "integral(t, t, x, -oo)")
    ],
    "may diverge": [
        with_its_fact(Singularity(no_value(text), U), "x >= 1")
        for text in (
            "product(1/k^2, k, 1, oo)",
            "sum(1/k, k, 1, oo)",
            "sum(log(x - 2)^0/k^2, k, 1, oo)",
            "sum(sin(k)^2/k, k, 1, oo)",
            "sum(1/(k^2*sin(k)), k, 1, oo)",
            "sum(x*sin(k)/k^2, k, 1, oo)",
        )
    ],
    "may jump": [
        with_its_fact(Singularity(no_value("integral(floor(1/t), t, 0, x)"), U)),
        with_its_fact(MeanValue(formula("floor(x) < 0"), X, ZERO, 1)),
    ],
    "not a sum that the facts need": [
        (LastTerm(SUM),),
        with_its_term(LastTerm(INTEGRAL)),
        (FirstTerm(SERIES),),
        with_its_term(FirstTerm(ENDLESS_PRODUCT)),
    ],
    "range is not finite": [with_its_term(LastTerm(binder)) for binder in (SERIES, term("sum(2^k, k, -oo, n)"))],
    "not a sum or an integral": [
        with_its_term(SplitRange(PRODUCT, OO)),
        with_its_term(Termwise(PRODUCT, U, U, 1, False)),
    ],
    "not a finite sum that is needed": [
        (SplitRange(SUM, OO),),
        with_its_term(SplitRange(SUM, ONE)),
        with_its_term(SplitRange(SERIES, OO)),
    ],
    "not a range": [
        with_its_fact(WiderRange(NO_SUM, ZERO, OO)),
        with_its_fact(WiderRange(NO_INTEGRAL, OO, ONE)),
        with_its_fact(WiderRange(NO_INTEGRAL, ZERO, MINUS_OO)),
        (Antiderivative(term("integral(t, t, oo, x)"), U, U),),
        (Antiderivative(term("integral(t, t, x, -oo)"), U, U),),
    ],
    "not an integral": [
        (Antiderivative(SUM, U, U),),
        (SplitRange(INTEGRAL, ONE),),
        (WeberSchafheitlin(term("integral(besselj(1, t)^2/t, t, 1, oo)")),),
        (WeberSchafheitlin(term("sum(besselj(1, t)^2/t, t, 0, oo)")),),
        (WeberSchafheitlin(term("integral(exp(-t), t, 0, oo)")),),
    ],
    "not a primitive": [(Antiderivative(INTEGRAL, term("u^2/2 + floor(u)"), U),)],
    "diverges": [
        (Antiderivative(term("integral(1/t, t, 0, 1)"), term("log(u)"), U),),
        (Antiderivative(term("integral(1/t, t, 1, oo)"), term("log(u)"), U),),
        (Telescoping(term("sum(1, k, 1, oo)"), U, U),),
    ],
    "not a sum with a first term": [(Telescoping(binder, U, U),) for binder in (INTEGRAL, term("sum(k, k, -oo, n)"))],
    "not built from continuous": [
        (Telescoping(SERIES, term("sign(1/u)"), U),),
    ],
    "limit was not found": [with_its_fact(Eventually(formula("-ceil(1/n) < 0"), N, 2), "n in Z")],
    "not a term that the facts need": [(Termwise(SUM, U, U, 1, False),), with_its_term(Termwise(SUM, U, U, 2, False))],
    "not a series": [
        with_its_term(FirstTerm(SUM)),
        with_its_term(FirstTerm(term("sum(k, k, -oo, oo)"))),
        *(
            with_its_fact(EarlierStart(fact, ONE))
            for fact in (NO_SUM, no_value("integral(t, t, n, oo)"), no_value("sum(k, k, -oo, oo)"))
        ),
    ],
    "not an integer variable": [
        (Least(NOT_A_VARIABLE), "x + 1 in Z"),
        (Least(X), "x > 0"),
    ],
    "limit is infinite": [with_its_fact(Eventually(NEGATIVE, X, 2), WHOLE)],
    "not an inequality among": [
        with_its_fact(Eventually(NONZERO, X, 2), WHOLE),
        with_its_fact(MeanValue(NONZERO, X, ZERO, 1)),
        with_its_fact(MeanValue(NEGATIVE, NOT_A_VARIABLE, ZERO, 1)),
        with_its_fact(Cones(NONZERO, ((),)), "x >= 0"),
    ],
    "not an end": [
        *(
            with_its_fact(MeanValue(NEGATIVE, X, end, side))
            for end, side in ((ZERO, 2), (X, 1), (OO, 1), (MINUS_OO, -1))
        ),
        with_its_fact(Minimum(NEGATIVE, X, (ZERO, MINUS_OO), (0, 2))),
    ],
    "no value at infinity": [with_its_fact(MeanValue(NEGATIVE, X, MINUS_OO, 1))],
    "not a neighbourhood": [
        with_its_fact(Neighbourhood(NEGATIVE, X, centre, side, reach, 2))
        for centre, side, reach in ((ZERO, 1, 1 << 16), (OO, 1, 4), (MINUS_OO, -1, 4))
    ],
    "not a strict": [
        with_its_fact(Bowl(formula("x^2 + y^2 <= 0"), ORIGIN, 2)),
        with_its_fact(Bowl(SQUARES, ORIGIN, -1)),
        steepness(formula("abs(x^2 - y^2) >= 3*abs(x - y)")),
        steepness()[:1],
    ],
    "not a point": [with_its_fact(Bowl(SQUARES, centre, 2)) for centre in (ORIGIN[:1], values(x="0", y="x"))],
    "the function may not be smooth": [with_its_fact(Bowl(formula("x^2 + y^2 - abs(x)/9 < 0"), ORIGIN, 2))],
    "a slope may not be smooth": [with_its_fact(Bowl(formula("x^2 + y^2 + x*y + 0^(y + 1) < 0"), ORIGIN, 2))],
    "may not curve upward": [
        with_its_fact(Bowl(formula("x^2 + y^2 + z^2 + 1.2*(x*y - x*z + y*z) < 0"), values(x="0", y="0", z="0"), 2))
    ],
    "not a variable": [
        with_its_fact(Eventually(NEGATIVE, NOT_A_VARIABLE, 2)),
        (Breakpoints((X,), NOT_A_VARIABLE),),
        (Chord(term("abs(x)"), X, ONE, U),),
    ],
    "not continuous and piecewise linear": [(Chord(term(text), X, Y, U),) for text in ("sign(x)", "x^2")],
    "not two points": [steepness(pairs=()), steepness(pairs=((X, ONE),))],
    "not a Lipschitz bound": [steepness(bound="y"), steepness(bound="-1"), steepness(distance="(x - y)^2")],
    "not known to be Lipschitz": [lipschitz(text) for text in ("1/x", "x^(1/2)", "log(x)", "relu(sqrt(x))^2")],
    "degree is too high": [with_its_fact(Cones(formula("x^200 + y < x"), ((),)), *MEANS[1:])],
    "not an inequality of means": [
        with_its_fact(Cones(MEANS[0], (move,)), *MEANS[1:])
        for move in [(1, 0, 2, 1, 1), (1, 0, 3, 0, 1), (1, 0, 3, 1, 0), (0, 0, 0, 1, 1)]
    ],
    "not two coordinates": [with_its_fact(Cones(MEANS[0], (move,)), *MEANS[1:]) for move in [(0, 0), (0, -3)]],
    "not a precision": [(Paving(2, ()), NEGATIVE)],
    "no box is left": [(Paving(64, ((PLAIN,),)), NEGATIVE, "x > 0")],
    "not a move": [(Paving(64, ((99, 0, 0, 3),)), DIP), (Paving(64, ((SLOPES, 0),)), WHOLE)],
    "not a degree": [(Paving(64, ((TAYLOR, 0, 0, 0),)), DIP)],
    "power is too high": [(Polynomial(False), "x^201 + y^201 < x*y")],
}


def rows(table):
    return [
        pytest.param(complaint, row, id=f"{complaint}-{k}")
        for complaint, examples in table.items()
        for k, row in enumerate(examples)
    ]


@pytest.mark.parametrize(("complaint", "row"), rows(STEPS))
def test_a_step_is_refused(complaint, row):
    step, *facts = row
    with pytest.raises(Rejected, match=complaint):
        apply(case(*facts), step)


def test_unfinished_work_is_not_remembered_as_a_step():
    square = case("x*y > 1/2", "0 <= x <= 1", "0 <= y <= 1")
    for finish in (Paver(square, 64).step, Cutter(square, square.facts[0]).step, sieve.Sieving(square).step):
        with pytest.raises(Rejected, match="are left"):
            finish()
    assert memo.recall(square, sieve.Sieve()) is None


EVIDENT = Proof(Evident())
EVIDENCE = {
    "not a constant": [
        Counterexample(point) for point in (((X, ZERO), (NOT_A_VARIABLE, ZERO)), ((X, formula("pi < 3")),), ((X, Y),))
    ],
    "has no value": [Counterexample(())],
    "a link has no proof": [Argument(((X, ONE),), (), (EVIDENT,))],
}


@pytest.mark.parametrize(("complaint", "evidence"), rows(EVIDENCE))
def test_evidence_is_refused(complaint, evidence):
    with pytest.raises(Rejected, match=complaint):
        decide(statement("x > 0"), evidence)


class Wish(Reduction, frozen=True):
    def goals(self, problem):
        return []


BOUNDED, PLAIN_CLAIM = problem("log(x) <= C", [], "C"), problem("x > 0")
ANY_F, F_AND_C = problem("f(n) > 0"), problem("f(x) <= C", [], "C")
LIPSCHITZ = problem("f(n) <= 0", "L > 0", f="f(u) <= L*u")
ALONG_T = values(x="t")


def instance(kind, *texts):
    return Instances(((kind, tuple(map(term, texts))),)), ANY_F


def exhibit(names=(U,), body=U, parameters=((L, ONE),)):
    return Exhibit((("f", names, body),), parameters), LIPSCHITZ


def abstracted(text, *givens):
    return Instances(()), problem(f"{text} > 0", givens)


# By complaint: a reduction, and the problem.
REDUCTIONS = {
    "not a reduction": [(Wish(), BOUNDED)],
    "not the unknowns": [(Choose(()), PLAIN_CLAIM), (Choose(values(C="1", x="1")), BOUNDED)],
    "a property depends on an unknown": [(Choose(values(L="1")), LIPSCHITZ._replace(unknowns=(Unknown(L),)))],
    "not a term": [(Choose(((C, OO),)), BOUNDED), (Regardless(OO), BOUNDED)],
    "not a problem about unknowns alone": [
        (reduction, posed) for reduction in (Regardless(), Family(ALONG_T, T)) for posed in (PLAIN_CLAIM, F_AND_C)
    ],
    "is not needed": [(Regardless(term("1/x")), BOUNDED)],
    "term depends on an unknown": [(Regardless(term("log(C)")), problem("log(C) > x", [], "C"))],
    "t is not fresh": [(Family(values(x="1"), t), BOUNDED) for t in (X, C, ONE, node("var", X, value="t"))],
    "not the variables": [(Family(values(x="t", C="0"), T), BOUNDED)],
    "not terms in t": [(Family(((X, value),), T), BOUNDED) for value in (OO, term("t + C"))],
    "NoExpansion": [(Family(values(x="t + atan(1/(pi - pi))"), T), BOUNDED)],
    "not a reach": [(Family(ALONG_T, T, 1), BOUNDED)],
    "not shown to fail": [
        (Family(values(x=path), T), problem(show, givens, "C"))
        for show, givens, path in [
            ("1/x <= C", "x <= 0", "1/t"),
            ("x <= C", "not x in Z", "t"),
            ("x <= C", "x + C in Z", "t"),
            ("x <= C", "x == 1", "t"),
            ("x/(C + x) <= 1/2", "x < 0", "t"),
            ("max(C, x) <= C", [], "-t"),
        ]
    ],
    "there are unknowns": [(reduction, F_AND_C) for reduction in (Instances(()), Inhabited())],
    "something other than terms": [(Instances(((CONGRUENCE, (OO, OO)),)), ANY_F)],
    "not values of one function": [instance(CONGRUENCE, "exp(x)", "log(x)"), instance(CONGRUENCE, "f(x)", "g(x)")],
    "not a sum or a product": [instance(-9, "sum(f(k), k, 1, n)"), instance(LAST_TERM, "integral(f(k), k, 1, n)")],
    "range is not finite": [instance(LAST_TERM, f"sum(f(k), k, {ends})") for ends in ("1, oo", "-oo, 1")],
    "only finite sums": [abstracted("integral(f(k), k, 0, 1)"), abstracted("sum(f(k), k, 0, oo)")],
    "depends on the function": [abstracted("sum(1/f(k), k, 0, 1)"), abstracted("sum(f(k), k, 0, floor(f(0)))")],
    "may be undefined": [
        abstracted("sum(f(k), k, 0, x)"),
        abstracted("sum(f(k), k, 0, floor(1/x))"),
        abstracted("sum(f(k)/k, k, 0, 2)"),
    ],
    "not a free variable": [
        (Induction(X, ZERO), F_AND_C),
        (Induction(K, ZERO), ANY_F),
        (Induction(L, ZERO), LIPSCHITZ),
    ],
    "not a start": [(Induction(N, *data), ANY_F) for data in ((OO, 1), (N, 1), (ZERO, 0))],
    "not the parameters": [
        exhibit(parameters=()),
        (exhibit()[0], LIPSCHITZ._replace(unknowns=(Unknown(L),))),
    ],
    "not constants": [exhibit(parameters=((L, value),)) for value in (OO, X)],
    "not a function": [exhibit((U, U)), exhibit((U, ONE)), exhibit(body=OO), exhibit(body=N)],
}


@pytest.mark.parametrize(("complaint", "row"), rows(REDUCTIONS))
def test_a_reduction_is_refused(complaint, row):
    reduction, posed = row
    with pytest.raises(Rejected, match=complaint):
        goals_of(posed, reduction)


EDGES = {
    "about one constant": [(problem("x <= C*y", [], names), 1, ONE) for names in (["C", "y"], "C(x)")],
    "not an edge": [(BOUNDED, 2, ONE), (BOUNDED, 1, OO), (BOUNDED, 1, X)],
}


@pytest.mark.parametrize(("complaint", "row"), rows(EDGES))
def test_an_edge_is_refused(complaint, row):
    with pytest.raises(Rejected, match=complaint):
        beyond(*row)
