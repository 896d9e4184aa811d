#!/usr/bin/env python3
"""Measure the fits by speaker and item on simulated studies. RANKLE names the program, if not the release build.

levels   how often `compare` passes a null effect, and how often 95% intervals hold the truth (some minutes)
lme4     estimates, standard errors and time beside lme4's; it needs Rscript and lme4 (Debian's r-cran-lme4)
scaling  the time of a fit by speaker as the constraints grow in number
"""

import argparse
import json
import math
import os
import random
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
RANKLE = os.environ.get("RANKLE", ROOT / "target/release/rankle")

# Max marks deletion, and the others mark the faithful form: A, B and Idle in some words, and Old for every other speaker.
# Idle and Old are the null effects.
WEIGHTS = {"Max": 1.5, "A": 1.2, "B": 1.0, "Idle": 0.0, "Old": 0.0}
NULL = ["Idle", "Old"]

GLMER = """
suppressMessages(library(lme4))
arguments <- commandArgs(TRUE)
rows <- read.delim(arguments[1])
data <- rows[rows$output == "keep", ]
data$deleted <- rows$frequency[rows$output == "delete"]
data$Max <- -1
terms <- "0 + Max + A + B + Idle + Old"
formula <- paste("cbind(deleted, frequency) ~", terms, paste0("+ (", terms, " || ", arguments[-1], ")", collapse = ""))
seconds <- system.time(fit <- glmer(as.formula(formula), data, binomial))[["elapsed"]]
cat(seconds, logLik(fit) - sum(lchoose(data$deleted + data$frequency, data$deleted)), coef(summary(fit))[, 1:2])
"""


@dataclass(frozen=True)
class Design:
    """The standard deviations of the speakers' and the items' weights, and the size of a study."""

    name: str
    by_speaker: dict[str, float]
    by_item: dict[str, float] | None = None
    speakers: int = 30
    items: int = 24
    tokens: int = 3

    def write(self, path: Path, draws: random.Random) -> None:
        """Write what each speaker says of each item. The items are named only if they differ."""
        words = [deviations(self.by_item or {}, draws) for _ in range(self.items)]
        with path.open("w") as file:
            print(
                "speaker",
                "item" if self.by_item else "notes",
                "input",
                "output",
                "frequency",
                *WEIGHTS,
                sep="\t",
                file=file,
            )
            for speaker in range(self.speakers):
                own = deviations(self.by_speaker, draws)
                for item, word in enumerate(words):
                    marks = [item & 1, item >> 1 & 1, item >> 2 & 1, speaker & 1]
                    weights = [WEIGHTS[name] + own[name] + word[name] for name in WEIGHTS]
                    logit = sum(weight * mark for weight, mark in zip(weights, [-1, *marks], strict=True))
                    deleted = sum(draws.random() < 1 / (1 + math.exp(-logit)) for _ in range(self.tokens))
                    labels = f"s{speaker}", f"w{item}", "x" + "".join(map(str, marks))
                    print(*labels, "keep", self.tokens - deleted, 0, *marks, sep="\t", file=file)
                    print(*labels, "delete", deleted, 1, 0, 0, 0, 0, sep="\t", file=file)


def deviations(spreads: dict[str, float], draws: random.Random) -> dict[str, float]:
    """Draw one speaker's or item's deviation on each constraint."""
    return {name: draws.gauss(0, spreads.get(name, 0)) for name in WEIGHTS}


ALL = dict.fromkeys(WEIGHTS, 0.7)
DESIGNS = [
    Design("speakers differ in rate", {"Max": 1.0}),
    Design("in one constraint", {"Idle": 1.0}),
    Design("in all", ALL),
    Design("items too", ALL, {"Max": 0.7}),
    Design("in all; only 8 speakers", ALL, speakers=8),
]


def rankle(command: str, path: Path, *options: str) -> Any:
    """Give a command's JSON."""
    line = [str(RANKLE), command, str(path), *options, "--json"]
    return json.loads(subprocess.run(line, check=True, capture_output=True).stdout)


def outcomes(path: Path) -> list[float]:
    """Tell whether each null effect passes at 5%, with weights of either sign and by default, and how many intervals hold."""
    without = [f"--without={name}" for name in NULL]
    passed = []
    for options in (["--allow-negative"], []):
        tests = rankle("compare", path, *without, *options)["tests"]
        p_values = {test["smaller"]: test["p_value"] for test in tests}
        passed += [float(p_values[f"without {name}"] < 0.05) for name in NULL]
    fit = rankle("learn", path, "--theory=maxent", "--allow-negative")
    each = list(zip(WEIGHTS.values(), fit["values"], fit["standard_errors"], fit["intervals"], strict=True))
    covered = [low < truth < high for truth, _, _, (low, high) in each]
    near = [abs(found - truth) < 1.96 * error for truth, found, error, _ in each]
    return [*passed, covered[0], sum(covered) / len(each), sum(near) / len(each)]


