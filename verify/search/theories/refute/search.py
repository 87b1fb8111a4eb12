"""What the rest of the program asks of the search for examples."""

from collections.abc import Iterator
from functools import cached_property

from lemmacheck.verify.runtime.deadline import worked
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.theories.refute.certifying import concluded
from lemmacheck.verify.search.theories.refute.estimation import estimated
from lemmacheck.verify.search.theories.refute.hunt import Hunt
from lemmacheck.verify.search.theories.refute.unknowns import at_trial_values
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SortedConclusion
from lemmacheck.verify.trusted.theories.instances.example import Example
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.written.operations import FALSE

_SECONDS = (0.03, 0.2, 0.6, 1.5, 3, 6)  # of floating-point search at each effort
_LARGE, _MODEST = 1000, 4  # trial values of an unknown


class Refuter:
    """Looks for examples of one problem. Each call goes on from where the last one stopped."""

    def __init__(self, solver: Solver, problem: SortedProblem) -> None:
        self.solver, self.problem = solver, problem

    @cached_property
    def _for_failure(self) -> Hunt:
        return Hunt(self.problem, self.solver.seed, *at_trial_values(self.problem, _LARGE))

    @cached_property
    def _for_slow_growth(self) -> Hunt:
        """No small example needs a large constant, if that grows with a count."""
        return Hunt(self.problem, self.solver.seed, *at_trial_values(self.problem, _MODEST))

    @cached_property
    def _estimates(self) -> Iterator[Example | None]:
        return estimated(self.problem, self.solver.seed, lambda: self.solver.deadline)

    @cached_property
    def _for_any(self) -> Hunt:
        return Hunt(self.problem.stating(self.problem.givens, [FALSE]), self.solver.seed)

    def refute(self, effort: int) -> SortedConclusion | None:
        """An `Example` in which the claim is false or undefined."""
        seconds = _SECONDS[min(effort, len(_SECONDS) - 1)]
        if (found := self._for_failure.advance(self.solver, seconds, effort)) or not effort:
            return found
        if self.problem.unknowns:
            return self._for_slow_growth.advance(self.solver, seconds, effort)
        end = worked() + seconds / 2
        for example in self._estimates:
            if (found := concluded(self.solver, self.problem, example, effort) if example else None) or worked() > end:
                break
        return found

    def inhabit(self, effort: int) -> SortedConclusion | None:
        """An `Example` that meets the givens, as a refutation of the problem with the one link FALSE."""
        return self._for_any.advance(self.solver, _SECONDS[min(effort, len(_SECONDS) - 1)], effort)

    @property
    def tried(self) -> int:
        """How many examples that meet the givens `refute` has tested the claim on."""
        return self._for_failure.tried
