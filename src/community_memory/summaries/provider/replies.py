"""What a provider's reply means: an answer, good or bad, or a fault that is worth asking again.

Nothing that the server sent is kept in a failure.
"""

from pydantic import BaseModel, Field, ValidationError

from community_memory.retry_after import seconds_to_wait
from community_memory.summaries.deterministic.generator import Text
from community_memory.summaries.provider.contract import Question, Rejection
from community_memory.summaries.provider.outcomes import Answered, Fault, FaultReason

_FAULT_OF_STATUS: dict[int, FaultReason] = {
    401: "unauthorised",
    402: "unauthorised",
    403: "unauthorised",
    404: "not_found",
    408: "server_error",
    409: "server_error",
    429: "rate_limited",
}
# Mistral gives the second when the model's context is full.
_OUT_OF_TOKENS = ("length", "model_length")


class _Chunk(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    #: Mistral's reasoning models give a list: their thinking, then the answer.
    content: str | list[_Chunk] | None = None
    refusal: str | None = None

    @property
    def answer(self) -> str:
        if isinstance(self.content, list):
            return "".join(chunk.text for chunk in self.content if chunk.type == "text")
        return self.content or ""


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    error: object = None


class _Usage(BaseModel):
    total_tokens: int | None = Field(None, ge=0, lt=2**31)


class _Completion(BaseModel):
    """The SDK's own models are not validated, so they would let any shape through."""

    choices: list[_Choice | None] | None
    usage: _Usage | None = None
    error: object = None


def read_completion(question: Question, body: bytes) -> Answered | Fault:
    """The outcome of a request whose status was a success."""
    try:
        completion = _Completion.model_validate_json(body)
    except ValidationError:
        return Fault("bad_response", billed=True)
    choice = completion.choices[0] if completion.choices else None
    # A model that breaks down while it writes is reported in the body, as the status has been sent.
    if completion.error or (choice and (choice.error or choice.finish_reason == "error")):
        return Fault("server_error", billed=True)
    tokens = completion.usage.total_tokens if completion.usage else None
    return Answered(_verdict(question, choice), tokens)


def read_error(
    status: int, *, code: str | None, kind: str | None, retry_after: str | None
) -> Answered | Fault:
    """The outcome of any other request. ``code`` and ``kind`` are the error's code and type."""
    if status == 400 and code == "content_filter":
        return Answered("refusal")  # Azure filters the question itself, and would do so again.
    if "insufficient_quota" in (code, kind):
        return Fault("out_of_quota")  # It comes as a 429, but waiting doesn't end it.
    reason = _FAULT_OF_STATUS.get(status, "server_error" if status >= 500 else "bad_request")
    return Fault(reason, seconds_to_wait(retry_after))


def _verdict(question: Question, choice: _Choice | None) -> Text | Rejection:
    if choice is None:
        return "empty"
    message = choice.message or _Message()
    if message.refusal or choice.finish_reason == "content_filter":
        return "refusal"
    if choice.finish_reason in _OUT_OF_TOKENS:
        return "truncated"
    return question.check(message.answer) if message.answer else "empty"
