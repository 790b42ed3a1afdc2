"""What changed between two versions: for each kind of change, where it holds."""

from dataclasses import dataclass

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.tools.differences.matching import Differences, match
from rrcdata.tools.differences.measures import lie_apart
from rrcdata.tools.differences.versions import Versions

_EXACT = 1e-6
# What a format's decimals may cost. YOLO has six, for shares of the picture's size.
_DECIMALS_OF_PIXELS = 0.02
_DECIMALS_OF_CONFIDENCES = 0.005
MAIN = ("moved", "retexted", "reflagged")
OTHERS = ("script", "confidence", "level", "parent", "extra", "split", "size", "kind", "labelled")


@dataclass(frozen=True)
class Changes:
    versions: Versions
    table: Differences
    of_regions: dict[str, Mask]  # over the old regions
    of_pictures: dict[str, Mask]

    @staticmethod
    def between(versions: Versions) -> "Changes":
        table = match(*versions.comparable())
        of_regions = _main_changes(table, versions) | _other_changes(table, versions)
        return Changes(
            versions,
            table,
            _compared(of_regions, ~table.removed, versions),
            _compared(_changes_of_pictures(versions), versions.shared, versions),
        )

    @property
    def unchanged(self) -> Mask:
        """The old regions that still have their outline, their text and their flag."""
        changed: Mask = np.any([self.of_regions[name] for name in MAIN], axis=0)
        return ~changed & ~self.table.removed

    @property
    def to_pictures(self) -> dict[str, Mask]:
        """All that can happen to a picture, by its key."""
        return {"pictures_added": ~self.versions.in_old, "pictures_removed": ~self.versions.in_new} | self.of_pictures

    @property
    def to_old_regions(self) -> dict[str, Mask]:
        return {"removed": self.table.removed} | self.of_regions

    def counts(self) -> dict[str, int]:
        masks = {
            "pictures_added": ~self.versions.in_old,
            "pictures_removed": ~self.versions.in_new,
            "added": self.table.added,
            "removed": self.table.removed,
            **{name: self.of_regions[name] for name in MAIN},
            "unchanged": self.unchanged,
        }
        return {name: int(mask.sum()) for name, mask in masks.items()}

    def other_counts(self) -> dict[str, int]:
        both = (self.of_regions, self.of_pictures)
        return {name: sum(int(masks[name].sum()) for masks in both if name in masks) for name in OTHERS}


def _compared(masks: dict[str, Mask], paired: Mask, versions: Versions) -> dict[str, Mask]:
    return {name: mask & paired for name, mask in masks.items() if name not in versions.not_compared}


def _main_changes(table: Differences, versions: Versions) -> dict[str, Mask]:
    old = table.old.regions
    new = table.partners
    reflagged = old.ignore != new.ignore
    # The mark takes the place of the text, which is then hidden and not changed.
    hidden = (old.ignore & ~old.text.present) | (new.ignore & ~new.text.present)
    return {
        "moved": lie_apart(old.shapes, new.shapes, _DECIMALS_OF_PIXELS if versions.across_formats else _EXACT),
        "retexted": (old.text != new.text) & ~(hidden & (reflagged | versions.across_formats)),
        "reflagged": reflagged,
    }


def _other_changes(table: Differences, versions: Versions) -> dict[str, Mask]:
    old = table.old.regions
    new = table.partners
    changes = {"level": old.level.or_else("word") != new.level.or_else("word"), "parent": _reparented(table)}
    if versions.across_formats:
        gaps = np.abs(old.confidence.to_numpy(1) - new.confidence.to_numpy(1))
        changes["script"] = old.script.or_else("None") != new.script.or_else("None")
        changes["confidence"] = gaps > _DECIMALS_OF_CONFIDENCES
    else:
        changes["script"] = old.script != new.script
        changes["confidence"] = old.confidence != new.confidence
        changes["extra"] = _mean_otherwise(old.extra, new.extra)
    return changes


def _reparented(table: Differences) -> Mask:
    """A parent is a position, so it is the same if it leads to the old parent's partner."""
    if not len(table.new.regions):
        return np.zeros(len(table.partner), bool)
    had = table.old.regions.parent.present
    has = table.partners.parent.present
    elsewhere = table.partner[table.old.parent_rows()] != table.new.parent_rows()[table.partner]
    reparented: Mask = (had != has) | (had & elsewhere)
    return reparented


def _changes_of_pictures(versions: Versions) -> dict[str, Mask]:
    old = versions.old.pictures
    new = versions.new.pictures
    changes = {
        "split": old.split != new.split,
        "size": (old.sizes != new.sizes).any(axis=1),
        "kind": old.kind != new.kind,
        "labelled": old.labelled != new.labelled,
    }
    if not versions.across_formats:
        changes["extra"] = _mean_otherwise(old.extra, new.extra)
    return changes


def _mean_otherwise(old: Texts, new: Texts) -> Mask:
    differing = old != new
    pairs = zip(old[differing], new[differing], strict=True)
    differing[differing] = [extra.meaning(before) != extra.meaning(after) for before, after in pairs]
    return differing
