"""One claim of a record as content: set out, as a row of a table, or in a line."""

from collections.abc import Iterable, Mapping

from lemmacheck.reports import wording
from lemmacheck.reports.content import (
    ArgumentStep,
    Cell,
    Check,
    EntryView,
    Figures,
    Formula,
    Mention,
    Passage,
    Prose,
    Reference,
    RelationView,
    RepairView,
    RowView,
    TraitView,
)
from lemmacheck.reports.plot import pictured, pictured_outcome
from lemmacheck.reports.prose import Setter, opening
from lemmacheck.reports.record import Best, ClaimResult, Comparison, Outcome, Runs
from lemmacheck.reports.standing import LemmaUse, Standing

_MOST_REFERENCES = 12
_DEEPEST_STEP, _MOST_UNFOLDED = 8, 14
_MARGINS = {
    "upper": "claimed − value",
    "lower": "value − claimed",
    "exact": "−|value − claimed|",
    "range": "to the nearer end",
    "outside": "to what is excluded",
}


class EntryWriter:
    """`anchors` has the claims that the report sets out. A `terse` entry leaves out how its verdict was reached."""

    def __init__(self, setter: Setter, anchors: Mapping[Standing, str], *, terse: bool) -> None:
        self.setter, self._anchors, self._terse = setter, anchors, terse

    def reference(self, standing: Standing) -> Reference:
        return Reference(standing.claim.id, self._anchors.get(standing, ""), standing.label, standing.tone)

    def used(self, use: LemmaUse) -> Reference:
        if use.lemma:
            return self.reference(use.lemma)
        return Reference(use.id, "", "not in this report", "open" if use.broken else "neutral")

    def mention(self, standing: Standing, points: int) -> Mention:
        """It stands for that many points of its sweep."""
        claim = standing.claim
        show = self.setter.optional(claim.show, claim.show_latex) if len(claim.show) < 200 else None
        says: Prose = (
            self.setter.prose(opening(words)) if (words := claim.note or claim.statement) else [*filter(None, [show])]
        )
        remarks = (
            standing.expectation * (not standing.passed),
            f"and at {wording.counted(points - 1, 'more point')}" * (points > 1),
            "by a reduction" * bool(claim.reduction),
            "repaired" * any(repair.label == "proved" for repair in standing.repaired_by),
        )
        return Mention(self.reference(standing), self.setter.prose(claim.title), says, ", ".join(filter(None, remarks)))

    def row(self, standing: Standing) -> RowView:
        claim, remarks = standing.claim, {}
        if standing not in self._anchors:
            remarks = {"Note": claim.note, "Reduction": claim.reduction} if standing.is_finding else {}
            remarks |= {"Gaps": ", ".join(gap.id for gap in standing.gaps), "Cited": claim.cite}
        comparison = wording.leading_comparison(claim)
        return RowView(
            ref=self.reference(standing),
            title=self.setter.prose(claim.title),
            passed=standing.passed,
            expectation=standing.expectation,
            figures=_figures(claim, comparison) if comparison else None,
            remarks=self._passages(remarks),
        )

    def entry(self, standing: Standing) -> EntryView:
        claim, setter = standing.claim, self.setter
        wrong_link, _ = wording.first_wrong_link(claim) or (0, None)
        repaired = [LemmaUse(claim.repairs, standing.repairs, broken=False)] if claim.repairs else []
        relations: dict[str, Iterable[Reference]] = {
            "Gaps": map(self.used, standing.gaps),
            "Repairs": map(self.used, repaired),
            "Uses": map(self.used, standing.uses),
            "Taken on faith": map(self.reference, standing.assumptions),
            "Reductions in": map(self.reference, standing.reductions),
        }
        facts = {"Source": claim.source, "File": wording.whereabouts(claim), "Tags": ", ".join(claim.tags)}
        return EntryView(
            ref=self.reference(standing),
            title=setter.prose(claim.title),
            passed=standing.passed,
            expectation=standing.expectation,
            weight=claim.weight or "",
            time=wording.duration(claim.seconds),
            note=setter.prose(claim.note),
            statement=setter.prose(claim.statement),
            given=self._givens(claim),
            definitions=[setter.formula("", source) for source in claim.definitions_latex],
            constants=wording.unknowns(claim),
            properties=[
                TraitView(setter.formula(each.text, each.latex), wording.reading(each)) for each in claim.properties
            ],
            check=self._check(claim, claim, standing.tone),
            runs=_run_cells(claim.experiment) if claim.experiment else [],
            plots=[] if self._terse else list(filter(None, map(pictured, claim.plots))),
            links=[self._check(claim, link, wording.TONES[link.verdict]) for link in claim.links],
            wrong_link=wrong_link,
            best=_best_cells(claim.best) if claim.best else [],
            repair=" ".join(wording.remedies(claim)),
            repaired_by=list(map(self._repair, standing.repaired_by[:_MOST_REFERENCES])),
            relations=_relations(relations),
            faith=self._passages({"Reduction": claim.reduction, "Cited": claim.cite}),
            facts=[Cell(name, value, "") for name, value in facts.items() if value],
            trusted=[] if self._terse else claim.trusted,
            reproduce=claim.reproduce,
        )

    def _passages(self, named: Mapping[str, str]) -> list[Passage]:
        return [Passage(name, self.setter.prose(words)) for name, words in named.items() if words]

    def _givens(self, claim: ClaimResult) -> list[Formula]:
        # LaTeX that does not pair off with the givens could hide one of them.
        sources = claim.given_latex if len(claim.given_latex) >= len(claim.given) else [""] * len(claim.given)
        texts = claim.given + [""] * (len(sources) - len(claim.given))
        return list(map(self.setter.formula, texts, sources))

    def _repair(self, standing: Standing) -> RepairView:
        claim = standing.claim
        is_new = standing.repairs is None or claim.given != standing.repairs.claim.given
        show = self.setter.optional(claim.show, claim.show_latex)
        return RepairView(self.reference(standing), self.setter.prose(claim.title), show, self._givens(claim) * is_new)

    def _check(self, claim: ClaimResult, outcome: Outcome, tone: str) -> Check:
        is_spare = self._terse and outcome is not claim and outcome.verdict == "proved"
        is_repeated = outcome is claim and any(link.comparison == claim.comparison for link in claim.links)
        comparison = None if is_spare or is_repeated else outcome.comparison
        return Check(
            verdict=outcome.verdict,
            tone=tone,
            show=self.setter.optional(outcome.show, outcome.show_latex),
            reason=[] if is_spare else self.setter.either(outcome.reason, outcome.reason_latex),
            witness=self.setter.optional(wording.assignments(outcome.witness or {}), outcome.witness_latex),
            argument=[] if self._terse else self._steps(outcome),
            figures=_figures(claim, comparison) if comparison else None,
            plot=None if is_spare else pictured_outcome(outcome, "formula" if claim.reduction else "measured"),
        )

    def _steps(self, outcome: Outcome) -> list[ArgumentStep]:
        """The record's indented lines as a tree. A long argument starts with its inner steps folded."""
        lines = outcome.argument
        typeset = outcome.argument_latex if len(outcome.argument_latex) == len(lines) else [""] * len(lines)
        levels: list[list[ArgumentStep]] = [[]]
        for line, source in zip(lines, typeset, strict=True):
            depth = min((len(line) - len(line.lstrip(" "))) // 2, len(levels) - 1, _DEEPEST_STEP)
            step = ArgumentStep(self.setter.either(line.strip(), source.strip()), [], len(lines) <= _MOST_UNFOLDED)
            levels[depth].append(step)
            levels[depth + 1 :] = [step.steps]
        return levels[0]


def _relations(named: dict[str, Iterable[Reference]]) -> list[RelationView]:
    listed = {name: list(claims) for name, claims in named.items()}
    return [
        RelationView(name, claims[:_MOST_REFERENCES], len(claims[_MOST_REFERENCES:]))
        for name, claims in listed.items()
        if claims
    ]


def _figures(claim: ClaimResult, comparison: Comparison) -> Figures:
    names = wording.claimed_name(comparison), wording.measured_name(claim)
    claimed, measured = (
        Cell(name, figure.text, wording.enclosure(figure.lower, figure.upper))
        for name, figure in zip(names, (comparison.claimed, comparison.measured), strict=True)
    )
    name, value = wording.closeness(comparison)
    closeness = Cell(name, value, "value / claimed" if name == "ratio" else _MARGINS[comparison.bound])
    point = {name: value for name, value in comparison.point.items() if name not in claim.computed}
    places = (("for", comparison.quantity), ("at", wording.assignments(point)))
    where = " ".join(f"{word} {place}" for word, place in places if place)
    if point and any(comparison.point == each.witness for each in (claim, *claim.links)):
        where = "at the witness"
    sign = wording.sign(comparison)
    return Figures(claimed, measured, closeness, sign, bool(claim.reduction), comparison.basis, where)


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
