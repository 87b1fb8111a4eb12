"""Guesses which names are random from where they stand in a formula's means and probabilities.

A constant that is taken for random only costs proofs, so a name under a mean is random unless something says otherwise.
"""

import re
from collections.abc import Collection, Iterator, Mapping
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


def index_of(*scripts: str) -> str:
    """The step in time that a name with these scripts and this argument belongs to, such as "t + 1", or else ""."""
    found = (re.fullmatch(r"\(? ?([knt](?: [-+] 1)?) ?\)?", script) for script in scripts)
    return next((each[1] for each in found if each), "")


def _time_of(name: Operand) -> str:
    return index_of(name.below, name.above, name.spelling.partition(" ( ")[2].removesuffix(" )") * bool(name.parts))


def _is_field(whole: Sum) -> bool:
    return any(factor.key.stem.endswith(("cal", "scr")) for factor in factors_of(whole))


class Measure(NamedTuple):
    """What tells one mean from another."""

    law: str = ""  # its subscript, unless that only lists what is random under it
    field: str = ""  # a sigma-field that it is conditioned on


def _drawn(mean: Operand) -> list[str]:
    """The letters that its subscript says are random."""
    return re.findall(r"(?:^|, )(?:\\(?:mathbf|hat|tilde|bar) )?\\?([A-Za-z]+)", re.sub(r"\(.*?\)", "", mean.below))


def measure_of(mean: Operand) -> Measure:
    fields = (factor.spelling for each in mean.parts[1:][-1:] if _is_field(each) for factor in factors_of(each))
    shown = {x.key.stem for x in mean.within() if x.key.form != "value"} | {"i", "j"}
    is_a_list = (
        r"\sim" not in mean.below and not shown.isdisjoint(_drawn(mean)) and not {"t", "k", "n"} & {*_drawn(mean)}
    )
    law = " , ".join(sorted(mean.below.split(" , "))) if r"\sim" not in mean.below else mean.below
    return Measure("" if is_a_list else law, " ".join(fields))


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
    random: frozenset[Subject] = frozenset()
    measure: Measure | None = None  # that of the means which are read as the plain one, once one has been read
    unread: frozenset[int] = frozenset()  # where the means start that are left as atoms
    ahead: frozenset[tuple[str, str]] = frozenset()  # the only random member of a sequence: its letter and its index
    other_laws: tuple[Operand, ...] = ()  # the means under which each random name stands for a copy with another law


def _is_a_value(factor: Operand, names: list[Operand], outside: list[Operand]) -> bool:
    """As x is in P(X = x), r beside its estimate, and x_j where the vector x stands outside."""
    if factor.head.islower() and any(each.head == factor.head.upper() for each in names):
        return True
    if any(each.head.replace(" ", "") == rf"\hat{factor.head}" for each in names):
        return True
    return factor.key.form != "" and any(each.head == factor.head and not each.key.form for each in outside)


def _under(mean: Operand, outside: list[Operand], bound: frozenset[str], fixed: Mapping[Subject, bool]) -> set[Subject]:
    """What is random under a mean: the likeliest names, or else any that can be."""
    names = [each for each in _named(mean.within()) if each.key.stem not in bound or each.key.form == "member"]
    outside = [each for each in outside if each.key.stem not in bound or each.key.form]
    if mean.below in ("i", "j") and (picked := [each for each in names if mean.below in each.below.split()]):
        return set(map(subject_of, picked))
    if listed := [x for x in names if x.key.stem in _drawn(mean) and x.key.stem not in "ijkt" and not x.parts]:
        return set(map(subject_of, listed))
    spellings = {each.spelling for each in outside}
    usual = [each for each in names if each.key.stem not in _NEVER_RANDOM or each.key.form]
    free = [each for each in usual if each.spelling not in spellings or fixed.get(subject_of(each))]
    likely = [x for x in free if fixed.get(subject_of(x)) or not (_looks_constant(x) or _is_a_value(x, names, outside))]
    if mean.parts[1:] and not _is_field(mean.parts[-1]) and mean.head == "E":
        likely += [each for each in _named(factors_of(mean.parts[-1])) if each.key.stem not in bound][:1]
    if likely:
        return set(map(subject_of, likely))
    functions = {each.key.stem for each in outside if each.parts}
    unstarred = [each for each in free if "*" not in each.head and "star" not in each.head]
    plain = [x for x in unstarred if not x.parts and (x.key.form or x.key.stem not in _THRESHOLDS)]
    lettered = (x for x in factors_of(mean.parts[0]) if x.key.stem.endswith("cal") and x.spelling not in spellings)
    options = (
        [each for each in (*plain, *lettered) if each.key.stem[0].isupper() and each.key.stem not in "TNK"],
        plain[:1],
        [each for each in unstarred if each.parts and each.key.stem not in functions],
        [each for each in usual if not _looks_constant(each)],
        [each for each in names if each.key.stem not in ("e", "pi", *_THRESHOLDS)][:1],
    )
    return set(map(subject_of, next(filter(None, options), [])))


