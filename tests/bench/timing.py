"""What the benchmarks share: running a command on one thread, and measuring what it cost."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
RANKLE = ROOT / "target/release/rankle"


@dataclass(frozen=True)
class Run:
    """A finished command."""

    output: bytes
    cpu_seconds: float
    wall_seconds: float
    megabytes: float

    @property
    def json(self) -> Any:
        return json.loads(self.output)

    @property
    def share(self) -> float:
        """CPU time / wall time. It turns the wall times that rankle reports into CPU times on a busy machine."""
        return min(1.0, self.cpu_seconds / self.wall_seconds)

    @property
    def own_seconds(self) -> float:
        """The CPU time of rankle's work, without its reading and printing."""
        return float(self.json["seconds"]) * self.share


def run(*command: str | Path) -> Run:
    """Run a command on one thread, or stop the benchmark if it fails."""
    environment = os.environ | {"RAYON_NUM_THREADS": "1"}
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds, process.returncode = time.perf_counter() - began, status
        for file in (output, errors):
            file.seek(0)
        if status != 0:
            sys.exit(f"{' '.join(map(str, command))} failed: {errors.read().decode()}")
        return Run(output.read(), usage.ru_utime + usage.ru_stime, wall_seconds, usage.ru_maxrss / 1024)
