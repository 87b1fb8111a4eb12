"""The identities that bring each function to its normal form, and the front door to normal forms."""

from collections.abc import Callable
from typing import TypeVar

from flint import arb, fmpq, fmpz

from lemmacheck.numerics.certified import interval
from lemmacheck.numerics.certified.interval import Empty, Signs
from lemmacheck.verify.trusted.kernel.algebra.normal_form import (
    Algebra,
    Context,
    OutOfAtoms,
    Product,
    TooHard,
    constant,
)
from lemmacheck.verify.trusted.terms.calculus import untrue
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS, branches, cos, exp, gamma, log, sin, sqrt
from lemmacheck.verify.trusted.terms.logic import unequal
from lemmacheck.verify.trusted.terms.tree import (
    BINDERS,
    ONE,
    OO,
    PI,
    ZERO,
    E,
    Expr,
    fresh,
    integer_value,
    is_infinite,
    node,
    number,
    substitute,
)

T = TypeVar("T")
_MOST_TERMS_TO_UNROLL = 300
_LARGEST_SHIFT = 12
_SINES = {  # of these multiples of pi
    fmpq(0): ZERO,
    fmpq(1, 12): (sqrt(6) - sqrt(2)) / 4,
    fmpq(1, 10): (sqrt(5) - 1) / 4,
    fmpq(1, 6): ONE / 2,
    fmpq(1, 4): sqrt(2) / 2,
    fmpq(3, 10): (sqrt(5) + 1) / 4,
    fmpq(1, 3): sqrt(3) / 2,
    fmpq(5, 12): (sqrt(6) + sqrt(2)) / 4,
    fmpq(1, 2): ONE,
}


def with_normal_form(term: Expr, context: Context, read: Callable[[Algebra, Product], T]) -> T:
    """Each call starts afresh, so that no result depends on earlier ones."""

    def run(room: int) -> T:
        algebra = Algebra(context, room, _convert)
        value = algebra.convert(term)
        if algebra.mixed_roots:
            flattened, algebra = algebra.term(value), Algebra(context, room, _convert)
            value = algebra.convert(flattened)
        return read(algebra, value)

    try:
        try:
            return run(16)
        except OutOfAtoms:
            return run(400)
    except Empty as error:
        raise TooHard from error


def simplify(term: Expr, context: Context) -> Expr:
    """The normal form, or the term itself if that is out of reach."""
    try:
        return term if not term.args else with_normal_form(term, context, Algebra.term)
    except TooHard:
        return term


def factorise(term: Expr, context: Context) -> tuple[fmpq, list[tuple[Expr, fmpq, Signs]]]:
    """The coefficient, and each factor with its power and possible signs."""
    return with_normal_form(
        term, context, lambda _, value: (value.coefficient, [(f.term, p, f.signs) for f, p in value.powers.items()])
    )


def _convert(algebra: Algebra, term: Expr) -> Product:
    op, args = term.op, term.args
    if not args:
        return algebra.atom(term)
    if op in BINDERS:
        return _binder(algebra, term)
    if op == "piecewise":
        return _branch(algebra, term)
    if op == "network":
        return algebra.atom(node(op, args[0], *(algebra.term(algebra.convert(arg)) for arg in args[1:])))
    values = [algebra.convert(arg) for arg in args]
    match op:
        case "add":
            return algebra.add(*values)
        case "mul":
            return algebra.multiply(*values)
        case "neg":
            return _negated(values[0])
        case "div":
            return algebra.multiply(values[0], algebra.power(values[1], fmpq(-1)))
        case "pow":
            return _power(algebra, *values)
    entry = FUNCTIONS[op]
    if entry.exact and not values[0].powers and (exact := entry.exact(values[0].coefficient)) is not None:
        return algebra.convert(exact)
    if op in _SPECIAL:
        return _SPECIAL[op](algebra, op, values[0])
    if entry.definition:
        return algebra.convert(entry.definition(*args))
    return _applied(algebra, op, values)


def _applied(algebra: Algebra, op: str, values: list[Product]) -> Product:
    """By what the function's entry says."""
    entry = FUNCTIONS[op]
    if entry.reflection is not None and values[0].coefficient < 0:
        return algebra.add(constant(entry.reflection), _negated(_applied(algebra, op, [_negated(values[0])])))
    args = list(map(algebra.term, values))
    simpler = entry.explicit(*args) if entry.explicit else None
    return algebra.convert(simpler) if simpler else _branch(algebra, node(op, *args))


