"""The report, in a real browser. Needs `chromium`, `pdftotext` and ../shared."""

import html
import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

import pytest
from command import SHARED, rankle
from project import ROOT

FINNISH = ROOT / "examples/data/finnish.tsv"
CORPUS = SHARED / "corpus/files"
LARGEST = CORPUS / "finnic/OTSoft-PDDP-SSeto_LFCD_wdel-gen-ne_wtr-grp-tf_ixn.txt"

PRELUDE = """
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent.trim());
const settled = () => new Promise((done) => setTimeout(done, 50));
const change = (control, value, kind) => {
  control.value = value;
  control.dispatchEvent(new Event(kind, { bubbles: true }));
  return settled();
};
const overlaps = (selector) => {
  const boxes = all(selector).map((element) => element.getBoundingClientRect());
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 1 < b.bottom && b.top + 1 < a.bottom;
  return boxes.filter((a) => boxes.some((b) => a !== b && meet(a, b))).length;
};
"""


def chromium(page: Path, *options: str) -> str:
    """Run the browser on a page, and give what it prints."""
    line = ["chromium", "--headless", "--disable-gpu", "--disable-background-networking", *options]
    line.append(f"--user-data-dir={page.with_name('profile')}")
    if os.geteuid() == 0:
        line.append("--no-sandbox")  # Chromium does not start as root without it.
    return subprocess.run([*line, page.as_uri()], check=True, capture_output=True, timeout=120).stdout.decode()


def browse(page: Path, script: str, width: int = 1100) -> Any:
    """Open the page, and give what the body of an async function returns in it. Any error in the page fails."""
    listener = "const faults = []; for (const kind of ['error', 'securitypolicyviolation'])"
    listener += " addEventListener(kind, (event) => faults.push(event.message ?? kind), true);"
    probe = f"{PRELUDE} (async () => {{ {script} }})().then((it) => document.title = JSON.stringify([faults, it]));"
    text = page.read_text(encoding="utf-8").replace("<head>", f"<head><script>{listener}</script>", 1)
    probed = page.with_name("probed.html")
    probed.write_text(f"{text}<script>{probe}</script>", encoding="utf-8")
    dom = chromium(probed, "--dump-dom", f"--window-size={width},900", "--virtual-time-budget=5000")
    faults, result = json.loads(html.unescape(re.findall("<title>(.*?)</title>", dom)[0]))
    assert faults == []
    return result


@pytest.mark.parametrize("width", [500, 1100])
@pytest.mark.parametrize(
    "arguments",
    [
        [FINNISH],
        [FINNISH, "--learner", "gla"],
        [FINNISH, "--theory", "maxent"],
        [ROOT / "examples/data/vcvc.tsv"],
        [CORPUS / "prickett/ts1.csv", "--learner", "gla", "--data", "5000"],
        [LARGEST],
    ],
    ids=["stochastic", "curves", "maxent", "choices", "hidden", "largest"],
)
def test_the_page_is_whole_and_fits_its_window(arguments, width, tmp_path):
    page = tmp_path / "page.html"
    rankle("report", *arguments, "-o", page)
    assert page.stat().st_size < 3_000_000
    script = """
    document.getElementById("fold")?.click();
    const spills = (text) => text.getBBox().width > text.parentNode.querySelector("rect, circle").getBBox().width;
    return {
      outside: all("[src], link").length + performance.getEntriesByType("resource").length,
      broken: all("a[href]").filter((link) => !document.querySelector(link.getAttribute("href"))).length,
      sideways: +(document.documentElement.scrollWidth > innerWidth),
      overlapping: overlaps(".hasse rect") + overlaps(".line text"),
      spilling: all(".hasse text").filter(spills).length,
      ragged: all(".tableau").filter(({ rows }) => new Set([...rows].map((row) => row.cells.length)).size > 1).length,
      undefined: +/NaN|undefined/.test(document.querySelector("main").innerHTML),
    };"""
    assert not {fault: count for fault, count in browse(page, script, width).items() if count}


def test_the_page_shows_what_was_learnt_and_its_controls_work(tmp_path):
    learnt = rankle("learn", FINNISH, "--learner", "gla")
    rankle("report", FINNISH, "--learner", "gla", "-o", tmp_path / "page.html")
    script = """
    const predicted = texts(".tableau td:last-child"), lines = texts(".line text");
    const shown = () => texts("#list details:not([hidden]) summary b");
    find.value = "KO"; find.dispatchEvent(new Event("input"));
    const found = shown();
    fold.click();
    const open = all("#list [open]").length;
    document.querySelector("#worst a").click();
    const followed = texts("#list [open]:not([hidden]) summary b");
    order.value = "error"; order.dispatchEvent(new Event("change"));
    return { predicted, lines, found, open, followed, first: shown()[0] };"""
    seen = browse(tmp_path / "page.html", script)
    probabilities = [one["probability"] for tableau in learnt["tableaux"] for one in tableau["candidates"]]
    assert list(map(float, seen["predicted"])) == pytest.approx(probabilities, abs=0.0005)
    assert sorted(seen["lines"]) == sorted(learnt["constraints"])
    assert (seen["found"], seen["open"]) == (["korjaamo", "koordinaatisto"], 0)
    # Two of its candidates have equal marks, so no grammar fits it.
    assert (seen["followed"], seen["first"]) == (["avantgardisti"], "avantgardisti")


