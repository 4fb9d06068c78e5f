"""How a request to the provider ends."""

from dataclasses import dataclass
from typing import Literal

from community_memory.summaries.deterministic.generator import Text
from community_memory.summaries.provider.contract import Rejection

FaultReason = Literal[
    "unauthorised",
    "out_of_quota",
    "not_found",
    "bad_request",
    "rate_limited",
    "server_error",
    "unreachable",
    "timeout",
    "oversized",
    "bad_response",
]

#: Why a run left summaries pending.
Stop = Literal[
    "provider_max_calls",
    "provider_max_tokens",
    "provider_max_seconds",
    "provider_down",
    "retry_after",
    "not_configured",
    "not_installed",
]


@dataclass(frozen=True, slots=True)
class Answered:
    """The model answered. Even a rejected answer is cached, so that it is paid for only once."""

    verdict: Text | Rejection
    #: As the provider counts them, if it says.
    tokens: int | None = None


@dataclass(frozen=True, slots=True)
class Fault:
    """No answer came, so a later run asks again."""

    reason: FaultReason
    retry_after_seconds: float = 0
    #: The model may have worked on the question, so the call's tokens count as spent.
    billed: bool = False
