"""What the lines of a source have in common. It is decided once, on a sample, and then holds for every line."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rrcdata.core.findings import Log, Place, RrcdataError, excerpt, refusal
from rrcdata.core.sampling import spread_sample
from rrcdata.core.transcriptions import DONT_CARE, is_quoted
from rrcdata.formats.icdar.line_layout import Layout
from rrcdata.formats.icdar.line_scanner import Scanned
from rrcdata.formats.icdar.line_syntax import Syntax
from rrcdata.formats.parsing.field_inference import Origin, ends_in_confidences, has_scripts, infer, report_inferred
from rrcdata.formats.parsing.fields import FLAGS, Fields, with_commas
from rrcdata.formats.parsing.line_faults import has_further_column, has_further_spaced_column, mostly_quoted
from rrcdata.formats.parsing.line_grammar import MARKER

FIELD_TYPE = re.compile(r"[^\W\d][\w .-]{0,60}")  # as PICK has after the text
_RCTW = re.compile(r'\s*[01]\s*,\s*".*"\s*;?\s*')
_FLAGGED = re.compile(r"\s*[01]\s*,")
_UNQUOTED_RCTW = re.compile(rf"\s*(?:0,\s*[^\d\s].*|1,\s*{DONT_CARE}\s*)")  # 1,Main Street is an address
_NUMBERS_BEFORE_A_TEXT = re.compile(r"\s*((?:-?\d++(?:\.\d++)?,\s*)+)[^\d\s]")
_AS_TEXT = "add the option fields=text to the format's name"
_CTW1500_POINTS = 14
_MOST_ADDRESSES = 4  # more texts than this do not all start with a house number
_LEAST_FOR_ENDING = 3  # fewer lines may end alike by chance
_SAMPLE_RESTS = 1000  # in which a last confidence is looked for
_PRICE_LENGTH = len("0.99")


@dataclass(frozen=True)
class Columns:
    """How the rest of a line is divided."""

    fields: Fields
    ending: str = ""  # a separator or blank that ends every line, as a spreadsheet's empty column does
    texts_unseen: bool = False  # the sample had none, but a line outside it may
    quoted: bool = False  # every text stands between quotes, as in CTW1500, and nothing in it is escaped
    typed: bool = False  # a field type follows every text


@dataclass(frozen=True)
class Habits:
    """What the source's texts are like, which tells a faulty one from the others."""

    textless: bool  # most lines end with their points
    marked: bool  # most lines have the marker before their text
    further_column: bool
    quoted: bool

    @staticmethod
    def of(sample: Scanned) -> "Habits":
        """Take them from a sample whose rests have been divided."""
        texts = sample.labels.regions.text.tolist()
        separator, spaced = sample.spacing(0)
        spaced_column = separator == "," and has_further_spaced_column(texts, spaced=spaced)
        return Habits(
            textless=2 * sample.rests.count(None) >= len(sample.rests),
            marked=2 * sample.marked > len(sample.rests),
            further_column=spaced_column or has_further_column(texts, separator),
            quoted=mostly_quoted(texts),
        )


def infer_columns(
    sample: Scanned, syntax: Syntax, layout: Layout, origin: Origin, log: Log, *, is_whole: bool
) -> Columns:
    """Decide the fields, where the user did not name them. `is_whole` says that the sample is all of the source."""
    ending = _common_ending(sample, syntax, layout)
    rests = [rest and rest.removesuffix(ending) for rest in sample.rests]
    if layout.header and layout.header.fields:
        return Columns(layout.header.fields, ending)
    if fields := _fields_before_confidence(rests, sample, origin):
        report_inferred(fields, log)
        return Columns(fields, ending)
    if _are_quoted_outlines(sample, rests):
        cause = "every text stands in quotes, which were dropped"
        log.add("assumed-reading", _first_line(sample), cause=cause, cure=f"To keep them, {_AS_TEXT}.")
        return Columns("text", ending, quoted=True)
    _report_rare_markers(sample, log)
    cells = _with_commas(rests, sample)
    fields = _fields_after_points(sample, cells, syntax, origin, log)
    if fields == "script+text":
        _refuse_rctw_files(sample, cells, syntax, _RCTW)
    if fields != "text":
        return Columns(fields, ending, texts_unseen=fields in ("none", "confidence") and not is_whole)
    if layout.numbered and _end_in_field_types(sample, rests):
        cause = "the last cell of each line was taken as PICK's field type, and is kept in `extra`"
        log.add("assumed-reading", _first_line(sample), cause=cause, cure=f"If it is text, {_AS_TEXT}.")
        return Columns("text", ending, typed=True)
    if not sample.marked:
        _refuse_rctw_files(sample, cells, syntax, _RCTW)
        _refuse_column_before_texts(sample, cells)
        _refuse_rctw_files(sample, cells, syntax, _UNQUOTED_RCTW)
    return Columns("text", ending)


