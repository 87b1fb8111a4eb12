"""From the grammar's tree of tokens to the tree as written. Nothing is evaluated or simplified here."""

from collections.abc import Callable
from difflib import get_close_matches
from functools import partialmethod
from itertools import pairwise
from typing import Any
from unicodedata import normalize

from flint import fmpq, fmpz
from lark import Token

from lemmacheck.verify.trusted.syntax import ambiguities, chance, vectors
from lemmacheck.verify.trusted.syntax.grammar import (
    CONSTANTS,
    FormulaError,
    Parsed,
    first_token,
    is_name,
    kind_of,
    lowered,
    shared_out,
    source_of,
    start_of,
    syntax_tree,
    unsigned,
)
from lemmacheck.verify.trusted.syntax.limits import DEEPEST_TREE, MOST_DIGITS, MOST_VARIABLES, Tally, bulk
from lemmacheck.verify.trusted.syntax.names import GREEK, canonical
from lemmacheck.verify.trusted.syntax.scope import (
    Arbitrary,
    Definition,
    Law,
    NotationError,
    Scope,
    Vector,
    label,
    notation,
)
from lemmacheck.verify.trusted.syntax.vectors import arithmetic, is_vector
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.logic import meaning
from lemmacheck.verify.trusted.terms.tree import (
    Expr,
    integer_value,
    is_infinite,
    node,
    number,
    substitute,
    subterms,
    variable,
)

