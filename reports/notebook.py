"""Results as a fragment of HTML for Jupyter, with no script, and with styles that reach nothing else on the page."""

from lemmacheck.reports.document import build_document
from lemmacheck.reports.mathml import to_mathml
from lemmacheck.reports.record import Record
from lemmacheck.reports.templating import TEMPLATES
from lemmacheck.reports.text import abridged, shortened

_LONGEST_TEXT = 6000
_MOST_IN_FULL = 5  # claims; a longer record shows its findings and a table


def render_notebook(record: Record) -> str:
    full = len(record.claims) <= _MOST_IN_FULL
    return TEMPLATES.get_template("notebook.html").render(
        document=build_document(record, to_mathml, longest_text=_LONGEST_TEXT, full=full),
        several=len(record.claims) != 1,
        abridged=abridged,
        shortened=shortened,
    )
