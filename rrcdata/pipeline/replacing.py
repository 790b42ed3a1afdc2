"""Writing where something is already: the old result goes whole, and nothing else is harmed.

A file is removed only if it is part of the dataset that is being replaced and the source can give it back. Of any
other file that would be read with the new labels, nobody knows whether it matters, so the write is refused.
"""

import filecmp
import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from rrcdata.core import extra
from rrcdata.core.findings import Log, Place, RrcdataError, refusal
from rrcdata.core.ids import PICTURE_SUFFIXES, base_name, relative_name, stem
from rrcdata.core.labels import Labels
from rrcdata.files.locating import find_pictures, search_beside
from rrcdata.files.source import Source, walk
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format
from rrcdata.formats.parsing.label_files import label_files
from rrcdata.formats.recognition import SUFFIXES, outranks, recognise
from rrcdata.formats.registry import FORMATS
from rrcdata.pipeline.crop_sources import MANIFEST, OWNER, manifest_of
from rrcdata.pipeline.provenance import Provenance
from rrcdata.pipeline.reading import read_as
from rrcdata.pipeline.target import Parts, Target

MOST_LISTS = 200  # a folder with more label files than this has one for each picture, and no lists
_SHARD = re.compile(r"part-\d{5}\.parquet")
_NAMING = re.compile(r"(gt_|res_|poly_gt_|).*?(\.\w+)?")


def refuse_inside_source(out: Output, target: Target, source: Labels) -> None:
    """Refuse to put files into a source's folder that would then be read as part of it, or instead of it."""
    if out.root is None:
        return
    destination = Path(target.path).resolve()
    for folder in filter(Path.is_dir, (Path(path).resolve() for path in (*source.sources, *source.inputs))):
        inner = destination.relative_to(folder).parts if destination.is_relative_to(folder) else ()
        if inner and not any(part.startswith(".") for part in inner) and _would_be_read(out, target, source):
            cause = "the destination is inside the source's folder, and would from then on be read with it"
            raise refusal("destination-is-source", Place(os.fspath(target.path)), cause=cause, cure="Write beside it.")


def _would_be_read(out: Output, target: Target, source: Labels) -> bool:
    formats = [FORMATS[name] for name in (source.format or "").split("+") if name in FORMATS]
    suffixes = tuple(suffix for format in formats for suffix in format.suffixes)
    staged = Source(out.stage)
    if any(format is target.format for format in formats) or outranks(target.format, staged):
        return True
    return not out.single_file and bool(label_files(staged, suffixes))


def clear_of_other_lists(labels: Labels, target: Target) -> Labels:
    """Crops that go beside a single list move into a folder of its name, where theirs are taken by another list's."""
    path, pictures = Path(os.path.abspath(target.path)), labels.pictures
    if not target.single_file or target.format.name == "parquet" or target.needs_pictures(target.holds(labels)):
        return labels
    names = [relative_name(name) for name, carried in zip(pictures.names(), pictures.embedded, strict=True) if carried]
    taken = {file for name in names for inner in ("", "images") if (file := path.parent / inner / name).exists()}
    if not taken or taken <= _pictures_of(path) - _named_by_others(path.parent, {path.name}):
        return labels
    ids, file_names = pictures.id.tolist(), pictures.names()
    for i in np.flatnonzero(pictures.embedded).tolist():
        ids[i], file_names[i] = f"{path.stem}/{ids[i]}", f"{path.stem}/{relative_name(file_names[i])}"
    return labels.with_pictures(id=ids, file_name=file_names)


def replace_old_result(out: Output, target: Target, parts: Parts, provenance: Provenance) -> None:
    """Mark what the old result leaves behind as obsolete, and log an error for what cannot be told to be that."""
    root = out.root
    if (
        root is None
        or not root.is_dir()
        or (out.single_file and len(out.names) == 1 and not (target.format.file and target.format.beside))
    ):
        return
    written = {base_name(name) for part in parts.values() for name in part.pictures.id.tolist()}
    for format, old in _old_results(out, root, target, provenance):
        _clear_labels(out, root, format, old, provenance, {*provenance.splits, *parts})
        _clear_pictures(out, root, old, provenance, written)
    if target.format.file is None and not out.single_file:
        out.obsolete += [name for name in target.format.beside if name not in out.names and (root / name).is_file()]
    _spare_other_lists(out, root, target)
    if target.format.name == "yolo":
        _refuse_unlabelled_originals(out, root, provenance)
    if not out.single_file and len(written) < len(provenance.source.pictures):
        _refuse_left_out(out, root, target, provenance, written)


