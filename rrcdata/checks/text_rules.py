"""What can be wrong with transcriptions."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from rrcdata.checks.script_rules import in_rarer_form, is_reversed
from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.labels import Labels
from rrcdata.files.source import Source, StrPath
from rrcdata.files.spool import Spool
from rrcdata.formats.parsing.charset_files import characters_in

_FILE_NAME = re.compile(r"[\w ./\\:~-]+\.[A-Za-z]{2,4}")
_PLAIN = "^[!-~]+(?: +[!-~]+)*$"  # words of visible ASCII, in which most rules can find nothing
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ufeff]")
_CONTINUATION = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore") + "]"
_GARBLED = re.compile(
    "\ufffd|锟斤拷"  # the replacement character, and the same once more through GBK
    f"|[ÂÃÎÏÐÑØÙ]{_CONTINUATION}|[à-ï]{_CONTINUATION}{{2}}"  # UTF-8 read as a Western encoding
    "|(?=[¡-ÿ]{4})[À-ÿ]*+[¡-¿]++[À-ÿ]"  # GBK read as one
)
# What PPOCRLabel writes for a new box and for an unreadable one. The English ones are also words.
_FILLERS = ("待识别", "无法识别")
_FILLERS_IF_REPEATED = ("TEMPORARY", "NULL")
# What a spreadsheet leaves of a text that it took for a formula, or for a long number.
_SPREADSHEET_DAMAGE = r"^(#(NAME\?|VALUE!|REF!|DIV/0!|NUM!|N/A)|[1-9]([.,][0-9]+)?E\+[0-9]{2,3})$"
_SPREADSHEET_CAUSE = "a spreadsheet seems to have taken the text for a formula or a number, and replaced it"
_SPREADSHEET_CURE = "Type it again, in a column that is formatted as text."
_REVERSED_CURE = "Store it in reading order. Texts that give no sign may be reversed too."


def quoted_text(labels: Labels, region: int) -> str:
    text = labels.regions.text[region]
    return "" if text is None else excerpt(text)


def read_charset(charsets: StrPath | Sequence[StrPath], encoding: str | None) -> frozenset[str]:
    """The characters of one or several charsets, each a file or the characters themselves."""
    given = [charsets] if isinstance(charsets, str | os.PathLike) else charsets
    return frozenset().union(*(_characters_of(charset, encoding) for charset in given))


def _characters_of(charset: StrPath, encoding: str | None) -> frozenset[str]:
    """The characters of a file, or those of the string itself if it names none."""
    if isinstance(charset, str) and not os.path.isfile(charset) and not _FILE_NAME.fullmatch(charset):
        return frozenset(charset)
    return frozenset(characters_in(Source(charset, encoding)))


class _Rule(NamedTuple):
    code: str
    test: Callable[[str], object]
    wording: Mapping[str, Any] = {}


_OF_UNUSUAL_TEXTS = [
    _Rule("empty-text", lambda text: not text.strip()),
    _Rule("blank-ends", lambda text: text.strip() not in (text, "")),
    _Rule("control-character", _CONTROL.search),
    _Rule("mis-decoded", _GARBLED.search),
    _Rule("reversed-text", is_reversed, {"cure": _REVERSED_CURE}),
]


def check_texts(batches: Spool, log: Log, charset: frozenset[str] | None, max_length: int | None) -> None:
    """Some rules take a first pass over all the texts, to see what is usual among them."""

    def texts() -> Iterator[Texts]:
        return map(_readable, batches)

    def unusual_texts() -> Iterator[str]:
        for column in texts():
            yield from column[_unusual(column)].distinct()

    rarer, form = in_rarer_form(unusual_texts)
    cause = f"its letters are {form}, unlike others here, so equal words differ"
    rules = [*_OF_UNUSUAL_TEXTS, _Rule("mixed-forms", rarer.__contains__, {"cause": cause})]
    fillers = _fillers_among(texts())
    foreign = set() if charset is None else _characters_in(texts()) - charset
    for labels in batches:
        _check_unusual(labels, rules, log)
        _check_all(labels, fillers, foreign, max_length, log)
    if 0 < batches.profile.regions == batches.profile.ignored:
        log.add("all-dont-care")


def _readable(labels: Labels) -> Texts:
    """Each region's text, unless it is do-not-care. The line ends of a paragraph count as spaces."""
    regions = labels.regions
    texts = regions.text.replaced(regions.ignore, None)
    paragraphs = (regions.level == "paragraph") & texts.present
    return texts.changed(paragraphs, (text.replace("\n", " ") for text in texts[paragraphs]))


def _unusual(texts: Texts) -> Mask:
    return texts.present & ~texts.matches(_PLAIN)


def _check_unusual(labels: Labels, rules: list[_Rule], log: Log) -> None:
    texts = _readable(labels)
    unusual = _unusual(texts)
    distinct = texts[unusual].distinct()
    for code, test, wording in rules:
        if faulty := set(filter(test, distinct)):
            mask = texts.where(faulty.__contains__, among=unusual)
            labels.flag_regions(log, code, mask, partial(quoted_text, labels), **wording)


def _check_all(labels: Labels, fillers: list[str], foreign: set[str], max_length: int | None, log: Log) -> None:
    texts = _readable(labels)
    flag = partial(labels.flag_regions, log, detail=partial(quoted_text, labels))
    for filler in fillers:
        cause = f"{excerpt(filler)} is a labelling program's filler, and no transcription"
        flag("filler-text", texts == filler, cause=cause)
    flag("filler-text", texts.matches(_SPREADSHEET_DAMAGE), cause=_SPREADSHEET_CAUSE, cure=_SPREADSHEET_CURE)
    if foreign:
        cause = f"characters outside the charset: {excerpt(''.join(sorted(foreign)))}"
        flag("outside-charset", texts.where(foreign.intersection), cause=cause)
    if max_length is not None:
        flag("too-long", texts.lengths() > max_length, cause=f"the text is longer than {max_length} characters")


def _characters_in(columns: Iterable[Texts]) -> set[str]:
    return {character for texts in columns for character in set("".join(filter(None, texts.distinct())))}


def _fillers_among(columns: Iterable[Texts]) -> list[str]:
    uses: Counter[str] = Counter()
    for texts in columns:
        uses.update({filler: int((texts == filler).sum()) for filler in (*_FILLERS, *_FILLERS_IF_REPEATED)})
    return [filler for filler, count in uses.items() if count > (1 if filler in _FILLERS_IF_REPEATED else 0)]
