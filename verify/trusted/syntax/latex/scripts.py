"""What follows a factor: powers, transposes, inverses, components and factorials."""

import re

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.arrays import transposed
from lemmacheck.verify.trusted.syntax.latex.names import is_digit, is_letter
from lemmacheck.verify.trusted.syntax.latex.pieces import ANY, NUMBER, Phrase, marked
from lemmacheck.verify.trusted.syntax.latex.terms import Nesting, TermReader
from lemmacheck.verify.trusted.syntax.scope import facts_of


class ScriptReader(TermReader):
    def is_integer(self, name: str) -> bool:
        sizes = {size for shape in self.declared_shapes() for size in shape.sizes}
        return name in facts_of(self.scope).integers or name in sizes

    def raised(self, term: Phrase) -> Phrase:
        while self.next.text in ("^", "_", "!", "'"):
            self.put_subscript_first()
            mark = self.next
            if mark.text == "_":
                term = self._lowered(term)
            elif mark.text == "!":
                self.take()
                if self.text.startswith("=", mark.end) and self.ahead(1).text == "0":
                    raise self.two_readings(self.index - 1, r"\ne", "a blank after the factorial")
                term = Phrase(f"{term.text}{marked(mark.start, '!')} ", "power")
            elif self._is_transposed(term):
                self.index += self.script_length("^") or 1
                term = transposed(term)
            elif mark.text == "'":
                raise self.unexpected(r"a prime stands after a name; write ^\top for a transpose")
            elif self._is_positive_part("^", term):
                term = self._lowered(term)
            else:
                term = self._power(term)
                if self.next.text in ("^", "_"):
                    raise self.unexpected("put braces round a power of a power")
        return term

    def _is_transposed(self, term: Phrase) -> bool:
        """Whether the prime or the superscript at the cursor is a transpose."""
        kind, sizes = term.shape
        is_prime = self.next.text == "'"
        mark = "'" if is_prime else self.script_spelling("^")
        is_sure = mark == r"\top" or (mark in ("T", "t") and any(part.word for part in self.unbraced(1, 3)[:1]))
        if is_sure and kind == "number":
            advice = "declare it in a given, as in x in R^d or A in R^(m x n)"
            raise FormulaError("this is transposed, but is not a vector or a matrix", self.next.start, advice)
        if is_sure or not term.shape.is_array or mark not in ("'", "T", "t"):
            return is_sure
        if kind != "matrix" or sizes[0] != sizes[1]:
            return True
        is_count = mark in self.bound or self.is_integer(mark)
        if mark == "t" and is_count:
            return False
        other = "a declaration of the primed name" if is_prime else f"^{{({mark})}} for a power"
        return (mark == "T" and not is_count) or not self.choose("transpose", self.index, r"^\top", other)

    def _is_positive_part(self, mark: str, term: Phrase) -> bool:
        return self.script_spelling(mark) == "+" and self.ahead(-1).text in (")", "]") and term.kind != "function"

    def _power(self, term: Phrase) -> Phrase:
        if term.shape.kind == "matrix" and self.script_spelling("^") in (r"- \top", "- T"):
            self.index += self.script_length("^")
            return transposed(Phrase(f"inverse({term.text})", shape=term.shape))
        self.take()
        first, exponent = self.index, self.script(may_run_on=term.kind != "number" or self.ahead(2).text == "^")
        if term.shape.kind == "matrix":
            if re.search(r"[/.]|sqrt", exponent.bare):
                raise FormulaError("a root of a matrix is not read", self.symbols[first].start, "give it a name")
            if negative := re.fullmatch(r"-(\w+)", exponent.bare):
                inverse = term._replace(text=f"inverse({term.text})", kind="power")
                return inverse if negative[1] == "1" else inverse.within("(", f"^{negative[1]})")
            return term.within("((", f")^({exponent.text}))", "power")
        if term.shape.is_array:
            raise FormulaError("a vector has no powers", self.symbols[first].start, r"write \lVert x \rVert^2")
        if exponent.kind == "lone":
            raise self.two_readings(first, "the power without its brackets", "a name for the derivative or member")
        return Phrase(f"(({term.text})^({exponent.text}))", "power", term.shape)

    def _lowered(self, term: Phrase) -> Phrase:
        """A component, or a positive part."""
        if term.shape in (NUMBER, ANY) and self._is_positive_part(self.next.text, term):
            self.index += self.script_length(self.next.text)
            return Phrase(f"max({term.text}, 0)", "function")
        if term.shape == NUMBER:
            raise self.unexpected("only a name, a vector or a matrix takes a subscript")
        sizes = term.shape.sizes or ("",)
        return self.component(term.within("(", ")"), self.index_list("_", *sizes))

    def component(self, whole: Phrase, places: list[Phrase]) -> Phrase:
        return Phrase(f"{whole.text}[{', '.join(place.text for place in places)}]", "power") if places else whole

    def index_list(self, mark: str, *sizes: str) -> list[Phrase]:
        """The indices in a script, for places of these sizes. Single symbols need no commas, as in A_{ij}."""
        parts = self.unbraced(1, self.script_length(mark) - 1)
        are_single = 1 < len(parts) <= len(sizes) and all(is_letter(part) or is_digit(part) for part in parts)
        self.expect(mark)
        uses, found = len(self.uses), list[Phrase]()
        if are_single and (len(sizes) == len(parts) > sizes.count("") or not is_digit(parts[0]) or is_digit(parts[1])):
            self.expect("{")
            found = [self.argument() for _ in parts]
            self.expect("}")
        elif self.accept("{"):
            is_bracketed = mark == "^" and self.accept("(")
            with self.inside(Nesting()):
                while not found or self.accept(","):
                    found.append(self.group())
            if is_bracketed:
                self.expect(")")
            self.expect("}")
        else:
            found = [self.script()]
        self.note_indices(found, sizes, uses)
        return found

    def note_indices(self, found: list[Phrase], sizes: tuple[str, ...], uses: int) -> None:
        """The names that were met since `uses` are integers, and a lone one runs over the size of its place."""
        lone = {place.bare: size for place, size in zip(found, sizes, strict=False)}
        self.lone_indices |= {place.bare for place in found} - self.bound.keys()
        for name, *_ in self.uses[uses:]:
            self.indexing.setdefault(name, set()).add(lone.get(name, ""))