def _refuse_unlabelled_originals(out: Output, root: Path, provenance: Provenance) -> None:
    """Ultralytics takes every picture in a split's folder, and learns one without labels as having no text."""
    folders = tuple({f"labels/{name.split('/')[1]}/" for name in out.names if name.startswith("labels/")})
    images, labelled = (root / "images").resolve(), set(map(base_name, provenance.ids))
    for base in labelled & provenance.pictures.keys():
        for path in (Path(file.path).resolve() for file in provenance.pictures[base] if file.path):
            label = f"labels/{stem(path.relative_to(images).as_posix())}.txt" if path.is_relative_to(images) else ""
            if label.startswith(folders) and label not in out.names:
                cause = "an original that no longer belongs to the split in whose folder it lies"
                out.log.add("stale-files", Place(str(path)), cause=cause, cure="Write to another folder.")


def _refuse_left_out(out: Output, root: Path, target: Target, provenance: Provenance, written: set[str]) -> None:
    """A result in another format is not ours to remove, but it must not pass on what this one leaves out."""
    format = _format_of(root)
    old = _read(root, format) if format and format is not target.format else None
    if old is None:
        return
    going = {*out.names, *out.obsolete}
    for row, (own, file) in enumerate(zip(old.pictures.id, old.pictures.file, strict=True)):
        stays = _name_in(root, file) not in going and not out.is_source(file)
        if stays and base_name(own) not in written and provenance.gives_back(old, row):
            cause = "labels in another format, of a picture that the new result leaves out"
            out.log.add("stale-files", Place(file, None, own), cause=cause)


def _old_results(out: Output, root: Path, target: Target, provenance: Provenance) -> list[tuple[Format[Any], Labels]]:
    if not out.single_file:
        left = (name for name in walk(os.path.join(root, "")) if name not in out.names)
        if not any(name.lower().endswith(SUFFIXES + PICTURE_SUFFIXES) for name in left):
            return []
    formats = {target.format.name: target.format}
    for path in root.iterdir() if provenance.parts else ():  # an earlier split may have had another format
        if stem(path.name).removesuffix(".parquet") in provenance.parts and (format := _format_of(path)):
            formats.setdefault(format.name, format)
    place = root / out.main if out.single_file else root
    return [(format, old) for format in reversed(formats.values()) if (old := _read(place, format)) is not None]


def _clear_labels(
    out: Output, root: Path, format: Format[Any], old: Labels, provenance: Provenance, folders: set[str]
) -> None:
    rows_of: dict[str, list[int]] = {}
    for i, file in enumerate(old.pictures.file):
        rows_of.setdefault(_name_in(root, file), []).append(i)
    namings, gone = {_naming(name) for name in out.names}, set(out.obsolete)

    def is_ours(name: str, rows: list[int]) -> bool:
        """Whether the earlier split lists the file's pictures, or it stands where ours would and says the same."""
        ids, part = old.pictures.id[rows].tolist(), _part_of(name, format)
        if provenance.listed(part, ids):
            return True
        if format.file is None:
            unread = name.endswith(".txt") and not old.counts[rows].any() and (root / name).read_bytes().strip()
            in_place = not unread and _is_own_file(name, ids, provenance, folders, namings)
        else:
            in_place = not part or part in folders
        shard = _SHARD.fullmatch(base_name(name)) is not None
        return in_place and (shard or all(provenance.gives_back(old, row) for row in rows))

    for name, rows in rows_of.items():
        if name in gone or name.lower().endswith(PICTURE_SUFFIXES):
            continue
        if name not in out.names:
            if out.is_source(root / name):
                continue
            if not is_ours(name, rows):
                out.log.add("stale-files", Place(str(root / name)))
                continue
            out.obsolete.append(name)
        if format.file is not None:
            _clear_companions(out, root, name, format, cropped=bool(extra.unpack(OWNER, old.pictures.extra[rows[0]])))


def _is_own_file(name: str, ids: list[str], provenance: Provenance, folders: set[str], namings: set[object]) -> bool:
    """Whether one picture's label file has the name that this command would give it."""
    if _naming(name) not in namings:
        return False
    top, _, rest = name.partition("/")
    if top == "labels":  # YOLO has a folder for each split there
        top, _, rest = rest.partition("/")
        folders = {top}
    homes = [path[: path.rfind("/") + 1] for path in ([name, rest] if top in folders and rest else [name])]
    return all(
        any(home + base_name(own) in provenance.ids or (not home and own in provenance.ids) for home in homes)
        for own in ids
    )


def _part_of(name: str, format: Format[Any]) -> str:
    """The part of a split that a label file would belong to; empty for a dataset that is whole."""
    if format.file is None:
        return name.removeprefix("labels/").partition("/")[0]
    folder, _, base = name.rpartition("/")
    usual = _SHARD.fullmatch(base) or Path(base).stem == Path(format.file).stem
    return folder if usual else Path(name).with_suffix("").as_posix()


