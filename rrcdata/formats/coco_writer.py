"""Writing COCO datasets and result lists."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import present
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.ids import natural_key, pair_ids
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import plain_numbers
from rrcdata.files.staging import Output
from rrcdata.formats.base import Holds
from rrcdata.formats.coco_reader import CocoOptions, images_file, read_images
from rrcdata.formats.jsonfile import known, write_joined
from rrcdata.formats.numbering import kept_numbers, picture_numbers

TEXT_CATEGORY = {"id": 1, "name": "text"}


def holds(labels: Labels, options: CocoOptions) -> Holds:
    dataset = Holds(
        shape="polygon",
        ignore="flag" if options.dont_care == "crowd" else "no",
        confidence="optional",
        script="optional",
        size="required",
        file_name="required",
        split=True,
        extra=("coco",),
    )
    if labels.role == "truth":
        return dataset
    return replace(dataset, confidence="required", size="no", file_name="no", split=False)


def result_numbers(labels: Labels, options: CocoOptions, log: Log) -> list[int]:
    if options.images is None:
        if kept_numbers(labels) is None:
            cause = "a result list has no names, so the pictures were numbered from 1 in their order"
            cure = "The numbers fit the truth only if no picture is missing. To be sure, add :images=TRUTH.json."
            log.add("numbered-pictures", cause=cause, cure=cure)
        return picture_numbers(labels)
    builder = Builder()
    read_images(images_file(options), builder, log)
    truth = builder.build()
    paired, numbers = pair_ids(labels.pictures.id.tolist(), truth.pictures.id.tolist()), picture_numbers(truth)
    labels.flag_pictures(log, "unknown-picture", np.array(paired, int) < 0, cause=f"not in {options.images}")
    log.check()
    return [numbers[i] for i in paired]


def annotations(labels: Labels, numbers: list[int], first: int) -> list[dict[str, Any]]:
    """The annotations of a run of pictures, with ids that count on from `first`."""
    regions, shapes = labels.regions, labels.regions.shapes
    bounds = shapes.bounds()
    boxes = plain_numbers(np.hstack([bounds[:, :2], bounds[:, 2:] - bounds[:, :2]]).round(9))
    areas = np.round(np.abs(shapes.signed_areas()), 9).tolist()
    images = [numbers[i] for i in labels.owner.tolist()]
    columns = zip(images, boxes, areas, regions.ignore.astype(int).tolist(), shapes.flat(), strict=True)
    items: list[dict[str, Any]] = [
        {
            "id": i,
            "image_id": image,
            "category_id": 1,
            "bbox": bbox,
            "area": area,
            "iscrowd": crowd,
            "segmentation": [flat],
        }
        for i, (image, bbox, area, crowd, flat) in enumerate(columns, first)
    ]
    for i in np.flatnonzero(present(regions.text)).tolist():
        text = regions.text[i]  # MMOCR looks for the first key, Datumaro for the second
        items[i]["text"], items[i]["attributes"] = text, {"text": text}
    for key, column, has in [
        ("score", regions.confidence, regions.scored),
        ("script", regions.script, present(regions.script)),
    ]:
        for i, value in zip(np.flatnonzero(has).tolist(), column[has].tolist(), strict=True):
            items[i][key] = value
    for i in np.flatnonzero(present(regions.extra)).tolist():
        _restore(items[i], extra.unpack("coco", regions.extra[i]))
    return items


def _restore(item: dict[str, Any], kept: dict[str, Any]) -> None:
    item["category_id"] = kept.pop("category", TEXT_CATEGORY)["id"]
    item["segmentation"] = kept.pop("mask", None) or item["segmentation"] + kept.pop("more_polygons", [])
    if "attributes" in kept:
        item["attributes"] = kept.pop("attributes") | item.get("attributes", {})
    kept.pop("id", None)
    item.update(kept)


def _annotation_ids(labels: Labels) -> list[int] | None:
    """The source's annotation ids, if they still are unique and start at 1 or later, as the scorer needs."""
    if not present(labels.regions.extra).any():
        return None
    ids = [extra.unpack("coco", kept).get("id", i) for i, kept in enumerate(labels.regions.extra, 1)]
    return ids if all(isinstance(i, int) and i > 0 for i in ids) and len(set(ids)) == len(ids) else None


def _categories(labels: Labels) -> list[dict[str, Any]]:
    used = (
        extra.unpack("coco", kept).get("category", TEXT_CATEGORY)
        for kept in set(labels.regions.extra.tolist()) or [None]
    )
    by_id = {str(category["id"]): {"name": "text", **category} for category in used}
    return [by_id[key] for key in sorted(by_id, key=natural_key)]


def write_file(
    labels: Labels,
    out: Output,
    options: CocoOptions,
    amend: Callable[[Labels, list[dict[str, Any]]], None] | None = None,
) -> None:
    results = labels.role == "results"
    numbers = result_numbers(labels, options, out.log) if results else picture_numbers(labels)
    ids = _annotation_ids(labels)

    def batches() -> Iterator[list[dict[str, Any]]]:
        picture = region = 0
        for part in labels.batches(1 << 11):
            items = annotations(part, numbers[picture : picture + len(part.pictures)], region + 1)
            for item, kept in zip(items, ids[region : region + len(items)] if ids else (), strict=False):
                item["id"] = kept
            if amend:
                amend(part, items)
            picture, region = picture + len(part.pictures), region + len(items)
            yield items

    with out.open(out.main) as file:
        if not results:
            images = _images(labels, numbers)
            header: dict[str, Any] = {"info": {}, "licenses": []}
            for image in images:
                header.update(image.pop("header", {}))
            file.write(msgspec.json.encode({**header, "categories": _categories(labels), "images": images})[:-1])
            file.write(b',\n"annotations":')
        write_joined(file, batches())
        file.write(b"\n" if results else b"}\n")


def _images(labels: Labels, numbers: list[int]) -> list[dict[str, Any]]:
    p = labels.pictures
    return [
        extra.unpack("coco", kept) | known(id=number, file_name=name, width=width, height=height, split=split)
        for number, name, width, height, split, kept in zip(
            numbers, p.file_name, p.width.tolist(), p.height.tolist(), p.split, p.extra, strict=True
        )
    ]
