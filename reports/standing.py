"""Where each claim stands among the others: what it rests on, what repairs it, and whether it is a finding."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import chain, repeat

from lemmacheck.reports import wording
from lemmacheck.reports.record import ClaimResult, Record


@dataclass(frozen=True)
class LemmaUse:
    id: str
    lemma: Standing | None  # None when the lemma was not part of this run
    broken: bool


@dataclass(eq=False, repr=False)
class Standing:
    claim: ClaimResult
    uses: list[LemmaUse] = field(default_factory=list)
    gaps: list[LemmaUse] = field(default_factory=list)  # broken steps at any depth, its own first
    assumptions: list[Standing] = field(default_factory=list)  # assumed lemmas at any depth
    reductions: list[Standing] = field(default_factory=list)  # lemmas at any depth that lean on a reduction
    repairs: Standing | None = None
    repaired_by: list[Standing] = field(default_factory=list)
    regressions: list[str] = field(default_factory=list)  # the kinds of change by which it fails against a baseline

    @property
    def passed(self) -> bool:
        return self.claim.passed and not self.regressions

    @property
    def expectation(self) -> str:
        expected = "" if self.regressions and self.claim.passed else wording.expectation(self.claim)
        return ", ".join(filter(None, (expected, *self.regressions)))

    @property
    def label(self) -> str:
        return "proved, with a gap" if self.claim.verdict == "proved" and self.gaps else self.claim.verdict

    @property
    def tone(self) -> str:
        tone = wording.TONES[self.claim.verdict]
        if not self.passed and tone in ("good", "neutral"):
            return "bad"
        return "open" if self.gaps and tone == "good" else tone

    @property
    def is_broken(self) -> bool:
        """Whether a claim that uses it has a gap."""
        return bool(self.gaps) or self.claim.verdict not in ("proved", "assumed")

    @property
    def is_finding(self) -> bool:
        """A true statement is one if its weight says that the paper printed something else."""
        is_weighed = self.claim.weight not in (None, "ours")
        return is_weighed or bool(self.gaps or self.regressions) or not wording.is_plain_pass(self.claim)


def standings(record: Record) -> list[Standing]:
    """One for each claim, in the record's order."""
    everyone = [Standing(claim) for claim in record.claims]
    by_name = {(standing.claim.origin, standing.claim.id): standing for standing in everyone}
    for standing in everyone:
        claim, gaps = standing.claim, set(standing.claim.gaps)
        for name in dict.fromkeys((*claim.uses, *claim.gaps)):
            lemma = by_name.get((claim.origin, name))
            unsettled = lemma is not None and lemma.claim.verdict not in ("proved", "assumed")
            standing.uses.append(LemmaUse(name, lemma, broken=unsettled or name in gaps))
        if claim.repairs and (repaired := by_name.get((claim.origin, claim.repairs))):
            standing.repairs = repaired
            repaired.repaired_by.append(standing)
    for change in record.baseline.changes if record.baseline else ():
        if change.fails and (changed := by_name.get((change.origin, change.id))):
            changed.regressions.append(change.kind)
    _trace_foundations(everyone)
    return everyone


def findings(everyone: list[Standing]) -> list[Standing]:
    """What a referee must read: surprises first, and then by weight and by the verdict's gravity."""
    gravity, weights = list(wording.TONES), list(wording.WEIGHTS)

    def rank(standing: Standing) -> tuple[bool, int, int]:
        claim = standing.claim
        return standing.passed, weights.index(claim.weight), gravity.index(claim.verdict)

    return sorted((standing for standing in everyone if standing.is_finding), key=rank)


def _trace_foundations(everyone: list[Standing]) -> None:
    """Each claim inherits from its lemmas, so that a long chain is walked once."""
    needs = {standing: [use.lemma for use in standing.uses if use.lemma and not use.broken] for standing in everyone}
    try:
        rounds: Iterable[list[Standing]] = [list(TopologicalSorter(needs).static_order())]
    except CycleError:
        # Only an edited record has a circle. Inheriting then goes on until nothing is added.
        rounds = repeat(everyone)
    for order in rounds:
        if not sum(_inherit(standing, needs[standing]) for standing in order):
            return


def _inherit(standing: Standing, lemmas: list[Standing]) -> bool:
    """Whether anything was added."""
    before = len(standing.gaps), len(standing.assumptions), len(standing.reductions)
    gaps = chain((use for use in standing.uses if use.broken), *(lemma.gaps for lemma in lemmas))
    standing.gaps = list({use.id: use for use in gaps}.values())
    assumed = [lemma for lemma in lemmas if lemma.claim.verdict == "assumed"]
    reduced = [lemma for lemma in lemmas if lemma.claim.verdict != "assumed" and lemma.claim.reduction]
    standing.assumptions = list(dict.fromkeys(chain(assumed, *(lemma.assumptions for lemma in lemmas))))
    standing.reductions = list(dict.fromkeys(chain(reduced, *(lemma.reductions for lemma in lemmas))))
    return before != (len(standing.gaps), len(standing.assumptions), len(standing.reductions))
