#!/usr/bin/env python3
"""Time the workbench in Chromium, beside the command that it shows. Needs `scripts/tools web checks` and ../shared.

The page is timed from a click or a key until its result is in the document and laid out. The command is timed as a
process, with its tables going to a pipe. Each figure is the median of five, and "first" is the first of the page's five.
"""

import gzip
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[2] / folder) for folder in ["scripts", "tests/system"]]

from command import SHARED
from pages import desk
from workbench import Workbench, built

CORPUS = SHARED / "corpus"
LARGEST = CORPUS / "files/finnic/OTSoft-PDDP-SSeto_LFCD_wdel-gen-ne_wtr-grp-tf_ixn.txt"
REPEATS = 5

#: Each problem, as an example's name or a file, and the views to time on it.
WORKLOADS: list[tuple[str | Path, list[str]]] = [
    ("Finnish genitive plurals", ["Ranking", "Fit", "Learner", "Compare", "Typology", "T-order"]),
    ("Pintupi stress", ["Ranking", "Typology"]),
    ("Phonotactics of a word list", ["Phonotactics"]),
    (CORPUS / "files/finnic/OTSoft_Fin_LFCD_PDDP.txt", ["Ranking", "Fit", "Compare"]),
    (CORPUS / "files/prickett/ts1.csv", ["Ranking", "Fit", "Typology"]),
    (LARGEST, ["Ranking", "Fit", "Compare"]),
]

#: Does something to an element, and gives the milliseconds until nothing on the page is busy.
TIMED = """(element, key) => new Promise(resolve => {
    const start = performance.now();
    new MutationObserver((_, observer) => {
        const isBusy = document.querySelector("[aria-busy=true], .working");
        if (isBusy || document.querySelector(".rdg input")) return;
        observer.disconnect();
        document.body.getBoundingClientRect();
        resolve(performance.now() - start);
    }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
    if (key) element.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    else element.click();
})"""

#: Scrolls the grid by five rows in each frame, and gives the milliseconds of each frame.
SCROLLED = """async grid => {
    const times = [];
    for (let frame = 0; frame <= 300; frame++) {
        times.push(await new Promise(requestAnimationFrame));
        grid.scrollTop += 160;
    }
    return times.slice(1).map((time, at) => time - times[at]);
}"""


def open_problem(bench: Workbench, problem: str | Path) -> float:
    """Opens a problem, and gives the seconds until a file's tableaux have their winners."""
    start = time.perf_counter()
    if isinstance(problem, str):
        bench.click("Open…", problem)
    else:
        bench.click("Tableaux")
        start = time.perf_counter()
        bench.drop(problem)
        bench.page.locator(f'header input[value="{problem.stem}"]').wait_for()
        bench.page.locator(".grammar [role=status] span").wait_for()
    return time.perf_counter() - start


def time_edits(bench: Workbench) -> list[float]:
    times = []
    for edit in range(20):
        bench.cell(1 + edit % 4, 5).click()
        bench.type(str(2 + edit % 7))
        times.append(bench.page.get_by_label("Cell", exact=True).evaluate(TIMED, "Enter"))
    return times


def time_command(arguments: list[str], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(arguments, cwd=folder, capture_output=True, check=False)
    return 1000 * (time.perf_counter() - start)


def time_view(bench: Workbench, view: str) -> str:
    page_times = []
    for _ in range(REPEATS):
        bench.click("Rules")
        page_times.append(bench.button(view).evaluate(TIMED))
    with tempfile.TemporaryDirectory() as folder:
        arguments = bench.terminal(Path(folder))
        native = statistics.median(time_command(arguments, Path(folder)) for _ in range(REPEATS))
    page, fault = statistics.median(page_times), " (a fault)" * bench.page.locator(".fault").count()
    return f"{view:13}{page_times[0]:8.0f}{page:8.0f}{native:9.0f}{page / native:7.1f}{fault}"


def main() -> None:
    content = built().read_bytes()
    print(f"{len(content) / 1e6:.2f} MB, and {len(gzip.compress(content)) / 1e6:.2f} MB compressed")
    with desk() as browser:
        bench = Workbench(browser)
        starts = []
        for _ in range(REPEATS):
            bench.page.goto("about:blank")
            bench.page.goto(built().as_uri(), wait_until="commit")
            starts.append(bench.page.locator(".wins").first.evaluate("performance.now()"))
        print(f"until the first winner shows: {statistics.median(starts):.0f} ms")

        edited: dict[str, str | Path] = {"Finnish": "Finnish genitive plurals", "25,370 candidates": LARGEST}
        for name, problem in edited.items():
            seconds = open_problem(bench, problem)
            edits = time_edits(bench)
            print(
                f"{name}: opens in {seconds:.2f} s; an edit takes {statistics.median(edits):.0f} ms, at most {max(edits):.0f}"
            )
        frames = bench.page.get_by_role("grid").evaluate(SCROLLED)
        print(f"scrolling it: {statistics.mean(frames):.0f} ms a frame, and at most {max(frames):.0f}")

        print(f"\n{'ms':13}{'first':>8}{'page':>8}{'command':>9}{'ratio':>7}")
        for problem, views in WORKLOADS:
            open_problem(bench, problem)
            print(problem if isinstance(problem, str) else problem.name)
            for view in views:
                print(time_view(bench, view), flush=True)


if __name__ == "__main__":
    main()
