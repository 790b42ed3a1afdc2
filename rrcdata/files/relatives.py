"""Which pictures are so alike that a model which has trained on one has seen the others."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Mask
from rrcdata.core.grouping import Grouping
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.core.splits import purpose
from rrcdata.files.progress import progress

Keys = Sequence[Hashable | None]  # one for each picture; pictures with the same key are related
# As PPOCRLabel, ArT and `crop --names source` name them.
_NAMED_CROP = re.compile(r"(.+)_crop_\d+\.\w+|(?:.*/)?gt_(\d+)_\d+\.\w+|((?:.*/)?(?:img|image)_\d+)_\d+\.\w+")
_VERSION = re.compile(r"_(?i:jpe?g|png|bmp|webp)\.rf\.\w+$")  # Roboflow's ending, which differs for each augmentation
_FILM = r"[._](?:mp4|avi|mov|mkv|webm)"
_MENTIONS_VIDEO = re.compile(rf"(?i)vid|clip|frame|{_FILM}")
_NAMED_FRAME = re.compile(
    r"(?i)(.+?)[-_/. ]frames?[-_/ ]?\d+"
    r"|(.*video[^/]*)/\D{0,8}\d+"
    r"|(.*(?:video|(?<![a-z])vid|clip)[-_ ]?\d+(?:_\d+){0,3})[-_/]\d+"
    rf"|(.+{_FILM})[-_/#]\d+"
)


class Groups(NamedTuple):
    names: list[str]  # for each picture, that of its group
    reasons: dict[str, Mask]  # the pictures that each relation has joined to another


def related_groups(labels: Labels, names: Sequence[str] | None = None) -> Groups:
    """Join the groups in `names`, or else single pictures, by every relation. A group takes its smallest name."""
    own = list(labels.pictures.id.tolist() if names is None else names)
    origins = _origins(labels)
    scenes = [str(origin.get("image", name)) for origin, name in zip(origins, labels.pictures.id, strict=True)]
    originals = [_VERSION.sub("", scene) if ".rf." in scene else scene for scene in scenes]
    relations: dict[str, Keys] = {
        "crops of one picture": scenes if any(origins) else [],
        "versions of one picture": originals if originals != scenes else [],
        "crops of related pictures": [origin.get("group") and str(origin["group"]) for origin in origins],
        "frames of one video": _videos(labels, originals),
        "identical files": _contents(labels, origins),
    }
    grouping = Grouping[str]()
    reasons = {}
    for reason, keys in relations.items():
        uses = Counter(filter(None, keys))
        if max(uses.values(), default=0) > 1:
            reasons[reason] = np.array([uses[key] > 1 for key in keys], bool)
            _join(grouping, own, keys)
    return Groups(list(map(grouping.lead, own)), reasons)


def _join(grouping: Grouping[str], names: list[str], keys: Keys) -> None:
    first: dict[Hashable, str] = {}
    for name, key in zip(names, keys, strict=True):
        if key is not None:
            grouping.join(name, first.setdefault(key, name))


def _origins(labels: Labels) -> list[dict[str, object]]:
    """For each crop, what is known of the picture that it was cut from."""
    pictures, nothing = labels.pictures, dict[str, object]()
    origins = [nothing] * len(pictures)
    for i in np.flatnonzero(pictures.kind == "word").tolist():
        if named := _NAMED_CROP.fullmatch(pictures.file_name[i] or ""):
            origins[i] = {"image": named[named.lastindex or 0]}
    for i in np.flatnonzero(pictures.extra.present).tolist():
        if '"crop"' in pictures.extra[i]:
            origins[i] = extra.unpack("crop", pictures.extra[i]) or origins[i]
    return origins


def _videos(labels: Labels, scenes: list[str]) -> Keys:
    """The format of video labels says so. In any other, the names must."""
    tracked = labels.regions.extra.contains('"icdar-video"')
    filmed = (labels.per_picture(tracked) > 0) | (labels.format == "icdar-video")
    videos = {scenes[i].rpartition("/")[0] for i in np.flatnonzero(filmed).tolist()} - {""}
    if not videos and not _MENTIONS_VIDEO.search("\n".join(scenes)):
        return []
    named = [match and match[match.lastindex or 0] for match in map(_NAMED_FRAME.fullmatch, scenes)]
    # The `images` of images/frame_1 is a folder for everything, and no video.
    guessed = {name for name in set(named) if name and not (purpose(name) and name.isalpha())}
    guessed = guessed if len(guessed) > 1 else {name for name in guessed if "video" in name.lower()}
    folders = (scene.rpartition("/")[0] for scene in scenes)
    return [
        folder if folder in videos else (name if name in guessed else None)
        for folder, name in zip(folders, named, strict=True)
    ]


def _contents(labels: Labels, origins: list[dict[str, object]]) -> Keys:
    index = np.flatnonzero(labels.pictures.picture.present).tolist()
    files: list[PictureFile] = list(labels.pictures.picture[np.array(index, np.int64)])
    sizes = [os.path.getsize(file.path) if file.path else None for file in files]
    uses, unsized = Counter(sizes), None in sizes
    keys: list[Hashable | None] = [None] * len(labels.pictures)
    for i, file, size in progress(zip(index, files, sizes, strict=True), len(index), "comparing pictures"):
        if unsized or uses[size] > 1:
            # Blank crops from different pictures are identical by chance, and would chain all those together.
            texts = tuple(labels.regions.text[labels.offsets[i] : labels.offsets[i + 1]]) if origins[i] else ()
            keys[i] = hashlib.sha256(file.read()).digest(), texts
    return keys
