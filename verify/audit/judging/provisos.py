"""The conditions that an author may take for granted, such as 1 - eta*L >= 0 or delta <= 1.

Some condition makes nearly any step true, so only those are offered that the step's own spelling suggests."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, permutations

from flint import fmpq

from lemmacheck.verify.audit.judging.conditions import Proviso
from lemmacheck.verify.audit.judging.forms import StepAssertion, closed, open_parts, summands
from lemmacheck.verify.audit.judging.trials import Trials
from lemmacheck.verify.search.theories.refute.arrays import Numbers
from lemmacheck.verify.trusted.written.notation import chain
from lemmacheck.verify.trusted.written.operations import make
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import ONE, REAL, ZERO, Term, number

_SMALL = ("eps", "vareps", "delta", "eta", "gamma", "rho", "alpha", "beta", "theta", "tau", "p", "q", "h")
_COUNTS = frozenset("nNTKdmkt")
_SUPPORT = (12, 20, 25)  # examples that one condition must leave, and two, and three
_MOST_PAIRED = 6


def _brackets(assertion: StepAssertion) -> Iterator[Term]:
    """That a factor which is written as a difference, or is a logarithm, is not negative."""
    for part, around in (pair for side in assertion[::2] for pair in open_parts(side)):
        for inner in part.args[: 1 if part.op == "pow" else None] if part.op in ("mul", "div", "pow") else ():
            is_difference = inner.op == "add" and {sign for sign, _ in summands(inner)} == {1, -1}
            is_negated = inner.op == "neg" and inner.args[0].op == "dot"
            if inner.sort == REAL and inner.free:
                if is_difference or is_negated or inner.op in ("log", "log2"):
                    yield closed(chain(inner, ">=", ZERO), around)


def _sizes(trials: Trials, assertion: StepAssertion, step: StepAssertion) -> Iterator[Term]:
    """A bound on a letter that stands only once would be the step over again, unless the bound is 1."""
    counts = Counter(x for side in assertion[::2] for x, _ in open_parts(side) if x.op == "var" and x.sort == REAL)
    letters = [x for x in counts if not x.random and not x.value.name.startswith(("atom", "first_", "last_"))]
    whole = [x for x in letters if x.value.name in trials.nature.integers or x.value.name in _COUNTS]
    small = [x for x in letters if x not in whole and x.value.name.startswith(_SMALL)]
    is_bare = any(not side.free for side in step[::2]) and any(side.op == "var" for side in step[::2])
    if is_bare:
        return
    yield from (chain(x, "<=", ONE) for x in small)
    yield from (chain(x, ">=", ONE) for x in whole)
    yield from (chain(x, ">=", number(k)) for k in (2, 3) for x in whole if counts[x] > 1)
    yield from (chain(x, "<=", number(fmpq(1, 2))) for x in small if counts[x] > 1)
    recurring = [x for x in letters if counts[x] > 1][:_MOST_PAIRED]
    yield from (chain(make("mul", x, y), "<=", ONE) for x in small for y in recurring if y not in (*small, *whole))
    pairs = permutations((x for x in recurring if x in whole), 2)
    yield from (chain(x, "<=", y) for x, y in pairs)
    yield from (chain(x, "<=", y) for x in recurring for y in recurring if (x.value.name, y.value.name) == ("mu", "L"))


class Provisos:
    """For a core of the step, in the examples that are `given`."""

    def __init__(self, trials: Trials, core: StepAssertion, step: StepAssertion, given: Numbers) -> None:
        terms = dict.fromkeys([*_brackets(core), *(() if core.is_equation else _sizes(trials, core, step))])
        options = (Proviso((x,), trials.margins(x) > 0) for x in terms if plain(x) is not plain(step.weak))
        self._given, self._options = given, [each for each in options if (given & ~each.meets).any()]

    def excluding(self, faults: Numbers, tested: Numbers) -> tuple[Term, ...] | None:
        """The fewest conditions that no faulty example meets, and enough of the tested ones do."""
        faults, tested = faults & self._given, tested & self._given
        if not faults.any():
            return ()
        useful = [each for each in self._options if (faults & ~each.meets).any()]
        for count, support in enumerate(_SUPPORT, 1):
            for chosen in combinations(useful[: 24 // count], count):
                meets = chosen[0].meets & chosen[count // 2].meets & chosen[-1].meets
                if not (faults & meets).any() and (tested & meets).sum() >= support:
                    terms = tuple(term for each in chosen for term in each.terms)
                    if len({frozenset(term.args) for term in terms}) == count:  # unlike m <= n and n <= m
                        return terms
        return None
