"""ReCTS detection and end-to-end: one text file, where a line with a picture's name heads its detections."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from rrcdata.core.builder import Builder
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.ids import base_name, id_of, last_number, stem
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.core.shapes import Shapes
from rrcdata.files.source import Source
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Holds
from rrcdata.formats.icdar.lines import LINE_BREAKS
from rrcdata.formats.parsing.fields import ends_in_confidences, split_last_number
from rrcdata.formats.parsing.rows import bad_line, is_blank, split_row
from rrcdata.submissions.portal_line import Grammar
from rrcdata.submissions.task import (
    Task,
    check_answers,
    check_outlines,
    check_pictures,
    fit,
    portal_lines,
    single_file,
)

_NAME = re.compile(r"[^,]+\.jpg\s*", re.IGNORECASE)


def _check(grammar: Grammar, path: Path, known: list[str] | None, options: Options, log: Log) -> None:
    where, data = single_file(path, "one text file", log)
    spelled = {last_number(key): key for key in known or ()}  # which form of the names the portal takes is not known
    given: dict[str, Place] = {}
    corners, places, texts = [], [], []
    for number, raw in portal_lines(where, data, log):
        line = raw.replace("\r", "")
        place = Place(where, number, detail=excerpt(line))
        if _NAME.fullmatch(line):
            key = spelled.get(last_number(line), stem(line.strip()))
            if key in given:
                log.add("unverified-rule", place, cause="the picture is named a second time", cure="Name it once.")
            given[key] = place
        elif not given:
            log.add("rejected-line", place, cause="no line with a picture's name comes before this one")
        elif match := grammar.match(line):
            corners.append(list(map(float, match.groups()[:8])))
            places.append(Place(where, number))
            texts.append(match.groupdict().get("tail", ""))
        else:
            other = "rects-detection" if grammar.tail == "text" else "rects-e2e"
            for cause in grammar.faults(raw):
                log.add(
                    "rejected-line", place, cause=cause, cure=f"Is {other} meant?" if "transcription" in cause else None
                )
    check_pictures(given, known, log)
    if grammar.tail == "text":
        check_answers(texts, places, log)
    shapes = Shapes.uniform(np.clip(np.array(corners), -1e100, 1e100).reshape(-1, 4, 2))
    check_outlines(shapes, places.__getitem__, log, winding="warning")


def _read(path: Path, encoding: str | None, log: Log) -> Labels | None:
    """A result file of these tasks, read kindly; None for any other source."""
    source = Source(path, encoding)
    if not source.is_file or not _NAME.fullmatch(source.head(path.name, 4096).strip().partition("\n")[0]):
        return None
    builder = Builder()
    for number, line in enumerate(source.lines(path.name), 1):
        if _NAME.fullmatch(line):
            builder.picture(id_of(line.strip()), file=str(path), line=number)
        elif len((row := split_row(line, 8)).numbers) == 8:
            builder.region(map(float, row.numbers), text=row.rest, line=number)
        elif not is_blank(line):
            bad_line(log, str(path), number, line, "the line is neither a picture's name nor eight numbers")
    labels = builder.build("results")
    texts = [text or "" for text in labels.regions.text]
    if not ends_in_confidences(texts, [","] * len(texts), "results"):
        return labels
    log.add("fields-inferred", cause="the lines were read as fields=text+confidence", cure="")
    pairs = [split_last_number(text, ",") or (text, np.nan) for text in texts]
    return labels.with_regions(text=Texts.of([text for text, _ in pairs]), confidence=np.array([c for _, c in pairs]))


def _pack(name: str, grammar: Grammar, labels: Labels, out: Output, options: Options) -> None:
    holds = Holds(
        shape="quad",
        integers=True,
        text="required" if grammar.tail == "text" else "no",
        forbidden=LINE_BREAKS,
        marks=(),
        ignore="no",
    )
    labels = fit(labels, holds, name, out.log)
    rows = zip(labels.regions.shapes.flat(), labels.regions.text, strict=True)
    lines = [",".join(map(str, flat if text is None else [*flat, text])) for flat, text in rows]
    blocks = ([f"{key}.jpg", *group] for key, group in zip(labels.pictures.id, labels.grouped(lines), strict=True))
    out.write(out.main, "".join(line + "\r\n" for block in blocks for line in block))


TASKS = [
    Task(
        name=name,
        summary=f"{summary}: one text file, each picture's name on a line before its detections",
        example="38,43,920,43,920,215,38,215" + ",出口" * (grammar.tail == "text"),
        verified="read in participants' writers; the form of the names and the winding are unverified",
        suffix=".txt",
        key=base_name,
        check=partial(_check, grammar),
        pack=partial(_pack, name, grammar),
        read=_read,
    )
    for name, summary, grammar in [
        ("rects-detection", "ReCTS Task 3", Grammar(8, False, "none")),
        ("rects-e2e", "ReCTS Task 4", Grammar(8, False, "text")),
    ]
]
