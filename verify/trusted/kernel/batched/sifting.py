"""The boxes of the `Sieve` rule: closed, shrunk or halved, a batch at a time."""

import numpy as np

from lemmacheck.numerics.certified.quadratic_models import MOST_VARIABLES, Floats, Model, layout
from lemmacheck.verify.trusted.kernel.batched.batches import BoxBatch, outward
from lemmacheck.verify.trusted.kernel.batched.layers import LayeredBatch, layers_of
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.logic import all_of
from lemmacheck.verify.trusted.terms.tree import Expr

_BATCH = 768
_FINEST = 2.0**-36  # of a variable's range


class Sifter:
    def __init__(self, case: Case, variables: list[Expr]) -> None:
        require(0 < len(variables) <= MOST_VARIABLES, "too many variables")
        self.case, self.variables = case, variables
        first = np.array([outward(case.enclose(x)) for x in variables]).T
        require((np.abs(first) < 1e100).all(), "a variable is unbounded")
        self._boxes: Floats = first[:, :, None]  # lower and upper, by variable, by box
        self._widths = first[1] - first[0] + 1e-200
        inequalities = [fact for fact in case.facts if fact.op in ("lt0", "le0", "eq0")]
        self._curved = sorted((fact for fact in inequalities if len(fact.free) > 1), key=lambda fact: -fact.size)[:4]

    @property
    def is_finished(self) -> bool:
        return not self._boxes.size

    def centre(self) -> list[float]:
        """Of the box that is next."""
        return list(map(float, self._boxes[:, :, -1].mean(axis=0)))

    def sift(self) -> bool:
        """False if a box is too small to cut again."""
        waiting, (lower, upper) = self._boxes[:, :, :-_BATCH], self._boxes[:, :, -_BATCH:]
        with np.errstate(all="ignore"):
            batch = LayeredBatch(self.variables, lower, upper, layers_of(self.case.facts))
            kept = batch.may_hold(all_of(*self.case.facts)) & batch.may_all_hold(self._curved)
            blur = self._blur([batch.model(fact.args[0]) for fact in self._curved], upper - lower)
            lower, upper = self._shrunk(batch, lower, upper)
            blur *= (upper - lower) / (self._boxes[1, :, -_BATCH:] - self._boxes[0, :, -_BATCH:] + 1e-200)
        kept &= ~(lower > upper).any(axis=0)
        boxes, blur = np.array([lower, upper])[:, :, kept], blur[:, kept]
        coarse = boxes[1] - boxes[0] > _FINEST * self._widths[:, None]
        if not coarse.any(axis=0).all():
            return False
        while boxes.size:
            boxes, blur = _halved(boxes, np.where(coarse, blur, -1))
            coarse = np.repeat(coarse, 2, axis=1)
            # A batch costs much the same whether it has one box or a hundred.
            if boxes.shape[2] + waiting.shape[2] > _BATCH // 8:
                break
        self._boxes = np.concatenate([waiting, boxes], axis=2)
        return True

    def _shrunk(self, batch: BoxBatch, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        for fact in self._curved:
            for sign in (1, -1) if fact.op == "eq0" else (1,):
                start, stop = batch.model(fact.args[0]).where_not_positive(sign)
                lines = [batch.model(x) for x in self.variables]
                centres, radii = (
                    np.array([m.constant for m in lines]),
                    np.array([m.linear[k] for k, m in enumerate(lines)]),
                )
                slack = 2.0**-48 * (np.abs(centres) + radii)
                lower = np.fmax(lower, centres + radii * start - slack)
                upper = np.fmin(upper, centres + radii * stop + slack)
        return lower, upper

    def _blur(self, models: list[Model], widths: Floats) -> Floats:
        """How much each variable is to blame for each box's staying open. Any answer is sound."""
        share: Floats = widths / self._widths[:, None]
        blame: Floats = 0.5 * share / share.max(axis=0)
        first, second, _ = layout(len(self.variables))
        for model in models:
            sizes = np.abs(model.square)
            part = np.array([sizes[(first == k) | (second == k)].sum(axis=0) for k in range(len(share))])
            part += 0.1 * np.abs(model.linear)
            undecided = ~(model.lowest(-1) > 0) & (model.error < 4 * part.sum(axis=0))
            blame += np.where(undecided, np.nan_to_num(part / part.max(axis=0)), 0)
        return np.nan_to_num(blame)


def _halved(boxes: Floats, blur: Floats) -> tuple[Floats, Floats]:
    axis, each = np.nan_to_num(blur).argmax(axis=0), 2 * np.arange(boxes.shape[2])
    boxes, blur = np.repeat(boxes, 2, axis=2), np.repeat(blur, 2, axis=1)
    boxes[1, axis, each] = boxes[0, axis, each + 1] = boxes[:, axis, each].mean(axis=0)
    for half in (each, each + 1):
        blur[axis, half] /= 3
    return boxes, blur
