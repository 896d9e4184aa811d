"""The workbench, opened from the disk in Chromium, for the checks and the benchmark that use it as a student would."""

import functools
import shlex
from pathlib import Path
from unittest import SkipTest

from playwright.sync_api import BrowserContext, Locator, Page, expect
from project import command, run

TARGET = "wasm32-wasip1"


@functools.cache
def built() -> Path:
    if not Path(run("rustc", "--print", "target-libdir", "--target", TARGET).strip()).is_dir():
        raise SkipTest(f"needs Rust's standard library for {TARGET}")
    return Path(run("scripts/workbench").strip())


class Workbench:
    """One tab. Each method that starts some work waits until the page has finished it."""

    def __init__(self, browser: BrowserContext, address: str | None = None) -> None:
        browser.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page: Page = browser.new_page()
        self.page.goto(address or built().as_uri())
        self.settle()

    def settle(self) -> None:
        self.page.wait_for_selector("main")
        expect(self.page.locator("[aria-busy=true], .working")).to_have_count(0, timeout=60_000)

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True)

    def click(self, *names: str) -> None:
        for name in names:
            self.button(name).click()
            self.settle()

    def type(self, text: str, *keys: str) -> None:
        self.page.keyboard.type(text)
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def paste(self, text: str) -> None:
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.type("", "Control+v")

    def drop(self, *files: Path) -> None:
        """Drops files on the page, as from a file manager."""
        session = self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": [str(file) for file in files], "dragOperationsMask": 1}
        for event in ["dragEnter", "dragOver", "drop"]:
            session.send("Input.dispatchDragEvent", {"type": event, "x": 20, "y": 20, "data": data})

    def cell(self, row: int, column: int) -> Locator:
        """A cell of the grid. Both count from 1, and row 0 is the header."""
        return self.page.locator(f'[aria-rowindex="{row + 1}"] [aria-colindex="{column}"]')

    def rows(self) -> list[str]:
        """The visible rows of the grid, with its header, as in `pat|☞pa|1||*`."""
        texts: list[str] = self.page.get_by_role("row").evaluate_all(
            "rows => rows.map(row => [...row.children].map(cell => cell.textContent).join('|'))"
        )
        return texts

    def save(self, label: str, folder: Path) -> Path:
        with self.page.expect_download() as saving:
            self.button(label).click()
        saving.value.save_as(path := folder / saving.value.suggested_filename)
        return path

    def terminal(self, folder: Path) -> list[str]:
        """The command that the view shows. The files that it reads are saved in `folder`, unless they are there."""
        panel = self.page.locator("details.command").last
        panel.locator("summary").click()
        program, *arguments = shlex.split(panel.locator("pre").inner_text())
        for label in panel.get_by_role("button").all_inner_texts()[1:-1]:
            # Chromium drops downloads beyond ten in a second.
            if not (folder / label.removeprefix("Save ")).exists():
                self.save(label, folder)
        assert program == "rankle"
        return [str(command()), *arguments]
