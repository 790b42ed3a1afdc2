"""formats, protocols and tasks."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from rrcdata.cli import common as c

Name = Annotated[str | None, c.argument("[NAME]", "Show this one, with its options explained.")]


def formats(name: Name = None, json: c.Json = False) -> None:
    """List the formats and their options."""
    from rrcdata.formats.registry import all_formats

    _show("format", all_formats(), name, json, ())


def protocols(name: Name = None, json: c.Json = False) -> None:
    """List the scoring protocols and their options."""
    from rrcdata.scoring.registry import PROTOCOLS

    _show("protocol", PROTOCOLS, name, json, ())


def tasks(name: Name = None, json: c.Json = False) -> None:
    """List the portal's tasks, each with an example line."""
    from rrcdata.submissions.registry import TASKS

    _show("task", TASKS, name, json, ("example",))


def _show(kind: str, table: Mapping[str, Any], name: str | None, as_json: bool, more: tuple[str, ...]) -> None:
    from rrcdata.core.options import describe, look_up

    entries = [
        {key: getattr(entry, key) for key in ("name", "summary", *more, "verified")}
        | {"options": describe(entry.options)}
        for entry in ([look_up(name, table, kind)] if name else table.values())
    ]
    if as_json:
        c.say_json({"findings": [], f"{kind}s": entries})
        return
    lines = _details(entries[0], more) if name else _overview(kind, entries, more)
    for line in lines:
        c.say(line)


def _overview(kind: str, entries: list[dict[str, Any]], more: tuple[str, ...]) -> Iterator[str]:
    rows = []
    for entry in entries:
        rows.append((entry["name"], entry["summary"]))
        rows += [("", f"{key}: {entry[key]}") for key in (*more, "verified") if more]
    yield from c.columns(rows)
    yield ""
    yield f"Options follow the name, as NAME:key=value,... `rrcdata {kind}s NAME` explains them."


def _details(entry: dict[str, Any], more: tuple[str, ...]) -> Iterator[str]:
    from rrcdata.core.options import spell

    yield f"{entry['name']}: {entry['summary']}"
    yield from (f"{key}: {entry[key]}" for key in (*more, "verified"))
    for option in entry["options"]:
        default = "" if option["default"] is None else f" (default: {spell(option['default'])})"
        yield f"  {option['name']}={'|'.join(option['choices']) or 'VALUE'}{default}"
        yield f"      {option['description']}"
