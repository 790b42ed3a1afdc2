"""The picture folders that a Parquet file stores, as ways from the file's own folder."""

import os
import posixpath
from dataclasses import replace
from pathlib import Path

from rrcdata.core.ids import is_picture
from rrcdata.core.remembering import RememberedFolder
from rrcdata.files.locating import only_examples
from rrcdata.files.source import StrPath, is_archive, walk
from rrcdata.files.spool import Spool
from rrcdata.files.stores import Folder, OnDisk, Zip
from rrcdata.formats.parsing.preview import FilePreview


def picture_folders(batches: Spool) -> list[OnDisk]:
    if batches.profile.found == batches.profile.embedded:
        return []
    folders = [store for store in batches.stores if isinstance(store, OnDisk) and not store.embedded]
    # A few examples that happen to lie beside the labels are not the set's pictures.
    examples = only_examples(batches.profile.found, batches.profile.pictures)
    return [] if examples and not any(folder.named or folder.remembered for folder in folders) else folders


def stored_folder(folder: OnDisk, home: Path) -> str:
    """The way from the file's folder. It keeps the user's links where it can, since those move with a project."""
    real_home = os.path.realpath(home)
    way = _relative(folder.root, home)
    if os.path.realpath(os.path.normpath(os.path.join(real_home, way))) != os.path.realpath(folder.root):
        way = _relative(os.path.realpath(folder.root), real_home)
    return way.replace(os.sep, "/")


def _relative(path: str, start: StrPath) -> str:
    try:
        return os.path.relpath(path, start)
    except ValueError:  # on Windows, it lies on another drive
        return path


def remembered_folder(stored: str, file: FilePreview) -> RememberedFolder:
    """Where a stored way leads today."""
    if stored.replace("\\", "/").startswith("//") or "\0" in stored:  # a file must not make us call on another machine
        return RememberedFolder(None)
    path = file.source.local_path(file.name)
    if path is None:
        return _in_same_zip(stored, file) or _on_disk(stored, file.source.path)
    return _on_disk(stored, path)


def _in_same_zip(stored: str, file: FilePreview) -> RememberedFolder | None:
    """For a file that was zipped together with its pictures."""
    folder = posixpath.normpath(posixpath.join(posixpath.dirname(file.name), stored))
    prefix = "" if folder == "." else folder + "/"
    if any(name.startswith(prefix) for name in file.source.picture_names()):
        return RememberedFolder(replace(file.source.store, remembered=True), prefix)
    return None


def _on_disk(stored: str, file: StrPath) -> RememberedFolder:
    root = os.path.normpath(os.path.join(os.path.dirname(os.path.realpath(file)), stored))
    if os.path.islink(file) and not _has_pictures(root):  # caches of datasets link each file to a store of blobs
        root = os.path.normpath(os.path.join(os.path.realpath(os.path.dirname(file)), stored))
    shown = root if os.path.isabs(file) else _relative(root, os.curdir)
    kind = Zip if is_archive(root) else Folder
    return RememberedFolder(kind(shown, root, remembered=True))


def _has_pictures(root: str) -> bool:
    if not os.path.isdir(root):
        return is_archive(root)
    return any(is_picture(name) for name in walk(os.path.join(root, "")))
