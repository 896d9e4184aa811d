"""Other programs open what rankle writes, and rankle opens a spreadsheet's workbook.

Needs `praat_nogui`, openpyxl and ../shared.
"""

import csv
import datetime
import subprocess
import zipfile
from pathlib import Path

import openpyxl
import pytest
from command import HAS_SHARED, SHARED, rankle
from project import ROOT

FINNISH = ROOT / "examples/data/finnish.tsv"
CORPUS, GRAMMARS = [SHARED / "corpus"], []
if HAS_SHARED:
    with open(SHARED / "corpus/expected/shapes.tsv", encoding="utf-8") as table:
        CORPUS = [SHARED / "corpus" / row["file"] for row in csv.DictReader(table, delimiter="\t")]
    GRAMMARS = sorted((SHARED / "praat/files").glob("*.binary.OTGrammar"))


TABLE = [
    ["input", "output", "frequency", "A", "B", "notes"],
    ["ab", "ab", 6, 1],
    [None, "ap", 1, 1],
    [None, "a", 2, 0, 1],
]


def tableaux(*arguments: object) -> list[object]:
    shown = rankle("show", *arguments)
    return [shown["constraints"], shown["tableaux"]]


def book(*names: str) -> openpyxl.Workbook:
    """A workbook with the table on each of these sheets."""
    workbook = openpyxl.Workbook()
    for name in names:
        sheet = workbook.create_sheet(name)
        for row in TABLE:
            sheet.append(row)
    return workbook


def saved(workbook: openpyxl.Workbook, folder: Path) -> Path:
    workbook.save(folder / "book.xlsx")
    return folder / "book.xlsx"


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
    assert tableaux(tmp_path / "finnish.xlsx") == tableaux(FINNISH)

    sheet["D4"], sheet["D5"] = 1.125, "0,5"
    workbook.save(tmp_path / "finnish.xlsx")
    kala = rankle("show", tmp_path / "finnish.xlsx")["tableaux"][0]["candidates"]
    assert [one["frequency"] for one in kala] == [1.125, 0.5]

    sheet["D4"] = datetime.date(2024, 1, 2)
    workbook.save(tmp_path / "finnish.xlsx")
    with pytest.raises(
        RuntimeError, match="line 4, column 4: in the sheet `Tableaux`, `2024-01-02` is not a frequency"
    ):
        rankle("show", tmp_path / "finnish.xlsx")


def test_a_merged_mark_counts_for_each_row_but_a_merged_frequency_is_refused(tmp_path):
    workbook = book("one")
    clean = tableaux(saved(workbook, tmp_path))
    for cells in ("A2:A4", "D2:D3", "F2:F3"):
        workbook["one"].merge_cells(cells)
    assert tableaux(saved(workbook, tmp_path)) == clean
    workbook["one"].merge_cells("C2:C3")
    with pytest.raises(RuntimeError, match="line 3, column 3: this frequency is merged"):
        tableaux(saved(workbook, tmp_path))


@pytest.mark.parametrize(("cell", "fault"), [("=1+1", "never computed"), ("#DIV/0!", "shows #DIV/0!")])
def test_a_formula_without_a_result_matters_only_where_it_is_read(cell, fault, tmp_path):
    workbook = book("one")
    clean = tableaux(saved(workbook, tmp_path))
    workbook["one"]["F2"] = cell
    assert tableaux(saved(workbook, tmp_path)) == clean
    workbook["one"]["E2"] = cell
    with pytest.raises(RuntimeError, match=f"(?s)line 2, column 5: .*{fault}.*--column B=ignore"):
        tableaux(saved(workbook, tmp_path))


def test_sheets_are_chosen_and_what_is_hidden_is_named(tmp_path):
    workbook = book("nouns", "verbs")
    file = saved(workbook, tmp_path)
    with pytest.raises(RuntimeError, match=r"(?s)`nouns`, `verbs`.*--sheet"):
        tableaux(file)
    one = tableaux(file, "--sheet", "verbs")[1]
    assert tableaux(file, "--sheet", "nouns", "--sheet", "verbs")[1] == one * 2
    workbook["nouns"].sheet_state = "hidden"
    workbook["verbs"].row_dimensions[3].hidden = True
    shown = rankle("show", saved(workbook, tmp_path))
    assert shown["tableaux"] == one
    assert [note["text"][:24] for note in shown["notes"]] == ["the hidden sheet `nouns`", "the sheet `verbs` hides "]


def test_an_ods_file_reads_like_an_xlsx_file(tmp_path):
    def cell(value):
        attribute = "value" if isinstance(value, int) else "string-value"
        return "<table:table-cell/>" if value is None else f'<table:table-cell office:{attribute}="{value}"/>'

    rows = ["".join(map(cell, row)) for row in TABLE]
    rows[1] = rows[1].removesuffix("/>") + ' table:number-rows-spanned="2"/>'
    rows[2] = rows[2].removesuffix(cell(1)) + "<table:covered-table-cell/>"
    table = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    table += "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="one">{table}</table:table>')
    assert tableaux(tmp_path / "book.ods") == tableaux(saved(book("one"), tmp_path))


@pytest.mark.parametrize("kind", ["text", "short text", "binary"])
def test_praats_collection_reads_like_its_two_files(kind, tmp_path):
    script = "Create place assimilation grammar\nCreate place assimilation distribution\n"
    script += 'Save as text file: "pairs"\nselectObject: 1\nSave as text file: "grammar"\n'
    praat(tmp_path, f'{script}select all\nSave as {kind} file: "both"\n')
    assert tableaux(tmp_path / "both") == tableaux(tmp_path / "grammar", "--observed", tmp_path / "pairs")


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
