"""Holds a worker to its limits on time and memory, from outside, since native code heeds neither."""

import threading
from time import monotonic, thread_time

from lemmacheck.verify.runtime.processes import Process

_GIGABYTE = 1 << 30
_STARTING_SECONDS = 120.0  # for its imports, which do not count against a time-out
_FIRST_LOOK, _LATER_LOOKS = 0.2, 0.05  # seconds; most work is over before the first
_WATCHING_SHARE = 0.02  # of a core, at most
_CROWDED = 0.5  # of the cap; a worker that holds more is replaced, or the next claim would pay for it


class Watch:
    """A thread that kills the process if one piece of work takes more than `seconds`, or `memory` gigabytes."""

    def __init__(self, process: Process, seconds: float, memory: float) -> None:
        self._process, self._seconds, self._memory = process, seconds, memory
        self.started, self.finished = threading.Event(), threading.Event()
        self.overrun: TimeoutError | MemoryError | None = None  # why it was killed
        self.is_crowded = False
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        if overrun := self._wait_for_overrun():
            self.overrun = overrun
            self._process.kill()

    def _wait_for_overrun(self) -> TimeoutError | MemoryError | None:
        if not self.started.wait(_STARTING_SECONDS):
            return TimeoutError("the time ran out")
        end, pause, cap = monotonic() + self._seconds, _FIRST_LOOK, self._memory * _GIGABYTE
        while not self.finished.wait(min(pause, end - monotonic())):
            if monotonic() >= end:
                return TimeoutError("the time ran out")
            before = thread_time()
            held = self._process.memory(_CROWDED * cap)
            self.is_crowded = held > _CROWDED * cap
            if held > cap and not self.finished.is_set():
                return MemoryError(f"it needed more than {self._memory:g} GB of memory")
            pause = min(max(_LATER_LOOKS, (thread_time() - before) / _WATCHING_SHARE), _FIRST_LOOK)
        return None
