"""Reading COCO datasets and result lists."""

from collections.abc import Callable, Iterator
from typing import Any, Literal

import numpy as np
from msgspec import Raw
from pydantic import Field

from rrcdata.core import extra, limits
from rrcdata.core.arrays import Ints, batches
from rrcdata.core.findings import Log, Place, excerpt, misuse
from rrcdata.core.headers import Header
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels, Role
from rrcdata.core.numbered_lists import Entry
from rrcdata.core.shapes import Shapes
from rrcdata.files.source import Source
from rrcdata.formats.coco.annotation import Annotation, Content, bboxes, check_mask_size, interpret, mask_size
from rrcdata.formats.coco.annotation_ids import AnnotationIds, warn_of_repeated_ids
from rrcdata.formats.coco.builder import NumberedBuilder, Unsorted
from rrcdata.formats.coco.columns import PictureRows, UsualAnnotation, outlines_of, take_texts
from rrcdata.formats.coco.header import NAME, TEXT_CATEGORY, USUAL_HEADER
from rrcdata.formats.coco.texts import text_key
from rrcdata.formats.contract import FormatOptions
from rrcdata.formats.parsing.json_files import JsonFile, Record, Size, known
from rrcdata.formats.parsing.json_runs import list_runs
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
    return Labels.concat(list(read_batches(file, options, log, interpreter, own_keys)))


def read_batches(
    file: JsonFile, options: CocoOptions, log: Log, interpreter: Interpreter = interpret, own_keys: tuple[str, ...] = ()
) -> Iterator[Labels]:
    """A dialect brings its `interpreter`, and the top-level keys that it reads itself."""
    file.check()
    if file.is_list and options.images is None:
        yield _read_numbered_results(file, options, interpreter, log)
        return
    dataset = images_file(options) if file.is_list else file
    labelled = file.is_list or "annotations" in file.keys  # COCO's lists of test pictures lack the key
    role: Role = "results" if file.is_list else "truth"
    reader = _AnnotationReader(file, read_images(dataset, log), interpreter, log)
    header = dataset.others("images", "annotations", *own_keys)
    categories = dataset.value("categories", list[Entry] | None) or []
    unsorted = _with_corner_boxes(reader.read(options, header, categories), log)
    for batch in unsorted.batches(role):
        yield with_marks(batch, log).with_pictures(file=file.where, labelled=labelled)


def _read_numbered_results(file: JsonFile, options: CocoOptions, interpreter: Interpreter, log: Log) -> Labels:
    """Without its dataset, a result list has only the pictures that its annotations mention."""
    pictures = NumberedBuilder()
    unsorted = _AnnotationReader(file, pictures, interpreter, log, open_ended=True).read(options, {}, [])
    if pictures.rows and all(map(str.isdecimal, pictures.rows)):
        log.add("numbered-pictures", Place(file.where))
    return with_marks(Labels.concat(list(unsorted.batches("results"))), log).in_natural_order()


def images_file(options: CocoOptions) -> JsonFile:
    source = Source(options.images or "")
    if not source.is_file:
        raise misuse("the option images must name a COCO file", "Write coco:images=FILE.json.")
    return JsonFile(source, source.names[0])


def read_images(file: JsonFile, log: Log) -> NumberedBuilder:
    """The pictures of a dataset."""
    file.expect("a COCO dataset with `images`, or a list of results", "images")
    builder = NumberedBuilder()
    for run in list_runs(file, "images", Image):
        images = _without_repeats(run.readable(Image, log), builder, file.where, log)
        builder.many_pictures(
            [str(image.id) for image in images],
            [id_of(image.file_name) for image in images],
            file_name=[image.file_name for image in images],
            width=[image.width for image in images],
            height=[image.height for image in images],
            split=[image.split for image in images],
            extra=list(map(_kept_of_image, images)),
            file=[file.where] * len(images),
        )
    return builder


def _kept_of_image(image: Image) -> str | None:
    return extra.pack(NAME, {"id": image.id} | extra.set_aside(image.other or {}, "header"))


