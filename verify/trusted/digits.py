"""The value of a formula without variables, to any number of digits."""

from collections.abc import Iterator
from decimal import ROUND_DOWN
from typing import NamedTuple

from flint import arb, ctx, fmpq

from lemmacheck.numerics.certified import decimals
from lemmacheck.numerics.certified.interval import REALS, Interval, to_rational
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.point import Point, Undecided, Undefined
from lemmacheck.verify.trusted.written.lowering import meaning
from lemmacheck.verify.trusted.written.printing import brief
from lemmacheck.verify.trusted.written.tree import Term

MOST_DIGITS = 100_000


class NoValue(Exception):
    """The formula is undefined, or could not be evaluated."""


class Value(NamedTuple):
    """`lower` and `upper` are rounded outward. `digits` is the value cut off after the digits asked for, or empty if
    the bounds do not agree on them."""

    lower: str
    upper: str
    digits: str = ""
    exact: bool = False  # whether the digits are the whole value
    is_sharp: bool = True  # whether the bounds are as close as was asked, as they can be round a value such as 1


def _digits(value: Interval | fmpq, count: int) -> str:
    ends = [value] * 2 if isinstance(value, fmpq) else [to_rational(value.lo), to_rational(value.hi)]
    if ends[0] is None or ends[1] is None:
        lower, upper = (text.partition("e") for text in decimals.outward(value, count + 12))
        width = count + 1 + lower[0].startswith("-")
        agree = lower[2] and lower[2] == upper[2] and lower[0][:width] == upper[0][:width]
        return f"{lower[0][:width]}e{lower[2]}" if agree else ""
    low, high = (decimals.rounded(end, count, ROUND_DOWN) for end in (ends[0], ends[1]))
    return decimals.text(low) if low == high else ""


def _is_sharp(value: Interval | fmpq, count: int) -> bool:
    return isinstance(value, fmpq) or value.width <= abs(value).lo * arb(10) ** -count


def value_from(bounds: Interval | fmpq | None, count: int) -> Value:
    """From the last of the `refinements`, if there was one."""
    if bounds is None or not (isinstance(bounds, fmpq) or bounds.is_bounded):
        raise NoValue("the formula could not be shown to have a value, or its value could not be bounded")
    exact = len(set(decimals.outward(bounds, count))) == 1
    return Value(*decimals.outward(bounds, count + 3), _digits(bounds, count), exact, _is_sharp(bounds, count))


def refinements(written: Term, count: int) -> Iterator[Interval | fmpq]:
    """Ever closer bounds, until that many digits are certain or more precision stops helping. The caller keeps time."""
    try:
        term = Point().value(meaning(written))
    except Undefined as gap:
        raise NoValue(f"{brief(gap.term)} is undefined") from None
    except Undecided:
        return
    best, bits, stalls = REALS, int(count * 3.33) + 40, 0
    while term.op != "num" and stalls < 4 and bits < 400_000 + 20 * count:
        with ctx.workprec(bits):
            span = Evaluator({}).enclose(term)
            stalls = stalls + 1 if span.is_bounded and not span.width < best.width * arb(0.5) else 0
            best &= span
        yield best
        with ctx.workprec(bits):
            if _digits(best, count + 3):
                return
            term = simplify(term, Evaluator({}))
            if term.op != "num" and _is_sharp(best, 2 * count + 10):
                return
        bits *= 2
    if term.op == "num":
        yield term.value
