"""Cut a list into pages. An action asks for one item more than a page, to learn if any follow."""

import base64
from collections.abc import Callable, Sequence
from typing import TypeVar

from community_memory.errors import BadInput

T = TypeVar("T")


def cut(
    found: Sequence[T], limit: int, cursor_of: Callable[[T], str]
) -> tuple[list[T], str | None]:
    """The page, and its ``next_cursor``."""
    return list(found[:limit]), cursor_of(found[limit - 1]) if len(found) > limit else None


def cursor_at(name: str) -> str:
    """For a list by name. It can stand in a URL as it is, which a name often can't."""
    return base64.urlsafe_b64encode(name.encode()).decode().rstrip("=")


def name_at(cursor: str | None) -> str | None:
    if cursor is None:
        return None
    try:
        name = base64.urlsafe_b64decode(f"{cursor}==").decode()
    except ValueError:
        raise bad_cursor() from None
    if cursor_at(name) != cursor or "\0" in name:
        raise bad_cursor()
    return name


def bad_cursor() -> BadInput:
    return BadInput("cursor must be the next_cursor of an earlier page.")
