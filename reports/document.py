"""From the record to the content that the HTML and PDF reports share."""

from itertools import chain, islice
from typing import Any

import msgspec

from lemmacheck.reports import overview, wording
from lemmacheck.reports.content import CountView, Difference, Document, Node, Reference, Section
from lemmacheck.reports.entries import EntryWriter
from lemmacheck.reports.prose import Setter, Typesetter
from lemmacheck.reports.record import Origin, Record
from lemmacheck.reports.standing import Standing, standings
from lemmacheck.reports.sweeps import gather_sweeps
from lemmacheck.reports.text import abridged, printable

_MEANINGS = {
    "proved": "True and defined at every point that meets the givens, and there is such a point.",
    "proved, with a gap": "Proved, but a lemma that it uses, directly or not, is neither proved nor assumed.",
    "refuted": "False at an exact point that meets the givens.",
    "contradicted": "An experiment disagrees. This is not a disproof.",
    "ill-posed": "No point meets the givens, or the statement is undefined at one that does.",
    "error": "The check of this claim crashed.",
    "unknown": "Not decided, either way.",
    "supported": "An experiment agrees. This is not a proof.",
    "assumed": "Cited and not checked: taken on faith.",
    "ratio": "Measured over claimed. An upper bound fails above 1, and a lower bound below 1.",
    "margin": "The room to spare, given where a ratio would say nothing. Below 0 the bound fails.",
    "†": "The claim has a reduction, an argument in words that is taken on faith. The value is that of the formula "
    "which was checked, and need not be the quantity that the paper bounds.",
    "certified": "The values at a witness, or of a claim with no variables, in rigorous arithmetic.",
    "sampled": "The values at the tightest point that a search found. A tighter point may exist.",
    "estimated": "From seeded runs, with a confidence interval. The error rate is the chance that any of a claim's "
    "intervals misses the true value. In a plot, a band is the interval.",
}


def build_document(
    record: Record, typeset: Typesetter, *, longest_text: int, full: bool = True, most_entries: int | None = None
) -> Document:
    """It sets out the findings and, if it is `full`, the other claims too, up to `most_entries` in all.

    Every text in the result is printable, and abridged beyond `longest_text` characters."""
    plain = msgspec.structs.replace(
        record, claims=[msgspec.structs.replace(c, certificate=None) for c in record.claims]
    )
    record = msgspec.convert(_made_printable(msgspec.to_builtins(plain), longest_text), Record)
    everyone, papers = standings(record), dict[str, list[Standing]]()
    for standing in everyone:
        papers.setdefault(standing.claim.origin, []).append(standing)
    listings = {name: overview.listings(paper) for name, paper in papers.items()}
    wanted = dict.fromkeys(chain(*map(overview.leading, listings.values()), everyone if full else ()))
    every_anchor = _anchors(everyone, qualify=len(papers) > 1)
    anchors = {standing: every_anchor[standing] for standing in islice(wanted, most_entries)}
    setter, origins = Setter(typeset), {origin.name: origin for origin in record.origins}
    writer = EntryWriter(setter, anchors, terse=not full)
    rows = {standing: writer.row(standing) for standing in everyone}

    def section(origin: Origin) -> Section:
        paper, leading = papers[origin.name], dict.fromkeys(overview.leading(listings[origin.name]))
        return Section(
            title=setter.prose(origin.title) or [origin.name or "Claims"],
            name=origin.name * bool(origin.title),
            summary=setter.prose(origin.note),
            headline=wording.headline([standing.claim.verdict for standing in paper]),
            groups=[overview.group(listing, writer) for listing in listings[origin.name]],
            findings=[writer.entry(each) for each in leading if each in anchors],
            others=[writer.entry(each) for each in paper if each in anchors and each not in leading],
            rows=[rows[each] for each in paper if not each.claim.swept],
        )

    chosen = [origins.get(name, Origin(name=name)) for name in papers]
    sections, is_named = list(map(section, chosen)), len(chosen) == 1 and bool(chosen[0].title or chosen[0].name)
    title = (chosen[0].title or chosen[0].name) if is_named else "Verification report"
    is_clean = not any(listings.values())
    return Document(
        title=title,
        heading=sections[0].title if is_named else [title],
        provenance=_provenance(record),
        headline=wording.headline([claim.verdict for claim in record.claims]),
        gate=wording.gate(record),
        gate_tone="bad" if not record.passed else "good" if is_clean else "neutral",
        counts=[CountView(verdict, wording.TONES[verdict], count) for verdict, count in wording.tally(record).items()],
        changes=_differences(record, {(s.claim.origin, s.claim.id): anchor for s, anchor in anchors.items()}),
        sweeps=gather_sweeps([(standing.claim, row) for standing, row in rows.items()], setter),
        sections=sections,
        dependencies=[_nodes(paper, writer) for paper in papers.values()],
        left_out=len(everyone) - len(anchors),
        glossary=_glossary(everyone),
    )


def _provenance(record: Record) -> str:
    claims, checker = wording.counted(len(record.claims), "claim"), f"lemmacheck {record.version}".strip()
    seconds = wording.duration(sum(claim.seconds for claim in record.claims))
    return f"{claims} checked by {checker} in {seconds}, with seed {record.seed}. {wording.unchecked(record)}".strip()


def _glossary(everyone: list[Standing]) -> dict[str, str]:
    terms = {standing.label for standing in everyone}
    for claim in (standing.claim for standing in everyone):
        for comparison in filter(None, (outcome.comparison for outcome in (claim, *claim.links))):
            terms |= {"ratio", "margin", comparison.basis, "†" * bool(claim.reduction)}
    return {term: meaning for term, meaning in _MEANINGS.items() if term in terms}


def _nodes(paper: list[Standing], writer: EntryWriter) -> list[Node]:
    uses = {use.id: use for standing in paper for use in standing.uses}
    nodes = [Node(writer.used(use), [], [], use.broken) for use in uses.values() if not use.lemma]
    for each in paper:
        if each.uses or each.claim.id in uses:
            title = writer.setter.prose(each.claim.title)
            nodes.append(Node(writer.reference(each), title, [use.id for use in each.uses], each.is_broken))
    return nodes


def _made_printable(data: Any, limit: int) -> Any:
    if isinstance(data, str):
        return printable(abridged(data, limit))
    if isinstance(data, dict):
        return {_made_printable(key, limit): _made_printable(value, limit) for key, value in data.items()}
    if isinstance(data, list) and data and isinstance(data[0], str | dict):
        return [_made_printable(item, limit) for item in data]
    return data


def _anchors(everyone: list[Standing], *, qualify: bool) -> dict[Standing, str]:
    """Fragments that are distinct, and that stay the same from run to run so that links to them last."""
    anchors: dict[str, Standing] = {}
    for number, standing in enumerate(everyone, 1):
        name = f"{standing.claim.origin}-{standing.claim.id}" if qualify else standing.claim.id
        anchor = "claim-" + "".join(char if char.isascii() and char.isalnum() else "-" for char in name[-120:])
        anchors[f"{anchor}_{number}" if anchor in anchors else anchor] = standing
    return {standing: anchor for anchor, standing in anchors.items()}


def _differences(record: Record, anchors: dict[tuple[str, str], str]) -> list[Difference] | None:
    if record.baseline is None:
        return None
    return [
        Difference(Reference(c.id, anchors.get((c.origin, c.id), ""), c.kind, wording.change_tone(c)), c.detail)
        for c in record.baseline.changes
    ]
