"""Which files of a source hold its labels."""

import re
from collections import defaultdict
from weakref import WeakKeyDictionary

from rrcdata.core.findings import Log, Place, RrcdataError
from rrcdata.core.ids import PICTURE_SUFFIX, base_name, stem
from rrcdata.files.source import Source, split_lines
from rrcdata.formats.parsing import mat_files, xml_files
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import is_blank

# What papers, word lists and programs leave beside labels. A name only raises the question, and the content answers it.
_NOTE_NAME = re.compile(
    r"(?:(?:read_?me|licen[cs]e|copying|changelog|citation|requirements|classes|filestate|manifest)(?:[-_ .][^0-9]*)?"
    r"|(?:new_|pair_)?voc_.*|.*vocabular.*|sample_?submission)\.(?:txt|csv|tsv)|(?:.*\.)?manifest\.json"
    r"|dataset_infos?\.json|dict\.txt",
    re.IGNORECASE,
)
_PART_OF_A_FORMAT = re.compile(r"(?:classes|dict|filestate)\.txt|manifest-(?:train|val)\.txt|.*\.json", re.IGNORECASE)
_NAME_AND_LABEL = re.compile(
    rf'{PICTURE_SUFFIX}"?[\s,;|\]]+\S'  # a picture's name, and then a label
    rf"|\S[\t,;][^\t,;]*{PICTURE_SUFFIX}$"  # the other way round
    r"|^(?=\w*?\d\d)\w++[\t ,]\S+$"  # an id with a number, and then one word
)
_FILE_STATE = re.compile(rf".*{PICTURE_SUFFIX}\t[01]")  # PPOCRLabel's record of what was checked
_LABEL_KEY = re.compile(r'"(?:annotations|data_list|shapes|regions|transcription|polygons|bbox)"\s*:\s*["\[]')
_notes: WeakKeyDictionary[Source, frozenset[str]] = WeakKeyDictionary()


def label_files(source: Source, suffixes: tuple[str, ...]) -> list[str]:
    names = source.select(suffixes)
    notes = _notes_in(source)
    return [name for name in names if name not in notes] if notes else names


def grouped_by_folder(names: list[str]) -> list[list[str]]:
    by_folder = defaultdict(list)
    for name in names:
        by_folder[name.rpartition("/")[0]].append(name)
    return list(by_folder.values())


def report_notes(source: Source, suffixes: tuple[str, ...], log: Log) -> None:
    """Count what `label_files` leaves out."""
    for name in sorted(_notes_in(source)):
        if name.lower().endswith(suffixes) and not _PART_OF_A_FORMAT.fullmatch(base_name(name)):
            cause = "passed over, since by its name and its content it is a note or a list of words"
            log.add("passed-over", Place(source.where(name)), cause=cause, severity="info")


def _notes_in(source: Source) -> frozenset[str]:
    if source not in _notes:
        _notes[source] = _find_notes(source)
    return _notes[source]


def _find_notes(source: Source) -> frozenset[str]:
    """A note is named like one, has no picture of its name, and holds no labels."""
    names = [] if source.is_file else list(filter(_is_named_like_a_note, source.listing.others))
    if not names:
        return frozenset()  # without a look at the pictures, of which there may be millions
    stems = {stem(base_name(name)) for name in names}
    pictured = stems.intersection(map(stem, map(base_name, source.listing.pictures)))
    unpictured = (name for name in names if stem(base_name(name)) not in pictured)
    return frozenset(name for name in unpictured if not _holds_labels(source, name))


def _is_named_like_a_note(name: str) -> bool:
    if name.startswith(("gt_", "res_")) and not name.endswith(".manifest.json"):
        return False
    return _NOTE_NAME.fullmatch(base_name(name)) is not None


def _holds_labels(source: Source, name: str) -> bool:
    head = source.head(name, 1 << 14).replace("\0", "")  # labels in UTF-16 are to be refused, not passed over
    if name.lower().endswith(".json"):
        return _LABEL_KEY.search(head) is not None
    lines = [line[:2000] for line in split_lines(head) if not is_blank(line)][:20]
    if not lines:  # an empty README.txt is a note, but license_plate.txt is of a picture without text
        return not stem(base_name(name)).isalpha() and "vocabular" not in name.lower()
    if base_name(name).lower() == "filestate.txt" and all(map(_FILE_STATE.fullmatch, lines)):
        return False
    if base_name(name).lower().startswith("sample"):  # Kaggle's template has one filler for every picture
        return len({line.rpartition(",")[2] for line in lines[1:]}) > 1
    return 2 * sum(map(_is_label_line, lines)) >= len(lines)


def _is_label_line(line: str) -> bool:
    numbers = re.findall(r"(?<![\w.])-?\d+(?:\.\d+)?(?![\w.])", line)
    return len(numbers) >= 4 or _NAME_AND_LABEL.search(line) is not None


def pass_over(preview: FilePreview, log: Log) -> None:
    """Report a file that lies among the labels and is not of their format."""
    if fault := syntax_fault(preview):
        log.extend(fault.findings)
    else:
        log.add("passed-over", Place(preview.where))


def syntax_fault(preview: FilePreview) -> RrcdataError | None:
    """Why a file that no format claims cannot be read by any: its encoding, or broken JSON or XML."""
    name = preview.name.lower()
    try:
        if preview.xml_root or name.endswith(".xml"):
            xml_files.parse(preview)
        elif mat_files.is_matlab(preview):
            mat_files.check(preview)
        elif name.endswith(".json"):
            preview.source.text(preview.name)
            preview.json.check()
        elif name.endswith((".txt", ".csv", ".tsv", ".gt", ".jsonl")):
            preview.source.text(preview.name)
    except RrcdataError as error:
        return error
    return None
