"""Processes that outlive their tasks, and that are killed when one overruns."""

import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar

import pebble

T = TypeVar("T")
GRACE_SECONDS = 1.0  # past a time-out, for a worker to stop by itself and say how far it got
_shared: list[Any] = []


def prepare_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The pool's own handler is Python code, which cannot run until a long call into FLINT returns.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.setrecursionlimit(20_000)
    sys.set_int_max_str_digits(0)


def _start(shared: object) -> None:
    prepare_process()
    _shared[:] = [shared]


def _call(function: Callable[..., T], *args: object) -> T:
    return function(_shared[0], *args)


class Workers:
    def __init__(self, pool: pebble.ProcessPool) -> None:
        self._pool = pool

    def submit(self, function: Callable[..., T], *args: object, seconds: float) -> Future[T]:
        """Calls function(shared, *args). The result raises TimeoutError, or ProcessExpired if the worker died."""
        future: Future[T] = self._pool.schedule(_call, args=[function, *args], timeout=seconds + GRACE_SECONDS)
        return future


@contextmanager
def workers(count: int, shared: object) -> Iterator[Workers]:
    """Forked workers inherit `shared`, and the modules loaded so far, at no cost."""
    # The pool polls; at its default pace a single claim would wait a tenth of a second to be reported.
    pebble.CONSTS.sleep_unit = 0.005
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = pebble.ProcessPool(count, initializer=_start, initargs=[shared], context=context)
    try:
        yield Workers(pool)
    finally:
        pool.stop()  # type: ignore[no-untyped-call]
        pool.join()
