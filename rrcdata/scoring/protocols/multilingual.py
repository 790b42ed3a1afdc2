"""MLT and LSVT: IoU pairing with scripts, and with texts measured by edit distance."""

import unicodedata
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Floats, Mask, marked, ratio
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.scoring.matching import has_confidences, kept_detections, one_to_one, require
from rrcdata.scoring.pairing import PairedLabels, plain_texts
from rrcdata.scoring.protocol import Counts, Protocol, Tally, of_matches
from rrcdata.scoring.protocols.iou import Pairing, Thresholds, pair_first
from rrcdata.scoring.sums import Sum, over_detections, over_words

# The MLT scripts keep file order whatever the confidences, and do not unquote texts.
_PORT = "scores from a public adaptation of the portal's script"
_NO_SCRIPT = "only the competition's report, since no official script was found"
_FULL_WIDTH = range(0xFF01, 0xFF5F)  # the wide forms of ASCII


class MltOptions(Thresholds):
    script: str | None = Field(None, description="Score this script only; words of the others become do-not-care.")


class LsvtTextOptions(Options):
    fold_width: bool | None = Field(
        None, description="Full-width letters and digits equal the usual ones, as in ReCTS. By default they do not."
    )


def _mlt(paired: PairedLabels, options: MltOptions, log: Log) -> Tally:
    cared = ~paired.truth.regions.ignore
    if options.script is not None:
        cared &= _of_script(paired.truth.regions.script, options.script)
    return pair_first(paired, cared, options).tally(ranked=has_confidences(paired, log))


def _of_script(scripts: Texts, wanted: str) -> Mask:
    chosen = scripts.or_else("").map(str.lower) == wanted.lower()
    if not chosen.any():
        present = ", ".join(sorted(filter(None, scripts.distinct()))) or "none"
        cause = f"no word of the truth has the script {wanted}"
        raise refusal("cannot-score", cause=cause, cure=f"Its scripts are: {present}.")
    return chosen


def _mlt_joint(paired: PairedLabels, options: Thresholds, log: Log) -> Tally:
    require(paired, "script", log)
    pairing = pair_first(paired, ~paired.truth.regions.ignore, options)
    correct = paired.truth.regions.script[pairing.pairs.word] == paired.found.regions.script[pairing.pairs.detection]
    return pairing.tally(correct, ranked=has_confidences(paired, log))


def _mlt_end_to_end(paired: PairedLabels, options: Thresholds, log: Log) -> Tally:
    require(paired, "text", log)
    pairing = pair_first(paired, ~paired.truth.regions.ignore, options)
    words, answers = _paired_texts(pairing)
    upper_words = words.map(str.upper)
    upper_answers = answers.map(str.upper)
    return pairing.tally(
        upper_words == upper_answers,
        ranked=has_confidences(paired, log),
        matched_case_sensitive=pairing.count(words == answers),
        ned_sum=_distance_sums(pairing, upper_words, upper_answers),
        ned_sum_case_sensitive=_distance_sums(pairing, words, answers),
    )


def _paired_texts(pairing: Pairing) -> tuple[Texts, Texts]:
    words = plain_texts(pairing.paired.truth)[pairing.pairs.word]
    answers = plain_texts(pairing.paired.found)[pairing.pairs.detection]
    return words, answers


def _distance_sums(pairing: Pairing, words: Texts, answers: Texts) -> Sum:
    """Each pair's distance over the longer length, plus 1 for each word or detection left unpaired."""
    from rapidfuzz.distance import Levenshtein

    pairs = pairing.pairs
    costs = np.array(list(map(Levenshtein.normalized_distance, words, answers)), np.float64)
    missed = pairing.cared & ~marked(pairs.word, len(pairing.cared))
    spare = pairing.kept & ~marked(pairs.detection, len(pairing.kept))
    return over_words(missed) + over_detections(spare) + over_words(costs, pairs.word)


def _with_distance(counts: Counts, suffix: str = "") -> dict[str, Floats]:
    terms = counts["gt_care"] + counts["det_care"] - counts["located"]
    return of_matches(counts, suffix) | {"one_minus_ned" + suffix: ratio(terms - counts["ned_sum" + suffix], terms)}


def _pair_best(paired: PairedLabels, *thresholds: float) -> list[Pairing]:
    """LSVT's pairing, at each threshold: by descending IoU."""
    overlaps = paired.overlaps(0.5, *thresholds)
    cared = ~paired.truth.regions.ignore
    kept = kept_detections(overlaps, cared, overlaps.precision > 0.5)
    live: Mask = cared[overlaps.word] & kept[overlaps.detection]
    pairings = []
    for threshold in thresholds:
        fit = overlaps.where(live & (overlaps.iou > threshold))
        # Rounded, so that equal overlaps tie by file order and not by the last bit of an area.
        best_first = one_to_one(fit, -fit.iou.round(12))
        pairings.append(Pairing(paired, cared, kept, overlaps, best_first))
    return pairings


