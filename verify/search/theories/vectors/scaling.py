"""A problem whose parameters only set its units, as L and a radius do, is solved with 1 for each of them."""

from collections.abc import Iterator, Sequence

from flint import fmpq

from lemmacheck.verify.search.theories.vectors.gram import Linear, Slot
from lemmacheck.verify.search.theories.vectors.multipliers import WeightSearch
from lemmacheck.verify.search.theories.vectors.parameters import Parameters
from lemmacheck.verify.search.theories.vectors.ratios import Coefficient, Ratio, accumulate, parts_of


def _number(value: Coefficient) -> fmpq:
    return value.above.leading_coefficient() if isinstance(value, Ratio) else value


def _units(goal: Linear, forms: Sequence[Linear]) -> dict[int, Coefficient] | None:
    """The product of parameters by which each form must be multiplied to match the others. None if there is none."""
    entries = (x for form in (goal, *forms) for x in form.values() if isinstance(x, Ratio))
    if any(len(part) > 1 for x in entries for part in parts_of(x)):
        return None
    of_slot: dict[Slot, Coefficient] = {slot: x / _number(x) for slot, x in goal.items()}
    found: dict[int, Coefficient] = {}
    while ready := [k for k, form in enumerate(forms) if k not in found and not of_slot.keys().isdisjoint(form)]:
        for k in ready:
            own = {slot: x / _number(x) for slot, x in forms[k].items()}
            found[k] = next(of_slot[slot] / own[slot] for slot in own if slot in of_slot)
            if any(of_slot.setdefault(slot, x * found[k]) - x * found[k] for slot, x in own.items()):
                return None
    return found


class Scaled:
    """`numeric` is the problem without parameters, or None if they do more than set its units."""

    def __init__(self, weights: WeightSearch) -> None:
        self._weights, self._units = weights, _units(weights.goal, [option.form for option in weights.options])

        def at_one(form: Linear) -> Linear:
            return {slot: _number(x) for slot, x in form.items()}

        self.numeric = None
        if self._units is not None:
            options = [option._replace(form=at_one(option.form)) for option in weights.options]
            none = Parameters(weights.parameters.normaliser, ())
            self.numeric = WeightSearch(at_one(weights.goal), options, none, weights.deadline)

    def restored(self, solutions: Iterator[Linear]) -> Iterator[Linear]:
        for solution in solutions:
            result = dict(self._weights.goal)
            for k, unit in (self._units or {}).items():
                if k in solution:
                    accumulate(result, self._weights.directions[k], solution[k] * unit)
            yield result
