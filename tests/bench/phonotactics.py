#!/usr/bin/env python3
"""Print how well `phonotactics` agrees with the ratings of ../shared/phonotactics, and its CPU time.

Then print its time and memory on a simulated language, as the list grows tenfold. It needs GNU time.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[2] / folder) for folder in ["scripts", "tests/system"]]

from project import command
from word_lists import DATA, TESTS, learn, simulated

SEEDS = range(1, 6)


def cost(*arguments: str | Path) -> tuple[float, float]:
    """The CPU seconds and the megabytes of one whole run."""
    line = ["time", "--format=%U %S %M", command(), "phonotactics", "--json", *arguments]
    user, system, kilobytes = subprocess.run(line, check=True, capture_output=True).stderr.split()[-3:]
    return float(user) + float(system), int(kilobytes) / 1000


def main() -> None:
    print("| test | defaults | five seeds: mean | least | constraints | CPU seconds |\n|---|" + "---:|" * 5)
    for test, (words, measure, _) in TESTS.items():
        runs = [learn(test, "--seed", str(seed)) for seed in SEEDS]
        scores = [run[measure] for run in runs]
        seconds, _ = cost(DATA / f"{words}.txt", "--features", DATA / f"{test.split('-')[0]}-features.txt")
        cells = f"{scores[0]:.3f} | {statistics.mean(scores):.3f} | {min(scores):.3f}"
        print(f"| {test} | {cells} | {len(runs[0]['constraints'])} | {seconds:.2f} |", flush=True)

    print("\n| simulated words | CPU seconds | MB |\n|" + "---:|" * 3)
    with tempfile.TemporaryDirectory() as folder:
        for count in [2_000, 20_000, 200_000]:
            (file := Path(folder) / "words.txt").write_text("\n".join(simulated(count)))
            seconds, megabytes = cost(file)
            print(f"| {count:,} | {seconds:.2f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
