"""What a variable runs over, as it is written under a big operator or after \\forall."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from lemmacheck.verify.trusted.syntax.grammar import CONSTANTS, FormulaError
from lemmacheck.verify.trusted.syntax.latex.pieces import MARK, NUMBER, Phrase, shape_with
from lemmacheck.verify.trusted.syntax.latex.sets import SetReader, WrittenSet
from lemmacheck.verify.trusted.syntax.latex.tokens import END
from lemmacheck.verify.trusted.syntax.latex.vocabulary import (
    CLOSERS,
    FENCES,
    FOR_ALL,
    RELATIONS,
    SUCH_THAT,
    USUALLY_INTEGERS,
)
from lemmacheck.verify.trusted.syntax.scope import facts_of
from lemmacheck.verify.trusted.written.tree import Symbol

_ORDERS = ("<", "<=", ">", ">=")
_ENDS_NAMES = frozenset((*RELATIONS, *CLOSERS, "in", ":", ".", END, "\\\\", r"\forall"))
_TIMES = ("t", "s", "tau")  # which are as often whole as real


@dataclass
class Runner:
    """A variable that is being bound."""

    name: str
    domain: WrittenSet
    start: int  # the index of its first symbol


@dataclass
class Ranges:
    runners: list[Runner] = field(default_factory=list)  # outermost first
    conditions: list[str] = field(default_factory=list)
    partner: Runner | None = None  # the j of i < j or i != j, which may be bound as well


class RangeReader(SetReader):
    def names_before(self, *followers: str) -> list[str]:
        """Takes names with commas between them if one of the followers comes next, and otherwise takes nothing."""
        start, names = self.index, list[str]()
        try:
            while not names or self.accept(","):
                names.append(self.plain_name())
                if self.next.text in followers or self.next.word.removeprefix("is ").removeprefix("are ") in followers:
                    return names
        except FormulaError:
            pass
        self.index = start
        return []

    @contextmanager
    def binding(self) -> Iterator[Ranges]:
        """The variables that `ranges` reads within it are bound up to its end."""
        ranges, uses, outer = Ranges(), len(self.uses), self.bound
        self.bound = dict(outer)
        yield ranges
        self.bound, names = outer, {runner.name for runner in ranges.runners}
        self.uses[uses:] = [use for use in self.uses[uses:] if use.name not in names]
        for name in names:
            self.indexing.pop(name, None)

    def bind(self, ranges: Ranges, name: str, domain: WrittenSet, start: int) -> None:
        entry = self.entry(name)
        if name in CONSTANTS or self.is_function(name) or not (entry is None or isinstance(entry, Symbol)):
            raise FormulaError(f"{name} has a meaning already", self.symbols[start].start, "choose another index")
        if domain == WrittenSet():
            domain = WrittenSet(self.guide.shape(name) if self.guide and not entry else self.shape(name))
        self.bound[name] = domain.shape
        self.indexing.pop(name, None)
        self.passed_as.pop(name, None)
        ranges.runners.append(Runner(name, replace(domain), start))
        ranges.conditions += [f"{domain.property}({name})"] * bool(domain.property)
        ranges.conditions += [domain.holds(name)] * bool(domain.items)

    def ranges(self, ranges: Ranges, *, is_leading: bool = False) -> None:
        """A leading quantifier ends at a colon, or at the last comma before what it is about."""
        only_conditions = False
        while True:
            if only_conditions or not self._runners(ranges):
                if not ranges.runners:
                    raise self.unexpected(r"a variable and its range should come here, as in i = 1, \dots, n")
                ranges.conditions.append(self.condition().text)
            mark = self.index
            has_comma = self.accept(",", "\\\\", ";", "and")
            if self.next.text == r"\forall" or self.next.word in FOR_ALL:
                self.take()
                only_conditions = False
            elif self.next.word in SUCH_THAT or (self.next.text in (":", r"\mid") and not is_leading):
                self.take()
                only_conditions = True
            elif not has_comma or self.next.text in (END, *CLOSERS) or (is_leading and not self._has_more_ranges()):
                self.index = mark
                return

    def _has_more_ranges(self) -> bool:
        return any(self.symbols[place].text in (",", ":") for place in self.outermost(self.index))

    def _runners(self, ranges: Ranges) -> bool:
        """Reads new variables with their range, if such come next."""
        start, own = self.index, {runner.name for runner in ranges.runners}
        if self.next.text in FENCES and not own:
            return self._in_a_norm(ranges)
        names = self.names_before(*_ENDS_NAMES, *SUCH_THAT)
        if own.intersection(names):
            self.index = start
            return False
        is_chain = self.next.text in _ORDERS and self._count_orders() > 1
        if not names or is_chain:
            self.index = start
            return self._chain(ranges)
        domain, relation = WrittenSet(), self.accept("in", *RELATIONS)
        if relation and relation.text == "in":
            domain = self.domain()
        elif relation and relation.text == "=":
            domain = self.listed() if self.at_counting(self.index) else WrittenSet(NUMBER, True, self.sum().text)
        elif relation:
            other, end = self.index, self.sum()
            if len(names) == 1 and end.kind == "letter" and not (self.is_known(end.bare) or self.is_integer(end.bare)):
                ranges.partner = Runner(end.bare, WrittenSet(), other)
            if relation.text == "!=":
                ranges.conditions += [f"{name} != {end.text}" for name in names]
            else:
                domain.bounded(relation.text, end.text)
        for name in names:
            self.bind(ranges, name, domain, start)
        return True

    def _count_orders(self) -> int:
        count = 0
        for place in self.outermost(self.index):
            if self.symbols[place].text in (",", ":", "\\\\", r"\forall") or self.symbols[place].word in FOR_ALL:
                break
            count += self.symbols[place].text in _ORDERS
        return count

    def _in_a_norm(self, ranges: Ranges) -> bool:
        """The x of |x| <= 1, which is then read as a condition."""
        start, opener = self.index, self.take().text
        names = self.names_before(FENCES[opener][0])
        self.index = start
        if len(names) == 1:
            is_vector = "norm" in FENCES[opener][1] and not self.shape(names[0]).is_array
            size = self.only_size(["vector"]) or self.only_size()
            if is_vector and not size:
                raise FormulaError(f"the size of {names[0]} is not clear", self.next.start, r"add x \in \mathbb{R}^d")
            self.bind(ranges, names[0], WrittenSet(shape_with(size)) if is_vector else WrittenSet(), start)
        return False

    def _chain(self, ranges: Ranges) -> bool:
        """1 <= i <= n, 1 <= i < j <= n, 1 <= i, j <= n, or 0 < t."""
        start, uses = self.index, len(self.uses)
        lower = self.sum()
        relation, inner = self.accept("<", "<="), list[tuple[str, list[str]]]()
        followers = ("<", "<=") if self.uses[uses:] else ("<", "<=", *CLOSERS, END)
        while relation and (names := self.names_before(*("<", "<=") if inner else followers)):
            inner.append((relation.text, names))
            relation = self.accept("<", "<=")
        taken = {runner.name for runner in ranges.runners}
        if not inner or any(taken.intersection(names) or (names[1:] and self.uses[uses:]) for _, names in inner):
            self.index = start
            return False
        upper, end = self.sum().text if relation else "", lower.text
        for below, names in inner:
            domain = WrittenSet().bounded(below.replace("<", ">"), end)
            for name in names:
                self.bind(ranges, name, domain.bounded(relation.text, upper) if relation else domain, start)
            if inner[1:] and names[1:]:
                raise self.two_readings(start, "one chain for each variable", "the conditions after a colon")
            end = names[0]
        return True

    def is_whole(self, runner: Runner) -> bool:
        """Whether it runs over integers. The body must have been read, which shows whether it is an index."""
        name, domain = runner.name, runner.domain
        if (
            domain.is_whole is not None
            or domain.shape != NUMBER
            or (name in self.passed_as and self.passed_as[name].is_array)
        ):
            return bool(domain.is_whole)
        # In an untouched paper, the theta of f_theta is a parameter.
        is_index = name in self.indexing and (not self.guide or name in _TIMES)
        if is_index or name in USUALLY_INTEGERS or name in facts_of(self.scope).integers:
            return True
        ends = re.findall(r"[^\W\d]\w*", MARK.sub("", f"{domain.lower} {domain.upper}"))
        if name in _TIMES and any(map(self.is_integer, ends)):
            return not self.choose("domain", runner.start, rf"{name} \in \{{a, \dots, b\}}", rf"{name} \in [a, b]")
        return False

    def whole_ends(self, runner: Runner, ranges: Ranges) -> tuple[str, str]:
        """The least and the greatest integer that it takes. An end that may be a fraction adds a condition."""
        ends = []
        for side, end in enumerate((runner.domain.lower, runner.domain.upper)):
            plain = MARK.sub("", end)
            if end and runner.domain.is_open[side] and plain.strip("+-") != "oo":
                names = re.findall(r"[^\W\d]\w*", plain)
                usual = (*self.bound, *((*USUALLY_INTEGERS, "t", "T", "N") if self.guide else ()))
                if re.fullmatch(r"[\w\s*+-]*", plain) and all(self.is_integer(x) or x in usual for x in names):
                    end = (
                        str(int(plain) + (1, -1)[side]) if re.fullmatch(r"\d{1,9}", plain) else f"{end} {'+-'[side]} 1"
                    )
                else:
                    ranges.conditions.append(f"{runner.name} != {end}")
            ends.append(end)
        return ends[0], ends[1]

    def clause(self, runner: Runner, ranges: Ranges) -> str:
        """As it follows `for` in plain text."""
        domain = runner.domain
        if self.is_whole(runner):
            lower, upper = self.whole_ends(runner, ranges)
            sizes = self.indexing.get(runner.name, {""})
            if len(sizes) == 1 and "" not in sizes:
                lower, upper = lower or "1", upper or next(iter(sizes))
            return f"{runner.name} in " + (f"{lower or '-oo'}..{upper or 'oo'}" if lower or upper else "Z")
        if domain.lower or domain.upper:
            return f"{runner.name} in {domain.interval()}"
        shape = self.passed_as.get(runner.name, NUMBER) if domain == WrittenSet() else domain.shape
        return f"{runner.name} in {shape.space}"

    def guard(self, ranges: Ranges) -> str:
        """The closing `if`, which must be asked for after the clauses."""
        conditions = [f"({text})" if ranges.conditions[1:] else text for text in ranges.conditions]
        return f" if {' and '.join(conditions)}" if conditions else ""

    def quantified(self, body: Phrase, ranges: Ranges) -> Phrase:
        if body.kind == "declaration":
            return body
        clauses = "".join(f" for {self.clause(runner, ranges)}" for runner in ranges.runners)
        return Phrase(body.text + clauses + self.guard(ranges), "condition")
