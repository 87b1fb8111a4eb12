"""Checks a saved record again with the kernel alone."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from lemmacheck.reports.record import Best, ClaimResult, Record
from lemmacheck.verify.results import reduction_wording
from lemmacheck.verify.results.outcomes import as_texts
from lemmacheck.verify.results.repairs import proved_on_range
from lemmacheck.verify.runtime import cache
from lemmacheck.verify.runtime.workers import workers
from lemmacheck.verify.trusted.claims.formulas import read_constant
from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.claims.problem import constant_problem, problem_of
from lemmacheck.verify.trusted.claims.quantifiers import Trait
from lemmacheck.verify.trusted.derivation import certificate
from lemmacheck.verify.trusted.derivation.best import enclose
from lemmacheck.verify.trusted.derivation.certificate import Certificate
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.kernel.enclose.point import Point, Undecided, Undefined
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.kernel.step import Rejected, require
from lemmacheck.verify.trusted.restating import origin_of, scope_of, task_of
from lemmacheck.verify.trusted.stated_fields import described
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.terms.logic import at_most, links, meaning
from lemmacheck.verify.trusted.terms.printing import as_decimal, to_text
from lemmacheck.verify.trusted.terms.tree import ONE

_SHOWN = ("show_latex", "given_latex", "definitions_latex", "properties")  # what the reports print of a statement
CERTIFIED = ("proved", "refuted", "ill-posed")


class Replayed(NamedTuple):
    result: ClaimResult
    problem: str  # empty if the kernel agrees


class _Saved:
    """A record, of which each part is read once. `folder` holds it."""

    def __init__(self, record: Record, folder: Path) -> None:
        self.record, self._folder = record, folder
        self.by_name = {(result.origin, result.id): result for result in record.claims}
        self._scopes: dict[str, tuple[Scope, list[Trait]]] = {}
        self._files: dict[str, dict[str, msgspec.Raw]] = {}

    def task(self, result: ClaimResult) -> Task:
        if result.origin not in self._scopes:
            self._scopes[result.origin] = scope_of(origin_of(self.record, result.origin))
        return task_of(result, *self._scopes[result.origin])

    def certificate(self, position: int) -> Certificate | None:
        result = self.record.claims[position]
        if not (name := result.certificate_file):
            return result.certificate
        if name not in self._files:
            self._files[name] = msgspec.json.decode((self._folder / name).read_bytes(), type=dict[str, msgspec.Raw])
        return msgspec.json.decode(self._files[name][str(position)], type=dict[str, Any])


def _lemmas(result: ClaimResult) -> list[str]:
    gaps = set(result.gaps)
    return [name for name in result.uses if name not in gaps]


def _concluded(problem: Problem, stored: Certificate, verdict: str) -> Conclusion:
    conclusion = cache.concluded(problem, stored)
    require(conclusion.verdict == verdict, f"the certificate shows that it is {conclusion.verdict}")
    return conclusion


def _check_verdict(result: ClaimResult, task: Task, problem: Problem, stored: Certificate) -> None:
    conclusion = _concluded(problem, stored, result.verdict)
    witness = reduction_wording.witness(conclusion)
    if witness is not None and problem.is_ordinary:
        witness = {x: witness.get(x, ONE) for x in task.variables}
    require(as_texts(witness or {}) == (result.witness or {}), "the witness is not the certificate's")
    values = as_texts(reduction_wording.chosen(conclusion))
    require(values == result.values, "the values are not the certificate's")
    steps = [to_text(link) for link in links(task.show)] if task.show and result.links else []
    require(steps == [link.show for link in result.links], "the links are not the statement's")
    all_proved = all(link.verdict == "proved" for link in result.links)
    require(not steps or all_proved == (result.verdict == "proved"), "the links' verdicts do not fit the chain's")


def _check_best(best: Best, result: ClaimResult, problem: Problem, stored: Certificate) -> None:
    found = enclose(problem, certificate.decode_bracket(problem, stored))
    lower, upper = (meaning(read_constant(text, {}, ("best",))) for text in (best.lower, best.upper))
    low, high = (found.edge, found.safe)[:: found.side]
    contains = False
    with suppress(Undefined, Undecided):
        contains = Point().holds(at_most(lower, low)) and Point().holds(at_most(high, upper))
    require(contains, "the best constant's bounds are not the certificate's")
    name = problem.unknowns[0].name.value
    expected = name, result.constant[name], "least" if found.side > 0 else "greatest", to_text(as_decimal(found.safe))
    require((best.name, best.printed, best.side, best.safe) == expected, "the best constant is not the certificate's")
    is_exact = found.safe is found.edge and best.closed_form == to_text(found.safe)
    require(is_exact or not best.exact, "the closed form is not proved")


def _check(saved: _Saved, result: ClaimResult, stored: Certificate) -> None:
    used = {name: saved.by_name[result.origin, name] for name in _lemmas(result)}
    task, lemmas = saved.task(result), {name: saved.task(lemma) for name, lemma in used.items() if not lemma.computed}
    problem, about_constant = problem_of(task, lemmas), constant_problem(task, lemmas)
    if result.verdict in CERTIFIED:
        _check_verdict(result, task, problem, stored)
    if result.best or result.hopeless:
        if about_constant is None:
            raise Rejected("the claim has no constant")
        if result.best:
            _check_best(result.best, result, about_constant, stored["best"])
        if result.hopeless:
            _concluded(about_constant, stored["hopeless"], "refuted")
    if result.holds_for:
        proved_on_range(problem, result.holds_for, stored["range"])
    fresh = described(task, result.verdict)
    require(
        all(getattr(fresh, key) == getattr(result, key) for key in _SHOWN), "what the report shows is not the statement"
    )


def _replay(saved: _Saved, position: int) -> str:
    try:
        if (stored := saved.certificate(position)) is None:
            raise Rejected("it has no certificate")
        _check(saved, saved.record.claims[position], stored)
    except (Rejected, InputError, FormulaError, OSError, msgspec.DecodeError) as error:
        return str(error)
    except KeyError as error:
        return f"the record lacks {error}"
    return ""


def replay(record: Record, folder: Path, seconds: float) -> Iterator[Replayed]:
    """Each certified verdict, after those of the lemmas that it rests on. `folder` holds the record."""
    sound = {(result.origin, result.id) for result in record.claims if result.verdict == "assumed" and result.cite}
    waiting = {
        k: result
        for k, result in enumerate(record.claims)
        if result.verdict in CERTIFIED or result.best or result.hopeless or result.holds_for
    }
    saved = _Saved(record, folder)
    if len(saved.by_name) < len(record.claims):
        raise InputError("two claims of the record have the same id")
    unsettled = {k: {(result.origin, name) for name in _lemmas(result)} - sound for k, result in waiting.items()}
    users = defaultdict(list)
    for k, needed in unsettled.items():
        for lemma in needed:
            users[lemma].append(k)
    ready = [k for k, needed in unsettled.items() if not needed]
    with workers(1, saved) as pool:
        for k in ready:
            result = waiting.pop(k)
            try:
                problem = pool.submit(_replay, k, seconds=seconds).result()
            except Exception as error:
                problem = f"the check did not finish: {error!r}"
            for user in users[result.origin, result.id] if not problem and result.verdict == "proved" else ():
                unsettled[user].remove((result.origin, result.id))
                ready += [user] * (not unsettled[user])
            yield Replayed(result, problem)
    for k, result in waiting.items():
        yield Replayed(result, f"it rests on {min(unsettled[k])[1]}, which was not confirmed")