def levels(path: Path, studies: int, draws: random.Random) -> None:
    """Print a row for each design."""
    print("| design | `--allow-negative`: Idle | Old | default: Idle | Old | intervals: Max | all | ±1.96 SE |")
    print("|---" + "|---:" * 7 + "|")
    for design in DESIGNS:
        results = []
        for _ in range(studies):
            design.write(path, draws)
            results.append(outcomes(path))
        print(
            f"| {design.name} |",
            *(f"{sum(column) / studies:.1%} |" for column in zip(*results, strict=True)),
            flush=True,
        )


def lme4(path: Path, studies: int, draws: random.Random) -> None:
    """Print the worst disagreement with `glmer` in each design. Only rankle's time includes starting and reading."""
    print("| design | estimate, in SEs | estimate, if over 2 SEs | SE | gain in log likelihood | rankle, s | lme4, s |")
    print("|---" + "|---:" * 6 + "|")
    for design in DESIGNS:
        groupings, results = ["speaker", "item"] if design.by_item else ["speaker"], []
        for _ in range(studies):
            design.write(path, draws)
            began = time.perf_counter()
            fit = rankle("learn", path, "--random", ",".join(groupings), "--allow-negative")
            seconds = time.perf_counter() - began
            answer = subprocess.run(["Rscript", "-e", GLMER, path, *groupings], check=True, capture_output=True).stdout
            theirs, log_likelihood, *numbers = map(float, answer.split())
            each = list(zip(fit["values"], fit["standard_errors"], numbers[:5], numbers[5:], strict=True))
            results.append([
                max(abs(ours - value) / error for ours, _, value, error in each),
                max((abs(ours / value - 1) for ours, _, value, error in each if abs(value) > 2 * error), default=0),
                max(abs(ours / error - 1) for _, ours, _, error in each),
                fit["marginal_log_likelihood"] - log_likelihood,
                seconds,
                theirs,
            ])  # fmt: skip
        *gaps, gains, our_times, their_times = zip(*results, strict=True)
        print(
            f"| {design.name} |",
            *(f"{max(gap):.1%} |" for gap in gaps),
            f"{min(gains):.3f} to {max(gains):.3f} |",
            end=" ",
        )
        print(f"{sum(our_times) / studies:.3f} | {sum(their_times) / studies:.2f} |", flush=True)


def scaling(path: Path, draws: random.Random) -> None:
    """Print the seconds for 20 speakers who say 100 inputs, whose three candidates have three marks each."""
    print("| constraints | seconds |\n|---:|---:|")
    for count in (5, 10, 50, 100):
        tableaux = [[draws.sample(range(count), 3) for _ in range(3)] for _ in range(100)]
        population = [draws.uniform(0.5, 2) for _ in range(count)]
        with path.open("w") as file:
            print("speaker", "input", "output", "frequency", *(f"C{at}" for at in range(count)), sep="\t", file=file)
            for speaker in range(20):
                weights = [draws.gauss(weight, 0.5) for weight in population]
                for place, rows in enumerate(tableaux):
                    said = draws.choices(range(3), [math.exp(-sum(weights[at] for at in row)) for row in rows], k=5)
                    for output, row in enumerate(rows):
                        marks = (int(at in row) for at in range(count))
                        print(f"s{speaker}", f"x{place}", f"y{output}", said.count(output), *marks, sep="\t", file=file)
        began = time.perf_counter()
        rankle("learn", path, "--random=speaker")
        print(f"| {count} | {time.perf_counter() - began:.2f} |", flush=True)


def main() -> None:
    """Print the table that is asked for."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", choices=["levels", "lme4", "scaling"], nargs="?", default="levels")
    parser.add_argument("--studies", type=int, help="how many of each design (default 300, or 10 beside lme4)")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path, draws = Path(folder) / "study.tsv", random.Random(arguments.seed)
        if arguments.table == "levels":
            levels(path, arguments.studies or 300, draws)
        elif arguments.table == "lme4":
            lme4(path, arguments.studies or 10, draws)
        else:
            scaling(path, draws)


if __name__ == "__main__":
    main()
