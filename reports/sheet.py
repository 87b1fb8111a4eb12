"""Several plots as one picture, two to a row."""

import os
from hashlib import sha256
from pathlib import Path
from typing import Literal, cast

import msgspec

from lemmacheck.reports.plot import draw_plot
from lemmacheck.reports.record import Plot

FORMATS = (".svg", ".png", ".pdf")
_SIGNATURE = b"\n<!-- drawn by lemmacheck "
_PAGE = b"""#set page(width: 660pt, height: auto, margin: 10pt, fill: white)
#grid(columns: 2, gutter: 10pt, ..json(bytes(sys.inputs.plots)).map(svg => image(bytes(svg), format: "svg")))"""


def render_sheet(plots: list[Plot], path: Path) -> bytes:
    """In the format that the file's name ends in."""
    import typst

    drawn = msgspec.json.encode([svg for plot in plots if (svg := draw_plot(plot))]).decode()
    kind = cast(Literal["svg", "png", "pdf"], path.suffix.lower()[1:])
    picture = typst.compile(_PAGE, format=kind, sys_inputs={"plots": drawn}, ignore_system_fonts=True)
    return _signed(picture) if kind == "svg" else picture


def is_own_sheet(path: Path) -> bool:
    """Whether the file is an SVG from `render_sheet` that nobody has edited."""
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return False
    stored = path.read_bytes()
    return stored == _signed(stored.rpartition(_SIGNATURE)[0])


def _signed(svg: bytes) -> bytes:
    return svg + _SIGNATURE + sha256(svg).hexdigest().encode() + b" -->\n"
