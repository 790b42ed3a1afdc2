"""Whether a difference of case costs anything."""

from rrcdata.scoring.running import Run

_ALWAYS_FOLDED = ("e2e", "word-spotting", "mlt-e2e", "lsvt-e2e", "rctw-e2e", "video-e2e")


def ignores_case(run: Run) -> bool:
    """Under the ranking metric."""
    if run.protocol.name == "parseq":
        return bool(run.options.charset == "36")
    return run.protocol.name in _ALWAYS_FOLDED or not getattr(run.options, "case_sensitive", True)
