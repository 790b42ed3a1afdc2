"""What the lines of a source have in common. It is decided once, on a sample, and then holds for every line."""

from dataclasses import dataclass

from rrcdata.core.findings import Log
from rrcdata.core.labels import Role
from rrcdata.core.transcriptions import DONT_CARE, is_quoted
from rrcdata.formats.icdar.line_scanner import Scanned, Syntax
from rrcdata.formats.parsing.fields import (
    Fields,
    ends_in_confidences,
    has_scripts,
    infer,
    report_inferred,
    with_commas,
)
from rrcdata.formats.parsing.line_faults import has_further_column, mostly_quoted


@dataclass(frozen=True)
class Columns:
    """How the rest of a line is divided."""

    fields: Fields
    ending: str = ""  # a separator or blank that ends every line, as a spreadsheet's empty column does
    texts_unseen: bool = False  # the sample had none, but a line outside it may


@dataclass(frozen=True)
class Habits:
    """What the source's texts are like, which tells a faulty one from the others."""

    textless: bool  # most lines end with their points
    further_column: bool
    quoted: bool

    @staticmethod
    def of(sample: Scanned) -> "Habits":
        """Of a sample whose rests have been divided."""
        texts = sample.labels.regions.text.tolist()
        return Habits(
            textless=2 * sample.rests.count(None) >= len(sample.rests),
            further_column=has_further_column(texts, sample.spacing(0).separator),
            quoted=mostly_quoted(texts),
        )


def infer_columns(
    sample: Scanned, syntax: Syntax, role: Role, log: Log, *, named_as_truth: bool, is_whole: bool
) -> Columns:
    """Where the user did not name the fields. `is_whole` says that the sample is all of the source."""
    ending = _common_ending(sample, syntax)
    rests = [rest and rest.removesuffix(ending) for rest in sample.rests]
    if fields := _fields_before_confidence(rests, sample, role):
        report_inferred(fields, log)
        return Columns(fields, ending)
    for i, spacing in sample.spacings.items():
        rests[i] = with_commas(rests[i], spacing.separator, 2)
    fields = infer(rests, role, named_as_truth=named_as_truth, usual=syntax.usual, log=log)
    return Columns(fields, ending, texts_unseen=fields in ("none", "confidence") and not is_whole)


def _common_ending(sample: Scanned, syntax: Syntax) -> str:
    rests = sample.rests
    first = rests[0] if rests else None
    if not first or first[-1] not in (" ", sample.spacing(0).separator):
        return ""
    ending = first[-1]
    if not all(rest and rest.endswith(ending) for rest in rests):
        return ""
    # One or two texts may end so by chance, but not the mark, nor a text in quotes.
    certain = len(rests) >= 3 or DONT_CARE + ending in rests or (syntax.quoted and is_quoted(first[:-1]))
    return ending if certain else ""


def _fields_before_confidence(rests: list[str | None], sample: Scanned, role: Role) -> Fields | None:
    """The fields, if a confidence comes last."""
    step = len(rests) // 1000 + 1
    chosen = [rest or "" for rest in rests[::step]]
    if not ends_in_confidences(chosen, sample.separators()[::step], role):
        return None
    return "script+text+confidence" if has_scripts(chosen) else "text+confidence"
