"""The command's JSON, and the folder of other people's data, for checks that need them."""

import json
from pathlib import Path, PosixPath
from typing import Any
from unittest import SkipTest

import project


class MissingPath(PosixPath):
    """A path in ../shared on a machine without that folder. Longer paths can be joined to it, but opening one or
    passing it to a command turns it into text, and that skips the check. So no check needs a mark for it."""

    def __str__(self) -> str:
        raise SkipTest("needs ../shared")


SHARED = project.ROOT.parent / "shared"
HAS_SHARED = SHARED.is_dir()
if not HAS_SHARED:
    SHARED = MissingPath(SHARED)


def rankle(*arguments: str | Path) -> Any:
    """Run a command that must succeed, and give its JSON."""
    return json.loads(project.rankle(*arguments, "--json"))
