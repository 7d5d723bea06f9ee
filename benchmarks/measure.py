"""Run whole processes, and measure their time and peak memory."""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

CLASSIFY = [sys.executable, "-m", "selector"]
BASELINE = [sys.executable, str(Path(__file__).with_name("baseline.py"))]

# A child starts with its parent's peak memory, so a small process in between does the measuring.
_LAUNCHER = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
with open(sys.argv[1], "w") as file:
    print(time.perf_counter() - began, usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024), file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str


def launcher(figures: str, command: Any) -> list[str]:
    """A command that runs `command`, and writes its figures to a file."""
    return [sys.executable, "-S", "-c", _LAUNCHER, figures, *map(str, command)]


def read_figures(figures: IO[str]) -> tuple[float, float]:
    """The seconds, and the peak megabytes of the largest process."""
    seconds, megabytes = map(float, figures.read().split())
    return seconds, megabytes


def run(*command: Any) -> Run:
    with tempfile.NamedTemporaryFile("r") as figures:
        done = subprocess.run(launcher(figures.name, command), capture_output=True, encoding="utf-8", check=False)
        if done.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        seconds, megabytes = read_figures(figures)
    return Run(seconds, megabytes, done.stdout)


def fastest(times: int, *command: Any) -> Run:
    return min((run(*command) for _ in range(times)), key=lambda timed: timed.seconds)


def compile_bytecode() -> None:
    """An installed package is compiled; a checkout may not be."""
    run(sys.executable, "-m", "compileall", "-q", Path(__file__).parent.parent / "selector")
