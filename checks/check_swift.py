"""Swift and iOS. The toolchain is large, so these run only when named:

scripts/tools swift && pytest checks/check_swift.py
"""

import re
import shutil
from pathlib import Path

import pytest
from guide import follow_app
from project import ROOT, run

# Inside the checkout, which is all that Swift in a chroot can see.
WORK = ROOT / "target/swift"


@pytest.fixture(scope="module")
def swift():
    run("scripts/install", WORK / "prefix")
    found = {"PKG_CONFIG_PATH": f"{WORK}/prefix/lib/pkgconfig", "LD_LIBRARY_PATH": f"{WORK}/prefix/lib"}
    return lambda *arguments, **more: run("scripts/swift", *arguments, **found, **more)


def test_the_package(swift, reference):
    options = ["--scratch-path", WORK / "package", "-Xswiftc", "-warnings-as-errors"]
    assert re.search(
        r"Executed [1-9]\d* tests, with 0 failures", swift("test", *options, RANKLE_REFERENCE=str(reference))
    )


def test_the_guide_and_then_the_coach(swift, coach_pack):
    folder = WORK / "guide"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "rankle").symlink_to(ROOT)
    follow_app("swift.md", folder)
    shutil.copy(ROOT / "examples/coach/main.swift", folder / "hello/Sources")
    hardest = re.findall(r"grammar:\n +(\w)", swift("run", "--package-path", folder / "hello", "hello", coach_pack))
    assert [first == "s" for first in hardest] == [True, False]


def test_the_ios_libraries_build():
    libraries = [Path(line).read_bytes() for line in run("scripts/apple").splitlines()[:3]]
    mach_o = bytes.fromhex("cffaedfe")
    assert [mach_o in library and b"_rankle_observe" in library for library in libraries] == [True] * 3
