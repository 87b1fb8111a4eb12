"""Guesses which names are random from where they stand in a formula's means and probabilities.

A constant that is taken for random only costs proofs, so a name under a mean is random unless something says otherwise.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lemmacheck.verify.audit.outline.sketch import Operand, Sketch, Sum, factors_of
from lemmacheck.verify.trusted.syntax.names import GREEK

_OFTEN_RANDOM = frozenset((*"xyzgXYZUVWS", "xi", "zeta", "omega", "Delta"))
_CONSTANT_SEQUENCES = frozenset(("eta", "alpha", "beta", "gamma", "lambda", "mu", "a", "b", "c", "p", "L"))
_THRESHOLDS = frozenset(("epsilon", "eps", "delta", "t", "lambda", "eta"))
_NEVER_RANDOM = frozenset(("e", "pi", "n", "d", "I"))

Subject = tuple[str, str]  # a name with its accents, and the form of its key


def subject_of(factor: Operand) -> Subject:
    """The functions f and f_i are two, of which the second is often random."""
    form = "values" if factor.key.form == "value" and factor.below else factor.key.form
    return factor.key.stem if factor.role == "other" else factor.head, form


def is_next(below: str, above: str) -> bool:
    """Whether a name with these scripts is the member of a sequence after the present one."""
    return any(re.fullmatch(r"\(? ?[knt] \+ 1 ?\)?", script) for script in (below, above))


def _is_field(whole: Sum) -> bool:
    return any(factor.key.stem.endswith(("cal", "scr")) for factor in factors_of(whole))


def measure_of(mean: Operand) -> str:
    """What tells it from other means: its subscript, and a sigma-field that it is conditioned on."""
    fields = (factor.spelling for each in mean.parts[1:][-1:] if _is_field(each) for factor in factors_of(each))
    return " ".join((mean.below, *fields)).strip()


def _looks_constant(factor: Operand) -> bool:
    stem, form = factor.key
    if factor.role == "other":
        return not re.search(r"(?:^| )[A-Za-z](?: |$)|\\(?:nabla|xi|theta|omega)", stem)
    if any(accent in factor.head for accent in (r"\hat", r"\tilde", r"\bar")):
        return False
    if form == "value":
        return not factor.below
    if re.search(r"\*|star", factor.head + factor.below):
        return True
    if form in ("member", "entry"):
        return stem in _CONSTANT_SEQUENCES
    return stem not in _OFTEN_RANDOM and (len(stem) == 1 or stem in GREEK or stem.startswith(("last_", "first_")))


def _named(factors: Iterator[Operand]) -> list[Operand]:
    return [each for each in factors if each.role in ("name", "other") and not each.key.stem.endswith(("cal", "scr"))]


def _outside_means(whole: Sum) -> Iterator[Operand]:
    for factor in (factor for product in whole for factor in product if factor.role != "mean"):
        yield factor
        for each in (*factor.parts, *factor.numbers, *factor.others):
            yield from _outside_means(each)


class Chances(NamedTuple):
    random: frozenset[Subject]
    measure: str | None  # that of the means which are read as the plain one, or None while none has been read
    unread: frozenset[int]  # where the other means start
    ahead: frozenset[str] = frozenset()  # the sequences of which only the next member is random


def _under(mean: Operand, outside: set[str], bound: frozenset[str], fixed: Mapping[Subject, bool]) -> set[Subject]:
    """What is random under a mean. It is empty if nothing can be, or if an earlier formula forbids the guess."""
    names = [each for each in _named(mean.within()) if each.key.stem not in _NEVER_RANDOM or each.key.form]
    names = [each for each in names if each.key.stem not in bound]
    listed = mean.below.partition(r"\sim")[0].replace("\\", "").split()
    if named := [each for each in names if each.key.stem in listed and each.key.stem not in "ijkt"]:
        likely = named
    else:
        free = [each for each in names if each.spelling not in outside or fixed.get(subject_of(each))]
        likely = [each for each in free if fixed.get(subject_of(each)) or not _looks_constant(each)]
        likely = likely or [each for each in free if not each.parts and each.key.stem not in _THRESHOLDS][-1:]
    subjects = set(map(subject_of, likely))
    return subjects if all(fixed.get(each, True) for each in subjects) else set()


def chances_in(sketch: Sketch, fixed: Mapping[Subject, bool], measure: str | None) -> Chances:
    """`fixed` says of each name that has been read or declared whether it is random."""
    means = [factor for factor in sketch.factors.values() if factor.role == "mean"]
    outside = _named(factor for side in sketch.sides for factor in _outside_means(side))
    plain = measure if measure is not None or not means else min(map(measure_of, means), key=bool)
    ahead = frozenset[str]()
    spellings, bound = {each.spelling for each in outside}, sketch.bound
    found = {mean: _under(mean, spellings, bound, fixed) for mean in means}
    unread = {mean for mean in means if not found[mean] or measure_of(mean) != plain}
    random = set[Subject]().union(*found.values()) if len(unread) < len(means) else set[Subject]()
    # Where x_{t+1} stands under a mean and x_t outside, the mean is a conditional one that is not written as such.
    is_conditional = any(mean.head == "E" and mean.parts[1:] and not _is_field(mean.parts[-1]) for mean in means)
    if not is_conditional and any(subject_of(each) in random - fixed.keys() for each in outside):
        clashing = {each for each in _named(iter(sketch.factors.values())) if subject_of(each) in random}
        clashing = {each for each in clashing if subject_of(each) in map(subject_of, outside)}
        if all((each.spelling in spellings) != is_next(each.below, each.above) for each in clashing):
            ahead = frozenset(each.key.stem for each in clashing)
        unread, random = set(means), set()
    # What is compared with something random may be random too.
    if any(fixed.get(subject_of(each)) for each in outside):
        random |= {subject_of(each) for each in outside if not _looks_constant(each) and each.key.stem not in bound}
    is_used = len(unread) < len(means)
    return Chances(frozenset(random), plain if is_used else measure, frozenset(mean.start for mean in unread), ahead)
