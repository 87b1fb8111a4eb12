"""Each general inference, refusing the uses that would let it prove something false."""

import pytest
from deductions import Stated, counterexample, is_deduced, is_deduced_at_last

from lemmacheck.verify.trusted.derivation.certificate import decode_any, encode_conclusion
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SortedDerivation, conclude_sorted
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.deduction import Deduction, premises_of, sequent_of
from lemmacheck.verify.trusted.theories.limits import Expanded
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
from lemmacheck.verify.trusted.theories.problem import SortedLemma, SortedUnknown
from lemmacheck.verify.trusted.theories.reductions import GivensMet, Pick
from lemmacheck.verify.trusted.theories.scalars import Scalar
from lemmacheck.verify.trusted.theories.sequent import Inference
from lemmacheck.verify.trusted.theories.theorems import Apply, Assignment
from lemmacheck.verify.trusted.written.binding import bind
from lemmacheck.verify.trusted.written.operations import compare, make, zero_of
from lemmacheck.verify.trusted.written.tree import ONE, REAL, Binding, Symbol, intern, variable, vector_of


def refuses(sequent, inference):
    with pytest.raises(Rejected):
        premises_of(sequent, inference)


def test_only_facts_are_known():
    claim = Stated("dot(x, y) <= 1", "x, y in R^d", "dot(y, x) <= 2")
    refuses(claim.sequent, AlreadyKnown())
    refuses(claim.sequent, Scalar((claim.condition("dot(x, y) <= 0"),)))
    refuses(claim.sequent, Specialise(claim.condition("t <= 0 for t in R"), claim.term("1")))
    assert premises_of(claim.sequent.showing(claim.condition("2*dot(x, y) <= 4")), AlreadyKnown()) == []


def test_a_random_condition_is_never_supposed():
    claim = Stated("X <= 0 or E[X] > 0", "random(X)")
    refuses(claim.sequent, Either(claim.condition("X > 0")))
    (rest,) = premises_of(claim.sequent, Unless(1))
    assert rest.facts == claim.sequent.facts
    assert len(premises_of(claim.sequent, Either(claim.condition("E[X] > 0")))) == 2


def test_a_generic_value_is_new():
    claim = Stated("a(i) <= a(k) for i in 1..n", "a: Z -> R", "k, n in Z")
    for name in ("k", "n", "a", "#", ""):
        refuses(claim.sequent, Generic(name))
    assert premises_of(claim.sequent, Generic("j"))[0].goal is claim.condition("a(j) <= a(k)")


def test_uncountably_many_null_sets_do_not_add_up():
    (real,) = premises_of(Stated("X != t for t in R", "random(X)").sequent, Generic("s"))
    (whole,) = premises_of(Stated("X != t for t in Z", "random(X)").sequent, Generic("s"))
    assert Symbol("s", random=True) in real.goal.free and Symbol("s") in whole.goal.free


def test_a_random_value_is_not_averaged_over():
    claim = Stated("X <= 1", "random(X)", "E[(X - t)^2] >= 1 for t in R")
    (fact,) = [fact for fact in claim.sequent.facts if fact.op == "forall" and "<=" in repr(fact)]
    refuses(claim.sequent, Specialise(fact, claim.term("X")))
    assert premises_of(claim.sequent, Specialise(fact, claim.term("E[X]")))


def test_induction_needs_a_new_name_a_start_and_a_step():
    claim = Stated("a(n) <= c", "a: Z -> R", "n in Z")
    statement = bind(Symbol("m"), claim.condition("a(m) <= c + k"))
    for name in ("n", "c", "k"):
        refuses(claim.sequent, Inductive(statement, claim.term("0"), name))
    base, step, _ = premises_of(claim.sequent, Inductive(statement, claim.term("c"), "j"))
    assert base.goal is claim.condition("c in Z and a(c) <= c + k")
    assert step.goal is claim.condition("a(j + 1) <= c + k") and not step.has(step.goal)


def test_existence_does_not_pass_to_an_equal_value():
    claim = Stated("E[X] <= 1", "random(X, Y)")
    old, new = claim.term("E[X]"), claim.term("E[Y]")
    exists = make("finite", old)
    refuses(claim.sequent, Rewrite(((old, new),), claim.sequent.goal, True))
    (rest,) = premises_of(claim.sequent.adding(compare(old, "==", new)), Rewrite(((old, new),), exists, False))
    assert rest.has(exists) and not rest.has(make("finite", new))


