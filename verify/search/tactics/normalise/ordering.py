"""Without loss of generality: each order of the variables is a case, and symmetric orders share a proof."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise, permutations

from lemmacheck.verify.search.sampling.balls import NO, Columns
from lemmacheck.verify.search.subgoal import BOTH, Subgoal
from lemmacheck.verify.search.tactics.general_lemmas import with_lemma
from lemmacheck.verify.trusted.kernel.rules.logic import Cut
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.logic import all_of, at_most, negate
from lemmacheck.verify.trusted.terms.tree import Expr

Order = tuple[Expr, ...]  # the largest first
Renaming = dict[Expr, Expr]


def symmetries(goal: Subgoal, names: Sequence[Expr]) -> list[Renaming]:
    """The permutations that seem to change neither the target's term nor the region."""
    samples, givens = goal.study.samples, all_of(*goal.study.region.case.facts)
    heights, found = samples.values(goal.term), []
    for images in permutations(names):
        renaming = dict(zip(names, images, strict=True))
        moved = Columns(samples.variables | {x: samples.variables[y] for x, y in renaming.items()}, samples.count)
        is_level = not any(new != old for new, old in zip(moved.values(goal.term), heights, strict=True))
        if is_level and NO not in moved.truth(givens):
            found.append(renaming)
    return found


def _sorted(goal: Subgoal, done: Order, left: Order, then: Callable[..., Proof | None], place: int = 0) -> Proof | None:
    """An insertion sort, in which each comparison is a cut."""
    if not left:
        return then(goal, done)
    inserted = partial(_sorted, done=(*done[:place], left[0], *done[place:]), left=left[1:], then=then)
    if place == len(done):
        return inserted(goal)
    further = partial(_sorted, done=done, left=left, then=then, place=place + 1)
    return goal.by(Cut(at_most(done[place], left[0])), BOTH, then={-1: inserted, -2: further})


def in_each_order(goal: Subgoal, terms: Order, then: Callable[[Subgoal, Order], Proof | None]) -> Proof | None:
    """`then` gets the goal with an order of the terms among its facts."""
    group, proofs = symmetries(goal, [x for x in terms if x.op == "var"]), goal.search.proofs

    def in_general(general: Subgoal, order: Order) -> Proof | None:
        if general.case not in proofs and (proof := then(general, order)):
            proofs[general.case] = proof
        return proofs.get(general.case)

    def by_symmetry(ordered: Subgoal, order: Order) -> Proof | None:
        images = (tuple(renaming.get(x, x) for x in order) for renaming in group)
        usual = min(images, key=lambda image: [terms.index(x) for x in image], default=order)
        givens = [*goal.study.region.case.facts, *(at_most(y, x) for x, y in pairwise(usual))]
        values = {x: y for x, y in zip(usual, order, strict=True) if x.op == "var"}
        return with_lemma(ordered, givens, negate(goal.target), values, partial(in_general, order=usual))

    return _sorted(goal, (), terms, by_symmetry)
