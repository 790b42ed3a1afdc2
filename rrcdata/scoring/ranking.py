"""Detections in the order of their confidences, and VOC's average precision on them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rrcdata.core.arrays import Floats, Ints, Mask, ratio
from rrcdata.scoring.groups import positions_by_group

Times = NDArray[np.int32]  # several times faster to add up than floats


class Ranking(NamedTuple):
    """The kept detections of all pictures, from the most confident down."""

    confidence: Floats
    hit: Mask  # it is a correct match
    picture: Ints

    def take(self, index: Ints) -> "Ranking":
        return Ranking(self.confidence[index], self.hit[index], self.picture[index])

    def by_picture(self) -> "Ranking":
        """Each picture's own ranking, one after another."""
        return self.take(np.argsort(self.picture, kind="stable"))


def interpolated_ap(hit: Mask, times: Times, words: ArrayLike) -> Floats:
    """Each hit earns the best precision from its rank on.

    A row of `times` says how often each ranked detection counts, and `words` how many words that row has to find.
    """
    peaks = np.flatnonzero(hit & ~np.append(hit[1:], False))  # precision rises until a run of hits ends
    ranks = times.cumsum(axis=1, dtype=times.dtype).take(peaks, axis=1)
    hits = (times * hit).cumsum(axis=1, dtype=times.dtype).take(peaks, axis=1)
    precision = hits / np.maximum(ranks, 1)
    best_from_here = np.maximum.accumulate(precision[:, ::-1], axis=1)[:, ::-1]
    earned = np.diff(hits, axis=1, prepend=0) * best_from_here
    return ratio(earned.sum(axis=1), words)


def plain_ap(hit: Mask, words: int) -> float:
    """The same where each detection counts once."""
    return float(interpolated_ap(hit, np.ones((1, len(hit)), np.int32), words)[0])


def interpolated_ap_of_each(ranking: Ranking, words: Ints) -> Floats:
    """Of each picture by itself."""
    hits = [ranking.hit[ranks] for ranks in positions_by_group(ranking.picture, len(words))]
    return np.array(list(map(plain_ap, hits, words.tolist())))
