"""`Scorer`: it keeps the rows that it is given, and `evaluate` scores them. So the two cannot disagree."""

from collections.abc import Iterable, Sequence
from copy import copy, deepcopy
from typing import Any, Self, Unpack

from rrcdata.api.evaluating import evaluate
from rrcdata.api.measuring import (
    Measure,
    ScoringKeywords,
    given_conditions,
    measures_of,
    optional_lexicon,
    reading_keywords,
)
from rrcdata.api.updates import Batch, Reader, Update, load_update, without_repeats
from rrcdata.core.boundary import guarded, public
from rrcdata.core.findings import Finding, Log, RrcdataError, UsageError, misuse, plural, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.options import as_list, signature
from rrcdata.core.pile import Pile
from rrcdata.formats.registry import resolve
from rrcdata.pipeline.dataset import wrap
from rrcdata.pipeline.options import ReadOptions
from rrcdata.scoring.conditions import Conditions
from rrcdata.scoring.evaluation import Evaluation
from rrcdata.tools.lexicon.results import LexiconInput
from rrcdata.tools.lexicon.word_lists import Lexicon


class Scorer:
    """Gathers a score a few pictures at a time, as a training loop has them.

    `len(scorer)` is the number of pictures so far. Scorers can be pickled, and those that were built with the same
    arguments add up with `+` or `sum`, so that workers can share an evaluation.

    Each picture needs an id of its own. One that comes again with the same labels and predictions counts once, and any
    other repeat is refused.

    Args:
        protocol: The rules to score by, as in `evaluate()`. Those that score files of masks are refused.
        lexicon: The words to correct the predicted texts with, as in `evaluate()`.
        by: The slices to score as well, as in `evaluate()`.
        require: The conditions that the score must meet, as in `evaluate()`.
        keep_first: Lets a picture come again with other predictions. The first ones then count.

    Example:
        >>> truth = rrcdata.read("gt")
        >>> found = rrcdata.read("pred")
        >>> scorer = rrcdata.Scorer("iou")
        >>> for sample in truth:
        ...     scorer.update(sample, found[sample.id])
        >>> round(scorer.compute().metrics["hmean"], 3)
        0.774
    """

    @public
    def __init__(
        self,
        protocol: str | Sequence[str],
        *,
        gt_format: str | None = None,
        pred_format: str | None = None,
        lexicon: LexiconInput | None = None,
        by: str | Sequence[str] | None = None,
        require: str | Sequence[str] | None = None,
        keep_first: bool = False,
        strict: bool = False,
        **shared: Unpack[ScoringKeywords],
    ) -> None:
        options = ReadOptions.of(reading_keywords(shared))
        asked: dict[str, Any] = {"by": as_list(by), "require": as_list(require), "strict": strict}
        words = optional_lexicon(lexicon, options)
        measures = _measures(protocol, given_conditions(shared), words)
        for named in filter(None, (gt_format, pred_format)):
            resolve(named)

        self._reader = Reader(
            options=measures[0].conditions.applied_to(options),
            gt_format=gt_format,
            pred_format=pred_format,
            of_videos=any(each.protocol.unit == "video" for each in measures),
            keep_first=keep_first,
            needs_heights="height" in map(str.lower, asked["by"]),
        )
        self._keywords: dict[str, Any] = deepcopy({"protocol": protocol, **asked, **shared})
        self._keywords["lexicon"] = words
        self._titles = ", ".join(each.title for each in measures)
        self._terms = {  # what two scorers must share to be added
            "protocols": [each.conditions.added_to(signature(each.protocol.name, each.options)) for each in measures],
            "image_size": options.image_size,
            "keep_first": keep_first,
            **asked,
        }
        self._tried: set[object] = set()
        self.reset()
        self._try_out(Update(Labels.empty(), Labels.empty()))

    def reset(self) -> None:
        """Forget all the pictures, as between two epochs.

        Example:
            >>> scorer = rrcdata.Scorer("iou")
            >>> scorer.update("gt", "pred")
            >>> scorer.reset()
            >>> len(scorer)
            0
        """
        self._truth = Pile()
        self._found = Pile()
        self._log = Log()

    def update(self, truth: Batch, predictions: Batch) -> None:
        """Add some pictures. If the update is refused, the scorer stays as it was.

        Args:
            truth: The true labels of these pictures.
            predictions: What was found in them. These pair by id with the truth of this update alone, and the words of
                a picture without predictions count as missed.

        Example:
            >>> word = rrcdata.Region.from_box(10, 20, 110, 60, "OPEN")
            >>> scorer = rrcdata.Scorer("e2e")
            >>> scorer.update(rrcdata.Sample("door", [word]), rrcdata.Sample("door", [word]))
            >>> scorer
            <Scorer: e2e, 1 picture>
        """
        log = Log()
        with guarded():
            update = load_update(truth, predictions, self._reader, log)
            traits = update.traits()
            if traits not in self._tried:
                self._try_out(update.in_clear_units())
                self._tried.add(traits)
            self._add(update, log)

    def compute(self) -> Evaluation:
        """Score all the pictures so far. More may be added afterwards, but each call does all the matching anew.

        Returns:
            The `Evaluation` that `evaluate()` gives for the same pictures.

        Example:
            >>> scorer = rrcdata.Scorer("e2e")
            >>> scorer.update("gt", "pred")
            >>> scorer.compute().metrics == rrcdata.evaluate("gt", "pred", protocol="e2e").metrics
            True
        """
        if not len(self):
            raise refusal("cannot-score", cause="the scorer has no pictures", cure="Call update() first.")
        whole = Update(self._truth.whole().in_natural_order(), self._found.whole().in_natural_order())
        return self._evaluate(whole, self._log.findings)

    def _add(self, update: Update, log: Log) -> None:
        new = without_repeats(update, self._truth, self._found, log, keep_first=self._reader.keep_first)
        self._truth.add(new.truth)
        self._found.add(new.found)
        self._log.extend(log.findings)

    def _evaluate(self, update: Update, findings: Iterable[Finding] = (), **changed: Any) -> Evaluation:
        return evaluate(wrap(update.truth, findings), wrap(update.found), **self._keywords | changed)

    def _try_out(self, update: Update) -> None:
        """Refuses the faults of single pictures. Others, such as a truth without words, may end with later pictures."""
        try:
            self._evaluate(update, strict=False)
        except UsageError:
            raise
        except RrcdataError as error:
            if lasting := list(filter(_is_fault_of_picture, error.findings)):
                raise RrcdataError(lasting) from None

    def __len__(self) -> int:
        """The number of pictures so far."""
        return len(self._truth)

    def __bool__(self) -> bool:
        """`if scorer:` asks whether there is one, and must hold before the first update too."""
        return True

    def __add__(self, other: "Scorer") -> Self:
        """A new scorer with the pictures of both."""
        if not isinstance(other, Scorer):
            return NotImplemented
        for name, ours in self._terms.items():
            if ours != other._terms[name]:
                cause = f"the two scorers differ in {name}: {ours} and {other._terms[name]}"
                raise misuse(cause, "Build them with the same arguments. One scorer can take a list of protocols.")
        both = copy(self)
        both._add(Update(other._truth.whole(), other._found.whole()), Log())
        both._log.extend(other._log.findings)
        return both

    def __radd__(self, other: int) -> Self:
        """`sum` starts from 0."""
        return copy(self) if isinstance(other, int) and other == 0 else NotImplemented

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), _truth=copy(self._truth), _found=copy(self._found), _log=Log())
        other._log.extend(self._log.findings)
        return other

    def __repr__(self) -> str:
        return f"<Scorer: {self._titles}, {plural(len(self), 'picture')}>"


def _measures(protocol: str | Sequence[str], given: Conditions, words: Lexicon | None) -> list[Measure]:
    measures = measures_of(protocol, given, has_lexicon=words is not None)
    if of_masks := [each.protocol.name for each in measures if each.protocol.kind == "pixels"]:
        raise misuse(f"{of_masks[0]} scores files of masks, which a Scorer does not keep", "Use evaluate.")
    return [each.under_lexicons([words])[0] for each in measures]


def _is_fault_of_picture(finding: Finding) -> bool:
    return finding.severity == "error" and any(place.image is not None for place in finding.places)
