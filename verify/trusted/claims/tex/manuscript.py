"""A LaTeX document as a paper, and where in it each claim and each mistake lies."""

import re
from bisect import bisect_left
from contextlib import suppress
from pathlib import Path

from lemmacheck.verify.trusted.claims.model import Claim, InputError, Location, Paper, Place
from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.claims.tex.directives import OF_THE_PAPER, Directive, claim_fields, directives_in
from lemmacheck.verify.trusted.claims.tex.document import Comment, Display, Prose, Title, Walk
from lemmacheck.verify.trusted.claims.tex.equations import Equation, Stated, equations, stated
from lemmacheck.verify.trusted.claims.tex.macros import expand
from lemmacheck.verify.trusted.claims.tex.scanning import Spot
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.names import is_letter
from lemmacheck.verify.trusted.syntax.latex.reader import transcribe
from lemmacheck.verify.trusted.syntax.latex.tokens import symbols
from lemmacheck.verify.trusted.syntax.limits import LONGEST_FORMULA
from lemmacheck.verify.trusted.terms.logic import TRUE, links

_LONGEST_TITLE = 2000  # characters


def _within(spot: Spot, text: str, position: int) -> Spot:
    """Of a position in a text that starts at the spot and keeps its lines, though commands were expanded in it."""
    start = spot.below(text.count("\n", 0, position)).offset
    end = spot.source.find("\n", start, start + LONGEST_FORMULA)
    line = spot.source[start : end if end >= 0 else start + LONGEST_FORMULA]
    before, after = text[:position].rpartition("\n")[2].lstrip("$"), text[position:].partition("\n")[0].rstrip("$")
    # The longest stretch from the position on that the line has too; among several, the one nearest its column.
    for length in range(min(len(after), 40), 0, -1):
        if columns := [
            k
            for k in (line.find(after[:length], len(before)), line.rfind(after[:length], 0, len(before) + length))
            if k >= 0
        ]:
            return spot._replace(offset=start + min(columns, key=lambda column: abs(column - len(before))))
    return spot._replace(offset=start + (len(line) - len(line.lstrip()) if after else len(line.rstrip())))


