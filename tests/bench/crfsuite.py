#!/usr/bin/env python3
"""Train and tag with CRFsuite and with rankle, side by side on one thread, and print the ratios.

Needs python-crfsuite and ../shared. All the work takes about a quarter of an hour, nearly all of it CRFsuite's.
On the treebanks both have their defaults, but for the epochs. On the stress task both keep all pairs.
Training includes choosing the weights and writing the model, but not reading the file.
rankle's times are the medians of five runs.
"""

import argparse
import json
import resource
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from timing import RANKLE, SHARED, run

# CRFsuite's algorithms, and the same work in rankle. CRFsuite's c2 of 1 is a C of 2.
OPTIONS = {"ap": "--learner perceptron", "pa": "--learner pa1", "lbfgs": "--c 2"}
TAGGING_PASSES = 5


@dataclass(frozen=True)
class Work:
    """A task and an algorithm. Without epochs, each side trains to its own stop."""

    task: str
    algorithm: str
    epochs: int | None = None
    runs: int = 5


WORKS = {
    "english-perceptron": Work("en_ewt", "ap", 10),
    "english-crf": Work("en_ewt", "lbfgs"),
    "finnish-perceptron": Work("fi_ftb", "ap", 2),
    "finnish-crf": Work("fi_ftb", "lbfgs", 5),
    "stress-perceptron": Work("stress", "ap", 10),
    "stress-pa": Work("stress", "pa", 10),
    "stress-crf": Work("stress", "lbfgs", runs=1),
}


def files(task: str, folder: Path) -> tuple[Path, Path]:
    """Write a task's training and test files, unless they are there."""
    train, test = folder / f"{task}.train.txt", folder / f"{task}.test.txt"
    if task == "stress" and not train.exists():
        run(sys.executable, SHARED / "structured/make_stress.py", folder)
    for part, path in (("dev", train), ("test", test)):
        if not path.exists():
            treebank = SHARED / f"tagging/{task}-ud-{part}.conllu"
            path.write_bytes(run(sys.executable, SHARED / "tagging/make_features.py", treebank).output)
    return train, test


def crfsuite(work: Work, folder: Path) -> dict[str, float]:
    """CRFsuite's figures, in CPU time. It runs in a process of its own, so that its memory can be measured."""
    sys.path.append(str(SHARED / "structured"))
    import bench_crfsuite as peer

    if work.task != "stress":
        peer.ALL_PAIRS = {}
    peer.TAGGING_PASSES = 1 if work.task == "fi_ftb" else TAGGING_PASSES
    (train, test), model = files(work.task, folder), folder / "model.crfsuite"
    figures = peer.train(train, model, work.algorithm, {"max_iterations": work.epochs} if work.epochs else {})
    return dict(
        figures | {"megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024} | peer.test(test, model)
    )


def tagging(rankle: Path, model: Path, test: Path) -> tuple[float, float]:
    """rankle's accuracy, and its tokens a CPU second over as many passes through the file as CRFsuite makes."""
    repeated = test.with_suffix(".repeated")
    # A child process inherits this one's peak memory (`ru_maxrss`), so the copies are not joined in memory.
    with repeated.open("wb") as file:
        file.writelines([test.read_bytes()] * TAGGING_PASSES)
    runs = [run(rankle, "--json", "tagger", "tag", "-q", "-m", model, repeated) for _ in range(5)]
    return runs[0].json["token_accuracy"], statistics.median(one.json["tokens_per_second"] / one.share for one in runs)


def compare(name: str, rankle: Path, folder: Path) -> None:
    work, model = WORKS[name], folder / "model.pack"
    train, test = files(work.task, folder)
    theirs = run(sys.executable, __file__, "--peer", folder, name).json

    options = OPTIONS[work.algorithm].split() + ["--pairs", "all"] * (work.task == "stress")
    options += ["--epochs", str(work.epochs)] * bool(work.epochs)
    runs = [run(rankle, "--json", "tagger", "train", train, *options, "-o", model) for _ in range(work.runs)]
    ours, seconds = runs[0].json, statistics.median(each.own_seconds for each in runs)
    accuracy, speed = tagging(rankle, model, test)

    # On the stress task, set-up would be half of CRFsuite's time for 10 epochs, so only rankle is charged for set-up.
    is_epochs = work.task == "stress" and work.epochs
    their_seconds = theirs["s_per_epoch"] * theirs["epochs"] if is_epochs else theirs["train_cpu_s"]
    cells = [
        f"{100 * theirs['token_accuracy']:.2f}, {100 * accuracy:.2f}",
        f"{theirs['epochs']}, {ours['epochs']}",
        f"{their_seconds:.3g}, {seconds:.3g}: **{their_seconds / seconds:.1f}**",
        f"{theirs['tag_tokens_per_s'] / 1e3:,.1f}, {speed / 1e3:,.0f}: **{speed / theirs['tag_tokens_per_s']:.1f}**",
        f"{theirs['model_bytes'] / 1e6:.2f}, {ours['bytes'] / 1e6:.2f}",
        f"{theirs['megabytes']:.0f}, {runs[0].megabytes:.0f}",
        f"{theirs['final_objective']:,.2f}, {ours['objective']:,.2f}" if ours["objective"] else "",
    ]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", help=f"only those whose names hold one of these words: {' '.join(WORKS)}")
    parser.add_argument("--rankle", type=Path, default=RANKLE)
    parser.add_argument("--peer", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.peer:
        print(json.dumps(crfsuite(WORKS[args.works[0]], args.peer)))
        return
    print("Each cell has CRFsuite's figure and then rankle's.\n")
    print("| | tokens right, % | epochs | training, s | thousand tokens a second | model, MB | peak MB | objective |")
    print("|---|" + "---:|" * 7)
    with tempfile.TemporaryDirectory() as folder:
        for name in WORKS:
            if not args.works or any(word in name for word in args.works):
                compare(name, args.rankle, Path(folder))


if __name__ == "__main__":
    main()
