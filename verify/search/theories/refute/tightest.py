"""The example in which a comparison comes closest to failing. The work is fixed, so a seed always gives the same."""

from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np

from lemmacheck.verify.search.theories.refute.arrays import Numbers
from lemmacheck.verify.search.theories.refute.batches import FINE, Batch, Layout, batch_size
from lemmacheck.verify.search.theories.refute.climbing import climbed, simplified
from lemmacheck.verify.search.theories.refute.evaluation import Unsupported
from lemmacheck.verify.search.theories.refute.exact import ExactExample
from lemmacheck.verify.search.theories.refute.knobs import TAME
from lemmacheck.verify.search.theories.refute.shapes import Shapes
from lemmacheck.verify.trusted.theories.instances.example import Example
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.written.tree import Term

_SHAPES, _EXAMPLES, _TRIALS, _STEPS = 5, 200, 32, 6
_SMALL, _NEARLY_AS_TIGHT = 1e-3, 5e-4
_DULL, _USELESS = 2, 3  # scores above any share of room: both sides are about zero, or the example does not count


def _room(layout: Layout, sides: tuple[Term, Term], columns: Numbers, fineness: int = 1) -> Numbers:
    """The distance between the sides, as a share of their sizes."""
    batch = Batch(layout, columns, fineness)
    left, right = map(batch.values, sides)
    with np.errstate(all="ignore"):
        size = np.abs(left) + np.abs(right)
        room = np.where(size > _SMALL, np.abs(left - right) / size, _DULL)
    return np.where((batch.shortfall() == 0) & np.isfinite(size), room, _USELESS)


def tightest(problem: SortedProblem, link: int, sides: tuple[Term, Term], seed: int) -> Example | None:
    """For a link that is believed to be true, between two numbers that are not random. It has no peaks yet."""
    random = np.random.default_rng(seed)
    shapes, best, least = Shapes(problem.givens, [problem.links[link]], random), None, float(_USELESS)
    for layout in islice(shapes.layouts(), _SHAPES):
        with suppress(Unsupported):
            columns = layout.dials.sample(random, min(_EXAMPLES, batch_size(layout)), wildest=TAME)
            if (rooms := _room(layout, sides, columns)).min() < least - _NEARLY_AS_TIGHT:
                best, least = (layout, columns[:, rooms.argmin(), None]), rooms.min()
        if least < _NEARLY_AS_TIGHT:
            break
    with suppress(Unsupported):
        if best is not None:
            layout, column = best
            room = partial(_room, layout, sides)
            column, (least,) = climbed(layout.dials, room, column, _TRIALS, _STEPS, _NEARLY_AS_TIGHT, random)
            column = simplified(
                layout.dials, lambda tried: room(tried) <= least + 2 * _NEARLY_AS_TIGHT, column, _EXAMPLES, random
            )
            if room(column, FINE)[0] < _USELESS:
                return next(ExactExample(Batch(layout, column), shapes.symbols).examples(link))
    return None
