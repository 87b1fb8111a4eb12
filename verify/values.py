"""`evaluate`. It stands apart from the rest of the API so that it loads no prover."""

from collections.abc import Mapping
from contextlib import suppress
from time import perf_counter

from lemmacheck.verify.run.constructions import with_formulas
from lemmacheck.verify.runtime.deadline import OutOfTime, interrupted_at
from lemmacheck.verify.runtime.settings import DEFAULT_TIMEOUT, DEFAULT_VALUE_DIGITS, checked_digits, checked_timeout
from lemmacheck.verify.runtime.standby import standby_worker
from lemmacheck.verify.trusted.claims.formulas import read_constant
from lemmacheck.verify.trusted.claims.model import Formula
from lemmacheck.verify.trusted.claims.networks.definitions import read_networks
from lemmacheck.verify.trusted.digits import MOST_DIGITS, NoValue, Value, refinements, value_from
from lemmacheck.verify.trusted.written.tree import Term


def evaluate_term(term: Term, digits: int, seconds: float) -> Value:
    """In this process, with as many of the digits as there is time for."""
    best = None
    with suppress(OutOfTime), interrupted_at(perf_counter() + seconds):
        for closer in refinements(term, digits):
            best = closer
    return value_from(best, digits)


def _work(_: None, term: Term, digits: int, seconds: float) -> Value:
    return evaluate_term(term, digits, seconds)


def evaluate(
    formula: Formula,
    *,
    digits: int = DEFAULT_VALUE_DIGITS,
    networks: Mapping[str, object] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Value:
    """Raises NoValue if the formula is undefined or cannot be bounded."""
    return value_of(read_term(formula, networks or {}), digits, timeout)


def read_term(formula: Formula, networks: Mapping[str, object]) -> Term:
    return read_constant(formula, read_networks(with_formulas(networks)), ())


def value_of(term: Term, digits: int, timeout: float) -> Value:
    checked_digits(digits, MOST_DIGITS)
    with standby_worker() as worker:
        work = worker.submit(_work, term, digits, timeout, seconds=checked_timeout(timeout))
    try:
        return work.result()
    except (TimeoutError, ChildProcessError, MemoryError) as error:
        raise NoValue(f"the computation was stopped: {str(error) or 'the memory ran out'}") from None
