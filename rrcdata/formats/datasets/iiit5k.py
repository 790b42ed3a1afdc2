"""IIIT 5K: MATLAB struct arrays with a record for each crop. One pair of files has characters, the other lexicons."""

from collections.abc import Collection, Iterator
from functools import partial

import numpy as np

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import folder_prefix, id_of
from rrcdata.core.labels import Labels
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.parsing import mat_files
from rrcdata.formats.parsing.mat_elements import DAMAGE, Cell, Header, records, text_of
from rrcdata.formats.parsing.mat_files import MatFile
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.picture_batches import built_batches
from rrcdata.geometry.figures import sized_box

NAME = "iiit5k"
_TEXT_FIELDS = ("chars", "GroundTruth")
_Record = dict[str, Cell] | Cell  # of a struct array, or a cell that holds a struct


def _fields(header: Header) -> tuple[str, ...]:
    return header.fields or header.cell_fields


def _are_of_a_crop(fields: Collection[str]) -> bool:
    return "ImgName" in fields and any(name in fields for name in _TEXT_FIELDS)


def _lists(variables: dict[str, Header]) -> list[Header]:
    """The variables that list crops."""
    return [header for header in variables.values() if _are_of_a_crop(_fields(header))]


def _fits(preview: FilePreview) -> bool:
    return bool(_lists(mat_files.first_variables(preview)))


def _split_of(header: Header) -> str | None:
    return next((split for split in ("train", "test") if header.name.lower().startswith(split)), None)


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    files = _preferred(list(documents(request, (".mat",), _fits, log)), log)
    return each_list(request, files, lambda preview: _batches(preview, request, log), log)


def _preferred(files: list[FilePreview], log: Log) -> Iterator[FilePreview]:
    """Two files label the crops of each split. The one with their characters has the true letter case too."""
    spelled = {part for file in files for part, has_characters in _parts(file) if has_characters}
    for file in files:
        parts = _parts(file)
        if parts and all(part in spelled and not has_characters for part, has_characters in parts):
            cause = "passed over, since the CharBound file beside it labels the same crops"
            cure = "To score with its lexicons, name it as --lexicon FILE:smallLexi or --lexicon FILE:mediumLexi."
            log.add("passed-over", Place(file.where), cause=cause, cure=cure, severity="info")
        else:
            yield file


def _parts(file: FilePreview) -> list[tuple[str, bool]]:
    """For each of its lists, the folder with the split, and whether it has characters."""
    headers = _lists(mat_files.first_variables(file))
    folder = folder_prefix(file.name)
    return [(folder + (_split_of(header) or header.name), "chars" in _fields(header)) for header in headers]


def _batches(preview: FilePreview, request: ReadRequest[FormatOptions], log: Log) -> Iterator[Labels]:
    with mat_files.opened(preview) as file:
        headers = _lists(file.variables)
        if not headers:
            raise file.refusal("bad-file", "the file lacks IIIT 5K's struct array")
        file.pass_over_others([header.name for header in headers], log)
        for header in headers:
            cells = file.cells(header.name)
            crops = enumerate(records(header.fields, cells) if header.fields else cells, 1)
            yield from built_batches(request, crops, partial(_add_crop, file, header, log))


def _add_crop(file: MatFile, header: Header, log: Log, crop: tuple[int, _Record], builder: Builder) -> None:
    number, record = crop
    try:
        fields = record if isinstance(record, dict) else file.matrices.record(record)
        if not _are_of_a_crop(fields):
            raise ValueError("ImgName is needed, with chars or GroundTruth")
        name = text_of(fields.pop("ImgName"))
        text = text_of(fields.pop("chars" if "chars" in fields else "GroundTruth"))
        boxes = _boxes(fields.pop("charBB")) if "charBB" in fields else None
        kept = extra.pack(NAME, {key: file.matrices.plain(cell) for key, cell in fields.items()})
    except DAMAGE as error:
        log.add("bad-record", Place(file.where, detail=f"{header.name}({number}): {error}"))
        return
    builder.picture(id_of(name), file_name=name, kind="word", split=_split_of(header), extra=kept, file=file.where)
    builder.region(text=text, level="word")
    if boxes is not None:
        _add_characters(text, boxes, builder, Place(file.where, image=id_of(name)), log)


def _add_characters(text: str, boxes: list[list[float]], builder: Builder, place: Place, log: Log) -> None:
    characters = text if len(text) == len(boxes) else "".join(text.split())
    if len(characters) != len(boxes):
        detail = f"the text has {len(characters)} characters, and charBB {len(boxes)}"
        log.add("unmatched-characters", Place(place.file, image=place.image, detail=detail))
        return
    for character, (x, y, width, height) in zip(characters, boxes, strict=True):
        builder.region(sized_box(x, y, width, height), text=character, level="char", parent=0)


def _boxes(cell: Cell) -> list[list[float]]:
    """As Python's numbers, since a sum of two of the file's bytes could overflow."""
    layout, data = cell
    if 0 in layout.shape:
        return []
    if layout.dtype is None or layout.shape[1:] != (4,):
        raise ValueError("charBB is not a row of x, y, width and height for each character")
    return list(np.frombuffer(data, layout.dtype).reshape(4, -1).T.tolist())


IIIT_5K = Format(
    name=NAME,
    summary="IIIT 5K's MATLAB files of crops, with the characters' boxes or with lexicons",
    verified="the released CharBound files; for the other files, only the release's description",
    options=FormatOptions,
    suffixes=(".mat",),
    file="testCharBound.mat",
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
    nearest="word-list",
)
