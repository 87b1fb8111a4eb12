"""A worker's process: how it is started, what it runs, and how it is ended with everything that it started."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import IO, Literal, cast

Message = tuple[Literal["started", "yielded", "returned", "raised"], object]

# What the libraries of linear algebra read when they are loaded.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_ORPHAN_SECONDS = 5  # past its limit, after which a spawned worker concludes that its parent is gone
_TASKS_BETWEEN_FULL_COLLECTIONS = 200
_is_born_with_one_thread = False
_starting = threading.Lock()  # or a process that another thread forks would hold this one's pipes open


def load_libraries_with_one_thread() -> None:
    """For a process that only hands out work, which then starts no pool that its forks would have to stop."""
    global _is_born_with_one_thread
    _is_born_with_one_thread = "numpy" not in sys.modules
    os.environ.update(ONE_THREAD)


def prepare_interpreter() -> None:
    sys.setrecursionlimit(20_000)
    sys.set_int_max_str_digits(0)
    # At its usual pace the collector takes a tenth of the time.
    gc.set_threshold(50_000)


def _collect_garbage() -> None:
    """Between tasks it is cheapest: what the last one left is still in the processor's cache, little of it is alive,
    and the parent is busy with the answer."""
    gc.collect(2 if gc.get_count()[2] >= _TASKS_BETWEEN_FULL_COLLECTIONS else 1)


def _flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()


def _portable(error: BaseException) -> BaseException:
    """The error, if it survives the journey, or else its words."""
    try:
        return cast(BaseException, pickle.loads(pickle.dumps(error)))
    except Exception:
        return RuntimeError(f"{type(error).__name__}: {error}")


def _die_with_the_parent(lifeline: int) -> None:
    """When the pipe's other end closes, Linux sends SIGIO to this group, which not even a call into FLINT outlasts."""
    if sys.platform == "linux":
        import fcntl

        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _serve(requests: IO[bytes], answers: IO[bytes], shared: object, on_start: Callable[[float], None]) -> None:
    def send(message: Message) -> None:
        _flush_output()
        answers.write(pickle.dumps(message))
        answers.flush()

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    prepare_interpreter()
    with suppress(EOFError, OSError):
        while True:
            packed_shared, work, seconds = pickle.load(requests)
            try:
                shared = pickle.loads(packed_shared) if packed_shared else shared
                function, args = pickle.loads(work)
                send(("started", None))
                on_start(seconds)
                answer = function(shared, *args)
                if isinstance(answer, Generator):
                    for step in answer:
                        send(("yielded", step))
                    answer = None
                send(("returned", answer))
            except BaseException as error:
                send(("raised", _portable(error)))
            on_start(0)
            _collect_garbage()


class Process:
    """It leads a process group, so that Ctrl-C reaches only its parent, and what a claim's code starts ends with it."""

    def __init__(self, inherited: object, *, is_forked: bool) -> None:
        self._ending, self._exit_code = threading.Lock(), cast(int | None, None)
        self._is_forked = is_forked
        with _starting:
            lifeline, self._lifeline = os.pipe()
            try:
                self._fork(inherited, lifeline) if is_forked else self._spawn(lifeline)
            finally:
                os.close(lifeline)

    def _spawn(self, lifeline: int) -> None:
        # Not multiprocessing, which runs the user's script again, and refuses to start from a worker of Dask's.
        import subprocess

        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(lifeline)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **ONE_THREAD, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            pass_fds=[lifeline] if sys.platform == "linux" else [],
            process_group=0,
        )
        self.requests, self.answers = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        self._pid, self._wait = process.pid, cast(Callable[[], int], process.wait)

    def _fork(self, inherited: object, lifeline: int) -> None:
        (request_reader, request_writer), (answer_reader, answer_writer) = os.pipe(), os.pipe()
        _flush_output()
        # An interruption in the child's first instant would send it back into the parent's code.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
        try:
            if (pid := os.fork()) == 0:
                try:
                    for descriptor in (request_writer, answer_reader, self._lifeline):
                        os.close(descriptor)
                    _leave_the_parent(mask)
                    _die_with_the_parent(lifeline)
                    with open(request_reader, "rb") as requests, open(answer_writer, "wb") as answers:
                        _serve(requests, answers, inherited, lambda seconds: None)
                finally:
                    os._exit(0)
            with suppress(OSError):
                os.setpgid(pid, pid)
        finally:
            os.close(request_reader)
            os.close(answer_writer)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        self.requests, self.answers = os.fdopen(request_writer, "wb"), os.fdopen(answer_reader, "rb")
        self._pid, self._wait = pid, lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    def memory(self, suspicious: float) -> float:
        """The bytes that it holds, or a process that it started if that holds more.

        Address space, mapped libraries and the pages that a fork still shares with its parent do not count. Finding the
        last is slow, so it is done only above `suspicious`.
        """
        # A process that another thread forked just now would inherit half a module.
        with _starting:
            import psutil

        most = 0
        with suppress(psutil.Error):
            leader = psutil.Process(self._pid)
            for member in (leader, *leader.children(recursive=True)):
                resident = member.memory_info()
                held = resident.rss - getattr(resident, "shared", 0)
                if self._is_forked and held > suspicious:
                    held = min(held, member.memory_full_info().uss)
                most = max(most, held)
        return most

    def kill(self) -> int:
        """Any thread may call it, at any time. The result is the exit code, which is its own if it had died already."""
        with self._ending:
            if self._exit_code is None:
                self._exit_code = 0
                with suppress(OSError):
                    if sys.platform == "win32":
                        os.kill(self._pid, signal.SIGTERM)
                    else:
                        os.killpg(self._pid, signal.SIGKILL)
                with suppress(ChildProcessError):
                    self._exit_code = self._wait()
                os.close(self._lifeline)
            return self._exit_code

    def close(self) -> int:
        code = self.kill()
        with suppress(OSError), self.answers, self.requests:
            pass
        return code


def _leave_the_parent(mask: set[int | signal.Signals]) -> None:
    os.setpgid(0, 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    _starting.release()
    # Collecting the parent's objects would copy every page that holds one.
    gc.freeze()
    _use_one_thread()


def _use_one_thread() -> None:
    """There is a worker for each core already, and on a busy machine a pool's threads spin while they wait."""
    if "numpy" in sys.modules and not _is_born_with_one_thread:
        from threadpoolctl import threadpool_limits

        threadpool_limits(1)
    os.environ.update(ONE_THREAD)
    if torch := sys.modules.get("torch"):
        # The parent's OpenMP threads are not here, and would be waited for.
        torch.set_num_threads(1)


def _serve_as_spawned() -> None:
    def watch(seconds: float) -> None:
        # The watchdog is a thread in C, which no long call can hold up.
        faulthandler.cancel_dump_traceback_later()
        if seconds:
            faulthandler.dump_traceback_later(min(seconds + _ORPHAN_SECONDS, 1e6), exit=True, file=null)

    _die_with_the_parent(int(sys.argv[1]))
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as answers, open(os.devnull, "r+") as null:
        # What a claim's code reads and prints must not get among the messages.
        os.dup2(null.fileno(), 0)
        os.dup2(2, 1)
        _serve(requests, answers, None, watch)


if __name__ == "__main__":
    _serve_as_spawned()
