"""Runs claims in workers, each after the lemmas that it uses, and gathers the record."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, contextmanager
from graphlib import TopologicalSorter
from heapq import heappop, heappush
from pathlib import Path
from time import perf_counter
from typing import Protocol

from lemmacheck.reports.record import ClaimResult, Origin, Record
from lemmacheck.verify.results.check import Options, check_task
from lemmacheck.verify.run import reproduce
from lemmacheck.verify.run.scripts import send_scripts_by_value
from lemmacheck.verify.run.sources import Source
from lemmacheck.verify.runtime.deadline import OutOfTime
from lemmacheck.verify.runtime.standby import standby_worker
from lemmacheck.verify.runtime.version import VERSION
from lemmacheck.verify.runtime.workers import GRACE_SECONDS, can_fork, workers
from lemmacheck.verify.trusted.claims.entries import described
from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.verdict import serving

_WAKING_SECONDS = 0.5  # Windows delivers no Ctrl-C during a wait
Tasks = Mapping[int, Task]  # by position in the record


class Pool(Protocol):
    def submit(
        self, function: Callable[..., ClaimResult], *args: object, seconds: float, memory: float | None
    ) -> Future[ClaimResult]: ...


def _work(inherited: Tasks, sent: Tasks, position: int, lemmas: dict[str, int], options: Options) -> ClaimResult:
    tasks = sent or inherited
    try:
        return check_task(tasks[position], {name: tasks[at] for name, at in lemmas.items()}, options)
    except OutOfTime:
        raise TimeoutError from None


def _collect(future: Future[ClaimResult], task: Task, seconds: float) -> ClaimResult:
    try:
        return future.result()
    except TimeoutError:
        return described(task, "unknown", "The time ran out inside one long computation, which was stopped.", seconds)
    except ChildProcessError as error:
        return described(task, "error", f"{str(error).capitalize()}.", seconds)
    except MemoryError as error:
        reason = f"The check was stopped: {str(error) or 'the memory ran out'}. --memory sets the cap."
        return described(task, "unknown", reason, seconds)
    except (Exception, SystemExit) as error:
        return described(task, "error", f"{type(error).__name__}: {error}", seconds)


def default_jobs() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Run:
    """Claims and their results so far. At most `jobs` are under way at once: by default one a core, or all that are
    ready if `pool` is given. It stands in for workers of the run's own."""

    def __init__(
        self, sources: Sequence[Source], options: Options, jobs: int | None = 1, pool: Pool | None = None
    ) -> None:
        self._origins = [source.origin for source in sources]
        self._sources = [source for source in sources for _ in source.tasks]
        self.tasks = dict(enumerate(task for source in sources for task in source.tasks))
        self.results: dict[int, ClaimResult] = {}
        self._options, self._pool = options, pool
        self._jobs = max(1, min(jobs or (len(self.tasks) if pool else default_jobs()), len(self.tasks)))
        self._trains = any(task.claim.experiment for task in self.tasks.values())
        self._is_inherited = not pool and can_fork(trains=self._trains)
        keys = [(id(source), task.claim.id) for source, task in zip(self._sources, self.tasks.values(), strict=True)]
        position = {key: k for k, key in enumerate(keys)}
        self._uses = [{name: position[keys[k][0], name] for name in task.claim.uses} for k, task in self.tasks.items()]

    def record(self) -> Record:
        claims = [self.results[k] for k in sorted(self.results)]
        seed, unfinished = self._options.seed, len(self.tasks) - len(claims)
        return Record(version=VERSION, seed=seed, origins=self._origins, claims=claims, unfinished=unfinished)

    def complete(self, on_result: Callable[[ClaimResult], None] = lambda _: None) -> Record:
        with self.opened() as check:
            for result in check(self.tasks):
                on_result(result)
        return self.record()

    @contextmanager
    def opened(self) -> Iterator[Callable[[Iterable[int]], Iterator[ClaimResult]]]:
        """Gives a function that checks the claims at some positions, and their lemmas, unless that has been done."""
        with ExitStack() as stack:
            options = self._options._replace(cache=self._options.cache and self._options.cache.resolve())
            if self._trains:
                from tempfile import TemporaryDirectory

                scratch = TemporaryDirectory(prefix="lemmacheck-", ignore_cleanup_errors=True)
                options = options._replace(scratch=Path(stack.enter_context(scratch)))
            if not self._is_inherited:
                send_scripts_by_value()
            inherited = self.tasks if self._is_inherited else None
            pool = self._pool or stack.enter_context(workers(self._jobs, inherited, trains=self._trains))
            yield lambda positions: self._check(positions, pool, options)

    def _check(self, positions: Iterable[int], pool: Pool, options: Options) -> Iterator[ClaimResult]:
        order = TopologicalSorter(self._outstanding(positions))
        order.prepare()
        ready: list[int] = []
        running: dict[Future[ClaimResult], tuple[int, float]] = {}
        under_way: set[str] = set()  # work that claims share, which the first of them does for all
        try:
            while order.is_active():
                for k in order.get_ready():
                    heappush(ready, k)
                held = []
                while ready and len(running) < self._jobs:
                    task = self.tasks[k := heappop(ready)]
                    if task.claim.cite:
                        order.done(k)
                        yield self._finish(k, described(task, "assumed", "Cited, and not checked."))
                    elif under_way.isdisjoint(task.shared_work):
                        under_way |= task.shared_work
                        started = perf_counter()
                        running[self._submit(k, pool, options)] = k, started
                    else:
                        held.append(k)
                for k in held:
                    heappush(ready, k)
                for future in wait(running, _WAKING_SECONDS, FIRST_COMPLETED).done:
                    k, started = running.pop(future)
                    under_way -= self.tasks[k].shared_work
                    order.done(k)
                    seconds = min(perf_counter() - started, self._timeout(k) + GRACE_SECONDS)
                    yield self._finish(k, _collect(future, self.tasks[k], seconds))
        finally:
            for future in running:
                future.cancel()

    def _outstanding(self, positions: Iterable[int]) -> dict[int, list[int]]:
        """Each claim that is still to be checked, with the lemmas for which it must wait."""
        needs: dict[int, list[int]] = {}
        pending = [k for k in positions if k not in self.results]
        while pending:
            if (k := pending.pop()) not in needs:
                needs[k] = [at for at in self._uses[k].values() if at not in self.results]
                pending += needs[k]
        return needs

    def _timeout(self, k: int) -> float:
        return self.tasks[k].claim.timeout or self._options.timeout

    def _lemmas(self, k: int) -> dict[str, int]:
        uses = self._uses[k]
        return {name: uses[name] for name in serving(uses, lambda name: self.results[uses[name]].verdict)}

    def _submit(self, k: int, pool: Pool, options: Options) -> Future[ClaimResult]:
        lemmas = self._lemmas(k)
        sent = {} if self._is_inherited else {at: self.tasks[at] for at in (k, *lemmas.values())}
        return pool.submit(_work, sent, k, lemmas, options, seconds=self._timeout(k), memory=self._options.memory)

    def _finish(self, k: int, result: ClaimResult) -> ClaimResult:
        source, lemmas = self._sources[k], self._lemmas(k)
        result.origin, result.reproduce = source.origin.name, reproduce.command(source, self.tasks[k], self._options)
        result.gaps = [name for name in self._uses[k] if name not in lemmas]
        if location := source.locations.get(result.sweep or result.id):
            result.file, result.line = Path(location.file).as_posix(), location.line
            for link, line in zip(result.links, location.links, strict=False):
                link.line = line
        self.results[k] = result
        return result


def check_alone(task: Task, options: Options, origin: Origin | None = None) -> ClaimResult:
    """In the worker that stays between calls, so the claim must hold none of the caller's code."""
    with standby_worker() as worker:
        return Run([Source(origin or Origin(name=""), [task])], options, pool=worker).complete().claims[0]
