"""One claim, from its parsed form to its entry in the record. This runs in a worker."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from flint import ctx, fmpq
from msgspec.structs import asdict, replace

from lemmacheck.reports.record import ClaimResult, Outcome, Verdict
from lemmacheck.verify import cache, certificate, explaining, measuring
from lemmacheck.verify.kernel.core import Argument, Counterexample, Decision, Statement, decide
from lemmacheck.verify.language.logic import all_of, links, meaning
from lemmacheck.verify.language.names import canonical
from lemmacheck.verify.language.printing import latex_name, to_latex, to_text
from lemmacheck.verify.language.tree import ONE, Expr, node, number, subterms, variable
from lemmacheck.verify.provers.clock import OutOfTime, interrupted_at
from lemmacheck.verify.provers.settle import SEARCH_BITS, Finding, settle
from lemmacheck.verify.reading import Task

MEASURING_SECONDS = 0.7
_WORTH_CACHING = 0.05  # seconds


class Options(NamedTuple):
    timeout: float = 20.0
    seed: int = 0
    cache: Path | None = None


def described(task: Task, verdict: Verdict, reason: str = "", seconds: float = 0.0) -> ClaimResult:
    """The entry with all that the claim itself says."""
    claim = task.claim
    calls = {part.value for part in subterms(*task.givens, *filter(None, [task.show])) if part.op == "call"}
    definitions = [
        f"{to_latex(node('call', ONE, *(parameters or ()), value=name))} = {to_latex(body)}"
        for name, (parameters, body) in task.definitions.items()
        if name in calls and to_latex(body)
    ]
    return ClaimResult(
        id=claim.id,
        verdict=verdict,
        expect=task.expect,
        seconds=round(task.seconds + seconds, 6),
        reason=reason,
        show=task.show_text,
        show_latex=to_latex(task.show) if task.show else "",
        given=list(task.given_texts),
        given_latex=list(map(to_latex, task.givens)),
        definitions_latex=definitions,
        tags=list(claim.tags),
        uses=list(claim.uses),
        **{
            key: getattr(claim, key) for key in ("title", "note", "source", "statement", "reduction", "cite", "repairs")
        },
    )


def statement_of(task: Task, lemmas: Mapping[str, Task]) -> Statement:
    usable = [
        (name, all_of(*map(meaning, lemma.givens)), meaning(lemma.show))
        for name, lemma in lemmas.items()
        if lemma.show and not lemma.claim.computed
    ]
    steps = links(task.show) if task.show else []
    return Statement(tuple(map(meaning, task.givens)), tuple(map(meaning, steps)), tuple(usable))


def _name_of(code: Callable[..., Any]) -> str:
    function = getattr(code, "func", code)
    return f"{function.__module__}.{getattr(function, '__qualname__', type(function).__name__)}"


def _with_computed_values(task: Task) -> Task:
    """Each becomes a given, so that the record shows it."""
    givens = []
    for name, code in task.claim.computed.items():
        value = code()
        if not isinstance(value, int | Fraction | fmpq):
            raise TypeError(f"the value computed for {name} is a {type(value).__name__}, not an int or a Fraction")
        exact = number(fmpq(int(value.numerator), int(value.denominator)))
        givens.append(node("chain", variable(canonical(name)), exact, value=("==",)))
    texts = (*task.given_texts, *map(to_text, givens))
    return Task(**{**vars(task), "givens": (*task.givens, *givens), "given_texts": texts})


def _findings_from(statement: Statement, decision: Decision) -> list[Finding] | None:
    """What a decision on the whole says about each link, if it says all."""
    evidence = decision.evidence
    if len(statement.links) == 1:
        return [Finding(decision)] if decision.undefined_term is None else None
    if not isinstance(evidence, Argument):
        return None
    return [
        Finding(decide(statement._replace(links=(link,)), Argument(evidence.example, (defined,), (true,))))
        for link, defined, true in zip(statement.links, evidence.defined, evidence.true, strict=True)
    ]


def _decide(
    task: Task, statement: Statement, options: Options, deadline: float
) -> tuple[Decision | None, list[Finding]]:
    started = perf_counter()
    witness = tuple((x, meaning(value)) for x, value in task.witness)
    if options.cache and (recalled := cache.recall(options.cache, statement)):
        if findings := _findings_from(statement, recalled):
            return recalled, findings
        witness = recalled.evidence.point if isinstance(recalled.evidence, Counterexample) else witness
    decision, findings = settle(statement, options.seed, deadline, witness)
    if options.cache and decision and perf_counter() - started > _WORTH_CACHING:
        cache.keep(options.cache, statement, decision)
    return decision, findings


def _witness(task: Task, decision: Decision | None) -> dict[Expr, Expr] | None:
    if decision is None or not isinstance(decision.evidence, Counterexample):
        return None
    values = dict(decision.evidence.point)
    return {x: values.get(x, ONE) for x in task.variables}


def _outcome(task: Task, link: Expr, statement: Statement, finding: Finding, timeout: float) -> Outcome:
    decision = finding.decision
    outcome = Outcome(
        verdict=decision.verdict if decision else "unknown",
        show=to_text(link) if link is not task.show else task.show_text,
        show_latex=to_latex(link),
        reason=explaining.reason(statement, finding, timeout),
        argument=explaining.argument(statement, decision) if decision else [],
    )
    if (witness := _witness(task, decision)) is not None:
        outcome.witness = {x.value: to_text(value) for x, value in witness.items()}
        outcome.witness_latex = r",\quad ".join(f"{latex_name(x.value)} = {to_latex(v)}" for x, v in witness.items())
    return outcome


def _measure(outcome: Outcome, link: Expr, statement: Statement, witness: dict[Expr, Expr] | None, seed: int) -> None:
    sides = measuring.sides_of(link)
    if sides is None or outcome.verdict == "ill-posed":
        return
    point = witness if witness is not None or not statement.variables else measuring.tightest(statement, sides, seed)
    if point is not None or not statement.variables:
        fixed = all(statement.region().enclose(x).is_point for x in statement.variables)
        outcome.comparison = measuring.compare(sides, point or {}, certified=witness is not None or fixed)
        outcome.plot = measuring.plot(statement, sides, point) if point else None


def _closeness(outcome: Outcome) -> float:
    ratio = outcome.comparison.ratio if outcome.comparison else None
    return abs(float(ratio.upper) - 1) if ratio else float("inf")


def _summary(outcomes: list[Outcome], decision: Decision | None) -> Outcome:
    """A chain speaks through its first wrong link, or else its tightest."""
    verdict = decision.verdict if decision else "unknown"
    position = next((k for k, outcome in enumerate(outcomes) if outcome.verdict == verdict), 0)
    if decision and verdict == "proved":
        reason = f"Each link is proved, by {explaining.methods(decision)}."
        return Outcome(verdict=verdict, reason=reason, comparison=min(outcomes, key=_closeness).comparison)
    first = outcomes[position]
    reason = f"Link {position + 1} of {len(outcomes)}: {first.reason}"
    return replace(first, verdict=verdict, reason=reason, argument=[], plot=None)


def check_task(task: Task, lemmas: Mapping[str, Task], options: Options) -> ClaimResult:
    started, timeout = perf_counter(), task.claim.timeout or options.timeout
    try:
        with interrupted_at(started + timeout):
            task = _with_computed_values(task)
    except OutOfTime:
        return described(task, "unknown", f"Its values were not computed within {timeout:g} s.", timeout)
    statement = statement_of(task, lemmas)
    decision, findings = _decide(task, statement, options, started + timeout)
    result = described(task, "unknown", seconds=perf_counter() - started)
    written = links(task.show) if task.show else []
    parts = [statement._replace(links=(link,)) for link in statement.links]
    outcomes = [_outcome(task, *entry, timeout) for entry in zip(written, parts, findings, strict=True)]
    with suppress(OutOfTime), interrupted_at(perf_counter() + MEASURING_SECONDS), ctx.workprec(SEARCH_BITS):
        for outcome, link, part, finding in zip(outcomes, written, parts, findings, strict=True):
            _measure(outcome, link, part, _witness(task, finding.decision), options.seed)
    whole = outcomes[0] if len(outcomes) == 1 else _summary(outcomes, decision)
    result = replace(result, **{**asdict(whole), "show": result.show, "show_latex": result.show_latex})
    result.links = outcomes if len(outcomes) > 1 else []
    if decision:
        code = [f"{_name_of(code)}, which computed {name}" for name, code in task.claim.computed.items()]
        result.trusted = explaining.trusted(decision) + code
        result.certificate = certificate.encode(statement, decision.evidence)
    return result
