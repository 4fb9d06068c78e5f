"""Libraries that only some formats need."""

from collections.abc import Iterator
from contextlib import contextmanager

from community_memory.errors import Unavailable


@contextmanager
def needing(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import into the command that installs what is missing."""
    try:
        yield
    except ImportError as error:
        raise Unavailable(
            f"{purpose} needs the package {error.name}. In Community Memory's folder, run: "
            f"pip install '.[{extra}]'"
        ) from error