def _ahead(sketch: Sketch, outside: list[Operand], clashing: set[Subject]) -> frozenset[tuple[str, str]]:
    """Where x_{t+1} stands under a mean and x_t outside, the mean is a conditional one that is not written as such."""
    members = [each for each in _named(iter(sketch.factors.values())) if subject_of(each) in clashing]
    known = {_time_of(each) for each in members if each in outside}
    later = {(x.key.stem, index) for x in members if (index := _time_of(x)) not in known}
    is_ordered = all(index.endswith("+ 1") or (index and known == {f"{index} - 1"}) for _, index in later)
    return frozenset(later if is_ordered and any(known) else ())


def _is_unclear(mean: Operand, means: list[Operand], plain: Measure) -> bool:
    """Whether it averages over only a part of what is random in it, in a way that cannot be written."""
    own = measure_of(mean)
    if own.field != plain.field and (plain.field or not own.field):
        return True
    around = [each for each in means if each.start < mean.start < each.end]
    if any(measure_of(each).law != own.law or (mean.below and each.below != mean.below) for each in around):
        return True
    others = {x for each in means for x in _drawn(each)} - {*_drawn(mean), "dots"}
    return bool(mean.below) and not own.law and any(x.key.stem in others for x in mean.within())


def chances_in(sketch: Sketch, fixed: Mapping[Subject, bool], measure: Measure | None) -> Chances:
    """`fixed` says of each name that has been read or declared whether it is random."""
    means = [factor for factor in sketch.factors.values() if factor.role == "mean"]
    outside = _named(factor for side in sketch.sides for factor in _outside_means(side))
    measures = list(map(measure_of, means))
    plain = measure or min(measures, key=lambda each: (bool(each.field), bool(each.law)), default=Measure())
    if measure is None and len({each.field for each in measures}) > 1:
        plain = plain._replace(field="")
    found = {mean: _under(mean, outside, sketch.bound, fixed) for mean in means}
    for mean, subjects in found.items():
        # What an earlier mean of the same kind held fixed is fixed here too. Otherwise it was only not seen to vary.
        varying = {each for each in subjects if fixed.get(each, True)}
        found[mean] = varying if varying == subjects or measure_of(mean) == measure else set()
    unread = {mean for mean in means if not found[mean] or _is_unclear(mean, means, plain)}
    read = [mean for mean in means if mean not in unread]
    random = set[Subject]().union(*found.values()) if read else set[Subject]()
    conditional = [mean for mean in read if measure_of(mean).field != plain.field]
    random |= {
        subject_of(each)
        for mean in conditional
        for each in factors_of(mean.parts[-1])
        if each.key.stem.endswith(("cal", "scr"))
    }
    is_given = conditional or any(
        mean.head == "E" and mean.parts[1:] and not _is_field(mean.parts[-1]) for mean in means
    )
    clashing = (random - fixed.keys()).intersection(map(subject_of, outside))
    ahead = _ahead(sketch, outside, clashing) if clashing and not is_given else frozenset()
    # What is compared with something random may be random too.
    if conditional or any(fixed.get(subject_of(each)) for each in outside):
        varied = (*outside, *(each for mean in conditional for each in _named(mean.within())))
        random |= {subject_of(x) for x in varied if not _looks_constant(x) and x.key.stem not in sketch.bound}
    other_laws = tuple(mean for mean in read if measure_of(mean).law != plain.law)
    starts = frozenset(mean.start for mean in unread)
    return Chances(frozenset(random), plain if read else measure, starts, ahead, other_laws)


def hidden_in_laws(sketch: Sketch, random: Collection[Subject]) -> dict[int, tuple[str, ...]]:
    """In a sum over k of means with z \\sim Q_k, z depends on k. The variables are given by where each name starts."""
    found = dict[int, tuple[str, ...]]()
    for mean in (each for each in sketch.factors.values() if each.role == "mean" and measure_of(each).law):
        around = (x for each in sketch.factors.values() if each.start < mean.start < each.end for x in each.binds)
        words = mean.below.replace("\\", "").split()
        shown = [x for x in around if x in words]
        for each in (each for each in mean.within() if subject_of(each) in random):
            if lacking := tuple(x for x in shown if x not in each.below.replace("\\", "").split()):
                found[each.start] = lacking
    return found
