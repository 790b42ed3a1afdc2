"""Writing COCO datasets and result lists."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any, NamedTuple

import msgspec
import numpy as np

from rrcdata.core import extra
from rrcdata.core.findings import Log
from rrcdata.core.headers import Header, Headers
from rrcdata.core.ids import pair_ids
from rrcdata.core.labels import KINDS, Labels, Pictures
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import plain_numbers
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.coco.annotation import checksum
from rrcdata.formats.coco.header import NAME, TEXT_CATEGORY, USUAL_HEADER, Categories, Licences
from rrcdata.formats.coco.numbering import guessed_numbers, picture_numbers
from rrcdata.formats.coco.reader import CocoOptions, images_file, read_images
from rrcdata.formats.coco.texts import put_back
from rrcdata.formats.contract import Holds
from rrcdata.formats.parsing.json_files import known, write_joined
from rrcdata.formats.pieces import pieces

_LINE_REGIONS = 1 << 11  # about so many annotations stand on one line of the file

MoreKeys = Callable[[Labels], list[dict[str, Any]]]  # gives what a dialect adds to each region's annotation


class Attributes(msgspec.Struct, gc=False):
    text: str


class Annotation(msgspec.Struct, omit_defaults=True, gc=False):
    """Structs are made and encoded in half the time of dicts. Only those that gain other keys become dicts."""

    id: int
    image_id: int
    category_id: int
    bbox: list[float]
    area: float
    iscrowd: int
    segmentation: tuple[list[float]]
    text: str | None = None  # MMOCR looks here
    attributes: Attributes | None = None  # and Datumaro here
    score: float | None = None
    script: str | None = None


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
        extra=(NAME,),
    )
    if profile.role == "truth":
        # Beside labelled pictures, a trainer would learn the others as background.
        return replace(dataset, kinds=KINDS, unlabelled=True) if profile.unlabelled else dataset
    return replace(dataset, confidence="required", size="no", file_name="no", split=False)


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
            write_joined(file, _annotation_lines(batches, numbers, categories, more_keys))
            file.write(b"\n")
        return

    numbers = picture_numbers(_pictures_alone(batches))
    licences = Licences(Headers(NAME, batches))
    head = USUAL_HEADER | licences.header(out.log) | {"categories": categories.listed(out.log)} | (more_header or {})
    with out.open(out.main) as file:
        file.write(msgspec.json.encode(head).removesuffix(b"}"))
        file.write(b',"images":')
        write_joined(file, _images(batches, numbers, licences), separator=b",")
        if not batches.profile.unlabelled:  # an empty list would say that there is no text
            file.write(b',\n"annotations":')
            write_joined(file, _annotation_lines(batches, numbers, categories, more_keys))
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


def _annotation_lines(
    batches: Spool, numbers: list[int], categories: Categories, more_keys: MoreKeys | None
) -> Iterator[list[Any]]:
    for piece in numbered_pieces(batches, numbers):
        items = annotations(piece, categories)
        if more_keys:
            additions = more_keys(piece.labels)
            items = [item | added for item, added in zip(msgspec.to_builtins(items), additions, strict=True)]
        yield items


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


def plain_annotations(piece: Numbered, category_ids: list[Any] | None = None) -> list[Annotation]:
    """From the table's own columns, with nothing from `extra`."""
    regions = piece.labels.regions
    bounds = regions.shapes.bounds()
    boxes = np.hstack([bounds[:, :2], bounds[:, 2:] - bounds[:, :2]])
    texts = regions.text.tolist()
    columns = {  # in the order of the fields
        "id": piece.annotation_ids,
        "image_id": [piece.image_ids[picture] for picture in piece.labels.owner.tolist()],
        "category_id": category_ids or repeat(TEXT_CATEGORY["id"]),
        "bbox": plain_numbers(boxes.round(9)),
        "area": np.abs(regions.shapes.signed_areas()).round(9).tolist(),
        "iscrowd": regions.ignore.astype(int).tolist(),
        "segmentation": [(polygon,) for polygon in regions.shapes.flat()],
        "text": texts,
        "attributes": [None if text is None else Attributes(text) for text in texts],
        "score": regions.confidence.tolist(),
        "script": regions.script.tolist(),
    }
    return list(map(Annotation, *columns.values()))


def annotations(piece: Numbered, categories: Categories) -> list[Any]:
    """With what `extra` has kept of a COCO source."""
    items: list[Any] = plain_annotations(piece, categories.numbers(piece.labels))
    extras = piece.labels.regions.extra
    for position, kept in zip(np.flatnonzero(extras.present).tolist(), extras[extras.present], strict=True):
        items[position] = _restored(items[position], extra.unpack(NAME, kept))
    return items


def _restored(annotation: Annotation, kept: dict[str, Any]) -> dict[str, Any]:
    item: dict[str, Any] = msgspec.to_builtins(annotation)
    kept.pop("id", None)
    kept.pop("category", None)
    spelling = kept.pop("spelling", {})
    # A table of release 0.1.0 has these two beside an outline that is only the first polygon, or the mask's box.
    item["segmentation"] = [*item["segmentation"], *kept.pop("more_polygons", [])]
    if isinstance(kept.get("mask"), dict):
        item["segmentation"] = kept.pop("mask")
    if "mask" in spelling and spelling["mask"]["outline"] == checksum(annotation.segmentation[0]):
        item |= spelling["mask"]["fields"]
    if "attributes" in kept:
        kept["attributes"] = item.get("attributes", {}) | kept["attributes"]
        if any(isinstance(value, str) for value in kept["attributes"].values()):
            item.setdefault("text", None)  # so that no reader takes an attribute for it
    item |= extra.as_named(kept)
    if spelling:
        put_back(item, spelling, annotation.text, ignore=bool(annotation.iscrowd))
    return item
