"""Writing COCO datasets and result lists."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any

import msgspec
import numpy as np

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.ids import natural_key, pair_ids
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import plain_numbers
from rrcdata.files.staging import Output
from rrcdata.formats.coco.numbering import guessed_numbers, picture_numbers
from rrcdata.formats.coco.reader import CocoOptions, images_file, read_images
from rrcdata.formats.contract import Holds
from rrcdata.formats.parsing.json_files import known, write_joined

TEXT_CATEGORY = {"id": 1, "name": "text"}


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


def holds(profile: Profile, options: CocoOptions) -> Holds:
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
    if profile.role == "truth":
        return dataset
    return replace(dataset, confidence="required", size="no", file_name="no", split=False)


def result_numbers(labels: Labels, options: CocoOptions, log: Log) -> list[int]:
    if options.images is None:
        return guessed_numbers(labels, log)
    builder = Builder()
    read_images(images_file(options), builder, log)
    truth = builder.build()
    paired, numbers = pair_ids(labels.pictures.id.tolist(), truth.pictures.id.tolist()), picture_numbers(truth)
    labels.flag_pictures(log, "unknown-picture", np.array(paired, int) < 0, cause=f"not in {options.images}")
    log.check()
    return [numbers[i] for i in paired]


def annotations(labels: Labels, numbers: list[int], ids: Sequence[int]) -> list[Any]:
    """The annotations of a run of pictures."""
    regions, shapes = labels.regions, labels.regions.shapes
    bounds, texts = shapes.bounds(), regions.text.tolist()
    items: list[Any] = list(
        map(
            Annotation,
            ids,
            map(numbers.__getitem__, labels.owner.tolist()),
            repeat(1),
            plain_numbers(np.hstack([bounds[:, :2], bounds[:, 2:] - bounds[:, :2]]).round(9)),
            np.round(np.abs(shapes.signed_areas()), 9).tolist(),
            regions.ignore.astype(int).tolist(),
            zip(shapes.flat()),
            texts,
            [None if text is None else Attributes(text) for text in texts],
            regions.confidence.tolist(),
            regions.script.tolist(),
        )
    )
    for i in np.flatnonzero(regions.extra.present).tolist():
        items[i] = msgspec.to_builtins(items[i])
        _restore(items[i], extra.unpack("coco", regions.extra[i]))
    return items


def annotation_dicts(labels: Labels, numbers: list[int]) -> list[dict[str, Any]]:
    return list(msgspec.to_builtins(annotations(labels, numbers, range(1, len(labels.regions) + 1))))


def _restore(item: dict[str, Any], kept: dict[str, Any]) -> None:
    item["category_id"] = kept.pop("category", TEXT_CATEGORY)["id"]
    item["segmentation"] = kept.pop("mask", None) or [*item["segmentation"], *kept.pop("more_polygons", [])]
    if "attributes" in kept:
        item["attributes"] = kept.pop("attributes") | item.get("attributes", {})
    kept.pop("id", None)
    item.update(kept)


def _annotation_ids(labels: Labels) -> list[int] | None:
    """The source's annotation ids, if they still are unique and start at 1 or later, as the scorer needs."""
    if not labels.regions.extra.present.any():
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
    ids = _annotation_ids(labels) or range(1, len(labels.regions) + 1)

    def batches() -> Iterator[list[Any]]:
        picture = region = 0
        for part in labels.batches(1 << 11):
            own_numbers = numbers[picture : picture + len(part.pictures)]
            items = annotations(part, own_numbers, ids[region : region + len(part.regions)])
            if amend:
                items = msgspec.to_builtins(items)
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
