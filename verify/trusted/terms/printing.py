"""Trees as plain text that the parser reads back, and as LaTeX."""

import re
from collections.abc import Sequence

from lemmacheck.numerics.certified.decimals import outward
from lemmacheck.verify.trusted.syntax.names import GREEK, stem_and_subscript
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.tree import BINDERS, ONE, ZERO, Expr, linear_parts, node, number, total

_IMPLIES, _OR, _AND, _RELATION, _SUM, _PRODUCT, _POWER, _ATOM = range(8)
_LITERALS = {"lt0": "<", "le0": "<=", "eq0": "==", "ne0": "!="}
_LAWS = {"#normal": r"\mathcal{N}", "#uniform": r"\mathcal{U}"}
# How each notation prints its arguments, #1 and #2, as text and as LaTeX, and how tightly it binds.
_NOTATIONS = {
    "#implies": ("#1 implies #2", r"#1 \implies #2", _IMPLIES),
    "#space": ("#1 in R^#2", r"#1 \in \mathbb{R}^{#2}", _RELATION),
    "#law": ("#1 ~ #2", r"#1 \sim #2", _RELATION),
    "#index": ("#1[#2]", "{#1}_{#2}", _ATOM),
    "#root": ("root(#1, #2)", r"\sqrt[#2]{#1}", _ATOM),
    "#dot": ("dot(#1, #2)", r"\left\langle #1, #2 \right\rangle", _ATOM),
    "#E": ("E[#1]", r"\mathbb{E}\left[#1\right]", _ATOM),
    "#P": ("P[#1]", r"\mathbb{P}\left[#1\right]", _ATOM),
}

Printed = tuple[str, int]


def sides(term: Expr) -> tuple[Expr, Expr]:
    """The term as a difference of sums with positive weights."""
    parts = linear_parts(term).items()
    ordered = sorted(parts, key=lambda item: item[0] is ONE)
    left, right = (total([abs(w) * part for part, w in ordered if w * sign > 0]) for sign in (1, -1))
    return left, right


def collected(term: Expr) -> Expr:
    """With like terms gathered, and the constant last."""
    parts = sorted(linear_parts(term).items(), key=lambda item: item[0] is ONE)
    return total([-part if weight == -1 else weight * part for part, weight in parts])


def with_plain_places(expr: Expr) -> Expr:
    """For the eye alone: a(n) for a(n + 1 - 1), and likewise in the limits of a sum."""
    args = list(map(with_plain_places, expr.args))
    first = {"apply": 0, "sum": 2, "product": 2}.get(expr.op, len(args))
    return node(expr.op, *args[:first], *map(collected, args[first:]), value=expr.value) if args else expr


def _as_chain(literal: Expr) -> Expr:
    left, right = sides(literal.args[0])
    if left is ZERO and right.op == "num":
        return node("chain", literal.args[0], ZERO, value=(_LITERALS[literal.op],))
    if left.free or not right.free:
        return node(
            "chain",
            *((left, right) if right is not ZERO or left.op != "add" else _moved(left)),
            value=(_LITERALS[literal.op],),
        )
    return node("chain", right, left, value=(_LITERALS[literal.op].replace("<", ">"),))


def _moved(left: Expr) -> tuple[Expr, Expr]:
    return (total(list(left.args[:-1])), -left.args[-1]) if left.args[-1].op == "num" else (left, ZERO)


