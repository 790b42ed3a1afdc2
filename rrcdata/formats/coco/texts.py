"""COCO has no place for a text, or for saying that it cannot be read. These are the places that programs have found."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from msgspec import Raw

from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.formats.parsing.attribute_names import IGNORE_NAMES
from rrcdata.formats.parsing.json_files import JsonFile, transcription
from rrcdata.formats.parsing.marks import YES

NO_KEY = "none"
_HOLDERS = ("text", "attributes", "metadata")  # objects that may have the text and its flags
_TEXT_KEYS = ("text", "utf8_string", "transcription", "rec_text", "rec")  # the first that is there counts
_LEGIBILITY_KEYS = ("legible", "legibility", "illegible", "illegibility")
_ALWAYS_WRITTEN = (("text",), ("attributes", "text"))
# Attributes that tell of a text, or of the record, and are never the text.
_DESCRIBING = frozenset(
    {"language", "lang", "script", "legibility", "class", "category", "type", "font", "style", "color", "colour"}
    | {"orientation", "direction", "quality", "source", "id", "uuid", "image_id", "file_name", "comment"}
    | {"rotation", "occluded", "track_id"}
)
_NO = ("false", "0", "0.0", "no")
_NO_TEXTS = ("", "true", "false", "__undefined__")  # what an attribute holds that nobody has typed in
_NUMBER_KEYS = ("category_id", "area", "iscrowd", "ignore", "score")  # some programs write these as strings
_SURVEYED = 100  # annotations that show the keys of a file without attributes
_MOST_CHOICES = 8  # values of an attribute that is picked from a list
_USES_OF_A_CHOICE = 5  # on average, at least

Strings = dict[str, Counter[str]]  # the keys that could have the texts, each with its values
Path = tuple[str, ...]  # a key, perhaps after that of its holder


class Field(NamedTuple):
    path: Path
    value: Any

    @property
    def name(self) -> str:
        return self.path[-1].lower()

    def is_called(self, key: str) -> bool:
        return key.lower() in (self.name, ".".join(self.path).lower())

    @property
    def can_be_text(self) -> bool:
        return type(self.value) in (str, int, float)

    @property
    def is_flag(self) -> bool:
        """A labelling program's checkboxes are among the attributes only."""
        if len(self.path) == 1:
            return self.name in _LEGIBILITY_KEYS
        return self.path[0] in _HOLDERS and self.name in _LEGIBILITY_KEYS + IGNORE_NAMES

    @property
    def says_dont_care(self) -> bool:
        value = str(self.value).strip().lower()
        if self.name == "legibility":
            return value in ("illegible", *_NO)
        return value in (_NO if self.name == "legible" else YES)


class TextAndFlag(NamedTuple):
    """The text and the do-not-care flag of an annotation, and the rest of its values."""

    text: str | None
    ignore: bool
    rest: dict[str, Any]
    spelling: dict[str, Any]  # where the text and the flags stood, for `put_back`


def take_text(values: dict[str, Any], key: str | None) -> TextAndFlag:
    """Take the text and the flags out of an annotation's values. `key` names the text, in place of the usual keys."""
    fields = list(_fields(values))
    candidates = _text_fields(fields, key)
    text = transcription(candidates[0].value) if candidates else None
    texts = [field for field in candidates if transcription(field.value) == text]
    flags = [field for field in fields if field.is_flag]
    rest = _without(values, texts + flags)
    if not isinstance(rest.get("text", {}), dict):  # an export needs that key for the text itself
        rest["former_text"] = rest.pop("text")

    paths = [field.path for field in texts if field.path not in _ALWAYS_WRITTEN]
    spelling = {name: value for name, value in (("text", paths), ("flags", flags)) if value}
    ignore = any(flag.says_dont_care for flag in flags)
    return TextAndFlag(None if ignore and text == "" else text, ignore, rest, spelling)


def put_back(item: dict[str, Any], spelling: dict[str, Any], text: str | None, *, ignore: bool) -> None:
    """Add the text and the flags where the source had them, since its own programs look there."""
    texts = [Field(path, text) for path in spelling.get("text", ()) if text is not None]
    flags = [Field(*flag) for flag in spelling.get("flags", ())]
    for path, value in texts + [flag for flag in flags if ignore or not flag.says_dont_care]:
        if len(path) == 1:
            item[path[0]] = value
        else:
            holder = item.get(path[0])
            item[path[0]] = (holder if isinstance(holder, dict) else {}) | {path[1]: value}


