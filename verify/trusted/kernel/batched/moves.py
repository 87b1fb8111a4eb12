"""A `Propagation` in progress, and the tree of moves that it leaves behind.

Each node of the tree is a box. Bounds close it, or it is cut in two, or it is bounded again with advice.
"""

import base64
import zlib
from typing import NamedTuple

import numpy as np

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.trusted.kernel.batched.circuits import Indices
from lemmacheck.verify.trusted.kernel.batched.linear_bounds import Advice
from lemmacheck.verify.trusted.kernel.batched.propagating import (
    BoxProblem,
    OpenBoxes,
    Outlook,
    batch_size,
    bounded,
    halves,
    joined,
    whole_box,
)
from lemmacheck.verify.trusted.kernel.step import Rejected, require

CLOSED, ADVISED = -2, -1  # any other move is a cut, as `halves` takes it
_MOVE, _ADVICE = np.dtype("<i4"), np.dtype("<f2")
_LARGEST_TREE = 1 << 28  # bytes
_SPARE_CUTS = 256


def _packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def _unpacked(text: str) -> bytes:
    try:
        return zlib.decompressobj().decompress(base64.b64decode(text), _LARGEST_TREE)
    except zlib.error:
        raise Rejected("the moves are damaged") from None


class _Pending(NamedTuple):
    waiting: tuple[OpenBoxes, ...]
    bounded: OpenBoxes


class MoveTree:
    """A time-out may interrupt any method, so the open boxes change only in one assignment, the last."""

    def __init__(self, question: BoxProblem, order: int) -> None:
        self._question, self._order, self._size = question, order, batch_size(question.circuit, order)
        self._open: tuple[OpenBoxes, ...] = (whole_box(question, order),)
        self._pending: _Pending | None = None
        self._moves, self._first_children = [CLOSED], [0]
        self._advice: dict[int, bytes] = {}  # by the node that is bounded with it

    @property
    def is_finished(self) -> bool:
        return not self._open

    def _advice_for(self, nodes: Indices) -> Advice | None:
        given = [(k, self._advice[node]) for k, node in enumerate(nodes.tolist()) if node in self._advice]
        if not given:
            return None
        both = np.zeros((len(nodes), 2, self._question.circuit.switch_count))
        both[:, 0] = np.nan
        for k, data in given:
            both[k] = np.frombuffer(data, _ADVICE).reshape(2, -1)
        return Advice(both[:, 0], both[:, 1])

    def bound(self) -> Outlook:
        """Bounds the boxes that were made last. Those that stay open each need a move."""
        count = 1
        while count < len(self._open) and sum(len(part.nodes) for part in self._open[-count:]) < self._size:
            count += 1
        top = joined(self._open[-count:]) if count > 1 else self._open[-1]
        rest, batch = top.picked(slice(-self._size)), top.picked(slice(-self._size, None))
        left, outlook = bounded(self._question, self._order, batch, self._advice_for(batch.nodes))
        self._pending = _Pending((*self._open[:-count], *[rest][: len(rest.nodes)]), left)
        return outlook

    def move(self, moves: Indices, turns: Floats, advice: list[bytes]) -> Indices:
        """A move for each box that is left, and advice for those that take it. The parts of the box with the highest
        turn are bounded next. Returns the node of each box's first part."""
        if self._pending is None:
            raise Rejected("no boxes have been bounded")
        (waiting, left), self._pending = self._pending, None
        require(moves.shape == turns.shape == left.nodes.shape, "a box has no move")
        is_advised, ranked = moves == ADVISED, np.argsort(turns, kind="stable")
        counts = 2 - is_advised
        children: Indices = len(self._moves) + np.cumsum(counts) - counts
        cut = ranked[~is_advised[ranked]]
        parts = halves(left.picked(cut), moves[cut], children[cut])
        if advice or is_advised.any():
            self._advice |= zip(children[is_advised].tolist(), advice, strict=True)
            parts = joined([parts, left.picked(is_advised)._replace(nodes=children[is_advised])])
        self._first_children += [0] * len(parts.nodes)
        self._moves += [CLOSED] * len(parts.nodes)
        for node, move, child in zip(left.nodes.tolist(), moves.tolist(), children.tolist(), strict=True):
            self._moves[node], self._first_children[node] = move, child
        self._open = (*waiting, parts) if len(parts.nodes) else waiting
        return children

    def written(self) -> tuple[str, str]:
        """The moves level by level, and the advice in the same order."""
        nodes = [0]
        for node in nodes:
            first = self._first_children[node]
            nodes += range(first, first + min(self._moves[node] - CLOSED, 2))
        moves = np.array(self._moves, dtype=_MOVE)[nodes]
        advice = (self._advice[self._first_children[node]] for node in np.array(nodes)[moves == ADVISED].tolist())
        return _packed(moves.tobytes()), _packed(b"".join(advice))


def as_bytes(advice: Advice) -> list[bytes]:
    """For each box, in half precision."""
    return [row.tobytes() for row in np.stack(advice, axis=1).astype(_ADVICE)]


def follow(question: BoxProblem, order: int, moves_text: str, advice_text: str) -> None:
    """Raises Rejected unless these moves close every box.

    Another machine may add in another order, and leave a box barely open, so a few more cuts are allowed.
    """
    stored = np.append(np.frombuffer(_unpacked(moves_text), _MOVE).astype(np.intp), CLOSED)
    counts, all_advice = np.clip(stored - CLOSED, 0, 2), _unpacked(advice_text)
    first_children, advice_numbers = 1 + np.cumsum(counts) - counts, np.cumsum(stored == ADVISED) - 1
    require(counts.sum() == len(stored) - 2, "the moves are not a tree")
    tree, places, spare = MoveTree(question, order), [0], _SPARE_CUTS + len(stored) // 16
    length = 2 * question.circuit.switch_count * _ADVICE.itemsize
    while not tree.is_finished:
        boxes = tree.bound().boxes
        at = np.array([places[node] for node in boxes.nodes.tolist()], dtype=np.intp)
        is_leaf = stored[at] == CLOSED
        require((spare := spare - is_leaf.sum()) >= 0, "a box cannot be closed")
        widest = ((boxes.upper - boxes.lower) / (question.upper - question.lower)).argmax(axis=1)
        moves = np.where(is_leaf, widest, stored[at])
        advice = [all_advice[k * length : (k + 1) * length] for k in advice_numbers[at[moves == ADVISED]].tolist()]
        tree.move(moves, at.astype(float), advice)
        for move, leaf, child in zip(moves.tolist(), is_leaf.tolist(), first_children[at].tolist(), strict=True):
            places += [len(stored) - 1] * 2 if leaf else [child] if move == ADVISED else [child, child + 1]
