"""Follows a guide in docs/ as its reader would.

Its `sh` blocks run in order, in a folder that looks like a checkout. A block of code whose first line
is a comment with a file's name is written to that file first. The other blocks of a language make one
program. A `console` block is not run.
"""

import os
import re

from project import ROOT, command, run


def blocks(guide):
    """The language and the text of each block."""
    return re.findall(r"^```(\w+)\n(.*?)^```$", (ROOT / "docs" / guide).read_text(), re.DOTALL | re.MULTILINE)


def program(guide, language):
    return "\n".join(text for kind, text in blocks(guide) if kind == language)


def follow(guide, folder, replacing=None, **environment):
    """Returns what the guide's commands print. `replacing` changes text in the files that it writes."""
    (ROOT / "android/build").mkdir(parents=True, exist_ok=True)
    for name in ["android", "examples", "include", "scripts"]:
        if not (folder / name).exists():
            (folder / name).symlink_to(ROOT / name)
    for language, text in blocks(guide):
        if language != "sh" and (named := re.match(r"(?://|#|/\*) ([\w/]+\.\w+)(?: \*/)?\n", text)):
            file = folder / named[1]
            file.parent.mkdir(parents=True, exist_ok=True)
            text = text[named.end() :]
            for old, new in (replacing or {}).items():
                text = text.replace(old, new)
            file.write_text(text)
    path = f"{command().parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"PATH": path, "RANKLE": str(command())} | environment
    return run("bash", "-euo", "pipefail", "-c", program(guide, "sh"), cwd=folder, **environment)


def follow_app(guide, folder, **options):
    """Follows a guide that launches an app twice. The first launch finds a damaged snapshot."""
    (folder / "person.snapshot").write_text("damaged")
    printed = follow(guide, folder, **options)
    assert re.search(r"set aside: .*11 constraints kept.*they will say ˈnaa.puˌrei.den", printed, re.DOTALL), printed
    assert [aside.read_text() for aside in folder.glob("person.snapshot.*")] == ["damaged"]
