"""Pictures without labels, as a competition hands out its test set."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import id_of, is_picture, natural_key
from rrcdata.core.labels import Frame, Kind
from rrcdata.core.places import PictureFile
from rrcdata.files.intactness import sound_header
from rrcdata.files.links import is_picture_folder, link_place, may_be_folder
from rrcdata.files.pictures import BadPicture
from rrcdata.files.progress import progress
from rrcdata.files.source import Source, common_folder
from rrcdata.formats.contract import NO_FIT, Format, FormatOptions, Reading, ReadRequest
from rrcdata.formats.generic.file_names import look_like_texts
from rrcdata.formats.parsing.only_pictures import are_named_as_crops
from rrcdata.formats.picture_batches import built_batches
from rrcdata.formats.recognition import FILE_NAMES_CURE


class PicturesOptions(FormatOptions):
    kind: Literal["scene", "word"] | None = Field(
        None, description="Whole scenes or word crops. By default crops if they are named as word_1.png is."
    )
    damaged: Literal["refuse", "keep"] = Field(
        "refuse", description="Refuse a damaged picture, or keep its name without a size."
    )


def _read(request: ReadRequest[PicturesOptions], log: Log) -> Reading:
    source = request.source
    options = request.options
    names = listed_pictures(source, "pictures", log)
    if options.kind is None and look_like_texts(names):
        cause = "the pictures were read as unlabelled, though their names look like texts"
        cure = f"{FILE_NAMES_CURE} Otherwise, add --from pictures:kind=scene or kind=word."
        log.add("assumed-reading", Place(source.where(names[0])), cause=cause, cure=cure, severity="warning")
    kind: Kind = options.kind or ("word" if are_named_as_crops(names) else "scene")
    shared = common_folder(names)
    wrapping = "" if source.is_folder else shared  # once a zip is unpacked, that folder is the one that users name

    def add(item: tuple[str, str], builder: Builder) -> None:
        name, picture_id = item
        picture = source.picture(name)
        size = sound_size(picture, source.where(name), log, frame=options.frame, keeps=options.damaged == "keep")
        if size or options.damaged == "keep":
            width, height = size or (None, None)
            builder.picture(
                picture_id,
                file_name=name.removeprefix(wrapping),
                width=width,
                height=height,
                kind=kind,
                labelled=False,
                picture=picture,
                file=source.where(name),
            )

    items = zip(names, _ids(names, shared, source, log), strict=True)
    batches = built_batches(request, progress(items, len(names), "measuring"), add)
    return Reading(list(map(source.where, names)), batches)


def listed_pictures(source: Source, what: str, log: Log) -> list[str]:
    """The names of a source's pictures, in natural order. `what` they are is for the refusal if there are none."""
    _flag_broken_links(source, log)
    names = sorted(source.picture_names(), key=natural_key)
    if not names:
        cure = "Name the folder or zip that holds them."
        raise refusal("empty-source", Place(str(source.path)), cause=f"there are no {what} here", cure=cure)
    return names


def _flag_broken_links(source: Source, log: Log) -> None:
    """The pipeline reports those that may stand for a folder of labels."""
    for name in source.broken_links:
        is_folder = may_be_folder(source.where(name), name) and is_picture_folder(name)
        if is_folder or is_picture(name):
            log.add("broken-link", link_place(source.where(name)))


def _ids(names: list[str], shared: str, source: Source, log: Log) -> Iterator[str]:
    ids = [id_of(name.removeprefix(shared)) for name in names]
    uses = Counter(ids)
    for name, picture_id in zip(names, ids, strict=True):
        if uses[picture_id] == 1:
            yield picture_id
        else:
            log.add("same-stem", Place(source.where(name)))
            yield name.removeprefix(shared)


def sound_size(
    picture: PictureFile, where: str, log: Log, *, frame: Frame | None, keeps: bool = False
) -> tuple[int, int] | None:
    """As a viewer shows the picture, unless the stored frame is asked for. None for a damaged one.

    That is an error, unless the reader `keeps` its name.
    """
    try:
        header = sound_header(picture)
    except BadPicture as error:
        place = Place(where, detail=str(error))
        if keeps:
            cause = "the picture file cannot be decoded, so only its name is known"
            log.add("corrupt-picture", place, cause=cause, severity="warning")
        else:
            log.add("corrupt-picture", place, cure="Replace the file. --skip-invalid goes on without it.")
        return None
    if header.is_swapped and frame != "stored":
        return header.height, header.width
    return header.width, header.height


PICTURES = Format(
    name="pictures",
    summary="Pictures without labels, such as a competition's test set",
    verified="the released test pictures and crops of ICDAR 2015",
    options=PicturesOptions,
    suffixes=(),
    recognise=lambda previews: NO_FIT,  # it has no label file: recognition looks at what else the source holds
    read=_read,
    nearest="coco",
    frame="view",
)
