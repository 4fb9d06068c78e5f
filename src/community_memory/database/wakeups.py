"""Optional Redis, and the wake-ups that tell workers to poll now. Losing it loses no data."""

from __future__ import annotations

import functools
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from community_memory import variables
from community_memory.errors import BadInput, CommunityMemoryError, Unavailable

if TYPE_CHECKING:
    from redis import Redis

REDIS_URL = "COMMUNITY_MEMORY_REDIS_URL"

_CHANNEL = "community-memory:wake"
# A writer waits no longer than this for Redis, and after a failure leaves it alone for a while.
_TIMEOUT_SECONDS = 0.25
_REST_SECONDS = 10.0
_LISTEN_SECONDS = 1.0
_SHORTEST_GAP_SECONDS = 0.05


@dataclass(slots=True)
class _Link:
    client: Redis
    resting_until: float = 0.0


def redis_url() -> str | None:
    return variables.text(REDIS_URL) or None


def redis_client(url: str) -> Redis:
    """The process's one client, which gives up quickly."""
    return _link(url).client


def wake_workers() -> None:
    """Never fails: the write has committed, and the next poll will find it anyway."""
    if url := redis_url():
        with suppress(CommunityMemoryError):
            link = _link(url)
            if time.monotonic() >= link.resting_until:
                _publish(link)


def check_redis(url: str) -> None:
    """Send one wake-up, and raise an error that says why if that can't be done."""
    _publish(_link(url))


def listen(
    url: str, wake: threading.Event, stop: threading.Event, report: Callable[[bool], None]
) -> None:
    """Set ``wake`` at each wake-up until ``stop``. ``report`` hears when Redis comes and goes."""
    client = redis_client(url)
    from redis import RedisError

    connected = None
    while not stop.is_set():
        try:
            with closing(client.pubsub()) as subscription:
                subscription.subscribe(_CHANNEL)
                if not connected:
                    report(connected := True)
                while not stop.wait(_SHORTEST_GAP_SECONDS):
                    if subscription.get_message(timeout=_LISTEN_SECONDS):
                        while subscription.get_message():
                            pass
                        wake.set()
        except RedisError:
            if connected is not False:
                report(connected := False)
            stop.wait(_LISTEN_SECONDS)


def _publish(link: _Link) -> None:
    from redis import RedisError

    try:
        link.client.publish(_CHANNEL, "")
    except RedisError as error:
        link.resting_until = time.monotonic() + _REST_SECONDS
        raise Unavailable(f"Redis doesn't answer: {error}") from error


@functools.cache
def _link(url: str) -> _Link:
    try:
        from redis import Redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry
    except ImportError as error:
        raise Unavailable(
            f"{REDIS_URL} is set, but the Redis client is missing. Run: pip install redis"
        ) from error
    try:
        client = Redis.from_url(
            url,
            socket_timeout=_TIMEOUT_SECONDS,
            socket_connect_timeout=_TIMEOUT_SECONDS,
            # Once, as a connection may have been idle through a restart.
            retry=Retry(NoBackoff(), 1),
            health_check_interval=30,
        )
        # Options in the URL are first used here.
        client.connection_pool.connection_class(**client.connection_pool.connection_kwargs)
    except (ValueError, TypeError):
        raise BadInput(f"{REDIS_URL} must be a redis://, rediss:// or unix:// URL.") from None
    return _Link(client)
