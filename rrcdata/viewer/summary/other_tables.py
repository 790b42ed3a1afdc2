"""The tables of a score that are not about regions: edits, confusions, pixels, atoms and videos."""

from rrcdata.core.printable import quoted_unit
from rrcdata.scoring.edits import Edits
from rrcdata.scoring.per_image import VIDEO_FIGURES, per_image_rows
from rrcdata.scoring.running import Run
from rrcdata.viewer.judging.causes import edit_causes
from rrcdata.viewer.judging.formulas import in_all
from rrcdata.viewer.summary.cells import count_cell, name_cell
from rrcdata.viewer.summary.glossary import term_for
from rrcdata.viewer.summary.sections import Cell, Counted, Table
from rrcdata.viewer.summary.wording import fraction, number

_OF_BAGS = {
    "deletions": "gt_words − matched",
    "insertions": "det_words − matched",
    "errors": "gt_words − matched + det_words − matched",
}
_OF_MASKS = {
    "pixels": (
        "Pixels",
        {
            "In both": "matched_pixels",
            "Only in the truth": "gt_pixels − matched_pixels",
            "Only in the masks": "det_pixels − matched_pixels",
        },
    ),
    "atoms": ("Detected atoms", {"One whole character": "correct", "Anything else": "det_care − correct"}),
}


def edit_table(run: Run, edits: Edits) -> Table:
    counts = edits.counts()
    formulas = _OF_BAGS if "matched" in run.metrics else {key: key for key in run.metrics}

    def count(key: str) -> Cell:
        return Cell(number(counts[key].sum().item()), detail=formulas.get(key, ""))

    def pictures(key: str) -> int:
        return int((counts[key] > 0).sum())

    rows = []
    for cause in edit_causes(edits):
        having = count_cell(pictures(cause.key), {"view": "pictures", "cause": cause.key})
        rows.append([name_cell(cause), count(cause.key), having])
    return Table(
        title=f"Edits by kind, under {run.protocol.name}",
        headings=["Kind", "Characters" if edits.by_characters else "Words", "Pictures"],
        rows=rows,
        totals=[[Cell("All edits"), count("errors"), Cell(number(pictures("errors")))]],
        note="They are those between the texts as compared. A picture can have edits of several kinds.",
    )


def confusions(run: Run) -> Counted:
    items = [
        Cell(f"{_isolated(confusion.truth)} → {_isolated(confusion.predicted)}", detail=number(confusion.count))
        for confusion in run.confusions
    ]
    return Counted(title="Commonest confusions", items=items, note="The truth, and what it was read as.")


def _isolated(unit: str) -> str:
    """Between two right-to-left texts the arrow would turn round, so each is followed by a left-to-right mark."""
    shown = quoted_unit(unit)
    return shown if shown.isascii() else shown + "\u200e"


def mask_table(run: Run) -> Table:
    title, formulas = _OF_MASKS[run.protocol.name]
    rows = [[Cell(name), Cell(number(in_all(formula, run)), detail=formula)] for name, formula in formulas.items()]
    return Table(title=title, headings=["Kind", "Number"], rows=rows)


def video_table(run: Run) -> Table:
    def cell(key: str, value: float, detail: str = "") -> Cell:
        return Cell(number(value) if key in run.tally.counts else fraction(value), detail=detail)

    rows = []
    for video in sorted(per_image_rows(run), key=lambda row: run.goodness(row[run.ranking])):
        name = Cell(video["id"], {"view": "pictures", "search": f"{video['id']}/"})
        rows.append([name, *(cell(key, video[key]) for key in VIDEO_FIGURES)])
    return Table(
        title="Videos, worst first",
        headings=["Video", *(term_for(key, run.protocol.name).name for key in VIDEO_FIGURES)],
        rows=rows,
        totals=[[Cell("All videos"), *(cell(key, run.metrics[key], key) for key in VIDEO_FIGURES)]],
        note="The last row has the means of the ratios, and the sums of the counts.",
    )
