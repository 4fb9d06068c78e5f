"""Rows that each name their own cells, as JSON objects do."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Any

from community_memory.files.report import Reading, listed
from community_memory.files.rows.cells import is_blank, statement_maker
from community_memory.files.rows.columns import has_both_ends, match_columns, settle_columns
from community_memory.files.rows.dates import with_iso_dates
from community_memory.files.rows.directions import with_directions
from community_memory.knowledge.records import Statement

_MAX_LAYOUTS_KEPT = 1_000


def read_records(
    records: Iterable[tuple[int, Mapping[str, Any]]], reading: Reading
) -> Iterator[Statement]:
    """Each record is matched to fields by its own keys, as records may omit some."""
    return with_iso_dates(with_directions(_statements(records, reading), reading), reading)


def _statements(
    records: Iterable[tuple[int, Mapping[str, Any]]], reading: Reading
) -> Iterator[Statement]:
    layouts: dict[tuple[str, ...], tuple[Callable[..., Any], Callable[..., Statement]]] = {}
    empty = 0
    for count, (line, record) in enumerate(records):
        if all(map(is_blank, record.values())):  # A spreadsheet's blank row, once converted.
            reading.check_empty_rows(empty := empty + 1, count)
            continue
        keys = tuple(record)
        layout = layouts.get(keys)
        if layout is None:
            if layouts and not has_both_ends(match_columns(keys, reading.options.columns)):
                cause = f"The subject or the object is missing. The keys are {listed(keys)}."
                raise reading.error(cause, line)
            if len(layouts) == _MAX_LAYOUTS_KEPT:
                layouts.clear()
            positions = settle_columns(reading, keys, list(record.values()), line)
            layout = layouts[keys] = (
                itemgetter(*(keys[at] for at in positions.values())),
                statement_maker(list(positions), reading.name),
            )
        pick, make = layout
        yield make(pick(record), line)
