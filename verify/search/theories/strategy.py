"""The order of work on a claim with sorts: examples first, then a proof, and both again with more effort."""

from collections.abc import Iterable
from contextlib import suppress

from flint import ctx

from lemmacheck.verify.runtime.deadline import OutOfTime
from lemmacheck.verify.search.quantified.solver import EFFORTS, Solver
from lemmacheck.verify.search.settle import SEARCH_BITS
from lemmacheck.verify.search.theories.constants import by_values
from lemmacheck.verify.search.theories.proof_tree import pruned
from lemmacheck.verify.search.theories.prover import ROUTINE, Prover
from lemmacheck.verify.search.theories.refute.certifying import concluded
from lemmacheck.verify.search.theories.refute.search import Refuter
from lemmacheck.verify.search.theories.schedule import SCHEDULE
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SortedConclusion, sorted_goals_of
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.deduction import Deduction, sequent_of
from lemmacheck.verify.trusted.theories.instances.example import Example
from lemmacheck.verify.trusted.theories.problem import SortedGoal, SortedProblem
from lemmacheck.verify.trusted.theories.reductions import GivensClash, GivensMet, Pick, givens_alone
from lemmacheck.verify.trusted.written.tree import SortError, Term

_PROOF_SECONDS = 1.5  # at the least effort, and three times as many at each further one
_SHARE_OF_A_PROOF = 0.75  # of the time left, so that the search for examples always has another turn


class SortedSolver:
    """Like all of search, it makes proposals, until `conclude_sorted` has checked their evidence."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self._refuters: dict[SortedProblem, Refuter] = {}
        self.deductions: dict[SortedProblem, SortedConclusion] = {}
        self.examples: dict[SortedProblem, SortedConclusion] = {}  # of the givens alone

    def refuter(self, problem: SortedProblem) -> Refuter:
        return self._refuters.setdefault(problem, Refuter(self.solver, problem))

    def holds(self, problem: SortedProblem, effort: int) -> SortedConclusion | None:
        """A deduction, which leaves open whether the givens can be met."""
        if problem not in self.deductions:
            proof = None
            # A lemma that is named but not needed must not cost the proof.
            for stated in dict.fromkeys([problem, problem._replace(lemmas=())]):
                budget = self.solver.within(_PROOF_SECONDS * 3**effort, _SHARE_OF_A_PROOF)
                with suppress(OutOfTime, Rejected, SortError), budget:
                    proof = proof or Prover(self.solver, SCHEDULE, effort).fully(start := sequent_of(stated))
            if proof:
                inferences, leaves = pruned(Prover(self.solver, SCHEDULE, ROUTINE), start, proof)
                self.deductions[problem] = SortedConclusion(problem, "holds", Deduction(inferences), leaves)
        return self.deductions.get(problem)

    def example(self, problem: SortedProblem, effort: int) -> SortedConclusion | None:
        if (alone := givens_alone(problem)) not in self.examples:
            if (found := self.refuter(alone).inhabit(effort)) and found.status == "refuted":
                self.examples[alone] = found
        return self.examples.get(alone)

    def try_example(self, problem: SortedProblem, example: Example) -> None:
        """Spares the search for an example of the givens, if this is one."""
        if (alone := givens_alone(problem)) not in self.examples:
            if (found := concluded(self.solver, alone, example, 0)) and found.status == "refuted":
                self.examples[alone] = found

    def proved(self, problem: SortedProblem, effort: int) -> SortedConclusion | None:
        if (holds := self.holds(problem, effort)) and (example := self.example(problem, effort)):
            return SortedConclusion(problem, "proved", GivensMet(), (example, holds))
        return None

    def picked(self, problem: SortedProblem, values: Iterable[Term], effort: int) -> SortedConclusion | None:
        """A proof with these values for the unknowns."""
        pick = Pick(tuple(values))
        with suppress(Rejected):
            duties, rest = (goal for goal in sorted_goals_of(problem, pick) if isinstance(goal, SortedGoal))
            if (fit := self.holds(duties.problem, effort)) and (proof := self.proved(rest.problem, effort)):
                return SortedConclusion(problem, "proved", pick, (fit, proof))
        return None

    def _clash(self, problem: SortedProblem, effort: int) -> SortedConclusion | None:
        found = None if self.example(problem, effort) else self.holds(givens_alone(problem), effort)
        return found and SortedConclusion(problem, "empty", GivensClash(), (found,))

    def attempt(self, problem: SortedProblem, effort: int) -> SortedConclusion | None:
        self.solver.check_time()
        if problem not in self.deductions and (found := self.refuter(problem).refute(effort)):
            return found
        if problem.unknowns:
            return by_values(self, problem, effort)
        return self.proved(problem, effort) or self._clash(problem, effort)

    def search(self, problem: SortedProblem, share: float = 1) -> SortedConclusion | None:
        """For a verdict, with ever more effort, in that share of the time left."""
        with suppress(OutOfTime), self.solver.within(share=share), ctx.workprec(SEARCH_BITS):
            return next(filter(None, (self.attempt(problem, effort) for effort in EFFORTS)), None)
        return None

    def proved_at_once(self, problem: SortedProblem, seconds: float) -> SortedConclusion | None:
        with suppress(OutOfTime), self.solver.within(seconds), ctx.workprec(SEARCH_BITS):
            return self.proved(problem, 0)
        return None
