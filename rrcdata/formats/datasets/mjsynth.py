"""MJSynth (Synth90k): lists of crops whose word stands in the file's name, and is followed by a line of the lexicon."""

import re
from collections.abc import Iterator, Sequence

from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import PICTURE_SUFFIX, base_name, folder_prefix, stem
from rrcdata.core.labels import Labels
from rrcdata.core.name_columns import relative_names
from rrcdata.core.splits import purpose, split_word
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.parsing.crop_lists import listed_crops
from rrcdata.formats.parsing.line_lists import DataLines, Lines
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, bad_line

NAME = "mjsynth"
_LINE = re.compile(
    rf'\ufeff?\s*+"?(?P<path>(?:[^\t"]*[/\\])?[0-9]+_(?P<word>[^/\\\t]+)_(?P<index>[0-9]{{1,9}}){PICTURE_SUFFIX})"?'
    r'(?:[\s,;|]+"?(?P<listed>[0-9]{1,9})(?:\.0+)?"?)?[\s,;|]*'
)
_AS_RELEASED = r"^(?:[\w.-]+/)*[0-9]+_[^\s/\\]+_(?:0|[1-9][0-9]{0,8})\.jpg [0-9]+$"
_RELEASED_FOLDERS = re.compile(r"^\./[0-9]+/[1-7]/[^/]+\.jpg$")  # which tell a list of paths alone
_PATHS_ALONE = "imlist"
_WHOLE_SET = ("annotation", _PATHS_ALONE)


def _match(line: str) -> re.Match[str] | None:
    """A number after the path must be the one in the name. Any other means that the list was made for other uses."""
    match = _LINE.fullmatch(line)
    return match if match and int(match["listed"] or match["index"]) == int(match["index"]) else None


def _list_name(name: str) -> str:
    return stem(base_name(name)).lower()


def _lists_beside(file: FilePreview, names: Sequence[str]) -> set[str]:
    return {_list_name(name) for name in names if folder_prefix(name) == folder_prefix(file.name)}


def fits(file: FilePreview) -> bool:
    """The crops of a set of numbers may be named alike. But in MJSynth, a word always has the same number."""
    if not file.mostly(_match):
        return False
    matches = list(filter(None, map(_match, file.lines[:200])))
    marked = sum(bool(match["listed"] or _RELEASED_FOLDERS.search(match["path"])) for match in matches)
    if 2 * marked < len(matches):
        return False
    entries = {(match["word"].lower(), int(match["index"])) for match in matches}
    words = {word for word, _ in entries}
    return len(words) == len(entries) and not all(map(str.isdecimal, words))


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    files = list(documents(request, TEXT_SUFFIXES, fits, log, quiet=("lexicon",)))
    return each_list(request, _without_whole_set(files, log), lambda file: _read_list(file, request, log), log)


def _without_whole_set(files: Sequence[FilePreview], log: Log) -> Iterator[FilePreview]:
    """annotation.txt lists the crops of all three splits once more, and so does imlist.txt."""
    for file in files:
        beside = _lists_beside(file, [other.name for other in files])
        splits = set(filter(None, map(purpose, beside)))
        has_splits = any(map(purpose, _lists_beside(file, file.source.select(TEXT_SUFFIXES))))  # in any format
        repeats_annotation = _list_name(file.name) == _PATHS_ALONE and "annotation" in beside
        if _list_name(file.name) not in _WHOLE_SET or not (has_splits or repeats_annotation):
            yield file
        elif len(splits) == 3 or not has_splits:
            cause = "passed over, since it lists the same crops again"
            log.add("passed-over", Place(file.where), cause=cause, cure="", severity="info")
        else:
            cause = "it pools the whole set, beside lists of splits that are not all there or not all MJSynth's"
            log.add("ambiguous-format", Place(file.where), cause=cause, cure="Name the list that you want.")


def _read_list(file: FilePreview, request: ReadRequest[FormatOptions], log: Log) -> Iterator[Labels]:
    split = split_word(stem(base_name(file.name)))
    lines = DataLines(file, log, is_title=lambda line: not re.search(PICTURE_SUFFIX, line))
    for batch in lines.batches(request.batch_size):
        paths = _paths(batch, file, log)
        names = relative_names(paths.text)
        words, indices = _words_and_indices(names)
        labels = listed_crops(paths.number, names, words, file.where).with_pictures(split=split)
        yield labels.with_regions(extra=indices.between(f'{{"{NAME}":{{"lexicon_index":', "}}"))


def _paths(lines: Lines, file: FilePreview, log: Log) -> Lines:
    """The sound lines, each cut down to its path. Those that are spelled as in the release are checked all at once."""
    released = lines.text.matches(_AS_RELEASED)
    paths, listed = lines.text[released].cut(" ")
    texts = lines.text.changed(released, paths)
    released[released] = _index_cells(paths) == listed
    others = (_path(number, line, file, log) for number, line in lines.where(~released))
    texts = texts.changed(~released, others)
    return Lines(lines.number, texts).where(texts.present)


def _path(number: int, line: str, file: FilePreview, log: Log) -> str | None:
    if match := _match(line):
        return match["path"]
    cause = "the line is not a path such as ./12/3/45_WORD_34938.jpg, with that last number again after it"
    bad_line(log, file.where, number, line, cause, "If the lines end in their texts, use --from word-list.")
    return None


def _index_cells(paths: Texts) -> Texts:
    return paths.cut("_", from_end=True)[1].cut(".")[0]


def _words_and_indices(names: Texts) -> tuple[Texts, Texts]:
    """The indices are spelled as JSON has numbers."""
    numbered_words, endings = names.cut("/", from_end=True)[1].cut("_", from_end=True)
    indices = endings.cut(".")[0]
    padded = indices.starts_with_one_of("0")
    return numbered_words.cut("_")[1], indices.changed(padded, (str(int(index)) for index in indices[padded]))


MJSYNTH = Format(
    name=NAME,
    summary="Lists of MJSynth (Synth90k), such as annotation_train.txt; the text is in each crop's name",
    verified="a list rebuilt from real picture names, and the released lexicon",
    options=FormatOptions,
    suffixes=TEXT_SUFFIXES,
    file="annotation.txt",
    recognise=any_file(fits, SPECIFIC_FIT),
    read=_read,
    nearest="word-list",
)
