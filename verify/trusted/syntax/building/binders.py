"""Notation that binds a variable (sums, integrals, derivatives, limits, suprema, `for`), and its sets."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

from lark import Token, Tree

from lemmacheck.verify.trusted.syntax import ambiguities
from lemmacheck.verify.trusted.syntax.building.arithmetic import Arithmetic
from lemmacheck.verify.trusted.syntax.building.core import numeral
from lemmacheck.verify.trusted.syntax.grammar import (
    CONSTANTS,
    FormulaError,
    Parsed,
    first_token,
    is_name,
    kind_of,
    parts_of,
    source_of,
    start_of,
)
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.syntax.scope import Definition
from lemmacheck.verify.trusted.written.binding import at, bind
from lemmacheck.verify.trusted.written.notation import calls_in, chain, shown
from lemmacheck.verify.trusted.written.operations import OO, is_size, make, zero_of
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import (
    INFINITY,
    INTEGER,
    ONE,
    REAL,
    ZERO,
    Sort,
    SortError,
    Symbol,
    Term,
    number,
    subterms,
    variable,
)

_ALWAYS_DEFINED = ("num", "var", "bound", "pi", "e", "add", "neg", "mul")
_BY = re.compile(r"\s+x\s+|\s*×\s*|(?<=\d)x(?=\w+$)|(?<=^\w)x(?=\w$)")  # between the sizes of a matrix
_LARGEST_SIZE = 10**9


class Domain(NamedTuple):
    """What a variable ranges over. With the sort INTEGER it is a real variable that is a whole number."""

    sort: Sort
    ends: tuple[Term, ...] = ()
    is_open: tuple[bool, bool] = (False, False)

    def conditions(self, x: Term) -> list[Term]:
        whole = [make("integer", x)] if self.sort == INTEGER else []
        if not self.ends:
            return whole
        (a, b), (lower, upper) = self.ends, ("<" if is_open else "<=" for is_open in self.is_open)
        within = [chain(a, lower, x)] * (a.sort == REAL) + [chain(x, upper, b)] * (b.sort == REAL)
        meant = make("and", *whole, *within)
        return [shown("range", meant, a, b) if whole else shown("as", meant, make("in", x, a, b, value=self.is_open))]


class Level(NamedTuple):
    """One variable of a `for`, while it is still a symbol."""

    name: str
    symbol: Symbol
    domain: Domain
    condition: Term | None

    def closed(self, body: Term) -> Term:
        return bind(self.symbol, body, self.name)

    @property
    def guard(self) -> Term:
        conditions = [*self.domain.conditions(variable(self.symbol)), *filter(None, [self.condition])]
        return self.closed(make("and", *conditions))


class Binders(Arithmetic):
    def new_name(self, parsed: Parsed, advice: str = "") -> str:
        if not is_name(parsed) or canonical(first_token(parsed)) in CONSTANTS:
            raise FormulaError("a variable should stand here", start_of(parsed), advice)
        return canonical(first_token(parsed))

    def _size(self, word: str) -> Term:
        is_numeral = word.isdecimal() and len(word) < 20
        size = number(int(word)) if is_numeral else None
        if not is_numeral and re.fullmatch(r"\\?[^\W\d][\w{}\\]*'*", word):
            named = self.named(canonical(word))
            size = number(value.value) if (value := numeral(named)) else plain(named)
        if not size or not is_size(size) or (size.op == "num" and size.value > _LARGEST_SIZE):
            advice = "write R^3, R^d or R^(m x n), and relate the sizes in another given"
            raise SortError("a size must be a positive whole number or a name", advice)
        return size

    def space(self, head: Parsed, *rest: Parsed) -> Sort:
        """Z, R, R^d or R^(m x n)."""
        name = canonical(first_token(head)) if is_name(head) else ""
        if name != "R" and (name != "Z" or rest):
            advice = "write Z, with a bound such as n >= 1, or R, R^d or R^(m x n)"
            raise FormulaError(f"unknown set {source_of(self.text, head)}", start_of(head), advice)
        if not rest:
            return REAL if name == "R" else INTEGER
        text = normalize("NFKC", source_of(self.text, rest[-1]))
        words = _BY.split(text[1:-1].strip() if kind_of(rest[-1]) == "group" else text, maxsplit=1)
        try:
            return Sort("matrix" if words[1:] else "vector", tuple(map(self._size, words)))
        except SortError as error:
            raise FormulaError(error.message, start_of(rest[-1]), error.suggestion) from None

    def _ends(self, lower: Parsed, upper: Parsed) -> tuple[Term, Term]:
        a, b = self.term(lower, infinite=True), self.term(upper, infinite=True)
        if a is OO or (b.sort == INFINITY and b is not OO):
            raise FormulaError("this range runs backwards", start_of(lower))
        return a, b

    def _range_of(self, first: Parsed, *rest: Parsed) -> Domain:
        if len(rest) == 2:
            return Domain(INTEGER, self._ends(first, rest[1]))
        if rest:
            return Domain(REAL, self._ends(*rest[:2]), (first == "(", rest[2] == ")"))
        if kind_of(first) == "group" and first_token(first) == "[":
            return Domain(INTEGER, (ONE, self.term(first)))
        return Domain(
            self.space(*parts_of(first)) if kind_of(first) in ("raised", "superscript") else self.space(first)
        )

    def _reaches(self, name: str, body: Parsed) -> bool:
        """A constant in a definition is the claim's own, if the claim has one, and the binder has another use."""
        if name not in self.facts.own:
            return True
        tokens: Iterable[Any] = Tree("", [body]).scan_values(is_name)
        return name not in map(canonical, tokens)

    def over_ranges(
        self, body: Parsed, ranges: Parsed, read: Callable[[Parsed], Term], close: Callable[[Level, Term], Term]
    ) -> Term:
        """`body for i in 1..n for u, v in R if condition`. The condition goes with the last variable."""
        parts: list[Any] = parts_of(ranges)
        test = None if kind_of(parts[-1]) == "range" and parts[-2] != "if" else parts[-1]
        clauses = [part.children for part in parts if kind_of(part) == "range"]

        def within(clauses: Sequence[list[Any]], names: Sequence[Token], domain: Domain) -> Term:
            if not names:
                return within(clauses[1:], clauses[0][:-2], self._range_of(*clauses[0][-1].children))
            name, is_last = self.new_name(names[0]), len(names) == 1 and not clauses
            sort = REAL if domain.sort == INTEGER else domain.sort
            with self.binding(name, sort, reaches_functions=self._reaches(name, body)) as symbol:
                inner = read(body) if is_last else within(clauses, names[1:], domain)
                condition = self.condition(test) if is_last and test is not None else None
            if domain.sort == INTEGER:
                ambiguities.refuse_index_labels((x.name for x in inner.free if not x.inputs), [name])
            return close(Level(name, symbol, domain, condition), inner)

        return within(clauses, (), Domain(REAL))

    def _quantified(self, body: Parsed, ranges: Parsed) -> Term:
        return self.over_ranges(body, ranges, self.condition, lambda x, inner: make("forall", x.guard, x.closed(inner)))

    def anonymous(self, body: Parsed, ranges: Parsed) -> Term:
        """`(body for u in R^d)` as a function."""

        def close(x: Level, inner: Term) -> Term:
            if x.condition or x.domain.ends:
                raise SortError("a function is defined on all of R, or of R^d")
            return x.closed(inner)

        return self.over_ranges(body, ranges, self.value, close)

    def comprehension(self, head: str, body: Parsed, ranges: Parsed) -> Term:
        """sum, product, max, min, sup or inf, with `for`."""
        levels: list[Level] = []

        def close(x: Level, inner: Term) -> Term:
            is_extreme = head not in ("sum", "product")
            ends = [end for level in levels for end in level.domain.ends]
            if is_extreme and levels and (levels[0].condition or any(x.symbol in end.free for end in ends)):
                # The inner set could be empty for some values of the outer variable, though the joint one is not.
                raise SortError(f"{head} cannot range over variables that restrict one another", "take one at a time")
            levels.append(x)
            if head in ("sup", "inf"):
                return make(head, x.guard, x.closed(inner))
            is_finite = all(end.sort == REAL for end in x.domain.ends)
            if x.domain.sort != INTEGER or not x.domain.ends or (is_extreme and not is_finite):
                other = {"max": "write sup", "min": "write inf"}.get(head, "write, say, for i in 1..n")
                raise SortError(f"{head} is taken over a {'finite ' * is_extreme}range of integers", other)
            if not is_extreme:
                unit = make("identity", inner.sort.sizes[0]) if inner.sort.kind == "matrix" else ONE
                otherwise = zero_of(inner.sort) if head == "sum" else unit
                chosen = make("piecewise", inner, x.condition, otherwise) if x.condition else inner
                meant = make(head, x.closed(chosen), *x.domain.ends)
            elif x.condition:
                meant = make("sup" if head == "max" else "inf", x.guard, x.closed(inner))
            else:
                return make(f"{head}imum", x.closed(inner), *x.domain.ends)
            return shown("over", meant, x.guard, x.closed(inner), text=head)

        return self.over_ranges(body, ranges, self.value if head in ("sum", "product") else self.term, close)

    def _function_of(self, name: str, body: Parsed, *, is_derivative: bool = False, is_index: bool = False) -> Term:
        reaches = is_derivative or self._reaches(name, body)
        with self.binding(name, is_derivative=is_derivative, reaches_functions=reaches) as symbol:
            inner = self.value(body)
        if is_index:
            ambiguities.refuse_index_labels((x.name for x in inner.free if not x.inputs), [name])
        return bind(symbol, inner, name)

    def one_sided_limit(self, body: Parsed, bound: Parsed, place: Parsed, side: Parsed) -> Term:
        """limit(body, x, a, 1) is that of the body at a + 1/x as x grows, and with -1 at a - 1/x."""
        usage = "write limit(f, x, a, +1) from above, or limit(f, x, a, -1) from below"
        name, sign = self.new_name(bound, usage), numeral(self.term(side))
        if not sign or abs(sign.value) != 1:
            raise FormulaError("this is not a side", start_of(side), usage)
        function, centre = self._function_of(name, body), self.term(place)
        with self.binding(name) as x:
            step = make("div", ONE, variable(x))
            # A definition would print as its name, which hides that its variable has been replaced.
            function = plain(function) if calls_in(function) else function
            value = at(function, make("add", centre, step if sign.value > 0 else make("neg", step)))
        if any(part.op not in _ALWAYS_DEFINED for part in subterms(plain(centre))):
            # The place must have a value even where the body does not look at it.
            value = make("add", value, make("mul", ZERO, centre))
        return make("limit", bind(x, value, name), OO)

    def _binder(self, op: str, usage: str, body: Parsed, bound: Parsed, *limits: Parsed) -> Term:
        """op(body, variable, limits...)"""
        places = [self.term(limit, infinite=op != "rootof") for limit in limits]
        if len(places) == 2 and places[0].sort == INFINITY and places[0] is places[1]:
            raise FormulaError("both limits are the same infinity", start_of(limits[0]))
        marked = parts_of(bound) if kind_of(bound) == {"diff": "chain", "limit": "member"}.get(op) else []
        if len(marked) == 3 and op == "diff" and marked[1] in ("=", "=="):
            name = self.new_name(marked[0], usage)
            return make(op, self._function_of(name, body), self.term(marked[2]))
        if len(marked) == 3 and op == "limit":
            op = "sequence_limit" if self.space(marked[2]) == INTEGER else op
            return make(op, self._function_of(self.new_name(marked[0], usage), body), *places)
        name = self.new_name(bound, usage)
        if op == "diff":
            if isinstance(self.entry(name), Definition) or self.term(bound).random:
                raise FormulaError("a variable should stand here", start_of(bound), usage)
            return make(op, self._function_of(name, body, is_derivative=True), self.term(bound))
        if op == "limit" and name in self.facts.integers:
            return shown("bare", make("sequence_limit", self._function_of(name, body, is_index=True), *places))
        return make(op, self._function_of(name, body, is_index=op in ("sum", "product")), *places)
