"""Each benchmark's latest figures, kept as a file so that it can be run again on its own."""

import json
import platform
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

import psutil

import community_memory as cm
from benchmarks.harness.figures import Figure

FOLDER = Path(__file__).resolve().parents[1] / "results"


@dataclass(frozen=True, slots=True)
class Result:
    date: str
    machine: str
    figures: list[Figure]


def save(name: str, figures: list[Figure], database: cm.Database) -> None:
    result = Result(datetime.now(UTC).date().isoformat(), _machine(database), figures)
    FOLDER.mkdir(exist_ok=True)
    text = json.dumps(asdict(result), indent=1, ensure_ascii=False, default=float)
    (FOLDER / f"{name}.json").write_text(text + "\n", encoding="utf-8")


def load(name: str) -> Result | None:
    if not (path := FOLDER / f"{name}.json").exists():
        return None
    saved = json.loads(path.read_text(encoding="utf-8"))
    return Result(saved["date"], saved["machine"], [Figure(**row) for row in saved["figures"]])


def _machine(database: cm.Database) -> str:
    with database.begin() as connection:
        postgres = connection.info.server_version // 10_000
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{psutil.cpu_count()} cores ({_processor()}), {memory:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}, PostgreSQL {postgres}"
    )


def _processor() -> str:
    if (described := Path("/proc/cpuinfo")).exists():
        for line in described.read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.machine()
