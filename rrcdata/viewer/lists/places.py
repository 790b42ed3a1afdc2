"""Which picture and which region the place of a finding means."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Ints, marked
from rrcdata.core.findings import Place
from rrcdata.core.labels import Labels
from rrcdata.viewer.lists.reviews import WHOLE_PICTURE

Line = tuple[str | None, int | None]  # a file, and a line in it


class Spot(NamedTuple):
    picture: int
    region: int  # among all the regions, or WHOLE_PICTURE


def spots_of(labels: Labels, places: Sequence[Place]) -> list[Spot | None]:
    """None for a place that is not in the labels, or that cannot be told from another."""
    named = _by_name(labels, places)
    unnamed = [place for place, spot in zip(places, named, strict=True) if spot is None and place.line]
    on_line = _by_line(labels, np.array([place.line for place in unnamed], np.int64))
    return [spot or on_line.get((place.file, place.line)) for place, spot in zip(places, named, strict=True)]


def _by_name(labels: Labels, places: Sequence[Place]) -> list[Spot | None]:
    ids = labels.pictures.id
    concerned = ids.where({place.image for place in places}.__contains__)
    pictures = dict(zip(ids[concerned], np.flatnonzero(concerned).tolist(), strict=True))
    index = np.flatnonzero(concerned[labels.owner])
    keys = zip(labels.owner[index].tolist(), labels.positions()[index].tolist(), strict=True)
    regions = dict(zip(keys, index.tolist(), strict=True))
    lines = _region_lines(labels)

    def spot(place: Place) -> Spot | None:
        picture = pictures.get(place.image)
        if picture is None:
            return None
        if place.region is None:
            return Spot(picture, WHOLE_PICTURE)
        region = regions.get((picture, place.region))
        # A picture that was labelled twice has the same name in the copy that was skipped.
        if region is None or (labels.pictures.file[picture], lines[region]) != (place.file, place.line or 0):
            return None
        return Spot(picture, region)

    return list(map(spot, places))


def _by_line(labels: Labels, wanted: Ints) -> dict[Line, Spot]:
    """A reader may know only the line. That of a whole scene means the scene, and any other its one region."""
    pictures = labels.pictures
    lines = _region_lines(labels)
    scenes = np.flatnonzero(np.isin(pictures.line, wanted) & (pictures.kind != "word"))
    of_scene = marked(scenes, len(pictures))[labels.owner] & (lines == pictures.line[labels.owner])
    regions = np.flatnonzero(np.isin(lines, wanted) & ~of_scene)
    owners = np.concatenate([scenes, labels.owner[regions]])
    numbers = np.concatenate([pictures.line[scenes], lines[regions]])
    keys = list(zip(pictures.file[owners], numbers.tolist(), strict=True))
    spots = map(Spot, owners.tolist(), [WHOLE_PICTURE] * len(scenes) + regions.tolist())
    uses = Counter(keys)
    return {key: spot for key, spot in zip(keys, spots, strict=True) if uses[key] == 1}


def _region_lines(labels: Labels) -> Ints:
    """As a place states them; 0 for none."""
    stated = labels.regions.line
    return np.where(stated > 0, stated, labels.pictures.line[labels.owner])
