"""A claims file as pytest's tests, one a claim."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import pytest

from lemmacheck.reports.record import ClaimResult
from lemmacheck.reports.text import one_line
from lemmacheck.reports.wording import account
from lemmacheck.verify.results.check import Options
from lemmacheck.verify.run import sources
from lemmacheck.verify.run.runner import Run
from lemmacheck.verify.runtime.settings import DEFAULT_TIMEOUT, checked_device, checked_memory, checked_timeout
from lemmacheck.verify.trusted.claims.confinement import reading
from lemmacheck.verify.trusted.claims.model import InputError


class ClaimsFile(pytest.File):
    @cached_property
    def source(self) -> sources.Source:
        with reading(self.config.getini("lemmacheck_allow_read")):
            return sources.from_file(Path(os.path.relpath(self.path, self.config.invocation_params.dir)))

    @cached_property
    def options(self) -> Options:
        store = getattr(self.config, "cache", None)
        folder = store.mkdir("lemmacheck") if store else None
        timeout, device = map(self.config.getini, ("lemmacheck_timeout", "lemmacheck_device"))
        try:
            memory = checked_memory(self.config.getini("lemmacheck_memory") or None)
        except InputError as error:
            raise self.CollectError(f"lemmacheck_memory: {error}") from None
        try:
            seconds = checked_timeout(float(timeout or DEFAULT_TIMEOUT))
            return Options(seconds, cache=folder, device=checked_device(device), memory=memory)
        except (InputError, ValueError) as error:
            raise self.CollectError(f"lemmacheck_timeout or lemmacheck_device: {error}") from None

    @cached_property
    def run(self) -> Run:
        return Run([self.source], self.options)

    def setup(self) -> None:
        stack = ExitStack()
        self.addfinalizer(stack.close)
        self._check = stack.enter_context(self.run.opened())

    def result(self, position: int) -> ClaimResult:
        """Its lemmas are checked with it, and not again when their turn comes."""
        list(self._check([position]))
        return self.run.results[position]

    def collect(self) -> Iterator[pytest.Item]:
        try:
            tasks, _ = self.source.tasks, self.options
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for position, task in enumerate(tasks):
            item = ClaimTest.from_parent(self, name=one_line(task.claim.id))
            item.file, item.position, item.heading = self, position, task.sweep or task.claim.id
            item.extra_keyword_matches.update(task.claim.tags)
            yield item


class ClaimTest(pytest.Item):
    file: ClaimsFile
    position: int
    heading: str  # the id under which the file has it

    def runtest(self) -> None:
        result = self.file.result(self.position)
        if not result.passed:
            pytest.fail(account(result), pytrace=False)
        if result.verdict == "assumed":
            pytest.skip(one_line(f"assumed: {result.cite}"))

    def reportinfo(self) -> tuple[Path, int, str]:
        location = self.file.source.locations.get(self.heading)
        if location is None:
            return self.path, 0, f"claim {self.name}"
        return self.config.invocation_params.dir / location.file, location.line - 1, f"claim {self.name}"
