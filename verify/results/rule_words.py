"""The table of what a report says for each rule of the kernel."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from lemmacheck.verify.results.phrases import equations, formula, listed
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.case import case_of
from lemmacheck.verify.trusted.kernel.core import Cited
from lemmacheck.verify.trusted.kernel.rules import logic, paving, polynomial, rewriting, series_tails, slopes, unfolding
from lemmacheck.verify.trusted.kernel.rules.bessel import WeberSchafheitlin
from lemmacheck.verify.trusted.kernel.rules.bowl import Bowl
from lemmacheck.verify.trusted.kernel.rules.breakpoints import Breakpoints, Chord
from lemmacheck.verify.trusted.kernel.rules.classical import BinomialTail, BinomialTheorem, Classical, KnownSeries
from lemmacheck.verify.trusted.kernel.rules.cones import Cones
from lemmacheck.verify.trusted.kernel.rules.neighbourhood import Neighbourhood
from lemmacheck.verify.trusted.kernel.rules.propagation import AsFormulas, Propagation
from lemmacheck.verify.trusted.kernel.rules.sieve import Sieve
from lemmacheck.verify.trusted.kernel.rules.steepness import Steepness
from lemmacheck.verify.trusted.kernel.rules.termwise import Dominated, Linearity, Telescoping, Termwise
from lemmacheck.verify.trusted.kernel.step import Step
from lemmacheck.verify.trusted.terms.tree import Expr, folded, is_infinite, node, number

_BOX_METHODS = {paving.TAYLOR: "Taylor models", paving.SLOPES: "mean value forms", paving.EXACT: "exact values"}


class RuleWords(NamedTuple):
    sentence: Callable[[Any], str]  # for one step in an argument; empty if it is told from its subcases
    method: str = ""  # its name in the one-line reason, if it is worth one
    onward: str = "So"  # before the facts that it adds


def _counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"


def _power_of_two(exponent: int, sign: int = 1) -> str:
    power = (folded if abs(exponent) < 11 else node)("pow", number(2), number(exponent))
    return formula(power if sign > 0 else -power)


def _shortest(term: Expr) -> Expr:
    """Integration by parts leaves terms that cancel."""
    return min(term, simplify(term, case_of([])), key=lambda each: each.size)


def _always(sentence: str) -> Callable[[Step], str]:
    return lambda _: sentence


def _increasing(step: rewriting.Increasing) -> str:
    return f"Apply {f'the power {step.exponent.value}' if step.function == 'pow' else step.function} to both sides."


def _mean_value(step: slopes.MeanValue) -> str:
    start, x = "in the limit " if step.limit_order else "at ", formula(step.x)
    return (
        f"The goal holds {start}{equations([(step.x, step.anchor)])}, and the room between its sides "
        f"{'widens' if step.strict else 'never narrows'} as {x} {'rises' if step.side > 0 else 'falls'} from there. "
        "By the mean value theorem, that is enough."
    )


def _neighbourhood(step: Neighbourhood) -> str:
    if is_infinite(step.centre):
        place = f"{formula(step.x)} beyond {_power_of_two(step.reach, -step.side)}"
    else:
        side = "above" if step.side > 0 else "below"
        place = f"{formula(step.x)} up to {_power_of_two(-step.reach)} {side} {formula(step.centre)}"
    terms = _counted(step.order, "term", "terms")
    return f"An expansion to {terms} with explicit remainder proves the goal for {place}."


def _cones(step: Cones) -> str:
    cones = _counted(sum(len(move) != 2 for move in step.moves), "cone", "cones")
    return f"This holds, since after difference substitution on {cones} no coefficient is negative."


def _paving(step: paving.Paving) -> str:
    kinds = Counter(paving.TAYLOR if move[0] == paving.MODEL else move[0] for move in step.moves)
    tools = listed(["interval arithmetic", *(name for kind, name in _BOX_METHODS.items() if kinds[kind])])
    return f"This holds by {tools} on {_counted(kinds[paving.SPLIT] + 1, 'box', 'boxes')}."


_SILENT = RuleWords(_always(""))

# A reason names the methods in this order.
RULE_WORDS: dict[type[Step], RuleWords] = {
    logic.Cases: _SILENT,
    logic.Cut: _SILENT,
    logic.Forget: _SILENT,
    logic.Evident: RuleWords(_always("This is evident from the ranges of its terms.")),
    logic.Lemma: _SILENT,
    rewriting.Replace: RuleWords(lambda s: "" if s.old.op == "relu" else f"Put {formula(s.new)} for {formula(s.old)}."),
    rewriting.Solve: _SILENT,
    rewriting.Combine: _SILENT,
    unfolding.Differentiate: RuleWords(lambda s: f"Write out {formula(s.term)}."),
    unfolding.LastTerm: RuleWords(lambda s: f"Take the last term out of {formula(s.term)}."),
    unfolding.SplitRange: RuleWords(lambda s: f"Split {formula(s.term)} at {formula(s.stop)}."),
    unfolding.Singularity: RuleWords(_always("It cannot diverge, so it has a value if its limits and its body do.")),
    unfolding.WiderRange: RuleWords(lambda s: f"Widen the range to run from {formula(s.lower)} to {formula(s.upper)}."),
    series_tails.FirstTerm: RuleWords(lambda s: f"Take the first term out of {formula(s.term)}."),
    series_tails.EarlierStart: RuleWords(lambda s: f"Start the series at {formula(s.start)}."),
    Dominated: RuleWords(lambda s: f"Bound the size of its body by {formula(s.other)}."),
    Cited: _SILENT,
    unfolding.Least: RuleWords(
        lambda s: f"By induction on {formula(s.n)}: one step back, either a given fails or the goal holds.",
        "induction",
        "We may assume that",
    ),
    series_tails.Eventually: RuleWords(
        lambda s: (
            f"The goal holds in the limit, so it is enough that the difference of its sides falls with {formula(s.n)}."
        ),
        "induction down from infinity",
    ),
    series_tails.RatioTest: RuleWords(
        lambda s: f"By the ratio of its terms, {formula(s.term)} is {formula(s.value)} for some {formula(s.x)}.",
        "the ratio test",
    ),
    unfolding.Antiderivative: RuleWords(
        lambda s: f"The integrand has the antiderivative {formula(_shortest(s.primitive))}.", "an antiderivative"
    ),
    Telescoping: RuleWords(
        lambda s: f"The terms of the sum are the steps of {formula(s.primitive)}.", "a telescoping sum"
    ),
    Termwise: RuleWords(
        lambda s: f"Compare {formula(s.term)} with {formula(s.compared)}, place by place.", "a comparison term by term"
    ),
    WeberSchafheitlin: RuleWords(
        lambda s: f"By the Weber-Schafheitlin formula (DLMF 10.22.57), the integral is {formula(s.value()[0])}.",
        "the Weber-Schafheitlin integral",
    ),
    Breakpoints: RuleWords(
        lambda s: f"Split the range of {formula(s.x)} at the breakpoints, between which the function is a polynomial.",
        "a split at the exact breakpoints",
    ),
    Chord: RuleWords(
        _always("A chord's slope lies between the least and the greatest slope of the pieces."),
        "the exact slopes between breakpoints",
    ),
    Steepness: RuleWords(
        _always("A chord is no steeper than the function is somewhere between its ends."), "a bound on the derivative"
    ),
    logic.Branch: RuleWords(lambda s: "", "a split into cases"),
    rewriting.ChangeVariable: RuleWords(
        lambda s: f"Write {formula(s.old)} = {formula(s.through_new)}.", "a change of variable"
    ),
    rewriting.Increasing: RuleWords(_increasing, "an increasing function applied to both sides"),
    slopes.MeanValue: RuleWords(_mean_value, "the sign of a derivative", onward="Let"),
    slopes.Minimum: RuleWords(
        lambda s: (
            f"The difference of the sides is least at an end of the range of {formula(s.x)}, or where its slope is 0."
        ),
        "the conditions at an interior minimum",
        onward="At an interior minimum,",
    ),
    Neighbourhood: RuleWords(_neighbourhood, "a series expansion with explicit remainder", onward="That leaves"),
    Bowl: RuleWords(
        lambda s: (
            f"The slopes and the Hessian prove the goal within {_power_of_two(-s.reach)} of {equations(s.centre)}."
        ),
        "a positive definite Hessian",
        onward="That leaves",
    ),
    rewriting.Simplify: RuleWords(_always(""), "exact algebra", "What is known simplifies to"),
    Cones: RuleWords(_cones, "difference substitution"),
    polynomial.Polynomial: RuleWords(
        _always("This follows from what is known by polynomial arithmetic, which Z3 decides."),
        "Z3 on a polynomial problem",
    ),
    paving.Paving: RuleWords(_paving, "interval bounds on a subdivision of the range"),
    Sieve: RuleWords(
        _always("This holds by quadratic Taylor models on a subdivision of the range."),
        "quadratic Taylor models on a subdivision of the range",
    ),
    Propagation: RuleWords(
        lambda s: f"This holds by {('linear', 'quadratic')[s.order - 1]} bounds, carried through the layers.",
        "bound propagation on a subdivision of the range",
    ),
    AsFormulas: RuleWords(_always("Write each network out as a formula.")),
    unfolding.Reversed: RuleWords(lambda s: f"Exchange the limits of {formula(s.term)}."),
    Classical: RuleWords(lambda s: f"Use a classical relation for {formula(s.term)}.", "a classical relation"),
    KnownSeries: RuleWords(
        lambda s: f"By the ratio of its terms, {formula(s.term)} is the {s.name} series.", "the sum of a known series"
    ),
    BinomialTheorem: RuleWords(lambda s: f"Sum {formula(s.term)} by the binomial theorem.", "the binomial theorem"),
    BinomialTail: RuleWords(lambda s: f"Bound {formula(s.term)} by {formula(s.bound)}.", "Chernoff's bound"),
    Linearity: RuleWords(lambda s: f"Term by term, {formula(s.term)} is {formula(s.value)}."),
    logic.Evaluate: RuleWords(lambda _: "This holds by certified evaluation.", "certified evaluation"),
}
