"""Laying out tables and paragraphs for a terminal."""

import shutil
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from rrcdata.core.printable import printable

NARROWEST = 60
WIDEST = 100
WIDEST_TERM = 24  # a longer one gets a line to itself


def width_of(text: str) -> int:
    """The cells that a text takes in a terminal."""
    return len(text) if text.isascii() else sum(map(_cells, text))


def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):  # accents and joiners
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1


def columns(rows: Iterable[Sequence[object]], indent: str = "  ") -> list[str]:
    """The lines of a table whose columns are aligned on the left."""
    table = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(width_of, column)) for column in zip(*table, strict=True)]
    return [(indent + "  ".join(map(_padded, row, widths))).rstrip() for row in table]


def _padded(cell: str, width: int) -> str:
    return cell + " " * (width - width_of(cell))


def wrapped(text: str, indent: str = "", *, first: str | None = None) -> list[str]:
    """The lines of a paragraph. `first` stands before the first of them, in place of the indent."""
    width = max(NARROWEST, min(shutil.get_terminal_size().columns, WIDEST))
    return textwrap.wrap(
        text,
        width,
        initial_indent=indent if first is None else first,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,  # a flag must stay whole
    )


def definitions(sections: dict[str, list[tuple[str, str]]]) -> Iterator[str]:
    """Titled lists of terms and their meanings, all aligned alike. A blank line comes before each list."""
    lengths = [len(term) for entries in sections.values() for term, _ in entries]
    column = max((length for length in lengths if length <= WIDEST_TERM), default=0)
    indent = " " * (column + 4)
    for title, entries in sections.items():
        if entries:
            yield from ("", f"{title}:")
        for term, meaning in entries:
            if len(term) > column or not meaning:
                yield f"  {term}"
                yield from wrapped(meaning, indent)
            else:
                yield from wrapped(meaning, indent, first=f"  {term:{column}}  ")
