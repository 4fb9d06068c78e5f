"""How long each kind of caller waits for the model, and how long it stays away after a failure."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum

from community_memory.errors import Unavailable


class Patience(Enum):
    #: A recall, which can go on by words. It never waits for a download.
    RECALL = (3, 5)
    #: A reader that has no worker, and so embeds a small backlog first.
    CATCH_UP = (15, 60)
    #: The indexer, and ``reindex``.
    BULK = (60, 0)

    def __init__(self, request_seconds: float, rest_seconds: float) -> None:
        self.request_seconds, self.rest_seconds = request_seconds, rest_seconds


class RateLimited(Unavailable):
    """The endpoint has asked for no more requests for ``seconds``."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class Breaker:
    """Repeats a model's last failure for a while, so that callers don't each wait for their own."""

    def __init__(self) -> None:
        self.failure: str | None = None
        self._resting_until = dict.fromkeys(Patience, 0.0)
        self._limited_until = 0.0

    def check(self, patience: Patience) -> None:
        now = time.monotonic()
        if self.failure and now < self._limited_until:
            raise RateLimited(self.failure, self._limited_until - now)
        if self.failure and now < self._resting_until[patience]:
            raise Unavailable(self.failure)

    @contextmanager
    def noting_failure(self, *resting: Patience) -> Iterator[None]:
        """A failure keeps those kinds of caller away, and a rate limit keeps all away."""
        try:
            yield
        except Exception as error:  # The libraries raise plain exceptions of many kinds.
            self.failure = f"The embedding model can't be used. {_cause(error)}"
            now = time.monotonic()
            if isinstance(error, RateLimited):
                self._limited_until = now + error.seconds
                raise RateLimited(self.failure, error.seconds) from error
            self._resting_until |= {each: now + each.rest_seconds for each in resting}
            raise Unavailable(self.failure) from error


def _cause(error: Exception) -> str:
    """Anyone who may recall reads this, so it names no path or address."""
    if isinstance(error, Unavailable):
        return str(error)
    if isinstance(error, ImportError):
        return "Run: pip install httpx2 onnxruntime 'tokenizers<1' huggingface-hub"
    return f"It couldn't be read or run ({type(error).__name__})."
