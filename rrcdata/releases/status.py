"""How some labels stand to a standard release."""

from dataclasses import dataclass, field
from typing import Literal

from rrcdata.core.findings import NOT_JSON


@dataclass(frozen=True)
class ReleaseStatus:
    """Which standard release some labels, or a lexicon, are from. `str(release)` says it in words.

    Attributes:
        name: The name of the release, such as `"ic15-test"`.
        status: Whether they are the whole release, a part of it, or a copy in which something was changed.

    Example:
        >>> print(rrcdata.info("gt").release)  # the demo is no standard release
        None
        >>> print(rrcdata.ReleaseStatus("ic15-test", "whole"))
        ic15-test, whole
    """

    name: str
    status: Literal["whole", "part", "changed"]
    _sentence: str = field(default="", compare=False, repr=False, metadata=NOT_JSON)

    def __str__(self) -> str:
        return self._sentence or f"{self.name}, {self.status}"
