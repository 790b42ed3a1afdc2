"""The label files of a format that has a text file for each picture, told apart from the notes among them."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from rrcdata.core import limits
from rrcdata.core.findings import Log, Place, RrcdataError
from rrcdata.core.ids import PICTURE_SUFFIX, base_name, ids_of, is_picture, natural_key
from rrcdata.core.labels import Labels, Role
from rrcdata.files.progress import progress
from rrcdata.files.source import Source, common_folder
from rrcdata.formats.parsing.label_files import grouped_by_folder, label_files
from rrcdata.formats.parsing.rows import is_blank, is_prose, split_row

_BLOCK_BYTES = 1 << 19  # of files that are parsed at once
_RESULT_NAME = re.compile(r"res_|task\d_", re.IGNORECASE)
_PREFIXED = re.compile(r"(?:^|/)(?:gt|res|poly_gt)_[^/]*$", re.IGNORECASE)
_MISNAMED = re.compile(r"(?:^|/)(?:gt|res)_[^/]*txt[^/]*$", re.IGNORECASE)
_INNER_SUFFIX = re.compile(rf"({PICTURE_SUFFIX})\.\w+$")
_NUMBERS = re.compile(r"[\d.]+[\s,;]+-?\d")
_ENTRY = re.compile(r"\s*[^\s,;，|\0]+\s*")  # of a lexicon or a list of ids
_LABEL_NAME = re.compile(r"(?:gt_|res_|poly_gt_).*|\D{0,8}\d+\.\w+", re.IGNORECASE)


class PictureText(NamedTuple):
    id: str
    name: str  # within the source
    where: str  # for messages
    lines: list[str]

    @property
    def picture_name(self) -> str | None:
        return picture_name_of(self.id, self.name)


def picture_name_of(picture_id: str, name: str) -> str | None:
    """Give the picture's file name, if its label file is named after the whole of that, as img_1.png.txt is."""
    inner = name.rpartition(".")[0]
    if "." not in inner or not is_picture(inner):
        return None
    suffix = inner[inner.rfind(".") :]
    return picture_id.removesuffix(suffix) + suffix


class TextBlock(NamedTuple):
    """A run of files as columns, for a parser that takes many at once."""

    ids: list[str]
    names: list[str]
    wheres: list[str]
    texts: Sequence[str | None]  # whole, with any line ends; None for a file that must be read by itself
    file: Callable[[int], PictureText | None]  # one of them by itself; None if it went to the log instead

    @staticmethod
    def of(files: Sequence[PictureText]) -> "TextBlock":
        ids = [file.id for file in files]
        names = [file.name for file in files]
        wheres = [file.where for file in files]
        return TextBlock(ids, names, wheres, ["\n".join(file.lines) for file in files], files.__getitem__)

    def prepared(self, prepare: Callable[[PictureText], PictureText], *, changes_plain: bool) -> "TextBlock":
        """For a step before the parser. If it changes even plain lines of points, every file is read by itself."""

        def file(position: int) -> PictureText | None:
            found = self.file(position)
            return found and prepare(found)

        return self._replace(texts=[None] * len(self.ids) if changes_plain else self.texts, file=file)


