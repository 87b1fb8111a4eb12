"""Polynomial templates, and the polynomials in their images."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpq

from lemmacheck.numerics.templates.fields import Field, Monomial, evaluate
from lemmacheck.numerics.templates.sample import Exact, LabelledSample


def monomial_text(monomial: Monomial, names: Sequence[str]) -> str:
    factors = (names[x] if power == 1 else f"{names[x]}^{power}" for x, power in Counter(monomial).items())
    return "*".join(factors) or "1"


@dataclass(frozen=True)
class FieldPolynomial:
    field: Field
    terms: Mapping[Monomial, Exact]  # the coefficients that are not zero

    def fits(self, sample: LabelledSample) -> bool:
        """By evaluation on every row, whatever found the polynomial."""
        table = self.field.table(sample)
        coefficients = self.field.array([list(self.terms.values())])
        values = (coefficients.T * evaluate(list(self.terms), table)).sum(axis=0)
        return bool(np.all((values % 2 if self.field is Field.GF2 else values) == table[:, -1]))

    def text(self, names: Sequence[str]) -> str:
        parts: list[str] = []
        for monomial, coefficient in self.terms.items():
            factors = [str(abs(coefficient))] if abs(coefficient) != 1 or not monomial else []
            factors += [monomial_text(monomial, names)] if monomial else []
            sign = ("-" if coefficient < 0 else "") if not parts else "- " if coefficient < 0 else "+ "
            parts.append(sign + "*".join(factors))
        return " ".join(parts) or "0"


@dataclass(frozen=True)
class PolynomialTemplate:
    """theta_1 s_1 + ... + theta_k s_k, for the monomials s_j."""

    field: Field
    monomials: Sequence[Monomial]

    def model(self, sample: LabelledSample) -> FieldPolynomial | None:
        """A polynomial of the image that fits the sample, if there is one."""
        table = self.field.table(sample)
        reduced, pivots = self.field.echelon(np.vstack([evaluate(self.monomials, table), table[:, -1]]))
        label = len(self.monomials)
        if label in pivots:
            return None
        values = {self.monomials[column]: reduced[row, label] for row, column in enumerate(pivots)}
        terms = {
            monomial: Fraction(int(value.p), int(value.q)) if isinstance(value, fmpq) else Fraction(int(value))
            for monomial, value in values.items()
            if value != 0
        }
        return FieldPolynomial(self.field, terms)

    def satisfies(self, sample: LabelledSample) -> bool:
        return self.model(sample) is not None

    def is_universal(self, sample: LabelledSample) -> bool:
        """The image holds 0 and each monomial, so the labels and all the monomials must vanish."""
        return not any(sample.labels) and bool(np.all(evaluate(self.monomials, self.field.table(sample)) == 0))


def interpolating_template(field: Field, sample: LabelledSample) -> PolynomialTemplate:
    """As many monomials as the sample has pairs, which fit any labels on its inputs.

    Monomials are taken in graded order and kept if independent of those before. A multiple of one that was passed over
    is dependent too, so only multiples of the kept ones are tried.
    """
    table = field.table(sample)
    kept: list[Monomial] = [()]
    newest = kept
    while len(kept) < len(sample):
        candidates = kept + sorted(
            {tuple(sorted((*monomial, x))) for monomial in newest for x in range(sample.variables)}
        )
        _, pivots = field.echelon(evaluate(candidates, table))
        newest = [candidates[column] for column in pivots[len(kept) :]]
        kept = kept + newest
    return PolynomialTemplate(field, kept)
