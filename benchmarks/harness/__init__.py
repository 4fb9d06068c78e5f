"""What the benchmarks share."""

from benchmarks.harness.bench import MILLION, REAL_GRAPHS, Bench, Skipped
from benchmarks.harness.figures import Figure
from benchmarks.harness.processes import Measured

__all__ = ["MILLION", "REAL_GRAPHS", "Bench", "Figure", "Measured", "Skipped"]
