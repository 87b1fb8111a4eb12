"""The two sides of a comparison at an exact point, as the certified figures of a record."""

from collections.abc import Mapping
from contextlib import suppress
from decimal import ROUND_HALF_EVEN, Decimal
from typing import Literal, NamedTuple

from flint import arb, ctx

from lemmacheck.numerics.certified.decimals import outward, rounded
from lemmacheck.numerics.certified.interval import REALS, Empty, to_rational
from lemmacheck.reports.record import Comparison, Figure
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.point import precisions
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import Exhibit
from lemmacheck.verify.trusted.terms.applications import with_bodies
from lemmacheck.verify.trusted.terms.tree import Expr, node, substitute, subterms
from lemmacheck.verify.trusted.written.lowering import in_kernel_form, tidied
from lemmacheck.verify.trusted.written.printing import to_text
from lemmacheck.verify.trusted.written.tree import REAL, Term

SHORT_DIGITS = 6  # of a figure's text; its bounds have as many more
_MOST_CERTIFIED_DIGITS, _MOST_SAMPLED_DIGITS = 40, 12
_UNKNOWN = "?"


class Sides(NamedTuple):
    measured: Expr
    claimed: Expr
    bound: Literal["upper", "lower", "exact"]
    is_strict: bool = False

    @property
    def margin(self) -> Expr:
        gap = self.measured - self.claimed
        return {"upper": -gap, "lower": gap, "exact": -node("abs", gap)}[self.bound]


def sides_of(link: Term, values: Mapping[Expr, Expr]) -> Sides | None:
    """With these values put in. The right side is the claimed one, unless only the left is a constant."""
    if link.op != "chain" or link.value == ("!=",) or any(side.sort != REAL for side in link.args):
        return None
    left, right = (tidied(substitute(side, values)) if values else side for side in map(in_kernel_form, link.args))
    flipped = (right.free and not left.free) or (left.op == "num" and right.op != "num")
    bound: Literal["upper", "lower"] = "upper" if ("<" in link.value[0]) != bool(flipped) else "lower"
    measured, claimed = (right, left) if flipped else (left, right)
    return Sides(measured, claimed, "exact" if link.value == ("==",) else bound, "=" not in link.value[0])


def concrete_sides(link: Term, printed: Mapping[Expr, Expr], found: Conclusion | None) -> Sides | None:
    """With the printed constants put in, and the values and functions that the conclusion gives."""
    values = {**printed, **(found.chosen if found else {})}
    sides = sides_of(link, values)
    if sides and found and isinstance(found.ground, Exhibit):
        measured, claimed = (with_bodies(side, found.ground.bodies) for side in sides[:2])
        return sides._replace(measured=measured, claimed=claimed)
    return sides


def _is_worth_simplifying(term: Expr) -> bool:
    """A network's normal form can take hundreds of megabytes, but no precision settles a floor at a whole number."""
    return term.size < 100 or (term.size < 2000 and any(part.op in ("floor", "ceil") for part in subterms(term)))


def _figure(term: Expr, digits: int = SHORT_DIGITS) -> Figure:
    value, more_bits = REALS, 4 * (digits - SHORT_DIGITS)
    for attempt, bits in enumerate(precisions(term)[:4]):
        if attempt == 1 and _is_worth_simplifying(term):
            term = simplify(term, Evaluator({}))
        with ctx.workprec(bits), suppress(Empty):
            value = Evaluator({}).enclose(term)
            if value.width <= abs(value).lo * arb((1, (-20 if bits < 64 else -44) - more_bits)):
                break
    lower, upper = outward(term.value if term.op == "num" else value, digits + SHORT_DIGITS)
    if term.op == "num" and (term.value.q == 1 or (lower != upper and term.value.q < 13)) and abs(term.value) < 10**6:
        return Figure(lower=lower, upper=upper, text=str(term.value))
    text = _short(value.middle) if value.is_bounded else _UNKNOWN
    if digits > SHORT_DIGITS and value.width <= abs(value).lo / 10**digits and (middle := to_rational(value.middle)):
        text = f"{rounded(middle, digits, ROUND_HALF_EVEN):g}"
        text = text if "e" in text or "." not in text else text.rstrip("0").rstrip(".")
    if value.is_bounded and not value.width <= abs(value).lo / 10**5:
        # Too few digits are known for a single number to stand for it.
        is_tiny = 0 in value.signs and value.width < 1e-6
        text = "about 0" if is_tiny else "between {} and {}".format(*outward(value, 4))
    return Figure(lower=lower, upper=upper, text=text)


def _short(value: arb) -> str:
    return f"{float(value):.6g}" if value.is_zero() or 1e-300 < abs(value) < 1e300 else value.str(6, radius=False)


def _digits_that_differ(claimed: Figure, margin: Figure) -> int:
    """How many it takes to tell the sides apart; 0 if they may be equal."""
    with suppress(ArithmeticError):
        size, low, high = map(Decimal, (claimed.upper, margin.lower, margin.upper))
        if size and low and high and (low > 0) == (high > 0):
            return size.adjusted() - min(low.adjusted(), high.adjusted()) + 1
    return 0


def compare(sides: Sides, point: dict[Expr, Expr], *, certified: bool, is_short: bool = False) -> Comparison | None:
    """None where a side is too large to write, or could not be enclosed. Unless the texts are to be short, sides that
    differ get the digits that show it."""
    measured, claimed, margin = (substitute(term, point) for term in (sides.measured, sides.claimed, sides.margin))
    bound, found = _figure(claimed), _figure(measured)
    if _UNKNOWN in (bound.text, found.text):
        return None
    room = _figure(margin)
    needed, most = _digits_that_differ(bound, room), _MOST_CERTIFIED_DIGITS if certified else _MOST_SAMPLED_DIGITS
    digits = needed if SHORT_DIGITS < needed <= most and not is_short else SHORT_DIGITS
    if digits > SHORT_DIGITS:
        bound, found = _figure(claimed, digits), _figure(measured, digits)
    positive = not bound.lower.startswith("-") and bound.lower.strip("0.") != ""
    return Comparison(
        bound=sides.bound,
        strict=sides.is_strict,
        claimed=bound,
        measured=found,
        ratio=_figure(measured / claimed, digits + (digits > SHORT_DIGITS)) if positive else None,
        margin=room,
        point={x.value: to_text(value) for x, value in point.items()},
        basis="certified" if certified else "sampled",
    )
