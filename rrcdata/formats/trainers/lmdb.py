"""Recognition LMDB: `num-samples`, and `image-000000001` with `label-000000001` from 1 on."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.optional import require
from rrcdata.core.places import PictureFile
from rrcdata.files.pictures import suffix_of
from rrcdata.files.progress import progress
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.files.stores import Database
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.trainers.word_list import WORDS_ONLY

FIRST_MAP_SIZE = 1 << 22
COMMIT_EVERY = 2000


def _fits(preview: FilePreview) -> bool:
    return preview.name.lower().endswith(".mdb") and not preview.name.endswith("lock.mdb")


def _read_file(preview: FilePreview, log: Log) -> Labels:
    path, builder = preview.source.local_path(preview.name), Builder()
    if path is None:
        raise refusal("bad-file", Place(preview.where), cause="an LMDB cannot be read inside a zip", cure="Unpack it.")
    database = Database.of(path)
    with database.transaction() as transaction:
        count = bytes(transaction.get(b"num-samples") or b"").strip()
        if not count.isdigit() or len(count) > 12 or int(count) > transaction.stat()["entries"]:
            raise refusal("bad-file", Place(path), cause="`num-samples` is missing, or is more than the database has")
        for number in progress(range(1, int(count) + 1), int(count), "reading"):
            name = f"image-{number:09}"
            image, label = transaction.get(name.encode()), transaction.get(b"label-%09d" % number)
            if image is None or label is None:
                log.add("bad-record", Place(path, image=name), cause="the picture or its label is missing")
                continue
            try:
                text = str(label, preview.source.encoding or "utf-8")
            except UnicodeError:
                log.add("bad-encoding", Place(path, image=name))
                continue
            picture = PictureFile(database, name)
            builder.picture(
                name, file_name=name + suffix_of(bytes(image[:12])), kind="word", file=path, picture=picture
            )
            builder.region(text=text)
    return with_marks(builder.build(), log)


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    require("lmdb", "lmdb")
    files = documents(request, (".mdb",), _fits, log, quiet=["lock"])
    return each_list(request, files, lambda preview: [_read_file(preview, log)], log)


def _fit(labels: Labels, log: Log) -> Labels:
    numbered = [name == f"image-{number:09}" for number, name in enumerate(labels.pictures.id, 1)]
    labels.flag_pictures(log, "lost-id", ~np.array(numbered, bool))
    return labels


def _write(batches: Spool, out: Output, options: FormatOptions) -> None:
    labels = batches.whole()
    lmdb, count = require("lmdb", "lmdb"), len(labels.pictures)
    samples = enumerate(progress(zip(labels.pictures.picture, labels.regions.text, strict=True), count, "writing"), 1)
    try:
        with lmdb.open(
            out.reserve(out.main), subdir=False, lock=False, sync=False, map_size=FIRST_MAP_SIZE, mode=0o644
        ) as database:
            _put(lmdb, database, [(b"num-samples", b"%d" % count)])
            while batch := list(islice(samples, COMMIT_EVERY)):
                images = [(b"image-%09d" % number, picture.read()) for number, (picture, _) in batch]
                _put(lmdb, database, images + [(b"label-%09d" % number, text.encode()) for number, (_, text) in batch])
    except lmdb.Error as error:
        raise OSError(str(error)) from None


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
    verified="MMOCR's sample; lmdb loads the export",
    options=FormatOptions,
    suffixes=(".mdb",),
    file="data.mdb",
    folder=True,
    names_pictures=False,
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
    write=_write,
    holds=replace(
        WORDS_ONLY, file_name="no", pictures="required", fit=lambda batches, log: [_fit(batches.whole(), log)]
    ),
)
