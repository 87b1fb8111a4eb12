"""Sequents and terms from text, for tests of deductions."""

from time import perf_counter

from flint import ctx

from lemmacheck.verify import Claim, Paper
from lemmacheck.verify.search.quantified.strategy import new_solver
from lemmacheck.verify.search.settle import SEARCH_BITS
from lemmacheck.verify.search.theories.strategy import SortedSolver
from lemmacheck.verify.trusted.claims.parse import read_paper
from lemmacheck.verify.trusted.claims.sorted_problem import sorted_problem
from lemmacheck.verify.trusted.derivation.sorted_conclusion import conclude_sorted
from lemmacheck.verify.trusted.syntax.reading import parse_condition, parse_term
from lemmacheck.verify.trusted.theories.deduction import sequent_of
from lemmacheck.verify.trusted.written.plain import plain


class Stated:
    """A claim, with the means to write more terms in its scope."""

    def __init__(self, show, *given):
        self.task = read_paper(Paper([Claim("c", show=show, given=given)]))[0]
        self.problem = sorted_problem(self.task, {})

    @property
    def sequent(self):
        return sequent_of(self.problem)

    def term(self, text):
        return plain(parse_term(text, self.task.scope))

    def condition(self, text):
        return plain(parse_condition(text, self.task.scope))


def theories():
    """Its budgets are in processor time, so a busy machine changes nothing."""
    return SortedSolver(new_solver(0, perf_counter() + 600))


def is_deduced(problem, effort=0):
    """Whether search finds a deduction that the kernel accepts. No counterexample is looked for first."""
    with ctx.workprec(SEARCH_BITS):
        found = theories().holds(problem, effort)
    return found is not None and conclude_sorted(problem, found.evidence).status == "holds"


def is_deduced_at_last(problem):
    """With more and more effort, so that a slow machine gets there too. Only for what should be deduced."""
    return any(is_deduced(problem, effort) for effort in range(4))


def is_deduced_only_if(holds, problem):
    return is_deduced_at_last(problem) if holds else not is_deduced(problem)


def counterexample(problem, effort=0):
    with ctx.workprec(SEARCH_BITS):
        found = theories().refuter(problem).refute(effort)
    return found and conclude_sorted(problem, found.evidence)
