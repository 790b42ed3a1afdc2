"""Outlines that an engine found on a straightened copy of the picture, which it did not keep."""

from rrcdata.core import extra
from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import Labels

STRAIGHTENED = "straightened"  # the key in a picture's `extra`
_CAUSE = "the engine turned or unwarped the picture first, so the outlines do not lie on the original"
_CURE = "Run PaddleOCR with use_doc_orientation_classify=False and use_doc_unwarping=False."


def warn_of_straightening(place: Place, log: Log) -> None:
    """The texts are still of use, so such a file converts."""
    log.add("size-mismatch", place, cause=_CAUSE, cure=_CURE, severity="warning")


def refuse_straightened(labels: Labels) -> None:
    """For whatever would match or cut by the outlines."""
    kept = labels.pictures.extra
    log = Log()
    straightened = kept.where(_says_straightened, among=kept.contains(f'"{STRAIGHTENED}"'))
    labels.flag_pictures(log, "size-mismatch", straightened, cause=_CAUSE, cure=_CURE)
    log.check()


def _says_straightened(kept: str) -> bool:
    return extra.unpack("paddle-result", kept).get(STRAIGHTENED) is True
