"""Terms as LaTeX."""

from collections.abc import Sequence

from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.written.layout import (
    ATOM,
    FOR,
    HALF,
    IMPLIES,
    OR,
    POWER,
    PRODUCT,
    RELATION,
    SUM,
    Clause,
    Printed,
    Text,
)
from lemmacheck.verify.trusted.written.operations import make
from lemmacheck.verify.trusted.written.spelling import latex_name
from lemmacheck.verify.trusted.written.tree import INTEGER, ONE, REAL, Sort, Symbol, Term, number

_LAWS = {"normal": r"\mathcal{N}", "uniform": r"\mathcal{U}", "chi2": r"\chi^{2}"}
_NAMES = {
    "trace": r"\operatorname{tr}",
    "det": r"\det",
    "lambda_min": r"\lambda_{\min}",
    "lambda_max": r"\lambda_{\max}",
}
_NORM = r"\left\lVert #1 \right\rVert"


class Latex(Text):
    bracket = r"\left({}\right)"
    words = (r" \land ", r" \lor ", r"\lnot ", r" \in ", r" \text{ for all } ", r" \text{ with } ")
    sets = r"\mathbb{Z}", r"\mathbb{R}"
    patterns = {  # noqa: RUF012
        "implies": (r"#1 \implies #2", IMPLIES, OR),
        "root": (r"\sqrt[#2]{#1}", ATOM, OR),
        "pi": (r"\pi", ATOM, ATOM),
        "e": (r"\mathrm{e}", ATOM, ATOM),
        "oo": (r"\infty", ATOM, ATOM),
        "zero": ("0", ATOM, ATOM),
        "div": (r"\frac{#1}{#2}", POWER, IMPLIES),
        "E": (r"\mathbb{E}\left[#1\right]", ATOM, FOR),
        "P": (r"\mathbb{P}\left[#1\right]", ATOM, FOR),
        "Var": (r"\operatorname{Var}\left[#1\right]", ATOM, FOR),
        "indicator": (r"\mathbb{1}\left\{#1\right\}", ATOM, FOR),
        "dot": (r"\left\langle #1, #2 \right\rangle", ATOM, OR),
        "outer": (r"#1\,{#2}^{\top}", PRODUCT, ATOM),
        "transpose": (r"{#1}^{\top}", POWER, ATOM),
        "inverse": ("{#1}^{-1}", POWER, ATOM),
        "identity": ("I_{#1}", ATOM, ATOM),
        "opnorm": (_NORM + r"_{\mathrm{op}}", ATOM, OR),
        "frobenius": (_NORM + "_{F}", ATOM, OR),
        "psd": (r"#1 \succeq 0", RELATION, SUM),
        "pd": (r"#1 \succ 0", RELATION, SUM),
    }

    def name(self, name: str) -> str:
        return latex_name(name)

    def relation(self, sign: str) -> str:
        return {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"}.get(sign, sign)

    def whole(self, digits: str) -> Printed:
        return self._scientific(super().whole(digits)[0])

    def _scientific(self, text: str) -> Printed:
        mantissa, _, exponent = text.lower().replace("−", "-").partition("e")
        if not exponent:
            return mantissa, ATOM
        power = f"10^{{{int(exponent)}}}"
        return (power, POWER) if mantissa == "1" else (rf"{mantissa} \times {power}", PRODUCT)

    def set(self, sort: Sort) -> str:
        sizes = r" \times ".join(map(self.show, sort.sizes))
        return self.sets[sort != INTEGER] + (sizes and f"^{{{sizes}}}")

    def signature(self, names: str, symbol: Symbol) -> str:
        inputs = r" \times ".join(map(self.set, symbol.inputs))
        return rf"{names} : {inputs} \to {self.set(symbol.sort)}"

    def interval(self, lower: Term, upper: Term, is_open: Sequence[bool]) -> str:
        return rf"\left{'[('[is_open[0]]}{self.listed([lower, upper])}\right{'])'[is_open[1]]}"

    def range(self, lower: Term, upper: Term) -> str:
        first, last = ([self.show(end)] if end.sort == REAL else [] for end in (lower, upper))
        return r"\{" + ", ".join([*first, r"\dots", *last]) + r"\}"

    def over(self, head: str, body: Term, clause: Clause) -> Printed:
        below = rf"{clause.name} \in {clause.domain}" + (clause.condition and rf",\ {clause.condition}")
        return rf"\{head[:4]}_{{{below}}} {self.show(body, PRODUCT)}", SUM

    def ranging(self, op: str, body: Term, x: str, places: Sequence[str]) -> Printed:
        if op == "rootof":
            return r"\operatorname{rootof}" + self.bracket.format(", ".join([self.show(body), x, *places])), ATOM
        text = self.show(body, PRODUCT)
        if op == "integral":
            return rf"\int_{{{places[0]}}}^{{{places[1]}}} {text} \,\mathrm{{d}}{x}", PRODUCT
        if op.endswith("limit"):
            return rf"\lim_{{{x} \to {places[0]}}} {text}", SUM
        return rf"\{op[:4]}_{{{x}={places[0]}}}^{{{places[1]}}} {text}", SUM

    def derivative(self, body: Term, x: str, at: str) -> Printed:
        slope = rf"\frac{{\mathrm{{d}}}}{{\mathrm{{d}}{x}}} {self.show(body, PRODUCT)}"
        return (rf"\left. {slope} \right|_{{{x}={at}}}" if at else slope), SUM

    def _base(self, term: Term) -> str:
        """log(1 + x)^2 could be read in two ways."""
        is_open = term.op.startswith(("log", "sin", "cos", "tan")) and bool(term.args[0].args)
        return self.bracket.format(self.show(term)) if is_open else self.show(term, ATOM)

    def _power(self, base: Term, exponent: Term) -> Printed:
        parts = tuple(map(number, (exponent.value.p, exponent.value.q))) if exponent.op == "num" else exponent.args
        is_small = exponent.op in ("num", "div") and exponent.size <= 3 and parts[1] is not ONE
        return f"{self._base(base)}^{{{'/'.join(map(self.show, parts)) if is_small else self.show(exponent)}}}", POWER

    def _product(self, factors: Sequence[Term]) -> Printed:
        text, level = self.leading(factors[0])
        for factor in (self.show(arg, PRODUCT) for arg in factors[1:]):
            text += (r" \cdot " if factor[0] in "0123456789." or factor.startswith(r"\frac") else r"\,") + factor
        return text, level

    def notation(self, op: str, args: tuple[Term, ...], term: Term) -> Printed:
        match op:
            case "decimal":
                return self._scientific(term.value.text)
            case "norm":
                return self.filled(_NORM + "_{#2}" * (len(args) > 1), args), ATOM
            case "index":
                return f"{{{self.show(args[0], ATOM)}}}_{{{self.listed(args[1:])}}}", ATOM
            case "apply" if {*term.value.inputs} == {INTEGER} and "_" not in self.name(term.value.name):
                return f"{self.name(term.value.name)}_{{{self.listed(args)}}}", ATOM
            case "call" | "apply" | "network":
                return self.applied(self.name(term.value.text if op == "call" else term.value.name), args)
            case "vector":
                return self.applied("", args)
            case "grad":
                return self.applied(rf"\nabla {self.show(args[0])}", args[1:])
            case "conditional":
                head, body = ("P", args[0].args[0]) if args[0].op == "indicator" else ("E", args[0])
                return rf"\mathbb{{{head}}}\left[{self.show(body)} \mid {self.listed(args[1:])}\right]", ATOM
            case "law":
                name = _LAWS.get(term.value, rf"\operatorname{{{term.value.capitalize()}}}")
                return rf"{self.show(args[0])} \sim {self.applied(name, args[1:])[0]}", RELATION
            case "random":
                return ", ".join(self.name(arg.value.name) for arg in args) + r" \text{ random}", RELATION
            case "mul":
                return self._product(args)
            case "pow" if args[1] is HALF and term.sort == REAL:
                return self.layout(make("sqrt", args[0]))
            case "pow":
                return self._power(*args)
            case "factorial":
                return self._base(args[0]) + "!", POWER
            case "piecewise":
                cases = zip(args[::2], args[1::2], strict=False)
                rows = "".join(rf"{self.show(value)} & \text{{if }} {self.show(test)} \\ " for value, test in cases)
                return rf"\begin{{cases}} {rows}{self.show(args[-1])} & \text{{otherwise}} \end{{cases}}", SUM
        plain = _NAMES.get(op, rf"\operatorname{{{op.replace('_', '-')}}}")
        pattern = FUNCTIONS[op].latex if op in FUNCTIONS else plain
        return (self.filled(pattern, args), ATOM) if "#" in pattern else self.applied(pattern, args)
