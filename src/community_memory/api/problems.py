"""What a caller is told of a failure, over HTTP and MCP alike: ``{error: {code, message}}``."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from community_memory.database.deadlines import OutOfTime
from community_memory.errors import BadInput, Busy, CommunityMemoryError, Unavailable
from community_memory.telemetry.logs import get_logger

log = get_logger(__name__)

_PROBLEMS_SHOWN = 5
_LONGEST_FIELD_CHARS = 100


class Unauthenticated(CommunityMemoryError):
    code = "unauthenticated"


class AlreadyExists(CommunityMemoryError):
    code = "already_exists"


class BodyTooLarge(CommunityMemoryError):
    code = "body_too_large"


class Stalled(CommunityMemoryError):
    code = "stalled"


class RateLimited(CommunityMemoryError):
    code = "rate_limited"


@dataclass(frozen=True, slots=True)
class Problem:
    code: str
    message: str


@dataclass(frozen=True, slots=True)
class Error:
    """``code`` is stable. ``message`` is for people, and may change."""

    error: Problem


def explain(error: Exception) -> Error:
    """What a caller is told. Hosts, paths and the text of a bug stay in the server."""
    if (
        isinstance(error, Unavailable)
        and not isinstance(error, Busy | OutOfTime)
        and error.__cause__
    ):
        log.warning("request.unavailable", reason=str(error).partition("\n")[0])
        return Error(Problem(error.code, "The database can't be used. Try again."))
    if isinstance(error, OutOfTime):
        log.warning("request.unavailable", reason=str(error))
    if isinstance(error, CommunityMemoryError):
        return Error(Problem(error.code, str(error)))
    return Error(Problem("internal_error", "The server failed. Its log has the cause."))


def invalid(problems: Sequence[Mapping[str, Any]]) -> BadInput:
    """Pydantic's findings as one message that names each field at fault."""
    by_field: dict[str, str] = {}
    for problem in problems:
        field, message = _describe(problem)
        by_field.setdefault(field, message)
    messages = list(by_field.values())
    if (more := len(messages) - _PROBLEMS_SHOWN) > 0:
        messages[_PROBLEMS_SHOWN:] = [f"And {more:,} more."]
    return BadInput(" ".join(messages))


def to_text(error: Error) -> str:
    # ASCII, as a message may quote text that isn't valid Unicode.
    return json.dumps(asdict(error))


def _describe(problem: Mapping[str, Any]) -> tuple[str, str]:
    if problem["type"] == "json_invalid":
        return "", f"The body isn't JSON: {problem['ctx']['error']} (offset {problem['loc'][0]})."
    place = list(problem["loc"])
    if len(place) > 1 and isinstance(place[-2], str) and isinstance(place[-1], str):
        place.pop()  # Not a field: the name of one of the types that the field may have.
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)
    field = path.removeprefix(".")[:_LONGEST_FIELD_CHARS] or "The body"
    if problem["type"] == "extra_forbidden":
        return field, f"{field} is not a field of this request."
    if problem["type"] == "missing":
        return field, f"{field} is required."
    if problem["type"] in ("model_type", "model_attributes_type"):
        return field, f"{field} must be an object."
    return field, f"{field}: {problem['msg'].removeprefix('Value error, ')}."
