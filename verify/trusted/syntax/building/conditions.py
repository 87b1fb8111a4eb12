"""Comparisons, connectives and declarations. `Builder` has every rule of the grammar."""

from itertools import pairwise
from typing import Any

from lark import Token

from lemmacheck.verify.trusted.syntax import ambiguities
from lemmacheck.verify.trusted.syntax.building.arithmetic import with_zeros
from lemmacheck.verify.trusted.syntax.building.calls import Calls
from lemmacheck.verify.trusted.syntax.building.core import numeral
from lemmacheck.verify.trusted.syntax.grammar import (
    FormulaError,
    Parsed,
    first_token,
    is_name,
    kind_of,
    parts_of,
    shared_out,
    start_of,
)
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.written.laws import LAWS, conditions_of
from lemmacheck.verify.trusted.written.lowering import MOST_NAMED_COMPONENTS
from lemmacheck.verify.trusted.written.notation import shown, specimen
from lemmacheck.verify.trusted.written.operations import TRUE, describe, make
from lemmacheck.verify.trusted.written.tree import INFINITY, INTEGER, REAL, TWO, SortError, Symbol, Term, number

_RELATIONS = {"=": "==", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!="}
_LAW_ALIASES = {"n": "normal", "gaussian": "normal", "u": "uniform", "unif": "uniform", "ber": "bernoulli"}
_LAW_ALIASES |= {"bern": "bernoulli", "bin": "binomial", "exp": "exponential", "pois": "poisson"}


def _usage(law: str) -> str:
    return law + (f"({', '.join(LAWS[law].parameters)})" if LAWS[law].parameters else "")


class Builder(Calls):
    def _listing(self, *items: Parsed) -> Term:
        """`a, b > 0` and `a > 0, b > 0`."""
        ambiguities.refuse_decimal_comma(items)
        if shared := shared_out(items):
            return make("and", *map(self.condition, shared))
        ambiguities.refuse_unclear_list(items)
        conditions = list(map(self.condition, items))
        ambiguities.refuse_shared_links(items, conditions)
        return make("and", *conditions)

    def _implication(self, premise: Parsed, _: Token, conclusion: Parsed) -> Term:
        a, b = self.condition(premise), self.condition(conclusion)
        return shown("implies", make("or", make("not", a), b), a, b)

    def _disjunction(self, *items: Parsed) -> Term:
        return make("or", *map(self.condition, items[::2]))

    def _conjunction(self, *items: Parsed) -> Term:
        return make("and", *map(self.condition, items[::2]))

    def _denial(self, _: Token, item: Parsed) -> Term:
        return make("not", self.condition(item))

    def _chain(self, *items: Parsed) -> Term:
        sides = [self.value(item, infinite=True) for item in items[::2]]
        relations = tuple(_RELATIONS.get(str(sign), str(sign)) for sign in items[1::2])
        for left, sign, right in zip(items[::2], items[1::2], sides[1:], strict=False):
            ambiguities.refuse_factorial_equation(left, sign, right)
        sides = with_zeros(sides)
        if any(a.sort == b.sort == INFINITY for a, b in pairwise(sides)):
            raise FormulaError("two infinities are compared", start_of(items[0]))
        return make("chain", *sides, value=relations)

    def _member(self, item: Parsed, _: Token, name: Token) -> Term:
        if canonical(name) not in ("Z", "R"):
            raise FormulaError(f"unknown set {name}", start_of(name), "write n in Z with a bound such as n >= 1")
        return make("integer" if canonical(name) == "Z" else "real", self.term(item))

    def _interval(self, item: Parsed, _: Token, opening: Token, lower: Parsed, upper: Parsed, closing: Token) -> Term:
        ends = self.term(lower, infinite=True), self.term(upper, infinite=True)
        return make("in", self.term(item), *ends, value=(opening == "(", closing == ")"))

    def _cube(
        self, item: Parsed, sign: Token, opening: Token, lower: Parsed, upper: Parsed, closing: Token, *power: Parsed
    ) -> Term:
        """`x in [a, b]^3` declares the vector, and bounds each component."""
        declaration = self._space(item, sign, Token.new_borrow_pos("NAME", "R", opening), *power)
        whole, ends = self.value(item), (self.term(lower, infinite=True), self.term(upper, infinite=True))
        if (
            whole.sort.kind != "vector"
            or (size := whole.sort.sizes[0]).op != "num"
            or size.value > MOST_NAMED_COMPONENTS
        ):
            advice = "for another size write x in R^d, and a <= x[i] <= b for i in 1..d"
            raise FormulaError(
                f"a box's size is a numeral of at most {MOST_NAMED_COMPONENTS}", start_of(power[-1]), advice
            )
        parts = (make("index", whole, number(k + 1)) for k in range(int(size.value)))
        return make("and", declaration, *(make("in", x, *ends, value=(opening == "(", closing == ")")) for x in parts))

    def declared(self, kind: str, name: Parsed, _: Token, *rest: Any) -> Symbol:
        """What `x in R^d` or `f: R^d -> R` says of the name."""
        if kind == "cube":
            kind, rest = "space", (Token.new_borrow_pos("NAME", "R", rest[0]), *rest[4:])
        if kind == "space":
            return Symbol(self.new_name(name), self.space(*rest))
        for sign in parts_of(rest[0]):
            if isinstance(sign, Token) and sign not in ("x", "×", "(", ")"):
                raise FormulaError(f"unexpected {sign.value!r}", start_of(sign), "write (Z, Z) -> R")
        *inputs, output = (self.space(*parts_of(part)) for part in (*parts_of(rest[0]), rest[2]) if kind_of(part))
        if output == INTEGER:
            raise FormulaError("the values are real", start_of(rest[2]), "write -> R, and add a(i) in Z for i in Z")
        return Symbol(self.new_name(name), output, tuple(inputs))

    def _declaration(self, kind: str, *items: Any) -> Term:
        symbol = self.declared(kind, *items)
        entry = self.entry(symbol.name)
        if not isinstance(entry, Symbol) or entry._replace(random=False) != symbol:
            raise SortError(f"{symbol.name} cannot be declared here", "make this a given of its own")
        return shown("declared", TRUE, specimen(entry))

    def _signature(self, *items: Parsed) -> Term:
        return self._declaration("signature", *items)

    def _space(self, item: Parsed, sign: Token, *rest: Parsed) -> Term:
        if is_name(item) and canonical(first_token(item)) not in self.locals:
            return self._declaration("space", item, sign, *rest)
        value, sort = self.value(item), self.space(*rest)
        if value.sort != sort:
            raise SortError(f"this is {describe(value.sort)}, and not {describe(sort)}")
        return make("real", value)

    def law(self, item: Parsed, _: Token, head: Token, *rest: Parsed) -> Term:
        """`X ~ normal(0, 1)`, without what it implies about its parameters."""
        name, parameters = _LAW_ALIASES.get(head.lower(), head.lower()), [self.term(each) for each in rest[1:-1]]
        if name not in LAWS:
            raise FormulaError(f"unknown law {name}", start_of(head), f"choose from: {', '.join(map(_usage, LAWS))}")
        if len(parameters) != len(LAWS[name].parameters):
            message = f"{name} cannot take {len(parameters)} parameters"
            raise FormulaError(message, start_of(head), f"write {_usage(name)}")
        for parameter, parsed in zip(parameters, rest[1:-1], strict=True):
            for x in sorted(x.name for x in parameter.free if x.random):
                raise FormulaError(f"{x} is random", start_of(parsed), "a law's parameters are fixed numbers")
        # Papers put the variance second and programs the deviation, so the form has to say which is meant.
        if name == "normal" and not ((value := numeral(variance := parameters[1])) and value.value == 1):
            if variance.op != "pow" or variance.args[1] is not TWO:
                advice = "write it as a square: normal(0, sigma^2), or normal(0, sqrt(2)^2) for variance 2"
                message = "the second parameter could be the variance or the standard deviation"
                raise FormulaError(message, start_of(head), advice)
        subject = self.term(item)
        if not subject.random or subject.sort != REAL:
            raise FormulaError("this cannot be declared here", start_of(item), "make this a given of its own")
        return make("law", subject, *parameters, value=name)

    def _law(self, *items: Any) -> Term:
        law = self.law(*items)
        return shown("law" if law in self.facts.laws else "as", make("and", law, *conditions_of(law)), law)
