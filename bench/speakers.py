#!/usr/bin/env python3
"""Measure how often 95% intervals hold the population's weights, and how often `compare` is fooled.

The speakers are simulated. Each has the population's weights plus normal deviations, and so may each item.
It takes about a minute. RANKLE names the program, if not the release build.
"""

import argparse
import json
import math
import os
import random
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RANKLE = os.environ.get("RANKLE", ROOT / "target/release/rankle")

# The last constraint has no weight in the population, though speakers deviate on it.
WEIGHTS = {"NoCoda": 1.5, "*Complex": 1.0, "Max": 2.0, "Dep": 2.5, "Idle": 0.0}
# The marks of each candidate of each kind of word.
KINDS = [
    [(1, 0, 0, 0, 0), (0, 0, 1, 0, 0), (0, 0, 0, 1, 0)],
    [(1, 1, 0, 0, 0), (1, 0, 1, 0, 0), (1, 0, 0, 1, 1)],
    [(0, 1, 0, 0, 1), (0, 0, 1, 0, 0), (0, 0, 0, 1, 0)],
    [(1, 0, 0, 0, 0), (0, 0, 0, 0, 1)],
]
ITEMS = 12


@dataclass(frozen=True)
class Study:
    """Its size, and the standard deviations of the speakers' and the items' weights."""

    speakers: int
    tokens: int
    by_speaker: float
    by_item: float = 0.0

    def write(self, path: Path, draws: random.Random) -> None:
        """Write what each speaker says of each item."""
        items = [[draws.gauss(0, self.by_item) for _ in WEIGHTS] for _ in range(ITEMS)]
        with path.open("w") as file:
            print("speaker", "input", "output", "frequency", *WEIGHTS, sep="\t", file=file)
            for speaker in range(self.speakers):
                own = [draws.gauss(weight, self.by_speaker) for weight in WEIGHTS.values()]
                for item, deviations in enumerate(items):
                    rows = KINDS[item % len(KINDS)]
                    costs = (sum((a + b) * n for a, b, n in zip(own, deviations, row, strict=True)) for row in rows)
                    said = draws.choices(rows, [math.exp(-cost) for cost in costs], k=self.tokens)
                    for place, row in enumerate(rows):
                        print(f"s{speaker}", f"x{item}", f"y{place}", said.count(row), *row, sep="\t", file=file)


STUDIES = [Study(20, 5, 0), Study(20, 5, 1), Study(20, 5, 2), Study(8, 10, 1), Study(40, 1, 1), Study(20, 5, 1, 0.5)]


def rankle(command: str, path: Path, options: str) -> Any:
    """Give a command's JSON. Weights may be negative, so that none is at a bound."""
    line = [str(RANKLE), command, str(path), *options.split(), "--allow-negative", "--json"]
    return json.loads(subprocess.run(line, check=True, capture_output=True).stdout)


def coverage(path: Path, options: str) -> float:
    """Give the share of the population's weights, but for the idle one, that lie within their intervals."""
    fit = rankle("learn", path, f"--theory maxent {options}")
    each = zip(WEIGHTS.values(), fit["values"], fit["standard_errors"], strict=True)
    hits = [error is not None and abs(found - truth) < 1.96 * error for truth, found, error in each if truth]
    return sum(hits) / len(hits)


def is_fooled(path: Path, groupings: str) -> bool:
    """Tell whether the idle constraint passes the test at 5%."""
    tests = rankle("compare", path, f"--without Idle --random {groupings}")["tests"]
    return any(test["p_value"] < 0.05 for test in tests)


def main() -> None:
    """Print a row for each kind of study."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200, help="how many of each kind (default 200)")
    count = parser.parse_args().studies
    print("| speakers × tokens of each item | SD by speaker, item | `--random` | pooled | no speakers named |", end=" ")
    print("fooled: `--random` | `--random none` |\n" + "|---:" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        path, draws = Path(folder) / "study.tsv", random.Random(1)
        for study in STUDIES:
            groupings, results = "speaker,item" if study.by_item else "speaker", []
            for _ in range(count):
                study.write(path, draws)
                fits = [coverage(path, it) for it in (f"--random {groupings}", "", "--column speaker=ignore")]
                results.append([*fits, is_fooled(path, groupings), is_fooled(path, "none")])
            cells = (f"{sum(column) / count:.1%} |" for column in zip(*results, strict=True))
            print(f"| {study.speakers} × {study.tokens} | {study.by_speaker}, {study.by_item:g} |", *cells, flush=True)


if __name__ == "__main__":
    main()
