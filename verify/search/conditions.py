"""The preconditions that the search's tables name: cheap questions about a goal's shape and its samples."""

from lemmacheck.verify.search import effort
from lemmacheck.verify.search.shapes import (
    degrees,
    hardness,
    in_exponents,
    is_bound,
    is_slow,
    is_wide,
    parts,
    roots_in,
    roundings,
    transcendentals,
    unknowns,
)
from lemmacheck.verify.search.subgoal import Subgoal
from lemmacheck.verify.search.tactics.normalise import forced_steps
from lemmacheck.verify.search.tactics.normalise.restatements import is_all_logarithms, is_product
from lemmacheck.verify.trusted.terms.logic import SIGNS

_FUNCTIONS_OF_EXP = {"exp", "sinh", "cosh", "tanh", "sigmoid"}
_CLOSE = 1e-3
_WORTHWHILE_GAIN = 10  # in `hardness`, where it is what one variable counts for


def is_inequality(goal: Subgoal) -> bool:
    return goal.is_inequality


def is_comparison(goal: Subgoal) -> bool:
    return goal.target.op in SIGNS


def denies_an_identity(goal: Subgoal) -> bool:
    return goal.target.op == "ne0"


def is_algebraic(goal: Subgoal) -> bool:
    return goal.is_algebraic


def has_algebraic_facts(goal: Subgoal) -> bool:
    return not any(transcendentals(fact.args[0]) for fact in goal.case.facts if fact.op in SIGNS)


def is_bounded(goal: Subgoal) -> bool:
    return goal.is_bounded


def touches(goal: Subgoal) -> bool:
    return goal.touches


def is_nested(goal: Subgoal) -> bool:
    """Whether the goal arose inside an argument that may lead nowhere."""
    return goal.depth > 0


def is_a_second_try(goal: Subgoal) -> bool:
    """Whether the cheapest methods have had their turn."""
    return goal.effort > 0


def is_algebra_as_stated(goal: Subgoal) -> bool:
    """An algebraic inequality in several variables, to which no step has been applied."""
    is_first = len(goal.search.open) == 1 and not (goal.depth or goal.trail)
    if not (is_first and goal.is_inequality and goal.is_algebraic and goal.target.size < effort.LARGE):
        return False
    return 1 < len(goal.case.variables) < effort.VARIABLES_FOR_SQUARES_AT_ONCE and has_algebraic_facts(goal)