class _Text:
    """The layout that both notations share; `_Latex` overrides what differs."""

    bracket = "({})"
    column = 0  # of _NOTATIONS
    words = (" and ", " or ", "not ")
    unit = "{} in Z", "{} in R"

    def show(self, expr: Expr, at_least: int = _IMPLIES) -> str:
        text, level = self.layout(expr)
        return text if level >= at_least else self.bracket.format(text)

    def layout(self, expr: Expr) -> Printed:
        op, args = expr.op, expr.args
        if op in _LITERALS:
            return self.layout(_as_chain(expr))
        match op:
            case "num" if expr.value < 0:
                return self.layout(node("neg", number(-expr.value)))
            case "num" if expr.value.q > 5000 and (decimal := as_decimal(expr)) is not expr:
                return self.layout(decimal)
            case "num" if expr.value.q != 1:
                return self.layout(node("div", number(expr.value.p), number(expr.value.q)))
            case "num":
                return self.whole(str(expr.value))
            case "and" | "or" if not args:
                return ("0 = 0" if op == "and" else "0 = 1"), _RELATION
            case "and" | "or":
                return self.words[op == "or"].join(
                    self.show(arg, _RELATION) for arg in args
                ), _AND if op == "and" else _OR
            case "not":
                return self.words[2] + self.show(args[0], _SUM), _AND
            case "fractional":
                return self.layout(node("not", node("integer", *args)))
            case "singular":
                return f"{self.show(args[0])} has no value", _RELATION
            case "integer" | "real":
                return self.unit[op == "real"].replace("{}", self.show(args[0]), 1), _RELATION
            case "chain":
                steps = (
                    f" {self.relation(sign)} {self.show(side)}" for sign, side in zip(expr.value, args[1:], strict=True)
                )
                return self.show(args[0]) + "".join(steps), _RELATION
            case "add":
                texts = [
                    self.show(arg, _SUM if k == 0 or self._is_signed(arg) else _PRODUCT) for k, arg in enumerate(args)
                ]
                return texts[0] + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in texts[1:]), _SUM
            case "neg":
                return "-" + self.show(args[0], _PRODUCT), _SUM
            case "call" if expr.value == "#as":
                return self.layout(args[1])
            case "call" if expr.value in _NOTATIONS:
                *patterns, level = _NOTATIONS[expr.value]
                return self._filled(patterns[self.column], args[1:], _OR), level
        return self.notation(expr)

    def _filled(self, pattern: str, args: Sequence[Expr], at_least: int = _IMPLIES) -> str:
        return re.sub(r"#(\d)", lambda found: self.show(args[int(found[1]) - 1], at_least), pattern)

    def _is_signed(self, expr: Expr) -> bool:
        return expr.op != "add"

    def _leading(self, factor: Expr) -> Printed:
        """The first factor of a product, whose minus sign needs no brackets."""
        text = self.show(factor, _SUM if self._is_signed(factor) and factor.op not in BINDERS else _PRODUCT)
        return text, _SUM if text[0] == "-" else _PRODUCT

    def relation(self, sign: str) -> str:
        return sign

    def whole(self, digits: str) -> Printed:
        stem = digits.rstrip("0")
        return (f"{stem}e{len(digits) - len(stem)}" if len(digits) - len(stem) > 6 else digits), _ATOM

    def notation(self, expr: Expr) -> Printed:
        op, args = expr.op, expr.args
        match op:
            case "var" | "decimal":
                return expr.value, _ATOM
            case "mul":
                first, level = self._leading(args[0])
                return "*".join([first, *(self.show(arg, _POWER) for arg in args[1:])]), level
            case "div":
                first, level = self._leading(args[0])
                return f"{first}/{self.show(args[1], _POWER)}", level
            case "pow" if args[1] is number(1) / 2:
                return f"sqrt({self.show(args[0])})", _ATOM
            case "pow":
                return f"{self.show(args[0], _ATOM)}^{self.show(args[1], _ATOM)}", _POWER
            case "in":
                x, lower, upper = map(self.show, args)
                return f"{x} in {'[('[expr.value[0]]}{lower}, {upper}{'])'[expr.value[1]]}", _RELATION
            case "call":
                op, args = expr.value.lstrip("#"), args[1:]
            case "apply":
                op = expr.value
            case "diff":
                at = "" if args[2] is args[1] else f" at {self.show(args[1])} = {self.show(args[2])}"
                return f"diff({self.show(args[0])}, {self.show(args[1])}){at}", _RELATION if at else _ATOM
        return op + (f"({', '.join(map(self.show, args))})" if args else ""), _ATOM


def latex_name(name: str) -> str:
    def word(letters: str) -> str:
        if letters in GREEK or letters in ("eps", "ell"):
            return "\\" + {"epsilon": "varepsilon", "eps": "varepsilon"}.get(letters, letters)
        if accented := re.fullmatch(r"(.+)(hat|bar|tilde)", letters):
            if len(accented[1]) == 1 or accented[1] in GREEK:
                return rf"\{accented[2]}{{{word(accented[1])}}}"
        return letters if len(letters) == 1 or letters.isdigit() else rf"\mathit{{{letters.replace('_', ',')}}}"

    stem, subscript = stem_and_subscript(name)
    return word(stem) + (f"_{{{word(subscript)}}}" if subscript else "") + "'" * name.count("'")


