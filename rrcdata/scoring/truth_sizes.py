"""The sizes that the truth knows, for predictions whose coordinates are no pixels."""

from rrcdata.core.arrays import Ints
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels, Pictures
from rrcdata.files.frames import measure
from rrcdata.files.locating import with_places
from rrcdata.scoring.picture_ids import pair_pictures


def sizes_in_truth(truth: Labels, predicted: Pictures) -> Ints:
    """For each predicted picture, the size that its truth states, or else that of the truth's picture, or zeros."""
    faults = Log()
    rows = pair_pictures(truth, Labels.without_regions(predicted, "results"), faults)
    faults.check()
    if not truth.pictures.sized[rows].all():
        truth = measure(with_places(truth, Log()), Log())
    return truth.pictures.sizes[rows]
