"""SynthText: one gt.mat, in which four cell arrays have a cell for each picture. They are read side by side."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Floats, Ints, offsets_of, owners, ranges
from rrcdata.core.columns import Integers, Texts
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels, Pictures, Regions
from rrcdata.core.shapes import Shapes
from rrcdata.files.source import common_folder
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, in_folder
from rrcdata.formats.parsing import mat_files
from rrcdata.formats.parsing.mat_elements import CELLS, CHARACTERS, NUMERIC, Cell, text_of
from rrcdata.formats.parsing.mat_files import MatFile
from rrcdata.formats.parsing.preview import FilePreview

_NEEDED = ("imnames", "txt", "wordBB")
_ARRAYS = (*_NEEDED, "charBB")


class SynthTextOptions(FormatOptions):
    chars: bool = Field(True, description="Whether to read the characters too. Words alone are a fifth of the regions.")


class _Picture(NamedTuple):
    name: str
    words: list[str]
    word_boxes: Cell
    char_boxes: Cell | None
    characters: int  # that have boxes: all of them, or none


def _fits(preview: FilePreview) -> bool:
    return not mat_files.first_variables(preview).keys().isdisjoint(_ARRAYS)


def _read(request: ReadRequest[SynthTextOptions], log: Log) -> Reading:
    files = list(documents(request, (".mat",), _fits, log))
    shared = common_folder([file.name for file in files])
    batches = (
        in_folder(batch, file.name.removeprefix(shared)) for file in files for batch in _batches(file, request, log)
    )
    return Reading([file.where for file in files], batches)


def _batches(preview: FilePreview, request: ReadRequest[SynthTextOptions], log: Log) -> Iterator[Labels]:
    pictures: list[_Picture] = []
    regions = 0
    with mat_files.opened(preview) as file:
        for picture in _pictures(file, request.options, log):
            pictures.append(picture)
            regions += len(picture.words) + picture.characters
            if request.is_full(len(pictures), regions):
                yield _labels(pictures, file.where)
                pictures = []
                regions = 0
    if pictures:
        yield _labels(pictures, preview.where)


def _pictures(file: MatFile, options: SynthTextOptions, log: Log) -> Iterator[_Picture]:
    arrays = _ARRAYS if options.chars and "charBB" in file.variables else _NEEDED
    _check_arrays(file, arrays)
    file.pass_over_others(_ARRAYS, log)
    columns = [file.cells(name) if file.variables[name].kind == CELLS else file.slices(name) for name in arrays]
    for number, cells in enumerate(zip(*columns, strict=True), 1):
        name = None
        try:
            name = text_of(cells[0]).strip()
            yield _picture(name, cells, file, log)
        except ValueError as error:
            log.add("bad-record", Place(file.where, image=name and id_of(name), detail=f"cell {number}: {error}"))


def _check_arrays(file: MatFile, names: tuple[str, ...]) -> None:
    lacking = [name for name in names if name not in file.variables]
    if lacking:
        raise file.refusal("bad-file", f"the file lacks SynthText's cell array {lacking[0]}")
    lengths = {name: _count_pictures(file, name) for name in names}
    if len(set(lengths.values())) > 1:
        counts = ", ".join(f"{length} in {name}" for name, length in lengths.items())
        raise file.refusal("bad-file", f"each array needs a cell for each picture, but there are {counts}")


def _count_pictures(file: MatFile, name: str) -> int:
    header = file.variables[name]
    if header.kind == CELLS:
        return header.cells
    if name.endswith("BB"):
        is_stacked = header.kind in NUMERIC and header.shape[1:3] == (2, 4)
    else:
        is_stacked = header.kind == CHARACTERS and len(header.shape) <= 3
    if is_stacked:
        return header.shape[0]
    place = Place(file.where, detail=f"its shape is {' x '.join(map(str, header.shape))}")
    cause = f"{name} is no cell array, and does not show what belongs to each picture"
    cure = "Save it with a cell for each picture. SciPy makes cells of a NumPy array with dtype=object."
    raise refusal("bad-file", place, cause=cause, cure=cure)


def _picture(name: str, cells: tuple[Cell, ...], file: MatFile, log: Log) -> _Picture:
    _, text, word_boxes, *char_boxes = cells  # the last is there only if characters are read
    words = " ".join(file.matrices.texts(text)).replace("\0", " ").split()
    boxes = _count_boxes(word_boxes, "wordBB")
    if boxes != len(words):
        raise ValueError(f"txt has {len(words)} words, and wordBB {boxes}")
    if char_boxes:
        characters = len("".join(words))
        boxes = _count_boxes(char_boxes[0], "charBB")
        if boxes == characters:
            return _Picture(name, words, word_boxes, char_boxes[0], characters)
        detail = f"txt has {characters} characters, and charBB {boxes}"
        log.add("unmatched-characters", Place(file.where, image=id_of(name), detail=detail))
    return _Picture(name, words, word_boxes, None, 0)


def _count_boxes(cell: Cell, array: str) -> int:
    layout, _ = cell
    shape = layout.shape
    if layout.dtype is not None and shape[:2] == (2, 4) and len(shape) <= 3:
        return shape[2] if len(shape) == 3 else 1  # MATLAB drops a last dimension of 1
    if 0 in shape:
        return 0
    raise ValueError(f"{array} holds no 2 x 4 x N numbers")


def _corners(cells: Iterable[Cell]) -> Floats:
    """MATLAB stores 2 x 4 x N with the first index running fastest, which is the order of the table's points."""
    runs = groupby((cell for cell in cells if cell[1]), key=lambda cell: cell[0].dtype)
    numbers = [np.frombuffer(b"".join([data for _, data in run]), dtype) for dtype, run in runs]
    with np.errstate(invalid="ignore"):  # what is not finite is refused after reading
        return np.concatenate([np.zeros(0), *numbers]).reshape(-1, 4, 2)


def _labels(pictures: list[_Picture], where: str) -> Labels:
    names, texts, word_boxes, char_boxes, characters = zip(*pictures, strict=True)
    words = Texts.of(chain.from_iterable(texts))
    first_words = offsets_of(list(map(len, texts)))
    picture_of_word = owners(first_words)
    spelled = np.array(characters, bool)[picture_of_word]
    children = np.where(spelled, words.lengths(), 0)

    # All the words and then all the characters, to be put in order.
    starts = offsets_of(children + 1)
    order = _each_before_its_children(starts, children)
    is_char = order >= len(words)
    corners = _corners(filter(None, word_boxes + char_boxes))
    offsets = starts[first_words]
    regions = Regions.of(
        len(order),
        shapes=Shapes.uniform(corners.take(order, axis=0)),
        text=Texts.concat([words, words[spelled].characters()])[order],
        level=Texts.of(["word", "char"])[is_char.astype(np.int64)],
        parent=Integers.masked(np.repeat(starts[:-1] - offsets[picture_of_word], children + 1), is_char),
    )
    rows = Pictures.of(len(names), id=list(map(id_of, names)), file_name=list(names), file=where)
    return Labels(rows, regions, offsets)


def _each_before_its_children(starts: Ints, children: Ints) -> Ints:
    order = np.empty(starts[-1], np.int64)
    order[starts[:-1]] = np.arange(len(children))
    order[ranges(starts[:-1] + 1, children)] = np.arange(len(children), len(order))
    return order


SYNTH_TEXT = Format(
    name="synthtext",
    summary="SynthText's MATLAB file, with the outlines of words and characters",
    verified="a file rebuilt from values that others printed from the release; no real file",
    options=SynthTextOptions,
    suffixes=(".mat",),
    file="gt.mat",
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
)
