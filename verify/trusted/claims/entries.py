"""The part of a record's entry that the claim itself gives, and the way back from an entry to the parsed claim."""

from contextlib import suppress

from lemmacheck.reports.record import ClaimResult, Origin, Record, StatedProperty, Verdict
from lemmacheck.verify.trusted.claims.definitions import body_of
from lemmacheck.verify.trusted.claims.formulas import listed
from lemmacheck.verify.trusted.claims.model import Claim
from lemmacheck.verify.trusted.claims.networks.storage import restored
from lemmacheck.verify.trusted.claims.parse import Task, read_claim, read_scope
from lemmacheck.verify.trusted.claims.quantifiers import Trait
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.scope import Definition, Scope
from lemmacheck.verify.trusted.terms.tree import by_name
from lemmacheck.verify.trusted.written.notation import calls_in, shown
from lemmacheck.verify.trusted.written.printing import to_latex, to_text
from lemmacheck.verify.trusted.written.tree import Term, variable


def _property(trait: Trait) -> StatedProperty:
    own, parameters = ([x.value for x in names] for names in (trait.own, by_name(trait.parameters)))
    return StatedProperty(text=trait.text, latex=to_latex(trait.formula), own=own, parameters=parameters)


def _definition(name: str, use: Term, scope: Scope) -> str:
    """In LaTeX, with the sorts that it has in this use; empty if it cannot be shown."""
    if isinstance(entry := scope[name], Definition):
        with suppress(FormulaError):
            heading = shown("call", use, *map(variable, entry.parameters or ()), text=name)
            body = to_latex(body_of(entry, scope, use.args[1:]))
            return body and f"{to_latex(heading)} = {body}"
    return ""


def described(task: Task, verdict: Verdict, reason: str = "", seconds: float = 0.0) -> ClaimResult:
    claim, show = task.claim, task.displayed
    calls = calls_in(*task.givens, *filter(None, [show]), *(trait.formula for trait in task.traits))
    definitions = [_definition(name, calls[name], task.scope) for name in task.scope if name in calls]
    return ClaimResult(
        id=claim.id,
        verdict=verdict,
        expect=task.expect,
        weight=claim.weight,
        seconds=round(task.seconds + seconds, 6),
        reason=reason,
        show=task.show_text,
        show_latex=to_latex(show) if show else "",
        given=list(task.given_texts),
        given_latex=list(map(to_latex, task.givens)),
        definitions_latex=list(filter(None, definitions)),
        constant={name.value: to_text(value) for name, value in task.printed}
        or ({task.constant.value: ""} if task.constant else {}),
        exists=list(map(str, listed(claim.exists))),
        computed=list(claim.computed),
        properties=list(map(_property, task.traits)),
        sweep=task.sweep,
        swept=dict(task.swept),
        tolerance=claim.tolerance,
        experiment=task.runs,
        tags=list(claim.tags),
        uses=list(claim.uses),
        **{
            key: getattr(claim, key) for key in ("title", "note", "source", "statement", "reduction", "cite", "repairs")
        },
    )


def origin_of(record: Record, name: str) -> Origin:
    return next((origin for origin in record.origins if origin.name == name), Origin(name=""))


def scope_of(origin: Origin) -> tuple[Scope, list[Trait]]:
    return read_scope(origin.define, origin.functions, restored(origin.networks))


def task_of(result: ClaimResult, scope: Scope, traits: list[Trait]) -> Task:
    constant = next((name for name, printed in result.constant.items() if not printed), result.constant)
    claim = Claim(
        result.id,
        show=result.show or None,
        given=result.given,
        cite=result.cite,
        constant=constant,
        exists=result.exists,
    )
    return read_claim(claim, scope, (result.id,), traits)
