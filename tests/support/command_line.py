"""The installed command, run as a user runs it."""

import os
import subprocess
import sys

COMMAND = [sys.executable, "-c", "from lemmacheck.verify.commands import main; main()"]


def environment(**changes):
    return {**os.environ, "GITHUB_ACTIONS": "", **changes}


def lemmacheck(folder, *arguments, **changes):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=environment(**changes), capture_output=True, text=True, timeout=120)