def _as_words(title: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    # It fails in many ways on unusual LaTeX, and a title decides nothing.
    with suppress(Exception):
        title = LatexNodes2Text().latex_to_text(title[:_LONGEST_TITLE])
    return " ".join(title.split())


def _refuse_shared_range(earlier: list[str], condition: str, spot: Spot) -> None:
    """One that ends a display of several formulas may be meant for them all."""
    with suppress(FormulaError):
        above, named = (
            {each.text for each in symbols(f"${text}$") if is_letter(each)} for text in (" ".join(earlier), condition)
        )
        if above & named:
            raise spot.error("the range can be read for this row or for all", "repeat it in a `given` or in each row")


class Manuscript:
    def __init__(self, path: Path) -> None:
        self._path, self._claims, self._title = path, list[Claim](), ""
        self._tables: dict[str, dict[str, list[str]]] = {keyword: {} for keyword in OF_THE_PAPER}
        self._spots: dict[Place, Spot] = {}
        self.unchecked = 0
        self._read()
        if not self._claims:
            advice = "put a comment such as `% lemmacheck: given x > 0` above one"
            raise InputError(f"{path}: none of its {self.unchecked} displays is opted in", suggestion=advice)
        self.paper = Paper(
            self._claims,
            title=self._title,
            define={heading: body for heading, (body,) in self._tables["define"].items()},
            functions=self._tables["function"],
            networks={name: path.parent / file for name, (file,) in self._tables["network"].items()},
        )

    def _read(self) -> None:
        pending: list[Directive] = []
        is_under_comment = False
        for event in Walk(self._path).events():
            match event:
                case Comment():
                    for directive in directives_in(event):
                        if directive.keyword in OF_THE_PAPER:
                            self._declare(directive)
                        else:
                            pending.append(directive)
                case Display() if pending or is_under_comment:
                    self._add(event, pending)
                    pending = []
                case Display():
                    self.unchecked += 1
                case Title():
                    self._title = _as_words(event.text)
                case Prose(ends_paragraph=True) if pending:
                    break
            is_under_comment = isinstance(event, Comment)
        if pending:
            advice = "put it above a display, with no empty line between them"
            raise pending[0].spot.error("no display follows this directive", advice)

    def _declare(self, directive: Directive) -> None:
        keyword, table = directive.keyword, self._tables[directive.keyword]
        if keyword == "function":
            heading, _, known = directive.text.partition(":")
            heading, properties = directive.formula(heading), table.setdefault(directive.formula(heading), [])
            self._spots["functions", heading, len(properties)] = directive.spot
            self._spots.setdefault(("functions", heading), directive.spot)
            properties += [directive.formula(known)] if known.strip() else []
            return
        name, value = directive.assignment(directive.text, "f(x) = x^2" if keyword == "define" else "g = sine.onnx")
        heading, body = directive.formula(name), directive.formula(value) if keyword == "define" else value.strip()
        if table.setdefault(heading, [body]) != [body]:
            raise directive.spot.error(f"{heading} is defined twice", "a definition holds for the whole document")
        self._spots["define" if keyword == "define" else "networks", heading] = directive.spot

    def _add(self, display: Display, directives: list[Directive]) -> None:
        if not display.environment:
            raise display.spot.error(
                "a display that a command opens, or of this kind, is not read", r"write \begin{equation}"
            )
        try:
            text = expand(display.body, display.macros)
        except InputError as error:
            raise display.spot.error(error.message, error.suggestion) from None
        try:
            found = equations(text, display.environment)
        except InputError as error:
            raise _within(display.spot, text, error.position).error(error.message, error.suggestion) from None
        if not found:
            raise display.spot.error("the display is empty")
        labels = [label for equation in found for label in equation.labels]
        name = claim_fields(directives).get("id")
        stem = name or next(iter(labels), f"{Path(display.spot.file).stem}:{display.spot.line}")
        unbounded: list[str] = []  # the display's formulas so far, while none has a range
        for number, equation in enumerate(found, start=1):
            numbered = f"{stem}.{number}" if len(found) > 1 else stem
            key = equation.labels[0] if equation.labels and not name else numbered
            start = equation.start + len(equation.text) - len(equation.text.lstrip())
            spot = _within(display.spot, text, start)
            show, ranges = self._add_claim(key, equation, spot, directives)
            if ranges and unbounded and number == len(found) == len(unbounded) + 1:
                _refuse_shared_range(unbounded, ranges[0], spot)
            unbounded += [show] * (not ranges)

    def _add_claim(self, key: str, equation: Equation, spot: Spot, directives: list[Directive]) -> Stated:
        fields, place = claim_fields(directives), ("claims", key)
        givens = [directive for directive in directives if directive.keyword == "given"]
        try:
            show, ranges = stated(equation.text.lstrip(), fields.get("given", []))
        except InputError as error:
            raise spot.error(error.message, error.suggestion) from None
        fields["given"] = [*fields.get("given", []), *(f"${text}$" for text in ranges)]
        fields["note"] = "; ".join(filter(None, (fields.get("note"), *equation.reasons)))
        self._claims.append(Claim(**{**fields, "id": key, "show": f"${show}$"}))
        self._spots[place] = spot
        self._spots |= {(*place, each.keyword): each.spot for each in directives if each.keyword != "given"}
        self._spots |= {(*place, "given", k): directive.spot for k, directive in enumerate(givens)}
        return Stated(show, ranges)

    def locate(self, error: InputError) -> InputError:
        starts = (error.place[:length] for length in range(len(error.place), 0, -1))
        if spot := next((self._spots[start] for start in starts if start in self._spots), None):
            spot = _within(spot, error.text, error.position) if error.text else spot
            return error.point_at(*spot)
        error.location = str(self._path)
        return error

    def location(self, task: Task) -> Location:
        spot, text = self._spots["claims", task.sweep or task.claim.id], task.show_text
        line, breaks = spot.line, [found.start() for found in re.finditer("\n", text)]
        relations = transcribe(text, task.scope).relations if breaks else [0] * len(links(task.show or TRUE))
        return Location(spot.file, line, tuple(line + bisect_left(breaks, at) for at in relations))
