"""Timing whole processes, and their peak memory."""

import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

FEWEST_RUNS = 3
MOST_RUNS = 30


@dataclass
class Cost:
    seconds: float
    mebibytes: float


def run(command: list[str]) -> float:
    start = time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    elapsed = time.perf_counter() - start
    if result.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")
    return elapsed


def measure(command: list[str], folder: Path, patience: float = 2) -> Cost:
    """The median time of as many runs as fit in `patience` seconds, within bounds.

    The first run warms the caches, and gives the peak resident memory. That comes from GNU time,
    since a child of this process would count the parent's own.
    """
    report = folder / "memory.txt"
    run(["time", "-f", "%M", "-o", str(report), *command])
    times: list[float] = []
    while len(times) < FEWEST_RUNS or (len(times) < MOST_RUNS and sum(times) < patience):
        times.append(run(command))
    return Cost(statistics.median(times), int(report.read_text()) / 1024)
