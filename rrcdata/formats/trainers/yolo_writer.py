"""Writing a YOLO dataset that Ultralytics trains on as it is."""

import json
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from rrcdata.core.allocation import draw
from rrcdata.core.classes import TEXT_CLASS, RegionClass, class_numbers, class_of
from rrcdata.core.ids import relative_name, stem
from rrcdata.core.labels import Labels
from rrcdata.core.splits import purpose
from rrcdata.files.relatives import related_groups
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.coco.header import with_stated_categories
from rrcdata.formats.layout import LayoutOptions, place_pictures, without_split_folders
from rrcdata.formats.picture_sizes import scales
from rrcdata.formats.trainers.yolo_config import CONFIG, MANIFEST, OWN_LISTS

_MOST_GAPS = 10_000  # that are filled in the list of classes


def write(batches: Spool, out: Output, options: LayoutOptions) -> None:
    import yaml

    batches = _with_plain_folders(without_split_folders(with_stated_categories(batches)))
    # All the pictures go first, so that the order in a zip does not depend on where batches end.
    for labels in batches:
        place_pictures(labels, out, options, [f"images/{split}/" for split in labels.pictures.split])
    numbers = class_numbers(batches)
    sizes: dict[str, list[int]] = {}
    ids: dict[str, str] = {}
    for labels in batches:
        paths = [f"labels/{stem(path)}.txt" for path in _picture_paths(labels)]
        for path, lines in zip(paths, labels.grouped(list(_lines(labels, numbers))), strict=True):
            out.lines(path, lines)
        sizes.update(zip(paths, labels.pictures.sizes.tolist(), strict=True))
        ids.update(zip(paths, labels.pictures.id, strict=True))
    config = _split_entries(batches, out) | {"names": _names_of_classes(numbers)}
    out.write(CONFIG, yaml.safe_dump(config, allow_unicode=True, sort_keys=False))
    # Without the pictures, only this can turn the shares back into pixels.
    out.write(MANIFEST, json.dumps({"sizes": sizes, "ids": ids}, ensure_ascii=False) + "\n")


def _with_plain_folders(batches: Spool) -> Spool:
    """Ultralytics finds a picture's labels by the last `images` in its path, so no inner folder may have that name."""
    names = (relative_name(name) for labels in batches for name in labels.pictures.names())
    shared = "images/" if all(name.startswith("images/") for name in names) else ""
    rename = partial(_with_plain_folder_names, shared)
    return batches.map(lambda labels: labels.with_pictures(file_name=list(map(rename, labels.pictures.names()))))


def _with_plain_folder_names(shared: str, name: str) -> str:
    *folders, base = relative_name(name).removeprefix(shared).split("/")
    return "/".join([*(f"{folder}_" if folder in ("images", "labels") else folder for folder in folders), base])


def _picture_paths(labels: Labels) -> list[str]:
    """Below images/."""
    return [f"{split}/{name}" for split, name in zip(labels.pictures.split, labels.pictures.names(), strict=True)]


def _lines(labels: Labels, numbers: dict[RegionClass, int]) -> Iterator[str]:
    regions = labels.regions
    shares = regions.shapes.moved(regions.shapes.xy / scales(labels))
    number_of = {kept: numbers[class_of(kept) or TEXT_CLASS] for kept in regions.extra.distinct()}
    for kept, values, confidence in zip(regions.extra, shares.flat(), regions.confidence, strict=True):
        if confidence is not None:
            values.append(confidence)
        yield " ".join([str(number_of[kept]), *(f"{value:.10f}" for value in values)])


def _names_of_classes(numbers: dict[RegionClass, int]) -> dict[int, str]:
    """Ultralytics wants them numbered without gaps."""
    names = {number: kind.name for kind, number in numbers.items()} or {0: TEXT_CLASS.name}
    if max(names) >= len(names) + _MOST_GAPS:
        return names
    return {number: names.get(number, f"class_{number}") for number in range(max(names) + 1)}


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
    for part, name in enumerate(OWN_LISTS.values()):
        out.lines(name, (paths[i] for i in np.flatnonzero(parts == part).tolist()))
    cause = f"there is no validation split, so data.yaml holds out the pictures in {OWN_LISTS['val']}"
    cure = "To choose the share yourself, use `rrcdata split --to yolo`."
    out.log.add("filled-in", count=int(parts.sum()), cause=cause, cure=cure, severity="info")
    return OWN_LISTS
