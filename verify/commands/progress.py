"""A line for each claim as it finishes and, on a terminal, a status line while work goes on."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread
from time import monotonic

from lemmacheck.reports.record import ClaimResult
from lemmacheck.reports.terminal import claim_lines
from lemmacheck.verify.commands.output import say, wants_colour

_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def counting(activity: str, total: int) -> Iterator[Callable[[str], None]]:
    """Gives a function to call as each piece of work ends, with what is to be printed of it."""
    started, finished, lock, stop = monotonic(), 0, Lock(), Event()

    def status(text: str) -> None:
        # Unbuffered: a worker forked while this thread held a stream's lock would hang on it.
        if sys.stderr.isatty():
            os.write(sys.stderr.fileno(), (_CLEAR_LINE + text).encode())

    def tick() -> None:
        while not stop.wait(0.5):
            with lock:
                status(f"{activity}: {finished} of {total} done, {monotonic() - started:.0f} s")

    def show(lines: str) -> None:
        nonlocal finished
        with lock:
            finished += 1
            if lines:
                status("")
                say(lines)

    ticker = Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield show
    finally:
        stop.set()
        ticker.join()
        status("")


@contextmanager
def progress(total: int, *, detail: bool) -> Iterator[Callable[[ClaimResult], None]]:
    with counting("checking", total) as show:
        yield lambda result: show(claim_lines(result, colour=wants_colour(), detail=detail))
