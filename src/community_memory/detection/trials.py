"""The settings that a trial may try: those that bear on its result."""

from collections.abc import Mapping
from dataclasses import fields

from community_memory.clustering.contract import Configuration
from community_memory.errors import BadInput
from community_memory.settings.team import resolve_settings

_BUDGETS = ("max_nodes", "max_edges", "max_memory_mb", "timeout_seconds", "stream_timeout_seconds")
_TRIABLE = (*(field.name for field in fields(Configuration)), *_BUDGETS)
# The team isn't known yet, so a tried size is checked against these. The run checks it again.
_WIDEST_SIZES = {"min_community_size": 1, "max_community_size": 2_000_000_000}


def check_trial(trial: Mapping[str, object]) -> None:
    """Refuse a bad value, and a setting that the run would ignore while seeming to try it."""
    resolve_settings({**_WIDEST_SIZES, **trial})
    for name in trial:
        if name not in _TRIABLE:
            raise BadInput(f"A trial can't try {name}. It takes {', '.join(_TRIABLE)}.")
