"""A known claim's way from its text to the kernel's verdict, without the measuring and the telling."""

from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import NamedTuple

import oracle
from flint import ctx
from mpmath import mp

from lemmacheck.verify.run.sources import from_paper
from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime
from lemmacheck.verify.search.proposals import propose
from lemmacheck.verify.search.quantified.best_constant import Sharpening
from lemmacheck.verify.search.quantified.strategy import new_solver
from lemmacheck.verify.search.settle import SEARCH_BITS
from lemmacheck.verify.search.tactics.networks.propagation import BranchAndBound
from lemmacheck.verify.search.theories.strategy import SortedSolver
from lemmacheck.verify.trusted.claims.model import Paper
from lemmacheck.verify.trusted.claims.problem import pose
from lemmacheck.verify.trusted.claims.sorted_problem import pose_with_sorts
from lemmacheck.verify.trusted.derivation.best import Enclosure, enclose
from lemmacheck.verify.trusted.derivation.sorted_conclusion import AnyConclusion, conclude_any
from lemmacheck.verify.trusted.kernel.core import Decision
from lemmacheck.verify.trusted.theories.problem import SortedProblem

from .families import RIGHT
from .spans import BITS


def posed(known):
    """The claim's problem, and the one about its constant if it has one."""
    claims = [known.claim, *filter(None, [known.lemma])]
    paper = Paper(claims, functions=known.functions or {}, define=known.define or {}, networks=known.networks or {})
    task, *lemmas = from_paper(paper).tasks
    return (pose if task.is_scalar else pose_with_sorts)(task, {lemma.claim.id: lemma for lemma in lemmas})[1:]


class Judged(NamedTuple):
    conclusion: AnyConclusion | None
    enclosure: Enclosure | None

    @property
    def verdict(self):
        return self.conclusion.verdict if self.conclusion else "unknown"

    @property
    def rules(self):
        """The names of the rules and reductions that it rests on."""
        roots = [self.conclusion, *(self.enclosure[-2:] if self.enclosure else ())]
        grounds = [part.ground for root in filter(None, roots) for part in root.walk()]
        return sorted({type(step).__name__ for ground in grounds for step in _steps(ground)})


def _steps(ground):
    return ground.steps if isinstance(ground, Decision) else getattr(ground, "inferences", [ground])


def solver_for(seconds):
    """Of processor time, so that a busy machine gives the same verdicts."""
    return replace(new_solver(0, inf), deadline=Deadline().within(seconds))


def holds_without_looking(known, seconds):
    """Whether deductions, or a network's bounds, prove it when no counterexample is allowed to get there first."""
    problem, solver = posed(known)[0], solver_for(seconds)
    with suppress(OutOfTime), ctx.workprec(SEARCH_BITS):
        if isinstance(problem, SortedProblem):
            found = SortedSolver(solver).holds(problem, 0)
            return found is not None and conclude_any(problem, found.evidence).status == "holds"
        if known.networks:
            search = BranchAndBound(problem.statement.where_false(*problem.statement.links))
            return search.run(solver.deadline.check, lambda point: False) is not None
    return False


def judged(known, seconds):
    problem, about_constant = posed(known)
    patience = 6 if known.networks or isinstance(problem, SortedProblem) else 1 if problem.is_ordinary else 2
    proposal, *_ = propose(solver_for(patience * seconds), problem)
    conclusion, enclosure = proposal.evidence and conclude_any(problem, proposal.evidence), None
    if about_constant and known.truth == "true":
        search = Sharpening(solver_for(3 * seconds), about_constant, 6)
        search.run()
        enclosure = search.bracket and enclose(about_constant, search.bracket)
    return Judged(conclusion, enclosure)


def encloses(enclosure, best):
    with mp.workprec(BITS):
        edge, safe = (oracle.real(oracle.estimate(term, {})) for term in (enclosure.edge, enclosure.safe))
        slack = mp.mpf(10) ** -50  # for closed forms, which are both ends at once
        return enclosure.side * (oracle.real(best) - edge) >= -slack <= enclosure.side * (safe - oracle.real(best))


def is_right(known, found):
    if found.enclosure and not encloses(found.enclosure, known.best):
        return False
    return found.verdict in {"unknown", *RIGHT[known.truth]}
