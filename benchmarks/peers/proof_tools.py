"""The two command-line peers: CoqInterval and Sollya."""

from __future__ import annotations

import itertools
import math
import os
import re
import subprocess
import time
from fractions import Fraction
from functools import partial

from claims import ARITHMETIC, OO, Goal, Node, Unsupported, call, exp_log_powers, num, restrict
from common import Answer, Range, box, candidate, outer, pieces, portfolio

_COQ_NAMES = {"pi": "PI", "log": "ln", "abs": "Rabs", "neg": "Ropp"}
_COQ_NATIVE = {"pi", "exp", "log", "sqrt", "abs", "sin", "cos", "tan", "atan", "floor", "integral"}
_COQ_PRELUDE = """
From Coq Require Import Reals.
From Coquelicot Require Import Coquelicot.
From Interval Require Import Tactic.
Open Scope R_scope.
Set Silent.
"""


def _coq(node: Node) -> str:
    if node.op == "num":
        p, q = node.value.as_integer_ratio()
        return f"({p})" if q == 1 else f"({p} / {q})"
    if node.op == "var":
        return f"v_{node.name}"
    if node.op == "oo":
        raise Unsupported("this infinite range")
    if node.op == "integral":
        return _coq_integral(*node.args)
    args = [_coq(arg) for arg in node.args]
    if node.op in ARITHMETIC:
        return f"({args[0]} {node.op} {args[1]})"
    if node.op == "^":
        return f"(powerRZ {args[0]} {node.args[1].integer()})"
    if node.op == "floor":
        return f"(IZR (Flocq.Core.Raux.Zfloor {args[0]}))"
    return f"({' '.join([_COQ_NAMES.get(node.op, node.op), *args])})"


def _factors(node: Node, power: int = 1) -> list[tuple[Node, int]]:
    if node.op in ("*", "/"):
        sign = 1 if node.op == "*" else -1
        return _factors(node.args[0], power) + _factors(node.args[1], sign * power)
    if node.op == "neg":
        return [(num(-1), power), *_factors(node.args[0], power)]
    if node.op == "^" and (n := node.args[1].integer()) is not None:
        return _factors(node.args[0], power * n)
    return [(node, power)]


def _coq_integral(body: Node, t: Node, lo: Node, hi: Node) -> str:
    """Improper integrals have to be written as (bounded function) * t^a * log(t)^b."""
    if any(n.op == "integral" for n in body.walk()):
        raise Unsupported("nested integrals")
    factors, log = _factors(body), call("log", t)
    a, b = (sum(n for f, n in factors if f == special) for special in (t, log))
    if hi != OO and not (lo == num(0) and a >= 0 and b > 0):
        return f"(RInt (fun {_coq(t)} => {_coq(body)}) {_coq(lo)} {_coq(hi)})"
    if b < 0 or (hi == OO and (a > -2 or (lo.rational() or 0) < 1)):
        raise Unsupported("this improper integral")
    rest = "".join(f" * powerRZ {_coq(f)} ({n})" for f, n in factors if f not in (t, log))
    weight = f"powerRZ {_coq(t)} ({a}) * ln {_coq(t)} ^ {b}"
    start = f"at_point {_coq(lo)}" if hi == OO else "at_right 0"
    end = "Rbar_locally p_infty" if hi == OO else f"at_point {_coq(hi)}"
    return f"(RInt_gen (fun {_coq(t)} => (1{rest}) * ({weight})) ({start}) ({end}))"


def _coq_form(node: Node) -> Node:
    return exp_log_powers(restrict(node, _COQ_NATIVE))


