"""Rewrites notation that the reader lacks with made-up functions, so that what stands inside it is still read.

\\|u + v\\|_H becomes |norm_H(u + v)|, and x \\in K becomes in_K(x) > 0. Each stands for anything that could be meant.
"""

import re
from collections.abc import Collection
from string import ascii_lowercase
from typing import NamedTuple
from zlib import crc32

from lemmacheck.verify.audit.outline.atoms import AtomKind, OpaqueAtom, as_latex
from lemmacheck.verify.audit.outline.habits import Habits, glyphs, in_dollars, stem_of
from lemmacheck.verify.audit.outline.randomness import is_next
from lemmacheck.verify.audit.outline.skimming import Skimmer
from lemmacheck.verify.trusted.syntax.latex.names import is_d, is_letter
from lemmacheck.verify.trusted.syntax.latex.tokens import END
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BINDERS, BOLD, CLOSERS, RELATIONS

_BIG = (r"\sum", r"\prod", r"\max", r"\min", r"\sup", r"\inf")
_KNOWN_NORM = re.compile(r"[\d.pqrF ]+|\\infty|o ?p|[Ff]rob?|\\frac .*")
_READ_RANGE = re.compile(r"[(\[]|\\\{(?!.*(?::|\\mid| \| ))|[RZN](?: |$)")
_PARTING = (",", ":", ";", r"\mid", "\\\\", "and", "or", "implies", r"\forall", "in", END, *RELATIONS)
_INDICES = ("i", "j", "k", "t", "s", "l", "ell", "m", "n")
_EVENT = re.compile(r"[ABCEG]|[ABEG]cal|Omega")
_MEASURES = (r"\mu", r"\nu", r"\pi", r"\rho", "P", "Q", "F")
_OF_EVENTS = {r"\bigcup": r"\max", r"\bigcap": r"\min"}
_JOINING_EVENTS = {r"\cap": r"\land ", r"\cup": r"\lor ", ",": r"\land ", "|": r"\mid ", r"\mid": r"\mid "}
_LONGEST_LABEL = 14


class Conventions(NamedTuple):
    habits: Habits
    matrices: Collection[str]  # the letters that are known to be
    ahead: Collection[str]  # the sequences whose next member is random, and so gets a name of its own
    euclidean: str | None  # the subscript of the norm and inner product that are read as the usual ones, if any is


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


