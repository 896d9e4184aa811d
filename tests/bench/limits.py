#!/usr/bin/env python3
"""Say how near its limit each hot loop runs, by timing its bound on its own: the draws, the memory or the arithmetic.

Needs ../shared. tests/bench/limits.rs times the bounds, and each loop's time is the command's own, without its reading.
"""

import itertools
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from crfsuite import files, tagging
from praat import PRAAT, WORKLOADS, rankle_options
from timing import RANKLE, ROOT, run

RUNS = 5


def bounds(*file: Path) -> dict[str, float]:
    lines = run(ROOT / "target/release/examples/limits", *file).output.decode().splitlines()
    return {name: float(time) for name, time in (line.split("\t") for line in lines)}


def row(loop: str, nanoseconds: float, what: str, bound: float) -> None:
    print(f"| {loop} | {nanoseconds:.0f} | {what} | {bound:.0f} | {bound / nanoseconds:.0%} |", flush=True)


def gla(workload: str, strategy: str, data: int, costs: dict[str, float]) -> None:
    """A datum takes a normal draw for each constraint that varies and, under weights, a product for each such mark."""
    shown = run(RANKLE, "show", PRAAT / f"files/{WORKLOADS[workload][0]}.OTGrammar", "--json").json
    tableaux = [[candidate["marks"] for candidate in tableau["candidates"]] for tableau in shown["tableaux"]]
    varying = [sum(len(set(column)) > 1 for column in zip(*marks, strict=True)) for marks in tableaux]
    bound, what = statistics.mean(varying) * costs["normal"], "draws"
    if strategy == "hg":
        products = statistics.mean(count * len(marks) for count, marks in zip(varying, tableaux, strict=True))
        bound, what = bound + products * costs["multiply-add f32"], "draws and products"
    options = rankle_options(workload, strategy, data, len(tableaux[0][0]))
    seconds = statistics.median(run(RANKLE, *options).own_seconds for _ in range(RUNS))
    row(f"GLA, {workload}, {strategy}: a datum", 1e9 * seconds / data, what, bound)


def weights_a_token(train: Path) -> tuple[int, float]:
    """The tokens of a file, and how many weights of attributes each has on average."""
    tokens = [line.split("\t") for line in train.read_text().splitlines() if line]
    labels = defaultdict(set)
    for label, *names in tokens:
        for name in names:
            labels[name].add(label)
    return len(tokens), statistics.mean(sum(len(labels[name]) for name in names) for _, *names in tokens)


def tagger(task: str, name: str, pairs: str, folder: Path, costs: dict[str, float]) -> None:
    (train, test), model = files(task, folder), folder / "model.pack"
    traffic, (tokens, weights) = bounds(train), weights_a_token(train)

    def epoch(*options: str) -> float:
        command = ["--json", "tagger", "train", str(train), "--pairs", pairs, "--epochs", "20", *options]
        return 1e9 * statistics.median(run(RANKLE, *command, "-o", model).own_seconds for _ in range(3)) / (20 * tokens)

    perceptron, crf = epoch("--learner", "perceptron"), epoch()
    lines = [line.split("\t", 1)[0] for line in train.read_text().splitlines()]
    links = len({pair for pair in itertools.pairwise(lines) if all(pair)})
    labels = len(set(lines) - {""})
    bound = traffic["gather f32"] + weights * costs["multiply-add f32"]
    row(f"perceptron, {name}: a token", perceptron, "reading and adding its weights", bound)
    arithmetic = (2 * weights + 3 * links) * costs["multiply-add f64"] + labels * costs["exp f64"]
    bound = traffic["gather and scatter f64"] + arithmetic
    row(f"CRF, {name}: a token", crf, "its weights and slopes, products and exponentials", bound)
    tagged = 1e9 / tagging(RANKLE, model, test)[1]
    row(f"tagging, {name}: a token", tagged, "hashing its names, and reading their entries", bounds(test)["look-ups"])


def main() -> None:
    build = ["cargo", "build", "--quiet", "--release", "-p", "rankle-cli", "-p", "rankle", "--bins"]
    subprocess.run([*build, "--example", "limits"], cwd=ROOT, check=True)
    costs = bounds()
    print("Nanoseconds:", ", ".join(f"{name} {time:.3g}" for name, time in costs.items()))
    print("\n| loop | ns | its bound | ns | share |\n|---|---:|---|---:|---:|")
    gla("learn-npa", "ot", 1_000_000, costs)
    gla("learn-tongue-root", "ot", 1_000_000, costs)
    gla("learn-metrics", "hg", 200_000, costs)
    with tempfile.TemporaryDirectory() as folder:
        tagger("stress", "stress", "all", Path(folder), costs)
        tagger("en_ewt", "English", "seen", Path(folder), costs)


if __name__ == "__main__":
    main()
