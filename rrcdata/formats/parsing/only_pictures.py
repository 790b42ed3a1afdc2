"""Whether a source holds only pictures. Any file beside them that is not known to be harmless may be their labels."""

import re

from rrcdata.core.ids import PICTURE_SUFFIX, base_name, id_of, is_picture, stem
from rrcdata.core.sampling import spread_sample
from rrcdata.files.masks import has_flat_text, read_mask
from rrcdata.files.pictures import BadPicture, job_of
from rrcdata.files.source import Source
from rrcdata.formats.parsing.label_files import label_files
from rrcdata.formats.parsing.preview import FilePreview

# What comes with a download, or is left by a file manager.
_CHECKSUMS = r"(?:(?:md5|sha[0-9]*)(?:sums?)?|checksums?)(?:\.txt)?"
_CLUTTER = re.compile(
    rf"{_CHECKSUMS}|(?:read[-_ ]?me|licen[cs]e|copying|copyright|notice|terms)(?:\.txt|\.html?)?"
    r"|licen[cs]e-[a-z]+|(?:eh)?thumbs\.db|desktop\.ini|Icon\r|.*(?::Zone\.Identifier|\.md5|\.sha[0-9]+|\.url)",
    re.IGNORECASE,
)
_DOCUMENTS = (".md", ".rst", ".pdf", ".rtf", ".doc", ".docx", ".bib", ".cff")
_ABOUT_LABELS = re.compile(r"(?<![a-z])gts?(?![a-z])|label|annot|truth|transcri", re.IGNORECASE)
# How the portal names its crops. Nothing else tells a crop from a small scene.
_CROP_NAME = re.compile(r"word_[0-9]+|gt_[0-9]+_[0-9]+|\w+_ReCTS_task[12]_[0-9]+", re.IGNORECASE)
_MASK = re.compile(r"(?:.*/)?(?:(?:gt|masks?|labels?|annotations?)/([^/]+)|([^/]+)_(?:gt|mask))\.\w+", re.IGNORECASE)
_RESULT_MASK = re.compile(r"res_(?:img_)?[0-9]+\.png", re.IGNORECASE)
_MASKS_LOOKED_AT = 4
_MANY_LINES = 100
_NOTE_SUFFIXES = (".txt", ".csv", ".tsv", ".json")


def holds_only_pictures(source: Source) -> bool:
    if not source.listing.pictures:
        return False
    notes = set(source.select(_NOTE_SUFFIXES)) - set(label_files(source, _NOTE_SUFFIXES))
    others = {*source.listing.others, *source.broken_links} - notes

    def are_harmless(pictured: set[str]) -> bool:
        return all(_is_harmless(base_name(name), pictured) or _is_crop_corners(name, source) for name in others)

    if not are_harmless(set()):
        return False  # seen without a look at the pictures, of which there may be millions
    pictures = source.picture_names()
    stems = {stem(base_name(name)) for name in pictures} if others else set()
    return are_harmless(stems) and not _have_masks(pictures)


def are_named_as_crops(pictures: list[str]) -> bool:
    return all(_CROP_NAME.fullmatch(stem(base_name(name))) for name in pictures)


def format_of_pictures(source: Source) -> str:
    """For a source that holds only pictures. Masks are named as the portal names results, and look like masks."""
    names = source.picture_names()
    if not all(_RESULT_MASK.fullmatch(base_name(name)) for name in names):
        return "pictures"
    looks = {_look_of(source, name) for name in spread_sample(names, _MASKS_LOOKED_AT)}
    return "masks" if looks - {None} == {"masks"} else "pictures"


def _look_of(source: Source, name: str) -> str | None:
    """A blank or damaged picture could be either."""
    try:
        mask = read_mask(job_of(source.picture(name)), "auto")
    except BadPicture:
        return None
    if not mask.text.any():
        return None
    return "masks" if has_flat_text(mask) and not mask.doubt else "pictures"


def lists_pictures(note: FilePreview) -> bool:
    """Whether a file has a line for most of the pictures, as labels would. A readme may well mention a few."""
    if is_picture(note.name):  # a plug-in keeps its labels in pictures
        return True
    if re.fullmatch(_CHECKSUMS, base_name(note.name), re.IGNORECASE) or _is_crop_corners(note.name, note.source):
        return False
    mentions = sum(re.search(PICTURE_SUFFIX, line) is not None for line in note.lines)
    return 2 * mentions > min(len(note.source.listing.pictures), _MANY_LINES)


def _is_crop_corners(name: str, source: Source) -> bool:
    """IC15's test crops come with coords.txt, which says where each word lies and not what it reads."""
    is_coords = re.fullmatch(r"coords.*\.txt", base_name(name), re.IGNORECASE) is not None
    return is_coords and are_named_as_crops(source.picture_names())


def _have_masks(pictures: list[str]) -> bool:
    """Whether some pictures are the labels of others, as 7_GT.bmp and masks/7.png are of 7.jpg."""
    matches = list(map(_MASK.fullmatch, pictures))
    masked = {id_of(match[1] or match[2]) for match in matches if match}
    others = (name for name, match in zip(pictures, matches, strict=True) if not match)
    return bool(masked) and any(id_of(base_name(name)) in masked for name in others)


def _is_harmless(name: str, pictured: set[str]) -> bool:
    if is_picture(name):  # a link to nothing, which the reader reports
        return True
    if stem(name.rpartition(".")[0]) in pictured:
        return False
    is_document = name.lower().endswith(_DOCUMENTS) and not _ABOUT_LABELS.search(name)
    return is_document or _CLUTTER.fullmatch(name) is not None
