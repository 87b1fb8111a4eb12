"""The three ways to a certified verdict.

A statement is proved by closing the cases in which it would fail, refuted or found undefined at an exact point, and
found vacuous by closing the case of its givens. Everything else hands plain data to `decide`.
"""

from functools import lru_cache
from typing import Literal, NamedTuple

from flint import ctx
from msgspec.structs import astuple

from lemmacheck.numerics.certified.interval import Empty
from lemmacheck.verify.trusted.kernel import memo
from lemmacheck.verify.trusted.kernel.case import PRECISION, Case, case_of
from lemmacheck.verify.trusted.kernel.enclose.point import Point, Undecided, Undefined
from lemmacheck.verify.trusted.kernel.rules import (
    bessel,
    bowl,
    breakpoints,
    classical,
    cones,
    logic,
    neighbourhood,
    paving,
    polynomial,
    propagation,
    rewriting,
    series_tails,
    sieve,
    slopes,
    steepness,
    termwise,
    unfolding,
)
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected, Step, require
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, undefined
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.logic import TRUE, all_of, negate
from lemmacheck.verify.trusted.terms.tree import Expr, by_name, needed_arguments, substitute, subterms
from lemmacheck.verify.trusted.terms.well_formed import sort_of


class Cited(Step, frozen=True):
    """Stands only for the first subcase of a `Lemma` step, and says that the lemma is one of the statement's."""

    name: str

    def trusted(self) -> tuple[str, ...]:
        return (f"the lemma {self.name}",)


RULES: tuple[type[Step], ...] = (
    Cited,
    logic.Evident,
    logic.Evaluate,
    logic.Cases,
    logic.Cut,
    logic.Branch,
    logic.Forget,
    logic.Lemma,
    rewriting.Simplify,
    rewriting.Replace,
    rewriting.Solve,
    rewriting.ChangeVariable,
    rewriting.Increasing,
    rewriting.Combine,
    unfolding.Differentiate,
    unfolding.Singularity,
    unfolding.LastTerm,
    unfolding.SplitRange,
    unfolding.WiderRange,
    unfolding.Reversed,
    unfolding.Antiderivative,
    unfolding.Least,
    termwise.Telescoping,
    termwise.Termwise,
    termwise.Dominated,
    termwise.Linearity,
    series_tails.FirstTerm,
    series_tails.EarlierStart,
    series_tails.Eventually,
    slopes.MeanValue,
    slopes.Minimum,
    neighbourhood.Neighbourhood,
    bowl.Bowl,
    paving.Paving,
    sieve.Sieve,
    propagation.Propagation,
    propagation.AsFormulas,
    cones.Cones,
    bessel.WeberSchafheitlin,
    breakpoints.Breakpoints,
    breakpoints.Chord,
    steepness.Steepness,
    polynomial.Polynomial,
    classical.Classical,
    classical.KnownSeries,
    classical.BinomialTheorem,
    classical.BinomialTail,
    series_tails.RatioTest,
)


@lru_cache(maxsize=4)
def _region(givens: tuple[Expr, ...]) -> Case:
    stated = case_of(givens)
    terms = subterms(*stated.facts, into=needed_arguments)
    domains = [FUNCTIONS[term.op].domain(*term.args) for term in terms if term.op in FUNCTIONS and term.free]
    return stated.adding(*(domain for domain in domains if stated.may_hold(negate(domain))))


class Statement(NamedTuple):
    """Wherever the givens are true, all the links are."""

    givens: tuple[Expr, ...]
    links: tuple[Expr, ...]
    lemmas: tuple[tuple[str, Expr, Expr], ...] = ()  # name, givens and conclusion of each one taken as true

    @property
    def variables(self) -> list[Expr]:
        return by_name(frozenset[Expr]().union(*(formula.free for formula in (*self.givens, *self.links))))

    def region(self) -> Case:
        """The givens, and the domain conditions that their being defined implies."""
        return _region(self.givens)

    def where_undefined(self, link: Expr) -> Case:
        region = self.region()
        return region.adding(undefined(link, region.defined))

    def where_false(self, link: Expr) -> Case:
        return self.region().adding(negate(link))


Values = tuple[tuple[Expr, Expr], ...]


class Counterexample(NamedTuple):
    point: Values


class Contradiction(NamedTuple):
    proof: Proof


class Argument(NamedTuple):
    example: Values  # a point that meets the givens
    defined: tuple[Proof, ...]  # for each link
    true: tuple[Proof, ...]


class Implication(NamedTuple):
    """An argument with no example. It leaves open whether any point meets the givens, so it settles the goal of a
    reduction, but never a claim."""

    defined: tuple[Proof, ...]
    true: tuple[Proof, ...]


Evidence = Counterexample | Contradiction | Argument | Implication


