"""The entry point: the table of commands, and exit statuses."""

import gc
import io
import os
import signal
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from rrcdata.cli import (
    checking,
    comparing,
    converting,
    lexicons,
    listing,
    managing,
    reviewing,
    scoring,
    transforming,
    viewing,
)
from rrcdata.cli.printing import say, say_findings, say_json
from rrcdata.core.findings import Result, RrcdataError, UsageError, misuse
from rrcdata.core.version import __version__

_PLAIN: dict[str, Any] = {"rich_markup_mode": None, "context_settings": {"help_option_names": ["-h", "--help"]}}

Command = Callable[..., None]
COMMANDS: list[Command] = [
    converting.convert,
    converting.info,
    converting.show,
    converting.demo,
    viewing.view,
    scoring.roundtrip,
    scoring.evaluate,
    comparing.compare,
    reviewing.diff,
    reviewing.suspects,
    checking.validate,
    checking.repair,
    managing.split,
    managing.merge,
    managing.filter,
    transforming.transform,
    managing.duplicates,
    managing.crop,
    managing.pseudo_label,
    listing.formats,
    listing.protocols,
    listing.tasks,
]
GROUPS: dict[str, tuple[str, list[Command]]] = {
    "submission": ("Check or pack a file for the portal.", [checking.check, checking.pack]),
    "lexicon": (
        "Build, audit and apply lexicons.",
        [lexicons.weak, lexicons.strong, lexicons.generic, lexicons.audit, lexicons.apply, lexicons.charset],
    ),
}


class _Command(TyperCommand):
    def make_parser(self, context: Any) -> Any:
        """Typer has no annotation for a repeatable option with several values, so their names tell how many."""
        for option in self.params:
            if isinstance(option, TyperOption) and option.multiple and option.metavar:
                option.nargs = len(option.metavar.split())
        return super().make_parser(context)

    def parse_args(self, context: Any, args: list[str]) -> list[str]:
        """Of an option that is given twice, typer would forget the first value."""
        _, _, given = self.make_parser(context).parse_args(list(args))
        for option, times in Counter(given).items():
            if times == 1 or not isinstance(option, TyperOption) or option.multiple:
                continue
            if not option.is_flag:
                raise misuse(f"{option.opts[0]} is given {times} times", "Give it once.")
            if set(option.opts) & set(args) and set(option.secondary_opts) & set(args):
                raise misuse(f"both {option.opts[0]} and {option.secondary_opts[0]} are given", "Give one of them.")
        return super().parse_args(context, args)


def _app(first_argument: str | None) -> typer.Typer:
    """The command that the argument names, or else all of them. Setting up each one takes time."""
    commands = [command for command in COMMANDS if command.__name__.replace("_", "-") == first_argument]
    groups = {name: group for name, group in GROUPS.items() if name == first_argument}
    if not commands and not groups:
        commands = COMMANDS
        groups = GROUPS

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, **_PLAIN)
    app.callback(invoke_without_command=True)(_root)
    for command in commands:
        app.command(cls=_Command)(command)
    for name, (summary, members) in groups.items():
        group = typer.Typer(help=summary, **_PLAIN)
        for command in members:
            group.command(cls=_Command)(command)
        app.add_typer(group, name=name)
    return app


def _root(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Convert, check, split, crop and score scene-text datasets.

    Exit status: 0 done, 1 the data was refused or a check failed, 2 wrong usage.
    """
    if version:
        say(f"rrcdata {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help(), file=sys.stderr)
        raise typer.Exit(2)
    if sys.stderr.isatty():
        from rrcdata.files.progress import BAR

        BAR.set(_bar)


def _bar(total: int | None, what: str) -> Any:
    from tqdm import tqdm

    return tqdm(total=total, desc=what, unit="", delay=0.5, leave=False)


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    app = _app(arguments[0] if arguments else None)
    try:
        return int(app(list(arguments), prog_name="rrcdata", standalone_mode=False) or 0)
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        cause = error.format_message().replace("\n\t", " ").rstrip(".")  # typer gives each choice a line
        failure: RrcdataError = misuse(cause, f"See `{context.command_path if context else 'rrcdata'} --help`.")
    except RrcdataError as error:
        failure = error
    say_findings(failure.findings)
    if "--json" in arguments:
        say_json(Result(findings=failure.findings).to_dict())
    return 2 if isinstance(failure, UsageError) else 1


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # a service or a scheduler may start a job without one
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115 (it lives as long as the process)
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _stop_tidily() -> None:
    """Treat a termination or a hang-up like Ctrl-C, so that staged output is cleared away."""
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number is not None and signal.getsignal(number) != signal.SIG_IGN:  # under nohup, the job goes on
            signal.signal(number, signal.default_int_handler)


def main() -> None:
    if sys.getfilesystemencoding() == "ascii" and os.name == "posix":
        # Python could not even name a file such as gt_é.txt here. Only a new interpreter can change that.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-m", "rrcdata", *sys.argv[1:]])
    _prepare_streams()
    # Nothing here multiplies large matrices, and starting a thread per core is much of NumPy's import time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # so that it reuses what NumPy and Python have freed
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # it would search every installed package for them
    gc.set_threshold(200_000, 20, 20)  # the usual pace re-examines millions of live labels again and again
    _stop_tidily()
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except OSError as error:  # standard output is a closed pipe or a full disk
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            say(f"error [system] {error.strerror}", error=True)
        status = 1
    gc.freeze()  # or the interpreter would collect everything once more on its way out
    sys.exit(status)
