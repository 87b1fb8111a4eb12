"""Means, variances, probabilities, indicators and named laws."""

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.arrays import Multiplicand
from lemmacheck.verify.trusted.syntax.latex.binders import BinderReader
from lemmacheck.verify.trusted.syntax.latex.pieces import Phrase, marked
from lemmacheck.verify.trusted.syntax.latex.terms import Nesting
from lemmacheck.verify.trusted.syntax.latex.vocabulary import (
    BOLD,
    BRACKETS,
    ENDS_PRODUCT,
    HINTS,
    LAWS,
    OPENERS,
    RELATIONS,
    UPRIGHT,
)

_OPERATORS = {"E": "E", "P": "P", "Pr": "P", "Prob": "P", "V": "Var", "Var": "Var", "var": "Var", "Cov": "Cov"}
_COMPARISONS = frozenset((*RELATIONS, "in", r"\notin"))


class ChanceReader(BinderReader):
    def _operator_ahead(self) -> tuple[str, int]:
        """E, P, Var or Cov if one comes next, and the number of its symbols."""
        symbol, length = self.next, 1 + (self.next.text == BOLD)
        word = symbol.word or self.ahead(length - 1).text.removeprefix("\\")
        if word not in _OPERATORS or (self.is_known(word) and symbol.text != r"\mathbb"):
            return "", 0
        if symbol.text in (r"\mathbb", r"\Pr") or (len(word) > 1 and symbol.text in UPRIGHT):
            return _OPERATORS[word], length
        # A letter in another font is an operator only before a bracket, and in a claim about chance.
        following = self.ahead(length + self.script_length("_", length))
        is_about_chance = self.guide or any(map(self.is_random, self.scope))
        is_plain = symbol.text == word
        if word in ("E", "P") and symbol.text in (word, BOLD, *UPRIGHT) and is_about_chance:
            if not is_plain or (following.text == "[" or (following.text in BRACKETS and self._reads_as_chance(word))):
                return word, length
        return "", 0

    def _reads_as_chance(self, letter: str) -> bool:
        """For an italic E or P before a round bracket."""
        offset = 1 + self.script_length("_", 1)
        return self._compares(self.index + offset + 1) if letter == "P" else offset == 1

    def _compares(self, start: int) -> bool:
        return any(self.symbols[place].text in _COMPARISONS for place in self.outermost(start))

    def chance(self) -> Phrase | None:
        if indicator := self._indicator():
            return indicator
        kind, length = self._operator_ahead()
        if not kind:
            return None
        first, uses = self.index, len(self.uses)
        self.index += length
        below = self.script_spelling("_").split()
        self.index += self.script_length("_")
        bracket = self.index
        if kind == "E" and self.next.text not in BRACKETS:
            value = self._bare_mean()
        else:
            value = self._bracketed_mean(kind)
            if kind == "E" and self.next.text in ("^", "!") and value.kind == "open":
                if self.choose("power", self.index, r"(\mathbb{E}[...])^2", r"\mathbb{E}[(...)^2]", name="E"):
                    self.reread(bracket, self.index + max(self.script_length("^"), 1), "[", "]")
        # Read as the mean of a constant, it would say what its author did not.
        if self.guide and not any(self.is_random(use.name) for use in self.uses[uses:]):
            raise FormulaError("nothing here is known to be random", self.symbols[first].start)
        if below:
            self._check_subscript(below, first, uses)
        return value._replace(kind="function")

    def _check_subscript(self, below: list[str], first: int, uses: int) -> None:
        """It must name all that is random under the operator, and may not bring in a law of its own."""
        named = {word.removeprefix("\\") for word in below}
        others = {use.name for use in self.uses[uses:] if self.is_random(use.name)} - named
        if others or "(" in below or not any(map(self.is_random, named)):
            advice = (
                r"leave the subscript out for the mean over everything, or write \mathbb{E}[... \mid Y] to hold Y fixed"
            )
            refusal = FormulaError("this subscript can be read in two ways", self.symbols[first].start, advice)
            self.allow("mean", refusal, " ".join(below))

    def _bare_mean(self) -> Phrase:
        """E XY takes the whole product, up to the next such operator."""
        factors = [Multiplicand("*", self.factor())]
        while self.at_factor and not self._operator_ahead()[0]:
            factors.append(Multiplicand("*", self.factor()))
        return self.multiplied(factors, "compound").within("E[", "]")

    def _mark_conditioning(self) -> None:
        """Of an odd number of bars, the last that stands between two terms is the one that means "given"."""
        bars = [place for place in self.outermost(self.index) if self.symbols[place].text == "|"]
        for place in reversed(bars[::2] if len(bars) % 2 else []):
            before, after = self.symbols[place - 1].text, self.symbols[place + 1].text
            if after not in ENDS_PRODUCT and before not in (*OPENERS, *_COMPARISONS, "+", "-"):
                self.symbols[place] = self.symbols[place]._replace(text=r"\mid")
                return

    def _list(self) -> list[Phrase]:
        found = [self.statement()]
        while self.accept(","):
            found.append(self.statement())
        return found

    def _bracketed_mean(self, kind: str) -> Phrase:
        """Its kind is "open" if a power after it may be meant for what is inside: E(X - m)^2 is often the variance."""
        opener = self.expect(*BRACKETS)
        self._mark_conditioning()
        with self.inside(Nesting()):
            inner, middle = self._list(), self.index
            uses = len(self.uses)
            given = self._list() if self.accept(r"\mid") else []
        self.expect(BRACKETS[opener.text])
        if given and not any(self.is_random(use.name) for use in self.uses[uses:]):
            refusal = FormulaError("nothing here is random", self.symbols[middle].start, "declare it, as in random(X)")
            self.allow("mean", refusal, "given")
            given = []
        if kind == "P":
            if any(each.kind != "condition" for each in inner) and self.guide:
                raise FormulaError("this event is not read", opener.start)
            inner = [Phrase(" and ".join(f"({each.text})" for each in inner))] if inner[1:] else inner
        if len(inner) != 1 + (kind == "Cov") or (kind != "E" and any(each.shape.is_array for each in inner)):
            raise FormulaError(f"{kind} cannot take these arguments", opener.start)
        x, is_open = inner[0], inner[0].kind == "sum" or (opener.text == "(" and inner[0].kind != "letter")
        self.refuse_growth(3 * sum(len(each.text) for each in (*inner, *given)))
        if kind == "Cov" or (kind == "Var" and given):
            y = inner[-1]
            a, b, both = (self._mean("E", each, given, middle).text for each in (x, y, x.within("(", f")*({y.text})")))
            return Phrase(f"({both} - {a}*{b})")
        return self._mean(kind, x, given, middle)._replace(kind="open" if is_open and not given else "function")

    def _mean(self, kind: str, body: Phrase, given: list[Phrase], middle: int) -> Phrase:
        body = body._replace(units=())
        if not any(each.kind == "condition" for each in given):
            tail = f" given {', '.join(each.text for each in given)}" * bool(given)
            return body.within(f"{kind}[", tail + "]")
        event = " and ".join(f"({each.text})" for each in given)
        # An equation often has probability zero, where the quotient has no value.
        if " = " in event.replace("\0", " ").replace(";", " ") or any(each.kind != "condition" for each in given):
            raise FormulaError(
                "this condition is not read", self.symbols[middle].start, r"write \mid X, or an inequality"
            )
        if kind == "P":
            return Phrase(f"(P[({body.text}) and {event}]/P[{event}])")
        return body.within("(E[(", f")*indicator({event})]/P[{event}])")

    def _indicator(self) -> Phrase | None:
        symbol, length = self.next, 1 + (self.next.text == BOLD)
        if (symbol.word or self.ahead(length - 1).text) not in ("1", "I", r"\chi") or self.ahead(-1).text.isdecimal():
            return None
        is_below = self.ahead(length).text == "_" and self.ahead(length + 1).text == "{"
        offset = length + 2 * is_below
        is_bracketed = self.ahead(offset).text in BRACKETS
        if (is_below or is_bracketed) and self._compares(self.index + offset + is_bracketed):
            self.index += offset
            closer = BRACKETS[self.take().text] if is_bracketed else ""
            with self.inside(Nesting()):
                event = self._list()
            for each in filter(None, (closer, "}" * is_below)):
                self.expect(each)
            return Phrase(
                f"indicator({' and '.join(f'({each.text})' if event[1:] else each.text for each in event)})", "function"
            )
        if (
            is_below
            and self.ahead(offset).text in ("(", "[")
            and self.ahead(length + self.script_length("_", length)).text == "("
        ):
            self.index += offset
            interval = self.domain()
            self.expect("}")
            self.expect("(")
            return Phrase(f"indicator({interval.holds(self.enclosed(')', self.sum).text)})", "function")
        return None

    def law(self) -> str:
        """What follows \\sim."""
        self.accept(BOLD)
        symbol = self.take()
        if symbol.text == r"\chi":
            scripts = self.scripts()
            if scripts.get("^", Phrase("")).bare != "2":
                raise FormulaError("this law is not read", symbol.start, r"write \chi^2_k")
            return marked(symbol.start, f"chi2({scripts['_'].text})" if "_" in scripts else self.call("chi2").text)
        name = (symbol.word or symbol.text).lower()
        if self.next.text not in ("(", "[") and len(name) == 1:
            raise FormulaError(r"\sim is read only before a law", symbol.start, HINTS[r"\approx"])
        name = LAWS.get(name, name)
        if name == "uniform" and (self.next.text, self.ahead(1).text) == ("(", "["):
            self.take()
            text = self.enclosed(")", lambda: self.call(name)).text
        else:
            text = self.call(name).text if self.next.text in ("(", "[") else name
        return marked(symbol.start, text)
