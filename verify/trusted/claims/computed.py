"""The values that a paper's code computes, as terms."""

from decimal import Decimal
from fractions import Fraction

from flint import arb, fmpq

from lemmacheck.numerics.certified import decimals
from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.verify.trusted.written.notation import shown
from lemmacheck.verify.trusted.written.operations import make
from lemmacheck.verify.trusted.written.tree import Term, number

Computed = int | Fraction | fmpq | arb | Interval
_DIGITS = 30


def term_for(name: str, value: object, position: int) -> Term:
    """An enclosure becomes a constant of which the kernel knows the bounds alone, so that any verdict holds for every
    value between them. The position keeps two values with the same bounds apart."""
    if isinstance(value, int | Fraction | fmpq):
        return number(fmpq(int(value.numerator), int(value.denominator)))
    if not isinstance(value, arb | Interval):
        kind = type(value).__name__
        raise TypeError(f"the value computed for {name} is a {kind}, not an int, a Fraction, an arb or an Interval")
    span = Interval.of(value) if isinstance(value, arb) else value
    if not span.is_bounded or not span.lo <= span.hi:
        raise ValueError(f"the enclosure computed for {name} is unbounded or empty")
    if (exact := span.rational()) is not None:
        return number(exact)
    ends = (
        shown("decimal", number(fmpq(*Decimal(text).as_integer_ratio())), text=text)
        for text in decimals.outward(span, _DIGITS)
    )
    return make("between", *ends, number(position))
