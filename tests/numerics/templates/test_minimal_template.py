"""The searches against plain enumeration, on samples with many ties and dependent columns."""

from fractions import Fraction
from functools import reduce
from itertools import combinations, islice, product
from math import prod
from operator import attrgetter, xor
from random import Random

import numpy as np
import pytest
from flint import fmpz_mat

from lemmacheck.numerics.templates import gf2_branching, gf2_search, modular, subset_sums
from lemmacheck.numerics.templates.fields import Field, evaluate
from lemmacheck.numerics.templates.gf2_search import Gf2Search
from lemmacheck.numerics.templates.minimal import default_rank, minimal_template, standings
from lemmacheck.numerics.templates.rational_search import RationalSearch
from lemmacheck.numerics.templates.sample import LabelledSample, SampleError, SampleTooLarge, cube


def planted(field, variables, rows, rank, terms, seed):
    random = Random(seed)
    values = (0, 1) if field is Field.GF2 else range(-9, 10)
    points = [tuple(random.choices(values, k=variables)) for _ in range(rows)]
    monomials = random.sample(list(field.monomials(variables, rank)), terms)
    labels = [sum(prod(point[x] for x in monomial) for monomial in monomials) for point in points]
    return LabelledSample.of(points, [label % 2 for label in labels] if field is Field.GF2 else labels), set(monomials)


def exhausted(search, method, terms):
    """The supports given, without any guessing, and the number of terms said to be covered."""
    supports, level = [search.first_fit], attrgetter(method)(search)(terms)
    try:
        while True:
            supports.append(next(level))
    except StopIteration as finished:
        return [support for support in supports if support is not None], finished.value


def assert_complete(make_search, spans, count, methods=("exhaust",)):
    least = next((k for k in range(count + 1) if any(map(spans, combinations(range(count), k)))), None)
    assert (make_search().first_fit is None) == (least is None)
    for method, terms in product(methods, range(1, (least or 0) + 2 * (least is not None))):
        supports, covered = exhausted(make_search(), method, terms)
        assert covered >= terms
        assert all(map(spans, supports[-5:]))
        assert min(map(len, supports)) == least or covered < least


@pytest.mark.parametrize(("chunk", "table"), [(1, 1), (7, 20), (1 << 16, 1 << 22)])
@pytest.mark.parametrize("size", [2, 3, 4, 5, 6, 12])
def test_meeting_in_the_middle_finds_each_subset_once(monkeypatch, chunk, table, size):
    monkeypatch.setattr(subset_sums, "CHUNK", chunk)
    monkeypatch.setattr(subset_sums, "LARGEST_TABLE", table)
    keys = np.random.default_rng(size).integers(8, size=12, dtype=np.uint64) << 61
    target = np.bitwise_xor.reduce(keys[:size])
    found = [tuple(sorted(subset)) for batch in subset_sums.reaching(keys, size, target) for subset in batch.tolist()]
    assert sorted(found) == [s for s in combinations(range(12), size) if np.bitwise_xor.reduce(keys[list(s)]) == target]


@pytest.mark.parametrize("seed", range(60))
def test_gf2_search_misses_nothing(monkeypatch, seed):
    if seed % 3:  # sends even these small problems through the blocks
        monkeypatch.setattr(subset_sums, "CHUNK", 8)
        monkeypatch.setattr(gf2_search, "_MATCH_COST", 0)
        monkeypatch.setattr(gf2_branching, "BATCH", 50)
    if seed % 4 == 0:  # false matches must do no harm
        monkeypatch.setattr(subset_sums, "KEY_BITS", 9)
    random = np.random.default_rng(seed)
    columns = (random.random((22, random.integers(6, 20))) < random.uniform(0.1, 0.6)).astype(np.uint8)
    label = np.bitwise_xor.reduce(columns[random.permutation(22)[: seed % 7]]) ^ (seed % 10 == 0)
    *packed, target = [int("".join(map(str, column)), 2) for column in (*columns, label)]
    if Gf2Search(columns, label, seed).first_fit is None:
        assert 22 in Field.GF2.echelon(np.vstack([columns, label]))[1]
    else:
        spans = lambda subset: not reduce(xor, (packed[j] for j in subset), target)  # noqa: E731
        assert_complete(lambda: Gf2Search(columns, label, seed), spans, 22, ("exhaust_by_blocks", "branching.exhaust"))


