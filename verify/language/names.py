"""Variables' names: one spelling for each, and the detection of likely typos."""

import re
import unicodedata
from collections.abc import Collection
from difflib import SequenceMatcher

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
GREEK = frozenset(_GREEK.split())
_VARIANTS = re.compile(r"^var(epsilon|phi|theta|rho|sigma|kappa)")
_UNBRACKETED = re.compile(r"(sqrt|sinh?|cosh?|tanh?|exp|log|ln)(\w*)")
_CONSTANTS = {"ℤ": "Z", "ℝ": "R", "ℕ": "N", "∞": "oo", "infty": "oo", "inf": "oo", "infinity": "oo"}


def _spelled_out(character: str) -> str:
    words = unicodedata.name(character, "").replace("LAMDA", "LAMBDA").split()
    if words[:1] != ["GREEK"]:
        return character
    return words[-1].capitalize() if "CAPITAL" in words else words[-1].lower()


def canonical(name: str) -> str:
    """δ, \\delta and delta are one name, as are x_1, x_{1}, x₁ and x1."""
    name = name.strip("$")
    name = _CONSTANTS.get(name.lstrip("\\"), name)
    if not name.isascii():
        name = "".join(map(_spelled_out, unicodedata.normalize("NFKC", name)))
    return re.sub(r"_(?=\d)", "", _VARIANTS.sub(r"\1", re.sub(r"[\\{}]", "", name)))


def stem_and_subscript(name: str) -> tuple[str, str]:
    stem, subscript = re.split(r"_|(?=\d)|$", name.rstrip("'"), maxsplit=1)
    return stem, subscript


def _as_run(name: str, others: Collection[str]) -> list[str] | None:
    runs: dict[int, list[str]] = {0: []}
    for start in range(len(name)):
        for other in sorted(others) if start in runs else ():
            if name.startswith(other, start):
                runs.setdefault(start + len(other), [*runs[start], other])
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
    if run := _as_run(name, {*others, "pi", "e"} - {name}):
        return "*".join(run)
    applied = _UNBRACKETED.fullmatch(name)
    if applied and (applied[2].isdigit() or applied[2] in {*others, "x", "n", "pi", ""}):
        return f"{applied[1]}({applied[2] or '...'})"
    return next((other for other in sorted(constrained) if _is_near(name, other)), None)
