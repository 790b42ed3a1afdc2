"""The texts that a video states for its tracks, beside those of the regions."""

from collections.abc import Callable

from rrcdata.core import headers, tracks
from rrcdata.core.labels import Labels
from rrcdata.formats.icdar.video_writer import SPARE_TEXTS
from rrcdata.tools.transform.extras import Values, inner, rewritten


def with_new_track_texts(labels: Labels, change: Callable[[str], str]) -> Labels:
    def of_region(owners: Values) -> None:
        _change(inner(owners, tracks.OWNER), "track_text", change)

    def of_picture(owners: Values) -> None:
        texts = inner(owners, tracks.OWNER, headers.KEY, SPARE_TEXTS)
        for track in list(texts):
            _change(texts, track, change)

    labels = labels.with_regions(extra=rewritten(labels.regions.extra, "track_text", of_region))
    return labels.with_pictures(extra=rewritten(labels.pictures.extra, SPARE_TEXTS, of_picture))


def _change(values: Values, key: str, change: Callable[[str], str]) -> None:
    """A track without a text is not scored, so one whose text is used up loses it."""
    old = values.get(key)
    if not isinstance(old, str) or old in tracks.MARKS:
        return
    new = change(old)
    if new.strip() and new not in tracks.MARKS:
        values[key] = new
    elif new != old:
        del values[key]
