"""Many floating-point examples at once, in which any term can be tried. They guide the search and decide nothing.

Each name gets its values when it is first met, from a stream of its own, so an edited step meets the same examples.
An arbitrary function is a random wave. In the first examples every number is positive, as authors often assume.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from math import prod
from typing import NamedTuple
from zlib import crc32

import numpy as np

from lemmacheck.verify.audit.judging.forms import OVER_INTEGERS
from lemmacheck.verify.search.theories.refute.arrays import Numbers, widened
from lemmacheck.verify.search.theories.refute.evaluation import Frame, Unsupported
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import INFINITY, Symbol, Term

_OUTCOMES, _ROUNDS, _POSITIVE_SHARE, _WORK = 3, 14, 0.65, 2_500_000
_USUALLY_SMALL = ("eps", "delta", "eta", "gamma", "p", "rho")
USUALLY_COUNTS = ("n", "N", "T", "d")
_SAMPLED = frozenset({"integral", "sup", "inf", "limit"})
_SAMPLING_ERROR = 0.015
_WIDTHS = {"integral": 24, "sup": 150, "inf": 150, "forall": 12, "grad": 6, "diff": 2, "limit": 11, "E": 2}


class Nature(NamedTuple):
    """What is known of the names, beyond their sorts."""

    integers: frozenset[str]
    sizes: frozenset[Symbol]
    nonnegative: frozenset[str]  # by their form, as a norm is
    traits: Mapping[tuple[str, str], Term | None]  # by name and trait, with its parameter


@lru_cache(maxsize=1 << 14)
def weight(term: Term) -> int:
    """Roughly how many numbers one example of it needs."""
    is_series = term.op in OVER_INTEGERS and any(arg.sort == INFINITY for arg in term.args)
    own = 100 if is_series else 4 if term.op in OVER_INTEGERS else _WIDTHS.get(term.op, 1)
    return own * max(map(weight, term.args), default=1)


@lru_cache(maxsize=1 << 14)
def _is_sampled(term: Term) -> bool:
    return term.op in _SAMPLED or any(map(_is_sampled, term.args))


class Trials:
    fineness, has_named_laws, reach = 1, False, 5

    def __init__(self, nature: Nature, count: int, size: int, *, is_signed: bool) -> None:
        self.nature, self.count, self._size, self.widest = nature, count, size, 0
        self.is_positive = np.arange(count) < count * (_POSITIVE_SHARE if is_signed else 1)
        self._values: dict[Symbol, Numbers] = {}
        self._waves: dict[tuple[Symbol, str], Numbers] = {}
        self._known: dict[Term, Numbers] = {}

    @property
    def root(self) -> Frame:
        return Frame(self, known=self._known)

    @cached_property
    def chances(self) -> Numbers:
        weights = self._random("chances").uniform(0.2, 1, (_OUTCOMES, self.count))
        return np.asarray(weights / weights.sum(axis=0))

    def size(self, size: Term) -> int:
        return int(size.value) if size.op == "num" else self._size

    def _random(self, *keys: object) -> np.random.Generator:
        return np.random.default_rng(crc32(repr((self.count, *keys)).encode()))

    def _has(self, symbol: Symbol, *traits: str) -> bool:
        return any((symbol.name, trait) in self.nature.traits for trait in traits)

    def is_signed(self, symbol: Symbol) -> Numbers:
        """The examples in which it may be negative."""
        if symbol.name in self.nature.nonnegative:
            return np.zeros(self.count, dtype=bool)
        return np.asarray(~self.is_positive & (self._wave(symbol, "sign", (), is_random=False)[0] < 0.4))

    def is_small(self, symbol: Symbol) -> Numbers:
        """The examples in which a function's values are at most 1."""
        return np.asarray(self._wave(symbol, "small", (), is_random=False)[0] < 0.4)

    def is_tame(self, symbol: Symbol) -> Numbers:
        """The examples in which a function rises, or a matrix is positive definite."""
        share = 0.7 if symbol.sort.kind == "matrix" else 0.2
        return np.asarray(self._wave(symbol, "tame", (), is_random=False)[0] < share)

    def _wave(self, symbol: Symbol, part: str, shape: tuple[int, ...], *, is_random: bool) -> Numbers:
        if (symbol, part) not in self._waves:
            whole = (_OUTCOMES if is_random else 1, self.count, *shape)
            self._waves[symbol, part] = self._random(symbol.name, part).random(whole)
        return self._waves[symbol, part]

    def _drawn(self, symbol: Symbol, turn: int) -> Numbers:
        random, shape = self._random(symbol.name, turn), tuple(map(self.size, symbol.sort.sizes))
        whole = (_OUTCOMES if symbol.random else 1, self.count, *shape)
        if shape:
            return self._array(
                symbol, random.standard_normal(whole) * random.choice([0.2, 0.6, 1.5], (*whole[:2], *[1] * len(shape)))
            )
        if self._has(symbol, "rademacher"):
            return random.choice([-1.0, 1.0], whole)
        is_signed = self.is_signed(symbol)
        if symbol.name in self.nature.integers:
            whole_numbers = random.integers(1, 6 + turn**2 // 4, whole)
            return np.where(is_signed, random.integers(-1, 2, whole), whole_numbers).astype(float)
        small = 0.7 if symbol.name.startswith(_USUALLY_SMALL) else 0.45
        scale, u = random.choice(4, whole, p=[0.1, small - 0.1, 0.9 - small, 0.1]), random.random(whole)
        values = np.choose(scale, [0.15 * 0.05**u, 0.1 + 0.9 * u, 1 + 3 * u, 4 + 12 * u])
        values = values + (self.is_positive & (values < 1)) * (symbol.name in USUALLY_COUNTS)
        return np.where(is_signed, np.where(random.random(whole) < 0.2, 0, -values), values)

    def _array(self, symbol: Symbol, values: Numbers) -> Numbers:
        sizes = symbol.sort.sizes
        if len(sizes) < 2 or sizes[0] is not sizes[1]:
            return values
        if self._has(symbol, "orthogonal"):
            return np.asarray(np.linalg.qr(np.nan_to_num(values))[0])
        turned = np.swapaxes(values, -1, -2)
        is_definite = self.is_tame(symbol) | self._has(symbol, "psd", "pd")
        other = values + turned if self._has(symbol, "symmetric") else values
        return np.where(widened(is_definite, 2), values @ turned + 0.01 * np.eye(values.shape[-1]), other)

    def _phase(self, symbol: Symbol, args: Sequence[Numbers], part: str) -> Numbers:
        """Linear in the arguments, with an axis for each axis of the value."""
        shape = tuple(map(self.size, symbol.sort.sizes))
        phase = 7 * self._wave(symbol, part, shape, is_random=symbol.random)
        for k, (arg, sort) in enumerate(zip(args, symbol.inputs, strict=True)):
            own = tuple(map(self.size, sort.sizes))
            rates = self._wave(symbol, f"{part}{k}", (prod(own), *shape), is_random=symbol.random)
            flat = arg.reshape((*arg.shape[: arg.ndim - len(own)], prod(own), *[1] * len(shape)))
            phase = phase + (flat * (0.4 + 2 * rates)).sum(axis=-1 - len(shape))
        return phase

    def _parameter(self, symbol: Symbol, trait: str, otherwise: Numbers | float) -> Numbers | float:
        found = self.nature.traits.get((symbol.name, trait))
        return self.root.value(plain(found)) if found else otherwise

    def _with_traits(self, symbol: Symbol, x: Numbers) -> Numbers:
        """A quadratic, or a cone. Its constant is often at the end of what the traits allow."""
        axes = len(symbol.inputs[-1].sizes)
        centre = 2 * self._wave(symbol, "centre", x.shape[x.ndim - axes :], is_random=False) - 1
        square = ((x - centre) ** 2).sum(axis=tuple(range(-axes, 0)))
        share = np.clip(2 * self._wave(symbol, "share", (), is_random=False) - 0.5, 0, 1)
        if self._has(symbol, "lipschitz") and not self._has(symbol, "smooth", "strongly_convex"):
            return np.asarray(self._parameter(symbol, "lipschitz", 1) * np.sqrt(square))
        if not axes and self._has(symbol, "increasing", "decreasing") and not self._has(symbol, "smooth"):
            bend = -1 if self._has(symbol, "concave") else 1
            slope = bend * (1 if self._has(symbol, "increasing") else -1) * (0.2 + share)
            return np.asarray(bend * np.logaddexp(0, slope * (x - centre)) + 3 * (bend < 0))
        least = self._parameter(symbol, "strongly_convex", 0)
        most = self._parameter(symbol, "smooth", least + 2)
        value = np.where(most >= least, (least + share * (most - least)) * square / 2 + self.chances[0], np.nan)
        return -value if self._has(symbol, "concave") else value

    def _applied(self, symbol: Symbol, args: Sequence[Numbers]) -> Numbers:
        if not symbol.sort.sizes and self._has(symbol, "convex", "concave", "smooth", "strongly_convex", "lipschitz"):
            return self._with_traits(symbol, args[-1])
        wave = np.sin(self._phase(symbol, args, "a"))
        if symbol.sort.sizes:
            return self._array(
                symbol, wave * widened(np.where(self.is_small(symbol), 0.4, 1.5), len(symbol.sort.sizes))
            )
        if self._has(symbol, "rademacher"):
            return np.sign(wave)
        if self._has(symbol, "increasing", "decreasing") and not symbol.inputs[-1].sizes:
            slope = args[-1] * (1 if self._has(symbol, "increasing") else -1) * (0.2 + self.chances[0])
            wave = slope / (3 + np.abs(slope))
        scale = np.exp(3 * np.tan(2.4 * self._wave(symbol, "scale", (), is_random=False) - 1.2) / 2.5)
        value = np.where(
            self.is_small(symbol), (0.505 + 0.49 * wave) * np.minimum(scale, 1), np.exp(1.3 * wave) * scale
        )
        return np.where(self.is_signed(symbol), 2 * wave, value)

    def symbol(self, symbol: Symbol, args: Sequence[Numbers], depth: int) -> Numbers:
        if args:
            axes = (arg.shape[: arg.ndim - len(sort.sizes)] for arg, sort in zip(args, symbol.inputs, strict=True))
            if prod(np.broadcast_shapes((1, self.count), *axes)) > _WORK // 8:
                raise Unsupported
            return self._applied(symbol, args)
        if symbol in self.nature.sizes:
            return np.array([[float(self._size)]])
        if symbol not in self._values:
            self._values[symbol] = self._drawn(symbol, 0)
        return self._values[symbol]

    def derivative(self, symbol: Symbol, order: int, args: Sequence[Numbers], depth: int) -> Numbers | None:
        return None

    def can_try(self, term: Term) -> bool:
        return weight(term) * self.count <= _WORK // 8

    def margins(self, condition: Term) -> Numbers:
        """For each example: positive if it holds, negative if it fails, and zero if that cannot be told."""
        if self.can_try(condition):
            with np.errstate(all="ignore"), suppress(Unsupported, ValueError, OverflowError, KeyError):
                found = np.broadcast_to(self.root.surely(plain(condition)), self.count)
                return np.where((found < 0) & (found > -_SAMPLING_ERROR), 0, found) if _is_sampled(condition) else found
        return np.zeros(self.count)

    def meeting(self, conditions: Iterable[Term]) -> Numbers:
        found = np.ones(self.count, dtype=bool)
        for condition in conditions:
            found = found & (self.margins(condition) > 0)
        return found

    def enforce(self, ranges: Collection[Term]) -> None:
        """Draws the numbers again that fail a range, for a few rounds."""
        for turn in range(1, _ROUNDS):
            failing: dict[Symbol, Numbers] = {}
            for condition in ranges:
                fails = self.margins(condition) <= 0
                for symbol in condition.free & self._values.keys() if fails.any() else ():
                    failing[symbol] = fails | failing.get(symbol, False)
            if sum(fails.sum() for fails in failing.values()) < self.count / 20:
                return
            for symbol, fails in failing.items():
                redrawn = widened(fails, len(symbol.sort.sizes))
                self._values[symbol] = np.where(redrawn, self._drawn(symbol, turn), self._values[symbol])
            self._known.clear()
