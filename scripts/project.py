"""What the Python scripts and the checks share."""

import functools
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["workspace"]["package"]["version"]
FINNISH = ROOT / "examples/data/finnish.tsv"
TOOLS = Path(os.environ.get("RANKLE_TOOLS", Path.home() / ".cache/rankle"))
os.environ["PATH"] += f"{os.pathsep}{TOOLS / 'bin'}"


def run(*command: str | Path, cwd: Path = ROOT, **environment: str) -> str:
    """Runs a command that must succeed, and returns its standard output."""
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


@functools.cache
def command() -> Path:
    """The `rankle` command: $RANKLE, or else this checkout's."""
    if "RANKLE" in os.environ:
        return Path(os.environ["RANKLE"]).resolve()
    run("cargo", "build", "--quiet", "--release", "-p", "rankle-cli")
    return Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release/rankle"


def rankle(*arguments: str | Path) -> str:
    return run(command(), *arguments)


@functools.cache
def library(target: str) -> Path:
    """The C library for a target, freshly built."""
    return Path(run(ROOT / "scripts/build", target).strip())


def install_wheel(folder: Path, *, optimised: bool = False) -> None:
    """Builds the Python package and installs it in `folder`, with its command in `folder`/bin."""
    wheel = run(ROOT / "scripts/wheel", *([] if optimised else ["--debug"])).strip()
    run(sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--upgrade", "--target", folder, wheel)


def kotlin_jars() -> list[Path]:
    """Kotlin's standard library, and its library for tests."""
    home = Path(shutil.which("kotlinc") or "kotlinc").resolve().parent.parent
    return [home / "lib/kotlin-stdlib.jar", home / "lib/kotlin-test.jar"]


def learners() -> list[str]:
    """The name of every online learner."""
    listed = re.search(r"--learner <NAME>.*?\[possible\s+values:(.*?)\]", rankle("pack", "--help"), re.DOTALL)
    assert listed, "`rankle pack --help` no longer lists the learners"
    return [name.strip() for name in listed[1].split(",")]


def write_packs(folder: Path, packs: dict[str, tuple[Path, str, list[str]]], examples: int) -> None:
    """Writes NAME.pack for each file, learner and settings, and lists the names in packs.txt.

    `examples` is the size of the training set, which `eg` must be told.
    """
    for name, (file, learner, settings) in packs.items():
        needs = ["--set", f"examples={examples}"] if learner == "eg" else []
        rankle("pack", file, "--learner", learner, *needs, *settings, "-o", folder / f"{name}.pack")
    (folder / "packs.txt").write_text("\n".join(packs) + "\n")


def on_board(source: Path, board: str, folder: Path, *settings: str) -> str:
    """Builds a C program for a board in `folder`, runs it there, and returns its output."""
    elf = f"build/{source.stem}-{board}.elf"
    (folder / elf).unlink(missing_ok=True)
    rules = ["-f", str(ROOT / "examples/firmware/board/board.mk"), f"VPATH={source.parent}"]
    goal = ["--eval", f"run: {elf} ; $(RUN_{board}) $<", "run"]
    return run("make", "--silent", *rules, *settings, *goal, cwd=folder)
