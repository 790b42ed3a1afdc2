"""RCTW-17: a text file per picture, whose name says whether it holds the truth, scores or texts. Here it is written."""

from dataclasses import replace

import numpy as np

from rrcdata.core import extra
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import prefixed
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.transcriptions import DONT_CARE, fixed_point, is_quoted
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, Holds, each_batch
from rrcdata.formats.icdar.line_writer import LINE_BREAKS
from rrcdata.formats.icdar.rctw_files import NAME, RctwOptions, Task, task_of
from rrcdata.formats.icdar.rctw_reader import SEPARATORS, read
from rrcdata.formats.icdar.rctw_recognition import looks_like_columns, recognise
from rrcdata.formats.parsing.line_faults import holds_an_outline
from rrcdata.formats.parsing.picture_texts import label_stems
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES


def _task_to_write(profile: Profile, options: RctwOptions) -> Task | None:
    if options.task or (options.role or profile.role) == "truth":
        return options.task
    if profile.scored:  # some formats give a detector's results empty texts
        return "2" if profile.texts > profile.empty_texts else "1"
    return "2" if profile.texts or profile.ignored else "1"


def _holds(profile: Profile, options: RctwOptions) -> Holds:
    task = _task_to_write(profile, options)
    if task == "1":
        return Holds(shape="quad", integers=options.integers, text="no", ignore="no", confidence="required")
    with_texts = Holds(shape="quad", text="required", forbidden=LINE_BREAKS)
    if task == "2":
        return replace(with_texts, integers=True, fit=each_batch(_without_negative_ends))
    return replace(with_texts, integers=options.integers, ignore="flag", extra=(NAME,))


def _without_negative_ends(labels: Labels, log: Log) -> Labels:
    """The script of task 2 stops at a minus before the eighth number. It does not mind which corner comes first."""
    shapes = labels.regions.shapes
    corners = shapes.xy.reshape(-1, 4, 2).copy()
    above = corners[:, 3, 1] < 0
    for i in np.flatnonzero(above).tolist():
        corners[i] = np.roll(corners[i], 3 - corners[i, :, 1].argmax(), axis=0)
    outside = corners[:, 3, 1] < 0
    corners[outside, 3, 1] = 0
    why = "RCTW-17's script cannot read a last corner above the picture"
    labels.flag_regions(log, "lost-shape", above & ~outside, cause=f"{why}, so another corner comes last", cure="")
    labels.flag_regions(log, "lost-shape", outside, cause=f"{why}, so it was moved to the edge", cure="")
    return labels.with_regions(shapes=shapes.moved(corners.reshape(-1, 2)))


def _write(batches: Spool, out: Output, options: RctwOptions) -> None:
    task = _task_to_write(batches.profile, options)
    prefix = f"task{task}_" if task else ""
    for labels in (part for batch in batches for part in batch.batches()):
        corners = (",".join(map(str, numbers)) for numbers in labels.regions.shapes.flat())
        lines = list(map(",".join, zip(corners, _rests(labels, task), strict=True)))
        for stem, own in zip(label_stems(labels, NAME), labels.grouped(lines), strict=True):
            name = prefixed(stem, prefix) + ".txt"
            _refuse_misleading_name(out.main if out.single_file else name, task)
            out.lines(name, own)


def _refuse_misleading_name(name: str, task: Task | None) -> None:
    if task_of(name) != task:
        cause = "in RCTW-17 a file's name says what its lines hold, and this name would say something else"
        cure = f"Write to a folder, or start the name with task{task}_." if task else "Give it a name without the task."
        raise refusal("name-clash", Place(name), cause=cause, cure=cure)


def _rests(labels: Labels, task: Task | None) -> list[str]:
    """What follows the corners of each region."""
    regions = labels.regions
    if task == "1":
        return list(map(fixed_point, regions.confidence))
    texts = regions.text.or_else(DONT_CARE).tolist()
    if task == "2":
        return list(map(_quoted_if_needed, texts))
    plain_marks = regions.extra.where(_is_not_difficult) & ~regions.text.present
    flags = (regions.ignore & ~plain_marks).astype(int).tolist()
    return [f'{flag},"{text}"' for flag, text in zip(flags, texts, strict=True)]


def _is_not_difficult(kept: str) -> bool:
    return extra.unpack(NAME, kept).get("difficult") == 0


def _quoted_if_needed(text: str) -> str:
    has_loose_ends = is_quoted(text) or text != text.strip() or text.endswith(SEPARATORS)
    return f'"{text}"' if has_loose_ends or holds_an_outline(text) or looks_like_columns(text) else text


RCTW = Format(
    name=NAME,
    summary="RCTW-17: four corners, a flag for difficult and a text in quotes; also its task1_ and task2_ results",
    verified="the organisers' scripts; no released label file",
    options=RctwOptions,
    suffixes=TEXT_SUFFIXES,
    recognise=recognise,
    read=read,
    write=_write,
    holds=_holds,
)
