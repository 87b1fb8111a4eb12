"""An audit as JSON, and back."""

from pathlib import Path

import msgspec

from lemmacheck.reports.audit.record import AUDIT_FORMAT, Audit
from lemmacheck.reports.storage import RecordError, decoded, indented


def render_json(audit: Audit) -> bytes:
    return indented(audit) + b"\n"


def load_audit(path: Path) -> Audit:
    def decode(data: bytes) -> Audit:
        found = msgspec.json.decode(data, type=Audit)
        if found.audit_format != AUDIT_FORMAT:
            raise RecordError(f"{path}: the audit has format {found.audit_format}; upgrade lemmacheck")
        return found

    return decoded(path, decode, "an audit's JSON")
