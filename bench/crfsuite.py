#!/usr/bin/env python3
"""Train and tag the full stress task with CRFsuite and with rankle, side by side, and print the ratios.

Needs python-crfsuite and ../shared, and takes about five minutes. Run it on a quiet machine:
CRFsuite's times are CPU times, but rankle's are the wall times that it reports. Neither includes
reading. rankle's epoch includes its share of the setting up, and CRFsuite's does not.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PEER = ROOT.parent / "shared" / "structured"

# CRFsuite's algorithms, and the same work in rankle. CRFsuite's c2 of 1 is a C of 2.
OPTIONS = {
    "ap": "--learner perceptron",
    "pa": "--learner pa1",
    "lbfgs": "--learner lbfgs --c 2",
}
# CRFsuite's tagging speed is the best of as many passes.
TAGGING_PASSES = 5


def run(*command: str | Path, threads: int = 1) -> Any:
    """Run a command that prints JSON, and add its peak memory."""
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"{command} failed: {process.communicate()[1].decode()}")
        output.seek(0)
        return json.load(output) | {"megabytes": usage.ru_maxrss / 1024}


def row(what: str, theirs: float, ours: float, ratio: float | None = None) -> None:
    print(
        f"| {what} | {theirs:.7g} | {ours:.7g} | {f'{ratio:.1f}' if ratio else ''} |",
        flush=True,
    )


def epochs_to_reach(objective: float, most: int, command: list[str | Path]) -> int:
    """The fewest epochs, to within ten, after which rankle's objective is no higher."""
    least = 0
    while most - least > 10:
        middle = (least + most) // 2
        if run(*command, "--epochs", str(middle), threads=os.cpu_count() or 1)["objective"] <= objective:
            most = middle
        else:
            least = middle
    return most


def compare(rankle: Path, folder: Path, algorithm: str) -> None:
    train, test, model = (folder / name for name in ("stress.train.txt", "stress.test.txt", "model.pack"))
    theirs = run(sys.executable, PEER / "bench_crfsuite.py", train, test, algorithm)
    command: list[str | Path] = [
        rankle,
        "--json",
        "tagger",
        "train",
        train,
        *OPTIONS[algorithm].split(),
    ]
    ours = run(*command, "--test", test, "-o", model)

    row(
        f"{algorithm}: token accuracy, %",
        100 * theirs["token_accuracy"],
        round(100 * ours["token_accuracy"], 3),
    )
    if algorithm == "lbfgs":
        goal, seconds = theirs["final_objective"], theirs["train_cpu_s"]
        row("lbfgs: final objective", goal, ours["objective"])
        row(
            "lbfgs: seconds to its own stop",
            seconds,
            round(ours["seconds"], 2),
            seconds / ours["seconds"],
        )
        if ours["objective"] > goal:
            sys.exit("rankle stopped above CRFsuite's objective")
        epochs = epochs_to_reach(goal, ours["epochs"], command)
        for threads in (1, 2):
            own = run(*command, "--epochs", str(epochs), threads=threads)["seconds"]
            row(
                f"lbfgs: seconds to CRFsuite's objective, threads: {threads}",
                seconds,
                round(own, 2),
                seconds / own,
            )
    else:
        epoch = ours["seconds"] / ours["epochs"]
        row(
            f"{algorithm}: seconds an epoch",
            theirs["s_per_epoch"],
            round(epoch, 4),
            theirs["s_per_epoch"] / epoch,
        )
    passes = [run(rankle, "--json", "tagger", "tag", "-q", "-m", model, test) for _ in range(TAGGING_PASSES)]
    speed = max(each["tokens_per_second"] for each in passes)
    row(
        f"{algorithm}: tagged tokens a second",
        theirs["tag_tokens_per_s"],
        speed,
        speed / theirs["tag_tokens_per_s"],
    )
    megabytes = theirs["megabytes"], ours["megabytes"]
    row(
        f"{algorithm}: peak MB",
        round(megabytes[0]),
        round(megabytes[1]),
        megabytes[0] / megabytes[1],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algorithms", nargs="*", default=list(OPTIONS), help="default: ap pa lbfgs")
    parser.add_argument("--rankle", type=Path, default=ROOT / "target" / "release" / "rankle")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [sys.executable, PEER / "make_stress.py", folder],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        print("| | CRFsuite | rankle | times better |\n|---|---|---|---|")
        for algorithm in args.algorithms:
            compare(args.rankle, Path(folder), algorithm)


if __name__ == "__main__":
    main()
