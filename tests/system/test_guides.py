"""The guides' own code, compiled and run."""

import re
import shutil

import pytest
from guide import follow, follow_app, program
from project import FINNISH, ROOT, VERSION, library, run


def test_c(tmp_path):
    follow("c.md", tmp_path)
    (tmp_path / "main.c").write_text(program("c.md", "c"))
    run("cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-Iinclude", "main.c", library("host"), cwd=tmp_path)
    assert "11 constraints kept" in run("./a.out", cwd=tmp_path)


def test_firmware(tmp_path):
    said = re.findall(r"heard (\d), predicts (.+)", follow("firmware.md", tmp_path))
    assert [count for count, _ in said] == ["1", "2", "3"] * 2
    assert said[:3] == said[3:] and all(form in FINNISH.read_text() for _, form in said)


@pytest.mark.parametrize("guide", [pytest.param("kotlin.md", marks=pytest.mark.needs("kotlinc")), "web.md"])
def test_an_app(guide, tmp_path):
    follow_app(guide, tmp_path)
    if guide == "web.md":
        (tmp_path / "listen.mjs").write_text(program("start.md", "js"))
        assert run("node", "listen.mjs", cwd=tmp_path).startswith("think: S for TH. Rest the tip")


def test_outside_projects_build_against_an_installed_library(tmp_path):
    assert follow("linking.md", tmp_path).count("gla has 2 constraints") == 5
    soname = f"librankle_ffi.so.{VERSION.rsplit('.', 1)[0]}"
    for name, is_shared in {"shared": True, "static": False, "build/shared": True, "build/static": False}.items():
        assert (f"[{soname}]" in run("readelf", "--dynamic", tmp_path / "app" / name)) == is_shared


def test_the_tutorial_ends_with_a_tableau_a_figure_and_a_pack(tmp_path):
    assert "☞" in follow("tutorial.md", tmp_path)
    assert all((tmp_path / f"codas.{kind}").stat().st_size > 0 for kind in ["html", "tex", "docx", "svg", "pack"])
    assert (tmp_path / "figures/fit.svg").stat().st_size > 0


def test_the_page_on_papers_writes_its_files(tmp_path):
    for file in (ROOT / "examples/data").glob("*.tsv"):
        shutil.copy(file, tmp_path)
    assert follow("paper.md", tmp_path).count("Wrote ") >= 8


def test_an_accent_is_trained_shown_and_edited(tmp_path):
    assert re.search(r"S1 +9 +(TH→S|DH→Z)", follow("accents.md", tmp_path))
    assert all((tmp_path / name).stat().st_size > 0 for name in ["class.html", "edited.pack", "coach.h"])


def test_rust_firmware_learns_across_restarts(tmp_path):
    lines = follow("rust.md", tmp_path).splitlines()
    assert lines[0] == "after   0 words it expects ˈnaa.pu.ri.en"
    assert lines[-1] == "after 300 words it expects ˈnaa.puˌrei.den"
