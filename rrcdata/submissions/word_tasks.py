"""The tasks on cropped words and characters: one text file, with a line for each crop."""

import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import base_name, last_number, stem
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.core.transcriptions import SCRIPTS, quote
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Holds
from rrcdata.formats.icdar.line_writer import LINE_BREAKS
from rrcdata.submissions.fitting import fit
from rrcdata.submissions.portal_files import PortalLine, portal_lines, single_file, write_lines
from rrcdata.submissions.shared_checks import Answer, check_answers, check_pictures
from rrcdata.submissions.task import Known, Task

_DIGITS = re.compile("[0-9]+")
_ANY_ANSWER = re.compile(r"((?>[^,\0]*?[0-9])[^,\0]*+),(.*)")


@dataclass(frozen=True)
class Layout:
    pattern: re.Pattern[str]  # groups: the crop's name, and the answer
    suffix: str  # of the crops' names
    quoted: bool = False  # the crops are word_N.png, and the answers stand in quotes
    by_number: bool = False  # writers shorten the names in several ways, and which the portal takes is not known

    def key(self, picture_id: str) -> str:
        return last_number(picture_id) if self.quoted else base_name(picture_id)

    def spell(self, key: str) -> str:
        return f"word_{key}{self.suffix}" if self.quoted else key

    def line(self, key: str, answer: str) -> str:
        return f"{self.spell(key)}, {quote(answer)}" if self.quoted else f"{key}{self.suffix},{answer}"


@dataclass(frozen=True)
class Rules:
    name: str
    example: str
    layout: Layout
    firm: bool  # the pattern is the script's, or that of real result files
    script: bool = False


def _check(rules: Rules, path: Path, known: Known | None, options: Options, log: Log) -> None:
    where, data = single_file(path, "one text file", log)
    spelled = {last_number(key): key for key in known or ()} if rules.layout.by_number else {}
    given: dict[str, Place] = {}
    answers = []
    for line in portal_lines(where, data, log):
        match = _name_and_answer(rules, line, log)
        if not match:
            continue
        name, text = match.groups()
        key = _key_of(rules.layout, name, spelled)
        if key in given:
            cause = "a later line for the same crop silently replaces this one"
            log.add("shadowed", given[key], cause=cause, cure="Answer each crop once.")
        answer = Answer(text, line.quoted())
        given[key] = answer.place
        answers.append(answer)
        _check_spelling(rules, answer, log)
    check_answers([answer for answer in answers if not (rules.script and answer.text in SCRIPTS)], log)
    if not given and not log.failed:
        log.add("no-predictions", Place(where), cause="the file holds no answers, and scores 0", cure="")
    check_pictures(given, known, log, rules.layout.spell)


def _name_and_answer(rules: Rules, line: PortalLine, log: Log) -> re.Match[str] | None:
    """A line of the wrong form is reported, and still read as far as it can be."""
    if match := rules.layout.pattern.fullmatch(line.text):
        return match
    loose = _ANY_ANSWER.fullmatch(line.text)
    code = "unverified-rule" if loose and not rules.firm else "rejected-line"
    log.add(code, line.quoted(), cause=f"the line is not of the form {rules.example}")
    return loose


def _key_of(layout: Layout, name: str, spelled: dict[str, str]) -> str:
    if layout.quoted:
        return str(_DIGITS.findall(name)[-1])  # with its zeros, as the portal compares strings
    return spelled.get(last_number(name), stem(name))


def _check_spelling(rules: Rules, answer: Answer, log: Log) -> None:
    if rules.script and answer.text.strip() not in SCRIPTS:
        cure = f"They are {', '.join(SCRIPTS)}."
        log.add("unverified-rule", answer.place, cause="not one of MLT's scripts", cure=cure)
    elif not rules.layout.quoted and answer.text != answer.text.strip():
        log.add("text-blanks", answer.place)


def _pack(rules: Rules, labels: Labels, out: Output, options: Options) -> None:
    holds = Holds(kinds=("word",), shape="none", text="required", forbidden=LINE_BREAKS, marks=(), ignore="no")
    if rules.script:
        holds = replace(holds, text="no", script="required")
    labels = fit(labels, holds, rules.name, out.log)
    column = labels.regions.script if rules.script else labels.regions.text
    lines = []
    for key, answers in zip(labels.pictures.id, labels.grouped(column.tolist()), strict=True):
        if answers:
            lines.append(rules.layout.line(key, answers[0]))
        elif not rules.script:  # a text may be empty, and a script may not
            lines.append(rules.layout.line(key, ""))
    write_lines(out, out.main, lines)


def _task(rules: Rules, summary: str, verified: str) -> Task:
    return Task(
        name=rules.name,
        summary=f"{summary}: one text file",
        example=rules.example,
        verified=verified,
        suffix=".txt",
        key=rules.layout.key,
        check=partial(_check, rules),
        pack=partial(_pack, rules),
    )


_QUOTED = Layout(re.compile(r'((?:word_)?[0-9]+.png),\s?(".*")\s*'), ".png", quoted=True)
_MLT = Layout(re.compile(r"([^,]+\.(?:png|jpg)),(.*)"), ".png")
_RECTS = Layout(re.compile(r"([^,]+\.jpg),(.*)"), ".jpg", by_number=True)
_UNVERIFIED = "nothing, so a line that is written in another way gets only a warning"
_WORD = 'word_1.png, "EXIT"'
TASKS = [
    _task(
        Rules("ic13-words", _WORD, _QUOTED, firm=True),
        "ICDAR 2013 Task 2.3, recognition of crops",
        "the code of one edited copy of the portal's script",
    ),
    _task(Rules("ic15-words", _WORD, _QUOTED, firm=False), "ICDAR 2015 Task 4.3, recognition of crops", _UNVERIFIED),
    _task(
        Rules("mlt-script", "word_1.png,Latin", _MLT, firm=False, script=True),
        "MLT Task 2, the script of each crop",
        _UNVERIFIED,
    ),
    _task(
        Rules("rects-chars", "test_ReCTS_task1_000001.jpg,大", _RECTS, firm=True),
        "ReCTS Task 1, recognition of characters",
        "one real result file; the portal may want its long names, or short ones such as test_000001.jpg",
    ),
    _task(
        Rules("rects-lines", "test_ReCTS_task2_000001.jpg,出口", _RECTS, firm=True),
        "ReCTS Task 2, recognition of lines",
        "participants' code; how pictures must be named is unverified",
    ),
]
