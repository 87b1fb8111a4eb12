"""Terms as a circuit: blocks of gates, each applied to a matrix times the blocks before it.

Block 0 holds the variables, and block k + 1 the values of `gates[k]`. A network's layers keep their matrices, and the
rest of a term, such as the function that the network is compared with, adds small blocks of its own.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import numpy as np
from flint import arb, ctx
from numpy.typing import NDArray

from lemmacheck.numerics.certified.quadratic_models import Floats
from lemmacheck.verify.trusted.kernel.case import PRECISION
from lemmacheck.verify.trusted.kernel.enclose.evaluator import inside_networks
from lemmacheck.verify.trusted.kernel.step import Rejected, require
from lemmacheck.verify.trusted.terms.activations import (
    ARGUMENT,
    Curve,
    activations_in,
    in_relus,
    is_linear,
    slope_by_layers,
)
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, folded, node, substitute, subterms
from lemmacheck.verify.trusted.terms.wiring import opened

Indices = NDArray[np.intp]
Kind = Literal["relu", "step", "curve", "product"]
UNIT_ROUNDING, UNDERFLOW = 2.0**-52, 1e-290
LARGEST = 1e100  # of any value; a bound beyond it counts as none
_LARGEST_MATRIX = 12_000_000  # entries


class Connection(NamedTuple):
    block: int
    weights: Floats  # by output and input
    slack: Floats  # covers each weight's distance from the true one, and all rounding in a sum that it takes part in


class Combination(NamedTuple):
    connections: tuple[Connection, ...]
    bias: Floats
    slack: Floats

    def noise(self, sizes: Sequence[Floats]) -> Floats:
        """How far rounding can move its values, by box, if those of each block are no larger than these."""
        parts = (sizes[block] @ slack.T for block, _, slack in self.connections)
        return sum(parts, np.broadcast_to(self.slack + LARGEST * UNDERFLOW, (len(sizes[0]), len(self.bias))))


class Gates(NamedTuple):
    kind: Kind  # a step is 1 where its argument is positive, and 0 elsewhere
    function: Expr  # of a curve, in ARGUMENT
    arguments: tuple[Combination, ...]

    @property
    def width(self) -> int:
        return len(self.arguments[0].bias)


class Circuit(NamedTuple):
    inputs: int
    gates: tuple[Gates, ...]
    outputs: Combination
    rounding: float  # four times the relative error of a sum with a term for every gate and input
    switches: dict[int, slice]  # for each block of relus or steps: its place in one row of them all

    @property
    def switch_count(self) -> int:
        return max((place.stop for place in self.switches.values()), default=0)


class _Gate(NamedTuple):
    kind: Kind
    function: Expr
    arguments: tuple[Expr, ...]


Form = dict[Expr | _Gate, arb]  # the weight of each variable, unit of a layer, and gate; the constant is that of ONE


class _Matrix(NamedTuple):
    """Each true entry is within its doubt."""

    columns: Indices
    entries: Floats
    doubts: Floats


def _times(left: Floats, doubts: Floats, right: _Matrix) -> _Matrix:
    rounding, sizes = (left.shape[1] + 4) * UNIT_ROUNDING, np.abs(right.entries)
    doubt = np.abs(left) @ (right.doubts + rounding * sizes) + doubts @ (sizes + right.doubts)
    return _Matrix(right.columns, left @ right.entries, doubt * (1 + 2 * rounding) + UNDERFLOW)


def _floats(balls: Sequence[arb]) -> tuple[Floats, Floats]:
    middles, radii = np.array([[float(ball), float(ball.rad())] for ball in balls]).reshape(-1, 2).T
    return middles, (radii + np.abs(middles) * UNIT_ROUNDING) * (1 + 4 * UNIT_ROUNDING) + UNDERFLOW


def _with_derivatives(expr: Expr) -> Expr:
    """Equal wherever the body of each `diff` is smooth."""
    done: dict[Expr, Expr] = {}
    for part in subterms(expr):
        args = [done[arg] for arg in part.args]
        if part.op == "diff":
            done[part] = substitute(slope_by_layers(args[0], args[1]), {args[1]: args[2]})
        else:
            done[part] = part if tuple(args) == part.args else node(part.op, *args, value=part.value)
    return done[expr]


class _Compiler:
    def __init__(self, terms: Sequence[Expr], variables: Sequence[Expr]) -> None:
        self._activations = activations_in(terms)
        self._constants = inside_networks((), PRECISION)
        self._levels: dict[Expr | _Gate, int] = dict.fromkeys((ONE, *variables), 0)
        self._columns: dict[Expr | _Gate, int] = {key: k for k, key in enumerate(self._levels)}
        self._starts = [1, len(self._columns)]  # the first column of each block, after that of the constant
        self.form, self._layer = cache(self._form), cache(self._layer_matrix)

    def _combined(self, terms: Sequence[Expr], factor: arb) -> Form:
        found: Form = {}
        for term in terms:
            for key, weight in self.form(term).items():
                found[key] = found[key] + weight * factor if key in found else weight * factor
        return found

    def _constant(self, term: Expr) -> arb:
        return arb(term.value) if term.op == "num" else self._constants.enclose(term).ball()

    def _form(self, term: Expr) -> Form:
        op, args = term.op, term.args
        if not term.free:
            return {ONE: self._constant(term)}
        if op in ("var", "unit"):
            return {term: arb(1)}
        if op in ("add", "neg"):
            return self._combined(args, arb(1 if op == "add" else -1))
        if term in self._activations:
            function, z = self._activations[term]
            return {_Gate("curve", function, (z,)): arb(1)}
        if op == "div":
            if is_linear(term):
                return self._combined(args[:1], 1 / self._constant(args[1]))
            inverse = node("pow", args[1], -ONE)
            self._activations.setdefault(inverse, Curve(ARGUMENT**-1, args[1]))
            return self.form(node("mul", args[0], inverse))
        if op == "mul":
            return self._product(args)
        if op in ("abs", "min", "max"):
            return self.form(in_relus(term))
        if op == "relu" and args[0].op == "neg":
            # One gate then serves both halves of a leaky relu, or of abs.
            return self._combined([node("relu", args[0].args[0]), args[0]], arb(1))
        if op == "relu":
            return {_Gate("relu", ZERO, args): arb(1)}
        if op == "piecewise" and args[::2] == (ONE, ZERO) and args[1].op == "lt0":
            return {_Gate("step", ZERO, (-args[1].args[0],)): arb(1)}
        raise Rejected(f"bounds cannot be propagated through {op}")

    def _product(self, factors: Sequence[Expr]) -> Form:
        first, *others = (factor for factor in factors if factor.free)
        fixed = self._constant(folded("mul", ONE, *(factor for factor in factors if not factor.free), ONE))
        if not others:
            return self._combined([first], fixed)
        return {_Gate("product", ZERO, (first, node("mul", *others) if others[1:] else others[0])): fixed}

    def _level(self, key: Expr | _Gate) -> int:
        """How many gates stand in a row, up to and with this one."""
        if key not in self._levels:
            if not isinstance(key, _Gate) and key.op == "unit":
                return self._level(key.args[0])
            inner = key.arguments if isinstance(key, _Gate) else key.args
            below = max(self._level(part) for term in inner for part in self.form(term))
            self._levels[key] = below + isinstance(key, _Gate)
        return self._levels[key]

    def _layer_matrix(self, layer: Expr) -> _Matrix:
        weights = np.frombuffer(layer.value.data).reshape(layer.value.rows, -1)
        forms = list(map(self.form, layer.args))
        plain = [self._columns.get(key) for form in forms for key, weight in form.items() if weight == 1]
        if all(len(form) == 1 for form in forms) and len(set(plain) - {None}) == len(forms):
            return _Matrix(np.array(plain), weights, np.zeros_like(weights))
        return _times(weights, np.zeros_like(weights), self._matrix(layer.args))

    def _matrix(self, terms: Sequence[Expr]) -> _Matrix:
        """A row for each term."""
        direct: list[tuple[int, int, arb]] = []
        through: dict[Expr, list[tuple[int, int, arb]]] = {}
        for row, term in enumerate(terms):
            for key, weight in self.form(term).items():
                if isinstance(key, _Gate) or key.op != "unit":
                    direct.append((row, self._columns[key], weight))
                else:
                    through.setdefault(key.args[0], []).append((row, int(key.args[1].value), weight))
        used = [np.array([0, *(column for _, column, _ in direct)]), *(self._layer(x).columns for x in through)]
        columns = np.unique(np.concatenate(used))
        require(len(terms) * len(columns) <= _LARGEST_MATRIX, "a layer is too large")
        entries, doubts = np.zeros((2, len(terms), len(columns)))
        if direct:
            rows, places, balls = zip(*direct, strict=True)
            where = rows, np.searchsorted(columns, places)
            entries[where], doubts[where] = _floats(balls)
        for layer, uses in through.items():
            rows, units, balls = zip(*uses, strict=True)
            distinct, renumbered = np.unique(rows, return_inverse=True)
            picks = np.zeros((2, len(distinct), layer.value.rows))
            picks[:, renumbered, units] = _floats(balls)
            part = _times(picks[0], picks[1], self._layer(layer))
            block = np.ix_(distinct, np.searchsorted(columns, part.columns))
            entries[block] = added = entries[block] + part.entries
            doubts[block] = (doubts[block] + part.doubts + np.abs(added) * UNIT_ROUNDING) * (1 + 4 * UNIT_ROUNDING)
        return _Matrix(columns, entries, doubts)

    def _affine(self, terms: Sequence[Expr], rounding: float) -> Combination:
        columns, entries, doubts = self._matrix(terms)
        require(np.abs(entries).max() < LARGEST and doubts.max() < LARGEST, "a weight is too large, or is undefined")
        slack = (doubts + rounding * np.abs(entries)) * (1 + rounding)
        blocks, connections = np.searchsorted(self._starts, columns, side="right") - 1, []
        for block in np.unique(blocks[1:]).tolist():
            width = self._starts[block + 1] - self._starts[block]
            require(len(terms) * width <= _LARGEST_MATRIX, "a layer is too large")
            both, inside = np.zeros((2, len(terms), width)), blocks == block
            both[:, :, columns[inside] - self._starts[block]] = entries[:, inside], slack[:, inside]
            connections.append(Connection(block, *_read_only(both)))
        return Combination(tuple(connections), *_read_only(np.array([entries[:, 0], slack[:, 0]])))

    def circuit(self, terms: Sequence[Expr]) -> Circuit:
        for key in (key for term in terms for key in self.form(term)):
            self._level(key)
        groups: dict[tuple[int, Kind, Expr], list[_Gate]] = {}
        for key, level in sorted(self._levels.items(), key=lambda entry: entry[1]):
            if isinstance(key, _Gate):
                groups.setdefault((level, key.kind, key.function), []).append(key)
        switches, count = {}, 0
        for block, group in enumerate(groups.values(), start=1):
            self._columns |= {gate: k for k, gate in enumerate(group, start=len(self._columns))}
            self._starts.append(len(self._columns))
            if group[0].kind in ("relu", "step"):
                switches[block], count = slice(count, count + len(group)), count + len(group)
        rounding = 2 * (len(self._columns) + 128) * UNIT_ROUNDING
        gates = []
        for (_, kind, function), group in groups.items():
            arguments = zip(*(gate.arguments for gate in group), strict=True)
            gates.append(Gates(kind, function, tuple(self._affine(each, rounding) for each in arguments)))
        return Circuit(self._starts[1] - 1, tuple(gates), self._affine(terms, rounding), rounding, switches)


def _read_only(pair: Floats) -> tuple[Floats, Floats]:
    pair.flags.writeable = False  # search is shown the circuit that the kernel keeps
    return pair[0], pair[1]


@lru_cache(maxsize=8)
def circuit_of(terms: tuple[Expr, ...], variables: tuple[Expr, ...]) -> Circuit:
    """It gives each term's value wherever all are defined, and the body of each `diff` is smooth."""
    whole = opened(node("outputs", *terms))
    inner = (_with_derivatives(whole) if any(part.op == "diff" for part in subterms(*terms)) else whole).args
    with ctx.workprec(PRECISION), np.errstate(all="ignore"):
        return _Compiler(inner, variables).circuit(inner)
