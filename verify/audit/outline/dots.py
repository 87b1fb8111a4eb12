"""Writes out the dots of a sum, a product or a list, as in a_1 + \\dots + a_n."""

import re
from itertools import pairwise
from typing import NamedTuple

from lemmacheck.verify.audit.outline.rewriter import Rewriter, braced_scripts
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BRACKETS, CLOSERS, RELATIONS

_STOPS = ("+", "-", ",", ":", *RELATIONS)
_NUMERAL = re.compile(r"(?<![\d.])\d(?![\d.])")
_COUNT = re.compile(r"(?:[A-Za-z](?:_\{\w\})?|\\ell |\d+)(?:[-+]\w)*")
_LONGEST_PATTERN = 6  # numerals in a term


class _Run(NamedTuple):
    pattern: str  # of a term, with # where the count stands
    first: int
    last: str

    def term(self, count: str) -> str:
        return self.pattern.replace("#", count)


def _plain(latex: str) -> str:
    """With braces round each script and each part of a fraction."""
    latex = re.sub(r"\\[dt]?frac\s*(?:(\w)|\{(\w)\})\s*", r"\\frac{\1\2}", latex)
    return braced_scripts(re.sub(r"(\\frac\{\w\})(\w)", r"\1{\2}", latex))


def _run(first: str, last: str) -> _Run | None:
    """What the last term has wherever the first has one numeral, or in only one of those places."""
    first, last = _plain(first), _plain(last)
    numerals = list(_NUMERAL.finditer(first))[:_LONGEST_PATTERN]
    equal = ([each for each in numerals if each[0] == digit] for digit in dict.fromkeys(x[0] for x in numerals))
    scripts = ([x for x in numerals if x[0] == each[0] and first[: x.start()].endswith("_{")] for each in numerals)
    for places in filter(None, (*([each] for each in numerals), *equal, *scripts)):
        pattern = "".join("#" if any(x.start() == k for x in places) else mark for k, mark in enumerate(first))
        head, *rest = map(re.escape, pattern.split("#"))
        found = re.fullmatch(head + r"\(?(?P<end>(?:_\{\w\}|[\w+-]|\\ell )+?)\)?" + r"\(?(?P=end)\)?".join(rest), last)
        if not found or found["end"] == places[0][0] or not _COUNT.fullmatch(found["end"]):
            continue
        run = _Run(pattern, int(places[0][0]), found["end"])
        if run.term(f"({run.last})") == last or (run.term(run.last) == last and not re.search("[-+]", run.last)):
            return run
        if run.term(run.last) == last and not re.search(r"[^{(+]#|^#|#[^-+})]", pattern):
            return run
        if run.term(run.last) == last and len(places) == 1 and "-#)" in pattern:  # n - k + 1 is n - (k - 1)
            return run._replace(last=run.last.translate(str.maketrans("+-", "-+")))
    return None


class DotsRewriter(Rewriter):
    def _unused_index(self) -> str:
        return next((x for x in "ijkl" if all(self.text(k) != x for k in range(self._length))), "")

    def _with_earlier(self, run: _Run, terms: list[str]) -> tuple[_Run, int] | None:
        """With as many of the terms before it, nearest first, as count down. In 2 + 4 + ... they count otherwise."""
        for taken, term in enumerate(terms):
            if _plain(term) != run.term(str(run.first - 1)):
                is_alike = re.fullmatch(r"\d".join(map(re.escape, run.pattern.split("#"))), _plain(term))
                return None if is_alike else (run, taken)
            run = run._replace(first=run.first - 1)
        return run, len(terms)

    def _written(self, operator: str, cuts: list[int], last: str, end: int) -> str | None:
        """The cuts are the places before the terms that lead up to the dots, from the dots backwards."""
        terms = [self._between(before, after + (operator == r"\prod")) for after, before in pairwise(cuts)]
        run, index = _run(terms[0], last) if terms else None, self._unused_index()
        if not run or not index or not (found := self._with_earlier(run, terms[1:])):
            return None
        run, taken = found
        whole = rf"({operator}_{{{index}={run.first}}}^{{{run.last}}} ({run.term(f' {index} ')}))"
        return self._replaced(cuts[taken + 1], end, whole)

    def _series(self, place: int) -> str | None:
        end, cuts = self._until(place + 2, _STOPS), [place - 1]
        while self.text(cuts[-1]) == "+" and self.text(earlier := self.enclosing(cuts[-1], _STOPS)) != "-":
            cuts.append(earlier)
        return self._written(r"\sum", cuts, self._between(place + 1, end), end)

    def _after_factor(self, place: int) -> int:
        return self.after_scripts(self.after_name(place), keeps_power=True)

    def _product(self, place: int) -> str | None:
        starts = [self.enclosing(place, (*_STOPS, "*", "/")) + 1]
        while starts[-1] < place:
            starts.append(self._after_factor(starts[-1]))
        if starts[-1] != place or self.ends_product(place + 1):
            return None
        end = self._after_factor(place + 1)
        return self._written(r"\prod", [k - 1 for k in reversed(starts)], self._between(place, end), end)

    def _listed(self, place: int) -> str | None:
        """The x_1, ..., x_n of a maximum, or among a function's arguments."""
        start, end = self.enclosing(place - 1, (",", ";", r"\mid", "|")), self._until(place + 2, (",", ";", r"\mid"))
        opener, last = self.enclosing(place), self._between(place + 1, end)
        run = _run(self._between(start, place - 1), last)
        if run and self.text(start) == ",":
            earlier = self.enclosing(start, (",", ";"))
            if first := _run(self._between(earlier, start), last):
                start, run = earlier, first
        if not run or opener < 1 or self.text(opener) not in BRACKETS or self.text(opener - 1) in ("in", *RELATIONS):
            return None
        head, index = self.text(opener - 1), self._unused_index()
        if head in (r"\max", r"\min") and start == opener and self.text(end) in CLOSERS and index:
            extreme = rf"({head}_{{{run.first} \le {index} \le {run.last}}} ({run.term(index)}))"
            return self._replaced(opener - 2, end + 1, extreme)
        is_name = re.fullmatch(r"[^#()]*_\{#\}", run.pattern) and head not in (r"\max", r"\min")
        return self._replaced(start, end, run.term(f"{run.first}:{run.last}")) if is_name else None

    def at(self, place: int) -> str | None:
        before, text, following = map(self.text, range(place - 1, place + 2))
        if text != r"\dots":
            return None
        if before == following and before in ("+", ","):
            return self._series(place) if before == "+" else self._listed(place)
        return None if before in (*_STOPS, "*") else self._product(place)
