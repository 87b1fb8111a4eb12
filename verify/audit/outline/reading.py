"""Reads a whole document into its outline. A display that cannot be read costs no other."""

import re
from pathlib import Path

from lemmacheck.verify.audit.outline.chains import chains_in, last_side, layout_of, references_in
from lemmacheck.verify.audit.outline.lenient import expand_display, expand_prose
from lemmacheck.verify.audit.outline.model import DisplayBlock, Environment, Inline, Outline, ProseBlock, Remark
from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.claims.tex.document import Walk
from lemmacheck.verify.trusted.claims.tex.events import Boundary, Comment, Display, Mistake, Prose, Title
from lemmacheck.verify.trusted.claims.tex.manuscript import as_words

_NEW_THEOREM = re.compile(r"\\(?:sp)?newtheorem\*?\s*\{([^{}]*)\}\s*(?:\[[^][]*\]\s*)?\{([^{}]*)\}")
_INLINE = re.compile(r"\\.|\$((?:\\text\{[^{}]*\}|\\.|[^$\\])*)\$?", re.DOTALL)
_TITLE = re.compile(r"\s*\[((?:[^][{}]|\{[^{}]*\}|\[[^][]*\])*)\]")
_RESTATED = re.compile(r"\s*\{([^{}]*)\}")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_SECTION = re.compile(r"\\(part|chapter|section|subsection|subsubsection|paragraph|appendix)(?![A-Za-z])")
_ANOTHER_SUBJECT = re.compile(r"\b(?:probability|w\.p\.|size|error|rate|time)\b[^.$]{0,60}$|\\(?:sub)*section")
_LONGEST_DISPLAY = 100_000  # characters


class _Reading:
    def __init__(self) -> None:
        self.outline = Outline()
        self._within: tuple[Environment, ...] = ()
        self._headings: dict[str, str] = {}  # of the environments that \newtheorem makes
        self._directives: list[tuple[str, Remark]] = []  # that wait for a display
        self._just_opened: Environment | None = None
        self._end_of_last = ""

    def boundary(self, event: Boundary) -> None:
        name = event.environment.removesuffix("*")
        if event.opens and name != "document":
            kind = self._headings.get(event.environment) or self._headings.get(name, name)
            self._just_opened = Environment(name, kind, event.spot.file, event.spot.line)
            self._within += (self._just_opened,)
        elif name in (names := [each.name for each in self._within]):
            self._within, self._just_opened = self._within[: len(names) - 1 - names[::-1].index(name)], None

    def comment(self, event: Comment) -> None:
        self._directives.append((event.spot.file, Remark(event.text.strip(), event.spot.line)))

    def end_paragraph(self) -> None:
        self.outline.loose_directives += self._directives
        self._directives = []

    def _head(self, environment: Environment, text: str) -> None:
        title = _TITLE.match(text)
        environment.title = " ".join(title[1].split()) if title else ""
        if environment.name == "restatable" and (inner := _RESTATED.match(text, title.end() if title else 0)):
            environment.kind = self._headings.get(inner[1], inner[1])

    def _follow(self, text: str, formulas: tuple[Inline, ...]) -> None:
        """A display that starts with a relation goes on from the formula that ends the prose, or else the last one."""
        if formulas and not text[formulas[-1].end :].strip() and (chains := chains_in(formulas[-1].latex)):
            self._end_of_last = last_side(chains[-1])
        elif _ANOTHER_SUBJECT.search(text):
            self._end_of_last = ""

    def prose(self, event: Prose) -> None:
        self._headings |= {name: heading.strip().lower() for name, heading in _NEW_THEOREM.findall(event.text)}
        if event.text.strip() and not event.spot.file.endswith(".sty"):
            text, line = expand_prose(event.text, event.macros), event.spot.line
            if self._just_opened:
                self._head(self._just_opened, text)
            self._just_opened = None
            if self._within and not self._within[-1].label and (label := _LABEL.search(text)):
                self._within[-1].label = label[1].strip()
            formulas = tuple(
                Inline(" ".join(found[1].split()), line + text.count("\n", 0, found.start()), *found.span())
                for found in _INLINE.finditer(text)
                if found[1]
            )
            self._follow(text, formulas)
            section = found[1] if (found := _SECTION.search(text)) else ""
            place = event.spot.file, line, self._within
            self.outline.blocks.append(
                ProseBlock(*place, text, formulas, references_in(text), event.ends_paragraph, section)
            )
        if event.ends_paragraph:
            self.end_paragraph()

    def display(self, event: Display) -> None:
        line, directives = event.spot.line, tuple(directive for _, directive in self._directives)
        place = event.spot.file, line, line + event.body.count("\n"), self._within, event.environment
        self._directives, self._just_opened = [], None
        try:
            if (
                len(event.body) > _LONGEST_DISPLAY
                or len(text := expand_display(event.body, event.macros)) > _LONGEST_DISPLAY
            ):
                raise InputError(f"the display is longer than {_LONGEST_DISPLAY:,} characters")
            if event.environment.endswith("cases"):
                raise InputError("a display of this kind is not read")
            layout = layout_of(text, line, self._end_of_last)
        except InputError as error:
            labels = tuple(_LABEL.findall(event.body))
            block = DisplayBlock(*place, event.body, labels, directives=directives, problem=error.message)
        else:
            block = DisplayBlock(*place, text, *layout, directives)
        self._end_of_last = last_side(block.chains[-1]) if block.chains else ""
        self.outline.blocks.append(block)


def read_outline(main: Path) -> Outline:
    """It raises InputError only if the main file cannot be read."""
    walk, reading = Walk(main), _Reading()
    for event in walk.events():
        match event:
            case Boundary():
                reading.boundary(event)
            case Comment():
                reading.comment(event)
            case Prose():
                reading.prose(event)
            case Display():
                reading.display(event)
            case Title():
                reading.outline.title = as_words(event.text)
            case Mistake():
                reading.outline.problems.append(event.error)
    reading.end_paragraph()
    reading.outline.files = list(dict.fromkeys(walk.files))
    return reading.outline
