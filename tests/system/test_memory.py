"""No call reads memory or scratch before writing it, or strays outside them: the C tests under Valgrind."""

import shutil

import pytest
from project import ROOT, library, run

VALGRIND = ["valgrind", "--quiet", "--error-exitcode=1"]


@pytest.mark.parametrize("source", sorted((ROOT / "ffi/tests/c").glob("*.c")), ids=lambda source: source.stem)
def test_a_c_program(source, tmp_path):
    run("cc", "-g", "-Iinclude", source, library("host"), "-lm", "-o", tmp_path / "program")
    run(*VALGRIND, tmp_path / "program", cwd=ROOT / "host/tests/samples/1")


@pytest.mark.parametrize("arguments", [[], ["prepared"]])
def test_every_learner_and_theory(arguments, reference, tmp_path):
    shutil.copytree(reference, tmp_path, dirs_exist_ok=True)
    run(*VALGRIND, "./reference", *arguments, cwd=tmp_path)
