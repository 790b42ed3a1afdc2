"""The VGG Image Annotator. A region is a shape and some attributes, whose names the user has chosen."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, RrcdataError, excerpt, misuse, refusal
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.labelling.via_files import Picture, Region, fits, pictures_of
from rrcdata.formats.parsing.attribute_names import TEXT_NAMES
from rrcdata.formats.parsing.json_files import transcription
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.picture_batches import built_batches
from rrcdata.geometry.figures import sized_box

NAME = "via"
SUFFIXES = (".json", ".csv")


class ViaOptions(FormatOptions):
    text: str | None = Field(
        None,
        description="The attribute with the text, or none. By default text, transcription or label; "
        "else the only one that holds strings.",
    )


class _Rectangle(msgspec.Struct):
    x: float
    y: float
    width: float
    height: float


class _Polygon(msgspec.Struct):
    all_points_x: list[float]
    all_points_y: list[float]


def _read(request: ReadRequest[ViaOptions], log: Log) -> Reading:
    files = list(documents(request, SUFFIXES, fits, log))
    text_name = _text_name(files, request, log)

    def read(file: FilePreview) -> Iterator[Labels]:
        def add(picture: Picture, builder: Builder) -> None:
            _add_picture(picture, file.where, text_name, builder, log)

        return (with_marks(batch, log) for batch in built_batches(request, pictures_of(file, log), add))

    return each_list(request, files, read, log)


def _attributes_in(files: list[FilePreview]) -> Iterator[tuple[str, Any]]:
    for file in files:
        with suppress(RrcdataError):  # it is reported when the file is read
            for picture in pictures_of(file, Log()):
                for _, region in picture.regions:
                    yield from (region.region_attributes or {}).items()


class _Survey(NamedTuple):
    """The attributes of a source's regions, by their names in lower case."""

    names: dict[str, str]  # as they are first spelled
    filled: set[str]  # those that hold a string or a number
    with_strings: set[str]


def _survey(files: list[FilePreview]) -> _Survey:
    survey = _Survey({}, set(), set())
    for name, value in _attributes_in(files):
        survey.names.setdefault(name.lower(), name)
        if _text(value):
            survey.filled.add(name.lower())
            if isinstance(value, str):
                survey.with_strings.add(name.lower())
    return survey


def _text_name(files: list[FilePreview], request: ReadRequest[ViaOptions], log: Log) -> str | None:
    """The attribute that holds the texts, in lower case."""
    chosen = request.options.text
    if chosen == "none":
        return None
    names, filled, with_strings = _survey(files)
    if chosen:
        if names and chosen.lower() not in names:
            raise misuse(f"no region has the attribute {excerpt(chosen)}", f"They are: {', '.join(names.values())}.")
        return chosen.lower()
    usual = [name for name in (*TEXT_NAMES, "label") if name in filled]
    if not usual:  # where nothing is transcribed yet, a class must not stand in for the text
        usual = [name for name in TEXT_NAMES if name in names]
    candidates = usual[:1] or sorted(with_strings)
    if len(candidates) > 1:
        cause = f"each of the attributes {', '.join(names[name] for name in candidates)} could be the text"
        cure = f"Name it, as in --from via:text={names[candidates[0]]}, or use --from via:text=none."
        raise refusal("ambiguous-format", Place(str(request.source.path)), cause=cause, cure=cure)
    if names:
        cause = f"the texts were taken from `{names[candidates[0]]}`" if candidates else "no attribute holds texts"
        log.add("assumed-reading", cause=cause, cure="--from via:text=NAME chooses the attribute.")
    return candidates[0] if candidates else None


def _text(value: Any) -> str | None:
    """VIA fills an attribute that was never typed with an empty string. A check box is an object."""
    return (transcription(value) or None) if type(value) in (str, int, float) else None


def _add_picture(picture: Picture, where: str, text_name: str | None, builder: Builder, log: Log) -> None:
    picture_id = id_of(picture.name)
    kept = extra.pack(NAME, _with_values(picture.attributes))
    builder.picture(picture_id, file_name=picture.name, extra=kept, file=where, line=picture.line)
    for position, (line, region) in enumerate(picture.regions):
        try:
            points = _outline(region.shape_attributes)
        except ValueError as error:
            log.add("bad-record", Place(where, line, picture_id, position, str(error)))
            continue
        if points is None:
            place = Place(where, line, picture_id, position, excerpt(str(region.shape_attributes.get("name"))))
            log.add("unsupported-shape", place, cause="the shape is no rectangle or polygon, so it was left out")
        else:
            _add_region(points, region, line, text_name, builder)


def _outline(shape: dict[str, Any]) -> list[float] | None:
    """None for VIA's shapes that are no outline of a text."""
    name = str(shape.get("name")).strip().lower()
    if name in ("circle", "ellipse", "point"):
        return None
    if name == "rect":
        rect = msgspec.convert(shape, _Rectangle, strict=False)
        return sized_box(rect.x, rect.y, rect.width, rect.height)
    if name not in ("polygon", "polyline"):
        raise ValueError(f"VIA has no shape {excerpt(name)}")
    polygon = msgspec.convert(shape, _Polygon, strict=False)
    if len(polygon.all_points_x) != len(polygon.all_points_y):
        raise ValueError("all_points_x and all_points_y differ in length")
    return [value for point in zip(polygon.all_points_x, polygon.all_points_y, strict=True) for value in point]


def _add_region(points: list[float], region: Region, line: int | None, text_name: str | None, builder: Builder) -> None:
    others = (region.other or {}) | (region.region_attributes or {})
    key = next((name for name, value in others.items() if name.lower() == text_name and _text(value)), None)
    text = None if key is None else _text(others.pop(key))
    builder.region(points, text=text, extra=extra.pack(NAME, _with_values(others)), line=line)


def _with_values(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value not in (None, "", {})}


VIA = Format(
    name=NAME,
    summary="Projects and JSON or CSV exports of VGG Image Annotator 1 and 2",
    verified="real exports and a real project; for version 3, which is refused, only its description",
    options=ViaOptions,
    suffixes=SUFFIXES,
    frame="view",
    recognise=any_file(fits, SPECIFIC_FIT),
    read=_read,
    nearest="labelme",
)
