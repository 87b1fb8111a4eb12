"""Values for the unknowns of a claim with sorts, and the best value of its constant."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Protocol

from flint import ctx, fmpq
from msgspec.structs import replace

from lemmacheck.numerics.certified.interval import to_rational
from lemmacheck.verify.runtime.deadline import OutOfTime
from lemmacheck.verify.search.quantified.bracketing import KnownEnds, rounded
from lemmacheck.verify.search.quantified.screening import simplest_between, value_of
from lemmacheck.verify.search.quantified.solver import EFFORTS, Solver
from lemmacheck.verify.search.quantified.unknown_values import LADDER, by_rank, candidates
from lemmacheck.verify.search.sampling.simple_numbers import closed_forms
from lemmacheck.verify.search.settle import SEARCH_BITS
from lemmacheck.verify.search.theories.refute.certifying import concluded
from lemmacheck.verify.search.theories.refute.screening import Screen
from lemmacheck.verify.search.theories.refute.search import Refuter
from lemmacheck.verify.search.theories.refute.unknowns import with_values
from lemmacheck.verify.search.theories.refute.worst import WorstCase, worst_case
from lemmacheck.verify.trusted.derivation.best import beyond
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SortedConclusion
from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem, Unknown
from lemmacheck.verify.trusted.terms.logic import is_integer
from lemmacheck.verify.trusted.terms.tree import Expr, number, variable
from lemmacheck.verify.trusted.theories.instances.example import Example
from lemmacheck.verify.trusted.theories.problem import SortedProblem, SortedUnknown
from lemmacheck.verify.trusted.written import tree as written
from lemmacheck.verify.trusted.written.binding import substitute
from lemmacheck.verify.trusted.written.lifting import lifted
from lemmacheck.verify.trusted.written.lowering import meaning
from lemmacheck.verify.trusted.written.operations import all_of, make
from lemmacheck.verify.trusted.written.tree import Symbol, Term

_CANDIDATES, _SHAPES, _PROOFS = 120, 14, 2
_SHORT, _VERY_SHORT = 12, 8  # bits of a fraction that is believed if it is exact, and if it is only near
_GUESSED_BITS = 40  # that a closed form has to match
_NEAR = fmpq(1, 10**5)  # the share by which a worst case that was rounded may fall short
_BISECTIONS, _FEW_POINTS = 14, 4


class Picker(Protocol):
    solver: Solver

    def refuter(self, problem: SortedProblem) -> Refuter: ...

    def try_example(self, problem: SortedProblem, example: Example) -> None: ...

    def picked(self, problem: SortedProblem, values: Sequence[Term], effort: int) -> SortedConclusion | None: ...


def _with(problem: SortedProblem, values: Sequence[Term]) -> SortedProblem:
    chosen = {unknown.name: value for unknown, value in zip(problem.unknowns, values, strict=True)}
    givens, links = ([substitute(x, chosen) for x in part] for part in (problem.givens, problem.links))
    return problem._replace(unknowns=(), requirements=()).stating(givens, links)


def _is_refuted(picker: Picker, problem: SortedProblem, values: Sequence[Term], effort: int) -> bool:
    return picker.refuter(_with(problem, values)).refute(effort) is not None


def _options(problem: SortedProblem, unknown: SortedUnknown) -> list[Expr]:
    """Those that are tried for a claim about numbers alone, in the numbers on which it may depend."""
    name, depends = variable(unknown.name.name), [variable(x.name) for x in unknown.depends if x == Symbol(x.name)]
    is_whole = make("integer", written.variable(unknown.name)) in problem.requirements
    return candidates(Problem(Statement((is_integer(name),) * is_whole, ())), Unknown(name, tuple(depends)))


def _guess(case: WorstCase) -> Expr | None:
    """A simple number that the worst case is, or may have been rounded from."""
    value = value_of(case.value)
    if case.value.op == "num" and case.value.value.height_bits() < _SHORT:
        return case.value
    near = to_rational(value.mid()) or fmpq(0)
    simple = simplest_between(*sorted(near + case.side * step * abs(near) for step in (-_NEAR / 10**4, _NEAR)))
    if simple.height_bits() < _VERY_SHORT or (abs(simple.p) == 1 and simple.height_bits() < _SHORT):
        return number(simple)
    return next(closed_forms(value, _GUESSED_BITS), None)


def by_values(picker: Picker, problem: SortedProblem, effort: int) -> SortedConclusion | None:
    """A proof with the simplest values that no example refutes. The best one comes first, where it is known."""
    if any(name != Symbol(name.name) for name, _ in problem.unknowns):
        return None
    options = [_options(problem, unknown) for unknown in problem.unknowns]
    if len(options) == 1 and not problem.unknowns[0].depends and (case := worst_case(picker.solver, problem, effort)):
        options[0][:0] = filter(None, [_guess(case)])
    names, proofs = [name for name, _ in problem.unknowns], 0
    sure = [given for given in problem.givens if given.free.isdisjoint(names)]
    screen = Screen(sure, with_values(problem, dict.fromkeys(names, written.ONE)), picker.solver.seed, _SHAPES)
    for each in islice(by_rank(options), _CANDIDATES * 3**effort):
        picker.solver.check_time()
        chosen = dict(zip(names, values := [lifted(value) for value in each], strict=True))
        fits = all_of(*(substitute(x, chosen) for x in problem.requirements), *with_values(problem, chosen))
        if screen.allows(fits, must_be_defined=True) and not _is_refuted(picker, problem, values, 0):
            if found := picker.picked(problem, values, effort):
                return found
            if (proofs := proofs + 1) >= _PROOFS + effort:
                break
    return None


class SortedSharpening(KnownEnds[SortedProblem, SortedConclusion]):
    """The search for a best constant: from a worst case if it enters linearly, and otherwise by bisection."""

    def __init__(self, picker: Picker, problem: SortedProblem, digits: int) -> None:
        super().__init__(picker.solver, problem, digits)
        self.picker = picker
        self._worst: WorstCase | None = None

    @property
    def _safe(self) -> Expr | None:
        return meaning(*self.serves.chosen.values()) if self.serves else None

    def run(self) -> None:
        with suppress(OutOfTime), self.solver.within(share=0.9), ctx.workprec(SEARCH_BITS):
            for effort in EFFORTS:
                case = worst_case(self.solver, self.problem, effort)
                # Over a whole class of functions, the worst case is seldom beaten by the examples of the refuter.
                is_estimated = bool(case and case.example.interpolants)
                if case and is_estimated and self._from_worst_case(case, effort):
                    return
                self.hopeless = None if self.serves else self.picker.refuter(self.problem).refute(effort)
                if self.hopeless:
                    return
                if not is_estimated and (self._from_worst_case(case, effort) if case else self._by_bisection(effort)):
                    return

    def _serves(self, value: Expr, effort: int) -> bool:
        if self._safe is not None and self.side * value_of(self._safe - value) <= 0:
            return True
        self.serves = (found := self.picker.picked(self.problem, [lifted(value)], effort)) or self.serves
        return found is not None

    def _decimal(self, value: Expr, digits: int, direction: int) -> Expr:
        """Rounded to the safe side (direction 1), or away from it."""
        exact = value.value if value.op == "num" else to_rational(value_of(value).mid()) or fmpq(0)
        return number(rounded(exact, digits, self.side * direction))

    def _from_worst_case(self, case: WorstCase, effort: int) -> bool:
        """Whether the enclosure is as narrow as it will get."""
        if self._worst is None or case.side * value_of(case.value - self._worst.value) >= 0:
            self._worst = case
        case, self.side = self._worst, case.side
        guess = _guess(case)
        exact = [guess] if guess is not None and abs(value_of(guess - case.value)) < 1e-25 else []
        for edge in (*exact, self._decimal(case.value, self.digits, -1)):
            if found := concluded(self.solver, beyond(self.problem, self.side, edge), case.example, effort):
                self.edge = edge, found
                break
        if case.example.interpolants:
            self.picker.try_example(_with(self.problem, [written.ONE]), replace(case.example, link=0))
        # A long method's exact rate is much harder to prove than one just beside it.
        is_long = any(len(data.points) > _FEW_POINTS for data in case.example.interpolants)
        if guess is not None and not is_long and self._serves(guess, effort):
            self.guess = guess
            return True
        closest = _NEAR / 50 if case.example.interpolants else _NEAR / 10**4
        for share in (closest, _NEAR, 1000 * _NEAR)[: 1 + 2 * effort]:
            safe = case.value + self.side * number(share * abs(to_rational(value_of(case.value).mid()) or fmpq(1)))
            if self._serves(self._decimal(safe, self.digits, 1), effort):
                is_inside = guess is not None and self.side * value_of(safe - guess) > 0
                self.guess = guess if is_inside and share <= _NEAR else None
                return share <= _NEAR
        return False

    def _trials(self, effort: int) -> Iterator[tuple[fmpq, bool]]:
        """Values that meet the requirements, each with whether an example refutes it."""
        for value in (value for value in LADDER if abs(value).height_bits() < 16):
            chosen = {self.problem.unknowns[0].name: written.number(value)}
            if Screen(()).allows(all_of(*(substitute(x, chosen) for x in self.problem.requirements))):
                yield value, _is_refuted(self.picker, self.problem, [*chosen.values()], effort)

    def _by_bisection(self, effort: int) -> bool:
        """For a constant that enters in any other way. A value counts as good here if no example refutes it."""
        tried: dict[bool, list[fmpq]] = {False: [], True: []}
        for value, is_bad in self._trials(0):
            tried[is_bad].append(value)
            if all(tried.values()):
                break
        else:
            return False
        good, bad = min(((a, b) for a in tried[False] for b in tried[True]), key=lambda pair: abs(pair[0] - pair[1]))
        self.side = 1 if good > bad else -1
        for _ in range(_BISECTIONS):
            third = abs(good - bad) / 4
            middle = simplest_between(min(good, bad) + third, max(good, bad) - third)
            is_bad = _is_refuted(self.picker, self.problem, [written.number(middle)], min(effort, 1))
            good, bad = (good, middle) if is_bad else (middle, bad)
        # Examples seldom refute a value that is only just too good, so a simple one a little further off is likelier.
        safe = simplest_between(*sorted((bad + (good - bad) / 2, good + self.side * abs(good) / 50)))
        if not self._serves(number(safe), effort):
            return False
        if found := self.picker.refuter(beyond(self.problem, self.side, number(safe))).refute(0):
            self.edge, self.guess = (number(safe), found), number(safe)
            return True
        nearby = (safe - self.side * abs(safe) / 10**digits for digits in (8, 5))
        return any(self._rules_out(edge, effort) for edge in (*nearby, bad))

    def _rules_out(self, edge: fmpq, effort: int) -> bool:
        """An example that refutes the edge is tried on all the values beyond it."""
        at_edge = self.picker.refuter(_with(self.problem, [written.number(edge)])).refute(min(effort, 1))
        if at_edge and isinstance(example := at_edge.ground, Example):
            if found := concluded(self.solver, beyond(self.problem, self.side, number(edge)), example, effort):
                self.edge = number(edge), found
                return True
        return False
