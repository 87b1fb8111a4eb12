"""Where each claim stands among the others: what it rests on, what repairs it, and whether it is a finding."""

from __future__ import annotations

from dataclasses import dataclass, field

from lemmacheck.reports import wording
from lemmacheck.reports.record import ClaimResult, Record


@dataclass(frozen=True)
class Use:
    id: str
    lemma: Standing | None  # None when the lemma was not part of this run
    broken: bool


@dataclass(eq=False, repr=False)
class Standing:
    claim: ClaimResult
    uses: list[Use] = field(default_factory=list)
    gaps: list[Use] = field(default_factory=list)  # broken steps at any depth, nearest first
    assumptions: list[Standing] = field(default_factory=list)  # assumed lemmas at any depth
    reductions: list[Standing] = field(default_factory=list)  # lemmas at any depth that lean on a reduction
    repairs: Standing | None = None
    repaired_by: list[Standing] = field(default_factory=list)

    @property
    def label(self) -> str:
        return "proved, with a gap" if self.claim.verdict == "proved" and self.gaps else self.claim.verdict

    @property
    def tone(self) -> str:
        tone = wording.TONES[self.claim.verdict]
        return "open" if self.gaps and tone == "good" else tone


def standings(record: Record) -> list[Standing]:
    """One for each claim, in the record's order."""
    everyone = [Standing(claim) for claim in record.claims]
    by_name = {(standing.claim.origin, standing.claim.id): standing for standing in everyone}
    for standing in everyone:
        claim = standing.claim
        for name in dict.fromkeys((*claim.uses, *claim.gaps)):
            lemma = by_name.get((claim.origin, name))
            unsettled = lemma is not None and lemma.claim.verdict not in ("proved", "assumed")
            standing.uses.append(Use(name, lemma, broken=unsettled or name in claim.gaps))
        if claim.repairs and (repaired := by_name.get((claim.origin, claim.repairs))):
            standing.repairs = repaired
            repaired.repaired_by.append(standing)
    for standing in everyone:
        _trace_foundations(standing)
    return everyone


def findings(everyone: list[Standing]) -> list[Standing]:
    """What a referee must read: surprises first, and the gravest first among those."""
    gravity = list(wording.TONES)
    found = [standing for standing in everyone if standing.gaps or not wording.is_plain_pass(standing.claim)]
    return sorted(found, key=lambda standing: (standing.claim.passed, gravity.index(standing.claim.verdict)))


def _trace_foundations(standing: Standing) -> None:
    seen = {standing.claim.id}
    queue = list(standing.uses)
    for use in queue:
        if use.id in seen:
            continue
        seen.add(use.id)
        if use.broken:
            standing.gaps.append(use)
        elif use.lemma:
            if use.lemma.claim.verdict == "assumed":
                standing.assumptions.append(use.lemma)
            elif use.lemma.claim.reduction:
                standing.reductions.append(use.lemma)
            queue += use.lemma.uses
