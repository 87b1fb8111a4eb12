"""Which of a document's commands are in force where. One whose meaning hangs on what is not followed is in doubt."""

from dataclasses import dataclass

from lemmacheck.verify.trusted.claims.tex.macros import Macro, Macros, defined_in, read_macro
from lemmacheck.verify.trusted.claims.tex.scanning import Scanner

MOST_COMMANDS = 10_000
_DEEPEST = 255  # groups, as in TeX


@dataclass
class _Group:
    macros: dict[str, Macro]
    may_be_argument: bool = False  # then what it defines may outlast it, as in \AtBeginDocument{...}
    is_lent: bool = False  # whether another group or a display holds the same table

    def assign(self, name: str, macro: Macro) -> None:
        if self.is_lent:
            self.macros, self.is_lent = dict(self.macros), False
        self.macros[name] = macro


class Scopes:
    def __init__(self) -> None:
        self._groups = [_Group({})]
        self._too_deep = 0  # groups that are open beyond those
        self._restless: set[str] = set()  # that another command or an environment defines whenever it is used
        self.changes = 0  # grows whenever a command may have got another meaning
        self.conditionals: list[bool] = []  # for each that is open, whether it is in doubt which branch TeX takes

    def get(self, name: str) -> Macro | None:
        return self._groups[-1].macros.get(name)

    def snapshot(self) -> Macros:
        self._groups[-1].is_lent = True
        return self._groups[-1].macros

    @property
    def depth(self) -> int:
        return len(self._groups)

    def open(self, *, may_be_argument: bool = False) -> None:
        if self.depth > _DEEPEST:
            self._too_deep += 1
        else:
            self._groups[-1].is_lent = True
            self._groups.append(_Group(self._groups[-1].macros, may_be_argument, is_lent=True))

    def close(self) -> bool:
        """Whether the group may have been an argument, so that the next may be one too."""
        if self._too_deep or self.depth == 1:
            self._too_deep = max(self._too_deep - 1, 0)
            return False
        closed = self._groups.pop()
        self.changes += closed.macros is not self._groups[-1].macros
        return closed.may_be_argument

    def load(self, macros: Macros) -> None:
        """Puts the commands of a well-known package in force, unless the document has defined them."""
        for name in macros.keys() - self._groups[-1].macros.keys():
            self._groups[-1].assign(name, macros[name])

    def keep_at(self, depth: int) -> None:
        """Closes the groups that a package seems to leave open, but keeps what they define."""
        self._groups[depth - 1 :] = self._groups[-1:]

    def unsettle(self, body: str, *, for_good: bool) -> None:
        """For the body of a command or an environment. A package's scratch names are not the document's later ones."""
        for name in set(defined_in(body)) - self._restless:
            if for_good:
                self._restless.add(name)
            for group in self._groups:
                if name in group.macros:
                    group.assign(name, group.macros[name].in_doubt)

    def define(self, scanner: Scanner, definer: str, *, is_global: bool) -> None:
        """Reads the definition that follows the command `definer`."""
        self.changes += 1
        scanner.accept("*")
        name, start = scanner.argument().strip().removeprefix("\\"), scanner.position
        macro, earlier = read_macro(scanner, definer, self._groups[-1].macros), self.get(name)
        self.unsettle(scanner.source[start : scanner.position], for_good=not scanner.is_package)
        # A package's private name, such as \a@b, comes as several tokens.
        if scanner.source.startswith("@", start) or (definer.lower().startswith("provide") and earlier):
            return
        is_in_doubt = definer == "newcommand" or any(reversed(self.conditionals))
        if name in self._restless or (is_in_doubt and earlier not in (None, macro)):
            macro = macro.in_doubt
        *outer, inner = self._groups
        if len(inner.macros) >= MOST_COMMANDS:
            raise scanner.spot(start).error(f"the document defines more than {MOST_COMMANDS:,} commands")
        inner.assign(name, macro)
        may_outlast = inner.may_be_argument
        for group in reversed(outer):
            if is_global or (may_outlast and group.macros.get(name, macro) != macro):
                group.assign(name, macro if is_global else macro.in_doubt)
            may_outlast = may_outlast and group.may_be_argument
