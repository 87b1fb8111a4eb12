"""A LaTeX document as a paper, and where in it each claim and each mistake lies."""

import logging
import re
from bisect import bisect_left
from contextlib import suppress
from pathlib import Path

from lemmacheck.verify.trusted.claims.confinement import confined
from lemmacheck.verify.trusted.claims.model import Claim, InputError, Location, Paper, Place
from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.claims.tex.directives import (
    FOR_THE_AUDIT,
    OF_THE_PAPER,
    Directive,
    claim_fields,
    directives_in,
    is_for_the_audit,
)
from lemmacheck.verify.trusted.claims.tex.document import Walk
from lemmacheck.verify.trusted.claims.tex.equations import Equation, Stated, equations, stated
from lemmacheck.verify.trusted.claims.tex.events import Comment, Display, Event, Mistake, Prose, Title
from lemmacheck.verify.trusted.claims.tex.expansion import expand
from lemmacheck.verify.trusted.claims.tex.files import refuse_undecoded
from lemmacheck.verify.trusted.claims.tex.mistakes import mistakes_in, together
from lemmacheck.verify.trusted.claims.tex.scanning import Spot
from lemmacheck.verify.trusted.syntax.declarations import scope_of
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.names import is_letter
from lemmacheck.verify.trusted.syntax.latex.reader import transcribe
from lemmacheck.verify.trusted.syntax.latex.tokens import symbols
from lemmacheck.verify.trusted.syntax.limits import LONGEST_FORMULA
from lemmacheck.verify.trusted.written.notation import links
from lemmacheck.verify.trusted.written.operations import TRUE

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


