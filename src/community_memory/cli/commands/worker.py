"""``worker``: a worker, alone."""

import signal
import time

import click

from community_memory.cli.options import open_database


@click.command()
def worker() -> None:
    """Keep every team's communities current, until stopped.

    Run any number, on any machines that share the database. Logs are JSON lines on standard
    error. On SIGTERM or Ctrl-C, a run in progress finishes or is left for another worker.
    """
    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda received, _frame: signals.append(received))

    from community_memory.scheduling.worker import a_worker_has_stalled, background_worker
    from community_memory.telemetry.logs import configure_logging

    configure_logging()
    with background_worker(open_database()):
        while not signals:
            if a_worker_has_stalled():
                raise click.ClickException("The worker has stopped polling. Start it again.")
            time.sleep(0.1)


COMMANDS = [worker]
