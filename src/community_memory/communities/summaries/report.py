"""What a run did about summaries, as kept in ``run.summaries``, and what follows from it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from community_memory.communities.summaries.contract import provider_generator
from community_memory.communities.summaries.deterministic import GENERATOR
from community_memory.communities.summaries.endpoint import Endpoint, configured_endpoint
from community_memory.communities.summaries.outcomes import Stop
from community_memory.errors import BadInput
from community_memory.knowledge.settings import Settings

Stored = Mapping[str, Any] | None

_STOPPED_BECAUSE: dict[Stop, str] = {
    "provider_max_calls": "the run reached provider_max_calls",
    "provider_max_tokens": "the run reached provider_max_tokens",
    "provider_max_seconds": "the run reached provider_max_seconds",
    "provider_down": "the provider kept failing; check the COMMUNITY_MEMORY_PROVIDER_ variables",
    "retry_after": "the provider asked for a longer pause than the run could wait",
    "not_configured": (
        "no provider is set up; set COMMUNITY_MEMORY_PROVIDER_URL and "
        "COMMUNITY_MEMORY_PROVIDER_MODEL, and check them with: community-memory doctor"
    ),
    "not_installed": "the 'provider' extra is missing; add it with: pip install openai",
}


@dataclass
class Report:
    generator: Mapping[str, object]
    #: Requests, with their retries.
    calls: int = 0
    tokens: int = 0
    #: Communities that got a new answer which passed, and that reused an earlier answer.
    written: int = 0
    cached: int = 0
    #: Communities that were asked about and keep their deterministic summary, by reason.
    failures: Counter[str] = field(default_factory=Counter)
    pending: int = 0
    stopped: Stop | None = None
    #: How long workers leave the pending summaries before they go on.
    resume_after_seconds: float = 0

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"failures": dict(sorted(self.failures.items()))}


def team_endpoint(settings: Settings) -> Endpoint | None:
    """The provider, if the team chose it and this process names a usable one."""
    if settings.summary_generator != "provider":
        return None
    try:
        return configured_endpoint()
    except BadInput:
        return None  # The run goes on, and says that no provider is set up.


def summaries_outdated(stored: Stored, settings: Settings) -> bool:
    """Whether a run would have summaries to write though nothing else has changed."""
    stored = stored or {"generator": GENERATOR, "pending": 0}
    if settings.summary_generator == "deterministic":
        return bool(stored["generator"] != GENERATOR or stored.get("stopped"))
    endpoint = team_endpoint(settings)
    if endpoint is None:
        # Once, to report it. Summaries that another process got from a provider are left alone.
        return stored["generator"] == GENERATOR and stored.get("stopped") is None
    return bool(stored["generator"] != provider_generator(endpoint) or stored["pending"])


def summaries_due_at(stored: Stored, settings: Settings, completed_at: datetime) -> datetime | None:
    """When a worker should start a run for the summaries' sake, given the team's current run."""
    if not summaries_outdated(stored, settings):
        return None
    endpoint = team_endpoint(settings)
    if stored and endpoint and stored["generator"] == provider_generator(endpoint):
        return completed_at + timedelta(seconds=stored["resume_after_seconds"])
    return completed_at


def carried_over(stored: Stored) -> dict[str, Any] | None:
    """The report of a run that reuses its base's summaries, and so spends nothing."""
    if stored is None:
        return None
    return {**stored, "calls": 0, "tokens": 0, "written": 0, "cached": 0, "failures": {}}


def describe_report(stored: Stored) -> list[str]:
    """Sentences for an operator. There are none for a team that doesn't use the provider."""
    if stored is None:
        return []
    sentences = []
    if stored["calls"] or stored["cached"]:
        sentences.append(
            f"Summaries by {stored['generator']['model']}: {stored['written']:,} new and "
            f"{stored['cached']:,} reused "
            f"(calls: {stored['calls']:,}, tokens: {stored['tokens']:,})."
        )
    if stored["failures"]:
        reasons = ", ".join(f"{reason}: {n:,}" for reason, n in stored["failures"].items())
        sentences.append(f"Deterministic summaries stay where the provider failed ({reasons}).")
    if stored["pending"]:
        because = f", as {_STOPPED_BECAUSE[stored['stopped']]}" if stored["stopped"] else ""
        sentences.append(
            f"Provider summaries pending for a later run: {stored['pending']:,}{because}."
        )
    return sentences
