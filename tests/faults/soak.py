"""``make soak``: the fault test, for much longer."""

import itertools
import logging
import secrets
import time

import click

from tests.faults.faults import strikes
from tests.faults.fleet import running_fleet


@click.command()
@click.option("--faults", type=click.IntRange(1), default=200, show_default=True)
@click.option("--seed", type=int, default=lambda: secrets.randbelow(10**6))
def soak(faults, seed):
    """Strike a fleet under continuous writes, and check every promise after each fault."""
    logging.getLogger("psycopg").setLevel(logging.ERROR)  # It reports each broken connection.
    click.echo(f"Seed {seed}")
    with running_fleet(seed) as fleet:
        for number, (fault, phase, delay) in enumerate(itertools.islice(strikes(seed), faults), 1):
            click.echo(f"{number:>4}  {type(fault).__name__:<16} {phase:<10}", nl=False)
            started = time.monotonic()
            fleet.strike(fault, phase, delay)
            click.echo(f"caught up in {time.monotonic() - started:.1f} s")
        fleet.settle()
    writes = sum(load.writes for load in fleet.loads)
    reads = sum(load.reads for load in fleet.loads)
    windows = sum(len(load.outcomes) for load in fleet.loads)
    click.echo(f"Held through {faults} faults: {writes} writes, {reads} reads, {windows} windows.")


if __name__ == "__main__":
    soak()
