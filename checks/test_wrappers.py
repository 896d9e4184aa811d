"""Kotlin on this machine's JVM, and JavaScript under node. check_swift.py does the same for Swift."""

import os
import re
import shutil
from pathlib import Path

import pytest
from project import ROOT, run

BUILD = ROOT / "android/build"


@pytest.fixture(scope="module")
def jvm(tmp_path_factory):
    """Runs a class of the Kotlin tests or of the coach."""
    run("scripts/android", "host")
    home = Path(shutil.which("kotlinc")).resolve().parent.parent
    jars = [BUILD / "rankle.jar", home / "lib/kotlin-test.jar", home / "lib/kotlin-stdlib.jar"]
    classes = tmp_path_factory.mktemp("kotlin")
    path = os.pathsep.join(map(str, [*jars, classes]))
    run("kotlinc", "-cp", path, "android/src/test/kotlin", "examples/coach/Coach.kt", "-d", classes)
    return lambda *main, cwd=ROOT: run(
        "java", "-Xcheck:jni", f"-Djava.library.path={BUILD}/host", "-cp", path, *main, cwd=cwd
    )


def test_kotlin(jvm, reference):
    assert re.fullmatch(r"\d+ passed, 0 failed\n", jvm("rankle.test.RankleTestKt", cwd=reference))


def test_the_kotlin_coach_finds_where_a_person_differs(jvm, coach_pack):
    hardest = re.findall(r"grammar:\n +(\w)", jvm("CoachKt", coach_pack))
    assert [first == "s" for first in hardest] == [True, False]


def test_the_android_library_needs_only_libc_and_fits_large_pages():
    library = run("scripts/android").split()[0]
    described = run("readelf", "--wide", "--file-header", "--dynamic", "--segments", "--dyn-syms", library)
    assert "AArch64" in described and "Java_rankle_Native_observe" in described
    assert "libc.so" in re.findall(r"NEEDED.*\[(.*)\]", described)
    assert {line.split()[-1] for line in described.splitlines() if " LOAD " in line} == {"0x4000"}


def test_javascript(reference):
    run("scripts/web")
    assert re.search(r"fail 0\b", run("node", "--expose-gc", ROOT / "web/rankle.test.js", cwd=reference))
