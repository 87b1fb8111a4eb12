"""Has a document's steps judged by workers, or recalls them, and puts the findings at their places."""

import os
import re
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, wait
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import msgspec

from lemmacheck.reports.audit.record import Audit, AuditStep
from lemmacheck.verify.audit.context.gathering import Posted, steps_of
from lemmacheck.verify.audit.context.letters import squeezed
from lemmacheck.verify.audit.context.model import Situation
from lemmacheck.verify.audit.judging.judge import judge
from lemmacheck.verify.audit.judging.memo import Memo
from lemmacheck.verify.audit.outline.model import DisplayBlock, Outline
from lemmacheck.verify.run.runner import default_jobs
from lemmacheck.verify.runtime.version import VERSION
from lemmacheck.verify.runtime.workers import workers
from lemmacheck.verify.trusted.claims.tex.files import read_text

_PATIENCE = 40  # times a step's budget, on the wall clock, before its worker is killed
_WAKING_SECONDS = 0.5  # Windows delivers no Ctrl-C during a wait
_LONGEST_EXCERPT = 8  # lines


class Settings(NamedTuple):
    seconds: float
    memory: float | None = None
    jobs: int | None = None
    cache: Path | None = None


def _work(_: None, situation: Situation, settings: Settings) -> AuditStep:
    return judge(situation, settings.seconds, settings.cache)


def _shown(file: str) -> str:
    return Path(os.path.normpath(file)).as_posix()


@lru_cache(maxsize=8)
def _lines(file: str) -> list[str]:
    return read_text(Path(file)).split("\n")


def _excerpt(posted: Posted) -> dict[int, str]:
    """From where the link's left side starts to where its right side ends."""
    block, links, k = posted.block, posted.chain.links, posted.position
    first = links[k - 1].line if k else posted.chain.line
    last = max(links[k].line, links[k + 1].line - 1) if links[k + 1 :] else max(block.last_line - 1, links[k].line)
    first = max(first, links[k].line - _LONGEST_EXCERPT)
    numbered = enumerate(_lines(block.file)[first - 1 : min(last, links[k].line + _LONGEST_EXCERPT)], first)
    return {number: line.rstrip() for number, line in numbered if line.strip()}


def _dismissal(posted: Posted) -> str:
    """A comment above a display is about all of it, and one inside it is about the links of its row."""
    lines = [link.line for chain in posted.block.chains for link in chain.links]
    for line, reason in posted.corrections.dismissals.items():
        if max((each for each in lines if each <= line), default=0) in (0, posted.chain.links[posted.position].line):
            return reason
    return ""


def _unread(block: DisplayBlock) -> AuditStep:
    reason = re.sub(r"^\w", lambda letter: letter[0].upper(), f"{block.problem}.")
    return AuditStep(
        file=_shown(block.file), line=block.line, status="unread", source=block.latex.strip(), reason=reason
    )


class AuditRun:
    def __init__(self, outline: Outline, document: str, baseline: Audit | None = None, baseline_name: str = "") -> None:
        self._started, self._posted = perf_counter(), steps_of(outline)
        self._order = {block: k for k, block in enumerate(outline.displays)}
        self._found = [(self._order[block], _unread(block)) for block in outline.displays if block.problem]
        self.total = len(self._found) + len(self._posted)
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

    def _weighed(self, posted: Posted, step: AuditStep) -> None:
        """One slip is reported once, and nothing is proved from it."""
        doubted = next((each for each in step.premises if (each.file, each.line) in self._doubted), None)
        if doubted and step.status != "open":
            step.status, step.reason = "open", f"It rests on the suspect step at {doubted.file}:{doubted.line}."
        elif step.shares_a_slip and (step.file, posted.chain.links[posted.position - 1].line) in self._doubted:
            step.status, step.reason = (
                "open",
                "It fails only through the side that it shares with the suspect before it.",
            )
        elif step.status == "suspect":
            self._doubted.add((step.file, step.line))
            if dismissal := _dismissal(posted):
                step.status, step.reason = "open", f"A comment dismisses the suspicion: {dismissal}"

    def _placed(self, posted: Posted, step: AuditStep) -> AuditStep:
        written = posted.situation.link.latex
        step.file, step.line = _shown(posted.block.file), posted.chain.links[posted.position].line
        step.source, step.id, step.section = (
            written,
            sha256(squeezed(written).encode()).hexdigest()[:10],
            posted.section,
        )
        for premise in filter(None, (*step.premises, step.compare)):
            place = posted.places[premise.line]
            premise.file, premise.line = _shown(place.file), place.line
        self._weighed(posted, step)
        if step.status == "suspect":
            step.excerpt, step.is_known = _excerpt(posted), self._known[step.id] > 0
            self._known[step.id] -= 1
        self._found.append((self._order[posted.block], step))
        return step

    def steps(self, settings: Settings) -> Iterator[AuditStep]:
        yield from [step for _, step in self._found]
        judged = _judged([posted.situation for posted in self._posted], settings)
        yield from (self._placed(*each) for each in zip(self._posted, judged, strict=True))


def _judged(situations: list[Situation], settings: Settings) -> Iterator[AuditStep]:
    """In reading order, since a step is doubted along with its premises."""
    under_way: deque[tuple[Memo | None, Future[AuditStep]]] = deque()
    limit = _PATIENCE * max(settings.seconds, 1)
    with workers(settings.jobs or default_jobs(), None) as pool:
        for situation in situations:
            memo = Memo(settings.cache, settings.seconds, situation)
            if recalled := memo.recall():
                under_way.append((None, future := Future[AuditStep]()))
                future.set_result(recalled)
            else:
                under_way.append((memo, pool.submit(_work, situation, settings, seconds=limit, memory=settings.memory)))
            while under_way and under_way[0][1].done():
                yield _collected(*under_way.popleft())
        while under_way:
            yield _collected(*under_way.popleft())


def _collected(memo: Memo | None, future: Future[AuditStep]) -> AuditStep:
    while not wait([future], _WAKING_SECONDS).done:
        continue
    try:
        step = future.result()
    except Exception as error:  # Whatever befalls one step must cost no other.
        return AuditStep(status="open", reason=f"The check was stopped: {str(error) or type(error).__name__}.")
    return memo.keep(step) if memo else step
