#!/usr/bin/env python3
"""Time each feature through each interface that offers it, on a small input and on a large one.

    tests/bench/everything.py [commands] [calls] [--only WORD] [--without python wasm]

`commands` are whole runs, reading and printing included: as tables, as JSON, and as functions of the Python package.
`calls` are an app's, from C, Python and JavaScript; they include making the input and reading the result.
All times are CPU times on one thread. Needs ../shared and `scripts/tools`. tests/bench/wrappers.py has the coach's calls.
"""

import argparse
import os
import sys
from pathlib import Path

from crfsuite import files
from timing import ROOT, SHARED, run

sys.path.append(str(ROOT / "scripts"))

import project

SOURCES = ROOT / "tests/bench/calls"
WORK = ROOT / "target/everything"
FOLDERS = {
    "corpus": SHARED / "corpus/files",
    "coach": SHARED / "coach",
    "examples": ROOT / "examples",
    "phonotactics": SHARED / "phonotactics",
    "slow": SHARED / "faults/slow",
    "stress": SHARED / "structured/data",
    "work": WORK,
}
# For each kind of input, a small one and a large one.
INPUTS = {
    "ranked": ("{corpus}/ot-help/zec1999.txt", "{corpus}/finnic/OTSoft_Fin_GLA_PDDPBackup.txt"),
    "varied": ("{corpus}/otsoft/IlokanoHiatusResolution.txt", "{corpus}/maxent-ot/hu_simul_response.txt"),
    "factorial": ("{corpus}/mit-24981/TesarSmolensky6.txt", "{corpus}/finnic/OTSoft-PDDP-NSeto_LFCD_red.txt"),
    "hidden": (
        "{corpus}/jarosz/PAKAGrammar.txt --observed {corpus}/jarosz/PAKA_Dist4.txt",
        "{corpus}/jarosz/TS2000Grammar_secondary.txt --observed {corpus}/jarosz/TS1_Dist.txt",
    ),
    "words": (
        "{examples}/coach/simulated.tsv --rules {examples}/coach/persian.toml",
        "{slow}/english-words.tsv --rules {slow}/hundred-edits.toml --blank-forms silent",
    ),
    "inputs": ("VCVC", "CVCCVVCCCVCVVCCV"),
    "attempts": ("{examples}/coach/class.tsv --lexicon {examples}/coach/lexicon.dict", "{coach}/arctic-train.tsv"),
    "more_attempts": ("{examples}/coach/class.tsv", "{coach}/arctic-test.tsv"),
    "train": ("{stress}/stress2k.train.txt", "{work}/fi_ftb.train.txt"),
    "test": ("{stress}/stress2k.test.txt", "{work}/fi_ftb.test.txt"),
    "out": ("{work}/small", "{work}/large"),
}
COMMANDS = [
    "show {ranked}",
    "show {varied} --output {out}/tableaux.docx",
    "show {ranked} --output {out}/tableaux.tex",
    "convert {ranked} --output {out}/grammar.OTGrammar",
    "rank {ranked}",
    "rank {ranked} --basis",
    "rank {ranked} --weights",
    "rank {varied} --min-error",
    "typology {factorial}",
    "typology {factorial} --entailments",
    "learn {ranked}",
    "learn {varied}",
    "learn {varied} --learner gla --output {out}/gla.snapshot",
    "learn {varied} --theory maxent --output {out}/maxent.snapshot",
    "learn {varied} --theory maxent --cross-validate",
    "learn {ranked} --learner cutting-plane",
    "learn {hidden}",
    "learn {words} --theory maxent",
    "eval {varied} --model {out}/gla.snapshot",
    "eval {varied} --model {out}/maxent.snapshot",
    "report {varied} --theory maxent --output {out}/report.html",
    "pack {ranked} --output {out}/grammar.h",
    "generate {inputs}",
    "coach train {attempts} --output {out}/accent.pack",
    "coach assess {out}/accent.pack {more_attempts}",
    "tagger train {train} --epochs 20 --output {out}/tagger.pack",
    "tagger train {train} --learner perceptron",
    "tagger train {train} --learner mira --epochs 1",
    "tagger train {train} --learner sga --epochs 1",
    "tagger train {train} --learner cutting-plane --epochs 2",
    "tagger tag {test} --model {out}/tagger.pack",
    "tagger tag {test} --model {out}/tagger.pack --n-best 5",
    "tagger tag {test} --model {out}/tagger.pack --marginals",
]
SIZES = (0, 1)
SENTENCES = 40
PYTHON = ("env", f"PYTHONPATH={WORK / 'python'}", sys.executable, SOURCES / "calls.py")


