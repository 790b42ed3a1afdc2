"""The IC13, IC15, MLT and COCO-Text tasks: a flat zip with a text file for each picture."""

import re
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from pydantic import Field

from rrcdata.core.codes import Severity
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.ids import last_number
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.options import Options, spell
from rrcdata.core.shapes import Shapes, plain_numbers
from rrcdata.core.transcriptions import SCRIPTS, fixed_point, is_quoted, quote
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Holds
from rrcdata.formats.icdar.line_boxes import edges
from rrcdata.formats.icdar.line_writer import LINE_BREAKS
from rrcdata.formats.parsing.marks import UNQUOTED
from rrcdata.formats.parsing.rows import split_row
from rrcdata.submissions.extents import check_extents
from rrcdata.submissions.fitting import fit
from rrcdata.submissions.portal_files import PortalLine, portal_lines, write_lines
from rrcdata.submissions.portal_line import Grammar
from rrcdata.submissions.shared_checks import Answer, Outline, check_answers, check_outlines, coordinate_rows
from rrcdata.submissions.task import INT32, Known, Task
from rrcdata.submissions.zip_entries import Naming, check_entries, entries_of, result_entries

USUAL_NAMES = Naming()


class ZipOptions(Options):
    confidences: bool = Field(False, description="The script's switch: a confidence follows the coordinates.")


class ScoredOptions(Options):
    confidences: bool = Field(True, description="The script's switch: a confidence follows the coordinates.")


@dataclass(frozen=True)
class Rules:
    name: str
    grammar: Grammar
    mlt: bool = False  # numbers are padded to five digits, and texts are never unquoted
    winding: Severity = "error"
    naming: Naming = USUAL_NAMES
    keeps_zeros: bool = True
    verified: str = "what public copies of the portal's script accept and reject"

    def key(self, picture_id: str) -> str:
        number = last_number(picture_id)
        return number.zfill(5) if number and self.mlt else number


def _check(rules: Rules, path: Path, known: Known | None, options: ZipOptions, log: Log) -> None:
    entries = result_entries(entries_of(path, (".txt",), log), path, rules.naming, rules.key, log)
    check_entries(entries, path, known, rules.naming, log)
    lines = [line for entry in entries.values() for line in portal_lines(entry.where, entry.read(), log)]
    keys = {entry.where: key for key, entry in entries.items()}
    outlines = _check_lines(rules, replace(rules.grammar, confidence=options.confidences), lines, keys, log)
    check_extents(_check_coordinates(rules, outlines, log), outlines, known, log)


def _check_lines(
    rules: Rules, grammar: Grammar, lines: list[PortalLine], keys: dict[str, str], log: Log
) -> list[Outline]:
    """Returns the outlines that can be read. `keys` has the picture of each file."""
    other_task = cache(partial(_other_task, rules, grammar, lines))  # it reads all the lines, so at most once
    outlines = []
    answers = []
    for line in lines:
        place = line.place()
        if match := grammar.match(line.text):
            numbers = list(match.groups()[: grammar.numbers])
            _warn_of_costs(grammar, match, place, log)
            if grammar.takes_points_for_text(match):
                log.add("points-as-text", line.quoted(), cause=f"{grammar.surplus_of_points}; the rest counts as text")
            elif grammar.tail == "text":
                answers.append(Answer(match["tail"], place))
        else:
            numbers = _coordinates_of_rejected(grammar, line)
            for fault in grammar.faults(line.raw):
                log.add("rejected-line", line.quoted(), cause=fault.cause, cure=other_task())
        if len(numbers) == grammar.numbers:
            outlines.append(Outline(list(map(float, numbers)), place, keys[line.file]))
    check_answers(answers, log)
    return outlines


def _coordinates_of_rejected(grammar: Grammar, line: PortalLine) -> list[str]:
    """A rejected line's coordinates are checked too, unless it has more numbers than a confidence would explain."""
    numbers = split_row(line.text).numbers
    return numbers[: grammar.numbers] if len(numbers) <= grammar.numbers + 1 else []


def _check_coordinates(rules: Rules, outlines: list[Outline], log: Log) -> Shapes:
    values = coordinate_rows(outlines, rules.grammar.numbers)
    for i in np.flatnonzero((np.abs(values) > INT32).any(axis=1)):
        log.add("huge-coordinate", outlines[i].place)
    if rules.grammar.numbers == 8:
        shapes = Shapes.uniform(values.reshape(-1, 4, 2))
        check_outlines(shapes, outlines, log, winding=rules.winding)
        return shapes
    for i in np.flatnonzero((values[:, 2:] < values[:, :2]).any(axis=1)):
        cause = "the right is less than the left, or the bottom less than the top (is it x,y,width,height?)"
        log.add("rejected-line", outlines[i].place, cause=cause, cure="Write left,top,right,bottom.")
    return Shapes.rectangles(values)


def _warn_of_costs(grammar: Grammar, match: re.Match[str], place: Place, log: Log) -> None:
    tail = match["tail"] if grammar.tail != "none" else ""
    if re.search("[^ -~\t\v\f]", match[0].removesuffix(tail)):
        log.add("older-script", place, cause="a no-break or other wide space, which the older, Python 2 script rejects")
    if grammar.confidence and float(match["confidence"]) > 1:
        log.add("confidence-range", replace(place, detail=match["confidence"]))
    if grammar.tail == "script" and tail.strip() not in SCRIPTS:
        cure = f"The scripts are {', '.join(SCRIPTS)}."
        log.add("unverified-rule", replace(place, detail=excerpt(tail)), cause="not one of MLT's scripts", cure=cure)
    elif tail != tail.strip() and not is_quoted(tail):
        log.add("text-blanks", replace(place, detail=excerpt(tail)))
    if not grammar.confidence and re.match(r"\s*[01]\.\d+\s*,", tail):
        log.add("confidence-as-text", replace(place, detail=excerpt(tail)))


