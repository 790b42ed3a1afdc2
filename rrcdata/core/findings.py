"""Findings: what was wrong, lost or assumed, where, and what to do about it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, is_dataclass, replace
from itertools import chain, islice
from typing import Any, NamedTuple

from rrcdata.core.codes import CODES, Severity
from rrcdata.core.ids import base_name, id_of

PLACES_KEPT = 100
_RANK = {"error": 0, "warning": 1, "info": 2}
_POSITION = {code: position for position, code in enumerate(CODES)}
NOT_JSON = {"json": False}


@dataclass(frozen=True, slots=True)
class Place:
    """Where a `Finding` applies. A field is `None` where it is not known, and `str(place)` joins the others.

    Attributes:
        file: The path of the file.
        line: The line in that file, from 1.
        image: The id of the picture.
        region: The region's position in its picture, from 0.
        detail: What stands there, or what happened to it.

    Example:
        >>> place = rrcdata.validate("gt", max_length=7).findings[0].places[0]
        >>> place.line, place.image, place.region
        (3, 'img_1', 2)
    """

    file: str | None = None
    line: int | None = None
    image: str | None = None
    region: int | None = None
    detail: str | None = None

    def __str__(self) -> str:
        parts = [self.file] if self.file else []
        if self.line is not None:
            parts.append(f"line {self.line}")
        if self.image is not None and not self._line_tells(self.image):
            parts.append(f"picture {self.image}")
        if self.region is not None and self.line is None:
            parts.append(f"region {self.region}")
        return ": ".join(filter(None, [", ".join(parts), self.detail]))

    def _line_tells(self, image: str) -> bool:
        """A line of a file that is named after its picture needs no more."""
        return self.line is not None and base_name(image) == id_of(base_name(self.file or ""))


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One kind of fault, loss or notice, with how often it occurred and where.

    Attributes:
        code: A short name for the kind. A program should go by this, since the wording may change.
        severity: An error is a refusal or a failed check. A warning is a doubt or a loss, and the rest are notices.
        message: The whole finding in words: the count, the cause, the first three places and the cure.
        count: How often it occurred.
        places: The first hundred places where it occurred.
        cause: What is the matter.
        cure: What to do about it. This may be empty.

    Example:
        >>> finding = rrcdata.validate("gt", max_length=7).findings[0]
        >>> finding.severity, finding.code, finding.count
        ('warning', 'too-long', 2)
    """

    code: str
    severity: Severity
    message: str = field(init=False)
    count: int
    places: tuple[Place, ...]
    cause: str
    cure: str
    _variant: str = field(default="", repr=False, metadata=NOT_JSON)

    def __post_init__(self) -> None:
        shown = [str(place) for place in self.places[:3]]
        if len(self.places) > len(shown):
            shown.append("...")
        where = f" ({'; '.join(shown)})" if shown else ""
        object.__setattr__(self, "message", f"{self.headline}{where}. {self.cure}".strip())

    @property
    def headline(self) -> str:
        """The cause, after the number of things that it applies to.

        Example:
            >>> rrcdata.validate("gt", max_length=7).findings[0].headline
            '2 regions: the text is longer than 7 characters'
        """
        unit = CODES[self.code].unit
        return f"{plural(self.count, unit)}: {self.cause}" if unit else self.cause

    def __str__(self) -> str:
        return f"{self.severity} [{self.code}] {self.message}"


def variant_of(finding: Finding) -> str:
    """Tells the cases of one code apart where logic must, since logic never reads the wording."""
    return finding._variant


class RrcdataError(Exception):
    """The exception that every refusal raises, whether the data or an argument is at fault.

    Its message is that of its errors.

    Attributes:
        findings: All that was found, with the errors first.

    Example:
        >>> try:
        ...     rrcdata.read("nowhere")
        ... except rrcdata.RrcdataError as error:
        ...     print(error.findings[0].code)
        no-source
    """

    findings: tuple[Finding, ...]

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = tuple(findings)
        super().__init__(self.findings)

    def __str__(self) -> str:
        return "\n".join(finding.message for finding in self.findings if finding.severity == "error")


