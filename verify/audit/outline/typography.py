"""One spelling for what authors set in many ways. A paper's quirk recurs in all its formulas, and would spoil each."""

import re
from collections.abc import Callable
from functools import lru_cache

from lemmacheck.verify.trusted.syntax.latex.vocabulary import LETTERS

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\}"
_END = r"(?![A-Za-z])"
_LETTER = rf"(?:[A-Za-z]|(?:{'|'.join(map(re.escape, sorted(LETTERS)))}){_END})"
_ARGUMENT = rf"(?:{_GROUP}|\\[A-Za-z]+|[A-Za-z\d])"
_SIDES = {"|": "vert", r"\vert": "vert", r"\|": "Vert", r"\Vert": "Vert", "<": "angle", ">": "angle"}
_SIZED = re.compile(
    rf"\\(?:m?(left|right|middle)|[bB]igg?([lrm]?)){_END}(?!\s*\.)\s*(\||\\\||\\[vV]ert{_END}|[<>])?|\\\\"
)
_FONT = re.compile(rf"\\(mathbf|boldsymbol|bm|pmb|mathit|mathnormal|mathcal|mathbb|mathrm|mathsf)\s*({_GROUP})")
_IN_A_FONT = re.compile(rf"[_^]\s*{_ARGUMENT}|\\(?:math[a-z]+|text[a-z]*)\s*{_GROUP}|({_LETTER})|\\[A-Za-z]+")
_BOLD = ("mathbf", "boldsymbol", "bm", "pmb")
_OTHER_ACCENTS = {
    "dot": "dot",
    "ddot": "ddot",
    "underline": "lower",
    "underbar": "lower",
    "ubar": "lower",
    "breve": "breve",
    "mathring": "ring",
    "acute": "acute",
    "grave": "grave",
}
MARKS = frozenset(_OTHER_ACCENTS.values())  # what these add to a name, after an underscore
_MARKED = re.compile(
    rf"\\({'|'.join(_OTHER_ACCENTS)}){_END}\s*(?:({_LETTER})|\{{[\s{{]*(?:\\(?:mathbf|boldsymbol|bm)[\s{{]*)?"
    rf"({_LETTER})[\s}}]*?((?:[_^]\s*{_ARGUMENT}\s*)*)[\s}}]*?\}})"
)
_RAISED = re.compile(rf"\^\s*({_GROUP}|\\(?:math|text)[a-z]+\s*{_ARGUMENT})")
_LAYOUT = re.compile(r"\\(?:raise|scale|[hm])box\b|-?[\d.]+\s*(?:ex|em|pt|mu|\\[a-z]+)|\\[,!;]|[\s${}]")
_TRANSPOSE = re.compile(r"(-?)(?:\\[A-Za-z]+)*(?:\\top|\\intercal|\\(?:math|text)?(?:sf|rm|tt|sc)(?:\\[a-z]+)*T)")
_EXTREME = r"(?:sup|inf|max|min)"
_SIGNAL = r"(?:(?<![A-Za-z\\])[a-zA-DF-HJ-OQ-Z]|\\mathbf\{[a-z]\})"  # as in x[n - 1]
_COVARIANCE = (
    r"(?:\\(?:mathbf|boldsymbol|bm)\s*\{(?:\\Sigma|[A-Z])\}|\\Sigma(?![A-Za-z]))"  # whose bars are a determinant
)
_SIGNED = r"(?<!mathbb )(?<!\\in )(?:([A-QS-Z])|\\([Ll]ambda|[Ss]igma|Delta))\s*_\s*"  # as in V_+, but not in R_+
_SPELLINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"\\mathop\s*\{\s*\}|(?<=\\mathop\{)\{\}", ""),
    (rf"\\(?:widecheck|Check){_END}", r"\\check"),
    (rf"\\(?:Vec|overrightarrow){_END}", r"\\vec"),
    (r"\\vec\s*(\{\s*[01]\s*\}|[01])", r"\\mathbf \1"),
    (
        r"\\mathbb\s*\{?([VPC])\}?(?:\\!)?\s*\\(?:mathrm|text|operatorname)\s*\{(ar|r|rob|ov)\}",
        r"\\operatorname{\1\2}",
    ),
    (r"(?<![A-Za-z\\{])(Pr|Prob|Var|var|Cov)(?=\s*(?:[(\[]|\\\{|_))", r"\\operatorname{\1}"),
    (rf"\\(?:text|mathrm|operatorname\*?)\s*\{{({_EXTREME})\}}(?=\s*(?:_|\\limits|\\\{{))", r"\\\1 "),
    (r"\\Pi(?=\s*(?:\\limits\s*)?_\s*\{\s*\w\s*(?:=|\\in\b))", r"\\prod"),
    (r"\\Sigma(?=\s*(?:\\limits\s*)?_\s*\{\s*\w\s*(?:=|\\in\b))", r"\\sum"),
    (rf"(\\int\s*(?:\\limits\s*)?_\s*\{{)\s*(?:\\mathbf\{{\w\}}|{_LETTER})\s*(?:=|\\in{_END})", r"\1"),
    (rf"\\iint{_END}\s*(?:\\limits\s*)?(_\s*{_ARGUMENT})?", r"\\int\1 \\int\1 "),
    (r"(?<=\d)\{,\}(?=\d{3})", ""),
    (rf"(?:\||\\lvert)\s*({_COVARIANCE}(?:_\s*{_ARGUMENT})?)\s*(?:\||\\rvert)", r"\\det(\1)"),
    (r"\\(sin|cos|tan)\s*\^\s*\{-1\}", r"\\arc\1 "),
    (r"\\(sinh|cosh|tanh)\s*\^\s*\{-1\}", r"\\operatorname{ar\1}"),
    (r"\^\s*\{\s*('+)\s*\}", r"\1"),
    (r"\\cdot\s*\\cdot(?![A-Za-z])", r"\\cdot"),
    (r"(?<=[A-Za-z}])(?<!Vert)_\s*(?:\*|\\star(?![A-Za-z])|\{\s*(?:\*|\\star|\\ast)\s*\})", "^*"),
    (r"\^\{\s*(?:\*|\\star)\s*,\s*(\w)\s*\}", r"^*^{(\1)}"),
    (rf"\\lg{_END}", r"\\log_{2}"),
    (rf"\\sqrt\s*\{{\s*({_LETTER})\s*\}}\s*(_\s*{_ARGUMENT})", r"\\sqrt{\1\2}"),
    (r"_\{([01])([i-n])\}", r"_{\1,\2}"),
    (r"(?<=[A-Za-z)\]|])\s*\{\}(?=[_^])", ""),
    (r"(?<![_^])\{\s*(\\times|\\cdot|\\in)\s*\}", r" \1 "),
    (rf"(?<![A-Za-z\\])(?<!rm\{{)(?<!text\{{)(?<!name\{{)({_EXTREME}|log|ln|exp)(?=\s*(?:[_(]|\\\{{))", r"\\\1"),
    (rf"\\substack\s*{_GROUP}", lambda found: re.sub(r"[,:]\s*(?=\\\\)", "", found[0])),
    (rf"{_SIGNED}(?:\+|\{{\s*\+\s*\}})", r"\\mathit{\1\2_plus}"),
    (rf"{_SIGNED}(?:-|\{{\s*-\s*\}})", r"\\mathit{\1\2_minus}"),
    (r"\\(?:varnothing|emptyset)(?![A-Za-z])", r"\\mathit{empty}"),
    (r"(?<![A-Za-z\\{])(argm(?:in|ax))(?=\s*_)", r"\\operatorname{\1}"),
    (r"(?<![A-Za-z\\{])cov(?=\s*[(\[])|\\(?:operatorname|mathrm|text)\s*\{cov\}", r"\\operatorname{Cov}"),
    (r"(?<!\.)\.\.(?!\.)", r"\\dots "),
    (r"\\varlim(sup|inf)", r"\\lim\1"),
    (r"\{d?cases\*\}", "{cases}"),
    (r"&\s*(if|for|when|otherwise|else)\b", r"&\\text{\1}"),
    (rf"\\mathop\s*({_GROUP})\s*\\limits\s*_\s*\{{\s*\\text\s*{_GROUP}\s*\}}", r"\1"),
    (rf"({_SIGNAL}(?:[_^]\s*{_ARGUMENT})*)\s*\[\s*(0|[i-nt](?:\s*[-+]\s*\w)?)\s*\]", r"\1(\2)"),
    (r"\\triangle(?![A-Za-z])", r"\\Delta"),
)


