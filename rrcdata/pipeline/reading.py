"""Reading any source into the table."""

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from rrcdata.core.arrays import filled
from rrcdata.core.findings import Finding, Log, Place, RrcdataError, misuse, refusal
from rrcdata.core.integrity import check_integrity
from rrcdata.core.labels import Labels, Role
from rrcdata.files.frames import measure
from rrcdata.files.locating import find_pictures, search_beside, search_in
from rrcdata.files.pictures import ImageSize, parse_size
from rrcdata.files.source import Source, StrPath
from rrcdata.formats.contract import Format
from rrcdata.formats.recognition import recognise
from rrcdata.formats.registry import resolve
from rrcdata.pipeline.crop_sources import with_sources
from rrcdata.pipeline.dataset import Dataset, unwrap, wrap
from rrcdata.pipeline.named_splits import with_named_splits

Input = Dataset | StrPath
Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")
SKIPPABLE = frozenset({"bad-line", "bad-record", "bad-number", "bad-encoding", "bad-file", "repeated-id"})


def public(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Marks an entry point of the API: what the system refuses comes out as an RrcdataError, like all else."""

    @wraps(function)
    def guarded(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Returned:
        try:
            return function(*args, **kwargs)
        except OSError as error:
            place = Place(None if error.filename is None else str(error.filename), detail=error.strerror or str(error))
            raise refusal("system", place) from error
        except MemoryError:
            raise refusal("limit", cause="the input is past the limit of this machine's memory") from None
        except UnicodeEncodeError as error:
            place = Place(detail=ascii(error.object[max(error.start - 30, 0) : error.end + 30]))
            cause, cure = "a file name or text is not valid Unicode", "Rename the file, or use a UTF-8 locale."
            raise refusal("bad-encoding", place, cause=cause, cure=cure) from None

    return guarded


@public
def read(
    source: StrPath,
    *,
    format: str | None = None,
    encoding: str | None = None,
    images: StrPath | None = None,
    image_size: ImageSize | None = None,
    skip_invalid: bool = False,
) -> Dataset:
    """Read a file, a folder or a zip. Without `format`, it is recognised from the content.

    `images` is the folder or zip of the pictures, which gives file names and sizes; `image_size` serves those
    that stay unknown. With `skip_invalid`, faulty lines are left out and counted in the dataset's findings.
    """
    log = Log()
    labels = load(source, log, format, encoding, skip_invalid=skip_invalid, images=images, image_size=image_size)
    if images is not None:
        labels = find_pictures(labels, log)
    if images is not None or image_size is not None:
        labels = measure(labels, log, image_size and parse_size(image_size))
    return wrap(labels, log.findings)


def load(
    source: Input,
    log: Log,
    format: str | None = None,
    encoding: str | None = None,
    *,
    skip_invalid: bool = False,
    role: Role | None = None,
    images: StrPath | None = None,
    image_size: ImageSize | None = None,
) -> Labels:
    """The labels of a path or a Dataset. Refuses if they have errors.

    `role` is what the caller knows them to be. The pictures matter only to a format that cannot be read without.
    """
    own = Log()
    labels = load_what_reads(source, own, format, encoding, role, images, image_size)
    survives = skip_invalid and len(labels.regions) > 0
    log.extend(_skipped(f) if survives and f.severity == "error" and f.code in SKIPPABLE else f for f in own.findings)
    if own.failed:
        log.check()
    return labels


def load_what_reads(
    source: Input,
    log: Log,
    format: str | None,
    encoding: str | None,
    role: Role | None = None,
    images: StrPath | None = None,
    image_size: ImageSize | None = None,
) -> Labels:
    """The labels without their faulty lines, which are in the log as errors."""
    if isinstance(source, Dataset):
        log.extend(source.findings)
        return _with_inputs(_with_search(unwrap(source), None, images), images)
    if not isinstance(source, str | os.PathLike):
        raise misuse(f"a source is a path or a Dataset, not {type(source).__name__}", "Wrap samples in Dataset(...).")
    named = resolve(format) if format else None
    try:
        files = Source(source, encoding)
        files.images, files.image_size = images, image_size
        with _collector_paused():
            chosen, options = named or resolve(recognise(files, role))
            options = options.model_copy(update={"role": options.role or role})
            labels = check_integrity(read_as(chosen, files, options, log), log)
        files.cache.clear()
    except RrcdataError as error:
        raise type(error)((*error.findings, *log.findings)) from None
    if not log.failed and _is_empty(labels, chosen.name, files, options.role):
        log.add("empty-source", Place(str(files.path), detail=f"no {chosen.name} labels were found"))
    sources = (str(files.path), *labels.sources)
    labels = replace(labels, role=options.role or labels.role, format=chosen.name, sources=sources)
    return _with_inputs(_with_search(labels, files, images), images, *options.files)


def read_as(format: Format[Any], source: Source, options: Any, log: Log) -> Labels:
    """What the format's reader gives, and what the files round the labels say of them."""
    labels = format.read(source, options, log)
    labels = with_named_splits(labels, source, lists=format.file is not None)
    labels = with_sources(labels, source, named=format.name != "lmdb", lists=format.file is not None)
    count = len(labels.pictures)
    return labels.with_pictures(frame=filled(options.frame, count), usual_frame=filled(format.frame, count))


def _with_search(labels: Labels, source: Source | None, images: StrPath | None) -> Labels:
    rows = [labels.pictures].copy
    if images is not None:
        return labels.with_pictures(search=search_in([images], rows))
    return labels.with_pictures(search=search_beside(source, rows)) if source else labels


def _with_inputs(labels: Labels, *paths: StrPath | None) -> Labels:
    """A folder of pictures may take the labels that go with them, but a zip of them must not be replaced."""
    files = tuple(os.fspath(path) for path in paths if path is not None and os.path.isfile(path))
    return replace(labels, inputs=labels.inputs + files) if files else labels


def listed(sources: Input | Sequence[Input]) -> list[Input]:
    return [sources] if isinstance(sources, Dataset | str | os.PathLike) else list(sources)


def for_each(values: Any, sources: Sequence[Input], what: str) -> list[Any]:
    """An option that is given once for all the sources, or once for each."""
    given = [values] if values is None or isinstance(values, str | os.PathLike) else list(values)
    if len(given) not in (1, len(sources)):
        raise misuse(
            f"{what} is given {len(given)} times for {len(sources)} sources", "Give it once, or once for each."
        )
    return given * (len(sources) // len(given))


def _is_empty(labels: Labels, format: str, files: Source, role: Role | None) -> bool:
    if len(labels.regions):
        return False
    if role == "results" and (files.is_file or not (files.is_folder or files.names)):  # a detector found nothing
        return False
    if format == "parquet":  # a filter may have left no rows
        return not files.select((".parquet",))
    return not len(labels.pictures) or (files.is_file and not files.head(files.names[0], 4096).strip())


def _skipped(finding: Finding) -> Finding:
    return replace(finding, severity="warning", cause=f"skipped: {finding.cause}", cure="Correct it to keep it.")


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
