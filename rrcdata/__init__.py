"""Convert, check, split, crop and score scene-text datasets.

The names in `__all__` are the public API. Each is loaded on first use, so that importing rrcdata costs nothing.
"""

import importlib
from typing import TYPE_CHECKING

from rrcdata.core.version import __version__ as __version__

if TYPE_CHECKING:
    from rrcdata.api import evaluate, info
    from rrcdata.checks.repairs import repair
    from rrcdata.checks.validation import validate
    from rrcdata.core.findings import Finding, RrcdataError
    from rrcdata.pipeline.dataset import Dataset, Region, Sample
    from rrcdata.pipeline.reading import read
    from rrcdata.pipeline.writing import convert, write
    from rrcdata.scoring.comparison import compare
    from rrcdata.scoring.roundtrip import roundtrip
    from rrcdata.submissions import submission
    from rrcdata.tools.crop.cropping import crop
    from rrcdata.tools.filtering import filter
    from rrcdata.tools.lexicon import public as lexicon
    from rrcdata.tools.merging import merge
    from rrcdata.tools.similarity import duplicates
    from rrcdata.tools.split.splitting import split
    from rrcdata.viewer.drawing import show

__all__ = [
    "Dataset",
    "Finding",
    "Region",
    "RrcdataError",
    "Sample",
    "compare",
    "convert",
    "crop",
    "duplicates",
    "evaluate",
    "filter",
    "info",
    "lexicon",
    "merge",
    "read",
    "repair",
    "roundtrip",
    "show",
    "split",
    "submission",
    "validate",
    "write",
]

_GROUPS = {"lexicon": "tools.lexicon.public", "submission": "submissions.submission"}
_HOMES = {
    "api": ("evaluate", "info"),
    "checks.repairs": ("repair",),
    "checks.validation": ("validate",),
    "pipeline.dataset": ("Dataset", "Region", "Sample"),
    "core.findings": ("Finding", "RrcdataError"),
    "pipeline.reading": ("read",),
    "pipeline.writing": ("convert", "write"),
    "viewer.drawing": ("show",),
    "scoring.comparison": ("compare",),
    "scoring.roundtrip": ("roundtrip",),
    "tools.crop.cropping": ("crop",),
    "tools.filtering": ("filter",),
    "tools.merging": ("merge",),
    "tools.similarity": ("duplicates",),
    "tools.split.splitting": ("split",),
}

if not TYPE_CHECKING:  # so that type checkers still catch a misspelt name

    def __getattr__(name: str) -> object:
        if name in _GROUPS:
            return importlib.import_module(f"rrcdata.{_GROUPS[name]}")
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"rrcdata.{home}"), name)
        raise AttributeError(f"module 'rrcdata' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