class UsageError(RrcdataError):
    """The call is wrong, whatever the data."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """What the results of all calls have in common. A result cannot be changed.

    Attributes:
        findings: What was wrong, lost or assumed, with the errors first.

    Example:
        >>> result = rrcdata.validate("gt", max_length=7)
        >>> isinstance(result, rrcdata.Result), len(result.findings)
        (True, 1)
    """

    findings: tuple[Finding, ...]

    @property
    def ok(self) -> bool:
        """Whether no finding is an error. It is false after a check that failed, whereas a refusal raises.

        Example:
            >>> rrcdata.evaluate("gt", "pred", protocol="iou", require="hmean>=0.99").ok
            False
        """
        return all(finding.severity != "error" for finding in self.findings)

    def to_dict(self) -> dict[str, Any]:
        """Give the result as plain data, ready to be saved as JSON.

        Returns:
            The object that the command prints with `--json`. Datasets and the words of lexicons are not in it.

        Example:
            >>> rrcdata.duplicates("images").to_dict()
            {'findings': [], 'images': 4, 'groups': []}
        """
        return dict(_plain(self))


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        names = [item.name for item in fields(value) if item.metadata.get("json", True)]
        return {name: _plain(getattr(value, name)) for name in names}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value


class _Kind(NamedTuple):
    code: str
    severity: Severity
    cause: str
    cure: str
    variant: str

    def rank(self) -> tuple[int, int, str, str]:
        return _RANK[self.severity], _POSITION[self.code], self.cause, self.cure


class Log:
    """Collects findings, and groups those with the same code and cause."""

    def __init__(self, places_kept: int | None = None) -> None:
        self.places_kept = places_kept or PLACES_KEPT  # of each finding
        self._failed_before = False
        self._counts: dict[_Kind, int] = {}
        self._places: dict[_Kind, list[Place]] = {}

    def add(
        self,
        code: str,
        *places: Place,
        cause: str | None = None,
        cure: str | None = None,
        count: int | None = None,
        severity: Severity | None = None,
        variant: str = "",
        further: Iterable[Place] = (),
    ) -> None:
        """Record a finding. What is not given comes from the table of codes.

        `further` places go with a `count`, and only as many are made as are kept.
        """
        known = CODES[code]
        kind = _Kind(
            code, severity or known.severity, cause or known.cause, known.cure if cure is None else cure, variant
        )
        self._counts[kind] = self._counts.get(kind, 0) + (max(len(places), 1) if count is None else count)
        kept = self._places.setdefault(kind, [])
        kept.extend(islice(chain(places, further), self.places_kept - len(kept)))

    def extend(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            wording = {name: getattr(finding, name) for name in ("cause", "cure", "severity")}
            self.add(finding.code, *finding.places, count=finding.count, variant=variant_of(finding), **wording)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Errors first, and then in the order of the table of codes, which does not depend on what was met first."""
        return tuple(
            Finding(
                code=kind.code,
                severity=kind.severity,
                count=self._counts[kind],
                places=tuple(self._places[kind]),
                cause=kind.cause,
                cure=kind.cure,
                _variant=kind.variant,
            )
            for kind in sorted(self._counts, key=_Kind.rank)
        )

    def take(self) -> tuple[Finding, ...]:
        """The findings so far, which the log then forgets. It still knows whether it has `failed`."""
        findings = self.findings
        self._failed_before = self.failed
        self._counts.clear()
        self._places.clear()
        return findings

    @property
    def failed(self) -> bool:
        return self._failed_before or any(kind.severity == "error" for kind in self._counts)

    def check(self, *, strict: bool = False) -> None:
        """Refuse if there is an error or, when strict, a warning."""
        findings = as_errors(self.findings) if strict else self.findings
        if any(finding.severity == "error" for finding in findings):
            raise RrcdataError(findings)


def as_errors(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """What `--strict` does: warnings about the data become errors."""
    return tuple(
        replace(finding, severity="error", cure=f"{finding.cure} (An error only because of --strict.)")
        if finding.severity == "warning" and finding.code != "broken-plugin"
        else finding
        for finding in findings
    )


def with_flag(findings: Iterable[Finding], flag: str) -> list[Finding]:
    """With the flag by which a command names the format of one of its sources."""
    return [replace(finding, cure=finding.cure.replace("--from", flag)) for finding in findings]


@contextmanager
def naming_flag(flag: str) -> Iterator[None]:
    """A refusal from within names this flag in its cures, in place of --from."""
    try:
        yield
    except RrcdataError as error:
        raise RrcdataError(with_flag(error.findings, flag)) from None


@contextmanager
def gathering_faults(log: Log, flag: str) -> Iterator[None]:
    """For reading one of several sources, whose faults are reported together. `flag` names this one's format."""
    try:
        yield
    except UsageError:
        raise
    except RrcdataError as error:
        log.extend(with_flag(error.findings, flag))


def unless_skipped(skip_invalid: bool, code: str, cause: str | None = None, cure: str | None = None) -> dict[str, Any]:
    """The wording of a fault that is an error, or with `--skip-invalid` a warning that something was left out."""
    cause = cause or CODES[code].cause
    cure = cure or CODES[code].cure
    if skip_invalid:
        return {"severity": "warning", "cause": f"skipped: {cause}", "cure": cure}
    return {"severity": "error", "cause": cause, "cure": f"{cure} --skip-invalid goes on without it."}


def refusal(code: str, *places: Place, cause: str | None = None, cure: str | None = None) -> RrcdataError:
    log = Log()
    log.add(code, *places, cause=cause, cure=cure, severity="error")
    return RrcdataError(log.findings)


def misuse(cause: str, cure: str | None = None) -> UsageError:
    return UsageError(refusal("usage", cause=cause, cure=cure).findings)


def plural(count: int, unit: str) -> str:
    if count == 1:
        return f"1 {unit}"
    return f"{count} {unit[:-1]}ies" if unit.endswith("y") else f"{count} {unit}s"


def excerpt(text: str, length: int = 70) -> str:
    """A user's text as a message quotes it: short, and with invisible characters spelled out."""
    return repr(text[:length]) + ("..." if len(text) > length else "")
