"""Writes out shorthand that has one likely meaning, such as the dots in a_1 + \\dots + a_n."""

import re

from lemmacheck.verify.audit.outline.habits import glyphs, in_dollars
from lemmacheck.verify.audit.outline.skimming import Skimmer
from lemmacheck.verify.trusted.syntax.latex.tokens import END
from lemmacheck.verify.trusted.syntax.latex.vocabulary import ACCENTS, BOLD, BRACKETS, CLOSERS, RELATIONS

_EXTREME = r"(?:sup|inf|max|min)"
_REWRITINGS = (
    (rf"\\(?:text|mathrm|operatorname\*?)\s*\{{({_EXTREME})\}}(?=\s*(?:_|\\limits|\\\{{|\\left\\\{{))", r"\\\1 "),
    (r"\\(sin|cos|tan)\s*\^\s*\{-1\}", r"\\arc\1 "),
    (r"\\(sinh|cosh|tanh)\s*\^\s*\{-1\}", r"\\operatorname{ar\1}"),
    (
        r"\^\s*(?:\\mathsf\s*\{(?:\\[a-z]+style)?\s*T\s*\}|\{\s*\\mathsf\s*\{(?:\\[a-z]+style)?\s*T\s*\}\s*\})",
        r"^\\top ",
    ),
    (r"\^\s*\{\s*('+)\s*\}", r"\1"),
    (r"\\cdot\s*\\cdot(?![A-Za-z])", r"\\cdot"),
    (r"(?<=[A-Za-z}])(?<!Vert)_\s*(?:\*|\\star(?![A-Za-z])|\{\s*(?:\*|\\star|\\ast)\s*\})", "^*"),
    (r"\^\{\s*(?:\*|\\star)\s*,\s*(\w)\s*\}", r"^*^{(\1)}"),
    (r"\\lg(?![A-Za-z])", r"\\log_{2}"),
)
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


def _with_double_bars(latex: str) -> str:
    """||x|| is a norm, unless single bars show that it may be |a||b|."""
    singles = re.search(r"(?<!\\)\|", re.sub(r"(?<!\\)\|\||\\\|", "", latex))
    return latex if singles else re.sub(r"(?<!\\)\|\|", r"\\| ", latex)


class _Shorthand(Skimmer):
    def __init__(self, latex: str) -> None:
        super().__init__(glyphs(latex))
        self._source, self._length = in_dollars(latex), len(glyphs(latex)) - 1

    def _between(self, before: int, after: int) -> str:
        """What is typed between two symbols."""
        end = self.glyph(after).start if after < self._length else len(self._source) - 2
        typed = self._source[self.glyph(before).end if before >= 0 else 1 : end]
        return re.sub(r"\\(?:right|middle|[bB]igg?[rm]?)\s*$", "", typed).strip()

    def _replaced(self, before: int, after: int, text: str) -> str:
        start = self.glyph(before).end if before >= 0 else 1
        end = self.glyph(after).start if after < self._length else -2
        return f"{self._source[1:start]} {text} {self._source[end:-2]}"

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
        index = next((x for x in "ijkl" if all(self.text(k) != x for k in range(self._length))), "")
        counted = [_spaced(pattern.replace("#", f"{{{int(lower) + k}}}")) for k in range(len(terms))]
        if not index or counted != list(map(_spaced, terms)):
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

    def next_rewriting(self) -> str | None:
        for place in range(self._length):
            text, following = self.text(place), self.text(place + 1)
            if re.fullmatch(rf"\\{_EXTREME}", text) and following == r"\{" and self.text(place - 1) != r"\arg":
                if found := self._extreme_of_a_set(place):
                    return found
            elif (
                self._source.startswith((r"\wedge", r"\vee"), self.glyph(place).start)
                and (found := self._lattice(place))
            ) or ((self.text(place - 1), text, following) == ("+", r"\dots", "+") and (found := self._series(place))):
                return found
        return None


def _spaced(latex: str) -> str:
    """With braces round each script, and no blanks but those that end commands."""
    braced = re.sub(r"([_^])\s*(\\[A-Za-z]+|[^\s{\\])", r"\1{\2}", latex)
    return re.sub(r"(\\[A-Za-z]+)\s*|\s+", lambda found: f"{found[1]} " if found[1] else "", braced)


def _differences(first: str, last: str) -> tuple[str, str, str] | None:
    """A pattern with # for a group in braces, the numeral that the first has there, and what the last has."""
    first, last = _spaced(first), _spaced(last)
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
    for pattern, replacement in _REWRITINGS:
        latex = re.sub(pattern, replacement, latex)

    def increment(found: re.Match[str]) -> str:
        return (
            rf"\mathit{{{found[2].removeprefix(chr(92))}_{found[1]}}}"
            if found[1] in increments and found[2]
            else found[0]
        )

    latex = _with_double_bars(_INCREMENT.sub(increment, latex))
    latex = _Shorthand(latex).unbraced()
    for _ in range(_MOST_REWRITINGS if re.search(r"dots|wedge|vee|\.\.\.|\\\{", latex) else 0):
        if (rewritten := _Shorthand(latex).next_rewriting()) is None:
            break
        latex = rewritten
    return latex
