"""Names with arguments: built-in functions and properties, declared and defined functions, means and chances."""

from collections.abc import Sequence
from difflib import get_close_matches

from lark import Token, Tree

from lemmacheck.verify.trusted.syntax import ambiguities
from lemmacheck.verify.trusted.syntax.building.arithmetic import as_sort, need_vectors, norm_of, with_zeros
from lemmacheck.verify.trusted.syntax.building.binders import Binders
from lemmacheck.verify.trusted.syntax.building.core import numeral, refuse_deep
from lemmacheck.verify.trusted.syntax.grammar import (
    FormulaError,
    Parsed,
    first_token,
    is_name,
    kind_of,
    parts_of,
    start_of,
)
from lemmacheck.verify.trusted.syntax.limits import parts_in
from lemmacheck.verify.trusted.syntax.names import ALIASES, BUILT_IN, NAMED_FUNCTIONS, canonical
from lemmacheck.verify.trusted.syntax.scope import FACTS, Arbitrary, Definition, Entry, arity, is_function
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.written.binding import bind, substitute
from lemmacheck.verify.trusted.written.laws import conditions_of
from lemmacheck.verify.trusted.written.lifting import lifted
from lemmacheck.verify.trusted.written.lowering import NO_VALUE, NotScalar, meaning
from lemmacheck.verify.trusted.written.notation import chain, shown, specimen
from lemmacheck.verify.trusted.written.operations import FUNCTION_PROPERTIES, MATRIX_PROPERTIES, is_size, make
from lemmacheck.verify.trusted.written.tree import (
    INTEGER,
    ONE,
    REAL,
    ZERO,
    Network,
    Sort,
    SortError,
    Symbol,
    Term,
    number,
    subterms,
    variable,
)

_BINDERS = {"sum": "f, k, a, b", "product": "f, k, a, b", "diff": "f, x", "limit": "f, x, a"}
_BINDERS |= dict.fromkeys(("integral", "rootof"), "f, t, a, b")
_RANGING = ("sum", "product", "max", "min", "sup", "inf")
_OF_MATRICES = ("transpose", "inverse", "trace", "det", "opnorm", "frobenius", "lambda_min", "lambda_max")
# The arguments of each operation that needs no rule of its own, or whose rule counts on them.
_USAGES = {
    **{name: ", ".join("xyz"[: entry.arity]) for name, entry in FUNCTIONS.items() if name in NAMED_FUNCTIONS},
    **{name: "f" + ", c" * count for name, count in FUNCTION_PROPERTIES.items()},
    **dict.fromkeys((*_OF_MATRICES, *MATRIX_PROPERTIES), "A"),
    **dict.fromkeys(("dot", "outer"), "x, y"),
    "root": "x, n",
    "norm": "x, p",
    "grad": "f, x",
    "identity": "d",
    "indicator": "condition",
    "zeros": "m, n",
    **_BINDERS,
}
_LAST_IS_OPTIONAL = ("norm", "differentiable", "zeros")
_HIGHEST_ORDER = 8
_MEANS = {"E": "E", "P": "P", "Pr": "P", "Var": "Var"}


def _real_root(x: Term, index: Term) -> Term:
    """x^(1/n), except that an odd numeral also takes the root of a negative number."""
    exponent = make("div", ONE, index)
    value = make("pow", x, exponent)
    if (whole := numeral(index)) and whole.value.q == 1 and whole.value.p % 2:
        value = make("piecewise", value, chain(x, ">=", ZERO), make("neg", make("pow", make("neg", x), exponent)))
    return shown("root", value, x, index)


def _network_depth(term: Term) -> int:
    depths: dict[Term, int] = {}
    for part in subterms(term):
        own = part.value.body.depth if part.op == "network" else 1
        depths[part] = own + max((depths[arg] for arg in part.args), default=0)
    return depths[term]


def _expect(token: Token, args: Sequence[Parsed], count_is_right: bool, usage: str) -> None:
    if not count_is_right:
        raise FormulaError(f"{token} cannot take {len(args)} arguments", start_of(token), f"write {token}({usage})")


