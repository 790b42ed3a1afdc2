"""What a YOLO dataset holds, before any label is parsed: its pictures with their ids and splits."""

from typing import Any, NamedTuple

from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import base_name, id_of, natural_key, pair_ids, stem
from rrcdata.core.splits import Purpose, is_held_out, purpose
from rrcdata.files.source import Source, common_folder
from rrcdata.formats.layout import split_in
from rrcdata.formats.parsing.json_files import JsonFile, Size
from rrcdata.formats.parsing.label_files import label_files
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import is_prose
from rrcdata.formats.trainers.yolo_config import (
    MANIFEST,
    SHARES_LINE,
    Config,
    StatedSplits,
    is_picture_list,
    label_twin,
)


class Entry(NamedTuple):
    """One picture of the dataset."""

    id: str
    folder: str | None  # the one that its split has
    split: str | None
    path: str  # of its label file or, if it has none, of the picture
    picture: str | None  # its path, if it is at hand
    size: tuple[int, int] | None  # from the manifest

    @property
    def is_background(self) -> bool:
        return self.path == self.picture

    @property
    def file_name(self) -> str | None:
        if self.picture is None:
            return None
        name = _location(self.picture).name
        prefix = f"{self.folder}/"
        return prefix + name if self.id.startswith(prefix) and not name.startswith(prefix) else name


class _Location(NamedTuple):
    folder: str | None  # of the split
    name: str  # below that folder


class _TextFiles(NamedTuple):
    labels: list[str]
    lists: list[str]  # of pictures


def list_entries(source: Source, config: Config, log: Log, *, only_stated: bool = False) -> list[Entry]:
    """The pictures in the order of their ids. `only_stated` leaves out what the YAML puts in no split."""
    files = _text_files(source, Log() if only_stated else log)
    stated = StatedSplits(source, config, files.lists, log)
    sizes = _noted(source, "sizes", tuple[Size, Size])
    entries = []
    for path, picture in _paired(source, files.labels, stated, log):
        purposes = stated.of(picture or path) if stated else set()
        location = _location(path)
        split = _split(location.folder, purposes, exported=bool(sizes))
        if only_stated and not purposes and not sizes:
            continue
        if stated.missing_lists and not purposes and purpose(split) in (None, "train"):
            cause = f"a list of held-out pictures is missing, so an export could train on them, such as {path}"
            cure = "Put the list beside the YAML file, or remove its line from that file."
            raise refusal("lost-split", *stated.missing_lists, cause=cause, cure=cure)
        entries.append(Entry(id_of(location.name), location.folder, split, path, picture, sizes.get(path)))
    return sorted(_with_unique_ids(entries, _noted(source, "ids", str)), key=lambda entry: natural_key(entry.id))


def _text_files(source: Source, log: Log) -> _TextFiles:
    """Tells the labels from lists and notes by what they hold, wherever they lie."""
    if source.is_file:
        return _TextFiles(source.names, [])
    names = label_files(source, (".txt",))
    pictures = set(map(stem, source.picture_names()))
    has_label_folder = any(map(_in_label_folder, names))
    files = _TextFiles([], [])
    for name in names:
        preview = FilePreview(source, name)
        at_home = _in_label_folder(name) or not has_label_folder
        if stem(name) not in pictures and is_picture_list(preview):
            files.lists.append(name)
        elif _holds_labels(preview, expected=at_home or stem(name) in pictures):
            files.labels.append(name)
        elif preview.lines:
            log.add("passed-over", Place(preview.where), severity="warning" if at_home else "info")
    return files._replace(labels=_without_copies(source, files.labels, log) if has_label_folder else files.labels)


def _in_label_folder(name: str) -> bool:
    return "labels/" in name.lower()


def _holds_labels(preview: FilePreview, *, expected: bool) -> bool:
    """Where labels are expected, only prose is none, so that the faults of a damaged file are named."""
    if any(map(SHARES_LINE.fullmatch, preview.lines[:10])):
        return True
    if not expected:
        return False
    if not preview.lines:  # an empty test.txt is a list
        return _in_label_folder(preview.name) or split_in([stem(base_name(preview.name))]) is None
    return not all(is_prose(line) or not any(map(str.isalnum, line)) for line in preview.lines)


def _without_copies(source: Source, names: list[str], log: Log) -> list[str]:
    """Ultralytics reads the file in labels/, so another one for the same picture is a backup."""
    inside = {stem(name) for name in names if _in_label_folder(name)}
    base_names = set(map(base_name, inside))
    pictures = set(map(stem, source.picture_names()))

    def is_copy(name: str) -> bool:
        if stem(name) in pictures:
            return label_twin(stem(name)) in inside
        return stem(base_name(name)) in base_names

    copies = {name for name in names if not _in_label_folder(name) and is_copy(name)}
    for name in sorted(copies):
        cause = "passed over, since labels/ has a file for the same picture"
        log.add("passed-over", Place(source.where(name)), cause=cause, cure="Keep the right one, in labels/.")
    return [name for name in names if name not in copies]