def _nearly_touches(goal: Subgoal) -> bool:
    """Whether the target's term comes close to zero, beside its usual size."""
    if goal.touches:
        return True
    heights = sorted(value.mid() for value in goal.study.samples.values(goal.term) if value.is_finite())
    low = goal.study.low_point(goal.term, goal.search.check_time)
    return bool(low and low[0] < _CLOSE * heights[len(heights) // 2])


def suits_boxes(goal: Subgoal) -> bool:
    return goal.is_inequality and goal.is_bounded and not _nearly_touches(goal)


def is_a_plain_box(goal: Subgoal) -> bool:
    """There a few boxes may close even a tight claim, if it is tight at a corner."""
    return goal.is_bounded and all(is_bound(fact) for fact in goal.case.facts if fact is not goal.target)


def suits_the_sieve(goal: Subgoal) -> bool:
    """Better than it suits algebra, which is slow to fail with so many variables."""
    return not goal.depth and has_several_variables(goal) and is_a_plain_box(goal) and suits_boxes(goal)


def has_curved_branches_in_a_box(goal: Subgoal) -> bool:
    """Boxes take each of them quicker than Z3 takes the whole."""
    return not goal.depth and has_roots(goal) and suits_boxes(goal)


def has_roots(goal: Subgoal) -> bool:
    return bool(roots_in(goal.term))


def has_no_negative_variable(goal: Subgoal) -> bool:
    return all(-1 not in goal.case.signs(x) for x in goal.case.variables)


def has_samples(goal: Subgoal) -> bool:
    return goal.study.samples.count >= 2


def is_quicker_tried_than_sampled(goal: Subgoal) -> bool:
    """A goal that is no guess seldom has a point where its source had none, and here the direct methods find one."""
    if goal.target in goal.search.followed:
        return has_one_variable(goal) and not goal.effort
    is_derived = len(goal.search.open) > 1
    return is_derived and not (goal.depth or goal.effort) and goal.is_inequality and goal.is_algebraic


def may_be_an_identity(goal: Subgoal) -> bool:
    """Where the direct methods would not begin with the normal form anyway."""
    if goal.target in goal.search.followed and has_one_variable(goal) and not goal.effort:
        return False
    is_plain = goal.is_algebraic and not has_one_variable(goal) and not forced_steps.kinks(goal.target)
    return not is_plain and goal.touches


def has_one_variable(goal: Subgoal) -> bool:
    return len(goal.case.variables) == 1


def has_several_variables(goal: Subgoal) -> bool:
    """So many that Z3's complete method begins to fail."""
    return len(goal.case.variables) >= effort.VARIABLES_FOR_CERTIFICATES


def is_a_wide_statement(goal: Subgoal) -> bool:
    """Whether it is the goal that the search began with, and has many variables or many facts that tie them."""
    return len(goal.search.open) == 1 and is_wide(goal.case) and goal.target.size < effort.LARGEST_TO_PLAN_FOR


def suits_squares(goal: Subgoal) -> bool:
    """Loading the semidefinite solver takes longer than most proofs, so it waits unless the others are dear too."""
    if len(goal.search.open) == 1 and len(goal.case.variables) >= effort.VARIABLES_FOR_SQUARES_AT_ONCE:
        return goal.effort > 0 or all(degrees(fact.args[0]) for fact in goal.case.facts if fact.op == "eq0")
    return goal.effort > 1 and len(goal.case.variables) > 2


def suits_cauchy_schwarz(goal: Subgoal) -> bool:
    """With few variables, clearing the fractions is as a rule quicker."""
    return not goal.depth and goal.effort > (0 if len(goal.case.variables) > effort.VARIABLES_FOR_CERTIFICATES else 1)


def suits_new_coordinates(goal: Subgoal) -> bool:
    """An algebraic inequality in several variables, as it was stated, that the cheapest methods have left."""
    is_as_stated = not goal.depth and not goal.trail
    return (
        goal.effort > 0 and is_as_stated and goal.is_inequality and goal.is_algebraic and len(goal.case.variables) > 1
    )


def may_lie_on_an_edge(goal: Subgoal) -> bool:
    return goal.effort > 0 and not goal.depth and goal.target.op != "or" and len(goal.case.variables) > 1


def suits_charts(goal: Subgoal) -> bool:
    """A single root is as a rule better removed by a power."""
    return goal.target.size < effort.LARGE and (has_several_roots(goal) or goal.effort > 2)


def is_beyond_z3(goal: Subgoal) -> bool:
    return not goal.is_algebraic or has_several_variables(goal)


def calls_for_relations(goal: Subgoal) -> bool:
    """Periods and whole powers hide facts from all other methods. Recurrences are urgent in an identity or a slope."""
    if not goal.is_inequality:
        return goal.target.op in SIGNS
    is_whole = any(fact.op == "integer" for fact in goal.case.facts)
    return goal.depth > 0 or is_whole or (not is_quicker_tried_than_sampled(goal) and goal.touches)


def has_one_unknown(goal: Subgoal) -> bool:
    return len(unknowns(goal.term)) == 1


def has_slow_values(goal: Subgoal) -> bool:
    return is_slow(goal.target)


def has_waves(goal: Subgoal) -> bool:
    return any(term.op in ("sin", "cos", "tan") for term in parts(*goal.case.facts))


def compares_waves(goal: Subgoal) -> bool:
    """In several variables, as in a triangle, and not inside another argument."""
    return goal.is_inequality and not goal.depth and len(goal.case.variables) > 1 and has_waves(goal)


def has_several_roots(goal: Subgoal) -> bool:
    return len(roots_in(goal.term)) > 1


def has_several_disjunctions(goal: Subgoal) -> bool:
    return sum(fact.op == "or" for fact in goal.case.facts) > 1


def has_powers_of_several_bases(goal: Subgoal) -> bool:
    exponents = in_exponents(goal.term) if goal.target.op == "lt0" else None
    return bool(exponents and len(goal.target.free - exponents) > 1 and has_samples(goal))


def has_a_free_binomial(goal: Subgoal) -> bool:
    return any(term.op == "binomial" and len(term.free) > 1 for term in forced_steps.kinks(goal.target))


def has_more_than_roundings(goal: Subgoal) -> bool:
    """Where floors and ceilings are all that is beyond algebra, Z3 does better than their removal."""
    return transcendentals(goal.term) != roundings(goal.term)


def is_sum_of_logarithms(goal: Subgoal) -> bool:
    return goal.is_inequality and is_all_logarithms(goal.term)


def may_be_symmetric(goal: Subgoal) -> bool:
    """An algebraic inequality in three or more variables, none of which has been solved for yet."""
    return goal.is_algebraic and goal.is_inequality and len(goal.case.variables) >= 3 and not goal.trail


def may_part_its_variables(goal: Subgoal) -> bool:
    """With three variables and no function beyond algebra, solving for one of them is as a rule quicker."""
    if goal.target.op != "lt0" or goal.depth or goal.trail or len(goal.target.free) < 3:
        return False
    return is_a_second_try(goal) or is_beyond_z3(goal)


def may_touch_inside(goal: Subgoal) -> bool:
    return len(goal.target.free) > 1 and goal.target.op == "lt0" and goal.is_bounded


def is_small(goal: Subgoal) -> bool:
    return goal.target.size < (effort.SMALL_DERIVED if goal.depth else effort.SMALL)


def has_a_singular_edge(goal: Subgoal) -> bool:
    """Boxes seldom close next to one."""
    return is_small(goal) and not goal.case.without(goal.target).enclose(goal.term).is_bounded


def has_few_kinks(goal: Subgoal) -> bool:
    """Few enough to take each branch in turn, in a goal that the sieve would not do better on."""
    if not 0 < len(forced_steps.kinks(goal.target)) <= effort.KINKS_TO_SPLIT + 2 * goal.effort:
        return False
    is_large = goal.target.size > effort.SMALL_DERIVED and len(goal.case.variables) > 2
    return not (is_large and goal.is_bounded and not goal.touches)


def has_few_variables(goal: Subgoal) -> bool:
    return len(goal.target.free) <= effort.VARIABLES_TO_DIFFERENTIATE + 2 * goal.effort


def has_a_step_due(goal: Subgoal) -> bool:
    return bool(goal.target.op not in SIGNS or forced_steps.forced_move(goal) or forced_steps.substitute_equation(goal))


def is_simpler_in_normal_form(goal: Subgoal) -> bool:
    """Asked only of derived goals: what a person wrote is tried as written first."""
    if not (goal.depth or goal.trail) or goal.target.size >= effort.LARGE:
        return False
    if not goal.depth and (goal.is_algebraic or has_one_variable(goal)):
        return False
    return all(_is_simpler(tidy, goal) for tidy in forced_steps.normal_forms(goal))


def _is_simpler(tidy: Subgoal, goal: Subgoal) -> bool:
    if goal.depth and tidy.target.free < goal.target.free:
        return True
    if len(goal.case.variables) < 2 or goal.is_algebraic or not tidy.is_inequality:
        return False
    has_new_factors = (is_product(tidy) or is_product(goal)) and tidy.case is not goal.case
    return has_new_factors or hardness(tidy.term) < hardness(goal.term) - _WORTHWHILE_GAIN


def is_algebraic_at_heart(goal: Subgoal) -> bool:
    """A derivative's transcendental parts often cancel, and a function of exp(x) alone is as good as algebraic."""
    written = {term.op for term in unknowns(goal.term)}
    if not goal.depth and written != {"var"} and not written <= _FUNCTIONS_OF_EXP:
        return False
    tidied = forced_steps.normal_forms(goal)
    return all(tidy.is_algebraic or has_one_unknown(tidy) for tidy in tidied if tidy.is_inequality)
