"""Read how long a service asks its caller to wait."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_MAX_SECONDS = 86_400


def seconds_to_wait(header: str | None) -> float:
    """``Retry-After`` is a number of seconds or a date. Anything else asks for no wait."""
    if header is None:
        return 0
    try:
        seconds = float(header)
    except ValueError:
        try:
            moment = parsedate_to_datetime(header)
        except (ValueError, OverflowError):
            return 0
        seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return min(seconds, _MAX_SECONDS) if seconds > 0 else 0
