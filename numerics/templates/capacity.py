"""The capacity (VC dimension) of the polynomials with few terms: a bound by counting, and the exact value."""

from itertools import combinations

import numpy as np

from lemmacheck.numerics.templates.fields import Field, evaluate, subsets_up_to
from lemmacheck.numerics.templates.polynomial import FieldPolynomial
from lemmacheck.numerics.templates.sample import SampleTooLarge, cube

MOST_VARIABLES = 4


def coefficient_bits(polynomial: FieldPolynomial) -> int:
    """log M for an M-field that holds the coefficients: over the rationals, a sign, a numerator and a denominator."""
    if polynomial.field is Field.GF2:
        return 1
    values = polynomial.terms.values()
    numerator = max((value.numerator.bit_length() for value in values), default=0)
    return 1 + numerator + max(((value.denominator - 1).bit_length() for value in values), default=0)


def capacity_bound(field: Field, variables: int, terms: int, rank: int, bits: int = 1) -> int:
    """The whole part of min(k (r log(n+1) + log M), k (n log(r+1) + log M), P(r) log M)."""
    rank = min(rank, variables) if field is Field.GF2 else rank
    choices: int = min((variables + 1) ** rank, (rank + 1) ** variables) ** terms
    return min(choices.bit_length() - 1 + terms * bits, field.count_monomials(variables, rank) * bits)


def vc_dimension(variables: int, terms: int, rank: int) -> int:
    """Of the polynomials over GF(2) with at most this many terms and this rank, on the Boolean cube."""
    if variables > MOST_VARIABLES:
        raise SampleTooLarge(f"the exact VC dimension is computed for at most {MOST_VARIABLES} variables")
    points = Field.GF2.array(cube(variables))
    bits = 1 << np.arange(len(points))
    monomials = (evaluate(list(Field.GF2.monomials(variables, rank)), points) @ bits).tolist()
    functions = np.zeros(1, np.int64)
    for _ in range(min(terms, len(monomials))):
        functions = np.unique(functions[:, None] ^ np.array([0, *monomials]))

    def is_shattered(subset: tuple[int, ...]) -> bool:
        traces = np.zeros(1 << len(points), np.bool_)
        traces[functions & sum(subset)] = True
        return bool(np.count_nonzero(traces) == 1 << len(subset))

    largest = subsets_up_to(len(monomials), terms).bit_length() - 1
    return next(size for size in range(largest, -1, -1) if any(map(is_shattered, combinations(bits.tolist(), size))))
