"""Terms as plain text that the parser reads back. `typesetting` overrides what differs in LaTeX."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

from flint import fmpq

from lemmacheck.numerics.certified.decimals import outward
from lemmacheck.verify.trusted.written.notation import chain, kind_shown, shown
from lemmacheck.verify.trusted.written.operations import OO, RELATIONS, TRUE, make
from lemmacheck.verify.trusted.written.spelling import stem_and_subscript
from lemmacheck.verify.trusted.written.tree import (
    FUNCTION,
    INTEGER,
    ONE,
    REAL,
    TWO,
    Sort,
    Symbol,
    Term,
    intern,
    loose_variables,
    number,
)

FOR, IMPLIES, OR, AND, RELATION, SUM, PRODUCT, POWER, ATOM = range(9)  # how tightly a text binds
HALF = number(fmpq(1, 2))
Printed = tuple[str, int]
_INDICES = ("sum", "product", "maximum", "minimum", "sequence_limit")
_NEW_NAMES = {"index": "ijklmn", "real": "tsuvw", "vector": "uvwzy", "matrix": "MNUVW"}
_LONGEST_DENOMINATOR = 5000  # of a number that prints as a fraction though it is a short decimal


class Clause(NamedTuple):
    """`for name in domain if condition`, with the parts printed."""

    name: str
    domain: str
    condition: str = ""


def decimal_of(value: fmpq) -> Term:
    """A number that prints as the decimal that it equals, if that is short and no simple fraction does."""
    if value.q <= 16 or value.height_bits() > 400:
        return number(value)
    lower, upper = outward(abs(value), len(str(value.p)) + 4)
    if lower != upper:
        return number(value)
    size = shown("decimal", number(abs(value)), text=lower)
    return size if value > 0 else make("neg", size)


def _innermost(sort: Sort = REAL) -> Term:
    return intern("bound", (), 0, sort)


def _end(conditions: list[Term], side: int) -> tuple[Term, str] | None:
    """Takes the first condition off the list if it bounds the innermost variable, from below if the side is 0."""
    if conditions and conditions[0].op in ("<", "<=") and conditions[0].args[1 - side] is _innermost():
        if 0 not in loose_variables(end := conditions[0].args[side]):
            return end, conditions.pop(0).op
    return None


class Text:
    bracket = "({})"
    words = (" and ", " or ", "not ", " in ", " for ", " if ")
    sets = "Z", "R"
    # How an operation prints its arguments, #1 and #2, how tightly that binds, and how tightly they must.
    patterns: dict[str, tuple[str, int, int]] = {  # noqa: RUF012
        "implies": ("#1 implies #2", IMPLIES, OR),
        "E": ("E[#1]", ATOM, FOR),
        "P": ("P[#1]", ATOM, FOR),
        "Var": ("Var[#1]", ATOM, FOR),
    }

    def __init__(self, whole: Term) -> None:
        self._free = {symbol.name for symbol in whole.free}
        self._bound: list[str] = []

    def show(self, term: Term, at_least: int = IMPLIES) -> str:
        text, level = self.layout(term)
        return text if level >= at_least else self.bracket.format(text)

    def listed(self, terms: Sequence[Term]) -> str:
        return ", ".join(map(self.show, terms))

    def filled(self, pattern: str, args: Sequence[Term], at_least: int = IMPLIES) -> str:
        return re.sub(r"#(\d)", lambda found: self.show(args[int(found[1]) - 1], at_least), pattern)

    def layout(self, term: Term) -> Printed:
        op, args = (term.value.kind, term.args[1:]) if term.op == "shown" else (term.op, term.args)
        if op in self.patterns:
            pattern, level, inner = self.patterns[op]
            return self.filled(pattern, args, inner), level
        if op in RELATIONS:
            return self.layout(chain(args[0], op, args[1]))
        match op:
            case "num":
                return self._number(term.value)
            case "var" | "bound":
                return self.name(term.value.name if op == "var" else self._bound[-1 - term.value]), ATOM
            case "as" | "law" if term.op == "shown":
                return self.layout(args[0])
            case "mean":
                return self.layout(term.args[0])
            case "add":
                texts = [self.show(arg, SUM if k == 0 or arg.op != "add" else PRODUCT) for k, arg in enumerate(args)]
                return texts[0] + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in texts[1:]), SUM
            case "neg":
                return "-" + self.show(args[0], PRODUCT), SUM
            case "norm" if args[1] is TWO:
                args = args[:1]
            case "differentiable" if args[1] is ONE:
                args = args[:1]
        return self._condition(op, args, term) or self._binder(op, args, term) or self.notation(op, args, term)

    def _number(self, value: fmpq) -> Printed:
        if value < 0:
            return self.layout(make("neg", number(-value)))
        if value.q > _LONGEST_DENOMINATOR and (decimal := decimal_of(value)).op != "num":
            return self.layout(decimal)
        return self.whole(str(value)) if value.q == 1 else self.layout(make("div", number(value.p), number(value.q)))

    def _condition(self, op: str, args: tuple[Term, ...], term: Term) -> Printed | None:
        match op:
            case "and" | "or" if not args:
                return ("0 = 0" if op == "and" else "0 = 1"), RELATION
            case "and" if all(kind_shown(arg) == "declared" for arg in args):
                if len({arg.args[1].value._replace(name="", random=False) for arg in args}) == 1:
                    return self._declared([arg.args[1].value for arg in args]), FOR
            case "declared":
                return self._declared([args[0].value]), RELATION
            case "not" if args[0].op == "finite":
                return f"{self.show(args[0].args[0])} has no value", RELATION
            case "not":
                return self.words[2] + self.show(args[0], SUM), AND
            case "integer" | "real":
                return self.show(args[0]) + self.words[3] + self.set(
                    INTEGER if op == "integer" else args[0].sort
                ), RELATION
            case "in":
                return self.show(args[0]) + self.words[3] + self.interval(args[1], args[2], term.value), RELATION
            case "chain":
                is_bare = any(side.op != "zero" for side in args)
                first, *sides = ("0" if side.op == "zero" and is_bare else self.show(side) for side in args)
                steps = zip(map(self.relation, term.value), sides, strict=True)
                return first + "".join(f" {sign} {side}" for sign, side in steps), RELATION
        if op in ("and", "or"):
            return self.words[op == "or"].join(self.show(arg, RELATION) for arg in args), AND if op == "and" else OR
        return None

    @contextmanager
    def opened(self, *functions: Term, role: str = "", name: str = "") -> Iterator[str]:
        """Names the variable of the `lambda`s, while their bodies are printed."""
        binding = functions[0].value
        if name := name or binding.name:
            taken = {symbol.name for function in functions for symbol in function.free if not symbol.inputs}
            if name in self._bound:
                taken |= {self._bound[-1 - depth] for function in functions for depth in loose_variables(function)}
            options: Iterator[str] = (name + "'" * k for k in count())
        else:
            taken = {*self._free, *self._bound, *(stem_and_subscript(other)[1] for other in self._free)}
            letters = _NEW_NAMES[role or binding.sort.kind]
            options = (f"{letter}{k or ''}" for k in count() for letter in letters)
        self._bound.append(next(option for option in options if option not in taken))
        yield self.name(self._bound[-1])
        self._bound.pop()

    def _clause(self, name: str, guard: Term) -> Clause:
        """A guard as the parser builds it, or as `plain` leaves that."""
        conditions = list(guard.args[0].args if guard.args[0].op == "and" else guard.args)
        first = conditions[0] if conditions else TRUE
        domain = self.set(guard.value.sort)
        if kind_shown(first) == "range":
            domain = self.range(*conditions.pop(0).args[1:])
        elif kind_shown(first) == "as" and first.args[1].op == "in" and first.args[1].args[0] is _innermost():
            within = conditions.pop(0).args[1]
            domain = self.interval(within.args[1], within.args[2], within.value)
        elif guard.value.sort == REAL:
            is_whole = first is make("integer", _innermost())
            rest = conditions[is_whole:]
            lower, upper = (_end(rest, side) for side in (0, 1))
            ends = [lower or (make("neg", OO), "<"), upper or (OO, "<")]
            if is_whole and (not (lower or upper) or any(end and end[1] == "<" for end in (lower, upper))):
                domain, conditions = self.set(INTEGER), conditions[1:]
            elif is_whole:
                domain, conditions = self.range(ends[0][0], ends[1][0]), rest
            elif lower or upper:
                domain, conditions = self.interval(ends[0][0], ends[1][0], [end[1] == "<" for end in ends]), rest
        conditions = [condition for condition in conditions if condition is not TRUE]
        joined = make("and", *conditions) if len(conditions) != 1 else conditions[0]
        return Clause(name, domain, self.show(joined) if conditions else "")

    def _role(self, guard: Term) -> str:
        first = guard.args[0].args[0] if guard.args[0].op == "and" and guard.args[0].args else guard.args[0]
        return "index" if first.op == "integer" else ""

    def _for_all(self, term: Term) -> tuple[str, list[Clause]]:
        guard, function = term.args
        with self.opened(guard, function, role=self._role(guard)) as name:
            clause, body = self._clause(name, guard), function.args[0]
            if body.op != "forall" or clause.condition:
                return self.show(body), [clause]
            text, (inner, *others) = self._for_all(body)
        if inner.domain == clause.domain and name not in re.findall(r"[\w'\\]+", f"{inner.name} {inner.domain}"):
            return text, [inner._replace(name=f"{name}, {inner.name}"), *others]
        return text, [clause, inner, *others]

    def clauses(self, clauses: Sequence[Clause]) -> str:
        within, each, provided = self.words[3:]
        return "".join(f"{each}{x}{within}{domain}" + (test and provided + test) for x, domain, test in clauses)

    def function_name(self, function: Term) -> str | None:
        """Of a `lambda` that only applies a named function of one argument, or a derivative of one."""
        body = function.args[0]
        if function.loose or not body.args or body.args[-1] is not _innermost(function.value.sort):
            return None
        if body.op == "diff" and not body.args[0].value.name and (name := self.function_name(body.args[0])):
            return name + "'"
        if body.op in ("apply", "network") and len(body.args) == 1:
            return self.name(body.value.name)
        return self.name(body.value.text) if kind_shown(body) == "call" and len(body.args) == 2 else None

    def _binder(self, op: str, args: tuple[Term, ...], term: Term) -> Printed | None:
        match op:
            case "lambda":
                if name := self.function_name(term):
                    return name, ATOM
                with self.opened(term) as x:
                    return self.show(args[0]) + self.clauses([Clause(x, self.set(term.value.sort))]), FOR
            case "forall":
                text, clauses = self._for_all(term)
                return text + self.clauses(clauses), FOR
            case "sup" | "inf" | "over":
                with self.opened(*args, role=self._role(args[0])) as x:
                    return self.over(term.value.text if op == "over" else op, args[1].args[0], self._clause(x, args[0]))
            case "maximum" | "minimum":
                domain = self.range(*args[1:])
                with self.opened(args[0], role="index") as x:
                    return self.over(op[:3], args[0].args[0], Clause(x, domain))
            case "diff":
                return self._derivative(*args)
            case "bare":
                op, args = "limit", term.args[0].args
        if op not in ("sum", "product", "integral", "rootof", "limit", "sequence_limit"):
            return None
        places = list(map(self.show, args[1:]))
        with self.opened(args[0], role="index" * (op in _INDICES)) as x:
            return self.ranging(op, args[0].args[0], x, places)

    def _derivative(self, function: Term, place: Term) -> Printed:
        if not function.value.name and (name := self.function_name(function)):
            return self.applied(name + "'", [place])
        at, own = self.show(place), ""
        if place.op == "var" and not function.value.name and not place.random:
            own = place.value.name if place.value not in function.free else ""
        with self.opened(function, name=own) as x:
            return self.derivative(function.args[0], x, "" if at == x else at)

    def _declared(self, symbols: Sequence[Symbol]) -> str:
        names, first = ", ".join(self.name(symbol.name) for symbol in symbols), symbols[0]
        return self.signature(names, first) if first.inputs else names + self.words[3] + self.set(first.sort)

    def leading(self, factor: Term) -> Printed:
        """The first factor of a product, whose minus sign needs no brackets."""
        binds = kind_shown(factor) in ("over", "bare") or any(arg.sort == FUNCTION for arg in factor.args[:1])
        is_open = binds or factor.op == "add"
        text = self.show(factor, PRODUCT if is_open else SUM)
        return text, SUM if text[0] == "-" else PRODUCT

    def name(self, name: str) -> str:
        return name

    def relation(self, sign: str) -> str:
        return sign

    def whole(self, digits: str) -> Printed:
        stem = digits.rstrip("0")
        return (f"{stem}e{len(digits) - len(stem)}" if len(digits) - len(stem) > 6 else digits), ATOM

    def set(self, sort: Sort) -> str:
        sizes = " x ".join(map(self.show, sort.sizes))
        return f"R^({sizes})" if sort.kind == "matrix" else f"R^{sizes}" if sizes else self.sets[sort == REAL]

    def signature(self, names: str, symbol: Symbol) -> str:
        inputs = ", ".join(map(self.set, symbol.inputs))
        return f"{names}: {f'({inputs})' if symbol.inputs[1:] else inputs} -> {self.set(symbol.sort)}"

    def interval(self, lower: Term, upper: Term, is_open: Sequence[bool]) -> str:
        return f"{'[('[is_open[0]]}{self.listed([lower, upper])}{'])'[is_open[1]]}"

    def range(self, lower: Term, upper: Term) -> str:
        return f"{self.show(lower)}..{self.show(upper)}"

    def applied(self, name: str, args: Sequence[Term]) -> Printed:
        return name + (self.bracket.format(self.listed(args)) if args else ""), ATOM

    def over(self, head: str, body: Term, clause: Clause) -> Printed:
        return f"{head}({self.show(body)}{self.clauses([clause])})", ATOM

    def ranging(self, op: str, body: Term, x: str, places: Sequence[str]) -> Printed:
        head, x = ("limit", f"{x} in Z") if op == "sequence_limit" else (op, x)
        return f"{head}({', '.join([self.show(body), x, *places])})", ATOM

    def derivative(self, body: Term, x: str, at: str) -> Printed:
        return f"diff({self.show(body)}, {x}{at and ' = ' + at})", ATOM

    def _exponent(self, base: Term, exponent: Term) -> str:
        """A^T could be a transpose, and in 2^(x + y)[1] the index would be a factor."""
        text = self.show(exponent, ATOM)
        is_unclear = (text == "T" and base.sort != REAL) or (text[0] == "(" and text[-1] == "]")
        return f"({text})" if is_unclear else text

    def notation(self, op: str, args: tuple[Term, ...], term: Term) -> Printed:
        match op:
            case "decimal":
                return term.value.text, ATOM
            case "mul":
                first, level = self.leading(args[0])
                return "*".join([first, *(self.show(arg, POWER) for arg in args[1:])]), level
            case "div":
                first, level = self.leading(args[0])
                return f"{first}/{self.show(args[1], POWER)}", level
            case "pow" if args[1] is HALF and term.sort == REAL:
                return f"sqrt({self.show(args[0])})", ATOM
            case "pow":
                return f"{self.show(args[0], ATOM)}^{self._exponent(*args)}", POWER
            case "index":
                return f"{self.show(args[0], ATOM)}[{self.listed(args[1:])}]", ATOM
            case "conditional":
                head, body = ("P", args[0].args[0]) if args[0].op == "indicator" else ("E", args[0])
                return f"{head}[{self.show(body)} given {self.listed(args[1:])}]", ATOM
            case "law":
                return f"{self.show(args[0])} ~ {self.applied(term.value, args[1:])[0]}", RELATION
            case "random":
                return f"random({', '.join(arg.value.name for arg in args)})", ATOM
            case "zero":
                return self.applied("zeros", term.sort.sizes)
            case "call" | "apply" | "network":
                op = term.value.text if op == "call" else term.value.name
        return self.applied(op, args)
