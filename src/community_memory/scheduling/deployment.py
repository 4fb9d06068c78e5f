"""The deployment's settings for its workers."""

import os
from dataclasses import dataclass

from community_memory.errors import BadInput
from community_memory.knowledge.settings import resolve_settings

_LARGEST = 1_000_000


@dataclass(frozen=True, slots=True)
class Deployment:
    #: Across all workers.
    max_concurrent_runs: int
    #: In this worker.
    worker_concurrency: int
    poll_seconds: int


def read_deployment() -> Deployment:
    """Refuses a bad variable now, and not at every team's turn."""
    resolve_settings({})
    return Deployment(
        max_concurrent_runs=_whole_number("COMMUNITY_MEMORY_MAX_CONCURRENT_RUNS", 16),
        worker_concurrency=_whole_number("COMMUNITY_MEMORY_WORKER_CONCURRENCY", 2),
        poll_seconds=_whole_number("COMMUNITY_MEMORY_POLL_SECONDS", 1),
    )


def _whole_number(variable: str, default: int) -> int:
    text = os.environ.get(variable, "").strip() or str(default)
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= _LARGEST):
        raise BadInput(f"{variable} must be a whole number from 1 to {_LARGEST:,}, not {text!r}.")
    return int(text)