def words(line: str, size: int) -> list[str]:
    """The arguments of a line for one size. No path is split, whatever it holds."""
    return [word.format(**FOLDERS) for word in line.format(**{kind: two[size] for kind, two in INPUTS.items()}).split()]


def best_of(*command: str | Path) -> tuple[float, float]:
    """The least CPU seconds of up to three runs, and the megabytes that one prints."""
    first = run(*command)
    others = [run(*command).cpu_seconds for _ in range(2 if first.cpu_seconds < 0.3 else 0)]
    return min([first.cpu_seconds, *others]), len(first.output) / 1e6


def milliseconds(seconds: float) -> str:
    return f"{1e3 * seconds:,.0f}" if seconds > 0.01 else f"{1e3 * seconds:.1f}"


def commands(only: str, with_python: bool) -> None:
    print("\nMilliseconds, for the small input and the large one.\n")
    print("| | tables | JSON | Python | MB printed |\n|---|---:|---:|---:|---:|")
    for line in (line for line in COMMANDS if only in line):
        tables, as_json = (
            [best_of(project.command(), *words(line, size), *flag) for size in SIZES] for flag in ([], ["--json"])
        )
        python = [float(run(*PYTHON, *words(line, size)).output) for size in SIZES if with_python]
        cells = ([seconds for seconds, _ in tables], [seconds for seconds, _ in as_json], python)
        name = line.replace("--output ", "-o ").replace("{out}/", "").replace("{", "").replace("}", "")
        times = (", ".join(map(milliseconds, cell)) for cell in cells)
        print(f"| `{name}` |", *(f"{cell} |" for cell in times), f"{tables[1][1]:.1f} |", flush=True)


def write_packs(size: int) -> None:
    """Write what the programs in tests/bench/calls/ read."""
    for line in [
        "pack {ranked} --learner gla -o {out}/gla.pack",
        "pack {ranked} --learner sga -o {out}/sga.pack",
        "tagger train {train} --epochs 20 -o {out}/tagger.pack",
    ]:
        run(project.command(), *words(line, size))
    test, folder = map(Path, words("{test} {out}", size))
    sentences = test.read_text().replace("\\:", ":").split("\n\n")[:SENTENCES]
    lines = ("\n".join(line.split("\t", 1)[1] for line in sentence.splitlines()) for sentence in sentences)
    (folder / "sentences.txt").write_text("\n\n".join(lines))


def calls(without: list[str]) -> None:
    include = ["-Iinclude", "-Itests/system/devices"]
    project.run("cc", "-O2", *include, SOURCES / "calls.c", project.library("host"), "-o", WORK / "c")
    programs: dict[str, tuple[str | Path, ...]] = {"C": (WORK / "c",)}
    if "python" not in without:
        programs["Python"] = PYTHON
    if "wasm" not in without:
        project.run("scripts/web")
        programs["wasm"] = ("node", "--single-threaded", SOURCES / "calls.mjs")
    times: dict[str, dict[str, list[str]]] = {}
    for size in SIZES:
        write_packs(size)
        os.chdir(words("{out}", size)[0])
        for language, program in programs.items():
            for call, seconds in (line.split("\t") for line in run(*program).output.decode().splitlines()):
                micro = 1e6 * float(seconds)
                shown = f"{micro:,.0f}" if micro > 100 else f"{micro:.2g}" if micro < 10 else f"{micro:.0f}"
                times.setdefault(call, {}).setdefault(language, []).append(shown)
    print("\nMicroseconds a call, for the small input and the large one.\n")
    print("| |", *(f"{language} |" for language in programs), "\n|---|" + "---:|" * len(programs))
    for call, row in times.items():
        print(f"| {call} |", *(f"{', '.join(row[language])} |" for language in programs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["commands", "calls"])
    parser.add_argument("--only", default="", help="only the commands that hold this word")
    parser.add_argument("--without", nargs="+", default=[], choices=["python", "wasm"], help="save their builds")
    args = parser.parse_args()
    for size in SIZES:
        Path(words("{out}", size)[0]).mkdir(parents=True, exist_ok=True)
    files("fi_ftb", WORK)
    if "python" not in args.without:
        project.install_wheel(WORK / "python", optimised=True)
    if "commands" in args.parts:
        commands(args.only, "python" not in args.without)
    if "calls" in args.parts:
        calls(args.without)


if __name__ == "__main__":
    main()
