#!/usr/bin/env python3
"""Fills a folder with packs for every learner, and the snapshot that each must end in after one seeded run.

The snapshots are those of tests/system/devices/reference.c on this machine. Every other target and language
is tested against them. There are also packs of rules, of an accent and of a tagger, and what
tests/system/devices/speech.c makes of those.
"""

import random
import sys
from pathlib import Path

from project import FINNISH, ROOT, learners, library, rankle, run, write_packs

PROGRAM = ROOT / "tests/system/devices/reference.c"
TURNS = 200
THEORIES = ["hg", "maxent", "linear-ot", "positive-hg", "exponential-hg", "exponential-maxent"]


def write_wide(file: Path, step: float) -> Path:
    """Writes tableaux with enough candidates to fill several of the widest vectors, and a bit more."""
    chance = random.Random(1)
    rows = [["input", "output", *"ABCDEF"]]
    for tableau, candidates in enumerate([19, 70, 133]):
        for candidate in range(candidates):
            marks = (f"{chance.randrange(4) * step:g}" for _ in "ABCDEF")
            rows.append([f"in{tableau}", f"out{candidate}", *marks])
    file.write_text("".join("\t".join(row) + "\n" for row in rows))
    return file


def write_reference(folder: Path) -> dict[str, tuple[int, int]]:
    """Returns the examples and the mistakes of each run."""
    folder.mkdir(parents=True, exist_ok=True)
    files = [FINNISH, write_wide(folder / "counts.tsv", 1), write_wide(folder / "reals.tsv", 0.37)]
    packs = {f"{file.stem}-{name}": (file, name, list[str]()) for file in files for name in learners()}
    for file in files:
        packs |= {f"{file.stem}-gla-{theory}": (file, "gla", ["--theory", theory]) for theory in THEORIES}
    for file in files[1:]:
        packs[f"{file.stem}-eg"] = (file, "eg", ["--capacity", str(133 * TURNS)])
    write_packs(folder, packs, examples=TURNS)
    rankle("pack", "--rules", ROOT / "examples/coach/persian.toml", "--learner", "sga", "-o", folder / "persian.pack")
    lexicon = ROOT / "examples/coach/lexicon.dict"
    rankle("coach", "train", "--lexicon", lexicon, "--most", "500", "-o", folder / "english.pack")
    (folder / "tagger.txt").write_text("X\tA\tB\nY\tB\tC\n\nY\tC\nZ\tA:0.5\nX\tA\n")
    rankle("tagger", "train", folder / "tagger.txt", "-o", folder / "tagger.pack")
    # 66 labels make the pack store its weights sparsely. It is a seed for the fuzzer of packs.
    (folder / "sparse.txt").write_text(
        "".join(f"L{label}\t{'ABC'[label % 3]}{label % 23 or ''}\n" for label in range(66))
    )
    rankle("tagger", "train", folder / "sparse.txt", "-o", folder / "sparse.pack")
    run("cc", "-O2", f"-I{ROOT}/include", PROGRAM, library("host"), "-o", folder / "reference")
    run("cc", "-O2", f"-I{ROOT}/include", PROGRAM.with_name("speech.c"), library("host"), "-o", folder / "speech")
    run(folder / "speech", cwd=folder)
    printed = map(str.split, run(folder / "reference", cwd=folder).splitlines())
    return {name: (int(examples), int(mistakes)) for name, examples, mistakes in printed}


if __name__ == "__main__":
    write_reference(Path(sys.argv[1]).resolve())
