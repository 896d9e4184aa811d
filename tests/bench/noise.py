#!/usr/bin/env python3
"""Count the mistakes of the ranking learners on simulated noisy streams.

`plot` draws docs/noise.svg, and needs matplotlib. `targets` runs `sampled-majority` and the GLA on
the streams of ../shared/noise, and `dense` on streams with ten candidates. Each prints a table.
"""

import argparse
import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RANKLE = ROOT / "target/release/rankle"

# A stream as a native table, and how many of its examples are noise.
Stream = tuple[str, int]

# Constraints, examples and noise.
TARGETS = [(12, 2000, 0.05), (50, 5000, 0.05), (100, 10000, 0.01)]
PLASTICITIES = ["0.03", "0.1", "0.3", "1", "3"]
RANKING_LEARNERS = ["cd", "edcd", "minimal-gla", "mrcd", "halving", "gla", "weighted-majority", "sampled-majority"]


def shared_stream(constraints: int, examples: int, noise: float, seed: int) -> Stream:
    """Make a stream whose two candidates differ on four constraints."""
    options = [f"--constraints={constraints}", f"--examples={examples}", f"--noise={noise}", f"--seed={seed}"]
    script = ROOT.parent / "shared/noise/make_stream.py"
    made = subprocess.run([sys.executable, script, *options], check=True, capture_output=True, text=True)
    return made.stdout, int(made.stderr.split()[0])


def dense_stream(constraints: int, examples: int, noise: float, seed: int, density: float = 0.3) -> Stream:
    """Make a stream of ten candidates, with one or two marks in a share `density` of the cells."""
    rng = random.Random(seed)
    ranking = rng.sample(range(constraints), constraints)
    rows = ["\t".join(["input", "output", "frequency", *(f"C{c}" for c in range(constraints))])]
    flips = 0
    for example in range(examples):
        marks = [[rng.randint(1, 2) if rng.random() < density else 0 for _ in ranking] for _ in range(10)]
        best = min(marks, key=lambda row: [row[c] for c in ranking])
        losers = [index for index, row in enumerate(marks) if row != best]
        flipped = rng.random() < noise and bool(losers)
        heard = rng.choice(losers) if flipped else marks.index(best)
        flips += flipped
        rows += ["\t".join(map(str, [f"x{example}", i, int(i == heard), *row])) for i, row in enumerate(marks)]
    return "\n".join(rows) + "\n", flips


def mistakes(table: str, learner: str, *options: str, command: Path = RANKLE) -> int:
    """Count a learner's mistakes in one pass through `table`."""
    with tempfile.NamedTemporaryFile("w", suffix=".tsv") as file:
        file.write(table)
        file.flush()
        line: list[str | Path] = [command, "learn", file.name, "--in-order", "--json", "--learner", learner]
        answer = subprocess.run([*line, *options], check=True, capture_output=True)
    return int(json.loads(answer.stdout)["mistakes"])


def mean_mistakes(streams: list[Stream], learner: str) -> float:
    """Average a learner's mistakes. The GLA gets the plasticity that is best in hindsight."""
    tunings = [["--plasticity", p, "--samples", "1"] for p in PLASTICITIES] if learner == "gla" else [[]]
    return min(statistics.mean(mistakes(table, learner, *tuning) for table, _ in streams) for tuning in tunings)


def compare(make: Callable[[int, int, float, int], Stream], cases: list[tuple[int, int, float]], seeds: int) -> bool:
    """Print rows of a table, and tell whether every run kept within flips + log2 N!."""
    kept = True
    for constraints, examples, noise in cases:
        streams = [make(constraints, examples, noise, seed) for seed in range(1, seeds + 1)]
        excess = [mistakes(table, "sampled-majority") - flips for table, flips in streams]
        flips, allowed = statistics.mean(flips for _, flips in streams), math.log2(math.factorial(constraints))
        gla = mean_mistakes(streams[:3], "gla")
        cells = f"{flips:.0f} | {flips + statistics.mean(excess):.0f} | {max(excess)} | {allowed:.0f} | {gla:.0f}"
        print(f"| {constraints} | {examples} | {noise:.0%} | {cells} |", flush=True)
        kept &= max(excess) <= allowed
    return kept


def plot(seeds: int) -> None:
    """Draw mistakes against noise for every ranking learner."""
    import matplotlib.pyplot as plt

    percents, curves = [0, 1, 2, 5, 10, 15, 20], dict[str, list[float]]()
    for percent in percents:
        streams = [shared_stream(12, 2000, percent / 100, seed) for seed in range(1, seeds + 1)]
        for learner in RANKING_LEARNERS:
            curves.setdefault(learner, []).append(mean_mistakes(streams, learner))
        curves.setdefault("the true ranking", []).append(statistics.mean(flips for _, flips in streams))

    print("| learner |", " | ".join(f"{percent}%" for percent in percents), "|\n|---|" + "---:|" * len(percents))
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "rankle"})
    figure, axes = plt.subplots(figsize=(8, 4.5), layout="constrained")
    by_height = sorted(curves.items(), key=lambda curve: -curve[1][-1])
    for (name, counts), marker in zip(by_height, "osv^D<P+ ", strict=True):
        print(f"| {name} |", " | ".join(f"{count:.0f}" for count in counts), "|")
        axes.plot(percents, counts, "k:" if marker == " " else f"-{marker}", label=name, markersize=5)
    axes.set(xlabel="noisy examples, %", ylabel="mistakes in 2,000 examples", xticks=percents, ylim=0)
    axes.set_title(f"12 constraints, simulated streams, mean of {seeds}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(ROOT / "docs/noise.svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    """Run one of the three."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["plot", "targets", "dense"])
    parser.add_argument("--seeds", type=int, default=5, help="streams of each kind (default 5)")
    arguments = parser.parse_args()
    subprocess.run(["cargo", "build", "--quiet", "--release", "-p", "rankle-cli"], cwd=ROOT, check=True)
    if arguments.task == "plot":
        plot(arguments.seeds)
        return
    header = (
        "| N | examples | noise | flips | sampled-majority | most over flips | log₂ N! | best GLA |\n|" + "---:|" * 8
    )
    if arguments.task == "targets":
        print(header)
        sys.exit(not compare(shared_stream, TARGETS, arguments.seeds))
    for density in (0.1, 0.5):
        print(f"\nTen candidates, marks in {density:.0%} of the cells:\n\n{header}")
        compare(partial(dense_stream, density=density), TARGETS[:2], arguments.seeds)


if __name__ == "__main__":
    main()
