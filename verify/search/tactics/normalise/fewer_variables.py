"""Fewer variables: a goal that depends on some of them only through one combination is restated in that."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations

from flint import arb

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.search.sampling.balls import Column, Columns
from lemmacheck.verify.search.shapes import affine_in, is_slow, parts, transcendentals
from lemmacheck.verify.search.subgoal import MAIN, Approach, Subgoal, Tactic
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.trusted.kernel.algebra.identities import factorise, simplify
from lemmacheck.verify.trusted.kernel.algebra.normal_form import TooHard
from lemmacheck.verify.trusted.kernel.case import affine
from lemmacheck.verify.trusted.kernel.rules.logic import Forget
from lemmacheck.verify.trusted.kernel.rules.rewriting import ChangeVariable, Increasing, Replace
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.arranging import sides
from lemmacheck.verify.trusted.terms.functions import exp, log
from lemmacheck.verify.trusted.terms.logic import SIGNS, TRUE, at_most, is_integer, less
from lemmacheck.verify.trusted.terms.tree import Expr, by_name, fresh, linear_parts, node, product, total

_ROWS = range(3, 8)  # the first samples are special values
_NUDGE = arb((1, -56))
_DIFFICULTY = 14  # on the scale of `approaches`
_AGREEMENT = 1e-11
_SIGNED = (interval.POSITIVE, interval.NEGATIVE)
Gradient = dict[Expr, Column]


class _Slopes:
    """Differences at a few samples."""

    def __init__(self, samples: Columns, names: list[Expr]) -> None:
        self._here = here = samples.rows([row for row in _ROWS if row < samples.count])
        self._beside = {
            x: Columns(here.variables | {x: [value + _NUDGE for value in here.variables[x]]}, here.count) for x in names
        }

    def of(self, term: Expr) -> Gradient:
        values = self._here.values(term)
        return {
            x: [moved - value for moved, value in zip(beside.values(term), values, strict=True)]
            for x, beside in self._beside.items()
            if x in term.free
        }


def _are_parallel(f: Gradient, g: Gradient, x: Expr, y: Expr) -> bool:
    if x not in f or y not in f:  # it has cancelled between the two sides
        return False
    pairs = [(a * d, b * c) for a, b, c, d in zip(f[x], f[y], g[x], g[y], strict=True) if a * d != 0 or b * c != 0]
    return len(pairs) > 1 and not any(abs(p - q) > _AGREEMENT * abs(p) for p, q in pairs)


def _monomials(goal: Subgoal) -> list[Expr]:
    """The target's summands, if they are a few positive products of powers with moving exponents."""
    summands = list(linear_parts(goal.term))
    has_power = any(
        part.op == "exp" and any(inner.op == "log" and inner.free for inner in parts(part)) for part in parts(goal.term)
    )
    context = goal.study.region.case
    suits = has_power and 2 < len(summands) < 6 and all(context.signs(part) == interval.POSITIVE for part in summands)
    return summands if suits else []


def _combinations(goal: Subgoal) -> Iterator[Expr]:
    yield from (part for part in parts(goal.term)[:-1] if len(part.free) > 1 and part.op in ("add", "mul", "div"))
    for x, y in combinations(by_name(goal.target.free), 2):
        yield from (x * y, x / y, x + y, x - y)
    yield from (a / b for a, b in combinations(_monomials(goal), 2))


def _inverse(goal: Subgoal, combination: Expr, x: Expr, new: Expr) -> Expr | None:
    """x, given that the combination is the new variable."""
    context = goal.study.region.case
    if line := affine(combination, x):
        return (new - line[1]) / line[0] if context.signs(line[0]) in _SIGNED else None
    if context.signs(x) == context.signs(combination) == interval.POSITIVE:
        line = affine_in(simplify(log(combination), context), log(x))
        if line and x not in line[0].free | line[1].free and context.signs(line[0]) in _SIGNED:
            return exp((log(new) - line[1]) / line[0])
    return None


