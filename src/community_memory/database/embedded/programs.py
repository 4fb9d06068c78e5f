"""Find the machine's own PostgreSQL programs."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from community_memory.database.migrate import OLDEST_SERVER
from community_memory.errors import Unavailable

PG_BIN = "COMMUNITY_MEMORY_PG_BIN"

# Packagers keep the server's programs off the PATH: Debian, Red Hat, and Homebrew twice.
_PACKAGED = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


@dataclass(frozen=True, slots=True)
class Programs:
    """A folder that holds ``initdb``, ``pg_ctl`` and ``postgres``."""

    folder: Path
    major: int


def find_programs(major: int | None = None) -> Programs:
    """The programs of that major version or, for a new cluster, the newest that are installed."""
    installed = [found for folder in dict.fromkeys(_folders()) if (found := _inspect(folder))]
    usable = [p for p in installed if p.major >= OLDEST_SERVER and major in (None, p.major)]
    if usable:
        return max(usable, key=lambda programs: programs.major)
    seen = ", ".join(f"version {p.major} in {p.folder}" for p in installed)
    if not seen and (named := os.environ.get(PG_BIN)):
        seen = f"no PostgreSQL server in {named}, which {PG_BIN} names"
    need = (
        f"The embedded database was made by PostgreSQL {major}, and no other version can open it."
        if major
        else f"The embedded database needs PostgreSQL {OLDEST_SERVER} or later."
    )
    raise Unavailable(
        f"{need} Found {seen or 'none on this machine'}. Install it with:\n"
        f"    {_install_command(major)}\n"
        f"Or set {PG_BIN} to the folder that holds its initdb, or "
        "COMMUNITY_MEMORY_DATABASE_URL to another server."
    )


def _folders() -> Iterator[Path]:
    if named := os.environ.get(PG_BIN):
        yield Path(named).expanduser().resolve()
        return
    # Our own environment's programs count even when it isn't activated.
    for path in (str(Path(sys.prefix, "bin")), None):
        if pg_ctl := shutil.which("pg_ctl", path=path):
            yield Path(pg_ctl).resolve().parent
    for pattern in _PACKAGED:
        yield from (folder.resolve() for folder in Path("/").glob(pattern))


def _inspect(folder: Path) -> Programs | None:
    if not all(shutil.which(name, path=folder) for name in ("initdb", "pg_ctl", "postgres")):
        return None
    answer = subprocess.run([folder / "pg_ctl", "--version"], capture_output=True, text=True)
    version = re.search(r"\(PostgreSQL\) (\d+)", answer.stdout)
    return Programs(folder, int(version[1])) if version else None


def _install_command(major: int | None) -> str:
    if shutil.which("apt-get"):
        sudo = "sudo " if os.geteuid() else ""
        return f"{sudo}apt-get install postgresql{f'-{major}' if major else ''}"
    if sys.platform == "darwin" or shutil.which("brew"):
        return f"brew install postgresql@{major or 18}"
    return f"conda install -c conda-forge postgresql{f'={major}' if major else ''}"
