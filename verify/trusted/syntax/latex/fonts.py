"""Words and letters in a font, however the commands for it are nested: \\operatorname{\\mathbb{E}}, {\\bf x}."""

import re
from typing import NamedTuple

_FACES = {
    r"\mathbb": "mathbb mathds mathbbm Bbb mathbbold",
    r"\mathcal": "mathcal cal",
    r"\mathscr": "mathscr",
    r"\mathfrak": "mathfrak",
    r"\mathbf": "mathbf boldsymbol bm pmb textbf bf mathbold",
    r"\operatorname": "operatorname mathop",
    r"\text": "text textrm textnormal textit textup textsf textsc mbox hbox mathrm mathit mathsf mathtt rm sf it",
}
_FACE_OF = {command: face for face, commands in _FACES.items() for command in commands.split()}
_SWITCHES = ("rm", "sf", "it", "bf", "cal")
_COMMANDS = "|".join(name for name in _FACE_OF if name not in _SWITCHES)
_INSIDE = r"(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}){0,200}"
STYLE = r"\\(?:(?:display|text|script|scriptscript)style|(?:no)?limits)(?![A-Za-z])|\\mkern\s*[-\d.]+\s*mu|\\!"
FONT = (
    rf"\\(?:{_COMMANDS})(?![A-Za-z])\*?\s*(?:\{{{_INSIDE}\}}|\\[A-Za-z]+|[A-Za-z0-9])"
    rf"|\{{\s*\\(?:{'|'.join(_SWITCHES)})(?![A-Za-z]){_INSIDE}\}}"
)
_MARKUP = re.compile(rf"\\({'|'.join(_FACE_OF)})(?![A-Za-z])\*?|{STYLE}|[{{}}]")


class Lettering(NamedTuple):
    face: str  # a key of _FACES
    word: str  # or a command, such as \theta


def lettering(source: str) -> Lettering | None:
    """What a match of FONT sets, unless that is more than words or one symbol."""
    faces = {_FACE_OF[name] for name in _MARKUP.findall(source) if name}
    word = " ".join(re.sub(r"\\[,;: ]|~", " ", _MARKUP.sub("", re.sub(r"(\\[A-Za-z]+)", r"\1 ", source))).split())
    if not re.fullmatch(r"[\w\s,.-]*|\\[A-Za-z]+", word):
        return None
    face = next(face for face in _FACES if face in faces)
    if face == r"\mathbf" and len(word) > 1 and word[0] != "\\":
        face = r"\operatorname" if r"\operatorname" in faces else r"\text"
    return Lettering(face, word.replace(" ", "") if face == r"\mathbb" else word)
