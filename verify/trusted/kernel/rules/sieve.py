"""Branch and bound on thousands of boxes at a time, for bounded cases in several variables.

Where to cut follows from the models, so the step carries no data: checking it repeats the work.
"""

from typing import TYPE_CHECKING

from flint import ctx

from lemmacheck.verify.trusted.kernel.case import PRECISION, Case
from lemmacheck.verify.trusted.kernel.step import Step, require
from lemmacheck.verify.trusted.terms.tree import by_name

if TYPE_CHECKING:
    from lemmacheck.verify.trusted.kernel.batched.sifting import Sifter


def sifter_for(case: Case) -> "Sifter":
    # numpy is loaded only for the claims that need it.
    from lemmacheck.verify.trusted.kernel.batched.sifting import Sifter

    return Sifter(case, by_name(case.variables))


def finished(case: Case, sifter: "Sifter") -> "Sieve":
    """The case remembers that the step was checked."""
    require(sifter.case is case and sifter.is_finished, "boxes are left")
    case.applied[Sieve()] = ()
    return Sieve()


class Sieve(Step, frozen=True):
    def trusted(self) -> tuple[str, ...]:
        return ("IEEE 754 arithmetic in NumPy",)

    def subcases(self, case: Case) -> list[Case]:
        sifter = sifter_for(case)
        with ctx.workprec(PRECISION):
            while not sifter.is_finished:
                require(sifter.sift(), "a box cannot be closed")
        return []