def _clear_companions(out: Output, root: Path, name: str, format: Format[Any], *, cropped: bool) -> None:
    folder = name[: name.rfind("/") + 1]
    manifests = [manifest_of(name)] if out.single_file else [manifest_of(name), folder + MANIFEST]
    configuration = [f"{stem(name)}.config.xml"] if format.name == "labelstudio" else []
    for companion in [*(folder + each for each in format.beside), *configuration, *(manifests if cropped else [])]:
        if companion in out.names or not (root / companion).is_file():
            continue
        if companion in format.beside and (out.single_file or out.is_source(root / companion)):
            out.log.add("stale-files", Place(str(root / companion)))  # it may be another list's
        else:
            out.obsolete.append(companion)


def _clear_pictures(out: Output, root: Path, old: Labels, provenance: Provenance, written: set[str]) -> None:
    copied = any(name.lower().endswith(PICTURE_SUFFIXES) for name in out.names)
    others = _named_by_others(root, {out.main}) if out.single_file else set()
    pictures = old.pictures
    for picture_id, file, kept, picture in zip(
        pictures.id, pictures.file, pictures.extra, pictures.picture, strict=True
    ):
        if picture is None or picture.path is None or (name := _name_in(root, picture.path)) in out.names:
            continue
        path = root / name
        if path in others or (out.is_source(path) and not path.is_symlink()):
            continue
        still_labelled = base_name(picture_id) in written and _name_in(root, file) in out.names
        if (still_labelled or out.single_file) and not copied:
            continue
        twins = list(provenance.twins(path))
        if not path.is_symlink() and any(twin.path and path.samefile(twin.path) for twin in twins):
            continue  # the user's own picture, with labels written beside it
        if twins or path.is_symlink() or extra.unpack(OWNER, kept):
            out.obsolete.append(name)
        elif not still_labelled and not out.single_file:
            cause = "a picture of the dataset that is being replaced, of which the source has no copy"
            cure = "Delete it, or write to an empty folder. If it is an original, name its folder with --images."
            out.log.add("stale-files", Place(str(path)), cause=cause, cure=cure)


def _spare_other_lists(out: Output, root: Path, target: Target) -> None:
    shared = [name for name in out.names if name.lower().endswith(PICTURE_SUFFIXES) or name in target.format.beside]
    changing = [
        name
        for name in shared
        if (root / name).is_file() and not filecmp.cmp(root / name, out.stage / name, shallow=False)
    ]
    if not changing:
        return
    others = _named_by_others(root, {*out.names, *out.obsolete})
    own = _pictures_of(root / out.main) if out.single_file else None
    for name in changing:
        if name in target.format.beside:
            foreign = out.single_file and bool(others)
        else:
            foreign = root / name in others or (own is not None and root / name not in own)
        if foreign:
            cause, cure = "it belongs to other labels, and would be overwritten", "Write to a folder of its own."
            out.log.add("stale-files", Place(str(root / name)), cause=cause, cure=cure)


def _named_by_others(folder: Path, replaced: set[str]) -> set[Path]:
    """The pictures of the label files in a folder that are not being replaced."""
    names = [name for name in os.listdir(folder) if name.lower().endswith(SUFFIXES) and name not in replaced]
    lists = [folder / name for name in names if not name.endswith(MANIFEST)] if len(names) <= MOST_LISTS else []
    return {picture for path in lists for picture in _pictures_of(path)}


def _pictures_of(path: Path) -> set[Path]:
    format = _format_of(path) if path.is_file() else None
    labels = format and _read(path, format)
    return {Path(file.path) for file in labels.pictures.picture if file and file.path} if labels else set()


def _format_of(path: Path) -> Format[Any] | None:
    try:
        return FORMATS[recognise(Source(path))]
    except RrcdataError:
        return None


def _read(path: Path, format: Format[Any]) -> Labels | None:
    """Whatever of a place reads as the format, faults and repeated ids included, with its pictures."""
    try:
        labels = read_as(format, Source(path), format.options(), Log())
        return find_pictures(labels.with_pictures(search=search_beside(Source(path), lambda: [labels.pictures])), Log())
    except RrcdataError:
        return None


def _name_in(root: Path, path: str) -> str:
    return path[len(os.path.join(root, "")) :].replace(os.sep, "/")


def _naming(name: str) -> object:
    """The prefix and the extension, by which the truth's files and the results' differ."""
    match = _NAMING.fullmatch(base_name(name))
    return match and match.groups()
