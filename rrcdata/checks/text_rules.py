"""What can be wrong with transcriptions."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial

from rrcdata.checks.script_rules import in_rarer_form, is_reversed
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.labels import Labels
from rrcdata.files.source import Source, StrPath
from rrcdata.formats.parsing.charset_files import characters_in

_FILE_NAME = re.compile(r"[\w ./\\:~-]+\.[A-Za-z]{2,4}")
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


def quoted_text(labels: Labels, region: int) -> str:
    text = labels.regions.text[region]
    return "" if text is None else excerpt(text)


def read_charset(charsets: StrPath | Sequence[StrPath], encoding: str | None) -> frozenset[str]:
    """Several add up."""
    given = [charsets] if isinstance(charsets, str | os.PathLike) else charsets
    return frozenset().union(*(_characters_of(charset, encoding) for charset in given))


def _characters_of(charset: StrPath, encoding: str | None) -> frozenset[str]:
    """The characters of a file, or those of the string itself if it names none."""
    if isinstance(charset, str) and not os.path.isfile(charset) and not _FILE_NAME.fullmatch(charset):
        return frozenset(charset)
    return frozenset(characters_in(Source(charset, encoding)))


def check_texts(labels: Labels, log: Log, charset: frozenset[str] | None, max_length: int | None) -> None:
    regions = labels.regions
    read = regions.text.present & ~regions.ignore
    distinct = regions.text[read].distinct()

    def flag(code: str, test: Callable[[str], object], **wording: str) -> None:
        if faulty := set(filter(test, distinct)):
            mask = read & regions.text.where(faulty.__contains__)
            labels.flag_regions(log, code, mask, partial(quoted_text, labels), **wording)

    flag("empty-text", lambda text: not text.strip())
    flag("blank-ends", lambda text: text.strip() not in (text, ""))
    flag("control-character", _CONTROL.search)
    flag("mis-decoded", _GARBLED.search)
    for filler in _fillers_among(regions.text[read]):
        cause = f"{excerpt(filler)} is a labelling program's filler, and no transcription"
        flag("filler-text", filler.__eq__, cause=cause)
    flag("reversed-text", is_reversed, cure="Store it in reading order. Texts that give no sign may be reversed too.")
    rarer, form = in_rarer_form(distinct)
    flag("mixed-forms", rarer.__contains__, cause=f"its letters are {form}, unlike others here, so equal words differ")
    if charset is not None:
        foreign = excerpt("".join(sorted(set("".join(distinct)) - charset)))
        flag("outside-charset", lambda text: set(text) - charset, cause=f"characters outside the charset: {foreign}")
    if max_length is not None:
        flag("too-long", lambda text: len(text) > max_length, cause=f"the text is longer than {max_length} characters")
    if len(regions) and regions.ignore.all():
        log.add("all-dont-care")


def _fillers_among(texts: Texts) -> list[str]:
    present = [filler for filler in _FILLERS if (texts == filler).any()]
    return present + [filler for filler in _FILLERS_IF_REPEATED if (texts == filler).sum() > 1]