def test_terms_that_mean_nothing_are_refused():
    claim = Stated("c >= 1", "x in R^d", "norm(x) <= c")
    unsized = zero_of(vector_of(variable("c")))
    for term in (intern("bound", (), 0, REAL), variable("#"), make("dot", unsized, unsized)):
        refuses(claim.sequent, Have(compare(term, "<=", 1)))
    refuses(claim.sequent, Have(make("real", claim.term("1/c"))))
    refuses(claim.sequent, Inference())
    with pytest.raises(Rejected):
        sequent_of(claim.problem.stating([], claim.problem.givens))


def with_lemma(claim, lemma):
    known = SortedLemma("l", lemma.problem.givens, *lemma.problem.links)
    return sequent_of(claim.problem._replace(lemmas=(known,)))


def test_a_theorem_about_means_keeps_its_constants_fixed():
    claim = Stated("E[Y] <= Y", "random(Y)")
    sequent, y = with_lemma(claim, Stated("E[X] <= c", "random(X)", "X <= c")), claim.term("Y")

    def use(c, kept=()):
        return Apply("l", (Assignment("X", y), Assignment("c", c)), kept=kept, is_lemma=True)

    refuses(sequent, use(y))
    refuses(sequent, use(claim.term("1"), kept=(0,)))
    refuses(sequent, Apply("l", (Assignment("X", y),), is_lemma=True))
    refuses(claim.sequent, use(claim.term("1")))
    assert premises_of(sequent, use(claim.term("1")))[-1].has(claim.condition("E[Y] <= 1"))


def test_a_size_is_a_positive_integer_and_a_witness_is_new():
    claim = Stated("c >= 1", "x in R^d", "norm(x) <= c")
    x, c, d = map(claim.term, "xcd")
    refuses(claim.sequent, Apply("size-is-nonnegative/vector", (Assignment("x", x), Assignment("d", c))))
    values = Assignment("x", x), Assignment("d", d)
    for witnesses in ((), ("x",), ("c",), ("u", "v")):
        refuses(claim.sequent, Apply("name/vector", values, witnesses))
    assert premises_of(claim.sequent, Apply("name/vector", values, ("u",)))


def test_a_deduction_is_whole_and_alone_proves_nothing():
    claim = Stated("dot(x, y) == dot(y, x)", "x, y in R^d")
    for inferences in ((), (AlreadyKnown(), AlreadyKnown())):
        with pytest.raises(Rejected):
            conclude_sorted(claim.problem, SortedDerivation(Deduction(inferences), ()))
    holds = SortedDerivation(Deduction((AlreadyKnown(),)), ())
    assert conclude_sorted(claim.problem, holds).verdict == "unknown"
    with pytest.raises(Rejected):
        conclude_sorted(claim.problem, SortedDerivation(GivensMet(), (holds, holds)))


def test_a_chosen_value_depends_only_on_what_it_may():
    claim = Stated("norm(x) <= C", "x in R^d")
    problem = claim.problem._replace(unknowns=(SortedUnknown(Symbol("C"), (Symbol("d"),)),))
    with pytest.raises(Rejected):
        Pick((claim.term("norm(x)"),)).goals(problem)
    duties, _ = Pick((claim.term("1/(d - 1)"),)).goals(problem)
    assert not is_deduced(duties.problem)


DECLARED = ("x, y in R^d", "a: Z -> R", "g: R -> R", "f: R^d -> R", "A in R^(d x d)", "random(X, Y)", "n in Z")


@pytest.mark.parametrize(
    ("term", "enough"),
    [
        ("1/norm(x)", "norm(x) > 1"),
        ("x/c", "c < 0"),
        ("log(dot(x, y))", "dot(x, y) > 2"),
        ("a(c)", "c in Z"),
        ("x[n]", "1 <= n <= d"),
        ("sum(1/a(i), i, 1, n)", "a(i) > 0 for i in 1..n"),
        ("sum(a(i), i, 1, c)", "c in Z"),
        ("max(a(i) for i in 1..n)", "n >= 1"),
        ("inverse(A)", "det(A) > 0"),
        ("A^n", "n >= 0"),
        ("lambda_min(A)", "symmetric(A)"),
        ("E[log(X)]", "X > 0"),
        ("P[1/X > 1]", "X < 0"),
        ("piecewise(sqrt(a(1)), c > 0, 0)", "a(1) >= c"),
        ("integral(g(t)/t, t, c, 1)", "c > 0"),
        ("sup(sqrt(g(t)) for t in [0, 1])", "g(t) >= 0 for t in R"),
        ("norm(x) + integral(t^c, t, 1, oo)", "c == -2"),
        ("grad(f, x)", "grad(f, x) == y"),
    ],
)
def test_a_term_equals_itself_only_where_it_is_defined(term, enough):
    assert not is_deduced(Stated(f"{term} == {term}", *DECLARED).problem)
    assert is_deduced_at_last(Stated(f"{term} == {term}", *DECLARED, enough).problem)


