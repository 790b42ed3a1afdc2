"""Which column of a table holds what: by the options, then by its name, and then by what is in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

from pydantic import Field

from rrcdata.core.findings import Log, Place, misuse, refusal
from rrcdata.core.ids import base_name, is_absolute
from rrcdata.formats.generic import table_names as names
from rrcdata.formats.generic.table_free_columns import FreeColumns
from rrcdata.formats.generic.table_names import Layout, key
from rrcdata.formats.generic.table_texts import text_column
from rrcdata.formats.layout import LayoutOptions
from rrcdata.formats.parsing.crop_lists import is_picture_name

NONE = "none"


class TableOptions(LayoutOptions):
    image: str | None = Field(None, description="The column with the pictures' names; none if all is one picture's.")
    text: str | None = Field(None, description="The column with the texts, or none.")
    confidence: str | None = Field(None, description="The column with the confidences, or none.")
    corners: str | None = Field(None, description="The columns of left, top, right and bottom, joined by +.")
    xywh: str | None = Field(None, description="The columns of left, top, width and height, joined by +.")
    points: str | None = Field(None, description="The columns of an outline, joined by +; none if the rows are crops.")
    guard: bool = Field(True, description="An apostrophe stands before a cell that a spreadsheet would run.")

    @property
    def outline(self) -> tuple[Layout, list[str]] | None:
        """The layout and the columns that these options name."""
        given = [layout for layout in get_args(Layout) if getattr(self, layout)]
        if len(given) > 1:
            raise misuse("table takes only one of the options corners, xywh and points", "Leave out the others.")
        columns = self.corners or self.xywh or self.points
        if not columns or columns == NONE:
            return None
        return given[0], columns.split("+")


class Outline(NamedTuple):
    layout: Layout
    columns: list[int]


@dataclass(frozen=True)
class Columns:
    image: int | None  # None where the table is one picture's, and named after it
    folder: int | None
    has_extensions: bool  # the pictures' names
    text: int | None
    outline: Outline | None
    fields: dict[str, int]  # by their names in `table_names.FIELDS`
    others: dict[str, int]  # by their own names


def assign(
    header: Sequence[str], rows: Sequence[Sequence[str]], options: TableOptions, where: str, log: Log
) -> Columns:
    """Give each column its job. `rows` are the first of the table."""
    free = FreeColumns(header, rows, where)
    named = _named_by_options(free, options)
    outline = _outline(free, options)
    image = named.pop("image", None) if options.image else _image(free, has_outline=outline is not None)
    has_extensions = image is not None and _names_pictures(free.cells(image))
    folder = _folder(free) if has_extensions else None
    text = named.pop("text", None)
    fields = named | _fields(free, options, outline)
    if options.text is None:
        text = text_column(free, options.role, log, has_outline=outline is not None)
    if text is None and outline is None:
        raise misuse("a table without boxes needs texts", "Name their column with table:text=COLUMN.")
    if image is None and outline is None:
        raise misuse("a table without boxes needs pictures' names", "Name their column with table:image=COLUMN.")
    if image is None and options.image is None:
        _refuse_several_pictures(free)
    return Columns(image, folder, has_extensions, text, outline, fields, _by_distinct_names(free))


def _named_by_options(free: FreeColumns, options: TableOptions) -> dict[str, int]:
    names_given = {"image": options.image, "text": options.text, "confidence": options.confidence}
    return {option: free.claim_named(name) for option, name in names_given.items() if name and name != NONE}


def _outline(free: FreeColumns, options: TableOptions) -> Outline | None:
    if given := options.outline:
        layout, columns = given
        return Outline(layout, list(map(free.claim_named, columns)))
    if options.points == NONE:
        return None
    free_keys = [key(name) if column in free.columns else "" for column, name in enumerate(free.header)]
    outline = usual_outline(free_keys)
    if outline:
        for column in outline.columns:
            free.claim(column)
    _refuse_unread_geometry(free, outline)
    return outline


def usual_outline(keys: Sequence[str]) -> Outline | None:
    numbered = [name for name in keys if names.NUMBERED_POINT.fullmatch(name)]
    if len(numbered) > 8:
        numbered.sort(key=lambda name: (int(name[1:]), name[0]))  # x1, y1, x2, y2, ...
        return Outline("points", list(map(keys.index, numbered)))
    for layout, wanted in names.OUTLINES:
        if set(wanted) <= set(keys):
            return Outline(layout, list(map(keys.index, wanted)))
    return None


def _refuse_unread_geometry(free: FreeColumns, outline: Outline | None) -> None:
    if outline is None:
        unread = [column for column in free.columns if names.GEOMETRY.fullmatch(free.name(column))]
    elif outline.layout == "points":
        unread = []
    else:
        unread = [column for column in free.called(names.ANGLE) if not _are_zeros(free.cells(column))]
    if unread:
        cause = f"nothing says how these columns make an outline: {free.listing(unread)}"
        cure = (
            "Name the columns of an upright box, as in --from table:xywh=bbox or table:corners=A+B+C+D, "
            "or those of its points with points=. If the rows are crops, use points=none."
        )
        raise refusal("ambiguous-format", Place(free.where), cause=cause, cure=cure)


def _are_zeros(cells: list[str]) -> bool:
    return not any(cell.strip("0.,") for cell in cells)


def _image(free: FreeColumns, *, has_outline: bool) -> int | None:
    called = free.called(names.IMAGE)
    texts = free.called(names.TEXT)
    filled = [column for column in free.columns if column not in texts and _names_pictures(free.cells(column))]
    fitting = [column for column in called if column in filled] or filled or called
    if not fitting and has_outline:
        return None
    fitting = fitting or free.called(names.CROP_ID)
    if len(fitting) > 1 and _name_the_same_pictures([free.cells(column) for column in fitting]):
        return free.claim(max(fitting, key=lambda column: _folders(free.cells(column))))
    if len(fitting) != 1:
        raise free.unclear("image", "the pictures' names", fitting or free.columns)
    return free.claim(fitting[0])


def _refuse_several_pictures(free: FreeColumns) -> None:
    """Without a column of pictures all the boxes are one picture's, so no other column may be able to part them."""
    parting = [column for column in free.columns if _could_name_pictures(free.name(column), free.cells(column))]
    if parting:
        hint = " If all the boxes are one picture's, use image=none."
        raise free.unclear("image", "the pictures' names", parting, hint)


