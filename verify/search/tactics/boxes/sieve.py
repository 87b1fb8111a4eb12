"""Bounded goals in several variables: the sieve, with a bowl cut out wherever the two sides touch."""

from contextlib import suppress

from flint import arb, ctx

from lemmacheck.verify.runtime.deadline import worked
from lemmacheck.verify.search import effort
from lemmacheck.verify.search.sampling.balls import YES, Columns, SamplePoint
from lemmacheck.verify.search.sampling.exact_points import recognised
from lemmacheck.verify.search.sampling.minimise import descend, lowest
from lemmacheck.verify.search.subgoal import MAIN, Subgoal
from lemmacheck.verify.search.tactics.boxes.paving import pave
from lemmacheck.verify.trusted.kernel.core import apply
from lemmacheck.verify.trusted.kernel.rules import sieve
from lemmacheck.verify.trusted.kernel.rules.bowl import Bowl
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.tree import Expr, by_name


def by_sieve(goal: Subgoal, seconds: float) -> Proof | None:
    search, case = goal.search, goal.case
    try:
        if case not in search.sifters:
            search.sifters[case] = sieve.Sieving(case)
        sifter, stop = search.sifters[case], worked() + seconds
        while sifter and not sifter.is_finished and worked() < stop:
            search.check_time()
            if not sifter.sift():
                goal.offer({x: arb(value) for x, value in sifter.centre().items()})
                raise Rejected
    except Rejected:
        sifter = search.sifters[case] = None
    return Proof(sifter.step()) if sifter and sifter.is_finished else None


def _contact(goal: Subgoal) -> SamplePoint | None:
    """A point of the region where the target's term seems to come down to exactly zero."""
    region = goal.study.region
    for start in lowest(region, goal.term, goal.study.samples, 2):
        height, point = descend(region, goal.term, start, 12, goal.search.check_time, floor=None)
        if height < 0 and Columns.at(point).truth(goal.target)[0] == YES:
            goal.offer(point)
        elif height < 1e-24:
            return point
    return None


def exact_contact(goal: Subgoal) -> tuple[tuple[Expr, Expr], ...] | None:
    with ctx.workprec(192):
        point = _contact(goal)
        exact = recognised({x: point[x] for x in by_name(goal.target.free)}) if point else None
    return tuple(exact.items()) if exact else None


def bowl_at(goal: Subgoal, centre: tuple[tuple[Expr, Expr], ...]) -> Bowl | None:
    for reach in (1, 2, 3, 4, 6, 8, 11, 14):
        with suppress(Rejected):
            apply(goal.case, step := Bowl(goal.target, centre, reach))
            return step
    return None


def around_contact(goal: Subgoal) -> Proof | None:
    centre = exact_contact(goal)
    step = bowl_at(goal, centre) if centre else None
    return goal.by(step, MAIN, then=_beyond_bowl) if step else None


def _beyond_bowl(goal: Subgoal) -> Proof | None:
    proof = pave(goal, effort.BOXES_BEFORE_THE_SIEVE.whole(goal.effort)) or by_sieve(
        goal, effort.SIEVE_SMALL.at(goal.effort)
    )
    proof = proof or pave(goal, effort.BOXES_AFTER_THE_SIEVE.whole(goal.effort))
    if proof or goal.depth > 3 or goal.search.sifters.get(goal.case):
        return proof
    return around_contact(goal.deeper())
