"""An audit's steps as a claims file, to correct and to keep."""

import json
import re
from collections import Counter
from hashlib import sha256
from pathlib import Path

from lemmacheck.reports.audit import wording
from lemmacheck.reports.audit.record import Audit, AuditStep, KernelClaim
from lemmacheck.reports.storage import RecordError
from lemmacheck.reports.text import one_line

_HEAD = """
# Each claim is a guess at what a step says, so compare it with the paper.
# The steps that were left open are commented out, since they lack premises or a proof.
"""


def _stamp(body: bytes) -> bytes:
    return f"# Drafted by lemmacheck audit ({sha256(body).hexdigest()[:12]}).".encode()


def refuse_edited_draft(path: Path | None) -> None:
    """Only a draft that is as it was written may be replaced."""
    if path and path.is_file() and path.stat().st_size:
        stamp, line_end, body = path.read_bytes().partition(b"\n")
        if stamp != _stamp(line_end + body):
            raise RecordError(f"{path} would be overwritten, and is not an untouched draft; name another file")


def _string(text: str) -> str:
    """A JSON string without control characters is a TOML one."""
    return json.dumps(one_line(text, 100_000), ensure_ascii=False)


def _table(step: AuditStep, claim: KernelClaim, name: str) -> str:
    names = "; ".join(f"{name} is {meaning}" for name, meaning in (step.names | claim.names).items())
    conditions = "; ".join(each.text for each in step.conditions)
    notes = (names, conditions and f"The text was not found to say: {conditions}", wording.repair(step))
    fields = {"source": wording.place(step), "statement": step.source, "note": ". ".join(filter(None, notes))}
    lines = [f"[claims.{name}]", *(f"{key} = {_string(value)}" for key, value in fields.items() if value)]
    lines += [f"given = [{', '.join(map(_string, claim.given))}]"] * bool(claim.given)
    lines += [f"show = {_string(claim.show)}"]
    return "\n".join(f"# {line}" if step.status == "open" else line for line in lines)


def render_draft(audit: Audit) -> bytes:
    tables, counts = [], Counter[str]()
    for step in audit.steps:
        if step.claim:
            counts[name := re.sub(r"[^A-Za-z0-9]+", "-", f"{Path(step.file).stem}-{step.line}")] += 1
            tables.append(_table(step, step.claim.lemma or step.claim, name + f"-{counts[name]}" * (counts[name] > 1)))
    body = "\n\n".join([f"{_HEAD}title = {_string(audit.title or audit.document)}", *tables]).encode() + b"\n"
    return _stamp(body) + body
