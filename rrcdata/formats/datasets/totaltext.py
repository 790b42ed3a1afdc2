"""Total-Text: MATLAB cell arrays, and text files that Python 2 printed from them."""

import re
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import prefixed
from rrcdata.core.labels import Labels
from rrcdata.core.transcriptions import DONT_CARE
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import PictureDocuments
from rrcdata.formats.parsing import mat_files
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.mat_elements import CELLS, Header
from rrcdata.formats.parsing.picture_texts import label_stems
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import bad_line, data_lines

NAME = "totaltext"
MARKS = ("#", DONT_CARE)
_START = re.compile(r"\s*x:\s*\[", re.IGNORECASE)
_LITERAL = r"""\[\s*(?:[ub]?('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"))?\s*\]"""
_RECORD = re.compile(
    rf"\s*x:\s*\[\[([^\]]*)\]\],\s*y:\s*\[\[([^\]]*)\]\],\s*ornt:\s*{_LITERAL},\s*transcriptions:\s*{_LITERAL}\s*",
    re.IGNORECASE,
)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)")
_NAMED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"'}


class _Record(NamedTuple):
    number: int  # of its first line
    lines: list[str]  # NumPy wrapped long rows of numbers


def _fits(preview: FilePreview) -> bool:
    if mat_files.is_matlab(preview):
        return _cell_array(mat_files.first_variables(preview)) is not None
    return any(map(_START.match, preview.lines[:3])) or (not preview.lines and "poly_gt_" in preview.name)


def _string(literal: str | None) -> str | None:
    """The value of a Python 2 string literal. It is parsed here, never evaluated."""
    if literal is None:
        return None
    text = _ESCAPE.sub(_unescaped, literal[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16")  # narrow builds printed surrogate pairs


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _NAMED.get(code, escape[0])


def _add_region(
    builder: Builder, xs: object, ys: object, text: str | None, orientation: str | None, line: int = 0
) -> None:
    points = np.stack([np.asarray(values, np.float64).ravel() for values in (xs, ys)], axis=1)
    # The authors' scripts take the orientation # for do-not-care, and other programs the text.
    ignore = orientation is not None and orientation.strip() == "#"
    kept = None if orientation is None or ignore else {"ornt": orientation}
    builder.region(points.ravel(), text=text, ignore=ignore, extra=extra.pack(NAME, kept), line=line)


def _read_text(preview: FilePreview, builder: Builder, log: Log) -> None:
    for record in _records(preview, log):
        try:
            _add_record(builder, record)
        except ValueError:
            cause = "the record is not x: [[...]], y: [[...]], ornt: [...], transcriptions: [...] with as many x as y"
            bad_line(log, preview.where, record.number, record.lines[0], cause)


def _records(preview: FilePreview, log: Log) -> list[_Record]:
    records: list[_Record] = []
    lines = preview.source.lines(preview.name)
    for number, line in data_lines(lines, preview.where, log, is_title=lambda line: ":" not in line):
        if _START.match(line) or not records:
            records.append(_Record(number, []))
        records[-1].lines.append(line)
    return records


def _add_record(builder: Builder, record: _Record) -> None:
    match = _RECORD.fullmatch(" ".join(record.lines))
    if match is None:
        raise ValueError
    xs, ys, orientation, text = match.groups()
    _add_region(builder, _cells(xs), _cells(ys), _string(text), _string(orientation), record.number)


def _cells(numbers: str) -> list[str]:
    return numbers.replace(",", " ").split()


def _read_matlab(preview: FilePreview, builder: Builder, log: Log) -> None:
    for i, row in enumerate(_matlab_rows(preview)):
        try:
            _add_region(builder, xs=row[1], ys=row[3], text=_matlab_string(row[4]), orientation=_matlab_string(row[5]))
        except (ValueError, IndexError, TypeError, AttributeError):
            cause = "the row is not x:, xs, y:, ys, text, orientation"
            log.add("bad-record", Place(preview.where, region=i), cause=cause)


def _matlab_rows(preview: FilePreview) -> list[Any]:
    with mat_files.opened(preview) as file:
        name = _cell_array(file.variables)
        if name is None:
            raise file.refusal("bad-file", "the file lacks Total-Text's cell array polygt")
        return list(file.load(name))


def _cell_array(variables: dict[str, Header]) -> str | None:
    """The name of the labels' array. The first edition has gt, as other files do. Without text, it may be []."""
    for name in ("polygt", "gt"):
        header = variables.get(name)
        if header is None:
            continue
        has_rows = header.kind == CELLS and (name == "polygt" or header.shape[1:] == (6,))
        if has_rows or 0 in header.shape:
            return name
    return None


def _matlab_string(cell: Any) -> str | None:
    return str(cell.ravel()[0]) if cell.size else None


def _read_picture(preview: FilePreview, picture_id: str, builder: Builder, log: Log) -> None:
    builder.picture(picture_id, file=preview.where)
    if mat_files.is_matlab(preview):
        _read_matlab(preview, builder, log)
    else:
        _read_text(preview, builder, log)


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    files = PictureDocuments(request, (".txt", ".mat"), lambda preview: _fits(preview) or not preview.lines)
    return Reading(files.wheres, (_with_both_marks(batch, log) for batch in files.batches(_read_picture, log)))


def _with_both_marks(labels: Labels, log: Log) -> Labels:
    labels = with_marks(labels, log, MARKS)
    regions = labels.regions
    has_words = regions.text.lengths() > 0
    has_orientation = regions.extra.present
    cause = "only one of the orientation and the text is #"
    labels.flag_regions(log, "marks-disagree", regions.ignore & (has_words | has_orientation), cause=cause)
    return labels


def _write(batches: Spool, out: Output, options: FormatOptions) -> None:
    for labels in batches:
        regions = labels.regions
        lines = list(map(_line, regions.shapes.flat(), regions.text, regions.ignore, regions.extra))
        for name, own in zip(label_stems(labels, NAME), labels.grouped(lines), strict=True):
            out.lines(prefixed(name, "poly_gt_") + ".txt", own)


def _line(flat_points: list[float], text: str | None, ignore: bool, kept: str | None) -> str:
    xs = " ".join(map(str, flat_points[0::2]))
    ys = " ".join(map(str, flat_points[1::2]))
    orientation = _literal(extra.unpack(NAME, kept).get("ornt", "#" if ignore else None))
    transcription = _literal("#" if ignore else text)
    return f"x: [[{xs}]], y: [[{ys}]], ornt: [{orientation}], transcriptions: [{transcription}]"


def _literal(text: str | None) -> str:
    """As Python 2 printed it."""
    return "" if text is None else f"u{text!a}"


TOTAL_TEXT = Format(
    name=NAME,
    summary="Total-Text's .txt files; its .mat files are read too, with the extra `mat`",
    verified="released .mat files; for .txt files, only other programs that read them",
    options=FormatOptions,
    suffixes=(".txt", ".mat"),
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
    write=_write,
    holds=Holds(marks=MARKS, extra=(NAME,)),
)
