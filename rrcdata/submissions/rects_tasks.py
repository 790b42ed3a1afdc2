"""ReCTS detection and end-to-end: one text file, where a line with a picture's name heads its detections."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import base_name, last_number, stem
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Holds
from rrcdata.formats.icdar.line_writer import LINE_BREAKS
from rrcdata.formats.icdar.rects_results import NAME_LINE, read_rects_results
from rrcdata.submissions.extents import check_extents
from rrcdata.submissions.fitting import fit
from rrcdata.submissions.portal_files import PortalLine, portal_lines, single_file, write_lines
from rrcdata.submissions.portal_line import Grammar
from rrcdata.submissions.shared_checks import (
    Answer,
    Outline,
    check_answers,
    check_outlines,
    check_pictures,
    quadrilaterals,
)
from rrcdata.submissions.task import Known, Task


@dataclass(frozen=True)
class Rules:
    name: str
    grammar: Grammar
    sibling: str  # the task that differs only in the transcriptions


def _check(rules: Rules, path: Path, known: Known | None, options: Options, log: Log) -> None:
    where, data = single_file(path, "one text file", log)
    spelled = {last_number(key): key for key in known or ()}  # which form of the names the portal takes is not known
    given: dict[str, Place] = {}
    outlines = []
    answers = []
    for line in portal_lines(where, data, log):
        if NAME_LINE.fullmatch(line.text):
            key = spelled.get(last_number(line.text), stem(line.text.strip()))
            if key in given:
                cause = "the picture is named a second time"
                log.add("unverified-rule", line.quoted(), cause=cause, cure="Name it once.")
            given[key] = line.quoted()
        elif not given:
            log.add("rejected-line", line.quoted(), cause="no line with a picture's name comes before this one")
        elif match := rules.grammar.match(line.text):
            place = line.place()
            outlines.append(Outline(list(map(float, match.groups()[:8])), place, key))
            if rules.grammar.takes_points_for_text(match):
                log.add("points-as-text", line.quoted())
            elif rules.grammar.tail == "text":
                answers.append(Answer(match["tail"], place))
        else:
            _reject(rules, line, log)
    check_pictures(given, known, log)
    check_answers(answers, log)
    shapes = quadrilaterals(outlines)
    check_outlines(shapes, outlines, log, winding="warning")
    check_extents(shapes, outlines, known, log)


def _reject(rules: Rules, line: PortalLine, log: Log) -> None:
    for fault in rules.grammar.faults(line.raw):
        cure = f"Is {rules.sibling} meant?" if fault.of_transcription else None
        log.add("rejected-line", line.quoted(), cause=fault.cause, cure=cure)


def _pack(rules: Rules, labels: Labels, out: Output, options: Options) -> None:
    holds = Holds(
        shape="quad",
        integers=True,
        text="required" if rules.grammar.tail == "text" else "no",
        forbidden=LINE_BREAKS,
        marks=(),
        ignore="no",
    )
    labels = fit(labels, holds, rules.name, out.log)
    rows = zip(labels.regions.shapes.flat(), labels.regions.text, strict=True)
    lines = [",".join(map(str, flat if text is None else [*flat, text])) for flat, text in rows]
    headed = []
    for key, group in zip(labels.pictures.id, labels.grouped(lines), strict=True):
        headed += [f"{key}.jpg", *group]
    write_lines(out, out.main, headed)


def _task(rules: Rules, summary: str, example: str) -> Task:
    return Task(
        name=rules.name,
        summary=f"{summary}: one text file, with each picture's name on a line above its detections",
        example=example,
        verified="participants' code; how pictures must be named and which way corners must run are unverified",
        suffix=".txt",
        key=base_name,
        check=partial(_check, rules),
        pack=partial(_pack, rules),
        read=read_rects_results,
    )


_CORNERS = "38,43,920,43,920,215,38,215"
TASKS = [
    _task(Rules("rects-detection", Grammar(8), sibling="rects-e2e"), "ReCTS Task 3, detection", _CORNERS),
    _task(
        Rules("rects-e2e", Grammar(8, "text"), sibling="rects-detection"),
        "ReCTS Task 4, end to end",
        f"{_CORNERS},出口",
    ),
]
