"""The one maker of a record's certified fields, for `check` and `replay` alike.

Search, or a stored certificate, offers evidence. `certify` has the kernel check each piece, and fills in a claim's
entry from what the kernel concludes and from nothing else.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple, TypeVar

from flint import ctx

from lemmacheck.numerics.certified.decimals import outward
from lemmacheck.reports.record import Best, ClaimResult, Outcome, Verdict
from lemmacheck.verify.trusted.claims.entries import described
from lemmacheck.verify.trusted.claims.networks import definitions
from lemmacheck.verify.trusted.claims.problem import Posed
from lemmacheck.verify.trusted.claims.sorted_problem import SortedPosed
from lemmacheck.verify.trusted.derivation import certificate
from lemmacheck.verify.trusted.derivation.best import Bracket, Enclosure, enclose
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.derivation.sorted_conclusion import (
    AnyConclusion,
    AnyProblem,
    AnySupport,
    SortedConclusion,
    conclude_any,
)
from lemmacheck.verify.trusted.kernel.core import Decision
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import Exhibit
from lemmacheck.verify.trusted.kernel.reductions.family import Family
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.kernel.step import Rejected, require
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.reading import parse_condition
from lemmacheck.verify.trusted.terms.tree import ONE, Expr
from lemmacheck.verify.trusted.theories.existence import existing_terms
from lemmacheck.verify.trusted.theories.problem import Shown, SortedProblem
from lemmacheck.verify.trusted.written.lowering import meaning
from lemmacheck.verify.trusted.written.notation import links
from lemmacheck.verify.trusted.written.printing import as_decimal, brief, to_latex, to_text
from lemmacheck.verify.trusted.written.tree import Symbol, Term

T = TypeVar("T")
AnyPosed = Posed | SortedPosed
WITH_SORTS = "sorts"  # the key that marks a certificate about a claim's reading with sorts
CERTIFIED = ("proved", "refuted", "ill-posed")
OUTCOME_FIELDS = ("verdict", "witness", "witness_latex")  # certified for a claim, and for each of its links
CLAIM_FIELDS = (*OUTCOME_FIELDS, "values", "best", "hopeless", "holds_for")


class Sharpest(NamedTuple):
    """Evidence for the best value of a constant, and how to write it."""

    bracket: Bracket
    digits: int
    guess: str = ""  # a closed form, which the record marks as not proved


class Offer(NamedTuple):
    """The evidence about one claim. None of it is believed."""

    whole: AnySupport | None = None
    links: tuple[AnySupport | None, ...] = ()  # for each link alone, where the chain is not proved
    best: Sharpest | None = None
    hopeless: AnySupport | None = None  # that no value of the constant serves
    holds_for: tuple[str, AnySupport] | None = None  # one more given, and a proof of the claim with it


class Certified(NamedTuple):
    """A claim's entry, with the conclusions behind it. What the kernel rejected has left no trace but a complaint."""

    entry: ClaimResult
    whole: AnyConclusion | None
    links: list[AnyConclusion | None]  # of each link alone; empty if the chain is proved, or cannot be taken apart
    complaints: list[str]


def serving(uses: Iterable[str], verdict_of: Callable[[str], Verdict]) -> list[str]:
    """Those of the claims named in `uses` that may be taken as lemmas. The others are gaps."""
    return [name for name in uses if verdict_of(name) in ("proved", "assumed")]


def narrowed(problem: AnyProblem, holds_for: str) -> Problem:
    """The problem with the given that a record names in `holds_for`."""
    if isinstance(problem, SortedProblem):
        raise Rejected("a claim with sorts has no range")
    try:
        return problem.assuming(meaning(parse_condition(holds_for)))
    except FormulaError as error:
        raise Rejected(f"the range cannot be read: {error}") from None


def witness_of(conclusion: Conclusion, variables: Iterable[Expr]) -> dict[Expr, Expr] | None:
    """Where the claim fails. A variable that the kernel's statement has lost, as x in `x in R`, may have any value."""
    found = conclusion.witness
    if found is not None and isinstance(conclusion.ground, Decision):
        return {x: found.get(x, ONE) for x in variables}
    return found


