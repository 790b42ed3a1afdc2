"""Labels of a second format in one source. A mark settles what its own files are, and must not hide the others."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from rrcdata.core.findings import Log, Place, RrcdataError
from rrcdata.core.ids import base_name, id_of, stem
from rrcdata.core.labels import Labels
from rrcdata.formats.contract import GENERAL_FIT, Format, ReadRequest
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.recognition import Rivals
from rrcdata.formats.registry import ENGINES

_ENDINGS = re.compile(r"(?:\.[A-Za-z]+)+$")


def beside_rivals(
    batches: Iterable[Labels], format: Format[Any], rivals: Rivals, request: ReadRequest[Any], log: Log
) -> Iterator[Labels]:
    """The same batches. Then an error if the other files label further pictures, and else a count of those files."""
    labelled: set[str] = set()
    read: set[str] = set()
    kinds: set[str] = set()
    for batch in batches:
        labelled.update(map(_key, batch.pictures.id[batch.pictures.labelled & (batch.counts > 0)]))
        read.update(batch.pictures.file)
        kinds.update(batch.pictures.kind.distinct())
        yield batch
    read |= {stem(file) + ending for ending in format.companions for file in read if file}
    left = [preview for preview in rivals.previews if preview.where not in read and preview.lines]
    if format.file is None:  # it has a file for each picture, and has itself reported those that it could not read
        left = [preview for preview in left if not _claims(format, preview)]
    for rival in rivals.formats:
        unread = [preview.name for preview in left if _claims(rival, preview)]
        only_results = rival.name in ENGINES and not rival.write
        ids = () if only_results else _ids(rival, unread, kinds, request)
        further = next((name for name in ids if _key(name) not in labelled), None)
        if further:
            cause = f"beside the {format.name} labels lie {rival.name} labels of other pictures"
            cure = f"Choose with --from {format.name} or --from {rival.name}. To have both, merge the two."
            place = Place(request.source.where(unread[0]), image=further)
            log.add("ambiguous-format", place, cause=cause, cure=cure)
        else:
            _report_passed_over(map(request.source.where, unread), format, rival, log)


def _report_passed_over(files: Iterable[str], format: Format[Any], rival: Format[Any], log: Log) -> None:
    """A reader itself tells of the files that have its extensions."""
    extensions = tuple(suffix[suffix.rfind(".") :] for suffix in format.suffixes)
    if places := [Place(file) for file in files if not file.lower().endswith(extensions)]:
        cause = f"passed over, since it is {rival.name} and the source was read as {format.name}"
        log.add("passed-over", *places, cause=cause, cure=f"To read it, use --from {rival.name}.", severity="info")


def _claims(format: Format[Any], preview: FilePreview) -> bool:
    return preview.name.lower().endswith(format.suffixes) and format.recognise([preview]) >= GENERAL_FIT


def _key(picture_id: str) -> str:
    """Each format has folders and endings of its own, as in `labels/1` and `1.bin`."""
    return _ENDINGS.sub("", base_name(picture_id))


def _ids(format: Format[Any], files: list[str], kinds: set[str], request: ReadRequest[Any]) -> Iterator[str]:
    """The ids of the pictures of these kinds that the files label. Crops beside scenes were cut from those."""
    if format.file is None:
        yield from (id_of(base_name(name)) for name in files)
        return
    if not files:
        return
    wheres = set(map(request.source.where, files))
    own = ReadRequest(request.source, format.options.model_construct(), request.images, request.image_size)
    try:
        for batch in format.read(own, Log()).batches:
            pictures = batch.pictures
            rows = zip(pictures.id, pictures.kind, pictures.file, batch.counts, strict=True)
            yield from (name for name, kind, file, count in rows if count and kind in kinds and file in wheres)
    except RrcdataError:
        return  # then they are no labels after all
