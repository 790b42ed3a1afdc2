"""CSV and TSV with a header. A row is a crop or, if it has a box, a region of a scene."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile

from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.core.ids import PICTURE_SUFFIX, base_name, id_of
from rrcdata.core.labels import Kind, Labels
from rrcdata.core.transcriptions import is_quoted
from rrcdata.formats.contract import COMMON_SUFFIX_FIT, NO_FIT, SPECIFIC_FIT, Format, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.generic import table_names as names
from rrcdata.formats.generic import table_writer
from rrcdata.formats.generic.table_columns import Columns, Outline, TableOptions, assign, usual_outline
from rrcdata.formats.generic.table_rows import Entry, entries, rows_of, uses_quotes
from rrcdata.formats.parsing.crop_lists import file_name_of, is_picture_name, is_rule
from rrcdata.formats.parsing.csv_files import Header, first_rows, headers, report_titles
from rrcdata.formats.parsing.label_files import label_files
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.row_batches import with_role_by_confidence
from rrcdata.formats.parsing.rows import NUMBER, is_csv_quoted
from rrcdata.formats.picture_batches import built_batches

SUFFIXES = (".csv", ".tsv", ".txt")  # the first is the one that is written
_DECIDING_ROWS = 1000
_AFTER_POINTS = {"", "script", *names.ANY_TEXT, *names.FIELDS["confidence"]}
_ESCAPED_QUOTE = re.compile(r'"(?:[^"\\]|\\.)*\\"(?:[^"\\]|\\.)*"')
_OF_OTHER_FORMATS = ("regionshapeattributes", "blocknum")  # VIA's and Tesseract's


def _header(file: FilePreview) -> Header | None:
    """Of the lines above the first with a picture or coordinates, the one with the most usual names."""
    above = takewhile(lambda header: not _is_data(header.names), headers(file))
    candidates = [header for header in above if sum(map(bool, header.names)) > 1]
    if not any(names.is_known(name) for header in candidates for name in header.names):
        candidates.reverse()  # a title stands above the header
    return max(candidates, key=lambda header: sum(map(names.is_known, header.names)), default=None)


def _is_data(cells: Sequence[str]) -> bool:
    if any(re.search(rf"{PICTURE_SUFFIX}\b", cell) for cell in cells):
        return True
    return sum(re.fullmatch(NUMBER, cell) is not None for cell in cells) > 1


def _own_header(file: FilePreview) -> Header | None:
    """The header, if the file is a table."""
    header = None if file.is_json or file.xml_root else _header(file)
    return header if header and _is_table(file, header) else None


def _fits(file: FilePreview) -> bool:
    return _own_header(file) is not None


def _is_table(file: FilePreview, header: Header) -> bool:
    if _is_another_formats(file, header):
        return False
    rows = first_rows(file, header)
    if rows and 2 * sum(len(cells) > 1 for cells in rows) <= len(rows):
        return False
    keys = list(map(names.key, header.names))
    outline = usual_outline(keys)
    with_pictures = sum(any(map(is_picture_name, cells)) for cells in rows)
    if 2 * with_pictures > len(rows):
        return not _are_icdar_words(file, header)
    if outline:
        return not _are_lines_of_points(keys, outline)
    return not set(keys).isdisjoint(names.IMAGE + names.CROP_ID) and not set(keys).isdisjoint(names.TEXT)


def _is_another_formats(file: FilePreview, header: Header) -> bool:
    if base_name(file.name).lower() == "metadata.csv" and "file_name" in header.names:
        return True
    is_clovaai_log = header.separator == "\t" and is_rule(file.lines[0])
    return is_clovaai_log or any(names.key(name) in _OF_OTHER_FORMATS for name in header.names)


def _are_lines_of_points(keys: list[str], outline: Outline) -> bool:
    """Whether this is a header above one picture's lines in an ICDAR format."""
    rest = set(keys[len(outline.columns) :])
    return outline.columns == list(range(len(outline.columns))) and rest <= _AFTER_POINTS


