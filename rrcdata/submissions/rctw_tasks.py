"""RCTW-17: a text file for each picture. Its scripts check nothing, so an error is what would stop them."""

import io
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import last_number
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.core.profile import Profile
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.registry import resolve
from rrcdata.submissions.extents import check_extents
from rrcdata.submissions.fitting import adapted, require
from rrcdata.submissions.portal_files import PortalLine, portal_lines
from rrcdata.submissions.shared_checks import Answer, Outline, check_answers, quadrilaterals
from rrcdata.submissions.task import Known, Task
from rrcdata.submissions.zip_entries import Entry, Naming, check_entries, entries_of, passing_over, result_entries

_NUMBER = r"\s*+[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?\s*+"
_OTHER_TEXT_FILE = re.compile(r"(?!task[12]_image_[0-9]+\.txt$)[^./][^/]*\.txt")
_LINES = {
    "1": re.compile(f"((?:{_NUMBER},){{7}}{_NUMBER}),{_NUMBER}(?:,(.*))?"),
    "2": re.compile(r"\s*+((?:-?[0-9]++,){7}[0-9]++),(.*)"),
}
_CAUSES = {
    "1": "the line is not eight coordinates and a score",
    "2": "the line is not eight integers and a text, with no blank among them and no minus before the eighth",
}


def _naming(task: str) -> Naming:
    return Naming(f"task{task}_image_")


def _check(task: str, path: Path, known: Known | None, options: Options, log: Log) -> None:
    listed = entries_of(path, (".txt",), log)
    if task == "1":
        listed = list(_as_detections(listed, log))
    with passing_over(log) as mild:
        entries = result_entries(listed, path, _naming(task), last_number, mild)
        check_entries(entries, path, known, _naming(task), mild)
    outlines = []
    answers = []
    for key, entry in entries.items():
        for line in _lines(entry, log):
            if match := _LINES[task].fullmatch(line.text):
                outlines.append(Outline(list(map(float, match[1].split(","))), line.place(), key))
                answers.append(Answer(match[2], line.place()))
            else:
                log.add("rejected-line", line.quoted(), cause=_CAUSES[task])
    if task == "2":
        check_answers(answers, log)
    elif not outlines and not log.failed:
        cause = "there is no detection at all, and the script stops at that"
        log.add("empty-source", Place(str(path)), cause=cause, cure="Submit at least one.")
    check_extents(quadrilaterals(outlines), outlines, known, log)


def _as_detections(entries: list[Entry], log: Log) -> Iterator[Entry]:
    """The detection script opens every .txt file, and finds its picture by the end of its name."""
    for entry in entries:
        if not _OTHER_TEXT_FILE.fullmatch(entry.path):
            yield entry
        elif picture := re.search(r"image_([0-9]+)\.txt$", entry.name):
            usual = _naming("1").name(picture[1])
            log.add("odd-name", Place(entry.where, detail=f"usually {usual}"))
            yield entry._replace(name=usual)
        else:
            log.add("stray-entry", Place(entry.where), cause="a .txt file of no picture, at which the script stops")


def _lines(entry: Entry, log: Log) -> list[PortalLine]:
    """Unlike the portal's, these scripts do not skip an empty line."""
    data = entry.read()
    lines = list(portal_lines(entry.where, data, log, not_utf8="error"))
    filled = {line.number for line in lines}
    for number, _ in enumerate(io.BytesIO(data), 1):
        if number not in filled:
            log.add("rejected-line", Place(entry.where, number), cause="the line is empty")
    return lines


def _pack(task: str, name: str, labels: Labels, out: Output, options: Options) -> None:
    regions = labels.regions
    if task == "1":
        require("confidences", regions.scored, name, cure="Have the model write them, since the task ranks by them.")
    else:
        require("texts", regions.text.present | regions.ignore, name)
    rctw, chosen = resolve(f"rctw:task={task}")
    labels = labels.with_pictures(id=labels.pictures.id.map("image_{}".format))
    labels = adapted(labels, rctw.capacity(Profile.of(labels), chosen), name, out.log)
    assert rctw.write
    rctw.write(Spool([labels]), out, chosen)


def _task(task: str, name: str, last_field: str) -> Task:
    return Task(
        name=name,
        summary=f"RCTW-17 Task {task}: a zip of files such as {_naming(task).name('1')}",
        example=f"38,43,920,43,920,215,38,215,{last_field}",
        verified="the code of the organisers' scripts, for the lines; how their site unpacks the zip is not known",
        suffix=".zip",
        key=last_number,
        check=partial(_check, task),
        pack=partial(_pack, task, name),
    )


TASKS = [_task("1", "rctw-detection", "0.95"), _task("2", "rctw-e2e", "出口")]
