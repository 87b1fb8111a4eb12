"""The forms at sampled parameters, and what floating point says about their combinations."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.runtime.deadline import Deadline, off_the_clock
from lemmacheck.verify.search.central_path import GramForms, independent_columns
from lemmacheck.verify.search.theories.vectors.gram import Linear, Slot, ordered
from lemmacheck.verify.search.theories.vectors.parameters import Parameters
from lemmacheck.verify.search.theories.vectors.ratios import Ratio
from lemmacheck.verify.trusted.written.tree import Term

_NEARLY, _ROUNDING = 3e-7, 1e-7  # as shares of the goal's size


class SampledFit(NamedTuple):
    weights: Floats  # by sample and direction
    shares: Floats  # the same, as if the goal and each direction had length 1
    shortfall: float


class Program:
    """That the start plus a combination of the directions has no values left, no negative constant, no negative
    weight of an inequality, and a positive semidefinite matrix of inner products."""

    def __init__(
        self,
        forms: Sequence[Linear],
        signed: Collection[int],
        parameters: Parameters,
        samples: Sequence[int],
        deadline: Deadline,
    ) -> None:
        """The first form is the start."""
        slots = dict.fromkeys(slot for form in forms for slot in form)
        self.words = sorted({k for slot in slots if isinstance(slot, tuple) for k in slot})
        self.zeros: list[Slot] = [slot for slot in slots if isinstance(slot, Term)]
        self.signs: list[Slot] = [slot for slot in slots if slot is None or slot in signed]
        triangle = [ordered(i, j) for k, j in enumerate(self.words) for i in self.words[: k + 1]]
        self.rows = {slot: k for k, slot in enumerate([*self.zeros, *self.signs, *triangle])}
        self.entries, self.deadline = np.zeros((len(samples), len(self.rows), len(forms))), deadline
        for k, form in enumerate(forms):
            for slot, entry in form.items():
                if slot in self.rows:
                    value = parameters.values(entry)[samples] if isinstance(entry, Ratio) else float(entry)
                    self.entries[:, self.rows[slot], k] = value

    def matrices(self, columns: Floats) -> Floats:
        """The symmetric matrices of the rows along the last axis."""
        size = len(self.words)
        result = np.zeros((*columns.shape[:-1], size, size))
        result[..., *np.tril_indices(size)] = columns[..., len(self.zeros) + len(self.signs) :] / 2
        return result + np.swapaxes(result, -1, -2)

    def as_forms(self) -> GramForms:
        """At the first sample, without the weights."""
        columns = self.entries[0].T
        constants = columns[:, self.rows[None]] if None in self.rows else np.zeros(len(columns))
        return GramForms(self.matrices(columns), columns[:, : len(self.zeros)], constants)

    def failures(self) -> Floats:
        """By how much the start alone fails at each sample, or 0."""
        start = np.nan_to_num(self.entries[:, :, 0], posinf=0, neginf=0)
        gaps = [-start[:, len(self.zeros) : len(self.zeros) + len(self.signs)], np.abs(start[:, : len(self.zeros)])]
        gaps += [-np.linalg.eigvalsh(self.matrices(start))] if self.words else []
        worst = np.concatenate(gaps, axis=1).max(axis=1, initial=0) / (np.abs(start).max(axis=1, initial=0) + 1e-300)
        return np.where(worst > _ROUNDING / 100, worst, 0)

    def drop_dependent_words(self) -> None:
        """Those that only shift all the points at once, without which no matrix could be definite."""
        stacked = np.concatenate(self.matrices(self.entries[0].T))
        self._keep([self.words[k] for k in independent_columns(stacked)], [])

    def drop_flat_words(self) -> None:
        """Those whose square no form has. All their inner products must then cancel."""
        diagonals = self.matrices(self.entries[0].T).diagonal(axis1=1, axis2=2)
        kept = [word for word, column in zip(self.words, diagonals.T, strict=True) if column.any()]
        self._keep(kept, [slot for slot in self.rows if isinstance(slot, tuple) and not {*slot} <= {*kept}])

    def _keep(self, words: list[int], zeros: Sequence[Slot]) -> None:
        self.zeros += [slot for slot in zeros if self.entries[:, self.rows[slot]].any()]
        slots = [*self.zeros, *self.signs, *(ordered(i, j) for k, j in enumerate(words) for i in words[: k + 1])]
        self.entries = self.entries[:, [self.rows[slot] for slot in slots]]
        self.words, self.rows = words, {slot: k for k, slot in enumerate(slots)}

    def fit(
        self,
        used: Sequence[int] | None = None,
        costs: Floats | None = None,
        vanishing: Floats | None = None,
        allowed: float = _NEARLY,
    ) -> SampledFit | None:
        """With those directions alone, and with one more row, by sample and form, that must vanish. A cost is per
        share."""
        with off_the_clock():
            from lemmacheck.verify.search.theories.vectors.conic import ConeSizes, nearest
        self.deadline.check()
        chosen = list(range(self.entries.shape[2])) if used is None else [0, *(k + 1 for k in used)]
        entries = self.entries if vanishing is None else np.concatenate([vanishing[:, None], self.entries], axis=1)
        entries, zeros = entries[:, :, chosen], len(self.zeros) + (vanishing is not None)
        if not np.isfinite(entries).all():
            return None
        is_weight = np.array([False] * (vanishing is not None) + [isinstance(slot, int) for slot in self.rows])
        sizes = np.linalg.norm(entries[:, ~is_weight], axis=1)
        sizes = np.where(sizes > 0, sizes, 1)
        entries = entries / sizes[:, None]
        heights = np.abs(entries[:, : zeros + len(self.signs)]).max(axis=2, keepdims=True)
        entries[:, : zeros + len(self.signs)] /= np.where(heights > 1e-13, heights, 1)
        # A constant or a weight that is forced to be 0 may come out just below it.
        entries[:, zeros : zeros + len(self.signs), 0] += 1e-10
        prices = np.zeros(len(chosen) - 1) if costs is None else costs
        cones = ConeSizes(zeros, len(self.signs), len(self.words))
        found = nearest(entries[:, :, 0], entries[:, :, 1:], cones, prices, self.deadline.left)
        if found is None or found.shortfalls.max() > allowed:
            return None
        return SampledFit(found.weights * sizes[:, :1] / sizes[:, 1:], found.weights, float(found.shortfalls.max()))
