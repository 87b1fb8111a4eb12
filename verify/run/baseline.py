"""The gate: what changed since an earlier record, and which of the changes are for the worse."""

import dataclasses
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from lemmacheck.reports import wording
from lemmacheck.reports.record import Baseline, Change, ClaimResult, Record
from lemmacheck.reports.standing import Standing, standings
from lemmacheck.reports.storage import load
from lemmacheck.verify.experiments.comparing import is_close_call, statement_change
from lemmacheck.verify.results.check import Options
from lemmacheck.verify.run import tightening
from lemmacheck.verify.run.growth import Errors, Finding, own_givens
from lemmacheck.verify.run.runner import check_alone
from lemmacheck.verify.trusted.claims.entries import task_of
from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.claims.quantifiers import Trait
from lemmacheck.verify.trusted.syntax.scope import Scope


def _pairs(old: list[Standing], new: list[Standing]) -> dict[Standing, Standing]:
    """Each claim's earlier self. Where a file has another name now, its claims are known by their ids."""
    shared = {each.claim.origin for each in old} & {each.claim.origin for each in new}

    def key(standing: Standing) -> tuple[str | None, str]:
        return standing.claim.origin if standing.claim.origin in shared else None, standing.claim.id

    earlier: dict[tuple[str | None, str], list[Standing]] = {}
    for standing in old:
        earlier.setdefault(key(standing), []).append(standing)
    return {standing: earlier[key(standing)].pop(0) for standing in new if earlier.get(key(standing))}


def _verdict_changes(old: Standing, new: Standing) -> Iterator[Finding]:
    was, now = old.claim, new.claim
    moved = f"it was {was.verdict}, and is {now.verdict}"
    was_open = was.verdict in ("unknown", "error")
    if was.verdict == now.verdict:
        if was.passed and not now.passed:
            yield "weaker", f"it is still {now.verdict}, but is expected to be {now.expect}"
    elif now.passed and now.verdict != "error" and (now.verdict == "proved" or was_open):
        yield "improved", moved
    elif not (was.verdict == "error" and now.verdict == "unknown" and not was.passed) and not is_close_call(was, now):
        yield "weaker", moved
    faith = [{use.id for use in each.gaps} | {lemma.claim.id for lemma in each.assumptions} for each in (old, new)]
    if was.verdict == now.verdict == "proved" and (added := sorted(faith[1] - faith[0])):
        yield "weaker", f"it has come to rest on {', '.join(added)}, which is not proved"


def _stated(claim: ClaimResult) -> str:
    printed = wording.assignments({name: value for name, value in claim.constant.items() if value})
    givens = f" given {'; '.join(claim.given)}" * bool(claim.given)
    return (claim.show or claim.statement) + givens + f" with {printed}" * bool(printed)


def _without_values(claim: ClaimResult, scope: tuple[Scope, list[Trait]]) -> Task:
    task, count = task_of(claim, *scope), len(own_givens(claim))
    return dataclasses.replace(task, givens=task.givens[:count], given_texts=task.given_texts[:count])


class _Comparer:
    def __init__(self, old: Record, new: Record, options: Options) -> None:
        self._options, self._errors = options, Errors(old, new, options)

    def _unproved(self, obligations: dict[str, Task]) -> str:
        return next(
            (why for why, task in obligations.items() if check_alone(task, self._options).verdict != "proved"), ""
        )

    def _is_loosened(self, before: Task, after: Task) -> bool:
        """Whether going back would be a tightening."""
        with suppress(tightening.NotTighter):
            return not self._unproved(tightening.obligations(after, before))
        return False

    def _statement_change(self, old: ClaimResult, new: ClaimResult) -> Finding | None:
        if old.statement.split() != new.statement.split():
            return "statement changed", f"its words were “{old.statement}”, and are “{new.statement}”"
        try:
            # A network that was trained again is the same quantity, whose error is compared.
            scopes = self._errors.scope(old.origin, new.origin), self._errors.scope(None, new.origin)
            if old.experiment or new.experiment:
                return statement_change(old, new, scopes[0][0], scopes[1][0])
            before, after = _without_values(old, scopes[0]), _without_values(new, scopes[1])
            if sorted(old.computed) != sorted(new.computed):
                raise tightening.NotTighter("other names are computed")
            if not (problems := tightening.obligations(before, after)):
                return None
            why = f"it is {new.verdict}" if new.verdict != "proved" else self._unproved(problems)
            if why and new.verdict == "proved" and self._is_loosened(before, after):
                why = "it was loosened, so it says less than before"
        except InputError as error:
            why = f"the old one cannot be read: {error.message}"
        except tightening.NotTighter as error:
            why = str(error)
        moved = f"it was {_stated(old)}, and is {_stated(new)}"
        if _stated(old) == _stated(new):
            moved = f"a definition or property behind {new.show} is not what it was"
        return ("statement changed", f"{moved}; {why}") if why else ("tightened", moved)

    def findings(self, old: Standing, new: Standing) -> list[Finding]:
        was, now = old.claim, new.claim
        statement = self._statement_change(was, now)
        found = [*filter(None, [statement]), *_verdict_changes(old, new)]
        if not statement or statement[0] == "tightened":
            # Or a change could raise the tolerance by which it is judged.
            tolerance = min(was.tolerance, now.tolerance)
            beyond = f", beyond the {'old ' * (tolerance < now.tolerance)}tolerance of {tolerance * 100:g}%"
            try:
                for kind, detail in self._errors.growth(
                    was, replace(now, tolerance=tolerance), same_bound=not statement
                ):
                    found.append((kind, detail + beyond * (kind == "error grew")))
            except InputError as error:
                found.append(("not measured", f"its error could not be stated: {error.message}"))
        if not found and not now.passed:
            found.append(("still failing", f"it is {now.verdict}, and was {was.verdict}"))
        return found


def usable_baseline(baseline: Record | str | Path) -> Record:
    """The record, or the one at that path, unless claims are missing from it, which could then vanish unnoticed."""
    record = baseline if isinstance(baseline, Record) else load(Path(baseline))
    if record.unfinished:
        name = "the baseline" if record is baseline else str(baseline)
        message = f"{name} is of an interrupted run, which did not reach {wording.counted(record.unfinished, 'claim')}"
        raise InputError(message, suggestion="save the baseline from a run that finishes")
    return record


def compare(
    old: Record, new: Record, name: str, options: Options, was_run: Callable[[str], bool] = lambda _: True
) -> Baseline:
    """`was_run` says whether a claim with that id would be in the new record, if it still existed."""
    before, after = standings(old), standings(new)
    pairs, comparer, changes = _pairs(before, after), _Comparer(old, new, options), list[Change]()
    for standing in after:
        claim = standing.claim
        fresh: Finding = ("new" if claim.passed else "new and failing", f"it is {claim.verdict}")
        for kind, detail in comparer.findings(pairs[standing], standing) if standing in pairs else [fresh]:
            changes.append(Change(id=claim.id, origin=claim.origin, kind=kind, detail=detail))
    kept = set(pairs.values())
    for claim in (each.claim for each in before if each not in kept and was_run(each.claim.id)):
        detail = f"it was {claim.verdict}: {_stated(claim)}"
        changes.append(Change(id=claim.id, origin=claim.origin, kind="vanished", detail=detail))
    return Baseline(name=name, changes=sorted(changes, key=lambda change: not change.fails))
