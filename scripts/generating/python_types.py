"""A type annotation in plain words, which are the same under every version of Python."""

import types
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence

from rrcdata.files.source import StrPath
from rrcdata.pipeline.results import Input
from rrcdata.tools.lexicon.results import LexiconInput

_COLLECTIONS = {Sequence: "list", Iterable: "list", list: "list", tuple: "tuple"}
_PLAINER = {typing.SupportsFloat: "float"}


def in_words(annotation, show, *, with_none=True):
    """`show` gives the Markdown for the name of one type."""
    kinds = _alternatives(annotation)
    lists_of_the_rest = {kind for kind in kinds if _is_list_of(kind, kinds - {kind, types.NoneType})}
    kinds -= lists_of_the_rest
    words = []
    for name, alias in {"lexicon": LexiconInput, "source": Input, "path": StrPath}.items():
        if kinds >= _alternatives(alias):
            kinds -= _alternatives(alias)
            words.append(show(name))
    # Sorted, since `typing` may give equal unions in the order of whichever it met first.
    others = kinds - {types.NoneType, typing.Any}
    words += sorted((_one_type(kind, show) for kind in others), key=lambda text: (" of " in text, text))
    if lists_of_the_rest:
        words.append("a list of those")
    if with_none and types.NoneType in kinds:
        words.append(show("None"))
    has_parts = any(" of " in text for text in words)
    return (", or " if has_parts else " or ").join(words)


def _is_list_of(kind, items):
    is_list = _COLLECTIONS.get(typing.get_origin(kind)) == "list"
    return is_list and _alternatives(typing.get_args(kind)[0]) == items


def _alternatives(annotation):
    origin = typing.get_origin(annotation)
    if origin is typing.Annotated:
        return _alternatives(typing.get_args(annotation)[0])
    if origin in (typing.Union, types.UnionType):
        return set().union(*map(_alternatives, typing.get_args(annotation)))
    if origin is typing.Literal:
        return set(typing.get_args(annotation))
    return {annotation}


def _one_type(kind, show):
    if isinstance(kind, str):
        return f'`"{kind}"`'
    origin = typing.get_origin(kind)
    if origin is None:
        return show(_PLAINER.get(kind, kind.__name__))
    if origin is Callable:
        return "function"
    arguments = typing.get_args(kind)
    if origin in (dict, Mapping):
        keys, values = (in_words(argument, show, with_none=False) for argument in arguments)
        if ", or " in values:
            values = f"({values})"  # or the alternatives would seem to be those of the whole dict
        return f"dict of {keys} to {values}" if values else "dict"
    if origin is typing.Unpack:
        return "keywords"
    is_pair = origin is tuple and arguments[-1] is not ...
    return f"{'pair' if is_pair else _COLLECTIONS[origin]} of {in_words(arguments[0], show, with_none=False)}"
