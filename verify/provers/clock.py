"""Stopping a search on time."""

import contextlib
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from importlib import import_module
from time import perf_counter
from types import FrameType


class OutOfTime(BaseException):
    """Not an Exception, so that no handler on the way mistakes it for a failed step."""


def _ring(_: int, frame: FrameType | None) -> None:
    """Waits for the next ring inside code that would be left broken for later claims."""
    if frame is not None and frame.f_code.co_filename in (__file__, contextlib.__file__):
        return
    for caller, _line in traceback.walk_stack(frame):
        if caller.f_globals.get("__name__", "").partition(".")[0] in ("importlib", "z3"):
            return
    raise OutOfTime


@contextlib.contextmanager
def interrupted_at(deadline: float) -> Iterator[None]:
    """Interrupts code that does not watch the clock itself, where the platform can. It is the runner, by killing the
    worker, that makes the limit hard."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    handler, started = signal.signal(signal.SIGALRM, _ring), perf_counter()
    # It repeats, since an exception raised inside a finaliser is dropped.
    outer, _ = signal.setitimer(signal.ITIMER_REAL, min(max(deadline - started, 0) + 0.02, 1e8), 0.05)
    hook, sys.unraisablehook = sys.unraisablehook, lambda dropped: dropped.exc_type is OutOfTime or hook(dropped)
    try:
        yield
    finally:
        sys.unraisablehook = hook
        signal.setitimer(signal.ITIMER_REAL, max(outer - (perf_counter() - started), 1e-3) if outer else 0, 0.05)
        signal.signal(signal.SIGALRM, handler)


def finishes_within(work: Callable[[], object], seconds: float, needs: str) -> bool:
    """A trial run in a copy of this process, for native code that cannot be interrupted. True where there is no fork.

    `needs` is a module to load first, so that every copy has it.
    """
    if sys.platform != "linux":
        return True
    import_module(needs)
    child = os.fork()
    if child == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, max(seconds, 1e-3))
            work()
        finally:
            os._exit(0)
    return os.waitpid(child, 0)[1] == 0
