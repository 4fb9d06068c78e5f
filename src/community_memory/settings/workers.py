"""The deployment's settings for its workers."""

from dataclasses import dataclass

from community_memory.settings.team import resolve_settings
from community_memory.variables import whole_number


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
        max_concurrent_runs=whole_number("COMMUNITY_MEMORY_MAX_CONCURRENT_RUNS", default=16),
        worker_concurrency=whole_number("COMMUNITY_MEMORY_WORKER_CONCURRENCY", default=2),
        poll_seconds=whole_number("COMMUNITY_MEMORY_POLL_SECONDS", default=1),
    )
