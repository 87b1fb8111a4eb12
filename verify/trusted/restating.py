"""A record's claims, parsed again."""

from lemmacheck.reports.record import ClaimResult, Origin, Record
from lemmacheck.verify.trusted.claims.model import Claim
from lemmacheck.verify.trusted.claims.networks.definitions import restored
from lemmacheck.verify.trusted.claims.parse import Task, read_claim, read_scope
from lemmacheck.verify.trusted.claims.quantifiers import Trait
from lemmacheck.verify.trusted.syntax.scope import Scope


def origin_of(record: Record, name: str) -> Origin:
    return next((origin for origin in record.origins if origin.name == name), Origin(name=""))


def scope_of(origin: Origin) -> tuple[Scope, list[Trait]]:
    return read_scope(origin.define, origin.functions, restored(origin.networks))


def task_of(result: ClaimResult, scope: Scope, traits: list[Trait]) -> Task:
    constant = next((name for name, printed in result.constant.items() if not printed), result.constant)
    claim = Claim(
        result.id,
        show=result.show or None,
        given=result.given,
        cite=result.cite,
        constant=constant,
        exists=result.exists,
    )
    return read_claim(claim, scope, (result.id,), traits)
