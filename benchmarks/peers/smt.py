"""Z3 and cvc5: assert the givens and the negated goal; `unsat` is a proof."""

from __future__ import annotations

from fractions import Fraction
from functools import partial

from claims import ARITHMETIC, Goal, Node, Relation, Unsupported, call, restrict
from common import Answer, candidate, enclose, portfolio

_ALGEBRAIC = {"sqrt", "abs", "min", "max", "floor"}
_CIRCULAR = {"pi", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan"}
_HYPERBOLIC = {"sinh", "cosh", "tanh", "asinh", "acosh", "atanh"}


def _number(q: Fraction) -> str:
    text = f"{abs(q.numerator)}.0"
    text = text if q.denominator == 1 else f"(/ {text} {q.denominator}.0)"
    return text if q >= 0 else f"(- {text})"


def _power(base: str, n: int) -> str:
    if n > 1000:
        raise Unsupported("a power above 1000")
    return "1.0" if n == 0 else base if n == 1 else f"(let ((b {base})) (*{' b' * n}))"


class Script:
    """A goal in SMT-LIB. It takes for granted that the claim is defined on its domain."""

    def __init__(self, goal: Goal, dialect: str, native: set[str], relax: bool = False) -> None:
        self.dialect, self.native = dialect, native
        self.integers = frozenset() if relax else goal.integers & set(goal.variables)
        self.exact = not relax  # whether every model is a counterexample
        self.transcendental = False
        self.mixed = bool(self.integers)
        self.terms: dict[Node, str] = {}
        self.lines = [f"(declare-const v_{x} {'Int' if x in self.integers else 'Real'})" for x in goal.variables]
        for relation in goal.given:
            self.require(self.formula(relation))
        self.require(f"(not {self.formula(goal.show)})")
        self.text = "\n".join(self.lines)

    def require(self, formula: str) -> None:
        self.lines.append(f"(assert {formula})")

    def fresh(self) -> str:
        name = f"a_{len(self.lines)}"
        self.lines.append(f"(declare-const {name} Real)")
        return name

    def formula(self, relation: Relation) -> str:
        op = {"==": "=", "!=": "distinct"}.get(relation.op, relation.op)
        left, right = (self.term(restrict(s, self.native)) for s in (relation.left, relation.right))
        return f"({op} {left} {right})"

    def term(self, node: Node) -> str:
        if node not in self.terms:
            self.terms[node] = self.translate(node)
        return self.terms[node]

    def translate(self, node: Node) -> str:
        op = node.op
        if op == "num":
            return _number(node.value)
        if op == "var":
            return f"(to_real v_{node.name})" if node.name in self.integers else f"v_{node.name}"
        if op == "oo":
            raise Unsupported(op)
        if op in ("pi", "e") and self.dialect == "z3":
            lo, hi = enclose(node)
            self.exact, name = False, self.fresh()
            self.require(f"(< {_number(lo)} {name} {_number(hi)})")
            return name
        if op in ("^", "sqrt"):
            return self.power(node)
        args = [self.term(arg) for arg in node.args]
        if op == "/" and node.args[1].rational() is None:
            self.require(f"(distinct {args[1]} 0.0)")
        if op in ARITHMETIC or op == "neg":
            return f"({'-' if op == 'neg' else op} {' '.join(args)})"
        if op == "abs":
            return f"(let ((p {args[0]})) (ite (< p 0.0) (- p) p))"
        if op in ("min", "max"):
            return f"(let ((p {args[0]}) (q {args[1]})) (ite ({'<' if op == 'min' else '>'} p q) p q))"
        if op == "floor":
            self.mixed = True
            return f"(to_real (to_int {args[0]}))"
        self.transcendental = True
        if op == "log":
            return self.log(args[0])
        if self.dialect == "cvc5" and op in ("asin", "acos", "atan"):
            op = "arc" + op[1:]
        return "real.pi" if op == "pi" else f"({op} {args[0]})"

    def log(self, argument: str) -> str:
        if self.dialect == "z3":
            return f"(log {argument})"
        name = self.fresh()
        self.require(f"(=> (> {argument} 0.0) (= (exp {name}) {argument}))")
        return name

    def power(self, node: Node) -> str:
        base = self.term(node.args[0])
        q = Fraction(1, 2) if node.op == "sqrt" else node.args[1].rational()
        if q is None or q.denominator > 20:
            self.transcendental, self.exact = True, False
            y = self.term(node.args[1])
            positive = self.term(call("exp", call("*", node.args[1], call("log", node.args[0]))))
            if (node.args[0].rational() or 0) > 0:
                return positive
            other = f"(ite (= {base} 0.0) (ite (= {y} 0.0) 1.0 0.0) {self.fresh()})"
            return f"(ite (> {base} 0.0) {positive} {other})"
        if q.denominator > 1:
            key = Node("root", (node.args[0],), Fraction(q.denominator))
            if key not in self.terms:
                root = self.terms[key] = self.fresh()
                self.require(f"(and (>= {root} 0.0) (= {_power(root, q.denominator)} {base}))")
            base = self.terms[key]
        if q < 0:
            self.require(f"(distinct {base} 0.0)")
            return f"(/ 1.0 {_power(base, -q.numerator)})"
        return _power(base, q.numerator)


class Z3:
    """Z3 5 has elementary functions but checks them to a tolerance, so those models are checked."""

    def __init__(self) -> None:
        import z3

        self.z3 = z3
        self.version: str = z3.get_version_string()
        z3.main_ctx()

    def decide(self, goal: Goal, seconds: float) -> Answer:
        native = _ALGEBRAIC | _CIRCULAR | _HYPERBOLIC | {"e"}
        script = Script(goal, "z3", native)
        relaxed = Script(goal, "z3", native, relax=True) if script.integers else script
        first = "default" if script.transcendental or script.mixed else "qfnra"
        runs = [(script, first), (relaxed, "qfnra-nlsat")]
        if script.transcendental:
            plain = Script(goal, "z3", native - _HYPERBOLIC)
            runs += [(plain, "default")] if plain.text != script.text else []
        return portfolio([partial(self.solve, goal, *run) for run in runs], seconds)

    def solve(self, goal: Goal, script: Script, tactic: str) -> Answer:
        z3 = self.z3
        solver = z3.Solver() if tactic == "default" else z3.Tactic(tactic).solver()
        solver.from_string(script.text)
        result = solver.check()
        if result == z3.unsat:
            return Answer("proved", tactic)
        if result == z3.unknown:
            return Answer("unknown", "gave up")
        if script.exact and not script.transcendental:
            return Answer("refuted", tactic)
        point, model = {}, solver.model()
        for symbol in model.decls():
            if symbol.name().startswith("v_"):
                value = model[symbol]
                value = value.approx(40) if z3.is_algebraic_value(value) else value
                if z3.is_int_value(value) or z3.is_rational_value(value):
                    point[symbol.name()[2:]] = Fraction(value.as_string())
        return candidate(goal, point)


class Cvc5:
    """Incremental linearisation for exp and sin; cylindrical coverings for polynomials."""

    def __init__(self) -> None:
        import cvc5

        self.cvc5 = cvc5
        self.version: str = cvc5.__version__

    def decide(self, goal: Goal, seconds: float) -> Answer:
        script = Script(goal, "cvc5", _ALGEBRAIC | _CIRCULAR)
        runs: list[tuple[Script, dict[str, str]]] = [(script, {})]
        if script.integers:
            runs.append((Script(goal, "cvc5", script.native, relax=True), {}))
        elif not script.transcendental:
            runs.append((script, {"nl-ext": "full", "nl-cov": "false"}))
        return portfolio([partial(self.solve, goal, *run) for run in runs], seconds)

    def solve(self, goal: Goal, script: Script, options: dict[str, str]) -> Answer:
        cvc5 = self.cvc5
        solver = cvc5.Solver(cvc5.TermManager())
        for option in {"produce-models": "true", **options}.items():
            solver.setOption(*option)
        logic = f"QF_N{'I' * script.mixed}RA{'T' * script.transcendental}"
        parser = cvc5.InputParser(solver)
        text = f"(set-logic {logic})\n{script.text}"
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "claim")
        symbols = parser.getSymbolManager()
        while not (command := parser.nextCommand()).isNull():
            if complaint := command.invoke(solver, symbols).strip():
                return Answer("error", complaint[:300])
        result = solver.checkSat()
        if result.isUnsat():
            return Answer("proved", logic)
        if not result.isSat():
            return Answer("unknown", "gave up")
        if script.exact:
            return Answer("refuted", logic)
        values = {str(t): solver.getValue(t) for t in symbols.getDeclaredTerms()}
        point = {x[2:]: v.getRealValue() for x, v in values.items() if x[0] == "v" and v.isRealValue()}
        return candidate(goal, point)
