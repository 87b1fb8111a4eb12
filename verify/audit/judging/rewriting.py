"""Finds the premises that a step uses, by solving each for one of its terms and putting that into the step."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from typing import NamedTuple

from lemmacheck.verify.audit.judging.cores import StepCore, Stripping
from lemmacheck.verify.audit.judging.forms import (
    ARITHMETIC,
    Opened,
    StepAssertion,
    added,
    canonical,
    closed,
    factors,
    leaves,
    multiplied,
    opened_under,
    summands,
)
from lemmacheck.verify.audit.judging.premises import Premise, as_assertion
from lemmacheck.verify.trusted.written.binding import at, bind, rebuilt, substitute
from lemmacheck.verify.trusted.written.operations import make, times
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import ONE, REAL, SortError, Symbol, Term, number, subterms, variable

_Values = dict[Symbol, Term]
_LARGEST = 600  # parts, of a step after its premises are put in
_TELLING = 4  # parts, of a pattern in which any term may stand for each letter
_MOST_RULES = 5  # from one premise


class Rule(NamedTuple):
    """A premise says that the pattern equals the value, or else it is taken to be tight."""

    premise: Premise
    pattern: Term
    value: Term
    is_plain: bool  # whether the premise implies this very equation


class PremiseUse(NamedTuple):
    """A premise at the place where a step needs it."""

    premise: Premise
    instance: Term
    is_substituted: bool
    values: tuple[tuple[Symbol, Term], ...] = ()  # of its generic letters

    @property
    def provided(self) -> list[Term]:
        return [tidied(substitute(each, dict(self.values))) for each in self.premise.provided]


def _undone(term: Term, k: int, value: Term) -> Term | None:
    """What the term's argument of that number is, if the term has the value."""
    others = [arg for j, arg in enumerate(term.args) if j != k]
    match term.op:
        case "add":
            return added([*summands(value), *(part for arg in others for part in summands(arg, -1))], term.sort)
        case "neg":
            return make("neg", value)
        case "mul" if all(arg.sort == REAL for arg in others):
            return multiplied([*factors(value), *(part for arg in others for part in factors(arg, -1))])
        case "div":
            return make("div", others[0], value) if k else make("mul", others[0], value)
        case "pow" if k == 0 and term.sort == REAL:
            return make("pow", value, make("div", ONE, others[0]))
        case "sqrt":
            return make("pow", value, number(2))
        case "exp" | "log":
            return make("log" if term.op == "exp" else "exp", value)
    return None


def _solutions(term: Term, value: Term, *, is_sure: bool) -> Iterator[tuple[Term, Term, bool]]:
    """A root may have the other sign, so that solution is not sure."""
    if term.op not in ARITHMETIC or term.op == "abs":
        yield term, value, is_sure
    for k, arg in enumerate(term.args if term.op in ARITHMETIC else ()):
        with suppress(SortError):
            if arg.free and (inner := _undone(term, k, value)):
                yield from _solutions(arg, inner, is_sure=is_sure and term.op != "pow")


def rules_of(premise: Premise) -> list[Rule]:
    if premise.assertion is None:
        return []
    left, sign, right = premise.assertion
    found = [Rule(premise, side, other, sign == "==") for side, other in ((left, right), (right, left)) if side.free]
    for side, other in ((left, right), (right, left)):
        found += [Rule(premise, *each) for each in _solutions(side, other, is_sure=sign == "==") if each[0] is not side]
    is_recursive = {rule: plain(rule.pattern) in set(subterms(plain(rule.value))) for rule in found}
    return [
        rule
        for rule in found
        if not is_recursive[rule] or (rule.is_plain and rule.pattern is left and left.op == "apply")
    ]


def _shifted(term: Term, by: list[tuple[int, Term]]) -> Term:
    parts = [*summands(term), *by]
    offset = sum(sign * part.value for sign, part in parts if part.op == "num")
    moving = [(sign, part) for sign, part in parts if part.op != "num"]
    return added([*moving, *([(1 if offset > 0 else -1, number(abs(offset)))] if offset else [])])


def _has_loose_numerals(term: Term) -> bool:
    return term.op == "add" and term.sort == REAL and sum(part.op == "num" for _, part in summands(term)) > 1


