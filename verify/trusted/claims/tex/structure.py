"""The commands that shape a document, and which of a document's own commands stand for one of them."""

import re
from functools import lru_cache

from lemmacheck.verify.trusted.claims.tex.files import INCLUDERS
from lemmacheck.verify.trusted.claims.tex.scopes import Scopes

# Each display, with the number of arguments in braces that follow its \begin.
DISPLAYS = {
    **dict.fromkeys(("equation", "align", "flalign", "gather", "multline", "eqnarray", "displaymath", "dmath"), 0),
    **dict.fromkeys(("alignat", "xalignat", "xxalignat", "IEEEeqnarray", "empheq", "numcases", "subnumcases"), 1),
}
_NAMES = "|".join(DISPLAYS)
_COMMAND = re.compile(r"\\(?:begin|end)\s*\{[^{}]*\}|\\[A-Za-z@]+|\\.|\$\$")
_OF_A_DISPLAY = re.compile(rf"\\[][]|\$\$|\\(?:begin|end)\s*\{{(?:{_NAMES})\*?\}}")
# In the definition of an environment, \align and \endalign stand for \begin{align} and \end{align}.
_BY_ITS_COMMANDS = re.compile(rf"\\(?:csname\s+(end)?((?:{_NAMES})\*?)\s*\\endcsname|(end)?({_NAMES})(?![A-Za-z@]))")
_LONGEST_ALIAS = 200  # characters. A longer command that holds another environment is a package's layout.

Shapes = frozenset[str]  # of "display", "include" and "environment"


def with_environments(body: str) -> str:
    return _BY_ITS_COMMANDS.sub(lambda found: rf"\{found[1] or found[3] or 'begin'}{{{found[2] or found[4]}}}", body)


@lru_cache(maxsize=4096)
def _outline(body: str) -> tuple[Shapes, frozenset[str]]:
    """The shapes that a body holds itself, and the names of its commands."""
    commands = frozenset(_COMMAND.findall(body))
    shapes = {
        "display": any(map(_OF_A_DISPLAY.fullmatch, commands)),
        "include": any(command[1:] in INCLUDERS for command in commands),
        "environment": len(body) <= _LONGEST_ALIAS and any(command[-1] == "}" != command[1] for command in commands),
    }
    return frozenset(shape for shape in shapes if shapes[shape]), frozenset(command[1:] for command in commands)


class Structure:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes, self._known, self._changes = scopes, dict[str, Shapes](), scopes.changes

    def shapes(self, body: str) -> Shapes:
        """Those that the body of a command holds, itself or through the commands that it uses."""
        if self._changes != self._scopes.changes:
            self._known, self._changes = {}, self._scopes.changes
        if body not in self._known:
            found, pending, seen = Shapes(), [body], set[str]()
            while pending:
                shapes, names = _outline(pending.pop())
                found |= shapes - {"environment"} if seen else shapes
                pending += [macro.body for macro in map(self._scopes.get, names - seen) if macro]
                seen |= names
            self._known[body] = found
        return self._known[body]
