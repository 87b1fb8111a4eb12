"""The PDF report, set by Typst. The content reaches the template as data, so users' text is never read as markup."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar, cast

import msgspec
import typst
from msgspec.structs import replace

from lemmacheck.reports.content import Document, Formula
from lemmacheck.reports.document import build_document
from lemmacheck.reports.record import Record
from lemmacheck.reports.standing import findings, standings
from lemmacheck.reports.templating import FOLDER
from lemmacheck.reports.typst_math import to_typst

T = TypeVar("T")
# About a page and a half; the JSON record has the rest.
_LONGEST_TEXT = 6000
# Typst holds every page in memory, at a megabyte a claim. The others have their rows in the tables.
_MOST_ENTRIES = 1000
_TRIAL = b'#for piece in json(bytes(sys.inputs.pieces)) { context { let _ = measure(eval(piece, mode: "math")) } }'


def render_pdf(record: Record) -> bytes:
    document = build_document(_without_unseen_parts(record), to_typst, longest_text=_LONGEST_TEXT)
    everyone = (entry.ref.anchor for section in document.sections for entry in section.entries)
    in_full = dict.fromkeys(sorted(_in_full((entry.ref.anchor for entry in document.findings), everyone)))
    return typeset("report.typ", _formulas(document), document=document, in_full=in_full)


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


def _in_full(found: Iterable[T], everyone: Iterable[T]) -> set[T]:
    return set(islice(dict.fromkeys(chain(found, everyone)), _MOST_ENTRIES))


def _without_unseen_parts(record: Record) -> Record:
    """Drawing and typesetting them would take most of the time."""
    everyone = standings(record)
    kept = _in_full(findings(everyone), everyone)
    claims = [
        each.claim
        if each in kept
        else replace(each.claim, plot=None, plots=[], argument=[], show_latex="", given_latex=[], certificate=None)
        for each in everyone
    ]
    return replace(record, claims=claims)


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


def _formulas(document: Document) -> Iterator[Formula]:
    for section in document.sections:
        for entry in section.entries:
            yield from (*entry.given, *entry.definitions)
            for check in (entry.check, *entry.links):
                yield from filter(None, (check.show, check.witness))
