"""The saved crops as a dataset: their names, their labels, and where each came from."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Ints, owners
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels, Pictures, Regions
from rrcdata.files.relatives import backgrounds, tracked_videos
from rrcdata.files.spool import Spool
from rrcdata.pipeline.crop_sources import OWNER
from rrcdata.tools.crop.collecting import SavedCrop


class Labelling(NamedTuple):
    numbered: bool  # or named after their scene
    corners: bool  # each word keeps its outline, measured from the corner of its crop


def crop_batches(
    collected: Iterable[tuple[Labels, list[SavedCrop]]], groups: Mapping[str, str], labelling: Labelling
) -> Iterator[Labels]:
    """`groups` has the scenes and backgrounds that are related to others."""
    first = 1  # as in the official sets, every readable region has its number
    for scenes, crops in collected:
        index = np.array([crop.region for crop in crops], np.int64)
        sources = list(_sources(scenes, index, groups))
        if labelling.numbered:
            names = [f"word_{number}" for number in (first + index).tolist()]
        else:
            names = [f"{source['image']}_{source['region']}" for source in sources]
        first += len(scenes.regions)
        owner = scenes.owner[index]
        inherited = {"split": scenes.pictures.split[owner], "source": scenes.pictures.source[owner]}
        pictures = _pictures(crops, names, sources).with_columns(**inherited)
        regions = _regions(scenes.regions[index], crops, corners=labelling.corners)
        yield Labels(pictures, regions, np.arange(len(crops) + 1, dtype=np.int64), scenes.role)


def with_texts(crops: Spool, log: Log) -> Spool:
    """Detections, cut out for a recogniser to read, have none."""
    if crops.profile.texts:
        return crops
    cause = "no region has a text, so the crops' labels are empty"
    log.add("filled-in", count=crops.profile.regions, cause=cause, cure="")
    return crops.map(lambda batch: batch.with_regions(text=""))


def _sources(scenes: Labels, index: Ints, groups: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    """What each of these regions' crops remembers of its scene, so that a split can keep relatives together."""
    owner = scenes.owner[index]
    positions = scenes.positions()[index].tolist()
    videos = tracked_videos(scenes, scenes.pictures.id.tolist())
    for scene, background, position in zip(
        scenes.pictures.id[owner], backgrounds(scenes)[owner], positions, strict=True
    ):
        source = {"image": scene, "region": position}
        if group := groups.get(background or scene, background):
            source["group"] = group
        if scene.rpartition("/")[0] in videos:  # the group's name depends on which other frames there are
            source["filmed"] = True
        yield source


def _pictures(crops: list[SavedCrop], names: list[str], sources: list[dict[str, Any]]) -> Pictures:
    return Pictures.of(
        len(crops),
        id=names,
        file_name=[f"{name}.png" for name in names],
        width=[crop.size[0] for crop in crops],
        height=[crop.size[1] for crop in crops],
        kind="word",
        extra=[extra.pack(OWNER, source) for source in sources],
        picture=[crop.file for crop in crops],
    )


def _regions(words: Regions, crops: list[SavedCrop], *, corners: bool) -> Regions:
    regions = Regions.of(len(words), text=words.text, script=words.script, confidence=words.confidence)
    regions = regions.with_columns(extra=regions.extra.replaced(words.placed, extra.as_placed(None)))
    if not corners:
        return regions
    origins = np.array([crop.origin for crop in crops]).reshape(-1, 2)
    return regions.with_columns(shapes=words.shapes.moved(words.shapes.xy - origins[owners(words.shapes.offsets)]))
