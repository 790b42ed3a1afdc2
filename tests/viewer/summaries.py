"""What the Summary view is given, as plain dicts."""

from dataclasses import asdict

import rrcdata
from rrcdata.pipeline.dataset import unwrap
from rrcdata.viewer.judging.pictures import judge_pictures
from rrcdata.viewer.judging.verdicts import judge
from rrcdata.viewer.summary.curve import curve_section
from rrcdata.viewer.summary.scores import score_sections
from rrcdata.viewer.summary.statistics import statistics_sections


def summary_of(truth, found, protocol, **options):
    """The sections of a score, with its curve if it has one."""
    runs = [score._run for score in rrcdata.evaluate(truth, found, protocol=protocol, **options).results]
    sections = [*score_sections(runs, judge(runs[0])), curve_section(runs[0])]
    return [asdict(section) for section in sections if section]


def pictures_of(truth, found, protocol):
    """Each picture's id, errors, score and causes, the worst first."""
    run = rrcdata.evaluate(truth, found, protocol=protocol).results[0]._run
    judged = judge_pictures(run, judge(run))
    scores = [score if score == score else None for score in judged.scores.tolist()]
    return [
        {
            "id": run.paired.truth.pictures.id[i],
            "errors": judged.errors[i],
            "score": scores[i],
            "causes": [cause.key for cause, pictures in judged.causes if pictures[i]],
        }
        for i in judged.worst_first.tolist()
    ]


def statistics_of(dataset):
    return list(map(asdict, statistics_sections([unwrap(dataset)], rrcdata.info(dataset))))


def titled(sections, start):
    """The first section whose title starts so, or None."""
    return next((section for section in sections if section["title"].startswith(start)), None)
