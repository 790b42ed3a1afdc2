"""The lists of `validate`, `suspects` and `diff` in the viewer. Each is worked out when it is first opened.

The first two read their sources again, just as their commands do: a score may have left out levels and pictures.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rrcdata.api.diffing import load_versions
from rrcdata.api.suspecting import hearing_of
from rrcdata.checks.validation import check_source
from rrcdata.core import limits
from rrcdata.core.boundary import guarded
from rrcdata.core.findings import Log
from rrcdata.files.locating import find_pictures
from rrcdata.pipeline.options import ReadOptions, SourceKeywords
from rrcdata.pipeline.results import Input
from rrcdata.scoring.mismatches import Side
from rrcdata.tools.differences.ranking import Ranking
from rrcdata.tools.differences.versions import Versions, lined_up
from rrcdata.viewer.album import Album
from rrcdata.viewer.lists.changes import review_of_changes
from rrcdata.viewer.lists.findings import review_of_findings
from rrcdata.viewer.lists.reviews import Review
from rrcdata.viewer.lists.suspects import review_of_suspects
from rrcdata.viewer.viewing import Entry, Once


def findings_entry(source: Input, reading: SourceKeywords) -> Entry:
    def review() -> Review:
        log = Log(limits.LISTED_PLACES)
        batches, _ = check_source(source, ReadOptions.of(reading), log)
        return review_of_findings(Album(find_pictures(batches.whole(), Log())), log.findings)

    return _entry("findings", "Findings", review)


def suspects_entry(sides: Sequence[Side], names: Sequence[str], reading: SourceKeywords) -> Entry:
    """The first side is the truth, and the others are the methods with these names."""

    def review() -> Review:
        log = Log()
        _, labels, judged, witnesses = hearing_of(sides, names, ReadOptions.of(reading), log)
        log.check()
        return review_of_suspects(Album(find_pictures(labels, Log())), Ranking.of(judged, witnesses), log.findings)

    return _entry("suspects", "Suspects", review)


def versions_of(old: Side, new: Side, reading: SourceKeywords, log: Log) -> Versions:
    """Each with its pictures. They are looked for only afterwards, since that may change their file names."""
    versions = lined_up(*load_versions(old, new, reading, log, flags=("--from", "--pred-from")), log)
    return replace(versions, old=find_pictures(versions.old, log), new=find_pictures(versions.new, log))


def changes_entry(album: Album, versions: Versions) -> Entry:
    return _entry("changes", "Changes", lambda: review_of_changes(album, versions), on_request=False)


def _entry(key: str, name: str, make: Callable[[], Review], *, on_request: bool = True) -> Entry:
    review = Once(guarded()(make))
    return Entry.of(key, name, lambda: review().listing, lambda: review().summary, on_request=on_request)