def _fields_after_points(sample: Scanned, rests: list[str | None], syntax: Syntax, origin: Origin, log: Log) -> Fields:
    if origin.role == "truth" and 2 * sample.only_texts > len(rests):
        return "text"
    if syntax.shape != "rectangle" and not sample.marked:
        _refuse_rctw(sample, rests, origin)
        if _are_flags(sample, rests, origin, log):
            return "flag"
    return infer(rests, origin, usual=syntax.usual, log=log)


def _with_commas(rests: list[str | None], sample: Scanned) -> list[str | None]:
    """With commas after their first two cells, whatever the separator."""
    rests = rests.copy()
    for i, spacing in sample.spacings.items():
        rests[i] = with_commas(rests[i], spacing.separator, 2)
    return rests


def _first_line(sample: Scanned) -> Place:
    return sample.labels.region_place(0, excerpt(sample.rests[0] or ""))


def _are_quoted_outlines(sample: Scanned, rests: list[str | None]) -> bool:
    """On a quadrilateral, or on a lone outline other than CTW1500's, the quotes are the sign's."""
    counts = sample.labels.regions.shapes.counts
    if sample.marked or not np.any(counts > 4) or (len(counts) == 1 and counts[0] != _CTW1500_POINTS):
        return False
    return all(rest == DONT_CARE or is_quoted(rest or "") for rest in rests) and set(rests) != {DONT_CARE}


def _report_rare_markers(sample: Scanned, log: Log) -> None:
    """Among quadrilaterals, ####12,50 may also be a masked price in ic15."""
    if 0 < 2 * sample.marked <= len(sample.rests) and np.all(sample.labels.regions.shapes.counts == 4):
        cause = f"{MARKER} before a text that starts with a number was taken as the marker of polygons"
        log.add("assumed-reading", cause=cause, cure="If it is part of the text, use --from ic15:fields=text.")


def _refuse_rctw(sample: Scanned, rests: list[str | None], origin: Origin) -> None:
    flags = [rest.lstrip()[0] for rest in rests if rest and rest[-1] in '"; ' and _RCTW.fullmatch(rest)]
    are_confidences = origin.role == "results" and "0" not in flags
    if 2 * len(flags) > len(rests) and not are_confidences:
        cause = "the lines are RCTW-17's, with a difficulty flag and a text in quotes"
        cure = "Read them with --from rctw."
        raise refusal("unrecognised", _first_line(sample), cause=cause, cure=cure)


def _refuse_rctw_files(sample: Scanned, rests: list[str | None], syntax: Syntax, sign: re.Pattern[str]) -> None:
    """Refuse RCTW-17's files that lie among others, or have lost their quotes.

    Every line of such a file has a flag, and at least one shows the `sign`.
    """
    if syntax.shape != "quad":
        return
    for start, end in pairwise(sample.labels.offsets.tolist()):
        own = [rest or "" for rest in rests[start:end]]
        if not all(map(_FLAGGED.match, own)) or not any(map(sign.fullmatch, own)):
            continue
        if len(own) > 1 or sample.spacing(start).separator != " ":  # a sign may read 0 km
            place = sample.labels.region_place(start, excerpt(sample.rests[start] or ""))
            cause = "0 or 1 stands before every text of the file, as RCTW-17's difficulty flag does"
            cure = f"Read it with --from rctw, apart from files of other formats. If it is all text, {_AS_TEXT}."
            raise refusal("ambiguous-format", place, cause=cause, cure=cure)


