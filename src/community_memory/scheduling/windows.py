"""A team's windows: the spans of time that each hold at most one scheduled run."""

import zlib
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from community_memory.settings.team import Settings

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Window:
    #: An ISO 8601 interval, without the jitter, so that every worker names it alike.
    key: str
    opens_at: datetime
    closes_at: datetime


def window_at(now: datetime, token: str, settings: Settings) -> Window:
    """The window that holds ``now``, for the team with that token.

    Jitter shifts the whole window, not just its run. So there is no part of a window in which
    a busy fleet can reach a team and have to turn it away as too early.
    """
    length = timedelta(seconds=settings.window_seconds)
    share = zlib.crc32(token.encode()) / 2**32
    jitter = timedelta(seconds=share * min(settings.jitter_seconds, settings.window_seconds))
    start = _EPOCH + (now - jitter - _EPOCH) // length * length
    key = f"{start:%Y-%m-%dT%H:%M:%SZ}/PT{settings.window_seconds}S"
    return Window(key, start + jitter, start + jitter + length)
