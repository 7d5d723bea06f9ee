"""What a tool did on a set, kept in the work folder so that an interrupted comparison can go on."""

import hashlib
import json
import os
import platform
import sys
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from environments import work_folder

FORMAT = 1  # raise it when a figure changes its meaning


@dataclass
class Result:
    figures: dict[str, float] = field(default_factory=dict)  # none, unless the tool finished
    failure: str | None = None
    timed_out_after: float | None = None
    advises_extended: bool = False
    was_disturbed: bool = False  # by other programs on its cores
    measured_at: str = field(default_factory=lambda: f"{datetime.now():%Y-%m-%d %H:%M}")


class Slot:
    """The place of one result. Its name is a digest of all that the result depends on, so a stale one is not found."""

    def __init__(self, data: dict[str, Any], tool: dict[str, Any], cores: int) -> None:
        machine = [platform.node(), platform.machine(), os.cpu_count(), sys.version]
        key = json.dumps([FORMAT, data, tool, cores, machine])
        self.path = work_folder() / "results" / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"
        self.log = self.path.with_suffix(".log")
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def load(self) -> Result | None:
        try:
            return Result(**json.loads(self.path.read_text()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def save(self, result: Result) -> None:
        unfinished = self.path.with_suffix(f".{os.getpid()}.part")
        unfinished.write_text(json.dumps(asdict(result)))
        unfinished.replace(self.path)

    def clear(self) -> None:
        self.path.unlink(missing_ok=True)
