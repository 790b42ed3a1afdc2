"""Shell completion: the names that a shell offers for a value. Where there are none, it offers paths.

Each list is imported on use, so that commands start sooner.
"""

from collections.abc import Callable

from rrcdata.core.findings import misuse


def _formats() -> list[str]:
    from rrcdata.formats.registry import suffixes_by_format

    return list(suffixes_by_format())


def writable_formats(incomplete: str) -> list[str]:
    """Typer passes what has been typed, so that only the formats that begin with it need be imported."""
    from rrcdata.formats.registry import format_named

    return [name for name in _formats() if name.startswith(incomplete) and format_named(name).write]


def _protocols() -> list[str]:
    from rrcdata.scoring.registry import PROTOCOLS

    return list(PROTOCOLS)


def _tasks() -> list[str]:
    from rrcdata.submissions.registry import TASKS

    return list(TASKS)


def _slicings() -> list[str]:
    from rrcdata.api.evaluating import SLICINGS

    return list(SLICINGS)


def _repairs() -> list[str]:
    from rrcdata.checks.repairs import REPAIRS

    return list(REPAIRS)


# By the word that stands for the value in the help.
NAMES: dict[str, Callable[[], list[str]]] = {
    "FORMAT": _formats,
    "PROTOCOL": _protocols,
    "TASK": _tasks,
    "WHAT": _slicings,
    "REPAIRS": _repairs,
}


def refuse_installing_in_powershell() -> None:
    """There, typer's installer would also set the user's execution policy to Unrestricted."""
    import shellingham

    try:
        shell, _ = shellingham.detect_shell()
    except shellingham.ShellDetectionFailure:
        return
    if shell in ("powershell", "pwsh"):
        cause = "in PowerShell, installing completion would lower your execution policy"
        cure = "Add this line to your profile instead: rrcdata --show-completion | Out-String | Invoke-Expression"
        raise misuse(cause, cure)
