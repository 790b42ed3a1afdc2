"""Crops whose text is in their own name, as generators write them: `TEXT_7.jpg` or `7_TEXT.jpg`."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from rrcdata.core.builder import Builder
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, misuse, refusal
from rrcdata.core.ids import PICTURE_SUFFIXES, base_name, folder_prefix, ids_of, is_picture, natural_key
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.files.archive import Archive
from rrcdata.files.links import link_place
from rrcdata.files.source import Source, common_folder
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import NO_FIT, WORDS_ONLY, Format, Holds, Reading, ReadRequest
from rrcdata.formats.layout import LayoutOptions, place_pictures
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.picture_batches import built_batches
from rrcdata.formats.pictures_beside import without_suffix

Side = Literal["last", "first", "none"]
_NAMES: dict[Side, re.Pattern[str]] = {
    "last": re.compile(r"(?P<text>.*)_(?P<counter>[0-9]+)", re.DOTALL),
    "first": re.compile(r"(?P<counter>[0-9]+)_(?P<text>.*)", re.DOTALL),
    "none": re.compile(r"(?P<text>.*)(?P<counter>)", re.DOTALL),
}
_FORBIDDEN = r'[/\\:*?"<>|\x00-\x1f]|^\.'  # what Windows allows in no name, and the dot that would hide a file
_HIDDEN = re.compile(r"\.(?!_)|\._[0-9]+\.\w+$")  # the second is a full stop and its counter
_SERIAL = re.compile("[0-9a-f-]{8,}|[0-9]+")  # a hash or a number, by which photo sites name pictures
_TEXT_BYTES = 235  # a name may have 255, with its counter and its extension


class FileNameOptions(LayoutOptions):
    counter: Side | None = Field(
        None,
        description="Where the number stands: last (TEXT_7), first (7_TEXT), or none if the whole name is the text. "
        "By default last; when reading, the side on which every name has one.",
    )


class _Crop(NamedTuple):
    folder: str
    counter: str  # as a key that sorts
    name: str
    text: str


def _parts(name: str, side: Side) -> re.Match[str] | None:
    return _NAMES[side].fullmatch(without_suffix(base_name(name)))


def look_like_texts(names: list[str]) -> bool:
    """Whether most names have a counter, and words of their own beside it. Those of img_1 and img_2 are one word."""
    for side in ("last", "first"):
        matches = filter(None, (_parts(name, side) for name in names))
        words = {_SERIAL.sub("", match["text"]) for match in matches}
        if len(words) > max(len(names) // 2, 2):
            return True
    return False


def _read(request: ReadRequest[FileNameOptions], log: Log) -> Reading:
    source = request.source
    for name in source.broken_links:
        if is_picture(name):  # here a picture is a label too
            log.add("broken-link", link_place(source.where(name)))
    names = sorted([*source.picture_names(), *_hidden_pictures(source)])
    side = request.options.counter or _side_of_counter(names, source)
    crops = sorted(_crops(names, side, source, log))
    shared = common_folder(names)
    ids = ids_of([crop.name.removeprefix(shared) for crop in crops])

    def add(item: tuple[_Crop, str], builder: Builder) -> None:
        crop, picture_id = item
        builder.picture(
            picture_id,
            file_name=crop.name.removeprefix(shared),
            picture=source.picture(crop.name),
            kind="word",
            file=source.where(crop.name),
        )
        builder.region(text=crop.text)

    batches = built_batches(request, zip(crops, ids, strict=True), add)
    return Reading([source.where(crop.name) for crop in crops], (with_marks(batch, log) for batch in batches))


def _hidden_pictures(source: Source) -> list[str]:
    """A text such as `.NET` makes a hidden file. Those that macOS adds begin with `._`, and are no pictures."""
    if source.is_file:
        return []
    folders = set(map(folder_prefix, source.picture_names()))
    if source.is_folder:
        names = [folder + name for folder in folders for name in os.listdir(source.where(folder) or ".")]
    else:
        names = [name for name in Archive(source.path, source.encoding).names() if folder_prefix(name) in folders]
    hidden = [name for name in names if is_picture(name) and _HIDDEN.match(base_name(name))]
    visible = set(source.names)
    return [name for name in hidden if name.replace("._", "", 1) not in visible]


def _side_of_counter(names: list[str], source: Source) -> Side:
    last = sum(_parts(name, "last") is not None for name in names)
    first = sum(_parts(name, "first") is not None for name in names)
    if last != first or not names:
        return "last" if last > first else "first"
    if last:
        cause = "the names have a number at both ends, and either could be the counter"
        cure = "Choose with --from file-names:counter=last (TEXT_7) or --from file-names:counter=first (7_TEXT)."
    else:
        cause = "the names are neither TEXT_7 nor 7_TEXT"
        cure = "If the whole name is the text, use --from file-names:counter=none."
    raise refusal("ambiguous-format", Place(source.where(names[0])), cause=cause, cure=cure)


def _crops(names: list[str], side: Side, source: Source, log: Log) -> Iterator[_Crop]:
    for name in names:
        if parts := _parts(name, side):
            yield _Crop(name.rpartition("/")[0], natural_key(parts["counter"]), name, parts["text"])
        else:
            cause = f"the picture's name is not of the form {_spelled('TEXT', 7, side)}"
            cure = "Rename it, move it away, or leave it out with --skip-invalid."
            log.add("bad-record", Place(source.where(name)), cause=cause, cure=cure)


def _spelled(text: str, number: int, side: Side) -> str:
    return {"last": f"{text}_{number}", "first": f"{number}_{text}", "none": text}[side]


def _renamed(batches: Spool, chosen: Side | None, log: Log) -> Iterator[Labels]:
    """Crops that are all named after their texts already keep their names. In a copy, either side will do."""
    side = chosen or "last"
    is_copy = chosen is None and batches.profile.format == FILE_NAMES.name
    sides: list[Side] = ["last", "first"] if is_copy else [side]
    if any(all(_is_named_after_texts(batch, candidate) for batch in batches) for candidate in sides):
        yield from batches
        return
    numbers = count()
    for batch in batches:
        labels = _without_long_texts(batch, log)
        pictures = labels.pictures
        stems = [_spelled(text, next(numbers), side) for text in labels.regions.text]
        names = [own + _picture_suffix(name) for own, name in zip(stems, pictures.names(), strict=True)]
        labels.flag_pictures(log, "lost-id", pictures.id != Texts.of(stems), names.__getitem__)
        changed = pictures.file_name.present & (pictures.file_name != Texts.of(names)) & ~pictures.embedded
        labels.flag_pictures(log, "lost-file-name", changed, cause="the picture was renamed after its text", cure="")
        yield labels.with_pictures(id=stems, file_name=names)


def _is_named_after_texts(labels: Labels, side: Side) -> bool:
    parts = (_parts(name, side) for name in labels.pictures.names())
    return all(own and own["text"] == text for own, text in zip(parts, labels.regions.text, strict=True))


def _without_long_texts(labels: Labels, log: Log) -> Labels:
    too_long = np.array([len(text.encode()) > _TEXT_BYTES for text in labels.regions.text], bool)
    labels.flag_pictures(log, "lost-pictures", too_long, cause="the text is too long for a file's name, so left out")
    return labels.keep_pictures(~too_long)


def _picture_suffix(name: str) -> str:
    suffix = name[name.rfind(".") :]
    return suffix if suffix.lower() in PICTURE_SUFFIXES else ".jpg"


def _write(batches: Spool, out: Output, options: FileNameOptions) -> None:
    for labels in batches:
        place_pictures(labels, out, options)


def _holds(profile: Profile, options: FileNameOptions) -> Holds:
    if options.pictures == "none":
        raise misuse("file-names writes nothing but pictures", "Leave out pictures=none.")
    return replace(
        WORDS_ONLY,
        forbidden=_FORBIDDEN,
        file_name="optional",
        pictures="required",
        fit=lambda batches, log: _renamed(batches, options.counter, log),
    )


FILE_NAMES = Format(
    name="file-names",
    summary="Crops that are named after their text, as the generator trdg writes them; it needs --from",
    verified="only trdg's description of its names",
    options=FileNameOptions,
    suffixes=(),
    recognise=lambda previews: NO_FIT,  # img_1.jpg has the same shape
    read=_read,
    write=_write,
    holds=_holds,
)
