"""Finds where a paper spells a long term in one way, and one line of it spells the term with one sign changed.

Authors copy terms from line to line, and restate results. So this needs no understanding of the term. It does need care
with pairs that are meant to differ, such as a bound from above and the same from below.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from math import log2
from typing import NamedTuple

from lemmacheck.verify.audit.context.letters import can_be_defined
from lemmacheck.verify.audit.context.model import Difference, Echo, SourcePlace
from lemmacheck.verify.audit.context.passages import (
    CLOSERS,
    EDGE,
    OPENERS,
    PLUS_MINUS,
    SpeltSide,
    displayed,
    group_round,
    inline,
    summands_round,
)
from lemmacheck.verify.audit.outline.model import Chain, DisplayBlock, Outline, ProseBlock

# How much of its surroundings a sign must share with an echo, beyond what it shares with any like itself. In bits.
_SOME, _FOR_A_SIGN, _FOR_A_SIDE, _FOR_A_TERM = 12, 18, 40, 45
_ALIKE = 0.7
_MOST_COMPARED, _MOST_ECHOES, _SHORTEST = 100, 2, 9  # places, for one sign; for one side; characters
_LIMIT = re.compile(r"[\s+-]*(?:\\infty|[01])[\s.,]*")
_POWER = re.compile(r"(?:\^\d+){1,2}")


class _Site(NamedTuple):
    """A sign of a passage, or the gap before it."""

    passage: SpeltSide
    start: int
    end: int

    @property
    def text(self) -> str:
        return "".join(self.passage.texts[self.start : self.end])

    @property
    def neighbours(self) -> tuple[str, str]:
        return self.passage.texts[self.start - 1], self.passage.texts[self.end]

    def shared_with(self, other: "_Site") -> range:
        """How far its surroundings agree with those of the other."""
        own, theirs, before, after = self.passage.texts, other.passage.texts, 0, 0
        while before < self.start and own[self.start - 1 - before] == theirs[other.start - 1 - before]:
            before += 1
        while self.end + after < len(own) and own[self.end + after] == theirs[other.end + after]:
            after += 1
        return range(self.start - before, self.end + after)

    def replaced(self, text: str) -> str:
        """The LaTeX of the passage, with that in its place."""
        latex, sign = self.passage.latex, self.passage.signs[self.start]
        if self.text:
            return f"{latex[: sign.start]}{_typed(text)}{latex[sign.end :]}"
        if sign.is_bare:
            return f"{latex[: sign.start]}{{{text} {latex[sign.start : sign.end]}}}{latex[sign.end :]}"
        at = self.passage.signs[self.start - 1].end if text[0] == "^" else sign.start
        return f"{latex[:at]}{_typed(text)} {latex[at:]}"


def _typed(text: str) -> str:
    return f"^{{{text[1:]}}}" if text.startswith("^") else f"{{{text}}}" if text.isdigit() and text[1:] else text


def _spots_in(passage: SpeltSide) -> Iterator[_Site]:
    """Its gaps, and the signs in which a hand may slip."""
    for k, sign in enumerate(passage.signs):
        if k and not sign.is_in_subscript:
            yield _Site(passage, k, k)
            if sign.text in PLUS_MINUS or sign.text.lstrip("^").isdigit():
                yield _Site(passage, k, k + 1)


def _noun(spot: _Site, other: str) -> Difference | None:
    """For the change to the other sign, if that is a likely slip."""
    own, (before, after) = spot.text, spot.neighbours
    if after in (EDGE, ",", "/", *PLUS_MINUS, *CLOSERS) and not (own.isdigit() and other.isdigit()):
        return "exponent" if _POWER.fullmatch(own + other) else None
    if {own, other} == {*PLUS_MINUS} or ({own, other} == {"", "-"} and before in (EDGE, *OPENERS)):
        return "sign"
    if (own + other).isdigit():
        return "numeral" if own and other else None if before.isdigit() else "factor"
    return "exponent" if _POWER.fullmatch(own + other) else None


def _holds(outer: range, inner: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


def _differ_in_a_sign(first: SpeltSide, second: SpeltSide) -> bool:
    """Whether they are alike, and differ in a plus or a minus."""
    matcher = SequenceMatcher(None, first.texts, second.texts, autojunk=False)
    if matcher.quick_ratio() < _ALIKE or matcher.ratio() < _ALIKE:
        return False
    changes = (first.texts[a:b] + second.texts[c:d] for kind, a, b, c, d in matcher.get_opcodes() if kind != "equal")
    return any({*signs} <= {*PLUS_MINUS} for signs in changes)


class _Match(NamedTuple):
    own: _Site
    other: _Site
    shared: range
    bits: float

    @property
    def offset(self) -> int | None:
        """By how many lines the other follows, if they are of one chain."""
        own, other = self.own.passage, self.other.passage
        return other.position - own.position if other.formula is own.formula else None

    @property
    def is_equated(self) -> bool:
        """Whether only equations stand between the two."""
        first, last = sorted((self.own.passage.position, self.other.passage.position))
        return self.offset is not None and {*self.own.passage.formula.relations[first:last]} == {"="}

    @property
    def is_restated(self) -> bool:
        """Whether another formula compares it with the very same term."""
        theirs = {each.texts for each in self.other.passage.others}
        return self.offset is None and any(each.texts in theirs for each in self.own.passage.others)

    @property
    def recurs(self) -> bool:
        """Whether the two differ in the same way at another place too, as they do when a superscript is a label."""
        own, other = self.own.passage.texts, self.other.passage.texts
        changes = SequenceMatcher(None, own, other, autojunk=False).get_opcodes()
        same = (self.own.text, self.other.text)
        return sum(("".join(own[a:b]), "".join(other[c:d])) == same for _, a, b, c, d in changes) > 1

    @property
    def is_mirrored(self) -> bool:
        """Whether the two seem meant to differ, as the bounds on the two sides of a term do."""
        own, other = self.own.passage, self.other.passage
        if self.offset is not None:
            return not self.offset or (len(own.formula.sides) == 3 == 1 + abs(self.offset) and not self.is_equated)
        shift = self.other.start - self.own.start, self.other.end - self.own.end
        ends = ((self.shared.start - 1, shift[0]), (self.shared.stop, shift[1]))
        if any({own.texts[k], other.texts[k + by]} == {*PLUS_MINUS} for k, by in ends if 0 <= k < len(own.texts)):
            return True
        pairs = ((x, y) for x in own.others for y in other.others)
        return own.height * other.height < 0 or any(_differ_in_a_sign(*pair) for pair in pairs)


class Concordance:
    """Every place of a paper's formulas, by the signs on its two sides."""

    def __init__(self, outline: Outline) -> None:
        self._displayed = {(x, chain): displayed(chain, x.file) for x in outline.displays for chain in x.chains}
        formulas = list(self._displayed.values())
        for block in (each for each in outline.blocks if isinstance(each, ProseBlock)):
            quoted = (each for each in block.formulas if len(each.latex) >= _SHORTEST)
            formulas += (inline(each.latex, SourcePlace(block.file, each.line)) for each in quoted)
        self._found: dict[SpeltSide, list[tuple[_Match, Difference]]] = {}
        self._passages = [each for formula in formulas for each in formula.passages[formula.continues :]]
        self._spots: dict[tuple[str, str], dict[str, list[_Site]]] = defaultdict(lambda: defaultdict(list))
        for spot in (spot for passage in self._passages for spot in _spots_in(passage)):
            self._spots[spot.neighbours][spot.text].append(spot)

    @cached_property
    def _surprises(self) -> dict[tuple[str, str], float]:
        """Of each sign after each other. The head of a sum recurs everywhere, and so counts for little."""
        pairs = Counter(pair for passage in self._passages for pair in pairwise(passage.texts))
        singles = Counter(text for passage in self._passages for text in passage.texts[:-1])
        return {pair: log2((singles[pair[0]] + 3) / count) for pair, count in pairs.items()}

    def _match(self, own: _Site, other: _Site, within: range | None = None) -> _Match:
        shared, texts = own.shared_with(other), own.passage.texts
        shared = range(max(shared.start, within.start), min(shared.stop, within.stop)) if within else shared
        runs = (texts[shared.start : own.start], texts[own.end : shared.stop])
        return _Match(own, other, shared, 2 + sum(self._surprises.get(x, 0) for run in runs for x in pairwise(run)))

    def _matches(self, own: _Site, text: str, within: range | None = None) -> list[_Match]:
        others = self._spots[own.neighbours][text][:_MOST_COMPARED]
        return [self._match(own, other, within) for other in others if other != own]

    def _echo(self, spot: _Site, text: str, noun: Difference) -> _Match | None:
        """The best of the places that have that sign instead, if together they tell against this one."""
        matches = [each for each in self._matches(spot, text) if each.bits >= _SOME]
        if not matches:
            return None
        texts = spot.passage.texts
        summands = summands_round(texts, spot.start, spot.end)
        matches = sorted((x for x in matches if _holds(x.shared, summands[0])), key=lambda x: -x.bits)
        if not matches:
            return None
        best = matches[0]
        support = max((each.bits for each in self._matches(spot, spot.text, best.shared)), default=0)
        matches, lead = [each for each in matches if each.bits - support >= _SOME], best.bits - support
        if not matches or any(
            x.is_mirrored if noun == "sign" else x.offset == 0 for x in matches if x.bits > best.bits / 2
        ):
            return None
        offsets, count = {each.offset for each in matches}, len({each.other.passage for each in matches})
        if {-1, 1} <= offsets:
            return next(each for each in matches if each.offset == 1)
        is_lone, is_whole = support < best.bits / 4, _holds(best.shared, range(1, len(texts) - 1))
        if noun == "sign":
            # A term changes its sign when it changes sides, so in another formula the bracket round it must agree too.
            is_enclosed = _holds(best.shared, group_round(texts, spot.start, spot.end))
            # So may a leading minus come or go, when a power moves below the line.
            is_copy = best.is_restated or (is_whole and abs(len(texts) - len(best.other.passage.texts)) <= 1)
            if best.offset is None and not (is_copy or (is_enclosed and spot.text and text)):
                return None
            has_anchor = best.offset is not None or spot.start - best.shared.start > 2 or not best.shared.start
            return best if lead >= _FOR_A_SIGN and has_anchor and ((spot.text and text) or is_lone) else None
        # An inequality is where constants and exponents are meant to change.
        if not is_lone or best.recurs or (best.offset is not None and not best.is_equated):
            return None
        if is_whole and (best.is_restated or best.is_equated or noun == "exponent"):
            return best if lead >= _FOR_A_SIDE else None
        return best if lead >= _FOR_A_TERM and count > 1 and _holds(best.shared, summands[-1]) else None

    def _told_against(self, passage: SpeltSide) -> list[tuple[_Match, Difference]]:
        """The strongest first, each with the noun for what differs."""
        if passage not in self._found:
            found = (
                (match, noun)
                for spot in _spots_in(passage)
                for text in list(self._spots[spot.neighbours])
                if text != spot.text and (noun := _noun(spot, text)) and (match := self._echo(spot, text, noun))
            )
            self._found[passage] = sorted(found, key=lambda each: -each[0].bits)[:_MOST_ECHOES]
        return self._found[passage]

    def echoes_of(self, block: DisplayBlock, chain: Chain, k: int) -> dict[Echo, SourcePlace]:
        """For the link of that number, with the place of each source. Its right side, which is new, comes first."""
        left, right = self._displayed[block, chain].passages[k : k + 2]
        found = {}
        # A formula that only says what a name is may well differ from that of another name.
        is_a_choice = not chain.links[1:] and chain.links[0].relation == "=" and can_be_defined(left.latex)
        for passage in (right, left)[: 1 if chain.continues and not k else 2]:
            for match, noun in self._told_against(passage):
                if is_a_choice and not match.is_restated:
                    continue
                own, other = match.own, match.other
                echo = Echo(passage is left, own.replaced(other.text), noun, other.passage.latex.strip())
                found[echo] = other.passage.formula.places[other.passage.position]
        return found


def runs_backwards(chain: Chain, k: int) -> bool:
    """Whether no fewer of the chain's inequalities point the other way. A closing `> 0` is only an aside."""
    signs = {j: link.relation[0] for j, link in enumerate(chain.links) if not _LIMIT.fullmatch(link.right)}
    counts = Counter(sign for sign in signs.values() if sign in "<>")
    return signs.get(k, "") in counts and 2 * counts[signs[k]] <= counts.total()
