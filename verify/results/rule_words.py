"""The table of what a report says for each rule of the kernel."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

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
from lemmacheck.verify.trusted.terms.tree import Expr, is_infinite
from lemmacheck.verify.trusted.written.printing import brief

_BOX_METHODS = {paving.TAYLOR: "Taylor models", paving.SLOPES: "mean value forms", paving.EXACT: "exact values"}


class RuleWords(NamedTuple):
    sentence: Callable[[Any], str]  # for one step in an argument; empty if the subcases speak for themselves
    method: str = ""  # its name in the one-line reason, if it is worth one


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"


def _at(values: tuple[tuple[Expr, Expr], ...]) -> str:
    return ", ".join(f"{x.value} = {brief(value, 40)}" for x, value in values)


def _always(sentence: str) -> Callable[[Step], str]:
    return lambda _: sentence


def _combination(step: rewriting.Combine) -> str:
    return "Add up multiples of these conditions." if len(step.parts) > 1 else f"Multiply by {brief(step.parts[0][0])}."


def _increasing(step: rewriting.Increasing) -> str:
    return f"Apply {f'the power {step.exponent.value}' if step.function == 'pow' else step.function} to both sides."


def _mean_value(step: slopes.MeanValue) -> str:
    start = "in the limit " if step.limit_order else "at "
    return (
        f"By the mean value theorem, this happens {start}{step.x.value} = {brief(step.anchor)} too, "
        f"or the derivative in {step.x.value} has the wrong sign on the way there."
    )


def _neighbourhood(step: Neighbourhood) -> str:
    x, relation = step.x.value, "above" if step.side > 0 else "below"
    place = f"{x} within 2^-{step.reach} {relation} {brief(step.centre)}"
    if is_infinite(step.centre):
        place = f"{x} beyond {'-' * (step.side > 0)}2^{step.reach}"
    terms = _counted(step.order, "term", "terms")
    return f"An expansion to {terms} with explicit remainder rules this out for {place}."


def _cones(step: Cones) -> str:
    cones = _counted(sum(len(move) != 2 for move in step.moves), "cone", "cones")
    return f"After difference substitution on {cones}, no coefficient is negative."


def _paving(step: paving.Paving) -> str:
    kinds = Counter(paving.TAYLOR if move[0] == paving.MODEL else move[0] for move in step.moves)
    tools = listed(["interval arithmetic", *(name for kind, name in _BOX_METHODS.items() if kinds[kind])])
    return f"This is ruled out by {tools} on {_counted(kinds[paving.SPLIT] + 1, 'box', 'boxes')}."


_SILENT = RuleWords(_always(""))

# A reason names the methods in this order.
RULE_WORDS: dict[type[Step], RuleWords] = {
    logic.Cases: _SILENT,
    logic.Cut: _SILENT,
    logic.Forget: _SILENT,
    logic.Evident: RuleWords(_always("The ranges of the terms rule this out.")),
    logic.Lemma: RuleWords(
        lambda s: f"Use {brief(s.conclusion)}" + (f" with {_at(s.instance)}." if s.instance else ".")
    ),
    rewriting.Replace: RuleWords(lambda s: "" if s.old.op == "relu" else f"Put {brief(s.new)} for {brief(s.old)}."),
    rewriting.Solve: RuleWords(lambda s: f"Solve {brief(s.fact)} for {s.x.value}."),
    rewriting.Combine: RuleWords(_combination),
    unfolding.Differentiate: RuleWords(lambda s: f"Write out {brief(s.term)}."),
    unfolding.LastTerm: RuleWords(lambda s: f"Take the last term out of {brief(s.term)}."),
    unfolding.SplitRange: RuleWords(lambda s: f"Split {brief(s.term)} at {brief(s.stop)}."),
    unfolding.Singularity: RuleWords(_always("It cannot diverge, so a limit or its body must be at fault.")),
    unfolding.WiderRange: RuleWords(lambda s: f"Widen the range to run from {brief(s.lower)} to {brief(s.upper)}."),
    series_tails.FirstTerm: RuleWords(lambda s: f"Take the first term out of {brief(s.term)}."),
    series_tails.EarlierStart: RuleWords(lambda s: f"Start the series at {brief(s.start)}."),
    Dominated: RuleWords(lambda s: f"Bound the size of its body by {brief(s.other)}."),
    Cited: RuleWords(lambda s: f"This is the lemma {s.name}.", "the lemmas that it uses"),
    unfolding.Least: RuleWords(
        lambda s: f"Take the least such {s.n.value}, so that some condition fails for {s.n.value} - 1.", "induction"
    ),
    series_tails.Eventually: RuleWords(
        lambda s: f"This happens in the limit too, or the difference of the sides rises at some later {s.n.value}.",
        "induction down from infinity",
    ),
    unfolding.Antiderivative: RuleWords(
        lambda s: f"The integrand has the antiderivative {brief(s.primitive)}.", "an antiderivative"
    ),
    Telescoping: RuleWords(
        lambda s: f"The terms of the sum are the steps of {brief(s.primitive)}.", "a telescoping sum"
    ),
    Termwise: RuleWords(
        lambda s: f"Compare {brief(s.term)} with {brief(s.compared)}, place by place.", "a comparison term by term"
    ),
    WeberSchafheitlin: RuleWords(
        lambda s: f"By the Weber-Schafheitlin formula (DLMF 10.22.57), the integral is {brief(s.value()[0])}.",
        "the Weber-Schafheitlin integral",
    ),
    Breakpoints: RuleWords(
        lambda s: f"Split the range of {s.x.value} at the breakpoints, between which the function is a polynomial.",
        "a split at the exact breakpoints",
    ),
    Chord: RuleWords(
        _always("A chord's slope lies between the least and the greatest slope of the pieces."),
        "the exact slopes between breakpoints",
    ),
    Steepness: RuleWords(
        _always("A chord is no steeper than the function is somewhere between its ends."), "a bound on the derivative"
    ),
    logic.Branch: RuleWords(lambda s: f"Take each branch of {brief(s.term)}.", "a split into cases"),
    rewriting.ChangeVariable: RuleWords(
        lambda s: f"Write {s.old.value} = {brief(s.through_new)}.", "a change of variable"
    ),
    rewriting.Increasing: RuleWords(_increasing, "an increasing function applied to both sides"),
    slopes.MeanValue: RuleWords(_mean_value, "the sign of a derivative"),
    slopes.Minimum: RuleWords(
        lambda s: f"It would happen at an end of the range of {s.x.value}, or at an interior minimum.",
        "the conditions at an interior minimum",
    ),
    Neighbourhood: RuleWords(_neighbourhood, "a series expansion with explicit remainder"),
    Bowl: RuleWords(
        lambda s: f"The slopes and the Hessian rule this out within 2^-{s.reach} of {_at(s.centre)}.",
        "a positive definite Hessian",
    ),
    rewriting.Simplify: RuleWords(_always(""), "exact algebra"),
    Cones: RuleWords(_cones, "difference substitution"),
    polynomial.Polynomial: RuleWords(
        _always("Z3 finds that these polynomial conditions have no solution."), "Z3 on a polynomial problem"
    ),
    paving.Paving: RuleWords(_paving, "interval bounds on a subdivision of the range"),
    Sieve: RuleWords(
        _always("This is ruled out by quadratic Taylor models on a subdivision of the range."),
        "quadratic Taylor models on a subdivision of the range",
    ),
    Propagation: RuleWords(
        lambda s: f"This is ruled out by {('linear', 'quadratic')[s.order - 1]} bounds, carried through the layers.",
        "bound propagation on a subdivision of the range",
    ),
    AsFormulas: RuleWords(_always("Write each network out as a formula.")),
    unfolding.Reversed: RuleWords(lambda s: f"Exchange the limits of {brief(s.term)}."),
    Classical: RuleWords(lambda s: f"Use a classical relation for {brief(s.term)}.", "a classical relation"),
    KnownSeries: RuleWords(
        lambda s: f"By the ratio of its terms, {brief(s.term)} is the {s.name} series.", "the sum of a known series"
    ),
    BinomialTheorem: RuleWords(lambda s: f"Sum {brief(s.term)} by the binomial theorem.", "the binomial theorem"),
    BinomialTail: RuleWords(lambda s: f"Bound {brief(s.term)} by {brief(s.bound)}.", "Chernoff's bound"),
    Linearity: RuleWords(lambda s: f"Term by term, {brief(s.term)} is {brief(s.value)}."),
    logic.Evaluate: RuleWords(lambda s: f"Certified evaluation rules out {brief(s.fact)}.", "certified evaluation"),
}
