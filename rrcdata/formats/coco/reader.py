"""Reading COCO datasets and result lists."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from msgspec import Raw
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.findings import Log, Place, excerpt, misuse
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.files.source import Source
from rrcdata.formats.coco.annotation import Annotation, Content, interpret
from rrcdata.formats.coco.builder import NumberedBuilder
from rrcdata.formats.contract import FormatOptions
from rrcdata.formats.parsing.json_files import JsonFile, Record, Size
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview

Interpreter = Callable[[Annotation], Content]


class CocoOptions(FormatOptions):
    dont_care: Literal["crowd", "drop"] = Field("crowd", description="Write do-not-care as iscrowd, or leave it out.")
    images: str | None = Field(None, description="The COCO dataset whose picture numbers a result list uses.")


class Image(Record):
    id: int | str
    file_name: str
    width: Size = None
    height: Size = None
    split: str | None = None


def fits(preview: FilePreview) -> bool:
    if not preview.is_json:
        return False
    if preview.head.strip() == "[]":
        return True
    file = preview.json
    return {"images", "annotations"} <= file.keys.keys() or "image_id" in file.sample() or _is_bare(file)


def _is_bare(file: JsonFile) -> bool:
    """A dataset of pictures only, as COCO publishes for test sets."""
    return "images" in file.keys and "file_name" in file.sample(file.keys["images"])


def read_file(file: JsonFile, options: CocoOptions, log: Log, interpreter: Interpreter = interpret) -> Labels:
    file.check()
    if file.is_list and options.images is None:
        return _read_numbered_results(file, interpreter, log)
    pictures = read_images(images_file(options) if file.is_list else file, log)
    labels = _AnnotationReader(file, pictures, interpreter, log).read()
    return _with_corner_boxes(labels, log).with_pictures(file=file.where)


def _read_numbered_results(file: JsonFile, interpreter: Interpreter, log: Log) -> Labels:
    """Without its dataset, a result list has only the pictures that its annotations mention."""
    pictures = NumberedBuilder()
    labels = _AnnotationReader(file, pictures, interpreter, log, open_ended=True).read()
    if pictures.numbers and all(map(str.isdecimal, pictures.numbers)):
        log.add("numbered-pictures", Place(file.where))
    return labels.in_natural_order()


def images_file(options: CocoOptions) -> JsonFile:
    source = Source(options.images or "")
    if not source.is_file:
        raise misuse("the option images must name a COCO file", "Write coco:images=FILE.json.")
    return JsonFile(source, source.names[0])


def read_images(file: JsonFile, log: Log) -> NumberedBuilder:
    """The pictures of a dataset. The first one carries the file's header."""
    file.expect("a COCO dataset with `images`, or a list of results", "images")
    builder = NumberedBuilder()
    header = file.others("images", "annotations", "categories")
    for raw in file.items("images"):
        image = file.record(raw, Image, log)
        if image is None:
            continue
        if str(image.id) in builder.numbers:
            log.add("repeated-id", Place(file.where, image=image.file_name, detail=f"image id {image.id}"))
            continue
        kept = {"id": image.id} | (image.other or {})
        if header and not builder.numbers:
            kept["header"] = header
        builder.picture(
            str(image.id),
            id_of(image.file_name),
            file_name=image.file_name,
            width=image.width,
            height=image.height,
            split=image.split,
            extra=extra.pack("coco", kept),
            file=file.where,
        )
    return builder


