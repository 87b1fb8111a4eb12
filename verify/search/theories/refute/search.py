"""What the rest of the program asks of the search for examples."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

import numpy as np

from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.theories.refute.batches import Batch
from lemmacheck.verify.search.theories.refute.evaluation import Unsupported
from lemmacheck.verify.search.theories.refute.hunt import Hunt, batch_size
from lemmacheck.verify.search.theories.refute.shapes import Shapes
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.written.operations import FALSE
from lemmacheck.verify.trusted.written.tree import Term

_SECONDS = (0.03, 0.2, 0.6, 1.5, 3, 6)  # of floating-point search at each effort


class Refuter:
    """Looks for examples of one problem. Each call goes on from where the last one stopped."""

    def __init__(self, solver: Solver, problem: SortedProblem) -> None:
        self.solver, self.problem = solver, problem

    @cached_property
    def hunt(self) -> Hunt:
        """It knows how many examples were tried, and the tightest."""
        return Hunt(self.problem, self.solver.seed)

    @cached_property
    def _for_any(self) -> Hunt:
        return Hunt(self.problem.stating(self.problem.givens, [FALSE]), self.solver.seed)

    def refute(self, effort: int) -> Conclusion | None:
        """An `Example` in which the claim is false or undefined."""
        return self.hunt.advance(self.solver, _SECONDS[min(effort, len(_SECONDS) - 1)], effort)

    def inhabit(self, effort: int) -> Conclusion | None:
        """An `Example` that meets the givens, as a refutation of the problem with the one link FALSE."""
        return self._for_any.advance(self.solver, _SECONDS[min(effort, len(_SECONDS) - 1)], effort)


def examples(givens: Sequence[Term], terms: Sequence[Term] = (), seed: int = 0, *, shapes: int = 8) -> Iterator[Batch]:
    """Batches of floating-point examples that meet the givens, one for each of the smallest shapes that has any.

    Every symbol in the plain `terms` gets values too, and each sequence has them wherever those terms look."""
    random = np.random.default_rng(seed)
    for layout in islice(Shapes(givens, terms, random).layouts(), shapes):
        with suppress(Unsupported):
            columns = layout.dials.sample(random, batch_size(layout))
            if (met := Batch(layout, columns).shortfall() == 0).any():
                yield Batch(layout, columns[:, met])
