"""Working precision that rises as cancellation demands."""

from collections.abc import Callable

from flint import arb, ctx

MOST_BITS = 1 << 20
_GUARD = 24


def bits_for(digits: int) -> int:
    if not 1 <= digits <= 100_000:
        raise ValueError("the number of digits must lie between 1 and 100,000")
    return digits * 10 // 3 + 4


def refined(compute: Callable[[], arb], bits: int, lost: float = 0) -> arb:
    """A ball with that many correct bits, unless precision stops helping. `lost` is a guess at the cancellation."""
    precision, previous = bits + int(lost) + _GUARD, arb.nan()
    while precision <= MOST_BITS:
        with ctx.workprec(precision):
            value = compute()
        accuracy = value.rel_accuracy_bits()
        if value.is_exact() or accuracy >= bits or (value.is_finite() and value.rad() * 2 > previous.rad()):
            return value
        precision, previous = precision + (bits - accuracy + _GUARD if accuracy > 0 else precision), value
    return previous