def _are_flags(sample: Scanned, rests: list[str | None], origin: Origin, log: Log) -> bool:
    """Whether the truth has a difficulty flag in place of its texts, as DBNet's copy of MSRA-TD500 has."""
    if origin.role == "results" or not all(rest and rest.strip() in FLAGS for rest in rests):
        return False
    digits = [rest.strip() for rest in rests if rest and DONT_CARE not in rest]
    if len(digits) < 2:
        return False
    if "0" in digits:
        cause = "every line ends in 0 or 1, which was read as a flag: no text, and 1 is do-not-care"
        log.add("assumed-reading", _first_line(sample), cause=cause, cure=f"If the digits are texts, {_AS_TEXT}.")
        return True
    if origin.is_surely_truth or len(digits) < len(rests):
        cause = "every line ends in 1, which may be a text, a flag for do-not-care or a confidence"
        raise _unclear(sample, cause, "fields=text, fields=flag or fields=confidence")
    return False


def _end_in_field_types(sample: Scanned, rests: list[str | None]) -> bool:
    separator, spaced = sample.spacing(0)
    gap = separator + " " * spaced
    if separator == " ":
        return False
    return all(rest and gap in rest and FIELD_TYPE.fullmatch(rest.rpartition(gap)[2]) for rest in rests)


def _refuse_column_before_texts(sample: Scanned, rests: list[str | None]) -> None:
    """Refuse a class, a flag, an angle or a percentage before every text.

    A few addresses start with a number too, but each with its own.
    """
    numbers = []
    for rest in rests:
        if match := _NUMBERS_BEFORE_A_TEXT.match(rest or ""):
            numbers.append(match[1].rstrip(", "))
        elif rest != DONT_CARE:
            return
    if len(numbers) < 2:
        return
    whole = all(number.isdecimal() and number != "0" for number in numbers)
    between_blanks = sample.spacing(0).separator == " "  # where any text may start with a number and a blank
    if whole and len(set(numbers)) == len(numbers) and (len(numbers) <= _MOST_ADDRESSES or between_blanks):
        return
    cause = "a number stands between the points and every text, and nothing says what it is"
    choices = "fields=confidence+text, fields=script+text for a class, or fields=text"
    if set(numbers) <= {"0", "1"}:
        choices += ". If it is RCTW-17's difficulty flag, use --from rctw"
    raise _unclear(sample, cause, choices)


def _unclear(sample: Scanned, cause: str, choices: str) -> RrcdataError:
    cure = f"Say what it is with an option to the format's name: {choices}."
    return refusal("ambiguous-format", _first_line(sample), cause=cause, cure=cure)


def _common_ending(sample: Scanned, syntax: Syntax, layout: Layout) -> str:
    rests = sample.rests
    first = rests[0] if rests else None
    if not first or first[-1] not in (" ", sample.spacing(0).separator):
        return ""
    ending = first[-1]
    if not all(rest and rest.endswith(ending) for rest in rests):
        return ""
    if len(rests) >= _LEAST_FOR_ENDING or (layout.header and layout.header.has_empty_end):
        return ending
    # One or two texts may end so by chance, but not the mark, nor a text in quotes.
    certain = DONT_CARE + ending in rests or (syntax.shape != "quad" and is_quoted(first[:-1]))
    return ending if certain else ""


def _fields_before_confidence(rests: list[str | None], sample: Scanned, origin: Origin) -> Fields | None:
    """The fields, if a confidence comes last."""
    chosen = [rest or "" for rest in spread_sample(rests, _SAMPLE_RESTS)]
    if not ends_in_confidences(chosen, spread_sample(sample.separators(), _SAMPLE_RESTS), origin.role):
        return None
    if origin.are_prices(rest.rstrip()[-_PRICE_LENGTH:] for rest in chosen):
        return None
    return "script+text+confidence" if has_scripts(chosen) else "text+confidence"
