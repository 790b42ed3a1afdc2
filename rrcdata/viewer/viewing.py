"""All that one page shows: some lists to choose from, each of which is worked out when it is first opened."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from rrcdata.core.findings import Finding, Log, plural
from rrcdata.core.version import __version__
from rrcdata.files.spool import Spool
from rrcdata.scoring.running import Run
from rrcdata.tools.summary import summarise
from rrcdata.viewer.album import Album
from rrcdata.viewer.judging.verdicts import judge
from rrcdata.viewer.lists.listing import Listing, Rival
from rrcdata.viewer.lists.rivals import rival_tables
from rrcdata.viewer.lists.searching import Finder
from rrcdata.viewer.lists.sources import listing_of_labels, listing_of_run
from rrcdata.viewer.paths import shareable_message, source_name
from rrcdata.viewer.summary.curve import curve_section
from rrcdata.viewer.summary.scores import score_sections
from rrcdata.viewer.summary.sections import Section
from rrcdata.viewer.summary.statistics import statistics_sections

Value = TypeVar("Value")
_OWN_KEYS = ("labels", "findings", "suspects")


class Once(Generic[Value]):
    """A function that runs only once, however many requests wait for it."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make = make
        self._made: list[Value] = []
        self._lock = threading.Lock()

    def __call__(self) -> Value:
        with self._lock:
            if not self._made:
                self._made.append(self._make())
            return self._made[0]


@dataclass(frozen=True)
class Entry:
    key: str  # in addresses
    name: str
    finder: Callable[[], Finder]
    summary: Callable[[], Sequence[Section]]
    slow_summary: Callable[[], Sequence[Section]] = list  # the page shows the rest while it waits for this
    headline: str = ""
    on_request: bool = False  # it is one long job, which would hold up other answers if it were begun unasked

    @staticmethod
    def of(
        key: str, name: str, listing: Callable[[], Listing], summary: Callable[[], Sequence[Section]], **more: Any
    ) -> "Entry":
        return Entry(key, name, Once(lambda: Finder(listing())), Once(summary), **more)


@dataclass(frozen=True)
class Viewing:
    title: str
    subtitle: str
    entries: list[Entry]
    findings: Iterable[Finding]
    start: str  # the view that the page opens with

    def overview(self) -> dict[str, Any]:
        lists = [{"key": entry.key, "name": entry.name, "headline": entry.headline} for entry in self.entries]
        return {
            "version": __version__,
            "title": self.title,
            "subtitle": self.subtitle,
            "start": self.start,
            "lists": lists,
            "warnings": [shareable_message(finding) for finding in self.findings if finding.severity != "info"],
        }


def entry_of_labels(album: Album) -> Entry:
    def summary() -> list[Section]:
        batches = Spool([album.labels])
        return statistics_sections(batches, summarise(batches, Log()))

    return Entry.of("labels", "Labels", partial(listing_of_labels, album), summary)


def entry_of_runs(key: str, name: str, album: Album, runs: Sequence[Run], rivals: Sequence[Rival] = ()) -> Entry:
    """The scores of all the runs, and the errors of the first."""
    run = runs[0]
    verdicts = Once(partial(judge, run))
    listing = Once(lambda: listing_of_run(album, run, verdicts(), rivals))

    def summary() -> list[Section]:
        return [*score_sections(runs, verdicts()), *(rival_tables(listing()) if rivals else ())]

    def slow_summary() -> list[Section]:
        curve = curve_section(run)
        return [curve] if curve else []

    return Entry.of(key, name, listing, summary, slow_summary=Once(slow_summary), headline=_headline(run))


def entries_of_methods(album: Album, runs: Mapping[str, Run]) -> list[Entry]:
    """Each has the others as its rivals."""
    entries: list[Entry] = []

    def listing_at(position: int) -> Listing:
        return entries[position].finder().listing

    for name, run in runs.items():
        rivals = [
            Rival(f"against-{i + 1}", other, _headline(theirs), partial(listing_at, i), _have_same_words(run, theirs))
            for i, (other, theirs) in enumerate(runs.items())
            if other != name
        ]
        key = f"{name} (method)" if name in _OWN_KEYS else name
        entries.append(entry_of_runs(key, name, album, [run], rivals))
    return entries


def _have_same_words(first: Run, second: Run) -> bool:
    return np.array_equal(first.paired.truth.positions(), second.paired.truth.positions())


def _headline(run: Run) -> str:
    return f"{run.ranking} {run.score:.4f}"


def scored_against(run: Run) -> str:
    truth = run.paired.truth
    pictures = plural(len(truth.pictures), "frame" if run.tally.videos else "picture")
    return f"Scored by {run.protocol.name} against {source_name(truth)}, {pictures}"


def first_view(album: Album) -> str:
    kinds = album.labels.pictures.kind
    return "words" if len(album.labels.regions) and (kinds == "word").all() else "pictures"
