"""Proves an inequality as a weighted sum of facts and squares."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from flint import fmpq

from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.relevance import atoms_of
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors.gram import FormReader, Linear, Words, is_length, is_product
from lemmacheck.verify.search.theories.vectors.multipliers import FactForm, WeightSearch
from lemmacheck.verify.search.theories.vectors.parameters import Parameters
from lemmacheck.verify.search.theories.vectors.powers import by_scalars
from lemmacheck.verify.search.theories.vectors.ratios import Coefficient, Ratio, accumulate
from lemmacheck.verify.search.theories.vectors.roles import VALUE, monomials_in, parameters_in, standing
from lemmacheck.verify.search.theories.vectors.rounding import is_large, rounded_solutions
from lemmacheck.verify.search.theories.vectors.scaling import Scaled
from lemmacheck.verify.search.theories.vectors.squares import Square, as_squares
from lemmacheck.verify.trusted.theories.logic import Either
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.theories.weighted_sums import WeightedSum
from lemmacheck.verify.trusted.written.operations import compare, minus
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import REAL, Term

COMPARISONS = ("<", "<=", "==")
_MOST_SOLUTIONS, _MOST_CASES = 3, 2
_UNIT = fmpq(1)


class Offered(NamedTuple):
    """A true comparison, which is only made a fact if it turns out to be needed."""

    fact: Term
    take: Callable[[Script], bool]
    rank: int = 0


def is_known(script: Script) -> bool:
    return True


def room_in(relation: Term) -> Term:
    return minus(relation.args[1], relation.args[0])


class Weighing:
    """Of the goal against the facts of a sequent and those on offer."""

    def __init__(self, prover: Prover, sequent: Sequent, offered: Iterable[Offered] = ()) -> None:
        self.prover, self.sequent, normaliser = prover, sequent, sequent.normaliser
        known = [Offered(fact, is_known) for fact in sequent.facts if fact.op in COMPARISONS]
        self.equations = [each.fact for each in known if each.fact.args[0].sort != REAL]
        numeric = [each for each in (*known, *offered) if each.fact.args[0].sort == REAL]
        monomials = {each.fact: monomials_in(normaliser, each.fact) for each in numeric}
        monomials[sequent.goal] = monomials_in(normaliser, sequent.goal)
        fixed = set(parameters_in(monomials[sequent.goal]))
        for equation in self.equations:
            fixed.update(parameters_in(monomials_in(normaliser, equation), may_have_value=False))
        # A fact that is not linear in some value of the goal would only hide that value from all the others.
        usable = [
            x for x in numeric if all(standing(y) < VALUE or y in fixed for y in parameters_in(monomials[x.fact]))
        ]
        self._is_all_usable = len(usable) == len(numeric)
        fixed.update(atom for each in usable for atom in parameters_in(monomials[each.fact]))
        atoms = {fact: dict.fromkeys(x for part in parts for x, _ in part) for fact, parts in monomials.items()}
        bearing = [fact for fact, found in atoms.items() if any(standing(x) > 0 and x not in fixed for x in found)]
        self.values = frozenset(x for fact in (sequent.goal, *bearing) for x in atoms[fact] if x not in fixed)
        self.offered = _connected(usable, atoms, sequent.goal, self.values, self.equations)
        self.limits = [each for each in usable if self.values.isdisjoint(atoms[each.fact])]
        everything = [x for fact in (sequent.goal, *(each.fact for each in self.offered)) for x in atoms[fact]]
        self.wanted = {y for x in everything if x not in self.values for y in (x, *atoms_of(x))}
        self.wanted.update(
            parameters_in((m for x in self.equations for m in monomials_in(normaliser, x)), may_have_value=False)
        )
        self.limits = _linked(self.limits, self.wanted, sequent)
        whole = [fact for fact in sequent.facts if fact.op == "integer"]
        self.parameters = Parameters(normaliser, [*(each.fact for each in self.limits), *whole])
        for atom in sorted((x for x in self.wanted if x.op == "abs"), key=lambda x: x.order):
            self.parameters.settle(atom)
        products = [
            x for x in dict.fromkeys([*everything, *sorted(self.wanted, key=lambda x: x.order)]) if is_product(x)
        ]
        written = [sequent.goal, *(each.fact for each in self.offered)]
        self.reading = FormReader(
            Words(normaliser, written, products, self.equations), self.parameters, self.values, self.equations
        )
        self._products = products
        self._safe: dict[str, bool] = {}
        self._postponed: list[tuple[list[Term], WeightedSum, list[Offered]]] = []

    @cached_property
    def _written(self) -> list[Linear]:
        """Of the goal, the offers, and then the identities that the kernel sees for itself."""
        reading = self.reading
        forms = [reading.written(room_in(x)) for x in (self.sequent.goal, *(each.fact for each in self.offered))]
        forms += [{first: _UNIT, second: -_UNIT} for first, second in reading.words.aliases]
        tied = (atom for atom in self._products if atom not in self.values)
        return forms + [{reading.words.pairs[x]: _UNIT, None: -self.parameters.coefficient(x)} for x in tied]

    @cached_property
    def weights(self) -> WeightSearch | None:
        goal, *forms = map(self.reading.form, self._written)
        kinds = [(each.fact.op == "==", each.rank) for each in self.offered]
        options = [FactForm(form, *kind) for form, kind in zip(forms, kinds + [(True, 2)] * len(forms), strict=False)]
        is_sampled = len(self.parameters.samples[0])
        return WeightSearch(goal, options, self.parameters, self.prover.solver.deadline) if is_sampled else None

    @cached_property
    def _scaled(self) -> Scaled | None:
        return Scaled(self.weights) if self.weights and is_large(self.weights) else None

    @cached_property
    def support(self) -> list[int] | None:
        return self.weights.support() if self.weights else None

    @property
    def is_feasible(self) -> bool:
        return not (self._scaled and self._scaled.numeric) and self.support is not None

    @property
    def is_complete(self) -> bool:
        """Whether every fact could be used, so that a failure at the samples is likely to be final."""
        return self.weights is not None and self._is_all_usable and not any(standing(x) >= VALUE for x in self.wanted)

    @property
    def needed(self) -> list[Offered]:
        """The offers that suffice at the samples."""
        return [self.offered[k] for k in self.support or () if k < len(self.offered)]

    def _solutions(self) -> Iterator[Linear]:
        if self._scaled and self._scaled.numeric:
            yield from self._scaled.restored(rounded_solutions(self._scaled.numeric))
            return
        for _ in range(3):
            if self.weights is None or self.support is None:
                return
            before = list(self.weights.samples)
            yield from self.weights.solutions(self.support)
            if before == self.weights.samples:
                return
            del self.support

    def _doubtful(self, values: Iterable[Coefficient]) -> list[Term]:
        """The factors of their denominators that are not known to be other than zero."""
        below = [self.parameters.polynomial(value.below) for value in values if isinstance(value, Ratio)]
        factors = self.parameters.factors(below)
        for factor in factors:
            if repr(factor) not in self._safe:
                sign = self.parameters.sign(factor)
                goal = compare(0, "<", self.parameters.term(factor * sign)) if sign else None
                goal = goal or compare(self.parameters.term(factor), "!=", 0)
                self._safe[repr(factor)] = self.prover.by_parameters(self.sequent.showing(goal)) is not None
        return [self.parameters.term(factor) for factor in factors if not self._safe[repr(factor)]]

    def proof(self) -> Proved | None:
        """One in which no denominator can vanish."""
        for solution in islice(self._solutions(), _MOST_SOLUTIONS):
            squares = as_squares(
                solution, self.parameters, lambda each: len(self._doubtful([each[0], *each[1].values()]))
            )
            if squares is None:
                continue
            step, used, entries = self._step(solution, squares)
            if doubts := self._doubtful(entries):
                self._postponed.append((doubts, step, used))
            elif found := self._carried_out(self.sequent, step, used):
                return found
        return None

    def proof_by_cases(self) -> Proved | None:
        """From the weights that `proof` passed over."""
        return self._by_cases(self.sequent, *min(self._postponed, key=lambda x: len(x[0]))) if self._postponed else None

    def _step(self, solution: Linear, squares: list[Square]) -> tuple[WeightedSum, list[Offered], list[Coefficient]]:
        """With the offers that it uses, and all its coefficients."""
        reading, spell = self.reading, self.parameters.term
        weights, left = {k: x for k, x in solution.items() if isinstance(k, int)}, dict(self._written[0])
        for k, weight in weights.items():
            accumulate(left, self._written[k + 1], -weight)
        used = {k: self.offered[k] for k in sorted(weights) if k < len(self.offered)}
        vectors = reading.weights_of_equations(left)
        facts = [(spell(weights[k]), plain(each.fact)) for k, each in used.items()]
        facts += [(reading.term(x), equation) for x, equation in zip(vectors, self.equations, strict=True) if x]
        step = WeightedSum(tuple(facts), tuple((spell(weight), reading.term(x)) for weight, x in squares))
        combinations = [weights, *vectors, *(x for _, x in squares)]
        return step, list(used.values()), [*(y for x in combinations for y in x.values()), *(x for x, _ in squares)]

    def _by_cases(
        self, sequent: Sequent, doubts: Sequence[Term], step: WeightedSum, used: list[Offered]
    ) -> Proved | None:
        """Where a denominator vanishes, the search starts afresh."""
        if not doubts:
            return self._carried_out(sequent, step, used)
        if len(doubts) > _MOST_CASES or sequent.has(vanishes := compare(doubts[0], "==", 0)):
            return None
        return self.prover.by(
            sequent, Either(vanishes), self.prover.fully, lambda rest: self._by_cases(rest, doubts[1:], step, used)
        )

    def _carried_out(self, sequent: Sequent, step: WeightedSum, used: list[Offered]) -> Proved | None:
        script, prover = Script(self.prover, sequent), self.prover
        if not all(each.take(script) for each in used):
            return None
        stated = [
            fact for fact in sequent.facts if fact.op in ("integer", "!=", "or") and self._is_about_parameters(fact)
        ]
        stated += [each.fact for each in self.limits if each.take is is_known]
        strict = [(weight, fact) for weight, fact in step.facts if fact.op == sequent.goal.op == "<"]
        step = WeightedSum(tuple(each for each in step.facts if each not in strict), step.squares)

        def by_limits(rest: Sequent) -> Proved | None:
            facts = [*stated, *(fact for _, fact in strict)]
            if found := by_scalars(prover, rest, facts):
                return found
            last = Script(prover, rest)
            more = [each.fact for each in self.limits if each.take is not is_known and each.take(last)]
            return last.finish(lambda end: by_scalars(prover, end, [*facts, *more])) if more else None

        return script.finish(lambda rest: prover.by(rest, step, by_limits))

    def _is_about_parameters(self, fact: Term) -> bool:
        return {*atoms_of(self.sequent.normal(fact))} <= {*self.parameters.atoms}


def _connected(
    offers: list[Offered],
    atoms: dict[Term, dict[Term, None]],
    goal: Term,
    values: frozenset[Term],
    equations: list[Term],
) -> list[Offered]:
    """Those that can bear on the goal: by an inner product, or by a chain of shared values."""
    reached = {atom for atom in atoms[goal] if atom in values}
    pending = list({each.fact: each for each in reversed(offers) if not values.isdisjoint(atoms[each.fact])}.values())[
        ::-1
    ]
    chosen: set[Term] = set()
    while new := [
        x for x in pending if x.fact not in chosen and any(y in reached or is_product(y) for y in atoms[x.fact])
    ]:
        chosen.update(each.fact for each in new)
        reached.update(atom for each in new for atom in atoms[each.fact] if atom in values)
    return [each for each in pending if each.fact in chosen]


def _linked(limits: list[Offered], wanted: set[Term], sequent: Sequent) -> list[Offered]:
    """Those that a chain of shared atoms ties to the wanted ones."""
    atoms = {each.fact: {*atoms_of(sequent.normal(each.fact))} for each in limits}
    stated = wanted.union(*(atoms[each.fact] for each in limits if each.take is is_known))
    limits = [each for each in limits if all(x in stated for x in atoms[each.fact] if is_length(x))]
    atoms = {each.fact: atoms[each.fact] for each in limits}
    reached, count = set(wanted), -1
    while count < (count := len(reached)):
        reached.update(*(found for found in atoms.values() if found & reached))
    return [each for each in limits if atoms[each.fact] & reached]
