#!/usr/bin/env python3
"""Run Praat's workloads and the same work in rankle, side by side on one thread, and print the ratios.

Needs `praat_nogui` (Debian: praat) and ../shared. Praat's time is CPU time less start-up and reading.
rankle's is the `seconds` that it reports, as CPU time: with the preparing of the tableaux, without reading.
"""

import argparse
import statistics
import sys
from pathlib import Path

from timing import RANKLE, SHARED, run

PRAAT = SHARED / "praat"

# Each workload's grammar, and its data or its number of tableaux.
WORKLOADS: dict[str, tuple[str, str | int]] = {
    "learn-npa": ("npa", "npa.PairDistribution"),
    "learn-tongue-root": ("tongue-root-nine", "tongue-root-nine.PairDistribution"),
    "learn-metrics": ("metrics", "metrics.PairDistribution"),
    "learn-metrics-overt": ("metrics", "metrics-overt.Distributions"),
    "eval-npa": ("npa", 2),
    "eval-tongue-root": ("tongue-root-nine", 36),
    "eval-metrics": ("metrics", 62),
}
# Each strategy's noise, and where its constraints start.
STRATEGIES = {"ot": (2, 100), "hg": (2, 10), "maxent": (0, 10)}


def rankle_options(workload: str, strategy: str, data: int, constraints: int) -> list[str]:
    """Give the arguments with which rankle does the work that Praat did."""
    grammar, source = WORKLOADS[workload]
    noise, start = STRATEGIES[strategy]
    common = [str(PRAAT / "files" / f"{grammar}.OTGrammar"), "--theory", strategy, "--json"]
    if isinstance(source, int):
        return ["eval", *common, "--noise", str(noise), "--samples", str(data // source)]
    schedule = ",".join(f"{data // 4}:{plasticity}:{noise}" for plasticity in (1, 0.1, 0.01, 0.001))
    values = ",".join([str(start)] * constraints)
    learning = ["--learner", "gla", "--parse", "rip", "--schedule", schedule, "--values", values]
    return ["learn", *common, "--observed", str(PRAAT / "files" / source), *learning, "--samples", "100"]


def main() -> None:
    """Measure, print a table, and fail if a ratio is below 8 or their geometric mean below 20."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help="only those whose names hold one of these words")
    parser.add_argument("--runs", type=int, default=2, help="each side's best of this many (default 2)")
    parser.add_argument("--rankle", type=Path, default=RANKLE, help="default: what `cargo build --release` makes")
    arguments = parser.parse_args()

    print("| workload | strategy | Praat, ns a datum | rankle, ns | ratio |\n|---|---|---:|---:|---:|")
    ratios = []
    for workload in WORKLOADS:
        if arguments.workloads and not any(word in workload for word in arguments.workloads):
            continue
        for strategy in STRATEGIES:
            theirs, ours = [], []
            for _ in range(arguments.runs):
                praat = run(sys.executable, PRAAT / "bench.py", "--workload", workload, "--strategy", strategy).json
                options = rankle_options(workload, strategy, praat["data"], len(praat["final_values"]))
                theirs.append(1e9 / praat["data_per_second"])
                ours.append(1e9 * run(arguments.rankle, *options).own_seconds / praat["data"])
            ratios.append(min(theirs) / min(ours))
            print(f"| {workload} | {strategy} | {min(theirs):.0f} | {min(ours):.1f} | {ratios[-1]:.1f} |", flush=True)
    mean = statistics.geometric_mean(ratios)
    print(f"\nGeometric mean {mean:.1f}, worst {min(ratios):.1f}.")
    sys.exit(min(ratios) < 8 or mean < 20)


if __name__ == "__main__":
    main()
