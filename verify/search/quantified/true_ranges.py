"""For a false statement: a bound on one variable under which it is true."""

from typing import NamedTuple

from flint import arb, fmpq

from lemmacheck.numerics.certified.interval import to_rational
from lemmacheck.verify.search.quantified.screening import computed, failures, roundest_between
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.sampling.balls import SamplePoint
from lemmacheck.verify.search.tactics.networks.layered import has_layers
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.kernel.core import Counterexample, Statement, Values
from lemmacheck.verify.trusted.terms.logic import at_most, is_integer
from lemmacheck.verify.trusted.terms.tree import Expr, number

_DIGITS = 4

_MOST_INPUTS = 3


class Range(NamedTuple):
    x: Expr
    side: int  # 1 if the bound is an upper one
    bound: Expr
    conclusion: Conclusion


def _narrowed(statement: Statement, x: Expr, side: int, bound: fmpq) -> Statement:
    return statement._replace(givens=(*statement.givens, at_most(*(x, number(bound))[::side])))


def _level(point: SamplePoint, x: Expr, side: int) -> fmpq | None:
    level = to_rational(point[x].mid())
    return None if level is None or level.height_bits() > 300 else side * level


def _widest(
    solver: Solver, statement: Statement, x: Expr, side: int, false: list[SamplePoint], true: list[SamplePoint]
) -> fmpq | None:
    """The widest bound that sampling cannot fault. Levels are values of side*x."""
    whole = is_integer(x) in statement.region().facts
    worst = min(false, key=lambda point: (side * point[x]).mid())
    bad = _level(worst, x, side)
    below = [
        level for point in true if (level := _level(point, x, side)) is not None and bad is not None and level < bad
    ]
    if bad is None or not below:
        return None
    low, good = min(below), None
    for _ in range(60):
        solver.check_time()
        if bad - low <= (1 if whole else max(abs(bad), fmpq(1, 1000)) / 10**_DIGITS):
            break
        # A wide gap is halved by its decades.
        reach = int(max(abs(bad), fmpq(1)).ceil())
        decades = len(str((-low / reach).floor())) if low < 0 else 0
        middle = fmpq(-(10 ** (len(str(reach)) + decades // 2))) if decades > 4 else roundest_between(low, bad)
        middle = max(low + 1, fmpq(middle.floor())) if whole else middle
        edge = [point | {x: arb(side * middle)} for point in (worst, *true[:8])]
        if failures(_narrowed(statement, x, side, side * middle), solver.seed, edge)[0]:
            bad = middle
        else:
            low = good = middle
    return None if good is None else side * good


def true_range(solver: Solver, statement: Statement, witness: Values) -> Range | None:
    """Integer variables come first, as a referee asks first for which n or d a claim holds."""
    # Each of a network's many inputs would take all the time that there is.
    if len(statement.variables) > _MOST_INPUTS and any(map(has_layers, statement.links)):
        return None
    known = [computed(witness)]
    names = sorted(statement.variables, key=lambda x: is_integer(x) not in statement.region().facts)
    for x, side in ((x, side) for x in names for side in (1, -1)):
        for _ in range(3):
            false, true = failures(statement, solver.seed, known)
            bound = _widest(solver, statement, x, side, false, true) if false else None
            found = None if bound is None else solver.ordinary(_narrowed(statement, x, side, bound), 0)
            if bound is None or found is None:
                break
            if found.status == "proved":
                return Range(x, side, number(bound), found)
            if isinstance(found.evidence, Counterexample):
                known.append(computed(found.evidence.point))
    return None
