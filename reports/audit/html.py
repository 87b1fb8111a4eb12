"""The HTML report of an audit: one file that needs no network."""

from lemmacheck.reports.audit.content import view_of
from lemmacheck.reports.audit.record import Audit
from lemmacheck.reports.mathml import to_mathml
from lemmacheck.reports.templating import TEMPLATES
from lemmacheck.reports.text import abridged, shortened


def render_html(audit: Audit) -> str:
    template = TEMPLATES.get_template("audit.html")
    return template.render(audit=view_of(audit, to_mathml), abridged=abridged, shortened=shortened)
