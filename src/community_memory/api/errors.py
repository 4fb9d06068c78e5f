"""Every failure as ``{error: {code, message}}``, with its HTTP status."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from community_memory.errors import BadInput, CommunityMemoryError, Forbidden, NotFound, Unavailable
from community_memory.telemetry.logs import get_logger

log = get_logger(__name__)

_PROBLEMS_SHOWN = 5
_LONGEST_FIELD_CHARS = 100


class Unauthenticated(CommunityMemoryError):
    code = "unauthenticated"


class BodyTooLarge(CommunityMemoryError):
    code = "body_too_large"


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


_STATUSES: dict[int, tuple[str, str]] = {
    400: (BadInput.code, "The body can't be read as JSON."),
    401: (Unauthenticated.code, "The key is missing, unknown or revoked."),
    403: (Forbidden.code, "The key doesn't have this permission."),
    404: (NotFound.code, "The key's team has no such record."),
    405: ("method_not_allowed", "The route doesn't take this method."),
    413: (BodyTooLarge.code, "The body is too large."),
    422: (BadInput.code, "A field is unknown, missing or wrong. Nothing was stored."),
    429: (RateLimited.code, "The key is over its rate limit."),
    503: (Unavailable.code, "The server can't do this just now. Try again."),
}
# Where two statuses share a code, the later one is the one that we raise.
_STATUS_OF_CODE = {code: status for status, (code, _) in _STATUSES.items()}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's ``responses``, for the OpenAPI document."""
    # The model alone would take the route's own media type, and errors are JSON on every route.
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    return {
        status: {"model": Error, "content": content, "description": _STATUSES[status][1]}
        for status in statuses
    }


def explain(error: Exception) -> Error:
    """What a caller is told. Hosts, paths and the text of a bug stay in the server."""
    if isinstance(error, Unavailable) and error.__cause__ is not None:
        log.warning("request.unavailable", reason=str(error).partition("\n")[0])
        return Error(Problem(error.code, "The database can't be used just now. Try again."))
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


def to_response(error: Exception) -> Response:
    explained = explain(error)
    status = _STATUS_OF_CODE.get(explained.error.code, 500)
    return Response(to_text(explained), status, _HEADERS.get(status), "application/json")


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(Exception)
    @app.exception_handler(CommunityMemoryError)
    async def _ours(_request: Request, error: Exception) -> Response:
        return to_response(error)

    @app.exception_handler(RequestValidationError)
    async def _invalid(_request: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return to_response(BadInput("Send the body as Content-Type: application/json."))
        # Each place starts with "body" or "query", which the caller knows.
        return to_response(invalid([{**p, "loc": p["loc"][1:]} for p in error.errors()]))

    @app.exception_handler(HTTPException)
    async def _frameworks(_request: Request, error: HTTPException) -> Response:
        if isinstance(error.__cause__, CommunityMemoryError):  # Raised while reading the body.
            return to_response(error.__cause__)
        status = error.status_code
        code, message = _STATUSES.get(status, ("error", HTTPStatus(status).phrase))
        if status == HTTPStatus.NOT_FOUND:
            message = "There is no such route. They are listed at /docs."
        text = to_text(Error(Problem(code, message)))
        return Response(text, status, error.headers, "application/json")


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
    return field, f"{field}: {problem['msg']}."
