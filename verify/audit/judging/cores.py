"""Strips from a step what its two sides share. What is left is enough to show, and is often far simpler."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lemmacheck.verify.audit.judging.forms import (
    OPPOSITE,
    OVER_INTEGERS,
    StepAssertion,
    added,
    factors,
    multiplied,
    opened_under,
    summands,
)
from lemmacheck.verify.trusted.written.binding import at
from lemmacheck.verify.trusted.written.notation import chain
from lemmacheck.verify.trusted.written.operations import conjuncts, make, minus
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import REAL, ZERO, SortError, Symbol, Term, variable

_RISING = ("E", "conditional", "exp", "floor", "ceil", "tanh", "max", "min")
_RISING_ON_POSITIVES = ("sqrt", "log", "log2")
_Parts = list[tuple[int, Term]]


class Stripping(NamedTuple):
    """What a step was before one reduction."""

    assertion: StepAssertion
    needs: tuple[Term, ...] = ()
    opened: Symbol | None = None
    instances: tuple[Term, ...] = ()  # of the premise that was then put in


class StepCore(NamedTuple):
    """If the assertion holds wherever `within` does, and the `needs` hold too, then so does the step."""

    assertion: StepAssertion
    within: tuple[Term, ...] = ()  # the ranges of the variables that were bound
    needs: tuple[Term, ...] = ()
    opened: tuple[Symbol, ...] = ()
    losses: int = 0  # how many of the strippings asked for more than the step says
    trail: tuple[Stripping, ...] = ()  # from the step to here, along which the kernel is led back

    @property
    def is_equivalent(self) -> bool:
        """Whether the step fails wherever this does."""
        return not self.losses

    def narrowed(
        self, left: Term, right: Term, *needs: Term, is_equivalent: bool = False, turns: bool = False
    ) -> "StepCore":
        sign = OPPOSITE[self.assertion.sign] if turns else self.assertion.sign
        needs = () if sign == "==" else tuple(need for need in needs if need.free)
        return self._replace(
            assertion=StepAssertion(left, sign, right),
            needs=(*self.needs, *needs),
            losses=self.losses + (not is_equivalent),
            trail=(*self.trail, Stripping(self.assertion, needs)),
        )


def _without_common(left: _Parts, right: _Parts) -> tuple[_Parts, _Parts, _Parts]:
    common, kept, right = _Parts(), _Parts(), list(right)
    for side, part in left:
        twin = next((each for each in right if each[0] == side and plain(each[1]) is plain(part)), None)
        (common if twin else kept).append((side, part))
        if twin:
            right.remove(twin)
    return kept, right, common


def _cancelled(core: StepCore) -> StepCore | None:
    left, _, right = core.assertion
    a, b, common = _without_common(summands(left), summands(right))
    if common:
        return core.narrowed(added(a, left.sort), added(b, left.sort), is_equivalent=True)
    if len(a) == len(b) == 1 and a[0][0] == b[0][0] == -1:
        return core.narrowed(a[0][1], b[0][1], is_equivalent=True, turns=True)
    numbers, arrays = (
        [[x for x in factors(side) if (x[1].sort == REAL) == k] for side in (left, right)] for k in (1, 0)
    )
    a, b, common = _without_common(*numbers)
    if not common or any(not part.free and part.op not in ("num", "pi", "e", "sqrt") for _, part in common):
        return None
    needs = (chain(part, ">=" if power > 0 and core.assertion.sign[1:] else ">", ZERO) for power, part in common)
    return core.narrowed(multiplied(a + arrays[0]), multiplied(b + arrays[1]), *needs, is_equivalent=True)


def _under_binder(core: StepCore, k: int) -> StepCore | None:
    left, sign, right = core.assertion
    if left.op not in (*OVER_INTEGERS, "integral", "sup", "inf") or (left.op == "product" and sign != "=="):
        return None
    if k != (left.op in ("sup", "inf")):
        return None
    x, guard = opened_under(left, {*right.free, *core.opened})
    is_directed = left.op == "integral" and all(end.sort == REAL for end in left.args[1:])
    needs = [chain(left.args[1], "<=", left.args[2])] if is_directed else []
    if any(not need.free and (need.args[0] is not ZERO or need.args[1].op != "num") for need in needs) and sign != "==":
        return None
    inner = core.narrowed(at(left.args[k], variable(x)), at(right.args[k], variable(x)), *needs)
    trail = (*core.trail, inner.trail[-1]._replace(opened=x))
    return inner._replace(within=(*core.within, *conjuncts(guard)), opened=(*core.opened, x), trail=trail)


def _gap(event: Term) -> Term | None:
    if event.op != "chain" or event.args[2:] or event.value[0] not in ("<", "<=", ">", ">="):
        return None
    return minus(*event.args[:: 1 if ">" in event.value[0] else -1])


def _of_events(core: StepCore, a: Term, b: Term) -> StepCore | None:
    """An event with the larger gap between its sides is the likelier."""
    if (first := _gap(a)) and (second := _gap(b)) and a.value == b.value:
        return core.narrowed(first, second)
    return None


def _unwrapped(core: StepCore) -> StepCore | None:
    left, sign, right = core.assertion
    if left.op != right.op or left.value != right.value or len(left.args) != len(right.args) or sign in "<>":
        return None
    differing = [k for k, (a, b) in enumerate(zip(left.args, right.args, strict=True)) if plain(a) is not plain(b)]
    if len(differing) != 1:
        return None
    a, b = left.args[k := differing[0]], right.args[k]
    if a.op == "lambda":
        return _under_binder(core, k)
    if left.op in ("P", "indicator"):
        return _of_events(core, a, b)
    if a.sort != b.sort or a.sort.kind not in ("real", "vector", "matrix") or (left.op == "conditional" and k):
        return None
    if sign == "==" or left.op in _RISING:
        return core.narrowed(a, b, is_equivalent=left.op in ("exp", *_RISING_ON_POSITIVES))
    smaller = a if "<" in sign else b
    if left.op in _RISING_ON_POSITIVES or (left.op == "pow" and k == 0 and left.args[1].op == "num"):
        return core.narrowed(
            a, b, chain(smaller, ">=" if left.op in ("sqrt", "pow") else ">", ZERO), is_equivalent=True
        )
    return None


def cores_of(core: StepCore) -> Iterator[StepCore]:
    """The step itself, and then ever less of it."""
    found: StepCore | None = core
    with suppress(SortError):
        while found:
            yield found
            if found.assertion.is_trivial:
                return
            found = _cancelled(found) or _unwrapped(found)


def distinct_cores(core: StepCore) -> list[StepCore]:
    """The least first, and without those that say the same as a lesser one, in which underflow may hide a failure."""
    return list({each.losses: each for each in cores_of(core)}.values())[::-1]


def event_implication(assertion: StepAssertion) -> Term | None:
    """For a comparison of two probabilities, the condition on their events that settles it."""
    left, sign, right = assertion
    if left.op != "P" or right.op != "P" or sign in "<>":
        return None
    a, b = (side.args[0] for side in assertion.ascending)
    one_way = make("or", make("not", a), b)
    return make("and", one_way, make("or", make("not", b), a)) if sign == "==" else one_way
