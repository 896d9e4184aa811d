#!/usr/bin/env python3
"""Time a tagged sentence and an attempt through each wrapper and from C, and watch the memory over a million calls.

Usage: tests/bench/wrappers.py [LANGUAGE...]. Needs ../shared, `scripts/tools` and `scripts/tools swift`.
Each program in tests/bench/wrappers/ prints the CPU microseconds of its fastest round of each task, and then its resident
kilobytes after each of two millions of calls. The programs take turns, and the fastest of all turns counts.
"""

import csv
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))

from project import ROOT, install_wheel, kotlin_jars, library, rankle, run

SHARED = ROOT.parent / "shared"
SOURCES = ROOT / "tests/bench/wrappers"
# Inside the checkout, which is all that Swift in a chroot can see.
WORK = ROOT / "target/wrappers"
SENTENCES, ATTEMPTS, TURNS = 200, 40, 5

Program = Callable[..., str]


def write_tagging() -> None:
    """Writes tagger.pack, and sentences.txt with the attributes of a token on each line."""
    train, test = (
        run(sys.executable, SHARED / "tagging/make_features.py", SHARED / f"tagging/en_ewt-ud-{part}.conllu")
        for part in ["dev", "test"]
    )
    (WORK / "train.txt").write_text(train)
    rankle("tagger", "train", WORK / "train.txt", "--learner", "perceptron", "-o", WORK / "tagger.pack")
    sentences = [
        "\n".join(line.split("\t", 1)[1] for line in sentence.replace("\\:", ":").splitlines())
        for sentence in test.split("\n\n")[:SENTENCES]
    ]
    (WORK / "sentences.txt").write_text("\n\n".join(sentences))


def write_coaching() -> None:
    """Writes accent.pack, tokens.txt, attempts.txt with each sentence and its number of frames, and frames.f32."""
    coach = SHARED / "coach"
    recogniser: list[str | Path] = ["--frames", coach / "ocean-train.npz", "--tokens", coach / "tokens.tsv"]
    rankle("coach", "train", coach / "ocean-train.tsv", *recogniser, "-o", WORK / "accent.pack")
    tokens, rows = (
        list(csv.DictReader((coach / file).read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))
        for file in ["tokens.tsv", "ocean-test.tsv"]
    )
    rows, recordings = rows[:: len(rows) // ATTEMPTS][:ATTEMPTS], np.load(coach / "ocean-test.npz")
    frames = [recordings[row["attempt"]] for row in rows]
    (WORK / "tokens.txt").write_text("\n".join(token["phone"] for token in tokens))
    (WORK / "attempts.txt").write_text("\n".join(f"{row['phones']}\t{len(own)}" for row, own in zip(rows, frames)))
    np.concatenate(frames).astype("<f4").tofile(WORK / "frames.f32")


def program(*command: str | Path, **environment: str) -> Program:
    return lambda *arguments: run(*command, *arguments, cwd=WORK, **environment)


def c() -> Program:
    run("cc", "-O2", "-Iinclude", "-Itests/system/devices", SOURCES / "main.c", library("host"), "-o", WORK / "c")
    return program(WORK / "c")


def python() -> Program:
    install_wheel(WORK / "python", optimised=True)
    return program(sys.executable, SOURCES / "main.py", PYTHONPATH=str(WORK / "python"))


def javascript() -> Program:
    run("scripts/web")
    return program("node", "--expose-gc", "--min-semi-space-size=16", SOURCES / "main.mjs")


def kotlin() -> Program:
    native, jar = run("scripts/android", "host").split()
    path = os.pathsep.join([jar, str(kotlin_jars()[0]), str(WORK / "kotlin")])
    run("kotlinc", "-cp", jar, SOURCES / "Main.kt", "-d", WORK / "kotlin")
    # With a heap of fixed size, any growth is native memory.
    heap = ["-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch"]
    return program("java", *heap, f"-Djava.library.path={Path(native).parent}", "-cp", path, "MainKt")


def swift() -> Program:
    run("scripts/install", WORK / "prefix")
    (WORK / "timing/Sources").mkdir(parents=True, exist_ok=True)
    shutil.copy2(SOURCES / "main.swift", WORK / "timing/Sources")
    (WORK / "timing/Package.swift").write_text(f"""// swift-tools-version: 6.0
        import PackageDescription
        let package = Package(
            name: "timing", dependencies: [.package(name: "Rankle", path: "{ROOT}")],
            targets: [.executableTarget(name: "timing", dependencies: ["Rankle"])])""")
    found = {"PKG_CONFIG_PATH": f"{WORK}/prefix/lib/pkgconfig", "LD_LIBRARY_PATH": f"{WORK}/prefix/lib"}
    options = ["--package-path", "timing", "-c", "release"]
    program(ROOT / "scripts/swift", "build", *options, **found)()
    return program(ROOT / "scripts/swift", "run", "--skip-build", *options, "timing", **found)


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    write_tagging()
    write_coaching()
    wrappers = [
        build for build in [swift, kotlin, python, javascript] if build.__name__ in sys.argv or not sys.argv[1:]
    ]
    programs = {build.__name__: build() for build in [c, *wrappers]}
    turns = [{name: list(map(float, one("time").split())) for name, one in programs.items()} for _ in range(TURNS)]
    best = {name: [min(task) for task in zip(*(turn[name] for turn in turns), strict=True)] for name in programs}
    print(
        "| | a `Sentence`, tagged | made and tagged | an attempt | kB gained in a million calls |\n|---|---|---|---|---|"
    )
    print("| c |", " | ".join(f"{time:.1f} µs" for time in best["c"]), "| |")
    for name in list(programs)[1:]:
        ratios = " | ".join(f"{time / least:.2f}" for time, least in zip(best[name], best["c"], strict=True))
        before, after = map(int, programs[name]("memory").split())
        print(f"| {name} | {ratios} | {after - before} |", flush=True)


if __name__ == "__main__":
    main()
