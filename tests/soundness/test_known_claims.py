"""No generated claim gets a wrong verdict; the generator covers the language; and the facts that it rests on hold."""

from fractions import Fraction
from itertools import pairwise

import oracle
import pytest
from mpmath import mp

from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.tree import BINDERS, subterms

from . import shapes
from .families import FAMILIES, twins
from .judging import Judged, is_right, judged, posed
from .spans import BITS, End

PAIRS = 4  # of each family


@pytest.mark.parametrize("family", FAMILIES)
def test_no_verdict_is_wrong(family):
    verdicts = set()
    for seed in range(PAIRS):
        for known in twins(seed, family)[1:]:
            found = judged(known, 0.1)
            assert is_right(known, found), (seed, known, found.verdict)
            verdicts.add(found.verdict)
    assert verdicts != {"unknown"}


def test_a_verdict_on_one_twin_is_wrong_for_the_other():
    _, true, twin = twins(0, "one function")
    assert not is_right(twin, judged(true, 5)) and not is_right(true, judged(twin, 5))
    assert is_right(true, Judged(None, None))


def test_every_function_binder_and_relation_is_generated():
    # `between` cannot be typed: it stands for an enclosure that a paper's code computed.
    missing = {*FUNCTIONS, *BINDERS, *oracle.NOT_TERMS, "piecewise", "apply", "oo"} - {"between"}
    for seed in range(3000):
        if statement := getattr(posed(twins(seed)[1])[0], "statement", None):
            missing -= {part.op for part in subterms(*statement.givens, *statement.links)}
        if not missing:
            break
    assert not missing


@pytest.mark.parametrize("shape", shapes.ALL, ids=lambda shape: shape.written)
def test_a_shape_turns_only_at_its_marks(shape):
    with mp.workprec(BITS):
        for start, stop in pairwise(shape.places):
            lo, hi = (Fraction(max(-7.0, min(11.0, float(place.value)))) for place in (start, stop))
            places = [lo + (hi - lo) * Fraction(k, 200) for k in (1, 9, 40, 77, 120, 160, 191, 199)]
            places = sorted(set(map(round, places[1:-1]))) if shape.takes == "integer" else places
            inner = [shape.at(End(str(at), Fraction(at))) for at in places if lo < at < hi]
            values = [oracle.real(at.value) for at in (shape.towards(start, -1), *inner, shape.towards(stop, 1))]
            assert values in (sorted(values), sorted(values, reverse=True))
