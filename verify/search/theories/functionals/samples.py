"""Values of bodies at points of a functional's range, in floating point, by which pointwise goals are chosen."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from lemmacheck.verify.search.theories.functionals.functional import PLACE, POINT, Functional
from lemmacheck.verify.search.theories.prover import Prover
from lemmacheck.verify.search.theories.refute.arrays import Numbers
from lemmacheck.verify.search.theories.refute.batches import Batch
from lemmacheck.verify.search.theories.refute.evaluation import Frame, Unsupported
from lemmacheck.verify.search.theories.refute.screening import examples, fails_in
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import compare, make
from lemmacheck.verify.trusted.written.tree import REAL, Symbol, Term, subterms, symbols_of

TOLERANCE = 1e-7  # relative. It only decides what is attempted
_FEWEST, _MOST_EXAMPLES, _MOST_OUTCOMES, _LARGEST = 12, 60, 24, 1e9
_SHORT_SHAPES, _LONG_SHAPES, _LONG = 3, 3, 4
_FRACTIONS = np.array([0.03, 0.21, 0.47, 0.68, 0.96])


class _Drawn(NamedTuple):
    facts: frozenset[Term]
    symbols: frozenset[Symbol]
    batches: list[Batch]


_drawn: WeakKeyDictionary[Prover, list[_Drawn]] = WeakKeyDictionary()


def _kept(batch: Batch, facts: Sequence[Term]) -> Batch | None:
    met = np.ones(len(batch), dtype=bool)
    for fact in facts:
        with suppress(Unsupported):
            met &= batch.margins(fact) >= 0
    return batch if met.all() else Batch(batch.layout, batch.columns[:, met]) if met.any() else None


def _fresh(sequent: Sequent) -> Iterator[Batch]:
    """The smallest examples, and some with longer sums. With one term, nearly any body looks right."""
    ends = (part.args[2] for part in subterms(sequent.goal) if part.op == "sum" and not part.args[2].loose)
    counts = [x for x in subterms(*ends) if x.op == "var" and make("integer", x) in sequent.facts]
    yield from examples(sequent.facts, [sequent.goal], shapes=_SHORT_SHAPES if counts else _SHORT_SHAPES + _LONG_SHAPES)
    if counts:
        longer = [*sequent.facts, *(compare(_LONG, "<=", count) for count in counts)]
        yield from examples(longer, [sequent.goal], shapes=_LONG_SHAPES)


def batches_for(prover: Prover, sequent: Sequent) -> list[Batch]:
    """Examples of the facts. Those of an earlier sequent serve again if enough of them meet the new facts."""
    drawn, facts, wanted = _drawn.setdefault(prover, []), frozenset(sequent.facts), sequent.goal.free
    for old in reversed(drawn):
        if old.facts <= facts and wanted <= old.symbols:
            new = [fact for fact in facts - old.facts if fact.op != "finite" and fact.free <= old.symbols]
            kept = [found for batch in old.batches if (found := _kept(batch, new))]
            if not new or not old.batches or sum(map(len, kept)) >= _FEWEST:
                break
    else:
        fresh = _fresh(sequent)
        kept = [Batch(batch.layout, batch.columns[:, :_MOST_EXAMPLES]) for batch in fresh]
        old, new = _Drawn(facts, symbols_of(*facts, sequent.goal), kept), [sequent.goal]
    if new:
        drawn.append(_Drawn(facts, old.symbols, kept))
    return kept


def holds_in_examples(prover: Prover, sequent: Sequent, condition: Term) -> bool:
    """False if the condition clearly fails in an example of the facts. It has only symbols of the sequent."""
    return not any(fails_in(batch, condition) for batch in batches_for(prover, sequent))


def _points(functional: Functional, batch: Batch) -> Numbers:
    """By point, outcome and example."""
    lower, upper = (batch.root.value(end)[None] for end in functional.ends)
    share = _FRACTIONS[:, None, None]
    if functional.op == "sum":
        points = np.floor(lower + share * np.minimum(upper - lower + 1, 8))
    elif functional.kind == "integral":
        points = lower + share * (upper - lower)
    elif functional.kind == "line":
        points = np.log(share / (1 - share))
    else:
        points = lower - 2 * np.log(share) if functional.kind == "rightwards" else upper + 2 * np.log(share)
    return np.asarray(points)


class Samples:
    """All the arrays that one of these gives are flat, and match. Without a functional there are no points."""

    def __init__(self, prover: Prover, sequent: Sequent, functional: Functional | None = None) -> None:
        self._frames: list[tuple[Frame, Numbers]] = []
        self._values: dict[Term, Numbers] = {}
        is_random = any(symbol.random for symbol in sequent.symbols)
        for batch in batches_for(prover, sequent):
            with suppress(Unsupported), np.errstate(all="ignore"):
                frame, inside = batch.root, np.ones((1, 1, len(batch)), dtype=bool)
                if functional and functional.ends:
                    frame = Frame(batch, {PLACE: (points := _points(functional, batch))}, 1)
                    inside = inside & np.isfinite(points) & (frame.value(functional.contains(POINT)) > 0)
                if is_random:
                    is_taken = np.arange(len(batch.chances)) % (len(batch.chances) // _MOST_OUTCOMES | 1) == 0
                    inside = inside & (batch.chances > 0) & is_taken[:, None]
                self._frames.append((frame, inside))
        self.count = sum(int(inside.sum()) for _, inside in self._frames)

    def values(self, term: Term) -> Numbers:
        """Of a number, with NaN where it is undefined or cannot be worked out."""
        if term not in self._values:
            parts = [np.zeros(0)]
            for frame, inside in self._frames:
                try:
                    with np.errstate(all="ignore"):
                        parts.append(np.broadcast_to(frame.value(term), inside.shape)[inside])
                except (Unsupported, ValueError):
                    parts.append(np.full(inside.sum(), np.nan))
            found = np.concatenate(parts)
            self._values[term] = np.where(np.abs(found) < _LARGEST, found, np.nan)
        return self._values[term]

    def sign(self, term: Term) -> str:
        """The strongest relation to 0 that all the samples have, or "" if there is none or no sample."""
        found = self.values(term) if term.sort == REAL else np.zeros(0)
        found = found[np.isfinite(found)]
        if not found.size:
            return ""
        least, most, small = found.min(), found.max(), TOLERANCE / 100
        if least >= -small:
            return "==" if most <= small else ">" if least > 0 else ">="
        return "<" if most < 0 else "<=" if most <= small else ""

    def allows(self, small: Term, large: Term) -> bool:
        """False if the first exceeds the second at some sample."""
        return is_below(self.values(small), self.values(large))


def is_below(small: Numbers, large: Numbers) -> bool:
    return not (small - large > TOLERANCE * (1 + np.abs(small) + np.abs(large))).any()


def are_equal(first: Numbers, second: Numbers) -> bool:
    return bool(np.isfinite(first - second).any()) and is_below(first, second) and is_below(second, first)
