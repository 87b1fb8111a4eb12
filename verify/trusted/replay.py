"""Checks a saved record again with the kernel alone: its certified fields are made afresh, and compared."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from lemmacheck.reports.record import Best, ClaimResult, Comparison, Figure, Outcome, Record
from lemmacheck.verify.trusted.claims.confinement import read_beside
from lemmacheck.verify.trusted.claims.entries import origin_of, scope_of, task_of
from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.claims.problem import pose, printed_values
from lemmacheck.verify.trusted.claims.quantifiers import Trait
from lemmacheck.verify.trusted.claims.sorted_problem import SortedPosed, pose_with_sorts
from lemmacheck.verify.trusted.derivation.certificate import Certificate, decode_any, decode_bracket
from lemmacheck.verify.trusted.derivation.conclusion import checked
from lemmacheck.verify.trusted.derivation.sorted_conclusion import AnyProblem, SortedConclusion
from lemmacheck.verify.trusted.figures import Sides, compare, concrete_sides
from lemmacheck.verify.trusted.kernel.step import Rejected, require
from lemmacheck.verify.trusted.sorted_figures import sides_at_witness
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.reading import parse_term
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.terms.applications import applications
from lemmacheck.verify.trusted.terms.tree import variable
from lemmacheck.verify.trusted.verdict import (
    CERTIFIED,
    CLAIM_FIELDS,
    OUTCOME_FIELDS,
    WITH_SORTS,
    AnyPosed,
    Certified,
    Offer,
    Sharpest,
    certify,
    narrowed,
    serving,
)
from lemmacheck.verify.trusted.written.lowering import NotScalar, meaning
from lemmacheck.verify.trusted.written.notation import links

# The first release showed `x, y in R^2` as a condition on each vector.
_TWO_DECLARATIONS = re.compile(r"( \\in \\mathbb\{R\}\^\{\d+\}) \\land (?=[^ ]+\1)")
_FIGURES = ("claimed", "measured", "ratio", "margin")
_OTHER_VALUES = "the sides do not have the values that are stated"
_LINKS_NOT_CONFIRMED = "its links were stored without certificates, so their own verdicts are not confirmed"


class Replayed(NamedTuple):
    result: ClaimResult
    problem: str  # empty if the kernel agrees
    caveat: str = ""  # what the record holds no evidence for


def _digits(best: Best) -> int:
    """To which the bounds were rounded. Asking for more would have given no more."""
    try:
        return max(len(Decimal(text).as_tuple().digits) for text in (best.lower, best.upper))
    except InvalidOperation:
        raise Rejected("the best constant's bounds are not numbers") from None


def _offer(posed: AnyPosed, result: ClaimResult, stored: Certificate) -> Offer:
    """The evidence in a certificate. The record itself gives only the range, and the number of digits."""
    _, problem, about_constant = posed
    offer = Offer(decode_any(problem, stored) if "statement" in stored else None)
    if "links" in stored:
        each: Sequence[AnyProblem] = problem.links_alone()
        alone = zip(each, stored["links"], strict=False)
        offer = offer._replace(links=tuple(part and decode_any(link, part) for link, part in alone))
    if "range" in stored:
        proof = decode_any(narrowed(problem, result.holds_for), stored["range"])
        offer = offer._replace(holds_for=(result.holds_for, proof))
    if "hopeless" in stored and about_constant:
        offer = offer._replace(hopeless=decode_any(about_constant, stored["hopeless"]))
    if "best" in stored and about_constant:
        if result.best is None:
            raise Rejected("the best constant has been left out")
        bracket = decode_bracket(about_constant, stored["best"])
        # The first certificates did not keep the guess.
        guess = stored["best"].get("guess", result.best.closed_form)
        offer = offer._replace(best=Sharpest(bracket, _digits(result.best), guess))
    return offer


def _code(result: ClaimResult) -> list[str]:
    """The lines of `trusted` that name the code behind computed values, which a replay does not run."""
    found = [[line for line in result.trusted if f", which computed {x}" in line] for x in result.computed]
    require(all(found), "the code that computed a value is not listed as trusted")
    return [line for lines in found for line in lines]


def _require_same(stated: Outcome, made: Outcome, fields: tuple[str, ...], owner: str) -> None:
    require(stated.verdict == made.verdict, f"the certificate shows that {owner} is {made.verdict}")
    for name in fields:
        require(getattr(stated, name) == getattr(made, name), f"`{name}` is not what the certificate gives for {owner}")


def _compare_links(posed: AnyPosed, result: ClaimResult, certified: Certified, stored: Certificate) -> str:
    """Returns a caveat, for a chain that was stored before links had certificates of their own."""
    made = certified.entry.links
    shown = [[(link.show, link.show_latex) for link in links] for links in (result.links, made)]
    require(shown[0] == shown[1], "the links are not the statement's")
    if "links" in stored or not certified.links:
        for k, (link, fresh) in enumerate(zip(result.links, made, strict=True), start=1):
            _require_same(link, fresh, OUTCOME_FIELDS, f"link {k}")
        return ""
    whole = certified.whole
    if isinstance(posed, SortedPosed) or isinstance(whole, SortedConclusion):
        raise Rejected("the links have no certificates")
    alone = zip(posed.problem.links_alone(), result.links, strict=True)
    called_proved = [problem for problem, link in alone if link.verdict == "proved"]
    evidence = whole and whole.evidence
    fits = len(called_proved) < len(made) and not any(checked(link, evidence) for link in called_proved)
    require(fits, "the links' verdicts do not fit the chain's")
    return _LINKS_NOT_CONFIRMED


def _agree(stated: Figure | None, fresh: Figure | None) -> bool:
    """Another version may enclose a value more or less tightly, so the bounds need only overlap."""
    if stated is None or fresh is None or (stated.lower, stated.upper) == (fresh.lower, fresh.upper):
        return stated == fresh
    try:
        return max(Decimal(stated.lower), Decimal(fresh.lower)) <= min(Decimal(stated.upper), Decimal(fresh.upper))
    except InvalidOperation:
        return False


def _check_sides(outcome: Outcome, sides: Sides | None) -> None:
    stated = outcome.comparison
    if stated is None or sides is None or applications(sides.margin):
        return
    point = {variable(name): meaning(parse_term(text)) for name, text in stated.point.items()}
    is_placed = outcome.witness is None or stated.point.items() <= outcome.witness.items()
    require(is_placed and sides.margin.free <= point.keys(), "the sides were not measured at the witness")
    # The first release wrote six digits, even where the sides agreed in all of them.
    fresh = (compare(sides, point, certified=True, is_short=is_short) for is_short in (False, True))
    require(any(_same_figures(stated, each) for each in fresh), _OTHER_VALUES)


def _same_figures(stated: Comparison, fresh: Comparison | None) -> bool:
    figures = (_agree(getattr(stated, name), getattr(fresh, name, None)) for name in _FIGURES)
    return fresh is not None and fresh.bound == stated.bound and fresh.strict >= stated.strict and all(figures)


def _compare_figures(posed: AnyPosed, result: ClaimResult, certified: Certified) -> None:
    """Those that are marked as certified. A chain shows the figures of one of its links."""
    outcomes: list[Outcome] = result.links or [result]
    written = links(posed.task.show) if posed.task.show else []
    conclusions = certified.links or [certified.whole] * len(outcomes)
    for outcome, link, found in zip(outcomes, written, conclusions, strict=False):
        if not outcome.comparison or outcome.comparison.basis != "certified":
            continue
        if isinstance(found, SortedConclusion) or isinstance(posed, SortedPosed):
            fresh = sides_at_witness(found, link) if isinstance(found, SortedConclusion) else None
            require(_same_figures(outcome.comparison, fresh), _OTHER_VALUES)
            require(outcome.comparison.point == outcome.witness, "the sides were not measured at the witness")
        else:
            _check_sides(outcome, concrete_sides(link, printed_values(posed.task), found))
    require(result.comparison in (None, *(outcome.comparison for outcome in outcomes)), "no link has the chain's sides")


def _shown(result: ClaimResult) -> list[object]:
    """What the reports print of a statement."""
    givens = [_TWO_DECLARATIONS.sub(", ", given) for given in result.given_latex]
    return [result.show_latex, givens, result.definitions_latex, result.properties]


def _has_certified_fields(result: ClaimResult) -> bool:
    claimed = result.verdict in CERTIFIED or result.best or result.hopeless or result.holds_for or result.values
    return bool(claimed or result.certificate or result.certificate_file)


class SavedRecord:
    """A record, of which each part is read once. `folder` holds it."""

    def __init__(self, record: Record, folder: Path) -> None:
        self.record, self._folder = record, folder
        self._by_name = {(result.origin, result.id): result for result in record.claims}
        if len(self._by_name) < len(record.claims):
            raise InputError("two claims of the record have the same id")
        self._scopes: dict[str, tuple[Scope, list[Trait]]] = {}
        self._files: dict[str, dict[str, msgspec.Raw]] = {}

    def _task(self, result: ClaimResult) -> Task:
        if result.origin not in self._scopes:
            self._scopes[result.origin] = scope_of(origin_of(self.record, result.origin))
        return task_of(result, *self._scopes[result.origin])

    def _certificate(self, position: int) -> Certificate | None:
        result = self.record.claims[position]
        if not (name := result.certificate_file):
            return result.certificate
        if name not in self._files:
            self._files[name] = msgspec.json.decode(read_beside(self._folder, name), type=dict[str, msgspec.Raw])
        return msgspec.json.decode(self._files[name][str(position)], type=dict[str, Any])

    def _check(self, result: ClaimResult, stored: Certificate) -> str:
        used = {name: self._by_name[result.origin, name] for name in _lemmas(result)}
        known = [name for name in dict.fromkeys(result.uses) if (result.origin, name) in self._by_name]
        should_serve = serving(known, lambda name: self._by_name[result.origin, name].verdict)
        require(should_serve == list(used) and set(result.gaps) <= set(result.uses), "its gaps are not its lemmas'")
        require(result.show and not result.cite, "a cited claim has no certificate")
        lemmas = {name: self._task(lemma) for name, lemma in used.items() if not lemma.computed}
        posed = (pose_with_sorts if stored.get(WITH_SORTS) else pose)(self._task(result), lemmas)
        certified = certify(posed, _offer(posed, result, stored), _code(result))
        made = certified.entry
        for complaint in certified.complaints:
            raise Rejected(complaint)
        _require_same(result, made, CLAIM_FIELDS, "it")
        caveat = _compare_links(posed, result, certified, stored)
        _compare_figures(posed, result, certified)
        require(set(result.trusted) == set(made.trusted), "`trusted` is not what the certificate rests on")
        is_shown = _shown(made) == _shown(result)
        require(is_shown, "what the report shows is not the statement")
        return caveat

    def check(self, position: int) -> tuple[str, str]:
        """What is wrong with the claim at that position, taking its lemmas as true, and any caveat."""
        try:
            if (stored := self._certificate(position)) is None:
                raise Rejected("it has no certificate")
            return "", self._check(self.record.claims[position], stored)
        except (Rejected, InputError, FormulaError, NotScalar, OSError, msgspec.DecodeError) as error:
            return str(error), ""
        except KeyError as error:
            return f"the record lacks {error}", ""

    def replay(self, check: Callable[[int], tuple[str, str]]) -> Iterator[Replayed]:
        """Each certified claim, after the lemmas that it rests on. `check` runs `self.check`, under a time limit."""
        claims = self.record.claims
        cited = {(result.origin, result.id) for result in claims if result.verdict == "assumed" and result.cite}
        waiting = {k: result for k, result in enumerate(claims) if _has_certified_fields(result)}
        unsettled = {k: {(result.origin, name) for name in _lemmas(result)} - cited for k, result in waiting.items()}
        users = defaultdict(list)
        for k, needed in unsettled.items():
            for lemma in needed:
                users[lemma].append(k)
        ready = [k for k, needed in unsettled.items() if not needed]
        for k in ready:
            result = waiting.pop(k)
            problem, caveat = check(k)
            for user in users[result.origin, result.id] if not problem and result.verdict == "proved" else ():
                unsettled[user].remove((result.origin, result.id))
                ready += [user] * (not unsettled[user])
            yield Replayed(result, problem, caveat)
        for k, result in waiting.items():
            yield Replayed(result, f"it rests on {min(unsettled[k])[1]}, which was not confirmed")


def _lemmas(result: ClaimResult) -> list[str]:
    gaps = set(result.gaps)
    return [name for name in dict.fromkeys(result.uses) if name not in gaps]
