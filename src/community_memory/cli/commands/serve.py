"""``serve`` and ``mcp``: the doors that stay open."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

import click

from community_memory.cli.options import DEFAULT_TEAM, open_database, team_option
from community_memory.cli.output import notice


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    default=8000,
    show_default=True,
    help="The port to listen on. 0 picks a free one.",
)
@click.option("--no-worker", is_flag=True, help="Leave detection to other processes.")
@click.option(
    "--team",
    "team_name",
    metavar="NAME",
    envvar="COMMUNITY_MEMORY_TEAM",
    help="The team that the portal's sign-in link opens. Every team is served.",
)
def serve(host: str, port: int, no_worker: bool, team_name: str | None) -> None:
    """Serve the HTTP API, MCP at /mcp and the portal, with a worker."""
    from community_memory.server.listen import address_of, http_server, listen

    with _until_stopped(), listen(host, port) as listener:
        # These take seconds to load, and a port in use needn't wait for them.
        from community_memory.access.sessions import sign_in_link
        from community_memory.scheduling.worker import background_worker
        from community_memory.server.app import create_app
        from community_memory.telemetry.logs import configure_logging

        configure_logging()
        database = open_database()
        server = http_server(create_app(database))
        address = address_of(listener)
        if sys.stderr.isatty():
            portal = f"{sign_in_link(database, address, team_name)} (works once)"
        else:
            portal = f"{address}/ (sign in with a key from: community-memory key create --operator)"
        with nullcontext() if no_worker else background_worker(database):
            notice(f"Portal: {portal}")
            notice(f"API:    {address}/docs")
            notice(f"MCP:    {address}/mcp")
            server.run([listener])


@click.command()
@click.option("--profile", default="default", show_default=True, help="The author of its writes.")
@click.option("--read-only", is_flag=True, help="Offer no tools that write.")
@click.option("--operator", is_flag=True, help="Allow browsing, and retracting anyone's.")
@team_option
def mcp(profile: str, read_only: bool, operator: bool, team_name: str | None) -> None:
    """Serve MCP on standard input and output, with a worker.

    An MCP client starts this command itself. No key is needed.
    """
    from community_memory.access.callers import Caller
    from community_memory.knowledge.text import profile_name
    from community_memory.mcp.stdio import serve_stdio
    from community_memory.scheduling.worker import background_worker
    from community_memory.telemetry.logs import configure_logging

    configure_logging()
    profile = profile_name(profile)
    # Kept even if it stays empty: another client may have opened the same team meanwhile.
    team = open_database().team(team_name or DEFAULT_TEAM, create=not read_only)
    if sys.stdin.isatty():
        notice("Waiting for an MCP client on standard input. Press Ctrl-C to stop.")
    with _until_stopped(), background_worker(team.database):
        serve_stdio(Caller(team, profile, read_only, operator))


@contextmanager
def _until_stopped() -> Iterator[None]:
    """SIGTERM unwinds as Ctrl-C does, so that the worker can release its run."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        signal.signal(signal.SIGTERM, previous)


COMMANDS = [serve, mcp]
