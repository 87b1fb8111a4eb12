"""The sentences that all the views of an audit share."""

from lemmacheck.reports.audit.record import Audit, AuditStep, StepStatus

TONES: dict[StepStatus, str] = {
    "suspect": "bad",
    "proved": "good",
    "conditional": "good",
    "open": "open",
    "definition": "neutral",
    "unread": "neutral",
}
MEANINGS: dict[StepStatus, str] = {
    "suspect": "Probably a slip. As it was read, it has an exact counterexample, and nothing plausible rescues it.",
    "proved": "Proved by the kernel, as it was read, from the premises that are listed with it.",
    "conditional": "Proved under side conditions that were not found in the text.",
    "open": "Read, and not settled. This says nothing against it.",
    "definition": "A definition or an assumption, which later steps may use.",
    "unread": "Not understood, or not an equation or an inequality.",
}
CAUTION = "The formulas and their context were read by guesswork. Compare each reading with the paper before citing it."


def place(step: AuditStep) -> str:
    return f"{step.file}:{step.line}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def overview(audit: Audit) -> str:
    if not audit.steps:
        return "No displayed equation or inequality was found."
    counts, total = audit.counts, len(audit.steps)
    listed = ", ".join(f"{count:,} {status}" for status, count in counts.items())
    return f"{_counted(total, 'step')}, of which {1 - counts.get('unread', 0) / total:.0%} were read: {listed}."


def gate(audit: Audit) -> str:
    new = sum(not step.is_known for step in audit.suspects)
    suspects = _counted(new, "suspect")
    if audit.unfinished:
        return f"The run was interrupted with {_counted(audit.unfinished, 'step')} to go."
    if audit.baseline:
        return f"{f'FAIL: {suspects}' if new else 'No suspect'} that {audit.baseline} lacks."
    return f"FAIL: {_counted(new, 'step')} {'looks' if new == 1 else 'look'} wrong." if new else "No step looks wrong."


def witness(step: AuditStep) -> str:
    values = ", ".join(f"{name} = {value}" for name, value in (step.witness or {}).items())
    sides = f"the left side is {step.sides[0]} and the right side is {step.sides[1]}" if step.sides else "it fails"
    return f"With {values}, {sides}." if values else f"{sides[0].upper()}{sides[1:]}."


def repair(step: AuditStep) -> str:
    if not step.repair:
        return ""
    standing = "then held in every example that was tried" if step.repair.is_tested else "was not settled in that form"
    standing = "is then proved" if step.repair.is_proved else standing
    return f"{step.repair.words} The step {standing}."


def for_a_review(step: AuditStep) -> str:
    """A paragraph that can be pasted."""
    formula = step.understood
    opening = f"The step at line {step.line} of {step.file} seems not to hold as printed."
    needs = f"As I read it, it says that {formula.text}." if formula else ""
    needs += f" That comes down to {step.core.text}." if step.core else ""
    names = "; ".join(f"{name} stands for {meaning}" for name, meaning in step.names.items())
    change = f"Perhaps {step.repair.words[0].lower()}{step.repair.words[1:]}" if step.repair else step.reason
    compare = f"Compare line {step.compare.line} of {step.compare.file}." if step.compare else ""
    return " ".join(filter(None, (opening, needs, names and f"Here {names}.", witness(step), change, compare)))


def facts(step: AuditStep) -> list[tuple[str, str]]:
    """What the text views say of a step, each with its label."""
    is_suspect = step.status == "suspect"
    found = [
        ("read as", step.understood.text if step.understood else ""),
        ("reduced to", step.core.text if step.core else ""),
        *(("where", f"{name} is {meaning}") for name, meaning in step.names.items()),
        *(("premise", f"{each.text}  ({each.file}:{each.line})") for each in step.premises),
        ("even if" if is_suspect else "if", "; ".join(each.text for each in step.conditions)),
        ("witness", witness(step) * is_suspect),
        ("why", step.reason),
        ("compare", f"{step.compare.text}  ({step.compare.file}:{step.compare.line})" if step.compare else ""),
        ("repair", repair(step) * is_suspect),
    ]
    return [(label, text) for label, text in found if text]
