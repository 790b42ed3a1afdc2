"""The table of formats. A new format is one module, one line here and one fixture."""

from typing import Any

from rrcdata.core.options import look_up, parse_options
from rrcdata.formats.coco import bezier, cocotext
from rrcdata.formats.coco import plain as coco
from rrcdata.formats.contract import Format
from rrcdata.formats.datasets import ctw1500, td500, totaltext
from rrcdata.formats.generic import parquet
from rrcdata.formats.icdar import ic13_chars, lines, lsvt, rects, tagsets, video, words
from rrcdata.formats.labelling import cvat, labelme, labelstudio
from rrcdata.formats.trainers import doctr, huggingface, mmocr, paddle, word_list, yolo
from rrcdata.formats.trainers import lmdb as lmdb_words

GROUPS: dict[str, list[Format[Any]]] = {
    "Core formats": [
        parquet.PARQUET,
        lines.IC13,
        lines.IC15,
        lines.MLT,
        lines.POLYGONS,
        lsvt.LSVT,
        words.WORDS,
        coco.COCO,
    ],
    "Benchmarks": [
        tagsets.IC03,
        tagsets.SVT,
        ic13_chars.IC13_CHARS,
        video.VIDEO,
        lsvt.ART,
        rects.RECTS,
        cocotext.COCO_TEXT,
        totaltext.TOTAL_TEXT,
        td500.TD500,
        ctw1500.CTW1500,
    ],
    "Trainers and labelling programs": [
        paddle.PADDLE,
        word_list.WORD_LIST,
        mmocr.MMOCR,
        doctr.DOCTR,
        lmdb_words.LMDB,
        huggingface.HF,
        bezier.BEZIER,
        yolo.YOLO,
        labelme.LABELME,
        labelstudio.LABEL_STUDIO,
        cvat.CVAT,
    ],
}
FORMATS = {format.name: format for group in GROUPS.values() for format in group}


def resolve(spec: str) -> tuple[Format[Any], Any]:
    """The format and the options that `NAME:key=value,...` names."""
    format = look_up(spec, FORMATS, "format")
    return format, parse_options(spec, format.options)
