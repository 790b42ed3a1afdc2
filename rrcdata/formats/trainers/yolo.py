"""Ultralytics YOLO: a class and points as shares of the picture, in labels/SPLIT/ beside images/SPLIT/."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.allocation import draw
from rrcdata.core.arrays import Floats, owners
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.ids import relative_name, stem
from rrcdata.core.labels import Labels, Role
from rrcdata.core.profile import Profile
from rrcdata.core.splits import purpose
from rrcdata.files.frames import measure
from rrcdata.files.locating import PictureSearch, find_pictures, search_in
from rrcdata.files.progress import progress
from rrcdata.files.relatives import related_groups
from rrcdata.files.source import Source
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import SPECIFIC_FIT, Format, Holds, Reading, ReadRequest, each_batch, most_lines
from rrcdata.formats.layout import LayoutOptions, clip, place_pictures
from rrcdata.formats.parsing.rows import bad_line, data_lines, split_row
from rrcdata.formats.picture_batches import built_batches
from rrcdata.formats.trainers.yolo_folders import MANIFEST, Entry, class_names, list_entries
from rrcdata.geometry.figures import box

NAME = "yolo"
LISTS = {"train": "manifest-train.txt", "val": "manifest-val.txt"}
_LINE = re.compile(r"\s*\d+(?=.*\.)(?:[ \t]++-?(?:[01](?:\.\d*+)?|\d(?:\.\d*+)?[eE]-\d+)){4,}\s*")


class YoloOptions(LayoutOptions):
    task: Literal["obb", "segment"] | None = Field(None, description="By default obb if all regions have four points.")
    size: str | None = Field(None, description="For reading: WxH of the pictures that are not at hand.")


def _read(request: ReadRequest[YoloOptions], log: Log) -> Reading:
    source = request.source
    add = partial(_add_picture, source=source, classes=class_names(source), log=log)
    entries = list_entries(source, log)
    # The role and the search for pictures depend on all the rows, so those wait in a spool.
    shares = Spool(built_batches(request, progress(entries, len(entries), "reading"), add))
    all_scored = 0 < shares.profile.regions == shares.profile.scored
    role: Role = "results" if all_scored else "truth"
    search = search_in(request.images, lambda: (batch.pictures for batch in shares)) if request.images else None
    batches = (_in_pixels(_with_sizes(replace(batch, role=role), request, search, log)) for batch in shares)
    return Reading([source.where(entry.path) for entry in entries], batches)


def _add_picture(entry: Entry, builder: Builder, *, source: Source, classes: dict[int, str], log: Log) -> None:
    where = source.where(entry.path)
    width, height = entry.size or (None, None)
    builder.picture(
        entry.id,
        file_name=entry.file_name,
        split=entry.split,
        width=width,
        height=height,
        file=where,
        picture=source.picture(entry.picture) if entry.picture else None,
    )
    if entry.is_background:
        return
    for number, line in data_lines(source.lines(entry.path), where, log):
        row = split_row(line)
        values = list(map(float, row.numbers))
        if row.has_rest or not _is_class_and_shares(values):
            bad_line(log, where, number, line, "the line is not a class, then coordinates between 0 and 1")
        else:
            _add_region(builder, values, classes, number)


def _is_class_and_shares(values: list[float]) -> bool:
    return len(values) >= 5 and values[0].is_integer() and max(map(abs, values[1:])) <= 2


def _add_region(builder: Builder, values: list[float], classes: dict[int, str], line: int) -> None:
    label = int(values[0])
    shares = values[1:]
    confidence = shares.pop() if len(shares) % 2 else None
    if len(shares) == 4:  # a plain box: its centre and its size
        x, y, width, height = shares
        shares = box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    kept = {"class": label, "name": classes.get(label)} if label or len(classes) > 1 else None
    builder.region(shares, confidence=confidence, extra=extra.pack(NAME, kept), line=line)


def _with_sizes(labels: Labels, request: ReadRequest[YoloOptions], search: PictureSearch | None, log: Log) -> Labels:
    options = request.options
    if search:
        labels = find_pictures(labels.with_pictures(search=search), log)
    labels = labels.with_pictures(frame=options.frame or "view")  # shares fit any frame
    labels = measure(labels, log, options.size or request.image_size)
    cure = "Keep the pictures in images/ beside labels/, or add --images DIR, or --from yolo:size=1280x720."
    labels.flag_pictures(log, "no-size", ~labels.pictures.sized & (labels.counts > 0), cure=cure)
    return labels


def _in_pixels(labels: Labels) -> Labels:
    shapes = labels.regions.shapes
    scales = _scales(labels).clip(max=2**31)  # an unknown size is reported already, and must not make bad numbers too
    return labels.with_regions(shapes=shapes.moved((shapes.xy * scales).round(5)))


def _scales(labels: Labels) -> Floats:
    """For each point, its picture's width and height."""
    return labels.extents()[owners(labels.regions.shapes.offsets)]


