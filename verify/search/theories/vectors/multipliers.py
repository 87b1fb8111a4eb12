"""Weights for the facts, as functions of the parameters, that leave a sum of squares.

A semidefinite solver only says what is feasible at samples. It is used to drop facts until few are left, and then to
choose among the equations by which an author would fix their weights: that a term cancels, or that a square is
completed. Those equations are solved exactly, with the parameters as symbols.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from typing import NamedTuple

import numpy as np
from flint import fmpq

from lemmacheck.verify.runtime.deadline import Deadline
from lemmacheck.verify.search.theories.vectors.gram import Linear, Slot
from lemmacheck.verify.search.theories.vectors.parameters import Parameters
from lemmacheck.verify.search.theories.vectors.programs import Program
from lemmacheck.verify.search.theories.vectors.ratios import Coefficient, accumulate, complexity
from lemmacheck.verify.trusted.written.tree import Term

_NONE, _UNIT = fmpq(0), fmpq(1)
_COST, _UNUSED, _SHUNNED, _HUGE = 2e-5, 1e-3, 3, 1e6
_MODERATE_SAMPLES, _MOST_SAMPLES, _MOST_CHOICES, _MOST_FACTORS, _MOST_GUESSES = 3, 7, 40, 7, 3

Family = list[Linear]  # the first form plus any combination of the others
Equation = list[Coefficient]  # with an entry for each form of a family


class FactForm(NamedTuple):
    """A fact that may be used: its form is not negative, or is zero."""

    form: Linear
    is_equation: bool
    rank: int  # of two facts that would serve, the one of lower rank is preferred


def imposed(family: Family, equation: Equation) -> Family | None:
    """Its members that meet the equation, or None if there are none."""
    if not (movable := [k for k, entry in enumerate(equation) if k and entry]):
        return None if equation[0] else family
    pivot, result = min(movable, key=lambda k: complexity(equation[k])), []
    for k, form in enumerate(family):
        if k != pivot:
            result.append(dict(form) if equation[k] else form)
            if equation[k]:
                accumulate(result[-1], family[pivot], -equation[k] / equation[pivot])
    return result


def at_slot(family: Family, slot: Slot) -> Equation:
    return [form.get(slot, _NONE) for form in family]


class WeightSearch:
    """A solution is what is left of the goal, with the weight of each option under its position."""

    def __init__(self, goal: Linear, options: Sequence[FactForm], parameters: Parameters, deadline: Deadline) -> None:
        self.goal, self.options, self.parameters, self.deadline = goal, options, parameters, deadline
        self.directions: list[Linear] = [
            {slot: -entry for slot, entry in option.form.items()} | {k: _UNIT} for k, option in enumerate(options)
        ]
        self.signed = {k for k, option in enumerate(options) if not option.is_equation}
        self.samples = self._first_samples()
        self._choices = 0

    def _first_samples(self) -> list[int]:
        """Moderate ones, and one near each edge of the region."""
        count = len(self.parameters.samples[0])
        edges = [int(self.parameters.values(room)[: count // 2 + 1].argmin()) for room in self.parameters.constraints]
        order = sorted(range(len(edges)), key=lambda k: -complexity(self.parameters.constraints[k]))
        chosen = [*range(min(count, _MODERATE_SAMPLES)), *(edges[k] for k in order)]
        return list(dict.fromkeys(chosen))[: _MOST_SAMPLES - 2]

    def program(self, family: Family, samples: Sequence[int] | None = None) -> Program:
        return Program(family, self.signed, self.parameters, list(samples or self.samples), self.deadline)

    def _failures(self, form: Linear) -> list[int]:
        """The samples at which it is no solution, the most moderate first."""
        return [int(k) for k in np.flatnonzero(self.program([form], range(len(self.parameters.samples[0]))).failures())]

    def support(self) -> list[int] | None:
        """Options that suffice at the samples, none of which can be spared."""
        if not self._failures(self.goal):
            return []
        program = self.program([self.goal, *self.directions])
        costs = np.array([_COST * (1 + option.rank) * (not option.is_equation) for option in self.options])
        # An equation has no price, so those of a high rank are first left out.
        every = list(range(len(self.options)))
        plain = [k for k in every if k in self.signed or self.options[k].rank < _SHUNNED]
        for used in filter(None, [plain, every][: 1 + (plain != every)]):
            # The prices may make it worth falling a little short.
            if (fit := program.fit(used, costs[used], allowed=_UNUSED)) and (fit.shortfall < 1e-8 or program.fit(used)):
                break
        else:
            return None
        shares = dict(zip(used, np.abs(fit.shares).max(axis=0), strict=True))
        for floor in (_UNUSED, _UNUSED**2):
            if (few := [k for k in used if shares[k] > floor]) == used or program.fit(few):
                used = few
                break
        for k in sorted(used, key=lambda k: (-self.options[k].rank, shares[k])):
            if (rest := [j for j in used if j != k]) and program.fit(rest):
                used = rest
        return used

    def family(self, used: Sequence[int]) -> Family | None:
        """The combinations of these options in which all values cancel."""
        family: Family | None = [self.goal, *(self.directions[k] for k in used)]
        for slot in dict.fromkeys(slot for form in family or () for slot in form if isinstance(slot, Term)):
            family = family and imposed(family, at_slot(family, slot))
        return family

    def solutions(self, used: Sequence[int]) -> Iterator[Linear]:
        """That hold at all samples. A sample at which one fails is heeded from then on."""
        self._choices = 0
        family = self.family(used)
        return self._members(family) if family else iter(())

    def _members(self, family: Family) -> Iterator[Linear]:
        if len(family) == 1:
            if not (failures := self._failures(family[0])):
                yield family[0]
            elif failures[0] not in self.samples:
                self.samples = [*self.samples[: _MOST_SAMPLES + 1], failures[0]]
            return
        program, seen = self.program(family), set[str]()
        for equation in self._equations(family, program):
            scale = next((entry for entry in equation[1:] if entry), None)
            if scale is None or (key := repr([entry / scale for entry in equation])) in seen:
                continue
            seen.add(key)
            self.deadline.check()
            self._choices += len(family) > 2
            if self._choices > _MOST_CHOICES:
                return
            samples = self.samples[: len(program.entries)]
            if len(family) == 2 or program.fit(vanishing=self._values(equation, samples)):
                yield from self._members(imposed(family, equation) or family[:1])

    def _values(self, equation: Equation, samples: Sequence[int]) -> np.ndarray:
        return np.array([self.parameters.values(entry)[samples] for entry in equation]).T

    def _equations(self, family: Family, program: Program) -> Iterator[Equation]:
        slots = [slot for slot in program.rows if not isinstance(slot, int)]
        crosses = [slot for slot in slots if isinstance(slot, tuple) and slot[0] != slot[1]]
        plain = [at_slot(family, slot) for slot in slots if slot not in crosses]

        def simplest_first(equations: list[Equation]) -> list[Equation]:
            return sorted(equations, key=lambda equation: sum(complexity(x) + bool(x) for x in equation))

        yield from simplest_first([*(at_slot(family, slot) for slot in crosses), *plain])
        yield from simplest_first([each for slot in crosses for each in _vertices(family, slot)])
        yield from self._guesses(family, program)

    def _guesses(self, family: Family, program: Program) -> Iterator[Equation]:
        """That one weight is a product of factors that the problem has, if that lies in its range at each sample."""
        samples = self.samples[: len(program.entries)]
        weight = next(slot for slot in family[1] if isinstance(slot, int))
        others = [at_slot(family, weight), *(at_slot(family, slot) for slot in family[1] if isinstance(slot, int))]
        equation = min(others, key=lambda each: sum(map(bool, each[1:])) + sum(map(bool, each)))
        pull, values = np.zeros(len(family) - 1), self._values(equation, samples)
        pull[next(k for k, entry in enumerate(equation[1:]) if entry)] = _COST
        fits = [program.fit(costs=pull * sign) for sign in (1, -1)]
        ends = [values[:, 0] + (values[:, 1:] * fit.weights).sum(axis=1) for fit in fits if fit]
        if not ends:
            return
        low, high = np.min(ends, axis=0), np.max(ends, axis=0) if len(ends) > 1 else np.inf
        slack = 2e-3 * np.abs(low)
        with np.errstate(all="ignore"):
            guesses = list(islice(self._products(low - slack, high + slack, samples), _MOST_GUESSES))
        for guess in guesses:
            yield [equation[0] - guess, *equation[1:]]

    def _products(self, low: np.ndarray, high: np.ndarray, samples: Sequence[int]) -> Iterator[Coefficient]:
        forms = [self.goal, *(option.form for option in self.options)]
        entries = [*(entry for form in forms for entry in form.values()), *self.parameters.constraints]
        factors = self.parameters.factors(entries)[:_MOST_FACTORS]
        values = [self.parameters.values(factor)[samples] for factor in factors]
        for count in range(4):
            for chosen, powers in product(combinations(range(len(factors)), count), product((1, -1, 2), repeat=count)):
                shape = np.prod([values[k] ** p for k, p in zip(chosen, powers, strict=True)] or [1 + 0 * low], axis=0)
                bounds = np.sort([low / shape, high / shape], axis=0)
                if -_HUGE < (least := bounds[0].max()) <= (most := bounds[1].min()) and least < _HUGE:
                    guess: Coefficient = _simplest_between(float(least), float(most))
                    for k, power in zip(chosen, powers, strict=True):
                        guess = (
                            guess / factors[k] if power < 0 else guess * factors[k] * (factors[k] if power > 1 else 1)
                        )
                    yield guess


def _simplest_between(low: float, high: float) -> fmpq:
    if low <= 0 <= high:
        return _NONE
    if high < 0:
        return -_simplest_between(-high, -low)
    whole = int(low)
    if whole == low or whole + 1 <= high:
        return fmpq(whole + (whole < low))
    return whole + 1 / _simplest_between(1 / (high - whole), 1 / (low - whole))


def _vertices(family: Family, slot: Slot) -> Iterator[Equation]:
    """That the determinant of the two words in a cross term is stationary along one direction."""
    if isinstance(slot, tuple):
        a, b, c = (at_slot(family, each) for each in ((slot[0], slot[0]), slot, (slot[1], slot[1])))
        for k in range(1, len(family)):
            yield [(a[k] * z + c[k] * x) * 2 - b[k] * y for x, y, z in zip(a, b, c, strict=True)]