class PictureTexts:
    """The label files of a source, in the order of their pictures' ids. The caller reports those `left_out`."""

    def __init__(self, source: Source, suffixes: tuple[str, ...], log: Log, left_out: Collection[str] = ()) -> None:
        self._source = source
        names = _without_strays(source, label_files(source, suffixes), log)
        _report_misnamed(source, names, log)
        if left_out:
            names = [name for name in names if name not in left_out]
        self._ids = dict(zip(names, _ids(names), strict=True))
        self.names = sorted(names, key=lambda name: natural_key(self._ids[name]))

    @cached_property
    def role(self) -> Role:
        """What most of the names say."""
        results = sum(_RESULT_NAME.match(base_name(name)) is not None for name in self.names)
        return "results" if 2 * results > len(self.names) else "truth"

    @cached_property
    def named_as_truth(self) -> bool:
        return any(base_name(name).lower().startswith(("gt_", "poly_gt_")) for name in self.names)

    def wheres(self) -> list[str]:
        """The files as messages name them. A folder of nothing but notes is left out, or it could pass for a split."""
        groups = filter(self._has_labels, grouped_by_folder(self.names))
        return [self._source.where(name) for names in groups for name in names]

    def _has_labels(self, names: list[str]) -> bool:
        return any(map(_is_label_name, names)) or any(self.read(names, Log()))

    def spread(self, count: int) -> list[str]:
        """This many of the names, at even distances from the first on."""
        return [self.names[i * len(self.names) // count] for i in range(count)]

    def read_all(self, log: Log) -> Iterable[PictureText]:
        return progress(self.read(self.names, log), len(self.names), "reading")

    def read(self, names: Sequence[str], log: Log) -> Iterator[PictureText]:
        """Notes, and files that cannot be decoded, go to the log instead."""
        return filter(None, map(partial(self._file, log=log), names, self._source.read_all(names)))

    def _file(self, name: str, data: bytes, log: Log) -> PictureText | None:
        source = self._source
        try:
            lines = source.lines(name, data)
        except RrcdataError as error:
            if error.findings[0].code != "bad-encoding":
                raise
            log.extend(error.findings)
            return None
        if _NUMBERS.match(lines[0]) or source.is_file or _is_label_name(name) or not _is_note(lines):
            return PictureText(self._ids[name], name, source.where(name), lines)
        log.add("passed-over", Place(source.where(name)))
        return None

    def blocks(self, most: int, log: Log) -> Iterator[TextBlock]:
        """All the files, no more than `most` at once."""
        start = 0
        for contents in _in_blocks(progress(self._source.read_all(self.names), len(self.names), "reading"), most):
            yield self._block(self.names[start : start + len(contents)], contents, log)
            start += len(contents)

    def _block(self, names: list[str], contents: list[bytes], log: Log) -> TextBlock:
        return TextBlock(
            ids=[self._ids[name] for name in names],
            names=names,
            wheres=list(map(self._source.where, names)),
            texts=list(map(self._text, names, contents)),
            file=lambda position: self._file(names[position], contents[position], log),
        )

    def _text(self, name: str, data: bytes) -> str | None:
        """Decode a file. One that may be faulty gives None, and is left for `_file` to report."""
        try:
            return self._source.text(name, data) if len(data) <= limits.LINE_LENGTH else None
        except RrcdataError:
            return None


def _in_blocks(contents: Iterable[bytes], most: int) -> Iterator[list[bytes]]:
    block = []
    size = 0
    try:
        for data in contents:
            block.append(data)
            size += len(data)
            if len(block) >= most or size >= _BLOCK_BYTES:
                yield block
                block = []
                size = 0
    except (RrcdataError, OSError):  # the refusal is to list the faults of the files before this one too
        yield block
        raise
    if block:
        yield block


def label_stems(labels: Labels, format_name: str) -> list[str]:
    """What each picture's text file is named after. `a.txt` would take a.png, so the truth of a.png.jpg is `a.png.txt`.

    A copy keeps such a name even where the pictures are not at hand.
    """
    pictures = labels.pictures
    if labels.role != "truth":
        return pictures.id.tolist()
    names = pictures.file if labels.format == format_name else pictures.file_name
    return list(map(_with_inner_suffix, pictures.id, names))


def _with_inner_suffix(picture_id: str, name: str | None) -> str:
    inner = _INNER_SUFFIX.search(name or "")
    if inner and inner.string[: inner.start()].endswith(base_name(picture_id)):
        return picture_id + inner[1]
    return picture_id


def is_prefixed(name: str) -> bool:
    """Whether the base name starts as the competition's do, with gt_ or res_."""
    return _PREFIXED.search(name) is not None


def _without_strays(source: Source, names: list[str], log: Log) -> list[str]:
    """Among files named gt_ or res_, one with neither that nor a number is a note, unless it has rows of numbers."""
    others = [name for name in names if not name.startswith(("gt_", "res_")) and not is_prefixed(name)]
    if len(others) in (0, len(names)):
        return names
    strays = {name for name in others if _is_stray(source, name)}
    for name in sorted(strays):
        log.add("passed-over", Place(source.where(name)))
    return [name for name in names if name not in strays]


def _is_stray(source: Source, name: str) -> bool:
    if re.search("[0-9]", base_name(name)):
        return False
    return all(len(split_row(line).numbers) < 4 for line in source.head(name, 4096).splitlines())


def _report_misnamed(source: Source, names: list[str], log: Log) -> None:
    """Report files such as gt_img_1.txt.bak, which only their extension keeps from being read."""
    if len(names) == len(source.listing.others):
        return
    left_out = {name for name in source.listing.others if "txt" in name}.difference(names)
    for name in sorted(filter(_MISNAMED.search, left_out)):
        log.add("passed-over", Place(source.where(name)), cause="passed over for its extension")


def _ids(names: list[str]) -> list[str]:
    """A stray note must not change the ids of the labels, so their folder comes from the files named like labels."""
    folder = common_folder(names)
    if any("/" in name[len(folder) :] for name in names):
        folder = common_folder(list(filter(_is_label_name, names)) or names)
    return ids_of([name.removeprefix(folder) for name in names])


def _is_label_name(name: str) -> bool:
    return _LABEL_NAME.fullmatch(base_name(name)) is not None


def _is_note(lines: list[str]) -> bool:
    filled = [line for line in lines if not is_blank(line)]
    if filled in ([], ["0"]):  # the second counts its lines
        return False
    return all(is_prose(line) or _ENTRY.fullmatch(line) or not any(map(str.isalnum, line)) for line in filled)
