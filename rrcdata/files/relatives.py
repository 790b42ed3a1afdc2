"""Which pictures are so alike that a model which has trained on one has seen the others."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.grouping import Grouping
from rrcdata.core.ids import PICTURE_FOLDERS, folder_of
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.core.splits import purpose
from rrcdata.core.tracks import from_video
from rrcdata.files.progress import progress

Keys = Sequence[Hashable | None]  # one for each picture; pictures with the same key are related
# As PPOCRLabel, ArT and `crop --names source` name them.
_NAMED_CROP = re.compile(r"(.+)_crop_\d+\.\w+|(?:.*/)?gt_(\d+)_\d+\.\w+|((?:.*/)?(?:img|image)_\d+)_\d+\.\w+")
_IIIT_CROP = re.compile(r"((?:.*/)?(?:train|test)/\d+)_\d+\.png")  # the scene's number, and the word's
_RENDERING = re.compile(r"(?:.*/)?\d+/([^/]+_\d+)_\d+")  # as SynthText's 8/ballet_106_0 is one of ballet_106
_VERSION = re.compile(r"_(?i:jpe?g|png|bmp|webp)\.rf\.\w+$")  # Roboflow's ending, which differs for each augmentation
_FILM = r"[._](?:mp4|avi|mov|mkv|webm)"
_MENTIONS_VIDEO = re.compile(rf"(?i)vid|clip|frame|{_FILM}")
_NAMED_FRAME = re.compile(
    r"(?i)(.+?)[-_/. ]frames?[-_/ ]?\d+"
    r"|(.*video[^/]*)/\D{0,8}\d+"
    r"|(.*(?:video|(?<![a-z])vid|clip)[-_ ]?\d+(?:_\d+){0,3})[-_/]\d+"
    rf"|(.+{_FILM})[-_/#]\d+"
)
_FOR_EVERYTHING = (*PICTURE_FOLDERS, "frames", "data")  # folders that are no video
FRAMES = "frames of one video"


class Groups(NamedTuple):
    names: list[str]  # for each picture, that of its group
    reasons: dict[str, Mask]  # the pictures that each relation has joined to another


def related_groups(labels: Labels, names: Sequence[str] | None = None) -> Groups:
    """Join the groups in `names`, or else single pictures, by every relation. A group takes its smallest name."""
    members = labels.pictures.id.tolist() if names is None else list(names)
    grouping = Grouping[str]()
    reasons = {}
    for reason, keys in relations_of(labels).items():
        uses = Counter(filter(None, keys))
        if max(uses.values(), default=0) > 1:
            reasons[reason] = np.array([uses[key] > 1 for key in keys], bool)
            _join(grouping, members, keys)
    return Groups(list(map(grouping.lead, members)), reasons)


def relations_of(labels: Labels) -> dict[str, Keys]:
    """The keys of each relation, under the name that messages give it. One that joins nothing may have no keys."""
    origins = _origins(labels)
    scenes = _scenes(labels, origins)
    originals = list(map(_original, scenes))
    groups = [origin.get("group") and str(origin["group"]) for origin in origins]
    relations: dict[str, Keys] = {
        "crops of one picture": scenes if any(origins) else [],
        "versions of one picture": originals if originals != scenes else [],
        "renderings on one background": backgrounds(labels).tolist(),
        "crops of related pictures": groups,
        FRAMES: _videos(labels, originals),
        "identical files": _contents(labels, origins),
    }
    if _splits_reuse_names(labels, origins):
        relations["crops of one picture"] = _within_splits(labels, scenes)
        relations["crops of related pictures"] = _within_splits(labels, groups)
    return relations


class Lineage(NamedTuple):
    """What a picture tells of itself, whichever others are there. Stable splits rest on it, so it must never change."""

    name: str  # its id or, since crops are numbered anew, a crop's scene and region
    family: str  # the video, background or original that it is of; for most pictures their id
    filmed: bool


def lineages(labels: Labels) -> Iterator[Lineage]:
    """Names count by themselves here. A test that looks at the whole set would turn when pictures are added."""
    origins = _origins(labels, by_name_alone=True)
    scenes = _scenes(labels, origins)
    tracked = tracked_videos(labels, scenes)
    for name, origin, scene, kind in zip(labels.pictures.id, origins, scenes, labels.pictures.kind, strict=True):
        original = _original(scene)
        video = folder_of(scene) if origin.get("filmed") or folder_of(scene) in tracked else _named_video(original)
        background = _captured(_RENDERING, original) if kind == "scene" or origin else None
        own = f"{scene}\0{origin['region']}" if "region" in origin else name
        yield Lineage(own, video or background or original, filmed=bool(video))


def tracked_videos(labels: Labels, scenes: list[str]) -> set[str]:
    """The folders that the format of video labels shows to be videos."""
    filmed = (labels.per_picture(from_video(labels)) > 0) | (labels.format == "icdar-video")
    return {folder_of(scenes[i]) for i in np.flatnonzero(filmed).tolist()} - {""}


def _named_video(scene: str) -> str | None:
    name = _captured(_NAMED_FRAME, scene) if _MENTIONS_VIDEO.search(scene) else None
    return None if not name or _is_split(name) or name.lower() in _FOR_EVERYTHING else name


def _is_split(name: str) -> bool:
    return purpose(name) is not None and name.isalpha()


def _scenes(labels: Labels, origins: list[dict[str, object]]) -> list[str]:
    return [str(origin.get("image", name)) for origin, name in zip(origins, labels.pictures.id, strict=True)]


def _original(scene: str) -> str:
    return _VERSION.sub("", scene) if ".rf." in scene else scene


def may_relate_by_name(labels: Labels) -> bool:
    """False if nothing but identical files and `backgrounds` can relate these pictures, or any of their kind."""
    pictures = labels.pictures
    crops = (pictures.kind == "word") | pictures.extra.contains('"crop"')
    filmed = labels.format == "icdar-video" or from_video(labels).any()
    frames = pictures.id.where(_NAMED_FRAME.fullmatch, among=pictures.id.where(_MENTIONS_VIDEO.search))
    return bool(filmed or (crops | frames | pictures.id.contains(".rf.")).any())


def backgrounds(labels: Labels) -> Texts:
    """For each of SynthText's pictures, the photograph that its words were rendered on."""
    marked = (labels.per_picture(as_released(labels)) > 0) & (labels.pictures.kind == "scene")
    if not marked.any():
        return Texts.repeat(None, len(marked))
    named = labels.pictures.id.map(lambda name: _captured(_RENDERING, name))
    known = set(named[marked].distinct())  # a rendering may have lost all its words to a filter
    return named.replaced(~named.where(known.__contains__), None)


