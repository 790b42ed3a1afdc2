"""The IC13, IC15 and MLT tasks: a flat zip of res_img_N.txt."""

import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import Field

from rrcdata.core.codes import Severity
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.ids import base_name, last_number
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.core.shapes import Shapes, plain_numbers
from rrcdata.core.transcriptions import SCRIPTS, fixed_point, is_quoted, quote
from rrcdata.files.archive import Archive
from rrcdata.files.source import Source, common_folder, is_archive
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Holds
from rrcdata.formats.icdar.lines import LINE_BREAKS
from rrcdata.formats.parsing.marks import UNQUOTED
from rrcdata.formats.parsing.rows import split_row
from rrcdata.submissions.portal_line import Grammar
from rrcdata.submissions.task import INT32, Task, check_answers, check_outlines, check_pictures, fit, portal_lines

# The script's pattern has an unescaped dot and no anchor at its end.
_ENTRY = re.compile("res_img_([0-9]+).txt")
Entry = tuple[str, Callable[[], bytes]]


class ZipOptions(Options):
    confidences: bool = Field(False, description="The script's switch: a confidence follows the coordinates.")


class MltOptions(Options):
    confidences: bool = Field(True, description="The script's switch: a confidence follows the coordinates.")


@dataclass(frozen=True)
class Rules:
    name: str
    grammar: Grammar
    mlt: bool = False  # numbers are padded to five digits, and texts are never unquoted
    winding: Severity = "error"

    def key(self, picture_id: str) -> str:
        return last_number(picture_id).zfill(5 * self.mlt) if last_number(picture_id) else ""


def _entry_name(key: str) -> str:
    return f"res_img_{key}.txt"


def _check(rules: Rules, path: Path, known: list[str] | None, options: ZipOptions, log: Log) -> None:
    chosen = _choose_entries(rules, path, _entries(path, log), log)
    check_pictures({key: Place(where) for key, (where, _) in chosen.items()}, known, log, _entry_name)
    if not chosen and known is None:
        log.add("no-predictions", Place(str(path)), cause="the zip holds no results, and scores 0", cure="")
    lines = [(where, *line) for where, read in chosen.values() for line in portal_lines(where, read(), log)]
    _check_lines(rules, replace(rules.grammar, confidence=options.confidences), lines, log)


def _entries(path: Path, log: Log) -> list[Entry]:
    if not is_archive(path):
        cause = f"this is a {'folder' if path.is_dir() else 'plain file'}, and the portal wants a zip"
        log.add("wrong-container", Place(str(path)), cause=cause)
        source = Source(path)
        return [(name, partial(source.read, name)) for name in source.select((".txt",) if path.is_dir() else ())]
    archive = Archive(path)
    archive.check_unpacked(archive.entries)
    for entry in archive.entries:
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            cause = "compressed with bzip2 or LZMA, which the portal's older, Python 2 script cannot unpack"
            log.add("older-script", Place(f"{path}/{entry.filename}"), cause=cause)
    return [(entry.orig_filename, partial(archive.read_entry, entry)) for entry in archive.entries]


def _choose_entries(rules: Rules, path: Path, entries: list[Entry], log: Log) -> dict[str, Entry]:
    """The entry that counts for each picture. Misnamed ones are among them, so that their lines are checked too."""
    chosen: dict[str, Entry] = {}
    nested, folders = [], []
    for name, read in entries:
        where, tidy = f"{path}/{name}", name.replace("\\", "/")
        base, passes = base_name(tidy), _ENTRY.match(name)
        match = passes or _ENTRY.match(base)
        meant = (
            base.lower().endswith(".txt") and last_number(base) and not base.startswith(".") and "__MACOSX" not in name
        )
        if not match and not meant:
            if tidy.endswith("/") and "__MACOSX" not in name:
                folders.append(Place(where))
            else:
                log.add("stray-entry", Place(where))
            continue
        key = match[1] if match else rules.key(base)
        if not passes and "/" in tidy:
            nested.append(tidy)
        if not match:
            log.add("wrong-name", Place(where, detail=f"should be {_entry_name(key)}"))
        elif passes and name != _entry_name(rules.key(key)):
            log.add("odd-name", Place(where, detail=f"usually {_entry_name(rules.key(key))}"))
        if key in chosen and passes:
            log.add("shadowed", Place(chosen[key][0], detail=f"replaced by {name}"))
        if passes or key not in chosen:
            chosen[key] = where, read
    if nested:
        folder = common_folder(nested) or nested[0].rpartition("/")[0] + "/"
        log.add("zipped-folder", Place(str(path)), cause=f"the results are in the folder {folder} inside the zip")
    elif folders:
        log.add("stray-entry", *folders)
    return chosen


