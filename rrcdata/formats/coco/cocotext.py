"""COCO-Text 1 and 2, whose collections are maps by id, and the result lists of its API."""

from dataclasses import replace
from typing import Any, Literal

import msgspec
from msgspec import Raw
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.coco import reader as coco_reader
from rrcdata.formats.coco import writer as coco_writer
from rrcdata.formats.coco.numbering import picture_numbers
from rrcdata.formats.contract import SPECIFIC_FIT, Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import each_document
from rrcdata.formats.parsing.json_files import JsonFile, Record, Size, Text, known, transcription
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.geometry.figures import box

NAME = "cocotext"
_USUAL = {"language": "english", "class": "machine printed"}  # the API's filters fail without these keys


class CocoTextOptions(coco_reader.CocoOptions):
    version: Literal["1", "2"] = Field("2", description="Version 1 calls the outline `polygon`, version 2 `mask`.")


class Image(Record):
    id: int
    file_name: str
    width: Size = None
    height: Size = None
    set: str | None = None


class Annotation(Record):
    id: int
    image_id: int
    bbox: tuple[float, float, float, float] | None = None
    area: float | None = None
    mask: list[float] | None = None
    polygon: list[float] | None = None
    utf8_string: Text = None
    legibility: str | None = None


def _fits(preview: FilePreview) -> bool:
    if not preview.is_json:
        return False
    first = preview.json.sample()
    return {"imgs", "anns"} <= preview.json.keys.keys() or ("utf8_string" in first and "segmentation" not in first)


def _read_file(file: JsonFile, options: CocoTextOptions, log: Log) -> Labels:
    if file.is_list:
        return coco_reader.read_file(file, options, log)
    file.expect("COCO-Text, with `imgs` and `anns`", "imgs", "anns")
    builder, owner = Builder(), []
    position: dict[int, int] = {}
    header = file.others("imgs", "anns", "imgToAnns")
    for key, raw in file.value("imgs", dict[str, Raw]).items():
        if image := file.record(raw, Image, log, key):
            kept = known(id=image.id, header=header if header and not position else None) | (image.other or {})
            position[image.id] = builder.pictures
            size = {"width": image.width, "height": image.height}
            builder.picture(
                id_of(image.file_name),
                file_name=image.file_name,
                split=image.set,
                extra=extra.pack(NAME, kept),
                file=file.where,
                **size,
            )
    for key, raw in file.value("anns", dict[str, Raw]).items():
        item = file.record(raw, Annotation, log)
        if item is None:
            continue
        x, y, width, height = item.bbox or (0, 0, 0, 0)
        points = (
            item.mask or item.polygon or (box(x, y, round(x + width, 9), round(y + height, 9)) if item.bbox else [])
        )
        if item.image_id not in position or not points or len(points) % 2:
            file.fault(log, raw, f"annotation {key} has no outline of x and y values, or its image is not in `imgs`")
            continue
        ignore, text = (item.legibility or "").lower() == "illegible", transcription(item.utf8_string)
        kept = {"id": item.id} | {k: v for k, v in (item.other or {}).items() if v != _USUAL.get(k)}
        owner.append(position[item.image_id])
        builder.region(points, text=(text or None) if ignore else text, ignore=ignore, extra=extra.pack(NAME, kept))
    return with_marks(builder.build("truth", owner), log)


def _read(request: ReadRequest[CocoTextOptions], log: Log) -> Reading:
    return each_document(
        request, (".json",), _fits, lambda preview: _read_file(preview.json, request.options, log), log
    )


def _holds(profile: Profile, options: CocoTextOptions) -> Holds:
    holds = replace(
        coco_writer.holds(profile, options), script="no", extra=(NAME, "coco") if profile.role == "results" else (NAME,)
    )
    if profile.role == "results":
        return replace(holds, shape="rectangle", text="required", ignore="no")
    return replace(holds, confidence="no", usual_split="train")


def _write(batches: Spool, out: Output, options: CocoTextOptions) -> None:
    labels = batches.whole()
    if labels.role == "results":
        items = coco_writer.annotation_dicts(labels, coco_writer.result_numbers(labels, options, out.log))
        keys = ("image_id", "category_id", "bbox", "score")
        out.write(
            out.main,
            msgspec.json.encode([{key: item[key] for key in keys} | {"utf8_string": item["text"]} for item in items]),
        )
        return
    numbers, p = picture_numbers(labels), labels.pictures
    numbers = numbers if all(isinstance(number, int) for number in numbers) else list(range(1, len(p) + 1))
    document: dict[str, Any] = {"info": {}, "cats": {}, "imgs": {}, "anns": {}, "imgToAnns": {n: [] for n in numbers}}
    for i, number in enumerate(numbers):
        kept = extra.unpack(NAME, p.extra[i])
        document.update(kept.pop("header", {}))
        size = {"width": int(p.width[i]), "height": int(p.height[i])}
        document["imgs"][number] = kept | {"id": number, "file_name": p.file_name[i], **size, "set": p.split[i]}
    owned = [extra.unpack(NAME, kept) for kept in labels.regions.extra]
    ids = [own.get("id") for own in owned]
    unique = None not in ids and len(set(ids)) == len(ids)
    for item, own in zip(coco_writer.annotation_dicts(labels, numbers), owned, strict=True):
        number = own["id"] if unique else item["id"]
        document["imgToAnns"][item["image_id"]].append(number)
        document["anns"][number] = (_USUAL | own | {key: item[key] for key in ("image_id", "bbox", "area")}) | known(
            id=number,
            legibility="illegible" if item["iscrowd"] else "legible",
            utf8_string=item.get("text", "" if item["iscrowd"] else None),
            **{"mask" if options.version == "2" else "polygon": item["segmentation"][0]},
        )
    out.write(out.main, msgspec.json.encode(document))


COCO_TEXT = Format(
    name=NAME,
    summary="COCO-Text versions 1 and 2, and its API's result lists",
    verified="one real result list; the dataset's layout from its readers",
    options=CocoTextOptions,
    suffixes=(".json",),
    file="cocotext.json",
    frame="view",
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
    write=_write,
    holds=_holds,
)
