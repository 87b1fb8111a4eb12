"""Whether the error of a claim that says what it said has grown since the baseline."""

from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from functools import cache

import msgspec
from msgspec.structs import replace

from lemmacheck.reports.record import ChangeKind, ClaimResult, Comparison, Record
from lemmacheck.verify.experiments.comparing import shifts
from lemmacheck.verify.results.check import Options
from lemmacheck.verify.run import largest_error
from lemmacheck.verify.run.runner import check_alone
from lemmacheck.verify.trusted.claims.entries import origin_of, scope_of, task_of
from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.claims.quantifiers import Trait
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.syntax.scope import Scope

Finding = tuple[ChangeKind, str]
_TIME_TO_MEASURE = 3  # times what the claim took


def _is_worse(old: str, new: str, direction: int, tolerance: float) -> bool:
    try:
        return (Decimal(new) - Decimal(old)) * direction > abs(Decimal(old)) * Decimal(str(tolerance))
    except InvalidOperation:
        return old != new


def _drift(old: Comparison, new: Comparison, tolerance: float, *, same_bound: bool) -> str:
    name, was, now, is_upper = "the measured value", old.measured, new.measured, new.bound == "upper"
    has_moved = same_bound and old.claimed != new.claimed
    if new.bound == "exact" or (has_moved and not (old.ratio and new.ratio)):
        name, was, now, is_upper = "the margin", old.margin, new.margin, False
    elif has_moved and old.ratio and new.ratio:
        name, was, now = "the ratio", old.ratio, new.ratio
    ends = (was.upper, now.upper, 1) if is_upper else (was.lower, now.lower, -1)
    if old.bound != new.bound or not _is_worse(*ends, tolerance):
        return ""
    return f"{name} went from {was.text} to {now.text} ({new.basis})"


def _best_growth(old: ClaimResult, new: ClaimResult, *, has_new_data: bool) -> Iterator[Finding]:
    was, now = old.best, new.best
    if was and now and (was.name, was.side) == (now.name, now.side):
        worst, least, most, direction = (
            (was.upper, now.lower, now.upper, 1) if now.side == "least" else (was.lower, now.upper, now.lower, -1)
        )
        if _is_worse(worst, least, direction, new.tolerance):
            yield "error grew", f"the best {now.name} went from {worst} to {least}"
        elif has_new_data and _is_worse(worst, most, direction, new.tolerance):
            yield "not measured", f"the best {now.name} was {worst}, and may now be {most}"
    elif has_new_data and "" in new.constant.values() and not (now and old.verdict == "refuted"):
        yield "not measured", "its data are new, and its best constant was not enclosed both times"


def _has_one_point(claim: ClaimResult) -> bool:
    """Whether the givens leave its variables no choice, so that its recorded figures are its largest."""
    fixed = {*map(canonical, claim.computed), *claim.swept}
    return all(
        step.comparison
        and step.comparison.basis == "certified"
        and (step.witness is None or step.comparison.point.keys() <= fixed)
        for step in claim.links or [claim]
    )


def _recorded_growth(old: ClaimResult, new: ClaimResult, *, same_bound: bool, anywhere: bool) -> Iterator[Finding]:
    """Of certified figures, at the same point unless `anywhere`. A search may end elsewhere on another day."""
    for before, after in zip(old.links or [old], new.links or [new], strict=False):
        was, now = before.comparison, after.comparison
        if was and now and now.basis == "certified" and (anywhere or was.point == now.point):
            if drift := _drift(was, now, new.tolerance, same_bound=same_bound):
                yield "error grew", drift


def _computed_givens(claim: ClaimResult) -> list[str]:
    """They come last, if the code ran. An author's own given may start in the same way."""
    last, prefixes = (
        claim.given[len(claim.given) - len(claim.computed) :],
        [f"{canonical(x)} == " for x in claim.computed],
    )
    return last if len(last) == len(prefixes) and all(map(str.startswith, last, prefixes)) else []


