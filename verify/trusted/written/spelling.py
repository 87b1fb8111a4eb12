"""The parts of a name, and how it is typeset."""

import re
from functools import lru_cache

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
GREEK = frozenset(_GREEK.split())


@lru_cache(maxsize=4096)
def stem_and_subscript(name: str) -> tuple[str, str]:
    stem, subscript = re.split(r"_|(?=\d)|$", name.rstrip("'"), maxsplit=1)
    return stem, subscript


def latex_name(name: str) -> str:
    def word(letters: str) -> str:
        if letters in GREEK or letters in ("eps", "ell"):
            return "\\" + {"epsilon": "varepsilon", "eps": "varepsilon"}.get(letters, letters)
        if accented := re.fullmatch(r"(.+)(hat|bar|tilde|check)", letters):
            if len(accented[1]) == 1 or accented[1] in GREEK:
                return rf"\{accented[2]}{{{word(accented[1])}}}"
        return letters if len(letters) == 1 or letters.isdigit() else rf"\mathit{{{letters.replace('_', ',')}}}"

    stem, subscript = stem_and_subscript(name)
    return word(stem) + (f"_{{{word(subscript)}}}" if subscript else "") + "'" * name.count("'")


def component_name(vector: str, position: int) -> str:
    """The variable that stands for a component: x[1] is x1, unless that spelling would be ambiguous."""
    return f"{vector}{position}" if vector.isalpha() else f"{vector}[{position}]"
