"""Lets the checks use the scripts, gives them the reference snapshots, and lists those that were skipped."""

import os
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*programs): skip the check unless these programs are installed")


def pytest_runtest_setup(item):
    programs = [program for mark in item.iter_markers("needs") for program in mark.args]
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"needs {' and '.join(missing)}")


def pytest_terminal_summary(terminalreporter):
    """Says why checks were skipped and how many of each file: in $RANKLE_SKIPPED for .ci/run, or else on the screen."""
    reports = terminalreporter.stats.get("skipped", [])
    counts = Counter((report.longrepr[2].removeprefix("Skipped: "), report.nodeid.split("::")[0]) for report in reports)
    lines = "".join(f"{reason}: {count} of {file}\n" for (reason, file), count in counts.items())
    if "RANKLE_SKIPPED" in os.environ:
        with open(os.environ["RANKLE_SKIPPED"], "a", encoding="utf-8") as skipped:
            skipped.write(lines)
    else:
        terminalreporter.write(lines)


@pytest.fixture(scope="session")
def reference():
    """The folder that scripts/reference.py fills."""
    from project import ROOT
    from reference import write_reference

    folder = ROOT / "target/reference"
    # A learner that made no mistake was never updated, so comparing its snapshots would prove nothing.
    assert all(examples >= 100 and mistakes > 0 for examples, mistakes in write_reference(folder).values())
    return folder


@pytest.fixture(scope="session")
def coach_pack():
    from project import ROOT, command, run

    run("make", "-C", "examples/coach", "pack", RANKLE=str(command()))
    return ROOT / "examples/coach/build/english.pack"
