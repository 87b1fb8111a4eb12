"""Branch and bound on thousands of boxes at a time, for bounded cases in several variables.

Where to cut follows from the models, so the step carries no data: checking it repeats the work.
"""

from flint import ctx

from lemmacheck.verify.trusted.kernel import memo
from lemmacheck.verify.trusted.kernel.case import PRECISION, Case
from lemmacheck.verify.trusted.kernel.step import Step, require
from lemmacheck.verify.trusted.terms.tree import Expr, by_name


class Sieving:
    """A sieve in progress. Search may drive it and look at it, but cannot reach its boxes."""

    __slots__ = ("_case", "_sifter")

    def __init__(self, case: Case) -> None:
        # numpy is loaded only for the claims that need it.
        from lemmacheck.verify.trusted.kernel.batched.sifting import Sifter

        self._case, self._sifter = case, Sifter(case, by_name(case.variables))

    @property
    def is_finished(self) -> bool:
        return self._sifter.is_finished

    def centre(self) -> dict[Expr, float]:
        """Of the box that is next."""
        return dict(zip(self._sifter.variables, self._sifter.centre(), strict=True))

    def sift(self) -> bool:
        """Works on one batch of boxes. False if a box is too small to cut again."""
        with ctx.workprec(PRECISION):
            return self._sifter.sift()

    def step(self) -> "Sieve":
        """The finished sieve, which the kernel will not check again."""
        require(self.is_finished, "boxes are left")
        memo.vouch(self._case, Sieve())
        return Sieve()


class Sieve(Step, frozen=True):
    def trusted(self) -> tuple[str, ...]:
        return ("IEEE 754 arithmetic in NumPy",)

    def subcases(self, case: Case) -> list[Case]:
        sieving = Sieving(case)
        while not sieving.is_finished:
            require(sieving.sift(), "a box cannot be closed")
        return []
