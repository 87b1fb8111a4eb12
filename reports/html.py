"""The HTML report: one file that needs no network."""

from lemmacheck.reports import graph
from lemmacheck.reports.document import build_document
from lemmacheck.reports.mathml import to_mathml
from lemmacheck.reports.record import Record
from lemmacheck.reports.templating import TEMPLATES
from lemmacheck.reports.text import abridged, shortened

# A long text scrolls in a box of its own, so it can be kept whole.
_LONGEST_TEXT = 1_000_000


def render_html(record: Record) -> str:
    document = build_document(record, to_mathml, longest_text=_LONGEST_TEXT)
    return TEMPLATES.get_template("report.html").render(
        document=document,
        graphs=[(section, found) for section in document.sections if (found := graph.lay_out(section.entries))],
        node_size=(graph.NODE_WIDTH, graph.NODE_HEIGHT),
        abridged=abridged,
        shortened=shortened,
    )
