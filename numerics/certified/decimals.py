"""Decimal text for the ends of intervals."""

from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from flint import arb, fmpq

from lemmacheck.numerics.certified.interval import Interval, to_rational


def rounded(value: fmpq, digits: int, rounding: str) -> Decimal:
    context = Context(prec=digits, rounding=rounding, Emax=MAX_EMAX, Emin=MIN_EMIN)
    return context.divide(Decimal(str(value.p)), Decimal(str(value.q)))


def text(number: Decimal) -> str:
    """Never padded with zeros, which would read as digits of the value."""
    return format(number, "f" if -6 <= number.adjusted() < len(number.as_tuple().digits) else "e")


def _end(end: arb, digits: int, rounding: str) -> str:
    if not end.is_finite():
        return "inf" if end > 0 else "-inf"
    exact = to_rational(end)
    if exact is not None:
        return text(rounded(exact, digits, rounding))
    middle, radius, exponent = end.mid_rad_10exp(digits)
    mantissa = rounded(fmpq(middle - radius if rounding == ROUND_FLOOR else middle + radius), digits, rounding)
    return f"{format(mantissa, 'e').partition('e')[0]}e{exponent + mantissa.adjusted()}"


def outward(value: Interval | fmpq, digits: int) -> tuple[str, str]:
    """A lower and an upper bound, each with at most that many significant digits."""
    if isinstance(value, fmpq):
        return text(rounded(value, digits, ROUND_FLOOR)), text(rounded(value, digits, ROUND_CEILING))
    return _end(value.lo, digits, ROUND_FLOOR), _end(value.hi, digits, ROUND_CEILING)
