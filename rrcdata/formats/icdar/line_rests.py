"""The second step in reading ic13, ic15, mlt and polygons: the rest of each line becomes its fields."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.labels import Labels
from rrcdata.core.transcriptions import DONT_CARE, is_quoted, quote, unquote
from rrcdata.formats.icdar.line_dialect import FIELD_TYPE, Columns, Habits
from rrcdata.formats.icdar.line_scanner import Scanned, Spacing
from rrcdata.formats.icdar.line_syntax import Syntax
from rrcdata.formats.parsing import line_faults
from rrcdata.formats.parsing.fields import Fields, FieldsError, Tail, split_fields, with_commas
from rrcdata.formats.parsing.line_grammar import BARS
from rrcdata.formats.parsing.marks import with_marks, with_own_quotes_noted
from rrcdata.formats.parsing.rows import csv_text, is_table, unsaved

_SHARE = re.compile(r"\s*0?\.\d+\s*")
_FIELDS_CURE = "Correct it, name the columns with the option fields, or leave it out with --skip-invalid."
_ENDING_CURE = "End it like the others. To keep the endings as text, name the columns with the option fields."


class Fault(NamedTuple):
    cause: str
    cure: str
    regions: Mask


class Divided(NamedTuple):
    lines: Scanned  # whose labels now have their confidences, scripts and texts
    faults: list[Fault]


def divide(lines: Scanned, syntax: Syntax, columns: Columns, log: Log) -> Divided:
    """Cut each rest into its fields. The faulty lines stay, for `finish` to report and drop."""
    lines, faults = _without_ending(lines, columns.ending, log)
    if columns.typed:
        lines, type_faults = _without_field_types(lines, syntax)
        faults += type_faults
    lines, field_faults = _with_fields(lines, syntax, columns)
    faults += field_faults
    lines = _without_separator_spaces(lines, log)
    if not columns.quoted:
        return Divided(_without_csv_quotes(lines, syntax), faults)
    lines, quote_faults = _without_outer_quotes(lines)
    return Divided(lines, faults + quote_faults)


def finish(divided: Divided, syntax: Syntax, habits: Habits | None, log: Log) -> Labels:
    """With plain texts, and without the faulty lines. There are no `habits` where the user named the fields."""
    lines, faults = divided
    if habits:
        faults = [*faults, *_swallowed(lines, syntax, habits)]
    labels = _unquoted(lines.labels) if syntax.quoted else lines.labels
    labels = with_marks(labels, log)
    keep = np.ones(len(labels.regions), bool)
    for cause, cure, faulty in faults:
        labels.flag_regions(
            log, "bad-line", faulty & keep, lambda i: excerpt(lines.rest_column[i] or ""), cause=cause, cure=cure
        )
        keep &= ~faulty
    return labels.keep_regions(keep)


def _without_ending(lines: Scanned, ending: str, log: Log) -> Divided:
    if not ending:
        return Divided(lines, [])
    name = "blank" if ending == " " else "separator"
    ended = lines.rest_column.where(lambda rest: rest.endswith(ending))
    cause = f"every line ends in a {name}, which was dropped"
    lines.labels.flag_regions(log, "line-ending", ended, cause=cause, variant="blank" if ending == " " else "")
    # Without a text, or with the plain mark, a line means the same whether or not it has the ending.
    lacking = ~ended & (lines.rest_column.lengths() > 0) & (lines.rest_column != DONT_CARE)
    fault = Fault(f"the other lines end in a {name}, and this one does not", _ENDING_CURE, lacking)
    rests = lines.rest_column.map(lambda rest: rest.removesuffix(ending))
    return Divided(replace(lines, rest_column=rests), [fault])


def _without_field_types(lines: Scanned, syntax: Syntax) -> Divided:
    rests = lines.rests.copy()
    kept: list[str | None] = [None] * len(rests)
    for i, separator in enumerate(lines.separators()):
        text, found, field_type = (rests[i] or "").rpartition(separator)
        if found and FIELD_TYPE.fullmatch(field_type.strip()):
            rests[i] = text
            kept[i] = extra.pack(syntax.name, {"type": field_type.strip()})
    labels = lines.labels.with_regions(extra=kept)
    cause = "the other lines end in a field type, and this one does not"
    fault = Fault(cause, _FIELDS_CURE, ~labels.regions.extra.present)
    return Divided(replace(lines, labels=labels, rest_column=Texts.of(rests)), [fault])


def _with_fields(lines: Scanned, syntax: Syntax, columns: Columns) -> Divided:
    if columns.fields == "text":
        return Divided(_with_texts(lines, lines.rest_column), [])
    if columns.fields == "none" and not lines.rest_column.lengths().any():
        return Divided(lines, [])
    tails = []
    faulty: dict[str, Mask] = defaultdict(lambda: np.zeros(len(lines.rests), bool))
    for i, (rest, separator) in enumerate(zip(lines.rests, lines.separators(), strict=True)):
        try:
            fields = _own_fields(rest, separator, syntax, columns.fields) if columns.texts_unseen else columns.fields
            tails.append(split_fields(rest, fields, separator))
        except FieldsError as error:
            tails.append(Tail())
            faulty[str(error)][i] = True
    scripts = [tail.script for tail in tails]
    labels = lines.labels.with_regions(
        confidence=[tail.confidence for tail in tails],
        script=scripts if any(scripts) else None,
        text=[tail.text for tail in tails],
    )
    faults = [Fault(cause, _FIELDS_CURE, regions) for cause, regions in faulty.items()]
    return Divided(replace(lines, labels=labels), faults)


def _own_fields(rest: str | None, separator: str, syntax: Syntax, sampled: Fields) -> Fields:
    """Where the sample had no text, a line that has one is rare but not wrong."""
    if not rest or not rest.strip():
        return sampled
    first, _, after_confidence = (with_commas(rest, separator, 1) or "").partition(",")
    if sampled == "none":
        if _SHARE.fullmatch(first):
            raise FieldsError("the line seems to have a confidence, and the others have none")
        return syntax.usual
    return "confidence+text" if after_confidence.strip() else sampled


def _with_texts(lines: Scanned, texts: Texts) -> Scanned:
    return replace(lines, labels=lines.labels.with_regions(text=texts))


def _without_separator_spaces(lines: Scanned, log: Log) -> Scanned:
    """Where blanks stand between the numbers, the one before the text is no part of it."""
    if not lines.spacings:
        return lines
    texts = lines.labels.regions.text.tolist()
    portal_keeps_it = np.zeros(len(texts), bool)
    for i, spacing in lines.spacings.items():
        text = texts[i]
        if text is None or not text.startswith(" "):
            continue
        if spacing.separator == " ":
            texts[i] = text.lstrip(" ")
        elif spacing.spaced:
            texts[i] = text[1:]
            portal_keeps_it[i] = not is_quoted(text)
    lines.labels.flag_regions(log, "separator-space", portal_keeps_it)
    return _with_texts(lines, Texts.of(texts))


def _without_outer_quotes(lines: Scanned) -> Divided:
    labels = lines.labels
    texts = labels.regions.text
    quoted = texts.where(is_quoted)
    files = labels.pictures.file[labels.owner[quoted]]
    plain = texts.changed(quoted, map(_inside_quotes, texts[quoted], files))
    labels = with_own_quotes_noted(labels.with_regions(text=plain))
    cause = "the other texts stand in quotes, and this one does not"
    return Divided(replace(lines, labels=labels), [Fault(cause, _FIELDS_CURE, ~quoted & (texts != DONT_CARE))])


def _inside_quotes(text: str, file: str) -> str:
    inner = text.strip()[1:-1]
    return inner.replace('""', '"') if is_table(file) else inner


def _without_csv_quotes(lines: Scanned, syntax: Syntax) -> Scanned:
    labels = lines.labels
    texts = labels.regions.text
    has_quote = texts.contains('"')
    if not has_quote.any():
        return lines
    spacings = map(lines.spacing, np.flatnonzero(has_quote).tolist())
    files = labels.pictures.file[labels.owner[has_quote]]
    plain = [_cell_text(*cell, syntax) for cell in zip(texts[has_quote], spacings, files, strict=True)]
    return _with_texts(lines, texts.changed(has_quote, plain))


def _cell_text(text: str, spacing: Spacing, file: str, syntax: Syntax) -> str:
    """In a plain ic15 file quotes are text, so there it takes a table's name or separator to show a CSV writer."""
    if spacing.spaced or spacing.separator == " " or text.startswith('" ""'):  # the last is for `unsaved`
        return text
    if not (syntax.quoted or spacing.separator != "," or is_table(file)):
        return text
    plain = csv_text(text, spacing.separator, file)
    if plain is None:
        return text
    return quote(plain) if syntax.quoted and not is_quoted(plain) else plain


