"""Input that is too large is refused at once, and input that is only extreme does no harm to the run."""

import json
import subprocess
import sys
from itertools import pairwise
from string import ascii_lowercase

import pytest
from command_line import COMMAND, environment

from lemmacheck.verify import Claim, InputError, Paper, prove
from lemmacheck.verify.run.sources import from_file
from lemmacheck.verify.trusted.claims.parse import read_paper

ON = "% lemmacheck: check\n"
NORMAL = "X ~ normal(0, 1)"


def nested(pattern, depth, core="x"):
    before, after = pattern.split("#")
    return before * depth + core + after * depth


def doubling(heading, body, first, count=40):
    """Definitions of which each uses the one before twice."""
    return {heading.replace("#", "0"): first} | {
        heading.replace("#", str(k + 1)): body.replace("#", str(k)) for k in range(count)
    }


def read(show, given=(), define=None):
    return read_paper(Paper([Claim("c", show=show, given=given)], define=define or {}))


@pytest.mark.parametrize(
    "show",
    [
        nested("(1 + x^2*#)", 199) + " > 0",
        "$" + nested(r"\frac{1}{1 + #}", 60) + " > 0$",
        "$" + nested(r"\left(1 + #\right)^2", 60) + " > 0$",
        "$" + nested(r"\lvert 1 + \sqrt{#} \rvert", 30) + " > 0$",
        " + ".join([nested("(x + 2*#)", 50)] * 1000) + " > 0",
        "1e49999 > 0." + "3" * 49_000,
    ],
    ids=lambda show: show[:20],
)
def test_within_the_limits(show):
    assert read(show)[0].show.op == "chain"


def test_a_deep_formula_gets_its_verdict():
    assert prove(nested("(1 + x^2*#)", 150, "1") + " >= 1").verdict == "proved"


@pytest.mark.parametrize(
    ("show", "given", "define", "phrase"),
    [
        ("x+" * 1_000_000 + "x > 0", (), {}, "longer than"),
        ("$" + "x+" * 1_000_000 + "x > 0$", (), {}, "longer than"),
        (nested("(#)", 500_000), (), {}, "nest"),
        (nested("⌊#⌋", 201), (), {}, "nest"),
        *((part * 900 + "x > 0", (), {}, "nests") for part in ("-", "x^", "x/", "not ")),
        ("$" + nested(r"\sqrt{#}", 1000) + "$", (), {}, "nests"),
        ("$" + nested(r"\cot(#)", 50) + "$", (), {}, "too long"),
        ("$" + r"\$" * 200_000, (), {}, "not closed"),
        ("1e999999999 > 0", (), {}, "digits"),
        ("x > 0", "x > 1e-999999999", {}, "digits"),
        (" + ".join(f"{k}e49990" for k in range(100)) + " > 0", (), {}, "parts"),
        ("a" * 101 + " > 0", (), {}, "100 characters"),
        (" + ".join(f"x{k}" for k in range(1001)) + " > 0", (), {}, "variables"),
        ("f40(x) > 0", (), doubling("f#(x)", "f#(x + 1) + f#(2*x)", "x^2"), "uses of definitions"),
        ("f40(x) > 0", (), doubling("f#(x)", "f#(f#(x))", "x^2"), "nests"),
        ("a500 > 0", (), doubling("a#", "a# + 1", "x", 500), "nests"),
        ("norm(v) > 0", "v in R^1000000000000", {}, "a size must be"),
        (
            nested("sum(v[k] + #, k, 1, 64)", 1, "sum(sum(v[i]*v[j]*k, i, 1, 64), j, 1, 64)") + " > 0",
            "v in R^64",
            {},
            "written",
        ),
        ("E[X*a40] > 0", NORMAL, doubling("a#", "piecewise(a#, a# > 0, 1)", "log(t)"), "too large"),
        (f"E[X*{nested('diff(#, t)', 60, 'exp(t)/t')}] > 0", NORMAL, {}, "derivatives"),
        (
            f"E[exp({' + '.join(f'{2**k}*X{k}' for k in range(40))})] > 0",
            [f"X{k} ~ rademacher" for k in range(40)],
            {},
            "too large",
        ),
    ],
    ids=lambda value: ascii(value)[:16],
)
def test_past_the_limits(show, given, define, phrase):
    with pytest.raises(InputError, match=phrase) as refusal:
        read(show, given, define)
    assert len(str(refusal.value)) < 500


def laughs(first):
    names = [f"\\m{a}{b}" for a in "ab" for b in ascii_lowercase]
    steps = "".join(f"\\def{name}{{{before}{before}}}" for before, name in pairwise(names))
    return f"\\def{names[0]}{{{first}}}{steps}{ON}\\[ {names[-1]} x > 0 \\]"


