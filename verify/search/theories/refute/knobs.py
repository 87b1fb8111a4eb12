"""The free numbers of a batch of examples, as a matrix with a column for each example: their choice and their moves."""

from collections.abc import Mapping
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from lemmacheck.verify.search.theories.refute.arrays import Numbers
from lemmacheck.verify.search.theories.refute.plan import Form, Kind
from lemmacheck.verify.trusted.written.tree import Symbol

_TINY, _HUGE = 1e-6, 1e6
TAME = 0.3  # up to this wildness, a sample has no very large or very small numbers


class KnobDomain(NamedTuple):
    lowest: float
    highest: float
    simple: tuple[float, ...]  # the simplest first. Repeats make a value likelier.
    is_whole: bool = False


DOMAINS: dict[Kind, KnobDomain] = {
    "real": KnobDomain(-_HUGE, _HUGE, (0, 0, 0, 1, 1, 1, -1, -1, 2, -2, 1 / 2, -1 / 2, 3, -3, 1 / 4, 4)),
    "nonnegative": KnobDomain(0, _HUGE, (0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 1 / 2, 3, 1 / 4, 4)),
    "positive": KnobDomain(_TINY, _HUGE, (1, 1, 1, 1, 2, 2, 1 / 2, 1 / 2, 3, 4, 1 / 4, 10, 1 / 10)),
    "weight": KnobDomain(_TINY, _HUGE, (1, 1, 1, 1, 2, 2, 1 / 2, 1 / 2, 3, 4, 1 / 4, 10, 1 / 10)),  # of an outcome
    "unit": KnobDomain(0, 1, (0, 0, 0, 1, 1, 1, 1, 1 / 2, 1 / 2, 1 / 4, 3 / 4, 1 / 10)),
    "open": KnobDomain(_TINY, 1 - _TINY, (1 / 2, 1 / 2, 1 / 2, 1 / 4, 3 / 4, 1 / 3, 1 / 10, 9 / 10, 1 / 100, 99 / 100)),
    "signed": KnobDomain(-1, 1, (0, 1, 1, 1, -1, -1, -1, 1 / 2, -1 / 2)),
    "sign": KnobDomain(-1, 1, (1, 1, -1), True),
    "whole": KnobDomain(-1000, 1000, (0, 1, 1, -1, 2, 2, 3, 4, 5, -2, 10), True),
    "natural": KnobDomain(0, 1000, (0, 0, 0, 1, 1, 2, 3, 4, 5, 10), True),
}


class Block(NamedTuple):
    """The rows of one knob. They run over a table's entries, then the outcomes, then the components."""

    kind: Kind
    form: Form
    entries: int
    outcomes: int
    shape: tuple[int, ...]

    @property
    def free_components(self) -> Numbers:
        """The positions, row by row, of the components that are chosen."""
        if self.form == "full" or len(self.shape) < 2:
            return np.arange(prod(self.shape))
        i, j = np.indices(self.shape)
        return np.flatnonzero({"diagonal": i == j, "symmetric": i >= j}.get(self.form, i > j))

    def filled(self, rows: Numbers) -> Numbers:
        """The values, by entry, outcome and example."""
        chosen = rows.reshape(self.entries, self.outcomes, -1 if rows.size else 0, rows.shape[-1]).swapaxes(2, 3)
        if self.form == "full" or len(self.shape) < 2:
            return chosen.reshape(chosen.shape[:3] + self.shape)
        values = np.zeros((*chosen.shape[:3], prod(self.shape)))
        values[..., self.free_components] = chosen
        values = values.reshape(chosen.shape[:3] + self.shape)
        if self.form in ("symmetric", "skew"):
            return values + np.tril(values, -1).mT * (1 if self.form == "symmetric" else -1)
        return values


