"""Simpler bodies to compare a sum or an integral with, each with one part held fixed."""

from collections.abc import Iterator
from dataclasses import replace

from lemmacheck.verify.kernel.rules.ranges import inside
from lemmacheck.verify.kernel.rules.step import Rejected
from lemmacheck.verify.language.logic import TRUE
from lemmacheck.verify.language.tree import ONE, Expr, is_infinite, node, substitute
from lemmacheck.verify.provers.goal import Goal
from lemmacheck.verify.provers.shapes import parts


def _simpler_bodies(term: Expr, body: Expr, x: Expr) -> Iterator[Expr]:
    ends = [end for end in term.args[2:] if not is_infinite(end)]
    moving = [part for part in reversed(parts(body)) if x in part.free and part is not x]
    for part in moving:
        fixed = [ONE, -ONE] if part.op in ("sin", "cos") else [substitute(part, {x: end}) for end in ends]
        yield from (substitute(body, {part: value}) for value in fixed)


def bounding_bodies(goal: Goal, term: Expr, x: Expr, side: int) -> Iterator[Expr]:
    """In the fresh variable. They seem to lie above the term's body (side 1), below it (-1), or above its size (0)."""
    body = substitute(term.args[0], {term.args[1]: x})
    try:
        places = replace(goal, case=inside(goal.case.without(goal.target), term, x), target=TRUE)
    except Rejected:
        return
    for other in _simpler_bodies(term, body, x):
        goal.search.check_time()
        if x in other.free or not any(map(is_infinite, term.args[2:])):
            gaps = places.study.samples.values(side * (other - body) if side else other - node("abs", body))
            if any(gap > 0 for gap in gaps) and not any(gap < 0 or not gap.is_finite() for gap in gaps):
                yield other
