"""The polynomial template with the fewest terms that satisfies a sample."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from time import monotonic

from lemmacheck.numerics.templates.fields import Field, Monomial, evaluate
from lemmacheck.numerics.templates.gf2_search import Gf2Search
from lemmacheck.numerics.templates.polynomial import FieldPolynomial, PolynomialTemplate
from lemmacheck.numerics.templates.rational_search import RationalSearch
from lemmacheck.numerics.templates.sample import LabelledSample, SampleError, SampleTooLarge
from lemmacheck.numerics.templates.search import Search, Step

MOST_MONOMIALS = 100_000
MOST_ENTRIES = {Field.GF2: 1 << 26, Field.RATIONAL: 500_000}  # rows times monomials
HIGHEST_RANK = 500
_STEPS_PER_GUESS = 2  # counted and not timed, so that a run can be repeated


@dataclass(frozen=True)
class TermBounds:
    """What is known of the least number of terms, among monomials of at most some rank."""

    best: FieldPolynomial | None  # None if no polynomial of that rank fits
    lower_bound: int
    properties: int  # monomials that are not zero on the sample, nor multiples there of one another

    @property
    def is_minimal(self) -> bool:
        return self.best is not None and len(self.best.terms) == self.lower_bound


def default_rank(field: Field, sample: LabelledSample) -> int:
    """The highest that leaves a search in reach. It ignores the labels, as a bound on chance requires."""
    if field is Field.GF2:
        highest, budget = sample.variables, 4096
    else:
        highest, budget = max(len(sample) - 1, 8), min(max(30, 2 * len(sample)), 300)
    budget, rank = min(budget, MOST_ENTRIES[field] // len(sample)), 1
    while rank < highest and field.count_monomials(sample.variables, rank + 1) <= budget:
        rank += 1
    return rank


def _monomials(field: Field, sample: LabelledSample, rank: int) -> list[Monomial]:
    if rank < 0:
        raise SampleError("the rank cannot be negative")
    if field is Field.RATIONAL and rank > HIGHEST_RANK:
        raise SampleTooLarge(f"the rank can be at most {HIGHEST_RANK}")
    most = min(MOST_MONOMIALS, MOST_ENTRIES[field] // len(sample))
    if field.count_monomials(sample.variables, rank) > most:
        raise SampleTooLarge(
            f"rank {rank} in {sample.variables} variables gives more than {most:,} monomials, "
            f"the limit for {len(sample):,} rows"
        )
    return list(field.monomials(sample.variables, rank))


def _checked_fit(field: Field, monomials: list[Monomial], sample: LabelledSample) -> FieldPolynomial:
    if field is Field.GF2:
        fit: FieldPolynomial | None = FieldPolynomial(field, dict.fromkeys(monomials, 1))
    else:
        fit = PolynomialTemplate(field, monomials).model(sample)
    if fit is None or not fit.fits(sample):
        raise ArithmeticError("the search proposed a template that does not fit")
    return fit


def _steps(search: Search, lower_bound: int) -> Iterator[tuple[Step, int]]:
    """Each with a bound: no fit has fewer terms, unless a least one has been given."""
    guesses = search.guess()
    while True:
        level = search.exhaust(lower_bound)
        try:
            while True:
                for _ in range(_STEPS_PER_GUESS):
                    yield next(level), lower_bound
                yield next(guesses), lower_bound
        except StopIteration as finished:
            lower_bound = finished.value + 1
        yield None, lower_bound


def standings(
    field: Field, sample: LabelledSample, rank: int, *, deadline: float = math.inf, seed: int = 0
) -> Iterator[TermBounds]:
    """Ever tighter, until the best is proved minimal or `time.monotonic` passes the deadline."""
    table, monomials = field.table(sample), _monomials(field, sample, rank)
    search: Search = (Gf2Search if field is Field.GF2 else RationalSearch)(
        evaluate(monomials, table), table[:, -1], seed
    )
    if search.first_fit is None:
        yield TermBounds(None, 0, len(search.columns))
        return
    best = _checked_fit(field, [monomials[j] for j in sorted(search.first_fit)], sample)
    standing = TermBounds(best, int(any(sample.labels)), len(search.columns))
    yield standing
    steps = _steps(search, standing.lower_bound)
    while not standing.is_minimal and monotonic() < deadline:
        support, bound = next(steps)
        if support is not None and len(support) < len(best.terms):
            best = _checked_fit(field, [monomials[j] for j in sorted(support)], sample)
            if len(best.terms) < standing.lower_bound:
                raise ArithmeticError("the search found a template that it had ruled out")
        if best is not standing.best or bound > standing.lower_bound:
            standing = replace(standing, best=best, lower_bound=min(bound, len(best.terms)))
            yield standing


def minimal_template(
    field: Field, sample: LabelledSample, rank: int, *, seconds: float = math.inf, seed: int = 0
) -> TermBounds:
    return deque(standings(field, sample, rank, deadline=monotonic() + seconds, seed=seed), maxlen=1)[0]
