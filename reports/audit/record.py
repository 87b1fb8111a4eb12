"""What an audit found, as data. Every view is drawn from it alone."""

from collections import Counter
from typing import Literal, get_args

import msgspec

AUDIT_FORMAT = 1
StepStatus = Literal["suspect", "proved", "conditional", "open", "definition", "unread"]
STATUSES: tuple[StepStatus, ...] = get_args(StepStatus)


class AuditPart(msgspec.Struct, kw_only=True, omit_defaults=True):
    """Keys at their default are left out of the JSON."""


class Spelt(AuditPart, kw_only=True):
    """A formula in the claims language, and for typesetting."""

    text: str
    latex: str = ""


class StatedPremise(Spelt, kw_only=True):
    file: str = ""
    line: int = 0


class KernelClaim(AuditPart, kw_only=True):
    """What the kernel was asked, as a claims file would state it."""

    show: str
    given: list[str] = []
    names: dict[str, str] = {}  # the terms for which its new variables stand
    verdict: str = "unknown"  # "holds" if it was proved, but no example of its givens was found
    lemma: "KernelClaim | None" = None  # the step's core, which was proved first and which this claim uses


class Repair(AuditPart, kw_only=True):
    words: str  # such as "On the right, x/2 should be x."
    step: Spelt
    is_proved: bool = False
    is_tested: bool = True  # whether it held in every example that was tried, or else needs more than was read


class AuditStep(AuditPart, kw_only=True):
    """One relation of a display."""

    file: str = ""
    line: int = 0  # of its sign
    status: StepStatus
    id: str = ""  # it does not change when lines move
    section: str = ""
    source: str = ""  # its LaTeX, with the author's commands expanded
    reason: str = ""
    understood: Spelt | None = None
    core: Spelt | None = None  # what is left without the parts that the two sides share, if that is what was checked
    names: dict[str, str] = {}  # the LaTeX of each opaque term
    premises: list[StatedPremise] = []
    conditions: list[Spelt] = []  # which the text was not found to state
    claim: KernelClaim | None = None
    witness: dict[str, str] | None = None
    sides: list[str] = []  # their values at the witness
    repair: Repair | None = None
    compare: StatedPremise | None = None  # another place of the paper, which has the term as the repair does
    excerpt: dict[int, str] = {}  # a suspect's source lines, by number
    shares_a_slip: bool = False  # whether the fault lies in the side that it shares with the step before
    is_known: bool = False  # whether the baseline has this suspect too


class Audit(msgspec.Struct, kw_only=True):
    audit_format: int = AUDIT_FORMAT
    version: str = ""
    document: str
    title: str = ""
    baseline: str = ""
    problems: list[str] = []  # files and comments that were not read
    unfinished: int = 0  # steps that an interrupted run did not reach
    seconds: float = 0
    steps: list[AuditStep]

    @property
    def suspects(self) -> list[AuditStep]:
        return [step for step in self.steps if step.status == "suspect"]

    @property
    def counts(self) -> dict[StepStatus, int]:
        found = Counter(step.status for step in self.steps)
        return {status: found[status] for status in STATUSES if found[status]}

    @property
    def passed(self) -> bool:
        return not self.unfinished and all(step.is_known for step in self.suspects)
