"""A worker that stays between calls from Python, so that a loop over `prove` starts one process and not thousands."""

import atexit
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Timer

from lemmacheck.verify.runtime.workers import Worker, can_fork

# A fork holds its parent's files and sockets open, and is cheap to make again.
_FORKED_SECONDS, _SPAWNED_SECONDS = 1.0, 300.0
_waiting: dict[Worker, Timer] = {}  # whoever removes a worker owns it


def _dismiss(worker: Worker) -> None:
    if timer := _waiting.pop(worker, None):
        timer.cancel()
        worker.stop()


@atexit.register
def _dismiss_all() -> None:
    for worker in list(_waiting):
        _dismiss(worker)


@contextmanager
def standby_worker() -> Iterator[Worker]:
    """For work that holds none of the caller's code, which may have changed since the worker started."""
    worker = Worker(is_forked=can_fork())
    with suppress(KeyError):
        worker, timer = _waiting.popitem()
        timer.cancel()
    try:
        yield worker
    finally:
        timer = _waiting[worker] = Timer(_FORKED_SECONDS if worker.is_forked else _SPAWNED_SECONDS, _dismiss, [worker])
        timer.daemon = True
        timer.start()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_waiting.clear)
