#!/usr/bin/env python3
"""Show how time and memory grow at ten times the candidates, constraints, labels and examples.

The files are simulated. Each figure is the CPU time or the peak memory of a whole run on one thread, reading
included, and each cell is the ratio of the larger run's to the smaller's. Needs GNU time (Debian: time).
"""

import os
import random
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

TABLEAUX = {"examples": 400, "candidates": 30, "constraints": 20}
SEQUENCES = {"examples": 2000, "labels": 5}
ON_TABLEAUX = [
    "eval --theory maxent",
    "learn --learner gla --epochs 50 --samples 100",
    "learn --learner gla --theory hg --epochs 50 --samples 100",
    "learn --learner edcd --epochs 50",
    "learn --learner sga --epochs 50",
    "learn --learner perceptron --epochs 50",
    "learn --learner sampled-majority --epochs 1",
    "learn --learner mrcd",
    "learn --learner lbfgs --sigma2 1",
    "rank",
]
ON_SEQUENCES = ["tagger train --learner perceptron --epochs 10", "tagger train --learner lbfgs --epochs 10"]


def write_tableaux(path: Path, examples: int, candidates: int, constraints: int) -> None:
    """Each candidate violates a quarter of the constraints. The winners are those of the file's order."""
    draws = random.Random(1)
    with path.open("w") as file:
        print("input", "output", "frequency", *(f"C{index}" for index in range(constraints)), sep="\t", file=file)
        for example in range(examples):
            rows = [draws.choices("0012", (3, 3, 1, 1), k=constraints) for _ in range(candidates)]
            winner = rows.index(min(rows))
            for index, row in enumerate(rows):
                print(f"x{example}", f"y{index}", int(index == winner), *row, sep="\t", file=file)


def write_sequences(path: Path, examples: int, labels: int) -> None:
    """Sequences of ten tokens, each with eight of 4,000 attributes, of which the first gives its label."""
    draws = random.Random(1)
    with path.open("w") as file:
        for token in range(10 * examples):
            attributes = draws.choices(range(4000), k=8)
            ending = "\n\n" if token % 10 == 9 else "\n"
            print(f"L{attributes[0] % labels}", *(f"a{index}" for index in attributes), sep="\t", end=ending, file=file)


def cost(command: str, path: Path, sizes: dict[str, int]) -> tuple[float, float]:
    """Give the CPU seconds and the peak kilobytes of one run."""
    values = ["--values", ",".join("1" * sizes["constraints"]), "--best", "1"] if command.startswith("eval") else []
    timed = ["/usr/bin/time", "--format", "%M", str(ROOT / "target/release/rankle"), *command.split(), str(path)]
    environment = os.environ | {"RAYON_NUM_THREADS": "1"}
    with subprocess.Popen([*timed, *values], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=environment) as run:
        assert run.stderr
        report = run.stderr.read().decode()
        _, status, usage = os.wait4(run.pid, 0)
    if status != 0:
        raise SystemExit(report)
    return usage.ru_utime + usage.ru_stime, float(report.split()[-1])


def table(folder: Path, write: Callable[..., None], base: dict[str, int], commands: list[str]) -> None:
    """Print a row for each command, and a column for each size that grows."""
    files = {"base": base} | {name: base | {name: 10 * size} for name, size in base.items()}
    for name, sizes in files.items():
        write(folder / name, **sizes)
    print("\n| time, memory | base |", *(f"10 times {size:,} {name} |" for name, size in base.items()))
    print("|---" * (len(base) + 2) + "|")
    for command in commands:
        seconds, kilobytes = min(cost(command, folder / "base", base) for _ in range(3))
        grown = (cost(command, folder / name, files[name]) for name in base)
        cells = (f"{time / seconds:.1f}, {memory / kilobytes:.1f} |" for time, memory in grown)
        print(f"| `{command}` | {seconds * 1e3:.0f} ms, {kilobytes / 1024:.0f} MB |", *cells, flush=True)


def main() -> None:
    """Build, and measure."""
    subprocess.run(["cargo", "build", "--quiet", "--release", "-p", "rankle-cli"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as folder:
        table(Path(folder), write_tableaux, TABLEAUX, ON_TABLEAUX)
        table(Path(folder), write_sequences, SEQUENCES, ON_SEQUENCES)


if __name__ == "__main__":
    main()
