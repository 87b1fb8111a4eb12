"""Big operators: sums, products, maxima, suprema, limits and integrals."""

import re

from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.names import is_d
from lemmacheck.verify.trusted.syntax.latex.pieces import MARK, NUMBER, Phrase
from lemmacheck.verify.trusted.syntax.latex.ranges import RangeReader, Ranges, Runner
from lemmacheck.verify.trusted.syntax.latex.sets import WrittenSet
from lemmacheck.verify.trusted.syntax.latex.terms import Nesting
from lemmacheck.verify.trusted.syntax.latex.tokens import Glyph
from lemmacheck.verify.trusted.syntax.latex.vocabulary import BINDERS, ENDS_PRODUCT
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.syntax.scope import facts_of

_SERIES = {r"\sum": "sum", r"\prod": "product"}
_EXTREMES = {r"\max": "sup", r"\min": "inf", r"\sup": "sup", r"\inf": "inf"}
_SIDES = {r"\downarrow": "+", r"\uparrow": "-"}


class BinderReader(RangeReader):
    _written_ranges: frozenset[tuple[str, str]] = frozenset()  # the ends of the finite ones that the formula gives

    def _body(self, head: Glyph, ranges: Ranges, *, is_linear: bool) -> Phrase:
        """It reaches to the next + or -, or with a guide over all the terms that hold its variable."""
        outer, names = self.levels[-1], tuple(runner.name for runner in ranges.runners)
        with self.inside(Nesting(outer.bar, outer.integral, "", head.text, names, is_linear)) as level:
            signs, terms = [""], [self.signed(self.product)]
            while not level.differential and self.next.text in ("+", "-") and self._recurs(names):
                if not self.choose(
                    "extent", self.index, f"another name after {head.text}", f"{head.text} (...)", name="+"
                ):
                    break
                signs.append(f" {self.take().text} ")
                terms.append(self.product())
        outer.differential = level.differential
        return self.added(signs, terms) if terms[1:] else terms[0]

    def _recurs(self, names: tuple[str, ...]) -> bool:
        """Whether a later term of this sum holds one of the names, before another operator binds it anew."""
        for place in self.outermost(self.index):
            text = self.symbols[place].text
            if text == self.levels[-1].bar or (text in ENDS_PRODUCT and text not in "+-*/^_!"):
                break
        for symbol in self.symbols[self.index : place]:
            if symbol.text in (*BINDERS, *_EXTREMES):
                return False
            if canonical(symbol.text) in names:
                return True
        return False

    def _scripted_ranges(self, head: Glyph, ranges: Ranges) -> None:
        self.put_subscript_first()
        if not self.accept("_"):
            raise self.unexpected(f"write {head.text}_{{k=1}}^{{n}}")
        if self.accept("{"):
            is_stacked = self.accept(r"\substack") and self.expect("{")
            with self.inside(Nesting()):
                self.ranges(ranges)
            for _ in range(2 if is_stacked else 1):
                self.expect("}")
        elif self.at_name:
            start = self.index
            self.bind(ranges, self.stem(alone=True), WrittenSet(), start)
        else:
            raise self.unexpected("a variable should come here")
        open_ended = [runner.domain for runner in ranges.runners if not runner.domain.upper]
        if open_ended and self.accept("^"):
            inner, self.bound = (
                self.bound,
                {x: shape for x, shape in self.bound.items() if x != ranges.runners[-1].name},
            )
            upper, self.bound = self.script().text, inner
            for domain in open_ended:
                domain.upper, domain.is_whole = upper, True
        elif any(domain.is_whole and domain.lower for domain in open_ended) and "=" in self.source(
            head_at := self._at(head)
        ):
            if not re.search(r"dots|\.\.|[<>]", self.source(head_at)):
                raise self.unexpected("^ should come here")

    def _at(self, symbol: Glyph) -> int:
        return next(place for place in reversed(range(self.index)) if self.symbols[place] is symbol)

    def _add_partner(self, head: Glyph, ranges: Ranges) -> None:
        """In a sum over i < j or i != j both run, if j is an index that nothing else binds."""
        if (partner := ranges.partner) and partner.name in self.indexing:
            if self.guide and not self.choose("range", self._at(head), "one index", "both", name=partner.name):
                return
            ranges.runners.insert(0, partner)
            self.bound[partner.name] = NUMBER

    def _usual_range(self, head: Glyph, runner: Runner, side: int) -> str:
        """An end that the operator leaves out: that of the vector that it indexes, or of the formula's other ranges."""
        sizes = self.indexing.get(runner.name, {""})
        if len(sizes) == 1 and "" not in sizes:
            return ("1", *sizes)[side]
        refusal = FormulaError("this range is not read", head.start, f"write {head.text}_{{{runner.name}=1}}^{{n}}")
        if self.guide:
            if ends := self.guide.range_of(runner.name):
                return ends[side]
            raise refusal
        is_index = runner.name in self.indexing

        def settle() -> str:
            counts = facts_of(self.scope).integers & {"n", "N"}
            options = self._written_ranges or {("1", count) for count in counts}
            if len(options) != 1 or not is_index:
                raise refusal
            return next(iter(options))[side]

        return self.defer(settle)

    def _ends(self, head: Glyph, runner: Runner, ranges: Ranges) -> tuple[str, str]:
        if runner.domain.is_whole is False or runner.domain.shape != NUMBER or runner.domain.items:
            raise FormulaError("this range is not read", head.start, f"write {head.text}_{{k=1}}^{{n}}")
        lower, upper = self.whole_ends(runner, ranges)
        plain = MARK.sub("", lower), MARK.sub("", upper)
        if all(plain) and not self.bound.keys() & re.findall(r"\w+", " ".join(plain)):
            self._written_ranges |= {plain}
        # k >= 1 runs on for ever, but j > i only as far as i does.
        is_endless = plain[0].isdecimal() or (runner.domain.is_whole and (lower or not ranges.conditions))
        if is_endless and "" in self.indexing.get(runner.name, {""}):
            return lower or "-oo", upper or "oo"
        return lower or self._usual_range(head, runner, 0), upper or self._usual_range(head, runner, 1)

    def series(self) -> Phrase:
        head = self.ahead(-1)
        is_linear = head.text == r"\sum" and self.ahead(-2).text != "/" and self.index - 1 != self.last_operand
        with self.binding() as ranges:
            self._scripted_ranges(head, ranges)
            body = self._body(head, ranges, is_linear=is_linear)
            self._add_partner(head, ranges)
            ends = [self._ends(head, runner, ranges) for runner in ranges.runners]
            guard = self.guard(ranges)
        for runner, (lower, upper) in zip(reversed(ranges.runners), reversed(ends), strict=True):
            over = f" for {runner.name} in {lower}..{upper}{guard}" if guard else f", {runner.name}, {lower}, {upper}"
            body, guard = body.within(f"{_SERIES[head.text]}(", over + ")", "compound"), ""
            self.indices[runner.name] = head.text
        if head.text == r"\prod" and body.shape.kind == "matrix":
            self.choose(
                "order", self._at(head), "product(...) in plain text, where later factors stand on the left", "it out"
            )
        return body

    def extreme(self) -> Phrase:
        """Over the reals a maximum is read as the supremum, which it equals wherever it exists."""
        head, clauses = self.ahead(-1), list[tuple[str, str]]()
        with self.binding() as ranges:
            self._scripted_ranges(head, ranges)
            text = self._body(head, ranges, is_linear=False).text
            self._add_partner(head, ranges)
            for runner in ranges.runners:
                if runner.domain.items or not self.is_whole(runner):
                    clauses.append((_EXTREMES[head.text], self.clause(runner, ranges)))
                    continue
                lower, upper = self._ends(head, runner, ranges)
                is_finite = "oo" not in (MARK.sub("", end).strip("+-") for end in (lower, upper))
                name = head.text[1:] if is_finite else _EXTREMES[head.text]
                clauses.append((name, f"{runner.name} in {lower}..{upper}"))
            guard = self.guard(ranges)
        # All the conditions bind the innermost variable, which must not be left with no value.
        if guard and clauses[1:]:
            raise FormulaError("this range is not read", head.start, f"write one {head.text} for each variable")
        for name, clause in reversed(clauses):
            text = f"{name}({text} for {clause}{guard})"
        return Phrase(text)

    def limit(self) -> Phrase:
        head, start = self.ahead(-1), self.index + 2
        self.expect("_")
        self.expect("{")
        x, side = self.plain_name(), _SIDES.get(self.expect(r"\to", *_SIDES).text, "")
        closer = max(self.outermost(self.index))
        ending = "".join(symbol.text for symbol in self.symbols[self.index : closer])
        if found := re.search(r"(?:\^([-+])|\^\{([-+])\}|([-+]))$", ending):
            side = found[1] or found[2] or found[3]
            self.symbols[closer - len(found[0]) : closer] = []
            self.symbols[self.index - 1] = self.ahead(-1)._replace(text=r"\downarrow" if side == "+" else r"\uparrow")
        place = self.enclosed("}", self.sum)
        ending = f", {side}1" if side and place.bare.strip("+-") != "oo" else ""
        with self.binding() as ranges:
            self.bind(ranges, x, WrittenSet(is_whole=False), start)
            body = self._body(head, ranges, is_linear=self.ahead(-2).text != "/")
            variable = f"{x} in Z" if x in self.indexing else x
        return Phrase(f"limit({body.text}, {variable}, {place.text}{ending})")

    def scripts(self) -> dict[str, Phrase]:
        found: dict[str, Phrase] = {}
        while mark := self.accept(*({"_", "^"} - found.keys())):
            found[mark.text] = self.script()
        return found

    def differential(self) -> str:
        self.take()
        name = self.stem(alone=True)
        return self.subscripted(name) if self.next.text == "_" else name

    def _limits(self, head: Glyph) -> tuple[str, str]:
        self.put_subscript_first()
        if self.script_spelling("_") == "R" and not self.script_length("^", self.script_length("_")):
            self.index += self.script_length("_")
            return "-oo", "oo"
        limits = self.scripts()
        if len(limits) < 2:
            raise FormulaError("an integral needs both limits", head.start, r"write \int_a^b")
        return limits["_"].text, limits["^"].text

    def _variable_ahead(self) -> str:
        """That of the integral whose body starts here, as far as its symbols show it."""
        pending = 1
        for place in self.outermost(self.index):
            symbol = self.symbols[place]
            pending += (symbol.text == r"\int") - (is_d(symbol) and self.symbols[place + 1].text not in ENDS_PRODUCT)
            if not pending:
                return canonical(self.symbols[place + 1].text)
        return ""

    def integral(self) -> Phrase:
        head = self.ahead(-1)
        (lower, upper), uses, outer = self._limits(head), len(self.uses), self.bound
        # The guide's atoms must follow the variable, which is named only at the end.
        foreseen = self._variable_ahead() if self.guide else ""
        self.bound = {**outer, foreseen: NUMBER} if foreseen else outer
        with self.inside(Nesting(integral=True)) as level:
            body = Phrase("1") if self.at_differential else self.sum()
            if not level.differential and not self.at_differential:
                raise self.unexpected("the integral's differential, such as dx, should come here")
            is_open = bool(level.differential) or body.text == "1"
            x = level.differential or self.differential()
        self.bound = outer
        if any(re.fullmatch(rf"\w+_{re.escape(x)}", name) and name not in self.scope for name, *_ in self.uses[uses:]):
            raise FormulaError(f"a name has the index {x}, but is not a function", head.start, "define it as one")
        runs_on = is_open or is_d(self.next) or self.next.text == "("
        if (self.at_factor and self.next.text != r"\int" and runs_on) or (foreseen and foreseen != x):
            raise self.two_readings(self.index, "the differential last", "brackets round the integral")
        with self.binding() as ranges:
            self.bind(ranges, x, WrittenSet(is_whole=False), self.index - 1)
        self.uses[uses:] = [use for use in self.uses[uses:] if use.name != x]
        self.indices[x] = head.text * is_open
        self.integrated.add(x)
        return body.within("integral(", f", {x}, {lower}, {upper})", "compound")
