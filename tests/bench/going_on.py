#!/usr/bin/env python3
"""Go on from a saved tagger with each learner, and print what that wins on held-out text.

A tagger learns the first 600 sentences of a treebank's development file, and goes on with 20 or 500 later ones.
Each cell has the points of accuracy that 20 win, those that 500 win, and the latter as a share of what the
second learner wins by training on all 1,100 afresh. Needs ../shared. It fails if a target is missed.
All pairs take many hours. A learner may have options, as in --second "pa,smo --epochs 32".
"""

import argparse
import sys
import tempfile
from pathlib import Path

from crfsuite import files
from timing import RANKLE, run

LEARNERS = "lbfgs,perceptron,pa,pa1,pa2,mira,sga,bayes,subgradient,eg,cutting-plane,smo,extragradient,eg --batch"
MOST_LOSS = 0.3
LEAST_SHARE = 0.5


def split(treebank: str, tuning: bool, folder: Path) -> None:
    """Write the old, the new and the held-out sentences. For tuning, the last are the rest of the development file."""
    development, test = (path.read_text().strip("\n").split("\n\n") for path in files(treebank, folder))
    old, new = development[:600], development[1000:1500]
    held_out = development[600:1000] + development[1500:] if tuning else test
    for name, sentences in {"old": old, "20": new[:20], "500": new, "all": old + new, "test": held_out}.items():
        (folder / name).write_text("\n\n".join(sentences) + "\n")


def accuracy(program: Path, folder: Path, file: str, learner: str, *options: str | Path) -> float:
    """The percentage of held-out tokens that are right after training on a file."""
    training = [program, "tagger", "train", folder / file, "--learner", *learner.split(), *options]
    return 100 * float(run(*training, "--test", folder / "test", "--json").json["token_accuracy"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("treebanks", nargs="*", default=["en_ewt", "fi_ftb"])
    parser.add_argument("--first", default=LEARNERS, help="the learners of the saved tagger, between commas")
    parser.add_argument("--second", default=LEARNERS, help="the learners that go on")
    parser.add_argument("--tuning", action="store_true", help="leave the test files unseen")
    parser.add_argument("--program", type=Path, default=RANKLE)
    options = parser.parse_args()
    program, seconds, misses = options.program, options.second.split(","), 0
    for treebank in options.treebanks:
        with tempfile.TemporaryDirectory() as name:
            folder, pack = Path(name), Path(name) / "saved.pack"
            split(treebank, options.tuning, folder)
            afresh = {second: accuracy(program, folder, "all", second) for second in seconds}
            print(f"\n| {treebank} | saved |", " | ".join(seconds), "|\n|---|" + "---:|" * (1 + len(seconds)))
            for first in options.first.split(","):
                saved, cells = accuracy(program, folder, "old", first, "-o", pack), []
                for second in seconds:
                    few, many = (accuracy(program, folder, new, second, "-m", pack) - saved for new in ("20", "500"))
                    retraining = afresh[second] - saved
                    misses += min(few, many) < -MOST_LOSS or many < LEAST_SHARE * retraining
                    cells.append(f"{few:+.2f}, {many:+.2f} ({many / retraining:.0%})")
                print(f"| `{first}` | {saved:.2f} |", " | ".join(cells), "|", flush=True)
    print(f"\n{misses} pairs miss a target.")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