def _without_repeats(images: list[Image], earlier: NumberedBuilder, where: str, log: Log) -> list[Image]:
    by_number: dict[str, Image] = {}
    for image in images:
        number = str(image.id)
        if number in by_number or number in earlier.rows:
            log.add("repeated-id", Place(where, image=image.file_name, detail=f"image id {image.id}"))
        else:
            by_number[number] = image
    return list(by_number.values())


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
        self._picture_rows = PictureRows(builder.rows)
        self._ids = AnnotationIds()
        self._is_dataset = not file.is_list

    def read(self, options: CocoOptions, header: Header, categories: list[Entry]) -> Unsorted:
        self._categories = {str(category.get("id")): category for category in categories}
        self._add_all(options)
        self._note_only_category()
        unsorted = self._builder.finish()
        self._check_ids(unsorted)
        header = self._unusual(header)
        if unsorted.pictures.extra.contains('"license"').any():  # the numbers are this file's, even if it lists none
            header.setdefault("licenses", [])
        return unsorted.with_header(NAME, header)

    def _add_all(self, options: CocoOptions) -> None:
        file = self._file
        member = "annotations" if self._is_dataset else None
        surveyed = (raw for run in list_runs(file, member, Raw) for raw in run.decoded)
        key = text_key(file, surveyed, options.text, self._log)
        may_be_usual = key is None and self._interpreter is interpret
        position = 0
        for run in list_runs(file, member, UsualAnnotation if may_be_usual else Raw, last_use=True):
            if may_be_usual and run.decoded and self._add_usual(run.decoded, position):
                position += len(run.decoded)
                continue
            for raw in run.items():
                self._add(run, raw, key, position)
                position += 1

    def _unusual(self, header: Header) -> Header:
        """Without what an export would write anyway."""
        if not self._categories and self._first_category not in (None, TEXT_CATEGORY["id"]):
            header = header | {"categories": [{"id": self._first_category}]}
        return {key: value for key, value in header.items() if key not in USUAL_HEADER or value != USUAL_HEADER[key]}

    def _add_usual(self, annotations: list[UsualAnnotation], first: int) -> bool:
        """Add all of them at once, or none, and say which it was. `first` is the position of the first."""
        texts = take_texts(annotations)
        outlines = outlines_of(annotations)
        if texts is None or outlines is None:
            return False
        rows = self._rows_of([annotation.image_id for annotation in annotations])
        if rows is None:
            return False
        self._ids.extend([annotation.id for annotation in annotations], first)
        self._builder.many_regions(
            rows,
            outlines,
            text=texts,
            ignore=[annotation.iscrowd or annotation.ignore or None for annotation in annotations],
            confidence=[annotation.score for annotation in annotations],
            script=[annotation.script for annotation in annotations],
            extra=self._extras(annotations, first),
        )
        return True

    def _rows_of(self, image_ids: list[int | str]) -> Ints | None:
        """None if a picture is unknown."""
        if (found := self._picture_rows.of(image_ids)) is not None:
            return found
        rows = self._builder.rows
        for image_id in dict.fromkeys(image_ids):
            if str(image_id) in rows:
                continue
            if not self._open_ended:
                return None
            self._add_picture(image_id)
        return np.array([rows[str(image_id)] for image_id in image_ids], np.int64)

    def _extras(self, annotations: list[UsualAnnotation], first: int) -> list[str | None]:
        category_ids = dict.fromkeys([annotation.category_id for annotation in annotations])
        categories = list(map(self._category, category_ids))
        if categories.count(None) == len(categories) and not any(annotation.attributes for annotation in annotations):
            # Only ids are left, which a shuffled file keeps for all. Packing each would take several times as long.
            return [
                None if annotation.id is None or annotation.id == number else f'{{"{NAME}":{{"id":{annotation.id}}}}}'
                for number, annotation in enumerate(annotations, first + 1)
            ]
        return [
            extra.pack(
                NAME, known(attributes=annotation.attributes or None) | self._id_and_category(annotation, position)
            )
            for position, annotation in enumerate(annotations, first)
        ]

    def _add(self, run: JsonFile, raw: Raw, key: str | None, position: int) -> None:
        annotation = run.record(raw, Annotation, self._log, region=position)
        if annotation is None:
            return
        number = str(annotation.image_id)
        try:
            content = self._interpreter(annotation, key)
            if number not in self._builder.rows:
                self._add_picture(annotation.image_id, annotation)
            if isinstance(annotation.segmentation, dict):
                check_mask_size(annotation, *self._builder.size(number))
        except (ValueError, TypeError, OverflowError) as error:
            run.fault(self._log, raw, str(error), number, position)
            return
        for remark in content.remarks:
            remark.report(self._log, Place(self._file.where, image=number, region=position))
        if not content.points:
            return
        self._ids.add(annotation.id, position)
        self._builder.region(
            number,
            content.points,
            text=content.text,
            ignore=content.ignore or None,
            confidence=annotation.score,
            script=annotation.script,
            extra=extra.pack(NAME, content.kept | self._id_and_category(annotation, position)),
        )

    def _add_picture(self, image_id: int | str, annotation: Annotation | None = None) -> None:
        if not self._open_ended:
            raise ValueError(f"image_id {image_id} is not among the images")
        picture_id = id_of(image_id) if isinstance(image_id, str) else str(image_id)
        size = mask_size(annotation) if annotation else None
        height, width = size or (None, None)
        kept = extra.pack(NAME, {"id": image_id})
        self._builder.picture(str(image_id), picture_id, width=width, height=height, extra=kept, file=self._file.where)

    def _check_ids(self, unsorted: Unsorted) -> None:
        if not self._is_dataset:
            return
        repeating = self._ids.repeating()
        if not len(repeating):
            return
        numbers = list(self._builder.rows)
        places = (
            Place(self._file.where, image=numbers[unsorted.owner[region]], region=self._ids.position(region))
            for region in repeating.tolist()
        )
        warn_of_repeated_ids(self._log, places, len(repeating))

    def _id_and_category(self, annotation: Annotation | UsualAnnotation, position: int) -> dict[str, Any]:
        """Each only where it is not what an export would write anyway."""
        kept: dict[str, Any] = {}
        if annotation.id not in (None, position + 1):
            kept["id"] = annotation.id
        if (category := self._category(annotation.category_id)) is not None:
            kept["category"] = category
        return kept

    def _category(self, category_id: int | str | None) -> Entry | None:
        if self._first_category is None:
            self._first_category = category_id
        is_second_kind = not self._categories and category_id not in (None, self._first_category)
        if len(self._categories) > 1 or is_second_kind:
            return self._categories.get(str(category_id), {"id": category_id})
        return None

    def _note_only_category(self) -> None:
        names = [category.get("name", "text") for category in self._categories.values()]
        if len(names) == 1 and names[0] != "text" and self._is_dataset:
            cause = f"the only category, {excerpt(str(names[0]))}, was read as plain text regions"
            cure = "Only the formats that have classes keep that name."
            self._log.add("lost-extra", Place(self._file.where), cause=cause, cure=cure, severity="info")


