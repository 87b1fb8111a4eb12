"""Antiderivatives that are incomplete gamma or beta functions, recognised by the factors of the integrand."""

from collections.abc import Iterator
from contextlib import suppress

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative
from lemmacheck.verify.trusted.terms.function_entry import builder
from lemmacheck.verify.trusted.terms.functions import cos, exp, sin
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, subterms, total

beta, betainc, gammainc_upper = map(builder, ("beta", "betainc", "gammainc_upper"))
_LARGEST_BODY = 60


def _constant(term: Expr, x: Expr, within: Case) -> Expr | None:
    tidy = simplify(term, within)
    return None if x in tidy.free else tidy


def _growth(body: Expr, u: Expr, x: Expr, within: Case) -> tuple[Expr, Expr]:
    """The integrand with respect to u, and its logarithmic derivative in u."""
    density = body / derivative(u, x)
    return density, simplify(derivative(density, x) / density / derivative(u, x), within)


def _as_gamma(body: Expr, u: Expr, x: Expr, within: Case) -> Expr | None:
    """If the integrand is c u^(a - 1) exp(-u) du."""
    density, growth = _growth(body, u, x, within)
    a = _constant(1 + u * (growth + 1), x, within)
    scale = a and _constant(density / (u ** (a - 1) * exp(-u)), x, within)
    return a and scale and -scale * gammainc_upper(a, u)


def _as_beta(body: Expr, u: Expr, x: Expr, within: Case) -> Expr | None:
    """If the integrand is c u^(a - 1) (1 - u)^(b - 1) du."""
    density, growth = _growth(body, u, x, within)
    line = simplify(u * (1 - u) * growth, within)  # a - 1 - (a + b - 2)u
    if (slope := _constant(derivative(line, x) / derivative(u, x), x, within)) is None:
        return None
    a = _constant(1 + line - slope * u, x, within)
    b = a and simplify(2 - slope - a, within)
    if not a or not b or not within.signs(a) == within.signs(b) == interval.POSITIVE:
        return None
    rest = cos(*u.args[0].args) ** 2 if u.op == "pow" and u.args[0].op == "sin" else 1 - u
    scale = _constant(density / (u ** (a - 1) * rest ** (b - 1)), x, within)
    return scale and scale * beta(a, b) * betainc(a, b, u)


def gamma_antiderivative(within: Case, body: Expr, x: Expr) -> Expr | None:
    inner = (-part.args[0] for part in subterms(body) if part.op == "exp" and x in part.free)
    with suppress(NoDerivative):
        found = (_as_gamma(body, u, x, within) for u in inner if within.signs(u) == interval.POSITIVE)
        return next(filter(None, found), None) if body.size <= _LARGEST_BODY else None
    return None


def _candidates(body: Expr, x: Expr, within: Case) -> Iterator[Expr | None]:
    yield gamma_antiderivative(within, body, x)
    for part in subterms(body):
        if x not in part.free:
            continue
        if part.op in ("sin", "cos"):
            yield _as_beta(body, sin(part.args[0]) ** 2, x, within)
        elif part.op == "add" and (fixed := total([arg for arg in part.args if x not in arg.free])) is not ZERO:
            for u in (simplify(share, within) for share in (1 - part / fixed, 1 - fixed / part)):
                if within.signs(u) == within.signs(simplify(1 - u, within)) == interval.POSITIVE:
                    yield _as_beta(body, u, x, within)


def special_antiderivative(within: Case, body: Expr, x: Expr) -> Expr | None:
    with suppress(NoDerivative):
        return next(filter(None, _candidates(body, x, within)), None) if body.size <= _LARGEST_BODY else None
    return None