def equations(values: Iterable[tuple[Expr, Expr]]) -> str:
    return ", ".join(f"{brief(x)} = {brief(value)}" for x, value in values)


def shown_as_text(lines: Iterable[Shown]) -> str:
    return "; ".join(f"{line.name} = {line.value}" for line in lines)


def why_no_value_serves(refutation: AnyConclusion, *, is_in_example: bool = False) -> str:
    """The sentence for a refuted problem with unknowns. It is made here because a record states it as certified."""
    if isinstance(refutation, SortedConclusion):
        rest = why_no_value_serves(refutation.parts[-1], is_in_example=True)
        return f"Take {shown_as_text(lines)}. {rest}" if (lines := refutation.witness) else rest
    ground, names = refutation.ground, " and ".join(x.value for x, _ in refutation.problem.unknowns)
    if isinstance(ground, Exhibit):
        rest = why_no_value_serves(refutation.parts[-1])
        return f"Take {equations(ground.definitions)}, for which every property is proved. {rest}"
    point = list((refutation.witness or {}).items())
    where = f" at {equations(point)}" * bool(point)
    if isinstance(ground, Family) and any(value.free for _, value in point):
        is_bare = is_in_example and [value for _, value in point] == [ground.t]
        where = f"{where * (not is_bare)} for all large integers {point[0][0].value if is_bare else ground.t.value}"
    return f"No value of {names} serves: whatever is chosen, the statement is false{where}."


def _as_texts(values: Mapping[Expr, Expr] | Mapping[Symbol, Term]) -> dict[str, str]:
    return {x.name if isinstance(x, Symbol) else to_text(x): to_text(value) for x, value in values.items()}


def _fill(outcome: Outcome, conclusion: AnyConclusion | None, variables: list[Expr]) -> None:
    if conclusion is None:
        return
    outcome.verdict = conclusion.verdict
    if isinstance(conclusion, SortedConclusion):
        if (lines := conclusion.witness) is not None:
            outcome.witness = {line.name: line.value for line in lines}
            outcome.witness_latex = r",\quad ".join(line.latex for line in lines)
    elif (witness := witness_of(conclusion, variables)) is not None:
        outcome.witness = _as_texts(witness)
        outcome.witness_latex = r",\quad ".join(f"{to_latex(x)} = {to_latex(value)}" for x, value in witness.items())


def _bounds(value: Expr, digits: int) -> tuple[str, str]:
    with ctx.workprec(64 + 4 * digits):
        return outward(value.value if value.op == "num" else Evaluator({}).enclose(value), digits)


def _best(found: Enclosure, offered: Sharpest, printed: Mapping[str, str]) -> Best:
    low, high = (found.edge, found.safe)[:: found.side]
    (name,), is_exact = _as_texts(found.serves.chosen), found.safe is found.edge
    side: Literal["least", "greatest"] = "least" if found.side > 0 else "greatest"
    return Best(
        name=name,
        lower=_bounds(low, offered.digits)[0],
        upper=_bounds(high, offered.digits)[1],
        printed=printed.get(name, ""),
        closed_form=to_text(found.safe) if is_exact else offered.guess,
        exact=is_exact,
        side=side,
        safe=to_text(as_decimal(found.safe)),
    )


