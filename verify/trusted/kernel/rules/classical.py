"""Results that every reference has: the relations in a function's entry, and the sums of a few series."""

from collections.abc import Callable
from typing import NamedTuple

from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.rules.ranges import inside
from lemmacheck.verify.trusted.kernel.step import Step, require, require_terms
from lemmacheck.verify.trusted.terms.calculus import undefined, untrue
from lemmacheck.verify.trusted.terms.doubt import either
from lemmacheck.verify.trusted.terms.function_entry import KnownRelation
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS, atan, cos, exp, log, sin
from lemmacheck.verify.trusted.terms.logic import FALSE, TRUE, all_of, at_most, is_integer, less, negate, unequal
from lemmacheck.verify.trusted.terms.tree import ONE, OO, Expr, is_infinite, node, substitute

_MOST_SKIPPED = 100


class Classical(Step, frozen=True):
    """One of the relations in the entry of the term's function: an equal term takes its place, or a bound is added."""

    term: Expr
    choice: int
    hints: tuple[Expr, ...] = ()
    is_bound: bool = False  # whether the choice is among the entry's bounds

    @property
    def known(self) -> KnownRelation:
        entry = FUNCTIONS[self.term.op]
        return (entry.bounds if self.is_bound else entry.relations)(*self.term.args, *self.hints)[self.choice]

    def subcases(self, case: Case) -> list[Case]:
        require_terms(self.term, *self.hints)
        require(self.term.op in FUNCTIONS, "not a function of the table")
        condition, value, relation = self.known
        doubt = either(case.undefined(self.term, *self.hints, value), untrue(condition, case.defined))
        bound = (at_most if "=" in relation else less)(*(self.term, value)[:: -1 if ">" in relation else 1])
        result = case.replacing({self.term: value}) if relation == "==" else case.adding(bound)
        return [case.adding(doubt), result]

    def trusted(self) -> tuple[str, ...]:
        return (f"a classical relation for {'powers' if self.term.op == 'pow' else self.term.op}",)


class SeriesLaw(NamedTuple):
    """Where the condition is true, terms whose j-th and next have that ratio add up to their first times the total."""

    condition: Expr
    ratio: Callable[[Expr], Expr]  # defined for all whole j >= 0
    total: Expr


# Each takes the series' parameters. The totals need not be defined everywhere, since the rule asks where they are.
SERIES: dict[str, Callable[..., SeriesLaw]] = {
    "geometric": lambda z: SeriesLaw(all_of(less(-1, z), less(z, 1)), lambda j: z, 1 / (1 - z)),
    "exponential": lambda z: SeriesLaw(TRUE, lambda j: z / (j + 1), exp(z)),
    "cosine": lambda z: SeriesLaw(TRUE, lambda j: -(z**2) / ((2 * j + 1) * (2 * j + 2)), cos(z)),
    "sine": lambda z: SeriesLaw(unequal(z, 0), lambda j: -(z**2) / ((2 * j + 2) * (2 * j + 3)), sin(z) / z),
    "logarithmic": lambda z: SeriesLaw(
        all_of(at_most(-1, z), less(z, 1), unequal(z, 0)), lambda j: z * (j + 1) / (j + 2), -log(1 - z) / z
    ),
    "arctangent": lambda z: SeriesLaw(
        all_of(at_most(z**2, 1), unequal(z, 0)), lambda j: -(z**2) * (2 * j + 1) / (2 * j + 3), atan(z) / z
    ),
    "odd logarithmic": lambda z: SeriesLaw(
        all_of(less(z**2, 1), unequal(z, 0)), lambda j: z**2 * (2 * j + 1) / (2 * j + 3), node("atanh", z) / z
    ),
    "binomial": lambda z, a: SeriesLaw(
        all_of(less(-1, z), less(z, 1)), lambda j: z * (a - j) / (j + 1), node("pow", 1 + z, a)
    ),
}


