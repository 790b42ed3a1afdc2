"""IC15's coords.txt, which lies beside a list of crops and has the corners of each word within its crop."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import folder_prefix, id_of
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.files.source import Source
from rrcdata.formats.icdar.word_lines import named_rows, word_lines
from rrcdata.formats.parsing.crop_lists import crop_names
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, bad_line, split_row

COORDS = "coords.txt"


class _Corners(NamedTuple):
    """A line of coords.txt."""

    line: int
    name: str
    numbers: list[float]


def coords_file(file: FilePreview) -> FilePreview | None:
    source = file.source
    if source.is_file:
        # Results lie beside the truth's coords.txt, and must not take it.
        path = source.path.with_name(COORDS)
        is_truth = "gt" in source.path.stem.lower()
        return FilePreview(Source(path, source.encoding), COORDS) if is_truth and path.is_file() else None
    folder = folder_prefix(file.name).lower()
    names = [name for name in source.select(TEXT_SUFFIXES) if name.lower().startswith(folder + "coords")]
    return FilePreview(source, names[0]) if names else None


def _read_coords(coords: FilePreview, log: Log) -> Iterator[_Corners]:
    for named in named_rows(word_lines(coords, log), coords, log):
        row = split_row(named.rest)
        if row.is_only(8):
            yield _Corners(named.line, named.name, list(map(float, row.numbers)))
        else:
            bad_line(log, coords.where, named.line, named.rest, "the line is not a picture's name and eight numbers")


def with_coords(batches: Iterable[Labels], coords: FilePreview, log: Log) -> Iterator[Labels]:
    """Its lines may come in any order, so coords.txt is held whole."""
    entries = list(_read_coords(coords, log))
    by_name = {entry.name: entry.numbers for entry in entries}
    by_id = {id_of(name): numbers for name, numbers in by_name.items()}
    unclaimed = set(by_id)
    for labels in batches:
        pictures = labels.pictures
        named = zip(pictures.file_name, pictures.id, strict=True)
        rings = [by_name.get(name) or by_id.get(picture_id, []) for name, picture_id in named]
        unclaimed.difference_update(pictures.id)
        yield replace(labels.with_regions(shapes=Shapes.of(rings)), sources=(coords.where,))
    cause = "coords.txt has corners for a crop that the list lacks"
    for entry in entries:
        if id_of(entry.name) in unclaimed:
            place = Place(coords.where, entry.line)
            log.add("lost-regions", place, cause=cause, cure="Add the word, or remove the line.")


def coords_lines(labels: Labels) -> Iterator[str]:
    for name, numbers in zip(crop_names(labels), labels.regions.shapes.flat(), strict=True):
        if numbers:
            yield ",".join([name, *map(str, numbers)])
