"""LaTeX to Typst's notation for mathematics."""

import re
from functools import lru_cache

from tex2typst import tex2typst  # type: ignore[import-untyped]

# Commands that the converter does not know.
_RESPELLINGS = {r"\lnot": r"\neg", r"\lvert": "|", r"\rvert": "|", r"\lVert": r"\|", r"\rVert": r"\|", r"\omicron": "o"}
# `{x^2}^3` loses its braces, and Typst would read it as x^(2^3).
_STACKED_POWER = re.compile(r"\^(?:[\w.]+|\([^()]*\))\^")


def _unclosed_set_apart(source: str) -> str:
    """A bracket that closes on a later line must not start a call, which Typst would reject as unfinished."""
    unclosed: list[int] = []
    for bracket in re.finditer(r"(?<!\\)[()]", source):
        unclosed = [*unclosed, bracket.start()] if bracket[0] == "(" else unclosed[:-1]
    for place in reversed(unclosed):
        source = f"{source[:place]} {source[place:]}"
    return source


@lru_cache(maxsize=1024)
def to_typst(latex: str) -> str | None:
    """Typst source for a piece that `latex.pieces` let through, or None if it cannot be converted."""
    respelt = re.sub(r"\\[A-Za-z]+", lambda command: _RESPELLINGS.get(command[0], command[0]), latex)
    try:
        # Both of the converter's shortcuts can swallow brackets that the author wrote.
        source: str = tex2typst(respelt, frac_to_slash=False, optimize=False)
    except Exception:  # The converter raises whatever its JavaScript engine threw.
        return None
    if _STACKED_POWER.search(source):
        return None
    # Touching a bracket, an opening floor or ceiling would be called as a function.
    source = _unclosed_set_apart(source.replace(".l(", ".l ("))
    return f'"" {source}' if latex.startswith("{}") else source