class _Latex(_Text):
    bracket = r"\left({}\right)"
    column = 1
    words = (r" \land ", r" \lor ", r"\lnot ")
    unit = r"{} \in \mathbb{Z}", r"{} \in \mathbb{R}"

    def relation(self, sign: str) -> str:
        return {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"}.get(sign, sign)

    def whole(self, digits: str) -> Printed:
        return self._scientific(super().whole(digits)[0])

    def _scientific(self, text: str) -> Printed:
        mantissa, _, exponent = text.lower().replace("−", "-").partition("e")
        if not exponent:
            return mantissa, _ATOM
        power = f"10^{{{int(exponent)}}}"
        return (power, _POWER) if mantissa == "1" else (rf"{mantissa} \times {power}", _PRODUCT)

    def _base(self, expr: Expr) -> str:
        """log(1 + x)^2 could be read in two ways."""
        is_open = expr.op.startswith(("log", "sin", "cos", "tan")) and bool(expr.args[0].args)
        return self.bracket.format(self.show(expr)) if is_open else self.show(expr, _ATOM)

    def _applied(self, name: str, args: Sequence[Expr]) -> Printed:
        return name + (self.bracket.format(", ".join(map(self.show, args))) if args else ""), _ATOM

    def notation(self, expr: Expr) -> Printed:
        op, args = expr.op, expr.args
        match op:
            case "var":
                return latex_name(expr.value), _ATOM
            case "decimal":
                return self._scientific(expr.value)
            case "pi" | "e" | "oo":
                return {"pi": r"\pi", "e": r"\mathrm{e}", "oo": r"\infty"}[op], _ATOM
            case "call" if expr.value == "#norm":
                return self._filled(r"\left\lVert #1 \right\rVert" + "_{#2}" * (len(args) > 2), args[1:]), _ATOM
            case "call" if expr.value.startswith("#"):
                name = "" if expr.value == "#vector" else rf"\operatorname{{{expr.value[1:].capitalize()}}}"
                return self._applied(_LAWS.get(expr.value, name), args[1:])
            case "call" | "apply":
                return self._applied(latex_name(expr.value), args[op == "call" :])
            case "mul":
                text, level = self._leading(args[0])
                for factor in (self.show(arg, _PRODUCT) for arg in args[1:]):
                    text += (
                        r" \cdot " if factor[0] in "0123456789." or factor.startswith(r"\frac") else r"\,"
                    ) + factor
                return text, level
            case "div":
                return rf"\frac{{{self.show(args[0])}}}{{{self.show(args[1])}}}", _POWER
            case "pow" if args[1] is number(1) / 2:
                return self.notation(node("sqrt", args[0]))
            case "pow":
                exponent = (
                    args[1] if args[1].op != "num" else node("div", *map(number, (args[1].value.p, args[1].value.q)))
                )
                small = exponent.op == "div" and exponent.size <= 3 and exponent.args[1] is not ONE
                above = "/".join(map(self.show, exponent.args)) if small else self.show(args[1])
                return f"{self._base(args[0])}^{{{above}}}", _POWER
            case "factorial":
                return self._base(args[0]) + "!", _POWER
            case "in":
                x, lower, upper = map(self.show, args)
                return rf"{x} \in \left{'[('[expr.value[0]]}{lower}, {upper}\right{'])'[expr.value[1]]}", _RELATION
            case "piecewise":
                rows = [
                    rf"{self.show(v)} & \text{{if }} {self.show(c)} \\ "
                    for v, c in zip(args[::2], args[1::2], strict=False)
                ]
                return rf"\begin{{cases}} {''.join(rows)}{self.show(args[-1])} & \text{{otherwise}} \end{{cases}}", _SUM
            case "integral" | "sum" | "product" | "diff":
                return self._binder(op, self.show(args[0], _PRODUCT), *map(self.show, args[1:]))
        pattern = FUNCTIONS[op].latex if op in FUNCTIONS else rf"\operatorname{{{op}}}"
        if "#" not in pattern:
            return self._applied(pattern, args)
        return self._filled(pattern, args), _ATOM

    @staticmethod
    def _binder(op: str, body: str, x: str, *places: str) -> Printed:
        if op == "integral":
            return rf"\int_{{{places[0]}}}^{{{places[1]}}} {body} \,\mathrm{{d}}{x}", _PRODUCT
        if op != "diff":
            return rf"\{op[:4]}_{{{x}={places[0]}}}^{{{places[1]}}} {body}", _SUM
        slope = rf"\frac{{\mathrm{{d}}}}{{\mathrm{{d}}{x}}} {body}"
        return (slope if places[0] == x else rf"\left. {slope} \right|_{{{x}={places[0]}}}"), _SUM


def as_decimal(value: Expr) -> Expr:
    """A number that prints as the decimal that it equals, if that is short and no simple fraction does."""
    if value.op != "num" or value.value.q <= 16 or value.value.height_bits() > 400:
        return value
    lower, upper = outward(abs(value.value), len(str(value.value.p)) + 4)
    if lower != upper:
        return value
    size = node("decimal", number(abs(value.value)), value=lower)
    return size if value.value > 0 else node("neg", size)


def to_text(expr: Expr) -> str:
    return _Text().show(expr)


def to_latex(expr: Expr) -> str:
    """Empty if the formula is too long to be worth typesetting."""
    return _Latex().show(expr) if _written_size(expr, {}) < 5000 else ""


def _written_size(expr: Expr, sizes: dict[Expr, int]) -> int:
    if expr not in sizes:
        sizes[expr] = 1 + sum(_written_size(arg, sizes) for arg in expr.args[expr.op == "call" :])
    return sizes[expr]


def brief(expr: Expr, longest: int = 110) -> str:
    """For a sentence, where a long formula would be in the way."""
    text = to_text(expr) if expr.size < 4 * longest else "a long formula"
    return text if len(text) <= longest else text[: longest - 4] + " ..."
