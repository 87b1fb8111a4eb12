"""Quick tests in floating point alone, by which a search avoids work on what is false. They certify nothing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from lemmacheck.verify.search.theories.refute.arrays import TIE
from lemmacheck.verify.search.theories.refute.batches import FINE, Batch, batch_size
from lemmacheck.verify.search.theories.refute.evaluation import Unsupported
from lemmacheck.verify.search.theories.refute.knobs import TAME
from lemmacheck.verify.search.theories.refute.shapes import Shapes
from lemmacheck.verify.trusted.written.tree import Term

_SHAPES, _EXAMPLES, _SECOND_LOOKS = 6, 200, 4
_STEADY, _CLEAR = 0.05, 1e-4


def examples(
    givens: Sequence[Term], terms: Sequence[Term] = (), seed: int = 0, *, shapes: int = _SHAPES
) -> Iterator[Batch]:
    """Batches of examples that meet the givens, one for each of the smallest shapes that has any.

    Every symbol in the plain `terms` gets values too, and each sequence has them wherever those terms look."""
    random = np.random.default_rng(seed)
    for layout in islice(Shapes(givens, terms, random).layouts(), shapes):
        with suppress(Unsupported):
            columns = layout.dials.sample(random, min(_EXAMPLES, batch_size(layout)), wildest=TAME)
            if (met := Batch(layout, columns).shortfall() == 0).any():
                yield Batch(layout, columns[:, met])


def fails_in(batch: Batch, condition: Term) -> bool:
    with suppress(Unsupported):
        if (margins := batch.margins(condition)).min() < 0:
            worst = margins.argsort()[:_SECOND_LOOKS]
            closer = Batch(batch.layout, batch.columns[:, worst], FINE)
            first, second = margins[worst], closer.margins(condition)
            # An error of sampling shrinks on a closer look, and a real failure stays as it is.
            is_steady = np.isclose(first, second, rtol=_STEADY, atol=0) & (second < 0)
            is_clear = (second < -_CLEAR) | (second == -TIE)
            return bool((is_steady & is_clear & (closer.shortfall() == 0)).any())
    return False


def is_plausible(givens: Sequence[Term], goal: Term, seed: int = 0) -> bool:
    """False if the goal fails in some small example that meets the givens. Where it is undefined it does not fail."""
    return not any(fails_in(batch, goal) for batch in examples(givens, [goal], seed))


class Screen:
    """Tests many conditions under the same givens. They may use the symbols of the givens and of the `terms`, and
    sequences at the indices at which those do."""

    def __init__(
        self, givens: Sequence[Term], terms: Sequence[Term] = (), seed: int = 0, shapes: int = _SHAPES
    ) -> None:
        self.batches = list(examples(givens, terms, seed, shapes=shapes))
        self.tried = sum(map(len, self.batches))

    def allows(self, condition: Term, *, must_be_defined: bool = False) -> bool:
        if must_be_defined and self.batches and (self.batches[0].margins(condition) == 0).mean() > 1 / 20:
            return False
        return not any(fails_in(batch, condition) for batch in self.batches)
