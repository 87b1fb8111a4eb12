"""The files of a document: which one an include names, and the text that it holds."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.claims.tex.scanning import Scanner, Spot
from lemmacheck.verify.trusted.claims.toml_file import LARGEST_FILE

_FROM_A_FOLDER = ("import", "inputfrom", "includefrom")
_FROM_A_SUBFOLDER = ("subimport", "subinputfrom", "subincludefrom")
PACKAGE_LOADERS = ("usepackage", "RequirePackage")
INCLUDERS = (
    *("input", "include", "subfile", "subfileinclude", "InputIfFileExists", "includestandalone", "expandableinput"),
    *_FROM_A_FOLDER,
    *_FROM_A_SUBFOLDER,
)
PICTURES = (".tikz", ".pgf", ".pdf_tex", ".eps_tex", ".ps_tex", ".pdf_t", ".pdftex_t", ".pstex_t", ".eepic", ".pictex")
SUFFIXES = (".tex", ".ltx", ".latex", ".sty", ".def", ".bbl", ".inc", ".tab", ".tbl", *PICTURES)
OF_TEX_ITSELF = ("glyphtounicode", "epsf", "xy", "xypic", "amssym", "pdfcolor", "pstricks", "insbox", "supp-pdf")
_DECLARED = re.compile(
    r"\\(?:usepackage|RequirePackage)\s*\[([\w\s,-]*)\]\s*\{inputenc\}|\\inputencoding\s*\{([\w-]+)\}"
)
# The names of inputenc that Python spells differently.
_CODECS = {"ansinew": "cp1252", "applemac": "mac_roman", "macce": "mac_latin2", "cp437de": "cp437", "utf8x": "utf-8"}
_UNDECODED = "\ufffd"


class Include(NamedTuple):
    name: str  # as the document writes it
    candidates: list[Path]  # in the order in which TeX tries them
    folders: tuple[Path, ...]  # from which the includes in that file start
    is_optional: bool  # whether TeX would go on without it, or look for it among its own files

    @property
    def path(self) -> Path | None:
        return next(filter(os.path.isfile, self.candidates), None)


def included_names(scanner: Scanner, command: str) -> list[str]:
    """Takes the arguments of an include: a file's name, after a folder's if the command takes one."""
    scanner.accept("*")
    scanner.option()
    if bare := re.compile(r'[ \t]+([\w./-]+|"[^"\n]*")').match(scanner.source, scanner.position):
        scanner.position = bare.end()
        return [bare[1]]
    return [scanner.argument() for _ in range(1 + (command in (*_FROM_A_FOLDER, *_FROM_A_SUBFOLDER)))]


def resolved(command: str, names: Sequence[str], folders: tuple[Path, ...], *, is_bare: bool) -> Include:
    """Paths start from the folders of the imports that are open, innermost first, and last from the main file's."""
    *folder, name = (each.strip().strip('"') for each in names)
    starts = folders
    if folder:
        starts = ((folders[0] if command in _FROM_A_SUBFOLDER else folders[-1]) / folder[0],)
        folders = (*starts, *folders)
    candidates = [start / each for start in starts for each in (f"{name}.tex", name)]
    include = Include(os.path.join(*folder, name), candidates, folders, is_bare or command == "InputIfFileExists")
    if command.startswith("subfile") and include.path:
        return include._replace(folders=(include.path.parent, *folders))
    return include


def declared_encoding(text: str) -> str:
    """As Python names it, or "" if the text declares none."""
    found = _DECLARED.search(re.sub(r"(?<!\\)%.*", "", text))
    name = (found[1] or found[2] or "").split(",")[-1].strip() if found else ""
    return _CODECS.get(name, name)


def read_text(path: Path, encoding: str = "utf-8-sig") -> str:
    """A byte that cannot be decoded is marked. It most often stands in a comment, where TeX passes over it too."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path}: the file is larger than {LARGEST_FILE >> 20} MB")
        text = path.read_text(encoding=encoding, errors="replace")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (LookupError, UnicodeError):
        raise InputError(f"{path}: the encoding {encoding} is not known", suggestion="save it as UTF-8") from None
    if "\0" in text[:100]:
        raise InputError(f"{path}:1: the file is not UTF-8 text", suggestion="save it as UTF-8")
    return text


def is_undecoded(text: str) -> bool:
    return _UNDECODED in text


def refuse_undecoded(text: str, spot: Spot) -> None:
    if is_undecoded(text):
        place = spot.below(text.count("\n", 0, text.index(_UNDECODED)))
        raise place.error("the file is not UTF-8 text", "save it as UTF-8, or declare its encoding with inputenc")
