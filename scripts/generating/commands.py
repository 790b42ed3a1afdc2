"""The reference of commands, from the same parts as their --help."""

import re

import typer

from rrcdata.cli.app import COMMANDS, JOBS, app_for
from rrcdata.cli.help import help_of

from .markdown import code_block, table


def pages():
    """The help of each command, by its name."""
    root = typer.Context(typer.main.get_command(app_for(None)), info_name="rrcdata")
    found = {}
    for name in COMMANDS:
        context = root
        for word in name.split():
            context = typer.Context(context.command.commands[word], parent=context, info_name=word)
        found[name] = help_of(context)
    return found


def prose(text):
    """A sentence of the help as Markdown: flags become code, and nothing else can be taken for markup."""
    text = re.sub(r"(?<![\w`])'([^' ]+)'", r"`'\1'`", text)  # a word in single quotes is code too
    pieces = re.split(r"(`[^`]*`)", text)
    pieces[::2] = map(_outside_code, pieces[::2])
    return "".join(pieces)


def _outside_code(text):
    escaped = text.replace("*", "\\*").replace("<", "&lt;")
    return re.sub(r"--[a-z][a-z-]*", r"`\g<0>`", escaped)


def options_table(header, entries):
    return table([header, "Meaning"], [(_term(term), prose(meaning)) for term, meaning in entries])


def _term(term):
    """Each choice is code of its own, since GitHub and MkDocs disagree on a bar in a table's code."""
    if "|" not in term:
        return f"`{term}`"
    flags, _, choices = term.rpartition(" ")
    *others, last = (f"`{choice}`" for choice in choices.split("|"))
    return f"`{flags}` with {', '.join(others)} or {last}"


def index():
    helps = pages()
    tables = []
    for job, names in JOBS.items():
        rows = [(f"[`{name}`](#{name.replace(' ', '-')})", prose(helps[name].paragraphs[0])) for name in names]
        tables.append(table([job, "What it does"], rows))
    return "\n\n".join(tables)


def shared_options():
    entries = dict.fromkeys(entry for page in pages().values() for entry in page.shared)
    return options_table("Option", sorted(entries))


def command(name, page):
    shared = ", ".join(f"`{term.split()[0]}`" for term, _ in page.shared)
    parts = [
        f"### {name}",
        code_block("text", page.usage),
        *map(prose, page.paragraphs),
        options_table("Argument or option", page.arguments + page.options),
        f"[Shared options](#shared-options): {shared}.",
        code_block("sh", "\n\n".join(page.examples)),
    ]
    return "\n\n".join(parts)


def commands():
    helps = pages()
    parts = []
    for job, names in JOBS.items():
        parts.append(f"## {job}")
        parts.extend(command(name, helps[name]) for name in names)
    return "\n\n".join(parts)


SECTIONS = {"command-index": index, "shared-options": shared_options, "commands": commands}