def _check_lines(rules: Rules, grammar: Grammar, lines: list[tuple[str, int, str]], log: Log) -> None:
    numbers, placed, hint = [], [], None
    texts, texted = [], []
    for where, number, raw in lines:
        line = raw.replace("\r", "")
        if match := grammar.match(line):
            cells = list(match.groups()[: grammar.numbers])
            _warn_of_costs(grammar, match, Place(where, number), log)
            if grammar.tail == "text":
                texts.append(match["tail"])
                texted.append(Place(where, number))
        else:
            hint = _other_task(rules, grammar, lines) if hint is None else hint
            for cause in grammar.faults(raw):
                log.add("rejected-line", Place(where, number, detail=excerpt(line)), cause=cause, cure=hint or None)
            cells = split_row(line).numbers
            cells = cells[: grammar.numbers] if len(cells) <= grammar.numbers + 1 else []
        if len(cells) == grammar.numbers:
            numbers.append(list(map(float, cells)))
            placed.append(Place(where, number))
    check_answers(texts, texted, log)
    values = np.array(numbers).reshape(-1, grammar.numbers)
    for i in np.flatnonzero((np.abs(values) > INT32).any(axis=1)):
        log.add("huge-coordinate", placed[i])
    values = np.clip(values, -1e100, 1e100)
    if grammar.numbers == 8:
        check_outlines(Shapes.uniform(values.reshape(-1, 4, 2)), placed.__getitem__, log, winding=rules.winding)
        return
    for i in np.flatnonzero((values[:, 2:] < values[:, :2]).any(axis=1)):
        cause = "the right is less than the left, or the bottom less than the top (is it x,y,width,height?)"
        log.add("rejected-line", placed[i], cause=cause, cure="Write left,top,right,bottom.")


def _warn_of_costs(grammar: Grammar, match: re.Match[str], place: Place, log: Log) -> None:
    tail = match["tail"] if grammar.tail != "none" else ""
    if re.search("[^ -~\t\v\f]", match[0][: len(match[0]) - len(tail)]):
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


def _other_task(rules: Rules, grammar: Grammar, lines: list[tuple[str, int, str]]) -> str:
    """If every line is right for another task, or with the switch the other way, say so."""
    family = sorted(_RULES, key=lambda other: (other.mlt != rules.mlt, other.grammar.tail != "none", other != rules))
    for other in family:
        for confidence in (other.mlt, not other.mlt):
            candidate = replace(other.grammar, confidence=confidence)
            takes_anything = candidate.numbers == 4 and candidate.tail == "text" and grammar.numbers == 8
            if (
                candidate == grammar
                or takes_anything
                or (candidate.tail != "none" and not _have_words(candidate, lines))
            ):
                continue
            if all(candidate.match(line.replace("\r", "")) for _, _, line in lines):
                switch = "" if confidence == other.mlt else f":confidences={str(confidence).lower()}"
                return f"All the lines fit {other.name}{switch}. If {rules.name} is meant, add or remove that field."
    return ""


def _have_words(grammar: Grammar, lines: list[tuple[str, int, str]]) -> bool:
    """Anything passes for a text, so a line-up of mere numbers is no evidence for a task with texts."""
    tails = [match["tail"].strip() for _, _, line in lines[:50] if (match := grammar.match(line.replace("\r", "")))]
    return all(tail in SCRIPTS for tail in tails) if grammar.tail == "script" else any(t[:1].isalpha() for t in tails)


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
    columns = [0, 1, 4, 5] if grammar.numbers == 4 else range(8)
    rows = plain_numbers(regions.shapes.xy.reshape(-1, 8)[:, columns])
    tails = regions.text
    if grammar.tail == "script":
        spelled = {script.lower(): script for script in SCRIPTS}
        tails = Texts.of([spelled.get(script.lower(), script) for script in regions.script])
    elif grammar.tail == "text" and not rules.mlt:  # what a reader has unquoted, the portal would unquote again
        tails = Texts.of([quote(t) if kept == UNQUOTED else t for t, kept in zip(tails, regions.extra, strict=True)])
    for row, confidence, tail in zip(rows, regions.confidence.tolist(), tails, strict=True):
        row += ([fixed_point(confidence)] if options.confidences else []) + ([] if tail is None else [tail])
    for key, group in zip(labels.pictures.id, labels.grouped(rows), strict=True):
        out.write(_entry_name(key), "".join(",".join(map(str, row)) + "\r\n" for row in group))


def _task(rules: Rules, summary: str) -> Task:
    points = "38,43,920,215" if rules.grammar.numbers == 4 else "38,43,920,43,920,215,38,215"
    tail = {"none": "", "text": ",EXIT", "script": ",Latin"}[rules.grammar.tail]
    return Task(
        name=rules.name,
        summary=f"{summary}: a zip of {_entry_name(rules.key('1'))}, ...",
        example=points + ",0.95" * rules.mlt + tail,
        verified="read in a public port of the script" if rules.mlt else "verdicts of public copies of the script",
        options=MltOptions if rules.mlt else ZipOptions,
        suffix=".zip",
        key=rules.key,
        check=partial(_check, rules),
        pack=partial(_pack, rules),
    )


_RULES = {
    Rules("ic13-localization", Grammar(4, False, "none")): "IC13 Task 2.1",
    Rules("ic13-e2e", Grammar(4, False, "text")): "IC13 Task 2.4",
    Rules("ic15-localization", Grammar(8, False, "none")): "IC15 Task 4.1",
    Rules("ic15-e2e", Grammar(8, False, "text")): "IC15 Task 4.4",
    Rules("mlt-detection", Grammar(8, True, "none"), mlt=True, winding="warning"): "MLT Task 1",
    Rules("mlt-joint", Grammar(8, True, "script"), mlt=True): "MLT Task 3",
    Rules("mlt-e2e", Grammar(8, True, "text"), mlt=True): "MLT Task 4",
}
TASKS = [_task(rules, summary) for rules, summary in _RULES.items()]
