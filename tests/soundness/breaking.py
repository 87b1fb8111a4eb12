"""Breaks the kernel's rules, one small change at a time and in memory, and sees that some test fails.

    python -m tests.soundness.breaking [PATTERN]

The pattern picks mutants by name. It exits with 1 if one survives that harmless.toml does not explain. It needs fork.
"""

import gc
import os
import pickle
import re
import signal
import sys
import tomllib
from collections import Counter
from functools import partial
from importlib import import_module
from pathlib import Path
from time import process_time

import pytest

from lemmacheck.verify.trusted import kernel

from .mutants import live_functions, mutants_of

KERNEL, HERE = Path(kernel.__file__).parent, Path(__file__).parent
TARGETS = [KERNEL / "core.py", *sorted(KERNEL.glob("rules/*.py")), *sorted(KERNEL.glob("reductions/*.py"))]
TARGETS += [KERNEL / "step.py", *(KERNEL.parent / "derivation" / name for name in ("best.py", "conclusion.py"))]
# The inferences and reductions for claims with sorts. As with scalars, normal forms are left to the random tests.
_INFERENCES = ("logic", "scalars", "weighted_sums", "calculus", "limits", "chance/*", "theorems/*")
TARGETS += [KERNEL.parent / "derivation" / "sorted_conclusion.py"]
TARGETS += [
    path
    for name in (*_INFERENCES, "sequent", "deduction", "reductions", "instances/example")
    for path in sorted(KERNEL.parent.glob(f"theories/{name}.py"))
]
_QUICK = ("*rules", "*reductions", "forged_evidence", "implication", "refusals", "subcases")
TESTS = [path for name in _QUICK for path in sorted(HERE.parent.glob(f"verify/trusted/kernel/test_{name}.py"))]
TESTS += sorted(HERE.parent.glob("verify/trusted/theories/**/test_*.py"))
TESTS = [path for path in TESTS if path.stem not in ("test_theorems", "test_evaluation")]  # these are slow
_SECONDS = 10  # of processor time, after which a mutant counts as caught in a loop


def in_a_copy(work):
    """What the work returns in a fork, so that no change and no cached answer outlives it. None if the fork dies."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            with open(writing, "wb") as answer:
                pickle.dump(work(), answer)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as answer:
        data = answer.read()
    os.waitpid(child, 0)
    return pickle.loads(data) if data else None


def _fails(item):
    before = item.session.testsfailed
    item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
    return item.session.testsfailed > before


def _survey(items, paths):
    """For each test: whether it fails, how long it takes, and the lines of those files that it runs."""
    files, found = set(map(str, paths)), []

    def trace(frame, event, _):
        if frame.f_code.co_filename in files:
            lines.add((frame.f_code.co_filename, frame.f_lineno))
            return trace
        return None

    sys.settrace(trace)
    for item in items:
        lines, started = set(), process_time()
        found.append((_fails(item), process_time() - started, lines))
    return found


def _survives(function, code, items):
    function.__code__ = code
    signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS)
    return not any(map(_fails, items))


class Breaker:
    """Takes the place of pytest's loop."""

    def __init__(self, mutants, on_survivor):
        self.mutants, self.on_survivor = mutants, on_survivor

    def pytest_runtest_makereport(self, item, call):
        """With no traceback, which would take longer to lay out than the test took."""
        return pytest.TestReport(
            item.nodeid, item.location, {}, "failed" if call.excinfo else "passed", None, call.when
        )

    def pytest_runtestloop(self, session):
        for slow_to_load in ("z3", "lemmacheck.verify.trusted.kernel.batched.sifting"):
            import_module(slow_to_load)
        live_functions()
        gc.freeze()  # or each fork would copy the whole heap
        surveys = in_a_copy(partial(_survey, session.items, {mutant.path for mutant in self.mutants}))
        tests = sorted(zip(surveys, session.items, strict=True), key=lambda test: test[0][1])
        if session.testsfailed or not tests or any(fails for (fails, _, _), _ in tests):
            pytest.exit(f"failing already: {[item.nodeid for (fails, _, _), item in tests if fails]}")
        for mutant in self.mutants:
            # A mutant that cannot be put in place stops the run here, and is not taken for one that was caught.
            code = mutant.compiled()
            assert code.co_freevars == mutant.target.__code__.co_freevars, mutant.name
            changed = {(str(mutant.path), line) for line in mutant.lines}
            relevant = [item for (_, _, lines), item in tests if lines & changed]
            if in_a_copy(partial(_survives, mutant.target, code, relevant)):
                self.on_survivor(mutant.name)
        return True


def try_all(mutants, tests, on_survivor):
    breaker = Breaker(mutants, on_survivor)
    status = pytest.main(
        ["-p", "no:terminal", "-p", "no:cacheprovider", "-p", "no:logging", "-s", *map(str, tests)], plugins=[breaker]
    )
    if status:
        raise RuntimeError("the tests fail as they are, or a mutant could not be made")


def main(pattern=""):
    mutants = [mutant for path in TARGETS for mutant in mutants_of(path) if re.search(pattern, mutant.name)]
    reasons = tomllib.loads((HERE / "harmless.toml").read_text(encoding="utf-8"))
    harmless = {name: reason for reason, names in reasons.items() for name in names}
    alive = []

    def note(name):
        alive.append(name)
        if name not in harmless:
            print("survived:", name, flush=True)

    try_all(mutants, TESTS, note)
    for name in harmless:
        if re.search(pattern, name) and name not in alive:
            print("need not be listed:", name)
    counts = Counter(harmless.get(name, "unexplained") for name in alive)
    print(f"{len(mutants)} mutants, {len(mutants) - len(alive)} killed; the others: {dict(counts)}")
    return "unexplained" in counts


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
