"""Checks a saved record again with the kernel alone."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from lemmacheck.reports.record import ClaimResult, Record
from lemmacheck.verify import certificate
from lemmacheck.verify.checking import statement_of
from lemmacheck.verify.claims import Claim, InputError
from lemmacheck.verify.kernel.core import Counterexample, decide
from lemmacheck.verify.kernel.rules.step import Rejected, require
from lemmacheck.verify.language.printing import to_text
from lemmacheck.verify.reading import Task, read_claim, read_definitions
from lemmacheck.verify.workers import workers

CERTIFIED = ("proved", "refuted", "ill-posed")


class Replayed(NamedTuple):
    result: ClaimResult
    problem: str  # empty if the kernel agrees


def _task(record: Record, result: ClaimResult) -> Task:
    define = next((origin.define for origin in record.origins if origin.name == result.origin), {})
    claim = Claim(result.id, show=result.show or None, given=result.given, cite=result.cite)
    return read_claim(claim, read_definitions(define), (result.id,))


def _replay(record: Record, position: int, folder: Path) -> str:
    result = record.claims[position]
    try:
        stored = result.certificate
        if result.certificate_file:
            stored = msgspec.json.decode((folder / result.certificate_file).read_bytes())[str(position)]
        if stored is None:
            raise Rejected("it has no certificate")
        others = {other.id: other for other in record.claims if other.origin == result.origin}
        lemmas = {name: others[name] for name in result.uses if name not in result.gaps}
        statement = statement_of(_task(record, result), {name: _task(record, lemma) for name, lemma in lemmas.items()})
        decision = decide(statement, certificate.decode(statement, stored))
        require(decision.verdict == result.verdict, f"the certificate shows that it is {decision.verdict}")
        if isinstance(decision.evidence, Counterexample):
            values = {x.value: to_text(value) for x, value in decision.evidence.point if x in statement.variables}
            require(values.items() <= (result.witness or {}).items(), "the witness is not the certificate's")
    except (Rejected, InputError, OSError, msgspec.DecodeError) as error:
        return str(error)
    except KeyError as error:
        return f"the record lacks {error}"
    return ""


def replay(record: Record, folder: Path, seconds: float) -> Iterator[Replayed]:
    """Each certified verdict, after those of the lemmas that it rests on. `folder` holds the record."""
    sound = {(result.origin, result.id) for result in record.claims if result.verdict == "assumed" and result.cite}
    waiting = {k: result for k, result in enumerate(record.claims) if result.verdict in CERTIFIED}
    if len({(result.origin, result.id) for result in record.claims}) < len(record.claims):
        raise InputError("two claims of the record have the same id")

    def unsettled(result: ClaimResult) -> list[str]:
        return [name for name in result.uses if name not in result.gaps and (result.origin, name) not in sound]

    with workers(1, record) as pool:
        while ready := [k for k, result in waiting.items() if not unsettled(result)]:
            for k in ready:
                result = waiting.pop(k)
                try:
                    problem = pool.submit(_replay, k, folder, seconds=seconds).result()
                except Exception as error:
                    problem = f"the check did not finish: {error!r}"
                if not problem and result.verdict == "proved":
                    sound.add((result.origin, result.id))
                yield Replayed(result, problem)
    for result in waiting.values():
        yield Replayed(result, f"it rests on {unsettled(result)[0]}, which was not confirmed")