def tidied(term: Term) -> Term:
    """With the numerals in each index added up."""
    args = [tidied(arg) for arg in term.args]
    if term.op == "apply":
        args = [_shifted(arg, []) if _has_loose_numerals(arg) else arg for arg in args]
    return rebuilt(term, args)


def _matches(pattern: Term, term: Term, generic: frozenset[Symbol], values: _Values) -> bool:
    if generic.isdisjoint(pattern.free):
        is_alike = pattern.op == term.op and pattern.free == term.free
        return is_alike and (plain(pattern) is plain(term) or canonical(pattern) is canonical(term))
    if pattern.op == "var" and pattern.value in generic:
        fits = term.sort == pattern.sort and not term.loose
        return fits and plain(values.setdefault(pattern.value, term)) is plain(term)
    parts = summands(pattern)
    moving = [part for part in parts if part[1].op != "num"]
    if pattern.op == "add" and len(moving) == 1 and moving[0][0] > 0 and moving[0][1].op == "var" and term.sort == REAL:
        back = [(-sign, part) for sign, part in parts if part.op == "num"]
        return _matches(moving[0][1], _shifted(term, back), generic, values)
    is_alike = pattern.op == term.op and (pattern.op == "lambda" or pattern.value == term.value)
    pairs = zip(pattern.args, term.args, strict=False)
    return is_alike and len(pattern.args) == len(term.args) and all(_matches(*pair, generic, values) for pair in pairs)