def _lsvt(paired: PairedLabels, options: Options, log: Log) -> Tally:
    loose, tight = _pair_best(paired, 0.5, 0.7)
    return loose.tally(matched_70=tight.count())


def _lsvt_end_to_end(paired: PairedLabels, options: LsvtTextOptions, log: Log) -> Tally:
    require(paired, "text", log)
    (pairing,) = _pair_best(paired, 0.5)
    words, answers = _paired_texts(pairing)
    words = fold(words, width=bool(options.fold_width))
    answers = fold(answers, width=bool(options.fold_width))
    if options.fold_width is None and _is_rects(paired.truth):
        _warn_of_full_width(pairing, words, answers, log)
    return pairing.tally(words == answers, ned_sum=_distance_sums(pairing, words, answers))


def _is_rects(truth: Labels) -> bool:
    """Its pictures' names still show it once the labels are in another format."""
    return truth.format == "rects" or bool(truth.pictures.id.contains("_ReCTS_").any())


def _warn_of_full_width(pairing: Pairing, words: Texts, answers: Texts, log: Log) -> None:
    """The truth's format and names decide no score, since a copy may have others."""
    is_wide = (fold(words, width=True) != words) | (fold(answers, width=True) != answers)
    wrong = np.zeros(len(pairing.kept), bool)
    wrong[pairing.pairs.detection] = is_wide & (words != answers)
    cause = "compared with full-width letters or digits as they stand, while ReCTS takes them for the usual ones"
    cure = "For ReCTS's figure, use lsvt-e2e:fold_width=true."
    pairing.paired.found.flag_regions(log, "assumed-reading", wrong, cause=cause, cure=cure, severity="warning")


def fold(texts: Iterable[str], *, width: bool = False) -> Texts:
    """Texts without case, blanks, punctuation or symbols, and in simplified characters.

    With `width`, full-width letters and digits become the usual ones.
    """
    import opencc

    texts = [text.casefold() for text in texts]
    simplify = opencc.OpenCC("t2s").convert
    table: dict[int, str | None] = {}
    # One character at a time: OpenCC's phrase rules would fold the same character differently in two texts.
    for character in set("".join(texts)):
        if character.isspace() or unicodedata.category(character)[0] in "PSZ":
            table[ord(character)] = None
        elif unicodedata.category(character) == "Lo":
            table[ord(character)] = simplify(character)
        elif width and ord(character) in _FULL_WIDTH:
            table[ord(character)] = unicodedata.normalize("NFKC", character)
    return Texts.of([text.translate(table) for text in texts])


MLT = Protocol(
    name="mlt",
    summary="MLT detection: as iou, but not sorted by confidence; it can score one script alone",
    verified=_PORT,
    options=MltOptions,
    score=_mlt,
    in_any_unit=True,
    ratios=of_matches,
)
MLT_JOINT = Protocol(
    name="mlt-joint",
    summary="MLT detection in which each word's script, such as Latin, must be right too",
    verified=_PORT,
    options=Thresholds,
    score=_mlt_joint,
    in_any_unit=True,
    ratios=of_matches,
)
MLT_END_TO_END = replace(
    MLT_JOINT,
    name="mlt-e2e",
    summary="MLT end to end: the right text, and 1 - normalised edit distance, each without and with case",
    score=_mlt_end_to_end,
    reads_texts=lambda options: True,
    ignores_case=lambda options: True,
    ratios=lambda counts: _with_distance(counts) | _with_distance(counts, "_case_sensitive"),
)
LSVT = Protocol(
    name="lsvt",
    summary="LSVT, ArT and ReCTS detection: the largest overlaps match first, at an IoU over 0.5 and over 0.7",
    verified=_NO_SCRIPT,
    options=Options,
    score=_lsvt,
    in_any_unit=True,
    ratios=lambda counts: of_matches(counts) | of_matches(counts, "_70"),
)
LSVT_END_TO_END = Protocol(
    name="lsvt-e2e",
    summary="LSVT, ArT and ReCTS end to end, also by edit distance; ignores case and punctuation, simplifies Chinese",
    verified=_NO_SCRIPT,
    options=LsvtTextOptions,
    score=_lsvt_end_to_end,
    reads_texts=lambda options: True,
    ignores_case=lambda options: True,
    in_any_unit=True,
    lost=lambda figures: figures["ned_sum"],
    ratios=_with_distance,
    ranking="one_minus_ned",
)