def _negated(value: Product) -> Product:
    return Product(-value.coefficient, value.powers)


def _is_positive(value: Product) -> bool:
    return value.coefficient > 0 and all(factor.signs == interval.POSITIVE for factor in value.powers)


def _lone_atom(value: Product) -> Expr | None:
    """The atom of which the value is a rational multiple."""
    lone = len(value.powers) == 1 and next(iter(value.powers.values())) == 1
    return next(iter(value.powers)).term if lone else None


def _branch(algebra: Algebra, term: Expr) -> Product:
    for condition, value in branches(term) or ():
        if not algebra.context.may_hold(untrue(condition)):
            return algebra.convert(value)
    if term.op in ("min", "max"):
        term = node(term.op, *sorted(term.args, key=lambda arg: arg.order))
    return algebra.atom(term)


def _power(algebra: Algebra, base: Product, exponent: Product) -> Product:
    if not exponent.powers:
        return algebra.power(base, exponent.coefficient)
    if _is_positive(base):
        return _exp(algebra, "exp", algebra.multiply(exponent, _log(algebra, "log", base)))
    if base.coefficient == 0 and _is_positive(exponent):
        return base
    return algebra.atom(node("pow", algebra.term(base), algebra.term(exponent)))


def _exp(algebra: Algebra, op: str, exponent: Product) -> Product:
    factors = []
    for part in algebra.summands(exponent):
        weight, shape = part.coefficient, algebra.term(Product(fmpq(1), part.powers))
        if shape.op == "neg":
            weight, shape = -weight, -shape
        if shape is ONE:
            base = algebra.atom(E)
        elif shape.op == "log":
            base = algebra.convert(shape.args[0])
        elif shape.op == "lambertw" and 0 not in algebra.context.signs(shape.args[0]):
            base = algebra.convert(shape.args[0] / shape)
        elif shape.op == "loggamma":
            base = algebra.convert(gamma(shape.args[0]))
        elif weight.height_bits() > 6:
            # As a power of exp(shape), this would have an enormous degree.
            base, weight = algebra.atom(exp(abs(weight) * shape)), weight / abs(weight)
        else:
            base = algebra.atom(exp(shape))
        factors.append(algebra.power(base, weight))
    return algebra.multiply(*factors)


def _log(algebra: Algebra, op: str, argument: Product) -> Product:
    if argument.coefficient == 0:
        raise TooHard
    parts = []
    for factor, power in algebra.split_nonnegative(argument, nonzero=True).items():
        inner = factor.term
        if inner.op == "exp" or inner is E:
            value = algebra.convert(inner.args[0] if inner.args else ONE)
        elif inner.op == "gamma" and algebra.context.signs(inner.args[0]) == interval.POSITIVE:
            value = algebra.atom(node("loggamma", inner.args[0]))
        else:
            value = algebra.atom(log(inner))
        parts.append(algebra.multiply(constant(power), value))
    return algebra.add(*parts)


def _absolute(algebra: Algebra, op: str, argument: Product) -> Product:
    sizes = [
        Product(fmpq(1), {factor: power}) if power.p % 2 == 0 else algebra.power(algebra.absolute(factor), power)
        for factor, power in argument.powers.items()
    ]
    return algebra.multiply(constant(abs(argument.coefficient)), *sizes)


def _sine_of_turn(multiple: fmpq) -> Expr:
    """sin(multiple * pi)."""
    half_turns = multiple.floor()
    angle = min(multiple - half_turns, 1 - multiple + half_turns)
    value = _SINES.get(angle) or (sin(angle * PI) if angle < fmpq(1, 4) else cos((fmpq(1, 2) - angle) * PI))
    return -value if half_turns % 2 else value


def _wave(algebra: Algebra, op: str, angle: Product) -> Product:
    parts = algebra.summands(angle)
    if not parts:
        return constant(int(op == "cos"))
    weight = parts[0].coefficient
    if len(parts) == 1 and _lone_atom(angle) is PI:
        value = _sine_of_turn(weight if op == "sin" else weight + fmpq(1, 2))
        if value is not node(op, algebra.term(angle)) and value is not node(op, weight * PI):
            return algebra.convert(value)
    elif 1 < len(parts) <= 3 or (len(parts) == 1 and weight.q == 1 and 1 < weight <= 8):
        first = parts[0] if len(parts) > 1 else Product(fmpq(1), parts[0].powers)
        a, b = algebra.term(first), algebra.term(algebra.add(angle, _negated(first)))
        return algebra.convert(sin(a) * cos(b) + cos(a) * sin(b) if op == "sin" else cos(a) * cos(b) - sin(a) * sin(b))
    elif angle.coefficient < 0:
        mirrored = _wave(algebra, op, _negated(angle))
        return _negated(mirrored) if op == "sin" else mirrored
    inner = algebra.term(angle)
    if inner.op in ("asin", "atan"):
        x = inner.args[0]
        sine, cosine = (x, sqrt(1 - x**2)) if inner.op == "asin" else (x / sqrt(1 + x**2), 1 / sqrt(1 + x**2))
        return algebra.convert(sine if op == "sin" else cosine)
    if op == "sin":
        return algebra.atom(sin(inner))

    def square() -> Product:
        sine = algebra.atom(sin(inner))
        return algebra.add(constant(1), _negated(algebra.multiply(sine, sine)))

    return algebra.atom(cos(inner), square)


