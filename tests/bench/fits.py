#!/usr/bin/env python3
"""Check that plain `learn` fits as well as any learner does, wherever outputs vary.

For each file and each theory, it compares the log likelihood of `learn --theory THEORY` with the
best of the other learners. It prints a table, and fails if one falls short by both 1% and 2 nats.
Without files it takes those of ../shared/corpus. RANKLE names the program, if not the release build.
"""

import argparse
import json
import math
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
RANKLE = os.environ.get("RANKLE", ROOT / "target/release/rankle")
CORPUS = ROOT.parent / "shared/corpus/files"

# The grammars whose data are in a second file.
OBSERVED = {
    "pater_example.OTGrammar": "pater_example.PairDistribution",
    "PAKAGrammar.txt": "PAKA_Dist4.txt",
    "Pater2008Grammar.txt": "Pater2008_dist.txt",
    "TS2000Grammar_secondary.txt": "TS1_Dist.txt",
}
THEORIES = ["ot", "hg", "maxent", "linear-ot", "positive-hg", "exponential-hg", "exponential-maxent"]
RIVALS = {
    "ot": [
        "gla --schedule 22000:2:10,22000:2:2,22000:0.2:2,22000:0.02:2,300000:0.002:2",
        "gla --rule weighted-uncancelled",
        "sampled-majority",
    ],
    "maxent": ["sga", "pool"],
}
RIVALS_ALWAYS = ["gla", "stochastic-ml --seed 2"]

# A form that is never predicted counts as this probable, so that fits which lack one can be compared.
LEAST_PROBABILITY = 1e-6


def learn(file: Path, options: str) -> Any:
    """Give the JSON of `learn`, or None if it refuses the file or the options."""
    observed = ["--observed", str(file.with_name(OBSERVED[file.name]))] if file.name in OBSERVED else []
    command = [str(RANKLE), "learn", str(file), *observed, *options.split(), "--json"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode not in (0, 1, 2):
        sys.exit(run.stderr)
    return json.loads(run.stdout) if run.returncode == 0 else None


def log_likelihood(result: Any) -> float:
    """Sum over the observed forms, each with the probability of all its parses."""
    total = 0.0
    for tableau in result["tableaux"]:
        frequency: dict[str | int, float] = defaultdict(float)
        probability: dict[str | int, float] = defaultdict(float)
        for index, candidate in enumerate(tableau["candidates"]):
            form = candidate.get("overt", index)
            frequency[form] = max(frequency[form], candidate["frequency"])
            probability[form] += candidate["probability"]
        total += sum(frequency[form] * math.log(max(probability[form], LEAST_PROBABILITY)) for form in frequency)
    return total


def varies(file: Path) -> bool:
    """Tell whether the file has data, and some input several outputs."""
    result = learn(file, "--data 0")
    return result is not None and any("several outputs" in note["text"] for note in result["notes"])


def compare(file: Path, theory: str) -> bool:
    """Print a row, and tell whether the default is good enough."""
    plain = learn(file, f"--theory {theory}")
    if plain is None:
        sys.exit(f"{file}: learn fails under {theory}")
    results = {
        name: learn(file, f"--theory {theory} --learner {name}") for name in RIVALS_ALWAYS + RIVALS.get(theory, [])
    }
    best, name = max((log_likelihood(result), name) for name, result in results.items() if result)
    own = log_likelihood(plain)
    is_good = best - own <= max(2.0, 0.01 * -best)
    cells = [file.name, theory, f"{own:.1f}", f"{plain['seconds']:.1f}", f"{best:.1f}", name.split()[0]]
    print("|", " | ".join(cells), "|" if is_good else "| falls short", flush=True)
    return is_good


def main() -> None:
    """Compare on each file under each theory."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(CORPUS.glob("*/*")))
    parser.add_argument("--theory", action="append", choices=THEORIES, help="only this theory")
    arguments = parser.parse_args()
    print("| file | theory | log likelihood | seconds | best other | by |\n|---|---|---|---|---|---|")
    verdicts = [
        compare(file, theory) for file in filter(varies, arguments.files) for theory in arguments.theory or THEORIES
    ]
    print(f"\n{sum(verdicts)} of {len(verdicts)} fits are within 1% or 2 nats of the best.")
    sys.exit(0 if verdicts and all(verdicts) else 1)


if __name__ == "__main__":
    main()
