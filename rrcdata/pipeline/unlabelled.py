"""Sources that hold pictures and no labels. Nothing may take those for pictures without text."""

from rrcdata.core.findings import Place, RrcdataError, refusal
from rrcdata.core.profile import Profile
from rrcdata.formats.recognition import FILE_NAMES_CURE

_LISTS = "For inference, use --to coco or --to mmocr; to label them, --to labelstudio. Parquet holds them too."


def no_labels(profile: Profile, *, predictions: bool = False) -> RrcdataError:
    """The refusal of a command that works on labels."""
    refuse_masks(profile)
    if predictions:
        cause = "the source holds pictures and no predictions"
        return refusal("no-labels", *_place(profile), cause=cause, cure="Name the model's results.")
    cure = "Name the labels instead, and give their pictures with --images."
    return refusal("no-labels", *_place(profile), cure=cure + _of_names(profile))


def refuse_masks(profile: Profile) -> None:
    """All that a mask says is in its pixels, which no format holds and no command but scoring reads."""
    if profile.format == "masks":
        cause = "these are masks, which hold pixels and no outlines or texts"
        cure = (
            "Give them as the predictions to evaluate, compare or view, with --protocol pixels or atoms. "
            "If they are plain pictures, add --from pictures."
        )
        raise refusal("no-labels", *_place(profile), cause=cause, cure=cure)


def cannot_hold(profile: Profile, format: str) -> RrcdataError:
    """The refusal of an export."""
    cause = f"the pictures are not labelled, and {format} would present them as having no text"
    return refusal("no-labels", *_place(profile), cause=cause, cure=_LISTS + _of_names(profile))


def _place(profile: Profile) -> list[Place]:
    return list(map(Place, profile.paths[:1]))


def _of_names(profile: Profile) -> str:
    return f" {FILE_NAMES_CURE}" if profile.format == "pictures" else ""
