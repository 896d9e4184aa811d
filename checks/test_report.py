"""The report, in a real browser. Needs `chromium` and ../shared."""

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
const overlaps = (selector) => {
  const boxes = all(selector).map((element) => element.getBoundingClientRect());
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 1 < b.bottom && b.top + 1 < a.bottom;
  return boxes.filter((a) => boxes.some((b) => a !== b && meet(a, b))).length;
};
"""


def browse(page: Path, script: str, width: int = 1100) -> Any:
    """Open the page, and give what the body of a function returns in it. Any error in the page fails."""
    listener = "const faults = []; for (const kind of ['error', 'securitypolicyviolation'])"
    listener += " addEventListener(kind, (event) => faults.push(event.message ?? kind), true);"
    probe = f"{PRELUDE} const result = (() => {{ {script} }})(); document.title = JSON.stringify([faults, result]);"
    text = page.read_text(encoding="utf-8").replace("<head>", f"<head><script>{listener}</script>", 1)
    probed = page.with_name("probed.html")
    probed.write_text(f"{text}<script>{probe}</script>", encoding="utf-8")
    options = ["--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    options += [f"--window-size={width},900", f"--user-data-dir={page.with_name('profile')}"]
    if os.geteuid() == 0:
        options.append("--no-sandbox")  # Chromium does not start as root without it.
    dom = subprocess.run(["chromium", *options, probed.as_uri()], check=True, capture_output=True, timeout=120).stdout
    faults, result = json.loads(html.unescape(re.findall("<title>(.*?)</title>", dom.decode())[0]))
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
