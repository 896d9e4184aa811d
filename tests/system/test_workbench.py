"""The workbench, opened from the disk and used in Chromium as a student would."""

import gzip
import json
import subprocess
import zipfile

import openpyxl
import pytest
from command import rankle
from pages import desk, faults
from playwright.sync_api import expect
from project import FINNISH, ROOT, run
from workbench import Workbench, built

pytestmark = pytest.mark.needs("chromium", "npm")

VIEWS = ["Tableaux", "Ranking", "Fit", "Learner", "Compare", "Typology", "T-order"]
#: The last candidate lacks its mark for Dep, so no ranking makes it lose.
PROBLEM_SET = """Problem set 2\r
Input\tCandidates\tDep\tMax\tNoCoda\r
/pat/\ta. pat\t\t\t*!\r
\tb. ☞ pa\t\t*\t\r
/ka/\ta. ☞ ka\t\t\t\r
/mik/\ta. ☞ mi\t\t*\t\r
\tb. miki\t\t\t\r
"""
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def chromium():
    with desk() as context:
        yield context.browser


@pytest.fixture
def browser(chromium):
    """A new profile. The page must raise no error, and ask for nothing but itself."""
    context, problems = chromium.new_context(viewport={"width": 1280, "height": 900}), []
    context.set_default_timeout(20_000)
    context.on("weberror", lambda own: problems.append(own.error.message))
    context.on("request", lambda own: own.url.startswith(("file:", "data:", "blob:")) or problems.append(own.url))
    yield context
    context.close()
    assert problems == []


@pytest.fixture
def bench(browser):
    return Workbench(browser)


def expect_name(bench, name):
    expect(bench.page.get_by_label("Name of the problem")).to_have_value(name)
    bench.settle()


def ranking(bench):
    return bench.page.get_by_role("group", name="Ranking").text_content()


def clipboard(bench, kind):
    script = "async kind => (await (await navigator.clipboard.read())[0].getType(kind)).text()"
    return bench.page.evaluate(script, kind)


def link(bench):
    bench.click("Save…")
    field = bench.page.get_by_label("Link")
    expect(field).not_to_have_value("")
    address = field.input_value()
    bench.click("Close")
    return address


def test_it_is_small_and_its_source_is_clean():
    assert len(gzip.compress(built().read_bytes())) <= 2_500_000
    run("npm", "--prefix", ROOT / "workbench", "run", "check")


def test_from_a_paste_with_a_wrong_mark_to_word(bench, tmp_path):
    bench.paste(PROBLEM_SET)
    expect_name(bench, "Tableaux of /pat/")
    bench.click("Find a ranking")
    expect(bench.page.get_by_label("Conflict")).to_contain_text("/mik/: mi beats miki")
    expect(bench.page.locator(".conflicts bdi")).to_contain_text(["mi", "miki"])
    bench.cell(5, 4).click()
    bench.type("*", "Enter")
    expect(bench.page.get_by_text("Every observed form wins")).to_be_visible()
    assert ranking(bench) == "Dep,NoCoda≫Max"
    assert bench.rows()[4:] == ["/mik/|☞mi|1|||*", "|miki|0|*!||"]

    bench.cell(5, 2).click()
    expect(bench.page.locator(".reason")).to_contain_text("miki loses to mi on Dep, with 1 mark against 0")
    bench.click("Copy for a paper…", "Copy for Word")
    expect(bench.page.get_by_text("paste it into Word")).to_be_visible()
    assert "<table" in (html := clipboard(bench, "text/html")) and "miki" in html and "pat" not in html
    document = bench.save("Save as .docx", tmp_path).read_bytes()
    assert bench.save("Save as .png", tmp_path).read_bytes().startswith(b"\x89PNG")
    subprocess.run(bench.terminal(tmp_path), cwd=tmp_path, check=True)
    assert (tmp_path / "tableaux-of-pat.docx").read_bytes() == document
    assert b"miki" in zipfile.ZipFile(tmp_path / "tableaux-of-pat.docx").read("word/document.xml")


