"""The lexicons that rrcdata builds. Each serves wherever a lexicon is asked for."""

from dataclasses import dataclass, field

from rrcdata.core.findings import NOT_JSON, Result


@dataclass(frozen=True, kw_only=True)
class WordList(Result):
    entries: int
    rule: str | None  # None for a list of characters
    min_length: int | None
    destination: str | None
    words: tuple[str, ...] = field(repr=False, metadata=NOT_JSON)


@dataclass(frozen=True, kw_only=True)
class StrongLexicons(Result):
    images: int
    true_words: int  # pairs of a picture and one of its own words
    pool: int
    rule: str
    min_length: int
    destination: str | None
    lexicons: dict[str, list[str]] = field(repr=False, metadata=NOT_JSON)  # by id; filled if nothing is written