def as_released(labels: Labels) -> Mask:
    """The regions that are as SynthText and IIIT 5K give them, whose names alone could be anybody's.

    Other formats state no level, or put their words in lines, or keep notes on them. The level may be any, since
    `transform` joins words into lines.
    """
    regions = labels.regions
    return regions.level.present & ~regions.parent.present & ~regions.extra.present


def _join(grouping: Grouping[str], names: list[str], keys: Keys) -> None:
    first: dict[Hashable, str] = {}
    for name, key in zip(names, keys, strict=True):
        if key is not None:
            grouping.join(name, first.setdefault(key, name))


def _origins(labels: Labels, *, by_name_alone: bool = False) -> list[dict[str, object]]:
    """For each crop, what is known of the picture that it was cut from."""
    pictures = labels.pictures
    nothing: dict[str, object] = {}
    origins = [nothing] * len(pictures)
    crops = np.flatnonzero(pictures.kind == "word")
    released = (labels.per_picture(as_released(labels)) > 0) | by_name_alone
    for i, file_name in zip(crops.tolist(), pictures.file_name[crops].or_else(""), strict=True):
        scene = _captured(_NAMED_CROP, file_name) or (released[i] and _captured(_IIIT_CROP, file_name))
        if scene:
            origins[i] = {"image": scene}
    noted = np.flatnonzero(pictures.extra.contains('"crop"'))
    for i, note in zip(noted.tolist(), pictures.extra[noted], strict=True):
        origins[i] = extra.unpack("crop", note) or origins[i]
    return origins


def _splits_reuse_names(labels: Labels, origins: list[dict[str, object]]) -> bool:
    """Whether the splits were cut from different pictures of the same names, as each ICDAR set has an `img_1`.

    Crops that claim one region of one picture then mostly have different texts.
    """
    if not any(origins) or len(labels.pictures.split.distinct()) < 2:
        return False
    texts = labels.grouped(labels.regions.text.tolist())
    first: dict[str, tuple[str | None, object]] = {}
    same_text = Counter[bool]()
    for origin, split, text in zip(origins, labels.pictures.split, texts, strict=True):
        if "region" in origin:
            first_split, first_text = first.setdefault(f"{origin.get('image')}/{origin['region']}", (split, text))
            if split != first_split:
                same_text[text == first_text] += 1
    return same_text[False] > same_text[True]


def _within_splits(labels: Labels, keys: Keys) -> Keys:
    return [key and (split, key) for split, key in zip(labels.pictures.split, keys, strict=True)]


def _captured(pattern: re.Pattern[str], name: str) -> str | None:
    """The group of whichever alternative matches the whole name."""
    match = pattern.fullmatch(name)
    return match[match.lastindex or 0] if match else None


def _videos(labels: Labels, scenes: list[str]) -> Keys:
    """The format of video labels says so. In any other, the names must."""
    videos = tracked_videos(labels, scenes)
    if not videos and not _MENTIONS_VIDEO.search("\n".join(scenes)):
        return []
    guesses = zip(map(folder_of, scenes), _videos_by_name(scenes), strict=True)
    return [folder if folder in videos else guess for folder, guess in guesses]


def _videos_by_name(scenes: list[str]) -> list[str | None]:
    named = [_captured(_NAMED_FRAME, scene) for scene in scenes]
    # The `images` of images/frame_1 is a folder for everything, and no video.
    videos = {name for name in set(named) if name and not _is_split(name)}
    if len(videos) == 1:
        videos = {name for name in videos if "video" in name.lower()}
    return [name if name in videos else None for name in named]


def _contents(labels: Labels, origins: list[dict[str, object]]) -> Keys:
    """Only files that have the size of another are read."""
    index = np.flatnonzero(labels.pictures.picture.present)
    files: list[PictureFile] = list(labels.pictures.picture[index])
    sizes = [os.path.getsize(file.path) if file.path else None for file in files]
    uses = Counter(sizes)
    some_unsized = None in uses
    # Blank crops from different pictures are identical by chance, and would chain all those together.
    texts = labels.grouped(labels.regions.text.tolist()) if files and any(origins) else []
    keys: list[Hashable | None] = [None] * len(labels.pictures)
    for i, file, size in progress(zip(index.tolist(), files, sizes, strict=True), len(index), "comparing pictures"):
        if some_unsized or uses[size] > 1:
            crop_texts = tuple(texts[i]) if origins[i] else ()
            keys[i] = (hashlib.sha256(file.read()).digest(), crop_texts)
    return keys