def _other_task(rules: Rules, grammar: Grammar, lines: list[PortalLine]) -> str | None:
    """If every line is right for another task, or with the switch the other way, say so."""

    def unlikeliness(other: Rules) -> tuple[bool, ...]:
        return other.mlt != rules.mlt, other.grammar.tail != "none", other != rules

    for other in sorted(_RULES, key=unlikeliness):
        usual = other.grammar.confidence
        for confidence in (usual, not usual):
            if _fits_instead(replace(other.grammar, confidence=confidence), grammar, lines):
                switch = "" if confidence == usual else f":confidences={spell(confidence)}"
                return f"All the lines fit {other.name}{switch}. If {rules.name} is meant, add or remove that field."
    return None


def _fits_instead(candidate: Grammar, grammar: Grammar, lines: list[PortalLine]) -> bool:
    takes_points_for_text = candidate.numbers == 4 and candidate.tail == "text" and grammar.numbers == 8
    if candidate == grammar or takes_points_for_text:
        return False
    if candidate.tail != "none" and not _have_words(candidate, lines):
        return False
    return all(candidate.match(line.text) for line in lines)


def _have_words(grammar: Grammar, lines: list[PortalLine]) -> bool:
    """Anything passes for a text, so a line-up of mere numbers is no evidence for a task with texts."""
    matches = [grammar.match(line.text) for line in lines[:50]]
    tails = [match["tail"].strip() for match in matches if match]
    if grammar.tail == "script":
        return all(tail in SCRIPTS for tail in tails)
    return any(tail[:1].isalpha() for tail in tails)


def _pack(rules: Rules, labels: Labels, out: Output, options: ZipOptions) -> None:
    grammar = rules.grammar
    holds = Holds(
        shape="quad" if grammar.numbers == 8 else "rectangle",
        integers=True,
        text="required" if grammar.tail == "text" else "no",
        forbidden=LINE_BREAKS,
        marks=(),
        ignore="no",
        confidence="required" if options.confidences else "no",
        script="required" if grammar.tail == "script" else "no",
    )
    labels = fit(labels, holds, rules.name, out.log)
    regions = labels.regions
    rows = plain_numbers(edges(labels) if grammar.numbers == 4 else regions.shapes.xy.reshape(-1, 8))
    for row, confidence, tail in zip(rows, regions.confidence, _tails(rules, regions), strict=True):
        if options.confidences:
            row.append(fixed_point(confidence))
        if tail is not None:
            row.append(tail)
    for key, group in zip(labels.pictures.id, labels.grouped(rows), strict=True):
        write_lines(out, rules.naming.name(key), (",".join(map(str, row)) for row in group))


def _tails(rules: Rules, regions: Regions) -> Texts:
    """The last field of each line; null where there is none."""
    if rules.grammar.tail == "script":
        spelled = {script.lower(): script for script in SCRIPTS}
        return regions.script.map(lambda script: spelled.get(script.lower(), script))
    if rules.grammar.tail == "text" and not rules.mlt:  # what a reader has unquoted, the portal would unquote again
        unquoted = regions.extra == UNQUOTED
        return regions.text.changed(unquoted, map(quote, regions.text[unquoted]))
    return regions.text


def _example(grammar: Grammar) -> str:
    points = "38,43,920,215" if grammar.numbers == 4 else "38,43,920,43,920,215,38,215"
    confidence = ",0.95" if grammar.confidence else ""
    tail = {"none": "", "text": ",EXIT", "script": ",Latin"}[grammar.tail]
    return points + confidence + tail


def _task(rules: Rules, summary: str) -> Task:
    return Task(
        name=rules.name,
        summary=f"{summary}: a zip of files such as {rules.naming.name(rules.key('1'))}",
        example=_example(rules.grammar),
        verified="the code of a public adaptation of the portal's script" if rules.mlt else rules.verified,
        options=ScoredOptions if rules.grammar.confidence else ZipOptions,
        suffix=".zip",
        key=rules.key,
        keeps_zeros=rules.keeps_zeros,
        check=partial(_check, rules),
        pack=partial(_pack, rules),
    )


_RULES = {
    Rules("ic13-localization", Grammar(4)): "ICDAR 2013 Task 2.1, detection",
    Rules("ic13-e2e", Grammar(4, "text")): "ICDAR 2013 Task 2.4, end to end",
    Rules("ic15-localization", Grammar(8)): "ICDAR 2015 Task 4.1, detection",
    Rules("ic15-e2e", Grammar(8, "text")): "ICDAR 2015 Task 4.4, end to end",
    Rules("mlt-detection", Grammar(8, confidence=True), mlt=True, winding="warning"): "MLT Task 1, detection",
    Rules("mlt-joint", Grammar(8, "script", confidence=True), mlt=True): "MLT Task 3, detection with scripts",
    Rules("mlt-e2e", Grammar(8, "text", confidence=True), mlt=True): "MLT Task 4, end to end",
    Rules(
        "cocotext-localization",
        Grammar(4, confidence=True),
        naming=Naming("res_"),
        keeps_zeros=False,
        verified="a public copy of the portal's script, which was read but not run",
    ): "COCO-Text 2017 Task 1, detection",
}
TASKS = [_task(rules, summary) for rules, summary in _RULES.items()]
