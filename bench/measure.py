"""Timing whole processes, and their peak memory."""

import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

MAX_RUNS_PER_ROUND = 10
SECONDS_PER_ROUND = 0.5
SECONDS_PER_COMMAND = 3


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


def peak_mebibytes(command: list[str], folder: Path) -> float:
    """Asks GNU time, since a child of this process would count the parent's own memory."""
    report = folder / "memory.txt"
    run(["time", "-f", "%M", "-o", str(report), *command])
    return int(report.read_text()) / 1024


def run_round(command: list[str]) -> list[float]:
    times = [run(command)]
    while len(times) < MAX_RUNS_PER_ROUND and sum(times) < SECONDS_PER_ROUND:
        times.append(run(command))
    return times


def measure(commands: list[list[str]], folder: Path, rounds: int = 5) -> list[Cost]:
    """The median time of each command, after a run that warms the caches and gives its memory.

    They take turns, so that a shared machine's slow spells fall on all of them.
    """
    peaks = [peak_mebibytes(command, folder) for command in commands]
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, its_times in zip(commands, times):
            if sum(its_times) < SECONDS_PER_COMMAND:
                its_times += run_round(command)
    return [Cost(statistics.median(each), peak) for each, peak in zip(times, peaks)]
