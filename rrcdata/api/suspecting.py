"""`suspects`: the labels that are most likely to be wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Unpack

from rrcdata.api.comparing import Methods
from rrcdata.api.naming import named_methods
from rrcdata.core.boundary import Count, public
from rrcdata.core.findings import Log, Result, naming_flag
from rrcdata.core.labels import Labels
from rrcdata.files.source import StrPath
from rrcdata.pipeline.options import ReadingKeywords, ReadOptions
from rrcdata.pipeline.results import Input
from rrcdata.scoring.loading import checked_predictions, load_sides
from rrcdata.scoring.mismatches import Side, flag_other_units, with_given_sizes
from rrcdata.scoring.pairing import PairedLabels, line_up
from rrcdata.tools.differences.copies import without_copies
from rrcdata.tools.differences.ranking import Ranking, Suspect
from rrcdata.tools.differences.tables import check_name, write_list
from rrcdata.tools.differences.witnesses import Witness, hear, judged_labels


@dataclass(frozen=True, kw_only=True)
class Suspects(Result):
    """What `suspects()` found.

    Attributes:
        images: The number of pictures that were judged.
        regions: The number of labels that were judged. Do-not-care regions are not among them.
        methods: The names of the methods, without any that only repeats another.
        kinds: The number of suspects of each kind, even where `top` has cut the list short.
        destination: The CSV file that was written, or `None`.
        suspects: The suspects, the likeliest first.

    Example:
        >>> result = rrcdata.suspects("gt", "pred", "pred_b")
        >>> result.methods, result.kinds
        (('pred', 'pred_b'), {'text': 2, 'outline': 2, 'unlabelled': 1})
    """

    images: int
    regions: int
    methods: tuple[str, ...]
    kinds: dict[str, int]
    destination: str | None
    suspects: tuple[Suspect, ...]


@public
def suspects(
    truth: Input,
    *predictions: Methods,
    top: Count | None = None,
    output: StrPath | None = None,
    gt_format: str | None = None,
    pred_format: str | Sequence[str] | None = None,
    strict: bool = False,
    force: bool = False,
    **reading: Unpack[ReadingKeywords],
) -> Suspects:
    """Find the labels that are most likely to be wrong, because methods agree with each other against them.

    Nothing is changed. Use methods that were not trained on these labels, since a model learns their errors too.

    Args:
        truth: The labels to judge.
        *predictions: One method or several, given as to `compare()`.
        top: Lists only so many of the likeliest suspects.
        output: A `.csv` file to write that list to.

    Returns:
        A `Suspects`.

    Example:
        >>> for suspect in rrcdata.suspects("gt", "pred", "pred_b", top=2).suspects:
        ...     print(suspect.image, suspect.kind, suspect.label, suspect.proposed)
        img_1 outline OPEN None
        img_1 unlabelled None III
    """
    check_name(output)
    methods = named_methods(predictions)
    sides = methods.sides((truth, gt_format), pred_format)
    options = ReadOptions.of(reading)
    log = Log()
    read, labels, judged, witnesses = hearing_of(sides, list(methods.sources), options, log)
    log.check(strict=strict)
    ranking = Ranking.of(judged, witnesses)
    listed = ranking.suspects(labels, top)
    if output is not None:
        write_list(output, Suspect, listed, read, log, force=force)
    return Suspects(
        findings=log.findings,
        images=len(judged.pictures),
        regions=int((~judged.regions.ignore).sum()),
        methods=tuple(witness.name for witness in witnesses),
        kinds=ranking.counts(),
        destination=None if output is None else str(output),
        suspects=listed,
    )


class Hearing(NamedTuple):
    read: list[Labels]  # every side
    labels: Labels  # those of the truth that are judged, as they stand in the file
    judged: Labels  # the same, as they are compared
    witnesses: list[Witness]


def hearing_of(sides: Sequence[Side], names: Sequence[str], options: ReadOptions, log: Log) -> Hearing:
    """The first side is the truth, and the others are the methods with these names."""
    read = load_sides(sides, options, log, of_masks=False)
    methods = dict(zip(names, _lined_up(read, sides[0], options, log), strict=True))
    labels = next(iter(methods.values())).truth
    judged = judged_labels(labels)
    heard = [hear(name, judged, paired) for name, paired in methods.items()]
    sources: list[object] = [source for source, _ in sides[1:]]
    witnesses = without_copies(heard, [paired.found for paired in methods.values()], sources, log)
    _tell_of(witnesses, judged, log)
    return Hearing(read, labels, judged, witnesses)


def _lined_up(read: list[Labels], side: Side, options: ReadOptions, log: Log) -> list[PairedLabels]:
    """With the checks of `evaluate`, since results that do not belong to the truth would accuse every label."""
    truth, *methods = read
    methods = checked_predictions(truth, methods, side, log, of_scenes=bool((truth.pictures.kind == "scene").any()))
    truth = with_given_sizes(truth, methods, options)
    logs = [Log() for _ in methods]
    with naming_flag("--pred-from"):
        lined_up = [line_up(truth, found, own) for found, own in zip(methods, logs, strict=True)]
    log.extend(dict.fromkeys(finding for own in logs for finding in own.findings))  # the truth's come with each
    for paired in lined_up:
        flag_other_units(paired.truth, paired.found, log)
    log.check()
    return lined_up


def _tell_of(witnesses: list[Witness], truth: Labels, log: Log) -> None:
    """What each method has no say in. If none has a say in anything, an empty list would look like a clean result."""
    for witness in witnesses:
        cause = f"{witness.name} has no result for it, and so no say in its labels"
        truth.flag_pictures(log, "not-predicted", ~witness.answered, cause=cause, cure="")
        if witness.habits.sure:
            ignored = " and ".join(habit.name for habit in witness.habits.sure)
            cause = f"{witness.name} differs from the labels in {ignored} throughout, so it has no say in that"
            log.add("not-compared", cause=cause, cure="", severity="info")
    if (~truth.regions.ignore).any() and not any(map(_has_a_say, witnesses)):
        cause = "the predictions have no text or outline that can be held against any label"
        cure = "Check that they are for these pictures, and that they have texts if the labels are of crops."
        log.add("not-compared", cause=cause, cure=cure)


def _has_a_say(witness: Witness) -> bool:
    return bool(witness.text.present.any() or len(witness.strays.regions) or (witness.fit >= 0).any())
