"""Other programs open what rankle writes, and rankle opens a spreadsheet's workbook.

Needs `praat_nogui`, openpyxl and ../shared, and `xelatex` for the last test.
"""

import csv
import datetime
import shutil
import subprocess
import zipfile
from pathlib import Path

import openpyxl
import pytest
from command import SHARED, rankle
from project import ROOT

FINNISH = ROOT / "examples/data/finnish.tsv"
with open(SHARED / "corpus/expected/shapes.tsv", encoding="utf-8") as table:
    CORPUS = [SHARED / "corpus" / row["file"] for row in csv.DictReader(table, delimiter="\t")]
GRAMMARS = sorted((SHARED / "praat/files").glob("*.binary.OTGrammar"))


def praat(folder: Path, script: str) -> list[str]:
    (folder / "script.praat").write_text(script)
    command = ["praat_nogui", "--no-pref-files", "--utf8", "--run", folder / "script.praat"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout.split()


@pytest.mark.parametrize("file", CORPUS + GRAMMARS, ids=lambda file: file.name)
def test_praat_opens_the_grammar_and_learns_from_the_data(file, tmp_path):
    shown = rankle("show", file)
    rankle("convert", file, "-o", tmp_path / "ours.OTGrammar")
    script = 'grammar = Read from file: "ours.OTGrammar"\nSave as binary file: "theirs"\n'
    if any(one["frequency"] for tableau in shown["tableaux"] for one in tableau["candidates"]):
        lost = rankle("convert", file, "-o", tmp_path / "ours.PairDistribution")["lost"]
        script += 'Read from file: "ours.PairDistribution"\nplusObject: grammar\n'
        if any("Distributions" in loss for loss in lost):
            script += 'Learn from partial outputs: 1, 2, "Symmetric all", 1, 20, 0.1, 1, 0.1, "yes", 1, 0\n'
        else:
            script += 'Learn: 2, "Symmetric all", 1, 20, 0.1, 1, 0.1, "yes", 1\n'
    praat(tmp_path, script)
    theirs = rankle("show", tmp_path / "theirs")
    assert theirs == rankle("show", tmp_path / "ours.OTGrammar")
    assert theirs["constraints"] == shown["constraints"]
    marks = [
        [[one["marks"] for one in tableau["candidates"]] for tableau in data["tableaux"]] for data in (theirs, shown)
    ]
    assert marks[0] == marks[1]


def test_praat_picks_the_winner_that_was_learnt(tmp_path):
    vcvc, grammar = ROOT / "examples/data/vcvc.tsv", tmp_path / "grammar.txt"
    rankle("learn", vcvc, "--grammar-out", grammar)
    rankle("convert", vcvc, "--grammar", grammar, "-o", tmp_path / "ours.OTGrammar")
    assert praat(tmp_path, 'Read from file: "ours.OTGrammar"\nwinner = Get winner: 1\nwriteInfoLine: winner') == ["4"]


def test_a_workbook_reads_like_its_text(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["These data are on the next sheet."])
    sheet = workbook.create_sheet("Tableaux")
    sheet["B1"] = "Finnish genitive plurals"
    sheet.append([])
    for line in FINNISH.read_text(encoding="utf-8").splitlines():
        sheet.append([None] + [int(cell) if cell.isdigit() else cell or None for cell in line.split("\t")])
    sheet.merge_cells("B4:B5")
    workbook.save(tmp_path / "finnish.xlsx")
    assert rankle("show", tmp_path / "finnish.xlsx") == rankle("show", FINNISH)

    sheet["D4"], sheet["D5"] = 1.125, "0,5"
    workbook.save(tmp_path / "finnish.xlsx")
    kala = rankle("show", tmp_path / "finnish.xlsx")["tableaux"][0]["candidates"]
    assert [one["frequency"] for one in kala] == [1.125, 0.5]

    sheet["D4"] = datetime.date(2024, 1, 2)
    workbook.save(tmp_path / "finnish.xlsx")
    with pytest.raises(RuntimeError, match="line 4, column 4: `2024-01-02` is not a frequency"):
        rankle("show", tmp_path / "finnish.xlsx")


def test_a_small_workbook_that_unzips_past_the_limit_is_refused(tmp_path):
    openpyxl.Workbook().save(tmp_path / "vast.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "vast.xlsx", "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as strings,
    ):
        strings.write(b"<sst>")
        for _ in range(1024):
            strings.write(b"<si><t></t></si>" * 65536)
    with pytest.raises(RuntimeError, match="more than 1073741824 bytes in the unzipped workbook"):
        rankle("show", tmp_path / "vast.xlsx")


@pytest.mark.skipif(not shutil.which("xelatex"), reason="needs xelatex")
def test_latex_compiles_whatever_the_names(tmp_path):
    odd = "#$%&_{}~^[]<>|`'\\undefined"
    (tmp_path / "odd.tsv").write_text(f"input\toutput\tfrequency\t{odd}\n[{odd}\t*{odd}\t1\t-2\n\t[x\t0\t3\n")
    for file in (tmp_path / "odd.tsv", FINNISH):
        rankle("convert", file, "-o", tmp_path / "out.tex")
        subprocess.run(["xelatex", "-halt-on-error", "out.tex"], cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)
        assert (tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")
