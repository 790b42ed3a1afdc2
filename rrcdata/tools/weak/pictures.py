"""Lining up the pictures of weak labels and predictions, and joining what the two know of each."""

from dataclasses import replace

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Ints, Mask, present
from rrcdata.core.findings import Log, Place, RrcdataError, refusal, unless_skipped, with_flag
from rrcdata.core.ids import is_picture, stem
from rrcdata.core.labels import Labels, Pictures
from rrcdata.files.locating import find_pictures
from rrcdata.files.spool import Spool
from rrcdata.formats.coco.numbering import only_numbered
from rrcdata.scoring.picture_ids import pair_pictures


def fully_labelled(labels: Labels) -> Mask:
    """The pictures that have outlines, or that are known to have no text."""
    pictures = labels.pictures
    outlined = labels.per_picture(labels.regions.shapes.counts > 0) > 0
    blank = (pictures.kind == "scene") & pictures.labelled & (labels.counts == 0)
    full: Mask = outlined | (blank & outlined.any())
    return full


def check_sides(weak: Labels, found: Spool) -> None:
    """Refuses sources that are not keywords and predictions with outlines and texts, in this order."""
    profile = found.profile
    of_weak = weak.source_places
    of_found = list(map(Place, profile.paths[:1]))
    lacks_keywords = len(weak.regions) > 0 and fully_labelled(weak).all()
    lacks_outlines = profile.regions > 0 and not profile.points
    if lacks_keywords and lacks_outlines:
        cause = "the first source has outlines and the second has none, so they seem to be swapped"
        raise refusal("swapped-sides", *of_weak, *of_found, cause=cause, cure="Name the weak labels first.")
    if lacks_keywords:
        cause = "these are not weak labels: their texts have outlines already"
        cure = "Name the keywords without places first, and then the predictions."
        raise refusal("wrong-kind", *of_weak, cause=cause, cure=cure)
    cure = "Name the results of a model that both finds and reads text."
    if lacks_outlines or profile.of_words:
        raise refusal("wrong-kind", *of_found, cause="the predictions have no outlines in a scene", cure=cure)
    if profile.regions > profile.ignored and not profile.texts:
        cause = "the predictions have no texts to compare the keywords with"
        cure += " If a column was misread, name the fields, as in --pred-from ic15:fields=text."
        raise refusal("no-transcription", *of_found, cause=cause, cure=cure)


def predicted_rows(weak: Labels, found: Spool, log: Log, *, skip_invalid: bool) -> Ints:
    """For each picture of the weak labels, its row in the predictions. It is -1 if they do not mention it."""
    names = Labels.concat([replace(Labels.without_regions(batch.pictures), sources=batch.sources) for batch in found])
    known = Labels.without_regions(weak.pictures)
    if only_numbered(names):  # a model ran on these pictures as on a test set, whose list has no labels
        known = known.with_pictures(labelled=False)
    pairing = Log()
    try:
        positions = pair_pictures(known, names, pairing)
    except RrcdataError as error:  # the numbers fit two lists
        cure = "Name the COCO list that the model ran on, as in --pred-from coco:images=LIST.json."
        raise RrcdataError(replace(finding, cure=cure) for finding in error.findings) from None
    for finding in with_flag(pairing.findings, "--pred-from"):
        if finding.code == "unknown-picture" and not only_numbered(names):
            cure = "Check that the predictions are for the pictures of these weak labels."
            skipping = skip_invalid and bool((positions >= 0).any())
            finding = replace(finding, **unless_skipped(skipping, finding.code, "not in the weak labels", cure))
        log.extend([finding])
    log.check()
    rows = np.full(len(weak.pictures), -1)
    rows[positions[positions >= 0]] = np.flatnonzero(positions >= 0)
    return rows


def joint_pictures(weak: Labels, found: Labels, log: Log, *, predicted_files: bool) -> Pictures:
    """The weak labels' pictures as scenes, with what only the predictions know. The outlines lie in their frame."""
    ours = weak.pictures
    theirs = found.pictures
    if weak.format == "lsvt":  # its keys have no extension, so .jpg was a guess
        other = theirs.file_name.where(lambda name: is_picture(name) and name[-4:] != ".jpg")
        names = map(_with_suffix_of, ours.file_name[other], theirs.file_name[other])
        ours = ours.with_columns(file_name=ours.file_name.changed(other, names))
    if predicted_files:
        theirs = find_pictures(found, log).pictures
        ours = ours.with_columns(
            picture=theirs.picture, file_name=ours.file_name.replaced(theirs.picture.present, theirs.file_name)
        )
    noted = theirs.extra.contains('"exif_frame"')
    notes = map(_with_frame_of, ours.extra[noted], theirs.extra[noted])
    return ours.with_columns(
        kind="scene",
        labelled=True,
        file_name=ours.file_name.or_else(theirs.file_name),
        width=ours.width.or_else(theirs.width),
        height=ours.height.or_else(theirs.height),
        split=ours.split.or_else(theirs.split),
        extra=ours.extra.changed(noted, notes),
        frame=theirs.frame if present(theirs.frame).any() else ours.frame,
        usual_frame=theirs.usual_frame,
    )


def _with_suffix_of(ours: str | None, theirs: str) -> str:
    return stem(ours) + theirs[theirs.rfind(".") :] if ours else theirs


def _with_frame_of(ours: str | None, theirs: str) -> str | None:
    return extra.amend("exif", ours, extra.unpack("exif", theirs))
