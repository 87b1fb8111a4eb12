"""Writes out shorthand that has one likely meaning, such as the dots in a_1 + \\dots + a_n."""

import re
from functools import lru_cache

from lemmacheck.verify.audit.outline.calculus import CalculusRewriter
from lemmacheck.verify.audit.outline.editing import WITH_A_RANGE
from lemmacheck.verify.audit.outline.rewriter import Rewriter, braced_scripts
from lemmacheck.verify.audit.outline.sets import SetRewriter
from lemmacheck.verify.trusted.syntax.latex.tokens import END
from lemmacheck.verify.trusted.syntax.latex.vocabulary import ACCENTS, BOLD, BRACKETS, CLOSERS, RELATIONS

_EXTREME = r"(?:sup|inf|max|min)"
_LETTER = r"(?:[A-Za-z]|\\(?:theta|phi|psi|mu|lambda|omega|Sigma)(?![A-Za-z]))"
_INCREMENT = re.compile(rf"\\([dD]elta)(?![A-Za-z])\s*({_LETTER})?")
_PERTURBED = re.compile(r"(?<![A-Za-z])([A-Za-z])\s*\+\s*\\([dD]elta)\s*\1")
_TAKE_A_GROUP = (*ACCENTS, BOLD, r"\sqrt", r"\frac", r"\dot", r"\binom", "]", "}", "_", "^")
_MOST_REWRITINGS = 20
_STOPS = ("+", "-", ",", ":", END, *RELATIONS)


def _increments_in(text: str) -> set[str]:
    """The deltas that make one name with the letter after them, as in A + \\delta A."""
    found = set[str]()
    for delta in ("delta", "Delta"):
        letters = {letter for name, letter in _INCREMENT.findall(text) if name == delta}
        is_perturbation = any(name == delta for _, name in _PERTURBED.findall(text))
        if is_perturbation or ("" not in letters and len(letters) > (delta == "delta")):
            found.add(delta)
    return found


