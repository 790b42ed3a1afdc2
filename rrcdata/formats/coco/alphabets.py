"""The character numbers in `rec`. After the alphabet come one for an unknown character and one for padding."""

import re
import string
from typing import Any, NamedTuple

from rrcdata.files.source import Source
from rrcdata.formats.parsing.charset_files import characters_in
from rrcdata.formats.parsing.json_files import JsonFile

ALPHABETS = {"96": "".join(map(chr, range(32, 127))), "37": string.ascii_lowercase + string.digits}
_ABOVE_37 = re.compile(rb'"rec":\s*\[[^\]]*?\b(?:3[89]|[4-9]\d|\d{3,})\b')
_SAMPLE = 50  # annotations that show a file's coding


class Coding(NamedTuple):
    alphabet: str | None  # None if it is not known
    length: int


USUAL_CODING = Coding(ALPHABETS["96"], 25)


def alphabet_named(name: str) -> str:
    if name in ALPHABETS:
        return ALPHABETS[name]
    return characters_in(Source(name))


def usual_alphabet(file: JsonFile) -> str:
    return ALPHABETS["96" if _ABOVE_37.search(file.data) else "37"]


def coding_of(file: JsonFile, stated: str | None) -> Coding:
    """Where no alphabet is stated, it is a usual one, unless the file's own texts contradict both."""
    annotations = map(file.sample, file.items(None if file.is_list else "annotations")[:_SAMPLE])
    coded = [annotation for annotation in annotations if isinstance(annotation.get("rec"), list)]
    length = max((len(annotation["rec"]) for annotation in coded), default=0) or USUAL_CODING.length
    if stated or not coded:
        return Coding(stated or USUAL_CODING.alphabet, length)
    with_texts = [annotation for annotation in coded if isinstance(annotation.get("text"), str)]
    for alphabet in (usual_alphabet(file), ALPHABETS["96"]):
        agreeing = sum(_spells(annotation["rec"], annotation["text"], alphabet) for annotation in with_texts)
        if 2 * agreeing >= len(with_texts):
            return Coding(alphabet, length)
    return Coding(None, length)


def _spells(numbers: list[Any], text: str, alphabet: str) -> bool:
    try:
        spelled = text_of(numbers, alphabet) or ""
    except ValueError:
        return False
    pairs = zip(spelled.lower(), text.lower(), strict=False)  # a long text is cut
    return all(ours == theirs or (ours == "\ufffd" and theirs not in alphabet) for ours, theirs in pairs)


def text_of(numbers: list[Any], alphabet: str) -> str | None:
    characters = alphabet + "\ufffd"
    padding = len(characters)
    if not all(isinstance(number, int) and 0 <= number <= padding for number in numbers):
        raise ValueError("`rec` has numbers outside the alphabet; name it with bezier:alphabet=FILE")
    return "".join(characters[number] for number in numbers if number != padding) or None
