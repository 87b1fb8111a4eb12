"""The boxes of the `Propagation` rule: bounded a batch at a time, and then closed, clipped or cut as search says."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from flint import ctx

from lemmacheck.numerics.certified.quadratic_models import MOST_VARIABLES, Floats
from lemmacheck.verify.trusted.kernel.batched.batches import outward
from lemmacheck.verify.trusted.kernel.batched.circuits import LARGEST, UNDERFLOW, Circuit, Indices, circuit_of
from lemmacheck.verify.trusted.kernel.batched.clipping import Junction, Line, Mask, Remainder, remainder
from lemmacheck.verify.trusted.kernel.batched.linear_bounds import Advice, LinearPass, Lines
from lemmacheck.verify.trusted.kernel.batched.quadratic_bounds import QuadraticPass
from lemmacheck.verify.trusted.kernel.case import PRECISION, Case, affine
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.logic import CONNECTIVES
from lemmacheck.verify.trusted.terms.tree import ONE, Expr, by_name, linear_parts, node, number, total

_MOST_BRANCHES = 4  # of abs, min and max, one inside another, that are taken apart
_MOST_BOXES, _ENTRIES_IN_A_BATCH = 256, 1 << 19


class BoxProblem(NamedTuple):
    """Every point of the case lies in the box and makes the formula true."""

    variables: tuple[Expr, ...]
    lower: Floats
    upper: Floats
    circuit: Circuit
    formula: Junction


def _not_positive(term: Expr, outputs: dict[Expr, int], depth: int = _MOST_BRANCHES) -> Junction | int:
    """Outer kinks become `and` and `or`, since two bounds on smooth terms are tighter than one across a kink."""
    parts = linear_parts(term)
    kink = next((part for part in parts if part.op in ("abs", "min", "max") and part.free), None)
    if kink is not None and depth:
        weight, (a, b) = parts.pop(kink), kink.args if kink.op != "abs" else (kink.args[0], -kink.args[0])
        rest = [part * factor for part, factor in parts.items()]
        sides = (_not_positive(total([*rest, node("mul", number(weight), x)]), outputs, depth - 1) for x in (a, b))
        return Junction("and" if (weight > 0) == (kink.op != "min") else "or", tuple(sides))
    level = parts.pop(ONE, 0)
    if level > 0 and len(parts) == 1 and (root := next(iter(parts))).op == "sqrt" and parts[root] < 0:
        term = number((level / parts[root]) ** 2) - root.args[0]
    return outputs.setdefault(term, len(outputs))


def _implied(formula: Expr, box: Evaluator, outputs: dict[Expr, int]) -> Junction | int:
    """What cannot be bounded is taken to be true."""
    if formula.op in CONNECTIVES:
        parts = tuple(_implied(part, box, outputs) for part in formula.args)
        return Junction("and" if formula.op == "and" else "or", parts)
    if formula.op not in ("lt0", "le0", "eq0") or not box.is_defined(term := formula.args[0]):
        return Junction("and", ())
    if formula.op == "eq0":
        return Junction("and", (_not_positive(term, outputs), _not_positive(-term, outputs)))
    return _not_positive(term, outputs)


def _is_a_range(fact: Expr) -> bool:
    return fact.op not in CONNECTIVES and len(fact.free) == 1 and affine(fact.args[0], *fact.free) is not None


@lru_cache(maxsize=8)
def question_of(case: Case) -> BoxProblem:
    variables = tuple(by_name(case.variables))
    ranges = {x: case.enclose(x) for x in variables}
    ends = np.array(list(map(outward, ranges.values()))).T
    require(variables and (np.abs(ends) < LARGEST).all(), "a variable is unbounded")
    ends.flags.writeable = False
    outputs, box = dict[Expr, int](), Evaluator(ranges)
    with ctx.workprec(PRECISION):
        formula = Junction("and", tuple(_implied(fact, box, outputs) for fact in case.facts if not _is_a_range(fact)))
    require(outputs, "no fact can be bounded")
    return BoxProblem(variables, ends[0], ends[1], circuit_of(tuple(outputs), variables), formula)


class OpenBoxes(NamedTuple):
    """Each stands for the points of a box at which the arguments of the switches lie in their ranges."""

    nodes: Indices  # in the tree of moves
    lower: Floats
    upper: Floats
    switches: Floats  # by box, end and switch
    possible: Mask  # by box and output: false if the output is known to be positive

    def picked(self, which: Mask | Indices | slice) -> "OpenBoxes":
        return OpenBoxes(*(part[which] for part in self))  # type: ignore[arg-type]


def joined(parts: Sequence[OpenBoxes]) -> OpenBoxes:
    return OpenBoxes(*map(np.concatenate, zip(*parts, strict=True)))


def whole_box(question: BoxProblem, order: int) -> OpenBoxes:
    circuit = question.circuit
    require(order == 1 or (order == 2 and circuit.inputs <= MOST_VARIABLES), "not an order of bounds for this case")
    switches = np.tile([[-np.inf], [np.inf]], (1, 1, circuit.switch_count))
    possible = np.full((1, len(circuit.outputs.bias)), True)
    return OpenBoxes(np.zeros(1, dtype=np.intp), question.lower[None], question.upper[None], switches, possible)


def batch_size(circuit: Circuit, order: int) -> int:
    depth = (circuit.inputs + 1) * (circuit.inputs + 2) // 2 if order == 2 else 32
    widest = max([circuit.inputs, *(gates.width for gates in circuit.gates)])
    return min(max(_ENTRIES_IN_A_BATCH // (depth * widest), 8), _MOST_BOXES)


class Outlook(NamedTuple):
    """What bounding found out about the boxes that it left open. The kernel makes no further use of it."""

    boxes: OpenBoxes  # as clipped
    radius: Floats  # before that
    least: Floats  # by box and output
    rows: Indices  # of `lines`, by box and output; any row for an output that is positive
    places: Indices  # of each box in the planes of `lines`
    lines: Lines


def bounded(question: BoxProblem, order: int, boxes: OpenBoxes, advice: Advice | None) -> tuple[OpenBoxes, Outlook]:
    """The boxes that may still hold a point of the case."""
    centre, switches, where = (boxes.lower + boxes.upper) / 2, boxes.switches.copy(), np.nonzero(boxes.possible)
    radius = np.maximum(boxes.upper - centre, centre - boxes.lower) * (1 + 2.0**-50) + UNDERFLOW
    with np.errstate(all="ignore"):
        if order == 1:
            found = LinearPass(question.circuit, centre, radius, switches).lines(where[0], where[1], advice)
        else:
            found = QuadraticPass(question.circuit, centre, radius).lines(*where)
        # Where an output is not positive, nor is its line. So 1 stands for an output that is, and -1 for no bound.
        lines = Line(np.ones(boxes.possible.shape), np.zeros((*boxes.possible.shape, centre.shape[1])))
        is_line = np.abs(found.constant) + np.abs(found.slopes).sum(axis=1) < LARGEST
        lines.constant[where] = np.where(is_line, found.constant, -1)
        lines.slopes[where] = np.where(is_line[:, None], found.slopes, 0)
        ones, least = np.ones_like(centre), np.full(boxes.possible.shape, np.inf)
        least[where] = np.where(is_line, lines.least()[where], -np.inf)
        crossed = np.asarray((switches[:, 0] > switches[:, 1]).any(axis=1))
        start, stop, is_empty = remainder(question.formula, lines, Remainder(-ones, ones, crossed))
    room = 2.0**-50 * (np.abs(centre) + radius) + UNDERFLOW
    lower = np.fmax(boxes.lower, centre + radius * start - room)
    upper = np.fmin(boxes.upper, centre + radius * stop + room)
    kept, rows = np.flatnonzero(~is_empty & (lower <= upper).all(axis=1)), np.zeros(least.shape, dtype=np.intp)
    rows[where] = np.arange(len(where[0]))
    left = OpenBoxes(boxes.nodes, lower, upper, switches, ~(least > 0))
    return left.picked(kept), Outlook(left.picked(kept), radius[kept], least[kept], rows[kept], kept, found)


def halves(boxes: OpenBoxes, cuts: Indices, children: Indices) -> OpenBoxes:
    """Each box in two parts, with the nodes `children` and the next. A cut is an input's index, which halves its range,
    or the number of inputs plus a switch's index, which is then off in one part and on in the other."""
    inputs, parts = boxes.lower.shape[1], boxes.picked(np.repeat(np.arange(len(cuts)), 2))
    require(((cuts >= 0) & (cuts < inputs + boxes.switches.shape[2])).all(), "not a cut")
    parts.nodes[::2], parts.nodes[1::2] = children, children + 1
    first, axis = 2 * np.flatnonzero(cuts < inputs), cuts[cuts < inputs]
    parts.upper[first, axis] = parts.lower[first + 1, axis] = (parts.lower[first, axis] + parts.upper[first, axis]) / 2
    first, switch = 2 * np.flatnonzero(cuts >= inputs), cuts[cuts >= inputs] - inputs
    parts.switches[first, 1, switch] = np.fmin(parts.switches[first, 1, switch], 0)
    parts.switches[first + 1, 0, switch] = np.fmax(parts.switches[first + 1, 0, switch], 0)
    return parts