def test_a_table_from_word_keeps_its_hand(bench):
    hand = "<span style='font-family:Wingdings'>F</span>"
    html = f"<table><tr><td>/pat/<td>NoCoda<td>Max<tr><td>a. pat<td>*!<td><tr><td>{hand} b. pa<td><td>*</table>"
    copy = "html => navigator.clipboard.write([new ClipboardItem({ 'text/html': html, 'text/plain': 'F b. pa' })])"
    bench.page.evaluate(copy, html)
    bench.type("", "Control+v")
    expect_name(bench, "Tableaux of /pat/")
    assert bench.rows()[1:] == ["/pat/|pat|0|*!|", "|☞pa|1||*"]
    # The cursor stays with its constraint when the columns change places.
    bench.cell(1, 4).click()
    bench.page.locator(".chip").get_by_text("Max").press("ArrowLeft")
    bench.page.locator(".chip").get_by_text("Max").press("ArrowLeft")
    expect(bench.cell(1, 5)).to_have_attribute("aria-selected", "true")


def leaves(value):
    """The numbers and strings of some JSON in order, without timings. Notes spell options in their own ways."""
    if isinstance(value, dict):
        value = [len(own) if key == "notes" else own for key, own in value.items() if key != "seconds"]
    return [leaf for own in value for leaf in leaves(own)] if isinstance(value, list) else [value]


def assert_is_the_commands(bench, folder):
    """The view's result is that of the command which it shows, or else both fail. Gives that result."""
    done = subprocess.run([*bench.terminal(folder), "--json"], cwd=folder, capture_output=True, check=False)
    assert (done.returncode != 0) == (bench.page.locator(".fault").count() > 0)
    if done.returncode != 0:
        return None
    result = json.loads(done.stdout)
    # Each platform has its own exp and ln for f64.
    expected = [pytest.approx(own, rel=1e-4, abs=1e-6) if isinstance(own, float) else own for own in leaves(result)]
    assert leaves(json.loads(bench.save("Save the result as JSON", folder).read_bytes())) == expected
    return result


def test_every_example_has_the_commands_results(bench, tmp_path):
    bench.click("Open…")
    *examples, word_list = bench.page.locator(".choices").first.get_by_role("button").all_inner_texts()
    bench.click(word_list)
    assert assert_is_the_commands(bench, tmp_path)["constraints"]
    refused = []
    for example in examples:
        bench.click("Open…", example)
        for view in VIEWS:
            bench.click(view)
            result = assert_is_the_commands(bench, tmp_path)
            refused += [f"{view} of {example}"] * (result is None)
            if view == "Tableaux":
                winners = [
                    own["output"] for tableau in result["tableaux"] for own in tableau["candidates"] if own["wins"]
                ]
                shown = bench.page.locator(".wins [aria-colindex='2'] bdi").all_inner_texts()
                assert shown and shown == winners[: len(shown)]
    # Serial derivations have no likelihood and no T-order.
    assert refused == [f"{view} of Clusters in Harmonic Serialism" for view in ["Fit", "Learner", "Compare", "T-order"]]


def test_every_theory_is_fitted_and_every_learner_steps(bench):
    bench.click("Open…", "Variation in codas")
    for theory in bench.page.get_by_role("option").all_inner_texts():
        bench.page.get_by_label("Theory").select_option(theory)
        bench.page.locator(".grammar .primary").click()
        bench.settle()
        expect(bench.page.locator(".fault")).to_have_count(0)
        expect(bench.page.get_by_label("Theory")).to_have_value(theory)
    bench.click("Open…", "Basic syllable theory", "Learner")
    for learner in bench.page.get_by_role("option").all_inner_texts():
        bench.page.get_by_role("combobox").select_option(learner)
        bench.settle()
        bench.page.get_by_label("Example", exact=True).fill("1")
        bench.click("Next example")
        expect(bench.page.locator(".step")).to_contain_text("Example 2 of")
        expect(bench.page.get_by_label("Before")).to_contain_text(".cV.CV.<C>")


def test_the_keys_of_a_spreadsheet(bench):
    bench.click("Open…", "Start empty")
    bench.cell(1, 1).click()
    bench.type("/pas/", "Tab")
    bench.click("IPA")
    bench.type("pas\\", "Enter")
    bench.type("p")
    bench.click("ə")
    bench.type("", "Tab", "ArrowRight")
    bench.type("2", "ArrowRight")
    bench.type("*", "ArrowUp")
    bench.type("x", "Escape", "ArrowUp", "Enter")
    bench.type("Max", "Enter")
    assert bench.rows() == ["input|candidate|observed|C1|Max", "/pas/|☞paʃ|1||", "|pə|0|*!*|*"]

    bench.click("+ Constraint")
    bench.type("Gloss", "Enter", "ArrowDown", "ArrowDown", "Control+Enter")
    bench.type("pa", "Tab", "ArrowRight")
    bench.paste("1\t\t**\n")
    assert bench.rows()[2:] == ["|pə|0|*!*|*|", "|pa|0|*!||**"]
    bench.type("", "Delete")
    assert bench.rows()[3] == "|pa|0|||*!*"
    bench.type("oops", "Enter")
    expect(bench.page.get_by_role("alert")).to_contain_text("Row 3: oops")
    bench.type("", "Control+z", "Control+z")
    assert bench.rows()[3] == "|pa|0|*!||**"
    bench.cell(1, 4).click()
    bench.click("Delete constraint", "Delete row", "Mark as observed")
    assert bench.rows() == ["input|candidate|observed|Max|Gloss", "/pas/|☹pə|1|*!|", "|☞pa|0||**"]


