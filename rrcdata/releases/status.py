"""How some labels stand to a standard release."""

from dataclasses import dataclass, field
from typing import Literal

from rrcdata.core.findings import NOT_JSON


@dataclass(frozen=True)
class ReleaseStatus:
    """The standard release that some labels are from. `str()` gives the sentence, and findings name the pictures."""

    name: str
    status: Literal["whole", "part", "changed"]
    _sentence: str = field(default="", compare=False, repr=False, metadata=NOT_JSON)

    def __str__(self) -> str:
        return self._sentence or f"{self.name}, {self.status}"
