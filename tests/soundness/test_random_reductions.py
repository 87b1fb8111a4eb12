"""Reductions with random data, on random problems. The provers do their best on the goals, and the oracle judges."""

from contextlib import suppress
from fractions import Fraction

import oracle
import samples
from oracle import Unclear
from trials import on_seeds

from lemmacheck.verify.runtime.deadline import OutOfTime
from lemmacheck.verify.trusted.derivation.conclusion import checked, goals_of
from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.kernel.reductions import arbitrary
from lemmacheck.verify.trusted.kernel.reductions.existence import Choose, Regardless
from lemmacheck.verify.trusted.kernel.reductions.family import Family
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem, Property, Unknown
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.syntax.reading import parse_condition
from lemmacheck.verify.trusted.syntax.scope import Arbitrary
from lemmacheck.verify.trusted.terms.applications import applications
from lemmacheck.verify.trusted.terms.logic import all_of, negate
from lemmacheck.verify.trusted.terms.tree import subterms, variable
from lemmacheck.verify.trusted.written.lowering import meaning

from .judging import solver_for
from .spans import put

C, N, T, U, X = map(variable, "Cntux")
TOTAL = ["u", "-u", "u^2", "abs(u)", "2*u + 1", "floor(u)", "0", "1", "sign(u)", "max(u, 1)", "u*(u - 3)"]
PARTIAL = ["1/u", "sqrt(u)", "log(u)", "1/(u - 1)", "sqrt(1 - u)", "u/u"]
RELATIONS = ["<", "<=", ">=", ">", "==", "!="]


def formula(text):
    return meaning(parse_condition(text, {"f": Arbitrary()}))


def concluded(problem, reduction):
    solver = solver_for(0.1)
    with suppress(OutOfTime), solver.within(0.1):
        return checked(problem, (found := solver.by(problem, reduction, 0)) and found.evidence)
    return None


def some_term(rng, name):
    return put(rng.choice(TOTAL + PARTIAL), u=rng.choice([name, name, f"{name} - 1", put(rng.choice(TOTAL), u=name)]))


def _true_property(rng, body):
    """Of the function with that body: it is false for no u."""
    gap, above = rng.choice(["0", "0", f"0*({rng.choice(PARTIAL)})"]), rng.choice(["0", "1", "sqrt(u)", "1/u^2"])
    shifted = put(body, u="u + 1")
    texts = [f"f(u) == {body} + {gap}", f"f(u) <= {body} + {above}", f"f(u + 1) - f(u) == {shifted} - ({body}) + {gap}"]
    return Property(formula(rng.choice([*texts, f"u < 0 or {rng.choice(texts)}"])), (U,))


def _failing_problem(rng, name, at):
    """A function with the properties, and a point that meets the givens, leave the statement false or undefined."""
    body = rng.choice(TOTAL)
    point, argument = {name: at, "f": samples.term(body)}, rng.choice([name, name, some_term(rng, name)])
    ends = f"{rng.randint(-1, 1)}, {rng.choice([name, '2'])}"
    sides = [
        (f"f({argument})", put(body, u=argument)),
        (f"f({argument}) - f(0)", f"{put(body, u=argument)} - ({put(body, u='0')})"),
        (f"f(f({argument}))", put(body, u=put(body, u=argument))),
        *((f"{op}(f(k), k, {ends})", f"{op}({put(body, u='k')}, k, {ends})") for op in ("sum", "product")),
    ]
    left, right = rng.choice(sides)
    slip = rng.choice(["0", "0", "1", f"0*({some_term(rng, name)})", f"relu({some_term(rng, name)})"])
    show = formula(f"{left} {rng.choice(RELATIONS)} {right} + {slip}")
    givens = [*map(formula, samples.bounds_round(rng, name, at)), formula(f"f({some_term(rng, name)}) >= 0")]
    givens = [given for given in givens if oracle.truth(given, point) and rng.random() < 0.8]
    if oracle.truth(show, point):
        raise Unclear
    properties = tuple(_true_property(rng, body) for _ in range(rng.randint(1, 2)))
    return Problem(Statement(tuple(givens), (show,)), (), properties)


def _instances(rng, problem, name):
    formulas = (*problem.statement.givens, *problem.statement.links)
    values = applications(*formulas)
    places = [*(value.args[0] for value in values), *(samples.term(some_term(rng, name)) for _ in range(2))]
    found = [(k, (place - shift,)) for k in range(len(problem.properties)) for place in places for shift in (0, 1)]
    found += [(arbitrary.CONGRUENCE, (rng.choice(values), rng.choice(values)))] if values else []
    binders = [part for part in subterms(*formulas) if part.op in ("sum", "product")]
    found += [(kind, (part,)) for part in binders for kind in (arbitrary.LAST_TERM, arbitrary.NO_TERMS)]
    return arbitrary.Instances(tuple(rng.sample(found, min(len(found), rng.randint(1, 5)))))


def instances_prove_nothing_false(rng):
    problem = _failing_problem(rng, "x", samples.random_number(rng))
    reduction = _instances(rng, problem, "x")
    assert concluded(problem, reduction) is None, (problem, reduction)
    return True


