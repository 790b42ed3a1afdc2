"""The single files: the report of an evaluation, the gallery of `show`, and the statistics of `info`."""

from collections.abc import Sequence

import numpy as np

from rrcdata.core.arrays import Ints, marked
from rrcdata.core.findings import Log, plural
from rrcdata.core.labels import Labels
from rrcdata.files.locating import find_pictures
from rrcdata.files.spool import Spool
from rrcdata.scoring.running import Run
from rrcdata.tools.summary import Summary
from rrcdata.viewer.album import Album
from rrcdata.viewer.lists.searching import Query
from rrcdata.viewer.painting import turned_views
from rrcdata.viewer.paths import source_name
from rrcdata.viewer.single_file import single_file, summary_file
from rrcdata.viewer.summary.statistics import statistics_sections
from rrcdata.viewer.viewing import Viewing, entry_of_labels, entry_of_runs, first_view, scored_against


def results_page(runs: Sequence[Run], limit: int, log: Log, *, has_images: bool) -> str:
    run = runs[0]
    truth = run.paired.truth
    album = Album(truth if run.protocol.kind == "pixels" else find_pictures(truth, log))
    name = source_name(run.paired.found)
    entry = entry_of_runs("results", name, album, runs)
    worst = entry.finder().pictures(Query())[:limit]
    if has_images:
        cause = "no picture file was found, so the report has a blank frame"
        absent = ~album.labels.pictures.picture.present & marked(worst, len(truth.pictures))
        truth.flag_pictures(log, "missing-picture", absent, cause=cause, cure="", severity="info")
    _warn_of_frames(album.labels, worst, log)
    return single_file(Viewing(name, scored_against(run), [entry], log.findings, "summary"), limit, log)


def gallery_page(labels: Labels, limit: int, log: Log) -> str:
    album = Album(labels)
    _warn_of_frames(labels, np.flatnonzero(labels.pictures.picture.present)[:limit], log)
    subtitle = plural(len(labels.pictures), "picture")
    viewing = Viewing(source_name(labels), subtitle, [entry_of_labels(album)], log.findings, first_view(album))
    return single_file(viewing, limit, log)


def statistics_page(batches: Spool, summary: Summary) -> str:
    viewing = Viewing(source_name(next(iter(batches))), plural(summary.images, "picture"), [], (), "summary")
    return summary_file(viewing, statistics_sections(batches, summary))


def _warn_of_frames(labels: Labels, pictures: Ints, log: Log) -> None:
    turned_views(labels.take(pictures), log)