class Coq:
    """`interval` over the bounding box, to Qed. It refutes only claims without variables."""

    def __init__(self) -> None:
        command = os.environ.get("COQTOP", "coqtop")
        self.version = subprocess.check_output([command, "--print-version"], text=True).split()[0]
        pipe = subprocess.PIPE
        self.coq = subprocess.Popen([command, "-q"], stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True)
        if "Error" in (reply := self.send(_COQ_PRELUDE)):
            raise ImportError(reply)

    def send(self, commands: str) -> str:
        assert self.coq.stdin and self.coq.stdout
        print(commands, "Locate end_of_reply.", sep="\n", file=self.coq.stdin, flush=True)
        lines: list[str] = []
        for line in self.coq.stdout:
            if "end_of_reply" in line:
                return "".join(lines)
            lines.append(line)
        raise MemoryError("coqtop stopped")

    def prove(self, statement: str, tactics: list[str], deadline: float) -> bool:
        """Whether some tactic proves the statement. Coq's time limits are whole seconds."""
        for i, tactic in enumerate(tactics):
            left = deadline - time.monotonic()
            limit = min(math.ceil(left / (len(tactics) - i)), round(left))
            if limit < 1:
                return False
            if "Error" in (reply := self.send(f"Goal {statement}.")):
                raise SyntaxError(reply)
            if "Error" not in self.send(f"timeout {limit} ({tactic}).\nQed."):
                return True
            self.send("Abort All.")
        return False

    def decide(self, goal: Goal, seconds: float) -> Answer:
        deadline = time.monotonic() + seconds
        gap, op = _coq_form(goal.show.gap), goal.show.op
        integrals = list(dict.fromkeys(n for n in gap.walk() if n.op == "integral"))
        if not goal.variables:
            return self.constant(_coq(gap), op, [_coq(n) for n in integrals], deadline)
        if op == "==" or any(n.variables() for n in integrals):
            raise Unsupported("an identity" if op == "==" else "an integral with a parameter")
        wanted = f"{_coq(gap)} <> 0" if op == "!=" else f"0 {op} {_coq(gap)}"
        names, ranges = [f"v_{x}" for x in goal.variables], list(box(goal).values())
        bisect = "".join(f"i_bisect {x}, " for x in names) + f"i_depth {min(50 * len(names), 100)}"
        # Machine floats are fastest, but only `i_prec` keeps exp(0) or sin(0) exact at a tight end.
        options = [f", i_autodiff {x}" for x in names[:2]] + [f", i_taylor {names[0]}, i_degree 8"]
        if len(names) == 1:
            options.append(f", i_autodiff {names[0]}, i_prec 60")
            options.append(f", i_taylor {names[0]}, i_degree 16, i_prec 120")
        else:
            options.append("")
        tactics = ["interval", *(f"interval with ({bisect}{option})" for option in options)]
        intro = "".join(f"integral_intro {_coq(n)} with (i_relwidth 30); " for n in integrals)
        tactics = [f"{intro}intros; {tactic}" for tactic in tactics]
        for part in [[piece] for piece in pieces(ranges[0])] if len(names) == 1 else [ranges]:
            statement = f"forall {' '.join(names)} : R, "
            for x, (lo, hi) in zip(names, part, strict=True):
                statement += f"{_coq(_coq_form(lo))} <= {x} -> " if lo else ""
                statement += f"{x} <= {_coq(_coq_form(hi))} -> " if hi else ""
            if not self.prove(statement + wanted, tactics, deadline):
                return Answer("unknown")
        return Answer("proved", "interval")

    def constant(self, gap: str, op: str, integrals: list[str], deadline: float) -> Answer:
        """Try the relation and its negation, at rising precision."""
        if "<" in op:
            statements = {"proved": f"0 {op} {gap}", "refuted": f"{gap} < 0"}
        else:
            statements = {"proved" if op == "!=" else "refuted": f"{gap} <> 0"}
        tactics = [f"interval with (i_prec {bits})" for bits in (60, 250, 2000)]
        if integrals:  # without `i_prec`, Coq uses machine floats, which are much faster
            tactics = ["integral with (i_fuel 50)"]
            for option in ("12", "38", "54, i_degree 13, i_prec 70"):
                intro = f"with (i_fuel 2000, i_relwidth {option}); "
                intros = "".join(f"integral_intro {term} {intro}" for term in integrals)
                tactics.append(intros + "intros; interval with (i_prec 120)")
        for tactic in tactics:
            for status, statement in statements.items():
                if self.prove(statement, [tactic], deadline):
                    return Answer(status, "interval")
        return Answer("unknown")


_SOLLYA_NATIVE = {
    *("pi", "exp", "log", "log2", "log10", "sqrt", "abs", "floor", "ceil", "erf", "erfc"),
    *(
        "sin",
        "cos",
        "tan",
        "asin",
        "acos",
        "atan",
        "sinh",
        "cosh",
        "tanh",
        "asinh",
        "acosh",
        "atanh",
    ),
}
_SOLLYA_FAR = 1024  # beyond this, an infinite range gets one interval evaluation


