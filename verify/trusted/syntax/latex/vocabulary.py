"""The commands that are read, and what to do about those that are not."""

import re

from lemmacheck.verify.trusted.syntax.names import GREEK
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS

_VARIANTS = ("varepsilon", "varphi", "vartheta", "varrho", "varsigma", "varkappa")
LETTERS = frozenset(f"\\{name}" for name in (*GREEK, *_VARIANTS, "ell", "eps"))
ACCENTS = {r"\hat": "hat", r"\widehat": "hat", r"\bar": "bar", r"\tilde": "tilde", r"\widetilde": "tilde"}
BOLD = (r"\mathbf", r"\boldsymbol", r"\bm", r"\vec")

_TRIGONOMETRIC = ("sin", "cos", "tan", "sinh", "cosh", "tanh", "arcsin", "arccos", "arctan")
# The functions whose argument needs no brackets, each as plain text with its argument at #.
OPERATORS = {name: f"{name}(#)" for name in (*_TRIGONOMETRIC, "log", "ln", "exp")} | {
    "cot": "(cos(#)/sin(#))",
    "sec": "(1/cos(#))",
    "csc": "(1/sin(#))",
    "coth": "(1/tanh(#))",
    "sech": "(1/cosh(#))",
    "erf": "erf(#)",
    "erfc": "erfc(#)",
    "sgn": "sign(#)",
    "sign": "sign(#)",
    "arsinh": "asinh(#)",
    "arcosh": "acosh(#)",
    "artanh": "atanh(#)",
}
_WORDS = {*OPERATORS, *GREEK, *FUNCTIONS, "sum", "frac", "eps", "norm", "mod", "for", "when", "where"} - {
    "xi",
    "mu",
    "nu",
}
# Letters that were surely not meant as a product.
UNESCAPED = re.compile("|".join([*sorted(_WORDS, key=lambda word: (-len(word), word)), "^(?:if|not|oo|inf)$"]))

BRACKETS = {"(": ")", "[": "]", r"\{": r"\}"}
FENCES = {
    "|": ("|", "|#|"),
    r"\lvert": (r"\rvert", "|#|"),
    r"\|": (r"\|", "norm(#)"),
    r"\lVert": (r"\rVert", "norm(#)"),
    r"\lfloor": (r"\rfloor", "floor(#)"),
    r"\lceil": (r"\rceil", "ceil(#)"),
}
RELATIONS = ("<", "<=", ">", ">=", "=", "!=")
BINDERS = (r"\sum", r"\prod", r"\int")
# Whatever else comes after a factor starts another, or is refused as one.
ENDS_PRODUCT = frozenset(
    (
        *RELATIONS,
        *BRACKETS.values(),
        *":= + - * / , . ; } & and or implies in ^ _ !".split(),  # noqa: SIM905
        *r"\\ \rvert \rVert \rfloor \rceil \rangle \notin \sim \over \choose \end{cases}".split(),  # noqa: SIM905
    )
)
USUALLY_FUNCTIONS = ("f", "g", "h", "F", "G", "H", "phi", "psi", "Phi", "Psi")
ORDERS = ("p", "q", "r", "s", "k", "m", "n", "alpha")  # of norms; any other subscript names a different norm
PROSE = ("if", "for", "when", "otherwise", "else", "for all", "where")

_HINTS = {
    r"\approx \simeq \lesssim \gtrsim \ll \gg \asymp \propto": "state it with a constant, and name that in `exists`",
    r"\pm \mp": "state a claim for each sign",
    r"\dots": r"write it with \sum or \prod",
    r"\lim \limsup \liminf \sup \inf \to": "state the inequality that holds for every value",
    r"\forall \exists": "put the range in a `given`, and name a constant to be found in `exists`",
    ":=": "a definition goes in `define`",
    r"\lg": r"write \log_2 or \log_{10}",
    r"\mathbb": r"\mathbb{Z} and \mathbb{R} stand after \in, and \mathbb{E} and \mathbb{P} before brackets",
    r"\text \operatorname": "put a condition in a `given`, and a remark in a `note`",
}
HINTS = {command: hint for commands, hint in _HINTS.items() for command in commands.split()}
