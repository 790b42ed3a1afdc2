"""ic13, ic15, mlt and polygons: a text file per picture, with points and then fields on each line."""

from collections.abc import Sequence
from functools import partial

from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import GENERAL_FIT, NO_FIT, OWN_SUFFIX_FIT, Format
from rrcdata.formats.icdar.line_family import family_member
from rrcdata.formats.icdar.line_manifest import NAME, claims_on
from rrcdata.formats.icdar.line_options import LineOptions
from rrcdata.formats.icdar.line_read_back import secure_reading
from rrcdata.formats.icdar.line_reader import read_lines
from rrcdata.formats.icdar.line_syntax import OUTLINES, QUADS, RECTANGLES, SCRIPTED_QUADS, Syntax
from rrcdata.formats.icdar.line_writer import holds, write_files
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES


def _recognise(name: str, previews: Sequence[FilePreview]) -> int:
    if manifest := claims_on(previews[0].source).settled:
        return OWN_SUFFIX_FIT if name == manifest.syntax.name else NO_FIT
    return GENERAL_FIT if name in family_member(previews) else NO_FIT


def _write(syntax: Syntax, batches: Spool, out: Output, options: LineOptions) -> None:
    write_files(syntax, batches, out, options)
    secure_reading(syntax, batches, out, options)


def _member(syntax: Syntax, summary: str, verified: str) -> Format[LineOptions]:
    return Format(
        name=syntax.name,
        summary=summary,
        verified=verified,
        options=syntax.options,
        suffixes=TEXT_SUFFIXES,
        recognise=partial(_recognise, syntax.name),
        read=partial(read_lines, syntax),
        write=partial(_write, syntax),
        holds=partial(holds, syntax),
        is_stated=lambda source: claims_on(source).settled is not None,
        beside=(NAME,),
    )


IC13 = _member(
    RECTANGLES,
    "Boxes of ICDAR 2011 and 2013, also for born-digital pictures: left, top, right, bottom and a text",
    "released files",
)
IC15 = _member(QUADS, "Quadrilaterals of ICDAR 2015 and SROIE: four corners and a text", "released files")
MLT = _member(
    SCRIPTED_QUADS,
    "Quadrilaterals of MLT 2017 and 2019: four corners, a script such as Latin, and a text",
    "only a third party's altered copy of the labels",
)
POLYGONS = _member(
    OUTLINES, "Outlines of any number of points, as in the zips for scoring Total-Text and CTW1500", "released files"
)