class Decision(NamedTuple):
    verdict: Literal["proved", "refuted", "ill-posed", "holds"]
    evidence: Evidence
    steps: tuple[Step, ...] = ()  # all that were used
    undefined_term: Expr | None = None
    closed: tuple[Case, ...] = ()  # while they are held, checking the same evidence again repeats no step


def _is_well_formed(data: object) -> bool:
    if isinstance(data, tuple):
        return all(map(_is_well_formed, data))
    return sort_of(data) != "malformed" if isinstance(data, Expr) else isinstance(data, int | str)


def apply(case: Case, step: Step) -> tuple[Case, ...]:
    """The subcases of a step, evidently empty ones included. Provers may call this too; each step is checked once."""
    require(type(step) in RULES and type(step) is not Cited, "not a rule")
    if (subcases := memo.recall(case, step)) is None:
        require(_is_well_formed(astuple(step)), "the step holds a malformed formula")
        try:
            with ctx.workprec(PRECISION):
                subcases = tuple(step.subcases(case))
        except (Empty, NoDerivative, LookupError, TypeError, ValueError) as error:
            raise Rejected(f"the step could not be carried out: {error!r}") from error
        memo.vouch(case, step, subcases)
    return subcases


def open_subcases(case: Case, step: Step) -> list[Case]:
    return [subcase for subcase in apply(case, step) if not subcase.is_evidently_empty]


def close(statement: Statement, case: Case, proof: Proof) -> list[Step]:
    """Checks that the proof closes the case, and lists its steps."""
    pending, steps = [(case, proof)], []
    while pending:
        case, (step, parts) = pending.pop()
        steps.append(step)
        subcases = apply(case, step)
        if type(step) is logic.Lemma and parts and type(citation := parts[0].step) is Cited:
            # The lemma's failure is a case that may have points although the lemma is true, so it is never closed:
            # the citation takes its place.
            require((citation.name, step.givens, step.conclusion) in statement.lemmas, "this is not the lemma cited")
            steps.append(citation)
            subcases, parts = subcases[1:], parts[1:]
        remaining = [subcase for subcase in subcases if not subcase.is_evidently_empty]
        require(len(remaining) == len(parts), "a subcase has no proof")
        pending += zip(remaining, parts, strict=True)
    return steps


@lru_cache(maxsize=64)
def _truth_at(givens: Expr, links: Expr, values: Values) -> bool | Expr:
    """Of the links at a point that must meet the givens: true, false, or the term that is undefined there."""
    point, exact = dict(values), Point()
    try:
        point = {x: exact.value(value) for x, value in point.items()}
        require(exact.holds(substitute(givens, point)), "the point does not meet the givens")
    except Undefined:
        raise Rejected("the givens are undefined at the point") from None
    try:
        return exact.holds(substitute(links, point))
    except Undefined as gap:
        return gap.term


def _at_point(statement: Statement, links: Expr, values: Values) -> bool | Expr:
    point = dict(values)
    require(
        all(x.op == "var" and sort_of(value) == "term" and not value.free for x, value in point.items()),
        "a value is not a constant",
    )
    require(point.keys() >= set(statement.variables), "a variable has no value")
    return _truth_at(all_of(*statement.givens), links, tuple(point.items()))


def decide(statement: Statement, evidence: Evidence) -> Decision:
    """Raises Rejected unless the evidence settles the statement."""
    try:
        with ctx.workprec(PRECISION):
            return _decide(statement, evidence)
    except (Undecided, Empty, NoDerivative, LookupError, ValueError):
        raise Rejected("the point could not be evaluated") from None


def _decide(statement: Statement, evidence: Evidence) -> Decision:
    if isinstance(evidence, Counterexample):
        truth = _at_point(statement, all_of(*statement.links), evidence.point)
        if isinstance(truth, Expr):
            return Decision("ill-posed", evidence, undefined_term=truth)
        require(not truth, "the statement holds at the point")
        return Decision("refuted", evidence)
    if isinstance(evidence, Contradiction):
        region = statement.region()
        return Decision("ill-posed", evidence, tuple(close(statement, region, evidence.proof)), closed=(region,))
    if isinstance(evidence, Argument):
        _at_point(statement, TRUE, evidence.example)
    require(len(evidence.defined) == len(evidence.true) == len(statement.links), "a link has no proof")
    steps, closed = [], []
    for link, defined, true in zip(statement.links, evidence.defined, evidence.true, strict=True):
        for case, proof in ((statement.where_undefined(link), defined), (statement.where_false(link), true)):
            steps += close(statement, case, proof)
            closed.append(case)
    return Decision("proved" if isinstance(evidence, Argument) else "holds", evidence, tuple(steps), None, (*closed,))
