#!/usr/bin/env python3
"""Fit MaxEnt to the largest corpus file with rankle and with SciPy's L-BFGS-B, on one thread.

Both start at 0, with weights of 0 or more and a prior of variance 100, and neither's time includes reading.
rankle's is the `seconds` that it reports: wall time, with the laying out of its marks, until its gradient is below 1e-6.
SciPy is charged CPU time, and gets its matrix ready-made. It runs to the same gradient, and then again only until it is
within 1e-6 of rankle's objective.
With --scaling, `rank` and the fit run instead on the file and on one ten times as long.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse  # type: ignore[import-untyped]

ROOT = Path(__file__).resolve().parents[2]
RANKLE = ROOT / "target/release/rankle"
FILE = ROOT.parent / "shared/corpus/files/finnic/OTSoft-PDDP-SSeto_LFCD_wdel-gen-ne_wtr-grp-tf_ixn.txt"
VARIANCE = 100
FIT = ["learn", "--learner", "lbfgs", "--sigma2", str(VARIANCE)]

Vector = NDArray[np.float64]


def rankle(*arguments: str) -> Any:
    """Run a command on the file, and give its JSON."""
    return json.loads(subprocess.run([RANKLE, *arguments, FILE, "--json"], check=True, stdout=subprocess.PIPE).stdout)


class Peer:
    """The same objective, with a vectorised gradient."""

    def __init__(self, tableaux: list[Any], layout: str) -> None:
        rows = [candidate for tableau in tableaux for candidate in tableau["candidates"]]
        marks = np.array([row["marks"] for row in rows], dtype=float)
        counts = np.array([row["frequency"] for row in rows], dtype=float)
        self.sizes = np.array([len(tableau["candidates"]) for tableau in tableaux])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.totals = np.add.reduceat(counts, self.starts)
        self.observed = counts @ marks
        began = time.process_time()
        self.marks = sparse.csr_array(marks) if layout == "sparse" else marks
        self.transposed = sparse.csr_array(self.marks.T) if layout == "sparse" else marks.T
        self.preparation = time.process_time() - began

    def objective(self, weights: Vector) -> tuple[float, Vector]:
        """Give the value and the gradient."""
        harmonies = self.marks @ -weights
        tops = np.maximum.reduceat(harmonies, self.starts)
        powers = np.exp(harmonies - np.repeat(tops, self.sizes))
        sums = np.add.reduceat(powers, self.starts)
        expected = self.transposed @ (powers * np.repeat(self.totals / sums, self.sizes))
        value = self.observed @ weights + self.totals @ (tops + np.log(sums)) + weights @ weights / (2 * VARIANCE)
        return value, self.observed - expected + weights / VARIANCE

    def reach(self, optimum: float, early: bool) -> tuple[float, int]:
        """Give the seconds and the evaluations that it takes to come down to `optimum`."""

        def stop(intermediate_result: Any) -> None:
            if early and intermediate_result.fun <= optimum + 1e-6:
                raise StopIteration

        start, bounds, options = (
            np.zeros(len(self.observed)),
            optimize.Bounds(0, np.inf),
            {"gtol": 1e-6, "ftol": 0},
        )
        began = time.process_time()
        found = optimize.minimize(
            self.objective,
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            callback=stop,
            options=options,
        )
        seconds = time.process_time() - began
        if abs(found.fun - optimum) > 1e-6:
            sys.exit(f"SciPy ended at {found.fun}, which is not rankle's objective")
        return seconds, found.nfev


def race(runs: int) -> None:
    """Print each side's best time."""
    fitted = rankle(*FIT)
    peers = {layout: Peer(fitted["tableaux"], layout) for layout in ("dense", "sparse")}
    ours, theirs = (
        [],
        {(layout, early): list[tuple[float, int]]() for layout in peers for early in (False, True)},
    )
    for _ in range(runs):
        ours.append(rankle(*FIT)["seconds"])
        for (layout, early), times in theirs.items():
            times.append(peers[layout].reach(fitted["objective"], early))
    print(f"rankle takes {min(ours) * 1e3:.2f} ms to the objective {fitted['objective']:.6f}.\n")
    print("| SciPy's matrix | stopped at | evaluations | ms | ratio |\n|---|---|---:|---:|---:|")
    for (layout, early), times in theirs.items():
        (seconds, evaluations), rule = (
            min(times),
            "1e-6 above the objective" if early else "the same gradient",
        )
        print(f"| {layout} | {rule} | {evaluations} | {seconds * 1e3:.1f} | {seconds / min(ours):.1f} |")
    print(f"\nMaking the sparse matrix takes SciPy a further {peers['sparse'].preparation * 1e3:.1f} ms.")


def write_copies(path: Path, copies: int) -> None:
    """Write the file several times over. Each loser gets one more mark at random, so that no two tableaux are alike."""
    shown, draws = rankle("show"), random.Random(1)
    with path.open("w") as file:
        print("input", "output", "frequency", *shown["constraints"], sep="\t", file=file)
        for copy in range(copies):
            for tableau in shown["tableaux"]:
                for candidate in tableau["candidates"]:
                    marks = list(candidate["marks"])
                    marks[draws.randrange(len(marks))] += not candidate["frequency"]
                    row = [
                        f"{tableau['input']}{copy}",
                        candidate["output"],
                        candidate["frequency"],
                        *marks,
                    ]
                    print(*row, sep="\t", file=file)


def cost(command: list[str], path: Path) -> tuple[float, float]:
    """Give the CPU seconds and the peak megabytes of a whole run, reading included."""
    timed: list[str | Path] = [
        "/usr/bin/time",
        "--format",
        "%U %S %M",
        RANKLE,
        *command,
        path,
    ]
    report = subprocess.run(timed, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True).stderr
    user, system, kilobytes = map(float, report.split()[-3:])
    return user + system, kilobytes / 1024


def scale() -> None:
    """Print the time and memory of each command at both sizes."""
    with tempfile.TemporaryDirectory() as folder:
        paths = {copies: Path(folder) / f"{copies}.tsv" for copies in (1, 10)}
        for copies, path in paths.items():
            write_copies(path, copies)
        for command in (
            ["rank"],
            ["rank", "--bias", "lfcd"],
            ["rank", "--weights"],
            FIT,
        ):
            costs = (min(cost(command, path) for _ in range(3)) for path in paths.values())
            print(
                " ".join(command),
                *(f"{seconds:.2f} s, {megabytes:.0f} MB" for seconds, megabytes in costs),
                sep=" | ",
            )


def main() -> None:
    """Build, and measure."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--runs",
        type=int,
        default=10,
        help="each side's best of this many (default 10)",
    )
    parser.add_argument("--scaling", action="store_true", help="needs GNU time (Debian: time)")
    arguments = parser.parse_args()
    subprocess.run(
        ["cargo", "build", "--quiet", "--release", "-p", "rankle-cli"],
        cwd=ROOT,
        check=True,
    )
    if arguments.scaling:
        scale()
    else:
        race(arguments.runs)


if __name__ == "__main__":
    main()
