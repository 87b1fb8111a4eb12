"""Has a document's chains judged by workers, or recalls them, and puts the findings at their places."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, wait
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import msgspec

from lemmacheck.reports.audit.record import Audit, Step
from lemmacheck.verify.audit.context.gathering import Posted, chains_of
from lemmacheck.verify.audit.context.letters import squeezed
from lemmacheck.verify.audit.context.model import Situation
from lemmacheck.verify.audit.judging.judge import judge
from lemmacheck.verify.audit.outline.model import DisplayBlock, Outline
from lemmacheck.verify.run.runner import default_jobs
from lemmacheck.verify.runtime.cache import Entry
from lemmacheck.verify.runtime.version import VERSION
from lemmacheck.verify.runtime.workers import workers
from lemmacheck.verify.trusted.claims.tex.files import read_text

_PATIENCE = 30  # times a step's budget, on the wall clock, before its worker is killed
_WAKING_SECONDS = 0.5  # Windows delivers no Ctrl-C during a wait
_LONGEST_EXCERPT = 8  # lines


class Settings(NamedTuple):
    seconds: float
    memory: float | None = None
    jobs: int | None = None
    cache: Path | None = None


@cache
def _installation() -> str:
    """Findings are not checked again, so those that came with a stranger's paper, or from other code, must not fit."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return sha256(repr([(file, file.stat().st_mtime_ns) for file in files]).encode()).hexdigest()


def _work(_: None, situation: Situation, seconds: float) -> list[Step]:
    return judge(situation, seconds)


def _shown(file: str) -> str:
    return Path(os.path.normpath(file)).as_posix()


@lru_cache(maxsize=8)
def _lines(file: str) -> list[str]:
    return read_text(Path(file)).split("\n")


def _excerpt(posted: Posted, k: int) -> dict[int, str]:
    """From where the link's left side starts to where its right side ends."""
    block, links = posted.block, posted.chain.links
    first = links[k - 1].line if k else posted.chain.line
    last = max(links[k].line, links[k + 1].line - 1) if links[k + 1 :] else max(block.last_line - 1, links[k].line)
    first = max(first, links[k].line - _LONGEST_EXCERPT)
    numbered = enumerate(_lines(block.file)[first - 1 : min(last, links[k].line + _LONGEST_EXCERPT)], first)
    return {number: line.rstrip() for number, line in numbered if line.strip()}


def _dismissal(posted: Posted, k: int) -> str:
    """A comment above a display is about all of it, and one inside it is about the links of its row."""
    lines = [link.line for chain in posted.block.chains for link in chain.links]
    for line, reason in posted.corrections.dismissals.items():
        if max((each for each in lines if each <= line), default=0) in (0, posted.chain.links[k].line):
            return reason
    return ""


def _unread(block: DisplayBlock) -> Step:
    reason = re.sub(r"^\w", lambda letter: letter[0].upper(), f"{block.problem}.")
    return Step(file=_shown(block.file), line=block.line, status="unread", source=block.latex.strip(), reason=reason)


class AuditRun:
    def __init__(self, outline: Outline, document: str, baseline: Audit | None = None, baseline_name: str = "") -> None:
        self._started, self._posted = perf_counter(), chains_of(outline)
        self._order = {block: k for k, block in enumerate(outline.displays)}
        self._found = [(self._order[block], _unread(block)) for block in outline.displays if block.problem]
        self.total = len(self._found) + sum(len(posted.chain.links) for posted in self._posted)
        self._known = Counter(step.id for step in baseline.suspects) if baseline else Counter[str]()
        self._doubted: set[tuple[str, int]] = set()
        problems = [str(problem).partition("\n")[0] for problem in outline.problems]
        problems += (complaint for posted in self._posted for complaint in posted.corrections.complaints)
        self._head = Audit(
            version=VERSION,
            document=document,
            title=outline.title,
            baseline=baseline_name,
            problems=list(dict.fromkeys(problems)),
            steps=[],
        )

    def record(self) -> Audit:
        steps = [step for _, step in sorted(self._found, key=lambda pair: pair[0])]
        seconds = round(perf_counter() - self._started, 3)
        return msgspec.structs.replace(self._head, steps=steps, unfinished=self.total - len(steps), seconds=seconds)

    def _placed(self, posted: Posted, k: int, step: Step) -> Step:
        link, written = posted.chain.links[k], posted.situation.links[k]
        step.file, step.line, step.section = _shown(posted.block.file), link.line, posted.section
        step.source, step.id = written.latex, sha256(squeezed(written.latex).encode()).hexdigest()[:10]
        for premise in step.premises:
            place = posted.places[premise.line]
            premise.file, premise.line = _shown(place.file), place.line
        doubted = next((each for each in step.premises if (each.file, each.line) in self._doubted), None)
        if doubted and step.status != "open":
            step.status, step.reason = "open", f"It rests on the suspect step at {doubted.file}:{doubted.line}."
        if step.status == "suspect":
            self._doubted |= {(step.file, step.line), (step.file, posted.chain.links[-1].line)}
        if step.status == "suspect" and (dismissal := _dismissal(posted, k)):
            step.status, step.reason = "open", f"A comment dismisses the suspicion: {dismissal}"
        if step.status == "suspect":
            step.excerpt, step.is_known = _excerpt(posted, k), self._known[step.id] > 0
            self._known[step.id] -= 1
        self._found.append((self._order[posted.block], step))
        return step

    def _judged(self, settings: Settings) -> Iterator[list[Step]]:
        """In reading order, since a step is doubted along with its premises."""
        under_way: list[tuple[Situation, Entry | None, Future[list[Step]]]] = []
        with workers(settings.jobs or default_jobs(), None) as pool:
            for situation in (posted.situation for posted in self._posted):
                entry = Entry(settings.cache, lambda: [_installation(), settings.seconds, situation])  # noqa: B023
                if recalled := entry.recall(lambda stored: msgspec.convert(stored, list[Step])):
                    under_way.append((situation, None, future := Future[list[Step]]()))
                    future.set_result(recalled)
                else:
                    seconds = _PATIENCE * settings.seconds * (len(situation.links) + 1)
                    future = pool.submit(_work, situation, settings.seconds, seconds=seconds, memory=settings.memory)
                    under_way.append((situation, entry, future))
                while under_way and under_way[0][2].done():
                    yield _collected(*under_way.pop(0))
            for each in under_way:
                yield _collected(*each)

    def steps(self, settings: Settings) -> Iterator[Step]:
        yield from [step for _, step in self._found]
        for posted, steps in zip(self._posted, self._judged(settings), strict=True):
            yield from [self._placed(posted, k, step) for k, step in enumerate(steps)]


def _collected(situation: Situation, entry: Entry | None, future: Future[list[Step]]) -> list[Step]:
    while not wait([future], _WAKING_SECONDS).done:
        continue
    try:
        steps = future.result()
    except Exception as error:  # Whatever befalls one chain must cost no other.
        reason = f"The check was stopped: {str(error) or type(error).__name__}."
        return [Step(status="open", reason=reason) for _ in situation.links]
    if entry:
        entry.keep(lambda: steps, however_quick=True)
    return steps
