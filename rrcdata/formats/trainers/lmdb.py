"""Recognition LMDB: `num-samples`, and `image-000000001` with `label-000000001` from 1 on."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, RrcdataError, refusal
from rrcdata.core.ids import base_name, folder_prefix, natural_key
from rrcdata.core.labels import Labels, Pictures, Regions
from rrcdata.core.optional import require
from rrcdata.core.places import PictureFile, PictureFiles
from rrcdata.files.lmdb_pages import START_BYTES, is_database, is_lock
from rrcdata.files.pictures import suffix_of
from rrcdata.files.progress import progress
from rrcdata.files.source import common_folder
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.files.stores import Database
from rrcdata.formats.contract import SPECIFIC_FIT, WORDS_ONLY, Format, FormatOptions, Reading, ReadRequest, any_file
from rrcdata.formats.documents import in_folder
from rrcdata.formats.parsing.line_lists import in_batches
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview

FIRST_MAP_SIZE = 1 << 22
TRANSACTION_SAMPLES = 2000
_COUNT_KEY = b"num-samples"


class _Opened(NamedTuple):
    file: FilePreview
    database: Database
    samples: int


class _Sample(NamedTuple):
    key: str
    suffix: str  # that the picture's bytes call for
    text: str


def _image_key(number: int) -> str:
    return f"image-{number:09}"


def _label_key(number: int) -> str:
    return f"label-{number:09}"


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
        if transaction.get(_label_key(int(count) + 1).encode()) is not None:
            cause = f"`num-samples` is {int(count)}, and the records after those were passed over, as trainers do"
            log.add("passed-over", Place(path), cause=cause, cure="Correct the count if they belong to the set.")
    return _Opened(file, database, int(count))


def _batches(readable: list[_Opened], request: ReadRequest[FormatOptions], log: Log) -> Iterator[Labels]:
    for opened, place in zip(readable, _places([opened.file.name for opened in readable]), strict=True):
        samples = progress(_samples(opened, log), opened.samples, "reading")
        for batch in in_batches(samples, request.is_full):
            labels = with_marks(_labels(batch, opened), log)
            yield in_folder(labels, place)


def _places(names: list[str]) -> list[str]:
    """All databases have the same keys, so one that shares its folder counts as lying in a folder of its name."""
    shared = common_folder(names)
    in_folders = Counter(map(folder_prefix, names))
    places = [name.rpartition(".")[0] + "/" if in_folders[folder_prefix(name)] > 1 else name for name in names]
    return [place.removeprefix(shared) for place in places]


def _samples(opened: _Opened, log: Log) -> Iterator[_Sample]:
    """No transaction stays open while the caller works. Damage ends the samples."""
    numbers = range(1, opened.samples + 1)
    try:
        for start in range(0, len(numbers), TRANSACTION_SAMPLES):
            run = numbers[start : start + TRANSACTION_SAMPLES]
            with opened.database.transaction() as transaction:
                samples = [_sample(transaction, number, opened.file, log) for number in run]
            yield from filter(None, samples)
    except RrcdataError as error:
        log.extend(error.findings)


def _sample(transaction: Any, number: int, file: FilePreview, log: Log) -> _Sample | None:
    key = _image_key(number)
    image = transaction.get(key.encode())
    label = transaction.get(_label_key(number).encode())
    if image is None or label is None:
        log.add("bad-record", Place(file.where, image=key), cause="the picture or its label is missing")
        return None
    try:
        text = str(label, file.source.encoding or "utf-8")
    except UnicodeError:
        log.add("bad-encoding", Place(file.where, image=key))
        return None
    return _Sample(key, suffix_of(bytes(image[:12])), text)


def _labels(samples: list[_Sample], opened: _Opened) -> Labels:
    keys = Texts.of([sample.key for sample in samples])
    pictures = Pictures.of(
        len(samples),
        id=keys,
        file_name=[sample.key + sample.suffix for sample in samples],
        kind="word",
        file=opened.file.where,
        picture=PictureFiles.within(opened.database, keys),
    )
    regions = Regions.of(len(samples), text=[sample.text for sample in samples])
    return Labels(pictures, regions, np.arange(len(samples) + 1, dtype=np.int64))


def _fit(batches: Spool, log: Log) -> Iterator[Labels]:
    """A crop keeps its id only if that is the key which it will get."""
    first = 1
    for labels in batches:
        numbers = range(first, first + len(labels.pictures))
        labels.flag_pictures(log, "lost-id", labels.pictures.id != Texts.of(map(_image_key, numbers)))
        first = numbers.stop
        yield labels


def _write(batches: Spool, out: Output, options: FormatOptions) -> None:
    lmdb = require("lmdb", "lmdb")
    count = batches.profile.pictures
    crops = chain.from_iterable(zip(labels.pictures.picture, labels.regions.text, strict=True) for labels in batches)
    numbered = enumerate(progress(crops, count, "writing"), 1)
    path = out.reserve(out.main)
    try:
        with lmdb.open(path, subdir=False, lock=False, sync=False, map_size=FIRST_MAP_SIZE, mode=0o644) as database:
            _put(lmdb, database, [(_COUNT_KEY, b"%d" % count)])
            while run := list(islice(numbered, TRANSACTION_SAMPLES)):
                _put(lmdb, database, _entries(run))
    except lmdb.Error as error:
        raise OSError(str(error)) from None


def _entries(crops: list[tuple[int, tuple[PictureFile, str]]]) -> list[tuple[bytes, bytes]]:
    """The keys and values of numbered crops, in the order of the keys."""
    images = []
    labels = []
    for number, (picture, text) in crops:
        images.append((_image_key(number).encode(), picture.read()))
        labels.append((_label_key(number).encode(), text.encode()))
    return images + labels


def _put(lmdb: Any, database: Any, items: list[tuple[bytes, bytes]]) -> None:
    while True:
        try:
            with database.begin(write=True) as transaction:
                transaction.cursor().putmulti(items)
            return
        except lmdb.MapFullError:
            database.set_mapsize(2 * database.info()["map_size"])


LMDB = Format(
    name="lmdb",
    summary="recognition databases of clovaai, PARSeq, MMOCR and PaddleOCR (extra: lmdb)",
    verified="MMOCR's sample; clovaai and PARSeq train on the export",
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
