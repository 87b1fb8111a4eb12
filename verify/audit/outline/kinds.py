"""Guesses which names are numbers, vectors and matrices from how they are used.

What the structure forces comes first, then what the formulas round about show, and last what the letters suggest.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from lemmacheck.verify.audit.outline.habits import Habits
from lemmacheck.verify.audit.outline.sketch import Key, Operand, Sketch, Sum, factors_of, sketch_of
from lemmacheck.verify.trusted.syntax.latex.vocabulary import MATRIX_ORDERS

Kind = Literal["number", "vector", "matrix"]
Kinds = Mapping[Key, Kind]

_SCALARS = frozenset(("eta", "alpha", "gamma", "lambda", "rho", "tau", "t", "n", "m", "k", "c", "L", "C", "N", "T"))
_MATRICES = frozenset((*"ABHIMPQUV", "Sigma", "Lambda"))
_EXTREMES = ("sup", "inf", "max", "min")
_WEIGHT = re.compile(r"[AMPQ]|\\Sigma|[A-Z] _ [tkn].*|.* \^ - 1")  # of a norm
_MOST_ROUNDS = 6


def _is_capital(factor: Operand) -> bool:
    """Y is more often a vector of responses."""
    return factor.role == "name" and factor.key.stem[:1].isupper() and factor.key.stem != "Y"


def _is_entry(factor: Operand) -> bool:
    """As in (Ax)_i."""
    return factor.role == "group" and factor.head in ("(", "[") and factor.below[:1] in tuple("ijk")


def _slot(function: Operand, place: int) -> Key:
    return Key(function.key.stem, f"argument {place} of {len(function.parts)}")


def is_component(factor: Operand) -> bool:
    """Whether its last index is one that usually counts the components of a vector, and not steps in time."""
    return factor.below[-1:] in tuple("ijlr123456789") and not any(sign in factor.below for sign in "+-")


class KindInference:
    def __init__(self, sketch: Sketch, fixed: Kinds, hints: Kinds | None = None) -> None:
        self._sketch, self.kinds = sketch, dict(fixed)
        self._factors = [factor for side in sketch.sides for factor in factors_of(side)]
        self._names = [factor for factor in self._factors if factor.role == "name"]
        self._products = {factor: product for whole in self.sums() for product in whole for factor in product}
        self._known: dict[Operand, Kind] = {}
        for factor in self._factors:
            self._force(factor)
        for left, sign, right in sketch.relations:
            self._compare(left, sign, right)
        self._spread()
        for factor in sorted(self._names, key=lambda each: not each.is_bold):
            kind = self._hinted(factor, hints or {})
            if kind == "vector" and self._cannot_be_a_vector(factor, hints or {}):
                continue
            # This formula's own signs of a vector come before a hint that it is a number.
            if kind and factor.key not in self.kinds and (kind != "number" or self._is_coefficient(factor)):
                self._set(factor, kind)
                self._spread()
        for factor in self._factors:
            count = len(self.kinds)
            self._suggest(factor)
            if len(self.kinds) > count:
                self._spread()
        for factor in self._names:
            kind = self._hinted(factor, self.kinds)
            if kind and not (kind == "vector" and self._cannot_be_a_vector(factor, {})):
                self._set(factor, kind)
        self._spread()

    def of(self, factor: Operand) -> Kind | None:
        """That of its value, before any transpose."""
        if factor not in self._known and (kind := self._of(factor)):
            self._known[factor] = kind
        return self._known.get(factor)

    def _of(self, factor: Operand) -> Kind | None:
        if factor.role in ("name", "other"):
            return self.kinds.get(factor.key)
        if (factor.role == "group" and factor.head not in _EXTREMES and not _is_entry(factor)) or (
            factor.role == "mean" and factor.head == "E"
        ):
            return self.of_sum(factor.parts[0])
        if factor.role == "gradient":
            return "number" if factor.head == "partial" or factor.below in ("i", "j") else "vector"
        return "number"

    def of_sum(self, whole: Sum) -> Kind | None:
        kinds = [kind for product in whole if not _is_zero(product) and (kind := self._of_product(product))]
        return next((kind for kind in kinds if kind != "number"), kinds[0] if kinds else None)

    def _of_product(self, product: list[Operand]) -> Kind | None:
        kinds = [self.of(factor) for factor in product]
        vectors = [factor.is_transposed for factor, kind in zip(product, kinds, strict=True) if kind == "vector"]
        if any(factor.is_transposed and not kind for factor, kind in zip(product, kinds, strict=True)):
            return None
        if len(vectors) % 2:
            return None if vectors == [True] else "vector"
        if vectors:
            return "matrix" if vectors[-1] else "number"
        if "matrix" in kinds:
            return "matrix" if kinds[-1] or _is_capital(product[-1]) else None
        return "number" if all(kinds) else None

    def _is_open(self, factor: Operand) -> bool:
        """Whether it may still turn out to be a vector or a matrix."""
        is_squared = factor.above[:1].isdecimal() and not _is_capital(factor) and factor.role != "group"
        return not self.of(factor) and factor.sign != "/" and not is_squared

    def _set(self, factor: Operand, kind: Kind) -> None:
        if factor.role in ("name", "other"):
            self.kinds.setdefault(factor.key, kind)
        elif factor.role in ("group", "mean") and factor.parts and not _is_entry(factor):
            self._demand(factor.parts[0], kind)

    def _may_be_dotted(self, factor: Operand) -> bool:
        return self.of(factor) != "number" and (bool(self.of(factor)) or factor.key.stem not in _SCALARS)

    def _demand(self, whole: Sum, kind: Kind) -> None:
        for product in whole:
            is_dot = any(
                b.sign == "*" and self._may_be_dotted(a) and self._may_be_dotted(b) for a, b in pairwise(product)
            )
            arrays = [each for each in product if self.of(each) in ("vector", "matrix") or each.is_transposed]
            if kind == "number":
                for factor in arrays[:1]:
                    if factor.is_transposed and factor is not product[-1] and factor.key == product[-1].key:
                        self._set(product[-1], "vector")
                for factor in product if not arrays and not is_dot else ():
                    self._set(factor, kind)
                if is_dot and [(self.of(each), each.is_transposed) for each in arrays] == [("vector", False)]:
                    for factor in [each for each in product if self._is_open(each)][-1:]:
                        self._set(factor, "vector")
                continue
            for factor in arrays:
                if factor.is_transposed and factor.role == "name":
                    self._set(factor, "matrix" if _is_capital(factor) else "vector")
            open_ones = [each for each in product if self._is_open(each)]
            if open_ones and not any(self.of(each) in ("vector", kind) for each in arrays):
                likely = [each for each in open_ones if each.key.stem not in _SCALARS] or open_ones
                self._set(likely[-1], kind)
            # What multiplies a vector or a matrix from the left is a matrix if it has a capital.
            for factor in open_ones:
                if _is_capital(factor) and factor.key.stem not in _SCALARS:
                    self._set(factor, "matrix")

    def _force(self, factor: Operand) -> None:
        for index in factor.binds if factor.head in ("sum", "prod", "int") else ():
            self.kinds.setdefault(Key(index), "number")
        if factor.role in ("norm", "inner") and _WEIGHT.fullmatch(factor.below):
            self._demand(factor.others[0], "matrix")
        for each in factor.numbers + (factor.parts if factor.head in _EXTREMES else []):
            self._demand(each, "number")
        if factor.sign == "/" or (factor.role == "name" and factor.above == "2" and not _is_capital(factor)):
            self._set(factor, "number")
        elif factor.role == "of a matrix" or (factor.role == "norm" and factor.below in ("F", "op", "o p")):
            self._demand(factor.parts[0], "matrix")
        elif factor.role == "norm" and factor.below == r"\infty" and factor.parts[0][1:]:
            self._demand(factor.parts[0], self.of_sum(factor.parts[0]) or "vector")
        elif factor.role == "other" and re.match(r"\\begin\{(?:[bp]?matrix|array)", factor.spelling):
            self._set(factor, "matrix" if "&" in factor.spelling else "vector")
        elif factor.role == "other" and r"\nabla" in factor.spelling.split()[:2]:
            self._set(factor, "matrix" if "^ 2" in factor.spelling else "vector")
        elif factor.role == "name" and factor.key.stem.startswith(("hessian_", "Power_")):
            self._set(factor, "matrix")
            self._demand(factor.parts[0] if factor.key.stem[0] == "P" and factor.parts else [], "matrix")
        elif factor.key.stem == "ones":
            self._set(factor, "vector")
        elif factor.role == "gradient" and factor.parts[0][0][0].parts:
            self._set(factor.parts[0][0][0], "number")

    def _compare(self, left: Sum, sign: str, right: Sum) -> None:
        space = right[0][0].spelling if right and sign == "in" else ""
        if sign in ("<", "<=", ">", ">=") or sign in MATRIX_ORDERS:
            for side in (left, right):
                self._demand(side, "matrix" if sign in MATRIX_ORDERS else "number")
        elif space.startswith("R") and r"\mathbb" not in space:
            sizes = space.partition("^")[2] or right[0][0].above
            kind: Kind = "matrix" if "*" in sizes else "vector" if sizes.strip(" +") else "number"
            listed = [left]
            for before, comma, after in reversed(self._sketch.relations):
                listed += [before] * (comma == "," and after is listed[-1])
            for each in listed:
                self._demand(each, kind)

    def sums(self) -> Iterable[Sum]:
        yield from self._sketch.sides
        for factor in self._factors:
            yield from (*factor.parts, *factor.numbers, *factor.others)

    def _spread(self) -> None:
        """Terms that are added, equated, or passed to one function are of one kind."""
        for _ in range(_MOST_ROUNDS):
            count = len(self.kinds)
            equations = (left + right for left, sign, right in self._sketch.relations if sign in ("=", ":="))
            for whole in (*self.sums(), *equations):
                if kind := self.of_sum(whole):
                    self._demand(whole, kind)
            for whole in (whole for factor in self._factors for whole in factor.numbers):
                self._demand(whole, "number")
            for function in self._names:
                for place, argument in enumerate(function.parts):
                    if (kind := self.of_sum(argument)) and kind != "number":
                        self.kinds.setdefault(_slot(function, place), kind)
                    elif kind := self.kinds.get(_slot(function, place)):
                        self._demand(argument, kind)
            if len(self.kinds) == count:
                return

    def _is_coefficient(self, factor: Operand) -> bool:
        return not factor.is_transposed and factor is not self._products[factor][-1]

    def _cannot_be_a_vector(self, factor: Operand, hints: Kinds) -> bool:
        """It stands beside one with nothing to join them, or lacks the bold type in which the paper sets it as one."""
        product = self._products[factor]
        if not factor.is_bold and Key(factor.key.stem, "bold") in hints:
            return True
        is_joined = any(each.is_transposed or each.sign == "*" for each in product)
        others = (each for each in product if each.key != factor.key and each.role == "name")
        kinds = (self.of(each) or (None if factor.is_bold else self._hinted(each, hints)) for each in others)
        return not is_joined and "vector" in kinds

    def _hinted(self, factor: Operand, hints: Kinds) -> Kind | None:
        stem, form = factor.key.stem.removesuffix("_next"), factor.key.form
        if stem != factor.key.stem:
            return hints.get(Key(stem, form))
        if factor.key in hints or form not in ("", "member"):
            is_labelled = form not in ("value", "entry") and hints.get(Key(stem)) == "matrix"
            return hints.get(factor.key, "matrix" if is_labelled else None)
        kind = hints.get(Key(stem, "" if form else "member"))
        return kind if kind == "matrix" or (kind == "vector" and not is_component(factor)) else None

    def _as_array(self, whole: Sum) -> None:
        if (kind := self.of_sum(whole)) in (None, "number"):
            lasts = [open_ones[-1] for product in whole if (open_ones := list(filter(self._is_open, product)))]
            are_matrices = any(each.key == Key("I") for each in lasts) or all(
                each.key.stem.removesuffix("_delta").removesuffix("_Delta") in (*_MATRICES, "E", "R", "Pi", "J")
                or (_is_capital(each) and (each.is_transposed or each.above == "- 1"))
                or (each.role == "group" and all(map(_is_capital, (p[-1] for p in each.parts[0]))))
                for each in lasts
            )
            kind = "matrix" if lasts and are_matrices else "vector"
        self._demand(whole, kind or "vector")

    def _suggest(self, factor: Operand) -> None:
        if _is_entry(factor):
            self._as_array(factor.parts[0])
        if (
            factor.role == "group"
            and factor.above == "- 1"
            and any(x.key == Key("I") for x in factors_of(factor.parts[0]))
        ):
            self._set(factor, "matrix")
        if factor.role == "norm" and factor.below in ("1", r"\infty") and not self.of_sum(factor.parts[0]):
            self._demand(factor.parts[0], "vector")
        if factor.role in ("norm", "inner") or factor.key.stem.startswith(("norm_", "inner_")):
            for each in factor.parts[: 2 if "inner" in (factor.role, factor.key.stem[:5]) else 1]:
                self._as_array(each)
        elif factor.role == "gradient" and (arguments := factor.parts[0][0][0].parts):
            named = [each for each in arguments if each and each[0][0].key.stem == factor.below.removeprefix("\\")]
            bold = [each for each in arguments if each and each[0][0].is_bold]
            self._as_array((named or bold or arguments)[0])
        if factor.is_transposed or (factor.is_bold and factor.key.form != "value"):
            if factor.role == "group":
                self._as_array(factor.parts[0])
            else:
                self._set(factor, "matrix" if _is_capital(factor) else "vector")
        product = self._products[factor]
        place = product.index(factor)
        # What is learnt of this factor may settle the one before it.
        for position in (place, place - 1)[: 1 + bool(place)]:
            self._complete(product, position)

    def _complete(self, product: list[Operand], place: int) -> None:
        """A transposed vector meets a vector, a matrix acts on what follows it, and AB is not BA."""
        factor = product[place]
        kind, rest = self.of(factor), product[place + 1 :]
        if kind == "vector" and factor.is_transposed:
            ends = [k for k, each in enumerate(rest) if self.of(each) == "vector"]
            if not ends and any(self.of(each) == "vector" and not each.is_transposed for each in product[:place]):
                return
            ends = ends or [k for k, each in enumerate(rest) if self._is_open(each) and not _is_capital(each)][-1:]
            ends = ends or [0] * (len(rest) == 1 and rest[0].key.stem == "Delta")
            for each in rest[: ends[0]] if ends else ():
                if each.role == "group" or _is_capital(each):
                    self._set(each, "matrix")
            self._demand([rest[: ends[0] + 1] if ends else product[:place]], "vector")
        elif kind == "matrix" and rest and self._is_open(rest[0]):
            if _is_capital(rest[0]):
                self._set(rest[0], "matrix")
            else:
                self._as_array([rest[:1]])
        elif not kind and rest and factor.key.stem in _MATRICES and factor.key.form != "value":
            if self.of(rest[0]) in ("vector", "matrix") or rest[0].key.stem in _MATRICES or factor.above == "- 1":
                self._set(factor, "matrix")


def _is_zero(product: list[Operand]) -> bool:
    return len(product) == 1 and product[0].head in ("0", r"\mathbf 0")


@lru_cache(maxsize=8192)
def _own_kinds(latex: str, habits: Habits) -> Kinds:
    sketch = sketch_of(latex, habits)
    bold = (Key(each.key.stem, "bold") for each in sketch.factors.values() if each.is_bold)
    return {**KindInference(sketch, {}).kinds, **dict.fromkeys(bold, "vector")}


def usual_kinds(formulas: Iterable[str], habits: Habits) -> Kinds:
    """By majority. Vectors often look like numbers, so one sign of a vector outweighs several of a number."""
    votes: defaultdict[Key, Counter[Kind]] = defaultdict(Counter)
    for latex in dict.fromkeys(formulas):
        for key, kind in _own_kinds(latex, habits.of(latex)).items():
            # A capital in a norm is a vector only for want of a better guess.
            is_weak = kind == "number" or (kind == "vector" and key.stem[:1].isupper())
            votes[key][kind] += 1 if is_weak else 3 + 2 * (kind == "matrix")
    return {key: counted.most_common(1)[0][0] for key, counted in votes.items()}
