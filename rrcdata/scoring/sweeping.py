"""A run's counts under many minimum confidences at once.

Pictures are scored apart from each other, so each is scored again only at the thresholds where it loses a detection.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, batches, offsets_of, summed
from rrcdata.core.findings import Log
from rrcdata.scoring.groups import sorted_distinct
from rrcdata.scoring.running import Run

_BATCH = 1 << 18  # regions that are scored at once


class Sweep(NamedTuple):
    """What has to be scored again. Its steps go by picture, and then by threshold."""

    run: Run
    thresholds: Floats  # ascending
    chosen: Mask  # the pictures whose counts are added up
    picture: Ints  # for each step
    threshold: Ints  # and its position among the thresholds

    @staticmethod
    def of(run: Run, thresholds: Floats, chosen: Mask) -> "Sweep":
        found = run.paired.found
        dropped_at = np.searchsorted(thresholds, found.regions.confidence.to_numpy(np.nan), side="right")
        dropped = chosen[found.owner] & (dropped_at < len(thresholds))
        steps = sorted_distinct(found.owner[dropped] * len(thresholds) + dropped_at[dropped])
        picture, threshold = np.divmod(steps, len(thresholds))
        return Sweep(run, thresholds, chosen, picture, threshold)

    @property
    def sizes(self) -> Ints:
        """For each step, the regions of its picture."""
        paired = self.run.paired.whole
        sizes: Ints = (paired.truth.counts + paired.found.counts)[self.picture]
        return sizes

    def counts(self) -> dict[str, Any]:
        """The sums over the chosen pictures, with one entry for each threshold."""
        anchors = _anchors(self.run)
        parts = [self._scored(slice(start, stop), anchors) for start, stop in batches(offsets_of(self.sizes), _BATCH)]
        is_first = np.diff(self.picture, prepend=-1) > 0
        totals = {}
        for name, with_all in self.run.tally.counts.items():
            after = np.concatenate([with_all[:0], *(part[name] for part in parts)])
            before = np.where(is_first, with_all[self.picture], np.roll(after, 1))
            changes = summed(after - before, self.threshold, len(self.thresholds))
            totals[name] = with_all[self.chosen].sum() + changes.cumsum()
        return totals

    def _scored(self, steps: slice, anchors: Ints) -> dict[str, Any]:
        paired = self.run.paired.take(np.append(anchors, self.picture[steps]))
        minimum = np.append(np.full(len(anchors), -np.inf), self.thresholds[self.threshold[steps]])
        found = paired.found
        found = found.keep_regions(found.regions.confidence.to_numpy(np.nan) >= minimum[found.owner])
        tally = self.run.protocol.score(replace(paired, found=found), self.run.options, Log())
        return {name: counts[len(anchors) :] for name, counts in tally.counts.items()}


def _anchors(run: Run) -> Ints:
    """A few pictures to score with every batch, since a protocol refuses one that has no text or script at all."""
    truth = run.paired.truth
    owners = [truth.owner[run.tally.cared]]
    for labels in (truth, run.paired.found):
        regions = labels.regions
        owners += [labels.owner[column.present & ~regions.ignore] for column in (regions.text, regions.script)]
    return np.unique(np.concatenate([pictures[:1] for pictures in owners]))
