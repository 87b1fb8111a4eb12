"""The PDF report of an audit."""

from lemmacheck.reports.audit.content import view_of
from lemmacheck.reports.audit.record import Audit
from lemmacheck.reports.pdf import typeset
from lemmacheck.reports.typst_math import to_typst


def render_pdf(audit: Audit) -> bytes:
    view = view_of(audit, to_typst)
    return typeset("audit.typ", view.formulas(), audit=view)