def _unsized(found: re.Match[str]) -> str:
    """The side of a bar is kept in its name."""
    side, bar = (found[1] or found[2] or "")[:1], found[3] or ""
    if bar and side in ("l", "r"):
        return rf"\{side}{_SIDES[bar]} "
    if found[0] == "\\\\":
        return found[0]
    return r"\mid " if side == "m" and _SIDES.get(bar) == "vert" else f" {bar} "


def _font_inwards(found: re.Match[str]) -> str:
    """A font round accents, scripts or operators is that of the letters among them."""
    font, inner = found[1], _FONT.sub(_font_inwards, found[2][1:-1]).strip()
    is_italic = font in ("mathit", "mathnormal")
    is_run = font in _BOLD and re.fullmatch(r"[A-Z]{2}|[A-Z][a-z]", inner) and inner not in ("Pr", "Tr", "Id", "KL")
    is_words = re.fullmatch(rf"[{{\s]*(?:(?:[\w\s,.-]|\\[,; ])*|{_LETTER})[}}\s]*", inner) and not re.match(
        r"\w\s*_", inner
    )
    if is_italic and re.fullmatch(_LETTER, inner):
        return f"{{{inner}}}" if found.string[: found.start()].rstrip().endswith(("_", "^")) else f" {inner} "
    if (is_words and not is_run) or (
        font not in _BOLD and not re.match(r"\\(?:wide)?(?:hat|tilde|bar|overline)", inner)
    ):
        return rf"\{font}{{{inner}}}"
    if not is_italic:
        inner = _IN_A_FONT.sub(lambda each: rf"\{font}{{{each[1]}}}" if each[1] else each[0], inner)
    return (
        f"{{{inner}}}"
        if re.search(r"(?:[_^]|\\[a-z]+)\s*$", found.string[: found.start()]) and len(inner) > 7
        else f" {inner} "
    )


