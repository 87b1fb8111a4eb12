"""Plain text that the grammar accepts, and that has two readings all the same."""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from lark import Tree

from lemmacheck.verify.trusted.syntax.grammar import (
    NAMES,
    FormulaError,
    Parsed,
    first_token,
    is_name,
    kind_of,
    shared_out,
    source_of,
    start_of,
    syntax_tree,
    unsigned,
)
from lemmacheck.verify.trusted.syntax.names import stem_and_subscript
from lemmacheck.verify.trusted.written.tree import OPENED, SortError, Term, subterms


def _unclear_list(second: Parsed) -> FormulaError:
    return FormulaError("a list with commas can be read in two ways", start_of(second), "write each condition out")


def refuse_decimal_comma(items: Sequence[Parsed]) -> None:
    for a, b in pairwise(items):
        last, first = first_token(a, -1), first_token(b)
        if last.type == first.type == "NUMBER" and (last.end_pos or 0) + 1 == first.start_pos:
            if not kind_of(a) or not kind_of(b) or "chain" not in (kind_of(a), kind_of(b)):
                raise FormulaError(
                    "a number has a comma in it", start_of(last), f"write {last}{first} or {last}.{first}"
                )


def refuse_unclear_list(items: Sequence[Parsed]) -> None:
    """The comma in `0 < a, b < 1` may share a bound, and that in `a > 0, b > 0 implies ...` may bind either way."""
    if (
        all(map(is_name, items[:-1]))
        or any(kind_of(item) in ("implication", "disjunction") for item in items)
        or any(
            first_token(a, -1).type == first_token(b).type == "NAME" and first_token(a).type != "NAME"
            for a, b in pairwise(items)
        )
    ):
        raise _unclear_list(items[1])


def refuse_shared_links(items: Sequence[Parsed], conditions: Sequence[Term]) -> None:
    """Two neighbours could be one chain, as `a <= |x|, |y| <= b` is."""
    for second, (a, b) in zip(items[1:], pairwise(conditions), strict=True):
        while a.op == "and":
            a = a.args[-1]
        while b.op == "and":
            b = b.args[0]
        if a.op == b.op == "chain" and min(len(a.value), len(b.value)) == 1 and a.value[-1][0] == b.value[0][0] in "<>":
            if a.args[-1].free and b.args[0].free and a.args[-1] is not b.args[0]:
                raise _unclear_list(second)


def refuse_listing(text: str, advice: str) -> None:
    """Of whole conditions, with commas between them."""
    parsed = syntax_tree(text)
    if isinstance(parsed, Tree) and parsed.data == "listing" and not shared_out(parsed.children):
        raise FormulaError("this can be read in two ways", start_of(parsed.children[1]), advice)


def refuse_factorial_equation(left: Parsed, sign: Parsed, right: Term) -> None:
    """`5!=120` and `n!=n*(n - 1)!`"""
    if sign == "!=" and first_token(left, -1).end_pos == start_of(sign):
        if not (kind_of(left) or is_name(left)) or any(part.op == "factorial" for part in subterms(right)):
            raise FormulaError("this can be read in two ways", start_of(sign), "put a blank before or after the !")


def refuse_index_labels(names: Iterable[str], indices: Collection[str]) -> None:
    """A name such as a_k is one variable, and would not follow k."""
    for name in sorted(names) if indices else ():
        stem, subscript = stem_and_subscript(name)
        if subscript in indices and not name.startswith(OPENED):
            advice = f"write {stem}({subscript}) for a sequence or {stem}[{subscript}] for a vector, or rename it"
            raise SortError(f"{name} has the index {subscript}, but is one variable", advice)


def refuse_juxtaposition(text: str, left: Parsed, right: Parsed, *, divided: bool, head_is: str) -> None:
    """Two factors with no sign between them. The left one may start with the name of a "function" or a "vector"."""
    a, b, where, left = source_of(text, left), source_of(text, right), start_of(right), unsigned(left)
    if head_is == "function":
        head, inner = first_token(left), b[1:-1] if kind_of(right) == "group" else b
        advice = f"write {head}({inner}){a.lstrip('+- ').removeprefix(head)}"
        raise FormulaError(f"{head} needs brackets round its argument", start_of(head), advice)
    if first_token(right).type == "NUMBER":
        raise FormulaError("an operator is missing before this number", where, f"write {a}*{b}")
    if head_is == "vector" and b[0] == "[":
        raise FormulaError("this can be read in two ways", where, f"write {a}{b} or {a}*{b}")
    if divided:
        raise FormulaError("this can be read in two ways", where, f"write .../({a}*{b}) or .../{a}*{b}")
    last = first_token(left, -1)
    if kind_of(left) in ("raised", "root") and last.end_pos == where and last.type != "RPAR":
        if first_token(right).type in NAMES:
            raise FormulaError("this can be read in two ways", where, f"write {a}*{b}, or bracket what is meant")
