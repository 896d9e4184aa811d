#!/usr/bin/env python3
"""Show how whole commands scale, how they compare with the first release, and where `learn` spends its time.

  growth     time and memory at ten times the candidates, constraints, labels and examples, on simulated files
  slow       the runs that were slowest in 0.1.0, beside that program: give it with --release. It takes two minutes.
  overhead   the whole of `learn` beside its own learning

Each figure is of a whole run on one thread, reading and printing included. Needs GNU time (Debian: time), and
for the last two ../shared. RANKLE names the program, if not the release build.
"""

import argparse
import functools
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RANKLE = Path(os.environ.get("RANKLE", ROOT / "target/release/rankle")).resolve()
SHARED = ROOT.parent / "shared"
ONE_THREAD = os.environ | {"RAYON_NUM_THREADS": "1"}

TABLEAUX = {"examples": 400, "candidates": 30, "constraints": 20}
ONE_TABLEAU = {"candidates": 500, "constraints": 20}
SEQUENCES = {"examples": 2000, "labels": 5}
ON_TABLEAUX = [
    "eval --theory maxent",
    "learn --learner gla --epochs 50 --samples 100",
    "learn --learner gla --theory hg --epochs 50 --samples 100",
    "learn --learner edcd --epochs 50",
    "learn --learner sga --epochs 50",
    "learn --learner perceptron --epochs 50",
    "learn --learner sampled-majority --epochs 1",
    "learn --learner cd --epochs 50",
    "learn --learner minimal-gla --epochs 50",
    "learn --learner mrcd",
    "learn --learner lbfgs --sigma2 1",
    "rank",
]
ON_ONE_TABLEAU = ["rank", "typology", "typology --json"]
ON_SEQUENCES = ["tagger train --learner perceptron --epochs 10", "tagger train --learner lbfgs --epochs 10"]

# Files are named from ../shared.
SLOW = [
    "learn faults/slow/varied-20.tsv --learner gla",
    "learn faults/slow/varied-200.tsv --learner gla",
    "typology faults/slow/one-tableau.tsv",
    "typology faults/slow/one-tableau.tsv --json",
    "learn corpus/files/prickett/ts1.csv --learner sga",
    "learn corpus/files/maxent-ot/Shona_tableaux.csv --learner stochastic-ml",
    "learn faults/slow/english-words.tsv --rules faults/slow/hundred-edits.toml --theory maxent --sigma2 100",
]
# The first release dropped rows without a heard form unasked.
BLANK_FORMS = ["--blank-forms", "missing"]
LEARNT_FROM = [
    "faults/slow/varied-20.tsv",
    "faults/slow/varied-200.tsv",
    "corpus/files/prickett/ts1.csv",
    "corpus/files/maxent-ot/Shona_tableaux.csv",
    "corpus/files/moore-cantwell/comparativesCOCA.txt",
    "corpus/files/finnic/OTSoft_Fin_GLA_PDDPBackup.txt",
    "corpus/files/finnic/OTSoft-PDDP-SSeto_LFCD_wdel-gen-ne_wtr-grp-tf_ixn.txt",
]
LEARNERS = ["gla", "gla --theory hg", "mrcd", "sga", "lbfgs"]


def write_tableaux(path: Path, examples: int, candidates: int, constraints: int, marks: str = "00000012") -> None:
    """Each mark is one of `marks`. The winners are those of the file's order."""
    draws = random.Random(1)
    with path.open("w") as file:
        print("input", "output", "frequency", *(f"C{index}" for index in range(constraints)), sep="\t", file=file)
        for example in range(examples):
            rows = [draws.choices(marks, k=constraints) for _ in range(candidates)]
            winner = rows.index(min(rows))
            for index, row in enumerate(rows):
                print(f"x{example}", f"y{index}", int(index == winner), *row, sep="\t", file=file)


# So many marks leave thousands of candidates unbounded.
write_one_tableau = functools.partial(write_tableaux, examples=1, marks="00012345")


def write_sequences(path: Path, examples: int, labels: int) -> None:
    """Sequences of ten tokens, each with eight of 4,000 attributes, of which the first gives its label."""
    draws = random.Random(1)
    with path.open("w") as file:
        for token in range(10 * examples):
            attributes = draws.choices(range(4000), k=8)
            ending = "\n\n" if token % 10 == 9 else "\n"
            print(f"L{attributes[0] % labels}", *(f"a{index}" for index in attributes), sep="\t", end=ending, file=file)


