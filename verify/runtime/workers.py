"""Processes that outlive their tasks, and that are killed when one overruns.

Each has pipes of its own, so that a worker which dies at any moment takes only its own task with it. Libraries' pools
do not hold to that: pebble's breaks when an idle worker is killed, and loky's fails every task that is under way.
"""

import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from queue import LifoQueue
from typing import Any, TypeVar

from lemmacheck.verify.runtime.processes import Process
from lemmacheck.verify.runtime.settings import checked_memory
from lemmacheck.verify.runtime.watching import Watch

T = TypeVar("T")
GRACE_SECONDS = 1.0  # past a time-out, for a worker to stop by itself and say how far it got
_KILLED = -9


class _NeverStarted(ChildProcessError):
    """The process was dead before the work reached it."""


def can_fork(*, trains: bool = False) -> bool:
    """A fork cannot use CUDA once its parent has touched it, and even asking whether there is a GPU does that."""
    torch = sys.modules.get("torch")
    if torch and torch.version.cuda and (trains or torch.cuda.is_initialized()):
        return False
    return sys.platform == "linux" and not os.environ.get("LEMMACHECK_SPAWN")


def by_value(data: object) -> bytes:
    """With any functions that another process could not import."""
    import cloudpickle

    return bytes(cloudpickle.dumps(data))


def _obituary(code: int) -> str:
    if code == _KILLED:
        return "the worker was killed, perhaps for lack of memory"
    return f"the worker died with exit code {code}"


class Worker:
    """One process at a time, replaced when it dies. A fork inherits `shared` and the loaded modules at no cost."""

    def __init__(self, shared: object = None, *, is_forked: bool) -> None:
        self._shared, self.is_forked = shared, is_forked
        self._process: Process | None = None
        self._unsent, self._is_stopped, self._lock = b"", False, threading.Lock()

    def prepare(self, function: Callable[..., object], *args: object) -> bytes:
        """The work for `exchange`. It also starts the process, as a fork from another thread may inherit a lock."""
        work = (pickle.dumps if self.is_forked else by_value)((function, args))
        self._started()
        return work

    def submit(
        self, function: Callable[..., T], *args: object, seconds: float, memory: float | None = None
    ) -> Future[T]:
        """As `Workers.submit`, but the future is done when this returns."""

        def finished() -> Future[T]:
            future = Future[T]()
            future.set_result(self.exchange(self.prepare(function, *args), seconds, memory=memory))
            return future

        return attempt(finished)

    def exchange(
        self, work: bytes, seconds: float, on_step: Callable[[Any], None] = lambda _: None, memory: float | None = None
    ) -> Any:
        """If the function is a generator, `on_step` gets each value as it is yielded."""
        cap = checked_memory(memory)
        try:
            kind, value = self._converse(work, seconds + GRACE_SECONDS, cap, on_step)
        except _NeverStarted:
            kind, value = self._converse(work, seconds + GRACE_SECONDS, cap, on_step)
        if kind == "raised":
            raise value
        return value

    def stop(self) -> None:
        """For good, from any thread."""
        with self._lock:
            self._is_stopped = True
            if self._process:
                self._process.close()

    def _started(self) -> Process:
        with self._lock:
            if self._is_stopped:
                raise ChildProcessError("the worker was stopped")
            if not self._process:
                self._unsent = b"" if self.is_forked or self._shared is None else by_value(self._shared)
                self._process = Process(self._shared, is_forked=self.is_forked)
            return self._process

    def _converse(self, work: bytes, seconds: float, memory: float, on_step: Callable[[Any], None]) -> tuple[str, Any]:
        process = self._started()
        watch = Watch(process, seconds, memory)
        try:
            shared, self._unsent = self._unsent, b""
            pickle.dump((shared, work, seconds), process.requests)
            process.requests.flush()
            while True:
                kind, value = pickle.load(process.answers)
                watch.started.set()
                if kind == "yielded":
                    on_step(value)
                elif kind != "started":
                    if watch.is_crowded:
                        process.close()
                        self._process = None
                    return kind, value
        except BaseException as error:
            # Whatever broke the conversation off, the next one must not hear its answer.
            code, self._process = process.close(), None
            if not isinstance(error, EOFError | OSError | ValueError | pickle.UnpicklingError):
                raise
            if watch.overrun:
                raise watch.overrun from None
            raise (ChildProcessError if watch.started.is_set() else _NeverStarted)(_obituary(code)) from None
        finally:
            watch.started.set()
            watch.finished.set()


def attempt(start: Callable[[], Future[T]]) -> Future[T]:
    """Work that cannot be sent fails as other work does."""
    try:
        return start()
    except Exception as error:
        failed = Future[T]()
        failed.set_exception(error)
        return failed


class Workers:
    def __init__(self, members: list[Worker], threads: ThreadPoolExecutor) -> None:
        # The last to finish is the first to be asked: its imports are done, and the others may never need to start.
        self._idle, self._threads = LifoQueue[Worker](), threads
        for worker in members:
            self._idle.put(worker)

    def submit(
        self, function: Callable[..., T], *args: object, seconds: float, memory: float | None = None
    ) -> Future[T]:
        """Calls function(shared, *args) once a worker is free. The result raises TimeoutError if it overran,
        MemoryError if it took more than `memory` gigabytes, and ChildProcessError if the worker died."""
        worker = self._idle.get()

        def exchange(work: bytes) -> Any:
            try:
                return worker.exchange(work, seconds, memory=memory)
            finally:
                self._idle.put(worker)

        def start() -> Future[T]:
            try:
                work = worker.prepare(function, *args)
            except BaseException:
                self._idle.put(worker)
                raise
            return self._threads.submit(exchange, work)

        return attempt(start)


@contextmanager
def workers(count: int, shared: object, *, trains: bool = False) -> Iterator[Workers]:
    members = [Worker(shared, is_forked=can_fork(trains=trains)) for _ in range(count)]
    with ThreadPoolExecutor(count) as threads:
        try:
            yield Workers(members, threads)
        finally:
            for worker in members:
                worker.stop()
