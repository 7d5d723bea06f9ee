"""Run a command under a time limit, and measure it together with every process that it starts."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from measure import Run, launcher, read_figures

SAMPLE_SECONDS = 0.25
MB = 1024**2


class RunError(Exception):
    """The command ended badly. Its message is the last line of the log."""


def cpu_seconds_of_others() -> float:
    """A running total of the time that other programs have had on our cores. Only its changes mean something."""
    times = psutil.cpu_times(percpu=True)
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(len(times))
    busy = sum(times[core].user + times[core].nice + times[core].system for core in cores if core < len(times))
    ours = os.times()
    return busy - ours.user - ours.system - ours.children_user - ours.children_system


def run_tree(command: list[Any], environment: dict[str, str], folder: Path, log: Path, timeout: float) -> Run:
    """Run it in `folder`, adding its standard error to `log`. Raises RunError or TimeoutError."""
    with (
        tempfile.NamedTemporaryFile("r") as figures,
        tempfile.TemporaryFile("w+", encoding="utf-8") as output,
        log.open("a") as errors,
    ):
        launch = launcher(figures.name, command)
        process = psutil.Popen(
            launch, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, env=environment, cwd=folder
        )
        try:
            sampled_megabytes = _watch(process, timeout)
        except BaseException:
            _kill(process)
            raise
        if process.returncode:
            raise RunError(_cause(process.returncode, log))
        seconds, largest_process_megabytes = read_figures(figures)
        output.seek(0)
        return Run(seconds, max(largest_process_megabytes, sampled_megabytes), output.read())


def _watch(process: psutil.Popen, timeout: float) -> float:
    """Wait for its end. Gives the most memory that its descendants were seen to hold at once."""
    deadline = time.monotonic() + timeout
    peak = 0.0
    while time.monotonic() < deadline:
        try:
            process.wait(SAMPLE_SECONDS)
        except psutil.TimeoutExpired:
            peak = max(peak, _megabytes_together(process.children(recursive=True)))
        else:
            return peak
    raise TimeoutError


def _megabytes_together(processes: list[psutil.Process]) -> float:
    if len(processes) < 2:
        return 0  # the launcher has the exact peak of a lone process
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)  # a page that they share counts once
    return total / MB


def _kill(process: psutil.Popen) -> None:
    with suppress(psutil.NoSuchProcess):
        for member in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


def _cause(exit_code: int, log: Path) -> str:
    if exit_code == -signal.SIGKILL % 256:
        return "killed, perhaps for lack of memory"
    lines = log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
    return lines[-1].strip() if lines else f"exit code {exit_code}"
