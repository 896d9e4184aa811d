"""Chromium, for the checks and benchmarks that use pages as people do."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from playwright.sync_api import BrowserContext, Page, sync_playwright
from project import TOOLS


@contextmanager
def phone(*flags: str, width: int = 360) -> Iterator[BrowserContext]:
    """A new profile in a browser that is started with `flags`. An error that a page does not catch is a failure."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        context = browser.new_context(viewport={"width": width, "height": 740})
        errors: list[str] = []
        context.on("weberror", lambda own: errors.append(own.error.message))
        yield context
        browser.close()
    assert errors == []


def desk() -> AbstractContextManager[BrowserContext]:
    """The same at the width of a laptop."""
    return phone(width=1280)


def faults(page: Page) -> list[str]:
    """What axe finds wrong with the page's accessibility, in light and in dark, and whether it is too wide."""
    page.evaluate((TOOLS / "lib/node_modules/axe-core/axe.min.js").read_text(encoding="utf-8"))
    found = ["too wide"] * page.evaluate("document.documentElement.scrollWidth > innerWidth")
    schemes: list[Any] = ["dark", "light"]
    for scheme in schemes:
        page.emulate_media(color_scheme=scheme)
        violations = page.evaluate("axe.run({ preload: false })")["violations"]
        found += [f"{scheme}: {own['id']}: {own['nodes'][0]['html']}" for own in violations]
    return found