def _fields(values: dict[str, Any]) -> Iterator[Field]:
    """Those at the top, and then those one level down."""
    for key, value in values.items():
        yield Field((key,), value)
    for holder, inner in values.items():
        if isinstance(inner, dict):
            yield from (Field((holder, key), value) for key, value in inner.items())


def _text_fields(fields: list[Field], key: str | None) -> list[Field]:
    """The likeliest first."""
    if key:
        return [field for field in fields if field.is_called(key) and field.can_be_text]
    return sorted(
        (field for field in fields if _has_usual_key(field) and field.can_be_text),
        key=lambda field: _TEXT_KEYS.index(field.name),
    )


def _has_usual_key(field: Field) -> bool:
    return field.name in _TEXT_KEYS and (len(field.path) == 1 or field.path[0] in _HOLDERS)


def _without(values: dict[str, Any], fields: list[Field]) -> dict[str, Any]:
    rest = dict(values)
    for path, _ in fields:
        inner = rest.pop(path[0], None)
        if len(path) == 1 or not inner:
            continue
        if others := {key: value for key, value in inner.items() if key != path[1]}:
            rest[path[0]] = others
    return rest


def text_key(file: JsonFile, annotations: Iterable[Raw], named: str | None, log: Log) -> str | None:
    """The key that has the texts of a whole file; None for the usual ones."""
    if named and named.lower() == NO_KEY:
        return None
    strings: Strings = defaultdict(Counter)
    surveyed = 0
    for surveyed, raw in enumerate(annotations, 1):
        for field in _surveyed_fields(file, raw):
            if _settles(field, named):
                return named
            if _looks_like_text(field):
                strings[".".join(field.path)][field.value] += 1
        if surveyed == _SURVEYED and not named and b'"attributes"' not in file.data:
            break
    if named and surveyed:
        cause = f"no annotation has the key {excerpt(named)}"
        raise refusal("bad-file", _place(file, strings), cause=cause, cure="Correct the option text=KEY.")
    return _guessed_key(file, strings, log) if strings else None


def _settles(field: Field, named: str | None) -> bool:
    if named:
        return field.is_called(named)
    return _has_usual_key(field) and not isinstance(field.value, dict)


def _guessed_key(file: JsonFile, strings: Strings, log: Log) -> str | None:
    attributes = {key: values for key, values in strings.items() if key.startswith("attributes.")}
    if len(attributes) == 1:
        cause = "the only attribute that holds strings was read as the text"
        log.add("assumed-reading", _place(file, attributes), cause=cause, cure=f"Undo that with coco:text={NO_KEY}.")
        return next(iter(attributes))
    cure = f"Name the text's with --from coco:text=KEY, or say that there is none with coco:text={NO_KEY}."
    if not all(map(_are_choices, attributes.values())):
        cause = "several attributes could hold the texts"
        raise refusal("ambiguous-format", _place(file, attributes), cause=cause, cure=cure)
    cause = "no text was read, since no key has a usual name for it, though some hold strings"
    log.add("assumed-reading", _place(file, strings), cause=cause, cure=cure)
    return None


def _are_choices(values: Counter[str]) -> bool:
    return len(values) <= _MOST_CHOICES and values.total() >= _USES_OF_A_CHOICE * len(values)


def _surveyed_fields(file: JsonFile, raw: Raw) -> Iterator[Field]:
    values = file.sample(raw)
    values.pop("segmentation", None)
    return _fields(values)


def _looks_like_text(field: Field) -> bool:
    is_string = isinstance(field.value, str) and field.value.strip().lower() not in _NO_TEXTS
    is_own_number = len(field.path) == 1 and field.name in _NUMBER_KEYS
    return is_string and not (is_own_number or field.is_flag or field.name in _DESCRIBING)


def _place(file: JsonFile, strings: Strings) -> Place:
    examples = (f"{key} has {excerpt(next(iter(values)), 20)}" for key, values in islice(strings.items(), 8))
    return Place(file.where, detail=", ".join(examples) or None)
