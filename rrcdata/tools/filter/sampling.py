"""Drawing a sample that the seed and the ids alone decide."""

from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log, plural
from rrcdata.core.seeded import lot
from rrcdata.files.spool import Spool


class Draw(NamedTuple):
    size: int
    seed: int

    def among(self, source: Spool, left: Mask, log: Log) -> Mask:
        """The pictures with the lowest lots, so that a larger sample holds a smaller one."""
        rows = np.flatnonzero(left)
        passed = f"{plural(len(rows), 'picture')} that passed"
        if len(rows) < self.size:
            cause = f"--sample asks for {self.size}, which is more than the {passed}, so all were kept"
            log.add("sampled", cause=cause, cure="Ask for fewer, or loosen the conditions.", severity="warning")
            return left
        log.add("sampled", cause=f"kept {self.size} of the {passed}, drawn with the seed {self.seed}")
        batches = zip(source.shown_as("drawing"), source.per_batch(left), strict=True)
        ids = (name for batch, own in batches for name in batch.pictures.id[own])
        # With the lots of `split`, a sample would fall into one of its parts.
        lots = np.fromiter((lot(self.seed, f"sample:{name}") for name in ids), np.uint64, len(rows))
        drawn = np.zeros(len(left), bool)
        drawn[rows[np.argpartition(lots, self.size - 1)[: self.size]]] = True
        return drawn
