"""Writing TextOCR, with the spellings of the released files."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import numpy as np

from rrcdata.core import extra
from rrcdata.core.columns import Texts
from rrcdata.core.headers import FileHeaders, Header, without_header
from rrcdata.core.labels import Labels, Pictures
from rrcdata.core.repeats import Repeats
from rrcdata.core.shapes import plain_numbers
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.coco.annotation import bboxes
from rrcdata.formats.coco.textocr_ids import NAME, usual_ids
from rrcdata.formats.contract import FormatOptions
from rrcdata.formats.parsing.json_files import known, write_joined
from rrcdata.formats.pieces import pieces

MARK = "."
USUAL_HEADER: Header = {"info": {}}


def write(batches: Spool, out: Output, options: FormatOptions) -> None:
    head = USUAL_HEADER | FileHeaders(NAME, batches).joined(out.log)
    ids_of = _kept_ids if _are_kept_ids_unique(batches) else _new_ids

    def with_ids() -> Iterator[tuple[Labels, list[str]]]:
        return ((piece, ids_of(piece).tolist()) for piece in pieces(batches))

    members: dict[str, Iterable[dict[str, Any]]] = {"imgs": (_images(piece.pictures) for piece in pieces(batches))}
    if not batches.profile.unlabelled:  # empty lists would say that there is no text
        members["anns"] = (_annotations(piece, ids) for piece, ids in with_ids())
        members["imgToAnns"] = (_lists(piece, ids) for piece, ids in with_ids())
    with out.open(out.main) as file:
        file.write(msgspec.json.encode(head).removesuffix(b"}"))
        for key, parts in members.items():
            file.write(f',\n"{key}":'.encode())
            write_joined(file, parts, b"{}")
        file.write(b"}\n")


def _new_ids(labels: Labels) -> Texts:
    return usual_ids(labels.pictures.id[labels.owner], np.arange(len(labels.regions)) - labels.offsets[labels.owner])


def _kept_ids(labels: Labels) -> Texts:
    column = labels.regions.extra
    return column.replaced(~column.contains(f'"{NAME}"'), None).map(_kept_id).or_else(_new_ids(labels))


def _kept_id(kept: str) -> str | None:
    own = extra.unpack(NAME, kept).get("id")
    return own if isinstance(own, str) else None


def _are_kept_ids_unique(batches: Spool) -> bool:
    repeats = Repeats()
    return all((repeats.earlier(_kept_ids(batch)) < 0).all() for batch in batches)


def _images(pictures: Pictures) -> dict[str, Any]:
    rows = zip(pictures.id, pictures.width, pictures.height, pictures.split, pictures.file_name, strict=True)
    return {
        key: extra.as_named(without_header(NAME, kept))
        | known(id=key, width=width, height=height, set=split, file_name=name)
        for (key, width, height, split, name), kept in zip(rows, pictures.extra, strict=True)
    }


def _annotations(labels: Labels, ids: list[str]) -> dict[str, Any]:
    regions = labels.regions
    boxes = bboxes(regions.shapes)
    columns = {
        "id": ids,
        "image_id": labels.pictures.id[labels.owner].tolist(),
        "bbox": plain_numbers(boxes.round(9)),
        "utf8_string": regions.text.replaced(regions.ignore, MARK).tolist(),
        "points": regions.shapes.flat(),
        "area": boxes[:, 2:].prod(axis=1).round(9).tolist(),
    }
    rows = zip(ids, regions.extra, zip(*columns.values(), strict=True), strict=True)
    return {own: _kept_fields(kept) | dict(zip(columns, values, strict=True)) for own, kept, values in rows}


def _kept_fields(kept: str | None) -> dict[str, Any]:
    fields = extra.unpack(NAME, kept)
    if fields.get("spelling") == extra.NO_MARK:
        del fields["spelling"]
    return fields


def _lists(labels: Labels, ids: list[str]) -> dict[str, Any]:
    return dict(zip(labels.pictures.id, labels.grouped(ids), strict=True))
