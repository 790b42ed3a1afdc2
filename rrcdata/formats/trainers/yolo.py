"""Ultralytics YOLO: a class and points as shares of the picture, in labels/SPLIT/ beside images/SPLIT/."""

import json
import re
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.allocation import draw
from rrcdata.core.arrays import filled, owners
from rrcdata.core.builder import Builder
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import id_of, relative_name, stem
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.splits import purpose
from rrcdata.files.frames import measure
from rrcdata.files.locating import find_pictures, search_in
from rrcdata.files.relatives import related_groups
from rrcdata.files.source import Source, common_folder
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import SPECIFIC_FIT, Format, Holds, Reading, ReadRequest, each_batch, most_lines
from rrcdata.formats.documents import by_confidence
from rrcdata.formats.layout import LayoutOptions, clip, place_pictures, split_in
from rrcdata.formats.parsing.json_files import JsonFile, Size
from rrcdata.formats.parsing.rows import PictureFiles, bad_line, data_lines, split_row
from rrcdata.geometry.figures import box

MANIFEST = "manifest-sizes.json"
LISTS = {"train": "manifest-train.txt", "val": "manifest-val.txt"}
_LINE = re.compile(r"\s*\d+(?=.*\.)(?:[ \t]++-?(?:[01](?:\.\d*+)?|\d(?:\.\d*+)?[eE]-\d+)){4,}\s*")


class YoloOptions(LayoutOptions):
    task: Literal["obb", "segment"] | None = Field(None, description="By default obb if all regions have four points.")
    size: str | None = Field(None, description="For reading: WxH of the pictures that are not at hand.")


def _place(path: str) -> tuple[str | None, str]:
    """The split and the rest of a path such as labels/train/a.txt or train/labels/a.txt."""
    parts = path.split("/")
    if "labels" not in parts[:-1] and "images" not in parts[:-1]:
        return (split_in(parts[:1]), "/".join(parts[1:])) if len(parts) > 1 and split_in(parts[:1]) else (None, path)
    at = max(i for i, part in enumerate(parts[:-1]) if part in ("labels", "images"))
    if (before := split_in(parts[:at][-1:])) or at == len(parts) - 2:
        return before, "/".join(parts[at + 1 :])
    return parts[at + 1], "/".join(parts[at + 2 :])


def _class_names(source: Source) -> dict[int, str]:
    """From the first YAML file that has `names`, or else from labelImg's classes.txt."""
    import yaml

    for name in [] if source.is_file else source.select((".yaml", ".yml")):
        try:
            config = yaml.safe_load(source.text(name))
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            raise refusal("bad-file", Place(source.where(name), detail=str(error)), cause="it is not YAML") from None
        names = config.get("names") if isinstance(config, dict) else None
        if isinstance(names, list | dict):
            items = enumerate(names) if isinstance(names, list) else names.items()
            return {key: str(value) for key, value in items if not isinstance(value, list | dict)}
    listed = (name for name in source.names if name.rpartition("/")[2] == "classes.txt")
    return next((dict(enumerate(filter(None, map(str.strip, source.lines(name))))) for name in listed), {})


def _read(request: ReadRequest[YoloOptions], log: Log) -> Reading:
    files, builder, names = PictureFiles(request.source, (".txt",), log), Builder(), _class_names(request.source)
    if any("labels/" in name for name in files.names):  # beside them are lists such as train.txt
        files.names = [name for name in files.names if "labels/" in name]
    paths = {request.source.where(name): name for name in files.names}
    pictures = {stem(name): name for name in request.source.picture_names()}
    sizes = _noted_sizes(request.source)
    for _, where, lines in files:
        picture = pictures.pop("images/".join(stem(paths[where]).rsplit("labels/", 1)), None)
        _add_picture(builder, request.source, paths[where], picture, sizes.get(paths[where], (0, 0)))
        for number, line in data_lines(lines, where, log):
            row = split_row(line)
            label, *values = list(map(float, row.numbers)) or [0.5]
            if len(values) < 4 or (row.rest or "").strip() or not label.is_integer() or max(map(abs, values)) > 2:
                bad_line(log, where, number, line, "the line is not a class, then coordinates between 0 and 1")
                continue
            confidence = values.pop() if len(values) % 2 else None
            if len(values) == 4:  # a plain box: its centre and its size
                x, y, width, height = values
                values = box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
            kept = {"class": int(label), "name": names.get(int(label))} if label or len(names) > 1 else None
            builder.region(values, confidence=confidence, extra=extra.pack("yolo", kept), line=number)
    for picture in pictures.values():  # a picture without a label file is background
        if "images/" in picture:
            _add_picture(builder, request.source, picture, picture, (0, 0))
    return Reading.whole(by_confidence(_in_pixels(_with_unique_ids(builder.build()), request, log)))


