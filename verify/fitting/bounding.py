"""Encloses a network's largest error between a bound that the kernel refutes and one that it proves."""

from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR
from time import perf_counter
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from lemmacheck.numerics.certified import decimals
from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.reports.record import Record
from lemmacheck.verify.api import check
from lemmacheck.verify.fitting.request import Request
from lemmacheck.verify.search.quantified.screening import computed, value_of
from lemmacheck.verify.search.sampling.floats import highest, values_at
from lemmacheck.verify.search.tactics.networks.bounds import box_of, interior
from lemmacheck.verify.search.tactics.networks.layered import suits_propagation
from lemmacheck.verify.search.tactics.networks.peaks import highest_by_gradients
from lemmacheck.verify.trusted.claims.model import Claim, Paper
from lemmacheck.verify.trusted.claims.networks.definitions import read_networks
from lemmacheck.verify.trusted.kernel.case import case_of
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.syntax.reading import parse_term
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.written.lowering import meaning

# With several variables a proof's cost grows steeply as its bound falls, so the bound is lowered by strides.
_EASY, _STRIDE, _QUICK_SECONDS, _REFUTING_SECONDS = 1e-3, 8, 0.1, 10.0
_ROOM_ON_A_LINE, _ROOM_IN_SPACE = 1e-4, 0.003
_TYPICAL_ERROR = 0.4  # as a share of the largest
_SHARE_TO_PLAN_FOR = 0.5  # of the time left, since the estimate is rough
_PEAK_DIGITS = 5
_NOISE = 1e-14  # as a share of the target's size


class ErrorBounds(NamedTuple):
    lower: str
    upper: str  # "inf" if no bound was proved
    peak: Floats  # the point with the largest error that was found
    record: Record  # of the proof, or else of the last attempt at one


def _rounded(value: float, digits: int, rounding: str = ROUND_CEILING) -> str:
    return decimals.text(decimals.rounded(fmpq(*value.as_integer_ratio()), digits, rounding))


class Bounding:
    def __init__(self, request: Request, onnx: bytes, seed: int) -> None:
        self._request, self._networks, self._seed = request, {request.network: onnx}, seed
        self._scope, self._target = read_networks(self._networks), request.target
        self._error = self.term(request.error)
        self._size = float(np.abs(self._target.values(self._target.spread(256))).max()) or 1.0
        self._is_line = len(self._target.variables) == 1

    def term(self, text: str) -> Expr:
        return meaning(parse_term(text, self._scope))

    def _climb(self, hints: list[dict[Expr, arb]]) -> tuple[float, Floats]:
        target, case = self._target, case_of([self._target.region])
        if suits_propagation(self._error) and self._error.free == case.variables:
            with suppress(Rejected):
                peak = computed(highest_by_gradients(self._error, case, _PEAK_DIGITS)(hints))
                return float(value_of(self._error, peak)), np.array([float(peak[x]) for x in target.variables])
        ranges = dict(zip(target.variables, zip(target.lower, target.upper, strict=True), strict=True))
        height, point = highest(self._error, interior(case), box_of(case, frozenset(ranges)) or ranges, hints)
        return max(height, 0), np.array([float(point[x]) for x in target.variables])

    def _ask(self, bound: str, seconds: float, hint: Floats | None = None) -> Record:
        request = self._request
        claim = Claim(
            "largest-error",
            title=f"The largest error of {request.model}",
            given=request.given,
            show=f"{request.error} <= {bound}",
            witness={} if hint is None else dict(zip(request.target.names, map(repr, hint.tolist()), strict=True)),
        )
        return check(Paper([claim], networks=self._networks), timeout=max(seconds, 1), jobs=1, seed=self._seed)

    def _tight(self, height: float) -> str:
        room, digits = (_ROOM_ON_A_LINE, 5) if self._is_line else (_ROOM_IN_SPACE, 3)
        return _rounded(height * (1 + room) + _NOISE * self._size, digits)

    def _next_below(self, bound: float, height: float) -> str:
        tight = self._tight(height)
        return tight if self._is_line or bound < 1.2 * float(tight) else _rounded(bound, 2)

    def _affordable(self, proved: float, seconds: float, left: float, height: float) -> float:
        """About the least bound that can be proved in the time left, if that one took so many seconds.

        Halving a box divides the error of its model by eight, and that error has to be less than the room between the
        bound and the network's own error.
        """
        typical, growth = _TYPICAL_ERROR * height, max(_SHARE_TO_PLAN_FOR * left, 1e-3) / max(seconds, 1e-3)
        return float(typical + (proved - typical) / growth ** (3 / len(self._target.variables)))

    def enclose(self, seconds: float) -> ErrorBounds:
        end, (height, peak), proof = perf_counter() + seconds, self._climb([]), None
        bound, upper = self._next_below(_EASY * self._size, height), "inf"
        while True:
            left = end - perf_counter()
            attempt = self._ask(bound, left if proof else 0.7 * left)
            (result,) = attempt.claims
            if result.verdict == "proved":
                stride = _STRIDE ** (3 if result.seconds < _QUICK_SECONDS else 1)
                least = self._affordable(float(bound), result.seconds, end - perf_counter(), height)
                upper, proof, bound = bound, attempt, self._next_below(max(float(bound) / stride, least), height)
            elif result.verdict == "refuted" and result.witness:
                # The attempt has met a peak that sampling missed.
                found = {
                    x: values_at(self.term(result.witness[x.value]), [], np.empty((0, 1))) for x in self._error.free
                }
                height, peak = self._climb([{x: arb(float(found.get(x, [0])[0])) for x in self._target.variables}])
                bound = self._tight(max(height, 1.5 * float(bound)) if height < float(bound) else height)
            elif result.verdict == "unknown" and not proof and float(bound) < self._size:
                bound = _rounded(max(_STRIDE * float(bound), _EASY * self._size), 1)
            else:
                break
            if float(bound) >= float(upper) or perf_counter() > end:
                break
        return ErrorBounds(self._lower(height, peak) if proof else "0", upper, peak, proof or attempt)

    def _lower(self, height: float, peak: Floats) -> str:
        for share in (1e-6, 0.5):
            if (value := height * (1 - share) - _NOISE * self._size) > 0:
                bound = _rounded(value, 5 if self._is_line else 3, ROUND_FLOOR)
                if self._ask(bound, _REFUTING_SECONDS, peak).claims[0].verdict == "refuted":
                    return bound
        return "0"
