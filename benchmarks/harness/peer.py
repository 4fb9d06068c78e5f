"""GraphRAG, in an environment of its own: it needs another release of the Leiden library."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness.bench import CHECKOUT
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


def run_graphrag(edges: Path) -> PeerRun:
    """Its community step, on a CSV with ``subject`` and ``object`` columns."""
    _install()
    # Without this, one of its imports fetches a price list from the network.
    environment = {**os.environ, "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    measured = measure(
        [_PYTHON, "-P", Path(__file__).with_name("peer_step.py"), edges], environment
    )
    reply = measured.json
    return PeerRun(reply["seconds"], measured.peak_mb, reply["communities"])


def _install() -> None:
    installed = _ENVIRONMENT / "installed.txt"
    if installed.exists() and installed.read_bytes() == _LOCK.read_bytes():
        return
    print(f"Installing GraphRAG in {_ENVIRONMENT}", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", "--clear", _ENVIRONMENT], check=True)
    installer = ["uv", "pip"] if shutil.which("uv") else [str(_PYTHON), "-m", "pip"]
    subprocess.run(
        [*installer, "install", "--quiet", "--requirement", _LOCK],
        env={**os.environ, "VIRTUAL_ENV": str(_ENVIRONMENT)},
        check=True,
    )
    shutil.copyfile(_LOCK, installed)
