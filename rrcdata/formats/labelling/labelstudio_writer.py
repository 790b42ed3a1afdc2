"""Writing Label Studio's tasks, and the labelling configuration that goes with them."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.arrays import owners
from rrcdata.core.ids import stem
from rrcdata.core.labels import Labels
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.layout import LayoutOptions, place_all
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.json_files import known, write_joined
from rrcdata.formats.pieces import pieces

NAME = "labelstudio"
TEXT_LABEL = "Text"
IGNORE_LABEL = "Ignore"


class LabelStudioOptions(LayoutOptions):
    url: str = Field("/data/local-files/?d=", description="What stands before each picture's file name.")


class Region(NamedTuple):
    points: list[list[float]]  # in percentages of the picture
    labels: list[str]
    text: str | None
    score: float | None


def write_tasks(batches: Spool, out: Output, options: LabelStudioOptions) -> None:
    placed = place_all(batches, out, options)
    with out.open(out.main) as file:
        write_joined(file, (_tasks(piece, options) for piece in pieces(placed)), separator=b",")
    xml.write(_configuration(_other_labels(batches)), out, f"{stem(out.main)}.config.xml", declaration=False)


def _tasks(labels: Labels, options: LabelStudioOptions) -> list[dict[str, Any]]:
    pictures = labels.pictures
    work_key = "annotations" if labels.role == "truth" else "predictions"
    groups = labels.grouped(_regions(labels))
    tasks = []
    for name, (width, height), labelled, kept, regions in zip(
        pictures.file_name, pictures.sizes.tolist(), pictures.labelled.tolist(), pictures.extra, groups, strict=True
    ):
        data = {"ocr": options.url + quote(name), "width": width, "height": height} | extra.unpack(NAME, kept)
        works = [{"result": list(_results(regions, width, height))}] if labelled else []
        tasks.append({"data": data, work_key: works})
    return tasks


def _regions(labels: Labels) -> list[Region]:
    regions = labels.regions
    shapes = regions.shapes
    sizes = labels.extents()[owners(shapes.offsets)]
    outlines = shapes.moved(np.minimum(100 * shapes.xy / sizes, 100)).pairs()
    names = map(_region_labels, regions.extra, regions.ignore.tolist())
    return list(map(Region, outlines, names, regions.text, regions.confidence))


def _kept_labels(kept: str | None) -> Any:
    return extra.unpack(NAME, kept).get("labels", [])


def _region_labels(kept: str | None, ignore: bool) -> list[str]:
    names = _kept_labels(kept) + ([IGNORE_LABEL] if ignore else [])
    return names or [TEXT_LABEL]


def _results(regions: list[Region], width: int, height: int) -> Iterator[dict[str, Any]]:
    """A region is one result for each control of the configuration that it uses."""
    for position, region in enumerate(regions):
        common = known(
            id=f"r{position}",
            to_name="image",
            original_width=width,
            original_height=height,
            image_rotation=0,
            score=region.score,
        )
        outline = {"points": region.points, "closed": True}
        yield common | {"from_name": "poly", "type": "polygon", "value": outline}
        yield common | {"from_name": "label", "type": "labels", "value": outline | {"labels": region.labels}}
        if region.text is not None:
            yield common | {
                "from_name": "transcription",
                "type": "textarea",
                "value": outline | {"text": [region.text]},
            }


def _other_labels(batches: Spool) -> list[str]:
    names = set()
    for batch in batches:
        for kept in batch.regions.extra.distinct():
            names.update(_kept_labels(kept))
    return sorted(names - {TEXT_LABEL, IGNORE_LABEL})


def _configuration(other_labels: list[str]) -> xml.Element:
    view = xml.add(None, "View")
    xml.add(view, "Image", name="image", value="$ocr")
    choices = xml.add(view, "Labels", name="label", toName="image")
    for label in [TEXT_LABEL, IGNORE_LABEL, *other_labels]:
        xml.add(choices, "Label", value=label)
    xml.add(view, "Rectangle", name="bbox", toName="image")
    xml.add(view, "Polygon", name="poly", toName="image")
    xml.add(
        view,
        "TextArea",
        name="transcription",
        toName="image",
        editable="true",
        perRegion="true",
        displayMode="region-list",
    )
    return view