@pytest.mark.parametrize(
    ("source", "phrase"),
    [
        (laughs("x"), "without end"),
        (laughs(""), "without end"),
        (r"\def\a#1{\a{#1#1}}" + ON + r"\[ \a x > 0 \]", "without end"),
        (ON + r"\[" + nested(r"\frac1{#}", 2000) + r"> 0 \]", "nests"),
        (ON + r"\begin{align} x" + "&< x \\\\\n" * 1000 + r"\end{align}", "1,000 rows"),
        (r"\input{empty}" * 1000, "1,000 files"),
        (r"\input{" + "a" * 300 + "}", "there is no file"),
    ],
    ids=lambda value: value[:16],
)
def test_a_document_past_the_limits(tmp_path, source, phrase):
    (tmp_path / "empty.tex").touch()
    (tmp_path / "paper.tex").write_text(source)
    with pytest.raises(InputError, match=phrase):
        from_file(tmp_path / "paper.tex")


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ("timeout = " + "9" * 400, "positive number"),
        ("constant = { C = 0x" + "f" * 100_000 + " }", "too long"),
        ("constant = { C = 1e999999999 }", "digits"),
        (f"sweep = {{ x = {['1..9999'] * 10_000} }}", "10,000 points"),
    ],
    ids=lambda value: value[:18],
)
def test_a_value_past_the_limits(tmp_path, line, phrase):
    (tmp_path / "claims.toml").write_text(f'[claims.a]\nshow = "x < C"\n{line}\n')
    with pytest.raises(InputError, match=phrase):
        from_file(tmp_path / "claims.toml")


def test_a_file_past_the_limit(tmp_path):
    with open(tmp_path / "claims.toml", "wb") as file:
        file.truncate(65 << 20)
    with pytest.raises(InputError, match="64 MB"):
        from_file(tmp_path / "claims.toml")


@pytest.mark.parametrize(
    "command",
    [
        r"\frac",
        r"\theta",
        r"\nu",
        r"\rho",
        r"\beta",
        r"\tan",
        r"\tanh",
        r"\tfrac",
        r"\text",
        r"\ne",
        r"\neq",
        r"\notin",
        r"\rfloor",
        r"\rVert",
        r"\bar",
        r"\bigl",
        r"\forall",
    ],
)
def test_latex_in_double_quotes(tmp_path, command):
    (tmp_path / "claims.toml").write_text(f'[claims.a]\nshow = "$0 < y {command} x$"\n')
    with pytest.raises(InputError, match=rf"claims.toml:2:16: the start of \{command} was read as a control character"):
        from_file(tmp_path / "claims.toml")


@pytest.mark.parametrize("show", ["$\varepsilon > 0$", "$\alpha > 0$"])
def test_latex_in_a_python_string_that_is_not_raw(show):
    with pytest.raises(InputError, match="raw string"):
        read(show)


def test_line_ends_and_tabs_are_white_space():
    assert read("1 +\ne^x\n\t+\tanswer >\n0")[0].show.op == "chain"


EXTREME = {
    "tower": 'show = "9^9^9^9 > 0"',
    "factorial": 'show = "factorial(10^12) > binomial(10^12, 10^6)"',
    "witness": 'show = "x < 5"\nwitness = { x = "9^9^9^9" }',
    "constant": 'show = "sin(x) <= C"\nconstant = { C = "10^10^10" }',
    "sweep": 'show = "x > 0"\nsweep = { x = ["9^9^9^9"] }',
    "given": 'given = "x > factorial(10^12)"\nshow = "x > 0"',
    "sum": 'show = "sum(1/k, k, 1, 10^100) > 1"',
    "power": 'given = "x > 1"\nshow = "(x + 1)^(10^30) > x^1000000000"',
    "derivative": f'show = "{nested("diff(#, t)", 100, "exp(sin(t))")} < 10^1000"',
}


def capped(folder, *arguments):
    def cap():
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))

    options = {"cwd": folder, "env": environment(OMP_NUM_THREADS="1"), "timeout": 300, "preexec_fn": cap}
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, **options)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_extreme_claims_under_a_cap_on_memory(tmp_path):
    claims = "".join(f"[claims.{key}]\n{body}\ntimeout = 1\n" for key, body in EXTREME.items())
    (tmp_path / "claims.toml").write_text(claims + '[claims.last]\nshow = "1 < 2"\n')
    done = capped(tmp_path, "check", "claims.toml", "--jobs", "1", "--no-cache", "--json", "results.json")
    verdicts = {
        claim["id"]: claim["verdict"] for claim in json.loads((tmp_path / "results.json").read_text())["claims"]
    }
    assert (done.returncode, verdicts.pop("last"), len(verdicts)) == (1, "proved", len(EXTREME))
    assert verdicts.pop("witness") in ("refuted", "unknown")
    assert set(verdicts.values()) <= {"proved", "unknown"}


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (["eval", "9^9^9^9"], "could not be"),
        (["eval", "factorial(10^12)", "--digits", "3"], "1.40e11565705518103"),
        (["eval", "1e999999999"], "50,000 digits"),
        (["sharpen", "x <= C + 9^9^9^9", "--constant", "C", "--given", "0 < x < 1", "--timeout", "1"], ""),
    ],
    ids=lambda value: " ".join(value[:2]) if isinstance(value, list) else "",
)
def test_extreme_values_under_a_cap_on_memory(tmp_path, arguments, printed):
    done = capped(tmp_path, *arguments)
    assert done.returncode in (0, 1, 2) and "Traceback" not in done.stderr
    assert printed in done.stdout + done.stderr
