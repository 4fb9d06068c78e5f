"""The records of a JSON file, each with its line."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from community_memory.files.report import Reading
from community_memory.files.streams import Stream

#: Decoded values, each with its line.
Values = Iterable[tuple[int, Any]]

# Numbers keep their spelling, as they may be names.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
# The first line ends a record and the second starts one, which no single JSON value does.
_JSON_LINES = re.compile(r"\s*+[{\[].*[}\]]\s*\n\s*+[{\[]")
_ARRAY_OF_RECORDS = re.compile(r"\s*+\[(?=\s*+[\[\]{])")
_NEXT_RECORD = re.compile(r"[^\s,]")


def json_values(stream: Stream, reading: Reading) -> Iterator[tuple[int, Any]]:
    """Each top-level value, or each item of a top-level array. Only JSON Lines is streamed."""
    is_lines = _JSON_LINES.match(stream.head_text())
    for line, text in stream.filled_lines() if is_lines else [(1, stream.whole_text().rstrip())]:
        if not text:
            raise reading.error("The file is empty.")
        at = counted = 0
        if array := _ARRAY_OF_RECORDS.match(text):
            if not text.endswith("]"):
                raise reading.error(
                    "The file ends before its JSON array does, or has text after it."
                )
            text, at = text[:-1], array.end()
        while found := _NEXT_RECORD.search(text, at):
            line += text.count("\n", counted, found.start())
            counted = found.start()
            if found[0] not in "{[":
                raise reading.error("Expected a JSON object or array here.", line)
            if array and at > array.end() and "," not in text[at:counted]:
                raise reading.error("This is not valid JSON: a comma or ] is missing.", line)
            try:
                value, at = _DECODER.raw_decode(text, counted)
            except json.JSONDecodeError as error:
                cause = f"This is not valid JSON: {error.msg.removesuffix(' at')}."
                raise reading.error(cause, line + text.count("\n", counted, error.pos)) from error
            except RecursionError as error:
                raise reading.error("The JSON is nested hundreds of levels deep.", line) from error
            yield line, value


def objects(values: Values, reading: Reading) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, value in values:
        if not isinstance(value, dict):
            raise reading.error("Expected a JSON object here.", line)
        yield line, value
