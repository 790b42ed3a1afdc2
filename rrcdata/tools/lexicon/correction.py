"""Replacing the misread texts of labels by their nearest lexicon entries."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, misuse, plural, refusal, unless_skipped
from rrcdata.core.holding import passed_upwards
from rrcdata.core.labels import Labels
from rrcdata.core.options import choose
from rrcdata.core.tracks import track_texts, with_kept
from rrcdata.core.transcriptions import track_answer
from rrcdata.tools.lexicon.corrector import STAYS, Corrector, TrackCorrector, Verdict, trim_of
from rrcdata.tools.lexicon.own_lexicons import Answer, spared
from rrcdata.tools.lexicon.spellings import Listed
from rrcdata.tools.lexicon.truth_words import with_whole_words
from rrcdata.tools.lexicon.word_lists import Lexicon
from rrcdata.tools.lexicon.word_rules import spotted


def correct(
    labels: Labels,
    lexicon: Lexicon,
    max_distance: int | None,
    unmatched: str,
    log: Log,
    *,
    skip_invalid: bool = False,
    bare: bool = False,
    truth: Labels | None = None,
) -> tuple[Labels, dict[str, int]]:
    """The corrected labels, and how many texts were `replaced` and how many stayed `unmatched`.

    Punctuation round a word stays, unless `bare`: word spotting wants the word alone. A `truth` with the same
    pictures plays a part only if the lexicon is its own.
    """
    drop = _drops_unmatched(unmatched, max_distance)
    tracked = track_texts(labels)
    texts = tracked.or_else(labels.regions.text)  # a video is scored by the texts of its whole tracks
    if len(texts) and not any(texts):
        raise refusal("cannot-score", cause="no prediction has a text to correct", cure="Leave the lexicon out.")
    lists = _lists_of_pictures(labels, lexicon, skip_invalid, log)
    trim = trim_of(lexicon.originals())

    def corrected_texts(given: Texts, kind: type[Corrector], true: Labels | None, answer: Answer) -> tuple[Texts, Mask]:
        named = labels.with_regions(text=given)
        better, far = _corrected(named, lists, partial(kind, trim=trim, max_distance=max_distance, bare=bare))
        if true is not None:
            better = better.replaced(spared(named, better != given, true, lexicon, answer), given)
        return better, far

    of_regions, far = corrected_texts(labels.regions.text, Corrector, truth, spotted if bare else str)
    corrected = of_regions
    if not tracked.all_null:
        whole_truth = None if truth is None else with_whole_words(truth)
        of_tracks, far_tracks = corrected_texts(tracked, TrackCorrector, whole_truth, track_answer)
        corrected = of_tracks.or_else(of_regions)
        far = np.where(tracked.present, far_tracks, far)

    changed = corrected != texts
    labels.flag_regions(log, "lexicon-applied", changed, lambda i: f"{texts[i]} became {corrected[i]}")
    fate = "dropped" if drop else "kept as it is"
    cause = f"no entry is within {plural(max_distance or 0, 'edit')}, so it was {fate}"
    labels.flag_regions(log, "lexicon-applied", far, texts.__getitem__, cause=cause)

    gone = far & drop
    of_regions = passed_upwards(labels, of_regions.replaced(gone, ""))
    labels = with_kept(labels, "track_text", corrected, tracked.present & changed)
    labels = labels.with_regions(text=of_regions)
    return labels.keep_regions(~gone), {"replaced": int(changed.sum()), "unmatched": int(far.sum())}


def _corrected(
    labels: Labels, lists: list[Listed | None], corrector: Callable[[Listed], Corrector]
) -> tuple[Texts, Mask]:
    """The regions' texts after correction, and where they are far from every entry."""
    texts = labels.regions.text
    verdicts: list[Verdict] = []
    for listed, group in _texts_by_list(labels, lists):
        if listed and listed.entries and group:
            verdicts += corrector(listed).judge(group)
        else:
            verdicts += [STAYS] * len(group)
    corrected = Texts.of([verdict.text or text for verdict, text in zip(verdicts, texts, strict=True)])
    return corrected, np.array([verdict.far for verdict in verdicts], bool)


def _drops_unmatched(unmatched: str, max_distance: int | None) -> bool:
    drop = choose(unmatched, ("keep", "drop"), "choice") == "drop"
    if drop and max_distance is None:
        raise misuse("without a maximum distance no text is too far from an entry to keep", "Give --max-distance.")
    return drop


def _lists_of_pictures(labels: Labels, lexicon: Lexicon, skip_invalid: bool, log: Log) -> list[Listed | None]:
    lists = lexicon.for_pictures(labels.pictures.id.tolist())
    lacking = np.array([listed is None for listed in lists], bool) & (labels.counts > 0)
    labels.flag_pictures(log, "no-lexicon", lacking, **unless_skipped(skip_invalid, "no-lexicon"))
    log.check()
    return lists


def _texts_by_list(labels: Labels, lists: list[Listed | None]) -> Iterator[tuple[Listed | None, list[str | None]]]:
    """Each run of pictures that share a list, with its texts. Together, those are one for each region, in order."""
    words = labels.regions.text.replaced(labels.accompanying(), None).tolist()
    for _, run in groupby(range(len(lists)), lambda picture: id(lists[picture])):
        pictures = list(run)
        yield lists[pictures[0]], words[labels.offsets[pictures[0]] : labels.offsets[pictures[-1] + 1]]