def test_constraints_are_dragged_and_weighed(bench):
    chip = bench.page.locator(".chip").get_by_text
    chip("Ident(voice)").drag_to(chip("*VoicedCoda"), target_position={"x": 3, "y": 9})
    bench.settle()
    assert ranking(bench) == "Ident(voice)≫*VoicedCoda≫Max≫*Voice"
    assert bench.rows()[2:4] == ["|☹ʁaːt|1|*!|||", "|☞ʁaː|0|||*|"]
    bench.cell(0, 7).drag_to(bench.cell(0, 4))
    chip("Max").press("ArrowLeft")
    chip("Max").press("ArrowLeft")
    assert ranking(bench) == "Ident(voice),*Voice≫Max≫*VoicedCoda"

    bench.click("Open…", "A gang effect")
    assert bench.rows()[5:] == ["/doɡɡu/|doɡɡu|0||1|1|−4.00", "|☞dokku|1|1|||−3.00"]
    bench.page.get_by_label("Weight of Ident(voice)").fill("4.5")
    bench.settle()
    assert bench.rows()[5:] == ["/doɡɡu/|☞doɡɡu|0||1|1|−4.00", "|☹dokku|1|1|||−4.50"]


def test_the_reader_asks_on_screen(bench, tmp_path):
    workbook = openpyxl.Workbook()
    for sheet in [workbook.active, workbook.create_sheet("My draft")]:
        for row in [["input", "output", "Best", "NoCoda", "Max"], ["pat", "pat", None, 1], [None, "pa", 1, None, 1]]:
            sheet.append(row)
    workbook.save(tmp_path / "two.xlsx")
    bench.drop(tmp_path / "two.xlsx")
    bench.button("My draft").click()
    expect(bench.page.get_by_role("alert")).to_contain_text("Best may be a constraint")
    assert faults(bench.page) == []
    bench.button("frequencies or winners").click()
    expect_name(bench, "two")
    assert bench.rows() == ["input|candidate|observed|NoCoda|Max", "pat|pat|0|*!|", "|☞pa|1||*"]

    (tmp_path / "cut.xlsx").write_bytes((tmp_path / "two.xlsx").read_bytes()[:900])
    bench.drop(tmp_path / "cut.xlsx")
    expect(bench.page.get_by_role("alert")).to_contain_text("workbook")
    bench.click("Close")
    assert len(bench.rows()) == 3


def test_praats_files_and_a_snapshot_come_in_and_a_pack_goes_out(bench, tmp_path):
    files = [tmp_path / name for name in ["f.PairDistribution", "f.OTGrammar"]]
    for file in files:
        rankle("convert", FINNISH, "-o", file)
    learnt = rankle("learn", FINNISH, "--theory", "maxent", "-o", tmp_path / "f.snapshot")
    bench.drop(tmp_path / "f.snapshot", *files)
    expect(bench.page.get_by_text(f"Mean error {learnt['mean_absolute_error']:.4f}")).to_be_visible()
    bench.click("Save…")
    assert bench.save("Save a pack", tmp_path).read_bytes().startswith(b"RKLP")
    assert rankle("show", bench.save("Save f.tsv", tmp_path))["tableaux"] == rankle("show", FINNISH)["tableaux"]


def test_a_mark_changes_for_every_speaker(bench):
    bench.paste("input,output,speaker,count,A,B\nx,a,Al,3,1,0\nx,b,Al,1,0,1\nx,a,Bo,2,1,0\nx,b,Bo,7,0,1\n")
    expect_name(bench, "Tableaux of x")
    bench.cell(1, 5).click()
    bench.type("2", "Enter")
    assert [row.split("|")[4] for row in bench.rows()[1:]] == ["*!*", ""] * 3


