"""What changes a score besides the protocol's own options. A signature spells it out after those."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Literal

from pydantic import Field

from rrcdata.core.findings import misuse
from rrcdata.core.labels import Level
from rrcdata.core.options import Options, parse_options, signature, spell
from rrcdata.pipeline.options import ReadOptions


class Conditions(Options):
    """Each is None where it plays no part."""

    level: Level | None = None
    skip_invalid: bool | None = None
    only_predicted: bool | None = None
    min_confidence: float | None = None
    lexicon: str | None = None  # its digest
    max_distance: int | None = Field(None, ge=0)
    unmatched: Literal["keep", "drop"] | None = None

    @staticmethod
    def of(
        options: ReadOptions,
        max_distance: int | None,
        unmatched: str,
        min_confidence: float | None,
        only_predicted: bool = False,
    ) -> "Conditions":
        """Those that a call's keywords give. One that is at its default leaves the choice to a signature."""
        return Conditions.model_construct(
            level=options.level,
            skip_invalid=options.skip_invalid or None,
            only_predicted=only_predicted or None,
            min_confidence=min_confidence,
            max_distance=max_distance,
            unmatched="drop" if unmatched == "drop" else None,
        )

    def joined(self, other: "Conditions") -> "Conditions":
        """Refuses if the two disagree."""
        given = {key: value for key, value in other if value is not None}
        for key, value in self:
            if value is not None and given.get(key, value) != value:
                cause = f"{key} is given as both {spell(value)} and {spell(given[key])}"
                raise misuse(cause, "A signature sets it by itself. Score under each value in a run of its own.")
        return self.model_copy(update=given)

    def applied_to(self, options: ReadOptions) -> ReadOptions:
        return replace(options, level=self.level, skip_invalid=bool(self.skip_invalid))

    def added_to(self, spelled: str) -> str:
        """A protocol's signature, with these after its options."""
        conditions = signature("", self).removeprefix(":")
        separator = "," if ":" in spelled else ":"
        return spelled + separator + conditions if conditions else spelled

    def with_lexicon(self, digest: str) -> "Conditions":
        """Without a maximum distance, no text is unmatched."""
        unmatched = None if self.max_distance is None else self.unmatched or "keep"
        return self.model_copy(update={"lexicon": digest, "unmatched": unmatched})

    def without_lexicon(self) -> "Conditions":
        return self.model_copy(update={"lexicon": None, "max_distance": None, "unmatched": None})


def _pattern(names: Iterable[str]) -> re.Pattern[str]:
    """Finds `name=value` in a signature, with the comma after it."""
    return re.compile(rf"(?<=[:,])\s*(?:{'|'.join(names).replace('_', '[_-]')})\s*=[^,]*,?", re.IGNORECASE)


_CONDITION = _pattern(Conditions.model_fields)


def without_conditions(spec: str, options: Collection[str] = ()) -> str:
    """A condition that has the name of one of the protocol's `options` is that option, and stays."""
    return _pattern(name for name in Conditions.model_fields if name not in options).sub("", spec)


def without_level(spec: str) -> str:
    return _pattern(["level"]).sub("", spec)


def conditions_of(specs: Sequence[str], given: Conditions) -> list[Conditions]:
    """For each protocol, those that the call gives and those that its signature spells out.

    What one signature says of reading, or of how far a lexicon reaches, holds for all.
    """
    spelled = list(map(_spelled_in, specs))
    for conditions in spelled:
        for_all = conditions.model_copy(update={"only_predicted": None, "min_confidence": None, "lexicon": None})
        given = given.joined(for_all)
    return list(map(given.joined, spelled))


def _spelled_in(spec: str) -> Conditions:
    name = spec.partition(":")[0]
    return parse_options(f"{name}:{''.join(_CONDITION.findall(spec))}", Conditions)
