"""ReCTS result files, where a line with a picture's name heads its detections. Only predictions come in this form."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from rrcdata.core.builder import Builder
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.ids import id_of
from rrcdata.core.integrity import check_integrity
from rrcdata.core.labels import Labels
from rrcdata.files.source import Source
from rrcdata.formats.parsing.field_inference import ends_in_confidences
from rrcdata.formats.parsing.fields import split_last_number
from rrcdata.formats.parsing.line_grammar import continues_outline
from rrcdata.formats.parsing.rows import bad_line, is_blank, split_row

NAME_LINE = re.compile(r"[^,]+\.jpg\s*", re.IGNORECASE)


def read_rects_results(path: Path, encoding: str | None, log: Log) -> Labels | None:
    """Read such a file, however its numbers are spelled. Any other source gives None."""
    source = Source(path, encoding)
    if not source.is_file or not _fits(source.head(path.name, 4096).strip().splitlines()):
        return None
    builder = Builder()
    for number, line in enumerate(source.lines(path.name), 1):
        if NAME_LINE.fullmatch(line):
            builder.picture(id_of(line.strip()), file=str(path), line=number)
            continue
        row = split_row(line, _coordinates_in(line))
        if len(row.numbers) >= 8:
            builder.region(map(float, row.numbers), text=row.rest, line=number)
        elif not is_blank(line):
            bad_line(log, str(path), number, line, "the line is neither a picture's name nor eight numbers")
    labels = check_integrity(_with_confidences_split_off(builder.build("results"), log), log)
    log.check()
    return replace(labels, format="rects", sources=(str(path),))


def _fits(head: list[str]) -> bool:
    """A list of crops may start with a bare name too, or end every line in one."""
    if not head or not NAME_LINE.fullmatch(head[0]):
        return False
    only_names = all(NAME_LINE.fullmatch(line) and len(line.split()) == 1 for line in head[:50])
    return only_names or has_name_and_detections(head)


def has_name_and_detections(head: list[str]) -> bool:
    """Whether a file's first lines are a picture's name and then at least one detection."""
    if not head or not NAME_LINE.fullmatch(head[0]):
        return False
    return any(len(split_row(line, 8).numbers) == 8 for line in head)


def _coordinates_in(line: str) -> int:
    """The tasks take four points, but a model of curved text gives more."""
    whole = split_row(line)
    curved = len(whole.numbers) >= 10 and continues_outline(whole)
    return len(whole.numbers) // 2 * 2 if curved else 8


def _with_confidences_split_off(labels: Labels, log: Log) -> Labels:
    texts = labels.regions.text.or_else("").tolist()
    if not ends_in_confidences(texts, [","] * len(texts), "results"):
        return labels
    log.add("fields-inferred", cause="the lines were read as fields=text+confidence", cure="")
    pairs = [split_last_number(text, ",") or (text, np.nan) for text in texts]
    words, confidences = zip(*pairs, strict=True)
    return labels.with_regions(text=Texts.of(words), confidence=np.array(confidences))
