"""The texts that a protocol compares."""

from rrcdata.core.columns import Texts
from rrcdata.core.tracks import track_texts
from rrcdata.scoring.running import Run


def compared_texts(run: Run) -> tuple[Texts, Texts]:
    """Of each word and of each detection; null where it has none."""
    paired = run.paired
    if run.tally.videos and run.protocol.reads_texts(run.options):
        return track_texts(paired.truth), track_texts(paired.found)
    if run.protocol.kind != "scene":  # only the scripts for scenes take quotes off
        return paired.truth.regions.text, paired.found.regions.text
    words = paired.words.replaced(~paired.truth.regions.text.present, None)
    answers = paired.answers.replaced(~paired.found.regions.text.present, None)
    return words, answers
