"""GraphRAG, in an environment of its own: it needs another release of the Leiden library."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness.bench import CHECKOUT, Skipped
from benchmarks.harness.processes import measure

_LOCK = CHECKOUT / "requirements" / "graphrag.txt"
_ENVIRONMENT = CHECKOUT / ".tools" / "graphrag"
_PYTHON = _ENVIRONMENT / "bin" / "python"


@dataclass(frozen=True, slots=True)
class PeerRun:
    #: Of the step alone, without the imports or the reading of its input.
    seconds: float
    peak_mb: float
    #: The members of each level-0 community.
    communities: list[list[str]]


def run_graphrag(*files: Path) -> list[PeerRun]:
    """Its community step on each CSV of ``subject`` and ``object``, all in one process."""
    _install()
    # Without this, one of its imports fetches a price list from the network.
    environment = {**os.environ, "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    step = Path(__file__).with_name("peer_step.py")
    process = measure([_PYTHON, "-P", step, *files], environment)
    return [PeerRun(run["seconds"], process.peak_mb, run["communities"]) for run in process.json]


def _install() -> None:
    installed = _ENVIRONMENT / "installed.txt"
    if installed.exists() and installed.read_bytes() == _LOCK.read_bytes():
        return
    if sys.version_info >= (3, 14):
        raise Skipped("GraphRAG needs Python 3.13 or earlier.")
    print(f"Installing GraphRAG in {_ENVIRONMENT}", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", "--clear", _ENVIRONMENT], check=True)
    installer = ["uv", "pip"] if shutil.which("uv") else [str(_PYTHON), "-m", "pip"]
    subprocess.run(
        [*installer, "install", "--quiet", "--requirement", _LOCK],
        env={**os.environ, "VIRTUAL_ENV": str(_ENVIRONMENT)},
        check=True,
    )
    shutil.copyfile(_LOCK, installed)
