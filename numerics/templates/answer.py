"""All that is reported about a sample's least template, as plain data."""

from collections.abc import Iterator
from decimal import ROUND_CEILING
from fractions import Fraction

from flint import fmpq
from msgspec import Struct
from msgspec.structs import replace

from lemmacheck.numerics.certified.decimals import rounded, text
from lemmacheck.numerics.templates.capacity import capacity_bound, coefficient_bits
from lemmacheck.numerics.templates.chance import chance_bound
from lemmacheck.numerics.templates.fields import Field
from lemmacheck.numerics.templates.minimal import TermBounds, default_rank, standings
from lemmacheck.numerics.templates.polynomial import monomial_text
from lemmacheck.numerics.templates.sample import LabelledSample


class TemplateTerm(Struct):
    coefficient: str
    monomial: str
    powers: list[int]  # one for each variable


class Chance(Struct):
    labels: str  # how the random labels are drawn
    bound: str  # rounded up
    eta: str
    significant: bool  # whether the exact bound is below eta


class Answer(Struct, kw_only=True):
    k: int | None = None
    minimal: bool = False
    lower_bound: int | None = None
    fits: bool | None = None  # whether any polynomial of this rank does; None until that is known
    polynomial: str | None = None
    terms: list[TemplateTerm] = []
    field: str
    rank: int
    every_rank: bool  # whether a higher rank would add no monomial
    rows: int
    variables: list[str]
    label: str
    capacity_bound: int | None = None
    coefficient_bits: int | None = None
    chance: Chance | None = None


def _rounded_up(value: Fraction, digits: int) -> str:
    return text(rounded(fmpq(value.numerator, value.denominator), digits, ROUND_CEILING))


def _described(blank: Answer, standing: TermBounds, sample: LabelledSample, eta: Fraction) -> Answer:
    if (fit := standing.best) is None:
        return replace(blank, fits=False)
    names = [name if name.isidentifier() else f"[{name}]" for name in blank.variables]
    k, bits = len(fit.terms), coefficient_bits(fit)
    bound = chance_bound(fit.field, sample, standing.properties, k)
    labels = "fair coin tosses" if fit.field is Field.GF2 else "these labels shuffled"
    return replace(
        blank,
        k=k,
        minimal=standing.is_minimal,
        lower_bound=standing.lower_bound,
        fits=True,
        polynomial=fit.text(names),
        terms=[
            TemplateTerm(str(coefficient), monomial_text(monomial, names), list(map(monomial.count, range(len(names)))))
            for monomial, coefficient in fit.terms.items()
        ],
        capacity_bound=capacity_bound(fit.field, sample.variables, k, blank.rank, bits),
        coefficient_bits=bits,
        chance=Chance(labels, _rounded_up(bound, 3), _rounded_up(eta, 30), bound < eta),
    )


def answers(
    field: Field, sample: LabelledSample, rank: int | None, eta: Fraction, *, deadline: float, seed: int = 0
) -> Iterator[Answer]:
    """Each is true as it stands, and tighter than the one before."""
    rank = default_rank(field, sample) if rank is None else rank
    every_rank = field is Field.GF2 and rank >= sample.variables
    *variables, label = sample.names
    blank = Answer(
        field=field.value,
        rank=sample.variables if every_rank else rank,
        every_rank=every_rank,
        rows=len(sample),
        variables=variables,
        label=label,
    )
    yield blank
    for standing in standings(field, sample, rank, deadline=deadline, seed=seed):
        yield _described(blank, standing, sample, eta)
