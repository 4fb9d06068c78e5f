"""Show on standard error what a run is doing."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from community_memory.cli.output import notice

_DOING = {
    "waiting": "Waiting for a run in progress",
    "count": "Counting the graph",
    "stream": "Reading the graph",
    "cluster": "Clustering",
    "stage": "Storing the communities",
    "summarise": "Writing summaries",
    "publish": "Publishing",
    "report": "Drawing the report",
}


@contextmanager
def run_progress() -> Iterator[Callable[[str], None]]:
    """An ``on_phase`` for ``detect``: a spinner on a terminal, else a line for each phase."""
    if not sys.stderr.isatty():
        said = set()

        def say_once(phase: str) -> None:
            if phase not in said:
                said.add(phase)
                notice(f"{_DOING[phase]}…")

        yield say_once
        return

    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    columns = SpinnerColumn(), "{task.description}", TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Starting", total=None)
        yield lambda phase: progress.update(task, description=_DOING[phase])
