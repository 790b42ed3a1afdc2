"""Symbolic links that lead nowhere, as git-annex, DVC and unmounted disks leave them."""

import os
import re

from rrcdata.core.findings import Place
from rrcdata.core.ids import base_name

_PAPER = re.compile(r"(?:read_?me|licen[cs]e|copying|changelog|citation|requirements|notes?|todo)(?:\.\w+)*", re.I)
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,10}$")
_OF_PICTURES = re.compile(r"(?i)(?:^|[/_ -])(?:jpeg)?(?:images?|imgs?|pictures?|photos?)(?:[_ -]?\d+)?(?:/|$)")


def link_place(path: str) -> Place:
    return Place(path, detail=f"it points to {os.readlink(path)}")


def may_be_folder(path: str, name: str) -> bool:
    """Nothing but the names of the link and of its target can tell."""
    return not _PAPER.fullmatch(base_name(name)) and not any(map(_EXTENSION.search, (name, os.readlink(path))))


def is_picture_folder(name: str) -> bool:
    """Whether a path is, or lies in, a folder such as images or train_imgs."""
    return _OF_PICTURES.search(name) is not None


def may_stand_for(path: str, name: str, suffixes: tuple[str, ...]) -> bool:
    """Whether a link may be a label file with one of these extensions, or a folder of them.

    `name` is its path within the source.
    """
    if name.lower().endswith(suffixes):
        return not _PAPER.fullmatch(base_name(name))
    return may_be_folder(path, name) and not is_picture_folder(name)
