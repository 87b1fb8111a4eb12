"""Terms in braces, in brackets and between bars."""

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.pieces import NUMBER, Phrase
from lemmacheck.verify.trusted.syntax.latex.scripts import ScriptReader
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BRACKETS, FENCES, ORDERS, RELATIONS
from lemmacheck.verify.trusted.syntax.names import stem_and_subscript

_MATRIX_NORMS = {
    **dict.fromkeys(("2", "op", "o p", r"2 \to 2", "spec"), "opnorm"),
    **dict.fromkeys(("F", "Fro", "fro", "Frob", "HS", "H S"), "frobenius"),
}


def _outermost(text: str) -> str:
    """What no bracket encloses."""
    depth, kept = 0, []
    for character in text:
        depth += (character == "(") - (character == ")")
        kept += [character] * (depth == 0)
    return "".join(kept)


class GroupReader(ScriptReader):
    def braced(self) -> Phrase:
        """Braces do not show, so they may not change the reading."""
        first = self.index
        self.take()
        inner = self.enclosed("}", self.group)
        before = self.symbols[first - 1].text if first else "+"
        is_free = before in ("+", "(", "{", *RELATIONS, ",") and not self.at_factor
        is_free = is_free and self.next.text not in ("*", "/", "^", "!")
        binds = self.next.text in ("^", "!") or before == "/"
        is_split = binds and ((inner.kind == "open" and before != "/") or "*" in _outermost(inner.text))
        if (inner.kind in ("sum", "quotient") and not is_free) or is_split:
            typed = self.source(first)[1:-1]
            if self.choose(
                "braces", first, f"({typed})", f"{typed} without the braces, which do not show", about=typed
            ):
                self.reread(first, self.index, "", "", replacing=True)
        if inner.kind == "letter" and self.next.text == "(" and self.ahead(2).text == ")" and not inner.shape.is_array:
            if self.choose("braces", first, rf"{self.source(first)} \cdot (...)", "the function without braces"):
                self.reread(first, self.index, "", "", replacing=True)
        return inner.within("(", ")", "compound" if inner.kind == "sum" else inner.kind)

    def bracketed(self) -> Phrase:
        first, opener = self.index, self.take().text
        inner = self.enclosed(BRACKETS[opener], self.statement)
        is_simple = inner.kind in ("number", "letter", "fraction", "quotient", "power") and not inner.shape.is_array
        if opener != "(" and is_simple and (opener != "[" or self.next.text not in ("^", "_")):
            typed = self.source(first + 1, self.index - 1)
            part = rf"\lfloor {typed} \rfloor"
            self.choose("brackets", first, f"({typed})", part if opener == "[" else f"{typed} - {part}", about=typed)
        if inner.kind == "condition":
            return inner.within("(", ")")
        return inner.within("(", ")", "lone" if inner.kind in ("letter", "number") else "compound")

    def _join_double_bars(self) -> None:
        """||x||_2 is a norm. Without a subscript the bars mean the same, joined or not."""
        bars = [place for place in self.outermost(self.index) if self.symbols[place].text == "|"][:4]
        if len(bars) == 4 and (bars[1], bars[3]) == (self.index + 1, bars[2] + 1) and bars[2] > bars[1] + 1:
            offset = bars[3] + 1 - self.index
            if self.script_length("_", offset + self.script_length("^", offset)):
                self.symbols[bars[2] : bars[3] + 1] = [self.symbols[bars[3]]._replace(text=r"\rVert")]
                self.symbols[bars[0] : bars[1] + 1] = [self.next._replace(text=r"\lVert")]

    def fenced(self) -> Phrase:
        if self.next.text == self.ahead(1).text == "|":
            self._join_double_bars()
        first = self.index
        closer, pattern = FENCES[self.take().text]
        inner = self.enclosed(closer, self.sum)
        if closer == "|" and self.at_factor and self.next.text != "|":
            self.loose_bar = self.index - 1
        if pattern.startswith("norm") or (self.guide and "|" in pattern and inner.shape.kind == "vector"):
            self.put_subscript_first()
            return self._matrix_norm(inner, first) if inner.shape.kind == "matrix" else self._norm(inner, first)
        return Phrase(f"({pattern.replace('#', f'({inner.text})' if '|' in pattern else inner.text)})")

    def _matrix_norm(self, matrix: Phrase, first: int) -> Phrase:
        if self.next.text != "_":
            typed = self.source(first)
            name = ("opnorm", "frobenius")[self.choose("norm", first, typed + r"_{\mathrm{op}}", typed + "_F")]
        elif not (name := _MATRIX_NORMS.get(self.script_spelling("_"), "")):
            raise FormulaError("this norm is not read", self.next.start, r"a matrix has _{\mathrm{op}}, _2 and _F")
        self.index += self.script_length("_")
        return Phrase(f"{name}({matrix.text})")

    def _norm(self, vector: Phrase, first: int) -> Phrase:
        if (
            vector.shape.kind == "any"
            and _MATRIX_NORMS.get(self.script_spelling("_"))
            and self.script_spelling("_") != "2"
        ):
            return self._matrix_norm(vector, first)
        if vector.shape == NUMBER and self.guide:
            raise FormulaError("this is not a vector", self.symbols[first].start)
        if not self.accept("_"):
            return Phrase(f"norm({vector.text})")
        uses, order = len(self.uses), self.script()
        if order.shape.kind == "matrix":
            square = f"dot({vector.text}, ({order.text})*({vector.text}))"
            if self.script_spelling("^") != "2":
                return Phrase(f"sqrt({square})")
            self.index += self.script_length("^")
            return Phrase(square, "power")
        for name, position, _ in self.uses[uses:]:
            if stem_and_subscript(name)[0] not in ORDERS and not self.is_known(name):
                advice = r"its order is a number, p or \infty, or a matrix that a given declares"
                raise FormulaError("this norm is not read", position, advice)
        return Phrase(f"norm({vector.text}, {order.text})")
