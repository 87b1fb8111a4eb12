"""Local search on the knobs of a batch: towards a lower score, and then towards simpler numbers."""

from collections.abc import Callable

import numpy as np

from lemmacheck.verify.search.theories.refute.arrays import Numbers
from lemmacheck.verify.search.theories.refute.knobs import Dials

Score = Callable[[Numbers], Numbers]  # of each column
_DENOMINATORS = np.array([1, 2, 3, 4, 5, 8, 10, 16, 20, 32, 100, 1000, 1024, 10**4, 10**5, 10**6], dtype=float)
_INEXACT_COST, _SIMPLIFYING_ROUNDS, _SHORTEST_STEP = 60, 12, 1e-3


def climbed(
    dials: Dials, score: Score, starts: Numbers, trials: int, steps: int, goal: float, random: np.random.Generator
) -> tuple[Numbers, Numbers]:
    """Each start moves on its own to the best of its trials, until one scores below the goal."""
    best, scores, drift = starts, score(starts), np.zeros_like(starts)
    each = np.arange(starts.shape[1])
    for _ in range(steps):
        if scores.min() < goal or not dials.count:
            break
        parents, count = np.repeat(best, trials, axis=1), trials * len(each)
        moved = dials.moved(parents, 2 * _SHORTEST_STEP ** (random.random(count) ** 2), random)
        # Going on the way that it came follows a narrow valley, where random steps fail.
        onward = np.repeat(drift, trials, axis=1) * random.lognormal(0, 1, count) * (random.random(count) < 0.3)
        moved = dials.kept(np.where(onward.any(axis=0), parents + (moved - parents) / 8, moved) + onward)
        found = score(moved).reshape(len(each), trials)
        chosen = found.argmin(axis=1)
        is_better, winners = found[each, chosen] < scores, moved[:, each * trials + chosen]
        drift = np.where(is_better, drift / 2 + winners - best, drift / 2)
        best, scores = np.where(is_better, winners, best), np.minimum(scores, found[each, chosen])
    return best, scores


def intricacy(dials: Dials, columns: Numbers) -> Numbers:
    """Roughly the bits that it takes to write each number down."""
    scaled = columns[..., None] * _DENOMINATORS
    bits = np.log2(_DENOMINATORS * (1 + np.abs(scaled)))
    cost = np.where(np.abs(scaled - np.rint(scaled)) < 1e-9, bits, _INEXACT_COST).min(axis=-1, initial=_INEXACT_COST)
    return np.where(columns == dials.simplest, 0, cost + (columns < 0) / 4 + 1 / 8)


def _roundings(dials: Dials, column: Numbers) -> Numbers:
    """Simpler values for each knob, side by side."""
    magnitude = 10.0 ** np.floor(np.log10(np.abs(column) + 1e-30))
    fixed = [
        dials.simplest,
        np.ones_like(column),
        np.abs(column),
        *(np.sign(column) * size for size in (1, 2, 1 / 2, 10, 1 / 10, 100, 1 / 100)),
        np.trunc(column),
        np.trunc(column) + np.sign(column),
    ]
    units = [1 / 2, 1 / 4, 1 / 10, *(magnitude / 10**digits for digits in range(5))]
    return dials.kept(np.concatenate([*fixed, *(np.rint(column / unit) * unit for unit in units)], axis=1))


def simplified(
    dials: Dials, passes: Callable[[Numbers], Numbers], column: Numbers, most: int, random: np.random.Generator
) -> Numbers:
    """A column with simpler numbers that still passes. At most `most` are tried at a time."""
    rows = np.arange(dials.count)[:, None]
    for _ in range(_SIMPLIFYING_ROUNDS if dials.count else 0):
        options, owners = _roundings(dials, column), dials.owner[:, None]
        gains = intricacy(dials, column) - intricacy(dials, options)
        # A change is to all the knobs, to one of them, or to one entry.
        groups = np.concatenate([rows >= 0, owners == np.arange(len(dials.blocks)), rows == rows.T], axis=1)
        totals = groups.T.astype(float) @ np.maximum(gains, 0)
        group, option = np.nonzero(totals > 0)
        kept = np.argsort((group > len(dials.blocks)) + random.random(len(group)))[:most]
        group, option = group[kept], option[kept]
        changed = groups[:, group] & (gains[:, option] > 0)
        good = np.flatnonzero(passes(np.where(changed, options[:, option], column))) if len(group) else group
        if not len(good):
            break
        merged, taken, steps = column, np.zeros_like(changed[:, :1]), []
        for k in good[np.argsort(-totals[group[good], option[good]], kind="stable")]:
            if (new := changed[:, k, None] & ~taken).any():
                merged, taken = np.where(new, options[:, option[k], None], merged), taken | new
                steps.append(merged)
        together = np.concatenate(steps[:most], axis=1)
        column = together[:, np.flatnonzero(passes(together)).max(initial=0), None]
    return _without_minus_signs(dials, passes, column)


def _without_minus_signs(dials: Dials, passes: Callable[[Numbers], Numbers], column: Numbers) -> Numbers:
    """A knob that is nowhere positive is shifted up to start at 0, if the column then still passes."""
    for rows in dials.rows.values():
        if column[rows].max(initial=0) <= 0 and column[rows].min(initial=0) < column[rows].max(initial=-np.inf):
            shifted = column.copy()
            shifted[rows] -= column[rows].min()
            column = shifted if passes(shifted := dials.kept(shifted))[0] else column
    return column
