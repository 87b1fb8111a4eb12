"""Writes out shorthand that has one likely meaning, such as the dots in a_1 + \\dots + a_n."""

import re
from collections.abc import Collection
from functools import lru_cache

from lemmacheck.verify.audit.outline.calculus import CalculusRewriter
from lemmacheck.verify.audit.outline.dots import DotsRewriter
from lemmacheck.verify.audit.outline.editing import WITH_A_RANGE
from lemmacheck.verify.audit.outline.habits import stem_of
from lemmacheck.verify.audit.outline.means import MeanRewriter
from lemmacheck.verify.audit.outline.rewriter import Rewriter
from lemmacheck.verify.audit.outline.sets import SetRewriter
from lemmacheck.verify.trusted.syntax.latex.tokens import END
from lemmacheck.verify.trusted.syntax.latex.vocabulary import ACCENTS, BOLD, BRACKETS, CLOSERS, RELATIONS

_EXTREME = r"(?:sup|inf|max|min)"
_LETTER = r"(?:[A-Za-z]|\\(?:theta|phi|psi|mu|lambda|omega|Sigma)(?![A-Za-z]))"
_INCREMENT = re.compile(rf"\\([dD]elta)(?![A-Za-z])\s*({_LETTER})?")
_PERTURBED = re.compile(r"(?<![A-Za-z])([A-Za-z])\s*\+\s*\\([dD]elta)\s*\1")
_TAKE_A_GROUP = (*ACCENTS, BOLD, r"\sqrt", r"\frac", r"\dot", r"\binom", "_", "^")
_AS_A_VARIABLE = {
    "e": re.compile(r"(?<![A-Za-z\\])e\s*\\(?:in|notin)\b"),
    "pi": re.compile(
        r"\\pi\s*(?:\\in\b|\^\s*\{?\s*(?:\*|\\star))|[VQJ]\s*\^\s*\{?\s*\\pi\b|\\(?:hat|tilde|bar)\s*\{?\\pi\b"
    ),
}
_AS_A_NUMBER = re.compile(r"\d\s*\}?\s*\\pi|\\pi\s*(?:\^\s*\{?2|/|\}\s*\{\s*\d)|\\(?:sqrt|sin|cos)\W*\\pi")
_PRIMED_GRADIENT = re.compile(r"(?:\\langle|\\\||\\lVert)\s*([fFg])(?:_\w)?'(?:_\w)?\s*\((?!t\))")
_MOST_REWRITINGS = 20
_TRANSPOSED = re.compile(
    r"(?<![A-Za-z\\])([a-z])(?:_\w)?\}?'\s*(?:\\mathbf\{)?[A-Z](?:\}|\^\{-1\})*\s*(?:\\mathbf\{)?\1(?![(A-Za-z'])"
    r"|(?<![A-Za-z\\])([A-Z])\}?'\s*(?:\\mathbf\{)?\2(?!')|\)'\s*(?:[A-Za-z(]|\\mathbf|\\Sigma)"
)
_PRIME = re.compile(
    r"(?<=\))'(?!')|(?<![fgh'])(?<!phi)(?<!psi)'(?=\s*(?:[A-Za-z]|\\(?:mathbf|boldsymbol|bm|hat|[A-Z]|beta|theta|mu|\w*epsilon)))|(?<=[A-Z])'(?=\s*\()"
)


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

    def _is_an_argument(self, place: int) -> bool:
        if self.text(place - 1) in ("}", "]"):
            return self.text(self.enclosing(place - 1) - 1) in (r"\frac", r"\binom", r"\sqrt")
        return self.text(place - 1) in _TAKE_A_GROUP

    def unbraced(self) -> str:
        """Without the braces round a name that takes an argument, as in {\\hat F_n}(x) and {\\mathbf{E}}_x[Y]."""
        characters = list(self._source)
        for place in range(self._length):
            if self.text(place) == "{" and self.starts_name(place + 1) and not self._is_an_argument(place):
                end = self.after_group(place)
                is_name = self.after_scripts(self.after_name(place + 1), keeps_power=True) == end - 1
                if is_name and self.text(self.after_scripts(end, keeps_power=False)) in BRACKETS:
                    characters[self.glyph(place).start] = characters[self.glyph(end - 1).start] = " "
        return "".join(characters[1:-2])

    def _ended_product(self, place: int) -> str | None:
        """A product over a bracket ends with it, if nothing that follows holds its variable."""
        body = self.after_scripts(place + 1, keeps_power=True)
        middle = self.after_scripts(self.after_group(body), keeps_power=True)
        if self.text(place + 1) != "_" or self.text(body) != "(" or self.ends_product(middle):
            return None
        names = self.variables(place + 2, self.after_script(place + 1))
        if not names or any(stem_of(self.glyph(k)) in names for k in range(middle, self.after_product(middle))):
            return None
        return self._replaced(place - 1, middle, f"({self._between(place - 1, middle)})")

    def _dot(self, place: int) -> str | None:
        """A full stop between two factors multiplies them."""
        before, after = self.text(place - 1), self.text(place + 1)
        is_decimal = after.isdecimal() and before not in CLOSERS and not stem_of(self.glyph(place - 1))
        is_short_for_words = before.islower() and after.islower() and self.text(place + 2) == "."
        ends_a_factor = before in (*CLOSERS, "|") or before.isdecimal() or stem_of(self.glyph(place - 1))
        if (
            is_decimal
            or is_short_for_words
            or not ends_a_factor
            or self.ends_product(place + 1)
            or self.word(place + 1)
        ):
            return None
        return (
            None if re.search(r"\\(?:forall|exists)", self._source) else self._replaced(place - 1, place + 1, r"\cdot")
        )

    def _scaled_row(self, place: int) -> str | None:
        """A transposed vector is taken out of its fraction."""
        middle = self.after_group(place + 1)
        if self.text(place + 1) != "{" or not self.spelt(place, middle).endswith(r"^ \top"):
            return None
        end, above = self.after_group(middle), self._between(place + 1, middle - 1)
        is_product = self.after_product(place + 2) == middle - 1 and not self.ends_product(end)
        return (
            self._replaced(place - 1, end, rf"\frac{{1}}{self._between(middle - 1, end)} {above}")
            if is_product
            else None
        )

    def _seminorm(self, place: int) -> str | None:
        """Bars with a subscript are a norm."""
        end = self.after_group(place)
        mark = self.after_script(end) if self.text(end) == "^" else end
        is_first = self.text(place) != "|" or [self.text(k) for k in range(place)].count("|") % 2 == 0
        if end <= place + 2 or self.text(mark) != "_" or not is_first or "=" in self._script(mark):
            return None
        return self._replaced(place - 1, end, rf"\lVert {self._between(place, end - 1)} \rVert")

    def _unwrapped(self, place: int) -> str | None:
        """Braces round the brackets after max or log do nothing, and \\log^{-1} is no inverse."""
        body = self.after_scripts(place + 1, keeps_power=True)
        if self.text(body) == "{" and self.text(body + 1) in BRACKETS and self.text(place + 1) != "_":
            if (end := self.after_group(body)) == self.after_group(body + 1) + 1:
                return self._replaced(body - 1, end, self._between(body, end - 1))
        if self.text(place + 1) == "^" and self._script(place + 1)[:1] == "-" and self.text(body) == "(":
            whole = f"{self.text(place)} {self._between(body - 1, end := self.after_group(body))}"
            return self._replaced(place - 1, end, f"({whole})^{{{self._script(place + 1)}}}")
        return None

    def at(self, place: int) -> str | None:
        before, text, following = map(self.text, range(place - 1, place + 2))
        if re.fullmatch(rf"\\{_EXTREME}", text) and following == r"\{" and before != r"\arg":
            return self._extreme_of_a_set(place)
        if self._source.startswith((r"\wedge", r"\vee"), self.glyph(place).start):
            return self._lattice(place)
        if text in (r"\max", r"\min", r"\log", r"\ln"):
            return self._unwrapped(place)
        if text == r"\frac":
            return self._scaled_row(place)
        if text == ".":
            return self._dot(place)
        end = place + 1 + (text == BOLD)
        if ((text, following) == (BOLD, "1") or self.word(place) == "1") and self.text(end) not in (
            "_",
            *BRACKETS,
            "{",
        ):
            return self._replaced(place - 1, end, r"\mathit{ones}") if text in (BOLD, r"\mathbb") else None
        return (
            self._ended_product(place)
            if text == r"\prod"
            else self._seminorm(place)
            if text in ("|", r"\lvert")
            else None
        )

    def bound_constants(self) -> set[str]:
        heads = (k for k in range(self._length) if self.text(k) in WITH_A_RANGE and self.text(k + 1) == "_")
        return {x for k in heads for x in self.variables(k + 2, self.after_script(k + 1))} & {"e", "pi"}

    def with_primes(self, constants: Collection[str]) -> str:
        """An e or a pi that is a variable gets a prime, unless a subscript, an accent or an argument shows that."""
        characters = list(self._source)
        for place in range(self._length) if constants else ():
            symbol, before, after = self.glyph(place), self.text(place - 1), self.text(place + 1)
            is_script = before in ("_", "^")
            is_marked = after in ("_", "(", "'") or (symbol.text == "e" and after == "^") or before in (*ACCENTS, BOLD)
            is_marked = is_marked or (
                after == "^" and "*" in self.spelt(place, self.after_script(place + 1)).replace("\\star", "*")
            )
            if symbol.text.removeprefix("\\") in constants and (is_script or not is_marked) and not symbol.word:
                characters[symbol.start] = "{" * is_script + characters[symbol.start]
                characters[symbol.end - 1] += "'" + "}" * is_script
        return "".join(characters[1:-2])


