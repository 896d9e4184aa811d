#!/usr/bin/env python3
"""Draw docs/noise.svg: the mistakes of each ranking learner in one pass through simulated noisy streams.

Needs matplotlib and ../shared. RANKLE names the command, if it is not the release build.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from timing import ROOT, SHARED, run

sys.path.append(str(ROOT / "scripts"))

from project import command

LEARNERS = ["cd", "edcd", "minimal-gla", "mrcd", "halving", "gla", "weighted-majority", "sampled-majority"]
PERCENTS, SEEDS = [0, 1, 2, 5, 10, 15, 20], [1, 2, 3]
GLA_SETTINGS = [["--plasticity", plasticity, "--samples", "1"] for plasticity in ["0.03", "0.1", "0.3", "1", "3"]]


def write_stream(file: Path, noise: float, seed: int) -> int:
    """Write 2,000 examples on 12 constraints, and return how many of them have a flipped winner."""
    options = ["--constraints=12", "--examples=2000", f"--noise={noise}", f"--seed={seed}"]
    made = subprocess.run([sys.executable, SHARED / "noise/make_stream.py", *options], check=True, capture_output=True)
    file.write_bytes(made.stdout)
    return int(made.stderr.split()[0])


def mean_mistakes(streams: list[Path], learner: str, settings: list[str]) -> float:
    options = ["--in-order", "--json", "--learner", learner, *settings]
    return statistics.fmean(run(command(), "learn", file, *options).json["mistakes"] for file in streams)


def main() -> None:
    curves: dict[str, list[float]] = {name: [] for name in [*LEARNERS, "the true ranking"]}
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder) / f"{seed}.tsv" for seed in SEEDS]
        for percent in PERCENTS:
            flips = [write_stream(file, percent / 100, seed) for file, seed in zip(streams, SEEDS, strict=True)]
            curves["the true ranking"].append(statistics.fmean(flips))
            for learner in LEARNERS:
                grid = GLA_SETTINGS if learner == "gla" else [[]]
                curves[learner].append(min(mean_mistakes(streams, learner, settings) for settings in grid))

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "rankle"})
    figure, axes = plt.subplots(figsize=(8, 4.5), layout="constrained")
    by_height = sorted(curves.items(), key=lambda curve: -curve[1][-1])
    for (name, counts), marker in zip(by_height, "osv^D<P+ ", strict=True):
        axes.plot(PERCENTS, counts, "k:" if marker == " " else f"-{marker}", label=name, markersize=5)
    axes.set(xlabel="noisy examples, %", ylabel="mistakes in 2,000 examples", xticks=PERCENTS, ylim=0)
    axes.set_title(f"12 constraints, simulated streams, mean of {len(SEEDS)}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(ROOT / "docs/noise.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