def _paired(source: Source, labels: list[str], stated: StatedSplits, log: Log) -> list[tuple[str, str | None]]:
    """Each label file with its picture, and then each background picture, which stands in for its own label file."""
    unclaimed = _pictures_by_stem(source, log)
    pictures = {path: _claim_by_path(path, unclaimed) for path in labels}
    unpaired = [path for path in labels if pictures[path] is None]
    pictures |= _claim_by_id(unpaired, unclaimed)
    background = [name for name in unclaimed.values() if _is_in_dataset(name, stated)]
    return [*pictures.items(), *((name, name) for name in background)]


def _pictures_by_stem(source: Source, log: Log) -> dict[str, str]:
    """Of a.jpg and a.png, the first in the alphabet is kept, and the other is reported."""
    by_stem = {stem(name): name for name in sorted(source.picture_names(), reverse=True)}
    for name in source.picture_names():
        if by_stem[stem(name)] != name:
            cause = "passed over, since a picture with another extension has its label file"
            log.add("passed-over", Place(source.where(name)), cause=cause, cure="Rename one of the two.")
    return by_stem


def _claim_by_path(label_file: str, unclaimed: dict[str, str]) -> str | None:
    """Take out of `unclaimed` the picture that lies at the same place in images/, or else beside the label file."""
    return unclaimed.pop(_stem_in_images(label_file), None) or unclaimed.pop(stem(label_file), None)


def _claim_by_id(label_files: list[str], unclaimed: dict[str, str]) -> dict[str, str | None]:
    """Take out of `unclaimed` the pictures that pair with label files by the looser rule for ids."""
    stems = list(unclaimed)
    positions = pair_ids(list(map(_stem_in_images, label_files)), stems)
    claimed: dict[str, str | None] = {}
    for label_file, position in zip(label_files, positions, strict=True):
        if position >= 0:
            claimed[label_file] = unclaimed.pop(stems[position], None)
    return claimed


def _stem_in_images(label_file: str) -> str:
    """`images/train/a` for labels/train/a.txt."""
    return "images/".join(stem(label_file).rsplit("labels/", 1))


def _is_in_dataset(picture: str, stated: StatedSplits) -> bool:
    """Whether a picture counts even without a label file, because it lies in images/ or is in a split."""
    return "images/" in picture.lower() or bool(stated and stated.of(picture))


def _location(path: str) -> _Location:
    """Take apart a path such as labels/train/a.txt, train/labels/a.txt or train/a.txt."""
    *folders, name = path.split("/")
    marks = [i for i, folder in enumerate(folders) if folder.lower() in ("labels", "images")]
    if not marks:
        split = split_in(folders[:1])
        return _Location(split, path.partition("/")[2] if split else path)
    # The labels/ or images/ that a split's folder lies in, or else the innermost.
    at = next((i for i in marks if split_in(folders[i + 1 : i + 2])), marks[-1])
    split = split_in(folders[:at][-1:])
    inner = folders[at + 1 :]
    if inner and not split:
        split = inner.pop(0)
    return _Location(split, "/".join([*inner, name]))


def _split(folder: str | None, stated: set[Purpose], *, exported: bool) -> str | None:
    """The YAML decides, though a folder keeps its own spelling, and one that is held out is never made `train`."""
    if not stated or is_held_out(folder) or purpose(folder) in stated:
        return folder
    if "train" in stated:
        return folder if exported else "train"  # an export trains on the splits that have other names too
    return "val" if "val" in stated else "test"


def _with_unique_ids(entries: list[Entry], noted: dict[str, str]) -> list[Entry]:
    shared = common_folder([entry.id for entry in entries])
    entries = [entry._replace(id=noted.get(entry.path) or entry.id.removeprefix(shared)) for entry in entries]
    if len({entry.id for entry in entries}) == len(entries):
        return entries
    # There is an img_1 of train and an img_1 of val, or of two datasets in one folder.
    by_split = [entry._replace(id=f"{entry.folder}/{entry.id}") if entry.folder else entry for entry in entries]
    if len({entry.id for entry in by_split}) == len(entries):
        return by_split
    top = common_folder([entry.path for entry in entries])
    return [entry._replace(id=id_of(entry.path.removeprefix(top))) for entry in entries]


def _noted(source: Source, key: str, kind: Any) -> dict[str, Any]:
    """What the manifests of exports say of each label file."""
    noted: dict[str, Any] = {}
    for manifest in (name for name in source.names if base_name(name) == MANIFEST):
        values = JsonFile(source, manifest).value(key, dict[str, kind] | None) or {}
        noted |= {manifest.removesuffix(MANIFEST) + path: value for path, value in values.items()}
    return noted