def _noted_sizes(source: Source) -> dict[str, tuple[int, int]]:
    for name in source.names:
        if name.rpartition("/")[2] == MANIFEST:
            sizes = JsonFile(source, name).value("sizes", dict[str, tuple[Size, Size]] | None) or {}
            return {name.removesuffix(MANIFEST) + key: size for key, size in sizes.items()}
    return {}


def _add_picture(builder: Builder, source: Source, path: str, picture: str | None, size: tuple[int, int]) -> None:
    split, rest = _place(path)
    builder.picture(
        id_of(rest),
        file_name=picture and _place(picture)[1],
        split=split,
        width=size[0],
        height=size[1],
        file=source.where(path),
        picture=picture and source.picture(picture),
    )


def _with_unique_ids(labels: Labels) -> Labels:
    pictures = labels.pictures
    start = len(common_folder(pictures.id.tolist()))
    ids = [name[start:] for name in pictures.id]
    if len(set(ids)) < len(ids):  # img_1 of train and img_1 of val
        ids = [f"{split}/{name}" if split else name for split, name in zip(pictures.split, ids, strict=True)]
    return labels.with_pictures(id=Texts.of(ids)).in_natural_order()


def _in_pixels(labels: Labels, request: ReadRequest[YoloOptions], log: Log) -> Labels:
    options = request.options
    if request.images:
        labels = find_pictures(
            labels.with_pictures(search=search_in(request.images, partial(list, [labels.pictures]))), log
        )
    labels = labels.with_pictures(frame=filled(options.frame or "view", len(labels.pictures)))  # shares fit any frame
    labels = measure(labels, log, options.size or request.image_size)
    cure = "Keep the pictures in images/ beside labels/, or add --images DIR, or --from yolo:size=1280x720."
    labels.flag_pictures(log, "no-size", ~labels.pictures.sized & (labels.counts > 0), cure=cure)
    shapes = labels.regions.shapes
    return labels.with_regions(
        shapes=shapes.moved((shapes.xy * labels.extents()[owners(shapes.offsets)].clip(max=2**31)).round(5))
    )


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
        extra=("yolo",),
        pictures="optional",
        shares=True,
        fit=each_batch(clip),
    )


def _write(batches: Spool, out: Output, options: YoloOptions) -> None:
    labels = batches.whole()
    import yaml

    p, r = labels.pictures, labels.regions
    names = place_pictures(labels, out, options, [f"images/{split}/" for split in p.split])
    shares = r.shapes.moved(r.shapes.xy / labels.extents()[owners(r.shapes.offsets)])
    owned = [extra.unpack("yolo", kept) for kept in r.extra]
    lines = [
        " ".join(
            [
                str(own.get("class", 0)),
                *(f"{value:.10f}" for value in flat),
                *([] if score is None else [f"{score:.10f}"]),
            ]
        )
        for own, flat, score in zip(owned, shares.flat(), r.confidence.tolist(), strict=True)
    ]
    paths = [f"labels/{split}/{stem(relative_name(name))}.txt" for split, name in zip(p.split, names, strict=True)]
    for path, group in zip(paths, labels.grouped(lines), strict=True):
        out.lines(path, group)
    classes = {own.get("class", 0): own.get("name") or "text" for own in owned} or {0: "text"}
    config: dict[str, Any] = _split_entries(labels, names, out)
    config |= {
        "names": {
            i: classes.get(i, f"class_{i}") for i in (range(max(classes) + 1) if max(classes) < 10_000 else classes)
        }
    }
    out.write("data.yaml", yaml.safe_dump(config, allow_unicode=True, sort_keys=False))
    # Without the pictures, only this can turn the shares back into pixels.
    sizes = dict(zip(paths, p.sizes.tolist(), strict=True))
    out.write(MANIFEST, json.dumps({"sizes": sizes}, ensure_ascii=False) + "\n")


def _split_entries(labels: Labels, names: list[str], out: Output) -> dict[str, Any]:
    """Ultralytics reads the keys `train` and `val`. No picture is under both, and no held-out one under `train`."""
    splits = labels.pictures.split
    folders: dict[str | None, list[str]] = {}
    for split in sorted(set(splits)):
        folders.setdefault(purpose(split), []).append(f"images/{split}")
    training = [*folders.get("train", []), *folders.get(None, [])]
    chosen = {"train": training, "val": folders.get("val") or folders.get("test"), "test": folders.get("test")}
    entries = {key: found[0] if len(found) == 1 else found for key, found in chosen.items() if found}
    if "val" not in entries and labels.role == "truth":
        paths = [f"./images/{split}/{name}" for split, name in zip(splits, names, strict=True)]
        entries |= _hold_out(labels, paths, out)
    return entries


def _hold_out(labels: Labels, paths: list[str], out: Output) -> dict[str, str]:
    """Lists divide the pictures, so that the folders still hold all of them for those who have a val of their own."""
    count = -(-len(paths) // 10)
    parts = draw(related_groups(labels).names, [""] * len(paths), [len(paths) - count, count], 0)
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
    name="yolo",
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
