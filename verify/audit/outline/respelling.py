"""Rewrites notation that the reader lacks with made-up functions, so that what stands inside it is still read.

\\|u + v\\|_H becomes |norm_H(u + v)|, and x \\in K becomes in_K(x) > 0. Each stands for anything that could be meant.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from lemmacheck.verify.audit.outline.atoms import OpaqueAtom, as_latex
from lemmacheck.verify.audit.outline.editing import WITH_A_RANGE, Conventions
from lemmacheck.verify.audit.outline.events import EventEditor
from lemmacheck.verify.audit.outline.habits import glyphs, in_dollars, stem_of
from lemmacheck.verify.audit.outline.randomness import is_next
from lemmacheck.verify.audit.outline.skimming import Skimmer
from lemmacheck.verify.trusted.syntax.latex.names import is_d, is_letter
from lemmacheck.verify.trusted.syntax.latex.tokens import END
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BOLD, CLOSERS, RELATIONS

_KNOWN_NORM = re.compile(r"[\d.pqrF ]+|\\infty|o ?p|[Ff]rob?|\\frac .*")
_READ_RANGE = re.compile(r"[(\[]|\\\{(?!.*(?::|\\mid| \| ))|[RZN](?: |$)")
_PARTING = (",", ":", ";", r"\mid", "\\\\", "and", "or", "implies", r"\forall", "in", END, *RELATIONS)
_INDICES = ("i", "j", "k", "t", "s", "l", "ell", "m", "n")
_MEASURES = (r"\mu", r"\nu", r"\pi", r"\rho", "P", "Q", "F")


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


class _Respelling(EventEditor):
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
        if not is_dual and (_KNOWN_NORM.fullmatch(below) or is_weighted or (is_inner and not below)):
            return
        if below == self._conventions.euclidean and not is_dual:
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

    def _until_parting(self, place: int) -> int:
        while self.text(place) not in (*_PARTING, *CLOSERS):
            place = self.after_group(place)
        return place

    def _member(self, place: int) -> None:
        end, start = self._until_parting(place + 1), self.enclosing(place, _PARTING) + 1
        if end > place + 1 and start < place and not _READ_RANGE.match(self.spelt(place + 1, end)):
            name = self._name("in", place + 1, end, r"\mathbb{1}_{#}")
            binding = rf"{self._typed(start, place)} \text{{ with }}" * (self.text(start - 1) == r"\forall")
            self._edits.append((self.glyph(start).start, self.glyph(start).start, f"{binding}{name}("))
            self._put(place, end, f"{self._following(place + 1, end)}) {'>' if self.text(place) == 'in' else '<='} 0")

    def _missing_index(self, place: int, body: int) -> str:
        """That of \\sum_1^n a_i: the one letter that is an index under it, and is bound nowhere else."""
        end = self.after_product(body)
        marks = (k for k in range(body, end) if self.text(k) == "_")
        below = {self.text(each) for k in marks for each in range(k + 1, self.after_script(k))}
        options = (below & {*_INDICES}) - {self.text(k) for k in range(place, body)}
        return options.pop() if len(options) == 1 else ""

    def _big(self, place: int) -> None:
        scripts, is_sum = self._scripts(place + 1), self.text(place) in WITH_A_RANGE[:2]
        body = max((end for _, end in scripts.values()), default=place + 1)
        start, end = scripts.get("_", (body, body))
        below = self.spelt(start, end)
        if is_sum and (not below or below.isdecimal()):
            if index := self._missing_index(place, body):
                self._put(start - bool(below), end, f"_{{{index}={below}}}" if below else f"_{index}")
            return
        if "^" in scripts or not below:
            return
        if is_sum and re.fullmatch(r"[ij] >=? \d|[a-z] = \d", below):
            self._put(end, end, "^" + self._name("last", start + 1, start + 2, r"\max #").join("{}"))
        signs = [k for k in range(start, end) if self.text(k) == "in" and self.enclosing(k) == start]
        if not signs or _READ_RANGE.match(self.spelt(signs[0] + 1, end - 1)) or not self.variables(start, end):
            return
        variable, last = self._typed(start + 1, signs[0]), self._until_parting(signs[0] + 1)
        if not is_sum and variable not in _INDICES:
            self._put(start + 1, start + 1, f"{variable} : " if "," not in variable else "")
        elif last == end - 1 and "," not in variable and not self._following(signs[0], last):
            ends = (
                self._name(side, signs[0] + 1, last, rf"\{word} #")
                for side, word in (("first", "min"), ("last", "max"))
            )
            self._put(start, end, "{{{} = {}}}^{{{}}}".format(variable, *ends))
        else:
            self._done.update(signs)

    def _integral(self, place: int) -> None:
        """One over any domain, or against any measure, is one over the line with an arbitrary weight."""
        scripts = self._scripts(place + 1)
        body = each = max((end for _, end in scripts.values()), default=place + 1)
        pending = 1
        while self.text(each) not in (*_PARTING, *CLOSERS):
            pending += (self.text(each) == r"\int") - (
                is_d(self.glyph(each)) and (self.starts_name(each + 1) or self._differential(each)[0] > each + 1)
            )
            if not pending:
                break
            each = self.after_script(each) if self.text(each) in ("_", "^") else self.after_group(each)
        at, end = self._differential(each)
        has_measure, bracket = at > each + 1, at - 1
        domain = scripts.get("_", (body, body))
        is_read = not has_measure and (len(scripts) == 2 or self.spelt(*domain) == "R" or self.text(end) == "_")
        if pending or is_read or (not has_measure and self.text(at) in _MEASURES) or not is_letter(self.glyph(at)):
            return
        x, factors = self._typed(at, at + 1), ""
        if len(scripts) < 2:
            self._bound.discard(stem_of(self.glyph(at)))
            name = self._name("weight", *domain, r"\mathbb{1}_{#}")
            factors = rf"\lvert {name}({x}{self._following(*domain)}) \rvert "
            self._put(place, body, r"\int_{-\infty}^{\infty}")
        if has_measure:
            name = self._name("density", each + 1, bracket, "d#")
            factors += rf"\lvert {name}({x}{self._following(each + 1, bracket)}) \rvert "
        self._put(body, body, f" {factors} \\cdot (")
        self._put(each, end, rf") \, d{x} ")

    def _named(self, place: int) -> None:
        """An inverse function, an order statistic, a conditional law, or a letter in blackboard bold."""
        symbol, scripts, stem = self.glyph(place), self._scripts(place + 1), stem_of(self.glyph(place))
        bracket = max((end for _, end in scripts.values()), default=place + 1)
        below, above = (self.spelt(*scripts[mark]) if mark in scripts else "" for mark in "_^")
        is_applied = self.text(bracket) == "(" and stem not in self._conventions.matrices
        bars = [k for k in range(bracket, self.after_group(bracket)) if self.text(k) in ("|", r"\mid")] * is_applied
        if stem in self._conventions.ahead and is_next(below, above):
            self._put(place, place + 1, rf"\mathit{{{stem}_next}}")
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
        elif below.isalpha() and below not in _INDICES and f"{stem} _ {below}" in self._labelled:
            self._put(place, place + 1, rf"\mathit{{{stem}_{below}}}")
            self._put(scripts["_"][0] - 1, scripts["_"][1], "")
        elif re.fullmatch(r"[(\[] [^,()]+ [)\]]", below):
            first, last = scripts["_"]
            self._put(place, place + 1, self._name("ranked", place, place + 1, r"#_{(\cdot)}"))
            self._put(first + 1, first + 2, "")
            self._put(last - 2, last - 1, "")
        elif len(bars) == 1 and self.enclosing(bars[0]) == bracket and stem not in ("E", "Pr", "Var", "Cov", "var"):
            if not re.search("[<>=]", self.spelt(bracket, self.after_group(bracket))):
                self._put(place, place + 1, self._name("given", place, place + 1, r"#(\cdot \mid \cdot)"))
                self._put(bars[0], bars[0] + 1, ",")

    def result(self) -> Respelt:
        for place in range(self._length):
            text = self.text(place)
            if place in self._done or (self.text(place - 1) in ("_", "^") and text != r"\mathbb"):
                continue
            if text in (r"\|", r"\lVert", r"\langle"):
                self._fence(place)
            elif text in ("in", r"\notin"):
                self._member(place)
            elif text in WITH_A_RANGE:
                self._big(place)
            elif (
                text == r"\Pr"
                or self.word(place) in ("P", "E", "Pr")
                or (self.text(place - 1) == BOLD and text in "PE")
            ):
                self._chance(place)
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
    dual = re.compile(r"(?:\\\||\\rVert)\s*(?:\^\S+)?[_^]\s*\{?\s*(?:\*|\\star|\\ast)")
    if any(dual.search(each) for each in (latex, *context)):
        return None
    return subscripts.pop() if len(subscripts) == 1 else ""
