"""Stopping a search on time.

A claim's time-out is on the wall clock. The budgets inside it count processor time, so that on a busy machine the
search takes the same course, only more slowly.
"""

from __future__ import annotations

import _thread
import contextlib
import math
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter, thread_time
from types import FrameType
from typing import NamedTuple

_GRACE = 0.02  # for code that watches the clock to stop by itself
_RINGS_EVERY = 0.05  # an exception raised inside a finaliser is dropped, so one ring is not enough
_LONGEST_TIMER = 1e8
_correction = 0.0  # work done in copies of this process, less the work of loading libraries


class OutOfTime(BaseException):
    """Not an Exception, so that no handler on the way mistakes it for a failed step."""


def worked() -> float:
    """Seconds of processor time that the search has had."""
    return thread_time() + _correction


@contextlib.contextmanager
def off_the_clock() -> Iterator[None]:
    """For loading a library, which would use up the budget of whichever method needs it first."""
    global _correction
    started = thread_time()
    try:
        yield
    finally:
        _correction -= thread_time() - started


class Deadline(NamedTuple):
    """It has passed once either clock says so."""

    wall: float = math.inf  # by perf_counter
    work: float = math.inf  # by worked

    @staticmethod
    def of(deadline: Deadline | float) -> Deadline:
        return deadline if isinstance(deadline, Deadline) else Deadline(deadline)

    @property
    def left(self) -> float:
        return min(self.wall - perf_counter(), self.work - worked())

    def check(self) -> None:
        if self.left < 0:
            raise OutOfTime

    def within(self, seconds: float = math.inf, share: float = 1) -> Deadline:
        """After that much work, or that share of what is left."""
        now, done = perf_counter(), worked()
        return Deadline(
            min(self.wall, now + share * (self.wall - now)),
            min(self.work, done + seconds, done + share * (self.work - done)),
        )


def _ring(deadline: Deadline, _: int, frame: FrameType | None) -> None:
    """Waits for the next ring inside code that would be left broken for later claims."""
    if deadline.left > -_GRACE or (frame is not None and frame.f_code.co_filename in (__file__, contextlib.__file__)):
        return
    for caller, _line in traceback.walk_stack(frame):
        if caller.f_globals.get("__name__", "").partition(".")[0] in ("importlib", "threading", "z3"):
            return
    raise OutOfTime


@contextlib.contextmanager
def _rung_by_timer(alarm: int, seconds: float) -> Iterator[None]:
    started = perf_counter()
    outer, _ = signal.setitimer(signal.ITIMER_REAL, seconds, _RINGS_EVERY)
    try:
        yield
    finally:
        signal.setitimer(
            signal.ITIMER_REAL, max(outer - (perf_counter() - started), 1e-3) if outer else 0, _RINGS_EVERY
        )


@contextlib.contextmanager
def _rung_by_thread(alarm: int, seconds: float) -> Iterator[None]:
    """Windows has no timer that sends a signal."""
    done = threading.Event()

    def keep_ringing() -> None:
        pause = min(seconds, threading.TIMEOUT_MAX)
        while not done.wait(pause):
            _thread.interrupt_main(signal.Signals(alarm))
            pause = _RINGS_EVERY

    ringer = threading.Thread(target=keep_ringing, daemon=True)
    ringer.start()
    try:
        yield
    finally:
        done.set()
        ringer.join()


@contextlib.contextmanager
def interrupted_at(deadline: Deadline | float) -> Iterator[None]:
    """Interrupts Python code that does not watch the clock itself. It is the runner, by killing the worker, that makes
    the limit hard."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    deadline = Deadline.of(deadline)
    alarm, rung = (
        (signal.SIGALRM, _rung_by_timer) if hasattr(signal, "setitimer") else (signal.SIGABRT, _rung_by_thread)
    )
    handler = signal.getsignal(alarm)
    if isinstance(handler, partial) and handler.func is _ring:
        deadline = Deadline(*map(min, deadline, handler.args[0]))
    signal.signal(alarm, partial(_ring, deadline))
    hook, sys.unraisablehook = sys.unraisablehook, lambda dropped: dropped.exc_type is OutOfTime or hook(dropped)
    try:
        with rung(alarm, min(max(deadline.left, 0) + _GRACE, _LONGEST_TIMER)):
            yield
    finally:
        sys.unraisablehook = hook
        signal.signal(alarm, handler)


def finishes_by(work: Callable[[], object], deadline: Deadline) -> bool | None:
    """A trial in a copy of this process, for native code that cannot be interrupted. None where there is no fork."""
    global _correction
    if sys.platform != "linux":
        return None
    timers = (
        (signal.SIGALRM, signal.ITIMER_REAL, deadline.wall - perf_counter()),
        (signal.SIGPROF, signal.ITIMER_PROF, deadline.work - worked()),
    )
    child = os.fork()
    if child == 0:
        try:
            for alarm, timer, seconds in timers:
                signal.signal(alarm, signal.SIG_DFL)
                signal.setitimer(timer, min(max(seconds, 1e-3), _LONGEST_TIMER))
            work()
        finally:
            os._exit(0)
    _, status, usage = os.wait4(child, 0)
    _correction += usage.ru_utime + usage.ru_stime
    return status == 0
