"""Reading any source into the table: as batches, or whole."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from rrcdata.core import limits
from rrcdata.core.findings import Finding, Log, Place, RrcdataError
from rrcdata.core.integrity import check_batches
from rrcdata.core.labels import Labels, Pictures, Role
from rrcdata.core.profile import Profile
from rrcdata.files.locating import PictureSearch, search_beside, search_in
from rrcdata.files.progress import progress
from rrcdata.files.source import Source, StrPath
from rrcdata.files.spool import Spool, picture_count
from rrcdata.formats.contract import Format, Reading, ReadRequest
from rrcdata.formats.parsing.label_files import report_notes
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.plausibility import with_plausible_texts
from rrcdata.formats.recognition import Rivals, recognise
from rrcdata.formats.registry import plugin_findings, plugin_suffixes, resolve
from rrcdata.pipeline.crop_sources import with_sources
from rrcdata.pipeline.dataset import Dataset, unwrap
from rrcdata.pipeline.keyword_lists import as_keywords
from rrcdata.pipeline.levels import at_level
from rrcdata.pipeline.named_splits import with_named_splits
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.results import Input, dataset_or_path
from rrcdata.pipeline.rivals import beside_rivals
from rrcdata.pipeline.source_faults import with_source_faults
from rrcdata.pipeline.source_notes import with_noted_sources
from rrcdata.pipeline.unlabelled import no_labels

SKIPPABLE = frozenset(
    {
        "bad-line",
        "bad-record",
        "bad-number",
        "bad-encoding",
        "bad-file",
        "broken-link",
        "engine-failed",
        "repeated-id",
        "corrupt-picture",
    }
)


class Opened(NamedTuple):
    source: Source | None  # None for a Dataset
    batches: Iterator[Labels]  # without their faulty lines, which go to the log as errors

    def search(self, options: ReadOptions, rows: Callable[[], Iterable[Pictures]]) -> PictureSearch | None:
        """Where to look for the pictures. A Dataset knows that already, unless the user names other folders."""
        if options.images:
            return search_in(options.images, rows, options.encoding)
        return search_beside(self.source, rows) if self.source else None


def load(source: Input, options: ReadOptions, log: Log) -> Labels:
    """The labels of a path or a Dataset. Refuses if they have errors or, as a rule, if there are only pictures."""
    faults = Log()
    labels = load_what_reads(source, options, faults)
    _settle(faults, log, skipping=options.skip_invalid and labels.has_content)
    if labels.unlabelled:
        _refuse_unlabelled(Profile.of(labels), options)
    return labels


def load_what_reads(source: Input, options: ReadOptions, log: Log) -> Labels:
    """The labels without their faulty lines, which are in the log as errors."""
    opened = open_source(source, options, log)
    batches = list(opened.batches)
    search = opened.search(options, lambda: [pictures])  # they are joined below, long before a search runs
    del opened  # joining holds the labels twice, so a large zip's list of entries goes first
    labels = Labels.concat(batches)
    pictures = labels.pictures
    return labels.with_pictures(search=search.given_to(pictures.search)) if search else labels


def load_batches(source: Input, options: ReadOptions, log: Log) -> Spool:
    """Like `load`, in bounded memory. It takes pictures without labels too."""
    faults = Log()
    batches = batches_that_read(source, options, faults)
    _settle(faults, log, skipping=options.skip_invalid and batches.profile.has_content)
    return batches


def labelled_batches(source: Input, options: ReadOptions, log: Log) -> Spool:
    """Just like `load`, in bounded memory."""
    batches = load_batches(source, options, log)
    _refuse_unlabelled(batches.profile, options)
    return batches


def batches_that_read(source: Input, options: ReadOptions, log: Log) -> Spool:
    """Like `load_what_reads`, in bounded memory."""
    opened = open_source(source, options, log)
    batches = Spool(opened.batches)
    search = opened.search(options, lambda: (batch.pictures for batch in batches))
    return batches.with_search(search.given_to) if search else batches


def _refuse_unlabelled(profile: Profile, options: ReadOptions) -> None:
    if profile.unlabelled and not (options.takes_unlabelled or options.only_looking):
        raise no_labels(profile, predictions=options.role == "results")


def _settle(faults: Log, log: Log, *, skipping: bool) -> None:
    log.extend(as_skipped(faults.findings) if skipping else faults.findings)
    if faults.failed:
        log.check()


def as_skipped(findings: Iterable[Finding]) -> Iterator[Finding]:
    """What `--skip-invalid` does: a faulty line is no longer an error."""
    for finding in findings:
        if finding.severity == "error" and finding.code in SKIPPABLE:
            yield replace(finding, severity="warning", cause=f"skipped: {finding.cause}", cure="Correct it to keep it.")
        else:
            yield finding


def open_source(source: Input, options: ReadOptions, log: Log, batch_size: int | None = None) -> Opened:
    """There is always at least one batch."""
    given = dataset_or_path(source)
    if isinstance(given, Dataset):
        log.extend(given.findings)
        return Opened(None, _as_asked([unwrap(given)], options, log))
    named = resolve(options.from_format) if options.from_format else None
    files = Source(given, options.encoding, unopened=plugin_suffixes())
    batches = with_source_faults(_read(files, named, options, batch_size or limits.BATCH_PICTURES, log), files, log)
    return Opened(files, _as_asked(_run_reader(batches, log), options, log))


def _read(
    source: Source, named: tuple[Format[Any], Any] | None, options: ReadOptions, batch_size: int, log: Log
) -> Iterator[Labels]:
    previews: dict[str, FilePreview] = {}
    rivals = Rivals()
    if named:
        format, chosen = named
    else:
        log.extend(plugin_findings())
        format, previews, rivals = recognise(source, options.role, options.images)
        chosen = format.options.model_construct()
    chosen = chosen.model_copy(update={"role": chosen.role or options.role})
    sizes = options.truth_sizes
    request = ReadRequest(
        source, chosen, options.images, options.image_size, batch_size, previews, options.track_texts, sizes
    )

    _, batches, unique = read_as(format, request, log)
    if not (named or format.lossless or format.is_stated(source)):  # to name the format, now or before, settles it
        batches = with_plausible_texts(batches, format.name, log)
    if rivals.formats:
        batches = beside_rivals(batches, format, rivals, request, log)
    report_notes(source, format.suffixes, log)
    if options.of_keywords:
        batches = iter([as_keywords(batches)])

    role = chosen.role
    pictures = 0
    regions = 0
    for batch in check_batches(progress(batches, None, "reading", size=picture_count), log, unique=unique):
        role = role or batch.role
        pictures += len(batch.pictures)
        regions += len(batch.regions)
        sources = (str(source.path), *batch.sources)
        known = replace(batch, role=role, format=format.name, named_as=options.from_format, sources=sources)
        yield _with_inputs(known, chosen.files)
    if not regions and not log.failed and _is_empty(source, format, pictures, chosen.role):
        log.add("empty-source", Place(str(source.path), detail=f"no {format.name} labels were found"))


def read_as(format: Format[Any], request: ReadRequest[Any], log: Log) -> Reading:
    """What the format's reader gives, and what the files round the labels say of them."""
    reading = format.read(request, log)
    reading = with_named_splits(reading, request.source, lists=format.file is not None)
    batches = map(with_noted_sources, with_sources(reading, format, request).batches)
    at_least_one = chain([next(batches, None) or Labels.empty()], batches)
    framed = (batch.with_pictures(frame=request.options.frame, usual_frame=format.frame) for batch in at_least_one)
    return reading._replace(batches=framed)


