import signal
import sys
import time

import pytest

from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime, finishes_by, interrupted_at


def spin():
    while True:
        sum(range(100))


@pytest.fixture(params=["timer", "thread"])
def either_platform(request, monkeypatch):
    if request.param == "thread":
        monkeypatch.delattr(signal, "setitimer", raising=False)


@pytest.mark.usefixtures("either_platform")
def test_code_that_ignores_the_clock_is_interrupted():
    with pytest.raises(OutOfTime), interrupted_at(Deadline().within(0.01)):
        spin()


@pytest.mark.usefixtures("either_platform")
def test_waiting_uses_up_the_time_out_but_not_a_budget():
    budget = Deadline().within(0.1)
    with interrupted_at(budget):
        time.sleep(0.25)
    assert budget.left > 0
    with pytest.raises(OutOfTime), interrupted_at(Deadline(time.perf_counter() + 0.01).within(100)):
        while True:
            time.sleep(0.01)


@pytest.mark.usefixtures("either_platform")
def test_an_outer_deadline_outlives_an_inner_one():
    with pytest.raises(OutOfTime), interrupted_at(Deadline().within(0.05)):
        with interrupted_at(Deadline().within(100)):
            pass
        spin()


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_trial_run_is_charged_for_its_work_alone():
    assert finishes_by(lambda: time.sleep(0.2), Deadline().within(0.1))
    budget = Deadline().within(0.1)
    assert not finishes_by(spin, budget)
    assert budget.left < 0.05
