"""The table of formats. A new format is one module, one line here and one fixture."""

from typing import Any

from rrcdata.core.names import look_up, parse_options
from rrcdata.formats import (
    bezier,
    coco,
    cocotext,
    ctw1500,
    cvat,
    doctr,
    huggingface,
    ic13_chars,
    labelme,
    labelstudio,
    lines,
    lmdb_words,
    lsvt,
    mmocr,
    paddle,
    parquet,
    rects,
    tagsets,
    td500,
    totaltext,
    video,
    word_list,
    words,
    yolo,
)
from rrcdata.formats.base import Format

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