def _sollya(node: Node) -> str:
    if node.op == "num":
        return f"({node.value})"
    args = [_sollya(arg) for arg in node.args]
    if node.op in (*ARITHMETIC, "^"):
        return f"({args[0]} {node.op} {args[1]})"
    return {"var": "_x_", "pi": "pi"}.get(node.op) or f"({node.op.replace('neg', '-')}({args[0]}))"


class Sollya:
    """One variable. `checkinfnorm` and `evaluate` prove; `dirtyfindzeros` looks for violations."""

    def __init__(self) -> None:
        self.command = os.environ.get("SOLLYA", "sollya")
        banner = subprocess.run([self.command, "--version"], capture_output=True, text=True).stdout
        self.version = banner.split()[3]

    def run(self, f: str, script: str, bits: int = 200) -> list[str]:
        head = f"verbosity = 0!; roundingwarnings = off!; prec = {bits}!; f = {f};"
        text = f"{head}\n{script}\nquit;\n"
        return subprocess.run([self.command], input=text, capture_output=True, text=True).stdout.split()

    def decide(self, goal: Goal, seconds: float) -> Answer:
        if len(goal.variables) > 1:
            raise Unsupported("several variables")
        f = _sollya(restrict(goal.show.gap, _SOLLYA_NATIVE))
        if not goal.variables:
            return portfolio([partial(self.constant, goal, f, bits) for bits in (200, 4000)], seconds)
        (span,) = box(goal).values()
        attempts = [partial(self.search, goal, f, span)]
        if "<" in goal.show.op:
            attempts += [partial(self.prove, goal, f, span, depth) for depth in (0, 2, 6)]
        return portfolio(attempts, seconds)

    def constant(self, goal: Goal, f: str, bits: int) -> Answer:
        script = "y = evaluate(f, [0]); print(inf(y) > 0, sup(y) < 0, inf(y) == 0 && sup(y) == 0);"
        signs = [s for s, word in zip((1, -1, 0), self.run(f, script, bits), strict=True) if word == "true"]
        if not signs:
            return Answer("unknown")
        true = signs[0] in {"<": (1,), "<=": (0, 1), "==": (0,), "!=": (1, -1)}[goal.show.op]
        return Answer("proved" if true else "refuted", "evaluate")

    def search(self, goal: Goal, f: str, span: Range) -> Answer:
        for limit in (10, 1000, 10**6, 10**12) if None in span else (0,):
            lo, hi = outer(span, limit)
            script = f"""display = dyadic!; points = 501!; I = [{lo}; {hi}];
                for z in dirtyfindzeros(diff(f), I) @ dirtyfindzeros(f, I) do print(z);"""
            found = (re.fullmatch(r"(-?\d+)(?:b(-?\d{1,3}))?", word) for word in self.run(f, script, 120))
            xs = sorted({lo, hi, *(int(m[1]) * Fraction(2) ** int(m[2] or 0) for m in found if m)})
            nudge = (hi - lo) / 10**25
            between = [(a + b) / 2 for a, b in itertools.pairwise(xs)]
            for x in [*xs, *between, lo + nudge, hi - nudge]:
                for value in (x, math.floor(x), math.ceil(x)) if goal.integers else (x,):
                    if (answer := candidate(goal, {goal.variables[0]: Fraction(value)})).decided:
                        return answer
        return Answer("unknown")

    def prove(self, goal: Goal, f: str, span: Range, depth: int) -> Answer:
        """0 <= f <= 2m is |f - m| <= m; a slightly smaller bound makes it strict."""
        op = goal.show.op
        script = f"taylorrecursions = {depth}!; hopitalrecursions = {depth + 2}!; diam = 1b-40!;"
        script += "ok = true;"
        for piece in pieces(span):
            lo, hi = outer(piece, _SOLLYA_FAR)
            for end, tail in zip(piece, (f"[-infty; {lo}]", f"[{hi}; infty]"), strict=True):
                script += "" if end else f"ok = ok && 0 {op} inf(evaluate(f, {tail}));"
            script += f"""I = [{lo}; {hi}];
                if ok && (!(0 {op} inf(evaluate(f, I)))) then {{
                    m = 2^ceil(log2(1 + dirtyinfnorm(f, I)));
                    ok = checkinfnorm(f - m, I, m * (1 - {"1b-180" if op == "<" else "0"}));
                }};"""
        proved = self.run(f, script + "print(ok);") == ["true"]
        return Answer("proved", "checkinfnorm") if proved else Answer("unknown")
