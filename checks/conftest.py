"""Lets the checks use the scripts, and gives them the reference snapshots."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parent.parent / "scripts"))


@pytest.fixture(scope="session")
def reference():
    """The folder that scripts/reference.py fills."""
    from project import ROOT
    from reference import write_reference

    folder = ROOT / "target/reference"
    # A learner that made no mistake would have the same bytes everywhere for no good reason.
    assert all(examples >= 100 and mistakes > 0 for examples, mistakes in write_reference(folder).values())
    return folder


@pytest.fixture(scope="session")
def coach_pack():
    from project import ROOT, command, run

    run("make", "-C", "examples/coach", "pack", RANKLE=str(command()))
    return ROOT / "examples/coach/build/english.pack"
