"""The HTML report: one file that needs no network."""

from lemmacheck.reports import graph
from lemmacheck.reports.document import build_document
from lemmacheck.reports.mathml import to_mathml
from lemmacheck.reports.record import Record
from lemmacheck.reports.templating import TEMPLATES
from lemmacheck.reports.text import abridged, shortened

# A long text scrolls in a box of its own, so it can be kept whole.
_LONGEST_TEXT = 1_000_000
# A browser lays out no folded claim, which keeps a long report quick and every link exact.
_MOST_UNFOLDED = 120


def render_html(record: Record) -> str:
    document = build_document(record, to_mathml, longest_text=_LONGEST_TEXT)
    return TEMPLATES.get_template("report.html").render(
        document=document,
        graphs=[
            (section, graph.lay_out(nodes))
            for section, nodes in zip(document.sections, document.dependencies, strict=True)
            if nodes
        ],
        most_unfolded=_MOST_UNFOLDED,
        row_height=graph.ROW,
        abridged=abridged,
        shortened=shortened,
    )
