"""Variables' names: one spelling for each, and the detection of likely typos."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher
from functools import lru_cache

from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.written.spelling import GREEK as GREEK
from lemmacheck.verify.trusted.written.spelling import stem_and_subscript as stem_and_subscript

ALIASES = {"ln": "log", "sgn": "sign", "ceiling": "ceil", "lgamma": "loggamma", "Gamma": "gamma", "prod": "product"}
ALIASES |= {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
# No definition may take these names. Any other built-in one, such as `trace` or `norm`, gives way to a definition.
NAMED_FUNCTIONS = FUNCTIONS.keys() - {"div", "pow"}
BUILT_IN = frozenset(name for name in NAMED_FUNCTIONS if FUNCTIONS[name].is_reserved)
BUILT_IN |= {"integral", "sum", "product", "rootof", "diff", "piecewise"}
_VARIANTS = re.compile(r"^var(epsilon|phi|theta|rho|sigma|kappa)")
_UNBRACKETED = re.compile(r"(sqrt|sinh?|cosh?|tanh?|exp|log|ln)(\w*)")
_CONSTANTS = {"ℤ": "Z", "ℝ": "R", "ℕ": "N", "∞": "oo", "infty": "oo", "inf": "oo", "infinity": "oo"}
_LOWERED_LETTERS = re.compile("[ₐ-ₜᵢ-ᵪⱼ]+")
_TYPEFACES = frozenset({"BOLD", "SCRIPT", "FRAKTUR", "SYMBOL", "FINAL"})  # among the words of a character's name
_WORD = re.compile(r"\\?[^\W\d_]+")


def is_built_in(name: str) -> bool:
    return ALIASES.get(name, name) in BUILT_IN


def _spelled_out(character: str) -> str:
    words = unicodedata.name(character, "").replace("LAMDA", "LAMBDA").split()
    if words[:1] != ["GREEK"] or "WITH" in words:
        return character
    return words[-1].capitalize() if "CAPITAL" in words else words[-1].lower()


def canonical(name: str) -> str:
    """δ, \\delta and delta are one name, as are x_1, x_{1}, x₁ and x1."""
    return _canonical(str(name))  # a token is a string whose equality depends on its type, so it is no key


@lru_cache(maxsize=4096)
def _canonical(name: str) -> str:
    name = name.strip("$")
    name = _CONSTANTS.get(name.lstrip("\\"), name)
    if not name.isascii():
        name = _LOWERED_LETTERS.sub(r"_\g<0>", name.replace("ℓ", "ell"))
        name = "".join(map(_spelled_out, unicodedata.normalize("NFKC", name)))
    # Between digits the underscore stays, or w_1_11 would be w_11_1.
    return re.sub(r"(?<!\d)_(?=\d)", "", _VARIANTS.sub(r"\1", re.sub(r"[\\{}]", "", name)))


def _typeface(word: str) -> frozenset[str]:
    if _VARIANTS.match(word.lstrip("\\")):
        return frozenset({"SYMBOL"})
    return _TYPEFACES.intersection(unicodedata.name(word[0], "").split()) if word != "ℓ" else frozenset()


def clashing_spellings(texts: Iterable[str]) -> tuple[str, re.Match[str]] | None:
    """Two letters that differ in print and are one name, as \\phi and \\varphi are, with the second's place."""
    seen: dict[str, str] = {}
    for found in (found for text in texts for found in _WORD.finditer(text)):
        other = seen.setdefault(name := canonical(found[0]), found[0])
        if other != found[0] and name != "epsilon" and _typeface(other) != _typeface(found[0]):
            return other, found
    return None


def may_clash(text: str) -> bool:
    return "var" in text or not text.isascii()


def _as_run(name: str, others: Collection[str]) -> list[str] | None:
    runs: dict[int, list[str]] = {0: []}
    for start in range(len(name)):
        for end in range(start + 1, len(name) + 1) if start in runs else ():
            if (part := name[start:end]) != name and (part in others or part in ("pi", "e")):
                runs.setdefault(end, [*runs[start], part])
    return runs.get(len(name))


def _is_near(name: str, other: str) -> bool:
    (stem, subscript), (other_stem, other_subscript) = stem_and_subscript(name), stem_and_subscript(other)
    if subscript != other_subscript or stem == other_stem or min(len(stem), len(other_stem)) < 3:
        return False
    if stem in GREEK and other_stem in GREEK:
        return False
    similar = SequenceMatcher(None, stem, other_stem).ratio() >= 0.8 or sorted(stem) == sorted(other_stem)
    return similar or stem.startswith(other_stem) or other_stem.startswith(stem)


def likely_meaning(name: str, others: Collection[str], constrained: Collection[str]) -> str | None:
    """What a name that has no given of its own was probably meant to be."""
    if (constant := canonical(name.lower())) in ("pi", "oo"):
        return constant
    if name != "ell" and (run := _as_run(name, others)):
        return "*".join(run)
    applied = _UNBRACKETED.fullmatch(name)
    if applied and (applied[2].isdigit() or applied[2] in others or applied[2] in ("x", "n", "pi", "")):
        return f"{applied[1]}({applied[2] or '...'})"
    return next((other for other in sorted(constrained) if _is_near(name, other)), None)
