"""Telling which standard release some labels are from, and what differs."""

import numpy as np

from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.files.spool import Spool
from rrcdata.releases.crops import compare_crops
from rrcdata.releases.differences import Differences
from rrcdata.releases.digests import comparable
from rrcdata.releases.published import PUBLISHED, compare_counts
from rrcdata.releases.scenes import compare_scenes
from rrcdata.releases.status import ReleaseStatus
from rrcdata.releases.table import editions

# Labels that are mostly of one release cannot be larger than this, so larger ones cost nothing.
MOST_PICTURES = 20_000
MOST_REGIONS = 200_000
_WORTH_TELLING = 3  # pictures of a release among the user's own


def identify_batches(batches: Spool, log: Log) -> ReleaseStatus | None:
    """The same as `identify`. They come into memory only if their size is that of some release."""
    profile = batches.profile
    is_small = profile.labelled <= MOST_PICTURES and profile.regions <= MOST_REGIONS
    has_known_size = any(release.may_have(profile.labelled) and release.kind in profile.kinds for release in PUBLISHED)
    return identify(batches.whole(), log) if is_small or has_known_size else None


def identify(labels: Labels, log: Log) -> ReleaseStatus | None:
    """The release that the labels are from, if any. What is missing or changed goes to the log."""
    if labels.role == "results" or not len(labels.regions):
        return None
    labels = labels.keep_pictures(labels.pictures.labelled)
    counted = compare_counts(labels)
    if counted:
        counted.report(labels, log)
        return counted.status()
    found = _releases_in(labels)
    main = _main_release(found)
    for differences in found:
        if differences is main:
            differences.report(labels, log)
        elif differences.present >= _WORTH_TELLING:
            _tell_of_ingredient(differences, labels, log)
    return main.status() if main else None


def _main_release(found: list[Differences]) -> Differences | None:
    """The one that the labels are, unless they are a merge with most of another."""
    main = next((release for release in found if release.fills_the_labels), None)
    merged = any(release is not main and 2 * release.present > release.pictures for release in found)
    return None if merged else main


def _releases_in(labels: Labels) -> list[Differences]:
    """The edition that fits best, and then any that fit other pictures. Some releases share pictures."""
    if len(labels.pictures) > MOST_PICTURES or len(labels.regions) > MOST_REGIONS:
        return []
    found: list[Differences] = []
    free = np.ones(len(labels.pictures), bool)
    for differences in sorted(_compare_with_each(comparable(labels)), key=_misfit):
        is_new = all(other.name != differences.name for other in found)
        if is_new and 2 * (differences.belonging & free).sum() > differences.present:
            found.append(differences)
            free &= ~differences.belonging
    return found


def _compare_with_each(labels: Labels) -> list[Differences]:
    if labels.pictures.are_crops:
        return compare_crops(labels, editions("word"))
    return compare_scenes(labels, editions("scene"))


def _misfit(differences: Differences) -> tuple[int, ...]:
    """Boxes tell editions apart best, since one edit can change every text. Then the less to explain, the better."""
    counts = [int(mask.sum()) for mask in (~differences.belonging, *differences.changes.values()) if mask.any()]
    return -differences.agreeing, sum(counts), len(counts), len(differences.remarks) + differences.renamed


def _tell_of_ingredient(differences: Differences, labels: Labels, log: Log) -> None:
    """Sets are merged on purpose, so it is no fault that the labels are more than this release."""
    share = "all" if differences.present == differences.pictures else f"{differences.present} of the"
    cause = f"among other pictures, this holds {share} {differences.pictures} pictures of {differences.title}"
    log.add("known-release", labels.picture_place(int(differences.belonging.argmax())), cause=cause)