def as_words(title: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    # It fails in many ways on unusual LaTeX, and a title decides nothing.
    with suppress(Exception):
        title = LatexNodes2Text().latex_to_text(title[:_LONGEST_TITLE])
    return " ".join(title.split())


def _whole_indices(show: str, ranges: list[str], givens: list[str]) -> list[str]:
    """The k of "for all k >= 0" is an integer if it indexes a sequence. Mistakes are left for the parser to report."""
    with suppress(FormulaError):
        if ranges and (scope := scope_of(givens)):
            ranging = {use.name for text in ranges for use in transcribe(f"${text}$", scope).uses}
            return [f"{name} in Z" for name in sorted(ranging & transcribe(f"${show}$", scope).indices)]
    return []


def _refuse_shared_range(earlier: list[str], condition: str, spot: Spot) -> None:
    """One that ends a display of several formulas may be meant for them all."""
    with suppress(FormulaError):
        above, named = (
            {each.text for each in symbols(f"${text}$") if is_letter(each)} for text in (" ".join(earlier), condition)
        )
        if above & named:
            raise spot.error("the range can be read for this row or for all", "repeat it in a `given` or in each row")


class Manuscript:
    """It raises one InputError for all the mistakes that keep the document from being read as a paper."""

    def __init__(self, path: Path) -> None:
        self._path, self._claims, self._title = path, list[Claim](), ""
        self._tables: dict[str, dict[str, list[str]]] = {keyword: {} for keyword in OF_THE_PAPER}
        self._spots: dict[Place, Spot] = {}
        self._pending: list[Directive] = []  # that wait for their display
        self._errors: list[InputError] = []
        self._lost: set[str] = set()  # the labels of displays that could not be read, which others may use
        self._passed_over: list[str] = []
        self._is_spoilt = False  # whether a directive for the next display could not be read
        self.unchecked = 0
        self._read()
        self.paper = Paper(
            self._claims,
            title=self._title,
            note=" ".join(self._passed_over),
            define={heading: body for heading, (body,) in self._tables["define"].items()},
            functions=self._tables["function"],
            networks={name: path.parent / file for name, (file,) in self._tables["network"].items()},
        )
        if self._errors:
            raise together([*self._errors, *map(self._placed, mistakes_in(self.paper, self._lost))])
        if not self._claims:
            advice = "put a comment such as `% lemmacheck: given x > 0` above one, or run `lemmacheck audit`"
            raise InputError(f"{path}: none of its {self.unchecked} displays is opted in", suggestion=advice)

    def _read(self) -> None:
        is_under_comment = False
        for event in Walk(self._path).events():
            if isinstance(event, Comment) and is_for_the_audit(event):
                continue
            try:
                self._meet(event, is_under_comment=is_under_comment)
            except InputError as error:
                self._errors.append(error)
                self._is_spoilt = isinstance(event, Comment)
            is_under_comment = isinstance(event, Comment) or (
                is_under_comment and not isinstance(event, Prose | Display)
            )
        self._end_paragraph()

    def _meet(self, event: Event, *, is_under_comment: bool) -> None:
        match event:
            case Comment():
                for directive in directives_in(event):
                    if directive.keyword in OF_THE_PAPER:
                        self._declare(directive)
                    elif directive.keyword not in FOR_THE_AUDIT:
                        self._pending.append(directive)
            case Display() if self._pending or is_under_comment:
                directives, self._pending, is_spoilt, self._is_spoilt = self._pending, [], self._is_spoilt, False
                self._lost |= {*re.findall(r"\\label\s*\{([^{}]*)\}", event.body), *(each.text for each in directives)}
                # Without the directive that was meant, more would seem to be wrong with it than is.
                if not is_spoilt:
                    self._add(event, directives)
            case Display():
                self.unchecked += 1
            case Title():
                self._title = as_words(event.text)
            case Prose(ends_paragraph=True):
                self._end_paragraph()
            case Mistake(error, is_harmless=True):
                self._passed_over.append(f"Not read at {error.location}: {error.message}.")
                logging.getLogger("lemmacheck").warning("warning: %s: %s", error.location, error.message)
            case Mistake(error):
                self._errors.append(error)
                self._pending = []

    def _end_paragraph(self) -> None:
        if self._pending:
            advice = "put it above a display, with no empty line between them"
            self._errors.append(self._pending[0].spot.error("no display follows this directive", advice))
        self._pending, self._is_spoilt = [], False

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
        if keyword == "network":
            try:
                confined(self._path.parent / body, self._path, (".onnx",))
            except InputError as error:
                raise directive.spot.error(error.message, error.suggestion) from None
        if table.setdefault(heading, [body]) != [body]:
            raise directive.spot.error(f"{heading} is defined twice", "a definition holds for the whole document")
        self._spots["define" if keyword == "define" else "networks", heading] = directive.spot

    def _add(self, display: Display, directives: list[Directive]) -> None:
        if not display.is_sure:
            message = "the definition of the command that opens this display is not read"
            raise display.spot.error(message, r"define it once, with \newcommand")
        if display.environment.endswith("cases"):
            raise display.spot.error("a display of this kind is not read", r"write \begin{cases} in an equation")
        try:
            text = expand(display.body, display.macros)
        except InputError as error:
            raise display.spot.error(error.message, error.suggestion) from None
        refuse_undecoded(text, display.spot)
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
        declared = fields.get("given", [])
        fields["given"] = [*declared, *(f"${text}$" for text in ranges), *_whole_indices(show, ranges, declared)]
        fields["note"] = "; ".join(filter(None, (fields.get("note"), *equation.reasons)))
        self._claims.append(Claim(**{**fields, "id": key, "show": f"${show}$"}))
        self._spots[place] = spot
        self._spots |= {(*place, each.keyword): each.spot for each in directives if each.keyword != "given"}
        self._spots |= {(*place, "given", k): directive.spot for k, directive in enumerate(givens)}
        return Stated(show, ranges)

    def locate(self, error: InputError) -> InputError:
        """From the first mistake that the parser finds in the paper to all of them, each at its line."""
        return together(list(map(self._placed, list(mistakes_in(self.paper, ())) or [error])))

    def _placed(self, error: InputError) -> InputError:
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