def _is_empty(source: Source, format: Format[Any], pictures: int, role: Role | None) -> bool:
    """Of a source without regions: whether it holds nothing, rather than saying that there is no text."""
    if role == "results" and (source.is_file or not (source.is_folder or source.names)):  # a detector found nothing
        return False
    if format.lossless:  # a filter may have left no rows
        return not source.select(format.suffixes)
    return not pictures or (source.is_file and not source.head(source.names[0], 4096).strip())


def _run_reader(batches: Iterator[Labels], log: Log) -> Iterator[Labels]:
    """Run a reader. If it refuses, the refusal also lists what it had found until then."""
    while True:
        try:
            with _collector_paused():
                batch = next(batches, None)
        except RrcdataError as error:
            raise type(error)((*error.findings, *log.findings)) from error.__cause__
        if batch is None:
            return
        yield batch


@contextmanager
def _collector_paused() -> Iterator[None]:
    # Readers make millions of objects and no cycles; the collector's passes over them would double the time.
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _as_asked(batches: Iterable[Labels], options: ReadOptions, log: Log) -> Iterator[Labels]:
    """Apply the options that mean the same for every source."""
    if options.level:
        predictions = options.role == "results"
        batches = at_level(batches, options.level, log, predictions=predictions, required=not options.only_looking)
    for batch in batches:
        yield _with_inputs(batch.with_pictures(remembered=None), options.images) if options.images else batch


def _with_inputs(labels: Labels, paths: Iterable[StrPath]) -> Labels:
    """A folder of pictures may take the labels that go with them, but a zip of them must not be replaced."""
    files = tuple(os.fspath(path) for path in paths if os.path.isfile(path))
    return replace(labels, inputs=labels.inputs + files) if files else labels
