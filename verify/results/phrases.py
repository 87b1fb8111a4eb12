"""Sentences that hold each formula twice, as plain text and as LaTeX, until they are put into a record."""

import re
from collections.abc import Iterable
from itertools import islice

from lemmacheck.reports.record import Outcome
from lemmacheck.reports.text import abridged
from lemmacheck.reports.wording import without_calls_of_between
from lemmacheck.verify.results.tidying import ELLIPSIS, elided, tidied
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.written.printing import for_display, to_latex, to_text
from lemmacheck.verify.trusted.written.tree import Term

_MOST_PARTS, _LONGEST_TEXT, _MOST_LINES = 1200, 8000, 120
_DOTS = re.compile(ELLIPSIS + r"(?:_\{\d+\}|\d+)")
_BOTH = re.compile("\x02([^\x02\x03]*)\x03([^\x02\x04]*)\x04")


def formula(term: Term | Expr, *, as_written: bool = False) -> str:
    """For a sentence. One too large to read keeps its outer shape."""
    whole = for_display(elided(term, _MOST_PARTS) if isinstance(term, Expr) else term)
    if whole.size > 8 * _MOST_PARTS:
        return f"\x02{ELLIPSIS}\x03\x04"
    whole = whole if as_written else tidied(whole)
    text = abridged(without_calls_of_between(_DOTS.sub(ELLIPSIS, to_text(whole))), _LONGEST_TEXT)
    return "\x02{}\x03{}\x04".format(text, _DOTS.sub(r"\\ldots ", to_latex(whole)))


def equations(values: Iterable[tuple[Expr, Expr]] | Iterable[tuple[Term, Term]]) -> str:
    pairs = (_BOTH.findall(formula(old) + formula(new)) for old, new in values)
    return ", ".join(f"\x02{old[0]} = {new[0]}\x03{old[1]} = {new[1]}\x04" for old, new in pairs)


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def indented(lines: Iterable[str]) -> Iterable[str]:
    return (f"  {line}" for line in lines)


def plain(sentence: str) -> str:
    return _BOTH.sub(r"\1", sentence)


def _typeset(sentence: str) -> str:
    """Empty if it has no formula."""
    escaped = sentence.replace("$", r"\$")
    return _BOTH.sub(lambda both: f"${both[2].strip()}$" if both[2] else both[1], escaped) * ("\x02" in sentence)


def tell(outcome: Outcome, reason: str, argument: Iterable[str] = ()) -> None:
    lines = list(islice(argument, _MOST_LINES + 1))
    if len(lines) > _MOST_LINES:
        lines[-1] = "The remaining steps are in the certificate, which `lemmacheck replay` checks."
    outcome.reason, outcome.reason_latex = plain(reason), _typeset(reason)
    typeset = list(map(_typeset, lines))
    outcome.argument, outcome.argument_latex = list(map(plain, lines)), typeset * any(typeset)
