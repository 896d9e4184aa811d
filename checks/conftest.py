"""Lets the checks use the scripts, and gives them the courses."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parent.parent / "scripts"))


@pytest.fixture(scope="session")
def courses():
    """The folder that scripts/courses.py fills."""
    from courses import write_courses
    from project import ROOT

    folder = ROOT / "target/courses"
    # A learner that made no mistake would have the same bytes everywhere for no good reason.
    assert all(examples >= 100 and mistakes > 0 for examples, mistakes in write_courses(folder).values())
    return folder


@pytest.fixture(scope="session")
def coach_pack():
    from project import ROOT, command, run

    run("make", "-C", "examples/coach", "pack", RANKLE=str(command()))
    return ROOT / "examples/coach/build/persian.pack"
