"""The terminal view of an audit: each suspect as it is found, and a summary."""

from lemmacheck.reports.audit import wording
from lemmacheck.reports.audit.record import Audit, AuditStep
from lemmacheck.reports.terminal import paint
from lemmacheck.reports.text import one_line

_MOST_PROBLEMS = 5


def step_lines(step: AuditStep, *, colour: bool) -> str:
    status = paint(f"{step.status:<11}", wording.TONES[step.status], colour)
    head = f"{status} {one_line(wording.place(step))}{'  (in the baseline)' * step.is_known}"
    if step.status != "suspect":
        conditions = "; ".join(each.text for each in step.conditions)
        return f"{head}  {one_line(step.reason or (conditions and f'if {conditions}'), 200)}".rstrip()
    source = [paint(f"{number:>10} | {one_line(line, 200)}", "faint", colour) for number, line in step.excerpt.items()]
    return "\n".join([head, *source, *(f"{label:>10}: {one_line(text)}" for label, text in wording.facts(step)), ""])


def summary_lines(audit: Audit, *, colour: bool) -> str:
    notes = [f"note: {one_line(problem)}" for problem in audit.problems[:_MOST_PROBLEMS]]
    notes += [f"note: and {len(audit.problems) - _MOST_PROBLEMS} more, which the reports list"] * (
        len(audit.problems) > _MOST_PROBLEMS
    )
    gate = paint(one_line(wording.gate(audit)), "good" if audit.passed else "bad", colour)
    return "\n".join([*notes, f"{wording.overview(audit)} {gate}"])