def own_givens(claim: ClaimResult) -> list[str]:
    """Those that its author stated."""
    return claim.given[: len(claim.given) - len(_computed_givens(claim))]


class Errors:
    """Compares the errors of the claims in two records."""

    def __init__(self, old: Record, new: Record, options: Options) -> None:
        self._old, self._new, self._options = old, new, options
        self.scope, self._retrained = cache(self._read_scope), cache(self._networks_differ)

    def _read_scope(self, old_name: str | None, new_name: str | None) -> tuple[Scope, list[Trait]]:
        """Of an old origin, of a new one, or given both, of the old one with the new networks."""
        if old_name is None or new_name is None:
            return scope_of(origin_of(self._new if old_name is None else self._old, old_name or new_name or ""))
        return scope_of(replace(origin_of(self._old, old_name), networks=origin_of(self._new, new_name).networks))

    def _networks_differ(self, old_name: str, new_name: str) -> bool:
        origins = origin_of(self._old, old_name), origin_of(self._new, new_name)
        weights = [
            {name: [entry.get("terms"), entry.get("output")] for name, entry in origin.networks.items()}
            for origin in origins
        ]
        return msgspec.json.encode(weights[0]) != msgspec.json.encode(weights[1])

    def _checker(self, old: ClaimResult, new_origin: str | None, seconds: float) -> largest_error.Check:
        options = self._options._replace(digits=largest_error.DIGITS, timeout=seconds)

        def check(stated: ClaimResult) -> ClaimResult:
            return check_alone(task_of(stated, *self.scope(old.origin, new_origin)), options)

        return check

    def _largest_growth(self, old: ClaimResult, new: ClaimResult, before: Task, after: Task) -> Iterator[Finding]:
        """`before` and `after` are the old statement with the old networks and with the new."""
        unmeasurable: Finding = "not measured", "its data are new, and it has no error that could be compared"
        values, new_values = _computed_givens(old), _computed_givens(new)
        if old.exists or not (before.show and after.show) or len(values) != len(new_values):
            yield from [unmeasurable] * (new.verdict not in ("proved", "assumed"))
            return
        renewed = replace(old, given=[*own_givens(old), *new_values])
        # A claim that has been given more time than the run's needs it here too.
        seconds = max(self._options.timeout, _TIME_TO_MEASURE * old.seconds, _TIME_TO_MEASURE * new.seconds)
        checks = self._checker(old, None, seconds), self._checker(old, new.origin, seconds)
        versions = largest_error.Versions(old, renewed, *checks)
        bounds = list(zip(*(largest_error.bounds_in(show) for show in (before.show, after.show)), strict=True))
        for was, now in bounds:
            if not (was and now):
                yield from [unmeasurable] * (new.verdict != "proved")
                continue
            is_steady = was.constant is not None and was.constant is now.constant
            recorded = old.comparison if len(bounds) == 1 else None
            yield from filter(None, [versions.growth(was, new.tolerance, is_steady=is_steady, recorded=recorded)])

    def growth(self, old: ClaimResult, new: ClaimResult, *, same_bound: bool) -> Iterator[Finding]:
        if old.experiment and new.experiment:
            if old.experiment.statistics and not new.experiment.statistics and old.verdict == new.verdict:
                yield "not measured", "its runs did not finish"
            yield from (("error grew", shift) for shift in shifts(old, new))
            return
        has_new_data, readings = _computed_givens(old) != _computed_givens(new), []
        if has_new_data or self._retrained(old.origin, new.origin):
            readings = [task_of(old, *self.scope(old.origin, name)) for name in (None, new.origin)]
            has_new_data |= len({(task.show, task.givens, task.traits) for task in readings}) > 1
        yield from _best_growth(old, new, has_new_data=has_new_data)
        if not has_new_data or (_has_one_point(old) and _has_one_point(new)):
            yield from _recorded_growth(old, new, same_bound=same_bound, anywhere=has_new_data)
        elif not (old.cite or new.cite or "" in old.constant.values()):
            yield from self._largest_growth(old, new, *readings)
