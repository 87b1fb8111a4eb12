"""How a paper uses its letters, which shows whether a bracket after one holds arguments or a factor."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from lemmacheck.verify.audit.outline.skimming import Skimmer
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.latex.names import is_letter
from lemmacheck.verify.trusted.syntax.latex.tokens import END, Glyph, symbols
from lemmacheck.verify.trusted.syntax.latex.vocabulary import (
    ALPHABETS,
    BINDERS,
    CLOSERS,
    OPENERS,
    UNESCAPED,
    USUALLY_FUNCTIONS,
)
from lemmacheck.verify.trusted.syntax.names import GREEK, canonical

# Guessing tries many readings, so its limits are far below the reader's.
MOST_SYMBOLS, MOST_OPERATORS, DEEPEST = 1500, 100, 30
_LONGEST_SPELLING = 20  # characters for a symbol, on average
_GROUP = re.compile(r"\{[^{}]*\}|\([^()]*\)")
_RUN = re.compile(r"[A-Za-z]+")
_WORDS = frozenset(
    (
        *(
            "prox",
            "proj",
            "diam",
            "dist",
            "rank",
            "span",
            "supp",
            "diag",
            "vol",
            "conv",
            "dom",
            "poly",
            "root",
            "trace",
        ),
        *(
            "loss",
            "cost",
            "risk",
            "regret",
            "err",
            "error",
            "bias",
            "gap",
            "opt",
            "OPT",
            "ALG",
            "MSE",
            "Reg",
            "nnz",
            "Cov",
            "Var",
        ),
    )
)
_COUNTS = ("i", "j", "k", "m", "n", "t", "N", "T", "eta", "pi", "e")  # which are hardly ever functions
_CONSTANTS = ("C", "L", "K", "M", "c", "alpha", "beta", "gamma", "mu", "epsilon", "delta")  # which seldom are
_FUNCTIONS = (*USUALLY_FUNCTIONS, "ell", "sigma")


def in_dollars(latex: str) -> str:
    return f"${latex.replace('$', ' ')} $"


@lru_cache(maxsize=8192)
def glyphs(latex: str) -> tuple[Glyph, ...]:
    """Their positions are those in the formula between dollars. One that is malformed or past a limit has none."""
    with suppress(FormulaError):
        if len(latex) <= _LONGEST_SPELLING * MOST_SYMBOLS and len(found := symbols(in_dollars(latex))) <= MOST_SYMBOLS:
            operators = sum(each.text in (*BINDERS, r"\mathbb", "|", r"\|") for each in found)
            depths = accumulate((each.text in OPENERS) - (each.text in CLOSERS) for each in found)
            if operators <= MOST_OPERATORS and max(depths) <= DEEPEST:
                return tuple(found)
    return (Glyph(END, 0, 0),)


def stem_of(symbol: Glyph) -> str:
    """The name of a letter or a word, or "" for any other symbol."""
    if is_letter(symbol):
        return canonical(symbol.text)
    return canonical(symbol.word) + ALPHABETS.get(symbol.text, "") if symbol.word.isidentifier() else ""


def is_word(run: str) -> bool:
    """Whether italic letters in a row are one name, as Regret is."""
    if run in _WORDS:
        return True
    return len(run) > 3 and run[0].isupper() and run[1].islower() and run[2].islower() and not UNESCAPED.fullmatch(run)


def run_at(source: str, position: int) -> str:
    """The italic letters in a row that start there."""
    found = None if source[position - 1].isalpha() else _RUN.match(source, position)
    return found[0] if found else ""


class Habits(NamedTuple):
    """In the first two, a letter has an underscore after it where it was seen with a subscript."""

    bare: frozenset[str] = frozenset()  # the letters that stand without a bracket after them somewhere
    applied: frozenset[str] = frozenset()  # those before a bracket that holds one symbol or a list
    indexed: frozenset[str] = frozenset()  # those with a letter in their subscript

    def of(self, latex: str) -> "Habits":
        """Only what bears on one formula, so that it can key a cache."""
        return Habits(self.bare & _before_brackets(latex), self.applied & _before_brackets(latex))

    def is_applied(self, stem: str, bracket: str, *, has_power: bool, has_subscript: bool = False) -> bool:
        """`bracket` is the LaTeX inside the bracket that follows the name and its scripts."""
        inner = _GROUP.sub("", _GROUP.sub("", bracket))
        is_lone = re.fullmatch(r"\s*(?:\\?[A-Za-z]|\\[A-Za-z]+|\d)\s*(?:\\right)?", bracket)
        is_time = re.fullmatch(r"\s*[kt]\s*[-+]\s*1\s*", inner)
        if is_lone or "," in inner or (is_time and has_subscript and stem in ("N", "T")):
            return True
        # What is seen of c_1 says more of c_2 than what is seen of c does.
        own, is_sum = stem + "_" * has_subscript, re.search(r"[-+/]|\\[dt]?frac", inner)
        is_function = not self.applied.isdisjoint((stem, f"{stem}_"))
        if stem not in _FUNCTIONS and own in self.bare:
            is_function = own in self.applied and stem not in _COUNTS
            holds_itself = own == stem and re.search(rf"(?<![A-Za-z]){stem}(?![A-Za-z(_])", inner)
            if (
                holds_itself
                or (is_sum and not is_time and stem in _CONSTANTS)
                or (not is_function and r"\cdot" in inner)
            ):
                return False
        if is_function:
            return True
        if stem in (*USUALLY_FUNCTIONS, "ell") or (len(stem) > 1 and (stem[0].isupper() or stem not in GREEK)):
            if stem not in self.bare:
                return True
        # A product needs no brackets unless they hold a sum or a quotient.
        return not (has_power or stem in _COUNTS or is_sum or re.search(r"\\(?:sum|log|ln)", inner))


@lru_cache(maxsize=8192)
def _before_brackets(latex: str) -> frozenset[str]:
    return frozenset(stem_of(each) + mark for each in glyphs(latex) for mark in ("", "_") if "(" in latex)


@lru_cache(maxsize=8192)
def _habits(latex: str) -> Habits:
    found, bare, applied, indexed = glyphs(latex), set[str](), set[str](), set[str]()
    skimmer = Skimmer(found)
    for place, symbol in enumerate(found):
        if not (stem := stem_of(symbol)) or skimmer.text(place - 1) in ("_", "^"):
            continue
        after = place + 1 + (skimmer.text(place - 1) == "{" and skimmer.text(place + 1) == "}")
        bracket = skimmer.after_scripts(after, keeps_power=False)
        below = skimmer.after_script(after) if skimmer.text(after) == "^" else after
        if skimmer.text(below) == "_" and any(map(is_letter, found[below + 1 : skimmer.after_script(below)])):
            indexed.add(stem)
        own = stem + "_" * (skimmer.text(below) == "_")
        if skimmer.text(bracket) == "(":
            inner = skimmer.after_scripts(skimmer.after_group(bracket + 1), keeps_power=False)
            is_power = stem in _CONSTANTS and skimmer.text(after) == "^"
            applied |= {own} if skimmer.text(inner) in (")", ",", ";") and not is_power else set()
        elif (skimmer.text(after), skimmer.text(after + 2)) != ("^", "("):
            bare.add(own)
    return Habits(frozenset(bare), frozenset(applied), frozenset(indexed))


def habits_of(formulas: Iterable[str], earlier: Habits | None = None) -> Habits:
    columns = zip(earlier or Habits(), *map(_habits, formulas), strict=True)
    return Habits(*(frozenset[str]().union(*column) for column in columns))