def _with_corner_boxes(unsorted: Unsorted, log: Log) -> Unsorted:
    """Some programs put two corners in `bbox`. That shows where most boxes leave their picture, and as corners none."""
    shapes = unsorted.regions.shapes
    sizes = np.where(unsorted.pictures.sized[:, None], unsorted.pictures.sizes, np.inf)
    leaving = 0
    for start, stop in batches(shapes.offsets, limits.BATCH_REGIONS):  # most files are cleared by their first boxes
        part = shapes[start:stop]
        own_sizes = sizes[unsorted.owner[start:stop]]
        first_pair, second_pair = np.hsplit(bboxes(part), 2)
        if not part.is_rectangle().all() or not ((first_pair < second_pair) & (second_pair <= own_sizes)).all():
            return unsorted
        leaving += (part.bounds()[:, 2:] > 1.02 * own_sizes).any(axis=1).sum()
    if len(shapes) < 2 or 2 * leaving < len(shapes):
        return unsorted
    cause = "the boxes fit their pictures only as left, top, right, bottom, so `bbox` was read as that"
    log.add("fields-inferred", cause=cause, cure="COCO's own order is x, y, width, height.", severity="warning")
    corners = Shapes.rectangles(bboxes(shapes).round(9))
    return unsorted._replace(regions=unsorted.regions.with_columns(shapes=corners))
