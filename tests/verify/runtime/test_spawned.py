"""Every entry works where processes are spawned, as on macOS and Windows, and needs no `__main__` guard there."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from command_line import environment, lemmacheck

from lemmacheck.verify.runtime.workers import can_fork

EXAMPLES = Path(__file__).parents[3] / "examples"
SPAWN = {"LEMMACHECK_SPAWN": "1"}
CLAIMS = """
from lemmacheck.verify import Claim
import neighbour

print("loaded")
def double(k):
    return neighbour.TWO * k

claims = [Claim("named", show="n == 2*k", computed={"n": double}, sweep={"k": [1, 2]})]
"""
SCRIPT = """
import threading
import sympy
from lemmacheck.verify import Claim, check, evaluate, prove, sharpen

def closure(k):
    return lambda: print("noise") or k

lock = threading.Lock()
claims = [Claim("closure", show="n == 3", computed={"n": closure(3)})]
claims += [Claim("unsendable", show="n == 0", computed={"n": lambda: int(lock.locked())})]
claims += [Claim("sympy", show=sympy.Symbol("x") ** 2 >= 0, uses="closure")]
print(*(result.verdict for result in check(claims, jobs=1).claims))
print(prove("x^2 > 0").witness, sharpen("x <= C", "C", "x <= 2").best.upper, evaluate("pi", digits=3).digits)
"""


def python(folder, *arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, env=environment(**SPAWN), capture_output=True, text=True, timeout=120)


def test_the_commands(tmp_path):
    (folder := tmp_path / "δ and space").mkdir()
    (folder / "claims.py").write_text(CLAIMS)
    (folder / "neighbour.py").write_text("TWO = 2")
    (folder / "paper.tex").write_text("% lemmacheck\n\\[ 1 < 2 \\]")
    (tmp_path / "sample.csv").write_text("a,b,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n")
    files = [folder / "claims.py", folder / "paper.tex", EXAMPLES / "network" / "claims.toml"]
    done = lemmacheck(tmp_path, "check", *files, "--jobs", "1", "--timeout", "100", "--json", "r.json", **SPAWN)
    assert (done.returncode, (done.stdout + done.stderr).count("loaded")) == (0, 1), done.stdout + done.stderr
    assert " 0 rejected, 0 without" in lemmacheck(tmp_path, "replay", "r.json", **SPAWN).stdout
    assert "y = a*b" in lemmacheck(tmp_path, "template", "sample.csv", "--field", "gf2", **SPAWN).stdout


def test_a_script(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = python(tmp_path, "script.py")
    assert (done.stdout, done.stderr) == ("proved error proved\n{'x': '0'} 2 3.14\n", "noise\n")


def test_pytest(tmp_path):
    (tmp_path / "claims.toml").write_text('[claims.a]\nshow = "1 < 2"\nuses = "b"\n[claims.b]\nshow = "2 < 1"')
    assert "1 failed, 1 passed" in python(tmp_path, "-m", "pytest", "-p", "no:hypothesispytest").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="nothing is forked elsewhere")
@pytest.mark.parametrize(
    ("build", "is_touched", "trains", "expected"),
    [(None, False, True, True), ("12", False, False, True), ("12", False, True, False), ("12", True, False, False)],
)
def test_work_that_may_need_cuda_is_not_forked(monkeypatch, build, is_touched, trains, expected):
    torch = SimpleNamespace(
        version=SimpleNamespace(cuda=build), cuda=SimpleNamespace(is_initialized=lambda: is_touched)
    )
    monkeypatch.setitem(sys.modules, "torch", torch)
    monkeypatch.delenv("LEMMACHECK_SPAWN", raising=False)
    assert can_fork(trains=trains) == expected
