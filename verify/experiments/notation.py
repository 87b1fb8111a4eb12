"""An experiment's `show`: an ordinary formula in statistics of the runs' measurements."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from lark import Token, Tree

from lemmacheck.verify.trusted.claims.formulas import did_you_mean
from lemmacheck.verify.trusted.syntax.building.conditions import Builder
from lemmacheck.verify.trusted.syntax.grammar import (
    CONSTANTS,
    FormulaError,
    Parsed,
    first_token,
    is_name,
    start_of,
)
from lemmacheck.verify.trusted.syntax.names import canonical, is_built_in
from lemmacheck.verify.trusted.syntax.scope import Scope, is_function
from lemmacheck.verify.trusted.syntax.transcribing import in_plain_text
from lemmacheck.verify.trusted.terms.tree import Expr, integer_value, variable
from lemmacheck.verify.trusted.written.lifting import lifted
from lemmacheck.verify.trusted.written.lowering import NotScalar, meaning
from lemmacheck.verify.trusted.written.notation import kind_shown, label, shown
from lemmacheck.verify.trusted.written.operations import make
from lemmacheck.verify.trusted.written.printing import to_text
from lemmacheck.verify.trusted.written.tree import Term

COMPATIBLE_LEVEL = 0.95
_ALIASES = {"Pr": "P", "rate": "P", "E": "mean"}
_USAGE = {
    "P": "P[mae < 0.1]",
    "mean": "mean(mae)",
    "median": "median(mae)",
    "quantile": "quantile(mae, 0.9)",
    "slope": "slope(median(mae))",
    "order": "order(median(mae))",
    "compatible": "compatible(7, 10, mae < 0.1)",
}


class Vocabulary(NamedTuple):
    """What the names in `show` can be."""

    measurements: Collection[str] | None  # None if only running the trial tells
    methods: Collection[str] = ()
    axis: Expr | None = None
    places: Sequence[Expr] = ()  # the axis's values


class Column(NamedTuple):
    """A measurement, with one value for each seed."""

    name: str
    method: str = ""
    place: int | None = None  # on the axis, if the claim names one


class NamedStatistic(NamedTuple):
    text: str
    kind: Literal["share", "mean", "quantile"]
    of: Expr  # a term in the columns; for a share, a formula
    level: float = 0.5  # of a quantile
    trend: int = 0  # 1 for the slope of the statistic along the axis, and -1 for its order


class Count(NamedTuple):
    """A printed number of successes."""

    successes: int
    runs: int
    level: float


class Assertion(NamedTuple):
    """Each column and statistic, and each end of the range that a count allows, is a variable in the trees."""

    written: Term
    columns: dict[Expr, Column]
    statistics: dict[Expr, NamedStatistic]
    counts: dict[tuple[Expr, Expr], Count]


class _AssertionReader(Builder):
    def __init__(self, text: str, scope: Scope, vocabulary: Vocabulary) -> None:
        super().__init__(text, scope)
        self.vocabulary = vocabulary
        self.columns: dict[Expr, Column] = {}
        self.statistics: dict[Expr, NamedStatistic] = {}
        self.counts: dict[tuple[Expr, Expr], Count] = {}
        self._within = ""  # the statistic whose argument is being read

    def _is_free(self, name: str) -> bool:
        return name not in CONSTANTS and name not in self.scope and variable(name) is not self.vocabulary.axis

    def _name(self, token: Token) -> Term:
        return self._column(token) if self._is_free(canonical(token)) else super()._name(token)

    def _indexed(self, token: Token, _: Token, *items: Parsed) -> Term:
        return self._call(token, _, *items)

    def expanded(self, name: str, args: list[Term]) -> Term:
        """A definition holds no measurement, and is read as it is anywhere else."""
        return Builder(self.text, self.scope).expanded(name, args)

    def _quantified(self, body: Parsed, ranges: Parsed) -> Term:
        raise FormulaError("for cannot stand in an experiment", start_of(ranges), "list the values in `over`")

    def _binder(self, op: str, usage: str, body: Parsed, bound: Parsed, *limits: Parsed) -> Term:
        raise FormulaError(f"{op} cannot stand in an experiment", start_of(body), "name its value in [define]")

    def _call(self, token: Token, *items: Parsed) -> Term:
        name, args = _ALIASES.get(canonical(token), canonical(token)), items[1:-1]
        # A swept parameter may be called `rate` or `order`.
        if name in _USAGE and not is_function(self.scope.get(canonical(token))):
            return self._statistic(token, name, args)
        if is_built_in(name) or name == "root" or not self._is_free(name):
            return super()._call(token, *items)
        if not self._within and name not in (self.vocabulary.measurements or ()):
            raise FormulaError(f"unknown statistic {token}", start_of(token), did_you_mean(name, _USAGE))
        return self._column(token, args)

    def _column(self, token: Token, args: Sequence[Parsed] = ()) -> Term:
        name, (known, methods, axis, places) = canonical(token), self.vocabulary
        if name in methods:
            raise FormulaError(f"{name} is a method", start_of(token), f"name what is measured, as in mae({name})")
        if known is not None and name not in known:
            raise FormulaError(f"nothing called {token} is measured", start_of(token), did_you_mean(name, known))
        if not self._within:
            advice = f"write median({token}), mean({token}) or P[{token} < ...]"
            raise FormulaError(f"{token} differs from run to run", start_of(token), advice)
        column, parts = Column(name), list[Term]()
        for arg in args:
            word = canonical(first_token(arg)) if is_name(arg) else ""
            if word in methods and not column.method:
                column, parts = column._replace(method=word), [*parts, label(word)]
            elif word and self._is_free(word):
                raise FormulaError(f"there is no method {word}", start_of(arg), did_you_mean(word, methods))
            elif (place := meaning(self.term(arg))) in places:
                column, parts = column._replace(place=places.index(place)), [*parts, self.term(arg)]
            elif place is not axis:
                advice = f"choose from: {', '.join(map(to_text, places))}" if places else "list the values in `over`"
                raise FormulaError(f"the experiment is not run at {to_text(place)}", start_of(arg), advice)
        if methods and not column.method:
            advice = f"write {token}({next(iter(methods))})"
            raise FormulaError(f"each method has its own {token}", start_of(token), advice)
        self.columns[x := variable(f"#{column}")] = column
        return shown("call", lifted(x), *parts, text=name)

    def _per_run(self, name: str, parsed: Parsed) -> Term:
        self._within = name
        written = self.condition(parsed) if name == "P" else self.term(parsed)
        self._within = ""
        if self.columns.keys().isdisjoint(meaning(written).free):
            raise FormulaError("nothing is measured here", start_of(parsed), f"write, say, {_USAGE[name]}")
        return written

    def _share(self, parsed: Parsed) -> float:
        value = meaning(self.term(parsed))
        if value.op != "num" or not 0 < value.value < 1:
            raise FormulaError("a number between 0 and 1 should stand here", start_of(parsed), "write 90% as 0.9")
        return float(value.value)

    def _named(self, name: str, statistic: NamedStatistic, *parts: Term) -> Term:
        x = variable(f"#{statistic.kind} {statistic.of!r} {statistic.level} {statistic.trend}")
        written = (
            shown("as", lifted(x), make("P", *parts)) if name == "P" else shown("call", lifted(x), *parts, text=name)
        )
        self.statistics[x] = statistic._replace(text=to_text(written))
        return written

    def _statistic(self, token: Token, name: str, args: Sequence[Parsed]) -> Term:
        if self._within:
            raise FormulaError(f"{token} cannot stand inside {self._within}", start_of(token))
        if len(args) not in {"quantile": (2,), "slope": (1, 2), "order": (1, 2), "compatible": (3, 4)}.get(name, (1,)):
            raise FormulaError(f"{token} cannot take {len(args)} arguments", start_of(token), f"write {_USAGE[name]}")
        if name == "compatible":
            return self._compatible(*args)
        if name in ("slope", "order"):
            return self._trend(name, *args)
        if token == "rate" and (is_name(args[0]) or canonical(first_token(args[0])) in ("mean", "median", "quantile")):
            advice = f"for a rate of convergence write {_USAGE['order']}"
            raise FormulaError("the rate of success needs a condition", start_of(args[0]), advice)
        inner = self._per_run(name, args[0])
        if name in ("P", "mean"):
            return self._named(name, NamedStatistic("", "share" if name == "P" else "mean", meaning(inner)), inner)
        statistic = NamedStatistic("", "quantile", meaning(inner), self._share(args[1]) if args[1:] else 0.5)
        return self._named(name, statistic, inner, *map(self.term, args[1:]))

    def _inner(self, parsed: Parsed, default: str) -> Term:
        """A statistic, of which the name may be left out."""
        is_call = isinstance(parsed, Tree) and parsed.data in ("call", "indexed")
        head = canonical(first_token(parsed))
        if is_call and _ALIASES.get(head, head) in _USAGE:
            return self.term(parsed)
        return self._statistic(first_token(parsed), default, [parsed])

    def _trend(self, name: str, parsed: Parsed, *along: Parsed) -> Term:
        axis, places = self.vocabulary.axis, self.vocabulary.places
        if axis is None or len(places) < 2 or not all(place.op == "num" and place.value > 0 for place in places):
            advice = "give the experiment, say, over = { width = [4, 8, 16] }"
            raise FormulaError(f"{name} needs a parameter with several positive values", start_of(parsed), advice)
        if along and not (is_name(along[0]) and canonical(first_token(along[0])) == axis.value):
            raise FormulaError(f"the experiment runs over {axis.value}", start_of(along[0]))
        inner = self._inner(parsed, "median")
        statistic = self.statistics[meaning(inner)]
        if statistic.trend:
            raise FormulaError(f"a slope has no {name}", start_of(parsed))
        return self._named(name, statistic._replace(trend=1 if name == "slope" else -1), inner, lifted(axis))

    def _compatible(self, first: Parsed, second: Parsed, event: Parsed, *level: Parsed) -> Term:
        parts = [self.term(first), self.term(second)]
        successes, runs = (integer_value(meaning(term)) for term in parts)
        if successes is None or runs is None or not 0 <= successes <= runs or not 0 < runs < 10**9:
            raise FormulaError("this is not a count of successes", start_of(first), f"write {_USAGE['compatible']}")
        share = self._inner(event, "P")
        if kind_shown(share) != "as":
            raise FormulaError("a condition should stand here", start_of(event), f"write {_USAGE['compatible']}")
        count = Count(successes, runs, self._share(level[0]) if level else COMPATIBLE_LEVEL)
        lower, upper = variable(f"#least {count}"), variable(f"#most {count}")
        self.counts[lower, upper] = count
        within = make("in", share, lifted(lower), lifted(upper), value=(False, False))
        return shown("call", within, *parts, share, *map(self.term, level), text="compatible")


def with_parameters(scope: Scope, values: Mapping[str, Expr]) -> Scope:
    return {**scope, **{canonical(name): lifted(value) for name, value in values.items()}}


def parse_assertion(text: str, scope: Scope, vocabulary: Vocabulary) -> Assertion:
    with in_plain_text(text, scope) as plain:
        reader = _AssertionReader(plain, scope, vocabulary)
        try:
            used = meaning(written := reader.whole(reader.condition)).free
        except NotScalar as error:
            raise FormulaError(f"this cannot stand in an experiment: {error}") from None
    statistics: Mapping[Expr, NamedStatistic] = {x: each for x, each in reader.statistics.items() if x in used}
    if not statistics:
        raise FormulaError("the claim says nothing about the runs", 0, f"write, say, {_USAGE['P']} >= 0.9")
    known = {*statistics, *reader.columns, vocabulary.axis, *(end for ends in reader.counts for end in ends)}
    for x in used.union(*(each.of.free for each in statistics.values())) - known:
        raise FormulaError(f"{x.value}, in a definition, has no value")
    return Assertion(written, reader.columns, dict(statistics), reader.counts)
