"""Random steps never lose a known point, and random claims never get a verdict that the oracle contradicts."""

from contextlib import suppress
from fractions import Fraction

import oracle
import samples
from flint import ctx
from oracle import Unclear
from trials import on_seeds

from lemmacheck.verify.trusted.kernel.batched.sifting import Sifter
from lemmacheck.verify.trusted.kernel.case import case_of
from lemmacheck.verify.trusted.kernel.core import Counterexample, apply
from lemmacheck.verify.trusted.kernel.rules import (
    bowl,
    cones,
    logic,
    neighbourhood,
    paving,
    polynomial,
    rewriting,
    slopes,
    unfolding,
)
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.logic import SIGNS, all_of, negate
from lemmacheck.verify.trusted.terms.tree import MINUS_OO, OO, ZERO, by_name, number, subterms, variable

X, Y = variable("x"), variable("y")


def case_with_point(rng, binders=True):
    point = {name: samples.random_number(rng) for name in "xy"}
    facts = [samples.formula(text) for name, at in point.items() for text in samples.bounds_round(rng, name, at)]
    for _ in range(rng.randint(1, 2)):
        fact = samples.formula(samples.random_condition(rng, rng.randint(1, 3), binders=binders))
        if (holds := oracle.truth(fact, point)) is not None:
            facts.append(fact if holds else negate(fact))
    return case_of(facts), point


def step_that_keeps_points(rng, case):
    """Of a rule whose subcases cover the very points of the case."""
    fact = max(rng.choices(case.facts, k=3), key=lambda fact: fact.size)
    parts = [part for part in subterms(fact) if part.op not in oracle.NOT_TERMS] or [X]

    def some(*ops):
        return rng.choice([part for part in parts if part.op in ops] or parts)

    def other():
        return samples.term(samples.random_term(rng, rng.randint(0, 2)))

    def increasing():
        right = rng.choice([other(), -some()])
        function = rng.choice(["pow", "exp", "log", "sqrt", "atan", "asin", "lambertw", "cos"])
        left = fact.args[0] + right if fact.op in SIGNS else X
        return rewriting.Increasing(fact, left, right, function, samples.term(rng.choice(["2", "3", "1/2", "-1"])))

    centre, side = rng.choice([ZERO, number(1), Y, OO, MINUS_OO]), rng.choice([1, -1])
    return rng.choice(
        [
            logic.Evident,
            lambda: logic.Cases(fact),
            lambda: logic.Cut(samples.formula(samples.random_condition(rng, 2))),
            lambda: logic.Branch(some("abs", "min", "max", "sign", "piecewise", "atan2", "xlogy", "binomial")),
            lambda: logic.Forget((), (rng.choice([X, Y]),)),
            lambda: rewriting.Simplify(fact),
            lambda: rewriting.Simplify(fact),
            lambda: rewriting.Replace(some(), rng.choice([other(), some()])),
            lambda: rewriting.Combine(tuple((other(), rng.choice([*case.facts, all_of()])) for _ in range(2))),
            lambda: rewriting.Solve(fact, rng.choice([X, Y])),
            increasing,
            lambda: bowl.Bowl(
                fact, tuple((x, number(rng.randint(0, 1))) for x in by_name(fact.free)), rng.randint(0, 2)
            ),
            lambda: unfolding.Differentiate(some("diff")),
            lambda: unfolding.LastTerm(some("sum", "product")),
            lambda: neighbourhood.Neighbourhood(fact, X, centre, side, rng.randint(2, 6), rng.randint(1, 4)),
        ]
    )()


def steps_keep_the_point(rng):
    (case, point), taken = case_with_point(rng), []
    for _ in range(6):
        assert not case.is_evidently_empty, (case.facts, point, taken)
        if not case.facts:
            break
        step = step_that_keeps_points(rng, case)
        with suppress(Rejected):
            subcases = apply(case, step)
            holders = [part for part in subcases if oracle.truth(all_of(*part.facts), point)]
            assert holders, (case.facts, point, step)
            case = rng.choice(holders)
            taken.append(step)
    return bool(taken)


def z3_leaves_the_point(rng):
    case, point = case_with_point(rng, binders=False)
    if rng.random() < 0.7:
        case = case.adding(*(samples.formula(f"{name} == {at}") for name, at in point.items()))
    with suppress(Rejected), ctx.workprec(64):
        answer = polynomial.ask_z3(case, integers=rng.random() < 0.5, seconds=0.1)
        assert answer.step is None, (case.facts, point)
        return answer.satisfiable
    return False


def pavings_leave_the_point(rng):
    case, point = case_with_point(rng)
    paver = paving.Paver(case, rng.choice([16, 64]))
    for _ in range(40):
        assert paver.box is not None, (case.facts, point)
        if not paver.variables or not paver.box.facts:
            return False
        k, fact = rng.randrange(len(paver.variables)), rng.randrange(len(paver.box.facts))
        near = point[paver.variables[k].value] + rng.choice([-1, 0, 1]) * Fraction(1, 2 ** rng.randint(0, 12))
        split = paving.SPLIT, k, near.numerator, 1 - near.denominator.bit_length()
        closing = [
            (paving.TAYLOR, fact, k, rng.randint(1, 6)),
            (paving.SLOPES, fact),
            (paving.EXACT,),
            (paving.NARROW,),
        ]
        closing += [(paving.MODEL, fact, k, rng.randint(1, 6))] * (rng.random() < 0.3) + [(paving.INHERITED,)]
        rng.shuffle(closing)
        for move in [split, *closing] + [(paving.FACE, fact)] * (rng.random() < 0.1):
            with suppress(Rejected, IndexError):
                paver.attempt(move)
    assert paver.box is not None, (case.facts, point)
    return True


