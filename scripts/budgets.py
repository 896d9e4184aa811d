#!/usr/bin/env python3
"""Prints what each learner costs on a Cortex-M4F, and fails if the plain GLA is over its budget.

The program that is measured opens the Finnish pack, starts its learner from flat, hears the corpus
once in a shuffled order, and saves. It runs under QEMU, which counts instructions and not cycles.
Flash is the code and constants that come from rankle's library; memcpy and its kin are newlib's.

    scripts/budgets.py [FAMILY...]      as in rankle_FAMILY_from_pack; without one, all

Each family's program is left in target/budgets, for `arm-none-eabi-nm --size-sort`.
"""

import json
import random
import re
import sys
from pathlib import Path

from project import FINNISH, ROOT, learners, on_board, rankle, run, write_packs

COLUMNS = ["flash", "state", "scratch", "stack", "instructions"]
FURTHER_CALLS = {
    "Restoring from two slots": ["slots_latest", "slots_stage", "restore"],
    "Carrying over from two slots": ["slots_latest", "slots_stage", "carry_over"],
    "Probabilities": ["probabilities"],
}
GLA_BUDGET = {"flash": 12 * 1024, "state": 512, "stack": 512, "instructions": 2000}


def corpus() -> list[tuple[int, int]]:
    """The tableau and the candidate of each token of the corpus."""
    tableaux = json.loads(rankle("show", FINNISH, "--json"))["tableaux"]
    tokens = [
        (number, heard)
        for number, tableau in enumerate(tableaux)
        for heard, candidate in enumerate(tableau["candidates"])
        for _ in range(int(candidate["frequency"]))
    ]
    random.Random(1).shuffle(tokens)
    return tokens


def run_program(folder: Path, family: str, calls: list[str]) -> tuple[int, str]:
    """The flash that a family's program takes if it also links `calls`, and what it prints."""
    flags = [f"-DFROM_PACK=rankle_{family}_from_pack", *(f"-u rankle_{call}" for call in calls)]
    printed = on_board(ROOT / "tests/system/devices/budget.c", "m4f", folder, f"BOARD_CFLAGS={' '.join(flags)}")
    program = (folder / "build/budget-m4f.elf").replace(folder / f"{'-'.join([family, *calls])}.elf")
    sections = run("arm-none-eabi-size", "-A", program).split()
    return int(sections[sections.index(".rankle") + 1]), printed


def measure(folder: Path, families: list[str]) -> dict[str, dict[str, int]]:
    tokens = corpus()
    (folder / "corpus.bin").write_bytes(bytes(byte for token in tokens for byte in token))
    packs = {name: (FINNISH, name, list[str]()) for name in learners()}
    write_packs(folder, packs, examples=2 * (max(tokens)[0] + 1))
    figures = {}
    for family in families:
        flash, printed = run_program(folder, family, [])
        for name, *costs in map(str.split, printed.splitlines()):
            row = f"{name} (plain)" if family == "plain_gla" else name
            figures[row] = dict(zip(COLUMNS, [flash, *map(int, costs)], strict=True))
    return figures


def main() -> None:
    header = (ROOT / "include/rankle.h").read_text()
    families = re.findall(r"rankle_(?!learner_)(\w+)_from_pack\(void \*memory", header)
    folder = ROOT / "target/budgets"
    folder.mkdir(parents=True, exist_ok=True)
    figures = measure(folder, sorted({"plain_gla", *(sys.argv[1:] or families)}))
    print("Bytes, and instructions an example, on a Cortex-M4F with the Finnish pack\n")
    print(f"{'learner':18}", *(f"{column:>12}" for column in COLUMNS))
    for name in filter(figures.__contains__, ["gla (plain)", *learners()]):
        print(f"{name:18}", *(f"{cost:12,}" for cost in figures[name].values()))
    if not sys.argv[1:] and (missing := set(learners()) - set(figures)):
        sys.exit(f"\ninclude/rankle.h has no `_from_pack` call for {', '.join(missing)}")
    gla = figures["gla (plain)"]
    print()
    for what, calls in FURTHER_CALLS.items():
        print(f"{what}: {run_program(folder, 'plain_gla', calls)[0] - gla['flash']:,} more of flash for the plain GLA.")
    broken = [f"{what} {gla[what]:,} > {most:,}" for what, most in GLA_BUDGET.items() if gla[what] > most]
    if broken:
        sys.exit(f"\nThe plain GLA is over its budget: {'; '.join(broken)}")
    print("\nThe plain GLA is within its budget.")


if __name__ == "__main__":
    main()