class KnownSeries(Step, frozen=True):
    """A series is one of `SERIES`, as the ratio of its terms shows. It also shows that the series has a value."""

    term: Expr
    name: str
    parameters: tuple[Expr, ...]
    x: Expr
    skipped: int = 0  # terms of the known series that come before this one's first

    @property
    def value(self) -> Expr:
        body, bound, lower, _ = self.term.args
        first, *later = (substitute(body, {bound: lower + k}) for k in range(-self.skipped, 1))
        whole = node("mul", first, SERIES[self.name](*self.parameters).total)
        return node("add", whole, *(-early for early in [first, *later][:-1])) if later else whole

    def subcases(self, case: Case) -> list[Case]:
        require_terms(*self.parameters)
        require(self.term.op == "sum" and self.term.args[3] is OO and not is_infinite(self.term.args[2]), "no series")
        require(not any(self.x in parameter.free for parameter in self.parameters), "a parameter holds the index")
        require(0 <= self.skipped <= _MOST_SKIPPED, "too many terms are skipped")
        body, bound, lower = *self.term.args[:2], self.term.args[2] - self.skipped
        within, law = inside(case, node("sum", body, bound, lower, OO), self.x), SERIES[self.name](*self.parameters)
        now, after = (substitute(body, {bound: place}) for place in (self.x, self.x + 1))
        gaps = case.undefined(lower, self.value, *self.parameters), untrue(is_integer(lower)), untrue(law.condition)
        return [
            case.adding(either(*gaps)),
            within.adding(either(undefined(now), undefined(after), unequal(after, law.ratio(self.x - lower) * now))),
            case.replacing({node("singular", self.term): FALSE, self.term: self.value}),
        ]

    def trusted(self) -> tuple[str, ...]:
        return (f"the sum of the {self.name} series",)


class BinomialTheorem(Step, frozen=True):
    """A sum whose terms are scale * binomial(n, j) * a^j * b^(n - j), for j from 0 to n, is scale * (a + b)^n."""

    term: Expr
    scale: Expr
    a: Expr
    b: Expr
    x: Expr

    @property
    def value(self) -> Expr:
        lower, upper = self.term.args[2:]
        return node("mul", self.scale, node("pow", self.a + self.b, upper - lower))

    def subcases(self, case: Case) -> list[Case]:
        constants = self.scale, self.a, self.b
        require_terms(*constants)
        require(self.term.op == "sum" and self.term in case.defined, "not a sum that the facts need")
        body, bound, lower, upper = self.term.args
        require(not is_infinite(lower) and not is_infinite(upper), "the range is not finite")
        require(not any(self.x in constant.free for constant in constants), "a constant holds the index")
        within, j = inside(case, self.term, self.x), self.x - lower
        powers = (
            node("pow", base, count) for base, count in ((self.a, j), (self.b, upper - self.x)) if base is not ONE
        )
        expected = node("mul", self.scale, node("binomial", upper - lower, j), *powers)
        return [
            case.adding(either(case.undefined(*constants), less(upper, lower))),
            within.adding(unequal(substitute(body, {bound: self.x}), expected)),
            case.replacing({self.term: self.value}),
        ]

    def trusted(self) -> tuple[str, ...]:
        return ("the binomial theorem",)


class BinomialTail(Step, frozen=True):
    """Chernoff's bound on a sum of scale * binomial(n, j) * a^j * b^(n - j) over some of the j from 0 to n.

    Each term only gains from a factor t^(j - m) >= 1, and the binomial theorem then sums them all.
    """

    term: Expr
    scale: Expr
    n: Expr
    a: Expr
    b: Expr
    t: Expr
    side: int  # 1 if t >= 1 and m is the first j; -1 if t <= 1 and m is the last
    x: Expr

    @property
    def bound(self) -> Expr:
        whole = node("pow", node("add", node("mul", self.a, self.t), self.b), self.n)
        return node("div", node("mul", self.scale, whole), self.t ** self.term.args[2 if self.side > 0 else 3])

    def subcases(self, case: Case) -> list[Case]:
        constants = scale, n, a, b, t = self.scale, self.n, self.a, self.b, self.t
        require_terms(*constants)
        require(self.term.op == "sum" and self.term in case.defined and self.side in (1, -1), "not a needed sum")
        body, bound, lower, upper = self.term.args
        require(not is_infinite(lower) and not is_infinite(upper), "the range is not finite")
        require(not any(self.x in constant.free for constant in constants), "a constant holds the index")
        signs = (at_most(0, term) for term in (scale, n, a, b, lower, n - upper, self.side * (t - 1)))
        powers = (node("pow", base, count) for base, count in ((a, self.x), (b, n - self.x)) if base is not ONE)
        expected = node("mul", scale, node("binomial", n, self.x), *powers)
        return [
            case.adding(either(case.undefined(*constants), negate(all_of(is_integer(n), less(0, t), *signs)))),
            inside(case, self.term, self.x).adding(unequal(substitute(body, {bound: self.x}), expected)),
            case.adding(at_most(self.term, self.bound)),
        ]

    def trusted(self) -> tuple[str, ...]:
        return ("the binomial theorem",)