class RuleApplier:
    """Applies one rule everywhere, under binders too, and notes each instance of its premise."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.sides = (True, True)  # whether it changes the left side of a step, and whether the right
        generic = rule.premise.generic & rule.pattern.free
        if generic == rule.pattern.free and rule.pattern.size < _TELLING:
            generic = frozenset()
        self._generic, self._anchors = generic, rule.pattern.free - generic
        self._done: dict[tuple[Term, tuple[Opened, ...]], tuple[Term, tuple[PremiseUse, ...]]] = {}

    def one_sided(self) -> list["RuleApplier"]:
        twins = [copy(self), copy(self)]
        twins[0].sides, twins[1].sides = (True, False), (False, True)
        return twins

    def may_apply(self, assertion: StepAssertion) -> bool:
        return self._anchors <= assertion.free

    def _instance(self, values: _Values, around: tuple[Opened, ...]) -> PremiseUse:
        found = closed(tidied(substitute(self.rule.premise.condition, values)), around)
        return PremiseUse(self.rule.premise, found, self.rule.is_plain, tuple(values.items()))

    def _visit(self, term: Term, around: tuple[Opened, ...]) -> tuple[Term, tuple[PremiseUse, ...]]:
        if not self._anchors <= term.free or not term.free:
            return term, ()
        if (term, around) not in self._done:
            self._done[term, around] = self._rewritten(term, around)
        return self._done[term, around]

    def _within_a_product(self, term: Term, around: tuple[Opened, ...]) -> tuple[Term, tuple[PremiseUse, ...]] | None:
        """The pattern may be some neighbouring factors of a longer product of matrices."""
        pattern, count = self.rule.pattern, len(self.rule.pattern.args)
        if not (term.op == pattern.op == "mul" and pattern.sort.sizes):
            return None
        for k in range(len(term.args) - count + 1):
            values: _Values = {}
            if all(_matches(*pair, self._generic, values) for pair in zip(pattern.args, term.args[k:], strict=False)):
                new = times(*term.args[:k], tidied(substitute(self.rule.value, values)), *term.args[k + count :])
                return new, (self._instance(values, around)._replace(is_substituted=False),)
        return None

    def _rewritten(self, term: Term, around: tuple[Opened, ...]) -> tuple[Term, tuple[PremiseUse, ...]]:
        values: _Values = {}
        if term.sort == self.rule.pattern.sort and _matches(self.rule.pattern, term, self._generic, values):
            return tidied(substitute(self.rule.value, values)), (self._instance(values, around),)
        if within := self._within_a_product(term, around):
            return within
        args, instances = [], list[PremiseUse]()
        for arg in term.args:
            if arg.op == "lambda":
                taken = [*self.rule.premise.condition.free - self._generic, *(each.symbol for each in around)]
                inner = opened_under(term, taken)
                body, found = self._visit(at(arg, variable(inner.symbol)), (*around, inner))
                args.append(bind(inner.symbol, body, arg.value.name) if found else arg)
            else:
                new, found = self._visit(arg, around)
                args.append(new)
            instances += found
        return rebuilt(term, args), tuple(instances)

    def applied(self, assertion: StepAssertion) -> tuple[StepAssertion, list[PremiseUse]] | None:
        """None if it changes nothing."""
        with suppress(SortError):
            (left, first), (right, second) = (
                self._visit(side, ()) if is_due else (side, ())
                for side, is_due in zip(assertion[::2], self.sides, strict=True)
            )
            if (first or second) and left.size + right.size < _LARGEST:
                return StepAssertion(left, assertion.sign, right), list(dict.fromkeys(first + second))
        return None


def _is_chained(before: StepAssertion, after: StepAssertion, uses: list[PremiseUse]) -> bool:
    """Whether the step follows by transitivity from the one premise and from what it becomes."""
    if len(uses) != 1 or before.is_equation or not (bound := as_assertion(uses[0].instance)):
        return False
    small, large, new_small, new_large, low, high = (
        plain(side) for each in (before, after, bound) for side in each.ascending
    )
    return (small, new_small, large) == (low, high, new_large) or (large, new_large, small) == (high, low, new_small)


class Variant(NamedTuple):
    """A step with some premises put in. Those that are inequalities are taken to be tight."""

    assertion: StepAssertion
    rewriters: tuple[RuleApplier, ...] = ()

    def replayed(self, assertion: StepAssertion) -> StepAssertion:
        """The same rules, on an edited step."""
        for rewriter in self.rewriters:
            assertion = (rewriter.applied(assertion) or (assertion,))[0]
        return assertion

    def claimed(self, core: StepCore) -> tuple[StepCore, list[PremiseUse]]:
        """The step for the kernel, and the premises that it needs. Only equations are put into it, and bounds on one
        of its whole sides."""
        tight, uses = core.assertion, list[PremiseUse]()
        for rewriter in self.rewriters:
            before, (tight, found) = tight, rewriter.applied(tight) or (tight, [])
            is_plain = all(use.is_substituted for use in found)
            if found and before is core.assertion and (is_plain or _is_chained(before, tight, found)):
                stage = Stripping(before, instances=tuple(use.instance for use in found))
                core = core._replace(assertion=tight, trail=(*core.trail, stage))
                found = [use._replace(is_substituted=True) for use in found]
            else:
                found = [use._replace(is_substituted=False) for use in found]
            uses += found
        return core, uses

    @property
    def is_exact(self) -> bool:
        """Whether only equations were put in."""
        return all(each.rule.premise.is_equation for each in self.rewriters)


def strangers(assertion: StepAssertion) -> tuple[int, int]:
    """How many names, and how many leaves, stand on one side only."""
    left, right = (set(map(plain, leaves(side))) for side in (assertion.left, assertion.right))
    return len(assertion.left.free ^ assertion.right.free), len(left ^ right)


def variants_of(
    assertion: StepAssertion, rewriters: Sequence[RuleApplier], depth: int = 3, beam: int = 3
) -> Iterator[Variant]:
    """The step itself, and then with ever more premises. Those that leave the sides most alike are followed."""
    level, seen = [Variant(assertion)], {plain(assertion.term)}
    yield from level
    for _ in range(depth):
        found = []
        for variant in level:
            counts = dict.fromkeys((each.rule.premise for each in variant.rewriters), _MOST_RULES)
            for rewriter in rewriters:
                premise = rewriter.rule.premise
                if counts.get(premise, 0) < _MOST_RULES and rewriter.may_apply(variant.assertion):
                    if (made := rewriter.applied(variant.assertion)) and (key := plain(made[0].term)) not in seen:
                        seen.add(key)
                        counts[premise] = counts.get(premise, 0) + 1
                        found.append(Variant(made[0], (*variant.rewriters, rewriter)))
        found.sort(key=lambda variant: strangers(variant.assertion))
        yield from found[: 6 * beam]
        level = found[:beam]
