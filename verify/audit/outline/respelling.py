"""Rewrites notation that the reader lacks with made-up functions, so that what stands inside it is still read.

\\|u + v\\|_H becomes |norm_H(u + v)|, and x \\in K becomes in_K(x) > 0. Each stands for anything that could be meant.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from lemmacheck.verify.audit.outline.atoms import OpaqueAtom, as_latex
from lemmacheck.verify.audit.outline.domains import INDICES, MEMBERSHIP, DomainEditor
from lemmacheck.verify.audit.outline.editing import WITH_A_RANGE, Conventions
from lemmacheck.verify.audit.outline.events import EventEditor
from lemmacheck.verify.audit.outline.habits import glyphs, in_dollars, stem_of
from lemmacheck.verify.audit.outline.randomness import index_of
from lemmacheck.verify.audit.outline.sketch import Key
from lemmacheck.verify.audit.outline.skimming import Skimmer
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BOLD

_KNOWN_NORM = re.compile(r"[\d.pqrF ]+|\\infty|o ?p|[Ff]rob?|\\frac .*")


class Respelt(NamedTuple):
    latex: str
    atoms: dict[str, OpaqueAtom]  # what each made-up name in it stands for
    original: str
    origins: list[tuple[int, int]]  # for each character, the stretch that it comes from; both are between dollars

    def as_typed(self, start: int, end: int) -> str:
        end = len(self.latex) + 1 - len(self.latex[end - 1 :].lstrip(" "))  # a blank stands for what was taken out
        first, last = self.origins[start][0], self.origins[max(start, end - 1)][1]
        found = [x for x in glyphs(self.original) if first <= x.start < last]
        lacking = sum((x.text == "}") - (x.text == "{") for x in found)
        return "{" * lacking + as_latex(in_dollars(self.original), found) + "}" * -lacking


class _Respelling(DomainEditor, EventEditor):
    def _fence(self, place: int) -> None:
        end, is_inner = self.after_group(place), self.text(place) == r"\langle"
        if end == place + 1:
            if self.text(place) == r"\|" and self.text(self.enclosing(place)) == "(":
                self._put(place, end, ",")
            return
        self._done.add(end - 1)
        scripts = self._scripts(end)
        below, above = (self.spelt(*scripts[mark]) if mark in scripts else "" for mark in "_^")
        span, is_dual = scripts.get("_", (end, end)), above.startswith(("*", r"\star"))
        is_weighted = below.removeprefix("\\").partition(" ")[0] in self._conventions.matrices or below.endswith(
            "^ - 1"
        )
        is_usual = not is_dual and self.glyph(place).start not in self._conventions.unusual
        if is_usual and (_KNOWN_NORM.fullmatch(below) or is_weighted or (is_inner and not below)):
            return
        if below == self._conventions.euclidean and is_usual:
            self._put(span[0] - bool(below), span[1], "")
            return
        fence = r"\langle \cdot, \cdot \rangle" if is_inner else r"\|\cdot\|" + "^*" * is_dual
        prefix = "inner" if is_inner else "norm_dual" if is_dual else "norm"
        name = self._name(prefix, *span, fence + "_#" * bool(below), "other" if is_inner else "norm")
        self._put(place, place + 1, rf"{name}(" if is_inner else rf"\lvert {name}(")
        self._put(end - 1, end, self._following(*span) + (")" if is_inner else r")\rvert "))
        self._put(span[0] - bool(below), span[1], "")
        if is_dual:
            first, last = scripts["^"]
            self._put(*((first + 1, first + 2) if " " in above else (first - 1, last)), "")

    def _matrix_power(self, start: int, end: int, power: tuple[int, int]) -> None:
        """A root or a pseudo-inverse is some function of the matrix."""
        self._edits.append(
            (self.glyph(start).start, self.glyph(start).start, self._name("Power", *power, r"(\cdot)^#") + "(")
        )
        self._put(power[0] - 1, power[1], "")
        self._put(end, end, ")")

    def _is_a_vector(self, stem: str, below: str) -> bool:
        """Whether p or p_t is one, of which p_t(i) is then a component."""
        vectors = self._conventions.vectors
        is_member = bool(index_of(below))
        return (
            (is_member or not below)
            and Key(stem, "member" * is_member) in vectors
            and Key(stem, "value") not in vectors
        )

    def _named(self, place: int) -> None:
        """An inverse function, an order statistic, a conditional law, or a letter in blackboard bold."""
        symbol, scripts, stem = self.glyph(place), self._scripts(place + 1), stem_of(self.glyph(place))
        bracket = max((end for _, end in scripts.values()), default=place + 1)
        below, above = (self.spelt(*scripts[mark]) if mark in scripts else "" for mark in "_^")
        argument = self.spelt(bracket + 1, self.after_group(bracket) - 1) * (self.text(bracket) == "(")
        is_applied = bool(argument) and stem not in self._conventions.matrices
        bars = [k for k in range(bracket, self.after_group(bracket)) if self.text(k) in ("|", r"\mid")] * bool(argument)
        if (stem, index_of(below, above, argument)) in self._conventions.ahead:
            self._put(place, place + 1, rf"\mathit{{{stem}_next}}")
        elif argument in ("i", "j") and self._is_a_vector(stem, below) and not above:
            first = scripts["_"][0] - 1 if below else bracket
            self._put(first, bracket + 3, f"_{{{self._typed(*scripts['_']) + ', ' if below else ''}{argument}}}")
        elif stem == "I" and self._conventions.matrices and below in tuple("dnmpkNDK") and below not in self._bound:
            self._put(scripts["_"][0] - 1, scripts["_"][1], "")
        elif symbol.start in self._conventions.unusual and not scripts and self.text(bracket) == "(":
            self._put(bracket, bracket, r"\cdot ")
        elif symbol.start in self._conventions.unusual and "^" in scripts:
            self._matrix_power(place, bracket, scripts["^"])
        elif symbol.text == r"\mathbb":
            if symbol.word not in tuple("EPVRZNIS") and symbol.word.isalpha():
                self._put(place, place + 1, rf"\mathit{{{symbol.word}bb}}")
        elif (
            is_applied
            and above == "- 1"
            and stem not in self._conventions.habits.bare - self._conventions.habits.applied
        ):
            self._put(place, place + 1, self._name("inverse", place, place + 1, "#^{-1}"))
            self._put(scripts["^"][0] - 1, scripts["^"][1], "")
        elif below.isalpha() and below not in INDICES and f"{stem} _ {below}" in self._labelled:
            self._put(place, place + 1, rf"\mathit{{{stem}_{below}}}")
            self._put(scripts["_"][0] - 1, scripts["_"][1], "")
        elif re.fullmatch(r"[(\[] [^,()]+ [)\]]", below):
            first, last = scripts["_"]
            self._put(place, place + 1, self._name("ranked", place, place + 1, r"#_{(\cdot)}"))
            self._put(first + 1, first + 2, "")
            self._put(last - 2, last - 1, "")
        elif len(bars) == 1 and self.enclosing(bars[0]) == bracket and stem not in ("E", "Pr", "Var", "Cov", "var"):
            if not re.search("[<>]", argument) and "=" not in self.spelt(bracket, bars[0]):
                equals = [k for k in range(bars[0], self.after_group(bracket)) if self.text(k) == "="]
                prefix = "given_value" if equals else "given"
                self._put(place, place + 1, self._name(prefix, place, place + 1, r"#(\cdot \mid \cdot)"))
                for each in (bars[0], *equals):
                    self._put(each, each + 1, ",")

    def result(self) -> Respelt:
        for place in range(self._length):
            text = self.text(place)
            if place in self._done or (self.text(place - 1) in ("_", "^") and text != r"\mathbb"):
                continue
            if text in (r"\|", r"\lVert", r"\langle"):
                self._fence(place)
            elif text in ("in", r"\notin") or (text in MEMBERSHIP and self.text(self.enclosing(place) - 1) == "_"):
                self._member(place)
            elif text in WITH_A_RANGE:
                self._big(place)
            elif (
                text == r"\Pr"
                or self.word(place) in ("P", "E", "Pr")
                or (self.text(place - 1) == BOLD and text in "PE")
            ):
                self._chance(place)
            elif (
                text == "E"
                and self.text(self.enclosing(self.after_group(place + 1) - 1, (",",))) == ","
                and self.text(place + 1) == "("
            ):
                self._put(place, place + 1, r"\mathit{E_function}")
            elif text == "E" and "E" in self._conventions.matrices:
                self._put(place, place + 1, r"\mathit{E_matrix}")
            elif text == r"\int":
                self._integral(place)
            elif text == r"\nabla" and self.spelt(place + 1, end := self.after_script(place + 1)) == "^ 2":
                if stem_of(self.glyph(end)):
                    self._put(place, end + 1, self._name("hessian", end, end + 1, r"\nabla^2 #"))
            elif (self.word(place) or text) in ("1", "I") and self.text(place + 1) == "_" and self._is_in_a_font(place):
                self._indicator(place)
            elif stem_of(self.glyph(place)):
                self._named(place)
        parts, origins, position = list[str](), [(0, 1)], 1
        last = len(self._source) - 2
        for start, end, text in [*sorted(self._edits, key=lambda edit: edit[:2]), (last, last, "")]:
            if start >= position:
                parts += [self._source[position:start], " " + text]
                origins += [(k, k + 1) for k in range(position, start)]
                origins += [(start, start if text else end), *[(start, end)] * len(text)]
                position = end
        return Respelt("".join(parts), self.atoms, self._source[1:-2], origins)


def respelt(latex: str, conventions: Conventions) -> Respelt:
    return _Respelling(latex, conventions).result()


def euclidean_subscript(latex: str, context: Collection[str]) -> str | None:
    """That of a formula's inner products if they agree. Beside a dual norm, \\|x\\| is not the usual one."""
    skimmer = Skimmer(found := glyphs(latex))
    ends = (k + 1 for k, symbol in enumerate(found) if symbol.text == r"\rangle")
    subscripts = {skimmer.spelt(k + 1, skimmer.after_script(k)) if skimmer.text(k) == "_" else "" for k in ends}
    dual = re.compile(r"(?:\\\||\\rVert)\s*(?:\^(?:\w|\{\w\}))?[_^]\s*\{?\s*(?:\*|\\star|\\ast)")
    if any(dual.search(each) for each in (latex, *context)):
        return None
    return subscripts.pop() if len(subscripts) == 1 else ""
