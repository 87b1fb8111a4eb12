"""`eval`."""

import sys
from typing import Annotated

import msgspec
from typer import Argument, Exit, Option

from lemmacheck.verify.commands.options import AllowRead, Json, Networks, Timeout, named_networks
from lemmacheck.verify.commands.output import check_targets, say, write
from lemmacheck.verify.runtime.settings import DEFAULT_TIMEOUT, DEFAULT_VALUE_DIGITS


def evaluate(
    formula: Annotated[str, Argument(metavar="FORMULA", help="A formula without variables.")],
    digits: Annotated[int, Option(metavar="N", help="Significant digits.")] = DEFAULT_VALUE_DIGITS,
    network: Networks = None,
    allow_read: AllowRead = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
    json: Json = None,
) -> None:
    """Print a formula's value. Every printed digit is right."""
    from lemmacheck.verify import values
    from lemmacheck.verify.trusted.claims.confinement import reading
    from lemmacheck.verify.trusted.digits import NoValue

    with reading(allow_read or ()) as files_read:
        term = values.read_term(formula, named_networks(network))
    check_targets(files_read, json)
    try:
        value = values.value_of(term, digits, timeout)
    except NoValue as error:
        print(f"no value: {error}", file=sys.stderr)
        raise Exit(1) from None
    say(value.digits or f"[{value.lower}, {value.upper}]")
    if json:
        write(json, msgspec.json.format(msgspec.json.encode(value._asdict())) + b"\n")
    if not value.is_sharp:
        print(f"The value could not be pinned down to {digits} digits.", file=sys.stderr)
        raise Exit(1)
