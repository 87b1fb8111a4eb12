"""Moves for a network with many inputs, where halving an input gains nothing: better slopes, and cuts on relus.

The bound on one output is a function of the lower slope of each relu, and of a multiplier for each relu that has been
cut. Gradient ascent chooses them, and the kernel is given them as advice once they seem to close the box.
"""

from typing import NamedTuple

import numpy as np

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.trusted.kernel.batched.circuits import Circuit, Indices
from lemmacheck.verify.trusted.kernel.batched.linear_bounds import Advice
from lemmacheck.verify.trusted.kernel.batched.propagating import Outlook

_ROUNDS, _CANDIDATES = 20, 4
_SLOPE_STEP, _MULTIPLIER_STEP, _DECAY = 0.25, 0.3, 0.9


class _Relus(NamedTuple):
    """By box and switch."""

    lower: Floats
    upper: Floats

    def cut(self, switches: Indices, is_on: bool) -> "_Relus":
        lower, upper = self.lower.copy(), self.upper.copy()
        (lower if is_on else upper)[np.arange(len(switches)), switches] = 0
        return _Relus(lower, upper)


class _Pass(NamedTuple):
    bound: Floats
    weights: Floats  # that the bound gives each switch's value
    arguments: Floats  # of each switch, where the bound is attained


class SlopeSearch:
    """For one output on each open box, in a circuit of relus. It repeats the kernel's last pass without its care."""

    def __init__(self, circuit: Circuit, outlook: Outlook, outputs: Indices) -> None:
        self._circuit, self._outputs, boxes = circuit, outputs, outlook.boxes
        self._centre, self._radius = (boxes.lower + boxes.upper) / 2, (boxes.upper - boxes.lower) / 2
        self._relus = _Relus(boxes.switches[:, 0], boxes.switches[:, 1])
        self.is_open = (self._relus.lower < 0) & (self._relus.upper > 0)

    def usual_advice(self) -> Advice:
        return Advice(np.where(self._relus.upper > -self._relus.lower, 1.0, 0.0), np.zeros_like(self._relus.lower))

    def _pass(self, relus: _Relus, advice: Advice, *, forwards: bool) -> _Pass:
        circuit, (lower, upper), count = self._circuit, relus, len(self._outputs)
        low, high = np.maximum(-lower, 0), np.maximum(upper, 0)
        chord = high / (low + high + 1e-300)
        under = np.where((lower < 0) & (upper > 0), advice.lower_slopes, chord)
        weights = {block: matrix[self._outputs] for block, matrix, _ in circuit.outputs.connections}
        bound = circuit.outputs.bias[self._outputs] + np.minimum(
            advice.multipliers * lower, advice.multipliers * upper
        ).sum(axis=1)
        met, slopes, offsets = np.zeros((3, *lower.shape))
        for block, place in reversed(circuit.switches.items()):
            (argument,), weight = circuit.gates[block - 1].arguments, weights.get(block, met[:, place])
            met[:, place], slopes[:, place] = weight, np.where(weight < 0, chord[:, place], under[:, place])
            offsets[:, place] = (weight < 0) * chord[:, place] * low[:, place]
            inner = weight * slopes[:, place] - advice.multipliers[:, place]
            bound += np.vecdot(weight, offsets[:, place]) + inner @ argument.bias
            for earlier, matrix, _ in argument.connections:
                weights[earlier] = weights.get(earlier, 0) + inner @ matrix
        bound += np.vecdot(weights[0], self._centre) - np.vecdot(np.abs(weights[0]), self._radius)
        values, arguments = {0: self._centre - np.sign(weights[0]) * self._radius}, np.zeros((count, lower.shape[1]))
        for block, place in circuit.switches.items() if forwards else ():
            (argument,) = circuit.gates[block - 1].arguments
            arguments[:, place] = sum((values[k] @ matrix.T for k, matrix, _ in argument.connections), argument.bias)
            values[block] = slopes[:, place] * arguments[:, place] + offsets[:, place]
        self.corners = values[0]
        return _Pass(bound, met, arguments)

    def improved(self, advice: Advice) -> tuple[Floats, Advice]:
        """The best bound that ascent from this advice finds, and the advice that gives it."""
        lower, upper = self._relus
        is_on, is_off, best, highest = lower == 0, upper == 0, advice, np.full(len(lower), -np.inf)
        current, pushes = np.array(advice), np.zeros((2, *lower.shape))
        for done in range(_ROUNDS):
            bound, weights, arguments = self._pass(self._relus, Advice(*current), forwards=True)
            best = Advice(*np.where((bound > highest)[:, None], current, best))
            if (highest := np.fmax(highest, bound)).min() > 0:
                break
            gradients = np.array([np.maximum(weights, 0) * arguments * self.is_open, -arguments * (is_on | is_off)])
            pushes = 0.6 * pushes + 0.4 * np.sign(gradients)
            scale = np.sqrt((weights * weights).mean(axis=1, keepdims=True))
            current[0] = np.clip(current[0] + _SLOPE_STEP * _DECAY**done * pushes[0], 0, 1)
            current[1] += _MULTIPLIER_STEP * _DECAY**done * scale * pushes[1]
            current[1] = np.where(is_on, np.maximum(current[1], 0), np.minimum(current[1], 0))
        return highest, best

    def cuts(self, advice: Advice) -> Indices:
        """Of the relus whose chords lose most, the one that gains most when it is cut."""
        lower, upper = self._relus
        found = self._pass(self._relus, advice, forwards=True)
        gaps = np.where(self.is_open, -lower * upper / (upper - lower), -1)
        losses = gaps * (np.maximum(-found.weights, 0) + 1e-3 * np.abs(found.weights) + 1e-100)
        each, candidates = np.arange(len(lower)), np.argsort(-losses, axis=1)[:, :_CANDIDATES].T
        gains = []
        for switches in candidates:
            sides = [self._pass(self._relus.cut(switches, on), advice, forwards=False).bound for on in (False, True)]
            gains.append(np.where(self.is_open[each, switches], np.maximum(*sides), -np.inf))
        cuts: Indices = candidates[np.argmax(gains, axis=0), each]
        return cuts
