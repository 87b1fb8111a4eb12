"""What all the rules share: limits, places of mistakes, numbers, and what each name stands for."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from flint import fmpq, fmpz
from lark import Token

from lemmacheck.verify.trusted.syntax.grammar import (
    CONSTANTS,
    FormulaError,
    Parsed,
    is_latex,
    start_of,
    syntax_tree,
    without_subscripts,
)
from lemmacheck.verify.trusted.syntax.limits import DEEPEST_TREE, MOST_DIGITS, MOST_VARIABLES, Tally
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.syntax.scope import Definition, Entry, Scope, facts_of, is_function
from lemmacheck.verify.trusted.syntax.transcribing import in_plain_text
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.written.lowering import MOST_COMPONENTS, NotScalar, meaning
from lemmacheck.verify.trusted.written.notation import label, shown
from lemmacheck.verify.trusted.written.operations import make
from lemmacheck.verify.trusted.written.spelling import GREEK, stem_and_subscript
from lemmacheck.verify.trusted.written.tree import (
    CONDITION,
    INFINITY,
    OPENED,
    REAL,
    Sort,
    SortError,
    Symbol,
    Term,
    number,
    variable,
)

_VALUE_OF = {name: make(name) for name in CONSTANTS}


class NumberIndexed(Exception):
    """In (a)[b], a has turned out to be a number, so this is a product."""


class Binder(NamedTuple):
    """A binder round the part that is being read."""

    name: str
    value: Term  # of that name in its body
    is_derivative: bool = False  # then the variable is also the claim's
    reaches_functions: bool = True  # whether it binds the name in the functions of [define] too


def refuse_deep(depth: int) -> None:
    if depth > DEEPEST_TREE:
        raise SortError(f"the formula nests too deeply: more than {DEEPEST_TREE} operations, one inside another")


def numeral(term: Term) -> Expr | None:
    """The rational number that a term comes to, if it evidently is one."""
    with suppress(NotScalar):
        if not term.free and (value := meaning(term)).op == "num":
            return value
    return None


class Core:
    def __init__(self, text: str, scope: Scope) -> None:
        self.text, self.scope, self.facts, self.tally = text, scope, facts_of(scope), Tally()
        self.binders: tuple[Binder, ...] = ()
        self.locals: Mapping[str, Term] = {}  # bound variables, and the parameters of the definition being read
        self._random = [name for name, entry in scope.items() if isinstance(entry, Symbol) and entry.random]
        self._depth = 0
        self._groups: dict[int, Term] = {}  # by the identity of the subtree, which repeated groups share
        self._expansions: dict[tuple[object, ...], Term] = {}

    def whole(self, rule: Callable[[Parsed], Term]) -> Term:
        """All of the text, by `term`, `value` or `condition`."""
        state = self._depth, self.binders, self.locals, self.text
        try:
            return rule(syntax_tree(self.text))
        except NumberIndexed:
            (self._depth, self.binders, self.locals, self.text), self._groups = state, {}
            return rule(syntax_tree(without_subscripts(self.text)))

    def build(self, parsed: Parsed) -> Term:
        self._depth += 1
        try:
            refuse_deep(self._depth)
            if isinstance(parsed, Token):
                result = self._number(parsed) if parsed.type == "NUMBER" else self._name(parsed)
            else:
                rule: Callable[..., Term] = getattr(self, f"_{parsed.data}")
                result = rule(*parsed.children)
            refuse_deep(result.depth)
            if len(result.free) > MOST_VARIABLES:
                raise SortError(f"the formula has more than {MOST_VARIABLES:,} variables")
        except SortError as error:
            raise FormulaError(error.message, start_of(parsed), error.suggestion) from None
        self._depth -= 1
        return result

    def value(self, parsed: Parsed, *, infinite: bool = False) -> Term:
        """A number, a vector or a matrix."""
        result = self.build(parsed)
        if result.sort is REAL:
            return result
        if result.sort == CONDITION:
            message = "a condition stands where a value should"
            raise FormulaError(message, start_of(parsed), "indicator(condition) is one")
        if result.sort == INFINITY and not infinite:
            advice = "use it as a limit, an interval's end or a bound"
            raise FormulaError("oo is not a number", start_of(parsed), advice)
        return result

    def term(self, parsed: Parsed, *, infinite: bool = False) -> Term:
        """A number."""
        result = self.value(parsed, infinite=infinite)
        if result.sort.sizes:
            advice = "use norm, dot or x[1]" if result.sort.kind == "vector" else "use opnorm, trace or A[1, 1]"
            raise FormulaError(f"a {result.sort.kind} stands where a number should", start_of(parsed), advice)
        return result

    def condition(self, parsed: Parsed) -> Term:
        result = self.build(parsed)
        if result.sort != CONDITION:
            raise FormulaError("a value stands where a condition should", start_of(parsed), "compare it, as in x > 0")
        return result

    def _number(self, token: Token) -> Term:
        if token.isdigit() and len(token) < 20:
            return number(int(token))
        mantissa, _, exponent = token.lower().replace("−", "-").partition("e")
        whole, _, decimals = mantissa.partition(".")
        if len(exponent) > 9 or len(mantissa) + abs(int(exponent or 0)) > MOST_DIGITS:
            raise FormulaError(f"the number has more than {MOST_DIGITS:,} digits", start_of(token), "write it as 10^n")
        self.tally.add(0, abs(int(exponent or 0)))
        value = number(fmpq(fmpz(whole + decimals)) * fmpq(10) ** (int(exponent or 0) - len(decimals)))
        return value if token.isdigit() else shown("decimal", value, text=token.value)

    def _group(self, _: Token, item: Parsed, __: Token) -> Term:
        if id(item) not in self._groups:
            self._groups[id(item)] = self.build(item)
        return self._groups[id(item)]

    def _name(self, token: Token) -> Term:
        return self.named(canonical(token))

    def entry(self, name: str) -> Entry | None:
        return self.locals.get(name) or self.scope.get(name)

    def named(self, name: str) -> Term:
        if name in self.locals:
            return self.locals[name]
        entry = self.scope.get(name)
        if entry is None:
            return _VALUE_OF.get(name) or self._compound(name) or variable(name)
        if is_function(entry):
            raise SortError(f"{name} is defined as a function", f"write {name}(...)")
        if isinstance(entry, Symbol):
            return variable(entry)
        return shown("call", entry if isinstance(entry, Term) else self.expanded(name, []), text=name)

    def _component(self, name: str) -> tuple[str, Term, int] | None:
        """Which vector of a fixed size a name such as x1 is a component of: its name, its value, and the position."""
        stem, subscript = stem_and_subscript(name)
        entry = self.entry(stem)
        if not subscript.isdecimal() or name != f"{stem}{int(subscript)}" or not isinstance(entry, Symbol | Term):
            return None
        if entry.sort.kind == "vector" and not is_function(entry) and int(subscript):
            if entry.sort.sizes[0].op == "num" and int(subscript) <= entry.sort.sizes[0].value:
                return stem, self.named(stem), int(subscript)
            if stem in self.locals:
                raise SortError(f"{name} is one name here", f"write {stem}[{subscript}], or rename it")
        return None

    def _compound(self, name: str) -> Term | None:
        """x1 for x[1], and tX for t*X where X is random."""
        if len(name) == 1 or name in GREEK:
            return None
        if found := self._component(name):
            return shown("call", make("index", found[1], number(found[2])), text=name)
        for random in self._random:
            stem = name.removesuffix(random)
            if stem != name and (len(stem) == 1 or stem in GREEK) and stem not in self.scope:
                return make("mul", self.named(stem), self.named(random))
        return None

    @contextmanager
    def _reading(self, text: str, binders: tuple[Binder, ...], names: Mapping[str, Term]) -> Iterator[None]:
        outer = self.text, self.binders, self.locals, self._groups
        self.text, self.binders, self.locals, self._groups = text, binders, names, {}
        try:
            yield
        finally:
            self.text, self.binders, self.locals, self._groups = outer

    @contextmanager
    def binding(self, name: str, sort: Sort = REAL, **options: bool) -> Iterator[Symbol]:
        """Within it the name stands for a new symbol, which no text can name, and which `bind` then closes."""
        symbol = Symbol(f"{OPENED}{name} {len(self.binders)}", sort)
        values = {name: variable(symbol)}
        if name not in self.scope and sort == REAL and (found := self._component(name)):
            stem, vector, position = found
            if (size := int(vector.sort.sizes[0].value)) > MOST_COMPONENTS:
                raise SortError(f"{name} is a component of {stem}", "choose another name")
            parts = (values[name] if k == position else make("index", vector, number(k)) for k in range(1, size + 1))
            values[stem] = shown("as", make("vector", *parts), label(stem))
        binders = (*self.binders, *(Binder(each, value, **options) for each, value in values.items()))
        with self._reading(self.text, binders, {**self.locals, **values}):
            yield symbol

    def inner_term(self, text: str) -> Term:
        """Another text, read where this one stands."""
        with self._reading(text, self.binders, self.locals):
            return self.whole(self.term)

    def expanded(self, name: str, args: list[Term]) -> Term:
        """The body of a definition. It sees the binders round its use, but no other definition's parameters."""
        entry = self.scope[name]
        if not isinstance(entry, Definition):
            raise SortError(f"{name} has no definition")
        seen = (each for each in self.binders if each.reaches_functions or entry.parameters is None)
        names = {each.name: each.value for each in seen if not isinstance(self.scope.get(each.name), Definition)}
        names |= zip(entry.parameters or (), args, strict=True)
        if (key := (name, self.binders, *args)) not in self._expansions:
            self.tally.add(1, len(entry.text) // 2)
            scope = self.scope
            if is_latex(entry.text):
                scope = {other: each for other, each in scope.items() if other not in names}
                scope |= {other: Symbol(other, value.sort) for other, value in names.items() if value.sort.sizes}
            try:
                with in_plain_text(entry.text, scope) as plain, self._reading(plain, self.binders, names):
                    self._expansions[key] = self.whole(self.value)
            except FormulaError as error:
                prefix = (
                    "" if error.message.startswith(("in the def", "written out")) else f"in the definition of {name}, "
                )
                raise SortError(prefix + error.message, error.suggestion) from None
        return self._expansions[key]
