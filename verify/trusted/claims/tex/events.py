"""What a walk through a document meets, in reading order. Text is as written, with the commands in force there."""

from typing import NamedTuple

from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.claims.tex.macros import Macros
from lemmacheck.verify.trusted.claims.tex.scanning import Spot


class Comment(NamedTuple):
    """What follows `% lemmacheck:`."""

    text: str
    spot: Spot
    macros: Macros


class Display(NamedTuple):
    environment: str  # without its star
    body: str
    spot: Spot
    macros: Macros
    is_sure: bool = True  # false if the command that opens it may have another definition


class Prose(NamedTuple):
    text: str
    spot: Spot
    macros: Macros
    ends_paragraph: bool


class Boundary(NamedTuple):
    """The start or the end of an environment that is not a display."""

    environment: str
    opens: bool
    spot: Spot


class Title(NamedTuple):
    text: str


class Mistake(NamedTuple):
    """Something that cannot be read or followed. The walk goes on after it."""

    error: InputError
    is_harmless: bool = False  # a missing picture, or a file that TeX would not miss either


Event = Comment | Display | Prose | Boundary | Title | Mistake