def _holds(profile: Profile, options: YoloOptions) -> Holds:
    return Holds(
        shape="quad" if options.task == "obb" else "polygon",
        text="no",
        ignore="no",
        confidence="optional" if profile.role == "results" else "no",
        size="required",
        file_name="required",
        split=True,
        usual_split="train",
        extra=(NAME,),
        pictures="optional",
        shares=True,
        fit=each_batch(clip),
    )


def _write(batches: Spool, out: Output, options: YoloOptions) -> None:
    import yaml

    # All the pictures go first, so that the order in a zip does not depend on where batches end.
    for labels in batches:
        place_pictures(labels, out, options, [f"images/{split}/" for split in labels.pictures.split])
    sizes: dict[str, list[int]] = {}
    for labels in batches:
        paths = [f"labels/{stem(path)}.txt" for path in _picture_paths(labels)]
        for path, lines in zip(paths, labels.grouped(list(_lines(labels))), strict=True):
            out.lines(path, lines)
        sizes.update(zip(paths, labels.pictures.sizes.tolist(), strict=True))
    config = _split_entries(batches, out) | {"names": _names_of_classes(batches)}
    out.write("data.yaml", yaml.safe_dump(config, allow_unicode=True, sort_keys=False))
    # Without the pictures, only this can turn the shares back into pixels.
    out.write(MANIFEST, json.dumps({"sizes": sizes}, ensure_ascii=False) + "\n")


def _picture_paths(labels: Labels) -> list[str]:
    """Below images/."""
    pictures = labels.pictures
    return [f"{split}/{relative_name(name)}" for split, name in zip(pictures.split, pictures.names(), strict=True)]


def _lines(labels: Labels) -> Iterator[str]:
    regions = labels.regions
    shares = regions.shapes.moved(regions.shapes.xy / _scales(labels))
    for kept, values, confidence in zip(regions.extra, shares.flat(), regions.confidence, strict=True):
        if confidence is not None:
            values.append(confidence)
        label = extra.unpack(NAME, kept).get("class", 0)
        yield " ".join([str(label), *(f"{value:.10f}" for value in values)])


def _names_of_classes(batches: Spool) -> dict[int, str]:
    """Ultralytics wants them numbered without gaps."""
    used: dict[int, str] = {}
    for labels in batches:
        for kept in labels.regions.extra:
            own = extra.unpack(NAME, kept)
            used[own.get("class", 0)] = own.get("name") or "text"
    if not used:
        return {0: "text"}
    if max(used) >= 10_000:  # too many gaps to fill
        return used
    return {label: used.get(label, f"class_{label}") for label in range(max(used) + 1)}


def _split_entries(batches: Spool, out: Output) -> dict[str, Any]:
    """Ultralytics reads the keys `train` and `val`. No picture is under both, and no held-out one under `train`."""
    folders: dict[str | None, list[str]] = {"train": [], "val": [], "test": [], None: []}
    for split in sorted(map(str, batches.profile.splits)):
        folders[purpose(split)].append(f"images/{split}")
    chosen = {
        "train": folders["train"] + folders[None],
        "val": folders["val"] or folders["test"],
        "test": folders["test"],
    }
    entries = {key: found[0] if len(found) == 1 else found for key, found in chosen.items() if found}
    if "val" not in entries and batches.profile.role == "truth":
        entries |= _hold_out(batches, out)
    return entries


def _hold_out(batches: Spool, out: Output) -> dict[str, str]:
    """Lists divide the pictures, so that the folders still hold all of them for those who have a val of their own."""
    # Any two pictures may be related, so this needs them all at once, though not their outlines.
    labels = Labels.concat([batch.with_regions(shapes=None) for batch in batches])
    paths = [f"./images/{path}" for path in _picture_paths(labels)]
    count = math.ceil(len(paths) / 10)
    parts = draw(related_groups(labels).names, strata=[""] * len(paths), sizes=[len(paths) - count, count], seed=0)
    if len(set(parts.tolist())) < 2:
        cause = "data.yaml has no `val`, since there are no unrelated pictures to hold out"
        out.log.add("filled-in", cause=cause, cure="Name your validation pictures there before training.")
        return {}
    for part, name in enumerate(LISTS.values()):
        out.lines(name, (paths[i] for i in np.flatnonzero(parts == part).tolist()))
    cause = f"there is no validation split, so data.yaml holds out the pictures in {LISTS['val']}"
    cure = "To choose the share yourself, use `rrcdata split --to yolo`."
    out.log.add("filled-in", count=int(parts.sum()), cause=cause, cure=cure, severity="info")
    return LISTS


YOLO = Format(
    name=NAME,
    summary="Ultralytics oriented boxes and segments, with data.yaml",
    verified="no real sample; supervision loads the export",
    options=YoloOptions,
    suffixes=(".txt",),
    splits_in_folders=True,
    label_folder="labels",
    beside=tuple(LISTS.values()),
    frame="view",
    recognise=most_lines(_LINE.fullmatch, SPECIFIC_FIT),
    read=_read,
    write=_write,
    holds=_holds,
)
