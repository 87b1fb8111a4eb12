"""Simple exact numbers near a computed one."""

from collections.abc import Callable, Iterator

from flint import arb, fmpq, fmpz, fmpz_mat

from lemmacheck.numerics.certified.interval import to_rational
from lemmacheck.verify.trusted.terms.functions import log, sqrt
from lemmacheck.verify.trusted.terms.tree import PI, E, Expr, number


def convergents(value: fmpq) -> Iterator[fmpq]:
    (p, q), (next_p, next_q) = (fmpz(0), fmpz(1)), (fmpz(1), fmpz(0))
    while True:
        whole = value.floor()
        (p, q), (next_p, next_q) = (next_p, next_q), (whole * next_p + p, whole * next_q + q)
        yield fmpq(next_p, next_q)
        if value == whole:
            return
        value = 1 / (value - whole)


def roundings(value: arb, most_digits: int) -> list[fmpq]:
    """Ever closer rationals, the simplest first: short fractions, then decimals."""
    exact = to_rational(value.mid())
    if exact is None or exact == 0:
        return [] if exact is None else [exact]
    magnitude = int((abs(value).mid().log() / arb.const_log10()).mid().floor().fmpz())
    decimals = []
    for digits in range(most_digits):
        unit = fmpq(10) ** (magnitude - digits)
        decimals += sorted(((exact / unit).floor() * unit, (exact / unit).ceil() * unit), key=lambda d: abs(d - exact))
    short = [fmpq((exact * q + fmpq(1, 2)).floor(), q) for q in (1, 2, 3, 4, 5, 6, 8)] if abs(magnitude) < 3 else []
    close = [c for c, _ in zip(convergents(exact), range(8), strict=False) if abs(c - exact) < abs(exact) / 10**12]
    return list(dict.fromkeys([*short, *decimals[:6], *close[:1], *decimals[6:]]))


def short_fraction(value: arb, bits: int) -> Expr | None:
    exact = to_rational(value.mid())
    for near in convergents(exact) if exact is not None else ():
        if near.height_bits() > bits // 3:
            break
        if abs(value - near) < arb((1, -bits)) * (1 + abs(value)):
            return number(near)
    return None


def _quadratic(value: arb, bits: int) -> Expr | None:
    if not abs(value) < 1000 or bits < 40:
        return None
    weights = [(value**k * arb((1, bits))).mid().floor().fmpz() for k in range(3)]
    c, b, a, residue = fmpz_mat([[*(int(j == k) for j in range(3)), weights[k]] for k in range(3)]).lll().tolist()[0]
    if a == 0 or max(map(abs, (a, b, c, residue))) > 2 ** (bits // 5) or b * b <= 4 * a * c:
        return None
    centre, root = fmpq(-b, 2 * a), sqrt(fmpq(b * b - 4 * a * c, 4 * a * a))
    return centre + root if value > centre else centre - root


_SHAPES: list[tuple[Callable[[arb], arb], Callable[[Expr], Expr]]] = [
    (lambda v: v, lambda x: x),
    (lambda v: v / arb.pi(), lambda x: x * PI),
    (arb.log, lambda x: E**x),
    (arb.exp, log),
    (lambda v: v / arb.const_e(), lambda x: x * E),
    (lambda v: v * arb.const_e(), lambda x: x / E),
    (lambda v: v / arb.const_log2(), lambda x: x * log(2)),
    (lambda v: v * arb.const_log2(), lambda x: x / log(2)),
    (lambda v: v * arb.pi(), lambda x: x / PI),
    (lambda v: v * v / arb.pi(), lambda x: sqrt(x * PI)),
    (lambda v: v * v * arb.pi(), lambda x: sqrt(x / PI)),
    (lambda v: v * v * arb.const_e(), lambda x: sqrt(x / E)),
    (lambda v: v**3, lambda x: x ** fmpq(1, 3)),
]


def closed_forms(value: arb, bits: int) -> Iterator[Expr]:
    """Formulas that agree with the value to about that many bits."""
    sign = -1 if value < 0 else 1
    for recognise in (short_fraction, _quadratic):
        for forward, back in _SHAPES:
            inner = forward(abs(value).mid())
            found = (
                recognise(inner, bits)
                if inner.is_finite() and (abs(inner) > 1e-6 or forward is _SHAPES[0][0])
                else None
            )
            if found is not None:
                yield back(found) if sign > 0 else -back(found)
