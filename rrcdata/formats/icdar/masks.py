"""IC13 Task 2.2 results: a picture for each scene, in which all that is not the background is text.

A mask has pixels and no regions, so its row only says where the file is. The protocols that score masks decode it.
"""

import re

from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.ids import base_name, id_of
from rrcdata.files.progress import progress
from rrcdata.files.source import common_folder
from rrcdata.formats.contract import NO_FIT, Format, FormatOptions, Reading, ReadRequest
from rrcdata.formats.generic.pictures import listed_pictures, sound_size
from rrcdata.formats.icdar.ic13_chars import picture_id
from rrcdata.formats.picture_batches import built_batches

_PHOTOGRAPH_OR_BITMAP = re.compile(r"(?!res_).*(?:\.jpe?g|_GT\.bmp)", re.IGNORECASE)


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    source = request.source
    names = _without_dataset(listed_pictures(source, "mask pictures", log))
    shared = common_folder(names)

    def add(name: str, builder: Builder) -> None:
        picture = source.picture(name)
        if size := sound_size(picture, source.where(name), log, frame="stored"):
            width, height = size
            builder.picture(
                picture_id(id_of(name.removeprefix(shared))),
                file_name=name,
                width=width,
                height=height,
                labelled=False,
                picture=picture,
                file=source.where(name),
            )

    batches = built_batches(request, progress(names, len(names), "measuring"), add, "results")
    return Reading(list(map(source.where, names)), batches)


def _without_dataset(names: list[str]) -> list[str]:
    """A method may save res_7.png beside the photograph 7.jpg, or beside the truth's 7_GT.bmp."""
    dataset = {name for name in names if _PHOTOGRAPH_OR_BITMAP.fullmatch(base_name(name))}
    masks = [name for name in names if name not in dataset]
    masked = {picture_id(id_of(name)) for name in masks}
    return masks if any(picture_id(id_of(name)) in masked for name in dataset) else names


MASKS = Format(
    name="masks",
    summary="Results for ICDAR 2013 Task 2.2: a mask for each picture, to score with pixels or atoms",
    verified="masks that were also scored by a public copy of the portal's script",
    options=FormatOptions,
    suffixes=(),
    recognise=lambda previews: NO_FIT,  # it has no label file: recognition looks at the names of the pictures
    read=_read,
    frame="stored",
)
