"""The names of a table's methods and lexicons."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

from rrcdata.core.findings import excerpt, misuse
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.options import one_for_each
from rrcdata.pipeline.results import Input, dataset_or_path
from rrcdata.scoring.mismatches import Side
from rrcdata.tools.lexicon.results import LexiconInput

NO_LEXICON = "none"
Named = tuple[str | None, Any]  # a name, if the user gave one, and what it stands for


class NamedMethods(NamedTuple):
    sources: dict[str, Input]
    by_caller: bool  # whether any name was given, and not taken from its source

    def sides(self, truth: Side, formats: str | Sequence[str] | None) -> list[Side]:
        """The truth, and then each method with its format, which is given once for all or once for each."""
        own_formats = one_for_each(formats, len(self.sources), "--pred-from")
        return [truth, *zip(self.sources.values(), own_formats, strict=True)]


def named_methods(arguments: Sequence[Any]) -> NamedMethods:
    """Each argument is a source, NAME=PATH, a list of those, or a mapping from names to sources."""
    given = [(name, dataset_or_path(source)) for argument in arguments for name, source in _with_names(argument)]
    if not given:
        raise misuse("no predictions were named", "Name those of one method or more.")
    return NamedMethods(_completed(given, "method"), any(name for name, _ in given))


def named_lexicons(argument: Any) -> dict[str | None, LexiconInput | None]:
    """The same for lexicons, where None or "none" asks for no lexicon. That has None for its name."""
    given: list[Named] = []
    for name, lexicon in _with_names(argument) or [(None, None)]:
        if lexicon is None or (isinstance(lexicon, str) and lexicon.lower() == NO_LEXICON):
            given.append((NO_LEXICON, None))
        elif name and name.lower() == NO_LEXICON:
            raise misuse(f"a lexicon cannot be named {excerpt(name)}, which stands for no lexicon", "Rename it.")
        else:
            given.append((name, lexicon))
    return {None if lexicon is None else name: lexicon for name, lexicon in _completed(given, "lexicon").items()}


def _with_names(argument: Any) -> list[Named]:
    if isinstance(argument, Mapping):
        return [(str(name), value) for name, value in argument.items()]
    if isinstance(argument, Iterable) and not isinstance(argument, str | Dataset):
        return list(map(_parsed, argument))
    return [_parsed(argument)]


def _parsed(value: Any) -> Named:
    """NAME=PATH, unless there is a file with that very name, such as lr=0.1.zip."""
    if not isinstance(value, str) or "=" not in value or os.path.lexists(value):
        return None, value
    # Either side may have an equals sign of its own, and a path that exists settles where the name ends.
    signs = [i for i, character in enumerate(value) if character == "="]
    fitting = [i for i in signs if os.path.lexists(_home(value[i + 1 :]))]
    if not fitting and os.path.isdir(os.path.dirname(value[: signs[0]])):
        return None, value  # a mistyped path, such as runs/lr=0.2/results, is reported whole
    at = (fitting or signs)[0]
    name = value[:at].strip()
    path = _home(value[at + 1 :])
    if not name or not path:
        raise misuse(f"{excerpt(value)} lacks its {'path' if name else 'name'}", "Write NAME=PATH, or the path alone.")
    return name, path


def _home(path: str) -> str:
    """Not every shell expands a tilde that follows an equals sign."""
    return os.path.expanduser(path.strip())


def _completed(given: list[Named], what: str) -> dict[str, Any]:
    """Whatever has no name takes the shortest of its own that nothing else could have."""
    for name, times in Counter(name for name, _ in given).items():
        if name is not None and not name.strip():
            raise misuse(f"a {what} has an empty name", "Give it one.")
        if name is not None and times > 1:
            raise misuse(f"the {what} name {excerpt(name)} is given {times} times", f"Give each {what} its own.")
    choices = [[name] if name is not None else _own_names(value, i) for i, (name, value) in enumerate(given)]
    claims = Counter(name for names in choices for name in set(names))
    named = {}
    for (name, value), names in zip(given, choices, strict=True):
        if name is None:
            name = next((each for each in names if claims[each] == 1), None) or _numbered(names[0], claims)
        named[name] = value
    return named


def _own_names(value: Any, position: int) -> list[str]:
    """A path's name without its extension, then with more and more of its folders, and then with the extension."""
    if not isinstance(value, str | os.PathLike):
        return [ascii_uppercase[position % 26]]
    path = Path(os.path.abspath(value))
    folders = path.parent.parts[1:]
    prefixes = [""]
    for folder in reversed(folders):
        prefixes.append(f"{folder}/{prefixes[-1]}")
    endings = [path.name, f"{path.name}/"] if path.is_dir() else [path.stem, path.name]
    return [prefix + ending for ending in endings for prefix in prefixes]


def _numbered(name: str, claims: Counter[str]) -> str:
    """For the very same source, given again."""
    number = 1
    while claims[f"{name} ({number})"]:
        number += 1
    claims[f"{name} ({number})"] = 1
    return f"{name} ({number})"
