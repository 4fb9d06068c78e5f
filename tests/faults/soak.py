"""``make soak``: the fault test, for much longer."""

import logging
import secrets
import time

import click

from tests.faults.faults import REPLICATION_FAULTS, strikes
from tests.faults.fleet import Fleet, ReplicatedFleet, running_fleet

_ONE_REPLICATED_IN = 5


@click.command()
@click.option("--faults", type=click.IntRange(1), default=1_000, show_default=True)
@click.option("--seed", type=int, default=lambda: secrets.randbelow(10**6))
def soak(faults, seed):
    """Strike a fleet under continuous writes, and check every promise after each fault."""
    logging.getLogger("psycopg").setLevel(logging.ERROR)  # It reports each broken connection.
    click.echo(f"Seed {seed}")
    replicated = faults // _ONE_REPLICATED_IN
    _strike(Fleet, strikes(seed), range(1, faults - replicated + 1), seed)
    if replicated:
        numbers = range(faults - replicated + 1, faults + 1)
        _strike(ReplicatedFleet, strikes(seed, REPLICATION_FAULTS), numbers, seed)
    click.echo(f"Held through {faults} faults.")


def _strike(kind, series, numbers, seed):
    with running_fleet(seed, kind) as fleet:
        for number, (fault, phase, delay) in zip(numbers, series, strict=False):
            click.echo(f"{number:>4}  {type(fault).__name__:<20} {phase:<10}", nl=False)
            started = time.monotonic()
            fleet.strike(fault, phase, delay)
            click.echo(f"caught up in {time.monotonic() - started:.1f} s")
        fleet.settle()
    writes = sum(load.writes for load in fleet.loads)
    reads = sum(load.reads for load in fleet.loads)
    windows = sum(len(load.outcomes) for load in fleet.loads)
    click.echo(f"{kind.__name__}: {writes} writes, {reads} reads, {windows} windows.")


if __name__ == "__main__":
    soak()