def _are_icdar_words(file: FilePreview, header: Header) -> bool:
    """Whether these are lines such as `word_1.png, "text"`, in which a backslash escapes a quote."""
    rows = first_rows(file, replace(header, quoting=False))
    if len(header.names) > 2 or not all(is_picture_name(cells[0]) for cells in rows):
        return False
    rests = [",".join(cells[1:]) for cells in rows]
    if any(_ESCAPED_QUOTE.fullmatch(rest) and not is_csv_quoted(rest) for rest in rests):
        return True
    return all(rest.startswith(' "') and is_quoted(rest) for rest in rests)


def _has_labels(file: FilePreview) -> bool:
    """Whether its header speaks of texts or boxes. Another table may as well list the pictures' cameras."""
    header = _own_header(file)
    keys = map(names.key, header.names if header else ())
    return any(key in names.ANY_TEXT or names.GEOMETRY.fullmatch(key) for key in keys)


def _recognise(previews: Sequence[FilePreview]) -> int:
    if any_file(_fits)(previews) == NO_FIT:
        return NO_FIT
    return any_file(_has_labels, SPECIFIC_FIT)(previews) or COMMON_SUFFIX_FIT


def _read(request: ReadRequest[TableOptions], log: Log) -> Reading:
    previews = map(request.preview, label_files(request.source, SUFFIXES))
    by_names = request.options.text is None and any(map(_has_labels, previews))
    files = documents(request, SUFFIXES, _has_labels if by_names else _fits, log)
    return each_list(request, files, lambda file: with_role_by_confidence(_read_table(file, request, log)), log)


def _read_table(file: FilePreview, request: ReadRequest[TableOptions], log: Log) -> Iterator[Labels]:
    header = _header(file)
    if header is None:
        cause = "the table has no header: a first row of names, set off by commas, semicolons or tabs"
        cure = "Add one, such as image,text or image,xmin,ymin,xmax,ymax,text."
        raise refusal("bad-file", Place(file.where, detail=excerpt(file.head.strip())), cause=cause, cure=cure)
    report_titles(file, header, log)
    header = replace(header, quoting=uses_quotes(file, header))
    first = [cells for _, cells in islice(rows_of(file, header), _DECIDING_ROWS)]
    columns = assign(header.names, first, request.options, file.where, log)
    found = entries(file, header, columns, log, guarded=request.options.guard and header.quoting)
    batches = [_scenes(found, columns, file)] if columns.outline else _crops(found, file, request)
    return (with_marks(labels, log) for labels in batches)


def _crops(found: Iterable[Entry], file: FilePreview, request: ReadRequest[TableOptions]) -> Iterator[Labels]:
    def add(entry: Entry, builder: Builder) -> None:
        _add_picture(builder, entry, file, "word")
        builder.region(**entry.region)

    return built_batches(request, found, add)


def _scenes(found: Iterable[Entry], columns: Columns, file: FilePreview) -> Labels:
    """A picture's rows need not stand together, so the table is held whole."""
    builder = Builder()
    positions: dict[tuple[object, ...], int] = {}
    if columns.image is None:
        builder.picture(id_of(base_name(file.name)), file=file.where)
    owner = []
    for entry in found:
        # Rows that disagree on a picture's size or split are of two pictures, whose ids then collide.
        identity = (entry.name, *entry.picture.values()) if entry.name else ()
        position = positions.setdefault(identity, len(positions))
        if position == builder.pictures:
            _add_picture(builder, entry, file, "scene")
        if entry.points:
            builder.region(entry.points, line=entry.line, **entry.region)
            owner.append(position)
    return builder.build(owner=owner)


def _add_picture(builder: Builder, entry: Entry, file: FilePreview, kind: Kind) -> None:
    file_name = file_name_of(entry.name)
    builder.picture(
        id_of(entry.name), file_name=file_name, kind=kind, file=file.where, line=entry.line, **entry.picture
    )


TABLE = Format(
    name=names.NAME,
    summary="CSV or TSV with a header, and a row for each crop or each region",
    verified="pandas and Python's csv, which load the export; no released file",
    options=TableOptions,
    suffixes=SUFFIXES,
    file="labels.csv",
    folder=True,
    recognise=_recognise,
    read=_read,
    write=table_writer.write,
    holds=table_writer.holds,
)