def renamings(goal: Subgoal) -> Iterator[Approach]:
    names = by_name(goal.target.free)
    if not 1 < len(names) <= 8 or is_slow(goal.target):
        return
    slopes, options = _Slopes(goal.study.samples, names), []
    targets = slopes.of(goal.term), slopes.of(node("div", *sides(goal.term)))
    for combination in dict.fromkeys(_combinations(goal)):
        own = slopes.of(combination)
        for x in own:
            gone = max(([y for y in own if y is not x and _are_parallel(f, own, x, y)] for f in targets), key=len)
            if gone:
                options.append((combination, x, frozenset(gone)))
    new = fresh("v", goal.case.variables)
    for combination, x, absent in sorted(options, key=lambda option: (-len(option[2]), option[0].size))[:6]:
        if through := _inverse(goal, combination, x, new):
            is_positive = goal.study.region.case.signs(combination) == interval.POSITIVE
            step = ChangeVariable(x, through, new, combination, less(0, new) if is_positive else TRUE)
            yield Approach(_DIFFICULTY, partial(_rename, step=step, absent=absent))
            return


def _rename(goal: Subgoal, step: ChangeVariable, absent: frozenset[Expr]) -> Proof | None:
    def go_on(tidy: Subgoal) -> Proof | None:
        return tidy.solve() if not absent <= tidy.target.free else None

    def tidied(renamed: Subgoal) -> Proof | None:
        tactic = in_ratios(renamed, go_on) if renamed.is_inequality else None
        return tactic(renamed) if tactic else simplified(renamed, go_on)

    if is_integer(step.old) in goal.case.facts:
        return goal.by(Forget((is_integer(step.old),)), MAIN, then=partial(_rename, step=step, absent=absent))
    return goal.by(step, MAIN, [{step.old: step.through_new}], tidied)


def whole_exponents(goal: Subgoal) -> Tactic | None:
    """With n = w^(2s + d), a rate such as n^(s/(2s + d)) becomes w^s, and the normal form relates all such powers."""
    context, new = goal.study.region.case, fresh("w", goal.case.variables)
    for power in parts(*goal.case.facts):
        for x in by_name(power.free) if power.op == "exp" else ():
            line = affine_in(simplify(power.args[0], context), log(x))
            if not line or x in line[0].free or is_integer(x) in goal.case.facts:
                continue
            with suppress(TooHard):
                below = product(
                    [term for term, order, _ in factorise(line[0], context)[1] if order == -1 and term.free]
                )
                if below.free and context.signs(below) == context.signs(x) == interval.POSITIVE:
                    at_least_one = context.signs(x - 1) <= interval.NONNEGATIVE
                    fact = at_most(1, new) if at_least_one else less(0, new)
                    step = ChangeVariable(x, exp(below * log(new)), new, exp(log(x) / below), fact)
                    then = partial(simplified, then=Subgoal.solve)
                    return partial(Subgoal.by, step=step, keep=MAIN, changes=[{x: step.through_new}], then=then)
    return None


def in_ratios(goal: Subgoal, then: Tactic) -> Tactic | None:
    """Writes each summand as a multiple of the first. Exponents such as a/(a + b) and b/(a + b) add up only under a
    logarithm, and not in the normal form."""
    if not (summands := _monomials(goal)):
        return None
    unit, *others = sorted(summands, key=lambda part: -part.size)
    ratios = {part: exp(simplify(log(part) - log(unit), goal.study.region.case)) for part in others}
    weights = linear_parts(goal.term)
    whole = total([weights[unit] * unit, *(weights[part] * part for part in others)])
    if sum(len(transcendentals(ratio)) for ratio in ratios.values()) > 4 * len(transcendentals(goal.term)):
        return None
    rest = partial(_replace_each, pairs=[(part, unit * ratios[part]) for part in others], then=then)
    return partial(Subgoal.by, step=Replace(goal.term, whole), keep=MAIN, changes=[{goal.term: whole}], then=rest)


def _replace_each(goal: Subgoal, pairs: list[tuple[Expr, Expr]], then: Tactic) -> Proof | None:
    if not pairs:
        return simplified(goal, then)
    (old, new), *rest = pairs

    def by_logarithms(differing: Subgoal) -> Proof | None:
        if differing.target.op not in SIGNS:
            return None
        step = Increasing(differing.target, old, new, "log")
        return differing.by(step, then=lambda logs: simplified(logs, Subgoal.solve, (logs.target,)))

    tactics: dict[int, Tactic] = {-2: by_logarithms, -1: partial(_replace_each, pairs=rest, then=then)}
    return goal.by(Replace(old, new), MAIN, [{old: new}], tactics)
