"""Written terms in a certificate. Reading one back checks its sorts, as building it did."""

from collections.abc import Iterable
from typing import Any

from flint import fmpq

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.written.operations import is_size, make
from lemmacheck.verify.trusted.written.tree import Binding, Sort, Symbol, Term, intern, number, subterms, variable

_SIZES = {"real": 0, "integer": 0, "condition": 0, "vector": 1, "matrix": 2}


class TermTable:
    """Each subterm once, as [operation, value, arguments' rows...]."""

    def __init__(self) -> None:
        self.rows: list[list[Any]] = []
        self._index: dict[Term, int] = {}

    def row(self, term: Term) -> int:
        for part in subterms(term, into=lambda inner: () if inner in self._index else inner.args):
            if part not in self._index:
                value = self._value(part)
                self._index[part] = len(self.rows)
                self.rows.append([part.op, value, *(self._index[arg] for arg in part.args)])
        return self._index[term]

    def _sort(self, sort: Sort) -> list[Any]:
        return [sort.kind, *map(self.row, sort.sizes)]

    def _value(self, term: Term) -> Any:
        value = term.value
        if isinstance(value, Symbol):
            return [value.name, value.random, *map(self._sort, (value.sort, *value.inputs))]
        if term.op == "bound":
            return [value, self._sort(term.sort)]
        if term.op in ("lambda", "zero"):
            return self._sort(value.sort if term.op == "lambda" else value)
        return value.name if term.op == "network" else None if value is None else str(value)


def written_terms_of(rows: list[list[Any]], stated: Iterable[Term] = ()) -> list[Term]:
    """A network is stored by its name, and is found among the `stated` terms."""
    terms: list[Term] = []
    networks = {part.value.name: part.value for part in subterms(*stated) if part.op == "network"}

    def sort(data: list[Any], *kinds: str) -> Sort:
        kind, sizes = data[0], tuple(terms[row] for row in data[1:])
        require(kind in ("real", "vector", "matrix", *kinds) and len(sizes) == _SIZES[kind], "not a sort")
        require(all(map(is_size, sizes)), "not a size")
        return Sort(kind, sizes)

    def built(op: str, value: Any, *args: Term) -> Term:
        if op in ("var", "apply"):
            name, is_random, result, *inputs = value
            takes = tuple(sort(each, "integer") for each in inputs)
            symbol = Symbol(str(name), sort(result, *["condition"] * bool(takes)), takes, bool(is_random))
            return variable(symbol) if op == "var" else make(op, *args, value=symbol)
        if op == "bound":
            require(type(value[0]) is int and value[0] >= 0, "not a bound variable")
            return intern(op, (), value[0], sort(value[1]))
        if op in ("lambda", "zero"):
            return make(op, *args, value=Binding(sort(value)) if op == "lambda" else sort(value))
        if op == "num":
            return number(fmpq(str(value)))
        return make(op, *args, value=networks[value] if op == "network" else str(value) if op == "law" else None)

    for op, value, *args in rows:
        terms.append(built(op, value, *(terms[row] for row in args)))
    return terms