def cost(*command: str | Path, folder: Path = ROOT) -> tuple[float, float]:
    """Give the CPU seconds and the peak kilobytes of one run."""
    timed = ["/usr/bin/time", "--format", "%M", *command]
    with subprocess.Popen(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=ONE_THREAD, cwd=folder) as run:
        assert run.stderr
        report = run.stderr.read().decode()
        _, status, usage = os.wait4(run.pid, 0)
    if status != 0:
        raise SystemExit(report)
    return usage.ru_utime + usage.ru_stime, float(report.split()[-1])


def least_cost(command: str, path: Path, sizes: dict[str, int], runs: int) -> tuple[float, float]:
    """Give the cost of the quickest of some runs on a simulated file."""
    values = ["--values", ",".join("1" * sizes["constraints"]), "--best", "1"] if command.startswith("eval") else []
    return min(cost(RANKLE, *command.split(), path, *values) for _ in range(runs))


def table(folder: Path, write: Callable[..., None], base: dict[str, int], commands: list[str]) -> None:
    """Print a row for each command, and a column for each size that grows."""
    files = {"base": base} | {name: base | {name: 10 * size} for name, size in base.items()}
    for name, sizes in files.items():
        write(folder / name, **sizes)
    print("\n| time, memory | base |", *(f"10 times {size:,} {name} |" for name, size in base.items()))
    print("|---" * (len(base) + 2) + "|")
    for command in commands:
        seconds, kilobytes = least_cost(command, folder / "base", base, 3)
        grown = (least_cost(command, folder / name, files[name], 2) for name in base)
        cells = (f"{own / seconds:.1f}, {memory / kilobytes:.1f} |" for own, memory in grown)
        print(f"| `{command}` | {seconds * 1e3:.0f} ms, {kilobytes / 1024:.0f} MB |", *cells, flush=True)


def slow(folder: Path, release: Path) -> None:
    """Print a row for each run that was slow."""
    runs: dict[str, list[str]] = {line: line.split() for line in SLOW}
    for candidates in (10_000, 20_000, 40_000):
        write_one_tableau(folder / str(candidates), candidates=candidates, constraints=20)
        runs[f"rank, {candidates:,} candidates"] = ["rank", str(folder / str(candidates))]
    print("\n| CPU seconds | 0.1.0 | now | times faster |\n|---|---:|---:|---:|")
    for name, words in runs.items():
        before, _ = cost(release, *words, folder=SHARED)
        now, _ = cost(RANKLE, *words, *(BLANK_FORMS if "--rules" in words else []), folder=SHARED)
        print(f"| {name} | {before:.2f} | {now:.2f} | {before / now:.1f} |", flush=True)


def overhead() -> None:
    """Print the wall time of each run, and how many times that is the `seconds` that it reports."""
    print("\n| seconds, and times its learning |", *(f"`{learner}` |" for learner in LEARNERS))
    print("|---" * (len(LEARNERS) + 1) + "|")
    for file in LEARNT_FROM:
        cells = []
        for learner in LEARNERS:
            command = [str(RANKLE), "learn", file, "--learner", *learner.split(), "--json"]
            began = time.perf_counter()
            output = subprocess.run(command, check=True, capture_output=True, env=ONE_THREAD, cwd=SHARED).stdout
            whole = time.perf_counter() - began
            cells.append(f"{whole:.2f}, {whole / json.loads(output)['seconds']:.1f} |")
        print(f"| {Path(file).stem[:17]} |", *cells, flush=True)


def main() -> None:
    """Build, and measure."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", nargs="?", choices=["growth", "slow", "overhead"], default="growth")
    parser.add_argument("--release", type=Path, help="the program of version 0.1.0")
    arguments = parser.parse_args()
    if arguments.table == "slow" and not arguments.release:
        parser.error("slow needs --release")
    if "RANKLE" not in os.environ:
        subprocess.run(["cargo", "build", "--quiet", "--release", "-p", "rankle-cli"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as folder:
        if arguments.table == "slow":
            slow(Path(folder), arguments.release.resolve())
        elif arguments.table == "overhead":
            overhead()
        else:
            table(Path(folder), write_tableaux, TABLEAUX, ON_TABLEAUX)
            table(Path(folder), write_one_tableau, ONE_TABLEAU, ON_ONE_TABLEAU)
            table(Path(folder), write_sequences, SEQUENCES, ON_SEQUENCES)


if __name__ == "__main__":
    main()
