"""The theorems that deductions take as true, and their use. The tables beside this file state them as claims.

given, show  as in a claims file. A mean, supremum, integral or series in `show` must first be shown to exist, unless
             the row says `shows_existence = true`
exists       names for which the theorem supplies values
predicates   functions p for which `p(x) > 0` stands for any condition on x
over         the spaces for which $V stands, and $size for their norm. Each gives a theorem such as "triangle/vector".
             Or the functionals for which `${L}f$at$end` stands, on the range `$for`, or both, as in "sum/vector".
             Over "real", dot(a, b), norm(a)^2 and grad(f, x) stand for a*b, a^2 and f'(x)
says         the statement in words, for the printed argument
classical    whether a record names it under `trusted`
"""

import re
from functools import cache, lru_cache
from importlib.resources import files
from string import Template
from typing import NamedTuple

import msgspec

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.syntax.declarations import implied_givens, scope_of
from lemmacheck.verify.trusted.syntax.reading import parse_condition
from lemmacheck.verify.trusted.theories.definedness import necessary, sufficient
from lemmacheck.verify.trusted.theories.existence import taken_to_exist
from lemmacheck.verify.trusted.theories.problem import SortedLemma, sizes_in
from lemmacheck.verify.trusted.theories.sequent import Inference, Sequent
from lemmacheck.verify.trusted.written.binding import Body, rebuilt, substitute
from lemmacheck.verify.trusted.written.operations import all_of, any_of, conjuncts, make, negate
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import (
    CONDITION,
    INTEGER,
    MEANS,
    REAL,
    ZERO,
    Symbol,
    Term,
    subterms,
    symbols_of,
    variable,
)

_SPACES = {
    "number": {"V": "R", "size": "abs"},
    "real": {"V": "R", "size": "abs"},
    "vector": {"V": "R^d", "size": "norm"},
    "matrix": {"V": "R^(d x d2)", "size": "frobenius"},
    "mean": {"is": " in", "ends": "random(f, g)", "at": "", "for": "", "L": "E[", "end": "]"},
} | {
    name: {"is": f": {inputs} ->", "ends": ends, "at": "(x)", "for": f"for x in {where}", "L": f"{op}(", "end": end}
    for name, op, inputs, ends, where, end in [
        ("sum", "sum", "Z", "a, b in Z", "a..b", ", x, a, b)"),
        ("series", "sum", "Z", "a in Z", "a..oo", ", x, a, oo)"),
        ("integral", "integral", "R", "a <= b", "(a, b)", ", x, a, b)"),
        ("rightwards", "integral", "R", "a in R", "(a, oo)", ", x, a, oo)"),
        ("leftwards", "integral", "R", "b in R", "(-oo, b)", ", x, -oo, b)"),
        ("line", "integral", "R", "a in R", "R", ", x, -oo, oo)"),
    ]
}


