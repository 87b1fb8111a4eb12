"""The part of a claim's entry in the record that the claim itself gives."""

from lemmacheck.reports.record import ClaimResult, Property, Verdict
from lemmacheck.verify.trusted.claims.formulas import listed
from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.claims.quantifiers import Trait
from lemmacheck.verify.trusted.syntax.scope import Definition
from lemmacheck.verify.trusted.terms.printing import to_latex, to_text
from lemmacheck.verify.trusted.terms.tree import ONE, by_name, node, subterms


def _property(trait: Trait) -> Property:
    own, parameters = ([x.value for x in names] for names in (trait.own, by_name(trait.formula.free - set(trait.own))))
    return Property(text=trait.text, latex=to_latex(trait.formula), own=own, parameters=parameters)


def described(task: Task, verdict: Verdict, reason: str = "", seconds: float = 0.0) -> ClaimResult:
    claim, show = task.claim, task.experiment.assertion.written if task.experiment else task.show
    formulas = [*task.givens, *filter(None, [show]), *(trait.formula for trait in task.traits)]
    calls = {part.value for part in subterms(*formulas) if part.op == "call"}
    definitions = [
        f"{to_latex(node('call', ONE, *(entry.parameters or ()), value=name))} = {to_latex(entry.body)}"
        for name, entry in task.scope.items()
        if name in calls and type(entry) is Definition and to_latex(entry.body)
    ]
    return ClaimResult(
        id=claim.id,
        verdict=verdict,
        expect=task.expect,
        seconds=round(task.seconds + seconds, 6),
        reason=reason,
        show=task.show_text,
        show_latex=to_latex(show) if show else "",
        given=list(task.given_texts),
        given_latex=list(map(to_latex, task.givens)),
        definitions_latex=definitions,
        constant={name.value: to_text(value) for name, value in task.printed}
        or ({task.constant.value: ""} if task.constant else {}),
        exists=list(map(str, listed(claim.exists))),
        computed=list(claim.computed),
        properties=list(map(_property, task.traits)),
        sweep=task.sweep,
        swept=dict(task.swept),
        tolerance=claim.tolerance,
        experiment=task.experiment.runs if task.experiment else None,
        tags=list(claim.tags),
        uses=list(claim.uses),
        **{
            key: getattr(claim, key) for key in ("title", "note", "source", "statement", "reduction", "cite", "repairs")
        },
    )
