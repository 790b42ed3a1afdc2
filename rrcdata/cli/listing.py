"""The commands formats, protocols and tasks."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Annotated, Any

from rrcdata.cli import options as o
from rrcdata.cli.layout import definitions, wrapped
from rrcdata.cli.printing import say, say_findings, say_json
from rrcdata.core.findings import Finding, Result

Entry = dict[str, Any]
_NAME = "Explain this one and its options. Without it, all are listed."


def formats(name: Annotated[str | None, o.argument("FORMAT", _NAME)] = None, json: o.Json = False) -> None:
    """List the formats of labels, or explain one.

    These are the names that --to and --from take. A format's options follow its name, as in `coco:dont_care=drop`.

    Examples:
        # List them all.
        rrcdata formats

        # See the options of one.
        rrcdata formats coco
    """
    from rrcdata.formats.registry import GROUPS, all_formats, plugin_findings

    entries = _entries("format", all_formats(), name, lambda format: {"read_only": format.write is None})
    titles = {member: title for title, members in GROUPS.items() for member in members}
    lines = _details(entries[0]) if name else _overview("format", entries, titles, "Plug-ins")
    _show(lines, {"formats": entries} if json else None, plugin_findings())


def protocols(name: Annotated[str | None, o.argument("PROTOCOL", _NAME)] = None, json: o.Json = False) -> None:
    """List the sets of rules for scoring, or explain one.

    A protocol says when a prediction counts as right, and each benchmark has its own. These are the names that
    --protocol takes. A protocol's options follow its name, as in `iou:iou_threshold=0.7`.

    Examples:
        # List them all.
        rrcdata protocols

        # See the options of one.
        rrcdata protocols e2e
    """
    from rrcdata.scoring.registry import PROTOCOLS

    entries = _entries("protocol", PROTOCOLS, name, lambda protocol: {"lower_is_better": protocol.lower_is_better})
    lines = _details(entries[0]) if name else _overview("protocol", entries, {}, "Protocols")
    _show(lines, {"protocols": entries} if json else None)


def tasks(name: Annotated[str | None, o.argument("TASK", _NAME)] = None, json: o.Json = False) -> None:
    """List the competitions' tasks, or explain one.

    A task is one contest on one dataset, and demands its own kind of file. These are the names that --task takes in
    `rrcdata submission`.

    Examples:
        # List them all.
        rrcdata tasks

        # See an example line of one, and its options.
        rrcdata tasks ic15-e2e
    """
    from rrcdata.submissions.registry import TASKS

    entries = _entries("task", TASKS, name, lambda task: {"example": task.example})
    lines = _details(entries[0]) if name else _overview("task", entries, {}, "Tasks")
    _show(lines, {"tasks": entries} if json else None)


def _entries(kind: str, table: Mapping[str, Any], name: str | None, more: Callable[[Any], Entry]) -> list[Entry]:
    """What --json prints of the named item, or of all. `more` gives the keys that only this kind has."""
    from rrcdata.core.options import describe, look_up

    items = [look_up(name, table, kind)] if name else table.values()
    return [
        {
            "name": item.name,
            "summary": item.summary,
            **more(item),
            "verified": item.verified,
            "options": describe(item.options),
        }
        for item in items
    ]


def _show(lines: Iterable[str], json: dict[str, list[Entry]] | None, findings: tuple[Finding, ...] = ()) -> None:
    say_findings(findings)
    if json:
        say_json(Result(findings=findings).to_dict() | json)
        return
    for line in lines:
        say(line)


def _summary(entry: Entry) -> str:
    return f"{entry['summary']} (read-only)" if entry.get("read_only") else str(entry["summary"])


def _overview(kind: str, entries: list[Entry], titles: dict[str, str], usual_title: str) -> Iterator[str]:
    """`titles` has the section of each name that does not go under the usual title."""
    sections: dict[str, list[tuple[str, str]]] = {}
    for entry in entries:
        title = titles.get(entry["name"], usual_title)
        sections.setdefault(title, []).append((entry["name"], _summary(entry)))
    _, *lines = definitions(sections)  # without the blank line at the top
    yield from lines
    yield ""
    yield f"`rrcdata {kind}s NAME` explains one, and its options."


def _details(entry: Entry) -> Iterator[str]:
    yield from wrapped(f"{entry['name']}: {_summary(entry)}", "  ", first="")
    if "example" in entry:
        yield f"Example: {entry['example']}"
    yield from wrapped(f"Checked against: {entry['verified']}", "  ", first="")
    title = f"Options, which are given as {entry['name']}:key=value,key=value"
    yield from definitions({title: list(map(_option, entry["options"]))})


def _option(option: Entry) -> tuple[str, str]:
    from rrcdata.core.options import spell

    values = "|".join(option["choices"]) or "VALUE"
    default = "" if option["default"] is None else f" The default is {spell(option['default'])}."
    return f"{option['name']}={values}", f"{option['description']}{default}"
