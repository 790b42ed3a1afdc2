"""Reading and scoring what `view` shows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import pyarrow as pa

from rrcdata.api.comparing import findings_of, predictions_by_name, scored
from rrcdata.api.measuring import Measure, measures_of, optional_lexicon
from rrcdata.api.naming import named_methods
from rrcdata.api.view_reviews import changes_entry, findings_entry, suspects_entry, versions_of
from rrcdata.core.findings import Log, RrcdataError, misuse, plural
from rrcdata.core.labels import Labels
from rrcdata.core.straightening import refuse_straightened
from rrcdata.files.locating import find_pictures
from rrcdata.pipeline.options import ReadOptions, SourceKeywords
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input
from rrcdata.scoring.conditions import Conditions
from rrcdata.scoring.empty_truth import check_something_scored
from rrcdata.scoring.fitting import fitting_protocol
from rrcdata.scoring.loading import load_paired
from rrcdata.scoring.mismatches import Side
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.running import Run
from rrcdata.tools.lexicon.results import LexiconInput
from rrcdata.viewer.album import Album
from rrcdata.viewer.lists.changes import with_pictures_of_either
from rrcdata.viewer.paths import source_name
from rrcdata.viewer.viewing import Viewing, entries_of_methods, entry_of_labels, first_view, scored_against

_OF_OTHER_PICTURES = ("unknown-picture", "size-mismatch", "wrong-numbers")


class Request(NamedTuple):
    source: Input
    predictions: Sequence[Any]
    protocol: str | None
    lexicon: LexiconInput | None
    conditions: Conditions
    diff: bool
    pred_format: str | Sequence[str] | None
    reading: SourceKeywords

    @property
    def first_side(self) -> Side:
        return self.source, self.reading.get("from_format")


class Contents(NamedTuple):
    viewing: Viewing
    images: int
    signature: str | None


def viewing_of(request: Request, log: Log) -> Contents:
    asks_for_score = request.protocol or request.lexicon is not None or request.conditions != _usual(request)
    if asks_for_score and (request.diff or not request.predictions):
        cause = "an option for scoring is given, such as --protocol or --min-confidence, and nothing is to be scored"
        raise misuse(cause, "Leave out --diff." if request.diff else "Name the predictions after the truth.")
    if request.pred_format and not request.predictions:
        raise misuse("--pred-from is given, and no predictions are", "Name the predictions after the truth.")
    if request.diff:
        return _of_versions(request, log)
    if not request.predictions:
        return _of_labels(request, log)
    with _suggesting_diff():
        return _of_methods(request, log)


def _usual(request: Request) -> Conditions:
    return Conditions.of(ReadOptions.of(request.reading), None, "keep", None, False)


@contextmanager
def _suggesting_diff() -> Iterator[None]:
    """Predictions that are of other pictures than the truth may be a later version of it."""
    try:
        yield
    except RrcdataError as error:
        hint = "To see what changed between two versions of the labels, add --diff."
        findings = (
            replace(finding, cure=f"{finding.cure} {hint}") if finding.code in _OF_OTHER_PICTURES else finding
            for finding in error.findings
        )
        raise type(error)(findings) from error.__cause__


def _of_labels(request: Request, log: Log) -> Contents:
    options = ReadOptions.of(request.reading, takes_unlabelled=True)
    album = _album(load(request.source, options, log), log)
    entries = [entry_of_labels(album), findings_entry(request.source, request.reading)]
    pictures = len(album.labels.pictures)
    subtitle = f"{plural(pictures, 'picture')}, {plural(len(album.labels.regions), 'region')}"
    viewing = Viewing(source_name(album.labels), subtitle, entries, log.findings, first_view(album))
    return Contents(viewing, pictures, None)


def _of_versions(request: Request, log: Log) -> Contents:
    named = named_methods(request.predictions) if request.predictions else None
    if named is None or len(named.sources) != 1:
        raise misuse("--diff takes two versions of the labels", "Name the earlier one, and then the later one.")
    old, new = named.sides(request.first_side, request.pred_format)
    versions = versions_of(old, new, request.reading, log)
    album = _album_of_found(with_pictures_of_either(versions), log)
    entry = changes_entry(album, versions)
    title = f"{source_name(versions.old)} → {source_name(versions.new)}"
    pictures = len(album.labels.pictures)
    return Contents(Viewing(title, plural(pictures, "picture"), [entry], log.findings, "words"), pictures, None)


def _of_methods(request: Request, log: Log) -> Contents:
    named = named_methods(request.predictions)
    sides = named.sides(request.first_side, request.pred_format)
    measure, paired = _loaded(request, sides, log)
    methods = predictions_by_name(named.sources, paired)
    runs = {name: scored(name, method, measure) for name, method in methods.items()}
    log.extend(findings_of(methods))
    first = next(iter(runs.values()))
    check_something_scored(first, request.source, log)

    album = _album_of(first, log)
    entries = entries_of_methods(album, runs)
    entries += [entry_of_labels(album), findings_entry(request.source, request.reading)]
    if first.protocol.kind != "pixels":
        entries.append(suspects_entry(sides, list(methods), request.reading))
    viewing = Viewing(", ".join(runs), scored_against(first), entries, log.findings, first_view(album))
    return Contents(viewing, len(album.labels.pictures), first.signature)


def _loaded(request: Request, sides: list[Side], log: Log) -> tuple[Measure, list[PairedLabels]]:
    """Where no protocol is named, the labels must be read before one can be chosen. Most would read them alike."""
    options = ReadOptions.of(request.reading)
    lexicon = optional_lexicon(request.lexicon, options)

    def measure_of(protocol: str) -> Measure:
        (measure,) = measures_of(protocol, request.conditions, has_lexicon=lexicon is not None)
        return measure.under_lexicons([lexicon])[0]

    def load_for(protocol: str, log: Log) -> tuple[Measure, list[PairedLabels]]:
        measure = measure_of(protocol)
        own = measure.conditions.applied_to(options)
        return measure, load_paired(sides, [measure.protocol], own, log, has_lexicon=lexicon is not None).paired

    if request.protocol:
        return load_for(request.protocol, log)
    trial = Log()
    _, paired = load_for("words", trial)
    measure = measure_of(fitting_protocol(paired))
    if measure.protocol.unit == "video" or measure.protocol.sees_all_levels:
        return load_for(measure.protocol.name, log)
    log.extend(trial.findings)
    if measure.protocol.kind == "scene":
        for labels in (paired[0].truth, *(each.found for each in paired)):
            refuse_straightened(labels)
    return measure, paired


def _album_of(run: Run, log: Log) -> Album:
    truth = run.paired.truth
    return Album(truth) if run.protocol.kind == "pixels" else _album(truth, log)


def _album(labels: Labels, log: Log) -> Album:
    return _album_of_found(find_pictures(labels, log), log)


def _album_of_found(labels: Labels, log: Log) -> Album:
    cause = "no picture file was found, so its outlines are drawn on a blank frame"
    cure = "Name the folder that holds it with --images."
    missing = ~labels.pictures.picture.present
    labels.flag_pictures(log, "missing-picture", missing, cause=cause, cure=cure, severity="warning")
    pa.default_memory_pool().release_unused()  # what reading left behind, which the server's threads could not reuse
    return Album(labels)
