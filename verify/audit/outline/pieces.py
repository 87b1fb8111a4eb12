"""Cuts a display at its gaps, commas and words, and guesses what each piece is: formula, range or reason."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lemmacheck.verify.audit.outline.marks import Mark, outermost_marks
from lemmacheck.verify.trusted.claims.tex.decorations import RELATION
from lemmacheck.verify.trusted.claims.tex.rows import CONNECTIVE, SPACE, trimmed

_RANGE_WORDS = re.compile(
    r"[\s~,(]*(?:and\s+)?(?:for\s+(?:all|every|any|each)|for|whenever|if|when|provided(?: that)?|as long as|assuming"
    r"|given|on)\b[\s~]*",
    re.IGNORECASE,
)
_WHERE = re.compile(r"[\s~,(]*(?:where|with|s\.t\.|such that|subject to)[\s~]*")
_AND = re.compile(r"[\s~,]*(?:and|or|but|while|then|so|hence|thus|i\.e\.)?[\s~,.;]*")
_PROSE = re.compile(
    r"^[\s~,.(\[]|[\s~,.:]$|^(?i:m..imi[sz]e)$|\w[\s~]+\w|\$|\\\w*ref|^(?:and|or|if|for|where|with|by|a\.s\.?)$"
)
_OPERATOR = r"(?:[-+*/]|\\(?:cdot|times|pm|otimes|wedge|vee)(?![A-Za-z]))"
_STARTS_OPEN = re.compile(rf"{SPACE}*(?:{RELATION}|{_OPERATOR}|\\(?:to|rightarrow)\b)")
_STARTS_WITH_RELATION = re.compile(rf"{SPACE}*(?:{RELATION}|\\(?:to|rightarrow)\b)")
_ENDS_OPEN = re.compile(rf"(?:{RELATION}|(?<![_^]){_OPERATOR}){SPACE}*$")
_NAME = r"\\?[A-Za-z]+(?:_\w|_\{\w+\})?'?"
_BOUNDS_A_NAME = re.compile(
    rf"{SPACE}*(?:[-\d./]+\s*(?:<|\\leq?(?:slant)?)\s*)?{_NAME}(?:\s*,\s*{_NAME})*\s*"
    r"(?:[<>]|\\(?:[lg]eq?(?:slant)?|in|neq?)(?![A-Za-z])|=[^=]*(?:dots|\.\.\.))"
)
_COUNTS = re.compile(rf"{SPACE}*{_NAME}\s*=\s*(?:[-+\w]+\s*,\s*){{1,4}}(?:\\[a-z]?dots|\.\.)")
_ITEM = re.compile(rf"{SPACE}*(?:\((?:i{{1,3}}|iv)\)|\d\.){SPACE}*")  # the number of a formula in a list
_LEADING = re.compile(rf"(?:{SPACE}|[,;])*")
_LONGEST_RANGE = 60  # characters, for one that no word announces
_TAIL = 80  # characters at the end of a piece that can show it to be unfinished

Role = Literal["formula", "more", "range", "reason", "implies", "iff", "where"]


class TokenSpan(NamedTuple):
    role: Role  # "more" goes on with the formula before it
    start: int
    end: int


class _Cut(NamedTuple):
    start: int
    end: int
    before: frozenset[str]  # the kinds of the marks that part it from the last
    has_relation: bool
    lead: str  # the kind of the mark that it starts with, if any
    heads_a_chain: bool = False  # whether the next row starts with a relation


def _words(text: str, start: int, end: int) -> str:
    return text[text.index("{", start) + 1 : end - 1]


def _cuts(text: str, marks: list[Mark]) -> Iterator[_Cut]:
    """The stretches between row ends, gaps, commas, connectives, prose, and the marks between pairs of columns."""
    start, before, has_relation, lead, inside, columns = 0, {"row"}, False, "", 0, 0
    for mark in [*marks, Mark("row", len(text), len(text))]:
        kind, is_first = mark.kind, not trimmed(text[start : mark.start])
        columns = 0 if kind == "row" else columns + (kind == "column")
        if mark.start < inside:
            continue
        if kind in ("relation", "bracket"):
            has_relation, lead = has_relation or kind == "relation", kind if is_first else lead
            inside = mark.end
            continue
        is_prose = kind == "words" and _PROSE.search(_words(text, mark.start, mark.end))
        if (kind == "column" and columns % 2) or (kind == "words" and not is_prose):
            lead = kind if is_first and kind == "words" else lead
            continue
        if not is_first:
            heads_a_chain = kind == "row" and _STARTS_WITH_RELATION.match(text, mark.end) is not None
            yield _Cut(start, mark.start, frozenset(before), has_relation, lead, heads_a_chain)
            before = set()
        start, has_relation, lead = mark.end, False, ""
        if kind in ("words", "connective"):
            yield _Cut(mark.start, mark.end, frozenset(before), False, "prose" if is_prose else kind)
            before = set()
        elif kind == "quantifier":
            start, lead = mark.start, kind
        else:
            before.add(kind)


def _of_prose(words: str) -> tuple[Role | None, Role | None]:
    """The role of the words themselves, and the role that they give to what follows them."""
    if found := _RANGE_WORDS.match(words):
        return ("range" if words[found.end() :].strip() else None), "range"
    if _WHERE.fullmatch(words):
        return None, "where"
    return (None, None) if _AND.fullmatch(words) else ("reason", "reason")


def _role(text: str, cut: _Cut, earlier: str, has_link: bool, announced: Role | None, last: Role | None) -> Role:
    """`earlier` is the last piece of the formula so far, and `has_link` says whether that formula has a relation."""
    own, starts_row = text[cut.start : cut.end], "row" in cut.before
    is_short = len(own.strip()) < _LONGEST_RANGE
    if cut.lead == "quantifier":
        return "range" if own.startswith(r"\forall") else "reason"
    if _ITEM.fullmatch(own) and not _ENDS_OPEN.search(earlier[-_TAIL:]):
        return "reason"
    if _STARTS_WITH_RELATION.match(own):
        return "more"
    if announced and not (announced == "range" and not has_link and cut.has_relation and last == "range"):
        return announced
    if not earlier:
        return "formula"
    if has_link and _COUNTS.match(text, cut.start):
        return "range"
    if _ENDS_OPEN.search(earlier[-_TAIL:]):
        return "more"
    if _STARTS_OPEN.match(own) and "comma" not in cut.before:
        starts_a_side = own.lstrip("& \n").startswith("-") and own.partition("&")[0].strip() and "&" in own
        return "formula" if has_link and cut.has_relation and starts_a_side else "more"
    if starts_row:
        is_a_side = (
            cut.heads_a_chain and cut.lead != "bracket" and not own.lstrip().startswith(("&", r"\left", r"\right"))
        )
        return "formula" if has_link and (cut.has_relation or is_a_side) else "more"
    if last == "range" and (not cut.has_relation or _BOUNDS_A_NAME.match(own)):
        return "range"
    if not has_link:
        return "more"
    if cut.lead == "bracket" and not cut.has_relation and (cut.before & {"column", "comma"} or is_short):
        inner = re.sub(r"^[\s&]*(?:\\left)?[(\[]", "", own)
        is_range = _BOUNDS_A_NAME.match(inner) or re.match(r"\s*\\(?:forall|text\{\s*(?:for|if)\b)", inner)
        return "range" if is_range else "reason"
    if cut.has_relation:
        return "range" if is_short and _BOUNDS_A_NAME.match(own) else "formula"
    if "comma" in cut.before:
        return "range" if is_short and re.fullmatch(rf"{SPACE}*{_NAME}{SPACE}*", own) else "reason"
    return "reason" if "column" in cut.before or cut.lead == "words" else "more"


def pieces_of(text: str) -> Iterator[TokenSpan]:
    """Of a display that has no decorations. What no piece covers is space, punctuation or a joining word."""
    earlier, has_link = "", False
    announced: Role | None = None
    last: Role | None = None
    for cut in _cuts(text, outermost_marks(text)):
        own = text[cut.start : cut.end]
        if "row" in cut.before and announced != "where":
            announced = None
        if cut.lead == "connective":
            role: Role | None = (
                "iff" if re.match(CONNECTIVE, own) and re.search("iff|(?i:leftright)", own) else "implies"
            )
            earlier, has_link, announced = "", False, None
        elif cut.lead == "prose":
            role, announced = _of_prose(_words(text, cut.start, cut.end))
            if role is None and announced is None and last != "range":
                earlier, has_link = (earlier, has_link) if not _words(text, cut.start, cut.end).strip() else ("", False)
        else:
            role = _role(text, cut, earlier, has_link, announced, last)
            announced = announced if announced == role == "reason" else None
            if role in ("formula", "more", "where"):
                earlier, has_link = own, cut.has_relation or (role == "more" and has_link)
        if role:
            leading = _LEADING.match(own)
            yield TokenSpan(role, cut.start + (leading.end() if leading else 0), cut.end)
            last = role


def as_ranges(latex: str) -> list[str]:
    """The conditions in what stands beside a formula, without their words and brackets."""
    latex = trimmed(latex).strip()
    if bracketed := re.fullmatch(r"(?:\\left)?\((.*?)(?:\\right)?\)", latex, re.DOTALL):
        latex = bracketed[1]
    if "$" in latex:
        return re.findall(r"\$([^$]+)\$", latex)
    parts = re.split(r"\\forall(?![A-Za-z])|\\(?:text[a-z]*|mbox)\s*\{[^{}]*\}", latex)
    return [" ".join(kept.split()) for part in parts if (kept := trimmed(_LEADING.sub("", part, count=1)))]