def _just_true(rng, text, point):
    """A bound on the term that the point meets, with little or no room."""
    value = oracle.value(samples.term(text), point)
    if value is None or abs(value) > 1e9:
        raise Unclear
    bound = value if isinstance(value, Fraction) else Fraction(int(value * 2**30) + 2, 2**30)
    return f"{text} <= {bound}" if rng.random() < 0.6 else f"{text} < {bound + Fraction(1, 2**40)}"


def sieves_leave_the_point(rng):
    point = {name: samples.random_number(rng) for name in "xy"}
    reaches = {name: [rng.choice([0, 1, Fraction(1, 3), Fraction(1, 999)]) for _ in range(2)] for name in point}
    facts = [f"{at - reaches[name][0]} <= {name} <= {at + reaches[name][1]}" for name, at in point.items()]
    text = samples.random_term(rng, rng.randint(2, 4))
    # From both sides, so that only a thin strip is left.
    facts += [_just_true(rng, text, point), _just_true(rng, f"-{text}", point)]
    with ctx.workprec(64), suppress(Rejected):
        sifter = Sifter(samples.case(*facts), [X, Y])
        for _ in range(4):
            sifter.sift()
            lower, upper = sifter._boxes
            inside = [(lower[k] <= at) & (at <= upper[k]) for k, at in enumerate(map(float, point.values()))]
            assert (inside[0] & inside[1]).any(), (facts, point)
        return True
    return False


def cones_leave_the_point(rng):
    point = {name: abs(samples.random_number(rng)) for name in "xy"}
    monomials = (f"({rng.randint(-2, 4)})*x^{rng.randint(1, 3)}*y^{rng.randint(1, 3)}" for _ in range(3))
    text = f"({' + '.join(monomials)} + (x - y)^2 + ({rng.randint(-1, 1)})*x)"
    fact = samples.formula(_just_true(rng, text, point))
    signs = (f"{name} {'>' if at and rng.random() < 0.5 else '>='} 0" for name, at in point.items())
    cutter = cones.Cutter(samples.case(*signs).adding(fact), fact)
    for _ in range(12):
        size = len(cutter.polynomial())
        means = [(*(rng.randrange(size) for _ in range(3)), rng.randint(1, 2), 1) for _ in range(10 * bool(size))]
        for move in [(), *means, tuple(rng.sample(range(3), 2))]:
            with suppress(Rejected, IndexError):
                cutter.attempt(move)
            assert not cutter.is_finished, (fact, point)
    return True


def slope_rules_leave_a_subcase(rng):
    case, point = case_with_point(rng)
    fact = max(case.facts, key=lambda fact: fact.size, default=all_of())
    near = [number(samples.rational(point["x"] + Fraction(k, 8))) for k in (-8, -1, 0, 1, 8)]
    ends = rng.choice([*near[:3], ZERO, Y, MINUS_OO]), rng.choice([*near[2:], ZERO, Y, OO])
    orders, side = (rng.choice([0, 2]), rng.choice([0, 2])), rng.choice([1, -1])
    steps = [
        slopes.MeanValue(fact, X, ends[side < 0], side, rng.random() < 0.5, orders[0]),
        slopes.Minimum(fact, X, ends, orders, rng.random() < 0.5),
        unfolding.Least(X),
    ]
    accepted = False
    for step in steps:
        with suppress(Rejected):
            assert not all(part.is_evidently_empty for part in apply(case, step)), (case.facts, point, step)
            accepted = True
    return accepted


def _nearly_true_claim(rng, names, points):
    """A bound just above or just below a term's largest sampled value."""
    text = samples.random_term(rng, rng.randint(2, 3), names)
    values = [oracle.value(samples.term(text), point) for point in points]
    peak = max((oracle.real(value) for value in values if value is not None), default=0)
    if abs(peak) > 1e9:
        raise Unclear
    return f"{text} {rng.choice(['<', '<='])} {Fraction(round(peak * 64) + rng.choice([-1, 0, 0, 1, 64]), 64)}"


def verdicts_agree_with_the_oracle(rng, effort=0):
    names = rng.choice(["x", "x", "xy"])
    first = {name: samples.random_number(rng) for name in names}
    givens = [text for name, at in first.items() for text in samples.bounds_round(rng, name, at)]
    givens += [samples.random_condition(rng, 1, names)] * (rng.random() < 0.25)
    region = all_of(*map(samples.formula, givens))
    points = [first, *({name: samples.random_number(rng) for name in names} for _ in range(40))]
    points = [point for point in points if oracle.truth(region, point)]
    show = _nearly_true_claim(rng, names, points) if rng.random() < 0.6 else samples.random_condition(rng, 2, names)
    claim, decision = samples.formula(show), samples.decision(show, *givens, effort=effort, seconds=1)
    if decision is None:
        return False
    if isinstance(decision.evidence, Counterexample):
        witness = {x.value: oracle.value(value) for x, value in decision.evidence.point}
        assert oracle.truth(region, witness), (show, givens, witness)
        assert oracle.truth(claim, witness) is (False if decision.verdict == "refuted" else None), (show, givens)
    elif decision.verdict == "ill-posed":
        assert not points, (givens, points[0])
    else:
        for point in points:
            with suppress(Unclear):
                assert oracle.truth(claim, point), (show, givens, point)
    return True


test_on_random_cases = on_seeds(
    {
        steps_keep_the_point: 500,
        z3_leaves_the_point: 120,
        pavings_leave_the_point: 80,
        sieves_leave_the_point: 60,
        cones_leave_the_point: 60,
        slope_rules_leave_a_subcase: 300,
        verdicts_agree_with_the_oracle: 200,
    }
)
