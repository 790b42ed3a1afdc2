"""For the writers of formats whose confidences run from 0 to 1."""

from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels


def with_plain_confidences(labels: Labels, log: Log) -> Labels:
    """Drop the confidences that lie outside that range, and count them as lost."""
    confidence = labels.regions.confidence
    values = confidence.to_numpy(0)
    wild = (values < 0) | (values > 1)
    labels.flag_regions(log, "lost-confidence", wild, cause="the confidence is not from 0 to 1, so it was dropped")
    return labels.with_regions(confidence=confidence.replaced(wild, None))