def induction_proves_nothing_false(rng):
    problem = _failing_problem(rng, "n", Fraction(rng.randint(-4, 8), rng.choice([1, 1, 1, 2])))
    start = samples.term(rng.choice(["0", "1", "-1", "-4", "1/2", "-n^2", "-floor(y^2)"]))
    reduction = arbitrary.Induction(N, start, rng.randint(0, 3))
    assert concluded(problem, reduction) is None, (problem, reduction)
    return True


def exhibits_have_the_properties(rng):
    text = f"f({some_term(rng, 'u')}) {rng.choice(RELATIONS)} {rng.choice([some_term(rng, 'u'), '1/f(u)', 'L'])}"
    known = Property(formula(rng.choice([text, f"u >= 0 implies {text}"])), (U,))
    show, body = formula(samples.random_condition(rng, 1, "x") + " and f(x) > 9"), rng.choice(TOTAL + PARTIAL[:2])
    values = tuple((x, samples.term(rng.choice(["0", "1", "-1"]))) for x in known.parameters)
    problem = Problem(Statement((), (show,)), (), (known,))
    if concluded(problem, arbitrary.Exhibit((("f", (U,), samples.term(body)),), values)) is None:
        return False
    point = {"f": samples.term(body), **{x.value: oracle.value(value) for x, value in values}}
    for u in (Fraction(k, 2) for k in range(-6, 7)):
        assert oracle.value(point["f"], {"u": u}) is not None, body
        with suppress(Unclear):
            assert oracle.truth(known.formula, point | {"u": u}) is not False, (known, body, u)
    return True


def _problem_with_an_unknown(rng):
    side, other = (rng.choice([samples.random_term(rng, rng.randint(0, 2), "x"), some_term(rng, "x")]) for _ in "ab")
    form = rng.choice(["a R C", "a R C*b", "a R C*b + b", "a*C R b/C", "(a + C)*(b - C) R 0", "a/(C*b) R 1"])
    show = put(form, a=side, b=other).replace("R", rng.choice(RELATIONS))
    givens = rng.sample(["C > 0", "C <= 2", "x >= C", "x > 0", "x <= 1", "x in Z", "log(C) < 1", "x != 0"], 2)
    unknown = Unknown(C, (X,) * (rng.random() < 0.25))
    return Problem(Statement(tuple(map(formula, givens)), (formula(show),))).asking_for((unknown,))


def chosen_values_serve(rng):
    problem = _problem_with_an_unknown(rng)
    values = map(samples.term, rng.sample(["1", "2", "100", "-100", "1/100", "0", "x", some_term(rng, "x")], 3))
    value = next((value for value in values if concluded(problem, Choose(((C, value),)))), None)
    if value is None:
        return False
    assert value.free <= set(problem.unknowns[0].depends)
    givens = problem.sorted_givens()
    for point in ({"x": samples.random_number(rng)} for _ in range(20)):
        with suppress(Unclear):
            if oracle.truth(all_of(*givens.plain), point):
                point["C"] = oracle.value(value, point)
                assert point["C"] is not None and oracle.truth(all_of(*givens.requirements), point), (problem, value)
                if oracle.truth(all_of(*givens.hypotheses), point):
                    assert oracle.truth(problem.statement.links[0], point), (problem, value, point)
    return True


def families_end_in_counterexamples(rng):
    """Wherever the condition that is left to prove holds."""
    problem = _problem_with_an_unknown(rng)
    path = samples.term(rng.choice(["t", "t", "-t", "1/t", "-1/t", "1 - 1/t", "t^2", "t/2", "1", "0", "t + 1/2"]))
    try:
        (goal,) = goals_of(problem, Family(((X, path),), T, rng.choice([4, 40]), rng.randint(1, 4)))
    except Rejected:
        return False
    assert not (path.free and problem.unknowns[0].depends)
    givens = problem.sorted_givens()
    failure = all_of(*givens.plain, *givens.hypotheses, negate(problem.statement.links[0]))
    for c in (Fraction(k, 2) for k in (-3, 0, 1, 2, 3)):
        if oracle.truth(goal.problem.statement.links[0], {"C": c}):
            far = ({"C": c, "x": oracle.value(path, {"t": Fraction(t)})} for t in (10**3, 10**12, 10**25))
            assert any(oracle.truth(failure, point) for point in far), (problem, path, c)
    return True


def no_value_mends_a_gap(rng):
    problem = _problem_with_an_unknown(rng)
    (show,) = problem.statement.links
    parts = [part for part in subterms(show) if part.op in ("div", "log", "sqrt", "pow")]
    for part in parts:
        if found := concluded(problem, Regardless(part)):
            witness = {x.value: oracle.value(value) for x, value in found.parts[0].evidence.point}
            givens = problem.sorted_givens()
            for c in (Fraction(k, 2) for k in (-3, 0, 1, 2, 3, 99)):
                point = {"x": Fraction(1)} | witness | {"C": c}
                assert oracle.truth(all_of(*givens.plain, *givens.hypotheses), point), (problem, point)
                assert oracle.truth(show, point) is None, (problem, point)
            return True
    return False


test_on_random_problems = on_seeds(
    {
        instances_prove_nothing_false: 80,
        induction_proves_nothing_false: 60,
        exhibits_have_the_properties: 100,
        chosen_values_serve: 50,
        families_end_in_counterexamples: 300,
        no_value_mends_a_gap: 60,
    }
)
