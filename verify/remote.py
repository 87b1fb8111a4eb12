"""Work on any concurrent.futures executor, with the time-outs of the local workers.

An executor cannot stop its own threads, so each of them hands its work to a process of its own, which ends itself
when it overruns. That also holds if the executor's worker is killed meanwhile.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from time import monotonic
from typing import IO, Any, TypeVar, cast

import cloudpickle

from lemmacheck.verify.claims import InputError
from lemmacheck.verify.version import VERSION
from lemmacheck.verify.workers import GRACE_SECONDS, prepare_process

T = TypeVar("T")
_CONNECTING_SECONDS = 10
_WAIT_FOR_WORKERS = 60  # seconds
_thread = threading.local()


class _Child:
    def __init__(self) -> None:
        # Not multiprocessing, which refuses to start a process from a daemonic one such as Dask's worker.
        command = [sys.executable, "-P", "-m", __name__]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def exchange(self, work: bytes, seconds: float) -> tuple[Any, str]:
        requests, answers = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        started = monotonic()
        try:
            pickle.dump((work, seconds), requests)
            requests.flush()
            return cast(tuple[Any, str], pickle.load(answers))
        except (EOFError, OSError, pickle.UnpicklingError):
            code = self.process.wait()
            if monotonic() - started >= seconds:
                raise TimeoutError from None
            raise ChildProcessError(f"the worker died with exit code {code}") from None

    def __del__(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:
            pass


def _call(version: str, work: bytes, seconds: float) -> Any:
    if version != VERSION:
        raise RuntimeError(f"the worker has lemmacheck {VERSION}, and not {version}")
    if not hasattr(_thread, "child") or _thread.child.process.poll() is not None:
        _thread.child = _Child()
    result, failure = _thread.child.exchange(work, seconds)
    if failure == "OutOfTime":
        raise TimeoutError
    if failure:
        raise result
    return result


def submit(executor: Executor, function: Callable[..., T], *args: object, seconds: float) -> Future[T]:
    """The result raises TimeoutError if the function overran. Work that cannot be sent fails in the same way."""
    try:
        return executor.submit(_call, VERSION, cloudpickle.dumps((function, args)), seconds + GRACE_SECONDS)
    except Exception as error:
        failed = Future[T]()
        failed.set_exception(error)
        return failed


def send_by_value(name: str) -> None:
    """For a module that other machines cannot import."""
    cloudpickle.register_pickle_by_value(sys.modules[name])


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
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
        yield client.get_executor(pure=False)


def _serve() -> None:
    from lemmacheck.verify.provers.clock import OutOfTime

    prepare_process()
    # What a claim's code prints must not get among the answers.
    with open(os.dup(1), "wb") as answers, open(os.devnull, "w") as unread, suppress(EOFError, BrokenPipeError):
        os.dup2(2, 1)
        while True:
            work, seconds = pickle.load(sys.stdin.buffer)
            try:
                function, args = pickle.loads(work)
                # Its watchdog is a thread in C, which no long call can hold up.
                faulthandler.dump_traceback_later(min(seconds, 1e8), exit=True, file=unread)
                answer = function(*args), ""
            except (Exception, OutOfTime) as error:
                answer = error, type(error).__name__
            faulthandler.cancel_dump_traceback_later()
            answers.write(cloudpickle.dumps(answer))
            answers.flush()


if __name__ == "__main__":
    _serve()
