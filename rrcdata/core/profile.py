"""The few facts about a whole dataset that a step needs while it sees only a batch."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from rrcdata.core.arrays import present
from rrcdata.core.labels import Labels, Role


@dataclass(frozen=True)
class Profile:
    """Profiles add up: the counts are summed, and the tuples list each value once, in the order of its first use."""

    role: Role
    format: str | None
    paths: tuple[str, ...]  # that it was read from, or that went into it
    pictures: int
    labelled: int
    sized: int
    found: int  # pictures whose place is known
    embedded: int
    framed: int  # pictures whose frame the user has named
    kinds: tuple[str, ...]
    splits: tuple[str | None, ...]
    sources: tuple[str | None, ...]
    regions: int
    ignored: int
    texts: int
    empty_texts: int
    scored: int
    scripts: int
    levels: tuple[str | None, ...]
    points: int
    polygons: int  # outlines of more than four points
    extras: int  # pictures and regions that have any

    @staticmethod
    def of(labels: Labels) -> "Profile":
        pictures = labels.pictures
        regions = labels.regions
        return Profile(
            role=labels.role,
            format=labels.format,
            paths=labels.sources + labels.inputs,
            pictures=len(pictures),
            labelled=_count(pictures.labelled),
            sized=_count(pictures.sized),
            found=_count(pictures.picture.present),
            embedded=_count(pictures.embedded),
            framed=_count(present(pictures.frame)),
            kinds=tuple(pictures.kind.distinct()),
            splits=tuple(pictures.split.distinct()),
            sources=tuple(pictures.source.distinct()),
            regions=len(regions),
            ignored=_count(regions.ignore),
            texts=_count(regions.text.present),
            empty_texts=_count(regions.text.present & (regions.text.sizes() == 0)),
            scored=_count(regions.scored),
            scripts=_count(regions.script.present),
            levels=tuple(regions.level.distinct()),
            points=len(regions.shapes.xy),
            polygons=_count(regions.shapes.counts > 4),
            extras=_count(pictures.extra.present) + _count(regions.extra.present),
        )

    def __add__(self, other: "Profile") -> "Profile":
        sums: dict[str, Any] = {}
        for name in (item.name for item in fields(self)):
            ours = getattr(self, name)
            if isinstance(ours, int):
                sums[name] = ours + getattr(other, name)
            elif isinstance(ours, tuple):
                sums[name] = tuple(dict.fromkeys(ours + getattr(other, name)))
        return replace(self, **sums)

    @property
    def unlabelled(self) -> bool:
        """Whether it has pictures and none of them is labelled, as in a test set."""
        return self.pictures > 0 and not self.labelled

    @property
    def has_content(self) -> bool:
        """Whether there is anything to go on with, once the faults are left out."""
        return self.regions > 0 or self.unlabelled

    @property
    def of_words(self) -> bool:
        """Whether it holds word crops and nothing else, for formats that have a layout for each kind."""
        return self.kinds == ("word",)


def _count(mask: Any) -> int:
    return int(np.count_nonzero(mask))
