"""Recognition LMDB: `num-samples`, and `image-000000001` with `label-000000001` from 1 on."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core import limits
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, RrcdataError, refusal
from rrcdata.core.ids import base_name, folder_prefix, natural_key
from rrcdata.core.labels import Labels, Pictures, Regions
from rrcdata.core.optional import require
from rrcdata.core.places import PictureFiles
from rrcdata.files.lmdb_pages import START_BYTES, is_database, is_lock
from rrcdata.files.pictures import suffix_of
from rrcdata.files.progress import progress
from rrcdata.files.source import common_folder
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.files.stores import Database, contents_of
from rrcdata.formats.contract import SPECIFIC_FIT, WORDS_ONLY, Format, FormatOptions, Reading, ReadRequest, any_file
from rrcdata.formats.documents import in_folder
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview

TRANSACTION_SAMPLES = 2000
TRANSACTION_BYTES = 8 * limits.MIB  # a transaction's pages are in memory until it ends
_IMAGE_KEY = b"image-%09d"
_LABEL_KEY = b"label-%09d"
_COUNT_KEY = b"num-samples"
_Record = tuple[bytes, bytes]  # a key and its value


class _Opened(NamedTuple):
    file: FilePreview
    database: Database
    samples: int


class _Samples(NamedTuple):
    keys: list[str]
    suffixes: list[str]  # that the pictures' bytes call for
    texts: list[str]


def _fits(preview: FilePreview) -> bool:
    """A damaged file fits by its extension, so that it is refused as such."""
    start = preview.source.start(preview.name, START_BYTES)
    if is_database(start):
        return True
    unused_lock = base_name(preview.name).lower() == "lock.mdb"  # it may be empty
    return preview.name.lower().endswith(".mdb") and not unused_lock and not is_lock(start)


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    require("lmdb", "lmdb")
    files = [request.preview(name) for name in sorted(request.source.select((".mdb",)), key=natural_key)]
    readable = []
    for file in files if request.source.is_file else filter(_fits, files):
        try:
            readable.append(_open(file, log))
        except RrcdataError as error:
            log.extend(error.findings)
    return Reading([opened.file.where for opened in readable], _batches(readable, request, log))


def _open(file: FilePreview, log: Log) -> _Opened:
    path = file.source.local_path(file.name)
    if path is None:
        raise refusal("bad-file", Place(file.where), cause="an LMDB cannot be read inside a zip", cure="Unpack it.")
    database = Database.of(path)
    with database.transaction() as transaction:
        count = bytes(transaction.get(_COUNT_KEY) or b"").strip()
        if not count.isdigit() or len(count) > 12 or int(count) > transaction.stat()["entries"]:
            raise refusal("bad-file", Place(path), cause="`num-samples` is missing, or is more than the database has")
        if transaction.get(_LABEL_KEY % (int(count) + 1)) is not None:
            cause = f"`num-samples` is {int(count)}, and the records after those were passed over, as trainers do"
            log.add("passed-over", Place(path), cause=cause, cure="Correct the count if they belong to the set.")
    return _Opened(file, database, int(count))


def _batches(readable: list[_Opened], request: ReadRequest[FormatOptions], log: Log) -> Iterator[Labels]:
    for opened, place in zip(readable, _places([opened.file.name for opened in readable]), strict=True):
        for samples in _in_batches(opened, min(request.batch_size, limits.BATCH_REGIONS), log):
            labels = with_marks(_labels(samples, opened), log)
            yield in_folder(labels, place)


def _places(names: list[str]) -> list[str]:
    """All databases have the same keys, so one that shares its folder counts as lying in a folder of its name."""
    shared = common_folder(names)
    in_folders = Counter(map(folder_prefix, names))
    places = [name.rpartition(".")[0] + "/" if in_folders[folder_prefix(name)] > 1 else name for name in names]
    return [place.removeprefix(shared) for place in places]


def _in_batches(opened: _Opened, size: int, log: Log) -> Iterator[_Samples]:
    """At least one batch. No transaction stays open while the caller works. Damage ends the samples."""
    try:
        for numbers in _runs(range(1, opened.samples + 1), size) or [range(0)]:
            samples = _Samples([], [], [])
            for run in _runs(numbers, TRANSACTION_SAMPLES):
                with opened.database.transaction() as transaction:
                    _add_samples(samples, transaction, run, opened.file, log)
            yield samples
    except RrcdataError as error:
        log.extend(error.findings)


def _runs(numbers: range, length: int) -> list[range]:
    return [numbers[start : start + length] for start in range(0, len(numbers), length)]


def _add_samples(samples: _Samples, transaction: Any, numbers: range, file: FilePreview, log: Log) -> None:
    encoding = file.source.encoding or "utf-8"
    suffix_for = cache(suffix_of)
    # A cursor finds a key sooner if that lies on the page of the last.
    images = transaction.cursor()
    labels = transaction.cursor()
    for number in numbers:
        key = _IMAGE_KEY % number
        image = images.get(key)
        label = labels.get(_LABEL_KEY % number)
        if image is None or label is None:
            log.add("bad-record", Place(file.where, image=key.decode()), cause="the picture or its label is missing")
            continue
        try:
            samples.texts.append(str(label, encoding))
        except UnicodeError:
            log.add("bad-encoding", Place(file.where, image=key.decode()))
            continue
        samples.keys.append(key.decode())
        samples.suffixes.append(suffix_for(image[:4].tobytes()))


def _labels(samples: _Samples, opened: _Opened) -> Labels:
    keys = Texts.of(samples.keys)
    pictures = Pictures.of(
        len(keys),
        id=keys,
        file_name=list(map(str.__add__, samples.keys, samples.suffixes)),
        kind="word",
        file=opened.file.where,
        picture=PictureFiles.within(opened.database, keys),
    )
    regions = Regions.of(len(keys), text=samples.texts)
    return Labels(pictures, regions, np.arange(len(keys) + 1, dtype=np.int64))


def _fit(batches: Spool, log: Log) -> Iterator[Labels]:
    """A crop keeps its id only if that is the key which it will get."""
    first = 1
    for labels in batches:
        numbers = range(first, first + len(labels.pictures))
        keys = Texts.of([(_IMAGE_KEY % number).decode() for number in numbers])
        labels.flag_pictures(log, "lost-id", labels.pictures.id != keys)
        first = numbers.stop
        yield labels


def _write(batches: Spool, out: Output, options: FormatOptions) -> None:
    lmdb = require("lmdb", "lmdb")
    path = out.reserve(out.main)
    try:
        with lmdb.open(path, subdir=False, lock=False, sync=False, map_size=limits.MIB, mode=0o644) as database:
            for records in _transactions(_records(batches)):
                _append(database, records)
    except lmdb.Error as error:
        raise OSError(str(error)) from None


def _records(batches: Spool) -> Iterator[_Record]:
    """In the order of their keys, so that each is only appended, and every page gets full."""
    count = batches.profile.pictures
    numbers = range(1, count + 1)
    images = chain.from_iterable(contents_of(labels.pictures.picture) for labels in batches)
    texts = chain.from_iterable(labels.regions.text for labels in batches)
    return chain(
        zip(map(_IMAGE_KEY.__mod__, numbers), progress(images, count, "writing"), strict=True),
        zip(map(_LABEL_KEY.__mod__, numbers), map(str.encode, texts), strict=True),
        [(_COUNT_KEY, b"%d" % count)],
    )


def _transactions(records: Iterable[_Record]) -> Iterator[list[_Record]]:
    run: list[_Record] = []
    size = 0
    for record in records:
        if size >= TRANSACTION_BYTES or len(run) >= TRANSACTION_SAMPLES:
            yield run
            run = []
            size = 0
        run.append(record)
        size += len(record[1])
    yield run


def _append(database: Any, records: list[_Record]) -> None:
    """The map grows by what these may need. Mapping the file anew also lets go of the pages that were looked at."""
    page_size = database.stat()["psize"]
    spare_pages = 2 * len(records) + 256  # a value's last page may be nearly empty, and the tree needs some
    pages = database.info()["last_pgno"] + sum(len(value) for _, value in records) // page_size + spare_pages
    database.set_mapsize(pages * page_size)
    with database.begin(write=True) as transaction:
        _, added = transaction.cursor().putmulti(records, append=True)
    assert added == len(records), "the keys are in order"


LMDB = Format(
    name="lmdb",
    summary="Databases of crops for clovaai, PARSeq, MMOCR and PaddleOCR; it needs the extra `lmdb`",
    verified="MMOCR's sample, and clovaai and PARSeq, which train on the export",
    options=FormatOptions,
    suffixes=(".mdb",),
    file="data.mdb",
    folder=True,
    names_pictures=False,
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
    write=_write,
    holds=replace(WORDS_ONLY, file_name="no", pictures="required", fit=_fit),
)
