"""Convert, check, split, crop and score scene-text datasets.

The names in `__all__` are the public API. Each is loaded on first use, so that importing rrcdata costs nothing.
The arguments and keywords below mean the same in every call that has them, unless its own text says otherwise.

Kinds of argument:
    path: A string or a `pathlib.Path`.
    source: Some labels, as the path of a file, a folder or a zip, as a `Dataset`, or as a result that holds one, such
        as that of `filter()`.
    lexicon: The words that a text may be. Give a source, a list of the words, a mapping from each picture's id to its
        words, or what `lexicon.weak()`, `lexicon.strong()` or `lexicon.generic()` returns.

Reading keywords:
    from_format: The format of the source, as a name with or without options, such as `"ic15"` or
        `"ic15:frame=view"`. By default, it is recognised from the content. The command `rrcdata formats` lists them.
    gt_format: The same for the true labels.
    pred_format: The same for the predictions. With several methods, give it once for all or once for each.
    images: The folders or zips that hold the pictures. By default, they are looked for in and beside the source.
    image_size: The size of the pictures that are not at hand, as `(width, height)` or as `"1280x720"`.
    level: Keeps only the regions of this level. A region without a level counts as a word.
    encoding: The encoding of the text files, if it is not UTF-8.
    skip_invalid: Goes on without faulty lines or pictures, and counts them in the findings. Otherwise they are refused.

Writing keywords:
    to_format: The format to write, as a name with or without options, such as `"coco"` or `"coco:dont_care=drop"`.
        A destination that ends in `.parquet` needs none.
    strict: Refuses if there is any warning, such as that the format cannot hold something. Nothing is then written.
    force: Replaces what is at the destination already. An input is never replaced.

Scoring keywords:
    min_confidence: Leaves out the predictions whose confidence is lower.
    only_predicted: Scores only the pictures that every method has a result for, even an empty one. Otherwise the words
        of the other pictures count as missed.
    max_distance: The most characters that may be added, removed or changed to make a text an entry of the lexicon.
        By default there is no limit.
    unmatched: What becomes of a text that has no entry within `max_distance`.

Lexicon keywords:
    rule: Which texts become entries. `"official"` takes words of Latin or Greek letters as the competitions do,
        `"any-script"` takes words of any script, and `"all"` takes every text as it is written. By default it is the
        first, unless that would throw words away for their script or accents.
    min_length: The fewest characters that an entry may have. By default, the rule decides.
    layout: `"portal"` writes plain lists, as the competitions do. `"spotter"` writes the pairs of files that Mask
        TextSpotter, ABCNet and DeepSolo read.

Keywords for parallel work:
    executor: A `concurrent.futures` executor that does the work on the pictures. By default, threads use all the cores.
    scheduler: The address of a Dask cluster that does this work instead. It needs the extra `dask`.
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
    from rrcdata.scoring.comparison import Comparison, ComparisonRow, DifferingPicture, MethodScore
    from rrcdata.scoring.edits import Confusion
    from rrcdata.scoring.evaluation import Evaluation, Requirement, Score, Slice
    from rrcdata.scoring.roundtrip import RoundTrip, roundtrip
    from rrcdata.submissions import submission
    from rrcdata.submissions.checking import SubmissionVerdict
    from rrcdata.submissions.packing import Packed
    from rrcdata.tools.crop.cropping import Cropped, crop
    from rrcdata.tools.demo.writing import Demo, demo
    from rrcdata.tools.differences.agreement import Agreement
    from rrcdata.tools.differences.listing import Difference
    from rrcdata.tools.differences.ranking import Suspect
    from rrcdata.tools.filter.leaks import Leak
    from rrcdata.tools.filtering import Filtered, filter
    from rrcdata.tools.lexicon import public as lexicon
    from rrcdata.tools.lexicon.applying import Corrected
    from rrcdata.tools.lexicon.auditing import LexiconAudit
    from rrcdata.tools.lexicon.results import StrongLexicons, WordList
    from rrcdata.tools.merging import merge
    from rrcdata.tools.similarity import DuplicateGroup, Duplicates, duplicates
    from rrcdata.tools.split.splitting import Split, split
    from rrcdata.tools.spreads import Distribution
    from rrcdata.tools.summary import Summary
    from rrcdata.tools.transform.transforming import Transformed, transform
    from rrcdata.tools.weak.labelling import PseudoLabelled, pseudo_label
    from rrcdata.viewer.drawing import Shown, show

__all__ = [
    "Agreement",
    "Changed",
    "Comparison",
    "ComparisonRow",
    "Confusion",
    "Corrected",
    "Counts",
    "Cropped",
    "Dataset",
    "Demo",
    "Diff",
    "Difference",
    "DifferingPicture",
    "Distribution",
    "DuplicateGroup",
    "Duplicates",
    "Evaluation",
    "Filtered",
    "Finding",
    "Leak",
    "LexiconAudit",
    "MethodScore",
    "Packed",
    "Place",
    "PseudoLabelled",
    "Region",
    "ReleaseStatus",
    "Repaired",
    "Requirement",
    "Result",
    "RoundTrip",
    "RrcdataError",
    "Sample",
    "Score",
    "Scorer",
    "Shown",
    "Slice",
    "Split",
    "StrongLexicons",
    "SubmissionVerdict",
    "Summary",
    "Suspect",
    "Suspects",
    "Transformed",
    "Validation",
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
    "scoring.comparison": ("Comparison", "DifferingPicture", "MethodScore", "ComparisonRow"),
    "scoring.edits": ("Confusion",),
    "scoring.evaluation": ("Evaluation", "Score", "Slice", "Requirement"),
    "scoring.roundtrip": ("roundtrip", "RoundTrip"),
    "submissions.checking": ("SubmissionVerdict",),
    "submissions.packing": ("Packed",),
    "tools.crop.cropping": ("crop", "Cropped"),
    "tools.demo.writing": ("demo", "Demo"),
    "tools.differences.agreement": ("Agreement",),
    "tools.differences.listing": ("Difference",),
    "tools.differences.ranking": ("Suspect",),
    "tools.filter.leaks": ("Leak",),
    "tools.filtering": ("filter", "Filtered"),
    "tools.lexicon.applying": ("Corrected",),
    "tools.lexicon.auditing": ("LexiconAudit",),
    "tools.lexicon.results": ("StrongLexicons", "WordList"),
    "tools.merging": ("merge",),
    "tools.similarity": ("duplicates", "Duplicates", "DuplicateGroup"),
    "tools.split.splitting": ("split", "Split"),
    "tools.spreads": ("Distribution",),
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
