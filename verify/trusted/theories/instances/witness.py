"""An example as a mathematician would write it down. Replay makes these lines again from the certificate."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from flint import ctx

from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.terms import tree as kernel
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.theories.instances.conditions import ExampleScope
from lemmacheck.verify.trusted.theories.instances.data import Concrete
from lemmacheck.verify.trusted.theories.instances.matrices import Array, array
from lemmacheck.verify.trusted.theories.instances.values import settled_if_short, variables_in
from lemmacheck.verify.trusted.theories.problem import Shown, SortedProblem, sizes_in
from lemmacheck.verify.trusted.written.operations import zero_of
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.printing import to_latex, to_text
from lemmacheck.verify.trusted.written.spelling import component_name, latex_name
from lemmacheck.verify.trusted.written.tree import INTEGER, OPENED, Symbol, subterms, symbols_of, variable

_LONGEST_EXACT, _DIGITS, _FEW, _MOST_OUTCOMES = 32, 6, 3, 16
Key = tuple[int, ...]


class _Words(NamedTuple):
    text: str
    latex: str


def _prose(text: str) -> _Words:
    return _Words(text, rf"\text{{{text}}}" if text else "")


def _joined(parts: Sequence[_Words], between: _Words = _Words(", ", r",\ ")) -> _Words:  # noqa: B008
    return _Words(between.text.join(part.text for part in parts), between.latex.join(part.latex for part in parts))


def _run(*parts: _Words) -> _Words:
    return _joined(parts, _Words("", ""))


def _listed(parts: Sequence[_Words], last: str) -> _Words:
    return _run(_joined(parts[:-1]), _prose(f" {last} "), parts[-1]) if len(parts) > 1 else parts[0]


def _tuple(parts: Sequence[_Words]) -> _Words:
    if len(parts) == 1:
        return parts[0]
    if len(parts) > 2 * _FEW and len(set(parts)) == 1:
        parts = [parts[0], _Words("...", r"\dots"), parts[0]]
    return _run(_Words("(", r"\left("), _joined(parts), _Words(")", r"\right)"))


def as_sum(value: Expr) -> Expr:
    """u^2/2 - u, where the normal form has 1/2*(u^2 - 2*u)."""
    parts = []
    for part, weight in sorted(kernel.linear_parts(value).items(), key=lambda item: item[0] is kernel.ONE):
        size = kernel.number(abs(weight.p)) * part / int(weight.q)
        parts.append(size if weight > 0 else -size)
    return kernel.total(parts)


def _number(value: Expr) -> _Words:
    """Exactly if that is short, and otherwise by its first digits."""
    if (
        value.args
        and not value.free
        and value.size < 200
        and not any(x.op in kernel.BINDERS for x in kernel.subterms(value))
    ):
        value = min(value, simplify(settled_if_short(value), Evaluator({})), key=lambda form: form.size)
    is_exact = value.size < 200 and not any(part.op in ("between", "rootof") for part in kernel.subterms(value))
    if value.free or (is_exact and len(to_text(value)) <= _LONGEST_EXACT):
        value = as_sum(value)
        return _Words(to_text(value), to_latex(value))
    with ctx.workprec(64):
        digits = f"{float(Evaluator({}).enclose(value).middle):#.{_DIGITS}g}"
    return _Words(f"{digits}...", rf"\text{{{digits}}}\dots")


def _value(value: Array) -> _Words:
    if value.ndim < 2 or value.size == 1:
        return _tuple([_number(entry) for entry in value.flat])
    rows = [[_number(entry) for entry in row] for row in value]
    body = r" \\ ".join(" & ".join(entry.latex for entry in row) for row in rows)
    return _Words(
        f"[{', '.join(f'({_joined(row).text})' for row in rows)}]", rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"
    )


def _name(symbol: Symbol, *places: _Words) -> _Words:
    own = _Words(symbol.name, latex_name(symbol.name))
    return _run(own, _Words("(", "("), _joined(places), _Words(")", ")")) if places else own


def _entry(symbol: Symbol, key: Key) -> _Words:
    return _name(symbol, *(_Words(str(k), str(k)) for k in key))


def _line(name: _Words, *value: _Words) -> Shown:
    return Shown(name.text, _run(*value).text, f"{name.latex} = {_run(*value).latex}")


def _is_sure(concrete: Concrete) -> bool:
    return not any(term.random for entries in (concrete.body, *dict(concrete.table).values()) for term in entries)


class Description:
    """`home` has written out the givens and the link alone, so it knows which terms of a sequence matter."""

    def __init__(self, home: ExampleScope, problem: SortedProblem, point: Mapping[Expr, Expr]) -> None:
        """`point` is where the ordinary statement fails, if it has variables."""
        self.home, self.point, terms = home, point, (*problem.givens, *problem.links)
        # A name that is only declared, such as the variable of a limit, needs no value.
        used = symbols_of(*problem.links, *(given for given in problem.givens if given.op not in ("integer", "real")))
        named = (part.value for part in subterms(*terms) if part.op in ("var", "apply") and part.value in used)
        self.symbols: list[Symbol] = list(dict.fromkeys([*sorted(sizes_in(*terms)), *named]))
        self.with_laws = {part.args[0].value for part in subterms(*problem.givens) if part.op == "law"}
        self.places: dict[Symbol, set[tuple[Expr, ...]]] = {symbol: set() for symbol in self.symbols}
        for key in (key for scope in home.world.homes.values() for key in scope.known if isinstance(key, tuple)):
            self.places.get(key[0], set()).add(tuple(place[0] for place in key[1:]))

    def _at(self, scope: ExampleScope, symbol: Symbol, key: Key) -> Array:
        return scope.symbol(symbol, [array(kernel.number(k)) for k in key])

    def _ranges(self, concrete: Concrete) -> list[range]:
        """Those that hold the terms that matter. Past the table of one that goes on for ever, its formula speaks."""
        places = self.places[concrete.symbol]
        keys = [tuple(int(k.value.p) for k in place) for place in places if all(k.op == "num" for k in place)]
        if len(keys) < len(places):
            keys = [key for key in keys if key in dict(concrete.table)] or list(dict(concrete.table))
        return [range(min(column), max(column) + 1) for column in zip(*keys, strict=True)]

    def _sequence(self, concrete: Concrete) -> Iterator[Shown]:
        symbol, ranges = concrete.symbol, self._ranges(concrete)
        keys = list(product(*ranges)) if ranges else []
        values = [self._at(self.home, symbol, key) for key in keys]
        if len(ranges) == 1 and ranges[0].start == 1 and len(keys) > 1:
            yield _line(_name(symbol), _tuple(list(map(_value, values))))
        elif 0 < len(keys) <= _FEW:
            yield from (_line(_entry(symbol, key), _value(value)) for key, value in zip(keys, values, strict=True))
        elif keys:
            name = _name(symbol, *(_Words(f"{r[0]}..{r[-1]}", rf"{r[0]}, \dots, {r[-1]}") for r in ranges))
            is_grid = len(ranges) == 2 and not symbol.sort.sizes
            yield _line(
                name,
                _value(np.stack(values).reshape(*map(len, ranges))) if is_grid else _tuple(list(map(_value, values))),
            )

    def _rest(self, concrete: Concrete) -> Iterator[Shown]:
        """The formula for the terms of a sequence that its table leaves out, if those matter."""
        is_idle = concrete.symbol.random and concrete.body == (zero_of(concrete.symbol.sort),)
        if not is_idle and any(k.free for place in self.places[concrete.symbol] for k in place):
            is_constant = not any(entry.free or entry.sort.sizes for entry in concrete.body)
            # A certificate does not keep the names of bound variables.
            shown = [_Words(to_text(entry), to_latex(entry)) for entry in map(plain, concrete.body)]
            formula = (
                _value(self.home.entries(concrete.body, self.home.shape(concrete.symbol.sort)))
                if is_constant
                else _tuple(shown)
            )
            head = _Words(to_text(concrete.head), to_latex(concrete.head))
            (index, *others), ends = concrete.head.args, [key[0] for key, _ in concrete.table]
            later = (
                _Words(f"{to_text(index)} > {max(ends)}", f"{to_latex(index)} > {max(ends)}")
                if ends and not others
                else None
            )
            yield _line(head, formula, *([_prose(" for "), later] if later else [_prose(" otherwise" if ends else "")]))

    def _function(self, concrete: Concrete) -> Iterator[Shown]:
        """One of a family is given for each index, if only a few matter."""
        symbol, columns = concrete.symbol, []
        for k, (parameter, sort) in enumerate(zip(concrete.head.args, symbol.inputs, strict=True)):
            shape, name = self.home.shape(parameter.sort), parameter.value.name
            names = [component_name(name, k + 1) for k in range(np.prod(shape, dtype=int))]
            x = array([kernel.variable(x) for x in (names if len(names) > 1 else [name])]).reshape(shape)
            used = {place[k] for place in self.places[symbol]}
            if sort == INTEGER and 0 < len(used) <= 2 * _FEW and all(index.op == "num" for index in used):
                columns.append([(_number(index), array(index)) for index in sorted(used, key=lambda x: x.value)])
            else:
                self.home.world.integers.update(x.flat if sort == INTEGER else ())
                columns.append([(_Words(to_text(parameter), to_latex(parameter)), x)])
        for choice in product(*columns):
            law = self.home.branches(partial(ExampleScope.symbol, symbol=symbol, places=[x for _, x in choice]))
            head = _name(symbol, *(words for words, _ in choice))
            yield _line(head, self._law([(chance, _value(value)) for chance, _, value in law], surely=False))

    def _interpolant(self, symbol: Symbol) -> Iterator[Shown]:
        data = self.home.world.interpolated[symbol]
        ends = _listed([_number(kernel.number(end)) for end in (data.lowest, data.highest)], "and")
        yield _line(_name(symbol), _prose("a function that fits these data, with curvature between "), ends)
        for x, (value, slope) in data.known.items():
            yield _line(_name(symbol, *map(_number, x)), _number(value), _prose(" with gradient "), _value(slope))

    def _law(self, outcomes: Sequence[tuple[Expr, _Words]], *, surely: bool = True) -> _Words:
        chances: dict[_Words, Expr] = {}
        for chance, value in sorted(outcomes, key=lambda outcome: (len(outcome[1].text), outcome[1].text)):
            chances[value] = chances.get(value, kernel.ZERO) + chance
        if len(chances) == 1:
            return _run(*chances, _prose(" surely" if surely else ""))
        if len(chances) > _MOST_OUTCOMES:
            return _prose(f"one of {len(chances)} values, which the certificate gives")
        if len(chances) > 2 and len(set(chances.values())) == 1:
            return _run(
                _listed(list(chances), "or"), _prose(", each with chance "), _number(next(iter(chances.values())))
            )
        return _run(
            _listed(list(chances), "or"),
            _prose(", with chances "),
            _listed(list(map(_number, chances.values())), "and"),
        )

    def _random(self, objects: Sequence[Concrete]) -> Iterator[Shown]:
        """One line for each group that shares coins. A name with a law of its own needs none."""
        groups: list[tuple[set[Symbol], list[tuple[Symbol, Key]]]] = []
        first: dict[Expr, _Words] = {}  # the name of each coin that has a named law
        for concrete in objects:
            ranges = self._ranges(concrete)
            for key in product(*ranges) if ranges or not concrete.symbol.inputs else ():
                law = list(self.home.branches(partial(self._at, symbol=concrete.symbol, key=key)))
                if not variables_in(*(value for _, _, value in law)).isdisjoint(self.home.world.laws):
                    own = _entry(concrete.symbol, key)
                    if concrete.symbol in self.with_laws and first.setdefault(law[0][2].item(), own) != own:
                        yield _line(own, first[law[0][2].item()])
                else:
                    coins = {coin for _, outcome, _ in law for coin, _ in outcome}
                    tied, groups = (
                        [group for group in groups if group[0] & coins],
                        [g for g in groups if not g[0] & coins],
                    )
                    members = [member for _, each in tied for member in each]
                    groups.append((coins.union(*(each for each, _ in tied)), [*members, (concrete.symbol, key)]))
        groups = [(coins, members) for coins, members in groups if members[1:] or members[0][0] not in self.with_laws]
        for k, (coins, members) in enumerate(groups):
            rows = self.home.branches(lambda scope: [self._at(scope, *member) for member in members])  # noqa: B023
            law_of_all = self._law([(chance, _tuple(list(map(_value, row)))) for chance, _, row in rows])
            is_apart = coins and any(earlier for earlier, _ in groups[:k])
            yield _line(
                _tuple([_entry(*member) for member in members]),
                law_of_all,
                _prose(", independently" if is_apart else ""),
            )

    def lines(self) -> list[Shown]:
        objects, found, random = self.home.world.objects, list[Shown](), []
        for symbol in self.symbols:
            concrete = objects.get(symbol)
            if symbol in self.home.world.interpolated:
                found += self._interpolant(symbol)
            elif concrete is None:
                value = self.point.get(kernel.variable(symbol.name))
                found += [_line(_name(symbol), _number(value))] if value else []
            elif any(sort != INTEGER for sort in symbol.inputs):
                found += self._function(concrete)
            elif symbol.random and not (concrete.table and _is_sure(concrete)):
                random.append(concrete)
            else:
                found += (
                    self._sequence(concrete)
                    if symbol.inputs
                    else [_line(_name(symbol), _value(self.home.value(variable(symbol))))]
                )
                found += self._rest(concrete)
        found += [*self._random(random), *(line for concrete in random for line in self._rest(concrete))]
        bound = [
            value
            for x, value in sorted(self.point.items(), key=lambda item: (len(item[0].value), item[0].value))
            if x.value.startswith(OPENED)
        ]
        return [*found, *([_line(_prose("the point"), _tuple(list(map(_number, bound))))] if bound else [])]
