"""JSON text as a stream of records, each with its line, whether or not an array holds them.

The standard library decodes each record, and this only finds where one starts. A streaming library
such as ijson can't take its place: it gives numbers as ``Decimal`` or ``int``, which turns the name
``1e3`` into ``1E+3``; it refuses the ``NaN`` that Python and pandas write; and it knows no lines,
which messages about a record need.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from community_memory.errors import BadInput
from community_memory.files.report import Reading
from community_memory.files.streams import MAX_DOCUMENT_BYTES, Stream

#: Decoded values, each with its line.
Values = Iterable[tuple[int, Any]]

# Numbers keep their spelling, as they may be names.
_TEXT_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
# Code fences come along when JSON is copied from a chat or a page.
_GAP = re.compile(r"(?:\s+|```[a-z]*)*+")
_ARRAY_OF_RECORDS = re.compile(r"\[\s*+[\[\]{]")
_BETWEEN_LINES = re.compile(r"\s*+(?=\{)")
_BETWEEN_ITEMS = re.compile(r"\s*+,\s*+(?=\{)")
_LOOKAHEAD_CHARS = 4096


class _Cursor:
    """A position in text that is read on demand."""

    def __init__(self, stream: Stream, reading: Reading, decoder: json.JSONDecoder) -> None:
        self.line = 1
        self._blocks = stream.text_blocks()
        self._reading = reading
        self._decode = decoder.raw_decode
        self._text = ""
        self._at = 0

    def peek(self) -> str:
        """The next character that isn't space, or nothing at the end."""
        while True:
            self._move(_GAP.match(self._text, self._at).end())  # type: ignore[union-attr]
            if len(self._text) - self._at > _LOOKAHEAD_CHARS or not self._read_more():
                return self._text[self._at : self._at + 1]

    def take(self, pattern: re.Pattern[str] | str) -> bool:
        """Step over one character, if the text there starts as given."""
        first = self.peek()
        found = (
            first == pattern if isinstance(pattern, str) else pattern.match(self._text, self._at)
        )
        self._at += bool(found)
        return bool(found)

    def record(self) -> tuple[int, Any]:
        if self.peek() not in ("{", "["):
            raise self.error("Expected a JSON object or array here")
        while True:
            try:
                value, end = self._decode(self._text, self._at)
            except json.JSONDecodeError as error:
                # An error on the buffer's last line may only mean that the rest isn't read yet.
                if self._text.find("\n", error.pos) >= 0 or not self._read_more():
                    raise self._syntax_error(error) from error
            except RecursionError as error:
                raise self.error("The JSON is nested many hundreds of levels deep") from error
            except ValueError as error:
                raise self.error("A number has too many digits") from error
            else:
                line = self.line
                self._move(end)
                return line, value

    def plain_records(self, after: re.Pattern[str]) -> Iterator[tuple[int, Any]]:
        """The fast path: decode objects in a tight loop while each is wholly in the buffer and is
        followed by the separator ``after``. The slower ``record`` handles whatever stops it."""
        text, at, line = self._text, self._at, self.line
        with suppress(ValueError, RecursionError):
            while text.startswith("{", at):
                value, end = self._decode(text, at)
                if not (gap := after.match(text, end)):
                    break
                yield line, value
                line += text.count("\n", at, gap.end())
                at = gap.end()
        self._at, self.line = at, line

    def error(self, cause: str) -> BadInput:
        return self._reading.error(f"{cause}.", self.line)

    def _syntax_error(self, error: json.JSONDecodeError) -> BadInput:
        lines_on = error.doc.count("\n", self._at, error.pos)
        place = f" on line {self.line + lines_on}" if lines_on else ""
        return self.error(f"This is not valid JSON: {error.msg.removesuffix(' at')}{place}")

    def _move(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        """Double the unread text, so that retrying a long record costs linear time."""
        unread = len(self._text) - self._at
        if unread > MAX_DOCUMENT_BYTES:
            raise self.error(
                f"One JSON value is over the limit of {MAX_DOCUMENT_BYTES // 10**6} MB"
            )
        pieces, added = [], 0
        for block in self._blocks:
            pieces.append(block)
            added += len(block)
            if added >= unread or unread + added > MAX_DOCUMENT_BYTES:
                break
        if pieces:
            self._text, self._at = "".join([self._text[self._at :], *pieces]), 0
        return bool(pieces)


def json_values(
    stream: Stream, reading: Reading, decoder: json.JSONDecoder = _TEXT_DECODER
) -> Iterator[tuple[int, Any]]:
    """Each top-level object or row, and each one in a top-level array."""
    cursor = _Cursor(stream, reading, decoder)
    if not cursor.peek():
        raise reading.error("The file is empty.")
    while first := cursor.peek():
        if first == "{" or not cursor.take(_ARRAY_OF_RECORDS):
            yield from cursor.plain_records(_BETWEEN_LINES)
            yield cursor.record()
            continue
        while not cursor.take("]"):
            if not cursor.peek():
                raise cursor.error("The file ends before its JSON array does")
            yield from cursor.plain_records(_BETWEEN_ITEMS)
            yield cursor.record()
            if not cursor.take(",") and cursor.peek() not in ("]", ""):
                raise cursor.error("This is not valid JSON: a comma or ] is missing")


def objects(values: Values, reading: Reading) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, value in values:
        if not isinstance(value, dict):
            raise reading.error("Expected a JSON object here.", line)
        yield line, value
