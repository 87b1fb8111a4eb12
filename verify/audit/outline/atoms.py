"""Opaque atoms: names for what is not understood, which are the same wherever it recurs."""

import re
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Literal, NamedTuple
from zlib import crc32

from lemmacheck.verify.trusted.syntax.latex.tokens import Glyph
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BRACKETS
from lemmacheck.verify.trusted.syntax.names import canonical

_LANDAU = ("O", "Ocal", "Otilde", "Ocaltilde", "o", "Omega", "Theta", "Omegatilde", "Thetatilde", "O_p", "o_p")
ORDERS_OF_GROWTH = (*_LANDAU, "negl", "poly", "polylog")  # each stands for another function wherever it recurs

_LONGEST_LABEL = 14

AtomKind = Literal["norm", "probability", "mean", "order", "other"]


class OpaqueAtom(NamedTuple):
    # In plain text. It is a function of the bound variables that it holds, and of any arguments that were read.
    name: str
    latex: str
    kind: AtomKind  # a norm, bars included, and a probability are never negative; an order is O(...) or the like
    letters: frozenset[str]  # that stand in it, as plain names
    reason: str  # why it was not read


def kind_of_atom(found: Sequence[Glyph]) -> AtomKind:
    head = next((each.word or each.text for each in found if each.text not in ("{", r"\mathbf", r"\tilde")), "")
    if head in ("|", r"\|", r"\lvert", r"\lVert"):
        return "norm"
    if any(each.text in BRACKETS for each in found) or head == "E":
        if canonical(head) in ORDERS_OF_GROWTH:
            return "order"
        is_event = (
            head != "P" or found[0].text != "P" or any(each.text in ("<", "<=", ">", ">=", "=") for each in found)
        )
        return "probability" if head in ("P", "Pr", r"\Pr") and is_event else "mean" if head == "E" else "other"
    return "other"


def shared_spelling(parts: Sequence[str], found: Sequence[Glyph]) -> tuple[str, ...]:
    """What two spellings of one term share: braces round one symbol and the kind of bar make no difference."""
    text = " ".join(part + each.suffix for part, each in zip(parts, found, strict=True))
    unbraced = re.sub(r"\{ ([^ {}]+) \}", r"\1", text)
    return tuple(re.sub(r"\\[lr]([vV]ert)", lambda bar: "\\|"[bar[1] == "vert" :], unbraced).split())


def label_for(spelt: str, identity: str = "") -> str:
    """Letters for a name. With an identity they end in a code for it, so that other symbols get others."""
    label, code = re.sub(r"[^A-Za-z]", "", spelt.replace("*", "star"))[:_LONGEST_LABEL], crc32(identity.encode())
    ending = "".join(ascii_lowercase[code // 26**k % 26] for k in range(3)) * bool(identity)
    return "_".join(filter(None, (label, ending)))


def as_latex(source: str, found: Sequence[Glyph]) -> str:
    spans = dict.fromkeys((each.start, each.end, each.suffix) for each in found)
    parts = [
        source[start:end] + {"star": "^*", "plus": "^+", "minus": "^-"}.get(suffix, "") for start, end, suffix in spans
    ]
    return "".join(part + " " * bool(re.search(r"\\[A-Za-z]+$", part)) for part in parts).strip()