class _Certifier:
    """Fills in one claim's entry, a piece of evidence at a time. Each method raises Rejected before it writes."""

    def __init__(self, posed: AnyPosed) -> None:
        self._posed = posed
        self.entry = described(posed.task, "unknown")
        self.certificate: certificate.Certificate = {}
        self.conclusions: list[AnyConclusion] = []
        self.complaints: list[str] = []

    def attempt(self, check: Callable[..., T], evidence: object, *args: object) -> T | None:
        try:
            return None if evidence is None else check(evidence, *args)
        except Rejected as complaint:
            self.complaints.append(str(complaint))
            return None

    def concluded(
        self, support: AnySupport, problem: AnyProblem, verdicts: tuple[str, ...] = CERTIFIED
    ) -> AnyConclusion:
        found = conclude_any(problem, support)
        require(found.verdict in verdicts, f"the certificate shows that it is {found.verdict}")
        self.conclusions.append(found)
        return found

    def _about_constant(self) -> AnyProblem:
        if self._posed.about_constant is None:
            raise Rejected("the claim has no constant")
        return self._posed.about_constant

    def whole(self, support: AnySupport) -> AnyConclusion:
        found = self.concluded(support, self._posed.problem)
        _fill(self.entry, found, self._posed.task.variables)
        self.entry.values = _as_texts(found.chosen)
        self.certificate |= certificate.encode_conclusion(found)
        return found

    def links(self, supports: tuple[AnySupport | None, ...]) -> list[AnyConclusion | None]:
        task, is_proved = self._posed.task, self.entry.verdict == "proved"
        written, alone = links(task.show) if task.show else [], self._posed.problem.links_alone()
        if len(written) < 2 or not (is_proved or alone):
            return []
        self.entry.links = [
            Outcome(verdict="proved" if is_proved else "unknown", show=to_text(link), show_latex=to_latex(link))
            for link in written
        ]
        if is_proved:
            return []
        offered = dict(enumerate(supports))
        found = [self.attempt(self.concluded, offered.get(k), problem) for k, problem in enumerate(alone)]
        for outcome, conclusion in zip(self.entry.links, found, strict=True):
            _fill(outcome, conclusion, task.variables)
        self.certificate["links"] = [conclusion and certificate.encode_conclusion(conclusion) for conclusion in found]
        return found

    def holds_for(self, offered: tuple[str, AnySupport]) -> None:
        given, support = offered
        require(self.entry.verdict == "refuted", "only a refuted claim has a range")
        found = self.concluded(support, narrowed(self._posed.problem, given), ("proved",))
        self.entry.holds_for, self.certificate["range"] = given, certificate.encode_conclusion(found)

    def best(self, offered: Sharpest) -> None:
        found = enclose(self._about_constant(), offered.bracket)
        self.entry.best = _best(found, offered, self.entry.constant)
        self.certificate["best"] = certificate.encode_enclosure(found) | {"guess": offered.guess}
        self.conclusions += found.serves, found.fails

    def hopeless(self, support: AnySupport) -> None:
        found = self.concluded(support, self._about_constant(), ("refuted",))
        self.entry.hopeless = why_no_value_serves(found)
        self.certificate["hopeless"] = certificate.encode_conclusion(found)


def _taken_to_exist(posed: AnyPosed) -> list[str]:
    givens = posed.problem.givens if isinstance(posed, SortedPosed) else ()
    return [f"that {brief(term, 120)} exists, since the claim writes it" for term in existing_terms(givens)]


def certify(posed: AnyPosed, offer: Offer, code: Iterable[str] = ()) -> Certified:
    """`code` describes the user's own code that computed values for the claim, which the entry lists as trusted."""
    maker, task = _Certifier(posed), posed.task
    whole = maker.attempt(maker.whole, offer.whole)
    each_link = maker.links(offer.links)
    maker.attempt(maker.holds_for, offer.holds_for)
    maker.attempt(maker.best, offer.best)
    maker.attempt(maker.hopeless, offer.hopeless)
    if maker.certificate and isinstance(posed, SortedPosed):
        maker.certificate[WITH_SORTS] = True
    maker.entry.certificate = maker.certificate or None
    if maker.conclusions:
        taken = [item for conclusion in maker.conclusions for item in conclusion.trusted]
        networks = definitions.trusted(task.scope, (*task.givens, task.show))
        maker.entry.trusted = list(dict.fromkeys([*taken, *code, *networks, *_taken_to_exist(posed)]))
    return Certified(maker.entry, whole, each_link, maker.complaints)
