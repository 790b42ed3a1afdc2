"""The files that describe a YOLO dataset: its YAML, its lists of pictures, and its list of classes."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.core.ids import PICTURE_SUFFIXES, base_name, folder_prefix, folders_above, is_picture, stem
from rrcdata.core.splits import Purpose, is_split_name, purpose
from rrcdata.files.source import Source
from rrcdata.formats.parsing.preview import FilePreview

CONFIG = "data.yaml"
MANIFEST = "manifest-sizes.json"
OWN_LISTS = {"train": "manifest-train.txt", "val": "manifest-val.txt"}  # they divide an export that has no val
_CLASS = r"\d++(?:\.0*+|\.\d*+[eE]\+0\d)?"  # NumPy and PyTorch write it as they write the other numbers
_SHARE = r"-?(?:(?:[01](?:\.\d*+)?|2(?:\.0*+)?)(?:[eE]\+0++)?|\.\d++|\d(?:\.\d*+)?[eE]-\d+)"
SHARES_LINE = re.compile(rf"\s*{_CLASS}(?=.*\.)(?:[ \t]++{_SHARE}){{4,}}\s*")
_CLASS_LISTS = ("classes.txt", "obj.names", "classes.names")  # labelImg's and Darknet's
SUFFIXES = (".yaml", ".yml")
_LAST_IMAGES = re.compile(r"^(.*)images/", re.IGNORECASE)


class Config(NamedTuple):
    name: str  # of the YAML within the source; empty if there is none
    values: dict[Any, Any]

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.name)

    def entries(self) -> Iterator[tuple[Purpose, str]]:
        """Each folder or list that it names for a split."""
        for key, value in self.values.items():
            meant = purpose(key) if is_split_name(str(key)) else None
            for entry in value if isinstance(value, list) else [value]:
                if meant and entry and isinstance(entry, str):
                    yield meant, entry


def is_config(preview: FilePreview) -> bool:
    return preview.name.lower().endswith(SUFFIXES) and re.search(r"(?m)^(?:names|train) *:", preview.head) is not None


def is_picture_list(preview: FilePreview) -> bool:
    return bool(preview.lines) and all(is_picture(line.strip()) for line in preview.lines[:50])


def find_config(source: Source) -> Config:
    """data.yaml, or else the YAML file nearest the top that names classes or splits."""
    names = [] if source.is_file else source.select(SUFFIXES)
    for name in sorted(names, key=lambda name: (name.count("/"), base_name(name) != CONFIG)):
        if is_config(FilePreview(source, name)) or base_name(name) == CONFIG:
            return read_config(source, name)
    return Config("", {})


def read_config(source: Source, name: str) -> Config:
    import yaml

    try:
        # This loader leaves every value a text, as it must for the classes `on`, `no` and `007`.
        values = yaml.load(source.text(name), yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise refusal("bad-file", Place(source.where(name), detail=str(error)), cause="it is not YAML") from None
    return Config(name, values if isinstance(values, dict) else {})


def class_names(source: Source, config: Config) -> dict[int, str]:
    names = config.values.get("names")
    if isinstance(names, list):
        names = {str(number): name for number, name in enumerate(names)}
    if isinstance(names, dict):
        return {int(key): name for key, name in names.items() if key.isdecimal() and isinstance(name, str)}
    for name in sorted(source.names):
        if base_name(name).lower() in _CLASS_LISTS and not SHARES_LINE.match(source.head(name, 256)):
            return dict(enumerate(filter(None, map(str.strip, source.lines(name)))))
    return {}


def label_twin(path: str) -> str:
    """Where Ultralytics looks for the labels of a picture or of a folder of pictures."""
    return _LAST_IMAGES.sub(r"\1labels/", path, count=1)


class StatedSplits:
    """The splits that the YAML puts each picture in or, where it names none, lists such as train.txt do."""

    def __init__(self, source: Source, config: Config, lists: list[str], log: Log) -> None:
        self._source = source
        self._config = config
        self._log = log
        self._lists = set(lists)
        self._of_folder: defaultdict[str, set[Purpose]] = defaultdict(set)  # by the folder of the labels
        self._of_file: defaultdict[str, set[Purpose]] = defaultdict(set)  # by the label file without its extension
        self.missing_lists: list[Place] = []  # of validation or test pictures
        entries = list(config.entries())
        for meant, entry in entries:
            self._add_entry(meant, entry)
        if not entries:
            for name in lists:
                if meant_by_name := purpose(stem(base_name(name))):
                    self._add_list(meant_by_name, name)

    def __bool__(self) -> bool:
        return bool(self._of_folder or self._of_file)

    def of(self, path: str) -> set[Purpose]:
        """The splits that a picture or a label file is stated to be in."""
        key = _key(path)
        of_folders = (self._of_folder.get(folder, ()) for folder in folders_above(key))
        return self._of_file.get(key, set()).union(*of_folders)

    def _add_entry(self, meant: Purpose, entry: str) -> None:
        root = str(self._config.values.get("path") or "")
        homes = [posixpath.join(self._config.folder, root.replace("\\", "/")), self._config.folder]
        for path in _readings(entry, homes):
            if path in self._lists:
                self._add_list(meant, path)
                return
            folder = _key(path and path + "/")
            if folder in self._folders:
                self._of_folder[folder].add(meant)
                return
        # Roboflow names three splits whether it has them or not, so only a list is missed.
        if entry.lower().endswith(".txt") and base_name(entry) not in OWN_LISTS.values():
            cause = f"the list of the `{meant}` pictures is missing or empty, so they are in no split"
            place = Place(self._source.where(self._config.name), detail=excerpt(entry))
            self._log.add("lost-split", place, cause=cause, cure="Put the list beside the YAML file.")
            if meant != "train" and not any(map(self._source.has, _readings(entry, homes))):
                self.missing_lists.append(place)

    def _add_list(self, meant: Purpose, name: str) -> None:
        if base_name(name) in OWN_LISTS.values():
            return
        homes = [posixpath.dirname(name), self._config.folder]
        for number, line in enumerate(map(str.strip, self._source.lines(name)), 1):
            keys = map(_key, _readings(line, homes))
            key = next((key for key in keys if key in self._files), None) or self._only_namesake(line)
            if key:
                self._of_file[key].add(meant)
            elif line:
                place = Place(self._source.where(name), number, detail=excerpt(line))
                cause = "it is listed, but neither its file nor its labels are there"
                self._log.add("missing-picture", place, cause=cause, cure="Correct the path.", severity="warning")

    def _only_namesake(self, line: str) -> str | None:
        """For a list that was written where the folders had other names."""
        keys = self._by_base_name.get(base_name(_key(line.replace("\\", "/"))), [])
        return keys[0] if len(keys) == 1 and not purpose(posixpath.dirname(keys[0])) else None

    @cached_property
    def _files(self) -> set[str]:
        return {_key(name) for name in self._source.names if name.lower().endswith((".txt", *PICTURE_SUFFIXES))}

    @cached_property
    def _folders(self) -> set[str]:
        innermost = set(map(folder_prefix, self._files))
        return {folder for inner in innermost for folder in folders_above(inner)}

    @cached_property
    def _by_base_name(self) -> dict[str, list[str]]:
        keys = defaultdict(list)
        for key in self._files:
            keys[base_name(key)].append(key)
        return keys


def _key(path: str) -> str:
    """What a picture and its label file have in common."""
    return label_twin(stem(path)).casefold()


def _readings(stated: str, homes: list[str]) -> Iterator[str]:
    """The places in the source that a path may mean, the likeliest first.

    It may be absolute or climb out, as Roboflow's ../train/images does. Then its first folders are those of another
    disk, and are dropped one by one, though never the one that names its split.
    """
    parts = stated.replace("\\", "/").split("/")
    for start in range(len(parts)):
        for home in (*homes, ""):
            path = posixpath.normpath(posixpath.join(home, "/".join(parts[start:])))
            yield "" if path == "." else path
        if is_split_name(parts[start]) or not any(parts[start + 1 :]):
            return
        if parts[start] not in ("", ".", "..") and parts[start + 1 :] in (["images"], ["images", ""]):
            return  # what is left would be the pictures of all the splits
