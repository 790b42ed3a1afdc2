"""What a writer needs from the pictures: their names, sizes and frames, and the files themselves."""

import os

import numpy as np

from rrcdata.core import extra
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, unless_skipped
from rrcdata.core.ids import is_absolute, relative_name
from rrcdata.core.labels import Labels
from rrcdata.files.frames import (
    flag_files,
    flag_unknown_frames,
    frames_of,
    turned_into,
    with_fallback_size,
    with_noted_frames,
    with_sizes,
)
from rrcdata.files.locating import find_pictures, only_examples
from rrcdata.files.pictures import ImageSize, read_headers
from rrcdata.files.resizing import flag_other_sizes, other_sizes, smaller_copies
from rrcdata.files.source import StrPath
from rrcdata.formats.contract import Holds
from rrcdata.pipeline.target import Target


def gather(
    labels: Labels,
    target: Target,
    log: Log,
    images: StrPath | None = None,
    image_size: ImageSize | None = None,
    *,
    skip_invalid: bool = False,
    find: bool = False,
) -> Labels:
    """`find` looks for the pictures even if the format needs nothing of them."""
    holds = target.holds(labels)
    sizes = holds.size != "no" and not labels.pictures.sized.all()
    if find or images is not None or sizes or holds.pictures != "no" or holds.file_name == "required":
        labels = find_pictures(labels, log)
    labels = _without_absent(labels, target, holds, images, log, skip_invalid=skip_invalid)
    labels = _measured(labels, target, holds, log, every=images is not None, skip_invalid=skip_invalid)
    log.check()
    if holds.size != "no":
        labels = with_fallback_size(labels, image_size)
    if holds.file_name == "required":
        labels = _with_usable_names(labels, target, holds, log)
    return labels


def _without_absent(
    labels: Labels, target: Target, holds: Holds, images: StrPath | None, log: Log, *, skip_invalid: bool
) -> Labels:
    """An export with pictures has every picture that it lists."""
    found = labels.pictures.picture.present
    written = (labels.pictures.labelled | holds.unlabelled) & ((labels.counts > 0) | holds.empty)
    absent = ~found & written
    cause = "no picture file was found" + (f" in {os.fspath(images)}" if images is not None else "")
    asked = images is not None or getattr(target.options, "pictures", None)
    optional = only_examples(int(found.sum()), len(found)) or not (asked or found.any())
    if not target.copies_pictures(holds) or (optional and not target.needs_pictures(holds)):
        if images is not None or (found.any() and target.copies_pictures(holds)):
            cause += ", so only its labels were written"
            labels.flag_pictures(log, "missing-picture", absent, cause=cause, severity="warning")
        return labels
    cure = "Name the folder that holds it with --images."
    if not target.needs_pictures(holds):
        cure += f" For the labels alone, use --to {target.format.name}:pictures=none."
    if not found.any():  # so skipping would leave nothing
        labels.flag_pictures(log, "missing-picture", absent, cause=cause, cure=cure)
        return labels
    labels.flag_pictures(log, "missing-picture", absent, **unless_skipped(skip_invalid, "missing-picture", cause, cure))
    return labels.keep_pictures(~absent)


def _measured(labels: Labels, target: Target, holds: Holds, log: Log, *, every: bool, skip_invalid: bool) -> Labels:
    """With sizes where the format has them, and with the outlines where its programs will look for them."""
    frame = target.format.frame
    wanted = ~labels.pictures.sized & (holds.size != "no")
    if frame or (every and holds.size != "no"):
        wanted = wanted | (labels.pictures.kind == "scene")
    copies = target.copies_pictures(holds)
    headers = read_headers(labels, wanted, Log() if copies else log)
    if copies:
        damaged = wanted & labels.pictures.picture.present & ~headers.read
        flag_files(labels, log, "corrupt-picture", damaged, **unless_skipped(skip_invalid, "corrupt-picture"))
        labels, headers = labels.keep_pictures(~damaged), headers[~damaged]
    if not headers.read.any():
        return with_noted_frames(labels) if target.format.name == "parquet" else labels
    frames = frames_of(labels, headers)
    if copies or (frame and every):  # the export pairs the labels with these very pictures
        resized = (other_sizes(labels, frames, headers) & (not holds.shares)) | smaller_copies(labels, frames, headers)
        flag_other_sizes(labels, resized, headers.sizes, log, **unless_skipped(skip_invalid, "size-mismatch"))
        labels, frames, headers = labels.keep_pictures(~resized), frames[~resized], headers[~resized]
    elif not holds.shares:
        flag_other_sizes(labels, other_sizes(labels, frames, headers), headers.sizes, log, severity="warning")
    if holds.size != "no":
        labels = with_sizes(labels, frames, headers)
    if frame:
        return turned_into(frame, labels, frames, headers, log)
    flag_unknown_frames(labels, frames, log, severity="warning")
    return labels


def _with_usable_names(labels: Labels, target: Target, holds: Holds, log: Log) -> Labels:
    """Names that a trainer can open, and that do not tell how the labeller's disk is laid out."""
    pictures = labels.pictures
    names = pictures.file_name.tolist()
    if not target.copies_pictures(holds):  # the trainer will be pointed at the folder that --images named
        names = [
            file.name if file and file.store.named else name for file, name in zip(pictures.picture, names, strict=True)
        ]
    if labels.format != target.format.name:  # a copy of one's own labels goes on pointing where they did
        absolute = np.array([bool(name) and is_absolute(name) for name in names], bool)
        cause, cure = "the path is absolute, so only its last part was written", "Give --images to keep the folders."
        labels.flag_pictures(log, "lost-file-name", absolute, cause=cause, cure=cure)
        names = [relative_name(name) if cut else name for name, cut in zip(names, absolute, strict=True)]
    kept = [_without_path(own) if file else own for own, file in zip(pictures.extra, pictures.picture, strict=True)]
    return labels.with_pictures(file_name=Texts.of(names), extra=Texts.of(kept))


def _without_path(kept: str | None) -> str | None:
    """Some programs add the absolute `path` to COCO's images, which is of no use once the picture is found."""
    if kept is None or '"path"' not in kept or not is_absolute(str(extra.unpack("coco", kept).get("path"))):
        return kept
    values = extra.decode(kept)
    del values["coco"]["path"]
    return extra.encode(values)
