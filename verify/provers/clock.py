"""Stopping a search on time."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class OutOfTime(BaseException):
    """Not an Exception, so that no handler on the way mistakes it for a failed step."""


def _ring(*_: object) -> None:
    raise OutOfTime


@contextmanager
def interrupted_at(deadline: float) -> Iterator[None]:
    """Interrupts code that does not watch the clock itself, where the platform can. It is the runner, by killing the
    worker, that makes the limit hard."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    handler, started = signal.signal(signal.SIGALRM, _ring), perf_counter()
    # It repeats, since an exception raised inside a finaliser is dropped.
    outer, _ = signal.setitimer(signal.ITIMER_REAL, min(max(deadline - started, 0) + 0.02, 1e8), 0.2)
    hook, sys.unraisablehook = sys.unraisablehook, lambda dropped: dropped.exc_type is OutOfTime or hook(dropped)
    try:
        yield
    finally:
        sys.unraisablehook = hook
        signal.setitimer(signal.ITIMER_REAL, max(outer - (perf_counter() - started), 1e-3) if outer else 0, 0.2)
        signal.signal(signal.SIGALRM, handler)
