"""From an argument to a verdict: givens that can be met, givens that clash, and values for unknowns."""

from lemmacheck.verify.trusted.kernel.reductions.problem import HOLDS, PROVED, REFUTED, Status
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.theories.problem import SortedGoal, SortedProblem, SortedReduction
from lemmacheck.verify.trusted.written.binding import substitute
from lemmacheck.verify.trusted.written.operations import FALSE, make
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import Term


def givens_alone(problem: SortedProblem) -> SortedProblem:
    """It is refuted by any example of the givens, and holds if they clash."""
    require(not problem.unknowns, "the claim has unknowns")
    return problem.stating(problem.givens, [FALSE])


class GivensMet(SortedReduction, frozen=True):
    """The claim holds, and not for want of anything that meets its givens."""

    def goals(self, problem: SortedProblem) -> list[SortedGoal]:
        return [SortedGoal(givens_alone(problem), REFUTED), SortedGoal(problem, HOLDS)]

    def status(self, last: Status) -> Status:
        return "proved"


class GivensClash(SortedReduction, frozen=True):
    def goals(self, problem: SortedProblem) -> list[SortedGoal]:
        return [SortedGoal(givens_alone(problem), HOLDS)]

    def status(self, last: Status) -> Status:
        return "empty"


class Pick(SortedReduction, frozen=True):
    """A value for each unknown, in their order, in the names on which it may depend."""

    values: tuple[Term, ...]

    def goals(self, problem: SortedProblem) -> list[SortedGoal]:
        require(problem.unknowns and len(self.values) == len(problem.unknowns), "these are not the unknowns")
        values = {unknown.name: value for unknown, value in zip(problem.unknowns, self.values, strict=True)}
        for name, depends in problem.unknowns:
            value = values[name]
            require(value.free <= set(depends) - values.keys(), f"{name.name} depends on more than it may")
            require(not (value.loose or value.random) and plain(value) is value, "not a value")
        known = problem._replace(unknowns=(), requirements=())
        sure = [given for given in problem.givens if given.free.isdisjoint(values)]
        # A value that is undefined, or breaks a requirement, at some points would excuse the claim there.
        duties = [
            *(make("real", value) for value in self.values),
            *(substitute(x, values) for x in problem.requirements),
        ]
        givens, links = ([substitute(x, values) for x in part] for part in (problem.givens, problem.links))
        return [SortedGoal(known.stating(sure, duties), HOLDS), SortedGoal(known.stating(givens, links), PROVED)]
