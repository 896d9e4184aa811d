"""Checks that each link in the built manual leads to a file of the site. `scripts/site` runs it.

python scripts/links.py SITE PAGE.md...
"""

import re
import sys
from pathlib import Path


def broken_links(page: Path) -> list[str]:
    targets = re.findall(r'(?:href|src)="([^":#]+)(?:#[^"]*)?"', page.read_text(encoding="utf-8"))
    return [f"{page}: {target}" for target in targets if not (page.parent / target).exists()]


if __name__ == "__main__":
    site, *sources = map(Path, sys.argv[1:])
    pages = [site / source.with_suffix(".html") for source in sources if source.name != "SUMMARY.md"]
    sys.exit("\n".join(link for page in pages for link in broken_links(page)) or None)
