"""Which column of a table holds the texts, where no option says."""

from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.labels import Role
from rrcdata.formats.generic import table_names as names
from rrcdata.formats.generic.table_free_columns import FreeColumns

_MANY_BOXES = 10
_OFTEN = 0.1  # the share of the rows in which a truth and even a poor model's answers agree


def text_column(free: FreeColumns, role: Role | None, log: Log, *, has_outline: bool) -> int | None:
    fitting = _called_text(free, role, has_outline=has_outline)
    if len(fitting) == 1:
        if has_outline:
            _report_one_label(free, fitting[0], log)
        return free.claim(fitting[0])
    or_none = " If there are no texts, use text=none." if has_outline else ""
    if fitting:
        raise free.unclear("text", "the texts", fitting, or_none)
    possible = [column for column in free.columns if _could_be_text(free, column, has_outline=has_outline)]
    if has_outline and not possible:
        return None
    besides_counters = set(free.columns) - set(free.called(names.COUNTER))
    if has_outline or len(possible) != 1 or len(besides_counters) > 1:
        raise free.unclear("text", "the texts", possible or free.columns, or_none)
    cause = f"the column {free.listing(possible)} was read as the texts, since there is no other"
    log.add("assumed-reading", Place(free.where), cause=cause, cure="")
    return free.claim(possible[0])


def _called_text(free: FreeColumns, role: Role | None, *, has_outline: bool) -> list[int]:
    """A model's table often has the truth too, and either column would score 1 against itself."""
    usual = [column for column in free.called(names.TEXT) if not (has_outline and _is_class(free, column))]
    labels = usual or free.called(names.OTHER_TEXT)
    answers = free.called(names.PREDICTION)
    unknown = [column for column in free.columns if _could_be_text(free, column, has_outline=has_outline)]
    if role == "results":
        return _of_results(free, labels, answers, unknown)
    if labels:
        rivals = [column for column in free.called(names.TRUTH) if column not in labels]
        return _with_possible_truths(free, labels, rivals, role)
    return _with_possible_truths(free, answers, unknown, role) if answers else []


def _of_results(free: FreeColumns, labels: list[int], answers: list[int], unknown: list[int]) -> list[int]:
    if answers:
        return answers + [column for column in labels if free.name(column) not in names.TRUTH]
    return [other for other in unknown if any(_may_answer(free, other, label) for label in labels)] + labels


def _may_answer(free: FreeColumns, column: int, label: int) -> bool:
    """Whether a column of an unknown name may hold what a model read, with `label` as its truth."""
    return free.name(label) in names.TRUTH or free.share_equal(column, label) >= _OFTEN


def _with_possible_truths(free: FreeColumns, likeliest: list[int], rivals: list[int], role: Role | None) -> list[int]:
    """The likeliest columns may hold a model's answers, so the rivals that may hold their truth go before them."""
    if role != "truth":
        rivals = [rival for rival in rivals if free.share_equal(rival, likeliest[0]) >= _OFTEN]
    return rivals + likeliest


def _is_class(free: FreeColumns, column: int) -> bool:
    """Whether `label` says what kind of thing the boxes are, as it does in tables made for detectors."""
    values = set(map(str.casefold, free.cells(column)))
    if free.name(column) != "label" or len(values) != 1:
        return False
    return values == {"text"} or (len(free.cells(column)) > 2 and len(free.called(names.TEXT)) > 1)


def _report_one_label(free: FreeColumns, column: int, log: Log) -> None:
    cells = free.cells(column)
    if free.name(column) == "label" and len(cells) >= _MANY_BOXES and len(set(cells)) == 1:
        cause = f"{excerpt(cells[0])} was read as the text of every box, but it may be their class"
        cure = "If it is, use --from table:text=none."
        log.add("assumed-reading", Place(free.where), cause=cause, cure=cure, severity="warning")


def _could_be_text(free: FreeColumns, column: int, *, has_outline: bool) -> bool:
    name = free.name(column)
    cells = free.cells(column)
    if not cells or name in names.NO_TEXT or (names.is_known(name) and name not in names.CLASS):
        return False
    if name in names.CLASS and has_outline:
        return len(set(cells)) > 1 and not all(map(str.isdecimal, cells))
    return name not in names.ANGLE
