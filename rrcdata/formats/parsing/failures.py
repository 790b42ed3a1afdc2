"""Answers that say that the engine failed, and were saved all the same. They must not score as empty pages."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.formats.parsing.json_files import INVALID
from rrcdata.formats.parsing.preview import FilePreview

_ERRORS = ("error", "Error", "errorMessage", "__type")
_STATES = ("status", "Status", "JobStatus", "jobStatus", "statusCode")
_MESSAGES = ("StatusMessage", "statusMessage", "message", "Message")
_OF_BARE_ERRORS = {"code", "message", "detail", "requestId"}
_SUCCESS = re.compile("succeeded|success(?:ful)?|ok|completed?|done|200|0+|true", re.IGNORECASE)
_FAILURE = re.compile(
    r"fail|error|cancel|abort|throttl|time.*out|not.?started|running|progress|partial|pending|^[45]\d\d$", re.I
)


def failure_of(answer: Mapping[str, Any]) -> str | None:
    """What an answer says of its failure; None if it tells of none."""
    errors = [answer[key] for key in _ERRORS if _is_error(answer.get(key))]
    states = [f"{key} is {answer[key]}" for key in _STATES if not _is_success(answer.get(key))]
    is_bare_error = answer.keys() - {"requestId"} == {"code", "message"}  # as Azure's older calls answer
    if is_bare_error and not _is_success(answer["code"]):
        states.append(f"code is {answer['code']}")
    if not errors and not states:
        return None
    messages = [answer[key] for key in _MESSAGES if answer.get(key)]
    return ": ".join(map(_message, [*states, *errors, *messages]))


def _is_error(value: Any) -> bool:
    """Google's clients write an error without a message and with the code 0 where there is none."""
    if isinstance(value, dict):
        return any(value.values())
    return bool(value) and not isinstance(value, float)  # a fraction is an error rate


def _is_success(state: Any) -> bool:
    return state is None or _SUCCESS.fullmatch(str(state)) is not None


def _message(error: Any) -> str:
    if isinstance(error, dict):
        for key in _MESSAGES:
            if error.get(key):
                return str(error[key])
    return str(error)


def saved_failure(file: FilePreview) -> str | None:
    """What a file says of a failure. It may be no answer and still have a `status`, so that must name one."""
    members = file.json.keys if file.is_json else {}
    keys = members if members.keys() <= _OF_BARE_ERRORS else (*_ERRORS, *_STATES, *_MESSAGES)
    try:
        values = {key: msgspec.json.decode(members[key]) for key in keys if key in members}
    except INVALID:
        return None
    if len(members) == 1 and members.keys() <= {"detail", *_MESSAGES}:  # all that a gateway says when it refuses
        return _message(*values.values())
    telling = {key: value for key, value in values.items() if key not in _STATES or _FAILURE.search(str(value))}
    return failure_of(telling)


def report_failure(failure: str, where: str, log: Log) -> None:
    """For one picture of a file whose other pictures can be read."""
    log.add("engine-failed", Place(where, detail=excerpt(failure, 200)))


def refuse_failure(failure: str | None, where: str) -> None:
    if failure:
        raise refusal("engine-failed", Place(where, detail=excerpt(failure, 200)))
