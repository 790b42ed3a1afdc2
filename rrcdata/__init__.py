"""Convert, check, split, crop and score scene-text datasets.

The names in `__all__` are the public API. Each is loaded on first use, so that importing rrcdata costs nothing.
"""

import importlib
from typing import TYPE_CHECKING

from rrcdata.core.version import __version__ as __version__

if TYPE_CHECKING:
    from rrcdata import plugins
    from rrcdata.api.comparing import compare
    from rrcdata.api.diffing import Diff, diff
    from rrcdata.api.evaluating import evaluate
    from rrcdata.api.scorer import Scorer
    from rrcdata.api.summarising import info
    from rrcdata.api.suspecting import Suspects, suspects
    from rrcdata.api.viewing import Viewer, view
    from rrcdata.checks.repairing import Repaired, repair
    from rrcdata.checks.validation import Validation, validate
    from rrcdata.core.findings import Finding, Place, Result, RrcdataError
    from rrcdata.core.records import Region, Sample
    from rrcdata.pipeline.commands import convert, read, scan, write
    from rrcdata.pipeline.dataset import Dataset
    from rrcdata.pipeline.results import Changed, Counts, Written
    from rrcdata.releases.status import ReleaseStatus
    from rrcdata.scoring.comparison import Comparison, Contrast, Method, Row
    from rrcdata.scoring.edits import Confusion
    from rrcdata.scoring.evaluation import Evaluation, Requirement, Score, Slice
    from rrcdata.scoring.roundtrip import RoundTrip, roundtrip
    from rrcdata.submissions import submission
    from rrcdata.submissions.submission import Packed, Verdict
    from rrcdata.tools.crop.cropping import Cropped, crop
    from rrcdata.tools.demo.writing import Demo, demo
    from rrcdata.tools.differences.agreement import Agreement
    from rrcdata.tools.differences.listing import Difference
    from rrcdata.tools.differences.ranking import Suspect
    from rrcdata.tools.filter.leaks import Leak
    from rrcdata.tools.filtering import Filtered, filter
    from rrcdata.tools.lexicon import public as lexicon
    from rrcdata.tools.lexicon.applying import Applied
    from rrcdata.tools.lexicon.auditing import Audit
    from rrcdata.tools.lexicon.results import StrongLexicons, WordList
    from rrcdata.tools.merging import merge
    from rrcdata.tools.similarity import Duplicates, Group, duplicates
    from rrcdata.tools.split.splitting import Split, split
    from rrcdata.tools.spreads import Spread
    from rrcdata.tools.summary import Summary
    from rrcdata.tools.transform.transforming import Transformed, transform
    from rrcdata.tools.weak.labelling import PseudoLabelled, pseudo_label
    from rrcdata.viewer.drawing import Shown, show

__all__ = [
    "Agreement",
    "Applied",
    "Audit",
    "Changed",
    "Comparison",
    "Confusion",
    "Contrast",
    "Counts",
    "Cropped",
    "Dataset",
    "Demo",
    "Diff",
    "Difference",
    "Duplicates",
    "Evaluation",
    "Filtered",
    "Finding",
    "Group",
    "Leak",
    "Method",
    "Packed",
    "Place",
    "PseudoLabelled",
    "Region",
    "ReleaseStatus",
    "Repaired",
    "Requirement",
    "Result",
    "RoundTrip",
    "Row",
    "RrcdataError",
    "Sample",
    "Score",
    "Scorer",
    "Shown",
    "Slice",
    "Split",
    "Spread",
    "StrongLexicons",
    "Summary",
    "Suspect",
    "Suspects",
    "Transformed",
    "Validation",
    "Verdict",
    "Viewer",
    "WordList",
    "Written",
    "compare",
    "convert",
    "crop",
    "demo",
    "diff",
    "duplicates",
    "evaluate",
    "filter",
    "info",
    "lexicon",
    "merge",
    "plugins",
    "pseudo_label",
    "read",
    "repair",
    "roundtrip",
    "scan",
    "show",
    "split",
    "submission",
    "suspects",
    "transform",
    "validate",
    "view",
    "write",
]

_GROUPS = {"lexicon": "tools.lexicon.public", "plugins": "plugins", "submission": "submissions.submission"}
_HOMES = {
    "api.comparing": ("compare",),
    "api.diffing": ("diff", "Diff"),
    "api.evaluating": ("evaluate",),
    "api.scorer": ("Scorer",),
    "api.summarising": ("info",),
    "api.suspecting": ("suspects", "Suspects"),
    "api.viewing": ("view", "Viewer"),
    "checks.repairing": ("repair", "Repaired"),
    "checks.validation": ("validate", "Validation"),
    "core.findings": ("Finding", "Place", "Result", "RrcdataError"),
    "core.records": ("Region", "Sample"),
    "pipeline.commands": ("convert", "read", "scan", "write"),
    "pipeline.dataset": ("Dataset",),
    "pipeline.results": ("Changed", "Counts", "Written"),
    "releases.status": ("ReleaseStatus",),
    "scoring.comparison": ("Comparison", "Contrast", "Method", "Row"),
    "scoring.edits": ("Confusion",),
    "scoring.evaluation": ("Evaluation", "Score", "Slice", "Requirement"),
    "scoring.roundtrip": ("roundtrip", "RoundTrip"),
    "submissions.submission": ("Packed", "Verdict"),
    "tools.crop.cropping": ("crop", "Cropped"),
    "tools.demo.writing": ("demo", "Demo"),
    "tools.differences.agreement": ("Agreement",),
    "tools.differences.listing": ("Difference",),
    "tools.differences.ranking": ("Suspect",),
    "tools.filter.leaks": ("Leak",),
    "tools.filtering": ("filter", "Filtered"),
    "tools.lexicon.applying": ("Applied",),
    "tools.lexicon.auditing": ("Audit",),
    "tools.lexicon.results": ("StrongLexicons", "WordList"),
    "tools.merging": ("merge",),
    "tools.similarity": ("duplicates", "Duplicates", "Group"),
    "tools.split.splitting": ("split", "Split"),
    "tools.spreads": ("Spread",),
    "tools.summary": ("Summary",),
    "tools.transform.transforming": ("transform", "Transformed"),
    "tools.weak.labelling": ("pseudo_label", "PseudoLabelled"),
    "viewer.drawing": ("show", "Shown"),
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
