"""A step as it was read, with examples that meet the ranges that its text states."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lemmacheck.reports.audit.record import Spelt, StatedPremise
from lemmacheck.verify.audit.judging.asking import connected
from lemmacheck.verify.audit.judging.conditions import ENOUGH
from lemmacheck.verify.audit.judging.cores import StepCore
from lemmacheck.verify.audit.judging.premises import Premise
from lemmacheck.verify.audit.judging.reading import Reading
from lemmacheck.verify.audit.judging.rewriting import PremiseUse, RuleApplier, rules_of
from lemmacheck.verify.audit.judging.trials import Trials
from lemmacheck.verify.search.theories.refute.arrays import Numbers
from lemmacheck.verify.trusted.written.printing import to_latex, to_text
from lemmacheck.verify.trusted.written.tree import ZERO, Symbol, Term, symbols_of

_FEW, _MANY = 48, 400  # examples
_CLEARLY = 1e-3
_OVERFLOWING = 0.03  # the share of examples that may have no value although the term is defined
_SIMPLE = 5  # parts


def spelt(term: Term) -> Spelt:
    return Spelt(text=to_text(term), latex=to_latex(term))


def stated(uses: Iterable[PremiseUse]) -> list[StatedPremise]:
    """Until the caller knows better, the line of each is the number of its fact."""
    premises = dict.fromkeys(use.premise for use in uses)
    return [StatedPremise(text=to_text(x.condition), latex=to_latex(x.condition), line=x.fact) for x in premises]


class Showing(NamedTuple):
    margins: Numbers  # in the examples that count

    @property
    def holds(self) -> bool:
        return len(self.margins) >= ENOUGH and bool((self.margins > 0).all())

    @property
    def fails(self) -> bool:
        return len(self.margins) >= ENOUGH and bool((self.margins < -_CLEARLY).any())

    @property
    def share_failing(self) -> float:
        return float((self.margins < 0).mean()) if len(self.margins) else 0


class Bench:
    def __init__(self, reading: Reading) -> None:
        self.reading, self._nature = reading, reading.nature

    @cached_property
    def ranges(self) -> list[Premise]:
        """Without those that clash with a nearer one."""
        kept, trials = list[Premise](), Trials(self._nature, _MANY, 3, is_signed=True)
        for premise in (premise for premise in self.reading.premises if premise.is_range):
            conditions = [each.condition for each in (*kept, premise)]
            if trials.meeting(conditions).sum() < _MANY / 8:
                trials.enforce(conditions)
            if trials.meeting(conditions).sum() >= 2 * ENOUGH:
                kept.append(premise)
        return kept

    @cached_property
    def premises(self) -> list[Premise]:
        """Without such ranges, and without what was derived while one of them was in force."""
        found, facts = list(self.reading.premises), self.reading.situation.facts
        for lapsed in [x for x in found if x.is_range and x not in self.ranges]:
            rivals = (x.fact for x in self.ranges if x.fact < lapsed.fact and x.condition.free & lapsed.condition.free)
            since = range(max(rivals, default=lapsed.fact), lapsed.fact)
            found = [x for x in found if x is not lapsed and not (x.fact in since and facts[x.fact].role == "result")]
        return found

    def _trials(self, count: int, size: int, *, is_signed: bool) -> Trials:
        trials = Trials(self._nature, count, size, is_signed=is_signed)
        trials.enforce([premise.condition for premise in self.ranges])
        return trials

    @cached_property
    def few(self) -> Trials:
        return self._trials(_FEW, 2, is_signed=False)

    @cached_property
    def many(self) -> Trials:
        return self._trials(_MANY, 3, is_signed=True)

    def widest(self, term: Term) -> Trials:
        return self.many if self.many.can_try(term) else self.few

    @cached_property
    def _rewriters(self) -> list[RuleApplier]:
        rules = (rule for premise in self.premises for rule in rules_of(premise))
        # A count that is solved for is seldom whole, and may make a sum very long.
        rules = (
            rule for rule in rules if rule.pattern in (rule.premise.assertion or ()) or not self._is_count(rule.pattern)
        )
        return [RuleApplier(rule) for rule in rules if rule.premise.is_equation or rule.value is not ZERO]

    def _is_count(self, term: Term) -> bool:
        return term.op == "var" and term.value.name in self._nature.integers

    def _is_superseded(self, trait: Premise) -> bool:
        """No function is both Lipschitz and strongly convex everywhere, so the former is meant on some set."""
        others = (x.condition for x in self.reading.premises if x.condition.op == "strongly_convex")
        return trait.condition.op == "lipschitz" and any(x.args[0] is trait.condition.args[0] for x in others)

    def rewriters_for(self, core: StepCore) -> list[RuleApplier]:
        """A premise about one value of a letter says nothing of a bound variable that has the same name."""
        premises = ((each, each.rule.premise) for each in self._rewriters)
        return [each for each, x in premises if (x.condition.free - x.generic).isdisjoint(core.opened)]

    def standing(self, terms: Sequence[Term], bound: Sequence[Symbol]) -> list[PremiseUse]:
        """The ranges and traits of the names in the terms. A bound variable is not the one that the text speaks of."""
        names = symbols_of(*terms)
        traits = [x for x in self.reading.premises if not x.assertion and not x.is_range]
        traits = [
            x for x in traits if any(y in names for y in x.condition.free if y.inputs or y.sort.sizes or y.random)
        ]
        traits = [x for x in traits if not self._is_superseded(x)]
        anchors = [*terms, *(x.condition for x in traits)]
        joined = connected(
            symbols_of(*anchors), [x.condition for x in self.ranges if x.condition.free.isdisjoint(bound)]
        )
        return [
            PremiseUse(x, x.condition, False) for x in (*traits, *self.ranges) if x in traits or x.condition in joined
        ]

    def needed(
        self, standing: list[PremiseUse], givens: Sequence[Term], goal: Term, needs: Sequence[Term]
    ) -> list[PremiseUse]:
        """Those of the ranges and traits that the goal may need, as far as examples that ignore them show."""
        free = Trials(self._nature._replace(traits={}), _MANY, 3, is_signed=True)
        within = free.meeting(givens)
        margins = np.min([free.margins(each) for each in (goal, *needs)], axis=0)
        if within.sum() < 4 * ENOUGH or (margins[within & free.is_positive] <= 0).mean() > _OVERFLOWING:
            return standing
        if (margins[within & free.is_positive] < 0).any():
            return standing
        signed = symbols_of(goal, *needs) if (margins[within] <= 0).any() else frozenset()
        simple = (use for use in standing if use.premise.is_range and use.instance.size <= _SIMPLE)
        return [use for use in simple if len(use.instance.free) == 1 and use.instance.free <= signed]

    def admitted(self, trials: Trials, core: StepCore, givens: Iterable[Term] = ()) -> Numbers:
        ranges = (premise.condition for premise in self.ranges)
        return trials.meeting([*ranges, *core.within, *givens])

    def tally(self, trials: Trials, core: StepCore, goal: Term | None = None, givens: Iterable[Term] = ()) -> Showing:
        """Over the examples in which all is positive."""
        margins = trials.margins(goal or core.assertion.weak)
        return Showing(margins[self.admitted(trials, core, givens) & trials.is_positive & (margins != 0)])

    def always(self, core: StepCore, goal: Term | None = None, givens: Sequence[Term] = ()) -> bool:
        goal = goal or core.assertion.weak
        if np.any(self.tally(self.few, core, goal, givens).margins < 0):
            return False
        return self.tally(self.widest(goal), core, goal, givens).holds
