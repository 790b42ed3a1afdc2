"""Writing COCO datasets and result lists."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, BinaryIO, NamedTuple

import msgspec
import numpy as np

from rrcdata.core import extra
from rrcdata.core.ahead import worked_ahead
from rrcdata.core.findings import Log
from rrcdata.core.headers import FileHeaders, Header
from rrcdata.core.ids import pair_ids
from rrcdata.core.labels import KINDS, Labels, Pictures
from rrcdata.core.profile import Profile
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats import json_columns as json
from rrcdata.formats.coco.annotation import bboxes, checksum
from rrcdata.formats.coco.header import NAME, TEXT_CATEGORY, USUAL_HEADER, Categories, Licences
from rrcdata.formats.coco.numbering import guessed_numbers, picture_numbers
from rrcdata.formats.coco.reader import CocoOptions, images_file, read_images
from rrcdata.formats.coco.texts import put_back
from rrcdata.formats.contract import Holds
from rrcdata.formats.parsing.json_files import known, write_joined
from rrcdata.formats.pieces import pieces

_LINE_REGIONS = 1 << 13  # about so many annotations stand on one line of the file

MoreKeys = Callable[[Labels], list[dict[str, Any]]]  # gives what a dialect adds to each region's annotation


class Annotation(msgspec.Struct, gc=False):
    """What a format that is akin to COCO takes of an annotation."""

    image_id: Any
    id: Any
    bbox: list[int | float]
    area: float
    iscrowd: int
    segmentation: tuple[list[int | float]]
    text: str | None = None


class Numbered(NamedTuple):
    """A run of pictures, with the numbers that the file gives them and their regions."""

    labels: Labels
    image_ids: Sequence[int]
    annotation_ids: Sequence[int]


def holds(profile: Profile, options: CocoOptions) -> Holds:
    dataset = Holds(
        shape="polygon",
        ignore="flag" if options.dont_care == "crowd" else "no",
        confidence="optional",
        script="optional",
        size="required",
        file_name="required",
        split=True,
        source_under=NAME,
        extra=(NAME,),
    )
    if profile.role == "truth":
        # Beside labelled pictures, a trainer would learn the others as background.
        return replace(dataset, kinds=KINDS, unlabelled=True) if profile.unlabelled else dataset
    return replace(dataset, confidence="required", size="no", file_name="no", split=False, source_under=None)


def write_file(
    batches: Spool,
    out: Output,
    options: CocoOptions,
    more_keys: MoreKeys | None = None,
    more_header: Header | None = None,
) -> None:
    categories = Categories(out.parts or [batches])
    if batches.profile.role == "results":
        numbers = result_numbers(batches, options, out.log)
        with out.open(out.main) as file:
            _write_annotations(file, numbered_pieces(batches, numbers), categories, more_keys)
            file.write(b"\n")
        return

    numbers = picture_numbers(_pictures_alone(batches))
    licences = Licences(FileHeaders(NAME, batches))
    head = USUAL_HEADER | licences.header(out.log) | {"categories": categories.listed(out.log)} | (more_header or {})
    with out.open(out.main) as file:
        file.write(msgspec.json.encode(head).removesuffix(b"}"))
        file.write(b',"images":')
        write_joined(file, _images(batches, numbers, licences), separator=b",")
        if not batches.profile.unlabelled:  # an empty list would say that there is no text
            file.write(b',\n"annotations":')
            _write_annotations(file, numbered_pieces(batches, numbers), categories, more_keys)
        file.write(b"}\n")


def _pictures_alone(batches: Spool) -> Labels:
    """A picture's number depends on all the others, but not on their regions or their bytes."""
    return Labels.without_regions(Pictures.concat([batch.pictures.with_columns(picture=None) for batch in batches]))


def result_numbers(batches: Spool, options: CocoOptions, log: Log) -> list[int]:
    labels = _pictures_alone(batches)
    if options.images is None:
        return guessed_numbers(labels, log)
    truth = read_images(images_file(options), log).build()
    paired = pair_ids(labels.pictures.id.tolist(), truth.pictures.id.tolist())
    labels.flag_pictures(log, "unknown-picture", np.array(paired, int) < 0, cause=f"not in {options.images}")
    log.check()
    numbers = picture_numbers(truth)
    return [numbers[position] for position in paired]


def _images(batches: Spool, numbers: list[int], licences: Licences) -> Iterator[list[dict[str, Any]]]:
    unused = iter(numbers)
    for batch in batches:
        pictures = batch.pictures
        fields = licences.kept_fields(pictures)
        rows = zip(pictures.file_name, pictures.width, pictures.height, pictures.split, fields, strict=True)
        yield [
            kept | known(id=next(unused), file_name=name, width=width, height=height, split=split)
            for name, width, height, split, kept in rows
        ]