def _could_name_pictures(name: str, cells: list[str]) -> bool:
    distinct = len(set(cells))
    numbers_rows = distinct == len(cells) and all(map(str.isdecimal, cells))
    return distinct > 1 and not numbers_rows and name not in names.NO_PICTURE


def _names_pictures(cells: list[str]) -> bool:
    return 2 * sum(map(is_picture_name, cells)) >= len(cells) > 0


def _name_the_same_pictures(columns: list[list[str]]) -> bool:
    return len({tuple(base_name(cell.replace("\\", "/")) for cell in cells) for cells in columns}) == 1


def _folders(paths: list[str]) -> int:
    """How much some paths say of where their pictures lie. An absolute one is of another machine."""
    return sum(-1 if is_absolute(path) else path.count("/") + path.count("\\") for path in paths)


def _folder(free: FreeColumns) -> int | None:
    """Where folder and name have a column each, the name alone would make one picture of two."""
    for column in free.called(names.FOLDER):
        if not any(map(is_picture_name, free.cells(column))):
            return free.claim(column)
    return None


def _fields(free: FreeColumns, options: TableOptions, outline: Outline | None) -> dict[str, int]:
    fields = {}
    for field, keys in names.FIELDS.items():
        fitting = free.called(keys)
        if field == "confidence" and options.confidence:
            continue
        if field == "confidence" and len(fitting) > 1:
            raise free.unclear(field, "the confidences", fitting)
        if fitting and not (outline and _is_size_of_box(free, fitting[0], outline)):
            fields[field] = free.claim(fitting[0])
    return fields


def _is_size_of_box(free: FreeColumns, column: int, outline: Outline) -> bool:
    """Beside corners, `width` is usually the picture's. It is the box's if it is their difference in every row."""
    axis = {"width": 0, "height": 1}.get(free.name(column))
    if axis is None or len(outline.columns) < 4 or outline.layout == "xywh":
        return False
    try:
        sizes = _numbers(free.cells(column))
        edges = [_numbers(free.cells(edge)) for edge in outline.columns[axis::2]]
    except ValueError:
        return False
    spans = [max(row) - min(row) for row in zip(*edges, strict=False)]
    return all(abs(size - span) <= 1 for size, span in zip(sizes, spans, strict=False))


def _numbers(cells: list[str]) -> list[float]:
    return [float(cell.replace(",", ".")) for cell in cells]


def _by_distinct_names(free: FreeColumns) -> dict[str, int]:
    others: dict[str, int] = {}
    for column in free.columns:
        name = free.header[column]
        others[f"{name} {column + 1}" if name in others else name] = column
    return others
