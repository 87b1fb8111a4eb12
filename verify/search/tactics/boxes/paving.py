"""Paving a goal's box, with more boxes and more precision as the effort grows."""

from lemmacheck.verify.search.pavement import Pavement
from lemmacheck.verify.search.subgoal import Subgoal
from lemmacheck.verify.trusted.kernel.step import Proof

_BITS, _BITS_IN_ONE_VARIABLE, _MOST_BITS = 64, 128, 1024


def pavement(goal: Subgoal) -> Pavement:
    """The goal's paving so far, or a new one at twice the precision if that one is stuck and the effort allows."""
    known = goal.search.pavements.get(goal.case)
    if known is None:
        bits = _BITS_IN_ONE_VARIABLE if len(goal.case.variables) == 1 else _BITS
    elif known.stuck_at is not None and known.bits < min(_BITS << goal.effort // 2, _MOST_BITS):
        bits = 2 * known.bits
    else:
        return known
    known = goal.search.pavements[goal.case] = Pavement(goal.case, goal.target, bits)
    return known


def pave(goal: Subgoal, boxes: int) -> Proof | None:
    return pavement(goal).advance(boxes, goal.search.check_time, goal.offer)
