"""The command, run at a real terminal."""

import os
import pty
import subprocess
import sys
from contextlib import contextmanager


class Terminal:
    def __init__(self, process, keyboard):
        self._process, self._keyboard = process, keyboard

    def read_until(self, prompt):
        """All that it has printed since the last call. Prompts end in ": "."""
        shown = b""
        while not (prompt.encode() in shown and shown.endswith(b": ")):
            piece = os.read(self._process.stdout.fileno(), 65_536)
            assert piece, shown.decode()
            shown += piece
        return shown.decode()

    def type(self, line):
        os.write(self._keyboard, f"{line}\n".encode())

    def finish(self):
        """Its exit code, and the rest of what it printed."""
        rest = self._process.stdout.read().decode()
        return self._process.wait(), rest


@contextmanager
def at_a_terminal(database_url, *words):
    keyboard, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "community_memory", *words],
        stdin=terminal,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, "COMMUNITY_MEMORY_DATABASE_URL": database_url},
    ) as process:
        try:
            yield Terminal(process, keyboard)
        finally:
            process.kill()
            os.close(keyboard)
            os.close(terminal)
