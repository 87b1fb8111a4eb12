"""Reasons and ranges beside a row. A reason, unlike a condition, does not change what is claimed."""

import re
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.tex.decorations import without_fonts
from lemmacheck.verify.trusted.claims.tex.rows import RANGE, TEXT, trimmed

_WORDS = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*"
_CITATION = r"\\(?:eq|c|C|auto)?ref\s*\{[^{}]*\}"
_ENDING = re.compile(
    rf"(?P<apart>(?:&|\\q?quad)\s*)?(?P<opener>[(\[]\s*)?(?:{TEXT}(?P<words>{_WORDS})\}}|(?P<cited>{_CITATION}))"
    r"\s*(?(opener)[)\]])[.,]?\s*$"
)
_GIVES_A_REASON = re.compile(r"[\s(\[~]*(?:by|using|from|since|because|due to|via|see|cf)\b", re.IGNORECASE)
_QUALIFIES = re.compile(
    r"\b(?:if|for|when|whenever|where|assum\w+|provided|unless|only|otherwise|large|small|almost|probability|mod|law"
    r"|dist\w*|approx\w*|asympt\w*|up to|eventually|false|wrong|a\.[se]|w\.h\.p|w\.p|whp|iid|st|lr|cx|icx|sd|d)\b|[?!]",
    re.IGNORECASE,
)


class Reason(NamedTuple):
    start: int
    text: str


def reason_in(row: str) -> Reason | None:
    """The reason that ends a row: words such as "by ...", or else a bracketed name or a citation that stands apart."""
    if not (found := _ENDING.search(row)):
        return None
    words = (found["words"] or found["cited"] or "").strip()
    is_bracketed = found["opener"] or found["cited"] or words[:1] in ("(", "[")
    is_name = found["apart"] and is_bracketed and not re.search("[$<>=]", words) and not _QUALIFIES.search(words)
    return Reason(found.start(), words) if is_name or _GIVES_A_REASON.match(words) else None


def is_reason(mark: str, relation: str) -> bool:
    """Whether what stands over a relation only says why it holds, as (a) does, and d or ? does not."""
    words = " ".join(re.sub(r"\\(?:text[a-z]*|mathrm|mbox)\b|[{}]", " ", mark).split())
    if re.fullmatch(r"\([^()<>=]*\)", without_fonts(mark)) or re.search(_CITATION, mark):
        return relation != r"\sim"
    is_in_words = re.search(TEXT, mark) or re.fullmatch(r"[\d.]+|[A-Z]\d+|\*|\\(?:star|dagger)", words)
    return bool(is_in_words) and not re.search("[$<>=]", words) and not _QUALIFIES.search(words)


def range_in(text: str) -> re.Match[str] | None:
    """The words that start a range, after a formula and outside its cases and groups."""
    depth = 0
    for found in re.finditer(rf"(?P<range>{RANGE})|(?P<opens>\\begin\b|\{{)|(?P<closes>\\end\b|\}})|\\.", text):
        depth += bool(found["opens"]) - bool(found["closes"])
        if found["range"] and not depth:
            return found if trimmed(text[: found.start()]) else None
    return None
