"""The steps that have been checked on each case, so that none is checked twice.

Whoever writes here vouches for a step. An import contract therefore keeps this module to the kernel.
"""

from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.step import Step


def recall(case: Case, step: Step) -> tuple[Case, ...] | None:
    return case._checked.get(step)


def vouch(case: Case, step: Step, subcases: tuple[Case, ...] = ()) -> None:
    case._checked[step] = subcases
