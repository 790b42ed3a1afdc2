"""The table of commands, and the typer app that is made from it."""

import sys
from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from rrcdata.cli import (
    checking,
    comparing,
    converting,
    cropping,
    filtering,
    lexicons,
    listing,
    looking,
    managing,
    reviewing,
    scoring,
    submitting,
    transforming,
    viewing,
    weak_labels,
)
from rrcdata.cli.completing import refuse_installing_in_powershell
from rrcdata.cli.help import Entries, command_lines, help_of, overview_lines
from rrcdata.cli.printing import say
from rrcdata.core.findings import misuse
from rrcdata.core.version import __version__

Command = Callable[..., None]
JOBS: dict[str, dict[str, Command]] = {
    "Look at a dataset": {
        "demo": looking.demo,
        "info": looking.info,
        "view": viewing.view,
        "show": looking.show,
    },
    "Convert and check labels": {
        "convert": converting.convert,
        "roundtrip": converting.roundtrip,
        "validate": checking.validate,
        "repair": checking.repair,
        "diff": reviewing.diff,
        "suspects": reviewing.suspects,
    },
    "Prepare training data": {
        "split": managing.split,
        "merge": managing.merge,
        "filter": filtering.filter,
        "duplicates": managing.duplicates,
        "transform": transforming.transform,
        "crop": cropping.crop,
        "pseudo-label": weak_labels.pseudo_label,
    },
    "Score a model": {
        "evaluate": scoring.evaluate,
        "compare": comparing.compare,
    },
    "Enter a competition": {
        "submission pack": submitting.pack,
        "submission check": submitting.check,
    },
    "Build and use word lists": {
        "lexicon weak": lexicons.weak,
        "lexicon strong": lexicons.strong,
        "lexicon generic": lexicons.generic,
        "lexicon audit": lexicons.audit,
        "lexicon apply": lexicons.apply,
        "lexicon charset": lexicons.charset,
    },
    "Look up a name": {
        "formats": listing.formats,
        "protocols": listing.protocols,
        "tasks": listing.tasks,
    },
}
COMMANDS = {name: command for commands in JOBS.values() for name, command in commands.items()}
GROUPS = {
    "submission": """Pack or check the file that you upload to a competition.

        That file holds your model's predictions, in the layout that the competition's website, the portal, demands.
        """,
    "lexicon": """Build, audit and apply word lists.

        A lexicon is a list of the words that a text may be. Benchmarks use lexicons to correct a model's answers.
        """,
}
_SETTINGS: dict[str, Any] = {"rich_markup_mode": None, "context_settings": {"help_option_names": ["-h", "--help"]}}


def summary_of(text: str | None) -> str:
    return (text or "").partition("\n")[0]


class _Command(TyperCommand):
    def make_parser(self, context: Any) -> Any:
        """Typer has no annotation for a repeatable option with several values, so their names tell how many."""
        for option in self.params:
            if isinstance(option, TyperOption) and option.multiple and option.metavar:
                option.nargs = len(option.metavar.split())
        return super().make_parser(context)

    def parse_args(self, context: Any, args: list[str]) -> list[str]:
        if not context.resilient_parsing:  # a line that is being completed may have any fault
            self._refuse_repeats(context, args)
        return super().parse_args(context, args)

    def _refuse_repeats(self, context: Any, args: list[str]) -> None:
        """Of an option that is given twice, typer would forget the first value."""
        _, _, given = self.make_parser(context).parse_args(list(args))
        for option, times in Counter(given).items():
            if times == 1 or not isinstance(option, TyperOption) or option.multiple:
                continue
            if not option.is_flag:
                raise misuse(f"{option.opts[0]} is given {times} times", "Give it once.")
            if set(option.opts) & set(args) and set(option.secondary_opts) & set(args):
                raise misuse(f"both {option.opts[0]} and {option.secondary_opts[0]} are given", "Give one of them.")

    def get_help(self, context: Any) -> str:
        return "\n".join(command_lines(help_of(context)))


class _Group(TyperGroup):
    def get_help(self, context: Any) -> str:
        jobs = {"Commands": _members(self.name)} if self.name in GROUPS else _overview()
        return "\n".join(overview_lines(context, jobs))

    def parse_args(self, context: Any, args: list[str]) -> list[str]:
        if "--install-completion" in args and not context.resilient_parsing:
            refuse_installing_in_powershell()
        return super().parse_args(context, args)

    def resolve_command(self, context: Any, args: list[str]) -> Any:
        """Typer suggests a command that is spelled alike, but does not look into the groups."""
        if args[0] not in self.commands and not context.resilient_parsing:
            for name in COMMANDS:
                if name.endswith(f" {args[0]}"):
                    context.fail(f"No such command {args[0]!r}. Did you mean {name!r}?")
        return super().resolve_command(context, args)


def _overview() -> dict[str, Entries]:
    return {job: [(name, summary_of(COMMANDS[name].__doc__)) for name in names] for job, names in JOBS.items()}


def _members(group: str) -> Entries:
    names = [name for name in COMMANDS if name.startswith(f"{group} ")]
    return [(name.removeprefix(f"{group} "), summary_of(COMMANDS[name].__doc__)) for name in names]


def app_for(first_argument: str | None) -> typer.Typer:
    """The app with the command or group that the argument names, or else with all. Setting up each one takes time.

    A shell that asks for completions passes no argument.
    """
    named = [name for name in COMMANDS if name.split()[0] == first_argument]
    app = typer.Typer(cls=_Group, add_completion=not named, pretty_exceptions_enable=False, **_SETTINGS)
    app.callback(invoke_without_command=True)(_root)
    parents = {"": app}
    for name in named or COMMANDS:
        group, _, own_name = name.rpartition(" ")
        if group not in parents:
            parents[group] = _add_group(app, group)
        command = COMMANDS[name]
        parents[group].command(own_name, cls=_Command, short_help=summary_of(command.__doc__))(command)
    return app


def _add_group(app: typer.Typer, name: str) -> typer.Typer:
    group = typer.Typer(cls=_Group, help=GROUPS[name], short_help=summary_of(GROUPS[name]), **_SETTINGS)
    group.callback(invoke_without_command=True)(_require_command)
    app.add_typer(group, name=name)
    return group


def _root(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Convert, check, split, crop and score scene-text datasets. Those are pictures with labels that tell where each
    text is and what it says.

    New here? `rrcdata demo DIR` draws the small dataset that all the examples run on. In that folder, try
    `rrcdata info gt`.
    """
    if version:
        say(f"rrcdata {__version__}")
        raise typer.Exit
    _require_command(context)
    if sys.stderr.isatty():
        from rrcdata.files.progress import BAR

        BAR.set(_bar)


def _require_command(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        print(context.get_help(), file=sys.stderr)
        raise typer.Exit(2)


def _bar(total: int | None, what: str) -> Any:
    from tqdm import tqdm

    return tqdm(total=total, desc=what, unit="", delay=0.5, leave=False)
