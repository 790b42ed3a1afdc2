"""A plain name and a meaning for every metric."""

from typing import NamedTuple


class Term(NamedTuple):
    name: str
    meaning: str


_TERMS = {
    "precision": ("Precision", "The share of the detections that are right."),
    "recall": ("Recall", "The share of the words that were found."),
    "hmean": ("H-mean", "The harmonic mean of precision and recall, also called F1."),
    "ap": ("Average precision", "Precision averaged over the levels of recall, with the surest detections first."),
    "gt_care": ("Words", "The regions of the truth that count."),
    "det_care": ("Detections", "The predicted regions that count."),
    "matched": ("Matched", "The pairs of a word and a detection that count as right."),
    "located": ("Located", "The pairs that match by place, whatever their text or script."),
    "recall_sum": ("Recall credit", "The credit that the words earned, at most 1 each."),
    "precision_sum": ("Precision credit", "The credit that the detections earned, at most 1 each."),
    "mean_hmean": ("Mean H-mean", "The mean of the pictures' own H-means."),
    "hmean_sum": ("Sum of H-means", "The pictures' own H-means, added up."),
    "images": ("Pictures", "The pictures that were scored."),
    "pictures": ("Pictures", "The pictures that were scored."),
    "threshold": ("Best confidence", "The confidence at the rank where the H-mean is highest."),
    "duplicates": ("Duplicate hits", "The hits on a line that another detection has hit too."),
    "siou_sum": ("Sum of IoUs", "The intersections over union of the matches, added up."),
    "tightness": ("Tightness", "The mean intersection over union of the matches."),
    "tightness_sum": ("Sum of IoUs", "The intersections over union of the matches, added up."),
    "pq": ("Panoptic quality", "The H-mean times the tightness."),
    # Texts
    "accuracy": ("Accuracy", "The share of the crops whose answer is right."),
    "correct": ("Correct", "The crops whose answer is right."),
    "skipped": ("Skipped", "The crops whose text is too long, or has nothing of the charset."),
    "gt_words": ("Words", "The words of the truth that count."),
    "det_words": ("Predicted words", "The predicted words that count."),
    "gt_chars": ("Characters", "The characters of the truth that count."),
    "det_chars": ("Predicted characters", "The predicted characters that count."),
    "cer": ("Character error rate", "The edits that the texts need, for each character of the truth."),
    "wer": ("Word error rate", "The words to substitute, delete or insert, for each word of the truth."),
    "errors": ("Edits", "The substitutions, deletions and insertions together."),
    "substitutions": ("Substituted", "The characters or words that were read as something else."),
    "deletions": ("Missing", "The characters or words that only the truth has."),
    "insertions": ("Added", "The characters or words that only the prediction has."),
    "edit_distance_sum": ("Edits", "The characters to substitute, delete or insert, over all the texts."),
    "average_edit_distance": ("Average edit distance", "The characters to substitute, delete or insert per picture."),
    "normalized_edit_distance_sum": ("Normalised edits", "Each word's edits over its true length, added up."),
    "ned_sum": ("Normalised edits", "Each pair's edits over its longer length, plus 1 for each unpaired region."),
    "one_minus_ned": ("1 − NED", "One minus the mean normalised edit distance, so a nearly right text earns most."),
    # CLEval
    "chars_gt": ("Characters", "The characters of the truth that count."),
    "chars_det": ("Detected characters", "The characters that the detections stand for."),
    "chars_correct": ("Correct characters", "The characters of the truth that were found."),
    "chars_false": ("False characters", "The detected characters that stand for none of the truth."),
    "chars_overlapped": ("Repeated characters", "The further times that a character was found."),
    "split_words": ("Split words", "The words that match several detections."),
    "merging_detections": ("Merging detections", "The detections that match several words."),
    "split_penalty": ("Penalty for splits", "One character off recall for each further piece of a word."),
    "merge_penalty": ("Penalty for merges", "One character off precision for each further word in a detection."),
    # Masks
    "gt_pixels": ("Text pixels", "The pixels that are text in the truth."),
    "det_pixels": ("Predicted pixels", "The pixels that are text in the masks."),
    "matched_pixels": ("Matched pixels", "The pixels that are text in both."),
    "well_segmented": ("Well segmented", "The characters that were found whole and by themselves."),
    "merged": ("Merged", "The characters that are joined to another."),
    "broken": ("Broken", "The characters that are in several pieces."),
    "broken_merged": ("Broken and merged", "The characters that are both in pieces and joined to another."),
    "lost": ("Lost", "The characters of which a part was not found."),
    # Videos
    "mota": ("Tracking accuracy", "One minus the misses, false alarms and switches per word, as a mean over videos."),
    "motp": ("Tracking precision", "The mean intersection over union of the matches, as a mean over videos."),
    "idf1": ("Identity F1", "The H-mean when each true track may have one predicted track, as a mean over videos."),
    "ata": ("Average tracking accuracy", "How well whole tracks coincide in time, as a mean over videos."),
    "motan": ("Normalised tracking error", "Half the share of wrong detections plus half that of misses; 0 is best."),
    "videos": ("Videos", "The videos that were scored."),
    "misses": ("Misses", "The words without a match, once in each frame."),
    "false_positives": ("False alarms", "The detections without a match, once in each frame."),
    "id_switches": ("Identity switches", "The matches by another track than the word had last time."),
    "id_matched": ("Matched by identity", "The frames that true tracks share with their one predicted track."),
    "gt_tracks": ("Tracks", "The tracks of the truth that count."),
    "det_tracks": ("Predicted tracks", "The predicted tracks that count."),
    "mostly_tracked": ("Mostly tracked", "The tracks that are matched in at least 80% of their frames."),
    "partially_tracked": ("Partly tracked", "The tracks that are matched in 20% to under 80% of their frames."),
    "mostly_lost": ("Mostly lost", "The tracks that are matched in under 20% of their frames."),
    **{
        f"{key}_sum": (f"Sum of {key.upper()}", f"The videos' own values of {key.upper()}, added up.")
        for key in ("mota", "motp", "idf1", "ata", "motan")
    },
}
_SUMS_OF_PICTURES = {
    "recall_sum": "The pictures' own recalls, added up.",
    "precision_sum": "The pictures' own precisions, added up.",
}
_BY_CREDIT = {
    "precision": "The mean credit of the detections, where one that fits in part earns a part.",
    "recall": "The mean credit of the words, where one that is found in part earns a part.",
}
# Where a protocol means something else by a key.
_OWN_MEANINGS = {
    **dict.fromkeys(("ic13", "deteval", "wolf", "totaltext", "tedeval"), _BY_CREDIT),
    "ic03": {
        "precision": "How well each detection fits its best word, averaged per picture and then over pictures.",
        "recall": "How well each word fits its best detection, averaged per picture and then over pictures.",
        **_SUMS_OF_PICTURES,
    },
    "pixels": {
        "precision": "The share of a mask's pixels that are text, as a mean over pictures.",
        "recall": "The share of the text pixels that the mask has, as a mean over pictures.",
        **_SUMS_OF_PICTURES,
    },
    "atoms": {
        "precision": "The share of the detected atoms that are one whole character.",
        "recall": "The share of the characters that were found whole and by themselves.",
        "gt_care": "The characters of the truth that count.",
        "det_care": "The atoms of the masks, each of which should be one character.",
        "correct": "The detected atoms that are one whole character.",
        "false_positives": "The pieces of the masks that touch no character.",
    },
    "cleval": {
        "precision": "The share of the detected characters that are right, less the penalty for merges.",
        "recall": "The share of the characters that were found, less the penalty for splits.",
    },
    "bag-of-words": {
        "precision": "The share of the predicted words that their picture has.",
        "matched": "The words that both of a picture's texts have.",
    },
    "rctw": {
        "precision": "The share of the detections that hit a line, at the rank where the H-mean is highest.",
        "recall": "The hits for each line, at the rank where the H-mean is highest.",
        "matched": "The detections that hit a line, duplicates included.",
    },
}
# What a prefix or a suffix adds to the name and to the meaning.
_VARIANTS = {
    "e2e_": ("end to end", "where the text must be right too"),
    "tiou_": ("by tightness", "where a match earns its IoU, less for cutting its word or covering another"),
    "siou_": ("by IoU", "where a match earns its intersection over union"),
    "_70": ("at IoU 0.7", "where a match needs an intersection over union above 0.7"),
    "_upper": ("in upper case", "with both texts in upper case"),
    "_case_sensitive": ("with case", "where the case must be right too"),
}


def term_for(key: str, protocol: str) -> Term:
    if key in _TERMS:
        name, meaning = _TERMS[key]
        if (key, protocol) == ("gt_care", "atoms"):
            name = "Characters"
        return Term(name, _OWN_MEANINGS.get(protocol, {}).get(key, meaning))
    for affix, (in_name, in_meaning) in _VARIANTS.items():
        if affix in key:
            name, meaning = term_for(key.replace(affix, ""), protocol)
            return Term(f"{name} {in_name}", f"{meaning.removesuffix('.')}, {in_meaning}.")
    raise KeyError(key)
