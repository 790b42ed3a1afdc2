"""The lexicons that rrcdata builds. Each serves wherever a lexicon is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from rrcdata.core.boundary import UNCHECKED
from rrcdata.core.findings import NOT_JSON, Result
from rrcdata.pipeline.results import Input


@dataclass(frozen=True, kw_only=True)
class WordList(Result):
    entries: int
    rule: str | None  # None for a list of characters
    min_length: int | None
    destination: str | None
    pair_list: str | None = None  # in the spotters' layout
    words: tuple[str, ...] = field(repr=False, metadata=NOT_JSON)


@dataclass(frozen=True, kw_only=True)
class StrongLexicons(Result):
    images: int
    true_words: int  # pairs of a picture and one of its own words
    pool: int
    rule: str
    min_length: int
    layout: str = "portal"
    destination: str | None
    lexicons: dict[str, list[str]] = field(repr=False, metadata=NOT_JSON)  # by id; filled if nothing is written


# A path; a dataset; a result that holds a lexicon; the words; or the words of each picture, by id.
LexiconInput = Annotated[Input | WordList | StrongLexicons | Sequence[str] | Mapping[str, Sequence[str]], UNCHECKED]
