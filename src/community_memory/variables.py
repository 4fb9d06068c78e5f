"""Read the deployment's environment variables. A blank one is unset, and a bad one is named."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from community_memory.errors import BadInput

Number = TypeVar("Number", int, float)

_SWITCH = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


def text(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def choice(variable: str, choices: Sequence[str], *, default: str) -> str:
    chosen = text(variable).lower() or default
    if chosen not in choices:
        raise BadInput(f"{variable} must be one of: {', '.join(choices)}.")
    return chosen


def switch(variable: str, *, default: bool) -> bool:
    try:
        return _SWITCH[text(variable).lower()] if text(variable) else default
    except KeyError:
        raise BadInput(f"{variable} must be true or false.") from None


def whole_number(variable: str, *, default: int, least: int = 1, most: int = 1_000_000) -> int:
    return _within(variable, int, "a whole number", default, least, most)


def number(variable: str, *, default: float, least: float, most: float) -> float:
    return _within(variable, float, "a number", default, least, most)


def _within(
    variable: str,
    parse: Callable[[str], Number],
    kind: str,
    default: Number,
    least: Number,
    most: Number,
) -> Number:
    try:
        if least <= (value := parse(text(variable) or str(default))) <= most:
            return value
    except ValueError:
        pass
    # Without the value, which may be a secret that was put in the wrong variable.
    raise BadInput(f"{variable} must be {kind} from {least:,} to {most:,}.")
