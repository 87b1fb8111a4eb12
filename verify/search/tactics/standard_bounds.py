"""The inequalities that authors use without comment. None is taken on trust: each is proved wherever it is used."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lemmacheck.verify.search.tactics.lemmas import Matching, match
from lemmacheck.verify.trusted.syntax.reading import parse_condition, parse_term
from lemmacheck.verify.trusted.terms.logic import TRUE, at_most
from lemmacheck.verify.trusted.terms.tree import Expr, substitute
from lemmacheck.verify.trusted.written.lowering import meaning

_STIRLING = "(x - 1/2)*log(x - 1) - x + 1"  # about (x - 1)!, since the normal form writes n! as gamma(n + 1)
# By operation: a pattern, which side of it the bound is on, the bound, and where it holds. The crudest come first.
_TABLE = {
    "exp": [
        ("exp(r*log(x))", ">=", "1 + r*(x - 1)", "x > 0 and r >= 1"),
        ("exp(r*log(x))", ">=", "1 + r*(x - 1)", "x > 0 and r <= 0"),
        ("exp(r*log(x))", "<=", "1 + r*(x - 1)", "x > 0 and 0 <= r <= 1"),
        ("exp(x)", ">=", "0", ""),
        ("exp(x)", ">=", "1 + x", ""),
        ("exp(x)", "<=", "1/(1 - x)", "x < 1"),
        ("exp(x)", "<=", "1 + x + x^2", "x <= 1"),
        ("exp(x)", "<=", "1 + x + x^2/2", "x <= 0"),
        ("exp(x)", ">=", "1 + x + x^2/2", "x >= 0"),
    ],
    "log": [
        ("log(x)", "<=", "x - 1", "x > 0"),
        ("log(x)", ">=", "1 - 1/x", "x > 0"),
        ("log(x)", ">=", "2*(x - 1)/(x + 1)", "x >= 1"),
        ("log(x)", "<=", "2*(x - 1)/(x + 1)", "0 < x <= 1"),
        ("log(x)", "<=", "(x - 1/x)/2", "x >= 1"),
        ("log(x)", ">=", "(x - 1/x)/2", "0 < x <= 1"),
    ],
    "abs": [("abs(sin(x))", "<=", "1", ""), ("abs(sin(x))", "<=", "abs(x)", "")],
    "sin": [
        ("sin(x)", "<=", "x", "x >= 0"),
        ("sin(x)", ">=", "2*x/pi", "0 <= x <= pi/2"),
        ("sin(x)", ">=", "x - x^3/6", "x >= 0"),
    ],
    "cos": [
        ("cos(x)", ">=", "1 - x^2/2", ""),
        ("cos(x)", "<=", "1 - 2*x^2/pi^2", "-pi <= x <= pi"),
        ("cos(x)", "<=", "exp(-x^2/2)", "-pi/2 <= x <= pi/2"),
    ],
    "cosh": [("cosh(x)", ">=", "exp(x)/2", ""), ("cosh(x)", "<=", "exp(x^2/2)", "")],
    "tanh": [("tanh(x)", "<=", "x", "x >= 0"), ("tanh(x)", ">=", "x - x^3/3", "x >= 0")],
    "atan": [("atan(x)", "<=", "x", "x >= 0"), ("atan(x)", ">=", "x - x^3/3", "x >= 0")],
    "erf": [("erf(x)", "<=", "2*x/sqrt(pi)", "x >= 0")],
    "erfc": [
        ("erfc(x)", "<=", "exp(-x^2)", "x >= 0"),
        ("erfc(x)", "<=", "exp(-x^2)/(x*sqrt(pi))", "x > 0"),
        ("erfc(x)", ">=", "2*x*exp(-x^2)/((1 + 2*x^2)*sqrt(pi))", "x >= 0"),
    ],
    "loggamma": [
        ("loggamma(x)", ">=", f"{_STIRLING} + log(2*pi)/2", "x > 1"),
        ("loggamma(x)", "<=", f"{_STIRLING} + 1", "x >= 2"),
        ("loggamma(x)", "<=", f"{_STIRLING} + log(2*pi)/2 + 1/(12*(x - 1))", "x > 1"),
    ],
    "binomial": [
        ("binomial(n, k)", ">=", "(n/k)^k", "n in Z and k in Z and 1 <= k <= n"),
        ("binomial(n, k)", "<=", "n^k/factorial(k)", "n in Z and k in Z and 1 <= k <= n"),
    ],
    "digamma": [
        ("digamma(x)", "<=", "log(x) - 1/(2*x)", "x > 0"),
        ("digamma(x)", ">=", "log(x) - 1/x", "x > 0"),
        ("digamma(x)", ">=", "log(x) - 1/(2*x) - 1/(12*x^2)", "x > 0"),
    ],
}


class Standard(NamedTuple):
    pattern: Expr
    side: int  # 1 if the bound is above
    bound: Expr
    givens: Expr

    @property
    def conclusion(self) -> Expr:
        return at_most(*(self.pattern, self.bound)[:: self.side])


class BoundUse(NamedTuple):
    standard: Standard
    values: Matching
    term: Expr

    @property
    def bound(self) -> Expr:
        return substitute(self.standard.bound, self.values)

    @property
    def givens(self) -> Expr:
        return substitute(self.standard.givens, self.values)


@cache
def _about(op: str) -> list[Standard]:
    return [
        Standard(
            meaning(parse_term(pattern)),
            1 if relation == "<=" else -1,
            meaning(parse_term(bound)),
            meaning(parse_condition(givens)) if givens else TRUE,
        )
        for pattern, relation, bound, givens in _TABLE.get(op, ())
    ]


def standards() -> list[Standard]:
    return [standard for op in _TABLE for standard in _about(op)]


def uses(term: Expr) -> Iterator[BoundUse]:
    for standard in _about(term.op) if term.free else ():
        if (values := match(standard.pattern, term, {})) is not None:
            yield BoundUse(standard, values, term)
