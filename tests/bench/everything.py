#!/usr/bin/env python3
"""Time each feature through each interface that offers it, on a small input and on a large one.

`commands` are whole runs, reading and printing included: as tables, as JSON, and as functions of the Python package.
`calls` are an app's, and include making the input and reading the result. Each program in tests/bench/calls/ makes
the same calls, and prints a line with the name and the seconds of each. All times are CPU times on one thread.
Needs ../shared, `scripts/tools` and its Python, and for Swift `scripts/tools swift`.
"""

import argparse
import os
import shutil
import sys
from pathlib import Path

import numpy as np
from crfsuite import files
from timing import ROOT, SHARED, run

sys.path += [str(ROOT / "scripts"), str(ROOT / "tests/system")]

import project
from learners_of_english import rows

SOURCES = ROOT / "tests/bench/calls"
# Inside the checkout, which is all that Swift in a chroot can see.
WORK = ROOT / "target/everything"
FOLDERS = {
    "corpus": SHARED / "corpus/files",
    "coach": SHARED / "coach",
    "examples": ROOT / "examples",
    "persian": SHARED / "corpus/files/persian/fleischhacker",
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
    "models": (
        "{examples}/data/finnish.tsv --without *Lapse",
        "{persian}_global.csv {persian}_global_split.csv --observed {corpus}/../persian-speakers.tsv",
    ),
    "word_list": (
        "{phonotactics}/english-onsets.txt --features {phonotactics}/english-features.txt",
        "{phonotactics}/shona-verbs.txt --features {phonotactics}/shona-features.txt",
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
    "compare {models}",
    "phonotactics {word_list}",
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
SENTENCES, ATTEMPTS = 40, 20

Program = list[str | Path]


def words(line: str, size: int) -> list[str]:
    """The arguments of a command line. FOLDERS are filled in after splitting, since they may hold spaces."""
    return [word.format(**FOLDERS) for word in line.format(**{kind: two[size] for kind, two in INPUTS.items()}).split()]


def best_of(*command: str | Path) -> tuple[float, float]:
    """The least CPU seconds of up to three runs, and the megabytes that one prints."""
    first = run(*command)
    others = [run(*command).cpu_seconds for _ in range(2 if first.cpu_seconds < 0.3 else 0)]
    return min([first.cpu_seconds, *others]), len(first.output) / 1e6


def cell(times: list[float], unit: float) -> str:
    """Seconds in multiples of `unit`, with at least two significant digits."""
    return ", ".join(f"{time / unit:,.0f}" if time / unit >= 10 else f"{time / unit:.2g}" for time in times) + " |"


def commands(only: str, python: Program | None) -> None:
    print("\nMilliseconds, for the small input and the large one.\n")
    print("| | tables | JSON | Python | MB printed |\n|---|---:|---:|---:|---:|")
    for line in (line for line in COMMANDS if only in line):
        tables, as_json = (
            [best_of(project.command(), *words(line, size), *flag) for size in SIZES] for flag in ([], ["--json"])
        )
        in_python = [float(run(*python, *words(line, size)).output) for size in SIZES] if python else []
        columns = ([seconds for seconds, _ in tables], [seconds for seconds, _ in as_json], in_python)
        name = line.replace("--output ", "-o ").replace("{out}/", "").replace("{", "").replace("}", "")
        print(f"| `{name}` |", *(cell(times, 1e-3) for times in columns), f"{tables[1][1]:.1f} |", flush=True)


def write_inputs(size: int, folder: Path) -> None:
    """Write what the programs in tests/bench/calls/ read. The attempts are the shortest, or the longest."""
    for line in [
        "pack {ranked} --learner gla -o {out}/gla.pack",
        "pack {ranked} --learner sga -o {out}/sga.pack",
        "tagger train {train} --epochs 20 -o {out}/tagger.pack",
    ]:
        run(project.command(), *words(line, size))
    sentences = Path(*words("{test}", size)).read_text().replace("\\:", ":").split("\n\n")[:SENTENCES]
    lines = ("\n".join(line.split("\t", 1)[1] for line in sentence.splitlines()) for sentence in sentences)
    (folder / "sentences.txt").write_text("\n\n".join(lines))

    coach = FOLDERS["coach"]
    recogniser: list[str | Path] = ["--frames", coach / "ocean-train.npz", "--tokens", coach / "tokens.tsv"]
    run(project.command(), "coach", "train", coach / "ocean-train.tsv", *recogniser, "-o", folder / "accent.pack")
    attempts = sorted(rows(coach / "ocean-test.tsv"), key=lambda row: len(row["phones"]), reverse=bool(size))[:ATTEMPTS]
    with np.load(coach / "ocean-test.npz") as recordings:
        frames = [recordings[row["attempt"]] for row in attempts]
    (folder / "tokens.txt").write_text("\n".join(token["phone"] for token in rows(coach / "tokens.tsv")))
    (folder / "attempts.txt").write_text(
        "\n".join(f"{row['phones']}\t{len(own)}" for row, own in zip(attempts, frames))
    )
    np.concatenate(frames).astype("<f4").tofile(folder / "frames.f32")


def build_c() -> Program:
    include = ["-Iinclude", "-Itests/system/devices"]
    project.run("cc", "-O2", *include, SOURCES / "calls.c", project.library("host"), "-o", WORK / "c")
    return [WORK / "c"]


def build_python() -> Program:
    project.install_wheel(WORK / "python", optimised=True)
    return ["env", f"PYTHONPATH={WORK / 'python'}", sys.executable, SOURCES / "calls.py"]


def build_wasm() -> Program:
    project.run("scripts/web")
    return ["node", "--single-threaded", SOURCES / "calls.mjs"]


def build_kotlin() -> Program:
    native, jar = project.run("scripts/android", "host").splitlines()
    project.run("kotlinc", "-cp", jar, SOURCES / "Calls.kt", "-d", WORK / "kotlin")
    path = os.pathsep.join([jar, str(project.kotlin_jars()[0]), str(WORK / "kotlin")])
    return ["java", f"-Djava.library.path={Path(native).parent}", "-cp", path, "CallsKt"]


def build_swift() -> Program:
    project.run("scripts/install", WORK / "prefix")
    (WORK / "timing/Sources").mkdir(parents=True, exist_ok=True)
    shutil.copy2(SOURCES / "main.swift", WORK / "timing/Sources")
    (WORK / "timing/Package.swift").write_text(f"""// swift-tools-version: 6.0
        import PackageDescription
        let package = Package(
            name: "timing", dependencies: [.package(name: "Rankle", path: "{ROOT}")],
            targets: [.executableTarget(name: "timing", dependencies: ["Rankle"])])""")
    libraries = WORK / "prefix/lib"
    swift = ["env", f"PKG_CONFIG_PATH={libraries}/pkgconfig", f"LD_LIBRARY_PATH={libraries}", f"{ROOT}/scripts/swift"]
    project.run(*swift, "build", "--package-path", WORK / "timing", "-c", "release")
    return [*swift, "run", "--skip-build", "--package-path", WORK / "timing", "-c", "release", "timing"]


BUILDS = {"c": build_c, "python": build_python, "wasm": build_wasm, "kotlin": build_kotlin, "swift": build_swift}


def calls(programs: dict[str, Program]) -> None:
    times: dict[str, dict[str, list[float]]] = {}
    for size in SIZES:
        os.chdir(folder := Path(*words("{out}", size)))
        write_inputs(size, folder)
        for language, program in programs.items():
            for call, seconds in (line.split("\t") for line in run(*program).output.decode().splitlines()):
                times.setdefault(call, {}).setdefault(language, []).append(float(seconds))
    print("\nMicroseconds a call, for the small input and the large one.\n")
    print("| |", " | ".join(programs), "|\n|---|" + "---:|" * len(programs))
    for call, row in times.items():
        print(f"| {call} |", *(cell(row[language], 1e-6) for language in programs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["commands", "calls"], help="commands, calls, or by default both")
    parser.add_argument("--only", default="", help="only the commands that hold this word")
    parser.add_argument("--without", nargs="+", default=[], choices=BUILDS, help="neither build nor time these")
    args = parser.parse_args()
    for size in SIZES:
        Path(*words("{out}", size)).mkdir(parents=True, exist_ok=True)
    files("fi_ftb", WORK)
    languages = BUILDS if "calls" in args.parts else ["python"]
    programs = {language: BUILDS[language]() for language in languages if language not in args.without}
    if "commands" in args.parts:
        commands(args.only, programs.get("python"))
    if "calls" in args.parts:
        calls(programs)


if __name__ == "__main__":
    main()
