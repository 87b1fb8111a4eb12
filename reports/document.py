"""From the record to the content that the HTML and PDF reports share."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from lemmacheck.reports import latex, wording
from lemmacheck.reports.content import (
    Cell,
    Check,
    CountView,
    Difference,
    Document,
    EntryView,
    Figures,
    Formula,
    Reference,
    RelationView,
    Section,
    StepView,
    TraitView,
)
from lemmacheck.reports.plot import draw_outcome, draw_plot
from lemmacheck.reports.record import Best, ClaimResult, Comparison, Origin, Outcome, Record, Runs
from lemmacheck.reports.standing import LemmaUse, Standing, findings, standings
from lemmacheck.reports.sweeps import gather_sweeps
from lemmacheck.reports.text import abridged, printable

Typesetter = Callable[[str], str | None]

_MOST_REFERENCES = 12
_MARGINS = {
    "upper": "claimed − measured",
    "lower": "measured − claimed",
    "exact": "−|measured − claimed|",
    "range": "to the nearer end",
    "outside": "to what is excluded",
}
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
    "margin": "The room to spare, given where the claimed value is not positive. Below 0 the bound fails.",
    "certified": "The values at a witness, or of a claim with no variables, in rigorous arithmetic.",
    "sampled": "The values at the tightest point that a search found. A tighter point may exist.",
    "estimated": "From seeded runs, with a confidence interval. The error rate is the chance that any of a claim's "
    "intervals misses the true value. In a plot, a band is the interval.",
}


def build_document(record: Record, typeset: Typesetter, *, longest_text: int) -> Document:
    """Every text in the result is printable, and abridged beyond `longest_text` characters."""
    record = msgspec.convert(_made_printable(msgspec.to_builtins(record), longest_text), Record)
    everyone = standings(record)
    origins = {origin.name: origin for origin in record.origins}
    names = list(dict.fromkeys(claim.origin for claim in record.claims))
    writer = _EntryWriter(typeset, _anchors(everyone, qualify=len(names) > 1), name_origins=len(names) > 1)
    entries = {standing: writer.entry(standing) for standing in everyone}
    sections = {name: _section(origins.get(name, Origin(name=name))) for name in names}
    for standing, entry in entries.items():
        sections[standing.claim.origin].entries.append(entry)
    terms = {standing.label for standing in everyone}
    if any(check.figures for entry in entries.values() for check in (entry.check, *entry.links)):
        terms |= {"ratio", "margin", "certified", "sampled"}
    if any(claim.experiment for claim in record.claims):
        terms.add("estimated")
    claims = wording.counted(len(everyone), "claim")
    checker = f"lemmacheck {record.version}".strip()
    seconds = wording.duration(sum(claim.seconds for claim in record.claims))
    left_out = f". {unchecked}" if (unchecked := wording.unchecked(record)) else ""
    return Document(
        title=sections[names[0]].title if len(names) == 1 and names[0] else "Verification report",
        provenance=f"{claims} checked by {checker} in {seconds}, with seed {record.seed}{left_out}",
        passed=record.passed,
        changes=_differences(record, {(s.claim.origin, s.claim.id): entry.ref.anchor for s, entry in entries.items()}),
        sweeps=gather_sweeps(record.claims, list(entries.values())),
        gate=wording.gate(record),
        counts=[CountView(verdict, wording.TONES[verdict], count) for verdict, count in wording.tally(record).items()],
        findings=[entries[standing] for standing in findings(everyone)],
        sections=list(sections.values()),
        glossary={term: meaning for term, meaning in _MEANINGS.items() if term in terms},
    )


class _EntryWriter:
    def __init__(self, typeset: Typesetter, anchors: dict[Standing, str], *, name_origins: bool) -> None:
        self._typeset = typeset
        self._anchors = anchors
        self._name_origins = name_origins

    def entry(self, standing: Standing) -> EntryView:
        claim = standing.claim
        check, links = self._check(claim), [self._check(link) for link in claim.links]
        wrong_link, _ = wording.first_wrong_link(claim) or (0, None)
        # LaTeX that does not pair off with the givens could hide one of them.
        given_latex = claim.given_latex if len(claim.given_latex) >= len(claim.given) else [""] * len(claim.given)
        given = claim.given + [""] * (len(given_latex) - len(claim.given))
        remedies = _relations(
            {
                "Repaired by": map(self._reference, standing.repaired_by),
                "Gaps": map(self._used, standing.gaps),
            }
        )
        lemmas = [self._used(use) for use in standing.uses]
        others: dict[str, Iterable[Reference]] = {
            "Repairs": [self._used(LemmaUse(claim.repairs, standing.repairs, broken=False))] if claim.repairs else [],
            "Uses": lemmas,
            "Taken on faith": map(self._reference, standing.assumptions),
            "Reductions in": map(self._reference, standing.reductions),
        }
        return EntryView(
            ref=self._reference(standing),
            title=claim.title,
            origin=wording.whereabouts(claim) or claim.origin * self._name_origins,
            passed=claim.passed,
            expectation=wording.expectation(claim),
            time=wording.duration(claim.seconds),
            statement=claim.statement,
            given=[self._formula(text, source) for text, source in zip(given, given_latex, strict=True)],
            definitions=[self._formula("", source) for source in claim.definitions_latex],
            constants=wording.unknowns(claim),
            properties=[
                TraitView(self._formula(known.text, known.latex), wording.reading(known)) for known in claim.properties
            ],
            check=check,
            runs=_run_cells(claim.experiment) if claim.experiment else [],
            plots=list(filter(None, map(draw_plot, claim.plots))),
            links=links,
            blame=wording.link_blame(claim).capitalize(),
            wrong_link=wrong_link,
            lead=_lead(check, links[wrong_link - 1] if wrong_link else check),
            best=_best_cells(claim.best) if claim.best else [],
            repair=" ".join(wording.remedies(claim)),
            relations=remedies + _relations(others),
            remedies=remedies,
            faith=_cells({"Reduction": claim.reduction, "Cited": claim.cite}),
            facts=_facts(claim),
            reproduce=claim.reproduce,
            lemmas=lemmas,
        )

    def _check(self, outcome: Outcome) -> Check:
        witness = wording.assignments(outcome.witness or {})
        return Check(
            verdict=outcome.verdict,
            tone=wording.TONES[outcome.verdict],
            show=self._formula(outcome.show, outcome.show_latex) if outcome.show or outcome.show_latex else None,
            reason=outcome.reason,
            witness=self._formula(witness, outcome.witness_latex) if witness or outcome.witness_latex else None,
            argument=[
                StepView(min((len(step) - len(step.lstrip(" "))) // 2, 8), step.strip()) for step in outcome.argument
            ],
            figures=_figures(outcome.comparison) if outcome.comparison else None,
            plot=draw_outcome(outcome),
        )

    def _formula(self, text: str, source: str) -> Formula:
        pieces = [self._typeset(piece) or "" for piece in latex.pieces(source)]
        return Formula(text or source, pieces if all(pieces) else [])

    def _reference(self, standing: Standing) -> Reference:
        return Reference(standing.claim.id, self._anchors[standing], standing.label, standing.tone)

    def _used(self, use: LemmaUse) -> Reference:
        if use.lemma:
            return self._reference(use.lemma)
        return Reference(use.id, "", "not in this report", "open" if use.broken else "neutral")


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


def _section(origin: Origin) -> Section:
    return Section(origin.title or origin.name or "Claims", origin.name, origin.note, [])


def _relations(named: dict[str, Iterable[Reference]]) -> list[RelationView]:
    listed = {name: list(claims) for name, claims in named.items()}
    return [
        RelationView(name, claims[:_MOST_REFERENCES], len(claims[_MOST_REFERENCES:]))
        for name, claims in listed.items()
        if claims
    ]


def _lead(own: Check, link: Check) -> Check:
    return msgspec.structs.replace(
        own,
        reason=own.reason or link.reason,
        witness=own.witness or link.witness,
        figures=own.figures or link.figures,
        argument=[],
        plot="",
    )


def _figures(comparison: Comparison) -> Figures:
    claimed, measured = (
        Cell(name, figure.text, wording.enclosure(figure.lower, figure.upper))
        for name, figure in ((wording.claimed_name(comparison), comparison.claimed), ("measured", comparison.measured))
    )
    name, value = wording.closeness(comparison)
    closeness = Cell(name, value, "measured / claimed" if comparison.ratio else _MARGINS[comparison.bound])
    places = (("for", comparison.quantity), ("at", wording.assignments(comparison.point)))
    where = " ".join(f"{word} {place}" for word, place in places if place)
    remark = f"estimated in {measured.detail} {where}".strip() if comparison.basis == "estimated" else comparison.basis
    return Figures(claimed, measured, closeness, comparison.basis, where, remark)


def _best_cells(best: Best) -> list[Cell]:
    printed = [Cell(f"printed {best.name}", best.printed, "")] if best.printed else []
    enclosure = wording.enclosure(best.lower, best.upper)
    return [*printed, Cell(f"{best.side} {best.name}, certified", enclosure, wording.closed_form(best))]


def _run_cells(runs: Runs) -> list[Cell]:
    named = {
        "Measured": [wording.statistic_line(each, runs.seeds) for each in runs.statistics],
        "Sample": [wording.sample_line(runs)],
        "Protocol": wording.protocol_lines(runs),
    }
    return [Cell("" if k else name, line, "") for name, lines in named.items() for k, line in enumerate(lines)]


def _facts(claim: ClaimResult) -> list[Cell]:
    return _cells(
        {
            "Note": claim.note,
            "Source": claim.source,
            "File": wording.whereabouts(claim),
            "Tags": ", ".join(claim.tags),
            "Trusted": "; ".join(claim.trusted),
        }
    )


def _cells(named: dict[str, str]) -> list[Cell]:
    return [Cell(name, value, "") for name, value in named.items() if value]