_ALIASES = {"ln": "log", "sgn": "sign", "ceiling": "ceil", "lgamma": "loggamma", "Gamma": "gamma", "prod": "product"}
_ALIASES |= {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
_RELATIONS = {"=": "==", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!="}
_BINDERS = {
    "integral": "f, t, a, b",
    "sum": "f, k, a, b",
    "product": "f, k, a, b",
    "rootof": "f, t, a, b",
    "diff": "f, x",
}
_CONDITIONS = ("chain", "in", "integer", "real", "and", "or", "not")
BUILT_IN = frozenset({*FUNCTIONS, *_BINDERS, "piecewise"} - {"div", "pow"})


def is_built_in(name: str) -> bool:
    return _ALIASES.get(name, name) in BUILT_IN


def _is_condition(expr: Expr) -> bool:
    return _is_condition(expr.args[0]) if expr.op == "call" else expr.op in _CONDITIONS


def _real_root(x: Expr, index: Expr) -> Expr:
    """x^(1/n), except that an odd numeral also takes the root of a negative number."""
    exponent = node("div", number(1), index)
    value = node("pow", x, exponent)
    if (integer_value(meaning(index)) or 0) % 2:
        mirrored = node("neg", node("pow", node("neg", x), exponent))
        value = node("piecewise", value, node("chain", x, number(0), value=(">=",)), mirrored)
    return notation("root", value, x, index)


def _refuse_deep(depth: int) -> None:
    if depth > DEEPEST_TREE:
        raise NotationError(f"the formula nests too deeply: more than {DEEPEST_TREE} operations, one inside another")


class Builder:
    def __init__(self, text: str, definitions: Scope, tally: Tally | None = None) -> None:
        self.text, self.definitions, self.tally = text, definitions, tally or Tally()
        self.laws = {variable(name): law for name, law in definitions.items() if isinstance(law, Law)}
        self.depth = 0
        self._groups: dict[int, Expr] = {}  # by the identity of the subtree, which repeated groups share

    def build(self, parsed: Parsed) -> Expr:
        self.depth += 1
        try:
            _refuse_deep(self.depth)
            if isinstance(parsed, Token):
                result = self._number(parsed) if parsed.type == "NUMBER" else self._name(parsed)
            else:
                if not hasattr(self, f"_{parsed.data}") or (parsed.data == "indexed" and len(parsed.children) != 4):
                    raise NotationError("this notation is not read here")
                rule: Callable[..., Expr] = getattr(self, f"_{parsed.data}")
                result = rule(*parsed.children)
            _refuse_deep(result.depth)
            if len(result.free) > MOST_VARIABLES:
                raise NotationError(f"the formula has more than {MOST_VARIABLES:,} variables")
        except NotationError as error:
            raise FormulaError(error.message, start_of(parsed), error.suggestion) from None
        self.depth -= 1
        return result

    def term(self, parsed: Parsed, *, infinite: bool = False, vector: bool = False) -> Expr:
        result = self.build(parsed)
        if is_vector(result) and not vector:
            raise FormulaError("a vector stands where a number should", start_of(parsed), "use norm, dot or x[1]")
        if _is_condition(result):
            raise FormulaError(
                "a condition stands where a value should", start_of(parsed), "piecewise(1, condition, 0) is one"
            )
        if is_infinite(result) and not infinite:
            raise FormulaError(
                "oo is not a number", start_of(parsed), "use it as a limit, an interval's end or a bound"
            )
        return result

    def condition(self, parsed: Parsed) -> Expr:
        result = self.build(parsed)
        if not _is_condition(result):
            raise FormulaError("a value stands where a condition should", start_of(parsed), "compare it, as in x > 0")
        return result

    def _tight(self, parsed: Parsed) -> Expr:
        """Where only one factor can stand, which tX, with X random, is not."""
        result, bare = self.term(parsed), unsigned(parsed)
        if self.laws and is_name(bare) and self.term(bare).op == "mul":
            raise FormulaError(f"{bare} can be read in two ways here", start_of(bare), "write the product with *")
        return result

    def _number(self, token: Token) -> Expr:
        if token.isdigit() and len(token) < 20:
            return number(int(token))
        mantissa, _, exponent = token.lower().replace("−", "-").partition("e")
        whole, _, decimals = mantissa.partition(".")
        if len(exponent) > 9 or len(mantissa) + abs(int(exponent or 0)) > MOST_DIGITS:
            raise FormulaError(f"the number has more than {MOST_DIGITS:,} digits", start_of(token), "write it as 10^n")
        self.tally.add(0, abs(int(exponent or 0)))
        value = number(fmpq(fmpz(whole + decimals)) * fmpq(10) ** (int(exponent or 0) - len(decimals)))
        return value if token.isdigit() else node("decimal", value, value=token.value)

    def _name(self, token: Token) -> Expr:
        name = canonical(token)
        entry = self.definitions.get(name)
        if entry is None and name not in GREEK:
            # tX, where X is random, has one reading.
            for x in self.laws:
                stem = name.removesuffix(x.value)
                if stem != name and (len(stem) == 1 or stem in GREEK) and stem not in self.definitions:
                    return node("mul", CONSTANTS.get(stem) or variable(stem), x)
        if entry is None or isinstance(entry, Law):
            return CONSTANTS.get(name) or variable(name)
        if isinstance(entry, Vector):
            self.tally.add(0, 8 * entry.size)
            return vectors.named(name, entry.size)
        if not isinstance(entry, Definition) or entry.parameters is not None:
            raise FormulaError(f"{name} is defined as a function", start_of(token), f"write {name}(...)")
        return node("call", entry.body, value=name)

    def _listing(self, *items: Parsed) -> Expr:
        """`a, b > 0` and `a > 0, b > 0`."""
        ambiguities.refuse_decimal_comma(items)
        if shared := shared_out(items):
            return node("and", *map(self.condition, shared))
        ambiguities.refuse_unclear_list(items)
        conditions = list(map(self.condition, items))
        ambiguities.refuse_shared_links(items, conditions)
        return node("and", *conditions)

    def _implication(self, premise: Parsed, _: Token, conclusion: Parsed) -> Expr:
        a, b = self.condition(premise), self.condition(conclusion)
        return notation("implies", node("or", node("not", a), b), a, b)

    def _disjunction(self, *items: Parsed) -> Expr:
        return node("or", *map(self.condition, items[::2]))

    def _conjunction(self, *items: Parsed) -> Expr:
        return node("and", *map(self.condition, items[::2]))

    def _denial(self, _: Token, item: Parsed) -> Expr:
        return node("not", self.condition(item))

    def _chain(self, *items: Parsed) -> Expr:
        sides = [self.term(item, infinite=True, vector=True) for item in items[::2]]
        relations = tuple(_RELATIONS.get(str(sign), str(sign)) for sign in items[1::2])
        for left, sign, right in zip(items[::2], items[1::2], sides[1:], strict=False):
            ambiguities.refuse_factorial_equation(left, sign, right)
        if any(map(is_vector, sides)):
            return vectors.compared(sides, relations)
        if any(is_infinite(a) and is_infinite(b) for a, b in pairwise(sides)):
            raise FormulaError("two infinities are compared", start_of(items[0]))
        return node("chain", *sides, value=relations)

    def _member(self, item: Parsed, _: Token, name: Token) -> Expr:
        if canonical(name) not in ("Z", "R"):
            raise FormulaError(f"unknown set {name}", start_of(name), "write n in Z with a bound such as n >= 1")
        return node("integer" if canonical(name) == "Z" else "real", self.term(item))

    def declared(self, kind: str, name: Parsed, _: Token, head: Token, *rest: Parsed) -> tuple[str, Vector | Law]:
        """`x in R^3` or `X ~ normal(0, 1)`."""
        if not is_name(name) or canonical(first_token(name)) in CONSTANTS:
            raise FormulaError("a new name should stand here", start_of(name))
        if kind == "law":
            try:
                return canonical(first_token(name)), chance.law_named(head, [self.term(item) for item in rest[1:-1]])
            except NotationError as error:
                raise FormulaError(error.message, start_of(head), error.suggestion) from None
        size = normalize("NFKC", source_of(self.text, rest[-1]))
        if canonical(head) != "R" or not size.isdecimal() or not 0 < int(size[:9]) <= vectors.LARGEST_SIZE:
            advice = f"write R^3, with a numeral from 1 to {vectors.LARGEST_SIZE}"
            raise FormulaError("a vector has a fixed number of real components", start_of(head), advice)
        return canonical(first_token(name)), Vector(int(size))

    def _declaration(self, kind: str, *items: Any) -> Expr:
        name, entry = self.declared(kind, *items)
        if self.definitions.get(name) != entry:
            raise FormulaError(f"{name} cannot be declared here", start_of(items[0]), "make this a given of its own")
        if isinstance(entry, Law):
            return chance.declaration(name, entry)
        return notation("space", node("and"), label(name), number(entry.size))

    _space, _law = partialmethod(_declaration, "space"), partialmethod(_declaration, "law")

    def _indexed(self, token: Token, _: Token, item: Parsed, __: Token) -> Expr:
        name = canonical(token)
        if isinstance(self.definitions.get(name), Vector):
            return vectors.component(self._name(token), self.term(item))
        if name in ("E", "P", "Pr"):
            return chance.averaged(name[0], self.term(item) if name == "E" else self.condition(item), self.laws)
        advice = f"write {token}(...) for a sequence or {token}*(...) for a product, or add the given '{token} in R^3'"
        raise NotationError(f"{token} is not a vector", advice)

    def _interval(self, item: Parsed, _: Token, opening: Token, lower: Parsed, upper: Parsed, closing: Token) -> Expr:
        ends = self.term(lower, infinite=True), self.term(upper, infinite=True)
        return node("in", self.term(item), *ends, value=(opening == "(", closing == ")"))

    def _sum(self, *items: Parsed) -> Expr:
        signed = zip(["+", *items[1::2]], [self.term(item, vector=True) for item in items[::2]], strict=True)
        return arithmetic("add", *(term if sign == "+" else arithmetic("neg", term) for sign, term in signed))

    def _term(self, first: Parsed, *items: Parsed) -> Expr:
        factors, previous, operator = [self.term(first, vector=True)], first, ""
        divided = False
        for item in items:
            if isinstance(item, Token) and item.type in ("TIMES", "OVER"):
                operator = item.type
                continue
            if not operator:
                self._check_juxtaposition(previous, item, divided)
            divided = operator == "OVER"
            if divided:
                above = arithmetic("mul", *factors) if len(factors) > 1 else factors[0]
                factors = [arithmetic("div", above, self._tight(item))]
                _refuse_deep(factors[0].depth)
            else:
                factors.append(self.term(item, vector=True))
            previous, operator = item, ""
        return arithmetic("mul", *factors) if len(factors) > 1 else factors[0]

    def _check_juxtaposition(self, left: Parsed, right: Parsed, divided: bool) -> None:
        head, head_is = first_token(unsigned(left)), ""
        if head.type == "NAME":
            name = canonical(head)
            is_function = is_built_in(name) and name.lower() not in ("gamma", "zeta")
            head_is = "function" if is_function else "vector" if isinstance(self.definitions.get(name), Vector) else ""
        ambiguities.refuse_juxtaposition(self.text, left, right, divided=divided, head_is=head_is)

    def _sign(self, sign: Token, item: Parsed) -> Expr:
        value = self.term(item, infinite=True, vector=True)
        return value if sign == "+" else -value if is_infinite(value) else arithmetic("neg", value)

    def _raised(self, base: Parsed, _: Token, exponent: Parsed) -> Expr:
        return node("pow", self._tight(base), self._tight(exponent))

    def _root(self, _: Token, item: Parsed) -> Expr:
        return node("sqrt", self._tight(item))

    def _superscript(self, base: Parsed, raised: Token) -> Expr:
        text = lowered(raised)
        try:
            exponent = Builder(text, self.definitions, self.tally).term(syntax_tree(text))
        except FormulaError as error:
            raise FormulaError(error.message, start_of(raised), error.suggestion) from None
        return node("pow", self._tight(base), exponent)

    def _factorial(self, item: Parsed, mark: Token) -> Expr:
        if kind_of(item) == "factorial":
            raise FormulaError("!! can be read in two ways", start_of(mark), "write (n!)!, or a product")
        return node("factorial", self._tight(item))

    def _group(self, _: Token, item: Parsed, __: Token) -> Expr:
        if id(item) not in self._groups:
            self._groups[id(item)] = self.build(item)
        return self._groups[id(item)]

    def _fenced(self, fence: Token, item: Parsed, *_: Token) -> Expr:
        inner = self.term(item, vector=fence.type == "BAR")
        if is_vector(inner):
            return vectors.norm(inner)
        return node({"BAR": "abs", "FLOOR": "floor", "CEIL": "ceil"}[fence.type], inner)

    def _call(self, token: Token, *items: Parsed) -> Expr:
        name, args = canonical(token), items[1:-1]

        def expect(count_is_right: bool, usage: str) -> None:
            if not count_is_right:
                raise FormulaError(
                    f"{token} cannot take {len(args)} arguments", start_of(token), f"write {token}({usage})"
                )

        entry = self.definitions.get(name)
        if isinstance(entry, Arbitrary):
            expect(len(entry.own) in (0, len(args)), ", ".join(parameter.value for parameter in entry.own))
            return node("apply", *map(self.term, args), value=name)
        if isinstance(entry, Definition) and (parameters := entry.parameters) is not None:
            expect(len(args) == len(parameters), ", ".join(parameter.value for parameter in parameters))
            values = [self.term(arg) for arg in args]
            self.tally.add(*bulk(entry.body))
            changes = {x: value for x, value in zip(parameters, values, strict=True) if value is not x}
            ambiguities.refuse_labels(entry.body, changes)
            return node("call", substitute(entry.body, dict(zip(parameters, values, strict=True))), *values, value=name)
        if name == "gamma" and token != name:
            raise NotationError(f"{token}(...) can be read in two ways", f"write gamma(...) or {token}*(...)")
        name = _ALIASES.get(name, name)
        if name in _BINDERS:
            expect(len(args) == _BINDERS[name].count(",") + 1, _BINDERS[name])
            return self._binder(name, *args)
        if name == "piecewise":
            expect(len(args) % 2 == 1 and len(args) > 1, "value, condition, ..., otherwise")
            return node(name, *((self.condition if k % 2 else self.term)(arg) for k, arg in enumerate(args)))
        if name == "root":
            expect(len(args) == 2, "x, n")
            return _real_root(*map(self.term, args))
        if name == "vector":
            return vectors.listed(list(map(self.term, args)))
        if name in ("norm", "dot"):
            expect(len(args) == 2 or (name, len(args)) == ("norm", 1), "x, y" if name == "dot" else "x, p")
            first = self.term(args[0], vector=True)
            if name == "dot":
                return vectors.dot(first, self.term(args[1], vector=True))
            return vectors.norm(first, *(self.term(order, infinite=True) for order in args[1:]))
        if name in ("E", "P") and self.laws:
            raise NotationError(f"{name} takes square brackets", f"write {name}[...]")
        if name == "log" and len(args) == 2:
            raise NotationError("log takes no base", "write log(x)/log(b), log2(x) or log10(x)")
        if name not in BUILT_IN:
            near = get_close_matches(name.lower(), [*BUILT_IN, *self.definitions], n=1, cutoff=0.65)
            advice = f"did you mean {near[0]}?" if near else f"for a product write {token}*(...), or else define it"
            raise FormulaError(f"unknown function {token}", start_of(token), advice)
        arity = FUNCTIONS[name].arity
        expect(len(args) == arity or (name in ("min", "max") and len(args) > 2), ", ".join("xy"[:arity]))
        return node(name, *map(self.term, args))

    def _binder(self, name: str, body: Parsed, bound: Parsed, *limits: Parsed) -> Expr:
        x = self.term(bound)
        if x.op != "var":
            raise FormulaError("a variable should stand here", start_of(bound), f"write {name}({_BINDERS[name]})")
        places = [self.term(limit, infinite=name != "rootof") for limit in limits]
        if places and is_infinite(places[0]) and places[0] is places[1]:
            raise FormulaError("both limits are the same infinity", start_of(limits[0]))
        if x in self.laws:
            raise FormulaError(f"{x.value} is a random variable", start_of(bound), "choose another name")
        written = node(name, self.term(body), x, *(places or [x]))
        if name not in ("sum", "product"):
            return written
        ambiguities.refuse_labels(written.args[0], [x])
        return self._over_components(written, body)

    def _over_components(self, written: Expr, body: Parsed) -> Expr:
        """Written out, each term of a sum over x[k] names its components."""
        summand, x, *places = written.args
        parts = subterms(summand, into=lambda part: part.args if x in part.free else ())
        if not any(part.op == "call" and part.value == "#index" and x in part.free for part in parts):
            return written
        first, last = (integer_value(meaning(place)) for place in places)
        if first is None or last is None or not 0 < last - first < vectors.LARGEST_SIZE:
            return written
        terms = []
        for k in map(number, range(first, last + 1)):
            self.tally.add(1, len(source_of(self.text, body)))
            inner = Builder(self.text, {**self.definitions, x.value: Definition(None, k)}, self.tally)
            terms.append(substitute(inner.term(body), {x: k}))
        return notation("as", node("add" if written.op == "sum" else "mul", *terms), written)
