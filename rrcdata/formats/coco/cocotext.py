"""COCO-Text 1 and 2, whose collections are maps by id, and the result lists of its API."""

from dataclasses import replace
from typing import Any, Literal

import msgspec
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.headers import FileHeaders, with_header, without_header
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels, Pictures
from rrcdata.core.profile import Profile
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.coco import reader as coco_reader
from rrcdata.formats.coco import writer as coco_writer
from rrcdata.formats.coco.annotation import Content, Shape, corners, interpret
from rrcdata.formats.coco.annotation_ids import warn_of_repeated_ids
from rrcdata.formats.coco.builder import NumberedBuilder
from rrcdata.formats.coco.header import Categories
from rrcdata.formats.coco.numbering import picture_numbers
from rrcdata.formats.coco.textocr import is_textocr
from rrcdata.formats.contract import SPECIFIC_FIT, Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import each_document
from rrcdata.formats.parsing.json_files import JsonFile, Record, Size, Text, known, transcription, write_joined
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview

NAME = "cocotext"
_USUAL_HEADER: dict[str, Any] = {"info": {}, "cats": {}}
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

    @property
    def outline(self) -> list[float]:
        """Empty if there is none."""
        return self.mask or self.polygon or (corners(self.bbox) if self.bbox else [])


def _fits(preview: FilePreview) -> bool:
    if not preview.is_json:
        return False
    first = preview.json.sample()
    is_dataset = {"imgs", "anns"} <= preview.json.keys.keys() and not is_textocr(preview.json)
    return is_dataset or ("utf8_string" in first and "segmentation" not in first)


def _read_file(file: JsonFile, options: CocoTextOptions, log: Log) -> Labels:
    if file.is_list:
        return coco_reader.read_file(file, options, log, _interpret_result)
    file.expect("COCO-Text, with `imgs` and `anns`", "imgs", "anns")
    if is_textocr(file):
        cause = "this is TextOCR, which has texts for ids and its outlines under `points`"
        raise refusal("bad-file", Place(file.where), cause=cause, cure="Read it with --from textocr.")
    builder = _read_images(file, log)
    _read_annotations(file, builder, log)
    members = file.others("imgs", "anns", "imgToAnns")
    header = {key: value for key, value in members.items() if key not in _USUAL_HEADER or value}
    return with_marks(with_header(builder.build(), NAME, header), log)


def _interpret_result(annotation: Shape, text_key: str | None) -> Content:
    content = interpret(annotation, text_key)
    content.kept.pop("spelling", None)  # `utf8_string` is this format's own key
    return content


def _read_images(file: JsonFile, log: Log) -> NumberedBuilder:
    builder = NumberedBuilder()
    for key, raw in file.members_in("imgs"):
        image = file.record(raw, Image, log, key)
        if image is None:
            continue
        if str(image.id) in builder.rows:
            log.add("repeated-id", Place(file.where, image=image.file_name, detail=f"image id {image.id}"))
            continue
        builder.picture(
            str(image.id),
            id_of(image.file_name),
            file_name=image.file_name,
            width=image.width,
            height=image.height,
            split=image.set,
            extra=extra.pack(NAME, {"id": image.id} | (image.other or {})),
            file=file.where,
        )
    return builder


def _read_annotations(file: JsonFile, builder: NumberedBuilder, log: Log) -> None:
    keys = set()
    repeats = []
    for key, raw in file.members_in("anns"):
        item = file.record(raw, Annotation, log)
        if item is None:
            continue
        if str(item.image_id) not in builder.rows or not item.outline or len(item.outline) % 2:
            file.fault(log, raw, f"annotation {key} has no outline of x and y values, or its image is not in `imgs`")
            continue
        _add_region(builder, item)
        if key in keys:
            repeats.append(Place(file.where, image=str(item.image_id), detail=key))
        keys.add(key)
    if repeats:
        warn_of_repeated_ids(log, repeats, len(repeats))


def _add_region(builder: NumberedBuilder, item: Annotation) -> None:
    ignore = (item.legibility or "").lower() == "illegible"
    text = transcription(item.utf8_string)
    if ignore and text == "":
        text = None
    unusual = {key: value for key, value in (item.other or {}).items() if (key, value) not in _USUAL.items()}
    kept = extra.pack(NAME, {"id": item.id} | unusual)
    builder.region(str(item.image_id), item.outline, text=text, ignore=ignore, extra=kept)


