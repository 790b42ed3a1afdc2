"""Reading COCO datasets and result lists."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from msgspec import Raw
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.findings import Log, Place, excerpt, misuse
from rrcdata.core.headers import Header, with_header
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels
from rrcdata.core.numbered_lists import Entry
from rrcdata.core.shapes import Shapes
from rrcdata.files.source import Source
from rrcdata.formats.coco.annotation import Annotation, Content, check_mask_size, interpret, mask_size
from rrcdata.formats.coco.builder import NumberedBuilder
from rrcdata.formats.coco.header import NAME, TEXT_CATEGORY, USUAL_HEADER
from rrcdata.formats.coco.texts import text_key
from rrcdata.formats.contract import FormatOptions
from rrcdata.formats.parsing.json_files import JsonFile, Record, Size
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview

Interpreter = Callable[[Annotation, str | None], Content]  # given the key of the text


class CocoOptions(FormatOptions):
    dont_care: Literal["crowd", "drop"] = Field("crowd", description="Write do-not-care as iscrowd, or leave it out.")
    images: str | None = Field(None, description="The COCO dataset whose picture numbers a result list uses.")
    text: str | None = Field(
        None,
        description="To read: the key that has the text, as KEY or attributes.KEY. By default a usual one, or else "
        "the only attribute with strings, which `none` prevents.",
    )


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


def read_file(
    file: JsonFile, options: CocoOptions, log: Log, interpreter: Interpreter = interpret, own_keys: tuple[str, ...] = ()
) -> Labels:
    """A dialect brings its `interpreter`, and the top-level keys that it reads itself."""
    file.check()
    if file.is_list and options.images is None:
        return _read_numbered_results(file, options, interpreter, log)
    dataset = images_file(options) if file.is_list else file
    pictures = read_images(dataset, log)
    header = dataset.others("images", "annotations", *own_keys)
    categories = dataset.value("categories", list[Entry] | None) or []
    labels = _AnnotationReader(file, pictures, interpreter, log).read(options, header, categories)
    labelled = file.is_list or "annotations" in file.keys  # COCO's lists of test pictures lack the key
    return _with_corner_boxes(labels, log).with_pictures(file=file.where, labelled=labelled)


def _read_numbered_results(file: JsonFile, options: CocoOptions, interpreter: Interpreter, log: Log) -> Labels:
    """Without its dataset, a result list has only the pictures that its annotations mention."""
    pictures = NumberedBuilder()
    labels = _AnnotationReader(file, pictures, interpreter, log, open_ended=True).read(options, {}, [])
    if pictures.numbers and all(map(str.isdecimal, pictures.numbers)):
        log.add("numbered-pictures", Place(file.where))
    return labels.in_natural_order()


def images_file(options: CocoOptions) -> JsonFile:
    source = Source(options.images or "")
    if not source.is_file:
        raise misuse("the option images must name a COCO file", "Write coco:images=FILE.json.")
    return JsonFile(source, source.names[0])


def read_images(file: JsonFile, log: Log) -> NumberedBuilder:
    """The pictures of a dataset."""
    file.expect("a COCO dataset with `images`, or a list of results", "images")
    builder = NumberedBuilder()
    for raw in file.items("images"):
        image = file.record(raw, Image, log)
        if image is None:
            continue
        if str(image.id) in builder.numbers:
            log.add("repeated-id", Place(file.where, image=image.file_name, detail=f"image id {image.id}"))
            continue
        builder.picture(
            str(image.id),
            id_of(image.file_name),
            file_name=image.file_name,
            width=image.width,
            height=image.height,
            split=image.split,
            extra=extra.pack(NAME, {"id": image.id} | extra.set_aside(image.other or {}, "header")),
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
        self._categories: dict[str, Entry] = {}
        self._first_category: int | str | None = None  # stands for the list, where a file has none
        self._used_ids: set[int | str] = set()

    def read(self, options: CocoOptions, header: Header, categories: list[Entry]) -> Labels:
        file = self._file
        self._categories = {str(category.get("id")): category for category in categories}
        annotations = file.items(None if file.is_list else "annotations")
        key = text_key(file, annotations, options.text, self._log)
        for position, raw in enumerate(annotations):
            if annotation := file.record(raw, Annotation, self._log, region=position):
                self._add(annotation, key, raw, position)
        self._note_only_category()
        labels = self._builder.build("results" if file.is_list else "truth")
        header = self._unusual(header)
        if labels.pictures.extra.contains('"license"').any():  # the numbers are this file's, even if it lists none
            header.setdefault("licenses", [])
        return with_marks(with_header(labels, NAME, header), self._log)

    def _unusual(self, header: Header) -> Header:
        """Without what an export would write anyway."""
        if not self._categories and self._first_category not in (None, TEXT_CATEGORY["id"]):
            header = header | {"categories": [{"id": self._first_category}]}
        return {key: value for key, value in header.items() if key not in USUAL_HEADER or value != USUAL_HEADER[key]}

    def _add(self, annotation: Annotation, key: str | None, raw: Raw, position: int) -> None:
        number = str(annotation.image_id)
        try:
            content = self._interpreter(annotation, key)
            if number not in self._builder.numbers:
                self._add_picture(annotation)
            if isinstance(annotation.segmentation, dict):
                check_mask_size(annotation, *self._builder.sizes[number])
        except (ValueError, TypeError, OverflowError) as error:
            self._file.fault(self._log, raw, str(error), number, position)
            return
        for remark in content.remarks:
            remark.report(self._log, self._place(annotation, position))
        if not content.points:
            return
        self._check_id(annotation, position)
        self._builder.region(
            number,
            content.points,
            text=content.text,
            ignore=content.ignore or None,
            confidence=annotation.score,
            script=annotation.script,
            extra=extra.pack(NAME, content.kept | self._id_and_category(annotation, position)),
        )

    def _add_picture(self, annotation: Annotation) -> None:
        image_id = annotation.image_id
        if not self._open_ended:
            raise ValueError(f"image_id {image_id} is not among the images")
        picture_id = id_of(image_id) if isinstance(image_id, str) else str(image_id)
        height, width = mask_size(annotation) or (None, None)
        kept = extra.pack(NAME, {"id": image_id})
        self._builder.picture(str(image_id), picture_id, width=width, height=height, extra=kept, file=self._file.where)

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
        if self._first_category is None:
            self._first_category = category_id
        is_second_kind = not self._categories and category_id not in (None, self._first_category)
        if len(self._categories) > 1 or is_second_kind:
            kept["category"] = self._categories.get(str(category_id), {"id": category_id})
        return kept

    def _note_only_category(self) -> None:
        names = [category.get("name", "text") for category in self._categories.values()]
        if len(names) == 1 and names[0] != "text" and not self._file.is_list:
            cause = f"the only category, {excerpt(str(names[0]))}, was read as plain text regions"
            cure = "Only the formats that have classes keep that name."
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
