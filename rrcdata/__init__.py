"""Convert, check, split, crop and score scene-text datasets.

The names in `__all__` are the public API. Each is loaded on first use, so that importing rrcdata costs nothing.
"""

import importlib
from typing import TYPE_CHECKING

from rrcdata.core.version import __version__ as __version__

if TYPE_CHECKING:
    from rrcdata.checks import submission
    from rrcdata.checks.repairs import repair
    from rrcdata.checks.validation import validate
    from rrcdata.core.dataset import Dataset, Region, Sample
    from rrcdata.core.findings import Finding, RrcdataError
    from rrcdata.formats.reading import read
    from rrcdata.formats.writing import convert, write
    from rrcdata.scoring.evaluation import Evaluation, evaluate
    from rrcdata.scoring.roundtrip import roundtrip
    from rrcdata.tools.summary import info

__all__ = [
    "Dataset",
    "Evaluation",
    "Finding",
    "Region",
    "RrcdataError",
    "Sample",
    "convert",
    "evaluate",
    "info",
    "read",
    "repair",
    "roundtrip",
    "submission",
    "validate",
    "write",
]

_HOMES = {
    "core.dataset": ("Dataset", "Region", "Sample"),
    "core.findings": ("Finding", "RrcdataError"),
    "formats.reading": ("read",),
    "formats.writing": ("convert", "write"),
    "scoring.evaluation": ("Evaluation", "evaluate"),
    "scoring.roundtrip": ("roundtrip",),
    "checks.validation": ("validate",),
    "checks.repairs": ("repair",),
    "checks.submission": ("submission",),
    "tools.summary": ("info",),
}

if not TYPE_CHECKING:  # so that type checkers still catch a misspelt name

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                module = importlib.import_module(f"rrcdata.{home}")
                return module if home.endswith(f".{name}") and not hasattr(module, name) else getattr(module, name)
        raise AttributeError(f"module 'rrcdata' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
