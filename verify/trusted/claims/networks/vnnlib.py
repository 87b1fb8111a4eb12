"""A VNN-LIB property as one claim: that no input meets all its assertions, which describe what is unsafe."""

import re
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.model import Claim, InputError, Paper
from lemmacheck.verify.trusted.claims.networks.definitions import NetworkFormulas

_TOKEN = re.compile(r";[^\n\r]*|[()]|[^\s();]+")
_NAME = re.compile(r"[XY]_(0|[1-9][0-9]{0,5})")
_NUMBER = re.compile(r"[-+]?([0-9]{1,400}(\.[0-9]{0,400})?|\.[0-9]{1,400})([eE][-+]?[0-9]{1,3})?")
_RELATIONS = {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "=": "=="}
_IGNORED = ("set-logic", "set-info", "set-option", "check-sat", "get-model", "exit")
_DEEPEST = 60
Ranges = dict[tuple[str, bool], str]  # for each input, and for its upper end or not: a number


class _Item(NamedTuple):
    """A word, or a bracket whose first word is `head`."""

    head: str
    position: int
    parts: tuple["_Item", ...] | None = None


def _mistake(message: str, position: int, suggestion: str = "") -> InputError:
    return InputError(message, position=position, suggestion=suggestion)


def _commands(text: str) -> list[_Item]:
    open_brackets: list[tuple[int, list[_Item]]] = [(0, [])]
    for token in _TOKEN.finditer(text):
        word, position = token.group(), token.start()
        if word == "(":
            open_brackets.append((position, []))
            if len(open_brackets) > _DEEPEST:
                raise _mistake(f"brackets are nested more than {_DEEPEST} deep", position)
        elif word == ")":
            start, items = open_brackets.pop()
            if not (open_brackets and items and items[0].parts is None):
                raise _mistake("this bracket closes nothing that starts with an operator", position)
            open_brackets[-1][1].append(_Item(items[0].head, start, tuple(items[1:])))
        elif not word.startswith(";"):
            open_brackets[-1][1].append(_Item(word, position))
    if len(open_brackets) > 1:
        raise _mistake("this bracket is never closed", open_brackets[-1][0])
    return open_brackets[0][1]


def _number(item: _Item) -> str | None:
    if item.head == "-" and item.parts and len(item.parts) == 1 and (inner := _number(item.parts[0])):
        return inner[1:] if inner.startswith("-") else f"-{inner}"
    return item.head.lstrip("+") if item.parts is None and _NUMBER.fullmatch(item.head) else None


def _term(item: _Item, declared: set[str]) -> str:
    if (number := _number(item)) or (item.parts is None and item.head in declared):
        return number or item.head
    if item.head not in ("+", "-", "*", "/") or not item.parts:
        raise _mistake(f"{item.head} is not a number, a declared name or one of + - * /", item.position)
    parts = [f"({_term(part, declared)})" for part in item.parts]
    return f" {item.head} ".join(parts) if parts[1:] or item.head != "-" else f"-{parts[0]}"


def _condition(item: _Item, declared: set[str]) -> str:
    parts = item.parts or ()
    if item.head in _RELATIONS and len(parts) > 1:
        sides = [_term(part, declared) for part in parts]
        return " and ".join(f"{a} {_RELATIONS[item.head]} {b}" for a, b in pairwise(sides))
    if item.head == "not" and len(parts) == 1:
        return f"not ({_condition(parts[0], declared)})"
    if item.head in ("and", "or") and parts:
        return f" {item.head} ".join(f"({_condition(part, declared)})" for part in parts)
    raise _mistake("a comparison, and, or, or not should stand here", item.position)


def _conjuncts(item: _Item) -> list[_Item]:
    is_junction = item.head == "and" or (item.head == "or" and len(item.parts or ()) == 1)
    return [each for part in item.parts for each in _conjuncts(part)] if is_junction and item.parts else [item]


def _ranges(item: _Item) -> Ranges:
    """Bounds on inputs that the condition implies."""
    parts = item.parts or ()
    if item.head in ("and", "or"):
        first, *others = map(_ranges, parts)
        for other in others if item.head == "or" else ():
            first = {
                key: (max if key[1] else min)(end, other[key], key=Fraction)
                for key, end in first.items()
                if key in other
            }
        return first if item.head == "or" else {key: end for each in (first, *others) for key, end in each.items()}
    for k, name in enumerate(parts if len(parts) == 2 and item.head[0] in "<>" else ()):
        if name.head.startswith("X") and (end := _number(parts[1 - k])):
            return {(name.head, (item.head[0] == "<") == (k == 0)): end}
    return {}


def _declared_name(command: _Item) -> str:
    words = [part.head for part in command.parts or () if part.parts is None]
    if len(words) != 2 or not _NAME.fullmatch(words[0]) or words[1] != "Real":
        raise _mistake(
            "only real inputs and outputs can be declared", command.position, "write (declare-const X_0 Real)"
        )
    return words[0]


def _require_fit(declared: set[str], network: NetworkFormulas) -> None:
    for letter, count, kind in ("X", network.inputs, "input"), ("Y", len(network.outputs), "output"):
        if {name for name in declared if name[0] == letter} != {f"{letter}_{k}" for k in range(count)}:
            counted = f"{count} {kind}{'s' * (count > 1)}"
            raise _mistake(f"the network has {counted}, so {letter}_0 to {letter}_{count - 1} should be declared", 0)


def property_of(text: str, claim: str, name: str, network: NetworkFormulas) -> Paper:
    """The assertions about inputs alone become givens. Raises InputError with a position in the text."""
    declared, givens, unsafe = set[str](), list[str](), list[str]()
    for command in _commands(text):
        if command.head == "declare-const":
            declared.add(_declared_name(command))
        elif command.head == "assert" and command.parts and len(command.parts) == 1:
            for item in _conjuncts(command.parts[0]):
                (unsafe if "Y" in (condition := _condition(item, declared)) else givens).append(condition)
                # A union of boxes is searched within the one box that holds them all.
                hull = _ranges(item) if item.head == "or" else {}
                givens += [f"{x} {'<=' if is_upper else '>='} {end}" for (x, is_upper), end in hull.items()]
        elif command.head not in _IGNORED:
            advice = "write the property in VNN-LIB 1, with declare-const and assert"
            raise _mistake(f"{command.head} is not understood here", command.position, advice)
    _require_fit(declared, network)
    if not unsafe:
        raise _mistake("no assertion speaks of an output", 0)
    inputs, count = ", ".join(f"X_{k}" for k in range(network.inputs)), len(network.outputs)
    define = {f"Y_{k}": f"{name}{k + 1 if count > 1 else ''}({inputs})" for k in range(count)}
    show = f"not ({' and '.join(f'({condition})' for condition in unsafe)})"
    return Paper([Claim(claim, show=show, given=givens)], define=define, networks={name: network})
