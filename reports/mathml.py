"""LaTeX to the MathML Core that browsers draw."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

# Browsers ignore the font that the converter asks for on these.
_UPRIGHT = re.compile(r"\\mathrm\{(\w+)\}")
_CLOSING = set(")]}|⌋⌉!′")


@lru_cache(maxsize=4096)
def to_mathml(latex: str) -> str | None:
    """A `<math>` element for a piece that `latex.pieces` let through, or None if it cannot be converted."""
    try:
        math = convert_to_element(_UPRIGHT.sub(r"\\text{\1}", latex), display="block")
    except Exception:  # The converter's errors share no base class.
        return None
    math.attrib = {"displaystyle": "true"}
    for element in math.iter():
        # The converter writes character references as text. Decoding them lets the serialiser escape everything.
        element.text = element.text and html.unescape(element.text)
        _restyle(element)
    for element in math.iter("mrow"):
        _respace(element)
    return tostring(math, encoding="unicode", short_empty_elements=False)


def _restyle(element: Element) -> None:
    text = element.text or ""
    if element.tag == "mo" and text[:1].isalpha():
        element.tag, element.attrib = "mi", {"mathvariant": "normal"}
    elif element.tag == "mi" and "Α" <= text <= "Ω":
        element.set("mathvariant", "normal")
    elif element.tag == "mo" and text in ("|", "/"):
        element.attrib |= {"lspace": "0", "rspace": "0"}


def _respace(row: Element) -> None:
    """Apply two rules of TeX that MathML lacks: a sign after an operator is unary, and `sin x` has a space."""
    for index in range(len(row) - 1, 0, -1):
        before, element = row[index - 1], row[index]
        unary = before.tag == "mo" and (before.text or "|") not in _CLOSING
        if element.tag == "mo" and element.text in ("−", "+") and unary:
            element.set("form", "prefix")
        name = before[0] if before.tag in ("msub", "msup") and len(before) else before
        if name.tag == "mi" and len(name.text or "") > 1 and element.tag in ("mi", "mn"):
            row.insert(index, Element("mspace", width="0.167em"))
