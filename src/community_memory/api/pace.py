"""Give up on a client that stalls, so that it can't hold disk space or a turn for ever."""

import asyncio
import time
from collections.abc import Awaitable
from typing import TypeVar

from community_memory.api.problems import Stalled

T = TypeVar("T")

STALL_SECONDS = 30.0
LEAST_BYTES_PER_SECOND = 1_000


class Pace:
    """The time that one transfer has in hand. Bytes earn it back, so a trickle runs out too."""

    def __init__(self) -> None:
        self._seconds = STALL_SECONDS

    async def wait(self, client: Awaitable[T]) -> T:
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._seconds):
                return await client
        except TimeoutError:
            raise Stalled(
                f"The body stopped for {STALL_SECONDS:g} s, or came at under "
                f"{LEAST_BYTES_PER_SECOND:,} bytes a second. Nothing was stored. Send it again."
            ) from None
        finally:
            self._seconds -= time.monotonic() - started

    def moved(self, size_bytes: int) -> None:
        self._seconds = min(self._seconds + size_bytes / LEAST_BYTES_PER_SECOND, STALL_SECONDS)
