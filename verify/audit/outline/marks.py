"""The relations, gaps and words that stand outermost in LaTeX, which may have brackets that its author left open."""

import re
from typing import Literal, NamedTuple, get_args

from lemmacheck.verify.trusted.claims.tex.decorations import RELATION
from lemmacheck.verify.trusted.claims.tex.rows import CONNECTIVE

_SIZED = r"(?:\\[a-zA-Z]+|\\.|[^\s\\])"
_TOKEN = re.compile(
    rf"""(?P<row>\\\\\*?(?:\[[-\d.]+\s*\\?[a-z]+\])?) | (?P<column>&)
    | (?P<words>\\(?:text(?:rm|normal|up|it|bf|sf)?|[mh]box|emph|mathrm)\s*\{{)
    | (?P<hard_opener>\{{|\\begin\s*\{{[^{{}}]*\}}|\\left(?![A-Za-z])\s*{_SIZED})
    | (?P<hard_closer>\}}|\\end\s*\{{[^{{}}]*\}}|\\right(?![A-Za-z])\s*{_SIZED})
    | (?P<opener>[(\[]|\\(?:\{{|(?:langle|lbrace|lbrack)(?![A-Za-z])))
    | (?P<closer>[)\]]|\\(?:\}}|(?:rangle|rbrace|rbrack)(?![A-Za-z])))
    | (?P<connective>{CONNECTIVE}|\\therefore) | (?P<script>[_^]\s*[<>=])
    | (?P<relation>\\not\s*{RELATION}|:\s*=|{RELATION}|\\(?:to|gets|leftarrow|(?:long)?rightarrow)(?![A-Za-z])
        | \\xrightarrow\s*(?:\[[^][]*\])?\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}})
    | (?P<quantifier>\\(?:forall|because|eqref|ref|[cC]ref)(?![A-Za-z])) | (?P<comma>[,;](?!\}}))
    | (?P<gap>\\q?quad(?![A-Za-z])|(?:(?:\\[ ;]|~)\s*){{2,}}) | \\[A-Za-z]+ | \\.""",
    re.VERBOSE | re.DOTALL,
)
_SPELLINGS = {
    "<=": r"\le \leq \leqq \leqslant ≤",
    ">=": r"\ge \geq \geqq \geqslant ≥",
    "!=": r"\ne \neq ≠ \not=",
    "<": r"\lt",
    ">": r"\gt",
    ":=": r"\coloneqq \coloneq \Coloneqq \triangleq \doteq",
    "=:": r"\eqqcolon",
    "in": r"\in",
    r"\notin": r"\not\in",
    r"\preceq": r"\preccurlyeq",
    r"\succeq": r"\succcurlyeq",
    r"\to": r"\rightarrow \longrightarrow",
    r"\gets": r"\leftarrow",
}
_RELATIONS = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_LONGEST_SEARCH = 50  # open brackets, for the one that a closing bracket matches

Kind = Literal["row", "column", "words", "connective", "relation", "quantifier", "comma", "gap", "bracket"]
_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}


class Mark(NamedTuple):
    kind: Kind
    start: int
    end: int  # for words and brackets, that of the whole group


def relation_named(spelling: str) -> str:
    spelling = "".join(spelling.split())
    return r"\to" if spelling.startswith(r"\xrightarrow") else _RELATIONS.get(spelling, spelling)


def _family(token: re.Match[str]) -> str:
    """Which openers a closer can close. Round and square brackets close one another, as those of intervals do."""
    if token.lastgroup in ("opener", "closer"):
        return "bracket"
    if token[0].startswith((r"\left", r"\right")):
        return "sized"
    return "environment" if token[0].startswith((r"\begin", r"\end")) else "group"


def _pairs(tokens: list[re.Match[str]]) -> dict[int, int]:
    """The index of each opener that is closed, with its closer's. A group's end closes over open brackets."""
    pairs, opened = dict[int, int](), list[int]()
    for index, token in enumerate(tokens):
        if token.lastgroup in ("opener", "hard_opener", "words"):
            opened.append(index)
        elif token.lastgroup in ("closer", "hard_closer"):
            family = _family(token)
            for depth in range(len(opened) - 1, max(len(opened) - _LONGEST_SEARCH, 0) - 1, -1):
                other = _family(tokens[opened[depth]])
                if other == family:
                    pairs[opened[depth]] = index
                    del opened[depth:]
                    break
                if family == "bracket" or (family == "sized" and other != "bracket"):
                    break
    return pairs


def outermost_marks(text: str) -> list[Mark]:
    """A row may end inside brackets, so row ends and column marks count there too, though not inside a group."""
    tokens = list(_TOKEN.finditer(text))
    pairs, marks, index, bracket_end = _pairs(tokens), list[Mark](), 0, 0
    while index < len(tokens):
        token, closer = tokens[index], pairs.get(index)
        is_free = index >= bracket_end
        if closer is not None and _family(token) in ("group", "environment"):
            marks += [Mark("words", token.start(), tokens[closer].end())] * (is_free and token.lastgroup == "words")
            index = closer
        elif closer is not None and is_free:
            marks.append(Mark("bracket", token.start(), tokens[closer].end()))
            bracket_end = closer
        elif token.lastgroup in ("row", "column") or (
            is_free and token.lastgroup in _KINDS and token.lastgroup != "words"
        ):
            marks.append(Mark(_KINDS[token.lastgroup or ""], *token.span()))
        index += 1
    return marks