@pytest.mark.parametrize("prime", [modular.PRIME, 3])
@pytest.mark.parametrize("seed", range(40))
def test_rational_search_misses_nothing_whatever_the_prime(monkeypatch, seed, prime):
    monkeypatch.setattr(modular, "PRIME", prime)
    monkeypatch.setattr(modular, "BATCH", 64 if seed % 2 else modular.BATCH)
    random = np.random.default_rng(seed)
    rows = random.integers(3, 10)
    columns = random.integers(-3, 4, (11, rows)) * (random.random((11, rows)) < random.uniform(0.25, 1))
    label = random.integers(-2, 3, 1 + seed % 6) @ columns[random.permutation(11)[: 1 + seed % 6]] + (seed % 10 == 0)
    exact = Field.RATIONAL.array([*columns.tolist(), label.tolist()])

    def spans(subset):
        chosen = [[0] * rows, *columns[list(subset)].tolist()]
        return fmpz_mat(chosen).rank() == fmpz_mat([*chosen, label.tolist()]).rank()

    assert_complete(lambda: RationalSearch(exact[:-1], exact[-1], seed), spans, 11)


def test_a_coefficient_with_the_prime_in_its_denominator_is_found():
    points = [(modular.PRIME * a, b) for a, b in ((1, 2), (2, 7), (3, -1), (5, 4), (8, 3))]
    sample = LabelledSample.of(points, [Fraction(x * y, modular.PRIME) + y**3 for x, y in points])
    assert minimal_template(Field.RATIONAL, sample, 3).best.terms == {(0, 1): Fraction(1, modular.PRIME), (1, 1, 1): 1}


@pytest.mark.parametrize(
    "case", [(Field.GF2, 10, 100, 3, 7), (Field.GF2, 12, 200, 3, 5), (Field.RATIONAL, 5, 30, 3, 5)], ids=str
)
def test_a_planted_template_is_found_and_proved_minimal(case):
    sample, monomials = planted(*case, seed=1)
    standing = minimal_template(case[0], sample, case[3])
    assert standing.is_minimal
    assert set(standing.best.terms) == monomials


@pytest.mark.parametrize(
    ("case", "kind"), [((Field.GF2, 10, 100, 3, 12), Gf2Search), ((Field.RATIONAL, 5, 30, 3, 8), RationalSearch)]
)
def test_guessing_alone_finds_a_planted_template(case, kind):
    (sample, monomials), field = planted(*case, seed=2), case[0]
    table = field.table(sample)
    search = kind(evaluate(list(field.monomials(case[1], case[3])), table), table[:, -1], 0)
    assert len(search.first_fit) > len(monomials)
    assert any(step is not None and len(step) == len(monomials) for step in islice(search.guess(), 5000))


def test_each_standing_brackets_the_least_k():
    sample, monomials = planted(Field.GF2, 10, 100, 3, 8, seed=3)
    *early, last = standings(Field.GF2, sample, 3)
    assert all(standing.lower_bound <= len(monomials) <= len(standing.best.terms) for standing in early)
    assert last.is_minimal and not any(standing.is_minimal for standing in early)


def test_a_search_that_is_cut_short_fits_but_is_not_called_minimal():
    sample, _ = planted(Field.GF2, 10, 100, 3, 40, seed=0)
    standing = minimal_template(Field.GF2, sample, 3, seconds=0.1)
    assert standing.best.fits(sample)
    assert not standing.is_minimal


@pytest.mark.parametrize("field", Field)
def test_edge_samples(field):
    points = cube(4)
    nor = LabelledSample.of(points, [int(not any(point)) for point in points])
    assert minimal_template(field, nor, 4).lower_bound == 16
    assert minimal_template(field, nor, 3).best is None
    assert not minimal_template(field, nor, 3).is_minimal
    assert minimal_template(field, LabelledSample.of(points, [0] * 16), 2).best.terms == {}
    assert minimal_template(field, LabelledSample.of([(0,)], [1]), 0).best.terms == {(): 1}


def test_limits_and_defaults():
    wide = LabelledSample.of([(0,) * 60, (1,) * 60], [0, 1])
    with pytest.raises(SampleTooLarge, match="monomials"):
        minimal_template(Field.GF2, wide, 30)
    with pytest.raises(SampleError, match="row 2, column x1: the value is 2"):
        minimal_template(Field.GF2, LabelledSample.of([(0,), (2,)], [0, 1]), 1)
    assert default_rank(Field.GF2, wide) == 2
    assert default_rank(Field.GF2, LabelledSample.of(cube(5), [0] * 32)) == 5
    assert default_rank(Field.RATIONAL, LabelledSample.of(product(range(3), repeat=2), range(9))) == 6


@pytest.mark.parametrize("seed", range(6))
def test_the_two_complete_methods_agree_beyond_enumeration(seed):
    random = Random(seed)
    sample = LabelledSample.of(random.sample(cube(8), 26), random.choices((0, 1), k=26))
    least, table = minimal_template(Field.GF2, sample, 3).lower_bound, Field.GF2.table(sample)
    columns = evaluate(list(Field.GF2.monomials(8, 3)), table)
    for method in ("exhaust_by_blocks", "branching.exhaust"):
        supports, _ = exhausted(Gf2Search(columns, table[:, -1], seed), method, least)
        assert min(map(len, supports)) == least
