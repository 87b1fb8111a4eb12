"""Goes from a step towards one that holds as it stands, by putting in one premise after another.

The examples show whether a bound was put in on the safe side. Unlike the search for variants, which also serves to find
slips, this one follows only such moves, and so can go much deeper."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from lemmacheck.verify.audit.judging.bench import Bench
from lemmacheck.verify.audit.judging.clearing import Candidate, Lead
from lemmacheck.verify.audit.judging.conditions import ENOUGH
from lemmacheck.verify.audit.judging.cores import StepCore, cores_of
from lemmacheck.verify.audit.judging.forms import ARITHMETIC, StepAssertion
from lemmacheck.verify.audit.judging.premises import UNSTATED
from lemmacheck.verify.audit.judging.provisos import Provisos
from lemmacheck.verify.audit.judging.rewriting import PremiseUse, RuleApplier, Variant
from lemmacheck.verify.runtime.deadline import Deadline
from lemmacheck.verify.search.theories.refute.arrays import Numbers
from lemmacheck.verify.trusted.written.notation import chain
from lemmacheck.verify.trusted.written.operations import minus
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import Term, subterms

_MOST_TRIED, _MOST_FOLLOWED, _MOST_PREMISES = 70, 12, 6
_PER_PREMISE, _PER_DOUBT = 0.6, 0.3  # what a route pays, in parts that stand on one side only


class _Route(NamedTuple):
    variant: Variant
    faults: Numbers  # the examples in which one of its earlier moves was not safe
    before: StepAssertion | None = None
    uses: Sequence[PremiseUse] = ()  # in its last move


def _distance(assertion: StepAssertion) -> int:
    """How many names and opaque parts stand on one side only."""
    left, right = ({x for x in subterms(plain(side)) if x.free and x.op not in ARITHMETIC} for side in assertion[::2])
    return sum(part.op != "lambda" for part in left ^ right)


def _excess(assertion: StepAssertion) -> Term:
    return minus(*assertion.ascending)


class SafeRoutes:
    def __init__(self, bench: Bench, base: StepCore) -> None:
        self._bench, self._base, self._trials = bench, base, bench.widest(base.assertion.term)
        self._given = bench.admitted(self._trials, base, base.needs) & self._trials.is_positive
        self._provisos = Provisos(self._trials, base.assertion, bench.reading.step, self._given)
        rewriters = (each for each in bench.rewriters_for(base) if not each.rule.premise.is_range)
        self._rewriters = [x for x in rewriters if x.rule.premise.is_equation or not base.assertion.is_equation]

    def _faults(self, route: _Route) -> Numbers:
        """Where the premises of the last move hold, it must not have made the step easier."""
        if route.before is None or all(use.premise.is_equation for use in route.uses):
            return route.faults
        old, new, instances = _excess(route.before), _excess(route.variant.assertion), [x.instance for x in route.uses]
        holds = self._trials.meeting(instances)
        faults = holds & (self._trials.margins(chain(old, "<=", new)) < 0)
        if (holds & self._given).sum() < ENOUGH and len(instances) == 1 and instances[0].op != "forall":
            # Few examples meet it, but where it fails a safe move goes the other way.
            faults |= (self._trials.margins(instances[0]) < 0) & (self._trials.margins(chain(new, "<=", old)) < 0)
        return np.asarray(route.faults | faults)

    def _lead(self, variant: Variant, faults: Numbers) -> Lead | None:
        margins = self._trials.margins(variant.assertion.weak)
        if (self._given & (margins > 0)).sum() < ENOUGH:
            return None
        provisos = self._provisos.excluding(faults | (margins < 0), margins > 0)
        if provisos is None:
            return None
        is_conjectured = any(each.rule.premise.fact == UNSTATED for each in variant.rewriters)
        # A guessed bound is believed only if it accounts for the whole difference between the sides.
        if is_conjectured and (self._given & (self._trials.margins(variant.assertion.equation) < 0)).any():
            return None
        lead = Candidate(self._base, variant).lead()._replace(provisos=provisos, is_tested=False)
        if lead.givens == lead.bounds:
            for core in reversed(list(cores_of(lead.core))):
                if core.losses == lead.core.losses or self._bench.always(core, givens=lead.bounds):
                    return lead._replace(core=core)
        return lead

    def _moves(self, assertion: StepAssertion) -> Iterator[tuple[RuleApplier, StepAssertion, list[PremiseUse]]]:
        for rewriter in self._rewriters:
            if rewriter.may_apply(assertion) and (made := rewriter.applied(assertion)):
                yield rewriter, *made
                if made[0].left is not assertion.left and made[0].right is not assertion.right:
                    for one_sided in rewriter.one_sided():
                        yield from ((one_sided, *each) for each in filter(None, [one_sided.applied(assertion)]))

    def leads(self, deadline: Deadline) -> Iterator[Lead]:
        """The deadline is only for this search. Those routes are followed first that leave the sides most alike."""
        start, order = Variant(self._base.assertion), count(1)
        waiting = [(0.0, 0, _Route(start, np.zeros_like(self._given)))]
        seen, followed, left = {plain(start.assertion.term)}, 0, deadline.left
        for _ in range(_MOST_TRIED):
            if not waiting or left < 0:
                return
            turn, route = Deadline().within(left), heapq.heappop(waiting)[2]
            variant, faults = route.variant, self._faults(route)
            is_safe = self._provisos.excluding(faults, self._given) is not None
            lead = self._lead(variant, faults) if is_safe else None
            if is_safe and followed < _MOST_FOLLOWED and len(variant.rewriters) < _MOST_PREMISES:
                followed += 1
                for rewriter, made, uses in self._moves(variant.assertion):
                    if (key := plain(made.term)) not in seen:
                        seen.add(key)
                        longer = Variant(made, (*variant.rewriters, rewriter))
                        paid = sum(_PER_PREMISE + _PER_DOUBT * x.rule.premise.is_doubtful for x in longer.rewriters)
                        entry = _Route(longer, faults, variant.assertion, uses)
                        heapq.heappush(waiting, (_distance(made) + paid, next(order), entry))
            left = turn.left
            yield from filter(None, [lead])
