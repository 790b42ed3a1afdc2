"""The lists of `validate`, `suspects` and `diff` in the viewer."""

from rrcdata.core.findings import Log
from rrcdata.pipeline.options import SourceKeywords
from rrcdata.pipeline.results import Input
from rrcdata.scoring.mismatches import Side
from rrcdata.viewer.album import Album
from rrcdata.viewer.viewing import Entry, entry_of_labels


def findings_entry(album: Album, source: Input, reading: SourceKeywords) -> Entry:
    return entry_of_labels(album)


def suspects_entry(album: Album, sides: list[Side], names: list[str], reading: SourceKeywords) -> Entry:
    return entry_of_labels(album)


def changes_entry(
    old: Input, new: Input, new_format: str | None, reading: SourceKeywords, log: Log
) -> tuple[Entry, Album, str]:
    raise NotImplementedError
