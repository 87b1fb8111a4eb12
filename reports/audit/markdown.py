"""The Markdown view of an audit, for a review or a CI job's page."""

from lemmacheck.reports.audit import wording
from lemmacheck.reports.audit.record import Audit, AuditStep
from lemmacheck.reports.markdown import escaped, mark, within_budget
from lemmacheck.reports.text import one_line


def _suspect(step: AuditStep) -> str:
    # An indented block is code whatever it holds.
    source = "\n".join(f"    {number:>5}  {one_line(line)}" for number, line in step.excerpt.items())
    facts = "\n".join(f"- **{label}**: {escaped(text)}" for label, text in wording.facts(step))
    heading = f"### {escaped(wording.place(step))}{' (in the baseline)' * step.is_known}"
    return "\n\n".join([heading, source, facts, f"> {escaped(wording.for_a_review(step), 3000)}", ""])


def _row(step: AuditStep) -> str:
    conditions = "; ".join(each.text for each in step.conditions)
    remark = f"if {conditions}" if step.status == "conditional" else step.reason
    formula = step.understood.text if step.understood else step.source
    return f"| {escaped(wording.place(step))} | {step.status} | {escaped(formula, 200)} | {escaped(remark, 200)} |"


def render_markdown(audit: Audit) -> str:
    blocks = [
        f"## {mark(audit.passed)} lemmacheck audit of {escaped(audit.title or audit.document)}",
        f"{wording.overview(audit)} {escaped(wording.gate(audit))}",
    ]
    if audit.suspects:
        blocks += [wording.CAUTION, within_budget(list(map(_suspect, audit.suspects))).rstrip()]
    if audit.problems:
        blocks += ["### Not read", within_budget([f"- {escaped(problem)}" for problem in audit.problems])]
    if audit.steps:
        table = "| Place | Status | Step | Remark |\n|---|---|---|---|\n" + within_budget(list(map(_row, audit.steps)))
        blocks += ["<details><summary>All steps</summary>", table, "</details>"]
    return "\n\n".join(blocks) + "\n"