def _with_gradients(latex: str, everything: str) -> str:
    """In a paper that puts f'(x) in an inner product or a norm, it is the gradient."""
    for name in set(_PRIMED_GRADIENT.findall(everything)) if "'" in latex else ():
        latex = re.sub(
            rf"(?<![A-Za-z\\]){name}(_\w|_\{{\w+\}})?'(_\w|_\{{\w+\}})?(?=\s*\()", rf"\\nabla {name}\1\2", latex
        )
    return latex


def _with_transposes(latex: str, everything: str) -> str:
    """In a paper that writes x'Ax, X'X or (a - b)'c, a prime before a factor is a transpose."""
    if "'" not in latex or not _TRANSPOSED.search(everything):
        return latex
    return _PRIME.sub(r"^{\\top} ", latex)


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

    variables = frozenset(name for name, pattern in _AS_A_VARIABLE.items() if pattern.search(everything))
    variables -= {"pi"} if _AS_A_NUMBER.search(latex) else {"e"} if re.search(r"\\l(?:og|n)", latex) else set()
    latex = _with_gradients(latex, everything)
    return _rewritten(_with_transposes(_INCREMENT.sub(increment, latex), everything), variables)


@lru_cache(maxsize=8192)
def _rewritten(latex: str, variables: frozenset[str]) -> str:
    unbraced = _Shorthand(_Shorthand(latex).unbraced())
    latex = unbraced.with_primes(unbraced.bound_constants())
    for _ in range(_MOST_REWRITINGS):
        rounds = (
            each(latex).next_rewriting()
            for each in (CalculusRewriter, DotsRewriter, MeanRewriter, _Shorthand, SetRewriter)
        )
        if (rewritten := next(filter(None, rounds), None)) is None:
            break
        latex = rewritten
    return _Shorthand(latex).with_primes(variables)
