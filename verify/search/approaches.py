"""The arguments that involve a choice, as tables of precondition, tactic and difficulty, and the order of trying them.

A difficulty is a guess at the work that an argument leaves, on the scale of `shapes.hardness`, where a variable counts
10 and a transcendental function 30. Below 10 the argument nearly always helps, and above 100 it is a last resort.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from lemmacheck.verify.runtime.deadline import worked
from lemmacheck.verify.search import conditions as it
from lemmacheck.verify.search import effort
from lemmacheck.verify.search.shapes import in_exponents, is_slow, parts
from lemmacheck.verify.search.stages import Condition, Found, always, at_most_nodes, both, unless
from lemmacheck.verify.search.subgoal import Approach, Subgoal, Tactic
from lemmacheck.verify.search.tactics.algebra import cones
from lemmacheck.verify.search.tactics.algebra.radicals import by_rational_bounds
from lemmacheck.verify.search.tactics.boxes.sieve import around_contact
from lemmacheck.verify.search.tactics.calculus import monotonicity, one_variable, quotients
from lemmacheck.verify.search.tactics.calculus.crossings import by_one_crossing
from lemmacheck.verify.search.tactics.calculus.one_variable import along_the_line
from lemmacheck.verify.search.tactics.calculus.recurrences import by_recurrence
from lemmacheck.verify.search.tactics.calculus.unit_differences import unit_steps
from lemmacheck.verify.search.tactics.normalise import fewer_variables, forced_steps, restatements
from lemmacheck.verify.search.tactics.normalise.cancellation import cancellations
from lemmacheck.verify.search.tactics.normalise.forced_steps import normal_forms, simplified
from lemmacheck.verify.search.tactics.normalise.opaque_subterms import generalisations
from lemmacheck.verify.search.tactics.normalise.relations import by_order, by_relations
from lemmacheck.verify.search.tactics.relaxation import by_known_bounds, relaxations
from lemmacheck.verify.search.tactics.sums import binomial_tails, comparison, induction, linearity, remainders, series
from lemmacheck.verify.search.tactics.sums.closed_forms import in_closed_form, telescoped
from lemmacheck.verify.search.tactics.sums.split_integrals import at_a_crossing
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.logic import SIGNS
from lemmacheck.verify.trusted.terms.tree import Expr

Source = Callable[[Subgoal], Iterable[Approach]]
_EASY = 66  # approaches up to this difficulty are tried before the costly ones are even drawn up
_QUICK_SECONDS = 0.01  # a failure that took less does not count against those that follow
_SHARE, _NESTED_SHARE = 0.7, 0.9  # of the time left, for one approach
_COMPARISONS = 3  # of a sum or an integral with another, one inside the other
_PER_COMPARISON = 3  # added to the difficulty
_OF_THE_NORMAL_FORM = 5  # added to the difficulty of a standard bound, which is more often meant for the written form


class Each(NamedTuple):
    """Several tactics of one kind, which a look at the goal finds."""

    find: Callable[[Subgoal], Iterable[Tactic]]


@dataclass(frozen=True)
class Option:
    """A row of a table: an approach whose difficulty is known beforehand."""

    when: Condition
    tactic: Tactic | Found | Each
    difficulty: float

    def __call__(self, goal: Subgoal) -> Iterator[Approach]:
        if self.when(goal):
            method = self.tactic
            if isinstance(method, Each):
                yield from (Approach(self.difficulty, tactic) for tactic in method.find(goal))
            elif tactic := method.find(goal) if isinstance(method, Found) else method:
                yield Approach(self.difficulty, tactic)


def _where(when: Condition, *sources: Source) -> Source:
    """A table. Its rows are options, other tables, and tactics that rate themselves."""
    return lambda goal: (approach for source in sources for approach in source(goal)) if when(goal) else ()


def _harder(extra: float, source: Source) -> Source:
    return lambda goal: (Approach(difficulty + extra, tactic) for difficulty, tactic in source(goal))


def _for_a_binder(goal: Subgoal, term: Expr) -> Source:
    is_sum, has_parameters = term.op == "sum", bool(term.args[0].free - term.args[1].free)
    telescopes = is_sum and telescoped(goal.case, *term.args[:2]) is not None
    # Without parameters, a quadrature or an induction usually does as well as a closed form, and needs no SymPy.
    closed_form = 1 if telescopes else 10 if has_parameters else 55 if is_sum else 120
    return _where(
        always,
        Option(always, partial(in_closed_form, term=term), closed_form),
        Option(always, Found(partial(linearity.from_the_inside, term=term)), 2),
        Option(always, Found(partial(linearity.merged, term=term)), 8),
        Option(lambda _: is_sum, Found(partial(linearity.without_polynomial_weight, term=term)), 6),
        Option(lambda _: not is_sum, Found(partial(at_a_crossing, term=term)), 3),
        Option(both(it.has_one_variable, lambda goal: not is_sum and goal.effort > 1), along_the_line, 130),
        _where(
            it.is_inequality,
            Option(lambda _: is_sum, Each(partial(binomial_tails.by_chernoff, term=term)), 3),
            Option(lambda _: is_sum and bool(term.args[2].free), partial(remainders.by_ratios, term=term), 52),
            Option(always, Found(partial(comparison.with_tidier_body, term=term)), 4),
            Option(
                lambda goal: goal.depth < _COMPARISONS,
                partial(comparison.by_comparison, term=term),
                58 + _PER_COMPARISON * goal.depth,
            ),
        ),
    )


def _for_binders(goal: Subgoal) -> Iterator[Approach]:
    for term in parts(goal.term):
        if term.op in ("sum", "integral") and term.free:
            yield from _for_a_binder(goal, term)(goal)


_OUTRIGHT = _where(
    always,
    Option(it.is_inequality, Found(quotients.without_exponentials), 0),
    Option(unless(it.is_algebraic), Found(forced_steps.open_given), 0),
    Option(unless(it.is_algebraic), Each(by_order), 0),
    Option(it.is_inequality, Each(by_known_bounds), 0),
)

_AS_WRITTEN = _where(
    always,
    induction.inductions,
    Option(always, Found(series.against_the_series), 50),
    Option(always, Found(series.from_infinity), 5),
    _for_binders,
    Option(it.denies_an_identity, Found(restatements.whole_angles), 28),
    Option(it.denies_an_identity, forced_steps.split_inequation, 30),
    Option(both(it.is_inequality, unless(it.has_one_variable)), Each(restatements.each_sign), 60),
    Option(both(it.is_inequality, it.is_algebraic), Each(restatements.from_a_given), 45),
    _where(
        both(it.is_inequality, it.has_samples),
        _where(
            it.is_algebraic,
            Option(always, Found(restatements.without_lone_root), 5),
            Option(both(lambda goal: len(goal.target.free) == 2, it.has_several_roots), by_rational_bounds, 12),
        ),
        Option(always, Found(restatements.through_inverse), 25),
        Option(always, Found(restatements.through_erf), 15),
        Option(always, Found(by_relations), 62),
        Option(it.has_one_variable, Each(one_variable.away_from_infinity), 64),
        Option(always, Found(restatements.exponentials), 26),
        Option(always, Found(restatements.whole_angles), 200),
        Option(both(it.may_touch_inside, unless(it.is_nested), it.touches), around_contact, 22),
        Option(both(it.may_touch_inside, lambda goal: goal.depth or not goal.touches), around_contact, 105),
        _where(
            unless(it.is_algebraic),
            generalisations,
            fewer_variables.renamings,
            unit_steps,
            by_recurrence,
            by_one_crossing,
            Option(lambda goal: len(goal.target.free) < 4, Found(fewer_variables.whole_exponents), 18),
            Option(lambda goal: len(goal.target.free) >= 4, Found(fewer_variables.whole_exponents), 120),
            Option(always, Found(restatements.bases_about_one), 130),
            Option(lambda goal: in_exponents(goal.term), Found(restatements.without_symmetry), 16),
        ),
        _where(it.has_few_variables, monotonicity.by_slopes),
        _where(restatements.suits_logarithms, quotients.logarithms_of_the_sides),
    ),
)

_FOR_A_SUM_IN_NORMAL_FORM = _where(
    it.has_samples,
    _where(unless(it.is_algebraic), cancellations),
    quotients.logarithms_about_an_exponential,
    _where(
        it.has_algebraic_facts,
        Option(always, Each(restatements.squared), 30),
        Option(always, Found(cones.without_roots_of_variables), 10),
        Option(always, Found(cones.to_orthant), 32),
        Option(always, Found(restatements.without_symmetry), 35),
    ),
    _where(
        unless(it.has_algebraic_facts),
        Option(always, Each(restatements.squared), 70),
        Option(always, Found(restatements.without_symmetry), 75),
    ),
    Option(always, Found(restatements.exponentials), 25),
)


def _reshapings(is_new: Condition) -> Source:
    return _where(
        always,
        Option(always, Each(restatements.unwrapped), 40),
        Option(restatements.is_product, restatements.by_factors, 0),
        _where(
            both(it.is_inequality, unless(restatements.is_product)),
            Option(both(is_new, it.has_one_variable, lambda goal: not is_slow(goal.target)), along_the_line, 20),
            _FOR_A_SUM_IN_NORMAL_FORM,
        ),
    )


def _slopes(is_new: Condition) -> Source:
    return _where(
        both(it.is_inequality, unless(restatements.is_product), it.has_samples),
        _where(
            both(is_new, at_most_nodes(effort.LARGE)),
            monotonicity.by_slopes,
            _harder(_OF_THE_NORMAL_FORM, relaxations),
        ),
        quotients.slopes_after_dividing,
    )


def _in_normal_form(goal: Subgoal, table: Callable[[Condition], Source]) -> Iterator[Approach]:
    """The table is told how to ask whether the normal form differs from the goal, whose approaches it would repeat."""
    for tidy in normal_forms(goal):
        for approach in table(lambda form: form.case is not goal.case)(tidy) if tidy.target.op in SIGNS else ():
            yield Approach(approach.difficulty, partial(simplified, then=approach.tactic))


def _in_order(goal: Subgoal) -> Iterator[Approach]:
    yield from _OUTRIGHT(goal)
    first = sorted([*_AS_WRITTEN(goal), *_in_normal_form(goal, _reshapings)], key=lambda found: found.difficulty)
    yield from (found for found in first if found.difficulty <= _EASY)
    later = [*(found for found in first if found.difficulty > _EASY), *_in_normal_form(goal, _slopes)]
    yield from sorted([*later, *relaxations(goal)], key=lambda found: found.difficulty)


def by_approaches(goal: Subgoal) -> Proof | None:
    """The likeliest approach is followed with full effort; the more have failed, the less effort the next gets."""
    if goal.depth > effort.NESTED_APPROACHES + goal.effort or goal.target.size > effort.LARGEST_TO_PLAN_FOR:
        return None
    if tactic := monotonicity.exponential_form(goal):
        return tactic(goal)
    failures = 0
    for approach in _in_order(goal):
        cost, started = failures.bit_length(), worked()
        share = _NESTED_SHARE if goal.depth else _SHARE
        if proof := goal.deeper(min(cost, goal.effort)).in_share(share, approach.tactic):
            return proof
        failures += worked() - started > _QUICK_SECONDS
        if failures.bit_length() > goal.effort + 1:
            break
    return None
