"""A text file beside each crop, as tesstrain, kraken and Calamari want it: `NAME.gt.txt` for `NAME.png`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pydantic import Field

from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, RrcdataError
from rrcdata.core.ids import PICTURE_SUFFIX, base_name, ids_of, natural_key
from rrcdata.core.labels import Pictures
from rrcdata.files.progress import progress
from rrcdata.files.source import Source, common_folder
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import NO_FIT, OWN_SUFFIX_FIT, WORDS_ONLY, Format, Reading, ReadRequest, most_lines
from rrcdata.formats.layout import LayoutOptions, place_pictures
from rrcdata.formats.parsing.label_files import label_files
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import split_row
from rrcdata.formats.picture_batches import built_batches
from rrcdata.formats.picture_sizes import picture_search
from rrcdata.formats.pictures_beside import PicturesBeside

SUFFIX = ".gt.txt"
# What may stand between a name and its picture's extension, in the order in which tesstrain looks for them.
_STAGES = ("", ".bin", ".nrm", ".raw")
_PICTURE_ENDING = re.compile(rf"(?:\.bin|\.nrm|\.raw)?{PICTURE_SUFFIX}$")
_NAMES_A_PICTURE = re.compile(PICTURE_SUFFIX)


class SidecarOptions(LayoutOptions):
    suffix: str | None = Field(
        None,
        pattern=r"^[\w.-]+$",
        description="How the text files end, as in .pred.txt. By default .gt.txt; when reading, .txt if none has that.",
    )


class _Pair(NamedTuple):
    text_file: str
    stem: str
    pictures: list[str]  # those beside it, the likeliest first

    @property
    def name(self) -> str:
        """What its id comes from."""
        return self.pictures[0] if self.pictures else self.stem


def _pair(text_file: str, suffix: str, beside: PicturesBeside) -> _Pair:
    stem = text_file[: -len(suffix)] if text_file.lower().endswith(suffix) else text_file
    return _Pair(text_file, stem, [name for stage in _STAGES for name in beside.named(stem + stage)])


def _recognise(previews: Sequence[FilePreview]) -> int:
    named = [preview for preview in previews if preview.name.lower().endswith(SUFFIX)]
    if _are_scene_labels(named):
        return NO_FIT
    source = previews[0].source
    beside = PicturesBeside(source)
    if any(_pair(preview.name, SUFFIX, beside).pictures for preview in named):
        return OWN_SUFFIX_FIT
    # Without pictures, the name alone does not tell a text from a list or from lines of points.
    return most_lines(_is_plain_text)([] if source.is_file else named)


def _are_scene_labels(previews: Sequence[FilePreview]) -> bool:
    """One line may be any text, but no page reads as nothing but lines of points."""
    files = [[line for line in preview.lines if line.strip()] for preview in previews]
    if all(len(lines) < 2 for lines in files):
        return False
    rows = (split_row(line) for lines in files for line in lines)
    return all(len(row.numbers) >= 4 and row.separator == "," for row in rows)


def _is_plain_text(line: str) -> bool:
    return len(split_row(line).numbers) < 4 and not _NAMES_A_PICTURE.search(line)


def _read(request: ReadRequest[SidecarOptions], log: Log) -> Reading:
    source = request.source
    pairs = _pairs(source, request.options, log)
    if request.images:
        pairs = _with_stages(pairs, request)
    names = [pair.text_file for pair in pairs]
    shared = common_folder(names)
    ids = ids_of([pair.name.removeprefix(shared) for pair in pairs])

    def add(item: tuple[_Pair, str, bytes], builder: Builder) -> None:
        pair, picture_id, data = item
        where = source.where(pair.text_file)
        try:
            text = "\n".join(source.lines(pair.text_file, data)).removesuffix("\n")
        except RrcdataError as error:
            log.extend(error.findings)
            return
        picture = _chosen_picture(pair, where, log)
        builder.picture(
            picture_id,
            file_name=picture and picture.removeprefix(shared),
            picture=source.picture(picture) if picture else None,
            kind="word",
            file=where,
        )
        builder.region(text=text)

    items = progress(zip(pairs, ids, source.read_all(names), strict=True), len(names), "reading")
    batches = built_batches(request, items, add)
    return Reading(list(map(source.where, names)), (with_marks(batch, log) for batch in batches))


def _pairs(source: Source, options: SidecarOptions, log: Log) -> list[_Pair]:
    """The text files in the order of their names. The source's other .txt files are reported."""
    has_usual = any(name.lower().endswith(SUFFIX) for name in source.names)
    suffix = (options.suffix or (SUFFIX if has_usual else ".txt")).lower()
    beside = PicturesBeside(source)
    pairs = [_pair(name, suffix, beside) for name in source.select((suffix,))]
    texts = label_files(source, (".txt",))
    if suffix == ".txt":  # as any note is named, so only a picture shows that it is a label
        unnoted = set(texts)
        pairs = [pair for pair in pairs if pair.pictures] or [pair for pair in pairs if pair.text_file in unnoted]
    for name in _left_out(texts, pairs, options):
        cause = f"passed over, since it is not the {suffix} file of a picture"
        cure = "To read files with another ending, name it, as in --from sidecar:suffix=.pred.txt."
        log.add("passed-over", Place(source.where(name)), cause=cause, cure=cure)
    return sorted(pairs, key=lambda pair: natural_key(pair.stem))


def _with_stages(pairs: list[_Pair], request: ReadRequest[SidecarOptions]) -> list[_Pair]:
    """Where a named folder has only `NAME.bin.png`, the stem is `NAME.bin`, as it is with that picture beside it."""
    search = picture_search(request, lambda: [Pictures.of(len(pairs), id=[pair.stem for pair in pairs])])

    def staged(pair: _Pair) -> _Pair:
        stems = (pair.stem + stage for stage in _STAGES)
        return pair._replace(stem=next(filter(search.fitting, stems), pair.stem))

    return [pair if pair.pictures else staged(pair) for pair in pairs]


def _left_out(texts: list[str], pairs: list[_Pair], options: SidecarOptions) -> Iterator[str]:
    """Whoever names another ending knows that the truth lies there too."""
    taken = {pair.text_file for pair in pairs}
    return (name for name in texts if name not in taken and not (options.suffix and name.lower().endswith(SUFFIX)))


def _chosen_picture(pair: _Pair, where: str, log: Log) -> str | None:
    if len(pair.pictures) > 1:
        cause = "several pictures lie beside a text file, and the first was taken"
        place = Place(where, detail=", ".join(map(base_name, pair.pictures)))
        log.add("assumed-reading", place, cause=cause, cure="Move the others away to choose another.")
    return pair.pictures[0] if pair.pictures else None


def _write(batches: Spool, out: Output, options: SidecarOptions) -> None:
    for labels in batches:
        for name, text in zip(place_pictures(labels, out, options), labels.regions.text, strict=True):
            out.write(_PICTURE_ENDING.sub("", name) + (options.suffix or SUFFIX), text + "\n")


SIDECAR = Format(
    name="sidecar",
    summary="A .gt.txt file with the text beside each crop, for tesstrain, kraken and Calamari",
    verified="tesstrain's description of its files",
    options=SidecarOptions,
    suffixes=(SUFFIX,),
    recognise=_recognise,
    is_stated=lambda source: True,  # the whole file is the text, so no column can have been mistaken for it
    read=_read,
    write=_write,
    holds=replace(WORDS_ONLY, forbidden="[\r\x1a]|^\ufeff"),
)