class Calls(Binders):
    def _function(self, name: str) -> tuple[str, Entry] | None:
        """The declared or defined function that a name stands for, or of which it is a derivative such as g''."""
        for stem in (name[:end] for end in range(len(name), len(name.rstrip("'")) - 1, -1)):
            if is_function(entry := self.scope.get(stem)) and entry is not None:
                return stem, entry
        return None

    def _apply(self, name: str, args: list[Term]) -> Term:
        stem, entry = self._function(name) or ("", None)
        if stem != name:
            return make("diff", self._as_lambda(name[:-1], REAL), *args)
        if isinstance(entry, Arbitrary):
            return make("apply", *args, value=Symbol(name, REAL, (REAL,) * len(args)))
        if isinstance(entry, Network):
            self.tally.add(0, parts_in(entry.body))
            refuse_deep(_network_depth(applied := make("network", *args, value=entry)))
            return applied
        if isinstance(entry, Definition):
            moved = [x for x, value in zip(entry.parameters or (), args, strict=True) if value is not self._as_is(x)]
            ambiguities.refuse_index_labels(entry.constants.difference(self.scope), moved)
            return shown("call", self.expanded(name, args), *args, text=name)
        sorts = entry.inputs if isinstance(entry, Symbol) else ()
        return make("apply", *map(as_sort, args, sorts), value=entry)

    def _as_is(self, name: str) -> Term:
        return self.locals.get(name) or variable(name)

    def _as_lambda(self, name: str, sort: Sort | None) -> Term:
        """A definition does not say its argument's sort. Unless the caller knows it, the one that fits is taken."""
        _, entry = self._function(name) or ("", None)
        if arity(entry) > 1:
            raise SortError(f"{name} is not a function of one argument")
        if isinstance(entry, Symbol):
            if entry.inputs[0] == INTEGER and sort:
                raise SortError(f"{name} is a sequence, and a function is needed here")
            sort = REAL if entry.inputs[0] == INTEGER else entry.inputs[0]
        sorts = [sort] if sort else [REAL]
        if not sort and isinstance(entry, Definition):
            declared = [each for each in self.scope.values() if isinstance(each, Symbol)]
            found = (Sort("vector", (size,)) for x in declared for s in (x.sort, *x.inputs) for size in s.sizes)
            sorts += dict.fromkeys(found)
        functions, mistakes = [], []
        for each in sorts:
            with self.binding("", each) as u:
                depth = self._depth
                try:
                    functions.append(bind(u, self._apply(name, [variable(u)])))
                except SortError as error:
                    self._depth = depth
                    mistakes.append(error)
            if functions and each == REAL:
                break
        if len(functions) > 1:
            raise SortError(f"{name} could take vectors of several sizes", f"write ({name}(u) for u in R^d)")
        if not functions:
            raise mistakes[-1]
        return functions[0]

    def function(self, parsed: Parsed, sort: Sort | None = None) -> Term:
        if kind_of(parsed) == "group" and kind_of(inner := parts_of(parsed)[1]) == "quantified":
            return self.anonymous(*parts_of(inner))
        if is_name(parsed) and self._function(name := canonical(first_token(parsed))):
            return self._as_lambda(name, sort)
        advice = "declare one in a given, as in f: R^d -> R"
        raise FormulaError("a function should stand here", start_of(parsed), advice)

    def _on_components(self, token: Token, network: Network, args: Sequence[Parsed]) -> Term:
        """A network takes a vector of a fixed size as so many of its inputs."""
        values, inputs, count = list(map(self.value, args)), list[Term](), len(network.parameters)
        for value in values:
            size = value.sort.sizes[0] if value.sort.kind == "vector" else None
            is_spread = size is not None and size.op == "num" and size.value <= count
            inputs += (
                [make("index", value, number(k + 1)) for k in range(int(size.value))] if size and is_spread else [value]
            )
        if len(inputs) != count and any(value.sort.sizes for value in values):
            raise SortError(f"{token} has {count} inputs", f"declare its argument as in x in R^{count}")
        _expect(token, args, len(inputs) == count, ", ".join(x.value for x in network.parameters))
        applied = self._apply(network.name, inputs)
        return applied if inputs == values else shown("call", applied, *values, text=network.name)

    def _higher_derivative(self, token: Token, items: Sequence[Parsed]) -> Term:
        """diff(f, x, 2) is diff(diff(f, x), x)."""
        opening, body, x, count, closing = items
        order = numeral(self.term(count))
        if not (order and is_name(x) and order.value.q == 1 and 1 <= order.value <= _HIGHEST_ORDER):
            advice = f"write diff(f, x, n) with a numeral n from 1 to {_HIGHEST_ORDER}"
            raise FormulaError("this is not a derivative's order", start_of(count), advice)
        for _ in range(int(order.value)):
            body = Tree("call", [token, opening, body, x, closing])
        return self.term(body)

    def _call(self, token: Token, *items: Parsed) -> Term:
        name, args = canonical(token), items[1:-1]
        if found := self._function(name):
            stem, entry = found
            if isinstance(entry, Network) and stem == name:
                return self._on_components(token, entry, args)
            own = entry.parameters if isinstance(entry, Definition) else None
            usage = ", ".join(own or [f"x{k + 1}" for k in range(arity(entry))])
            _expect(token, args, arity(entry) in (0, len(args)) and (stem == name or len(args) == 1), usage)
            return self._apply(name, list(map(self.value, args)))
        if name in ("gamma", "Phi") and token != name:
            raise SortError(f"{token}(...) can be read in two ways", f"write {name}(...) or {token}*(...)")
        if name == "beta" and len(args) == 1:
            advice = f"for a product write {token}*(...); the beta function is beta(a, b); or define your own"
            raise SortError(f"{token} is not a function of one argument", advice)
        name = "inf" if token == "inf" else ALIASES.get(name, name)
        if name in _RANGING and kind_of(args[0]) == "quantified":
            return self.comprehension(name, *parts_of(args[0]))
        _expect(token, args, name not in ("sup", "inf"), "f for t in [a, b]")
        if name == "log" and len(args) == 2:
            raise SortError("log takes no base", "write log(x)/log(b), log2(x) or log10(x)")
        if name == "diff" and len(args) == 3:
            return self._higher_derivative(token, items)
        if name == "limit" and len(args) == 4:
            return self.one_sided_limit(*args)
        if name in _USAGES:
            missing = _USAGES[name].count(",") + 1 - len(args)
            fits = missing in (0, name in _LAST_IS_OPTIONAL) or (name in ("min", "max") and missing < 0)
            _expect(token, args, fits, _USAGES[name])
        if name in _BINDERS:
            return self._binder(name, f"write {name}({_BINDERS[name]})", *args)
        if name in NAMED_FUNCTIONS:
            return make(name, *map(self.term, args))
        return self._operation(token, name, args) or self._statement(token, name, args)

    def _operation(self, token: Token, name: str, args: Sequence[Parsed]) -> Term | None:
        match name:
            case "piecewise":
                _expect(token, args, len(args) % 2 == 1 and len(args) > 1, "value, condition, ..., otherwise")
                parts = [(self.condition if k % 2 else self.value)(arg) for k, arg in enumerate(args)]
                return make(name, *with_zeros(parts))
            case "root":
                return _real_root(*map(self.term, args))
            case "vector":
                return make(name, *map(self.term, args))
            case "indicator":
                return make(name, self.condition(args[0]))
            case "norm":
                return norm_of(self.value(args[0]), *(self.term(order, infinite=True) for order in args[1:]))
            case "dot" | "outer":
                need_vectors(*(vectors := list(map(self.value, args))))
                return make(name, *vectors)
            case "grad":
                place = self.value(args[1])
                function = self.function(args[0], None if place is ZERO else place.sort)
                need_vectors(place := as_sort(place, function.value.sort))
                return make(name, function, place)
            case "identity" | "zeros":
                if not all(map(is_size, sizes := tuple(map(self.term, args)))):
                    raise SortError("a size must be a positive whole number or a name")
                sort = Sort("matrix" if sizes[1:] else "vector", sizes)
                return make(name, *sizes) if name == "identity" else make("zero", value=sort)
        return make(name, self.value(args[0])) if name in (*_OF_MATRICES, *MATRIX_PROPERTIES) else None

    def _statement(self, token: Token, name: str, args: Sequence[Parsed]) -> Term:
        if name in FUNCTION_PROPERTIES:
            function, parameters = self.function(args[0]), list(map(self.term, args[1:]))
            if any(part.op == "apply" and INTEGER in part.value.inputs for part in function.args):
                raise SortError(f"{name} is said of a function, and not of a sequence", "state it with for")
            if name == "differentiable":
                parameters = parameters or [ONE]
                if not (is_size(parameters[0]) and parameters[0].op == "num"):
                    raise FormulaError("the order is a numeral of at least 1", start_of(args[1]))
            return make(name, function, *parameters)
        if name == "independent":
            parts = [self.function(args[0])] if len(args) == 1 else list(map(self.value, args))
            for part, arg in zip(parts, args, strict=True):
                if not part.random:
                    raise FormulaError("this is not random", start_of(arg), "add a given such as random(X, Y)")
            return make(name, *parts)
        if name == "random":
            entries = [self.entry(self.new_name(arg)) for arg in args]
            symbols = [entry for entry in entries if isinstance(entry, Symbol) and entry.random]
            if len(symbols) < len(args):
                raise SortError("nothing can be declared here", "make this a given of its own")
            return shown("random", make("and"), *map(specimen, symbols))
        if name in _MEANS and self._random:
            raise SortError(f"{name} takes square brackets", f"write {name}[...]")
        near = get_close_matches(name.lower(), [*BUILT_IN, *_USAGES, *self.scope.keys() - {FACTS, name}], 1, 0.65)
        advice = f"for a product write {token}*(...), or else define it, or declare it as in '{token}: R -> R'"
        raise FormulaError(f"unknown function {token}", start_of(token), f"did you mean {near[0]}?" if near else advice)

    def _indexed(self, token: Token, _: Token, *items: Parsed) -> Term:
        name, args = canonical(token), items[:-1]
        if (entry := self.entry(name)) is not None and not is_function(entry):
            if (whole := self.named(name)).sort.sizes:
                return self.component(whole, args)
        if name not in _MEANS:
            advice = (
                f"write {token}(...) for a sequence or {token}*(...) for a product, or add the given '{token} in R^d'"
            )
            raise SortError(f"{token} is not a vector", advice)
        op, (first, *others) = _MEANS[name], args
        body = {"E": self.value, "P": self.condition, "Var": self.term}[op](first)
        if others and (others[0] != "given" or op == "Var"):
            raise FormulaError(f"{name}[...] takes one argument", start_of(others[0]))
        if not any(symbol.random for symbol in body.free):
            advice = "declare one in a given, as in random(X) or X ~ normal(0, 1)"
            raise SortError(f"{op}[...] holds no random variable", advice)
        if others:
            body = make("indicator", body) if op == "P" else body
            return self._under_laws(make("conditional", body, *map(self.value, others[1:])))
        return self._under_laws(make(op, body))

    def _under_laws(self, mean: Term) -> Term:
        """A binder round a mean binds the parameters of its laws too, so that mean is written out here and now."""
        laws = [law for law in self.facts.laws if law.args[0].value in mean.free]
        binders = {each.name: each for each in self.binders}
        parameters = {x for law in laws for x in law.free if x.name in binders and not x.random and not x.inputs}
        if not parameters:
            return shown("mean", mean, *laws) if laws else mean
        try:
            if any(symbol.sort.sizes for symbol in mean.free):
                raise NotScalar("a vector")
            moved = [substitute(law, {x: binders[x.name].value for x in parameters}) for law in laws]
            value = lifted(meaning(shown("mean", mean, *moved)))
        except (NotScalar, SortError):
            name = min(x.name for x in parameters)
            raise SortError(f"{name} is bound here, and is the parameter of a law", "choose another name") from None
        # A derivative is taken at the claim's own value, where there is such a law. Elsewhere there may be none.
        ranging = {x for each in binders.values() if not each.is_derivative for x in each.value.free}
        needed = [test for law in moved for test in conditions_of(law) if test.free & ranging and test.op != "real"]
        if needed:
            value = make("piecewise", value, make("and", *needed), lifted(NO_VALUE))
        return shown("as", value, mean)
