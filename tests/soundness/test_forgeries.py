"""A certificate, moved to its claim's twin and altered at any one place, is rejected or gives the right verdict."""

import json
from contextlib import suppress

import pytest
from trials import on_seeds

from lemmacheck.verify.runtime.cache import concluded
from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime, interrupted_at
from lemmacheck.verify.trusted.derivation import certificate
from lemmacheck.verify.trusted.derivation.best import enclose
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion, Derivation
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SortedConclusion, SortedDerivation
from lemmacheck.verify.trusted.kernel.core import Decision
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.kernel.step import Rejected

from .families import FAMILIES, twins
from .forging import edited, edits, transplanted
from .judging import Judged, is_right, judged, posed


@pytest.fixture(autouse=True)
def any_digest_fits(monkeypatch):
    """A forger can work out digests."""
    monkeypatch.setattr(certificate, "digest", lambda statement: "")
    monkeypatch.setattr(certificate, "problem_digest", lambda problem: "")


def stored(problem, evidence):
    def claimed(evidence):
        if isinstance(evidence, SortedDerivation):
            return SortedConclusion(problem, "proved", evidence.reduction, tuple(map(claimed, evidence.parts)))
        if isinstance(evidence, Derivation):
            return Conclusion(problem, "proved", evidence.reduction, tuple(map(claimed, evidence.parts)))
        return Conclusion(Problem(None), "proved", Decision("proved", evidence))

    return json.loads(json.dumps(certificate.encode_conclusion(claimed(evidence))))


def mutants(original, rng, most):
    changes = edits(original, rng)
    return [original, *(edited(original, *change) for change in rng.sample(changes, min(len(changes), most)))]


def accepted(check, problem, forged):
    """Any exception but the kernel's refusal fails the test. Replay has a time limit too."""
    with suppress(Rejected, OutOfTime), interrupted_at(Deadline().within(0.3)):
        return check(problem, forged)
    return None


def enclosed(problem, forged):
    return enclose(problem, certificate.decode_bracket(problem, forged))


def forgeries_decide_nothing_wrongly(rng):
    _, *pair = twins(rng.getrandbits(32), rng.choice(list(FAMILIES)))
    tried = 0
    for source, target in (pair, pair[::-1]):
        if (found := judged(source, 0.1).conclusion) is None:
            continue
        if type(problem := posed(target)[0]) is not type(found.problem):
            continue
        forged = stored(problem, transplanted(found.evidence, found.problem, problem))
        for mutant in mutants(forged, rng, 150):
            assert is_right(target, Judged(accepted(concluded, problem, mutant), None)), (target, mutant)
            tried += 1
    return tried


def forged_enclosures_hold_the_best_constant(rng):
    _, known, _ = twins(rng.getrandbits(32), "constant")
    if (found := judged(known, 0.1).enclosure) is None:
        return 0
    problem, forged = posed(known)[1], mutants(json.loads(json.dumps(certificate.encode_enclosure(found))), rng, 12)
    for mutant in forged:
        assert is_right(known, Judged(None, accepted(enclosed, problem, mutant))), (known, mutant)
    return len(forged)


test_on_random_twins = on_seeds({forgeries_decide_nothing_wrongly: 10, forged_enclosures_hold_the_best_constant: 2})


@pytest.mark.parametrize(
    "family", ["repeated variable", "givens clash", "exists a bound", "arbitrary function", "chance", "network"]
)
def test_a_transplant_is_accepted_where_it_is_valid(family):
    found = next(filter(None, (judged(twins(seed, family)[1], 2).conclusion for seed in range(9))))
    forged = stored(found.problem, transplanted(found.evidence, found.problem, found.problem))
    assert concluded(found.problem, forged).verdict == "proved"
