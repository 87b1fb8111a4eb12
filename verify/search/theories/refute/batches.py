"""Many examples of one shape, as the floating-point values of a plan's symbols."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, reduce
from math import prod
from typing import NamedTuple

import numpy as np

from lemmacheck.verify.search.theories.refute import grids
from lemmacheck.verify.search.theories.refute.arrays import Numbers, snapped, widened
from lemmacheck.verify.search.theories.refute.evaluation import Frame, Unsupported
from lemmacheck.verify.search.theories.refute.knobs import DOMAINS, Block, Dials
from lemmacheck.verify.search.theories.refute.plan import LawUse, Plan, Recipe, is_sequence
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import INTEGER, Symbol, Term

FINITE_LAWS = ("rademacher", "bernoulli", "binomial")
_MOST_OUTCOMES, _MOST_JOINT_OUTCOMES, _LAW_POINTS, _FEWEST_LAW_POINTS = 4096, 16, 96, 5
_LONGEST_RECURRENCE, _MARGIN = 120, 2
_NUMBERS_PER_BATCH, _MOST_EXAMPLES, _FEWEST_EXAMPLES = 60_000, 600, 16
FINE = 8  # the fineness of a second look
Window = tuple[range, ...]  # the indices of a sequence that are looked at


class Toss(NamedTuple):
    """A coin of the probability space: that of a symbol, of one term of a sequence, or the common one."""

    owner: Symbol | None
    place: int | None = None

    @property
    def symbol(self) -> Symbol:
        place = "" if self.place is None else f"[{self.place}]"
        return Symbol(f"~coin {self.owner.name if self.owner else ''}{place}", random=True)


class Layout:
    """What all the examples of a batch share: a plan, the sizes and counts, the tables' extents and the coins."""

    def __init__(
        self, plan: Plan, counts: Mapping[Symbol, int], sides: int, terms: Sequence[Term], reach: int = 0
    ) -> None:
        """A coin that has no named law has that many `sides`. `terms` are what will be evaluated."""
        self.plan, self.counts, self.sides = plan, dict(counts), sides
        self.recursive = {symbol for symbol in plan.recipes if plan.is_recursive(symbol)}
        lengths = [abs(count) for symbol, count in counts.items() if symbol not in plan.sizes]
        self.reach = max([reach, *lengths]) + _MARGIN
        self.windows: dict[Symbol, Window] = {}
        self.tosses: list[Toss] = []
        self.branches: dict[tuple[Symbol, int], Term] = {}
        probe = _Probe(self)
        with np.errstate(all="ignore"):
            for term in (*terms, *plan.checks):
                probe.root.value(term)
            probe.widen_to_owners()
        self.tosses = list(
            dict.fromkeys(toss for symbol in (*plan.knobs, *plan.laws) for toss in self._own_tosses(symbol))
        )
        self.faces(1)
        self.dials = Dials(dict(self._blocks()))
        self.width = max(
            probe.widest * prod(self.faces(1)), self.dials.count, 1
        )  # numbers in an example's largest array

    def _own_tosses(self, symbol: Symbol) -> list[Toss]:
        plan = self.plan
        owner = plan.knobs[symbol].owner if symbol in plan.knobs else symbol
        if owner is None or not symbol.random:
            return []
        if owner.inputs == (INTEGER,) and (owner in plan.laws or (owner in plan.termwise and self.sides > 1)):
            return [Toss(owner, k) for k in self.windows.get(symbol, (range(0),))[0] if self._has_law(owner, k)]
        return [Toss(owner if owner in plan.laws else plan.coin_of.get(owner))]

    def _has_law(self, owner: Symbol, index: int) -> bool:
        law = self.plan.laws.get(owner)
        return law is None or bool((_Probe(self).at_index(law, index).value(law.guard) > 0).all())

    def law_of(self, toss: Toss) -> LawUse | None:
        return self.plan.laws.get(toss.owner) if toss.owner else None

    def faces(self, fineness: int) -> list[int]:
        """The number of outcomes of each coin. Named laws share what the finite ones leave."""
        laws = [self.law_of(toss) for toss in self.tosses]
        found = [self.sides if law is None else self._faces_of(law) for law in laws]
        if endless := found.count(0):
            room = (_MOST_OUTCOMES // 8 * fineness**2 / prod(filter(None, found))) ** (1 / endless)
            found = [count or min(_LAW_POINTS * fineness, max(_FEWEST_LAW_POINTS, int(room))) for count in found]
        if prod(found) > _MOST_OUTCOMES * fineness**2:
            raise Unsupported
        return found

    def _faces_of(self, law: LawUse) -> int:
        if law.name != "binomial":
            return 2 if law.name in FINITE_LAWS else 0
        return max(1, int(_Probe(self).at_index(law, 1).value(law.parameters[0]).flat[0]) + 1)

    def tosses_of(self, symbol: Symbol, index: int | None = None) -> list[int]:
        """The positions of the coins on which a knob's value, or its entry at the index, depends."""
        own = self._own_tosses(symbol)
        if own != [Toss(None)]:
            return [self.tosses.index(toss) for toss in own if toss.place in (None, index)]
        finite = [k for k, toss in enumerate(self.tosses) if not (law := self.law_of(toss)) or law.name in FINITE_LAWS]
        faces = self.faces(1)
        return finite if prod(faces[k] for k in finite) <= _MOST_JOINT_OUTCOMES else [self.tosses.index(Toss(None))]

    def _blocks(self) -> Iterator[tuple[Symbol, Block]]:
        faces, probe = self.faces(1), _Probe(self)
        for symbol, (kind, form, _) in self.plan.knobs.items():
            if kind in DOMAINS and (not symbol.inputs or symbol in self.windows):
                window = self.windows.get(symbol, ())
                outcomes = prod(faces[k] for k in self.tosses_of(symbol, window[0][0] if window else None))
                yield (
                    symbol,
                    Block(kind, form, prod(map(len, window)), outcomes, tuple(map(probe.size, symbol.sort.sizes))),
                )
        for toss in self.tosses:
            if self.law_of(toss) is None and self.sides > 1:
                yield toss.symbol, Block("weight", "full", 1, self.sides, ())


def batch_size(layout: Layout) -> int:
    return max(_FEWEST_EXAMPLES, min(_MOST_EXAMPLES, _NUMBERS_PER_BATCH // layout.width)) if layout.dials.count else 1


class Batch:
    """The examples that the columns of a matrix of knobs make.

    `values` and `holds` are for searches that want to try their own terms on these examples."""

    def __init__(self, layout: Layout, columns: Numbers, fineness: int = 1) -> None:
        self.layout, self.columns, self.fineness, self.reach = layout, columns, fineness, layout.reach
        self.has_named_laws = any(law.name not in FINITE_LAWS for law in layout.plan.laws.values())
        self.widest = 0
        self._known: dict[object, Numbers | None] = {}
        self._known_terms: dict[Term, Numbers] = {}

    @property
    def root(self) -> Frame:
        # A frame that the batch kept would keep the batch, and its large arrays would wait for the collector.
        return Frame(self, known=self._known_terms)

    def __len__(self) -> int:
        return int(self.columns.shape[1])

    def values(self, term: Term) -> Numbers:
        """An array by example and then by component, with NaN where the term is undefined. If the term is random, an
        axis for the outcomes comes first, and `chances` has their weights."""
        with np.errstate(all="ignore"):
            found = self.root.value(plain(term))
        outcomes = len(self.chances) if term.random else 1
        full = np.broadcast_to(found, (outcomes, len(self), *found.shape[2:]))
        return full if term.random else full[0]

    def margins(self, condition: Term) -> Numbers:
        """For each example: positive if the condition surely holds, zero if it is undefined, and else negative."""
        with np.errstate(all="ignore"):
            return np.broadcast_to(self.root.surely(plain(condition)), len(self))

    def holds(self, condition: Term) -> Numbers:
        return self.margins(condition) > 0

    def shortfall(self) -> Numbers:
        """For each example, 0 if it meets the givens, and otherwise how far it is from that."""
        misses = (
            np.where((found := self.margins(check)) > 0, 0, np.where(found == 0, 1, 0.01 - found))
            for check in self.layout.plan.checks
        )
        with np.errstate(all="ignore"):
            return reduce(np.add, misses, np.where(np.isfinite(self.chances).all(axis=0), np.zeros(len(self)), 1))

    def size(self, size: Term) -> int:
        return int(size.value) if size.op == "num" else self.layout.counts[size.value]

    @cached_property
    def _sides(self) -> Numbers:
        """The face that each coin shows in each outcome."""
        faces = self.layout.faces(self.fineness)
        strides = np.cumprod([1, *faces[::-1]])[-2::-1]
        return np.asarray(np.arange(prod(faces)) // strides[:, None] % np.array(faces, dtype=int)[:, None])

    def at_index(self, law: LawUse, index: int | None) -> Frame:
        return Frame(self, {law.place: np.array([[float(index or 0)]])} if law.place else {})

    def coin(self, position: int) -> tuple[Numbers, Numbers]:
        """A coin's values and their chances, a row for each face."""
        layout, toss = self.layout, self.layout.tosses[position]
        faces = layout.faces(self.fineness)[position]
        if law := layout.law_of(toss):
            return grids.named_law(law.name, [*map(self.at_index(law, toss.place).value, law.parameters)], faces)
        weights = self.columns[layout.dials.rows[toss.symbol]] if faces > 1 else np.ones((1, 1))
        return np.arange(faces, dtype=float)[:, None], weights / weights.sum(axis=0)

    @cached_property
    def chances(self) -> Numbers:
        with np.errstate(all="ignore"):
            return reduce(np.multiply, (self.coin(k)[1][side] for k, side in enumerate(self._sides)), np.ones((1, 1)))

    @contextmanager
    def _working_out(self, key: object) -> Iterator[None]:
        if key in self._known:
            raise Unsupported
        self._known[key] = None
        yield

    def _table(self, symbol: Symbol) -> Numbers:
        """A knob's values, or those of a symbol with a named law, by entry, outcome and example."""
        layout, window = self.layout, self.layout.windows.get(symbol, ())
        indices: Sequence[int | None] = (
            [k for k in window[0] for _ in range(prod(map(len, window[1:])))] if window else [None]
        )
        if symbol in layout.plan.laws:
            places = [layout.tosses_of(symbol, k) for k in indices]
            rows = [self.coin(place[0])[0][self._sides[place[0]]] if place else np.zeros((1, 1)) for place in places]
            return np.stack(np.broadcast_arrays(*rows))
        values = layout.dials.blocks[symbol].filled(self.columns[layout.dials.rows[symbol]])
        if not symbol.random:
            return values
        faces, rows = layout.faces(1), []
        for row, index in zip(values, indices, strict=True):
            own = layout.tosses_of(symbol, index)
            rows.append(row[np.ravel_multi_index(tuple(self._sides[own]), [faces[k] for k in own])])
        return np.stack(rows)

    def _free(self, symbol: Symbol, args: Sequence[Numbers]) -> Numbers:
        if symbol.inputs and symbol not in self.layout.windows:
            return np.zeros((1, 1, *map(self.size, symbol.sort.sizes)))
        if (table := self._known.get(symbol)) is None:
            with self._working_out(symbol):
                table = self._known[symbol] = self._table(symbol)
        return _looked_up(table, self.layout.windows[symbol], args, len(symbol.sort.sizes)) if args else table[0]

    def symbol(self, symbol: Symbol, args: Sequence[Numbers], depth: int) -> Numbers:
        layout = self.layout
        if symbol in layout.counts:
            return np.array([[float(layout.counts[symbol])]])
        if (recipe := layout.plan.recipes.get(symbol)) is None:
            if (knob := layout.plan.knobs.get(symbol)) is None and symbol not in layout.plan.laws:
                raise Unsupported
            return self._free(symbol, args) if knob is None or knob.kind in DOMAINS else self._fixed(symbol, knob.kind)
        if symbol in layout.recursive:
            return self._recurrence(symbol, recipe, args[0] if args[0].size == 1 else snapped(args[0]))
        if not symbol.inputs:
            with self._working_out(symbol):
                return self._by_entries(symbol, recipe) if recipe.by_entries else self.root.value(recipe.body)
        return self._applied(symbol, recipe, recipe.body, args, depth)

    def _applied(self, symbol: Symbol, recipe: Recipe, body: Term, args: Sequence[Numbers], depth: int) -> Numbers:
        with self._working_out(key := (symbol, body, depth, *map(id, args))):
            value = Frame(self, dict(zip(recipe.parameters, args, strict=True)), depth).value(body)
        del self._known[key]
        gaps = [
            np.where(x == np.rint(x), 0, np.nan) for x, sort in zip(args, symbol.inputs, strict=True) if sort == INTEGER
        ]
        return value + widened(reduce(np.add, gaps), len(body.sort.sizes)) if gaps else value

    def derivative(self, symbol: Symbol, order: int, args: Sequence[Numbers], depth: int) -> Numbers | None:
        recipe = self.layout.plan.recipes.get(symbol)
        if recipe is None or order > len(recipe.derivatives):
            return None
        return self._applied(symbol, recipe, recipe.derivatives[order - 1], args, depth)

    def _fixed(self, symbol: Symbol, kind: str) -> Numbers:
        shape = tuple(map(self.size, symbol.sort.sizes))
        return (np.ones(shape) if kind == "ones" else np.eye(1, prod(shape)).reshape(shape))[None, None]

    def _by_entries(self, symbol: Symbol, recipe: Recipe) -> Numbers:
        shape = tuple(map(self.size, symbol.sort.sizes))
        places = [place[..., None, None] + 1.0 for place in np.indices(shape, sparse=True)]
        value = Frame(self, dict(zip(recipe.parameters, places, strict=True)), len(shape)).value(recipe.body)
        return np.moveaxis(np.broadcast_to(value, shape + value.shape[-2:]), (-2, -1), (0, 1))

    def _branch(self, symbol: Symbol, recipe: Recipe, k: int, frame: Frame) -> Term:
        """The part of the recipe that applies at the index. It is the same in every batch if the counts decide it."""
        if (body := self.layout.branches.get((symbol, k))) is None:
            body = recipe.body
            if body.op == "piecewise" and body.args[1].free <= {*recipe.parameters, *self.layout.counts}:
                body = body.args[0 if frame.value(body.args[1]).item() > 0 else 2] if len(body.args) == 3 else body
            self.layout.branches[symbol, k] = body
        return body

    def _recurrence(self, symbol: Symbol, recipe: Recipe, index: Numbers) -> Numbers:
        if index.size == 1 and (row := self._known.get((symbol, index.item()))) is not None:
            return row
        known = index[np.isfinite(index)]
        first, last = (int(known.min()), int(known.max())) if known.size else (0, 0)
        window = range(max(first, -self.reach), min(last, max(_LONGEST_RECURRENCE, self.reach + _MARGIN)) + 1) or range(
            1
        )
        rows = []
        for k in window:
            if (row := self._known.get((symbol, k))) is None:
                if k < -self.reach:
                    raise Unsupported
                with self._working_out((symbol, k)):
                    frame = Frame(self, {recipe.parameters[0]: np.array([[float(k)]])})
                    row = self._known[symbol, k] = frame.value(self._branch(symbol, recipe, k, frame))
            rows.append(row)
        return _looked_up(np.stack(np.broadcast_arrays(*rows)), (window,), [index], len(symbol.sort.sizes), np.nan)


def _looked_up(table: Numbers, window: Window, args: Sequence[Numbers], axes: int, beyond: float = 0) -> Numbers:
    row, inside, whole = np.zeros((1, 1)), np.ones((1, 1), dtype=bool), np.ones((1, 1), dtype=bool)
    for extent, index in zip(window, map(snapped, args), strict=True):
        row = row * len(extent) + index - extent.start
        inside, whole = inside & (index >= extent.start) & (index < extent.stop), whole & (index == np.rint(index))
    fits = inside & whole
    rows = np.where(fits, row, 0).astype(int)
    if rows.shape[-2:] == (1, 1):
        found = table[rows[..., 0, 0]]
    else:
        found = table[rows, np.arange(table.shape[1])[:, None], np.arange(table.shape[2])]
    return found if fits.all() else np.where(widened(fits, axes), found, widened(np.where(whole, beyond, np.nan), axes))


class _Probe(Batch):
    """One example in which every knob is 1, which notes the indices at which each sequence is looked at."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout, np.zeros((0, 1)))
        self.chances = np.ones((1, 1))

    def _free(self, symbol: Symbol, args: Sequence[Numbers]) -> Numbers:
        self._note(symbol, args)
        shapes = np.broadcast_shapes((1, 1), *(arg.shape for arg in args))
        return np.ones(shapes + tuple(map(self.size, symbol.sort.sizes)))

    def symbol(self, symbol: Symbol, args: Sequence[Numbers], depth: int) -> Numbers:
        if is_sequence(symbol):
            self._note(symbol, args)
        return super().symbol(symbol, args, depth)

    def _note(self, symbol: Symbol, args: Sequence[Numbers]) -> None:
        if not args or not all(np.isfinite(arg).any() for arg in args):
            return
        windows, far = self.layout.windows, max(self.reach, *map(abs, self.layout.counts.values()), 0) ** 2 + 60
        extents = []
        for k, arg in enumerate(args):
            first, last = int(np.nanmin(np.clip(arg, -far, far))), int(np.nanmax(np.clip(arg, -far, far)))
            # A series runs far beyond any table.
            last = last if last - first < 3 * self.reach + 50 else max(first, 0) + self.reach
            old = windows[symbol][k] if symbol in windows else range(first, last + 1)
            extents.append(range(min(first, old.start), max(last + 1, old.stop)))
        windows[symbol] = tuple(extents)

    def widen_to_owners(self) -> None:
        """A branch that this example does not take may be taken in another, and need its knobs too."""
        windows = self.layout.windows
        for symbol, knob in self.layout.plan.knobs.items():
            if symbol.inputs and symbol not in windows and knob.owner in windows and knob.owner.inputs == symbol.inputs:
                windows[symbol] = windows[knob.owner]
