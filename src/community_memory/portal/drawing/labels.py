"""Fit a name into a few short lines. The server has no fonts, so widths are generous guesses."""

import unicodedata
from functools import lru_cache

FONT_PX = 12
LINE_PX = 15

_ENOUGH_CHARS = 200


def width_px(text: str) -> float:
    return sum(map(_width_em, text)) * FONT_PX


def wrap(text: str, max_px: float, max_lines: int) -> tuple[str, ...]:
    """Break at spaces where there are any, and end in an ellipsis if some is left over."""
    rest = " ".join(text[:_ENOUGH_CHARS].split())
    lines: list[str] = []
    while rest:
        fits = _fitting(rest, max_px)
        if fits < len(rest) and len(lines) == max_lines - 1:
            return (*lines, rest[: _fitting(rest, max_px - FONT_PX)].rstrip(" ,;·") + "…")
        if fits < len(rest) and (space := rest.rfind(" ", 0, fits + 1)) > 0:
            fits = space
        lines.append(rest[:fits])
        rest = rest[fits:].lstrip()
    return tuple(lines)


def _fitting(text: str, max_px: float) -> int:
    used = 0.0
    for index, character in enumerate(text):
        used += _width_em(character) * FONT_PX
        if used > max_px:
            return max(index, 1)
    return len(text)


@lru_cache(maxsize=4096)
def _width_em(character: str) -> float:
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.25 if unicodedata.category(character) == "So" else 1.02
    if character in "mwMW@%…—":
        return 0.96
    if character in " .,:;'!|ijlI":
        return 0.3
    if character in "frt()-/":
        return 0.41
    return 0.74 if character.isupper() else 0.62
