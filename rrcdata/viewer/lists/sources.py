"""The listings of a dataset's labels, and of a method's results."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rrcdata.core.arrays import Ints
from rrcdata.core.columns import Texts
from rrcdata.core.labels import Labels
from rrcdata.core.tracks import from_video, track_ids
from rrcdata.scoring.pairing import marks_spelled_out
from rrcdata.scoring.running import Run
from rrcdata.viewer.album import Album
from rrcdata.viewer.judging.causes import Cause
from rrcdata.viewer.judging.pictures import judge_pictures
from rrcdata.viewer.judging.texts import compared_texts
from rrcdata.viewer.judging.verdicts import Verdicts
from rrcdata.viewer.lists.listing import Listing, Rival, Side
from rrcdata.viewer.marked_texts import marked_texts
from rrcdata.viewer.summary.wording import joined_note

_KINDS = [
    Cause("label", "Labelled", "regions that count", "correct"),
    Cause("ignored", "Do-not-care", "regions that are neither scored nor trained on", "ignored"),
]


def listing_of_labels(album: Album) -> Listing:
    labels = album.labels
    side = _side("Label", labels, labels.regions.text, labels.regions.ignore.astype(np.int64))
    return Listing.of(album, _KINDS, [side], cause_name="Kind")


def listing_of_run(album: Album, run: Run, verdicts: Verdicts, rivals: Sequence[Rival]) -> Listing:
    paired = run.paired
    words, answers = compared_texts(run)
    sides = [
        _side("Truth", paired.truth, words, verdicts.words),
        _side("Predicted", paired.found, answers, verdicts.detections),
    ]
    edits = run.tally.edits
    return Listing.of(
        album,
        verdicts.causes,
        sides,
        verdicts.pairs,
        ranking=judge_pictures(run, verdicts),
        rivals=rivals,
        masks=Album(paired.found) if run.protocol.kind == "pixels" else None,
        texts=partial(marked_texts, edits) if edits else None,
        ignores_case=run.protocol.ignores_case(run.options),
    )


def _side(name: str, labels: Labels, texts: Texts, causes: Ints) -> Side:
    texts = marks_spelled_out(texts, labels.regions.ignore)
    return Side(name, labels.with_regions(text=texts), causes, _notes(labels), labels.positions())


def _notes(labels: Labels) -> Texts:
    """Each region's script and track, as far as it has them."""
    scripts = labels.regions.script
    if not from_video(labels).any():
        return scripts
    tracks = (track and f"track {track}" for track in track_ids(labels))
    return Texts.of(map(joined_note, scripts, tracks))
