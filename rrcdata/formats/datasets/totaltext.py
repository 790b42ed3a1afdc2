"""Total-Text: MATLAB cell arrays, and text files that Python 2 printed from them."""

import io
import re
import warnings

import numpy as np

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import prefixed
from rrcdata.core.optional import require
from rrcdata.core.transcriptions import DONT_CARE
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import PictureDocuments
from rrcdata.formats.parsing.marks import with_marks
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


def _fits(preview: FilePreview) -> bool:
    if preview.name.lower().endswith(".mat"):
        return True
    return any(map(_START.match, preview.lines[:3])) or (not preview.lines and "poly_gt_" in preview.name)


def _string(literal: str | None) -> str | None:
    """The value of a Python 2 string literal. It is parsed here, never evaluated."""
    if literal is None:
        return None
    text = _ESCAPE.sub(lambda m: chr(int(m[1][1:], 16)) if len(m[1]) > 1 else _NAMED.get(m[1], m[0]), literal[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16")  # narrow builds printed surrogate pairs


def _add(builder: Builder, xs: object, ys: object, text: str | None, orientation: str | None, line: int = 0) -> None:
    points = np.stack([np.asarray(values, np.float64).ravel() for values in (xs, ys)], axis=1)
    kept = {"ornt": orientation} if orientation not in (None, "#" if text in MARKS else None) else None
    builder.region(points.ravel(), text=text, extra=extra.pack(NAME, kept), line=line)


def _read_text(preview: FilePreview, builder: Builder, log: Log) -> None:
    records: list[tuple[int, list[str]]] = []
    for number, line in data_lines(
        preview.source.lines(preview.name), preview.where, log, lambda line: ":" not in line
    ):
        if _START.match(line) or not records:
            records.append((number, []))
        records[-1][1].append(line)  # NumPy wrapped long rows of numbers
    for number, lines in records:
        try:
            match = _RECORD.fullmatch(" ".join(lines))
            if match is None:
                raise ValueError
            xs, ys = (match[i].replace(",", " ").split() for i in (1, 2))
            _add(builder, xs, ys, _string(match[4]), _string(match[3]), number)
        except ValueError:
            cause = "the record is not x: [[...]], y: [[...]], ornt: [...], transcriptions: [...] with as many x as y"
            bad_line(log, preview.where, number, lines[0], cause)


def _read_matlab(preview: FilePreview, builder: Builder, log: Log) -> None:
    loadmat, data = require("scipy.io", "mat").loadmat, preview.source.read(preview.name)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            variables = loadmat(io.BytesIO(data), variable_names=["polygt", "gt"])
        rows = list(variables["polygt" if "polygt" in variables else "gt"])
    except Exception as error:  # SciPy raises a dozen kinds for a damaged file
        cause = "the file is not a MATLAB 5 file with the cell array polygt"
        raise refusal("bad-file", Place(preview.where, detail=repr(error)), cause=cause) from None
    for i, row in enumerate(rows):
        try:
            text, orientation = (str(cell.ravel()[0]) if cell.size else None for cell in (row[4], row[5]))
            _add(builder, row[1], row[3], text, orientation)
        except (ValueError, IndexError, TypeError, AttributeError):
            log.add(
                "bad-record", Place(preview.where, region=i), cause="the row is not x:, xs, y:, ys, text, orientation"
            )


def _read_picture(preview: FilePreview, picture_id: str, builder: Builder, log: Log) -> None:
    builder.picture(picture_id, file=preview.where)
    (_read_matlab if preview.name.lower().endswith(".mat") else _read_text)(preview, builder, log)


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    files = PictureDocuments(request, (".txt", ".mat"), lambda preview: _fits(preview) or not preview.lines)
    return Reading(files.wheres, (with_marks(batch, log, MARKS) for batch in files.batches(_read_picture, log)))


def _write(batches: Spool, out: Output, options: FormatOptions) -> None:
    labels = batches.whole()
    regions, lines = labels.regions, []
    for flat, text, ignore, kept in zip(
        regions.shapes.flat(), regions.text, regions.ignore, regions.extra, strict=True
    ):
        strings = extra.unpack(NAME, kept).get("ornt", "#" if ignore else None), "#" if ignore else text
        orientation, text = ("" if value is None else f"u{value!a}" for value in strings)
        xs, ys = (" ".join(map(str, flat[axis::2])) for axis in (0, 1))
        lines.append(f"x: [[{xs}]], y: [[{ys}]], ornt: [{orientation}], transcriptions: [{text}]")
    for name, group in zip(labels.pictures.id, labels.grouped(lines), strict=True):
        out.lines(prefixed(name, "poly_gt_") + ".txt", group)


TOTAL_TEXT = Format(
    name=NAME,
    summary="Total-Text's .txt; reads its .mat too (extra: mat)",
    verified="released .mat files; the .txt from parsers",
    options=FormatOptions,
    suffixes=(".txt", ".mat"),
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
    write=_write,
    holds=Holds(marks=MARKS, extra=(NAME,)),
)
