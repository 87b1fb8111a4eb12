"""A known claim's way from its text to the kernel's verdict, without the measuring and the telling."""

from dataclasses import replace
from math import inf
from typing import NamedTuple

import oracle
from mpmath import mp

from lemmacheck.verify.runtime.deadline import Deadline
from lemmacheck.verify.search.proposals import propose
from lemmacheck.verify.search.quantified.best_constant import Sharpening
from lemmacheck.verify.search.quantified.strategy import new_solver
from lemmacheck.verify.trusted.claims.model import Paper
from lemmacheck.verify.trusted.claims.parse import read_paper
from lemmacheck.verify.trusted.claims.problem import constant_problem, problem_of
from lemmacheck.verify.trusted.derivation.best import Enclosure, enclose
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion, checked
from lemmacheck.verify.trusted.kernel.core import Decision

from .families import RIGHT
from .spans import BITS


def posed(known):
    """The claim's problem, and the one about its constant if it has one."""
    claims = [known.claim, *filter(None, [known.lemma])]
    task, *lemmas = read_paper(Paper(claims, functions=known.functions or {}, define=known.define or {}))
    lemmas = {lemma.claim.id: lemma for lemma in lemmas}
    return problem_of(task, lemmas), constant_problem(task, lemmas)


class Judged(NamedTuple):
    conclusion: Conclusion | None
    enclosure: Enclosure | None

    @property
    def verdict(self):
        return self.conclusion.verdict if self.conclusion else "unknown"

    @property
    def rules(self):
        """The names of the rules and reductions that it rests on."""
        roots = [self.conclusion, *(self.enclosure[-2:] if self.enclosure else ())]
        grounds = [part.ground for root in filter(None, roots) for part in root.walk()]
        used = (step for ground in grounds for step in (ground.steps if isinstance(ground, Decision) else [ground]))
        return sorted({type(step).__name__ for step in used})


def solver_for(seconds):
    """Of processor time, so that a busy machine gives the same verdicts."""
    return replace(new_solver(0, inf), deadline=Deadline().within(seconds))


def judged(known, seconds):
    problem, about_constant = posed(known)
    enclosure = None
    proposal, *_ = propose(solver_for(seconds if problem.is_ordinary else 2 * seconds), problem)
    conclusion = checked(problem, proposal.evidence)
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
