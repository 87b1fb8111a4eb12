"""Advice for a condition that was written as a phrase, such as `f is convex`. No phrase is ever read."""

import re

from lemmacheck.verify.trusted.written.operations import FUNCTION_PROPERTIES, MATRIX_PROPERTIES

# {0} stands for the first name in the phrase, and {1} for all of them. A phrase comes before any that it contains.
_FORMULAS = {
    "strongly convex": "strongly_convex({0}, mu)",
    "positive semidefinite": "psd({0})",
    "positive definite": "pd({0})",
    "smooth": "smooth({0}, L)",
    "lipschitz": "lipschitz({0}, L)",
    **{
        name: f"{name}({{0}})"
        for name in (*FUNCTION_PROPERTIES, *MATRIX_PROPERTIES)
        if name not in ("smooth", "lipschitz", "strongly_convex")
    },
    "independent": "independent({1})",
    "random": "random({1})",
    "integers?": "{1} in Z",
    "real": "{1} in R",
    "non ?negative": "{0} >= 0",
    "positive": "{0} > 0",
}


def formula_for(phrase: str) -> str | None:
    names = re.findall(r"\b(?!a [a-z]{3})[A-Za-z](?:_\w+)?\b(?!-)", phrase)
    if not names or not re.fullmatch(r"[\w\s,.-]+", phrase):
        return None
    words = re.sub(r"[\s_-]+", " ", phrase.lower())
    found = next((formula for word, formula in _FORMULAS.items() if re.search(rf"\b{word}\b", words)), None)
    return found and found.format(names[0], ", ".join(names))
