"""The causes of all the regions while they are being worked out."""

import numpy as np

from rrcdata.core.arrays import Ints, Mask
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.scoring.groups import sorted_distinct
from rrcdata.scoring.protocol import Matches


class Blame:
    """Each region starts as the first of the `keys`. A later cause replaces an earlier one."""

    def __init__(self, keys: list[str], words: int, detections: int) -> None:
        self._numbers = {key: number for number, key in enumerate(keys)}
        self.words = np.zeros(words, np.int64)
        self.detections = np.zeros(detections, np.int64)
        self._pairs = [np.zeros(0, np.int64)]  # each as one number

    def words_with(self, key: str) -> Mask:
        return np.equal(self.words, self._numbers[key])

    def detections_with(self, key: str) -> Mask:
        return np.equal(self.detections, self._numbers[key])

    def on_words(self, key: str, mask: Mask | Ints) -> None:
        if self.words[mask].size:  # a cause that the protocol does not know has no number
            self.words[mask] = self._numbers[key]

    def on_detections(self, key: str, mask: Mask | Ints) -> None:
        if self.detections[mask].size:
            self.detections[mask] = self._numbers[key]

    def on_pairs(self, key: str, pairs: Matches | Overlaps, mask: Mask) -> None:
        self.on_words(key, pairs.word[mask])
        self.on_detections(key, pairs.detection[mask])
        self.join(pairs, mask)

    def join(self, pairs: Matches | Overlaps, mask: Mask) -> None:
        self._pairs.append(pairs.word[mask] * len(self.detections) + pairs.detection[mask])

    def pairs(self) -> tuple[Ints, Ints]:
        """Each once, by word and then by detection."""
        numbers = sorted_distinct(np.concatenate(self._pairs))
        return np.divmod(numbers, max(len(self.detections), 1))
