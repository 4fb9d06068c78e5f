"""One request to an OpenAI-compatible chat endpoint, bounded in time and size.

Whatever the server does, the result is a value. Nothing that the server sent is kept in a failure.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Self

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from community_memory.summaries.deterministic.generator import Text
from community_memory.summaries.provider.contract import PROMPT, Question, Rejection
from community_memory.summaries.provider.endpoint import Endpoint
from community_memory.summaries.provider.outcomes import Answered, Fault, FaultReason

MAX_BODY_BYTES = 256 * 1024
MAX_RETRY_AFTER_SECONDS = 86_400

# A shorter key is a placeholder for a local server, and may well be an ordinary word.
_SHORTEST_SECRET = 8
_HEADERS_KEPT = {"accept", "content-length", "content-type", "host", "user-agent"}
_SDK_HEADER_PREFIX = "x-stainless-"
# The last three come from the environment's proxy and certificate settings.
_CONNECTION_ERRORS = (
    openai.APIConnectionError,
    httpx2.HTTPError,
    httpx2.InvalidURL,
    OSError,
    ValueError,
    ImportError,
)
_FAULT_OF_STATUS: dict[int, FaultReason] = {
    401: "unauthorised",
    402: "unauthorised",
    403: "unauthorised",
    404: "not_found",
    408: "server_error",
    409: "server_error",
    429: "rate_limited",
}


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    total_tokens: int | None = Field(None, ge=0, lt=2**31)


class _Completion(BaseModel):
    """The SDK's own models are not validated, so they would let any shape through."""

    choices: list[_Choice | None] | None
    usage: _Usage | None = None


class _BodyTooLarge(Exception):
    pass


class _CappedBody(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > MAX_BODY_BYTES:
                raise _BodyTooLarge
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _cap_body(response: httpx2.Response) -> None:
    """A hook, because the SDK reads the body of an error whole before its caller sees it."""
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    response.stream = _CappedBody(response.stream)


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._opened = AsyncExitStack()

    @cached_property
    def _sdk(self) -> openai.AsyncOpenAI:
        """Made on first use, so that a bad proxy or certificate file is a fault like any other."""
        sdk = openai.AsyncOpenAI(
            base_url=self._endpoint.url,
            api_key="set by _set_headers",
            # Retries count against the run's caps, so they are the caller's.
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAsyncHttpxClient(
                # The team's text goes to the address that the deployment named, and no other.
                follow_redirects=False,
                event_hooks={"request": [self._set_headers], "response": [_cap_body]},
            ),
        )
        self._opened.push_async_callback(sdk.close)
        return sdk

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._opened.aclose()

    async def ask(self, question: Question) -> Answered | Fault:
        try:
            # For the whole exchange: the SDK's timeout starts again with each byte that arrives.
            async with asyncio.timeout(self._endpoint.timeout_seconds):
                completion = _Completion.model_validate_json(await self._post(question))
        except TimeoutError:
            return Fault("timeout")
        except _BodyTooLarge:
            return Fault("oversized")
        except ValidationError:
            return Fault("bad_response")
        except openai.APIStatusError as error:
            other: FaultReason = "server_error" if error.status_code >= 500 else "bad_request"
            reason = _FAULT_OF_STATUS.get(error.status_code, other)
            return Fault(reason, _retry_after_seconds(error.response.headers.get("retry-after")))
        except _CONNECTION_ERRORS:
            return Fault("unreachable")
        tokens = completion.usage.total_tokens if completion.usage else None
        return Answered(self._verdict(question, completion), tokens)

    async def _set_headers(self, request: httpx2.Request) -> None:
        """The SDK adds what it finds in OPENAI_ variables, which is not this endpoint's to see."""
        for name in set(request.headers) - _HEADERS_KEPT:
            if not name.startswith(_SDK_HEADER_PREFIX):
                del request.headers[name]
        # So that the cap on the body is a cap on memory.
        request.headers["accept-encoding"] = "identity"
        if self._endpoint.api_key:
            request.headers["authorization"] = f"Bearer {self._endpoint.api_key}"

    async def _post(self, question: Question) -> bytes:
        response = await self._sdk.chat.completions.with_raw_response.create(
            model=self._endpoint.model,
            messages=[
                {"role": "system", "content": PROMPT},
                {"role": "user", "content": question.data()},
            ],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "summary", "strict": True, "schema": question.schema()},
            },
            max_completion_tokens=self._endpoint.max_reply_tokens,
        )
        return response.content

    def _verdict(self, question: Question, completion: _Completion) -> Text | Rejection:
        choice = completion.choices[0] if completion.choices else None
        if choice is None or choice.message is None:
            return "empty"
        if choice.message.refusal or choice.finish_reason == "content_filter":
            return "refusal"
        if choice.finish_reason == "length":
            return "truncated"
        if not choice.message.content:
            return "empty"
        verdict = question.check(choice.message.content)
        key = self._endpoint.api_key or ""
        if isinstance(verdict, Text) and len(key) >= _SHORTEST_SECRET and key in " ".join(verdict):
            return "invalid"
        return verdict


def _retry_after_seconds(header: str | None) -> float:
    """The header is a number of seconds or a date. Anything else asks for no wait."""
    if header is None:
        return 0
    try:
        seconds = float(header)
    except ValueError:
        try:
            moment = parsedate_to_datetime(header)
        except (ValueError, OverflowError):
            return 0
        seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return min(seconds, MAX_RETRY_AFTER_SECONDS) if seconds > 0 else 0
