"""Names for the sources of a merge."""

from collections.abc import Collection, Sequence
from itertools import count

from rrcdata.core.findings import misuse
from rrcdata.core.labels import Labels
from rrcdata.files.source import StrPath
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.options import one_for_each
from rrcdata.tools.merged_pictures import path_parts

PathParts = tuple[str, ...]
_UNNAMED: PathParts = ("dataset",)


def given_names(names: str | Sequence[str], sources: int) -> list[str]:
    """A name may become a folder, and `filter --source` must be able to ask for it."""
    listed = [name.strip() for name in one_for_each(names, sources, "the names")]
    for name in listed:
        if name in ("", ".", "..") or not name.isprintable() or not set(name).isdisjoint(",/\\"):
            raise misuse(f"a source cannot be named {name!r}", "Give each a plain name, without a comma or a slash.")
    return listed


def names_of_inputs(inputs: Sequence[Dataset | StrPath]) -> list[str]:
    paths = [_UNNAMED if isinstance(source, Dataset) else path_parts(source) for source in inputs]
    return _distinct_names(paths, ())


def names_of_origins(parts: Sequence[Labels]) -> list[str]:
    """After what each was read from, even if it has been a `Dataset` since, and unlike any that is recorded already."""
    recorded = {name.casefold() for part in parts for name in filter(None, part.pictures.source.distinct())}
    return _distinct_names([path_parts(part.sources[0]) if part.sources else _UNNAMED for part in parts], recorded)


def _distinct_names(paths: list[PathParts], reserved: Collection[str]) -> list[str]:
    """For each path its own name, with as many of its folders as tell it from its namesakes."""
    names = [_shortest_name(path, paths[:i] + paths[i + 1 :], reserved) for i, path in enumerate(paths)]
    taken = {*reserved, *map(str.casefold, filter(None, names))}
    return [name or _numbered_name(path[-1], taken) for name, path in zip(names, paths, strict=True)]


def _shortest_name(path: PathParts, others: list[PathParts], reserved: Collection[str]) -> str | None:
    """None if another source has the very same path, but for its extension."""
    for depth in range(1, len(path) + 1):
        name = "_".join(path[-depth:])
        # A folder that is called ic15_train keeps that name, and ic15/train must go on to a longer one.
        rivals = ("_".join(other[-length:]) for other in others for length in range(1, depth + 1))
        if name.casefold() not in reserved and name.casefold() not in map(str.casefold, rivals):
            return name
    return None


def _numbered_name(name: str, taken: set[str]) -> str:
    numbered = next(f"{name}_{number}" for number in count(1) if f"{name}_{number}".casefold() not in taken)
    taken.add(numbered.casefold())
    return numbered
