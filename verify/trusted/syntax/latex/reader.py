"""The transcription of a whole formula."""

from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.conditions import ConditionReader
from lemmacheck.verify.trusted.syntax.latex.cursor import RewrittenError
from lemmacheck.verify.trusted.syntax.latex.guide import Guide
from lemmacheck.verify.trusted.syntax.latex.pieces import DEFERRED, MARK, ROW, Phrase, ValueShape
from lemmacheck.verify.trusted.syntax.latex.terms import Use
from lemmacheck.verify.trusted.syntax.latex.tokens import END, symbols
from lemmacheck.verify.trusted.syntax.latex.vocabulary import HINTS, USUALLY_FUNCTIONS
from lemmacheck.verify.trusted.syntax.scope import Entries, Scope

MOST_REREADINGS = 100


class Transcription(NamedTuple):
    text: str
    marks: list[tuple[int, int]]  # offsets in the text, and where in the source they come from
    uses: list[Use]
    members: dict[str, int]  # labels such as a0 that were read as a function's values
    special: dict[str, int]  # Greek letters that were read as special functions
    relations: list[int]  # where the outermost ones stand
    shape: ValueShape
    is_condition: bool
    indices: frozenset[str]  # the free names that are the whole index of a sequence or a vector somewhere

    def origin(self, offset: int) -> int:
        return self.marks[max(bisect_right(self.marks, offset, key=lambda mark: mark[0]) - 1, 0)][1]


class _Reader(ConditionReader):
    def formula(self) -> Phrase:
        whole = self.under_quantifiers(self.listing)
        self.accept(".", ",", ";")
        if self.next.text != END:
            raise self.unexpected(HINTS.get(self.next.text, "check the brackets and operators before it"))
        text = DEFERRED.sub(lambda found: self.deferred[int(found[1])](), whole.text)
        if ROW in text:
            mark = MARK.search(text, text.index(ROW))
            advice = r"multiply it by a vector, as in x^\top y; a primed vector needs a declaration of its own"
            raise FormulaError("a transposed vector stands alone", int(mark[1]) if mark else 0, advice)
        if not self.guide:
            self._refuse_stray_names(is_condition=whole.kind == "condition")
        return whole._replace(text=text)

    def _refuse_stray_names(self, *, is_condition: bool) -> None:
        # A term that stands alone, as a definition does, has no claim round it to say what f is.
        numbers = {use.name for use in self.uses if not use.otherwise or is_condition}
        for name, position, _ in self.uses:
            if name in USUALLY_FUNCTIONS and name not in numbers:
                advice = rf"define the function {name}, or write a product with \cdot"
                raise FormulaError(f"{name}(...) can be read in two ways", position, advice)
            if binder := self.indices.get(name):
                advice = f"write {binder} (... {name} ...) if it belongs inside, or else rename the index"
                raise FormulaError(f"{name} is an index, but stands outside its {binder} here", position, advice)

    def heading(self) -> Phrase:
        """The left side of a definition, where brackets always hold parameters."""
        names: list[str] = []
        while not names or self.accept("(" if len(names) == 1 else ","):
            names.append(self.plain_name())
        if len(names) > 1:
            self.expect(")")
        if self.next.text != END:
            raise self.unexpected(r"write a name of several letters as \operatorname{name}")
        return Phrase(names[0] + f"({', '.join(names[1:])})" * (len(names) > 1))

    def transcription(self, whole: Phrase) -> Transcription:
        first, *rest = MARK.split(whole.text)
        parts, length, marks = [first], len(first), [(0, self.symbols[0].start)]
        for position, part in zip(rest[::2], rest[1::2], strict=True):
            marks.append((length, int(position)))
            parts.append(part)
            length += len(part)
        found = self.uses, self.members, self.special, self.relations
        return Transcription(
            "".join(parts),
            marks,
            *found,
            whole.shape,
            whole.kind in ("condition", "declaration"),
            frozenset(self.lone_indices),
        )


def transcribe(source: str, scope: Scope, *, heading: bool = False) -> Transcription:
    """LaTeX between dollars as plain text. What has two readings is refused."""
    return _transcribe(source, tuple(scope.items()), heading)


@lru_cache(maxsize=16)
def _transcribe(source: str, entries: Entries, heading: bool) -> Transcription:
    reader = _Reader(source, symbols(source), dict(entries), None)
    return reader.transcription(reader.heading() if heading else reader.formula())


def transcribe_guided(source: str, scope: Scope, guide: Guide) -> Transcription:
    """As `transcribe`, but the guide is asked before anything is refused. The reading is only a guess."""
    found = symbols(source)
    for _ in range(MOST_REREADINGS):
        reader = _Reader(source, found, scope, guide)
        try:
            return reader.transcription(reader.formula())
        except RewrittenError:
            continue
    raise FormulaError("the formula has too many readings")
