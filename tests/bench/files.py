#!/usr/bin/env python3
"""Read the largest real file, ten times that file, and two simulated extremes; print CPU time and peak memory.

Usage: tests/bench/files.py [RANKLE]. Each run is `convert --to praat-pairs`, which reads everything and writes only the data.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LARGEST = ROOT.parent / "shared/corpus/files/finnic/OTSoft-PDDP-SSeto_LFCD_wdel-gen-ne_wtr-grp-tf_ixn.txt"


def real(copies: int, file: Path) -> None:
    """Write the tableaux of the largest file so many times."""
    names, abbreviations, rows = LARGEST.read_bytes().split(b"\n", 2)
    with file.open("wb") as out:
        out.writelines([names, b"\n", abbreviations, b"\n", *[rows] * copies])


def simulated(tableaux: int, constraints: int, file: Path) -> None:
    """Write a native table of two candidates for each input."""
    marks = ",1" * constraints
    with file.open("w") as out:
        out.write("input,output,frequency," + ",".join(f"C{index}" for index in range(constraints)) + "\n")
        out.writelines(f"i{index},a,1{marks}\ni{index},b,0{marks}\n" for index in range(tableaux))


def measure(rankle: str, name: str, file: Path) -> None:
    """Print the best of five runs."""
    command = [rankle, "convert", str(file), "--to", "praat-pairs"]
    runs = []
    for _ in range(5):
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{' '.join(command)} failed")
        runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    seconds, memory = min(runs)
    print(f"{name:36} {file.stat().st_size / 1e6:5.1f} MB {seconds * 1000:6.0f} ms {memory:5.0f} MiB")


def main() -> None:
    """Measure each shape at two sizes."""
    rankle = sys.argv[1] if sys.argv[1:] else str(ROOT / "target/release/rankle")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "tableaux"
        for copies in (1, 10):
            real(copies, file)
            measure(rankle, f"the largest file x {copies}", file)
        for tableaux, constraints in ((100_000, 5), (1_000_000, 5), (500, 2_000), (500, 20_000)):
            simulated(tableaux, constraints, file)
            measure(rankle, f"{tableaux:,} tableaux x {constraints:,}", file)


if __name__ == "__main__":
    main()
