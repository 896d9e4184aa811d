"""What goes into a paper: other programs' T-orders and bases, and files that their own programs read.

Needs ../shared. The tests of LaTeX, Word and DOT run only where `xelatex`, `soffice` or `dot` is installed,
with `pdftotext` (Debian: texlive-xetex, fonts-sil-charis, libreoffice-writer, graphviz, poppler-utils).
"""

import csv
import shutil
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest
from command import SHARED, rankle
from project import FINNISH, run

ENTAILMENTS = SHARED / "entailments"
FORMS = ["input", "output", "entailed_input", "entailed_output"]
ODD = "#$%&_{}~^[]<>|`'\\undefined"
IPA = "bækt̚ʰɯŋσ"


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {' and '.join(programs)}")


def t_order(file, *options):
    found = rankle("typology", ENTAILMENTS / file, "--entailments", *options)["entailments"]
    return sorted([entailment[key] for key in FORMS] for entailment in found)


def expected_t_order(file):
    with open(ENTAILMENTS / "expected.tsv", encoding="utf-8") as table:
        rows = csv.DictReader(table, delimiter="\t")
        return sorted([row[key] for key in FORMS] for row in rows if row["file"] == file)


@pytest.mark.parametrize("options", [[], ["--weights"]], ids=["rankings", "weights"])
@pytest.mark.parametrize("file", ["tdel.txt", "tdel.xls", "cv.txt", "swe5.txt"])
def test_t_orders_equal_cogetos(file, options):
    assert t_order(file, *options) == expected_t_order(file.replace(".xls", ".txt"))


def test_ilokanos_t_order_and_basis_equal_otsofts():
    assert t_order("ilokano.txt") == expected_t_order("ilokano.txt")
    basis = rankle("rank", ENTAILMENTS / "ilokano.txt", "--basis")["basis"]
    expected = [([above], ["Dep"]) for above in ["*Nonhigh glide", "Ident(low)", "*VV", "Max"]]
    expected.append((["Dep"], ["Ident(syllabic)", "Ident(high)"]))
    assert sorted((row["above"], row["below"]) for row in basis) == sorted(expected)


def test_the_t_order_that_cogeto_does_not_finish_holds_of_the_listed_languages():
    found = rankle("typology", ENTAILMENTS / "finnish-syntax-core.txt")
    languages = {}
    for number, language in enumerate(found["languages"]):
        for tableau, winners in enumerate(language["winners"]):
            for place, output in enumerate(winners):
                languages.setdefault((tableau, output, winners[:place].count(output)), set()).add(number)
    expected = [
        [found["inputs"][one[0]], one[1], found["inputs"][other[0]], other[1]]
        for one in languages
        for other in languages
        if one[0] != other[0] and languages[one] <= languages[other]
    ]
    assert t_order("finnish-syntax-core.txt") == sorted(expected)
    assert sum(language["share"] for language in found["languages"]) == pytest.approx(1)


def test_a_comparative_tableau_is_read():
    basis = rankle("rank", SHARED / "faults/reading/comparative.tsv", "--basis")["basis"]
    assert basis == [{"above": ["NoCoda"], "below": ["Max"]}, {"above": ["Dep"], "below": ["Max"]}]


def test_the_persian_speakers_weaken_the_case_for_a_split_constraint():
    models = [SHARED / f"corpus/files/persian/fleischhacker_global{split}.csv" for split in ("", "_split")]
    compare = ["compare", *models, "--observed", SHARED / "corpus/persian-speakers.tsv"]
    by_speaker, pooled = rankle(*compare), rankle(*compare, "--random", "none")
    assert len(by_speaker["models"][1]["random_effects"][0]["members"]) == 19
    assert by_speaker["models"][1]["aic"] < pooled["models"][1]["aic"] / 1.5
    assert 10 < by_speaker["tests"][0]["statistic"] < pooled["tests"][0]["statistic"] / 4


@pytest.fixture
def odd(tmp_path):
    """A file whose names hold IPA, and all that means something to LaTeX, XML or Graphviz."""
    rows = [["input", "output", "frequency", ODD, "*ə"], [f"[{ODD}", IPA, 1, 0, 1], ["", f"*{ODD}", 0, 2, 0]]
    rows += [["", f"[x{place}", 0, 3, 3] for place in range(80)]
    (tmp_path / "odd.tsv").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return tmp_path / "odd.tsv"


GRAMMARS = [["--values", "2,1"], ["--values", "2,1", "--theory", "maxent"], ["--values", "2,1", "--comparative"]]


def assert_prints_every_row(pdf):
    """The tableau is too long for a page, so the next one repeats its head."""
    first, *_, last, _ = run("pdftotext", "-raw", pdf, "-").replace(" ", "").split("\f")
    assert "bæk" in first
    assert "ɯŋσ" in first
    assert "#$%&_{}" in last.replace("\n", "")
    assert "[x79" in last


@needs("xelatex", "pdftotext")
@pytest.mark.parametrize("grammar", GRAMMARS)
def test_latex_compiles_whatever_the_names(odd, grammar, tmp_path):
    rankle("eval", odd, *grammar, "-o", tmp_path / "out.tex")
    subprocess.run(["xelatex", "-halt-on-error", "out.tex"], cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)
    assert_prints_every_row(tmp_path / "out.pdf")


@needs("soffice", "pdftotext")
@pytest.mark.parametrize("grammar", GRAMMARS)
def test_libreoffice_opens_the_word_file(odd, grammar, tmp_path):
    rankle("eval", odd, *grammar, "-o", tmp_path / "out.docx")
    profile = f"-env:UserInstallation={(tmp_path.parent / 'office').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", "pdf", "out.docx", cwd=tmp_path)
    assert_prints_every_row(tmp_path / "out.pdf")


def texts(xml):
    return "".join(ElementTree.fromstring(xml).itertext())


def test_names_stay_text_in_word_and_svg(odd, tmp_path):
    rankle("rank", odd, "-o", tmp_path / "hasse.svg", "-o", tmp_path / "basis.docx")
    assert ODD in texts((tmp_path / "hasse.svg").read_text())
    assert ODD in texts(zipfile.ZipFile(tmp_path / "basis.docx").read("word/document.xml"))
    rankle("report", FINNISH, "--learner", "gla", "--data", "2000", "--figures", tmp_path / "figures")
    assert [bool(texts(file.read_text())) for file in (tmp_path / "figures").glob("*.svg")] == [True] * 5


@needs("dot")
def test_graphviz_prints_names_as_they_stand(odd, tmp_path):
    rankle("rank", odd, "-o", tmp_path / "hasse.dot")
    assert ODD in texts(run("dot", "-Tsvg", tmp_path / "hasse.dot"))
