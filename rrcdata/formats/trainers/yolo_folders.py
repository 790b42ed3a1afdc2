"""What a YOLO dataset holds, before any label is parsed: its pictures with their ids and splits, and its classes."""

from typing import NamedTuple

from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import base_name, id_of, natural_key, stem
from rrcdata.files.source import Source, common_folder
from rrcdata.formats.layout import split_in
from rrcdata.formats.parsing.json_files import JsonFile, Size
from rrcdata.formats.parsing.picture_texts import PictureTexts

MANIFEST = "manifest-sizes.json"


class Entry(NamedTuple):
    """One picture of the dataset."""

    id: str
    split: str | None
    path: str  # of its label file or, if it has none, of the picture
    picture: str | None  # its path, if it is at hand
    size: tuple[int, int] | None  # from the manifest

    @property
    def is_background(self) -> bool:
        return self.path == self.picture

    @property
    def file_name(self) -> str | None:
        return self.picture and _location(self.picture).name


class _Location(NamedTuple):
    split: str | None
    name: str  # below the split's folder


def list_entries(source: Source, log: Log) -> list[Entry]:
    """In the order of their ids. A picture in images/ that has no label file is background."""
    unclaimed = {stem(name): name for name in source.picture_names()}
    label_paths = _label_paths(source, log)
    sizes = _noted_sizes(source)
    entries = []
    for path in label_paths:
        picture_stem = "images/".join(stem(path).rsplit("labels/", 1))
        entries.append(_entry(path, unclaimed.pop(picture_stem, None), sizes.get(path)))
    entries += [_entry(picture, picture, None) for picture in unclaimed.values() if "images/" in picture]
    return sorted(_with_unique_ids(entries), key=lambda entry: natural_key(entry.id))


def _label_paths(source: Source, log: Log) -> list[str]:
    """A note among the labels must not change their ids, so this looks into each file."""
    files = PictureTexts(source, (".txt",), log)
    in_label_folders = [name for name in files.names if "labels/" in name]  # beside them are lists such as train.txt
    return [file.name for file in files.read(in_label_folders or files.names, log)]


def _entry(path: str, picture: str | None, size: tuple[int, int] | None) -> Entry:
    location = _location(path)
    return Entry(id_of(location.name), location.split, path, picture, size)


def _location(path: str) -> _Location:
    """Of a path such as labels/train/a.txt, train/labels/a.txt or train/a.txt."""
    *folders, name = path.split("/")
    at = max((i for i, folder in enumerate(folders) if folder in ("labels", "images")), default=None)
    if at is None:
        split = split_in(folders[:1])
        return _Location(split, path.partition("/")[2] if split else path)
    split = split_in(folders[:at][-1:])
    inner = folders[at + 1 :]
    if inner and not split:
        split = inner.pop(0)
    return _Location(split, "/".join([*inner, name]))


def _with_unique_ids(entries: list[Entry]) -> list[Entry]:
    shared = common_folder([entry.id for entry in entries])
    if shared:
        entries = [entry._replace(id=entry.id.removeprefix(shared)) for entry in entries]
    if len({entry.id for entry in entries}) == len(entries):
        return entries
    # There is an img_1 of train and an img_1 of val.
    return [entry._replace(id=f"{entry.split}/{entry.id}") if entry.split else entry for entry in entries]


def _noted_sizes(source: Source) -> dict[str, tuple[int, int]]:
    manifest = _first_named(source, MANIFEST)
    if manifest is None:
        return {}
    sizes = JsonFile(source, manifest).value("sizes", dict[str, tuple[Size, Size]] | None) or {}
    folder = manifest.removesuffix(MANIFEST)
    return {folder + path: size for path, size in sizes.items()}


def class_names(source: Source) -> dict[int, str]:
    """From the first YAML file that has `names`, or else from labelImg's classes.txt."""
    configs = [] if source.is_file else source.select((".yaml", ".yml"))
    for config in configs:
        names = _names_in_yaml(source, config)
        if names is not None:
            return names
    listing = _first_named(source, "classes.txt")
    lines = source.lines(listing) if listing else []
    return dict(enumerate(line.strip() for line in lines if line.strip()))


def _names_in_yaml(source: Source, name: str) -> dict[int, str] | None:
    import yaml

    try:
        config = yaml.safe_load(source.text(name))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise refusal("bad-file", Place(source.where(name), detail=str(error)), cause="it is not YAML") from None
    names = config.get("names") if isinstance(config, dict) else None
    if isinstance(names, list):
        names = dict(enumerate(names))
    if not isinstance(names, dict):
        return None
    return {label: str(value) for label, value in names.items() if not isinstance(value, list | dict)}


def _first_named(source: Source, name: str) -> str | None:
    return next((path for path in source.names if base_name(path) == name), None)
