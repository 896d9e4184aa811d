"""What goes into a paper: other programs' T-orders and bases, and files that their own programs read.

The tests of LaTeX, Word and DOT run only where `xelatex`, `soffice` or `dot` is installed,
with `pdftotext` (Debian: texlive-xetex, fonts-sil-charis, libreoffice-writer, graphviz, poppler-utils).
"""

import csv
import re
import zipfile
from xml.etree import ElementTree

import pytest
from command import SHARED, rankle
from project import FINNISH, ROOT, run

ENTAILMENTS = SHARED / "entailments"
FORMS = ["input", "output", "entailed_input", "entailed_output"]
ODD = "#$%&_{}~^[]<>|`'\\undefined"
IPA = "bækt̚ʰɯŋσ"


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
    # -layout orders the letters by position. In the file, those of a fallback font come after the rest of their line.
    first, *_, last, _ = run("pdftotext", "-layout", pdf, "-").replace(" ", "").split("\f")
    assert "bæk" in first
    assert "ɯŋσ" in first
    assert "#$%&_{}" in last.replace("\n", "")
    assert "[x79" in last


def typeset(file):
    run("xelatex", "-halt-on-error", "-interaction=nonstopmode", file.name, cwd=file.parent)
    return file.with_suffix(".pdf")


@pytest.mark.needs("xelatex", "pdftotext")
@pytest.mark.parametrize("grammar", GRAMMARS)
def test_latex_compiles_whatever_the_names(odd, grammar, tmp_path):
    rankle("eval", odd, *grammar, "-o", tmp_path / "out.tex")
    assert_prints_every_row(typeset(tmp_path / "out.tex"))


@pytest.mark.needs("xelatex")
def test_a_letter_that_no_font_has_is_never_left_out_in_silence(tmp_path):
    (tmp_path / "rare.csv").write_text("input,output,frequency,A\nta,ta\U0010fffd,1,0\nta,da,0,1\n")
    rankle("show", tmp_path / "rare.csv", "-o", tmp_path / "out.tex")
    with pytest.raises(RuntimeError, match="! Missing character"):
        typeset(tmp_path / "out.tex")


@pytest.mark.needs("xelatex")
def test_a_copied_tableau_leaves_the_authors_own_tables_alone(tmp_path):
    rankle(
        "eval", ROOT / "examples/data/vcvc.tsv", "--values", "1,1,1,1,1", "--theory", "ot", "-o", tmp_path / "out.tex"
    )
    macros, tableaux = (tmp_path / "out.tex").read_text().split("to its preamble.\n")[1].split(r"\begin{document}")
    assert r"!{\tied}" in tableaux and "arydshln" not in macros
    own = r"""\setbox0\hbox{\begin{tabularx}{5cm}{X|X}a&b\\c&d\end{tabularx}}
        \typeout{own table: \the\ht0, \the\dp0, \the\wd0, \fontname\font}\end{document}"""

    def measured(macros, tableaux):
        start = r"\documentclass{article}\usepackage{fontspec,tabularx}"
        (tmp_path / "own.tex").write_text(f"{start}\n{macros}\\begin{{document}}{tableaux}{own}")
        return re.search("own table: .*", typeset(tmp_path / "own.tex").with_suffix(".log").read_text())[0]

    assert measured(macros, tableaux.replace(r"\end{document}", "")) == measured("", "")


@pytest.mark.needs("soffice", "pdftotext")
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


@pytest.mark.needs("dot")
def test_graphviz_prints_names_as_they_stand(odd, tmp_path):
    rankle("rank", odd, "-o", tmp_path / "hasse.dot")
    assert ODD in texts(run("dot", "-Tsvg", tmp_path / "hasse.dot"))