class Dials:
    """The layout of the matrix."""

    def __init__(self, blocks: Mapping[Symbol, Block]) -> None:
        self.blocks, self.rows, first = dict(blocks), dict[Symbol, slice](), 0
        owners, kinds, places = [], list[Kind](), list[Numbers]([np.zeros((3, 0), dtype=int)])
        for k, (symbol, block) in enumerate(blocks.items()):
            components = block.free_components
            entry, outcome, slot = np.indices((block.entries, block.outcomes, len(components))).reshape(3, -1)
            self.rows[symbol], first = slice(first, first + len(slot)), first + len(slot)
            owners += [k] * len(slot)
            kinds += [block.kind] * len(slot)
            # A table runs along its entries and across its outcomes or components, and a matrix along its rows.
            row, column = np.divmod(components[slot], block.shape[-1] if block.shape else 1)
            across = outcome if block.outcomes > 1 else column
            places.append(np.array([entry if block.entries > 1 else np.arange(len(slot)), entry + row, across]))
        self.count, self.owner, self.kinds = first, np.array(owners, dtype=int), kinds
        self._is_matrix = np.array([len(x.shape) == 2 for x in blocks.values()], dtype=bool)[self.owner, None]
        self.position, self.along, self.across = np.concatenate(places, axis=1)[:, :, None]
        self.lowest, self.highest, self.is_whole = (
            np.array([getattr(DOMAINS[kind], name) for kind in kinds]).reshape(-1, 1)
            for name in ("lowest", "highest", "is_whole")
        )
        self.is_sign, self._is_weight = (
            np.array([kind == name for kind in kinds], dtype=bool).reshape(-1, 1) for name in ("sign", "weight")
        )

    @cached_property
    def _menus(self) -> Numbers:
        longest = 48
        menus = {kind: np.resize(np.array(domain.simple, dtype=float), longest) for kind, domain in DOMAINS.items()}
        return np.array([menus[kind] for kind in self.kinds]).reshape(-1, longest)

    @property
    def simplest(self) -> Numbers:
        return self._menus[:, :1]

    def kept(self, values: Numbers) -> Numbers:
        """Moved into each knob's domain."""
        values = np.clip(np.where(self.is_whole, np.rint(values), values), self.lowest, self.highest)
        return np.where(self.is_sign & (values == 0), 1, values)

    def _per_knob(self, values: Numbers) -> Numbers:
        return np.asarray(values[self.owner])

    def _simple(self, random: np.random.Generator, count: int, *, is_constant: Numbers | bool = False) -> Numbers:
        own, shared = (
            random.integers(self._menus.shape[1], size=(rows, count)) for rows in (self.count, len(self.blocks))
        )
        return np.take_along_axis(self._menus, np.where(is_constant, self._per_knob(shared), own), axis=1)

    def sample(self, random: np.random.Generator, count: int, wildest: float = 1) -> Numbers:
        """Mostly small whole numbers and halves, with which equations often hold by luck. A knob's entries are often
        all equal, or all but one zero, or follow a trend, since that is where inequalities are tight."""
        style, scale, growth = (self._per_knob(draw) for draw in random.random((3, len(self.blocks), count)))
        wildness = np.linspace(0, wildest, count)
        values = self._simple(random, count, is_constant=style < 0.55)
        values = np.where((style > 0.3) & (style < 0.36) & (self.position % 2 == 1), -values, values)
        is_spike = (style > 0.36) & (style < 0.44)
        values = np.where(
            is_spike & (self.position > 0), self._simple(random, count, is_constant=True) * (growth < 0.5) / 8, values
        )
        # A matrix with a trend is nearly singular.
        is_trend = (style > 0.44) & (style < 0.55) & ((wildness > TAME) | ~self._is_matrix)
        trend = np.where(
            growth < 0.5,
            2.0 ** (np.minimum(self.position, 18) * np.sign(growth - 0.25)),
            (1 + self.position) ** np.sign(growth - 0.8),
        )
        values = np.where(is_trend, values * trend, values)
        # Two values, on and off a diagonal or in a pattern of bits, make disjoint events and orthogonal vectors.
        masks, shifts = (self._per_knob(random.integers(0, top, (len(self.blocks), count))) for top in (8, 2))
        masks = masks + shifts * self.along
        is_marked = np.where(style > 0.9, self.along == self.across, np.bitwise_count(masks & self.across) % 2 == 1)
        marked, plain = (self._simple(random, count, is_constant=True) for _ in range(2))
        values = np.where(style > 0.8, np.where(is_marked, marked, plain * (growth < 0.5)), values)
        is_scaled = (self.highest > 1) & (scale < wildness - 0.3)
        values = np.where(
            is_scaled, values * 2.0 ** np.rint(self._per_knob(random.normal(0, 3, (len(self.blocks), count)))), values
        )
        values = np.where(self._is_weight & (random.random(count) < 0.4), 1, values)
        # A value at an end that is excluded comes just inside it, which only a wild sample should.
        is_outside = (self.lowest == _TINY) & ((values <= 0) | (values > self.highest)) & (wildness <= TAME)
        values = np.where(is_outside, 1 / 8, values)
        is_rough = random.random(values.shape) < 4 * (wildness - 0.75)
        return self.kept(np.where(is_rough, values * np.rint(random.lognormal(2, 0.6, values.shape)) / 8, values))

    def plain(self, random: np.random.Generator, count: int) -> Numbers:
        """The simplest column, and then ones that differ from it more and more."""
        changed = random.random((self.count, count)) < np.linspace(0, 1, count)
        return np.where(changed, self._simple(random, count), self.simplest)

    def moved(self, parents: Numbers, steps: Numbers, random: np.random.Generator) -> Numbers:
        """A neighbour of each column at about that distance: in a few entries, in all, or in a whole knob at once."""
        count, knobs = parents.shape[1], len(self.blocks)
        style, noise = random.random(count), random.standard_normal(parents.shape)
        few = random.random(parents.shape) < np.where(style < 0.35, 1.5 / max(self.count, 1), 1)
        level, tilt, chosen = (self._per_knob(draw) for draw in random.standard_normal((3, knobs, count)))
        together = (level + tilt * np.log1p(self.position) * (style > 0.8)) * (chosen > 0)
        change = steps * np.where(style > 0.65, together, noise * few)
        scaled = np.where(
            self.highest == 1, parents + change * np.minimum(parents, 1 - parents + 0.01), parents * np.exp(change)
        )
        shifted = parents + change * np.where(self.is_whole, 4, np.abs(parents) / 2 + 1 / 4)
        values = np.where(random.random(count) < 0.6, scaled, shifted)
        is_reset = few & (style < 0.08)
        return self.kept(np.where(is_reset, self._simple(random, count), values))
