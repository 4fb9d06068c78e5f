"""Libraries that only some formats need."""

from collections.abc import Iterator
from contextlib import contextmanager

from community_memory.errors import Unavailable


@contextmanager
def needing(package: str, purpose: str) -> Iterator[None]:
    """Turn a failed import into the command that installs what is missing.

    It names the package and not our extra, whose spelling depends on how we were installed.
    """
    try:
        yield
    except ImportError as error:
        raise Unavailable(
            f"{purpose} needs the package {package}. To add it, run: pip install {package}"
        ) from error