def _write_annotations(
    file: BinaryIO, numbered: Iterable[Numbered], categories: Categories, more_keys: MoreKeys | None
) -> None:
    """Write the list with a line for each piece. A second core makes the JSON of the next pieces meanwhile."""

    def encoded(job: tuple[Numbered, list[Any]]) -> tuple[Labels, bytes]:
        piece, category_ids = job
        return piece.labels, _plain_json(piece, category_ids)

    jobs = ((piece, categories.numbers(piece.labels)) for piece in numbered if len(piece.labels.regions))
    file.write(b"[")
    for position, (labels, line) in enumerate(worked_ahead(encoded, jobs, 2)):
        if more_keys or not labels.regions.extra.all_null:
            items = _with_extras(line, labels)
            if more_keys:
                items = [item | added for item, added in zip(items, more_keys(labels), strict=True)]
            line = msgspec.json.encode(items)
        file.write(b",\n" if position else b"")
        file.write(memoryview(line)[1:-1])
    file.write(b"]")


def numbered_pieces(batches: Spool, image_ids: list[int]) -> Iterator[Numbered]:
    annotation_ids = _kept_annotation_ids(batches) or range(1, batches.profile.regions + 1)
    pictures_before = 0
    regions_before = 0
    for piece in pieces(batches, _LINE_REGIONS):
        own_pictures = slice(pictures_before, pictures_before + len(piece.pictures))
        own_regions = slice(regions_before, regions_before + len(piece.regions))
        yield Numbered(piece, image_ids[own_pictures], annotation_ids[own_regions])
        pictures_before = own_pictures.stop
        regions_before = own_regions.stop


def _kept_annotation_ids(batches: Spool) -> list[int] | None:
    """The source's annotation ids, if they still are unique and start at 1 or later, as the scorer needs."""
    if not any(batch.regions.extra.contains('"id"').any() for batch in batches):
        return None
    extras = (kept for batch in batches for kept in batch.regions.extra)
    ids = [extra.unpack(NAME, kept).get("id", number) for number, kept in enumerate(extras, 1)]
    usable = all(isinstance(number, int) and number > 0 for number in ids)
    return ids if usable and len(set(ids)) == len(ids) else None


def _plain_json(piece: Numbered, category_ids: list[Any]) -> bytes:
    """The list of annotations from the table's own columns, with nothing from `extra`."""
    regions = piece.labels.regions
    shapes = regions.shapes
    one_per_region = np.arange(len(regions) + 1)
    boxes = bboxes(shapes).round(9)
    polygons = json.lists(json.numbers(shapes.xy.ravel()), 2 * shapes.offsets)
    texts = json.strings(regions.text)
    items = json.objects(
        id=json.values(list(piece.annotation_ids)),
        image_id=json.values(piece.image_ids)[piece.labels.owner],
        category_id=json.values(category_ids).or_else("null"),
        bbox=json.lists(json.numbers(boxes.ravel()), 4 * one_per_region),
        area=json.values(np.abs(shapes.signed_areas()).round(9).tolist()),
        iscrowd=json.numbers(regions.ignore.astype(float)),
        segmentation=json.lists(polygons, one_per_region),
        text=texts,  # MMOCR looks here
        attributes=json.objects(text=texts),  # and Datumaro here
        score=json.values(regions.confidence.tolist()),
        script=json.strings(regions.script),
    )
    return json.as_list(items)


def plain_annotations(piece: Numbered) -> list[Annotation]:
    category_ids = [TEXT_CATEGORY["id"]] * len(piece.labels.regions)
    return msgspec.json.decode(_plain_json(piece, category_ids), type=list[Annotation])


def annotations(piece: Numbered, categories: Categories) -> list[dict[str, Any]]:
    return _with_extras(_plain_json(piece, categories.numbers(piece.labels)), piece.labels)


def _with_extras(plain_json: bytes, labels: Labels) -> list[dict[str, Any]]:
    """The annotations with what `extra` has kept of a COCO source."""
    items: list[dict[str, Any]] = msgspec.json.decode(plain_json)
    extras = labels.regions.extra
    for position, kept in zip(np.flatnonzero(extras.present).tolist(), extras[extras.present], strict=True):
        _restore(items[position], extra.unpack(NAME, kept))
    return items


def _restore(item: dict[str, Any], kept: dict[str, Any]) -> None:
    outline = item["segmentation"][0]
    text = item.get("text")
    ignore = bool(item["iscrowd"])
    kept.pop("id", None)
    kept.pop("category", None)
    spelling = kept.pop("spelling", {})
    # A table of release 0.1.0 has these two beside an outline that is only the first polygon, or the mask's box.
    item["segmentation"] = [*item["segmentation"], *kept.pop("more_polygons", [])]
    if isinstance(kept.get("mask"), dict):
        item["segmentation"] = kept.pop("mask")
    if "mask" in spelling and spelling["mask"]["outline"] == checksum(outline):
        item |= spelling["mask"]["fields"]
    if "attributes" in kept:
        kept["attributes"] = item.get("attributes", {}) | kept["attributes"]
        if any(isinstance(value, str) for value in kept["attributes"].values()):
            item.setdefault("text", None)  # so that no reader takes an attribute for it
    item |= extra.as_named(kept)
    if spelling:
        put_back(item, spelling, text, ignore=ignore)
