"""Which comments are meant for lemmacheck. A directive that is passed over would leave a claim without its given."""

import re
from difflib import get_close_matches

from lemmacheck.verify.trusted.claims.tex.scanning import Scanner, Token

_KEYWORD = r"(?:given|define|constant|exists|uses|expect|witness|sweep|check\s*$)\b"
_ADDRESSED = re.compile(rf"%*\s*lemmacheck\s*(:|$|(?={_KEYWORD}))", re.IGNORECASE)
_MISADDRESSED = re.compile(rf"([\w -]{{7,13}}?)\s*[-:;,]\s*{_KEYWORD}")
_WIDEST_INDENT = 80


def directives_start(comment: Token) -> int | None:
    """Where the directives start in the comment's text, if it is addressed to lemmacheck."""
    return found.end() if (found := _ADDRESSED.match(comment.name)) else None


def refuse_lookalike(scanner: Scanner, comment: Token, earlier: Token | None) -> None:
    """`earlier` is the comment before this one, if that held directives."""
    misspelt = _MISADDRESSED.match(comment.name.lstrip("%").lstrip())
    is_close = earlier and 0 < comment.start - earlier.end < _WIDEST_INDENT
    runs_on = earlier and is_close and scanner.source[earlier.end : comment.start].isspace()
    if (misspelt and get_close_matches(misspelt[1].lower(), ["lemmacheck"], cutoff=0.8)) or (
        earlier and runs_on and (earlier.name.rstrip()[-1] in ",;" or comment.name.split()[:1] == ["given"])
    ):
        raise scanner.spot(comment.start).error("this looks like a directive", "start it with `% lemmacheck:`")
