#!/usr/bin/env python3
"""Run every trainer, with its default settings, on every entry of ../shared/structured/optima.json.

Exits with 1 if one misses its tolerance, reports less than the proven minimum, or reports a gap
that is smaller than its true distance.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "structured"

# Each trainer's losses, and the share by which it may miss the minimum.
TRAINERS = {
    "lbfgs": (["log", "exp"], 1e-4),
    "cutting-plane": (["margin", "slack"], 1e-4),
    "smo": (["margin", "slack"], 1e-4),
    "boosting": (["exp"], 1e-2),
    "extragradient": (["margin"], 1e-2),
    "eg --batch": (["margin", "log"], 1e-2),
    "eg": (["margin", "log"], 1e-2),
    "subgradient": (["margin", "slack", "log"], 1e-2),
}
ROUNDING = 1e-8


def train(rankle: Path, trainer: str, entry: dict[str, Any]) -> Any:
    """What `rankle tagger train` reports for one entry."""
    options = f"--json --pairs all --learner {trainer} --loss {entry['loss']} --c {entry['C']}".split()
    if entry["cost"] not in (None, "hamming"):
        options += ["--cost", str(DATA / entry["cost"])]
    command: list[str | Path] = [rankle, "tagger", "train", DATA / entry["data"], *options]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trainers", nargs="*", default=list(TRAINERS), help="default: all")
    parser.add_argument("--rankle", type=Path, default=ROOT / "target" / "release" / "rankle")
    args = parser.parse_args()

    entries = json.loads((DATA / "optima.json").read_text())
    failures = 0
    print("| trainer | entries | worst excess | most epochs | stopped short | seconds |\n|---|---|---|---|---|---|")
    for trainer in args.trainers:
        losses, within = TRAINERS[trainer]
        runs = [(entry, train(args.rankle, trainer, entry)) for entry in entries if entry["loss"] in losses]
        for entry, run in runs:
            low, high = entry["J"] - ROUNDING, entry["J"] + entry["gap"] + ROUNDING
            honest = run["gap"] is None or run["objective"] - run["gap"] <= high
            if not (honest and low <= run["objective"] <= low * (1 + within)):
                failures += 1
                print(f"{trainer} fails on {entry}: {run}", file=sys.stderr)
        excess = max(run["objective"] / entry["J"] - 1 for entry, run in runs)
        epochs = max(run["epochs"] for _, run in runs)
        short = sum(run["stopped_short"] is not None for _, run in runs)
        seconds = sum(run["seconds"] for _, run in runs)
        print(
            f"| `{trainer}` | {len(runs)} | {excess:.1e} | {epochs} | {short} | {seconds:.1f} |",
            flush=True,
        )
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
