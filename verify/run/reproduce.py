"""The shell command that checks one claim again."""

import shlex

from lemmacheck.verify.results.check import Options
from lemmacheck.verify.run.sources import Source
from lemmacheck.verify.runtime.settings import DEFAULT_MEMORY
from lemmacheck.verify.trusted.claims.formulas import listed
from lemmacheck.verify.trusted.claims.parse import Task


def command(source: Source, task: Task, options: Options) -> str:
    """Empty for a claim from Python that no command can state."""
    defaults, claim, origin = Options(memory=DEFAULT_MEMORY), task.claim, source.origin

    def flags(*keys: str) -> list[str]:
        changed = (
            key
            for key in ("timeout", "memory", "seed", *keys)
            if getattr(options, key) not in (None, getattr(defaults, key))
        )
        return [f"--{key} {getattr(options, key)}".removesuffix(".0") for key in changed]

    if source.command:
        return " ".join([source.command, "-k", shlex.quote(claim.id), *flags("device")])
    needs_a_file = origin.define, origin.functions, origin.networks, claim.uses, claim.computed, task.printed
    if any(needs_a_file) or claim.experiment or not task.show:
        return ""
    givens = [f"--given {shlex.quote(text)}" for text in task.given_texts]
    exists = [f"--exists {shlex.quote(str(heading))}" for heading in listed(claim.exists)]
    if not task.constant:
        return " ".join(["lemmacheck prove", shlex.quote(task.show_text), *givens, *exists, *flags()])
    words = ["lemmacheck sharpen", shlex.quote(task.show_text), f"--constant {shlex.quote(task.constant.value)}"]
    return "" if exists else " ".join([*words, *givens, *flags("digits")])