def _marked(found: re.Match[str]) -> str:
    if found[0].count("{") != found[0].count("}"):
        return found[0]
    letter = (found[2] or found[3]).removeprefix("\\")
    return rf"\mathit{{{letter}_{_OTHER_ACCENTS[found[1]]}}}{found[4] or ''}"


def _transpose(found: re.Match[str]) -> str:
    sign = _TRANSPOSE.fullmatch(_LAYOUT.sub("", found[1]))
    return rf"^{{{sign[1]}\top}}" if sign else found[0]


def _with_double_bars(latex: str) -> str:
    """||x|| is a norm, unless single bars show that it may be |a||b|."""
    singles = re.search(r"(?<!\\)\|", re.sub(r"(?<!\\)\|\||\\\|", "", latex))
    return latex if singles else re.sub(r"(?<!\\)\|\|", r"\\| ", latex)


@lru_cache(maxsize=8192)
def plainly_set(latex: str) -> str:
    latex = re.sub(r"\\left\s*\.\s*\\right\s*\|", r"\\mid ", _with_double_bars(latex))
    latex = _RAISED.sub(_transpose, _SIZED.sub(_unsized, latex))
    latex = _MARKED.sub(_marked, _FONT.sub(_font_inwards, latex))
    for pattern, replacement in _SPELLINGS:
        latex = re.sub(pattern, replacement, latex)
    return latex
