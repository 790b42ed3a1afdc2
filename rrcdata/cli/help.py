"""What `--help` prints. The manual's reference of commands is made from the same parts.

A command's docstring has a summary, some paragraphs, and the heading "Examples:". Blank lines divide the examples, and
each is a comment and the commands that it explains.
"""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import typer
from typer.core import TyperArgument, TyperOption

from rrcdata.cli.layout import definitions, wrapped
from rrcdata.cli.options import SHARED_PANEL

Entries = list[tuple[str, str]]  # terms and their meanings


@dataclass(frozen=True, kw_only=True)
class Help:
    usage: str
    paragraphs: list[str]  # the first is the summary
    arguments: Entries
    options: Entries
    shared: Entries  # the options that mean the same in every command that has them
    examples: list[str]


def help_of(context: typer.Context) -> Help:
    """The help of the context's command."""
    text, _, examples = (context.command.help or "").partition("\nExamples:\n")
    parameters = context.command.params
    arguments = [parameter for parameter in parameters if isinstance(parameter, TyperArgument)]
    options = [parameter for parameter in parameters if isinstance(parameter, TyperOption)]
    required = [_spelling(option, context) for option in options if option.required]
    return Help(
        usage=" ".join([context.command_path, *map(_name, arguments), *required, "[OPTIONS]"]),
        paragraphs=[" ".join(paragraph.split()) for paragraph in _paragraphs(text)],
        arguments=[(_name(argument), argument.help or "") for argument in arguments],
        options=[_entry(option, context) for option in options if option.rich_help_panel != SHARED_PANEL],
        shared=[_entry(option, context) for option in options if option.rich_help_panel == SHARED_PANEL],
        examples=_paragraphs(textwrap.dedent(examples)),
    )


def _paragraphs(text: str) -> list[str]:
    return [paragraph for paragraph in text.strip().split("\n\n") if paragraph]


def _name(argument: TyperArgument) -> str:
    name = f"{argument.metavar}..." if argument.nargs == -1 else str(argument.metavar)
    return name if argument.required else f"[{name}]"


def _spelling(option: TyperOption, context: Any) -> str:
    """An option's flags and its value, without the brackets that typer puts round choices."""
    spelling, _ = option.get_help_record(context) or ("", "")
    return spelling.replace("<", "").replace(">", "")


def _entry(option: TyperOption, context: typer.Context) -> tuple[str, str]:
    meaning = option.help or ""
    if option.multiple:
        meaning += " May be repeated."
    if option.default is True:
        meaning += " It is on by default."
    elif option.default is not None and option.default is not False:
        meaning += f" The default is {option.default}."
    return _spelling(option, context), meaning


def command_lines(page: Help) -> Iterator[str]:
    yield from _opening(page.usage, page.paragraphs)
    yield from definitions({"Arguments": page.arguments, "Options": page.options, "Shared options": page.shared})
    yield ""
    yield "Examples, which run in the folder that `rrcdata demo DIR` draws:"
    yield textwrap.indent("\n\n".join(page.examples), "  ")


def overview_lines(context: typer.Context, jobs: dict[str, Entries]) -> Iterator[str]:
    """The help of the whole program or of a group, whose commands are given under the titles of their jobs."""
    page = help_of(context)
    yield from _opening(f"{context.command_path} COMMAND [ARGUMENTS] [OPTIONS]", page.paragraphs)
    yield from definitions(jobs)
    yield from definitions({"Options": page.options})
    yield ""
    yield f"`{context.command_path} COMMAND --help` explains a command, and gives examples."


def _opening(usage: str, paragraphs: list[str]) -> Iterator[str]:
    yield from wrapped(usage, " " * 9, first="Usage: ")
    for paragraph in paragraphs:
        yield ""
        yield from wrapped(paragraph)
