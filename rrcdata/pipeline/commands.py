"""`read`, `scan`, `write` and `convert`."""

import os
from collections.abc import Iterable, Iterator
from typing import Annotated, Unpack

from rrcdata.core.boundary import UNCHECKED, Positive, guarded, public
from rrcdata.core.findings import Log, misuse
from rrcdata.core.labels import Labels, Pictures
from rrcdata.files.source import StrPath
from rrcdata.files.spool import Spool
from rrcdata.pipeline.dataset import Dataset, unwrap, wrap
from rrcdata.pipeline.gathering import with_given_pictures
from rrcdata.pipeline.options import Destination, ReadingKeywords, ReadOptions, SourceKeywords
from rrcdata.pipeline.reading import Opened, as_skipped, load, load_batches, open_source
from rrcdata.pipeline.results import Changed, Input, Written
from rrcdata.pipeline.target import Target
from rrcdata.pipeline.writing import save


@public
def read(source: Input, *, format: str | None = None, **reading: Unpack[ReadingKeywords]) -> Dataset:
    """Read labels from a file, a folder or a zip into memory.

    With `images`, the dataset gets its pictures' file names and sizes, and can open them.

    Args:
        source: The labels to read.
        format: The name of their format, perhaps with options. Without it, the format is recognised from the content.

    Returns:
        A `Dataset`. Any warnings from reading are in its `findings`.

    Example:
        >>> truth = rrcdata.read("gt", images="images")
        >>> truth
        <Dataset: 4 pictures, 19 regions, truth>
        >>> [region.text for region in truth["img_3"].regions]
        ['HARBOUR', 'MARKET', '#01-15', 'EXIT']
    """
    log = Log()
    options = ReadOptions.of(reading, from_format=format, only_looking=True)
    labels = with_given_pictures(Spool([load(source, options, log)]), options, log).whole()
    return wrap(labels, log.findings)


@public
def scan(
    source: Input, *, format: str | None = None, batch_size: Positive = 4096, **reading: Unpack[ReadingKeywords]
) -> Iterator[Dataset]:
    """Read labels a few pictures at a time, for a dataset that does not fit in memory.

    Together, the batches have the pictures and the findings that `read()` gives. A fault ends the batches, and is
    raised once the rest of the source has been searched for others.

    Args:
        source: The labels to read.
        format: The name of their format, perhaps with options. Without it, the format is recognised from the content.
        batch_size: The most pictures that one batch may have.

    Returns:
        An iterator that yields a `Dataset` for each batch.

    Example:
        >>> [len(batch) for batch in rrcdata.scan("gt", batch_size=3)]
        [3, 1]
    """
    options = ReadOptions.of(reading, from_format=format, only_looking=True)
    log = Log()
    if options.images or options.image_size:  # one picture's frame may be told by any other
        batches: Iterable[Labels] = with_given_pictures(load_batches(source, options, log), options, log)
    else:
        batches = _with_search(open_source(source, options, log, batch_size), source, options)
    return _datasets(_cut(batches, batch_size), log, skip_invalid=options.skip_invalid)


def _with_search(opened: Opened, source: Input, options: ReadOptions) -> Iterator[Labels]:
    again = os.path.abspath(opened.source.path) if opened.source else source  # the working folder may change

    def rows() -> Iterator[Pictures]:
        return (batch.pictures for batch in open_source(again, options, Log()).batches)

    search = opened.search(options, rows)
    if search is None:
        return opened.batches
    return (batch.with_pictures(search=search.given_to(batch.pictures.search)) for batch in opened.batches)


def _cut(batches: Iterable[Labels], size: int) -> Iterator[Labels]:
    for batch in batches:
        yield batch.part(0, size)
        yield from (batch.part(start, start + size) for start in range(size, len(batch.pictures), size))


def _datasets(batches: Iterator[Labels], log: Log, *, skip_invalid: bool) -> Iterator[Dataset]:
    """Each batch waits for the next, so that the last can take what is found only at the end."""
    with guarded():
        waiting = next(batches)
        findings = Log()  # of the batch that waits
        findings.extend(log.take())
        has_content = waiting.has_content
        for batch in filter(lambda batch: len(batch.pictures), batches):
            has_content = has_content or batch.has_content
            settled = _settled(findings, skipping=skip_invalid)
            if len(waiting.pictures) and not settled.failed:
                yield wrap(waiting, settled.findings)
                findings = Log()
            waiting = batch
            findings.extend(log.take())
        findings.extend(log.take())
        settled = _settled(findings, skipping=skip_invalid and has_content)
        settled.check()
        yield wrap(waiting, settled.findings)


def _settled(findings: Log, *, skipping: bool) -> Log:
    log = Log()
    log.extend(as_skipped(findings.findings) if skipping else findings.findings)
    return log


@public
def write(
    dataset: Annotated[Dataset | Changed, UNCHECKED],
    destination: StrPath,
    *,
    format: str | None = None,
    strict: bool = False,
    force: bool = False,
) -> Written:
    """Write a dataset that is in memory to a file, a folder or a zip.

    Whatever the format cannot hold is counted in the findings. With `strict`, such a loss is refused instead.

    Args:
        dataset: The dataset, or a result that holds one.
        destination: Where to write it.
        format: The name of the format, perhaps with options. A destination that ends in `.parquet` needs none.

    Returns:
        A `Written`, which counts what the destination holds.

    Example:
        >>> truth = rrcdata.read("gt")
        >>> written = rrcdata.write(truth, "boxes", format="ic13")
        >>> written.written_regions, written.findings[0].code
        (19, 'lost-shape')
    """
    given = dataset.dataset if isinstance(dataset, Changed) else dataset
    if not isinstance(given, Dataset):
        raise misuse("write() takes a Dataset", "For a path, use convert().")
    target = Target.of(Destination(destination, format, strict, force))
    return save(Spool([unwrap(given)]), target, ReadOptions(), Log())


@public
def convert(
    source: Input,
    destination: StrPath,
    *,
    to_format: str | None = None,
    strict: bool = False,
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> Written:
    """Read labels in one format, and write them in another.

    Whatever the new format cannot hold is counted in the findings. If it needs the pictures' sizes, they come from the
    labels, else from the pictures, else from `image_size`.

    Args:
        source: The labels to read.
        destination: The file, folder or zip to write.

    Returns:
        A `Written`, which counts what was read and what was written.

    Example:
        >>> written = rrcdata.convert("gt", "coco.json", to_format="coco", images="images")
        >>> written.format, written.to_format, written.written_regions
        ('polygons', 'coco', 19)
    """
    log = Log()
    target = Target.of(Destination(destination, to_format, strict, force))
    options = ReadOptions.of(reading)
    return save(load_batches(source, options, log), target, options, log)
