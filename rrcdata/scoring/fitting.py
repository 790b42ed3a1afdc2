"""The protocol that fits some labels, for where the user need not name one."""

from collections.abc import Sequence

from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.tracks import from_video, track_texts
from rrcdata.scoring.fairness import flag_other_cuts
from rrcdata.scoring.pairing import PairedLabels


def fitting_protocol(methods: Sequence[PairedLabels]) -> str:
    """One under which all the methods can be scored. A method that found nothing has no say."""
    truth = methods[0].truth
    sides = [truth, *(paired.found for paired in methods if len(paired.found.regions))]
    have_texts = all(map(_has_texts, sides))
    if truth.pictures.are_crops:
        have_scripts = all(labels.regions.script.present.any() for labels in sides)
        return "mlt-script" if have_scripts and not have_texts else "words"
    if all(from_video(labels).any() for labels in sides):
        return "video-e2e" if all(track_texts(labels).present.any() for labels in sides) else "video-tracking"
    if have_texts and not all(len(labels.regions.shapes.xy) for labels in sides):
        return "cer"
    if _has_texts(truth) and any(map(_is_cut_otherwise, methods)):
        return "cleval:e2e=true" if have_texts else "cleval"
    return "e2e" if have_texts else "iou"


def _has_texts(labels: Labels) -> bool:
    return bool((labels.regions.cared & (labels.regions.text.sizes() > 0)).any())


def _is_cut_otherwise(paired: PairedLabels) -> bool:
    """As an engine's lines are, against a truth of words."""
    log = Log()
    flag_other_cuts(paired, log)
    return bool(log.findings)
