"""Everything that a program can rely on, as a set of lines. Run as a module, it adds the new ones to the record."""

import dataclasses
import inspect
import json
import typing
from pathlib import Path

import typer

import rrcdata
from rrcdata.checks.tasks import TASKS
from rrcdata.cli.main import app
from rrcdata.core.codes import CODES
from rrcdata.core.names import describe
from rrcdata.formats.table import FORMATS
from rrcdata.scoring.table import PROTOCOLS

RECORD = Path(__file__).with_suffix(".json")


def call(name, function):
    for position, p in enumerate(inspect.signature(function).parameters.values()):
        place = "keyword" if p.kind == p.KEYWORD_ONLY else f"position {position}"
        yield f"{name}({p.name}: {place}{'' if p.default is p.empty else f' = {p.default!r}'})"
    required = [p.name for p in inspect.signature(function).parameters.values() if p.default is p.empty]
    yield f"{name} requires {required}"


def members(name, kind):
    """The public attributes of a type, and of the records within it."""
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    own = {key for base in kind.__mro__ if base.__module__.startswith("rrcdata") for key in vars(base)}
    yield from (f"{name}.{key}" for key in own | {item.name for item in fields} if not key.startswith("_"))
    for item in fields:
        for inner in (item.type, *typing.get_args(item.type)):
            if dataclasses.is_dataclass(inner) and item.name != "findings" and not item.name.startswith("_"):
                yield from members(f"{name}.{item.name}", inner)


def python(name, value):
    if inspect.ismodule(value):
        for key in value.__all__:
            yield from python(f"{name}.{key}", getattr(value, key))
        return
    yield from call(name, value)
    yield from (
        members(name, value) if inspect.isclass(value) else members(f"{name}()", typing.get_type_hints(value)["return"])
    )


def commands(name, command):
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    required = [p.opts[0] for p in command.params if p.required and p not in arguments]
    yield f"{name} takes {[p.metavar for p in arguments]} and requires {required}"
    yield from (f"{name} {flag} = {p.default!r}" for p in command.params if p not in arguments for flag in p.opts)
    for key, inner in getattr(command, "commands", {}).items():
        yield from commands(f"{name} {key}", inner)


def interface():
    lines = {
        *python("rrcdata", rrcdata),
        *commands("$ rrcdata", typer.main.get_command(app)),
        *(f"code {code}" for code in CODES),
    }
    for kind, table in [("format", FORMATS), ("protocol", PROTOCOLS), ("task", TASKS)]:
        for name, entry in table.items():
            lines.add(f"{kind} {name}")
            for option in describe(entry.options):
                lines.add(f"{kind} {name}:{option['name']} = {option['default']!r}")
                lines.update(f"{kind} {name}:{option['name']}={choice}" for choice in option["choices"])
    return lines


def recorded():
    return set(json.loads(RECORD.read_text("utf-8")))


if __name__ == "__main__":
    RECORD.write_bytes((json.dumps(sorted(interface() | recorded()), indent=0) + "\n").encode())
