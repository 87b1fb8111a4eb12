"""Users' text made fit to show: no control characters, and no unbounded length."""

# Controls and separators, the bidirectional overrides that reorder a line, and code points that XML or UTF-8 forbid.
_UNPRINTABLE = (
    *range(0x20),
    *range(0x7F, 0xA0),
    *range(0x2028, 0x202F),
    *range(0x2066, 0x206A),
    *range(0xD800, 0xE000),
    0xFFFE,
    0xFFFF,
)
_ESCAPES = {code: f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}" for code in _UNPRINTABLE}
_ESCAPES |= {ord("\n"): "\n", ord("\t"): " "}


def printable(text: str) -> str:
    """The text with every control character but the newline spelt out, as in `\\x1b`."""
    return text if text.isprintable() else text.replace("\r\n", "\n").translate(_ESCAPES)


def abridged(text: str, limit: int) -> str:
    """The text, or its two ends with a count of what lies between them."""
    if len(text) <= limit:
        return text
    head, tail = limit * 2 // 3, limit // 6
    return f"{text[:head]} … [{len(text) - head - tail:,} characters left out] … {text[-tail:]}"


def one_line(text: str, limit: int = 600) -> str:
    return printable(abridged(text, limit)).replace("\n", " ")


def shortened(text: str, limit: int) -> str:
    """A label of at most `limit` characters."""
    return text if len(text) <= limit else text[: limit - 1] + "…"
