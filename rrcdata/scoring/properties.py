"""What a score can be sliced by: for each picture or region, the name of its slice, or null if that is not known."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.ids import natural_key
from rrcdata.core.integrity import in_shares
from rrcdata.core.labels import Labels
from rrcdata.core.scripts import common_script, script_of_text
from rrcdata.core.transcriptions import DONT_CARE
from rrcdata.files.frames import measure
from rrcdata.files.locating import find_pictures
from rrcdata.geometry.heights import HEIGHTS, text_heights

LENGTHS = [1, 2, 3, 5, 8, 12, 26]  # in characters, where each range starts
WHY_UNKNOWN = {
    "split": "Splits come from the truth's format, or from names such as train.txt beside test.txt.",
    "source": "`rrcdata merge` records each picture's source in Parquet and COCO, and with --prefix in any format.",
    "script": "A region needs a stated script or a text to have one.",
    "height": "A region needs an outline in pixels to have one, and a crop its picture, which --images names.",
    "length": "A region needs a text to have one.",
}


def _folders(labels: Labels) -> Texts:
    pictures = labels.pictures
    paths = pictures.id.replaced(~pictures.id.contains("/"), pictures.file_name)
    folders, _ = paths.cut("/", from_end=True)
    return folders.replaced(folders == "", ".")


def _scripts(labels: Labels, texts: Texts) -> Texts:
    stated = labels.regions.script
    plainly_latin = (texts.sizes() == texts.lengths()) & texts.matches("[A-Za-z0-9]")  # spares Python most texts
    others = texts.replaced(stated.present | plainly_latin | (texts == DONT_CARE), None)
    return stated.or_else(others.map(script_of_text).replaced(plainly_latin, "Latin"))


def scripts_of_pictures(labels: Labels, counted: Mask) -> Texts:
    """The script of each picture's whole text, which is that of the `counted` regions."""
    chosen = labels.keep_regions(counted)
    stated = (set(filter(None, scripts)) for scripts in chosen.grouped(chosen.regions.script.tolist()))
    texts = (" ".join(filter(None, words)) for words in chosen.grouped(chosen.regions.text.tolist()))
    return Texts.of(
        common_script(names) if names else script_of_text(text) for names, text in zip(stated, texts, strict=True)
    )


def _heights(labels: Labels, texts: Texts) -> Texts:
    if labels.pictures.are_crops:
        heights = _crop_heights(labels)[labels.owner]
        return _ranges(heights, HEIGHTS).replaced(heights == 0, None)
    shapes = labels.regions.shapes
    unknown = (shapes.counts < 3) | in_shares(labels)[labels.owner]
    return _ranges(text_heights(shapes).round(6), HEIGHTS).replaced(unknown, None)


def _crop_heights(crops: Labels) -> Ints:
    """0 where the picture is not at hand."""
    if not crops.pictures.sized.all():
        crops = measure(find_pictures(crops, Log()), Log())
    return crops.pictures.sizes[:, 1]


def _lengths(labels: Labels, texts: Texts) -> Texts:
    lengths = texts.lengths()
    return _ranges(lengths, LENGTHS).replaced((lengths == 0) | (texts == DONT_CARE), None)


def _ranges(values: Floats | Ints, starts: Sequence[int]) -> Texts:
    return Texts.of(range_names(starts))[np.digitize(values, starts[1:])]


def range_names(starts: Sequence[int]) -> list[str]:
    names = [str(low) if high == low + 1 else f"{low}-{high - 1}" for low, high in pairwise(starts)]
    return [*names, f"{starts[-1]}+"]


def in_order(value: str | None) -> Any:
    """Numbers go by their size, which also puts the ranges in order. The unknown comes last."""
    return value is None, natural_key(value or "")


OF_PICTURES: dict[str, Callable[[Labels], Texts]] = {
    "split": lambda labels: labels.pictures.split,
    "folder": _folders,
    "source": lambda labels: labels.pictures.sources_or_folders(),
}
# Each also takes the regions' texts, without any quotes of their format.
OF_REGIONS: dict[str, Callable[[Labels, Texts], Texts]] = {"script": _scripts, "height": _heights, "length": _lengths}
