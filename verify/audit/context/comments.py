"""What a `% lemmacheck:` comment says to an audit."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lemmacheck.verify.audit.context.model import Fact, LatexRelation, PlacedFact, SourcePlace
from lemmacheck.verify.audit.context.prose import relations_of
from lemmacheck.verify.audit.outline.model import DisplayBlock

_CLAUSE = re.compile(r"\s*(?:(dismiss)\b[\s:]*(.*)|(given|define|read)\b[\s:]*((?:\\.|[^;])*)|(?:\\.|[^;])*);?")
_READING = re.compile(r"\$([^$]+)\$\s+as\s+\$([^$]*)\$")


class Corrections(NamedTuple):
    facts: list[PlacedFact]
    readings: list[tuple[str, str]]
    dismissals: dict[int, str]  # the reason, by the comment's line
    complaints: list[str]

    def applied(self, relations: Iterable[LatexRelation]) -> tuple[LatexRelation, ...]:
        def corrected(latex: str) -> str:
            for written, meant in self.readings:
                latex = re.sub(r"\s*".join(map(re.escape, written.replace(" ", ""))), lambda _: meant, latex)  # noqa: B023
            return latex

        return tuple(each._replace(left=corrected(each.left), right=corrected(each.right)) for each in relations)


def corrections_of(block: DisplayBlock) -> Corrections:
    """Other directives are for `check`, and are passed over."""
    found = Corrections([], [], {}, [])
    for remark in block.directives:
        place = SourcePlace(block.file, remark.line)
        for dismiss, reason, keyword, text in _CLAUSE.findall(remark.text):
            stated = relations_of(_as_latex(text)) if keyword in ("given", "define") else []
            if dismiss:
                found.dismissals[remark.line] = reason.strip() or "no reason is given"
            elif keyword == "read" and (reading := _READING.fullmatch(text.strip())):
                found.readings.append((reading[1], f" {reading[2]} "))
            elif stated:
                is_given = keyword == "given"
                facts = (Fact(each, "assumption" if is_given else "definition", True, True) for each in stated)
                found.facts.extend(PlacedFact(fact, place) for fact in facts)
            elif keyword:
                example = r"read $a/bc$ as $a/(bc)$" if keyword == "read" else rf"{keyword} $x = 2y$"
                found.complaints.append(f"{block.file}:{remark.line}: this comment is not read; write {example}")
    return found


def _as_latex(text: str) -> str:
    for plain, command in (
        ("<=", r"\le "),
        (">=", r"\ge "),
        ("==", "="),
        ("!=", r"\ne "),
        (" in ", r" \in "),
        ("$", ""),
    ):
        text = text.replace(plain, command)
    return text
