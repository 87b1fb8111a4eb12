"""What the comments say: `% lemmacheck: given x > 0; constant C = 2`."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lemmacheck.verify.trusted.claims.formulas import did_you_mean
from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.claims.tex.events import Comment
from lemmacheck.verify.trusted.claims.tex.expansion import expand
from lemmacheck.verify.trusted.claims.tex.files import refuse_undecoded
from lemmacheck.verify.trusted.claims.tex.scanning import Spot
from lemmacheck.verify.trusted.claims.toml_file import read_share

OF_THE_PAPER = ("define", "function", "network")
FOR_THE_AUDIT = ("read", "dismiss")
_WORDS = ("title", "note", "source", "statement", "reduction", "cite", "dismiss")  # these run to the end of the line
_NAMES = ("id", "expect", "weight", "repairs")
_LISTS = ("uses", "tags", "exists")
_NUMBERS = ("timeout", "tolerance")
_KEYWORDS = (
    *OF_THE_PAPER,
    *_WORDS,
    *_NAMES,
    *_LISTS,
    *_NUMBERS,
    "check",
    "given",
    "constant",
    "witness",
    "sweep",
    "read",
)
_CLAUSE = re.compile(r"\s*((?:\\.|[^;])*);?")
_ONLY_FOR_THE_AUDIT = re.compile(r"(?:\s*read\b(?:\\.|[^;\\])*(?:;|$))*(?:\s*dismiss\b.*)?")
_ITEM = re.compile(r"(?:\([^()]*\)|\{[^{}]*\}|\\.|[^,])+")


class Directive(NamedTuple):
    keyword: str
    text: str
    spot: Spot
    comment: Comment

    def formula(self, text: str) -> str:
        """LaTeX if it has a dollar, a backslash or a brace; or else plain text."""
        text = text.strip()
        if not re.search(r"[$\\{]", text):
            return text
        try:
            expanded = expand(text, self.comment.macros).strip()
        except InputError as error:
            raise self.spot.error(error.message, error.suggestion) from None
        return expanded if "$" in expanded else f"${expanded}$"

    def name(self, text: str) -> str:
        return self.formula(text).strip("$")

    def assignment(self, text: str, example: str) -> tuple[str, str]:
        inner = text.strip()
        is_latex = inner.count("$") == 2 and inner[0] == inner[-1] == "$"
        sides = re.split(r":?=|\\coloneqq\b", inner[1:-1] if is_latex else inner, maxsplit=1)
        if len(sides) < 2 or not all(map(str.strip, sides)):
            raise self.spot.error("a name and its value should stand here", f"write {self.keyword} {example}")
        left, right = (f"${side.strip()}$" if is_latex else side for side in sides)
        return left, right

    @property
    def items(self) -> list[str]:
        return [item.strip() for item in _ITEM.findall(self.text) if item.strip()]


def is_for_the_audit(comment: Comment) -> bool:
    """Such a comment opts no display in."""
    return bool(comment.text.strip() and _ONLY_FOR_THE_AUDIT.fullmatch(comment.text.strip()))


def directives_in(comment: Comment) -> Iterator[Directive]:
    keyword = ""
    refuse_undecoded(comment.text, comment.spot)
    for clause in _CLAUSE.finditer(comment.text):
        head = re.match(r"(\w*)(?:\s*:(?!=))?\s*", clause[1])
        word, skip = (head[1], head.end()) if head else ("", 0)
        spot = comment.spot._replace(offset=comment.spot.offset + clause.start(1))
        if not clause[1].strip():
            continue
        is_a_variable = word == "weight" and keyword == "given" and not clause[1][skip:].strip().isalpha()
        if word in _KEYWORDS and not is_a_variable:
            keyword = word
        elif keyword == "given":
            skip = 0
        else:
            raise spot.error(f"unknown directive {word or clause[1]!r}", did_you_mean(word, _KEYWORDS))
        text = comment.text[clause.start(1) + skip :] if keyword in _WORDS else clause[1][skip:]
        if keyword != "dismiss" and (keyword == "check") == bool(text.strip()):
            raise spot.error(f"{keyword} takes {'nothing' if keyword == 'check' else 'a value'} after it")
        yield Directive(keyword, text.strip(), spot._replace(offset=spot.offset + skip), comment)
        if keyword in _WORDS:
            return
    if not keyword:
        yield Directive("check", "", comment.spot, comment)


def _add(fields: dict[str, Any], directive: Directive) -> None:
    keyword, text = directive.keyword, directive.text
    if keyword == "given":
        fields.setdefault(keyword, []).append(directive.formula(text))
    elif keyword in _LISTS:
        read = directive.formula if keyword == "exists" else str
        fields.setdefault(keyword, []).extend(map(read, directive.items))
    elif keyword == "sweep":
        name, values = directive.assignment(text, "n = 1, 2, 10..20")
        grid = [directive.formula(value) for value in directive._replace(text=values).items]
        fields.setdefault(keyword, {})[directive.name(name)] = grid
    elif keyword in ("constant", "witness") and "=" in text and not isinstance(fields.get(keyword), str):
        for name, value in (directive.assignment(item, "C = 2") for item in directive.items):
            fields.setdefault(keyword, {})[directive.name(name)] = directive.formula(value)
    elif keyword == "witness":
        raise directive.spot.error("a name and its value should stand here", "write witness n = 1")
    elif keyword in fields:
        raise directive.spot.error(f"{keyword} stands twice")
    elif keyword in _NUMBERS:
        try:
            fields[keyword] = float(text) if keyword == "timeout" else read_share(text.replace("\\", ""))
        except ValueError:
            raise directive.spot.error("this should be a number") from None
    elif keyword != "check":
        fields[keyword] = directive.name(text) if keyword == "constant" else text


def claim_fields(directives: list[Directive]) -> dict[str, Any]:
    """As keyword arguments of `Claim`."""
    fields: dict[str, Any] = {}
    for directive in directives:
        _add(fields, directive)
    return fields
