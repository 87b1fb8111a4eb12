"""Edits to a formula's LaTeX, which put made-up names in place of some of its symbols."""

import re
from collections.abc import Collection
from typing import NamedTuple

from lemmacheck.verify.audit.outline.atoms import AtomKind, OpaqueAtom, as_latex, label_for
from lemmacheck.verify.audit.outline.habits import Habits, glyphs, in_dollars, stem_of
from lemmacheck.verify.audit.outline.sketch import Key
from lemmacheck.verify.audit.outline.skimming import Skimmer
from lemmacheck.verify.trusted.syntax.latex.names import is_d
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BINDERS, RELATIONS

WITH_A_RANGE = (r"\sum", r"\prod", r"\max", r"\min", r"\sup", r"\inf")


class Conventions(NamedTuple):
    habits: Habits
    matrices: Collection[str]  # the letters that are known to be
    ahead: Collection[tuple[str, str]]  # the one random member of a sequence, which gets a name of its own
    euclidean: str | None  # the subscript of the norm and inner product that are read as the usual ones, if any is
    unusual: Collection[int]  # where the norms start that the reader lacks, and the matrices with such a power
    vectors: Collection[Key]  # those of this formula and of the ones before it


class Editor(Skimmer):
    def __init__(self, latex: str, conventions: Conventions) -> None:
        super().__init__(glyphs(latex))
        self._source, self._conventions, self._length = in_dollars(latex), conventions, len(glyphs(latex)) - 1
        self._edits: list[tuple[int, int, str]] = []
        self._done: set[int] = set()  # the places of the symbols that have been dealt with
        self.atoms: dict[str, OpaqueAtom] = {}
        heads = [
            k for k in range(self._length) if self.text(k) in (*BINDERS, *WITH_A_RANGE) and self.text(k + 1) == "_"
        ]
        self._bound = {
            x for k in heads if self.text(k) != r"\int" for x in self.variables(k + 2, self.after_script(k + 1))
        }
        if any(self.text(k) == r"\int" for k in range(self._length)):
            differentials = (self._differential(k)[0] for k in range(self._length) if is_d(self.glyph(k)))
            self._bound |= {stem_of(self.glyph(k)) for k in differentials}
        # In a range such as |w| <= B_w, the letter below only labels a constant.
        self._labelled = {
            self.spelt(k, self.after_script(k + 1))
            for head in heads
            for k in range(head + 2, self.after_script(head + 1))
            if self.text(k).isupper() and self.text(k + 1) == "_" and self.text(k - 1) in RELATIONS
        }

    def _differential(self, place: int) -> tuple[int, int]:
        """Where the variable of dx or of d\\mu(x) stands, and the place after it all."""
        bracket = self.after_scripts(self.after_name(place + 1), keeps_power=True)
        has_measure = self.text(bracket) == "(" and self.text(bracket + 2) == ")"
        return (bracket + 1, bracket + 3) if has_measure else (place + 1, place + 2)

    def _typed(self, start: int, end: int) -> str:
        return as_latex(self._source, [self.glyph(k) for k in range(start, end)])

    def _put(self, start: int, end: int, text: str) -> None:
        """In place of the symbols from `start` up to `end`, or before the first if there are none."""
        first = self.glyph(start).start if end > start else self.glyph(start - 1).end
        self._edits.append((first, self.glyph(end - 1).end if end > start else first, text))
        self._done.update(range(start, end))

    def _name(self, prefix: str, start: int, end: int, latex: str = "#", kind: AtomKind = "other") -> str:
        """A name for the symbols, which other symbols do not get. They stand at # in its LaTeX."""
        spelt = self.spelt(start, end)
        is_whole = re.fullmatch(r"\\?[A-Za-z]*|\*", spelt) and not self.word(start + (self.text(start) == "{"))
        symbols = [self.glyph(k)[::4] for k in range(start, end) if self.text(k) not in "{}"]
        label = label_for(spelt, "" if is_whole else repr(symbols))
        name, letters = (
            f"{prefix}_{label or 'any'}",
            frozenset(stem_of(self.glyph(k)) for k in range(start, end)) - {""},
        )
        typed = latex.replace("#", self._typed(start, end))
        self.atoms[name] = OpaqueAtom(name, typed, kind, letters, f"nothing is known of {typed}")
        return rf"\mathit{{{name}}}"

    def _following(self, start: int, end: int, others: Collection[str] = ()) -> str:
        """The bound variables among the symbols, but for the others, as further arguments."""
        found = (k for k in range(start, end) if stem_of(self.glyph(k)) in self._bound - {"", *others})
        return "".join(dict.fromkeys(f", {self._typed(k, k + 1)}" for k in found))

    def _scripts(self, place: int) -> dict[str, tuple[int, int]]:
        found = {}
        while (mark := self.text(place)) in ("_", "^") and mark not in found:
            found[mark] = place + 1, (place := self.after_script(place))
        return found
