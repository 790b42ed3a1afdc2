"""Every finding code, with its usual severity, cause and cure. docs/findings.md is generated from this table."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info"]


class Code(NamedTuple):
    severity: Severity
    unit: str  # what `count` counts; empty where the finding is about the whole
    cause: str
    cure: str


_HOLDS_ALL = "Keep a Parquet copy, which holds everything."

# fmt: off
GENERAL = {
    "usage": Code("error", "", "the command, a name or an option is wrong", "See --help."),
    "missing-extra": Code("error", "", "an optional library is not installed", "Install the extra that is named."),
    "system": Code("error", "", "the system refused a read or a write",
        "Check the path, its permissions and the free space."),
    "limit": Code("error", "", "the input is past a limit",
        "If the file is genuine, divide it into smaller ones. The limits are in docs/limits.md."),
}

READING = {
    "no-source": Code("error", "", "no such file or folder", "Check the path."),
    "empty-source": Code("error", "", "the source holds no labels",
        "Name the label file, or the folder or zip that holds the label files."),
    "unrecognised": Code("error", "", "the format was not recognised",
        "Name it with --from to see what is wrong with each line (`rrcdata formats` lists the names). "
        "If the files are not UTF-8, add --encoding."),
    "ambiguous-format": Code("error", "", "the source can be read in two ways", "Choose one with --from."),
    "bad-archive": Code("error", "", "the zip is damaged", "Download or create it again."),
    "bad-encoding": Code("error", "file", "the bytes are not UTF-8",
        "Name the encoding with --encoding (such as gbk, utf-16 or cp1252), or save the file as UTF-8."),
    "bad-file": Code("error", "file", "the file does not have the structure of its format",
        "Correct it at the place named, or export it again."),
    "bad-line": Code("error", "line", "the line cannot be read",
        "Correct it, or convert with --skip-invalid to leave it out."),
    "bad-record": Code("error", "record", "the record cannot be read",
        "Correct it, or convert with --skip-invalid to leave it out."),
    "bad-number": Code("error", "region", "a coordinate or confidence is not a usable number",
        "Correct it, or leave the region out with --skip-invalid."),
    "repeated-id": Code("error", "picture", "labelled more than once",
        "Remove or rename one of the two, read the files one at a time, or keep the first with --skip-invalid."),
    "newer-schema": Code("error", "", "the Parquet file has a schema version that this release cannot read",
        "Upgrade rrcdata."),
    "passed-over": Code("warning", "file", "passed over, since it holds no labels of this format",
        "If it should hold labels, read it alone to see what is wrong."),
    "title-line": Code("warning", "line", "taken as a title or comment and passed over",
        "Remove it if another program will read this file."),
    "fields-inferred": Code("info", "", "a column was taken as confidences or scripts",
        "If it is text, add the option fields=text to the format's name."),
    "separator-space": Code("info", "line", "the space before the text was taken as part of the separator",
        "The portal would keep that space; `rrcdata submission pack` removes it."),
    "line-ending": Code("info", "line", "every line ends in the same separator or blank, which was dropped",
        "If it belongs to the texts, add the option fields=text to the format's name."),
    "maybe-outline": Code("warning", "line", "the numbers after the eighth were read as text, but would fit as points",
        "If they are points, use --from polygons. --from ic15:fields=text confirms the text."),
    "inverted-box": Code("warning", "line", "the right is less than the left, or the bottom less than the top",
        "The numbers must be left, top, right, bottom. If they are x, y, width, height, convert them."),
    "no-tab": Code("warning", "line", "spaces stand where the tab belongs, so PaddleOCR would skip the line",
        "Put a tab between the path and the list; converting to paddle does."),
    "extra-column": Code("warning", "line", "the label has a tab in it, and all that follows was read as text",
        "If that is another column, remove it. PaddleOCR would cut the label at the tab."),
    "padded-mark": Code("warning", "region", "### has blanks around it, so it is a word and not a do-not-care mark",
        "`rrcdata repair` turns it into the mark."),
    "marks-disagree": Code("warning", "region", "the illegibility flag and the text ### disagree",
        "Either mark makes the region do-not-care. Correct the one that is wrong."),
    "unsupported-shape": Code("warning", "region", "the shape is not a single outline",
        "Label it as one polygon or box."),
    "numbered-pictures": Code("warning", "", "a COCO result list names its pictures only by number",
        "Name the dataset that it was made for, as in --from coco:images=TRUTH.json."),
    "unknown-picture": Code("error", "picture", "not in the ground truth",
        "Rename or remove it, or check that this is the right ground truth."),
    "same-stem": Code("info", "picture", "the id keeps the whole file name, since another picture has the same stem",
        "Rename one picture to get plain ids."),
}

PICTURES = {
    "no-size": Code("error", "picture", "the size is needed and not known",
        "Name the pictures' folder with --images DIR, or give one size for all with --image-size 1280x720."),
    "missing-picture": Code("error", "picture", "no picture file was found",
        "Name the folder that holds it with --images, or remove its labels."),
    "ambiguous-picture": Code("warning", "picture", "several picture files fit, so none was taken",
        "Point --images at the one folder that belongs to these labels."),
    "corrupt-picture": Code("error", "picture", "the picture file cannot be decoded", "Replace the file."),
    "size-mismatch": Code("warning", "picture", "the size in the labels is not the picture's",
        "If the picture was resized after labelling, use the original or scale the labels."),
    "exif-rotation": Code("warning", "picture", "EXIF rotation turns the picture, and loaders differ in applying it",
        "`rrcdata validate --images` says which frame the labels fit. Save the picture in that frame without the tag."),
}

WRITING = {
    "destination-exists": Code("error", "", "the destination exists", "Choose another, or replace it with --force."),
    "destination-is-source": Code("error", "", "writing here would change the source", "Choose another destination."),
    "unsafe-path": Code("error", "", "the name is no safe relative path", "Rename the picture or the zip entry."),
    "name-clash": Code("error", "picture", "two pictures would be written under one name", "Rename one of them."),
    "case-clash": Code("warning", "file", "the name differs from another only in letter case",
        "Rename one before copying the output to Windows or macOS."),
    "stale-files": Code("warning", "file", "left in the destination from before, and would be read with the new labels",
        "Delete them, or write to an empty folder."),
    "wrong-kind": Code("error", "", "the format holds another kind of dataset",
        "Cut scenes into words with `rrcdata crop`; keep weak labels in lsvt or parquet."),
    "assumed-name": Code("info", "picture", "the file name is not known, so it is the id plus .jpg",
        "Give --images to use the real names."),
    "lost-pictures": Code("warning", "picture", "left out, since the format cannot hold them", _HOLDS_ALL),
    "lost-regions": Code("warning", "region", "left out, since the format cannot hold them", _HOLDS_ALL),
    "lost-dont-care": Code("warning", "region", "do-not-care, which the format cannot mark, so left out",
        "A trainer will see these areas as background. Score against the original labels."),
    "lost-shape": Code("warning", "region", "the outline was replaced by a simpler shape",
        "polygons, lsvt, coco and parquet keep any outline."),
    "lost-precision": Code("warning", "region", "coordinates were rounded to whole pixels", _HOLDS_ALL),
    "lost-text": Code("warning", "region", "the text was dropped or changed", _HOLDS_ALL),
    "lost-confidence": Code("warning", "region", "the confidence was dropped", _HOLDS_ALL),
    "lost-script": Code("warning", "region", "the script was dropped", _HOLDS_ALL),
    "lost-level": Code("warning", "region", "the level (line, word or character) was dropped", _HOLDS_ALL),
    "lost-parent": Code("warning", "region", "the link to the enclosing region was dropped", _HOLDS_ALL),
    "lost-split": Code("warning", "picture", "the split was dropped",
        "Write each split by itself with `rrcdata filter --split`."),
    "lost-extra": Code("warning", "record", "fields that only the source format knows were dropped", _HOLDS_ALL),
    "lost-size": Code("info", "picture", "the format does not store the size", "--images finds it again."),
    "lost-file-name": Code("info", "picture", "the format does not store the file name", "--images finds it again."),
    "lost-id": Code("info", "picture", "the id changes, since the format names pictures in its own way", _HOLDS_ALL),
    "filled-in": Code("warning", "record", "the format needs a value that is not known, so a neutral one was written",
        "Supply the value, or choose a format that can leave it out."),
}

SCORING = {
    "cannot-score": Code("error", "", "the protocol cannot score these labels",
        "`rrcdata protocols` lists the others."),
    "no-predictions": Code("warning", "picture", "without predictions, so all its words count as missed",
        "An empty result file says the same without this warning."),
    "no-answer": Code("warning", "word", "without an answer, which counts as the empty text",
        "Accuracy here is over all words. The portal divides by the submitted lines, so it would show more."),
    "not-scored": Code("warning", "picture", "left out of the score", "Label it to have it scored."),
    "some-confidences": Code("warning", "region", "without a confidence, so none are sorted and there is no AP",
        "Give every prediction a confidence."),
    "no-transcription": Code("warning", "region", "without a text, which counts as the empty one",
        "Transcribe it, or in the truth mark it as do-not-care."),
    "bounding-rectangles": Code("warning", "region", "scored by its bounding rectangle, as the protocol knows no other",
        "The protocol iou scores any shape."),
    "dont-care-counted": Code("warning", "region", "do-not-care, which this protocol lacks, so scored as a word",
        "Remove such regions with `rrcdata filter --drop-dont-care`, or use a protocol that honours them."),
    "crossing-matched": Code("warning", "region", "self-intersects and was matched all the same",
        "The script takes its area with the lobes cancelling, which inflates the overlap. `rrcdata repair` untangles."),
    "portal-differs": Code("warning", "line", "a blank beside the text was dropped here, but the portal keeps it and "
        "would count the word wrong", "`rrcdata submission pack` removes it."),
    "changed": Code("error", "record", "changed in the round trip", "Use a format that holds it; parquet holds all."),
}

LABELS = {
    "too-few-points": Code("error", "region", "the outline has fewer than three points",
        "Label it again; `rrcdata repair` drops it."),
    "zero-area": Code("warning", "region", "the outline has zero area", "Label it again; `rrcdata repair` drops it."),
    "placeholder": Code("warning", "region", "the coordinates are placeholders, such as all -1 or all 0",
        "Label it; `rrcdata repair` drops it."),
    "z-order": Code("warning", "region", "the corners are in Z order, so the outline self-intersects",
        "Swap the last two corners; `rrcdata repair` does."),
    "counter-clockwise": Code("warning", "region", "the points run counter-clockwise",
        "Keep the first point and reverse the rest; `rrcdata repair` does."),
    "outside-picture": Code("warning", "region", "partly outside the picture", "`rrcdata repair` clips it."),
    "duplicate-region": Code("warning", "region", "the points are identical to an earlier region's",
        "Remove one; `rrcdata repair` keeps the first."),
    "empty-text": Code("warning", "region", "the text is empty", "Transcribe it, or mark it as do-not-care."),
    "blank-ends": Code("warning", "region", "the text begins or ends with a blank", "`rrcdata repair` trims it."),
    "control-character": Code("warning", "region", "the text holds a control character or a byte-order mark",
        "Remove it from the text."),
    "mis-decoded": Code("warning", "region", "the text looks mis-decoded",
        "Read the original file with the right --encoding. If this file is the original, retype the text."),
    "all-dont-care": Code("warning", "", "every region is do-not-care (###), so a trainer has nothing to learn from",
        "If the texts are merely missing, leave the ### out: lines of points alone are valid labels."),
    "outside-charset": Code("warning", "region", "the text has characters outside the charset",
        "Extend the charset (`rrcdata lexicon charset` builds one), or drop these with `rrcdata filter`."),
    "too-long": Code("warning", "region", "the text is longer than --max-length",
        "Raise the trainer's limit, or drop these with `rrcdata filter --max-length`."),
    "unlabelled-picture": Code("warning", "picture", "a picture without labels",
        "Label it, give it an empty label file if it has no text, or move it away."),
    "repaired": Code("info", "region", "mended", ""),
    "self-crossing": Code("warning", "region", "the outline self-intersects",
        "Put the points in order round the text; `rrcdata repair` untangles it."),
}

_PACK = "`rrcdata submission pack` mends this."

SUBMISSIONS = {
    "wrong-container": Code("error", "", "the portal wants a zip of result files", _PACK),
    "zipped-folder": Code("error", "", "the results are in a folder inside the zip",
        f"Zip the files themselves, so that they are at the top level. {_PACK}"),
    "stray-entry": Code("error", "entry", "not a result file, and the portal allows nothing else", _PACK),
    "wrong-name": Code("error", "entry", "the name is not the one that the portal wants", _PACK),
    "odd-name": Code("warning", "entry", "the name passes, but is not the usual one", "Check that it is meant."),
    "shadowed": Code("warning", "entry", "a later entry for the same picture silently replaces this one",
        "Remove the backup or the second copy."),
    "rejected-line": Code("error", "line", "the portal's pattern rejects the line", _PACK),
    "rejected-record": Code("error", "record", "the portal rejects the record", _PACK),
    "unverified-rule": Code("warning", "record", "against a rule that could not be checked on the portal's script",
        _PACK),
    "older-script": Code("warning", "record", "the portal's older, Python 2 script rejects this", _PACK),
    "confidence-range": Code("warning", "region", "the confidence is above 1",
        f"It passes only by an accident of the pattern, and may rank wrongly. {_PACK}"),
    "confidence-as-text": Code("warning", "line", "the text starts with what looks like a confidence, so it is wrong",
        "Remove the confidences, or submit with confidences on and check with :confidences=true."),
    "text-blanks": Code("warning", "line", "a space before or after the text is kept, and makes the word wrong", _PACK),
    "huge-coordinate": Code("warning", "line", "a coordinate does not fit the script's 32-bit integers", _PACK),
    "packed": Code("info", "record", "changed to suit the portal", ""),
}

TOOLS = {
    "no-words": Code("error", "", "no word passes the lexicon's rule",
        "For scripts other than Latin and Greek, use --rule any-script; for short words, --min-length."),
    "not-words": Code("info", "text", "not a word by the rule, so not in the lexicon", ""),
    "lexicon-size": Code("warning", "picture", "the strong lexicon does not have the size asked for",
        "Change --size, or give more words with --pool."),
    "no-lexicon": Code("warning", "picture", "there is no lexicon for it, so its texts stay as they are",
        "Check that the lexicons belong to these pictures."),
    "lexicon-applied": Code("info", "prediction", "the text was replaced by its nearest entry", ""),
    "test-answers": Code("warning", "word", "an answer of this truth that the official list lacks",
        "Scores with this list are not comparable with those on the official one."),
    "inexact-split": Code("warning", "", "whole groups do not add up to the sizes asked for",
        "Accept the nearest sizes, or choose smaller groups."),
    "ungrouped": Code("warning", "picture", "the id does not match --group, so it is a group of its own",
        "Check the pattern."),
    "unlisted": Code("warning", "picture", "in none of the lists, so left out", "Add it to a list to keep it."),
    "mixed-roles": Code("warning", "", "truth and results were merged; the result has the first source's role",
        "Set the role with the option role=truth or role=results."),
    "filtered": Code("info", "region", "did not pass the filter", ""),
    "nothing-left": Code("warning", "", "nothing passed the filter", "`rrcdata info` shows what the source holds."),
    "duplicate-picture": Code("warning", "group", "the pictures are alike", "Keep one of each group."),
    "no-font": Code("warning", "region", "no font here has all its characters, so code points were drawn",
        "Name a font with --font, or write a .html gallery, which uses the browser's fonts."),
    "not-cropped": Code("warning", "region", "not cropped", "`rrcdata validate` lists such regions."),
}
# fmt: on

GROUPS = {
    "General": GENERAL,
    "Reading": READING,
    "Pictures": PICTURES,
    "Writing and losses": WRITING,
    "Labels": LABELS,
    "Scoring": SCORING,
    "Submissions": SUBMISSIONS,
    "Lexicons, splits, crops and drawings": TOOLS,
}
CODES = {name: code for group in GROUPS.values() for name, code in group.items()}
