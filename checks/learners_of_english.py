"""The real speakers of ../shared/coach, for the checks and the benchmark of the coach."""

import csv
import runpy
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from command import SHARED, rankle
from project import ROOT, library, on_board, run

DATA = SHARED / "coach"
Row = dict[str, str]


def rows(name: str) -> list[Row]:
    with (DATA / f"{name}.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def write_table(path: Path, table: list[Row], without: Iterable[str] = ()) -> Path:
    columns = [column for column in table[0] if column not in without]
    lines = [columns, *([row[column] for column in columns] for row in table)]
    path.write_text("".join("\t".join(line) + "\n" for line in lines))
    return path


def frames(name: str) -> list[str | Path]:
    """The options that give a set's frames, if it has any."""
    file = DATA / f"{name}.npz"
    return ["--frames", file, "--tokens", DATA / "tokens.tsv"] if file.exists() else []


def train(name: str, pack: Path, *options: str | Path, table: Path | None = None) -> Any:
    return rankle("coach", "train", table or DATA / f"{name}.tsv", *frames(name), *options, "-o", pack)


def assess(name: str, pack: Path, *options: str, table: Path | None = None) -> Any:
    return rankle("coach", "assess", pack, table or DATA / f"{name}.tsv", *frames(name), *options)


def score(name: str, assessed: Any) -> Any:
    return runpy.run_path(str(DATA / "score.py"))["score"](DATA / f"{name}.tsv", assessed)


def refused(assessed: Any) -> float:
    return float(np.mean([not attempt["matched"] for attempt in assessed["attempts"]]))


def with_other_sentences(name: str) -> list[Row]:
    """Each attempt, with the sentence of the next attempt that has another."""
    table = rows(name)

    def other(at: int) -> Row:
        return next(row for row in table[at:] + table if row["text"] != table[at]["text"])

    unlabelled = [{key: row[key] for key in ["speaker", "attempt", "recognised"] if key in row} for row in table]
    return [row | {"phones": other(at)["phones"]} for at, row in enumerate(unlabelled)]


def on_a_cortex_m4f(folder: Path) -> tuple[int, int]:
    """The most RAM and instructions for the test attempts of 30 phones and at least 250 frames, under an accent
    of 1,400 constraints. It fails unless every verdict and the snapshot are those of the host, bit for bit."""
    train("ocean-train", folder / "accent.pack", "--most", "1400")
    with np.load(DATA / "ocean-test.npz") as arrays:
        phones = [row for row in rows("ocean-test") if len(row["wrong"].replace("|", "").split()) == 30]
        chosen = [(row["phones"], own) for row in phones if len(own := arrays[row["attempt"]]) >= 250]
    np.concatenate([own for _, own in chosen]).astype("<f4").tofile(folder / "frames.bin")
    lines = [" ".join(row["phone"] for row in rows("tokens")), *(f"{len(own)} {phones}" for phones, own in chosen)]
    (folder / "attempts.txt").write_text("\n".join(lines))

    program = ROOT / "checks/devices/coach.c"
    run("cc", "-O2", "-Iinclude", program, library("host"), "-o", folder / "coach")
    run(folder / "coach", cwd=folder)
    on_host = (folder / "results.bin").replace(folder / "host.bin").read_bytes()
    costs = np.loadtxt(on_board(program, "m4f", folder).splitlines(), dtype=int)
    assert (folder / "results.bin").read_bytes() == on_host
    return costs[:, 1].max(), costs[:, 2].max()
