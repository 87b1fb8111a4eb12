"""An experiment against its earlier self. Sampling noise and another machine's rounding are not changes."""

from collections.abc import Iterator

from lemmacheck.reports.record import ChangeKind, ClaimResult, Runs, Statistic
from lemmacheck.verify.experiments.notation import Vocabulary, parse_assertion, with_parameters
from lemmacheck.verify.trusted.claims.formulas import parsed, read_constant
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.terms.tree import Expr, variable
from lemmacheck.verify.trusted.written.lowering import meaning
from lemmacheck.verify.trusted.written.notation import links
from lemmacheck.verify.trusted.written.tree import Term


def _pairs(old: ClaimResult, new: ClaimResult) -> list[tuple[Statistic, Statistic]]:
    was, now = (claim.experiment.statistics if claim.experiment else [] for claim in (old, new))
    return [(a, b) for a in was for b in now if (a.name, a.point) == (b.name, b.point)]


def is_close_call(old: ClaimResult, new: ClaimResult) -> bool:
    """Whether one of the two is undecided although they measured the same."""
    if not (old.experiment and new.experiment and old.expect == new.expect and "unknown" in (old.verdict, new.verdict)):
        return False
    return (
        len(pairs := _pairs(old, new)) == len(old.experiment.statistics) > 0
        and new.experiment.seeds >= old.experiment.seeds
        and new.experiment.diverged <= old.experiment.diverged + new.experiment.seeds // 100
        and all(float(a.value.lower) <= float(b.value.text) <= float(a.value.upper) for a, b in pairs if _is_known(b))
        and all(_is_known(a) == _is_known(b) for a, b in pairs)
    )


def _is_known(statistic: Statistic) -> bool:
    return statistic.value.text != "undefined"


def shifts(old: ClaimResult, new: ClaimResult) -> Iterator[str]:
    """Each bounded statistic whose interval has moved clear of the old one, towards its bound."""
    for was, now in _pairs(old, new):
        if now.bound in ("upper", "lower"):
            before, after = (
                (was.value.upper, now.value.lower) if now.bound == "upper" else (was.value.lower, now.value.upper)
            )
            if (float(after) - float(before)) * (1 if now.bound == "upper" else -1) > abs(
                float(before)
            ) * new.tolerance:
                at = "".join(f" at {name} = {value}" for name, value in now.point.items())
                yield f"{now.name}{at} went from {was.value.text} to {now.value.text} (estimated)"


def _steps(claim: ClaimResult, runs: Runs, scope: Scope) -> list[Term]:
    def values(texts: list[str]) -> list[Expr]:
        return [meaning(read_constant(text, scope, ())) for text in texts]

    vocabulary = Vocabulary(None, runs.methods)
    for name, texts in runs.over.items():
        vocabulary = vocabulary._replace(axis=variable(name), places=values(texts))
    swept = with_parameters(scope, dict(zip(claim.swept, values(list(claim.swept.values())), strict=True)))
    return links(parsed(lambda text: parse_assertion(text, swept, vocabulary), claim.show, ()).written)


def _is_tighter(old: Term, new: Term) -> bool:
    """The same quantity, against a number that is harder to meet."""
    if not (old.op == new.op == "chain" and old.value == new.value and old.value[0] not in ("==", "!=")):
        return False
    order = 1 if "<" in old.value[0] else -1
    (low, high), (new_low, new_high) = (list(map(meaning, link.args))[::order] for link in (old, new))
    if low is new_low and high.op == new_high.op == "num":
        return bool(new_high.value <= high.value)
    return high is new_high and low.op == new_low.op == "num" and bool(low.value <= new_low.value)


def statement_change(
    old: ClaimResult, new: ClaimResult, old_scope: Scope, new_scope: Scope
) -> tuple[ChangeKind, str] | None:
    """The number of seeds is no part of what is claimed."""
    was, now = old.experiment, new.experiment
    if not (was and now):
        return "statement changed", "it has become an experiment" if now else "it is no longer an experiment"
    setups = [
        {**runs.protocol, **{name: ", ".join(values) for name, values in runs.over.items()}} for runs in (was, now)
    ]
    for key in sorted(setups[0].keys() | setups[1].keys()):
        before, after = (setup.get(key, "not set") for setup in setups)
        if "".join(before.split()) != "".join(after.split()):
            return "statement changed", f"its protocol's {key} was {before}, and is {after}"
    if now.error_rate > was.error_rate:
        return "statement changed", f"its error rate went from {was.error_rate:g} to {now.error_rate:g}"
    steps = _steps(old, was, old_scope), _steps(new, now, new_scope)
    changed = [(a, b) for a, b in zip(*steps, strict=False) if meaning(a) is not meaning(b)]
    if len(steps[0]) == len(steps[1]) and not changed:
        return None
    is_tighter = (
        len(steps[0]) == len(steps[1]) and new.verdict == "supported" and all(_is_tighter(*pair) for pair in changed)
    )
    return "tightened" if is_tighter else "statement changed", f"it was {old.show}, and is {new.show}"