class TheoremRow(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    says: str
    show: str
    given: tuple[str, ...] = ()
    exists: tuple[str, ...] = ()
    predicates: tuple[str, ...] = ()
    over: tuple[str, ...] = ()
    shows_existence: bool = False
    classical: bool = False


class Theorem(NamedTuple):
    """In the total reading."""

    premises: tuple[Term, ...]
    conclusion: Term
    symbols: dict[str, Symbol]
    exists: tuple[str, ...] = ()

    @property
    def is_pointwise(self) -> bool:
        """Whether it knows nothing of chance, so that it holds at each outcome of whatever is put in."""
        return _is_free_of_chance(*self.premises, self.conclusion)


@lru_cache(maxsize=1024)
def _is_free_of_chance(*terms: Term) -> bool:
    return not any(part.op in MEANS or part.random for part in subterms(*terms))


def _for_numbers(text: str) -> str:
    return re.sub(r"dot\(([^,]*), ", r"(\1)*(", text.replace("grad(f, ", "f'(").replace("norm(", "("))


@cache
def rows() -> dict[str, TheoremRow]:
    found: dict[str, TheoremRow] = {}
    for table in sorted((path for path in files(__name__).iterdir() if path.name.endswith(".toml")), key=str):
        for name, row in msgspec.toml.decode(table.read_bytes(), type=dict[str, TheoremRow]).items():
            for space in row.over or [""]:
                words = {key: text for part in space.split("/") if part for key, text in _SPACES[part].items()}
                texts = (Template(text).substitute(words) for text in (*row.given, row.show))
                *given, show = map(_for_numbers, texts) if space == "real" else texts
                require((key := f"{name}/{space}".rstrip("/")) not in found, f"two theorems are called {key}")
                found[key] = msgspec.structs.replace(row, given=tuple(given), show=show)
    return found


def stated(name: str) -> SortedLemma:
    """As a claim, which can be checked like any other if it has no `exists`."""
    row = rows()[name]
    scope = scope_of(row.given)
    *written, show = (parse_condition(text, scope) for text in (*row.given, row.show))
    givens = conjuncts(*map(plain, written), *implied_givens(scope, *written, show))
    needed = () if row.shows_existence else taken_to_exist([], [plain(show)], "real")
    return SortedLemma(name, conjuncts(*givens, *needed), plain(show))


def _with_predicates(term: Term, names: tuple[str, ...]) -> Term:
    done: dict[Term, Term] = {}
    for part in subterms(term):
        tested = [arg for arg in part.args if arg.op == "apply" and arg.value.name in names]
        if not tested:
            done[part] = rebuilt(part, [done[arg] for arg in part.args])
            continue
        require((part.op, part.args.index(ZERO)) in (("<", 0), ("<=", 1)), "a predicate is not compared with 0")
        holds = make("apply", *(done[arg] for arg in tested[0].args), value=tested[0].value._replace(sort=CONDITION))
        done[part] = holds if part.op == "<" else negate(holds)
    return done[term]


@lru_cache(maxsize=1024)
def as_theorem(lemma: SortedLemma, exists: tuple[str, ...] = (), predicates: tuple[str, ...] = ()) -> Theorem:
    *givens, show = (_with_predicates(term, predicates) for term in (*lemma.givens, lemma.conclusion))
    premises: tuple[Term, ...] = ()
    for given in givens:
        premises = conjuncts(*premises, sufficient(given, frozenset(premises)))
    conclusion = necessary(show, frozenset(premises))
    symbols = symbols_of(*premises, conclusion)
    by_name = {symbol.name: symbol for symbol in symbols}
    require(len(by_name) == len(symbols), "a name has two meanings")
    require(all(by_name[name] not in symbols_of(*premises) for name in exists), "a premise is about a witness")
    return Theorem(premises, conclusion, by_name, exists)


@cache
def theorem(name: str) -> Theorem:
    return as_theorem(stated(name), rows()[name].exists, rows()[name].predicates)


class Assignment(NamedTuple):
    name: str
    value: Term
    parameters: tuple[Term, ...] = ()  # for a function


class Apply(Inference, frozen=True):
    """A theorem, or one of the claim's lemmas, with a value for each of its names. Its conclusion becomes a fact.

    Each premise is shown first, except those at the positions `kept`, which stay as conditions of that fact."""

    name: str
    values: tuple[Assignment, ...]
    witnesses: tuple[str, ...] = ()  # a new name for each value that the theorem supplies
    kept: tuple[int, ...] = ()
    is_lemma: bool = False

    def source(self, sequent: Sequent) -> Theorem:
        lemmas = {lemma.name: lemma for lemma in sequent.lemmas}
        return as_theorem(lemmas[self.name]) if self.is_lemma else theorem(self.name)

    def instance(self, sequent: Sequent) -> tuple[list[Term], Term]:
        """The premises and the conclusion, with the values put in."""
        source = self.source(sequent)
        require(
            sorted([*(each.name for each in self.values), *source.exists]) == sorted(source.symbols), "not its names"
        )
        is_pointwise, values = source.is_pointwise, dict[Symbol, Term | Body]()
        for name, value, parameters in self.values:
            require(all(x.op == "var" and x.value not in sequent.sizes for x in parameters), "not a parameter")
            symbol = source.symbols[name]
            require(is_pointwise or symbol.random or not value.random, f"{name} may not be random")
            values[symbol] = Body(tuple(x.value for x in parameters), value) if symbol.inputs else value
        for size in sizes_in(*source.premises, source.conclusion):
            length = values[size]
            require(isinstance(length, Term) and (length.op == "num" or length.value in sequent.sizes), "not a size")
        terms = [term for _, value, parameters in self.values for term in (value, *parameters)]
        sequent.require_new(*self.witnesses, beside=[*terms, *source.premises, source.conclusion])
        is_random = is_pointwise and any(term.random for term in terms)
        renamed = {
            source.symbols[old]: _renamed(source.symbols[old], new, is_random)
            for old, new in zip(source.exists, self.witnesses, strict=True)
        }
        *premises, conclusion = (
            _filled(term, tuple(item for item in values.items() if item[0] in term.free))
            for term in (*source.premises, substitute(source.conclusion, renamed))
        )
        return premises, conclusion

    def premises(self, sequent: Sequent) -> list[Sequent]:
        premises, conclusion = self.instance(sequent)
        unless = [negate(premises[k]) for k in self.kept]
        require(
            self.source(sequent).is_pointwise or not any(x.random for x in unless), "a random premise must be shown"
        )
        shown = all_of(*(premise for k, premise in enumerate(premises) if k not in self.kept))
        return [sequent.showing(shown), sequent.adding(*(any_of(*unless, part) for part in conjuncts(conclusion)))]

    def trusted(self) -> list[str]:
        if self.is_lemma:
            return [f"the lemma {self.name}"]
        return [rows()[self.name].says] * rows()[self.name].classical


@lru_cache(maxsize=4096)
def _filled(term: Term, values: tuple[tuple[Symbol, Term | Body], ...]) -> Term:
    """Remembered, since the uses of a theorem share most of their premises."""
    return substitute(term, dict(values))


def _renamed(symbol: Symbol, name: str, is_random: bool) -> Term | Body:
    new = symbol._replace(name=name, random=symbol.random or is_random)
    if not symbol.inputs:
        return variable(new)
    parameters = [Symbol(f"#{k}", REAL if sort == INTEGER else sort) for k, sort in enumerate(symbol.inputs)]
    return Body(tuple(parameters), make("apply", *map(variable, parameters), value=new))
