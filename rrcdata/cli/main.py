"""The entry point: setting up the process, running one command line, and its exit status."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

import typer

from rrcdata.cli.app import app_for
from rrcdata.cli.printing import say, say_findings, say_json
from rrcdata.core.findings import Result, RrcdataError, UsageError, misuse


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    if os.environ.get("_RRCDATA_COMPLETE"):
        # Typer would wrap a long description, and the shell would take its second line for another completion.
        os.environ["COLUMNS"] = "1000"
    app = app_for(arguments[0] if arguments else None)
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
