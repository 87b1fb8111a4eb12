"""The commands that are read, and what to do about those that are not."""

import re

from lemmacheck.verify.trusted.syntax.names import GREEK
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS

_VARIANTS = ("varepsilon", "varphi", "vartheta", "varrho", "varsigma", "varkappa")
LETTERS = frozenset(f"\\{name}" for name in (*GREEK, *_VARIANTS, "ell", "eps"))
# What each adds to a name in plain text.
ACCENTS = {r"\hat": "hat", r"\bar": "bar", r"\tilde": "tilde", r"\check": "check"}
ALPHABETS = {r"\mathcal": "cal", r"\mathscr": "scr", r"\mathfrak": "frak"}
STARS = {"*": "star", r"\star": "star"}
SIGNS = {"+": "plus", "-": "minus"}
BOLD = r"\mathbf"
UPRIGHT = (r"\text", r"\operatorname")

_TRIGONOMETRIC = ("sin", "cos", "tan", "sinh", "cosh", "tanh", "arcsin", "arccos", "arctan")
_INTEGRALS = [name for name, entry in FUNCTIONS.items() if entry.is_an_integral and entry.is_reserved]
# The functions whose argument needs no brackets, each as plain text with its argument at #.
OPERATORS = {name: f"{name}(#)" for name in (*_TRIGONOMETRIC, *_INTEGRALS, "log", "ln", "exp")} | {
    "cot": "(cos(#)/sin(#))",
    "sec": "(1/cos(#))",
    "csc": "(1/sin(#))",
    "coth": "(1/tanh(#))",
    "sech": "(1/cosh(#))",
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
# Each order of matrices: the property of the difference, and whether the left side is the larger.
MATRIX_ORDERS = {r"\preceq": ("psd", False), r"\prec": ("pd", False), r"\succeq": ("psd", True), r"\succ": ("pd", True)}
BINDERS = (r"\sum", r"\prod", r"\int", r"\sup", r"\inf", r"\lim")
OPENERS = frozenset(
    (*BRACKETS, "{", r"\lvert", r"\lVert", r"\lfloor", r"\lceil", r"\langle", r"\left.", r"\begin{cases}")
)
CLOSERS = frozenset((*BRACKETS.values(), "}", r"\rvert", r"\rVert", r"\rfloor", r"\rceil", r"\rangle", r"\end{cases}"))
# Whatever else comes after a factor starts another, or is refused as one.
ENDS_PRODUCT = frozenset(
    (
        *RELATIONS,
        *MATRIX_ORDERS,
        *CLOSERS,
        *":= + - * / , . ; : & and or implies iff in ^ _ !".split(),  # noqa: SIM905
        *r"\\ \notin \sim \over \choose \mid \to \downarrow \uparrow \forall \perp".split(),  # noqa: SIM905
    )
)
USUALLY_FUNCTIONS = ("f", "g", "h", "F", "G", "H", "phi", "psi", "Phi", "Psi")
ORDERS = ("p", "q", "r", "s", "k", "m", "n", "alpha")  # of norms; any other subscript names a different norm
USUALLY_INTEGERS = ("i", "j", "k", "l", "ell", "m", "n")
FOR_ALL = ("for", "for all", "for every", "for any", "for each")
SUCH_THAT = ("with", "such that", "s.t.", "if")
PROSE = (*FOR_ALL, *SUCH_THAT, "when", "otherwise", "else", "where")
LAWS = {
    spelling: law
    for law, spellings in {
        "normal": "n gaussian",
        "uniform": "u unif",
        "bernoulli": "ber bern",
        "rademacher": "rad",
        "poisson": "poi pois poiss",
        "binomial": "bin binom",
        "exponential": "exp expo",
        "laplace": "lap",
    }.items()
    for spelling in spellings.split()
}
PROPERTIES = (
    *("convex", "strongly_convex", "lipschitz", "continuous", "increasing", "differentiable", "smooth"),
    *("symmetric", "psd", "pd", "orthogonal", "diagonal", "independent", "random"),
)

_HINTS = {
    r"\approx \simeq \lesssim \gtrsim \ll \gg \asymp \propto": "state it with a constant, and name that in `exists`",
    r"\pm \mp": "state a claim for each sign",
    r"\dots": r"write it with \sum or \prod",
    r"\limsup \liminf \to": r"write \lim_{n \to \infty}, or state the inequality that holds for every value",
    r"\exists": "name a constant to be found in `exists`",
    r"\imath \jmath \Re \Im": "all numbers are real here; write the real and the imaginary part apart",
    r"\dagger": r"all numbers are real here; write ^\top for a transpose, and name a pseudo-inverse",
    ":=": "a definition goes in `define`",
    r"\lg": r"write \log_2 or \log_{10}",
    r"\mathbb": r"\mathbb{Z} and \mathbb{R} stand after \in, and \mathbb{E} and \mathbb{P} before brackets",
    r"\text \operatorname": "put a condition in a `given`, and a remark in a `note`",
}
HINTS = {command: hint for commands, hint in _HINTS.items() for command in commands.split()}
