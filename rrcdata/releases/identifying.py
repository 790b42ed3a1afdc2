"""Telling which standard release some labels are from, and what differs."""

from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.releases.status import ReleaseStatus


def identify(labels: Labels, log: Log) -> ReleaseStatus | None:
    """The release that the labels are from, if any. What is missing or changed goes to the log."""
    return None
