"""Formulas that programs write repeat long brackets many times over, and each of those need be parsed only once."""

import re
from collections.abc import Callable

from lark import Token, Tree

from lemmacheck.verify.trusted.syntax.limits import DEEPEST_NESTING

_SHORTEST_TEXT, _SHORTEST_GROUP = 1000, 12  # characters, below which nothing is gained
_BEFORE_A_GROUP = tuple("+-*/^(")  # after anything else a bracket may hold arguments or an interval


def _repeats(text: str) -> list[tuple[int, int, int]]:
    """The outermost groups that repeat an earlier one to the letter: their two ends, and the earlier one's start."""
    repeats: list[tuple[int, int, int]] = []
    opened: list[tuple[int, bool, list[str | int]]] = []
    contents: list[str | int] = []  # of the innermost open bracket, with a number for each bracket closed in it
    numbers: dict[tuple[str | int, ...], int] = {}
    firsts: dict[int, int] = {}
    for found in re.finditer(r"([^][()]*)([][()])", text):
        before, bracket, place = found[1], found[2], found.start(2)
        contents.append(before)
        if bracket in "([":
            preceding = before.rstrip() or text[max(found.start() - 1, 0) : found.start()]
            opened.append((place, bracket == "(" and preceding.endswith(_BEFORE_A_GROUP), contents))
            contents = [bracket]
            if len(opened) > DEEPEST_NESTING:
                return []
        elif opened:
            number = numbers.setdefault((*contents, bracket), len(numbers))
            start, is_group, contents = opened.pop()
            contents.append(number)
            if is_group and place - start > _SHORTEST_GROUP and (first := firsts.setdefault(number, start)) != start:
                while repeats and repeats[-1][0] > start:
                    repeats.pop()
                repeats.append((start, place, first))
    return repeats


def parse_sharing(text: str, parse: Callable[[str], Tree[Token]]) -> Tree[Token]:
    """The tree of the text, in which groups that are typed alike hold one and the same subtree."""
    repeats = _repeats(text[: max(map(text.rfind, ")]")) + 1]) if len(text) > _SHORTEST_TEXT else []
    parts, position = list[str](), 0
    for start, end, _ in repeats:
        parts += [text[position : start + 1], "0".ljust(end - start - 1)]
        position = end
    tree = parse("".join([*parts, text[position:]]))
    if repeats:
        groups = {group.children[0].start_pos: group for group in tree.find_data("group")}  # type: ignore[union-attr]
        for start, _, first in repeats:
            groups[start].children[1] = groups[first].children[1]
    return tree
