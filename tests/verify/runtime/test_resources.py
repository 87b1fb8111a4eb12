"""Memory and threads: what a worker may take, and inputs that ask for too much before any worker starts."""

import mmap
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from command_line import lemmacheck

from lemmacheck.verify import Claim, InputError, Paper, check
from lemmacheck.verify.run.sources import from_paper
from lemmacheck.verify.runtime.workers import workers

CAP = 0.25  # GB
MEGABYTE = 1 << 20
KEPT = []


def hold(megabytes, seconds):
    KEPT.append(b"x" * (megabytes * MEGABYTE))
    time.sleep(seconds)
    return 1


def hold_in_a_child():
    return subprocess.call([sys.executable, "-c", "import time; held = b'x' * (300 << 20); time.sleep(60)"])


def results(*codes, **options):
    claims = [Claim(str(k), show="n > 0", computed={"n": code}) for k, code in enumerate(codes)]
    return check(claims, jobs=1, memory=CAP, timeout=60, **options).claims


def test_past_the_cap_a_claim_is_unknown_and_the_others_go_on():
    *stopped, refused, last = results(lambda: hold(300, 60), hold_in_a_child, lambda: len(bytes(1 << 60)), lambda: 1)
    assert [(each.verdict, "more than 0.25 GB" in each.reason) for each in stopped] == [("unknown", True)] * 2
    assert (refused.verdict, last.verdict) == ("unknown", "proved")


def test_the_cap_holds_on_an_executor():
    def greedy():
        held = b"x" * (300 << 20)
        return time.sleep(60) or len(held)

    with ThreadPoolExecutor(1) as executor:
        assert "more than 0.25 GB" in results(greedy, executor=executor)[0].reason


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only there")
def test_a_claim_does_not_pay_for_address_space_its_parent_or_an_earlier_claim():
    def reserve():
        with mmap.mmap(-1, 3 << 30, flags=mmap.MAP_PRIVATE):
            return hold(0, 0.5)

    assert [each.verdict for each in results(*[lambda: hold(150, 1)] * 2)] == ["proved"] * 2
    hold(300, 0)
    try:
        assert results(reserve)[0].verdict == "proved"
    finally:
        KEPT.clear()


def test_the_command_line_sets_the_cap(tmp_path):
    (tmp_path / "c.py").write_text(
        "import time; from lemmacheck.verify import Claim\n"
        "c = Claim('c', show='n > 0', computed={'n': lambda: [b'x' * (120 << 20), time.sleep(60)]})"
    )
    assert "more than 0.1 GB" in lemmacheck(tmp_path, "check", "c.py", "--memory", "0.1").stdout


@pytest.mark.parametrize("stated", ["0", "-1", "nan", "lots"])
def test_a_cap_that_makes_no_sense(monkeypatch, stated):
    monkeypatch.setenv("LEMMACHECK_MEMORY", stated)
    with pytest.raises(InputError, match="LEMMACHECK_MEMORY must be a positive number"):
        check(Claim("c", show="1 < 2"))


def pool_sizes(_):
    import scipy.linalg  # noqa: F401
    from threadpoolctl import threadpool_info

    return {pool["num_threads"] for pool in threadpool_info()}, os.environ["OMP_NUM_THREADS"]


def test_a_worker_computes_in_one_thread(monkeypatch):
    import numpy  # noqa: F401

    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    with workers(1, None) as pool:
        assert pool.submit(pool_sizes, seconds=60).result() == ({1}, "1")


def sweep(key, **fields):
    return Claim(key, show="n > 0", sweep={"n": "1..10000"}, **fields)


@pytest.mark.parametrize(
    ("claims", "complaint"),
    [
        ([sweep("a"), sweep("b", uses="a")], r"claims\.b\.uses: .*1,000,000 pairs"),
        ([sweep("a"), *(Claim(f"b{k}", show="1 < 2", uses="a") for k in range(101))], "1,000,000 pairs"),
        ([sweep(f"a{k}") for k in range(1000)], r"claims\.a10\.sweep: .*100,000 points in all"),
    ],
)
def test_sweeps_are_counted_before_they_are_written_out(claims, complaint):
    with pytest.raises(InputError, match=complaint):
        from_paper(Paper(claims))
