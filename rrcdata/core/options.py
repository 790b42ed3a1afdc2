"""`NAME[:key=value,...]`: how formats, protocols and tasks are named and given options."""

import difflib
import re
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError

from rrcdata.core.findings import excerpt, misuse

Item = TypeVar("Item")
_POSIX_CLASS = r"\[:\^?(?:alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|word|xdigit):\]"
_ESCAPE_OR_SET = rf"\\.|\[\^?\]?(?:\\.|({_POSIX_CLASS})|[^\]])*"


def as_list(given: str | Iterable[str] | None) -> list[str]:
    """For an argument that takes one name or several."""
    return [given] if isinstance(given, str) else list(given or ())


class Options(BaseModel):
    """The base of all option models. Their descriptions feed the help and the docs."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


Model = TypeVar("Model", bound=Options)


def look_up(spec: str, table: Mapping[str, Item], kind: str) -> Item:
    """The entry of `table` that `spec` names. Its options are left for `parse_options`."""
    return _named(spec.partition(":")[0], table, kind)


def choose(value: str, choices: Iterable[str], kind: str) -> str:
    """The choice that the value spells. A choice has no options, so `word:x` is none."""
    return _named(value, {choice.lower(): choice for choice in choices}, kind)


def _named(spelled: str, table: Mapping[str, Item], kind: str) -> Item:
    name = spelled.strip().lower().replace("_", "-")
    if name not in table:
        raise misuse(f"unknown {kind} {excerpt(name)}", _choices(name, table, f"{kind}s"))
    return table[name]


def regex(pattern: str, flag: str) -> re.Pattern[str]:
    """Compile a user's pattern. `flag` is the option that gave it, for messages."""
    posix = next(filter(None, re.findall(_ESCAPE_OR_SET, pattern)), None)
    if posix:
        cure = r"Use \d for a digit, \s for a blank, [^\W\d_] for a letter or [^\w\s] for punctuation."
        raise misuse(f"{flag} {excerpt(pattern)} has {posix}, but Python has no POSIX classes", cure)
    try:
        # Python warns that a set such as [[(] may one day mean something else. Today it means what it says.
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            return re.compile(pattern)
    except (re.error, OverflowError) as error:
        raise misuse(f"{flag} {excerpt(pattern)} is not a regular expression", f"Python says: {error}.") from None


def parse_options(spec: str, model: type[Model]) -> Model:
    name, _, text = spec.partition(":")
    values = _given_values(name, text, model)
    if not values:
        return model.model_construct()  # building a validator costs start-up time
    try:
        return model.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        key = str(fault["loc"][0])
        raise misuse(f"{name}:{key} cannot be {excerpt(values[key])}", f"{fault['msg']}.") from None


def _given_values(name: str, text: str, model: type[Options]) -> dict[str, str]:
    """The values in `key=value,...`, with keys and choices spelled as the model has them."""
    values: dict[str, str] = {}
    # A comma that no `key=` follows belongs to a value, such as a path.
    items = re.split(r",(?=\s*[\w-]+\s*=|\s*$)", text)
    for item in filter(str.strip, items):
        key, equals, value = map(str.strip, item.partition("="))
        key = key.lower().replace("-", "_")
        if key not in model.model_fields:
            raise misuse(f"{name} has no option {excerpt(key)}", _choices(key, model.model_fields, "options"))
        if not equals:
            raise misuse(f"the option {key} of {name} has no value", f"Write {name}:{key}=VALUE.")
        if key in values:
            raise misuse(f"the option {key} of {name} is given twice", "Give it once.")
        spellings = {choice.lower(): choice for choice in _literals(model.model_fields[key].annotation)}
        values[key] = spellings.get(value.lower(), value)
    return values


def signature(name: str, options: Options) -> str:
    """The name with every option that has a value, in the form that `parse_options` reads."""
    spelled = ",".join(f"{key}={spell(value)}" for key, value in options if value is not None)
    return f"{name}:{spelled}" if spelled else name


def spell(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def describe(model: type[Options]) -> list[dict[str, Any]]:
    """The options of a model, for listings and the docs."""
    return [
        {"name": key, "default": item.default, "choices": _literals(item.annotation), "description": item.description}
        for key, item in model.model_fields.items()
    ]


def _literals(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in _literals(part)]


def _choices(name: str, known: Iterable[str], what: str) -> str:
    names = list(known)
    longer = [known_name for known_name in names if known_name.startswith(f"{name}-")]
    near = longer or difflib.get_close_matches(name, names, n=3, cutoff=0.5)
    listing = f"The {what} are: {', '.join(names)}." if names else f"It takes no {what}."
    return f"Did you mean {' or '.join(near)}? {listing}" if near else listing
