"""The PDF report, set by Typst. The content reaches the template as data, so users' text is never read as markup."""

from collections.abc import Iterable
from typing import cast

import msgspec
import typst

from lemmacheck.reports.content import Formula, formulas_in
from lemmacheck.reports.document import build_document
from lemmacheck.reports.record import Record
from lemmacheck.reports.templating import FOLDER
from lemmacheck.reports.typst_math import to_typst

# About a page and a half; the JSON record has the rest.
_LONGEST_TEXT = 6000
# Typst holds every page in memory, at a megabyte a claim. The others have their rows in the tables.
_MOST_ENTRIES = 1000
_FEW_CLAIMS = 12  # so many are set out whether or not the full report is asked for
_TRIAL = b'#for piece in json(bytes(sys.inputs.pieces)) { context { let _ = measure(eval(piece, mode: "math")) } }'


def render_pdf(record: Record, *, full: bool = False) -> bytes:
    """It sets out the findings, and lists the other claims in a table. The `full` report sets out those too."""
    full = full or len(record.claims) <= _FEW_CLAIMS
    document = build_document(record, to_typst, longest_text=_LONGEST_TEXT, full=full, most_entries=_MOST_ENTRIES)
    return typeset("report.typ", formulas_in(document), document=document, full=full)


def typeset(template: str, formulas: Iterable[Formula], **inputs: object) -> bytes:
    """The formulas are those that the inputs hold."""
    compiler, source = typst.Compiler(root=FOLDER), (FOLDER / template).read_bytes()
    try:
        return _run(compiler, source, **inputs)
    except typst.TypstError:
        # Typst cannot catch an error, so the formulas that it rejects are found from outside and shown as text.
        formulas = list(formulas)
        rejected = _rejected(compiler, sorted({piece for formula in formulas for piece in formula.pieces}))
        for formula in formulas:
            if rejected.intersection(formula.pieces):
                formula.pieces = []
        return _run(compiler, source, **inputs)


def _run(compiler: typst.Compiler, source: bytes, **inputs: object) -> bytes:
    encoded = {name: msgspec.json.encode(value).decode() for name, value in inputs.items()}
    return cast(bytes, compiler.compile(source, format="pdf", sys_inputs=encoded, pdf_tags=False))


def _rejected(compiler: typst.Compiler, pieces: list[str]) -> set[str]:
    try:
        _run(compiler, _TRIAL, pieces=pieces)
    except typst.TypstError:
        if len(pieces) <= 1:
            return set(pieces)
        middle = len(pieces) // 2
        return _rejected(compiler, pieces[:middle]) | _rejected(compiler, pieces[middle:])
    return set()