class _Shorthand(Rewriter):
    def _extreme_of_a_set(self, place: int) -> str | None:
        """\\sup \\{f(x) : x \\in K\\} and \\inf \\{c > 0 : ...\\}."""
        end, each = self.after_group(place + 1) - 1, place + 2
        while each < end and self.text(each) not in (":", r"\mid"):
            if self.text(each) == "|" and self.after_group(each) == each + 1:
                break
            each = self.after_group(each)
        if each >= end:
            return None
        value, condition = self._between(place + 1, each), self._between(each, end)
        if self.text(place + 3) in ("in", *RELATIONS):
            value, condition = self.text(place + 2), f"{value} : {condition}"
        elif self.text(self.after_name(each + 1)) not in ("in", *RELATIONS):
            return None
        return self._replaced(place - 1, end + 1, f"{self.text(place)}_{{{condition}}} ({value})")

    def _series(self, place: int) -> str | None:
        """Its first and last terms must differ in one index only, which any terms between them count up."""
        end = place + 2
        while self.text(end) not in (*_STOPS, *CLOSERS):
            end = self.after_group(end)
        last, terms, start = self._between(place + 1, end), list[str](), place - 1
        while self.text(start) == "+" and len(terms) < 3:
            earlier = self.enclosing(start, _STOPS)
            if self.text(earlier) == "-" or _differences(self._between(earlier, start), last) is None:
                break
            terms, start = [self._between(earlier, start), *terms], earlier
        if not terms or not (found := _differences(terms[0], last)):
            return None
        pattern, lower, upper = found
        index = self._unused_index()
        counted = [braced_scripts(pattern.replace("#", f"{{{int(lower) + k}}}")) for k in range(len(terms))]
        if not index or counted != list(map(braced_scripts, terms)):
            return None
        return self._replaced(
            start, end, rf"(\sum_{{{index}={lower}}}^{{{upper}}} {pattern.replace('#', f'{{{index}}}')})"
        )

    def _lattice(self, place: int) -> str | None:
        """a \\wedge b is the smaller of two numbers, unless there are conditions on both its sides."""
        start, stop = self.enclosing(place, (*RELATIONS, "in", ",")), place
        while self.text(stop) not in (*RELATIONS, "in", ",", END, *CLOSERS):
            stop = self.after_group(stop)
        ends = self.text(start), self.text(stop)
        if {*ends} <= {*RELATIONS, "in"} or self.text(place - 1) in ("_", "^") or self.text(place + 1) == "not":
            return None
        if self.text(place - 1) in CLOSERS and re.search("[<>=]", self.spelt(start + 1, place)):
            return None
        if {self.text(k) for k in range(start + 1, stop) if k != place} & {"and", "or", "+", r"\int", r"\sum"}:
            sign = r"\curlywedge" if self.text(place) == "and" else r"\curlyvee"  # which is left unread
            return self._replaced(place - 1, place + 1, sign)
        name = "min" if self.text(place) == "and" else "max"
        return self._replaced(start, stop, rf"\{name}({self._between(start, place)}, {self._between(place, stop)})")

    def unbraced(self) -> str:
        """Without the braces round a name that takes an argument, as in {\\hat F_n}(x) and {\\mathbf{E}}_x[Y]."""
        characters = list(self._source)
        for place in range(self._length):
            if self.text(place) == "{" and self.starts_name(place + 1) and self.text(place - 1) not in _TAKE_A_GROUP:
                end = self.after_group(place)
                is_name = self.after_scripts(self.after_name(place + 1), keeps_power=True) == end - 1
                if is_name and self.text(self.after_scripts(end, keeps_power=False)) in BRACKETS:
                    characters[self.glyph(place).start] = characters[self.glyph(end - 1).start] = " "
        return "".join(characters[1:-2])

    def _listed(self, place: int) -> str | None:
        """The x_1, ..., x_n of a maximum, or among a function's arguments."""
        start, end = self.enclosing(place - 1, (",", ";", r"\mid", "|")), self._until(place + 2, (",", ";", r"\mid"))
        opener, found = (
            self.enclosing(place),
            _differences(self._between(start, place - 1), self._between(place + 1, end)),
        )
        if found and self.text(start) == ",":
            earlier = self.enclosing(start, (",", ";"))
            if first := _differences(self._between(earlier, start), self._between(place + 1, end)):
                start, found = earlier, first
        if not found or opener < 1 or self.text(opener) not in BRACKETS or self.text(opener - 1) in ("in", *RELATIONS):
            return None
        (pattern, lower, upper), head, index = found, self.text(opener - 1), self._unused_index()
        if head in (r"\max", r"\min") and start == opener and self.text(end) in CLOSERS and index:
            body = pattern.replace("#", f"{{{index}}}")
            return self._replaced(opener - 2, end + 1, rf"({head}_{{{lower} \le {index} \le {upper}}} ({body}))")
        is_name = re.fullmatch(r"[^#()]*_#", pattern) and head not in (r"\max", r"\min")
        return self._replaced(start, end, pattern.replace("#", f"{{{lower}:{upper}}}")) if is_name else None

    def _unused_index(self) -> str:
        return next((x for x in "ijkl" if all(self.text(k) != x for k in range(self._length))), "")

    def _mean(self, place: int) -> str | None:
        """An italic E before a norm is a mean, and the t of E_t is the past that it is conditioned on."""
        if self.text(place) == "E":
            bar = self.text(place + 1)
            opens = bar in (r"\lvert", r"\lVert") or (
                bar in ("|", r"\|") and [self.text(k) for k in range(place)].count(bar) % 2 == 0
            )
            is_mean = opens and self.after_group(place + 1) > place + 2 and self.text(place - 1) not in ("_", "^", BOLD)
            return self._replaced(place - 1, place + 1, r"\mathbb{E}") if is_mean else None
        body = self.after_script(place + 1)
        if self.text(place + 1) != "_" or not re.fullmatch(r"[tk](?: [-+] 1)?", self.spelt(place + 2, body)):
            return None
        is_bracketed = self.text(body) in BRACKETS and self.text(self.after_group(body)) != "^"
        end = self.after_group(body) if is_bracketed else self.after_product(body)
        inner = self._between(body - 1 + is_bracketed, end - is_bracketed)
        if r"\mid" in inner or (not is_bracketed and (self.text(body) == "[" or "mathbb" in inner)):
            return None
        return self._replaced(place, end, rf"[{inner} \mid \mathcal{{F}}{self._between(place, body)}]")

    def at(self, place: int) -> str | None:
        before, text, following = map(self.text, range(place - 1, place + 2))
        if re.fullmatch(rf"\\{_EXTREME}", text) and following == r"\{" and before != r"\arg":
            return self._extreme_of_a_set(place)
        if self._source.startswith((r"\wedge", r"\vee"), self.glyph(place).start):
            return self._lattice(place)
        if text == r"\dots" and before == following:
            return self._series(place) if before == "+" else self._listed(place) if before == "," else None
        return self._mean(place) if text == "E" or (text, self.word(place)) == (r"\mathbb", "E") else None

    def with_constants_freed(self) -> str:
        """An e or a pi that an operator binds is a variable, and gets a prime."""
        heads = (k for k in range(self._length) if self.text(k) in WITH_A_RANGE and self.text(k + 1) == "_")
        bound = {x for k in heads for x in self.variables(k + 2, self.after_script(k + 1))} & {"e", "pi"}
        characters = list(self._source)
        for place in range(self._length) if bound else ():
            symbol, is_script = self.glyph(place), self.text(place - 1) in ("_", "^")
            is_power = symbol.text == "e" and self.text(place + 1) == "^" and not is_script
            if symbol.text.removeprefix("\\") in bound and not is_power and not symbol.word:
                characters[symbol.start] = "{" * is_script + characters[symbol.start]
                characters[symbol.end - 1] += "'" + "}" * is_script
        return "".join(characters[1:-2])


