"""Work on any concurrent.futures executor, with the time-outs of the local workers.

An executor cannot stop its own threads, so each of them hands its work to a process of its own.
"""

import threading
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import Any, TypeVar

from lemmacheck.verify.runtime.version import VERSION
from lemmacheck.verify.runtime.workers import Worker, attempt, by_value
from lemmacheck.verify.trusted.claims.model import InputError

T = TypeVar("T")
_CONNECTING_SECONDS = 10
_WAIT_FOR_WORKERS = 60  # seconds
_thread = threading.local()


class _Hire:
    """A worker that ends with the thread that holds this."""

    def __init__(self) -> None:
        self.worker = Worker(is_forked=False)
        weakref.finalize(self, self.worker.stop)


def _call(version: str, work: bytes, seconds: float, memory: float | None) -> Any:
    if version != VERSION:
        raise RuntimeError(f"the worker has lemmacheck {VERSION}, and not {version}")
    if not hasattr(_thread, "hire"):
        _thread.hire = _Hire()
    return _thread.hire.worker.exchange(work, seconds, memory=memory)


class RemoteWorkers:
    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    def submit(
        self, function: Callable[..., T], *args: object, seconds: float, memory: float | None = None
    ) -> Future[T]:
        """As `Workers.submit`, with nothing shared."""
        return attempt(lambda: self._executor.submit(_call, VERSION, by_value((function, args)), seconds, memory))


@contextmanager
def dask_workers(address: str) -> Iterator[RemoteWorkers]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("Dask is not installed", ("--scheduler",), suggestion="install lemmacheck[cluster]") from None
    try:
        client = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no scheduler answers at {address}: {error}", ("--scheduler",)) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WAIT_FOR_WORKERS)
        except TimeoutError:
            raise InputError(f"the scheduler at {address} has no worker", ("--scheduler",)) from None
        yield RemoteWorkers(client.get_executor(pure=False))
