"""The tasks on cropped words and characters: one text file, with a line for each crop."""

import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.ids import base_name, last_number, stem
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.core.transcriptions import SCRIPTS, quote
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Holds
from rrcdata.formats.icdar.lines import LINE_BREAKS
from rrcdata.submissions.task import Task, check_answers, check_pictures, fit, portal_lines, single_file

_ANY_ANSWER = re.compile(r"([^,\0]*[0-9][^,\0]*),(.*)")
_QUOTED = re.compile(r'((?:word_)?[0-9]+.png),\s?(".*")\s*')


@dataclass(frozen=True)
class Rules:
    name: str
    example: str
    pattern: re.Pattern[str]  # groups: the crop's name, and the answer
    firm: bool  # the pattern is the script's, or that of real result files
    script: bool = False

    @property
    def quoted(self) -> bool:
        return self.pattern is _QUOTED

    def key(self, picture_id: str) -> str:
        return last_number(picture_id) if self.quoted else base_name(picture_id)

    def line(self, key: str, answer: str) -> str:
        return (
            f"word_{key}.png, {quote(answer)}"
            if self.quoted
            else f"{key}{Path(self.example.split(',')[0]).suffix},{answer}"
        )


def _check(rules: Rules, path: Path, known: list[str] | None, options: Options, log: Log) -> None:
    where, data = single_file(path, "one text file", log)
    given: dict[str, Place] = {}
    # Writers shorten ReCTS's names in several ways, and which the portal takes is not known.
    spelled = {last_number(key): key for key in known or ()} if rules.name.startswith("rects") else {}
    answers, places = [], []
    for number, raw in portal_lines(where, data, log):
        line = raw.replace("\r", "")
        place, match = Place(where, number, detail=excerpt(line)), rules.pattern.fullmatch(line)
        loose = match or _ANY_ANSWER.fullmatch(line)
        if not match:
            code = "rejected-line" if rules.firm or not loose else "unverified-rule"
            log.add(code, place, cause=f"the line is not of the form {rules.example}")
        if not loose:
            continue
        name, answer = loose.groups()
        key = re.findall("[0-9]+", name)[-1] if rules.quoted else spelled.get(last_number(name), stem(name))
        if key in given:
            cause, cure = "a later line for the same crop silently replaces this one", "Answer each crop once."
            log.add("shadowed", given[key], cause=cause, cure=cure)
        given[key] = place
        answers.append(answer)
        places.append(place)
        if rules.script and answer.strip() not in SCRIPTS:
            log.add("unverified-rule", place, cause="not one of MLT's scripts", cure=f"They are {', '.join(SCRIPTS)}.")
        elif not rules.quoted and answer != answer.strip():
            log.add("text-blanks", place)
    check_answers(answers, places, log)
    if not given and not log.failed:
        log.add("no-predictions", Place(where), cause="the file holds no answers, and scores 0", cure="")
    check_pictures(given, known, log, "word_{}.png".format if rules.quoted else str)


def _pack(rules: Rules, labels: Labels, out: Output, options: Options) -> None:
    holds = Holds(kinds=("word",), shape="none", text="required", forbidden=LINE_BREAKS, marks=(), ignore="no")
    labels = fit(labels, replace(holds, text="no", script="required") if rules.script else holds, rules.name, out.log)
    answers = labels.grouped((labels.regions.script if rules.script else labels.regions.text).tolist())
    lines = (
        rules.line(key, group[0] if group else "")
        for key, group in zip(labels.pictures.id, answers, strict=True)
        if group or not rules.script
    )
    out.write(out.main, "".join(line + "\r\n" for line in lines))


def _task(rules: Rules, summary: str, verified: str) -> Task:
    return Task(
        name=rules.name,
        summary=f"{summary}: one text file",
        example=rules.example,
        verified=verified,
        suffix=".txt",
        key=rules.key,
        check=partial(_check, rules),
        pack=partial(_pack, rules),
    )


_JPG = re.compile(r"([^,]+\.jpg),(.*)")
_WORD = 'word_1.png, "EXIT"'
TASKS = [
    _task(Rules("ic13-words", _WORD, _QUOTED, True), "IC13 Task 2.3", "read in one edited copy of the script"),
    _task(
        Rules("ic15-words", _WORD, _QUOTED, False), "IC15 Task 4.3", "unverified, so faults of spelling are warnings"
    ),
    _task(
        Rules("mlt-script", "word_1.png,Latin", re.compile(r"([^,]+\.(?:png|jpg)),(.*)"), False, script=True),
        "MLT Task 2",
        "unverified, so faults of spelling are warnings",
    ),
    _task(
        Rules("rects-chars", "test_ReCTS_task1_000001.jpg,大", _JPG, True),
        "ReCTS Task 1",
        "one real result file; whether the portal wants this or the short name test_000001.jpg is unverified",
    ),
    _task(
        Rules("rects-lines", "test_ReCTS_task2_000001.jpg,出口", _JPG, True),
        "ReCTS Task 2",
        "read in participants' writers; the form of the names is unverified",
    ),
]
