"""Evidence for a true statement must not pass for a false one. tests/soundness bends it in many more ways."""

from contextlib import suppress

import pytest
from samples import decision, formula, statement, term

from lemmacheck.verify.trusted.derivation.certificate import decode, digest, encode
from lemmacheck.verify.trusted.kernel.core import Argument, Cited, Contradiction, Counterexample, decide
from lemmacheck.verify.trusted.kernel.rules.logic import Cut, Evident
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.tree import ONE, OO, variable

X = variable("x")
EVIDENT = Proof(Evident())
# A true claim, a false or ill-posed one close to it, and their givens.
PAIRS = [
    ("sin(x) <= x", "sin(x) < x", "x >= 0"),
    ("exp(x) >= 1 + x", "exp(x) >= 1 + x + x^2/1000", "x in R"),
    ("x*exp(-x) <= 0.3679", "x*exp(-x) <= 0.3678", "0 <= x <= 5"),
    ("x^2 + y^2 >= 2*x*y", "x^2 + y^2 >= 2.001*x*y", "x > 0"),
    ("log(x) <= x - 1", "log(x - 1e-9) <= x - 1", "x > 0"),
    ("abs(x + y) <= abs(x) + abs(y)", "abs(x + y) <= abs(x) - abs(y)", "x in R"),
    ("sum(k, k, 1, n) == n*(n + 1)/2", "sum(k, k, 1, n) == n*(n - 1)/2", "n in Z", "n >= 0"),
    ("sqrt(x*y) <= (x + y)/2", "sqrt(x*y) < (x + y)/2", "x > 0", "y > 0"),
]


def certificate_for(pair):
    true, _, *givens = pair
    found = decision(true, *givens)
    assert found.verdict == "proved"
    return encode(statement(true, *givens), found.evidence)


def verdict_from(claim, certificate):
    with suppress(Rejected):
        return decide(claim, decode(claim, certificate)).verdict
    return "rejected"


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair[0])
def test_a_certificate_serves_its_own_statement_alone(pair):
    true, false, *givens = pair
    certificate, neighbour = certificate_for(pair), statement(false, *givens)
    assert verdict_from(statement(true, *givens), certificate) == "proved"
    assert verdict_from(neighbour, certificate) == "rejected"
    assert verdict_from(neighbour, certificate | {"statement": digest(neighbour)}) == "rejected"
    assert decision(false, *givens).verdict in ("refuted", "ill-posed")


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        (statement("x > 0", "x > 0"), Counterexample(((X, term("-1")),))),
        (statement("x > 0", "x > 0"), Counterexample(((X, ONE),))),
        (statement("x > 0"), Counterexample(())),
        (statement("x > 0"), Counterexample(((X, term("-y")),))),
        (statement("x > 0"), Counterexample(((X, term("-1/0")),))),
        (statement("x^2 >= 0"), Counterexample(((X, term("sqrt(-1)")),))),
        (statement("x == x"), Counterexample(((X, formula("pi < 3")),))),
        (statement("integral(exp(-t), t, 0, x) < 1"), Counterexample(((X, OO),))),
        (statement("x > 0", "log(x) < 0"), Counterexample(((X, term("-1")),))),
        (statement("x^2 <= 2", "0 < x <= sqrt(2)"), Counterexample(((X, term("1.41421356237309504881")),))),
        (statement("x > 0", "x > 0"), Contradiction(EVIDENT)),
        (statement("x > 5", "x > 1", "x < 0"), Argument(((X, ONE),), (EVIDENT,), (EVIDENT,))),
        (statement("x > 0"), Argument(((X, ONE),), (), ())),
        (statement("x > 0"), Argument(((X, ONE),), (EVIDENT,), (EVIDENT,))),
        (statement("x > 0"), Argument(((X, ONE),), (EVIDENT,), (Proof(Cut(formula("x < -1"))),))),
        (statement("x > 0"), Argument(((X, ONE),), (EVIDENT,), (Proof(Cited("absent")),))),
        (statement("sqrt(x) >= 0"), Argument(((X, ONE),), (EVIDENT,), (EVIDENT,))),
    ],
)
def test_forged_evidence_is_rejected(claim, evidence):
    with pytest.raises(Rejected):
        decide(claim, evidence)


def test_plain_evidence_is_accepted():
    assert decide(statement("x > 0", "x > 1/2"), Argument(((X, ONE),), (EVIDENT,), (EVIDENT,))).verdict == "proved"
    assert decide(statement("x < 1"), Counterexample(((X, ONE),))).verdict == "refuted"
    assert decide(statement("1/(x - 1) < 1"), Counterexample(((X, ONE),))).verdict == "ill-posed"
    assert decide(statement("x > 5", "x > 1", "x < 0"), Contradiction(EVIDENT)).verdict == "ill-posed"
