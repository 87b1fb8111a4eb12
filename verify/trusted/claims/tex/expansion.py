"""A formula with the document's own commands expanded, as TeX would expand them."""

import re

from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.claims.tex.arguments import NO_VALUE, TRUE, Piece, Stream, pieces, rendered, visible
from lemmacheck.verify.trusted.claims.tex.macros import Macro, Macros
from lemmacheck.verify.trusted.claims.tex.packages import commands_of
from lemmacheck.verify.trusted.syntax.limits import LONGEST_FORMULA

_COST_OF_A_CALL = 40  # characters that take as long to read as one use of a command
# These take their arguments before those are expanded.
_FRACTIONS = ("frac", "dfrac", "tfrac", "cfrac", "nicefrac", "sfrac", "binom", "dbinom", "tbinom")
_EAGER = {**dict.fromkeys(_FRACTIONS, 2), "sqrt": 1}
_XPARSE_TEST = re.compile(r"If(Boolean|NoValue|Value|Blank)(TF|T|F)")
_SIZES = ("tiny", "scriptsize", "footnotesize", "small", "normalsize", "large", "Large")
_SENTINELS = (r"\relax", r"\empty", "\\\\", "&")  # what \ifx compares an argument with, to see whether it is empty


class Expansion:
    def __init__(self, text: str, macros: Macros) -> None:
        self._stream, self._macros, self._lines = Stream(text), macros, text.count("\n")
        self._allowance = LONGEST_FORMULA + 10 * len(text)
        self._done: list[Piece] = []
        self._conditionals = 0  # that are open, and whose branch is being read

    def defined(self, name: str) -> Macro | None:
        """A journal's style defines the sizes of type anew, in terms of themselves."""
        return (None if name in _SIZES else self._macros.get(name)) or commands_of("").get(name)

    def macro(self, piece: Piece) -> Macro | None:
        if piece.text[0] != "\\" or piece.is_final:
            return None
        name = piece.text[1:]
        macro = self.defined(name)
        if macro and macro.standing != "sure":
            raise InputError(f"the definition of \\{name} is not read", suggestion=r"define it once, with \newcommand")
        return macro

    def _applied(self, macro: Macro, piece: Piece) -> list[Piece]:
        body = self._stream.applied(macro, piece.line)
        self._allowance -= _COST_OF_A_CALL + len(body)
        if self._allowance < 0:
            raise InputError(f"{piece.text} expands without end, or to more than {LONGEST_FORMULA:,} characters")
        return body

    def _eager_arguments(self, piece: Piece) -> list[Piece]:
        """With braces round each that is one of the document's commands, so that it stays one argument."""
        stream, found = self._stream, list[Piece]()
        if piece.text == r"\sqrt" and stream.accept("["):
            found += [Piece("[", piece.line), *stream.until("]"), Piece("]", piece.line)]
        for _ in range(_EAGER[piece.text[1:]]):
            first = stream.next_visible()
            if first.text != "{" and not self.macro(first):
                found.append(first)
                if first.text[1:] in _EAGER:
                    break
                continue
            inner = self._applied(macro, first) if (macro := self.macro(first)) else stream.until("}")
            found += [Piece("{", first.line), *inner, Piece("}", first.line)]
        self._allowance -= len(found) // _COST_OF_A_CALL
        return found

    def _test(self, name: str) -> tuple[bool, str] | None:
        """For a conditional whose branches are arguments: whether it holds, and which branches it has."""
        stream = self._stream
        if found := _XPARSE_TEST.fullmatch(name):
            value = visible(stream.argument())
            holds = {"Boolean": value == TRUE, "NoValue": value == NO_VALUE, "Value": value != NO_VALUE}
            return holds.get(found[1], not value), found[2]
        if name in ("ifblank", "ifstrempty"):
            return not visible(stream.argument()), "TF"
        if name == "@ifstar":
            branches = [stream.argument(), stream.argument()]
            stream.put_back(branches[not stream.accept("*")])
            return True, ""
        if name == "ifthenelse":
            test = visible(stream.argument())
            if found := re.fullmatch(r"\\equal\{([^{}]*)\}\{\}|\\isempty\{(.*)\}", test):
                return not found[1] and not found[2], "TF"
            raise InputError(r"this \ifthenelse is not followed", suggestion="write out the branch that applies")
        return None

    def _primitive_test(self, name: str) -> bool | None:
        """The tests of TeX's own that ask whether an argument is empty, or whether this is mathematics."""
        stream = self._stream
        if name == "ifmmode":
            return True
        if name == "if" and stream.accept(r"\relax") and stream.accept(r"\detokenize"):
            return not visible(stream.argument()) and stream.accept(r"\relax")
        if name == "ifx" and any(stream.accept(sentinel := each) for each in _SENTINELS):
            other = stream.next_visible()
            return other.text == sentinel or (sentinel == r"\empty" and self.macro(other) == Macro(""))
        return None

    def _skip_branch(self) -> None:
        depth = 1
        while depth:
            text = self._stream.next_visible().text
            if depth == 1 and text == r"\else":
                return
            depth += (text in (r"\if", r"\ifx", r"\ifnum", r"\ifdim", r"\ifmmode")) - (text == r"\fi")
        self._conditionals -= 1

    def _is_followed(self, piece: Piece) -> bool:
        """Carries out a conditional or the like, and says whether the piece was one."""
        stream, name = self._stream, piece.text[1:]
        if test := self._test(name):
            branches = {letter: stream.argument() for letter in test[1]}
            stream.put_back(branches.get("T" if test[0] else "F", []))
        elif (holds := self._primitive_test(name)) is not None:
            self._conditionals += 1
            if not holds:
                self._skip_branch()
        elif name == "else" and self._conditionals:
            self._skip_branch()
        elif name == "fi" and self._conditionals:
            self._conditionals -= 1
        elif name == "csname":
            stream.put_back(pieces("\\" + visible(stream.until(r"\endcsname")), piece.line))
        elif name == "ensuremath":
            stream.put_back(self.as_mathematics(stream.argument()))
        else:
            return False
        return True

    def as_mathematics(self, argument: list[Piece]) -> list[Piece]:
        return argument

    def step(self, piece: Piece) -> None:
        if piece.text[0] != "\\":
            self._done += [piece] * (piece.text[0] != "%")
        elif macro := self.macro(piece):
            body = self._applied(macro, piece)
            # A colour makes a group of its argument, which shows only in a script.
            if piece.text.endswith("color") and body and visible(self._done[-2:]).endswith(("^", "_")):
                body = [Piece("{", piece.line), *body, Piece("}", piece.line)]
            self._stream.put_back(body)
        elif not self._is_followed(piece):
            self._done.append(piece)
            if piece.text[1:] in _EAGER:
                self._stream.put_back(self._eager_arguments(piece))

    def text(self) -> str:
        while piece := self._stream.take(in_runs=True):
            self.step(piece)
        # A line that starts with u must not look like a damaged \nu.
        return re.sub(r"\n(?=[a-z])", "\n ", rendered(self._done, self._lines).replace("\t", " "))


def expand(text: str, macros: Macros) -> str:
    """The result has no comments, and all else is on the line where it was."""
    if len(text) > LONGEST_FORMULA:
        raise InputError(f"the formula is longer than {LONGEST_FORMULA:,} characters")
    return Expansion(text, macros).text()
