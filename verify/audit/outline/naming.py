"""Gives a name and a sort to each undeclared variable, function and atom that the reader meets."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from lemmacheck.verify.audit.outline.atoms import OpaqueAtom, kind_of_atom, label_for, shared_spelling
from lemmacheck.verify.audit.outline.habits import habits_of, stem_of
from lemmacheck.verify.audit.outline.kinds import Kind, KindInference, is_component
from lemmacheck.verify.audit.outline.randomness import Chances, Subject, measure_of, subject_of
from lemmacheck.verify.audit.outline.respelling import Respelt
from lemmacheck.verify.audit.outline.sketch import Key, Operand, sketch_of
from lemmacheck.verify.audit.outline.skimming import Skimmer, extent
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.guide import Application, Unread
from lemmacheck.verify.trusted.syntax.latex.names import is_letter
from lemmacheck.verify.trusted.syntax.latex.pieces import NUMBER, Phrase, ValueShape, shape_of, shape_with
from lemmacheck.verify.trusted.syntax.names import GREEK, canonical
from lemmacheck.verify.trusted.syntax.scope import FACTS, Scope, facts_of
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.written.spelling import latex_name
from lemmacheck.verify.trusted.written.tree import INTEGER, REAL, Sort, Symbol, number, variable

_TAKEN = frozenset(
    {*FUNCTIONS, "e", "pi", "E", "P", "Pr", "Var", "R", "Z", "Gamma", "grad", "dot", "norm", "det", "sum", "inverse"}
)
_DECORATIONS = re.compile(r"(?<=.)(?:hat|bar|tilde|check|star|plus|minus)*(?:[_\d].*|'*)$")
_ADDED = re.compile(r"\d*(?:prime)*(?:_(?:of|at)s*)?$")  # to a made-up name as it is read
_WHOLE = re.compile(r"(?:[di-nq-tDHJKMNT]'?|ell|tau|\d|[-+*() ]|\w+\([\w +-]*\))+")
_SPACE = re.compile(r"\\mathbb\s*\{?R\}?\s*\}?\^\s*\{?([a-zA-Z])\b(?!\s*[_+-])")
_UP_TO = re.compile(r"\\sum\s*(?:\\limits\s*)?_\{\s*([ij])\s*=\s*1\s*\}\s*\^\s*\{?([a-zA-Z])\b(?![_+-])")
_COUNTED = re.compile(
    r"""\\sum\s*(?:\\limits\s*)?_\{\s*(?P<index>\w)\s*(?: \\in\s*\[(?P<count>[A-Za-z])\]\s*\}
    | =\s*(?P<first>\d)\s*\}\s*\^\s*(?:\{(?=\s*\w\s*\}))?\s*(?P<last>[A-Za-z])
    | =\s*\\mathit\{(?P<least>first_\w+)\}\s*\}\s*\^\{\\mathit\{(?P<most>\w+) )""",
    re.VERBOSE,
)
_KINDS: dict[str, Kind] = {"real": "number", "vector": "vector", "matrix": "matrix"}

_Saved = tuple[dict[str, Symbol], dict[tuple[str, ...], OpaqueAtom], dict[Symbol, str]]


def _sort(shape: ValueShape) -> Sort:
    sizes = tuple(number(int(size)) if size.isdecimal() else variable(size) for size in shape.sizes)
    return Sort("matrix" if sizes[1:] else "vector", sizes) if sizes else REAL


def _space(sort: Sort) -> str:
    return "Z" if sort == INTEGER else shape_of(sort).space


def _stated_ranges(latex: str, index: str) -> set[tuple[str, str]]:
    """The ends that sums over this index have, where each is one name."""
    found = (each for each in _COUNTED.finditer(latex) if each["index"] == index)
    return {(x["first"] or x["least"] or "1", x["last"] or x["most"] or x["count"]) for x in found}


class Naming:
    def __init__(self, scope: Scope, context: Sequence[str]) -> None:
        self.declared, self.habits = scope, habits_of(context)
        self.symbols: dict[str, Symbol] = {}  # what was made of the names that the scope does not declare
        self._atoms: dict[tuple[str, ...], OpaqueAtom] = {}
        self.made_up: dict[str, OpaqueAtom] = {}  # the functions that stand for notation which is not read
        self._names: dict[Symbol, str] = {}
        self._spaces = Counter(size for latex in context if r"\mathbb" in latex for size in _SPACE.findall(latex))
        self._dimension, self._components = "", set[str]()
        self._near, self._ranges = context, dict[str, tuple[str, str]]()
        self._index_sorts: dict[tuple[str, int, int], tuple[Sort, ...]] = {}
        # What is fixed, by the scope or by a formula that has been read.
        self.kinds: dict[Key, Kind] = {}
        self.randomness: dict[Subject, bool] = {}
        self.declared_hints: dict[Key, Kind] = {}
        for name, entry in scope.items():
            if isinstance(entry, Symbol):
                self._note(name, entry)
        # What is known of the formula that is being read.
        self.respelt = Respelt("", {}, "", [])
        self.sketch = sketch_of("", self.habits)
        self.inference = KindInference(self.sketch, {})
        self.chances = Chances()
        self.refused: dict[int, str] = {}  # where the terms start that are to be atoms, and why
        self.hidden: dict[int, tuple[str, ...]] = {}  # the bound variables that a term depends on without showing it
        self.is_blunt = False  # whether all its atoms are numbers

    def _note(self, name: str, entry: Symbol) -> None:
        stem, arguments = _DECORATIONS.sub("", name), [sort for sort in entry.inputs if sort != INTEGER]
        form = "value" if arguments else ("", "member", "entry")[min(len(entry.inputs), 2)]
        (self.kinds if stem == name else self.declared_hints)[Key(stem, form)] = _KINDS[entry.sort.kind]
        for place, sort in enumerate(arguments):
            self.kinds[Key(stem, f"argument {place} of {len(arguments)}")] = _KINDS[sort.kind]
        if entry.random:
            self.randomness["\\" * (name in GREEK) + name, form] = True
        if form == "value":
            self.habits = self.habits._replace(applied=self.habits.applied | {stem})
        sizes = (size for sort in (entry.sort, *entry.inputs) for size in shape_of(sort).sizes[-1:])
        self._dimension = self._dimension or next(sizes, "")

    @property
    def functions(self) -> dict[str, Symbol]:
        return {name: symbol for name, symbol in self.symbols.items() if symbol.inputs}

    @property
    def atoms(self) -> dict[str, OpaqueAtom]:
        """All so far, by name."""
        names = (*self.symbols, *self.made_up, *(atom.name for atom in self._atoms.values()))
        return {atom.name: atom for atom in self.atoms_in(" ".join(names))}

    @property
    def originals(self) -> dict[str, str]:
        """The author's name for each symbol that had to get another, as x_at does where x stands alone too."""
        return {name: symbol.name for symbol, name in self._names.items() if name != symbol.name}

    def _integers(self) -> list[str]:
        ends = [name for name in self.made_up if name.startswith(("first_", "last_"))]
        has_arrays = any(sort.sizes for x in self.symbols.values() for sort in (x.sort, *x.inputs))
        return ends + [self._dimension] * (has_arrays and not self._dimension.isdecimal())

    @property
    def scope(self) -> Scope:
        scope = {**self.declared, **{name: x for name, x in self.symbols.items() if x != Symbol(name)}}
        if integers := self._integers():
            facts = facts_of(self.declared)
            scope[FACTS] = facts._replace(integers=facts.integers.union(integers))
        return scope

    def declarations(self) -> list[str]:
        """The givens, in plain text, that make `scope` of the scope that it was given."""
        givens = [f"{name} in Z" for name in self._integers()]
        for name, symbol in self.symbols.items():
            inputs = ", ".join(map(_space, symbol.inputs))
            if symbol.inputs:
                givens.append(f"{name}: {f'({inputs})' if symbol.inputs[1:] else inputs} -> {_space(symbol.sort)}")
            elif symbol.sort != REAL:
                givens.append(f"{name} in {_space(symbol.sort)}")
            givens += [f"random({name})"] * symbol.random
        return givens

    def saved(self) -> _Saved:
        return dict(self.symbols), dict(self._atoms), dict(self._names)

    def restore(self, saved: _Saved) -> None:
        self.symbols, self._atoms, self._names = dict(saved[0]), dict(saved[1]), dict(saved[2])

    def atoms_in(self, text: str) -> tuple[OpaqueAtom, ...]:
        names = set(re.findall(r"\w+", text))
        stems = {name: name if name in self.made_up else _ADDED.sub("", name) for name in sorted(names)}
        made_up = (self.made_up[stem]._replace(name=name) for name, stem in stems.items() if stem in self.made_up)
        return (*(atom for atom in self._atoms.values() if atom.name in names), *made_up)

    def fix_dimension(self, latex: str) -> None:
        """All guessed vectors have one size: that up to which components are summed, or else the paper's usual one."""
        if not self._dimension and any(map(self.is_array, self.sketch.factors.values())):
            summed = {each.below[-1:] for each in self.sketch.factors.values() if self.whole_of(each)}
            sizes = [size for index, size in _UP_TO.findall(latex) if index in summed] + _SPACE.findall(latex)
            sizes += [size for size, _ in self._spaces.most_common()]
            is_free = {size: self.inference.kinds.get(Key(size), "number") == "number" for size in sizes}
            self._dimension = next((x for x in sizes if is_free[x] and x not in self.declared and x != "e"), "dim")

    def is_array(self, factor: Operand) -> bool:
        return factor.role in ("name", "other", "gradient") and self.inference.of(factor) in ("vector", "matrix")

    def whole_of(self, factor: Operand) -> Key | None:
        """That of the vector or matrix whose component it is, if it is one."""
        if factor.role != "name" or self.is_array(factor) or not is_component(factor) or "_" in factor.below:
            return None
        (stem, form), kinds = factor.key, self.inference.kinds
        options = {"member": [("", "vector")], "entry": [("", "matrix"), ("member", "vector")]}.get(form, [])
        return next((Key(stem, whole) for whole, kind in options if kinds.get(Key(stem, whole)) == kind), None)

    def _shape(self, kind: Kind | None) -> ValueShape:
        count = 0 if self.is_blunt else {"vector": 1, "matrix": 2}.get(kind or "", 0)
        self._dimension = self._dimension or "dim" * bool(count)
        return shape_with(*[self._dimension] * count)

    def shape(self, name: str) -> ValueShape:
        return self._shape(self.inference.kinds.get(Key(_DECORATIONS.sub("", name))))

    def shapes(self) -> Iterator[ValueShape]:
        kinds = {self.inference.of(factor) for factor in self.sketch.factors.values()}
        return (self._shape(kind) for kind in sorted(filter(None, kinds)))

    def is_random(self, name: str) -> bool:
        return name in self.symbols and self.symbols[name].random

    def refusal(self, position: int) -> str:
        return self.refused.get(position, "")

    def _slots(self, index: str) -> set[tuple[str, int]]:
        """The names that it is an index of, each with its place among their indices."""
        words = (
            (x.key.stem, re.findall(r"[A-Za-z]+", x.below)) for x in self.sketch.factors.values() if x.role == "name"
        )
        return {(stem, below.index(index)) for stem, below in words if index in below}

    def _unknown_end(self, side: str, index: str) -> str:
        name = f"{side}_of_{index.replace(chr(39), 'prime')}"
        latex = rf"\{'max' if side == 'last' else 'min'} {index}"
        self.made_up[name] = OpaqueAtom(name, latex, "other", frozenset(), "its range is not stated")
        return name

    def range_of(self, index: str) -> tuple[str, str] | None:
        """That of the components it counts, of another index of the same names, or of all its other sums round about.

        Otherwise nothing is known of it but that it is the same wherever the index recurs."""
        is_partial = any(each.role == "gradient" and each.below == index for each in self.sketch.factors.values())
        if index in self._components or (is_partial and self._dimension):
            return "1", self._dimension
        if index not in self._ranges:
            alike = [ends for other, ends in self._ranges.items() if self._slots(other) & self._slots(index)]
            pattern = "|".join(rf"{stem}\}}?_\{{?[\w, ]{{0,3}}{index}" for stem, _ in self._slots(index)) or "(?!)"
            texts = self.respelt.latex, " ".join(latex for latex in self._near if re.search(pattern, latex))
            own, near = (_stated_ranges(text, index) for text in texts)
            is_a_tail = any(index in each.binds and ">" in each.below[:3] for each in self.sketch.factors.values())
            stated = set() if is_a_tail else next(filter(None, (own, {*alike}, near)), set())
            first = "1" if index in "ijkltn" else self._unknown_end("first", index)
            self._ranges[index] = stated.pop() if len(stated) == 1 else (first, self._unknown_end("last", index))
        return self._ranges[index]

    def _is_random(self, factor: Operand | None) -> bool:
        return bool(factor and self.randomness.get(subject_of(factor), subject_of(factor) in self.chances.random))

    def _named(self, wanted: Symbol) -> str:
        """Its own name, unless something of another sort has that. The first use says whether it is random."""
        name, sort, inputs, _ = wanted
        key = wanted._replace(random=False)
        if key not in self._names:
            stem = _DECORATIONS.sub("", name)
            is_free = name not in _TAKEN and (stem not in self.habits.bare or name in self.made_up)
            if not inputs:
                is_free = name not in ("e", "pi") or sort == REAL
            suffix = "of" if {*inputs} - {INTEGER} else "at" if inputs else sort.kind
            options = (f"{name.replace(chr(39), 'prime')}_{suffix}{'s' * k}" for k in count())
            is_taken = (
                name in self.declared or name in self.symbols or (name == self._dimension and key != Symbol(name))
            )
            if not is_free or is_taken:
                name = next(each for each in options if each not in self.declared and each not in self.symbols)
            self._names[key], self.symbols[name] = name, wanted._replace(name=name)
        return self._names[key]

    def _sort_of(self, phrase: Phrase) -> Sort:
        return _sort(
            phrase.shape._replace(sizes=tuple(size or self._dimension or "dim" for size in phrase.shape.sizes))
        )

    def _law_at(self, position: int) -> str:
        """That of the mean round this place, unless it is the plain one."""
        around = [mean for mean in self.chances.other_laws if mean.start < position < mean.end]
        return measure_of(around[-1]).law or "plain" if around else ""

    def _is_whole(self, index: Phrase) -> bool:
        summed = (x for each in self.sketch.factors.values() if each.head in ("sum", "prod") for x in each.binds)
        return index.shape == NUMBER and bool(_WHOLE.fullmatch(index.bare) or index.bare.rstrip("'") in summed)

    def applied(self, application: Application) -> Phrase:
        name, position, indices, arguments, derivative = application
        factor, places = self.sketch.factors.get(position), tuple[Phrase, ...]()
        kind = self.inference.of(factor) if factor else self.inference.kinds.get(Key(_DECORATIONS.sub("", name)))
        if factor and indices and not arguments and not self.is_blunt and (whole := self.whole_of(factor)):
            kind, cut = self.inference.kinds[whole], int(bool(whole.form))
            if len(indices) - cut == 1 + (kind == "matrix"):
                indices, places = (
                    (indices[:cut], indices[cut:]) if not factor.above.startswith("(") else (indices[1:], indices[:1])
                )
                self._components |= {each.bare for each in places}
        if hidden := self.hidden.get(position):
            arguments += tuple(Phrase(x, "letter", self.shape(x)) for x in hidden)
            latex, name = name, f"{name.replace(chr(39), 'prime')}_under"
            self.made_up[name] = OpaqueAtom(name, latex_name(latex), "other", frozenset(), "it may hide a variable")
        if self._is_random(factor) and (law := self._law_at(position)):
            latex, name = name, f"{name.replace(chr(39), 'prime')}_by_{label_for(law, law)}"
            self.made_up[name] = OpaqueAtom(name, latex_name(latex), "other", frozenset(), "it has another law here")
        shape, primes = self._shape(kind), len(name) - len(name.rstrip("'"))
        if not (arguments and not indices and [each.shape for each in arguments] == [NUMBER] and shape == NUMBER):
            primes = 0
        inputs = [INTEGER if self._is_whole(x) else self._sort_of(x) for x in indices]
        # The first use says whether an index is whole, since c_k and c_p are members of one sequence.
        if all(each.shape == NUMBER and "/" not in each.bare for each in indices):
            inputs = list(self._index_sorts.setdefault((name, len(indices), len(arguments)), tuple(inputs)))
        inputs += map(self._sort_of, arguments)
        name = name[: len(name) - primes].replace("'", "prime") if inputs else name
        head = self._named(Symbol(name, _sort(shape), tuple(inputs), self._is_random(factor))) + "'" * primes
        texts = [each.text for each in (*indices, *arguments)]
        if derivative is not None:
            return self._gradient(head, texts, len(indices), arguments, derivative)
        text = f"{head}({', '.join(texts)})" if texts else head
        if places:
            return Phrase(f"{text}[{', '.join(each.text for each in places)}]", "power")
        return Phrase(text, "function" if arguments else "power" if indices else "letter", shape)

    def _gradient(self, head: str, texts: list[str], first: int, arguments: Sequence[Phrase], variable: str) -> Phrase:
        """It is taken in the argument that its subscript names, or else in the only vector."""
        places = [k for k, each in enumerate(arguments) if each.shape.kind == "vector"]
        if len(places) > 1:
            places = [k for k in places if re.match(rf"{re.escape(variable)}(?![A-Za-z])", arguments[k].bare)]
        if len(places) != 1 or (
            variable and re.search(rf"[-+*].*\b{re.escape(variable)}\b", arguments[places[0]].bare)
        ):
            raise FormulaError("this gradient is not read")
        point = arguments[places[0]]
        texts[first + places[0]] = "point"
        function = f"({head}({', '.join(texts)}) for point in {point.shape.space})" if texts[1:] else head
        return Phrase(f"grad({function}, {point.text})", "function", point.shape)

    def opaque(self, unread: Unread) -> tuple[int, Phrase] | None:
        if (end := extent(unread)) is None:
            return None
        factor = self.sketch.factors.get(unread.symbols[unread.start].start) if unread.level == "factor" else None
        kind = self.inference.of(factor) if factor else None
        if self.is_blunt and kind == "matrix":
            # As numbers, matrices would commute.
            end = Skimmer(unread.symbols, unread.closing_bar).after_product(unread.start)
        found = list(unread.symbols[unread.start : end])
        if factor and (found[-1].end > factor.end or factor.is_transposed):
            kind = None
        spelt = [canonical(each.text) if is_letter(each) else each.text + each.word for each in found]
        stems = list(map(stem_of, found))
        # A name with an accent or a subscript is taken to stand wherever its letter does.
        bound = [name for stem in dict.fromkeys(stems) for name in unread.bound if _DECORATIONS.sub("", name) == stem]
        enclosing = (
            x for start, names in self.hidden.items() if found[0].start <= start < found[-1].end for x in names
        )
        bound += [x for x in dict.fromkeys(enclosing) if x in unread.bound and x not in bound]
        inputs, shape = tuple(self._sort_of(Phrase("", shape=unread.bound[x])) for x in bound), self._shape(kind)
        key = shared_spelling([f"#{bound.index(part)}" if part in bound else part for part in spelt], found)
        key += (*(name for name in bound if name not in spelt), shape.kind, *(each.kind for each in inputs))
        key += (self._law_at(found[0].start),)
        if key not in self._atoms:
            name, letters = f"atom{len(self._atoms) + 1}", frozenset(stems) - {"", *bound}
            latex = self.respelt.as_typed(min(each.start for each in found), max(each.end for each in found))
            atom_kind = kind_of_atom(found) if unread.level == "factor" and shape == NUMBER else "other"
            self._atoms[key] = OpaqueAtom(name, latex, atom_kind, letters, unread.error.message)
            self.symbols[name] = Symbol(name, _sort(shape), inputs, self._holds_random(found[0].start, found[-1].end))
        return end, Phrase(self._atoms[key].name + f"({', '.join(bound)})" * bool(bound), shape=shape)

    def _holds_random(self, start: int, end: int) -> bool:
        """A mean does not, unless it stands under another, where it is a conditional one."""
        factors = self.sketch.factors
        if start in factors and factors[start].role == "mean":
            if not any(each.role == "mean" and each.start < start < each.end for each in factors.values()):
                return False
        return any(self._is_random(each) for each in factors.values() if start <= each.start < end)
