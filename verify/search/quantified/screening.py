"""Sampling that spares the provers the candidates that are plainly false, and simple numbers to try."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from random import Random

from flint import arb, fmpq

from lemmacheck.verify.search.sampling.balls import YES, Columns, SamplePoint
from lemmacheck.verify.search.sampling.region import Region
from lemmacheck.verify.search.shapes import is_slow
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.core import Statement, Values
from lemmacheck.verify.trusted.terms.logic import all_of, negate
from lemmacheck.verify.trusted.terms.tree import Expr, folded, number, product, total

_SPREADS = (1, 3, 12, 100)


def value_of(term: Expr, point: SamplePoint | None = None) -> arb:
    return Columns({x: [value] for x, value in (point or {}).items()}, 1).values(term)[0]


def computed(values: Values | Mapping[Expr, Expr], point: SamplePoint | None = None) -> SamplePoint:
    return {x: value_of(value, point) for x, value in dict(values).items()}


def neat(term: Expr) -> Expr:
    """As a person would write it: no zero terms, and pi/2 for 1/2*pi."""
    args = list(map(neat, term.args))
    if term.op in ("add", "neg"):
        return total(args) if term.op == "add" else -args[0]
    if term.op == "div" and args[0].op == "neg":
        return -(args[0].args[0] / args[1])
    if term.op != "mul":
        return folded(term.op, *args, value=term.value) if args else term
    joined = product(args)
    if joined.op != "mul" or joined.args[0].op != "num":
        return joined
    weight = joined.args[0].value
    size = product([number(abs(weight.p)), *joined.args[1:]]) / number(weight.q)
    return size if weight > 0 else -size


@lru_cache(maxsize=64)
def sampled(case: Case, variables: frozenset[Expr], seed: int, count: int) -> tuple[Region, tuple[SamplePoint, ...]]:
    """Points of the case on many scales, `count` tries on each."""
    region, random = Region(case, variables), Random(seed)
    batches = [region.feasible(region.sample(count, random, spread)) for spread in _SPREADS]
    return region, tuple(batch.point(row) for batch in batches for row in range(batch.count))


def failures(
    statement: Statement, seed: int, extra: Iterable[SamplePoint] = ()
) -> tuple[list[SamplePoint], list[SamplePoint]]:
    """Sampled points at which the statement is false, and the others. Extra points are first moved into its region."""
    names, case = frozenset(statement.variables), statement.region()
    if case.is_evidently_empty:
        return [], []
    region, samples = sampled(case, names, seed, 3 if is_slow(*statement.links) else 16)
    moved = region.feasible(region.completed([{x: point.get(x, arb(1)) for x in names} for point in extra]))
    points = [*map(moved.point, range(moved.count)), *samples]
    truths = Columns.at(*points).truth(negate(all_of(*statement.links)))
    false, others = (
        [p for p, t in zip(points, truths, strict=True) if (t == YES) == wanted] for wanted in (True, False)
    )
    return false, others


def simplest_between(lo: fmpq, hi: fmpq) -> fmpq:
    """The fraction with the least denominator strictly between the two."""
    if lo < 0:
        return fmpq(0) if hi > 0 else -simplest_between(-hi, -lo)
    whole = lo.floor()
    if whole + 1 < hi:
        return fmpq(whole + 1)
    if lo == whole:
        return whole + fmpq(1, (1 / (hi - whole)).floor() + 1)
    return whole + 1 / simplest_between(1 / (hi - whole), 1 / (lo - whole))


def roundest_between(lo: fmpq, hi: fmpq) -> fmpq:
    """A decimal of few digits near the middle, which is geometric if the two differ greatly in size."""
    if hi <= 0:
        return -roundest_between(-hi, -lo)
    if lo < 0:
        return fmpq(0)
    if lo > 0 and hi > 1000 * lo:
        return fmpq(10) ** int(((arb(lo) * hi).log() / arb(100).log() + 0.5).mid().floor().fmpz())
    middle = (lo + hi) / 2
    unit = fmpq(10) ** int((arb(hi - lo).log() / arb(10).log()).mid().ceil().fmpz())
    while 4 * abs((nearest := (middle / unit + fmpq(1, 2)).floor() * unit) - middle) > hi - lo:
        unit /= 10
    return nearest
