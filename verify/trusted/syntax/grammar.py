"""Text to the grammar's tree of tokens, with a place and a hint for each mistake of syntax."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise
from unicodedata import normalize

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken
from lark.lark import PostLex

from lemmacheck.verify.trusted.syntax.limits import DEEPEST_NESTING, LONGEST_FORMULA, LONGEST_NAME
from lemmacheck.verify.trusted.syntax.names import GREEK, canonical, stem_and_subscript
from lemmacheck.verify.trusted.syntax.repeats import parse_sharing

CONSTANTS = ("pi", "e", "oo")
NAMES = ("NAME", "CALLED", "INDEXED")
_COMMANDS = GREEK | {"eps", "ell", "oo"}
_CLOSERS = ("RPAR", "RSQB", "CLOSING_BAR", "END_FLOOR", "END_CEIL")
_ENDS_OPERAND = ("NUMBER", "NAME", "BANG", "SUPERSCRIPT", *_CLOSERS)
_STARTS_OPERAND = ("NUMBER", "NAME", "LPAR", "ROOT", "FLOOR", "CEIL")

Parsed = Tree[Token] | Token


class FormulaError(ValueError):
    def __init__(self, message: str, position: int = 0, suggestion: str = "") -> None:
        super().__init__(message)
        self.message, self.position, self.suggestion = message, position, suggestion


def _check_name(token: Token, following: Token) -> None:
    if len(token) > LONGEST_NAME:
        raise FormulaError(f"a name has more than {LONGEST_NAME} characters", start_of(token))
    # Or \cdot and \le would be variables.
    if token[0] == "\\" and following.type != "LPAR" and stem_and_subscript(canonical(token))[0] not in _COMMANDS:
        raise FormulaError(f"{token} is not read in plain text", start_of(token), "put LaTeX between dollars")


def _may_be_called(token: Token) -> bool:
    return canonical(token) not in CONSTANTS or token.value == "inf"


class _Brackets(PostLex):
    """Marks the names that a bracket follows and the bars that close, and limits the nesting."""

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        opened, previous = list[str](), ""
        previous_end, last_closed = None, ""
        loose_bar = None  # a closing bar that might have been meant to open, as in |2|x| - 1|
        for token, following in pairwise(chain(stream, [Token("", "")])):
            if token.type == "NAME":
                _check_name(token, following)
            if token.type == "NAME" and following.type == "LPAR" and _may_be_called(token):
                token.type = "CALLED"
            elif token.type == "NAME" and following.type == "LSQB" and canonical(token) not in CONSTANTS:
                token.type = "INDEXED" if token.end_pos == following.start_pos or token in ("E", "P", "Var") else "NAME"
            elif token.value == "[" and previous in ("RPAR", "RSQB") and previous_end == token.start_pos:
                token.type = "LSQB" if last_closed == "RAISED" else "SUBSCRIPT"
            elif token.type == "BAR" and opened[-1:] == ["BAR"] and previous in _ENDS_OPERAND:
                token.type = "CLOSING_BAR"
                loose_bar = token if following.type in _STARTS_OPERAND else loose_bar
            elif token.type == "BAR" and loose_bar and previous in _ENDS_OPERAND:
                raise FormulaError("these bars can be read in two ways", start_of(loose_bar), "write abs(...)")
            elif token.type in ("RELATION", "COMMA"):
                loose_bar = None
            if token.type in ("LPAR", "LSQB", "SUBSCRIPT", "BAR", "FLOOR", "CEIL"):
                opened.append("RAISED" if previous in ("RAISED", "ROOT") and token.type != "BAR" else token.type)
            elif token.type in _CLOSERS and opened:
                last_closed = opened.pop()
            if len(opened) > DEEPEST_NESTING:
                raise FormulaError(f"brackets nest more than {DEEPEST_NESTING} deep", start_of(token))
            previous, previous_end = token.type, token.end_pos
            yield token


@cache
def _grammar() -> Lark:
    return Lark.open("formula.lark", rel_to=__file__, parser="lalr", lexer="basic", postlex=_Brackets())


def first_token(parsed: Parsed, end: int = 0) -> Token:
    while isinstance(parsed, Tree):
        parsed = parsed.children[end]
    return parsed


def start_of(parsed: Parsed) -> int:
    return first_token(parsed).start_pos or 0


def source_of(text: str, parsed: Parsed) -> str:
    return text[start_of(parsed) : first_token(parsed, -1).end_pos]


def kind_of(parsed: Parsed) -> str:
    """The rule of the grammar that made it; empty for a token."""
    return parsed.data if isinstance(parsed, Tree) else ""


def parts_of(parsed: Parsed) -> list[Parsed]:
    return parsed.children if isinstance(parsed, Tree) else []


def without_subscripts(text: str) -> str:
    """The text such that (a)[b] is a product."""
    return re.sub(r"(?<=[)\]])\[", "［", text)


def unsigned(parsed: Parsed) -> Parsed:
    while isinstance(parsed, Tree) and parsed.data == "sign":
        parsed = parsed.children[1]
    return parsed


def is_latex(text: str) -> bool:
    return "$" in text


def refuse_long(text: str) -> None:
    if len(text) > LONGEST_FORMULA:
        raise FormulaError(f"the formula is longer than {LONGEST_FORMULA:,} characters")


@lru_cache(maxsize=64)
def syntax_tree(text: str) -> Parsed:
    refuse_long(text)
    if not text.strip():
        raise FormulaError("the formula is empty")
    try:
        return parse_sharing(text, _grammar().parse)
    except UnexpectedCharacters as error:
        hints = {"{": "group with round brackets, or put LaTeX between dollars", "\\": "put LaTeX between dollars"}
        raise FormulaError(
            f"unexpected character {error.char!r}", error.pos_in_stream or 0, hints.get(error.char, "")
        ) from None
    except UnexpectedToken as error:
        at = start_of(error.token)
        if error.token.type == "RELATION" and (pair := text[max(at - 1, 0) : at + 1]) in ("=>", "=<"):
            advice = "write >= or implies" if pair == "=>" else "write <="
            raise FormulaError(f"unexpected {pair!r}", at - 1, advice) from None
        if error.token.type != "$END":
            raise FormulaError(f"unexpected {error.token.value!r}", start_of(error.token), _wanted(error)) from None
        raise FormulaError("the formula ends too early", len(text.rstrip()), _wanted(error)) from None


def _wanted(error: UnexpectedToken) -> str:
    accepted = error.accepts or error.expected
    if "NUMBER" in accepted and "MINUS" in accepted and "TIMES" not in accepted:
        return "a number, a name or a bracket should come here"
    closers = [text for name, text in (("RPAR", ")"), ("RSQB", "]"), ("CLOSING_BAR", "|")) if name in accepted]
    return f"close it with {closers[0]}" if closers else "check the brackets and operators before it"


def is_name(parsed: Parsed) -> bool:
    return isinstance(parsed, Token) and parsed.type == "NAME"


def shared_out(items: Sequence[Parsed]) -> list[Parsed] | None:
    """`a, b > 0` as a condition for each name."""
    *names, last = items
    if isinstance(last, Tree) and last.data in ("chain", "member", "interval", "cube", "space", "law", "signature"):
        if all(map(is_name, (*names, last.children[0]))):
            return [*(Tree(last.data, [name, *last.children[1:]]) for name in names), last]
    return None


def lowered(superscript: Token) -> str:
    """ⁿ⁺¹ as n+1."""
    text = normalize("NFKC", superscript)
    if not re.fullmatch(r"[+−]?(?:\d*[^\W\d]|\d+)(?:[+−](?:\d*[^\W\d]|\d+))*", text) or re.search(r"\de", text):
        raise FormulaError("this power is not read", start_of(superscript), "write it with ^")
    return text