def _read(request: ReadRequest[CocoTextOptions], log: Log) -> Reading:
    return each_document(
        request, (".json",), _fits, lambda preview: _read_file(preview.json, request.options, log), log
    )


def _holds(profile: Profile, options: CocoTextOptions) -> Holds:
    holds = replace(coco_writer.holds(profile, options), kinds=("scene",), script="no", unlabelled=False)
    if profile.role == "results":
        return replace(holds, shape="rectangle", text="required", ignore="no", extra=(NAME, "coco"))
    return replace(holds, confidence="no", usual_split="train", extra=(NAME,))


def _write(batches: Spool, out: Output, options: CocoTextOptions) -> None:
    if batches.profile.role == "truth":
        out.write(out.main, msgspec.json.encode(_dataset(batches.whole(), options, out.log)))
        return
    numbers = coco_writer.result_numbers(batches, options, out.log)
    categories = Categories([batches])
    pieces = coco_writer.numbered_pieces(batches, numbers)
    with out.open(out.main) as file:
        write_joined(file, (_results(piece, categories) for piece in pieces), separator=b",")


def _results(piece: coco_writer.Numbered, categories: Categories) -> list[dict[str, Any]]:
    items = coco_writer.annotations(piece, categories)
    shared_keys = ("image_id", "category_id", "bbox", "score")
    rows = zip(items, piece.labels.regions.text, strict=True)
    return [{key: item[key] for key in shared_keys} | {"utf8_string": text} for item, text in rows]


def _dataset(labels: Labels, options: CocoTextOptions, log: Log) -> dict[str, Any]:
    numbers = picture_numbers(labels)
    if not all(isinstance(number, int) for number in numbers):
        numbers = list(range(1, len(numbers) + 1))
    kept = [extra.unpack(NAME, packed) for packed in labels.regions.extra]
    ids = _annotation_ids(kept)
    items = coco_writer.plain_annotations(coco_writer.Numbered(labels, numbers, ids))

    document = _USUAL_HEADER | FileHeaders(NAME, [labels]).joined(log)
    document["imgs"] = _images(labels.pictures, numbers)
    document["anns"] = {item.id: _annotation(item, own, options) for item, own in zip(items, kept, strict=True)}
    document["imgToAnns"] = dict(zip(numbers, labels.grouped(ids), strict=True))
    return document


def _annotation_ids(kept: list[dict[str, Any]]) -> list[int]:
    """The source's, if all regions have one and no two the same."""
    ids = [own["id"] for own in kept if own.get("id") is not None]
    return ids if len(set(ids)) == len(kept) else list(range(1, len(kept) + 1))


def _images(pictures: Pictures, numbers: list[int]) -> dict[int, dict[str, Any]]:
    images = {}
    for number, name, width, height, split, packed in zip(
        numbers, pictures.file_name, pictures.width, pictures.height, pictures.split, pictures.extra, strict=True
    ):
        kept = without_header(NAME, packed)
        images[number] = kept | {"id": number, "file_name": name, "width": width, "height": height, "set": split}
    return images


def _annotation(item: coco_writer.Annotation, kept: dict[str, Any], options: CocoTextOptions) -> dict[str, Any]:
    text = "" if item.iscrowd and item.text is None else item.text
    stated = known(
        image_id=item.image_id,
        bbox=item.bbox,
        area=item.area,
        id=item.id,
        legibility="illegible" if item.iscrowd else "legible",
        utf8_string=text,
    )
    outline_key = "mask" if options.version == "2" else "polygon"
    return _USUAL | kept | stated | {outline_key: item.segmentation[0]}


COCO_TEXT = Format(
    name=NAME,
    summary="The JSON of COCO-Text 1 and 2, and the lists of results that its API takes",
    verified="one real list of results; for the dataset, only other programs that read it",
    options=CocoTextOptions,
    suffixes=(".json",),
    file="cocotext.json",
    frame="view",
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
    write=_write,
    holds=_holds,
)