def _arc(algebra: Algebra, op: str, argument: Product) -> Product:
    for angle in (factor.term.args[0] for factor in argument.powers if op == "atan" and factor.term.op == "sin"):
        is_principal = all(algebra.context.signs(PI / 2 + end) <= interval.NONNEGATIVE for end in (angle, -angle))
        if is_principal and algebra.convert(node("tan", angle)) == argument:
            return algebra.convert(angle)
    if argument.coefficient < 0:
        return _negated(_arc(algebra, op, _negated(argument)))
    inner = algebra.term(argument)
    if not inner.free:
        twelfths = (algebra.context.enclose(node(op, inner)).ball() * 12 / arb.pi()).unique_fmpz()
        if twelfths is not None and abs(twelfths) <= (6 if op == "asin" else 5):
            angle = fmpq(twelfths, 12) * PI
            if algebra.convert(node(op[1:], angle) - inner).coefficient == 0:
                return algebra.convert(angle)
    if op == "atan" and inner.op == "num" and inner.value.height_bits() <= 16:
        return _prime_angles(algebra, inner.value)
    return algebra.atom(node(op, inner))


def _prime_angles(algebra: Algebra, slope: fmpq) -> Product:
    """The arctangent through those of the Gaussian primes in q + p*i, so that Machin's formula and its kin cancel."""
    real, imaginary, parts, rest = slope.q, slope.p, [], arb(slope).atan()
    for prime, count in (real**2 + imaginary**2).factor():
        if prime == 2:
            continue
        a, b = prime, (prime - 1).sqrtmod(prime)
        while a * a > prime:
            a, b = b, a % b
        # Now a^2 + b^2 is the prime (Cornacchia). As p and q are coprime, only one of a + b*i and a - b*i divides.
        weight = count if (imaginary * a - real * b) % prime == 0 else -count
        parts.append(algebra.multiply(constant(weight), algebra.atom(node("atan", number(fmpq(b, a))))))
        rest -= weight * arb(fmpq(b, a)).atan()
    quarters = (4 * rest / arb.pi()).unique_fmpz()
    if quarters is None:
        raise TooHard
    return algebra.add(*parts, algebra.convert(fmpq(quarters, 4) * PI))


def _gamma(algebra: Algebra, op: str, argument: Product) -> Product:
    """Gamma or digamma, shifted until the constant in its argument lies in (0, 1], or as near as stays positive."""
    inner = algebra.term(argument)
    offset = sum((part.coefficient for part in algebra.summands(argument) if not part.powers), fmpq(0))
    if any(power < 0 for power in argument.powers.values()):
        return algebra.atom(node(op, inner))
    if -_LARGEST_SHIFT < offset <= 0:
        above = node(op, inner + 1)
        return algebra.convert(above / inner if op == "gamma" else above - 1 / inner)
    if 1 < offset <= _LARGEST_SHIFT and _is_positive(algebra.convert(inner - 1)):
        below = node(op, inner - 1)
        return algebra.convert((inner - 1) * below if op == "gamma" else below + 1 / (inner - 1))
    if op == "gamma" and inner.op == "num" and fmpq(1, 2) < offset < 1:
        return algebra.convert(PI / (sin(PI * inner) * gamma(1 - inner)))
    return algebra.atom(node(op, inner))


def _staircase(algebra: Algebra, op: str, argument: Product) -> Product:
    def is_whole(part: Product) -> bool:
        return part.coefficient.q == 1 and all(
            power.q == 1
            and power > 0
            and (factor.term.op in ("floor", "ceil") or not algebra.context.may_hold(node("fractional", factor.term)))
            for factor, power in part.powers.items()
        )

    parts = algebra.summands(argument)
    rest = algebra.add(*(part for part in parts if not is_whole(part)))
    return algebra.add(*filter(is_whole, parts), algebra.atom(node(op, algebra.term(rest))))


