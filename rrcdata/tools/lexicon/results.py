"""The lexicons that rrcdata builds. Each serves wherever a lexicon is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from rrcdata.core.boundary import UNCHECKED
from rrcdata.core.findings import NOT_JSON, Result
from rrcdata.pipeline.results import Input


@dataclass(frozen=True, kw_only=True)
class WordList(Result):
    """The list that `lexicon.weak()`, `lexicon.generic()` or `lexicon.charset()` built.

    Attributes:
        entries: The number of entries.
        rule: The rule that chose them, or `None` for a list of characters.
        min_length: The fewest characters that an entry could have, or `None` for a list of characters.
        destination: The file that was written, or `None`.
        pair_list: The second file of the layout `"spotter"`, or `None`.
        words: The entries.

    Example:
        >>> lexicon = rrcdata.lexicon.weak("gt")
        >>> lexicon.entries, lexicon.rule, lexicon.words[0]
        (12, 'any-script', 'BAKERY')
    """

    entries: int
    rule: str | None
    min_length: int | None
    destination: str | None
    pair_list: str | None = None
    words: tuple[str, ...] = field(repr=False, metadata=NOT_JSON)


@dataclass(frozen=True, kw_only=True)
class StrongLexicons(Result):
    """The lists that `lexicon.strong()` built.

    Attributes:
        images: The number of lists, which is one for each picture or video.
        true_words: The number of entries, over all the lists, that are words of their own picture.
        pool: The number of words that the other entries were drawn from.
        rule: The rule that chose the entries.
        min_length: The fewest characters that an entry could have.
        layout: The layout of the files.
        destination: The folder or zip that was written, or `None`.
        lexicons: Each picture's list, by its id. This is empty if the lists were written.

    Example:
        >>> lexicons = rrcdata.lexicon.strong("gt", size=5)
        >>> lexicons.images, lexicons.true_words, len(lexicons.lexicons["img_1"])
        (4, 12, 5)
    """

    images: int
    true_words: int
    pool: int
    rule: str
    min_length: int
    layout: str = "portal"
    destination: str | None
    lexicons: dict[str, list[str]] = field(repr=False, metadata=NOT_JSON)


# A path; a dataset; a result that holds a lexicon; the words; or the words of each picture, by id.
LexiconInput = Annotated[Input | WordList | StrongLexicons | Sequence[str] | Mapping[str, Sequence[str]], UNCHECKED]
