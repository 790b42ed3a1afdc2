"""What can be wrong with transcriptions."""

import os
import re
from collections.abc import Callable

from rrcdata.core.findings import Log, excerpt
from rrcdata.core.labels import Labels
from rrcdata.files.source import Source, StrPath

_FILE_NAME = re.compile(r"[\w ./\\:~-]+\.[A-Za-z]{2,4}")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ufeff]")
_CONTINUATION = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore") + "]"
_GARBLED = re.compile(
    "\ufffd|锟斤拷"  # the replacement character, and the same once more through GBK
    f"|[ÂÃÎÏÐÑØÙ]{_CONTINUATION}|[à-ï]{_CONTINUATION}{{2}}"  # UTF-8 read as a Western encoding
    "|(?=[¡-ÿ]{4})[À-ÿ]*+[¡-¿]++[À-ÿ]"  # GBK read as one
)


def read_charset(charset: StrPath, encoding: str | None) -> frozenset[str]:
    """The characters of a file, or those of the string itself if it names none."""
    if isinstance(charset, str) and not os.path.isfile(charset) and not _FILE_NAME.fullmatch(charset):
        return frozenset(charset)
    source = Source(charset, encoding)
    lines = (line for name in source.select((".txt",)) for line in source.lines(name))
    return frozenset("".join(lines))


def check_texts(labels: Labels, log: Log, charset: frozenset[str] | None, max_length: int | None) -> None:
    regions = labels.regions
    read = regions.text.present & ~regions.ignore
    distinct = regions.text[read].distinct()

    def flag(code: str, test: Callable[[str], object], **wording: str) -> None:
        if faulty := set(filter(test, distinct)):
            mask = read & regions.text.where(faulty.__contains__)
            labels.flag_regions(log, code, mask, lambda i: excerpt(regions.text[i]), **wording)

    flag("empty-text", lambda text: not text.strip())
    flag("blank-ends", lambda text: text.strip() not in (text, ""))
    flag("control-character", _CONTROL.search)
    flag("mis-decoded", _GARBLED.search)
    if charset is not None:
        foreign = excerpt("".join(sorted(set("".join(distinct)) - charset)))
        flag("outside-charset", lambda text: set(text) - charset, cause=f"characters outside the charset: {foreign}")
    if max_length is not None:
        flag("too-long", lambda text: len(text) > max_length, cause=f"the text is longer than {max_length} characters")
    if len(regions) and regions.ignore.all():
        log.add("all-dont-care")