def _lambertw(algebra: Algebra, op: str, argument: Product) -> Product:
    term = node(op, algebra.term(argument))
    for factor, power in argument.powers.items():
        if factor.term.op == "exp":
            w = power * factor.term.args[0]
            if algebra.context.signs(w + 1) <= interval.NONNEGATIVE:
                if algebra.convert(w * exp(w) - term.args[0]).coefficient == 0:
                    return algebra.convert(w)
    if not term.free:
        for guess in (fmpz(-1), algebra.context.enclose(term).ball().unique_fmpz()):
            if guess is not None and -1 <= guess < 64:
                if algebra.convert(int(guess) * exp(guess) - term.args[0]).coefficient == 0:
                    return constant(int(guess))
    return algebra.atom(term)


_SPECIAL: dict[str, Callable[[Algebra, str, Product], Product]] = {
    "exp": _exp,
    "log": _log,
    "abs": _absolute,
    "sin": _wave,
    "cos": _wave,
    "asin": _arc,
    "atan": _arc,
    "gamma": _gamma,
    "digamma": _gamma,
    "floor": _staircase,
    "ceil": _staircase,
    "lambertw": _lambertw,
}


def _split_factors(term: Expr, bound: Expr) -> tuple[Expr, Expr]:
    """The factors that are free of the bound variable, and the others."""
    if bound not in term.free:
        return term, ONE
    if term.op not in ("mul", "div", "neg"):
        return ONE, term
    fixed, moving = zip(*(_split_factors(arg, bound) for arg in term.args), strict=True)
    if term.op == "neg":
        return -fixed[0], moving[0]
    return _rebuilt(term.op, fixed), _rebuilt(term.op, moving)


def _rebuilt(op: str, parts: tuple[Expr, ...]) -> Expr:
    kept = [part for k, part in enumerate(parts) if part is not ONE or (op == "div" and k == 0)]
    return node(op, *kept) if len(kept) > 1 else kept[0] if kept else ONE


def _without_constant_factor(algebra: Algebra, op: str, body: Expr, bound: Expr, places: list[Expr]) -> Product | None:
    """Also sums the series of k^-s and of r^k, which converge since the term is defined."""
    fixed, moving = _split_factors(body, bound)
    if fixed is not ONE and not algebra.context.may_hold(untrue(unequal(fixed, 0))):
        return algebra.convert(node("mul", fixed, node(op, moving, bound, *places)))
    first = integer_value(places[0])
    if op != "sum" or places[1] is not OO or first is None or abs(first) > _MOST_TERMS_TO_UNROLL:
        return None
    inverted = body.op == "div" and body.args[0] is ONE
    power = body.args[1] if inverted else body
    if power.op != "pow":
        return None
    base, exponent = power.args
    if base is bound and bound not in exponent.free and first > 0:
        head = node("sum", body, bound, ONE, number(first - 1))
        return algebra.convert(node("zeta", exponent if inverted else -exponent) - head)
    if exponent in (bound, -bound) and bound not in base.free:
        ratio = 1 / base if inverted == (exponent is bound) else base
        return algebra.convert(ratio**first / (1 - ratio))
    return None


def _binder(algebra: Algebra, term: Expr) -> Product:
    body, bound = term.args[:2]
    places = [place if is_infinite(place) else algebra.term(algebra.convert(place)) for place in term.args[2:]]
    if term.op in ("sum", "product"):
        first, last = map(integer_value, places)
        if first is not None and last is not None and last - first < _MOST_TERMS_TO_UNROLL:
            items = [algebra.convert(substitute(body, {bound: number(k)})) for k in range(first, last + 1)]
            return algebra.add(*items) if term.op == "sum" else algebra.multiply(*items)
    if term.op == "integral" and places[0] is places[1]:
        return constant(0)
    if term.op in ("sum", "integral") and (pulled := _without_constant_factor(algebra, term.op, body, bound, places)):
        return pulled
    renamed = fresh("t", body.free - bound.free)
    value = algebra.atom(node(term.op, substitute(body, {bound: renamed}), renamed, *places))
    if term.op == "rootof":
        algebra.remember(term, value)
        vanishing = [f for f, power in algebra.convert(substitute(body, {bound: term})).powers.items() if power > 0]
        if len(vanishing) == 1:
            algebra.declare_zero(vanishing[0])
    return value
