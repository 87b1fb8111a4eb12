"""Which LaTeX may be typeset, and where a long formula may break.

A record can be edited, and both converters pass on what they do not understand: as markup in HTML, as code in Typst.
So only a known vocabulary reaches them, and any other formula is shown as plain text.
"""

import re

_LONGEST = 6000
_DEEPEST = 40
# Lengths of LaTeX source: what surely fits a line, and what is too long to keep within growing brackets.
_SHORT = 50
_UNWIELDY = 150

_VOCABULARY = """
    frac sqrt binom left right lfloor rfloor lceil rceil lvert rvert langle rangle int sum prod lim sup inf
    subset subseteq supset cup cap setminus emptyset circ otimes perp equiv propto ll gg prec preceq star ast pmod
    rightarrow Rightarrow iff leqslant geqslant overline widehat widetilde vec mathsf arg Pr deg dim gcd
    lVert rVert sim succ succeq top nabla mid det
    cdot times pm le ge ne leq geq neq approx in notin to mapsto land lor lnot wedge vee neg implies forall exists
    infty partial prime ell ldots cdots dots quad qquad mathrm mathit mathbb mathbf mathcal hat bar tilde
    sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan log ln exp max min
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi omicron pi varpi rho
    varrho sigma varsigma tau upsilon phi varphi chi psi omega
    Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega
"""
_COMMANDS = frozenset(f"\\{name}" for name in _VOCABULARY.split())
_TOKEN = re.compile(
    r"""\\(?:text|operatorname)\{(?:[\w ,.:'()-]|\\_)*\} | \\(?:begin|end)\{cases\} | \\[\\,;:{}_|\ ]
    | (?P<command>\\[A-Za-z]+) | [\w\ +\-*/=<>()\[\]{}|^,.:!'&] | (?P<foreign>.)""",
    re.VERBOSE | re.DOTALL,
)
_OPENERS = ("{", r"\begin{cases}", r"\left")
_CLOSERS = ("}", r"\end{cases}", r"\right")
_OPERATORS = frozenset(
    ("+", "-", "<", ">", "=", r"\le", r"\ge", r"\ne", r"\leq", r"\geq", r"\neq", r"\land", r"\lor", r"\cdot")
) | {r"\implies"}
_NO_OPERAND = _OPERATORS | {"", "(", "[", ",", r"\lvert", r"\lfloor", r"\lceil", r"\quad", r"\in", r"\lnot"}
_FIXED_SIZE = {(r"\left", "|"): r"\lvert", (r"\right", "|"): r"\rvert", (r"\left", "."): "", (r"\right", "."): ""}


def pieces(latex: str) -> list[str]:
    """The formula as runs between which a line may break; none if it may not be typeset."""
    if not latex.strip() or len(latex) > _LONGEST:
        return []
    matches = list(_TOKEN.finditer(latex))
    if any(match["foreign"] or (match["command"] and match["command"] not in _COMMANDS) for match in matches):
        return []
    # Neither converter unescapes an underscore in a name.
    tokens = [match[0].replace(r"\_", "_") if match[0].endswith("}") else match[0] for match in matches]
    if not _well_nested(tokens):
        return []
    return ["".join(run) for run in ([tokens] if len(latex) <= _SHORT else _runs(tokens))]


def _well_nested(tokens: list[str]) -> bool:
    awaited: list[str] = []
    for token in tokens:
        if token in _OPENERS:
            awaited.append(_CLOSERS[_OPENERS.index(token)])
        elif token in _CLOSERS and awaited[-1:] != [token]:
            return False
        elif token in _CLOSERS:
            awaited.pop()
        if len(awaited) > _DEEPEST or (token in ("&", "\\\\") and awaited[-1:] != [r"\end{cases}"]):
            return False
    return not awaited


def _runs(tokens: list[str]) -> list[list[str]]:
    runs = []
    for run in _split(tokens):
        opened = _without_outer_sizing(run) if len("".join(run)) > _UNWIELDY else run
        runs += [run] if opened == run else _runs(opened)
    return runs


def _split(tokens: list[str]) -> list[list[str]]:
    """Cut before each binary operator or word, and after each wide space, that no group encloses."""
    runs: list[list[str]] = [[]]
    depth, previous = 0, ""
    for token in tokens:
        if depth == 0 and token in _OPERATORS and previous not in _NO_OPERAND:
            # The empty group stands for the left operand, so that the operator keeps its spacing.
            runs.append(["{}"])
        elif depth == 0 and (previous == r"\quad" or token.startswith(r"\text{ ")) and token != " ":
            runs.append([])
        runs[-1].append(token)
        depth += (token in _OPENERS) - (token in _CLOSERS)
        previous = previous if token in (" ", "{}") else token
    return [run for run in runs if run]


def _without_outer_sizing(tokens: list[str]) -> list[str]:
    """Give the outermost brackets a fixed size, since growing ones cannot span lines."""
    result, depth, sizing = [], 0, ""
    for token in tokens:
        depth -= token in _CLOSERS
        if depth == 0 and token in (r"\left", r"\right"):
            sizing = token
        elif sizing and token != " ":
            result += [_FIXED_SIZE.get((sizing, token), token), " "]
            sizing = ""
        else:
            result.append(token)
        depth += token in _OPENERS
    return result
