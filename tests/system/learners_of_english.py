"""The real speakers of ../shared/coach, for the checks and the benchmark of the coach."""

import csv
import os
import random
import runpy
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from command import SHARED, rankle
from project import ROOT, command, library, on_board, run

DATA = SHARED / "coach"
Row = dict[str, str]
# Maps a phone to a target that learners often mispronounce as that phone: S is said for TH.
CLASSIC = {
    "S": "TH",
    "D": "DH",
    "L": "R",
    "W": "V",
    "B": "P",
    "N": "NG",
    "IY": "IH",
    "EH": "AE",
    "UW": "UH",
    "AA": "AH",
}


def rows(table: Path) -> list[Row]:
    with table.open() as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def write_table(path: Path, table: list[Row], without: Iterable[str] = ()) -> Path:
    columns = [column for column in table[0] if column not in without]
    lines = [columns, *([row[column] for column in columns] for row in table)]
    path.write_text("".join("\t".join(line) + "\n" for line in lines))
    return path


@dataclass(frozen=True)
class Recogniser:
    """`hama`, `tuned` or `letters`."""

    name: str

    @property
    def folder(self) -> Path:
        return DATA if self.name == "hama" else DATA / self.name

    @property
    def tokens(self) -> Path:
        return self.folder / ("tokens.txt" if self.name == "letters" else "tokens.tsv")

    def frames(self, *sets: str) -> list[str | Path]:
        return ["--tokens", self.tokens, "--frames", *(self.folder / f"{name}.npz" for name in sets)]

    def train(self, pack: Path, tables: list[Path], *options: str | Path) -> Any:
        """Train on tables of the training speakers, or on none."""
        spellings: list[str | Path] = ["--spellings", DATA / "hama-spellings.dict"] if self.name == "hama" else []
        frames = self.frames("ocean-train", "native-train") if tables else []
        return rankle("coach", "train", *tables, *spellings, *options, "-o", pack, *frames)

    def assess(self, pack: Path, table: Path, frames: str) -> Any:
        return rankle("coach", "assess", pack, table, *self.frames(frames))


def split(name: str, folder: Path) -> tuple[Path, Path]:
    """Tables of two thirds of a training set's speakers, and of the others."""
    table = rows(DATA / f"{name}-train.tsv")
    held_out = sorted({row["speaker"] for row in table})[1::3]
    if (scores := DATA / f"{name}-train-scores.tsv").exists():
        (folder / f"{name}-held-out-scores.tsv").symlink_to(scores)
    return (
        write_table(folder / f"{name}-fit.tsv", [row for row in table if row["speaker"] not in held_out]),
        write_table(folder / f"{name}-held-out.tsv", [row for row in table if row["speaker"] in held_out]),
    )


def score(table: Path, assessed: Any) -> Any:
    return runpy.run_path(str(DATA / "score.py"))["score"](table, assessed)


def flags() -> dict[str, Any]:
    """The functions of flags.py, which judge each attempt by a new person."""
    os.environ["RANKLE"] = str(command())
    return runpy.run_path(str(DATA / "flags.py"))


def refused(assessed: Any) -> float:
    return float(np.mean([not attempt["matched"] for attempt in assessed["attempts"]]))


def calibration(table: Path, assessed: Any) -> list[tuple[float, float]]:
    """A reliability table with five equal bins: the mean predicted error probability, and the observed error rate."""
    chances = np.array([phone["wrong"] for attempt in assessed["attempts"] for phone in attempt["phones"]])
    wrong = np.array([int(mark) for row in rows(table) for mark in row["wrong"].replace("|", "").split()])
    fifths = [np.minimum(5 * chances, 4).astype(int) == fifth for fifth in range(5)]
    return [(float(chances[fifth].mean()), float(wrong[fifth].mean())) for fifth in fifths]


def with_other_sentences(table: list[Row]) -> list[Row]:
    """Each attempt, with the sentence of the next attempt that has another."""

    def other(at: int) -> Row:
        return next(row for row in table[at:] + table if row["text"] != table[at]["text"])

    unlabelled = [{key: row[key] for key in ["speaker", "attempt", "recognised"] if key in row} for row in table]
    return [row | {key: other(at)[key] for key in ["text", "phones"]} for at, row in enumerate(unlabelled)]


def with_planted_errors(table: list[Row]) -> list[Row]:
    """Right attempts under prompts that are changed in one phone, so that what was said is a classic error."""
    planted, generator = [], random.Random(1)
    for row in table:
        phones = row["phones"].split()
        if places := [at for at, phone in enumerate(phones) if phone.rstrip("1") in CLASSIC]:
            at = generator.choice(places)
            phones[at] = phones[at].replace(said := phones[at].rstrip("1"), CLASSIC[said])
            wrong = " ".join(str(int(place == at)) for place, phone in enumerate(phones) if phone != "|")
            planted.append({"attempt": row["attempt"], "phones": " ".join(phones), "wrong": wrong, "kind": "classic"})
    return planted


def on_a_cortex_m4f(folder: Path) -> tuple[int, int]:
    """The most RAM and instructions for the test attempts of 30 phones and at least 250 frames, under an accent
    of 1,400 constraints. It fails unless every verdict and the snapshot are those of the host, bit for bit."""
    Recogniser("hama").train(folder / "accent.pack", [DATA / "ocean-train.tsv"], "--most", "1400")
    with np.load(DATA / "ocean-test.npz") as arrays:
        phones = [row for row in rows(DATA / "ocean-test.tsv") if len(row["wrong"].replace("|", "").split()) == 30]
        chosen = [(row["phones"], own) for row in phones if len(own := arrays[row["attempt"]]) >= 250]
    np.concatenate([own for _, own in chosen]).astype("<f4").tofile(folder / "frames.bin")
    tokens = " ".join(row["phone"] for row in rows(DATA / "tokens.tsv"))
    (folder / "attempts.txt").write_text("\n".join([tokens, *(f"{len(own)} {phones}" for phones, own in chosen)]))

    program = ROOT / "tests/system/devices/coach.c"
    run("cc", "-O2", "-Iinclude", program, library("host"), "-o", folder / "coach")
    run(folder / "coach", cwd=folder)
    on_host = (folder / "results.bin").replace(folder / "host.bin").read_bytes()
    costs = np.loadtxt(on_board(program, "m4f", folder).splitlines(), dtype=int)
    assert (folder / "results.bin").read_bytes() == on_host
    return costs[:, 1].max(), costs[:, 2].max()