def test_rules_show_their_faults_and_derivations(bench, tmp_path):
    bench.click("Open…", "Clusters in Harmonic Serialism", "Rules")
    bench.page.get_by_label("Try a word").fill("takpa")
    expect(bench.page.locator(".derivation")).to_have_text("takpa → taHpa → tapa")
    bench.page.get_by_role("textbox", name="Rules").press("Control+End")
    bench.page.keyboard.insert_text('Mine = "a [+plaxed]"')
    expect(bench.page.locator(".cm-lintRange-error")).to_contain_text("plaxed")
    expect(bench.page.get_by_role("alert")).to_contain_text("Line 13")
    bench.click("Undo")
    expect(bench.page.locator(".cm-lintRange-error")).to_have_count(0)

    (tmp_path / "words.csv").write_text("word;heard\nLLL;L1LL\n", encoding="utf-16")
    bench.drop(tmp_path / "words.csv", ROOT / "examples/data/stress.toml")
    expect(bench.page.get_by_role("group", name="Tableaux")).to_contain_text("(ˈL.L).L")


def test_work_is_stopped_and_the_page_goes_on(bench):
    bench.click("Open…", "Finnish genitive plurals", "Learner")
    bench.page.get_by_role("combobox").select_option("Gradual Learning Algorithm")
    bench.page.get_by_text("More options").click()
    bench.page.get_by_label("data", exact=True).fill("4000000000")
    bench.page.keyboard.press("Enter")
    expect(bench.page.locator("progress[value]")).to_be_visible()
    bench.click("Stop")
    expect(bench.button("Run again")).to_be_visible()
    bench.click("Tableaux")
    assert bench.rows()[1].startswith("kala|☞")


def test_names_stay_text(browser, tmp_path):
    bench = Workbench(browser)
    bench.paste(f"input\toutput\tfrequency\t{MARKUP}\t$(id) \"B'\n=1+1\t{MARKUP}\t1\t\t1\n\t</svg>@a\t0\t1\n")
    expect_name(bench, "Tableaux of =1+1")
    other = Workbench(browser, link(bench))
    assert other.rows()[1] == f"=1+1|☞{MARKUP}|1||*"
    for view in reversed(VIEWS):
        other.click(view)
        assert other.page.locator("img, .fault").count() == 0
    assert assert_is_the_commands(other, tmp_path)["constraints"] == [MARKUP, "$(id) \"B'"]
    assert "'=1+1" in (tmp_path / "tableaux-of-1-1.tsv").read_text()
    other.click("Copy for a paper…")
    expect(other.page.get_by_label("Preview")).to_contain_text(MARKUP)


def test_work_outlasts_reloads_other_tabs_and_damage(browser):
    bench = Workbench(browser)
    bench.page.get_by_label("Name of the problem").fill("Mine")
    bench.cell(1, 5).click()
    bench.type("3", "Enter")
    rows, address = bench.rows(), link(bench)
    bench.page.reload()
    bench.settle()
    assert bench.rows() == rows

    other = Workbench(browser, address[:-9])
    expect(other.page.get_by_text("This link is damaged")).to_be_visible()
    assert other.rows() == rows
    other.page.get_by_label("Name of the problem").fill("Theirs")
    link(other)
    bench.page.get_by_label("Name of the problem").fill("Ours")
    expect(bench.page.get_by_text("saved as a copy")).to_be_visible()
    link(bench)

    bench.page.evaluate("""() => new Promise(resolve => {
        indexedDB.open("keyval-store").onsuccess = ({ target }) => {
            const store = target.result.transaction("keyval", "readwrite").objectStore("keyval");
            store.get("rankle/place/").onsuccess = ({ target }) =>
                store.put({ table: 7 }, `rankle/problem/${target.result.id}`).onsuccess = resolve;
        };
    })""")
    bench.page.reload()
    expect(bench.page.get_by_text("saved problem is damaged")).to_be_visible()
    bench.click("Open…")
    bench.page.get_by_role("button", name="Theirs").first.click()
    expect_name(bench, "Theirs")
    assert bench.rows() == rows


@pytest.mark.parametrize("width", [1280, 360])
def test_every_screen_is_accessible(bench, width):
    bench.page.set_viewport_size({"width": width, "height": 740})
    screens = [["IPA"], ["IPA", "Copy for a paper…"], ["Close", "Save…"], ["Close", "Open…"], ["A gang effect"]]
    screens += [[view] for view in [*VIEWS[1:], "Rules", "Phonotactics"]]
    for clicks in screens:
        bench.click(*clicks)
        assert (clicks, faults(bench.page)) == (clicks, [])