def _differences(first: str, last: str) -> tuple[str, str, str] | None:
    """A pattern with # for a group in braces, the numeral that the first has there, and what the last has."""
    first, last = braced_scripts(first), braced_scripts(last)
    shared = next((k for k, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), 0)
    start = first.rfind("{", 0, shared)
    numeral, upper = (
        re.compile(each).match(text, max(start, 0)) for each, text in ((r"\{(\d)\}", first), (r"\{([^{}]+)\}", last))
    )
    if not numeral or not upper:
        return None
    pattern = last.replace(upper[0], "#")
    return (pattern, numeral[1], upper[1]) if pattern.replace("#", numeral[0]) == first else None


def written_out(latex: str, context: str) -> str:
    """The context is the LaTeX of the formulas round about."""
    everything = f"{context} , {latex}"
    increments = _increments_in(everything) if "elta" in latex else set()
    for letter in re.findall(r"\\var(phi|theta|rho|sigma|kappa)", latex):
        if f"\\{letter}" in everything:
            latex = latex.replace(f"\\var{letter}", rf"\mathit{{{letter}var}}")

    def increment(found: re.Match[str]) -> str:
        return (
            rf"\mathit{{{found[2].removeprefix(chr(92))}_{found[1]}}}"
            if found[1] in increments and found[2]
            else found[0]
        )

    return _rewritten(_INCREMENT.sub(increment, latex))


@lru_cache(maxsize=8192)
def _rewritten(latex: str) -> str:
    latex = _Shorthand(_Shorthand(latex).unbraced()).with_constants_freed()
    for _ in range(_MOST_REWRITINGS):
        rounds = (each(latex).next_rewriting() for each in (_Shorthand, SetRewriter, CalculusRewriter))
        if (rewritten := next(filter(None, rounds), None)) is None:
            break
        latex = rewritten
    return latex
