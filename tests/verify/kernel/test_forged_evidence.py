"""Evidence for a true statement must not pass for a false one, however it is bent."""

import copy
from contextlib import suppress
from functools import cache
from random import Random

import pytest
from samples import decision, formula, statement, term

from lemmacheck.verify.certificate import decode, digest, encode
from lemmacheck.verify.kernel.core import RULES, Argument, Cited, Contradiction, Counterexample, decide
from lemmacheck.verify.kernel.rules.logic import Cut, Evident
from lemmacheck.verify.kernel.rules.step import Proof, Rejected
from lemmacheck.verify.language.tree import ONE, OO, variable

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


@cache
def certificate_for(pair):
    true, _, *givens = pair
    found = decision(true, *givens)
    assert found.verdict == "proved"
    return encode(statement(true, *givens), found.evidence)


def verdict_from(claim, certificate):
    with suppress(Rejected):
        return decide(claim, decode(claim, certificate)).verdict
    return "rejected"


def with_the_false_claims_terms(certificate, true, false):
    """Each subterm that the claims do not share is swapped, as a forger would."""
    swaps = {}

    def align(a, b):
        if a is not b:
            swaps[a] = b
            for pair in zip(a.args, b.args, strict=False) if a.op == b.op else ():
                align(*pair)

    align(true.where_false(*true.links).facts[-1], false.where_false(*false.links).facts[-1])

    def swapped(data):
        if isinstance(data, RULES):
            return type(data)(*(swapped(getattr(data, name)) for name in data.__struct_fields__))
        if isinstance(data, tuple):
            parts = list(map(swapped, data))
            return data._make(parts) if hasattr(data, "_make") else tuple(parts)
        return swaps.get(data, data)

    return encode(false, swapped(decode(true, certificate)))


def mutate(rng, certificate):
    lists, pending = [], [value for value in certificate.values() if isinstance(value, list)]
    while pending:
        lists.append(pending.pop())
        pending += [item for item in lists[-1] if isinstance(item, list)]
    target = rng.choice([items for items in lists if items])
    k, kind = rng.randrange(len(target)), rng.random()
    if kind < 0.15:
        del target[k]
    elif kind < 0.25:
        target.insert(k, copy.deepcopy(rng.choice(target)))
    elif kind < 0.3:
        target[k] = rng.choice([None, [], {}, 1.5, "oo", True])
    elif isinstance(target[k], int):
        target[k] = rng.choice([target[k] + 1, target[k] - 1, -target[k], 0, rng.randrange(12)])
    elif isinstance(target[k], str):
        target[k] = rng.choice([*(rule.__name__ for rule in RULES), "x", "0", "-1", "1/0", "oo", "le0", "lt0", "or"])
    else:
        target[k] = copy.deepcopy(rng.choice(lists)[:])


def mutants_prove_nothing_false(rng):
    pair = rng.choice(PAIRS)
    true, false = (statement(show, *pair[2:]) for show in pair[:2])
    forged = with_the_false_claims_terms(certificate_for(pair), true, false)
    for _ in range(rng.randint(0, 3)):
        mutate(rng, forged)
    assert verdict_from(false, forged) == "rejected", (pair, forged)
    return True


PROPERTIES = {mutants_prove_nothing_false: 1000}


def test_mutants_prove_nothing_false():
    assert all(mutants_prove_nothing_false(Random(seed)) for seed in range(PROPERTIES[mutants_prove_nothing_false]))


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
