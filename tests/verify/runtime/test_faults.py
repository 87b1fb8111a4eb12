"""Signals, dying workers and failing disks: no process is left, and no record is half written or wrong."""

import os
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from command_line import COMMAND, environment, lemmacheck

from lemmacheck.reports import storage
from lemmacheck.reports.record import ClaimResult, Record
from lemmacheck.verify import Claim, check, prove
from lemmacheck.verify.runtime import cache
from lemmacheck.verify.runtime.standby import standby_worker
from lemmacheck.verify.runtime.workers import workers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")

# The worker is deaf to Python's signal handlers, as inside FLINT, and has a child of its own.
STUCK = """
import ctypes, subprocess, sys
from lemmacheck.verify import Claim

def stuck():
    subprocess.Popen(["sleep", "600"])
    print("stuck", file=sys.stderr, flush=True)
    ctypes.PyDLL(None).sleep(600)

claims = [Claim("quick", show="1 < 2"), Claim("slow", show="n > 0", computed={"n": stuck})]
"""


@pytest.mark.parametrize(
    ("send", "signals", "code", "spawn"),
    [
        (os.killpg, [signal.SIGINT], 130, ""),
        (os.kill, [signal.SIGINT] * 50, 130, ""),
        (os.kill, [signal.SIGTERM], 143, "1"),
        (os.kill, [signal.SIGKILL], -9, ""),
        (os.kill, [signal.SIGKILL], -9, "1"),
    ],
    ids=["Ctrl-C", "Ctrl-C held down", "cancelled", "killed", "killed, spawned"],
)
def test_a_signal_leaves_no_process(tmp_path, send, signals, code, spawn):
    (tmp_path / "stuck.py").write_text(STUCK)
    command = [*COMMAND, "check", "stuck.py", "--timeout", "500", "--jobs", "1"]
    command += ["--json", "r.json", "--markdown", "r.md", "--save-baseline", "b.json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment(LEMMACHECK_SPAWN=spawn), process_group=0, **pipes
    ) as run:
        assert run.stderr.readline() == b"stuck\n"
        for number in signals:
            send(run.pid, number)
            time.sleep(0.001)
        # The pipes end only when every process that holds them has.
        _, log = run.communicate(timeout=60)
    assert (run.returncode, b"Traceback" in log) == (code, False)
    assert not (tmp_path / "b.json").exists()
    if code > 0:
        record = storage.load(tmp_path / "r.json")
        assert [(claim.id, claim.verdict) for claim in record.claims] == [("quick", "proved")]
        assert not record.passed
        assert "Interrupted" in (tmp_path / "r.md").read_text()


class Unsendable(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def raise_unsendable():
    raise Unsendable(1, 2)


def test_a_failing_worker_costs_one_claim():
    faults = {
        "killed, perhaps for lack of memory": lambda: os.kill(os.getpid(), signal.SIGKILL),
        "died with exit code 3": lambda: os._exit(3),
        "SystemExit: 4": lambda: sys.exit(4),
        "Unsendable: 1 and 2": raise_unsendable,
    }
    claims = [Claim(reason, show="n > 0", computed={"n": code}) for reason, code in faults.items()]
    *failed, last = check([*claims, Claim("last", show="1 < 2")], jobs=2).claims
    assert [(result.verdict, result.id in result.reason) for result in failed] == [("error", True)] * len(faults)
    assert last.verdict == "proved"


def own_pid(_):
    return os.getpid()


def test_a_worker_killed_while_idle_costs_nothing():
    with workers(1, None) as pool:
        first = pool.submit(own_pid, seconds=60).result()
        os.kill(first, signal.SIGKILL)
        assert pool.submit(own_pid, seconds=60).result() not in (first, os.getpid())


def test_a_dying_worker_spares_its_neighbour():
    with workers(2, None) as pool:
        neighbour, dying = pool.submit(nap, seconds=60), pool.submit(die, seconds=60)
        assert (type(dying.exception()), neighbour.result()) == (ChildProcessError, "rested")


def nap(_):
    time.sleep(0.3)
    return "rested"


def die(_):
    os._exit(1)


def interrupt_the_parent(_):
    time.sleep(0.3)  # until the parent waits; Python sees a signal that comes just before a read only after it
    os.kill(os.getppid(), signal.SIGINT)
    time.sleep(600)


def test_an_interrupted_check_hands_over_what_was_finished():
    slow = Claim("slow", show="n > 0", computed={"n": lambda: interrupt_the_parent(None)})
    with pytest.raises(KeyboardInterrupt) as raised:
        check([Claim("quick", show="1 < 2"), slow], jobs=1)
    assert ([result.id for result in raised.value.record.claims], raised.value.record.unfinished) == (["quick"], 1)


def test_the_standby_worker_never_answers_an_earlier_question():
    with pytest.raises(KeyboardInterrupt), standby_worker() as worker:
        worker.submit(interrupt_the_parent, seconds=60)
    with ThreadPoolExecutor(2) as threads:
        results = threads.map(lambda k: prove(f"x^2 + {k} > 0"), range(-3, 4))
    assert [result.verdict for result in results] == ["refuted"] * 4 + ["proved"] * 3


def with_certificate(filling, note=""):
    return Record(
        claims=[ClaimResult(id=filling, verdict="proved", seconds=0, note=note, certificate={filling: [0] * 9000})]
    )


def test_a_full_disk_leaves_the_old_record(tmp_path):
    storage.save(old := with_certificate("old"), path := tmp_path / "r.json")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            storage.save(with_certificate("new", note="n" * 40_000), path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (list(tmp_path.iterdir()), storage.load(path)) == ([path], old)


def test_one_output_that_fails_spares_the_others(tmp_path):
    (tmp_path / "c.toml").write_text('[claims.a]\nshow = "1 < 2"')
    command = [*COMMAND, "check", "c.toml", "--json", "/dev/full", "--junit", "r.xml"]
    with open("/dev/full", "w") as log:
        done = subprocess.run(command, cwd=tmp_path, env=environment(), stdout=log, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "error: /dev/full could not be written: No space left on device\n")
    assert 'name="a"' in (tmp_path / "r.xml").read_text()


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-1], lambda data: b"[" * 100_000, lambda data: data.replace(b'"7"', b'"3"')],
    ids=["emptied", "cut short", "nested", "one bit of a computed value"],
)
def test_a_damaged_cache_changes_no_verdict(tmp_path, monkeypatch, damage):
    monkeypatch.setattr(cache, "_WORTH_CACHING", -1)
    claim = Claim("c", show="n <= 5", computed={"n": lambda: 7}, inputs=())
    assert check(claim, cache=tmp_path).claims[0].verdict == "refuted"
    before = {file: file.read_bytes() for file in tmp_path.glob("*.entry")}
    assert any(damage(data) != data for data in before.values())
    for file, data in before.items():
        file.write_bytes(damage(data))
    assert check(claim, cache=tmp_path).claims[0].verdict == "refuted"


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / ".lemmacheck_cache").touch()
    (tmp_path / "c.toml").write_text('[claims.a]\nshow = "sin(x) <= x"\ngiven = "x >= 0"')
    assert lemmacheck(tmp_path, "check", "c.toml").returncode == 0
