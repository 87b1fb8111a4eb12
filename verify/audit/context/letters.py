"""The letters of a formula, by which facts are sifted before any of them is read."""

import re
from functools import lru_cache

from lemmacheck.verify.audit.context.model import LatexRelation
from lemmacheck.verify.trusted.written.spelling import GREEK

_TOKEN = re.compile(
    r"\\(?:text\w*|mathrm|operatorname|mbox)\s*\{+([^{}]*)\}|\\mathbb\s*\{?\s*\w|\\([A-Za-z]+)|([A-Za-z])"
)
_SUBSCRIPT = re.compile(r"_\s*(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|\w)")
_NAME = re.compile(
    r"[{\s]*(?:\\(?:math\w+|operatorname|text\w*|bm|boldsymbol|(?:wide)?(?:hat|tilde)|bar|overline|vec)[{\s]*)*"
    r"(?:\\?[A-Za-z]+)[}\s]*(?:['*]|[_^]\s*(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\?\w+|[*+-])|[}\s])*"
    r"(?:(?:\\left)?\((?:[^()]|\([^()]*\))*\))?\s*"
)
_OF_AN_OPERATOR = re.compile(
    r"[{\s]*\\(?:(?:math[a-z]+|operatorname\*?|text[a-z]*)[{\s]*)?"
    r"(?:sup|inf|max|min|lim|sum|prod|int|log|ln|exp|sin|cos|det|[Tt]r|[Vv]ar|Cov|Pr)(?![A-Za-z])"
)


@lru_cache(maxsize=1 << 14)
def letters_in(latex: str) -> frozenset[str]:
    found = set()
    for word, command, letter in _TOKEN.findall(latex):
        greek = command.removeprefix("var")
        found.add(word.strip() or letter or (greek if greek in GREEK or greek == "ell" else ""))
    return frozenset(found - {"", "e"})


@lru_cache(maxsize=1 << 14)
def stems_in(latex: str) -> frozenset[str]:
    """Without those that stand only in subscripts."""
    return letters_in(_SUBSCRIPT.sub(" ", latex))


def stems_of(relation: LatexRelation) -> frozenset[str]:
    return stems_in(relation.left) | (frozenset() if relation.sign == "is" else stems_in(relation.right))


@lru_cache(maxsize=1 << 14)
def is_name(latex: str) -> bool:
    """Whether it is one name, perhaps with scripts and arguments."""
    return len(latex) < 120 and _NAME.fullmatch(latex) is not None and bool(stems_in(latex))


def can_be_defined(latex: str) -> bool:
    """Whether it is a name, and not the value of a standard operator, whose meaning is fixed."""
    return is_name(latex) and not _OF_AN_OPERATOR.match(latex)


def head_of(latex: str) -> str:
    """A name with its accents and fonts, and without its scripts and arguments."""
    return re.split(r"[_^(']|\\left", latex, maxsplit=1)[0]


@lru_cache(maxsize=1 << 14)
def squeezed(latex: str) -> str:
    """What two spellings of a formula share."""
    return re.sub(r"\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z])|\\[,;! ]|[\s{}~]", "", latex)