class _AnnotationReader:
    """Joins a file's annotations to their pictures. If `open_ended`, an unknown number is a new picture."""

    def __init__(
        self, file: JsonFile, builder: NumberedBuilder, interpreter: Interpreter, log: Log, *, open_ended: bool = False
    ) -> None:
        self._file = file
        self._builder = builder
        self._interpreter = interpreter
        self._log = log
        self._open_ended = open_ended
        categories = file.value("categories", list[dict[str, Any]] | None) or []
        self._categories = {str(category.get("id")): category for category in categories}
        self._used_ids: set[int | str] = set()

    def read(self) -> Labels:
        file = self._file
        for position, raw in enumerate(file.items(None if file.is_list else "annotations")):
            if annotation := file.record(raw, Annotation, self._log, region=position):
                self._add(annotation, raw, position)
        self._note_only_category()
        return with_marks(self._builder.build("results" if file.is_list else "truth"), self._log)

    def _add(self, annotation: Annotation, raw: Raw, position: int) -> None:
        number = str(annotation.image_id)
        try:
            if number not in self._builder.numbers:
                self._add_picture(annotation.image_id)
            content = self._interpreter(annotation)
        except (ValueError, TypeError) as error:
            self._file.fault(self._log, raw, str(error), number, position)
            return
        if "mask" in content.kept or "more_polygons" in content.kept:
            cause = "a mask or several polygons, of which only the box or the first polygon is the outline"
            self._log.add("unsupported-shape", self._place(annotation, position), cause=cause)
        self._check_id(annotation, position)
        self._builder.region(
            number,
            content.points,
            text=content.text,
            ignore=annotation.iscrowd or annotation.ignore or None,
            confidence=annotation.score,
            script=annotation.script,
            extra=extra.pack("coco", content.kept | self._id_and_category(annotation, position)),
        )

    def _add_picture(self, image_id: int | str) -> None:
        if not self._open_ended:
            raise ValueError(f"image_id {image_id} is not among the images")
        picture_id = id_of(image_id) if isinstance(image_id, str) else str(image_id)
        kept = extra.pack("coco", {"id": image_id})
        self._builder.picture(str(image_id), picture_id, extra=kept, file=self._file.where)

    def _check_id(self, annotation: Annotation, position: int) -> None:
        if annotation.id is None or self._file.is_list:
            return
        if annotation.id in self._used_ids:
            cause = "two annotations have the same id"
            cure = "Trainers refuse that; an export numbers them anew."
            self._log.add("repeated-id", self._place(annotation, position), cause=cause, cure=cure, severity="warning")
        self._used_ids.add(annotation.id)

    def _id_and_category(self, annotation: Annotation, position: int) -> dict[str, Any]:
        """Each only where it is not what an export would write anyway."""
        kept: dict[str, Any] = {}
        if annotation.id not in (None, position + 1):
            kept["id"] = annotation.id
        category_id = annotation.category_id
        if len(self._categories) > 1 or (self._open_ended and category_id not in (None, 0, 1)):
            kept["category"] = self._categories.get(str(category_id), {"id": category_id})
        return kept

    def _note_only_category(self) -> None:
        names = [category.get("name", "text") for category in self._categories.values()]
        if len(names) == 1 and names[0] != "text":
            cause = f"the only category, {excerpt(str(names[0]))}, was read as plain text regions"
            cure = "An export calls it text."
            self._log.add("lost-extra", Place(self._file.where), cause=cause, cure=cure, severity="info")

    def _place(self, annotation: Annotation, position: int) -> Place:
        return Place(self._file.where, image=str(annotation.image_id), region=position)


def _with_corner_boxes(labels: Labels, log: Log) -> Labels:
    """Some programs put two corners in `bbox`. That shows where most boxes leave their picture, and as corners none."""
    shapes = labels.regions.shapes
    if len(shapes) < 2 or not shapes.is_rectangle().all():
        return labels
    sizes = labels.extents()
    bounds = shapes.bounds()
    first_pair = bounds[:, :2]
    second_pair = bounds[:, 2:] - first_pair
    leaving = (bounds[:, 2:] > 1.02 * sizes).any(axis=1)
    fit_as_corners = (first_pair < second_pair) & (second_pair <= sizes)
    if 2 * leaving.sum() < len(shapes) or not fit_as_corners.all():
        return labels
    cause = "the boxes fit their pictures only as left, top, right, bottom, so `bbox` was read as that"
    log.add("fields-inferred", cause=cause, cure="COCO's own order is x, y, width, height.", severity="warning")
    return labels.with_regions(shapes=Shapes.rectangles(np.hstack([first_pair, second_pair]).round(9)))