class _Respelling(Skimmer):
    def __init__(self, latex: str, conventions: Conventions) -> None:
        super().__init__(glyphs(latex))
        self._source, self._conventions, self._length = in_dollars(latex), conventions, len(glyphs(latex)) - 1
        self._edits: list[tuple[int, int, str]] = []
        self._done: set[int] = set()  # the places of the symbols that have been dealt with
        self.atoms: dict[str, OpaqueAtom] = {}
        heads = [k for k in range(self._length) if self.text(k) in (*BINDERS, *_BIG) and self.text(k + 1) == "_"]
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
        label = re.sub(r"[^A-Za-z]", "", spelt.replace("*", "star"))[:_LONGEST_LABEL]
        is_whole = re.fullmatch(r"\\?[A-Za-z]*|\*", spelt) and not self.word(start + (self.text(start) == "{"))
        if not is_whole:
            code = crc32(repr([self.glyph(k)[::4] for k in range(start, end) if self.text(k) not in "{}"]).encode())
            label += "_" * bool(label) + "".join(ascii_lowercase[code // 26**k % 26] for k in range(3))
        name, letters = (
            f"{prefix}_{label or 'any'}",
            frozenset(stem_of(self.glyph(k)) for k in range(start, end)) - {""},
        )
        typed = latex.replace("#", self._typed(start, end))
        self.atoms[name] = OpaqueAtom(name, typed, kind, letters, f"nothing is known of {typed}")
        return rf"\mathit{{{name}}}"

    def _following(self, start: int, end: int) -> str:
        """The bound variables among the symbols, as further arguments."""
        found = (k for k in range(start, end) if stem_of(self.glyph(k)) in self._bound - {""})
        return "".join(dict.fromkeys(f", {self._typed(k, k + 1)}" for k in found))

    def _scripts(self, place: int) -> dict[str, tuple[int, int]]:
        found = {}
        while (mark := self.text(place)) in ("_", "^") and mark not in found:
            found[mark] = place + 1, (place := self.after_script(place))
        return found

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
        scripts, is_sum = self._scripts(place + 1), self.text(place) in _BIG[:2]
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

    def _event(self, place: int, limit: int) -> int:
        """A named event, perhaps with a bar or a ^c for its complement, is that some random number is positive."""
        is_denied = self.text(place) == r"\bar"
        at = next(k for k in range(place, self._length + 1) if self.text(k) not in (r"\bar", "{"))
        end = min(self.after_scripts(self.after_name(place), keeps_power=True), limit)
        scripts = self._scripts(at + 1) | self._scripts(self.after_name(place))
        scripts = {mark: span for mark, span in scripts.items() if span[1] <= end}
        above = self.spelt(*scripts["^"]) if "^" in scripts else ""
        if not _EVENT.fullmatch(stem_of(self.glyph(at))) or above not in ("", "c", "C", r"\complement"):
            return place
        index = "_" + self._typed(*scripts["_"]) if "_" in scripts else ""
        self._put(place, end, f"{self._name('event', at, at + 1)}{index} {'>' if is_denied == bool(above) else '<='} 0")
        return end

    def _past_big(self, place: int) -> int:
        return self.after_scripts(place + 1, keeps_power=True) if self.text(place) in _OF_EVENTS else place

    def _joined_conditions(self, place: int, end: int) -> None:
        if self.text(place) in _OF_EVENTS:
            self._put(place, place + 1, _OF_EVENTS[self.text(place)])
            self._put(body := self._past_big(place), body, r" \mathbb{1}[")
            self._put(end, end, "] > 0")
        while place < end:
            if self.text(place) in (r"\cap", r"\cup") and self.text(place - 1) in CLOSERS:
                self._put(place, place + 1, _JOINING_EVENTS[self.text(place)])
            place = self.after_group(place)

    def _chance(self, place: int) -> None:
        """The events under a probability, and after the bar of a mean, if nothing else stands there."""
        bracket = self.after_scripts(place + 1, keeps_power=True)
        each, end = bracket + 1, self.after_group(bracket) - 1
        if self.word(place) == "E" or self.text(place) == "E":
            each = max((k + 1 for k in range(each, end) if self.text(k) in ("|", r"\mid")), default=end)
        if self.word(place) != "E" != self.text(place) and re.search(
            "[<>=]| in ", self.spelt(self._past_big(each), end)
        ):
            self._joined_conditions(each, end)
            return
        edits, done, atoms = len(self._edits), set(self._done), dict(self.atoms)
        while each < end:
            if self.text(each) in _OF_EVENTS:
                self._put(each, each + 1, _OF_EVENTS[self.text(each)])
                each = self._past_big(each)
                if self.text(each) == r"\bar" or "^" in self._scripts(each + 1):
                    break
            elif self.text(each) in _JOINING_EVENTS:
                self._put(each, each + 1, _JOINING_EVENTS[self.text(each)])
                each += 1
            elif each == (each := self._event(each, end)):
                break
        if each != end:
            self._edits[edits:], self._done, self.atoms = [], done, atoms

    def _is_in_a_font(self, place: int) -> bool:
        return self.text(place) == r"\mathbb" or (self.text(place - 1), self.text(place)) == (BOLD, "1")

    def _indicator(self, place: int) -> None:
        is_braced, end = self.text(place + 2) == "{", self.after_script(place + 1)
        first = place + 2 + is_braced
        if self.after_scripts(self.after_name(first), keeps_power=True) >= end - is_braced and self.text(end) != "(":
            if (last := self._event(first, end - is_braced)) > first:
                self._put(place + 1, first, "(")
                self._put(last, end, ")")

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
            elif text in _BIG:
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
