"""Any executor gives the record that the local workers give, with the same hard time-outs."""

import json
import multiprocessing
import socket
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from command_line import lemmacheck
from msgspec.structs import replace

from lemmacheck.verify import check

SCRIPT = """
import os, signal, time
from pathlib import Path
from lemmacheck.verify import Claim

def stuck():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
    time.sleep(600)

def chatty():
    print("noise", flush=True)
    return 3

claims = [
    Claim("lemma", show="sin(x) <= x", given="x >= 0"),
    Claim("user", show="sin(x) <= x + 1", given="x >= 0", uses="lemma"),
    Claim("false", show="x^2 > 0", expect="refuted"),
    Claim("stuck", show="n > 0", computed={"n": stuck}, timeout=0.2, expect="unknown"),
    Claim("dies", show="n > 0", computed={"n": lambda: os._exit(7)}, expect="error"),
    Claim("raises", show="n > 0", computed={"n": lambda: 1 // 0}, expect="error"),
    Claim("after", show="n > 2", computed={"n": chatty}),
]
"""
KILLER = """
def kill_the_worker():
    mark = Path(MARK)
    if not mark.exists():
        mark.touch()
        worker = os.getppid()
        assert worker in WORKERS
        os.kill(worker, signal.SIGKILL)
        time.sleep(1)
    return 1

claims.append(Claim("survivor", show="n == 1", computed={"n": kill_the_worker}))
"""


def comparable(record):
    return [replace(result, seconds=0, reason="" if result.id == "dies" else result.reason) for result in record.claims]


@pytest.mark.parametrize("kind", ["threads", "processes"])
def test_an_executor_gives_the_same_record(kind, tmp_path):
    (path := tmp_path / f"claims_on_{kind}.py").write_text(SCRIPT)
    spawn = multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(1) if kind == "threads" else ProcessPoolExecutor(1, mp_context=spawn) as executor:
        record = check(path, executor=executor)
    assert [result.id for result in record.claims if not result.passed] == []
    assert comparable(record) == comparable(check(path, jobs=2))


def test_an_executor_that_has_shut_down(tmp_path):
    (path := tmp_path / "c.toml").write_text('[claims.a]\nshow = "1 < 2"')
    with ThreadPoolExecutor(1) as executor:
        pass
    assert check(path, executor=executor).claims[0].verdict == "error"


def test_dask_with_a_worker_killed_midway(tmp_path):
    distributed = pytest.importorskip("distributed")
    with ExitStack() as stack:
        cluster = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_port=0)
        address = stack.enter_context(cluster).scheduler_address
        start = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1", "--nthreads", "1"]
        start += ["--no-nanny", "--no-dashboard", "--local-directory", str(tmp_path)]
        workers = [stack.enter_context(subprocess.Popen(start, stderr=subprocess.DEVNULL)) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        stack.enter_context(distributed.Client(address)).wait_for_workers(2, timeout=100)
        names = f"MARK, WORKERS = {str(tmp_path / 'mark')!r}, {[worker.pid for worker in workers]}\n"
        (tmp_path / "work.py").write_text(SCRIPT + names + KILLER)
        done = lemmacheck(tmp_path, "check", "work.py", "--scheduler", address, "--json", "dask.json", "--no-cache")
        assert done.returncode == 0, done.stdout + done.stderr
        assert sorted(worker.poll() or 0 for worker in workers) == [-9, 0]
    assert lemmacheck(tmp_path, "check", "work.py", "--json", "local.json", "--no-cache").returncode == 0
    remote, local = (json.loads((tmp_path / name).read_text()) for name in ("dask.json", "local.json"))
    for claim in (*remote["claims"], *local["claims"]):
        claim.update(seconds=0, reason="" if claim["id"] == "dies" else claim["reason"])
    assert remote == local


def test_no_scheduler(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    from lemmacheck.verify import InputError
    from lemmacheck.verify.runtime import remote

    monkeypatch.setattr(remote, "_CONNECTING_SECONDS", 0.2)
    # A port of our own, on which nothing listens.
    with socket.socket() as held, pytest.raises(InputError, match="no scheduler answers"):
        held.bind(("127.0.0.1", 0))
        with remote.dask_workers(f"tcp://127.0.0.1:{held.getsockname()[1]}"):
            pass