def test_a_search_needs_no_dots_stress_or_diacritics(tmp_path):
    rows = ["input,output,frequency,A", "one,ˈka.taˌlo.ɡi,1,", ",x,0,1", "two,[pʰá.ta],1,", ",x,0,1"]
    (tmp_path / "ipa.csv").write_text("\n".join([*rows, "three,pa-ta,1,", ",∅,0,1"]), encoding="utf-8")
    rankle("report", tmp_path / "ipa.csv", "-o", tmp_path / "page.html")
    wanted = {"katalogi": "one", "ta.lo": "one", "pata": "two three", "páta": "two", "pʰa": "two", "∅": "three"}
    script = f"""
    const seen = {{}};
    for (const query of {json.dumps(list(wanted))}) {{
      await change(find, query, "input");
      seen[query] = texts("#list details:not([hidden]) summary b").join(" ");
    }}
    return seen;"""
    assert browse(tmp_path / "page.html", script) == wanted


def test_the_controls_and_the_list_agree_after_back_and_reload(tmp_path):
    rankle("report", FINNISH, "--theory", "maxent", "-o", tmp_path / "page.html")
    script = """
    const state = () => [find.value, order.value, fold.textContent, texts("#list details:not([hidden]) summary b")];
    if (sessionStorage.seen) return [...JSON.parse(sessionStorage.seen), await settled().then(state)];
    await settled();
    await change(find, "ko", "input");
    await change(order, "error", "change");
    fold.click();
    const seen = [await settled().then(state)];
    all("#worst a").find((link) => document.querySelector(link.hash).hidden).click();
    seen.push(await settled().then(state));
    await new Promise((done) => { addEventListener("popstate", done); history.back(); });
    sessionStorage.seen = JSON.stringify([...seen, state()]);
    await new Promise(() => location.reload());"""
    searched, followed, back, reloaded = browse(tmp_path / "page.html", script)
    assert searched[:3] == ["ko", "error", "Unfold all"]
    assert {"koordinaatisto", "korjaamo"} <= set(searched[3]) < set(followed[3])
    assert (followed[0], len(followed[3])) == ("", 22)
    assert back == reloaded == searched


@pytest.mark.parametrize(("constraints", "inputs"), [(14, 201), (70, 2)], ids=["folded", "wide"])
def test_every_tableau_is_printed_whole(constraints, inputs, tmp_path):
    names = [f"Con{at}x" for at in range(constraints)]
    rows = [["input", "output", "frequency", *names]]
    for place in range(inputs):
        rows += [
            [f"in{place}", f"out{one}", "777", *(str((at + one) % 2) for at in range(constraints))] for one in (0, 1)
        ]
    (tmp_path / "wide.csv").write_text("\n".join(map(",".join, rows)))
    rankle("report", tmp_path / "wide.csv", "--theory", "maxent", "-o", tmp_path / "page.html")
    chromium(tmp_path / "page.html", f"--print-to-pdf={tmp_path / 'page.pdf'}")
    text = subprocess.run(["pdftotext", "-raw", tmp_path / "page.pdf", "-"], check=True, capture_output=True).stdout
    printed = text.decode().split("points at the likeliest")[1]
    assert len(re.findall(r"777 0\.500 0\.500", printed)) == 2 * inputs
    assert {printed.count(name) for name in names} == {inputs}


def test_the_largest_file_shows_every_winner_and_a_diagram_that_fits(tmp_path):
    rankle("report", LARGEST, "-o", tmp_path / "page.html")
    script = """
    const { scrollWidth, clientWidth } = document.querySelector(".hasse").parentNode;
    return [all(".wins").length, all("#list [open]").length, scrollWidth <= clientWidth];"""
    assert browse(tmp_path / "page.html", script) == [345, 0, True]


def test_names_stay_text(tmp_path):
    names = ["</title></script><script>throw 1</script>", "\"><img src=x onerror='throw 1'>", "{{ 1 + 1 }} &amp; <!--"]
    rows = [["input", "output", "frequency", *names], [names[0], names[1], "1", "", "1"], ["", names[2], "0", "1"]]
    (tmp_path / "odd.tsv").write_text("\n".join("\t".join(row) for row in rows))
    rankle("report", tmp_path / "odd.tsv", "-o", tmp_path / "page.html", "--title", names[0])
    script = 'return [texts("h1"), texts(".strata bdi").sort(), texts(".form bdi"), all("img").length];'
    assert browse(tmp_path / "page.html", script) == [names[:1], sorted(names), names, 0]
