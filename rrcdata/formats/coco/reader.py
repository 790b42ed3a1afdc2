"""Reading COCO datasets and result lists."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field

from rrcdata.core import extra, limits
from rrcdata.core.arrays import batches
from rrcdata.core.findings import Log, Place, misuse
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels, Role
from rrcdata.core.numbered_lists import Entry
from rrcdata.core.shapes import Shapes
from rrcdata.files.source import Source
from rrcdata.formats.coco.annotation import bboxes, interpret
from rrcdata.formats.coco.annotation_reader import AnnotationReader, Interpreter
from rrcdata.formats.coco.builder import NumberedBuilder, Unsorted
from rrcdata.formats.coco.header import NAME
from rrcdata.formats.contract import FormatOptions
from rrcdata.formats.parsing.json_files import JsonFile, Record, Size
from rrcdata.formats.parsing.json_runs import list_runs
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview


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
    pictures = read_images(dataset, log)
    header = dataset.others("images", "annotations", *own_keys)
    categories = dataset.value("categories", list[Entry] | None) or []
    reader = AnnotationReader(file, pictures, categories, interpreter, log)
    unsorted = _with_corner_boxes(reader.read(options.text, header), log)
    for batch in unsorted.batches(role):
        yield with_marks(batch, log).with_pictures(file=file.where, labelled=labelled)


def _read_numbered_results(file: JsonFile, options: CocoOptions, interpreter: Interpreter, log: Log) -> Labels:
    """Without its dataset, a result list has only the pictures that its annotations mention."""
    pictures = NumberedBuilder()
    reader = AnnotationReader(file, pictures, [], interpreter, log, adds_pictures=True)
    unsorted = reader.read(options.text, header={})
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