def _swallowed(lines: Scanned, syntax: Syntax, habits: Habits) -> Iterator[Fault]:
    """The lines whose text holds more than a text."""
    labels = lines.labels
    joined = line_faults.joined_lines(lines.rest_column, syntax.numbers, textless=habits.textless)
    if habits.marked:  # a second record would have brought its own marker, or a plain ###
        joined &= lines.rest_column.contains(DONT_CARE) | lines.rest_column.contains(BARS)
    yield Fault(line_faults.JOINED, line_faults.JOINED_CURE, joined)
    if habits.further_column:
        yield Fault(line_faults.FURTHER_COLUMN, line_faults.FURTHER_COLUMN_CURE, np.ones(len(labels.regions), bool))
    elif syntax.quoted and labels.regions.text.contains('"').any():
        files = labels.grouped(labels.regions.text.tolist())
        unpaired = [line_faults.unpaired_quotes(texts, usual=habits.quoted) for texts in files]
        yield Fault(line_faults.UNPAIRED, line_faults.UNPAIRED_CURE, np.concatenate(unpaired))


def _unquoted(labels: Labels) -> Labels:
    texts = labels.regions.text
    if not texts.contains('"').any():
        return labels
    texts = texts.map(lambda text: unquote(unsaved(text, ",")))
    return with_own_quotes_noted(labels.with_regions(text=texts))
