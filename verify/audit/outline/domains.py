"""Respells what sums, extremes and integrals run over, and membership of a set that is not read."""

import re

from lemmacheck.verify.audit.outline.editing import WITH_A_RANGE, Editor
from lemmacheck.verify.audit.outline.habits import stem_of
from lemmacheck.verify.trusted.syntax.latex.names import is_d, is_letter
from lemmacheck.verify.trusted.syntax.latex.tokens import END
from lemmacheck.verify.trusted.syntax.latex.vocabulary import CLOSERS, PROSE, RELATIONS

_READ_RANGE = re.compile(r"[(\[]|\\\{(?!.*(?::|\\mid| \| ))|[RZN](?: (?!\()|$)")
_PARTING = (",", ":", ";", r"\mid", "\\\\", "&", "and", "or", "implies", r"\forall", "in", END, *RELATIONS)
MEMBERSHIP = ("in", r"\notin", r"\subset", r"\subseteq")
_ENDS = (("first", "min"), ("last", "max"))
INDICES = ("i", "j", "k", "t", "s", "l", "ell", "m", "n")
_TAIL = re.compile(r"([a-z]) >=? [\dA-Zk-t](?: [-+] 1)?")
_MEASURES = (r"\mu", r"\nu", r"\pi", r"\rho", "P", "Q", "F")


class DomainEditor(Editor):
    def _until_parting(self, place: int) -> int:
        while self.text(place) not in (*_PARTING, *CLOSERS):
            place = self.after_group(place)
        return place

    def _member(self, place: int) -> None:
        end, start = self._until_parting(place + 1), self.enclosing(place, _PARTING) + 1
        start += self.word(start) in PROSE
        is_subset = self.text(place) not in ("in", r"\notin")
        if end > place + 1 and start < place and (is_subset or not _READ_RANGE.match(self.spelt(place + 1, end))):
            name = self._name("in", place + (not is_subset), end, r"\mathbb{1}_{#}")
            binding = rf"{self._typed(start, place)} \text{{ with }}" * (self.text(start - 1) == r"\forall")
            self._edits.append((self.glyph(start).start, self.glyph(start).start, f"{binding}{name}("))
            self._put(
                place, end, f"{self._following(place + 1, end)}) {'<=' if self.text(place) == MEMBERSHIP[1] else '>'} 0"
            )

    def _missing_index(self, place: int, body: int) -> str:
        """That of \\sum_1^n a_i: the one letter that is an index under it, and is bound nowhere else."""
        end = self.after_product(body)
        marks = (k for k in range(body, end) if self.text(k) == "_")
        below = {self.text(each) for k in marks for each in range(k + 1, self.after_script(k))}
        options = (below & {*INDICES}) - {self.text(k) for k in range(place, body)}
        return options.pop() if len(options) == 1 else ""

    def _has_a_series(self) -> bool:
        """Whether a sum with no upper end has terms that a formula gives, as the tail of a geometric series has."""
        for place in (k for k in range(self._length) if (self.text(k), self.text(k + 1)) == (r"\sum", "_")):
            body = self.after_script(place + 1)
            if tail := _TAIL.fullmatch(self.spelt(place + 2, body)):
                terms = self.spelt(body, self.after_product(body))
                if "!" in terms or not re.search(rf"(?:_|, |[A-Za-z] \() ?{tail[1]}\b", terms):
                    return True
        return False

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
        if is_sum and _TAIL.fullmatch(below) and self._has_a_series():
            self._put(end, end, r"^{\infty}")
        elif is_sum and re.fullmatch(r"[ij] >=? \d|[a-z] = \d", below):
            self._put(end, end, "^" + self._name("last_of", start + 1, start + 2, r"\max #").join("{}"))
        stacked = 2 * (self.text(start + 1) == r"\substack")
        self._over_a_set(start + stacked, end - stacked // 2, body, is_sum=is_sum)

    def _over_a_set(self, start: int, end: int, body: int, *, is_sum: bool) -> None:
        """The members of a plain set are numbered between unknown ends. Any other is a condition on its variables."""
        signs = (k for k in range(start, end) if self.text(k) in MEMBERSHIP and self.enclosing(k) == start)
        if (sign := next(signs, 0)) == 0 or not (variables := self.variables(start, sign)):
            return
        last, typed = self._until_parting(sign + 1), self._typed(start + 1, sign)
        is_subset = self.text(sign) not in ("in", r"\notin")
        if any(self.text(k) in _PARTING[1:] for k in range(start, sign)):
            return
        if self.text(sign) == "in" and _READ_RANGE.match(self.spelt(sign + 1, last)) and self.text(start + 1) != "(":
            return
        is_one = (
            self.starts_name(start + 1) and self.after_scripts(self.after_name(start + 1), keeps_power=True) == sign
        )
        is_indexed = is_one and self.text(start + 2) == "_" and is_sum
        is_plain = (
            is_one and not is_indexed and self.text(sign) != r"\notin" and not self._following(sign, last, variables)
        )
        if is_plain and (is_sum or typed in INDICES):
            first, final = (self._name(side, sign + (not is_subset), last, rf"\{word} #") for side, word in _ENDS)
            self._put(sign, last, f"= {first}")
            self._put(body, body, f"^{{{final}}}")
        elif is_indexed:
            self._put(start + 1, start + 1, f"{self._typed(start + 3, sign).strip('{}')} : ")
        elif self.text(start + 1) == "(":
            name = self._name("in", sign + 1, last, r"\mathbb{1}_{#}")
            relation = ">" if self.text(sign) == "in" else "<="
            self._put(
                start + 1, last, f"{typed[1:-1]} : {name}({typed[1:-1]}{self._following(sign, last)}) {relation} 0"
            )
        elif is_one:
            self._put(start + 1, start + 1, f"{typed} : ")
        else:
            letters = typed.split(",")
            conditions = (
                self._name("in", sign + 1, last, r"\mathbb{1}_{#}") + f"({x}{self._following(sign, last)}) > 0"
                for x in letters
            )
            if self.text(sign) == "in" and r"\dots" not in self.spelt(start, sign):
                self._put(sign, last, f": {', '.join(conditions)}")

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
            domain = (body, body) if self.spelt(*domain) == self.text(at) else domain
            name = self._name("weight", *domain, r"\mathbb{1}_{#}")
            factors = rf"\lvert {name}({x}{self._following(*domain)}) \rvert "
            self._put(place, body, r"\int_{-\infty}^{\infty}")
        if has_measure:
            name = self._name("density", each + 1, bracket, "d#")
            factors += rf"\lvert {name}({x}{self._following(each + 1, bracket)}) \rvert "
        self._put(body, body, f" {factors} \\cdot (")
        self._put(each, end, rf") \, d{x} ")