@pytest.mark.parametrize(
    ("show", "given"),
    [
        ("X <= 0 or E[log(X)] == E[log(X)]", []),
        ("piecewise(E[log(X)], X > 0, 0) == piecewise(E[log(X)], X > 0, 0)", []),
        ("X < 0", ["E[abs(X - t)^(-1/2)] <= 9 for t in R"]),
        ("a(1) > 0", ["log(a(1)) <= 1 or c > 0"]),
    ],
)
def test_definedness_is_not_read_into_what_does_not_give_it(show, given):
    assert not is_deduced(Stated(show, *DECLARED, *given).problem)


def test_a_fact_that_is_not_defined_tells_the_kernel_nothing():
    claim = Stated("c > 0", *DECLARED)
    sequent = claim.sequent.adding(fact := claim.condition("log(c) <= 5"))
    (statement,) = premises_of(sequent, Scalar((fact,)))
    assert not statement.where_false(*statement.links).is_evidently_empty


SERIES = "sum(a(i), i, 1, oo)"


@pytest.mark.parametrize(
    ("show", "given"),
    [
        ("E[X^2] < oo", "E[abs(X)] <= 1"),
        ("0 <= E[X^2] < oo", "E[X] == 0"),
        (f"{SERIES} in R", "a(i) >= 0 for i in 1..oo"),
        ("sum(abs(a(i)), i, 1, oo) < oo", f"{SERIES} == 0"),
        (f"{SERIES} == oo implies c > 0", "c in R"),
        ("c > 0", f"{SERIES} == oo or c > 0"),
        ("c > 0", f"{SERIES} == oo"),
        ("c > 0", "limit(a(n), n in Z, oo) == oo"),
    ],
)
def test_what_may_be_infinite_is_not_taken_to_be_finite(show, given):
    assert not is_deduced(Stated(show, "random(X)", "a: Z -> R", given).problem)


def test_finiteness_can_be_proved_and_infinity_is_not_blamed():
    assert is_deduced_at_last(Stated("E[abs(X)] < oo", "random(X)", "E[X^2] < oo").problem)
    assert counterexample(Stated("sup(norm(u) for u in R^d) == oo", "x in R^d").problem) is None
    assert counterexample(Stated("limit(1/t, t, oo) == oo", "x in R^d").problem).status == "refuted"
    with pytest.raises(Rejected):
        sequent_of(Stated("c > 0", "X: Z -> R", "random(X)", "P[sum(X(i), i, 1, oo) < oo] == 1/2").problem)


def test_a_bound_variable_has_the_sort_of_its_binder():
    claim = Stated("dot(x, x) <= 1", "x in R^d")
    x = claim.term("x")
    mixed = make("sum", make("lambda", intern("bound", (), 0, x.sort), value=Binding(REAL)), ONE, ONE)
    refuses(claim.sequent.showing(compare(make("dot", mixed, x), "==", 1)), Scalar(()))


def test_a_limit_keeps_the_conditions_in_it():
    claim = Stated("limit(indicator(x == y) + 1/t, t, oo) == 1", "x, y in R^d")
    *_, rest = premises_of(claim.sequent, Expanded(claim.problem.links[0].args[0], ()))
    assert rest.symbols == claim.sequent.symbols


def test_a_term_is_taken_to_exist_only_under_its_hypothesis():
    claim = Stated("(r < 1 implies sum(a(i), i, 1, oo) >= 0) and r < 1", "a: Z -> R", "a(i) >= r - 1 for i in 1..oo")
    assert counterexample(claim.problem).status == "refuted"
    assert is_deduced_at_last(Stated("t > 0 implies P[X >= t] <= E[X]/t", "random(X)", "X >= 0").problem)


def test_a_witness_is_the_same_when_read_from_its_certificate():
    claim = Stated("a(1) <= 1/2", "a: Z -> R", "a(i) >= 0 for i in 1..oo", f"{SERIES} == 1")
    found = next(filter(None, (counterexample(claim.problem, effort) for effort in range(3))))
    assert conclude_sorted(claim.problem, decode_any(claim.problem, encode_conclusion(found))).witness == found.witness
