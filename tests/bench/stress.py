#!/usr/bin/env python3
"""Count the stress languages of ../shared/corpus/stress124 that `rankle learn` ends up knowing.

Any further options go to `rankle learn`. A language counts if, when learning ends, the grammar
without noise gives all 62 words their stress.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT.parent / "shared/corpus/stress124"


def read(name: str) -> list[dict[str, str]]:
    """Read a table of the corpus."""
    with (CORPUS / name).open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


class Words:
    """The parses of each word: their overt forms and their marks."""

    def __init__(self) -> None:
        self.parses: dict[str, list[tuple[str, list[int]]]] = defaultdict(list)
        for row in read("tableaux.tsv"):
            self.parses[row["input"]].append((row["overt"], [int(mark) for mark in list(row.values())[3:]]))

    def observed(self, language: dict[str, str], misheard: float) -> str:
        """Tabulate a language, with the share `misheard` of each word spread over its other forms."""
        rows = ["input\tovert\tfrequency"]
        for word, form in language.items():
            others = sorted({overt for overt, _ in self.parses[word]} - {form}) if misheard else []
            rows += [f"{word}\t{form}\t{1 - misheard}", *(f"{word}\t{o}\t{misheard / len(others)}" for o in others)]
        return "\n".join(rows) + "\n"

    def says(self, word: str, theory: str, values: list[float]) -> str:
        """Give the overt form of the best parse."""
        if theory == "ot":
            ranking = sorted(range(len(values)), key=lambda constraint: -values[constraint])
            return min(self.parses[word], key=lambda parse: [parse[1][c] for c in ranking])[0]
        return min(self.parses[word], key=lambda parse: sum(map(float.__mul__, values, parse[1])))[0]


def main() -> None:
    """Learn each language under each seed, and list those that were missed."""
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--seeds", type=int, default=1, help="runs of each language (default 1)")
    parser.add_argument("--misheard", type=float, default=0.0, help="the share of forms that are misheard")
    arguments, options = parser.parse_known_args()
    subprocess.run(["cargo", "build", "--quiet", "--release", "-p", "rankle-cli"], cwd=ROOT, check=True)
    words, languages = Words(), defaultdict[str, dict[str, str]](dict)
    for row in read("languages.tsv"):
        languages[row["language"]][row["input"]] = row["overt"]

    with tempfile.TemporaryDirectory() as folder:
        observed = Path(folder) / "observed.tsv"
        learn: list[str | Path] = [ROOT / "target/release/rankle", "learn", CORPUS / "tableaux.tsv", "--json"]
        for seed in range(1, arguments.seeds + 1):
            missed = []
            for name, language in languages.items():
                observed.write_text(words.observed(language, arguments.misheard))
                line = [*learn, "--observed", observed, "--seed", str(seed), *options]
                answer = json.loads(subprocess.run(line, check=True, capture_output=True).stdout)
                values = [float(value) for value in answer["values"]]
                if any(words.says(word, answer["theory"], values) != form for word, form in language.items()):
                    missed.append(name)
            learnt = len(languages) - len(missed)
            print(f"seed {seed}: {answer['learner']} learnt {learnt}; missed {' '.join(missed) or 'none'}", flush=True)


if __name__ == "__main__":
    main()
